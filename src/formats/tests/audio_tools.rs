//! Audio files as SoX, FFmpeg, `arecord`, `flac` and taggers leave them.

use crate::dsp::measure::error_db;
use crate::formats::audio_file::{Audio, AudioFile, Loop, Purpose};
use crate::formats::testing::{assert_refused, chunk, fixture, format, riff, words};
use anyhow::Result;
use std::f64::consts::TAU;
use std::fs;
use std::io::Cursor;

fn recording(bytes: Vec<u8>) -> Result<Audio> {
    AudioFile::new(Box::new(Cursor::new(bytes)))?.read(Purpose::Recording)
}

fn files_in(folder: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    let entries = fs::read_dir(fixture(folder)).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
}

/// The program that a fixture is named after wrote it from two sines: 100 frames, or 4,410 for a lossy one.
#[test]
fn what_each_tool_writes_is_read_whole_in_time_and_at_its_level() {
    assert_eq!(files_in("audio-tools").count(), 20);
    for (name, bytes) in files_in("audio-tools") {
        let audio = recording(bytes).unwrap_or_else(|error| panic!("{name}: {error:#}"));
        assert_eq!((audio.rate_hz, audio.channels.len()), (44100, 2), "{name}");
        let (frames, most_error_db) = if name.starts_with("lossy") { (4410, -18.0) } else { (100, -80.0) };
        // ADPCM fills its last block.
        let padding = if name.contains("adpcm") { 1024 } else { 0 };
        assert!((frames..=frames + padding).contains(&audio.frames()), "{name}: {}", audio.frames());
        let sides: [fn(f64) -> f64; 2] =
            [|n| 0.5 * (TAU * n / 25.0).sin(), |n| 0.25 * (TAU * n / 50.0).cos()];
        for (channel, side) in audio.channels.iter().zip(sides) {
            let wanted: Vec<_> = (0..frames).map(|n| side(n as f64) as f32).collect();
            let error_db = error_db(&channel[..frames], &wanted);
            assert!(error_db < most_error_db, "{name}: {error_db} dB");
        }
    }
}

#[test]
fn tags_around_a_file_change_nothing() {
    let id3v2 = [b"ID3\x03\0\0\0\0\x01\x02", &[7; 130][..]].concat();
    let with_footer = [b"ID3\x04\0\x10\0\0\0\x05", &[7; 5][..], b"3DI\x04\0\x10\0\0\0\x05"].concat();
    let id3v1 = [b"TAG", &[b'x'; 125][..]].concat();
    let item = [&words(&[3, 0])[..], b"Title\0Hum"].concat();
    let ape_end = |flags| [b"APETAGEX", &words(&[2000, item.len() as u32 + 32, 1, flags, 0, 0])[..]].concat();
    let ape = [ape_end(0xa000_0000), item.clone(), ape_end(0x8000_0000)].concat();
    let befores = [vec![], vec![0; 500], id3v2.clone(), with_footer, [&id3v2[..], &id3v2, &[0; 9]].concat()];
    let afters = [vec![], id3v1.clone(), ape.clone(), [ape, id3v1].concat()];
    for (name, bytes) in files_in("audio").chain(files_in("audio-tools")) {
        let wanted = recording(bytes.clone()).unwrap();
        for (before, after) in
            befores.iter().flat_map(|before| afters.iter().map(move |after| (before, after)))
        {
            let tagged =
                recording([&before[..], &bytes, after].concat()).map_err(|error| format!("{error:#}"));
            let place = format!("{name} between {} and {} bytes", before.len(), after.len());
            assert!(tagged.as_ref() == Ok(&wanted), "{place}: {:?}", tagged.map(|audio| audio.frames()));
        }
    }
}

#[test]
fn flac_may_be_followed_by_anything_but_must_be_whole() {
    let plain = fs::read(fixture("audio/i16.flac")).unwrap();
    let mut piped = plain.clone();
    piped[22..26].fill(0);
    for bytes in [&plain, &piped] {
        assert_eq!(recording([bytes, &b"junk"[..]].concat()).unwrap(), recording(plain.clone()).unwrap());
    }
    let mut damaged = [&plain, &b"junk"[..]].concat();
    damaged[plain.len() - 9] ^= 1;
    assert_refused(recording(damaged), &["damaged"]);
}

#[test]
fn twenty_four_bits_are_found_at_either_end_of_their_word() {
    let format = chunk(b"fmt ", &words(&[0x1_0001, 48000, 192_000, 24 << 16 | 4]));
    for samples in [[0x4000_0000, 0xe000_0000], [0x40_0000, 0xffe0_0000], [0x40_0000, 0xe0_0000]] {
        let audio = recording(riff(&[format.clone(), chunk(b"data", &words(&samples))])).unwrap();
        assert_eq!(audio.channels, [[0.5, -0.25]], "{samples:x?}");
    }
}

#[test]
fn of_many_channels_a_silent_pair_is_passed_over() {
    let of = |channels, data| recording(riff(&[format(1, channels, 8000, 8), chunk(b"data", data)])).unwrap();
    assert_eq!(of(4, &[128, 128, 128, 192, 128, 128, 128, 64]).channels, [[0.0, 0.0], [0.5, -0.5]]);
    assert_eq!(of(3, &[128, 128, 192, 128, 128, 64]).channels, [[0.5, -0.5]]);
}

#[test]
fn flac_and_ogg_keep_a_sample_s_key_and_loop() {
    let looped = Some(Loop { frames: 25..75, is_ping_pong: false });
    for (name, root_key) in
        [("kept-chunks.flac", Some(57.0)), ("comments.flac", None), ("comments.ogg", None)]
    {
        let tags = AudioFile::open(&fixture(&format!("loops/{name}"))).unwrap().header.sampler;
        assert_eq!((tags.root_key, &tags.looped), (root_key, &looped), "{name}");
    }
}
