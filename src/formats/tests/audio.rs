use crate::formats::audio_file::{self, Audio, AudioFile, Purpose};
use crate::formats::testing::{assert_refused, chunk, fixture, format, riff, wav, words};
use anyhow::Result;
use std::f64::consts::TAU;
use std::fs;
use std::io::Cursor;

fn parse(bytes: Vec<u8>, purpose: Purpose) -> Result<Audio> {
    AudioFile::new(Box::new(Cursor::new(bytes)))?.read(purpose)
}

fn recording(bytes: Vec<u8>) -> Result<Audio> {
    parse(bytes, Purpose::Recording)
}

/// SoX wrote each of the fixtures from the same two sines.
#[test]
fn every_encoding_gives_the_same_signal_within_its_resolution() {
    let paths: Vec<_> = fs::read_dir(fixture("audio")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 16);
    for path in paths {
        let audio = audio_file::read(&path, Purpose::Recording).unwrap();
        assert_eq!((audio.rate_hz, audio.channels.len(), audio.frames()), (44100, 2, 100), "{path:?}");
        let name = path.file_name().unwrap().to_str().unwrap();
        let tolerance = match &name[1..3] {
            "u-" | "-l" => 1.0 / 60.0,
            "8." => 1.0 / 250.0,
            "16" => 1.0 / 65000.0,
            _ => 1e-7,
        };
        for n in 0..100 {
            let wanted = [0.5 * (TAU * n as f64 / 25.0).sin(), 0.25 * (TAU * n as f64 / 50.0).cos()];
            let errors = [0, 1].map(|side| (f64::from(audio.channels[side][n]) - wanted[side]).abs());
            assert!(errors.iter().all(|&error| error <= tolerance), "{name}, frame {n}: {errors:?}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_or_has_lost_no_more_than_a_header_s_length() {
    for name in ["i16.wav", "i16.aiff", "i16.flac"] {
        let bytes = fs::read(fixture("audio").join(name)).unwrap();
        for length in 0..bytes.len() {
            let frames = recording(bytes[..length].into()).map(|audio| audio.frames()).ok();
            assert!(
                frames.is_none_or(|frames| frames >= 89 && name.ends_with("wav")),
                "{name} cut to {length}"
            );
        }
    }
}

#[test]
fn odd_chunks_are_passed_with_or_without_their_pad_byte() {
    let padded = chunk(b"JUNK", &[1, 2, 3]);
    for junk in [&padded[..], &padded[..11]] {
        assert_eq!(recording(wav(&[junk.into()], &[0.5, -0.25])).unwrap().channels, [[0.5, -0.25]]);
    }
}

#[test]
fn a_length_that_was_never_filled_in_runs_to_the_end() {
    for placeholder in [0, 0x7fff_f000, u32::MAX] {
        let data = [b"data".to_vec(), words(&[placeholder, 0.5f32.to_bits(), 0.25f32.to_bits()])].concat();
        assert_eq!(recording(riff(&[format(3, 1, 8000, 32), data])).unwrap().channels, [[0.5, 0.25]]);
    }
}

#[test]
fn rf64_has_its_length_in_another_chunk() {
    let data = [b"data".to_vec(), words(&[u32::MAX, 0.5f32.to_bits()]), chunk(b"LIST", b"INFO")].concat();
    let mut bytes = riff(&[chunk(b"ds64", &words(&[0, 0, 4, 0, 1, 0, 0])), format(3, 1, 8000, 32), data]);
    bytes[..4].copy_from_slice(b"RF64");
    assert_eq!(recording(bytes).unwrap().channels, [[0.5]]);
}

#[test]
fn of_many_channels_the_first_two_are_kept() {
    let audio =
        recording(riff(&[format(1, 4, 8000, 8), chunk(b"data", &[192, 64, 0, 0, 160, 128, 0, 0])])).unwrap();
    assert_eq!(audio.channels, [[0.5, 0.25], [-0.5, 0.0]]);
    assert_eq!(audio.mono(), [0.0, 0.125]);
}

#[test]
fn flac_is_read_behind_an_id3_tag_and_without_its_length() {
    let plain = fs::read(fixture("audio/i16.flac")).unwrap();
    let tagged = [b"ID3\x04\0\0\0\0\x01\x02", &[0; 130][..], &plain].concat();
    let mut piped = plain.clone();
    piped[22..26].fill(0);
    let wanted = recording(plain).unwrap();
    assert_eq!([recording(tagged).unwrap(), recording(piped).unwrap()], [wanted.clone(), wanted]);
}

#[test]
fn limits_are_named_and_exact() {
    let lasting = |frames| riff(&[format(1, 1, 10, 8), chunk(b"data", &vec![128; frames])]);
    assert!(recording(lasting(1200)).is_ok() && parse(lasting(300), Purpose::Impulse).is_ok());
    assert_refused(recording(lasting(1201)), &["120 s", "recordings"]);
    assert_refused(parse(lasting(301), Purpose::Impulse), &["30 s", "impulse responses"]);
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let data = chunk(b"data", &[0; 16]);
    assert_refused(recording(Vec::new()), &["empty"]);
    assert_refused(recording(b"%PDF and so on".into()), &["not a WAV, AIFF, FLAC"]);
    assert_refused(recording(b"OggS and so on".into()), &["cut short or damaged"]);
    assert_refused(recording(b"\0\0\0\x20ftypM4A ".into()), &["cut short or damaged"]);
    assert_refused(recording(riff(&[format(1, 1, 8000, 16)])), &["no `data` chunk"]);
    assert_refused(recording(riff(&[format(2, 1, 8000, 4), data.clone()])), &["compressed"]);
    assert_refused(recording(riff(&[format(1, 0, 8000, 16), data.clone()])), &["0 channels"]);
    assert_refused(recording(riff(&[format(1, 1, 0, 16), data.clone()])), &["0 Hz"]);
    assert_refused(recording(riff(&[format(3, 1, 8000, 16), data])), &["16 bits"]);
    assert_refused(recording(wav(&[], &[])), &["no samples"]);
    assert_refused(recording(wav(&[], &[0.0, f32::NAN])), &["not numbers"]);
}

#[test]
fn sides_in_opposite_phase_are_not_silent_in_mono() {
    let audio = recording(riff(&[format(1, 2, 8000, 8), chunk(b"data", &[192, 64, 96, 160])])).unwrap();
    assert_eq!(audio.mono(), [0.5, -0.25]);
}
