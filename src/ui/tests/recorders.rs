//! Ideas, songs, takes and dumps of the state, from the panel.

use super::*;
use crate::dsp::measure::Spectrum;
use crate::editor::Operation;
use crate::formats::audio_file::{self, Purpose};
use crate::formats::midi_file;
use crate::midi::{Message, Song};
use crate::sound::{Clash, SetList};
use crate::synth::TransportState;
use ringbuf::traits::Consumer;

impl Player {
    fn idea(&self, name: &str) -> Vec<(f64, String)> {
        let song = Song::from(midi_file::read(&self.data.path().join("songs").join(name)).unwrap());
        let hex = |message: Message| {
            message.bytes().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
        };
        song.messages
            .into_iter()
            .map(|(at_s, message)| ((100.0 * at_s).round() / 100.0, hex(message)))
            .collect()
    }

    fn with_stick() -> (Self, TempDir) {
        let (mut player, stick) = (Self::new(), tempfile::tempdir().unwrap());
        player.runner.ui.status.sticks = vec![stick.path().into()];
        (player, stick)
    }

    /// Waits for the take's thread.
    fn ends_take(&mut self) -> &mut Self {
        self.does("arp left");
        while self.runner.editor.take_progress().is_some() {
            self.does("wait 20");
        }
        self
    }
}

#[test]
fn one_gesture_keeps_what_was_played_with_its_pedal_and_knobs_from_the_first_note() {
    let mut player = Player::new();
    assert!(player.does("arp enc4").message().starts_with("Nothing has been played"));
    player.does("midi B0 40 10; midi B0 40 7F; wait 3000; midi 90 3C 64; wait 480; pot 1 1; wait 480; midi 80 3C 20; wait 5000; arp enc4");
    let expected = [
        (0.0, "B0 40 7F"),
        (0.0, "90 3C 64"),
        (0.5, "B0 10 7F"),
        (0.5, "B0 30 00"),
        (1.0, "80 3C 20"),
        (2.0, "B0 40 00"),
    ];
    assert_eq!(
        (player.message(), player.idea("idea.mid")),
        ("Kept as idea.mid", expected.map(|(at_s, hex)| (at_s, hex.into())).into())
    );
    player.does("midi B0 40 00 90 3E 64 80 3E 00; arp enc4");
    assert_eq!(player.idea("idea 2.mid").len(), 3);
    assert_eq!(player.runner.editor.library().unused_files(&[]).unwrap(), []);
}

#[test]
fn an_idea_plays_back_with_its_mpe_bends_and_its_edits_on_another_instrument() {
    let (mut player, mut other) = (Player::new(), Player::new());
    player.does(
        "midi B0 65 00 B0 64 06 B0 06 0F; midi B1 65 00 B1 64 00 B1 06 18; midi 91 39 64; midi E1 00 60",
    );
    player.runner.editor.set(0, Param::named("fine").unwrap(), 50.0);
    player.does("wait 100; arp enc4");
    other.runner.editor.play_song(player.data.path().join("songs/idea.mid"));
    let hz = other.does("wait 600").view().playing().newest.unwrap().hz;
    assert!((hz - 452.9).abs() < 0.1, "{hz}");
}

#[test]
fn only_the_last_ten_minutes_are_kept() {
    let mut player = Player::new();
    player.does("midi B0 01 20 90 30 64 80 30 00; wait 20000; midi 90 32 64 80 32 00; wait 590000; midi 90 34 64 80 34 00; arp enc4");
    let idea = player.idea("idea.mid");
    assert_eq!((&idea[..2], idea[3].0), (&[(0.0, "B0 01 20".into()), (0.0, "90 32 64".into())][..], 590.02));
}

