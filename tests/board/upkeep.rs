//! What is done with a USB stick: updates, backups and the doctor's report. And taking the package off again.

use crate::machine::{Machine, built};
use crate::player::DATA;
use sha2::{Digest, Sha256};
use std::fs;
use std::process::Command;
use tempfile::NamedTempFile;

/// From the home page, the page whose encoders are Backup, Restore, Export and Update.
const OPEN_STICK_PAGE: &str = "press home && shifted enc3 && press right";
const VERSIONS: &str = "/var/lib/tutti/versions";

/// A FAT stick with one file on it.
fn stick(name: &str, contents: &[u8]) -> NamedTempFile {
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

/// A well-formed update, which `image/package` would refuse to make of these programs.
fn update_of(program: &[u8]) -> Vec<u8> {
    let body = [b"9.9.9\n", program].concat();
    let checksum: String = Sha256::digest(&body).iter().map(|byte| format!("{byte:02x}")).collect();
    [format!("tutti-update 1\n{checksum}\n").into_bytes(), body].concat()
}

/// Chooses the update on the panel, says yes if asked, and waits for the instrument's verdict.
fn offer(board: &mut Machine, update: &[u8], verdict: &str) {
    let stick = stick("update.tutti", update);
    board.plug_stick(stick.path());
    board.run(&format!(
        "forget_log && {OPEN_STICK_PAGE} && await insist enc4 '{verdict}' $(instrument) && await is_playing"
    ));
    assert_eq!(board.run("has_said 'Watchdog timeout' || echo ended"), "ended", "it hung instead of ending");
    board.pull_stick();
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn a_good_update_stays_and_a_broken_one_rolls_back() {
    let mut board = Machine::playing();
    let (running, sounds) =
        ("readlink /proc/$(instrument)/exe", format!("cat {DATA}/sounds/* {DATA}/state.toml"));
    let sounds_before = board.run(&sounds);
    let good = fs::read(built("update.tutti")).unwrap();

    offer(&mut board, &good[..good.len() - 1], "it is damaged");
    assert_eq!([board.run(running), board.run(&format!("ls {VERSIONS}"))], ["/usr/bin/tutti", ""]);

    offer(&mut board, &good, "The update is installed");
    assert_eq!(board.run(running), format!("{VERSIONS}/current"));

    let hanging = fs::read(built("hang")).unwrap();
    let crashing = &hanging[..1000];
    for program in [crashing, &hanging] {
        offer(&mut board, &update_of(program), "failed and was undone");
        assert_eq!(board.run(running), format!("{VERSIONS}/current"));
    }

    let mut board = board.cut_power().start();
    board.run(&format!("cmp /usr/bin/tutti {VERSIONS}/current"));
    assert_eq!([board.run(running), board.run(&sounds)], [format!("{VERSIONS}/current"), sounds_before]);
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
    board.run("plug_keyboard && press home left && sweep 1");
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
    board.run("mount /dev/disk/by-partlabel/tutti-data /mnt && grep Probe /mnt/data/sounds/probe.toml");
}
