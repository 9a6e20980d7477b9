//! Every parser behind one signature, for `cargo fuzz` (see `tests/fuzz`) and for the seeded tests below.
//!
//! Any bytes may be refused. What each of these checks is that none panics, and that whatever is accepted keeps
//! the promises that the rest of the instrument relies on.

pub use crate::platform::web::fuzzing::{gestures, request};

use crate::formats::audio_file::{AudioFile, Purpose};
use crate::formats::instrument::Bank;
use crate::formats::network::Network;
use crate::formats::{midi_file, tuning_file, typed, wavetable_file};
use crate::midi::{Master, Message, Parser, Song, Tuning};
use crate::param::Framing;
use crate::platform::board::Board;
use crate::platform::panel::Calibration;
use crate::platform::system::Update;
use crate::sound::{Item, LastState, Settings, Sound, parse_favourites};
use std::io::Cursor;

pub fn audio(bytes: &[u8]) {
    let file = AudioFile::new(Box::new(Cursor::new(bytes.to_vec())));
    let Ok(audio) = file.and_then(|file| file.read(Purpose::Recording)) else { return };
    assert!(audio.frames() > 0 && audio.seconds() <= 120.0);
    assert!(audio.channels.iter().all(|channel| channel.len() == audio.frames()));
    assert!(audio.channels.iter().flatten().all(|sample| sample.is_finite()));
}

/// Whatever a bank's zones are given, their settings stay finite, and its samples can be read or are refused.
fn bank(name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    std::fs::write(folder.path().join(name), bytes).expect("it has room");
    let Ok(mut bank) = Bank::open(&folder.path().join(name), folder.path()) else { return };
    let Ok(survey) = bank.survey() else { return };
    for zone in (0..bank.presets.len())
        .flat_map(|preset| bank.instrument(preset).expect("it has been surveyed").zones)
    {
        assert!(*zone.when.keys.end() < 128 && zone.when.turns > 0);
        assert!(
            [0.0, 0.5, 1.0].into_iter().flat_map(|input| zone.modulated(|_| input).0).all(f32::is_finite)
        );
    }
    for (audio, _) in survey.samples.iter().filter_map(|sample| bank.sample(sample).ok()) {
        assert!(audio.frames() > 0 && audio.rate_hz > 0);
    }
}

pub fn sfz(bytes: &[u8]) {
    bank("a.sfz", bytes);
}

pub fn soundfont(bytes: &[u8]) {
    bank("a.sf2", bytes);
}

pub fn archive(bytes: &[u8]) {
    bank("a.zip", bytes);
}

