//! Updates from a stick. This is the longest scenario, and its module's name makes it the first to start.

use crate::machine::{Machine, built};
use crate::player::DATA;
use crate::upkeep::{OPEN_STICK_PAGE, stick};
use sha2::{Digest, Sha256};
use std::fs;

const VERSIONS: &str = "/var/lib/tutti/versions";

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
        "forget_log && {OPEN_STICK_PAGE} && await insist enc4 enc3 '{verdict}' $(instrument) && await is_playing"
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

    board.run("plug_computer_midi && computer_sends '90 45 64'");
    board.hears(440.0);

    let mut board = board.cut_power().start();
    board.run(&format!("cmp /usr/bin/tutti {VERSIONS}/current"));
    assert_eq!([board.run(running), board.run(&sounds)], [format!("{VERSIONS}/current"), sounds_before]);
}
