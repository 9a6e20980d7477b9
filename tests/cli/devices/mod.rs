//! `tutti play` on a board whose devices come and go. With `--nocapture` the tests print how long each return took.

pub mod gear;
mod late_gpu;
mod pipewire;
mod rates;

use crate::support::Studio;
use gear::{Cable, Card, Instrument};
use std::time::Instant;

const PLAY: &str = "play --board ./board.toml --data data --backend cpu";
/// A sine that the first macro takes up by an octave.
const SINE: &str = "--sound init --set osc1.table=sine --set route1.source=macro1 --set route1.target=pitch --set route1.depth=0.125";
const KEY_DOWN: [u8; 3] = [0x90, 69, 100];
/// A controller's knob, which the profile makes the first pot, goes from one end to the other.
const KNOB_UP: [u8; 5] = [0xb0, 21, 0, 21, 127];

/// A board with one sound card, a DIN socket, and whatever is in `more`.
fn board(more: &str) -> Studio {
    let studio = Studio::new();
    let midi = format!(
        "serial = [{:?}]\nknobs = [{{ controls = {{ 21 = 'pot1', 22 = 'shift', 23 = 'enc4', 24 = 'enc3' }} }}]",
        studio.path("din")
    );
    studio.write(
        "board.toml",
        format!("format = 1\nname = 'test'\naudio.devices = ['card']\n[midi]\n{midi}\n{more}"),
    );
    studio.write(".asoundrc", Card::definition("card") + &Card::definition("other"));
    studio
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    println!("{what} after {:.0?}", started.elapsed());
    result
}

/// A card, and an instrument on it that has opened its cable.
fn playing(studio: &Studio, options: &str) -> (Card, Cable, Instrument) {
    let (card, cable) = (Card::plug(studio, "card"), Cable::plug(studio));
    let instrument = Instrument::start(studio, &format!("{PLAY} {options}"));
    timed("started", || instrument.says("playing"));
    instrument.says("din connected");
    (card, cable, instrument)
}

#[test]
#[ignore = "skipped: needs a quiet machine (make latency)"]
fn it_plays_soon_after_it_is_started() {
    for (kind, limit_s) in [("swarm", 0.5), ("spectral", 2.0)] {
        let studio = board("");
        let (_card, started) = (Card::plug(&studio, "card"), Instant::now());
        let instrument = Instrument::start(&studio, &format!("{PLAY} --sound init --set osc1.kind={kind}"));
        instrument.says("playing");
        let seconds = started.elapsed().as_secs_f64();
        println!("figure start {kind}_s {seconds}");
        assert!(seconds < limit_s, "{kind}");
    }
}

#[test]
fn a_card_that_is_absent_at_the_start_or_pulled_is_reopened_with_the_note_and_the_edit() {
    let studio = board("");
    let (mut cable, instrument) =
        (Cable::plug(&studio), Instrument::start(&studio, &format!("{PLAY} {SINE}")));
    instrument.says("no sound card");
    instrument.says("din connected");
    cable.send(&[&KEY_DOWN[..], &KNOB_UP].concat());
    for _ in 0..3 {
        let mut card = Card::plug(&studio, "card");
        timed("the card sounds", || card.plays(880.0, 48000));
        drop(card);
        instrument.says("audio device `card` lost");
    }
    instrument.stop();
}

#[test]
fn a_midi_cable_that_is_absent_at_the_start_or_pulled_leaves_no_note_and_plays_again() {
    let studio = board("");
    let (mut card, instrument) =
        (Card::plug(&studio, "card"), Instrument::start(&studio, &format!("{PLAY} {SINE}")));
    instrument.says("playing");
    for is_first in [true, false, false] {
        let mut cable = Cable::plug(&studio);
        timed("the cable is read", || instrument.says("din connected"));
        assert_eq!(cable.baud(), 31250);
        cable.send(if is_first { &KNOB_UP } else { &[] });
        cable.send(&[[0xb0, 64, 127], KEY_DOWN].concat());
        card.plays(880.0, 48000);
        drop(cable);
        instrument.says("din lost");
        card.plays(0.0, 48000);
    }
}