/// Every voice becomes a patch whose values are all numbers.
pub fn dx7(bytes: &[u8]) {
    let Ok(dump) = crate::formats::dx7::parse(bytes) else { return };
    assert!(!dump.voices.is_empty());
    for voice in &dump.voices {
        let patch = crate::sound::patch_of(voice);
        assert!(voice.name.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        assert!(crate::param::Param::all().all(|param| patch.values[param].is_finite()));
    }
}

pub fn wavetable(bytes: &[u8]) {
    for framing in [Framing::Auto, Framing::Of32, Framing::Cycle, Framing::Pitched] {
        let Ok(cycles) = wavetable_file::parse(Box::new(Cursor::new(bytes.to_vec())), framing) else {
            continue;
        };
        let (frames, frame_size) = (cycles.layout.frames, cycles.layout.frame_size);
        assert!((1..=1024).contains(&frames) && (2..=8192).contains(&frame_size));
        assert!(
            cycles.samples.len() == frames * frame_size
                && cycles.samples.iter().all(|sample| sample.is_finite())
        );
    }
}

pub fn song(bytes: &[u8]) {
    let Ok(file) = midi_file::parse(bytes) else { return };
    assert!(file.events.iter().all(|event| match &event.content {
        midi_file::Content::Channel(bytes) => matches!(bytes, [0x80..0xf0, 0..0x80, 0..0x80]),
        midi_file::Content::Raw(bytes) => bytes.iter().all(|&byte| byte < 0xf8),
    }));
    let song = Song::from(file);
    let times_s = [0.0].into_iter().chain(song.messages.iter().map(|(at_s, _)| *at_s));
    assert!(times_s.chain([song.seconds, 6.0 * 3600.0]).is_sorted());
    obey_exclusive(song.messages.into_iter().map(|(_, message)| message));
}

/// No system exclusive message makes the output louder, or puts a key more than two semitones outside MIDI's range.
fn obey_exclusive(messages: impl Iterator<Item = Message>) {
    let (mut master, mut tuning) = (Master::default(), Tuning::default());
    let mut state_dump = crate::midi::state_dump::Assembler::default();
    for message in messages {
        match message {
            Message::State(piece) => _ = state_dump.push(piece),
            Message::Master(control) => master.set(control),
            Message::Retune { change, .. } => tuning.apply(change),
            _ => {}
        }
        assert!(master.gains().iter().all(|gain| (0.0..=1.0).contains(gain)));
    }
    let mut pitches = (0..128).map(|key| tuning.pitch(key % 16, Default::default(), key));
    assert!(pitches.all(|pitch| pitch.is_some_and(|pitch| (-2.0..=129.0).contains(&pitch))));
}

/// A tuning of any kind, a map, or one of each with `~` between them.
pub fn scala(bytes: &[u8]) {
    let Ok(text) = typed::decode(bytes) else { return };
    let (scale, keymap) = text.split_once('~').unwrap_or((&text, &text));
    let tuning = tuning_file::Scale::parse(scale)
        .unwrap_or_default()
        .tuning(&tuning_file::Keymap::parse(keymap).unwrap_or_default());
    let alone = tuning_file::parse(&text, None).unwrap_or(tuning);
    assert!(tuning.iter().chain(&alone).flatten().all(|hz| hz.is_finite() && *hz > 0.0));
}

/// Sounds, performances, set lists, favourites, settings and the last state. What can be read can be saved and read
/// again.
pub fn stored(bytes: &[u8]) {
    let Ok(text) = typed::decode(bytes) else { return };
    let _ = parse_favourites(&text);
    let item = |text: &str| Item::parse(text, "stem", None, &|_| Ok(Sound::default()));
    assert!(item(&text).ok().is_none_or(|read| item(&read.text()).ok() == Some(read)));
    assert!(Settings::parse(&text).ok().is_none_or(|read| Settings::parse(&read.text()).ok() == Some(read)));
    assert!(
        LastState::parse(&text).ok().is_none_or(|read| LastState::parse(&read.text()).ok() == Some(read))
    );
}

/// Whatever has come down a MIDI cable, the next whole message is understood.
pub fn wire(bytes: &[u8]) {
    let mut parser = Parser::default();
    obey_exclusive(parser.parse(bytes.iter().copied().chain([0x91, 60])));
    let last = parser.parse([100]).last();
    assert_eq!(last, Some(Message::NoteOn { channel: 1, key: 60, velocity: 100 }));
}

pub fn network(bytes: &[u8]) {
    let Ok(network) = typed::decode(bytes).and_then(|text| Network::parse(&text)) else { return };
    let contacts = network.exciters.iter().chain(&network.pickups).map(|contact| contact.node);
    assert!(
        network
            .springs
            .iter()
            .flat_map(|spring| spring.ends)
            .chain(contacts)
            .all(|node| node < network.nodes.len())
    );
    assert!(network.nodes.iter().flat_map(|node| node.place_m).all(f64::is_finite));
}

pub fn board(bytes: &[u8]) {
    let _ = typed::decode(bytes).and_then(|text| Board::parse(&text));
}

/// A pot's reading is divided by the distance between its ends.
pub fn calibration(bytes: &[u8]) {
    let Ok(Some(ends)) = typed::decode(bytes).and_then(|text| Calibration::parse(&text)) else { return };
    assert!(ends.values().all(|[low, high]| high.checked_sub(*low).is_some_and(|travel| travel > 0)));
}

pub fn script(bytes: &[u8]) {
    let _ = typed::decode(bytes).and_then(|text| crate::ui::script::parse(&text));
}

pub fn update(bytes: &[u8]) {
    let stick = tempfile::tempdir().expect("there is a temporary folder");
    std::fs::write(stick.path().join("a.tutti"), bytes).expect("it has room");
    let _ = Update::find(&[stick.path().into()]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    use std::fs;
    use std::path::Path;

    /// What sizes, counts and numbers are most likely to go wrong at.
    const EXTREMES: &[&[u8]] = &[
        b"",
        &[0; 4],
        &[0xff; 4],
        &[0xff, 0xff, 0xff, 0x7f],
        &[1, 0],
        b"-1",
        b"99999999999",
        b"1e999",
        b"nan",
        b"\n",
        b"\"",
    ];

    /// Damages each of the files in some folders, in the same ways at every run.
    fn withstands_damage(parser: fn(&[u8]), folders: &[&str], cases: u32) {
        let folders = folders
            .iter()
            .map(|folder| fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap());
        let mut seeds: Vec<Vec<u8>> =
            folders.flatten().filter_map(|file| fs::read(file.unwrap().path()).ok()).collect();
        seeds.sort();
        let new_bytes =
            prop_oneof![select(EXTREMES).prop_map(Vec::from), prop::collection::vec(any::<u8>(), 1..4)];
        // A place, whether it is in the header, whether the bytes there are replaced or moved on, and the new bytes.
        let wounds = prop::collection::vec((any::<Index>(), any::<[bool; 2]>(), new_bytes), 0..4);
        let config =
            Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let survived = TestRunner::new(config).run(&(select(seeds), wounds), |(mut bytes, wounds)| {
            for (place, [is_early, replaces], new) in wounds {
                let start = place.index(if is_early { bytes.len().min(64) } else { bytes.len() } + 1);
                let replaced = if new.is_empty() { bytes.len() } else { usize::from(replaces) * new.len() };
                bytes.splice(start..bytes.len().min(start + replaced), new);
            }
            parser(&bytes);
            Ok(())
        });
        survived.unwrap();
    }

    #[test]
    fn audio_files_and_wavetables_withstand_damage() {
        withstands_damage(audio, &["tests/fixtures/audio"], 4000);
        withstands_damage(audio, &["tests/fixtures/audio-tools", "tests/fixtures/loops"], 4000);
        withstands_damage(wavetable, &["tests/fixtures/audio", "tests/fuzz/seeds/wavetable"], 1000);
    }

    #[test]
    fn instruments_withstand_damage() {
        withstands_damage(sfz, &["tests/fuzz/seeds/sfz"], 1000);
        withstands_damage(soundfont, &["tests/fuzz/seeds/soundfont"], 2000);
        withstands_damage(archive, &["tests/fuzz/seeds/archive"], 1000);
        withstands_damage(dx7, &["tests/fuzz/seeds/dx7"], 500);
    }

    #[test]
    fn midi_withstands_damage() {
        withstands_damage(song, &["tests/fuzz/seeds/song"], 4000);
        withstands_damage(wire, &["tests/fuzz/seeds/wire"], 1000);
    }

    #[test]
    fn typed_files_withstand_damage() {
        withstands_damage(scala, &["tests/fuzz/seeds/scala"], 2000);
        let library = ["", "/sounds", "/performances", "/set-lists"]
            .map(|collection| format!("tests/fixtures/release-0.1{collection}"));
        withstands_damage(stored, &library.each_ref().map(String::as_str), 1000);
        withstands_damage(network, &["tests/fuzz/seeds/network"], 2000);
        withstands_damage(board, &["board/virtual", "board/bare-kit"], 500);
        withstands_damage(script, &["tests/fuzz/seeds/script"], 1000);
    }

    #[test]
    fn calibrations_withstand_damage() {
        withstands_damage(calibration, &["tests/fuzz/seeds/calibration"], 500);
    }

    #[test]
    fn a_browsers_requests_and_gestures_withstand_damage() {
        withstands_damage(request, &["tests/fuzz/seeds/request"], 2000);
        withstands_damage(gestures, &["tests/fuzz/seeds/gestures"], 1000);
    }

    #[test]
    fn updates_withstand_damage() {
        withstands_damage(update, &["tests/fuzz/seeds/update"], 200);
    }
}
