use super::*;
use crate::formats::testing::{assert_refused, corpus};

/// Operator 6 has every field at a value of its own, and the rest are zero.
fn packed(name: &str) -> Vec<u8> {
    let sixth = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1 | 2 << 2, 3 | 12 << 3, 2 | 5 << 2, 88, 1 | 21 << 1, 42];
    let common = [91, 92, 93, 94, 51, 52, 53, 54, 17, 6 | 8, 35, 36, 37, 38, 1 | 4 << 1 | 3 << 4, 12];
    [&sixth[..], &[0; 5 * 17], &common, format!("{name:10}").as_bytes()].concat()
}

fn bank(voices: usize) -> Vec<u8> {
    let data = (0..voices).flat_map(|number| packed(&format!("V{number}")));
    [0xf0, 0x43, 5, 9, 0x10, 0].into_iter().chain(data).collect()
}

#[test]
fn both_layouts_give_every_field_and_stray_bits_change_nothing() {
    let voice = Voice::packed(&packed("A/B\x01C").try_into().unwrap());
    let sixth = Operator {
        envelope: Envelope { rates: [1, 2, 3, 4], levels: [5, 6, 7, 8] },
        break_point: 9,
        depths: [10, 11],
        curves: [1, 2],
        rate_scaling: 3,
        tremolo: 2,
        velocity: 5,
        level: 88,
        is_fixed: true,
        coarse: 21,
        fine: 42,
        detune: 5,
    };
    let lfo = Lfo {
        speed: 35,
        delay: 36,
        pitch_depth: 37,
        tremolo_depth: 38,
        is_synced: true,
        wave: 4,
        pitch_sensitivity: 3,
    };
    assert_eq!((voice.operators[5], voice.lfo, voice.pitch.levels), (sixth, lfo, [51, 52, 53, 54]));
    assert_eq!(
        (voice.algorithm, voice.feedback, voice.is_synced, voice.transpose, &voice.name[..]),
        (17, 6, true, -12, "A/B C")
    );

    let operator = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1, 2, 3, 2, 5, 88, 1, 21, 42, 12];
    let common = [91, 92, 93, 94, 51, 52, 53, 54, 17, 6, 1, 35, 36, 37, 38, 1, 4, 3, 12];
    let single =
        [&[0xf0, 0x43, 0, 0, 1, 0x1b][..], &operator, &[0; 5 * 21], &common, b"A/B C     \0\xf7"].concat();
    assert_eq!(parse(&single).unwrap().voices, std::slice::from_ref(&voice));

    let stray: Vec<u8> = packed("A/B C").iter().map(|byte| byte | 0x80).collect();
    assert_eq!(Voice::packed(&stray.try_into().unwrap()), voice);
    assert_eq!(Voice::packed(&[0x7f; _]).operators[0].level, 99);
}

#[test]
fn a_damaged_file_gives_its_whole_voices_and_a_reason() {
    let cut = &bank(32)[..6 + 128 * 20 + 50];
    let dump = parse(&[cut, &bank(32), b"\0\xf7junk"].concat()).unwrap();
    assert_eq!((dump.voices.len(), &dump.voices[19].name[..], &dump.voices[20].name[..]), (52, "V19", "V0"));
    assert_eq!(dump.losses, ["12 of the 32 voices of a dump that is cut short"]);
    assert_eq!(parse(&bank(3)[6..]).unwrap().voices.len(), 3);
    for (bytes, reason) in [
        (&b""[..], "empty"),
        (&cut[..100], "cut short"),
        (b"\xf0\x43\0\x04\x20\0\0\xf7", "four-operator"),
        (b"\xf0\x43\x10\x01\x02\x03\xf7", "settings"),
        (b"\xf0\x41\x10\xf7", "another maker"),
        (&[b'a'; 4096], "text"),
        (&[1; 1000], "neither"),
    ] {
        assert_refused(parse(bytes), &[reason]);
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "skipped: needs the corpus")]
fn real_banks_are_read_whatever_their_flaws() {
    for (file, count, [place, algorithm], name, last) in [
        ("headerless", 32, [0, 5], "SYNTH ENS2", Some("TUBERISE A")),
        ("wrong-count-and-checksum", 32, [0, 17], "<E Guit 1>", Some("<Harpsic3>")),
        ("two-banks", 64, [0, 16], "GET FUNKY", Some("CHIMES")),
        ("out-of-range", 32, [1, 22], "LEADSYN 2", None),
        ("single-voice", 1, [0, 16], "GET FUNKY", None),
        ("after-other-messages", 32, [0, 17], "Beefkick", Some("BellsObvi")),
    ] {
        let Dump { voices, losses } = read(&corpus(&format!("imports/dx7-{file}.syx"))).unwrap();
        assert_eq!((voices.len(), losses.len()), (count, 0), "{file}");
        assert_eq!((&voices[place].name[..], usize::from(voices[place].algorithm) + 1), (name, algorithm));
        assert!(last.is_none_or(|last| last == voices[count - 1].name), "{file}");
    }
}
