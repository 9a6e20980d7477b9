//! The ladder: four equal poles inside a feedback loop, H(s) = 1 / ((1 + s)⁴ + k). It oscillates from k = 4.
//!
//! The loop runs at twice the sample rate and is solved without a delay, so it sings at exactly its cutoff. What is
//! fed back is softly clipped: that sets the level of the oscillation, lets loud input choke the resonance, and
//! bounds the output whatever the coefficients do.
//!
//! The drive before it is x / √(1 + x²) at four times the rate, averaged over each step between two samples, which
//! takes another 19 dB off the aliases. That average has the closed form (a + b) / (√(1 + a²) + √(1 + b²)).

use super::{Designs, Settings, Sweep};
use crate::dsp::halfband::{FIRST, SECOND, double, halve};
use crate::dsp::lanes::{Lanes, Row, load_all, store_all};
use crate::dsp::one_pole::{OnePole, prewarp};
use crate::dsp::units::db_to_gain;
use realfft::num_complex::Complex32;

pub const MEMORIES: usize = 23;
/// The resonance from which it oscillates.
const SINGS_FROM: f32 = 0.9;
/// Above this the resonance falls off. A peak up there would lift little but the drive's aliases.
const HIGHEST_PEAK_HZ: f32 = 16_000.0;
/// The level at which the feedback's clip bends. Full resonance then sings about as loud as an oscillator.
const FEEDBACK_KNEE: f32 = 2.0;
/// With no drive, a full-scale oscillator only just bends the curve.
const LEAST_DRIVE: f32 = 0.25;
/// The amplitude that any drive leaves as it is.
const STEADY_AMPLITUDE: f32 = 0.7;
/// Stands in for a circuit's noise, from which an oscillation grows when there is no input.
const SEED: f32 = 2e-6;

/// Each pole's coefficient, k, the gains before and after the drive, and the mix.
pub fn design(settings: &Settings, rate: f32) -> [f32; 5] {
    let drive = LEAST_DRIVE * db_to_gain(settings.drive_db);
    let k = 4.0 * settings.resonance / SINGS_FROM * (HIGHEST_PEAK_HZ / settings.cutoff_hz).min(1.0);
    let makeup = (drive * STEADY_AMPLITUDE).hypot(1.0) / drive;
    [OnePole::at(settings.cutoff_hz, 2.0 * rate), k, drive, makeup, settings.mix]
}

pub fn response(design: &[f32], is_half: bool, hz: f32, rate: f32) -> Complex32 {
    let &[pole, k, drive, makeup, mix, ..] = design else { unreachable!("a design has more coefficients") };
    let pole = Complex32::new(1.0, prewarp(hz, 2.0 * rate) * (1.0 - pole) / pole).inv();
    let wet = (1.0 + 0.5 * k) * pole.powi(if is_half { 2 } else { 4 }) / (1.0 + k.min(3.98) * pole.powi(4));
    drive * makeup * (1.0 - mix + mix * wet)
}

#[inline(always)]
pub fn run<V: Lanes>(is_half: bool, designs: &Designs, memory: &mut [Row], audio: &mut [Row]) {
    let sweep = Sweep::<V, 5>::new(designs, audio.len());
    let one = V::splat(1.0);
    let (mut up, mut down) = (load_all(memory), load_all(&memory[6..]));
    let (mut further_up, mut further_down) = (load_all(&memory[12..]), load_all(&memory[15..]));
    let mut poles: [V; 4] = load_all(&memory[18..]);
    let mut last = V::load(&memory[22]);
    let mut last_root = last.times_plus(last, one).sqrt();
    for (n, row) in audio.iter_mut().enumerate() {
        let [pole, k, drive, makeup, mix] = sweep.at(n);
        let (rest, squared) = (one - pole, pole * pole);
        let solved = one / (k * squared).times_plus(squared, one);
        // Feedback takes the pass band down by 1 + k. Half of that is given back, or resonance would thin the bass.
        let boost = k.times_plus(V::splat(0.5), one);
        let mut pair = double(&FIRST, &mut up, V::load(row) * drive);
        for sample in &mut pair {
            let mut fast = double(&SECOND, &mut further_up, *sample);
            for sample in &mut fast {
                let root = sample.times_plus(*sample, one).sqrt();
                (*sample, last, last_root) = ((*sample + last) / (root + last_root), *sample, root);
            }
            let driven = halve(&SECOND, &mut further_down, fast) * makeup;
            let input = driven.times_plus(boost, k * V::splat(SEED));

            let stored =
                squared.times_plus(pole.times_plus(poles[0], poles[1]), pole.times_plus(poles[2], poles[3]));
            let output = (rest * solved).times_plus(stored, squared * squared * solved * input);
            let clip = (output * V::splat(FEEDBACK_KNEE.powi(-2))).times_plus(output, one).sqrt();
            let mut stages = [input - k * output / clip; 5];
            for i in 0..4 {
                stages[i + 1] = pole.times_plus(stages[i], rest * poles[i]);
                poles[i] = stages[i + 1].times_plus(V::splat(2.0), V::splat(0.0) - poles[i]);
            }
            *sample = mix.times_plus(if is_half { stages[2] } else { stages[4] } - driven, driven);
        }
        *row = halve(&FIRST, &mut down, pair).row();
    }
    store_all(&up, memory);
    store_all(&down, &mut memory[6..]);
    store_all(&further_up, &mut memory[12..]);
    store_all(&further_down, &mut memory[15..]);
    store_all(&poles, &mut memory[18..]);
    memory[22] = last.row();
}
