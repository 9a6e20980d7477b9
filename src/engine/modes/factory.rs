//! The factory's objects, most of them from theory. Frequencies are multiples of the note, and losses are those of note 60.

use super::model::{Mode, USUAL_PLACE};
use super::plan::OBJECT_MODES;
use crate::dsp::random::{bipolar, hash};
use crate::engine::body::FADED;

/// No mode of a factory model is higher. That is 20 kHz on note 24.
const HIGHEST: f32 = 600.0;

/// The factory's recording to which a model is fitted, if it is one of those.
pub fn recording_of(name: &str) -> Option<&'static str> {
    let fitted = [("carillon", "bell"), ("wire", "plucked"), ("voice", "aah")];
    fitted.into_iter().find(|(model, _)| model.eq_ignore_ascii_case(name)).map(|(_, recording)| recording)
}

pub fn generate(name: &str) -> Option<Vec<Mode>> {
    Some(match name {
        // Bars are carved underneath until their first overtones are harmonics.
        "marimba" => bar([1.0, 4.0, 9.9], Decay { seconds: 1.6, power: 0.95 }),
        "xylophone" => bar([1.0, 3.0, 6.2], Decay { seconds: 0.9, power: 0.7 }),
        "vibraphone" => bar([1.0, 4.0, 10.0], Decay { seconds: 14.0, power: 1.0 }),
        "glockenspiel" => bar([1.0, 2.757, 5.404], Decay { seconds: 12.0, power: 0.8 }),
        "tine" => tine(),
        "tube" => tube(),
        "bell" => bell(),
        "bowl" => ring(0.93, 0.004, Decay { seconds: 45.0, power: 0.9 }),
        "glass" => ring(0.85, 0.0015, Decay { seconds: 7.0, power: 0.75 }),
        "sheet" => sheet(),
        _ => return None,
    })
}

/// The time that a mode at the note takes to fall by 60 dB, and the power of their frequency by which others are quicker.
#[derive(Clone, Copy)]
struct Decay {
    seconds: f32,
    power: f32,
}

impl Decay {
    /// A mode that a force moves most at the usual place. The sides hear the higher ones unequally.
    fn mode(self, frequency: f32, gain: f32) -> Mode {
        let draw = |which: u32| bipolar(hash(frequency.to_bits() ^ which));
        let (waves, lean) = (0.5 * frequency.sqrt(), 0.5 * draw(1) * (1.0 - frequency.max(1.0).recip()));
        let gain = if frequency > 2.0 { gain.copysign(draw(2)) } else { gain };
        let loss = FADED as f32 / self.seconds * frequency.powf(self.power);
        Mode {
            frequency,
            loss,
            waves,
            phase: -waves * USUAL_PLACE,
            sides: [gain * (1.0 + lean), gain * (1.0 - lean)],
        }
    }

    /// Mode n, from 1, of a beam that is free at both ends. A place of 0.5 is its middle.
    fn free_beam(self, n: u32, frequency: f32, gain: f32) -> Mode {
        Mode { waves: 0.5 * (n as f32 + 0.5), phase: 0.125, ..self.mode(frequency, gain) }
    }
}

/// Its frequencies are as (2n + 1)². A short, thick one's rise more slowly, since it shears as well as bends.
fn beam_frequency(n: u32, thickness: f32) -> f32 {
    let wavenumber = if n == 1 { 3.011 } else { (2 * n + 1) as f32 };
    wavenumber.powi(2) / (1.0 + (thickness * wavenumber).powi(2)).sqrt()
}

fn bar(tuned: [f32; 3], decay: Decay) -> Vec<Mode> {
    let frequency = |n: u32| {
        tuned
            .get(n as usize - 1)
            .copied()
            .unwrap_or(tuned[2] * beam_frequency(n, 0.04) / beam_frequency(3, 0.04))
    };
    let bending = (1..=24).map(|n| decay.free_beam(n, frequency(n), frequency(n).powf(-0.45)));
    // A stroke is never quite on the centre line, so the bar twists a little too.
    let twisting = (1..=8).map(|n| decay.mode(1.13 * tuned[1] * n as f32, 0.06 / n as f32));
    bending.chain(twisting).collect()
}

/// A rod that is clamped at one end. A place of 0 is its tip.
fn tine() -> Vec<Mode> {
    let decay = Decay { seconds: 9.0, power: 1.15 };
    let mode = |n: u32| {
        let wavenumber: f32 = if n == 1 {
            1.1937
        } else if n == 2 {
            2.9884
        } else {
            (2 * n - 1) as f32
        };
        let frequency = (wavenumber / 1.1937).powi(2);
        Mode { waves: 0.06 * wavenumber, phase: 0.0, ..decay.mode(frequency, frequency.powf(-0.4)) }
    };
    (1..=12).map(mode).collect()
}