#[test]
fn a_song_plays_from_a_stick_at_its_tempo_and_becomes_a_step_that_survives_a_backup() {
    let (mut player, stick) = Player::with_stick();
    std::fs::create_dir(stick.path().join("cues")).unwrap();
    let messages = [(0.0, vec![0xc0, 5]), (0.0, vec![0x90, 60, 100]), (1.0, vec![0x80, 60, 0])];
    std::fs::write(stick.path().join("cues/Cue.MID"), midi_file::write(messages, 77.0)).unwrap();
    player
        .runner
        .editor
        .apply(Operation::EditSetList(SetList { name: "Gig".into(), steps: Vec::new() }, 0))
        .unwrap();
    let live = &player.does("arp browse").presses("Play").does("wait 200").view().state.live;
    assert_eq!((live.parts[0].keys, live.tempo_bpm.round()), (1 << 60, 77.0));
    player.presses("Eject").presses("Import").presses("Add step").does("wait 100");
    assert_eq!((player.view().playing().keys, player.message()), (0, "Added Cue.mid, with init"));
    assert_eq!(player.does("press home; arp enc2; wait 200").view().playing().keys, 1 << 60);
    assert_eq!(
        (player.does("wait 1000").view().state.live.transport.state, player.name()),
        (TransportState::Stopped, "init")
    );

    let (backup, restored) =
        (player.runner.editor.library().backup(stick.path()).unwrap(), tempfile::tempdir().unwrap());
    std::fs::create_dir(restored.path().join("songs")).unwrap();
    std::fs::write(restored.path().join("songs/Cue.mid"), "another").unwrap();
    Library::open(Some(restored.path().into())).restore(&backup, Clash::Keep).unwrap();
    assert_eq!(
        Library::open(Some(restored.path().into())).set_list("Gig").unwrap().steps[0].title(),
        "Cue 2.mid"
    );
}

#[test]
fn a_damaged_song_is_named_and_play_goes_back_to_the_tracks() {
    let (mut player, stick) = Player::with_stick();
    std::fs::write(stick.path().join("bad.mid"), "MThd").unwrap();
    assert!(player.does("arp browse").presses("Play").message().ends_with("bad.mid: it is cut short"));
    assert!(player.runner.editor.cued_song().is_none());
}

#[test]
fn a_take_has_the_output_without_the_volume_or_the_click_and_becomes_a_sample() {
    let (mut player, stick) = Player::with_stick();
    player.does("pot volume 0.1; arp enc1; arp left; wait 300; midi 90 45 64; wait 500; midi 80 45 00; wait 300; arp enc3").ends_take();
    assert_eq!(player.message(), "Recorded take 1.wav, 0:01");
    let take =
        audio_file::read(&player.data.path().join("takes/take 1.wav"), Purpose::Recording).unwrap().mono();
    assert!(take[..14_000].iter().all(|&sample| sample == 0.0) && crate::dsp::measure::peak(&take) > 0.1);

    player.opens("Takes").presses("To stick").presses("Sample").does("midi 90 48 64; wait 150");
    let heard: Vec<f32> = player.view().state.live.recent.iter().map(|frame| frame[0]).collect();
    let (hz, level_db) = Spectrum::of(&heard, 48000.0).peak_in(100.0, 2000.0);
    assert!((hz - 880.0).abs() < 1.0 && level_db > -30.0 && player.name() == "take 1", "{hz} {level_db}");

    player.does("turn 4 1").presses("Record").does("wait 100").ends_take();
    assert!(
        ["take 1.wav", "take 2.wav"].iter().all(|name| stick
            .path()
            .join("tutti-recordings/takes")
            .join(name)
            .is_file())
    );
    player.runner.ui.status.sticks.clear();
    assert_eq!(player.does("arp left").message(), "Plug in a USB stick first");
}

#[test]
fn a_dump_of_the_state_brings_it_back_on_another_instrument_but_for_its_devices() {
    let (mut player, mut other) = (Player::new(), Player::new());
    let mut out = player.runner.editor.remote().take_midi_out().unwrap();
    let sound = crate::sound::factory::sounds().nth(3).unwrap();
    player.runner.editor.load_sound(11, sound).unwrap();
    for (id, value) in [("master.tune", 7.85), ("audio.periods", 3.0), ("part12.pan", 0.25)] {
        player.runner.editor.set(0, Param::named(id).unwrap(), value);
    }
    player.opens("Step entry").does("midi 90 3C 64 80 3C 00; midi F0 7D 54 75 01 F7; wait 40");
    let mut dump: Vec<u8> = out.pop_iter().collect();
    other.runner.perform(&Action::Midi(dump.clone())).unwrap();
    assert_eq!(other.does("wait 40").message(), "Received the state");
    assert_eq!(other.runner.editor.performance(), player.runner.editor.performance());
    assert_eq!([other.value("master.tune"), other.value("audio.periods")], ["7.85", "2"]);

    dump[100] ^= 1;
    other.does("shift left").runner.perform(&Action::Midi(dump)).unwrap();
    assert!(
        other.does("wait 40").message().contains("damaged")
            && other.runner.editor.performance().sound_count() == 1
    );
}
