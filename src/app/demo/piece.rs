//! The demo piece: 24 bars in D minor, for the four parts of the factory performance `Demo`.
//!
//! A choir wakes its gong (bars 1 to 4). Springs take up a figure over a frozen recording (5 to 8), and a ladder bass
//! joins them (9 to 12). Then all play (13 to 20), and the choir ends in the major with the gong at full voice.

use crate::midi::Song;
use crate::midi::cc::{MACROS, WHEEL};
use crate::sound::{Performance, factory};
use anyhow::{Context, Result};

const BEAT_S: f64 = 60.0 / 96.0;
/// With two bars for the tails.
const BEATS: f64 = 104.0;
const FIRST_MACRO: u8 = MACROS.start;

/// Each channel's line, with the share of its length for which a note is held.
///
/// A word is a note (`F#4`), a chord (`D3+A3`) or a rest (`-`), perhaps with a length in beats (`:2`) that stands
/// until the next. `v80` sets the velocity, and `|` is a bar line.
const LINES: [(f64, &str); 4] = [
    (
        0.98,
        "v84 D3:4 | v72 D3+A3+F4 | v92 Bb2+F3+D4+A4 | v80 A2+E3+C#4+A4 | -:32 |
         v88 D3+A3+F4+D5:4 | Bb2+F3+F4+D5 | v92 F3+A3+F4+C5 | C3+G3+E4+E5 |
         v98 G2+Bb3+G4+D5 | Bb2+D4+Bb4+F5 | v104 C3+C4+G4+E5 | A2+C#4+A4+E5 |
         v110 Bb2+D4+Bb4+F5 | C3+E4+C5+G5 | v122 D2+D3+A3+F#4+D5+A5:8",
    ),
    (
        0.9,
        "-:16 | v84 D4:0.5 A4 D5 A4 F5 A4 E5 A4 | Bb3 F4 D5 F4 F5 F4 C5 F4 | F4 A4 C5 A4 G5 A4 F5 C5 | C4 G4 C5 G4 E5 G4 D5 C5 |
         v96 G3 D4 Bb4 D4 D5 G4 A5 G5 | Bb3 F4 D5 F4 F5 Bb4 A5 F5 | D4 A4 F5 A4 E5 A4 D5 A4 | A3 E4 C#5 E4 v108 E5:0.25 F5 G5 A5 C#6:1 |
         v104 D6:0.5 A5 F5 A5 D5 A5 E5 F5 | D6 Bb5 F5 Bb5 D5 Bb5 F5 G5 | C6 A5 F5 A5 C5 A5 F5 A5 | E6 C6 G5 C6 E5 C6 D6 E6 |
         D6 Bb5 G5 Bb5 D5 G5 A5 Bb5 | F6 D6 Bb5 D6 F5 Bb5 C6 D6 | E6 C6 G5 C6 E5 G5 C6 D6 | E6 C#6 A5 E5 C#5 E5 A5 C#6 |
         v116 D6:1.5 F5 Bb5:1 | E6:1.5 G5 C6:1 | D5:0.25 F#5 A5 D6 F#6:3",
    ),
    (
        1.0,
        "-:12 | v70 A3+E4:4 | v84 D4+F4+A4 | D4+F4+Bb4 | C4+F4+A4 | C4+E4+G4 |
         v96 D4+G4+Bb4 | D4+F4+C5 | F4+A4+D5 | E4+A4+C#5 | -:40 | v90 D4+A4+F#5:8",
    ),
    (
        0.7,
        "-:32 | v90 G2:1.5 G2 G3:1 | Bb2:1.5 Bb2 Bb3:1 | D3:1.5 D3 A2:1 | A2:0.5 A2 A3 A2 A2 A3 B2 C#3 |
         v104 D3 D3 D4 D3 D3 D4 D3 C3 | Bb2 Bb2 Bb3 Bb2 Bb2 Bb3 Bb2 G2 | F2 F2 F3 F2 F2 F3 A2 Bb2 | C3 C3 C4 C3 C3 C4 Bb2 A2 |
         G2 G2 G3 G2 G2 G3 G2 A2 | Bb2 Bb2 Bb3 Bb2 Bb2 Bb3 A2 Bb2 | C3 C3 C4 C3 C3 C4 C3 Bb2 | A2 A2 A3 A2 E3 A3 G3 E3 |
         v116 Bb2:1.5 Bb2 Bb2:1 | C3:1.5 C3 C3:1 | D3:8",
    ),
];

