use super::bank::{Sums, Tuned};
use super::plan::{GROUP_MODES, Phasors, ShiftedPhasors};
use super::{factory, fit};
use crate::dsp::measure::{db, noise, saw};
use crate::dsp::simd::{self, Kernel, Simd};
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::FADED;
use crate::formats::audio_file::Audio;
use crate::param::FileKind;
use crate::sound::material_names;
use realfft::num_complex::Complex64;
use std::f64::consts::TAU;

struct Ring<'a>(&'a Tuned, &'a mut Phasors, usize);

impl Kernel for Ring<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        Sums::<S::F32x8>::new().ring(self.0, self.1, &[0.0; 128][..self.2]);
    }
}

/// Modes from 20 Hz to 18 kHz that begin at 1, each as its frequency and its phasor after so many blocks.
fn rung(rate: f64, loss_hz: f64, frames: usize, blocks: usize) -> impl Iterator<Item = (f64, Complex64)> {
    let hz = |i: usize| 20.0 * 900f64.powf(i as f64 / (GROUP_MODES - 1) as f64);
    let phasors = Phasors { real: [1.0; _], imaginary: [0.0; _] };
    let (mut tuned, mut kept) =
        (Tuned::default(), ShiftedPhasors { phasors, lead: [0.0; _], held: [1.0; _] });
    (0..GROUP_MODES)
        .for_each(|i| tuned.set(i, (TAU * hz(i) / rate) as f32, (loss_hz / rate) as f32, 0.0, [0.0; 2]));
    for _ in 0..blocks {
        simd::run(Ring(&tuned, &mut kept.phasors, frames));
        kept.hold(loss_hz == 0.0);
    }
    let phasors = kept.phasors;
    (0..GROUP_MODES)
        .map(move |i| (hz(i), Complex64::new(phasors.real[i].into(), phasors.imaginary[i].into())))
}

#[test]
fn every_mode_has_the_pitch_and_the_decay_of_f64() {
    let [mut worst_cents, mut worst_decay] = [0f64; 2];
    for (rate, frames) in [(44100.0, 128), (48000.0, 128), (96000.0, 128), (96000.0, 32)] {
        for decay_s in [0.05f64, 1.0, 60.0] {
            let blocks = (decay_s.min(0.4) * rate) as usize / frames;
            let seconds = (blocks * frames) as f64 / rate;
            for (hz, phasor) in rung(rate, FADED / decay_s, frames, blocks) {
                let error = (phasor / (Complex64::new(-FADED / decay_s, TAU * hz) * seconds).exp()).ln();
                worst_cents = worst_cents.max(1731.0 * error.im.abs() / (TAU * hz * seconds));
                worst_decay = worst_decay.max(error.re.abs() / (FADED / decay_s * seconds));
            }
        }
    }
    println!("at worst {worst_cents:.4} cents, and {:.3}% of the decay", 100.0 * worst_decay);
    assert!(worst_cents < 0.1 && worst_decay < 0.02);
}

#[test]
fn a_frozen_mode_keeps_its_level_for_an_hour() {
    let drifts = rung(48000.0, 0.0, 128, 375 * 3600).map(|(_, phasor)| db(phasor.norm()).abs());
    let worst_db = drifts.fold(0.0, f64::max);
    println!("at worst {worst_db:.3} dB");
    assert!(worst_db < 0.001);
}

#[test]
fn the_factory_makes_every_model_that_the_files_reserve() {
    for name in material_names(FileKind::Model) {
        let recording = factory::recording_of(name).and_then(crate::engine::recordings::generate);
        let modes = recording.map_or_else(|| factory::generate(name), |stroke| fitted(stroke).ok()).unwrap();
        assert!(
            modes.iter().all(|mode| mode.frequency > 0.0 && mode.loss > 0.0)
                && (12..=4096).contains(&modes.len()),
            "{name}"
        );
    }
}

fn fitted(samples: Vec<f32>) -> anyhow::Result<Vec<super::Mode>> {
    fit::modes(&Audio { rate_hz: 48000, channels: vec![samples] })
}

/// Each with its frequency, its amplitude and its decay time, after a tenth of a second of silence, over a little noise.
fn knock(modes: &[[f64; 3]], seconds: usize) -> Vec<f32> {
    let mut samples: Vec<f32> = noise(1, 48000 * seconds).iter().map(|hiss| 1e-4 * hiss).collect();
    for &[hz, amplitude, decay_s] in modes {
        let (pole, mut phasor) =
            ((Complex64::new(-FADED / decay_s, TAU * hz) / 48000.0).exp(), Complex64::from(amplitude));
        for sample in &mut samples[4800..] {
            *sample += phasor.im as f32;
            phasor *= pole;
        }
    }
    samples
}

#[test]
fn the_fit_finds_each_mode_of_a_knock_and_both_of_a_pair() {
    let modes = [
        [211.0, 0.2, 30.0],
        [587.0, 0.15, 8.0],
        [589.5, 0.07, 6.0],
        [1460.0, 0.05, 2.0],
        [1530.0, 0.1, 1.0],
        [5200.0, 0.1, 0.15],
    ];
    let found = fitted(knock(&modes, 3)).unwrap();
    let first_gain = found.iter().map(|mode| mode.sides[0].abs()).fold(0.0, f32::max);
    for [hz, amplitude, decay_s] in modes {
        let off_hz = |mode: &super::Mode| (f64::from(mode.frequency) * MIDDLE_C_HZ - hz).abs();
        let mode = found.iter().min_by(|a, b| off_hz(a).total_cmp(&off_hz(b))).unwrap();
        let errors = [
            1731.0 * off_hz(mode) / hz,
            db(f64::from(mode.sides[0].abs() / first_gain) * 0.2 / amplitude),
            db(f64::from(mode.loss) * decay_s / FADED),
        ];
        assert!(
            errors.iter().all(|error| error.abs() < 1.0),
            "{hz} Hz: {errors:.2?} cents, dB of level and dB of decay"
        );
    }
    assert!(found.len() <= modes.len() + 2, "{found:?}");
}

#[test]
fn ten_seconds_of_a_rich_bell_are_fitted_within_two() {
    let modes: Vec<_> = (1..=300).map(|k| [55.0 * f64::from(k), 0.01, 40.0]).collect();
    let (samples, started) = (knock(&modes, 10), crate::rt::cpu_time());
    let (count, took) = (fitted(samples).unwrap().len(), crate::rt::cpu_time() - started);
    println!("{count} modes in {took:?}");
    assert!(count >= 256 && took.as_secs_f32() < 2.0);
}

#[test]
fn what_does_not_ring_gives_a_reason_and_a_steady_tone_gives_modes_that_end() {
    for (samples, reason) in [
        (vec![0.0; 48000], "silent"),
        (noise(3, 96000), "nothing in it rings"),
        (vec![0.5; 20], "too short"),
        (vec![0.5; 48000], "nothing in it rings"),
    ] {
        assert!(fitted(samples).is_err_and(|error| error.to_string().contains(reason)), "{reason}");
    }
    let swelling = saw(130.0, 0.5, 48000)
        .iter()
        .zip(0..)
        .map(|(sample, n)| sample * (0.2 + n as f32 / 48000.0))
        .collect();
    for samples in [saw(130.0, 0.5, 48000), swelling] {
        assert!(fitted(samples).unwrap().iter().all(|mode| mode.loss > 0.07 && mode.sides[0].abs() < 4.0));
    }
}
