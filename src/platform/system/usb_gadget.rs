//! Whether the USB-C port is a MIDI device, and if not, why. `image/root/usr/lib/tutti/usb-gadget` writes what is read here.

use crate::platform::Finding;
use std::fs;
use std::path::Path;

const SUBJECT: &str = "USB MIDI";

pub fn finding() -> Finding {
    finding_under(Path::new("/"))
}

fn finding_under(root: &Path) -> Finding {
    let read = |path: &str| Some(String::from_utf8_lossy(&fs::read(root.join(path)).ok()?).trim().to_owned());
    if let Some((cause, remedy)) = read("run/tutti-usb/fault").as_ref().and_then(|text| text.split_once('\n'))
    {
        return Finding::bad(SUBJECT, format!("none on the USB-C port: {cause}"), remedy);
    }
    if let Some(controller) = read("run/tutti-usb/controller") {
        let computer = match read(&format!("sys/class/udc/{controller}/state")).as_deref() {
            Some("configured") => "a computer is connected",
            Some("suspended") => "the computer is asleep",
            _ => "no computer is connected",
        };
        return Finding::good(SUBJECT, format!("the USB-C port is the MIDI device Tutti; {computer}"));
    }
    if root.join("usr/lib/tutti/usb-gadget").exists() {
        let remedy = "Restart. If this stays, read `systemctl status tutti-usb`.";
        return Finding::bad(SUBJECT, "the USB-C port has not been set up yet", remedy);
    }
    let remedy = "An update replaces only the program. Back up the sounds, and run ./flash.sh again.";
    Finding::bad(SUBJECT, "this system has no service for it", remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stage_from_an_old_system_to_a_connected_computer_is_told_apart() {
        let (root, state) = (tempfile::tempdir().unwrap(), "sys/class/udc/3550000.usb/state");
        for (file, text, is_good, phrase) in [
            ("etc/default/tutti", "", false, "no service"),
            ("usr/lib/tutti/usb-gadget", "", false, "not been set up yet"),
            ("run/tutti-usb/controller", "3550000.usb\n", true, "no computer is connected"),
            (state, "configured\n", true, "; a computer is connected"),
            (state, "suspended\n", true, "asleep"),
            ("run/tutti-usb/fault", "no gcc\nInstall it.\n", false, "port: no gcc"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
            let finding = finding_under(root.path());
            assert!(finding.remedy.is_none() == is_good && finding.found.contains(phrase), "{finding}");
        }
        assert_eq!(finding_under(root.path()).remedy.as_deref(), Some("Install it."));
    }
}