#[test]
fn unsaved_edits_are_back_after_a_stop_and_after_a_kill() {
    let studio = board("");
    let (mut card, mut cable, instrument) = playing(&studio, SINE);
    cable.send(&[&KEY_DOWN[..], &KNOB_UP].concat());
    card.plays(880.0, 48000);
    instrument.stop();
    drop((card, cable));

    let state = || std::fs::read(studio.path("data/state.toml")).unwrap();
    let (before, (mut card, mut cable, instrument)) = (state(), playing(&studio, ""));
    cable.send(&KEY_DOWN);
    card.plays(880.0, 48000);
    cable.send(&[0xb0, 21, 127, 21, 0]);
    card.plays(440.0, 48000);
    assert!((0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        state() != before
    }));
    drop((instrument, card, cable));

    let (mut card, mut cable, _instrument) = playing(&studio, "");
    cable.send(&KEY_DOWN);
    card.plays(440.0, 48000);
}

#[test]
fn a_restart_from_the_panel_keeps_the_edit_and_not_the_command_lines_sound() {
    let studio = board("");
    let (mut card, mut cable, instrument) = playing(&studio, SINE);
    cable.send(&KNOB_UP);
    let push = [23, 127, 23, 0];
    // Shift and the fourth encoder open Status, where that encoder is Restart. The third confirms.
    cable.send(&[&[22, 127][..], &push, &[22, 0], &push, &[24, 127, 24, 0]].concat());
    instrument.says("playing");
    instrument.says("din connected");
    cable.send(&KEY_DOWN);
    card.plays(880.0, 48000);
    instrument.stop();
}

#[test]
fn the_settings_choose_the_rate_and_a_device_that_takes_over_when_it_comes() {
    let studio = board("");
    std::fs::create_dir(studio.path("data")).unwrap();
    studio.write(
        "data/settings.toml",
        "format = 1\naudio.device = 'other'\naudio.rate = '44100'\naudio.buffer = '256'",
    );
    let (mut card, mut cable, instrument) = playing(&studio, SINE);
    cable.send(&KEY_DOWN);
    card.plays(440.0, 44100);
    Card::plug(&studio, "other").plays(440.0, 44100);
    assert!(instrument.says("audio: other").contains("44100 Hz, 256-frame periods"));
    instrument.says("audio: card");
}

#[test]
fn a_board_whose_every_part_is_missing_names_them_and_plays() {
    let line = |number| format!("{{ chip = 'no-chip', line = {number} }}");
    let studio = board(&format!(
        "[display]\ncontroller = 'st7789'\nbus = 'no-spi'\ndata_command = {}\n\
         [[adc]]\nbus = 'no-i2c'\naddress = 0x48\ninputs = ['volume']\n\
         [encoders]\nchip = 'no-chip'\nlines = [[1, 2]]\n[[input]]\ndevice = 'no-buttons'",
        line(0)
    ));
    let (mut card, mut cable) = (Card::plug(&studio, "card"), Cable::plug(&studio));
    let instrument = Instrument::start(&studio, &format!("{PLAY} {SINE}"));
    let faults = [(); 4].map(|()| instrument.says("panel: ")).join("\n");
    assert!(
        ["no-spi", "no-i2c", "no-chip", "no-buttons"].iter().all(|part| faults.contains(part)),
        "{faults}"
    );
    cable.send(&KEY_DOWN);
    card.plays(440.0, 48000);
}

#[test]
fn a_bad_profile_or_a_taken_port_is_refused_by_name() {
    let studio = board("[display]\ncontroller = 'ssd1306'");
    studio.refuse(PLAY, &["board.toml", "line 8", "ssd1306"]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    studio.refuse(&format!("play --audio null --web {address}"), &[&address, "in use"]);
    assert_eq!(studio.run("play --web nonsense").status.code(), Some(2));
}