/// The channel, the controller, and its beat and value at the start and at the end.
type Sweep = (u8, u8, [(f64, f64); 2]);

const SWEEPS: [Sweep; 5] = [
    (0, FIRST_MACRO, [(0.0, 10.0), (12.0, 110.0)]),
    (0, FIRST_MACRO, [(48.0, 70.0), (80.0, 127.0)]),
    (0, WHEEL, [(80.0, 0.0), (90.0, 100.0)]),
    (3, WHEEL, [(40.0, 0.0), (78.0, 90.0)]),
    (3, WHEEL, [(88.0, 90.0), (94.0, 0.0)]),
];

pub fn performance() -> Result<Performance> {
    factory::performances()
        .find(|performance| performance.name == "Demo")
        .context("the demo's sounds are missing")
}

pub fn song() -> Song {
    let mut messages = Vec::new();
    for (channel, (held, line)) in (0..).zip(LINES) {
        let (mut beat, mut length, mut velocity) = (0.0, 1.0, 100);
        for word in line.split_whitespace() {
            let (notes, beats) = word.split_once(':').unwrap_or((word, ""));
            if let Some(number) = word.strip_prefix('v') {
                velocity = number.parse().expect("a velocity is a number");
            } else if word == "|" {
                debug_assert!(beat % 4.0 == 0.0, "channel {channel} has a bar line at beat {beat}");
            } else {
                length = beats.parse().unwrap_or(length);
                for key in notes.split('+').filter_map(key) {
                    messages.push((beat, [0x90 + channel, key, velocity]));
                    messages.push((beat + held * length, [0x80 + channel, key, 64]));
                }
                beat += length;
            }
        }
    }
    for (channel, control, [(start, from), (end, to)]) in SWEEPS {
        let shares = (0..=128).map(|step| f64::from(step) / 128.0);
        messages.extend(
            shares.map(|x| {
                (start + x * (end - start), [0xb0 + channel, control, (from + x * (to - from)) as u8])
            }),
        );
    }
    // The wheel must not stay up under the player's own sound.
    messages.push((BEATS - 1.0, [0xb0, WHEEL, 0]));
    // At the same beat, keys come up before any goes down.
    messages.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    Song::from_bytes(messages.into_iter().map(|(beat, bytes)| (beat * BEAT_S, bytes)), BEATS * BEAT_S)
}

/// `C4` is 60. None for a rest.
fn key(name: &str) -> Option<u8> {
    let (letters, octave) = name.split_at(name.len() - 1);
    let step = "C D EF G A B".find(letters.get(..1)?)? as u8;
    Some(
        12 * (octave.parse::<u8>().ok()? + 1) + step + u8::from(letters.ends_with('#'))
            - u8::from(letters.ends_with('b')),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::midi::Message;

    #[test]
    fn every_part_plays_for_about_a_minute_and_lets_go() {
        assert_eq!(["C4", "F#4", "Bb2", "-"].map(key), [Some(60), Some(66), Some(46), None]);
        assert!(performance().unwrap().parts[..4].iter().all(Option::is_some));
        let song = song();
        assert!(
            (55.0..70.0).contains(&song.seconds)
                && song.messages.iter().all(|(at_s, _)| *at_s < song.seconds)
        );
        for channel in 0..4 {
            let count = |is_meant: &dyn Fn(Message) -> bool| {
                song.messages.iter().filter(|(_, message)| is_meant(*message)).count()
            };
            let starts =
                count(&|message| matches!(message, Message::NoteOn { channel: own, .. } if own == channel));
            let ends =
                count(&|message| matches!(message, Message::NoteOff { channel: own, .. } if own == channel));
            assert!(starts > 20 && starts == ends);
        }
    }
}