/// A chime. Its fourth to sixth modes are nearly as 2 : 3 : 4, and the note is the 1 that the ear adds.
fn tube() -> Vec<Mode> {
    let decay = Decay { seconds: 28.0, power: 0.9 };
    let pair = |n: u32| {
        let frequency = 2.0 * beam_frequency(n, 0.022) / beam_frequency(4, 0.022);
        // It is too thin to radiate the lowest well. It is struck at its top, and bends two ways, a little apart.
        let gain = frequency.powf(1.5) / (1.0 + (frequency / 3.0).powi(2));
        [decay.mode(frequency, gain), decay.mode(1.0006 * frequency, 0.3 * gain)]
    };
    (1..=32).flat_map(pair).collect()
}

/// A church bell with a minor third. Its founder tunes hum, prime, tierce, quint and nominal; the modes of the rim go on
/// above them. No casting is quite round, so each is a pair that warbles.
fn bell() -> Vec<Mode> {
    const PARTIALS: [[f32; 2]; 12] = [
        [0.5, 0.55],
        [1.0, 0.6],
        [1.189, 0.9],
        [1.498, 0.15],
        [2.0, 1.0],
        [2.52, 0.25],
        [2.65, 0.2],
        [2.98, 0.7],
        [3.3, 0.12],
        [3.7, 0.1],
        [4.13, 0.5],
        [5.4, 0.35],
    ];
    let decay = Decay { seconds: 16.0, power: 1.05 };
    let rim = (0..28)
        .map(|k| 5.4 * ((k as f32 + 9.0) / 8.0).powf(1.85))
        .map(|frequency| [frequency, 3.0 * frequency.powf(-1.3)]);
    let waist = (0..88)
        .map(|k| (21.0 + 22.0 * (k as f32 + 0.5 * bipolar(hash(k)))).sqrt())
        .map(|frequency| [frequency, 0.35 / frequency]);
    let pair = |[frequency, gain]: [f32; 2]| {
        let split = 1.0 + 0.0008 * (1.5 + bipolar(hash(frequency.to_bits())));
        [decay.mode(frequency, gain), decay.mode(split * frequency, 0.3 * gain)]
    };
    PARTIALS.into_iter().chain(rim).chain(waist).flat_map(pair).collect()
}

/// A vessel whose rim bends as a ring does, with n waves round it. Its wall holds the higher ones back, by a power.
fn ring(power: f32, split: f32, decay: Decay) -> Vec<Mode> {
    let of_a_ring = |n: f32| n * (n * n - 1.0) / (n * n + 1.0).sqrt();
    let pair = |n: u32| {
        let frequency = (of_a_ring(n as f32) / of_a_ring(2.0)).powf(power);
        // The place is the angle round the rim, which trades one mode of a pair for the other.
        [(1.0 - 0.2 * split, 0.08), (1.0 + 0.8 * split, -0.17)].map(|(tuning, turn)| {
            let waves = 0.25 * n as f32;
            Mode {
                waves,
                phase: turn - waves * USUAL_PLACE,
                ..decay.mode(tuning * frequency, frequency.powf(-0.5))
            }
        })
    };
    (2..18).flat_map(pair).collect()
}

/// A large, thin rectangle of steel with supported edges, whose lowest mode is four octaves below the note.
fn sheet() -> Vec<Mode> {
    const ASPECT: f32 = 1.618;
    let decay = Decay { seconds: 9.0, power: 0.45 };
    let mode = |(m, n): (u32, u32)| {
        let frequency = ((m * m) as f32 + ASPECT * (n * n) as f32) / (1.0 + ASPECT) / 16.0;
        let heard = |[x, y]: [f32; 2]| {
            (std::f32::consts::PI * m as f32 * x).sin() * (std::f32::consts::PI * n as f32 * y).sin()
        };
        let gain = (2.3 * n as f32).sin() * frequency.min(1.0) * frequency.max(1.0).powf(-0.3);
        let sides = [[0.227, 0.691], [0.719, 0.173]].map(|place| gain * heard(place));
        Mode { waves: 0.43 * m as f32, phase: -0.25 + 0.03 * m as f32, sides, ..decay.mode(frequency, 1.0) }
    };
    let mut modes: Vec<Mode> = (1..100)
        .flat_map(|m| (1..80).map(move |n| (m, n)))
        .map(mode)
        .filter(|mode| mode.frequency < HIGHEST)
        .collect();
    modes.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
    modes.truncate(OBJECT_MODES);
    modes
}
