//! This machine's own port as a USB MIDI device (a gadget), which counts as present only while a computer is using it.
//!
//! The kernel keeps a gadget's sound card when the cable is pulled, and sends no event, so held notes would hang. Only
//! the device controller's `state` tells. Leaving the card out of the list makes its port go like any keyboard's.

use super::cards::Card;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Gadgets {
    /// By card number, the `state` of each that was connected at the last call, still open from reading it.
    connected: HashMap<i32, File>,
}

impl Gadgets {
    /// Leaves out each gadget whose computer is absent or asleep, or has been so at any time since the last call.
    pub fn without_unplugged(&mut self, mut cards: Vec<Card>) -> Vec<Card> {
        let before = std::mem::take(&mut self.connected);
        cards.retain(|card| {
            let Some(path) = state_path(Path::new("/sys/class/sound"), card.number) else { return true };
            let state =
                open_if_connected(&path).filter(|_| !before.get(&card.number).is_some_and(has_changed));
            state.map(|state| self.connected.insert(card.number, state)).is_some()
        });
        cards
    }
}

/// `None` unless the card is a gadget's. The card's device is then the gadget, whose parent is the controller.
fn state_path(class: &Path, card: i32) -> Option<PathBuf> {
    let controller = fs::read_dir(class.join(format!("card{card}/device/../udc"))).ok()?.next()?.ok()?;
    Some(controller.path().join("state"))
}

fn open_if_connected(path: &Path) -> Option<File> {
    let state = File::open(path).ok()?;
    (io::read_to_string(&state).ok()?.trim() == "configured").then_some(state)
}

/// Whether the kernel has set this sysfs file since it was read, even if to the same value.
fn has_changed(file: &File) -> bool {
    let mut polled = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLPRI, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, whose descriptor is open.
    unsafe { libc::poll(&mut polled, 1, 0) > 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn only_a_gadgets_card_has_a_state_and_only_one_state_is_connected() {
        let sys = tempfile::tempdir().unwrap();
        let (class, controller) = (sys.path().join("sound"), sys.path().join("3550000.usb/udc/3550000.usb"));
        fs::create_dir_all(&controller).unwrap();
        for (card, device) in [("card0", "3550000.usb/gadget.0"), ("card1", "usb1/1-1/1-1:1.0")] {
            fs::create_dir_all(sys.path().join(device)).unwrap();
            fs::create_dir_all(class.join(card)).unwrap();
            symlink(sys.path().join(device), class.join(card).join("device")).unwrap();
        }
        assert_eq!(state_path(&class, 1), None);
        let path = state_path(&class, 0).unwrap();
        for state in ["not attached", "default", "addressed", "configured", "suspended"] {
            fs::write(controller.join("state"), format!("{state}\n")).unwrap();
            assert_eq!(open_if_connected(&path).is_some(), state == "configured", "{state}");
        }
    }
}
