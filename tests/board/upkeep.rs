//! What is done with a USB stick: backups and the doctor's report. And taking the package off again.

use crate::machine::Machine;
use crate::player::{DATA, LOAD_OWN_SOUND};
use std::fs;
use std::process::Command;
use tempfile::NamedTempFile;

/// From the home page, the page whose encoders are Backup, Restore, Export and Update.
pub const OPEN_STICK_PAGE: &str = "press home && shifted enc3 && press right";

/// A FAT stick with one file on it.
pub fn stick(name: &str, contents: &[u8]) -> NamedTempFile {
    let (image, file) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    image.as_file().set_len(64 << 20).unwrap();
    fs::write(&file, contents).unwrap();
    let script = r#"mformat -F -i "$0" :: && mcopy -i "$0" "$1" "::$2""#;
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .args([image.path(), file.path()])
            .arg(name)
            .status()
            .unwrap()
            .success()
    );
    image
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn a_stick_takes_the_doctors_report_and_carries_a_backup_to_a_blank_unit() {
    let stick = stick("tutti-doctor.txt", b"");
    let mut board = Machine::playing();
    board.plug_stick(stick.path());
    board.run("await grep -q 'ADC 0x4a' $(stick)/tutti-doctor.txt");
    board.run(&format!("{OPEN_STICK_PAGE} enc1 && await is_backed_up"));
    // The stick is pulled as soon as the panel says so, with nothing unmounted.
    drop(board);

    let mut board = Machine::blank().start();
    board.plug_stick(stick.path());
    board.run("grep 'ADC 0x4a' $(stick)/tutti-doctor.txt && grep -r Probe $(stick)/tutti-backup-1/sounds");
    // The instrument looks for sticks once a second.
    board.run("pause 1.5");
    board.run(&format!(
        "{OPEN_STICK_PAGE} enc2 && await grep -rq Probe {DATA}/sounds && await is_idle && pause 0.1"
    ));
    board.run(&format!("plug_keyboard && press home && {LOAD_OWN_SOUND} && sweep 1"));
    board.plays_a_as(880.0);
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn removing_the_package_undoes_it_and_keeps_the_sounds() {
    let mut board = Machine::with_library();
    board.run("dpkg --purge tutti");
    assert_eq!(
        board.run("systemctl get-default; readlink /sbin/init"),
        "graphical.target\n/lib/systemd/systemd"
    );
    assert_eq!(board.run("grep -i tutti /boot/extlinux/extlinux.conf; pidof tutti; find /etc/systemd -name 'tutti*.service'"), "");
    assert_eq!(board.run("grep -rl usb_f_midi /lib/modules/*/{updates,modules.dep} || true"), "");
    board.run("mount /dev/disk/by-partlabel/tutti-data /mnt && grep Probe /mnt/data/sounds/probe.toml");
}
