//! The ladder: four equal poles inside a feedback loop, H(s) = 1 / ((1 + s)⁴ + k). It oscillates from k = 4.
//!
//! The loop runs at twice the sample rate and is solved without a delay, so it oscillates at exactly its cutoff. What is
//! fed back is softly clipped: that sets the level of the oscillation, lets loud input choke the resonance, and
//! bounds the output whatever the coefficients do.
//!
//! The drive before it is x / √(1 + x²) at four times the rate, averaged over each step between two samples, which
//! takes another 19 dB off the aliases. That average has the closed form (a + b) / (√(1 + a²) + √(1 + b²)).

use super::{Designs, LANES, Row, Settings, Sweep};
use crate::dsp::halfband::{FIRST, SECOND, double, halve};
use crate::dsp::one_pole::{OnePole, prewarp};
use crate::dsp::simd::{Floats, load_all, store_all};
use crate::dsp::units::db_to_gain;
use realfft::num_complex::Complex32;

/// The state of two half-band stages in each direction, the four poles, and the drive's last input.
pub const STATE_WORDS: usize = 2 * (FIRST.len() + SECOND.len()) + 4 + 1;
/// The frames that each stage takes at a time.
const CHUNK_FRAMES: usize = 32;
/// The resonance from which it oscillates.
const OSCILLATES_FROM: f32 = 0.9;
/// Above this the resonance falls off. A peak up there would lift little but the drive's aliases.
const HIGHEST_PEAK_HZ: f32 = 16_000.0;
/// The level at which the feedback's clip bends. Full resonance then oscillates about as loud as an oscillator.
const FEEDBACK_KNEE: f32 = 2.0;
/// With no drive, a full-scale oscillator only just bends the curve.
const LEAST_DRIVE: f32 = 0.25;
/// The amplitude that any drive leaves as it is.
const STEADY_AMPLITUDE: f32 = 0.7;
/// Stands in for a circuit's noise, from which an oscillation grows when there is no input.
const NOISE_FLOOR: f32 = 2e-6;

/// Each pole's coefficient, k, the gains before and after the drive, and the mix.
pub fn design(settings: &Settings, rate: f32) -> [f32; 5] {
    let drive = LEAST_DRIVE * db_to_gain(settings.drive_db);
    let k = 4.0 * settings.resonance / OSCILLATES_FROM * (HIGHEST_PEAK_HZ / settings.cutoff_hz).min(1.0);
    let makeup = (drive * STEADY_AMPLITUDE).hypot(1.0) / drive;
    [OnePole::at(settings.cutoff_hz, 2.0 * rate), k, drive, makeup, settings.mix]
}

pub fn response(design: &[f32], is_half: bool, hz: f32, rate: f32) -> Complex32 {
    let &[pole, k, drive, makeup, mix, ..] = design else { unreachable!("a design has more coefficients") };
    let pole = Complex32::new(1.0, prewarp(hz, 2.0 * rate) * (1.0 - pole) / pole).inv();
    let wet = (1.0 + 0.5 * k) * pole.powi(if is_half { 2 } else { 4 }) / (1.0 + k.min(3.98) * pole.powi(4));
    drive * makeup * (1.0 - mix + mix * wet)
}

/// Each stage processes a whole chunk in turn. In a single loop, a frame's chain of dependent operations would outgrow
/// the processor's out-of-order window, and frames could not overlap.
#[inline(always)]
pub fn run<V: Floats<LANES>>(is_half: bool, designs: &Designs, state: &mut [Row], audio: &mut [Row]) {
    let sweep = Sweep::<V, 5>::new(designs, audio.len());
    let (outer, rest) = state.split_at_mut(2 * FIRST.len());
    let (poles, drive_state) = rest.split_at_mut(4);
    let mut pairs = [[V::splat(0.0); 2]; CHUNK_FRAMES];
    for (index, rows) in audio.chunks_mut(CHUNK_FRAMES).enumerate() {
        let (first, pairs) = (index * CHUNK_FRAMES, &mut pairs[..rows.len()]);
        let mut up = load_all(outer);
        for (n, (pair, row)) in pairs.iter_mut().zip(&*rows).enumerate() {
            let [_, _, drive, ..] = sweep.at(first + n);
            *pair = double(&FIRST, &mut up, V::load(row) * drive);
        }
        store_all(&up, outer);
        saturate(drive_state, pairs.as_flattened_mut());
        resonate(is_half, &sweep, first, poles, pairs);
        let mut down = load_all(&outer[FIRST.len()..]);
        for (row, pair) in rows.iter_mut().zip(&*pairs) {
            *row = halve(&FIRST, &mut down, *pair).to_array();
        }
        store_all(&down, &mut outer[FIRST.len()..]);
    }
}

#[inline(always)]
fn saturate<V: Floats<LANES>>(state: &mut [Row], samples: &mut [V]) {
    let (mut up, mut down) = (load_all(state), load_all(&state[SECOND.len()..]));
    let (mut last, one) = (V::load(&state[2 * SECOND.len()]), V::splat(1.0));
    let mut last_root = last.fast_mul_add(last, one).sqrt();
    for sample in samples {
        let [early, late] = double(&SECOND, &mut up, *sample);
        let roots = [early.fast_mul_add(early, one).sqrt(), late.fast_mul_add(late, one).sqrt()];
        let means = [(last + early) / (last_root + roots[0]), (early + late) / (roots[0] + roots[1])];
        (*sample, last, last_root) = (halve(&SECOND, &mut down, means), late, roots[1]);
    }
    store_all(&up, state);
    store_all(&down, &mut state[SECOND.len()..]);
    state[2 * SECOND.len()] = last.to_array();
}

#[inline(always)]
fn resonate<V: Floats<LANES>>(
    is_half: bool,
    sweep: &Sweep<V, 5>,
    first: usize,
    state: &mut [Row],
    pairs: &mut [[V; 2]],
) {
    let (mut states, one) = (load_all::<V, LANES, 4>(state), V::splat(1.0));
    for (n, pair) in pairs.iter_mut().enumerate() {
        let [mut pole, k, _, makeup, mix] = sweep.at(first + n);
        if let Some(swing) = sweep.swing(first + n) {
            pole = pole * swing / pole.fast_mul_add(swing, one - pole);
        }
        let (rest, squared) = (one - pole, pole * pole);
        let solved = one / (k * squared).fast_mul_add(squared, one);
        // Feedback takes the pass band down by 1 + k. Half of that is given back, or resonance would thin the bass.
        let boost = k.fast_mul_add(V::splat(0.5), one);
        for sample in pair {
            let driven = *sample * makeup;
            let input = driven.fast_mul_add(boost, k * V::splat(NOISE_FLOOR));
            let stored = squared.fast_mul_add(
                pole.fast_mul_add(states[0], states[1]),
                pole.fast_mul_add(states[2], states[3]),
            );
            let output = (rest * solved).fast_mul_add(stored, squared * squared * solved * input);
            let clip = (output * V::splat(FEEDBACK_KNEE.powi(-2))).fast_mul_add(output, one).sqrt();
            let mut stages = [input - k * output / clip; 5];
            for i in 0..4 {
                stages[i + 1] = pole.fast_mul_add(stages[i], rest * states[i]);
                states[i] = stages[i + 1] + stages[i + 1] - states[i];
            }
            *sample = mix.fast_mul_add(if is_half { stages[2] } else { stages[4] } - driven, driven);
        }
    }
    store_all(&states, state);
}
