//! What `tutti doctor` says of the MIDI inputs. It opens none, so it cannot disturb a running instrument.

use super::gadget::Gadgets;
use super::listing::{self, Address, Listed};
use super::{cards, sequencer};
use crate::platform::Finding;

pub fn check() -> Finding {
    let shared = sequencer::open().map(|sequencer| sequencer::survey(&sequencer)).unwrap_or_default();
    describe(&listing::combine(&Gadgets::default().without_unplugged(cards::list()), &shared, None))
}

pub(super) fn describe(ports: &[Listed]) -> Finding {
    let describe = |port: &Listed| {
        let address = match (&port.input, &port.fault) {
            (_, Some(fault)) => fault.clone(),
            (Some(Address::Named(name)), _) => name.clone(),
            (Some(Address::Sequencer(address)), _) => {
                format!("sequencer port {}:{}", address.client, address.port)
            }
            (None, None) => return None,
        };
        let note = if port.defaults.has_input() { "" } else { ", off by default" };
        Some(format!("{} ({address}{note})", port.title))
    };
    let found = ports.iter().filter_map(describe).collect::<Vec<_>>().join(", ");
    if ports.iter().any(|port| port.fault.as_deref() == Some(listing::MIDI2_FAULT)) {
        let remedy = "Put `options snd-usb-audio midi2_enable=0` in /etc/modprobe.d/midi.conf, or `snd_usb_audio.midi2_enable=0` on the kernel's command line, and restart.";
        return Finding::bad("MIDI", found, remedy);
    }
    if found.is_empty() {
        let remedy = "Plug in a USB keyboard, or name a serial device or FIFO with --midi.";
        return Finding::bad("MIDI", "no device has an input", remedy);
    }
    Finding::good("MIDI", found)
}
