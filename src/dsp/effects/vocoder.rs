//! A channel vocoder: each band of the sound gets the level that the same band of a voice has.

use crate::dsp::ramp::Ramp;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing, simd};
use std::array::from_fn;
use std::f32::consts::PI;

const BANDS: usize = 24;
const LOWEST_HZ: f32 = 90.0;
const OCTAVES: f32 = 7.0;
/// Of each of a band's two filters. Neighbours then cross near -3 dB.
const DAMPING: f32 = 0.28;
const ATTACK_S: f32 = 0.003;
/// How fast the sound's own spectrum is followed.
const FLATTENING_S: f32 = 0.03;
/// A band of the sound is lifted by at most this, in power, to make it as strong as the rest.
const MOST_LIFT: f32 = 300.0;
/// A voice at this RMS, -20 dB, leaves the sound as loud as it was.
const USUAL_VOICE: f32 = 0.1;
/// Keeps powers away from zero and from denormal numbers.
const FLOOR: f32 = 1e-12;

type Bands = [f32; BANDS];

#[derive(Clone, Copy)]
pub struct Settings {
    pub mix: f32,
    pub gain_db: f32,
    pub formant_semitones: f32,
    pub release_s: f32,
}

/// Two state-variable band-passes in a row, for each band.
#[derive(Clone, Copy, Default)]
struct FilterBank([[Bands; 2]; 2]);

/// For each band, the warped frequency and the solution of its filter's loop.
struct Tuning(Bands, Bands);

impl Tuning {
    fn new(semitones: f32, timing: Timing) -> Self {
        let hz =
            |band: usize| LOWEST_HZ * (OCTAVES * band as f32 / (BANDS - 1) as f32 + semitones / 12.0).exp2();
        let g: Bands = from_fn(|band| (PI * (hz(band) / timing.rate() as f32).min(0.47)).tan());
        Self(g, g.map(|g| 1.0 / (1.0 + g * (g + DAMPING))))
    }
}

impl FilterBank {
    #[inline(always)]
    fn step(&mut self, Tuning(g, a): &Tuning, sample: f32) -> Bands {
        let mut signal = [sample + FLOOR; BANDS];
        for [bands, lows] in &mut self.0 {
            for i in 0..BANDS {
                let band = a[i] * g[i].mul_add(signal[i] - lows[i], bands[i]);
                (bands[i], lows[i]) = (band.mul_add(2.0, -bands[i]), (2.0 * g[i]).mul_add(band, lows[i]));
                signal[i] = DAMPING * band;
            }
        }
        signal
    }
}

#[derive(Default)]
struct Running {
    voice: FilterBank,
    sides: [FilterBank; 2],
    voice_powers: Bands,
    sound_powers: Bands,
    gains: Bands,
}

#[derive(Default)]
pub struct Vocoder {
    mix: Ramp,
    running: Running,
}

impl Vocoder {
    pub fn process(&mut self, timing: Timing, settings: &Settings, voice: &[f32], frames: &mut [Frame]) {
        if self.mix.stays_zero(settings.mix) {
            self.running = Running::default();
            return;
        }
        let (mix, per_frame, own) =
            (self.mix.to(settings.mix, frames.len()), (frames.len() as f32).recip(), &mut self.running);
        // Listening lower moves the formants up.
        let [heard, played] =
            [-settings.formant_semitones, 0.0].map(|semitones| Tuning::new(semitones, timing));
        simd::vectorised(
            #[inline(always)]
            || {
                let mut powers = [FLOOR; BANDS];
                voice.iter().for_each(
                    #[inline(always)]
                    |&sample| add_power(&mut powers, own.voice.step(&heard, sample), per_frame),
                );
                follow(
                    &mut own.voice_powers,
                    powers,
                    [ATTACK_S, settings.release_s / 2.0].map(|time_s| timing.approach(time_s)),
                );
                let (from, to) = (own.gains, own.wanted_gains(db_to_gain(settings.gain_db)));
                powers = [FLOOR; BANDS];
                for (n, frame) in frames.iter_mut().enumerate() {
                    let gains: Bands = from_fn(|i| (to[i] - from[i]).mul_add(n as f32 * per_frame, from[i]));
                    for (sample, side) in frame.iter_mut().zip(&mut own.sides) {
                        let bands = side.step(&played, *sample);
                        add_power(&mut powers, bands, per_frame / 2.0);
                        let thirds: [f32; 8] = from_fn(|i| {
                            bands[i] * gains[i] + bands[i + 8] * gains[i + 8] + bands[i + 16] * gains[i + 16]
                        });
                        *sample += mix.at(n) * (thirds.iter().sum::<f32>() - *sample);
                    }
                }
                follow(
                    &mut own.sound_powers,
                    powers,
                    [ATTACK_S, FLATTENING_S].map(|time_s| timing.approach(time_s)),
                );
                own.gains = to;
            },
        );
    }
}

impl Running {
    /// The sound is flattened first, so that a dull one speaks as clearly as a bright one. Neighbouring bands are opposite in
    /// phase where they cross, so every other is turned over.
    fn wanted_gains(&self, gain: f32) -> Bands {
        let total = self.sound_powers.iter().sum::<f32>();
        from_fn(|i| {
            let lift = (total / (self.sound_powers[i] + FLOOR)).min(MOST_LIFT * BANDS as f32);
            (self.voice_powers[i] * lift).sqrt() * gain / if i % 2 == 0 { USUAL_VOICE } else { -USUAL_VOICE }
        })
    }
}

#[inline(always)]
fn add_power(powers: &mut Bands, bands: Bands, weight: f32) {
    *powers = from_fn(|i| (bands[i] * weight).mul_add(bands[i], powers[i]));
}

/// `shares` are those of the way that a rise and a fall go.
#[inline(always)]
fn follow(powers: &mut Bands, now: Bands, shares: [f32; 2]) {
    *powers = from_fn(|i| powers[i] + (now[i] - powers[i]) * shares[usize::from(now[i] < powers[i])]);
}
