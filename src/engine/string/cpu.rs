//! The string on the CPU.

use super::plan::*;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::simd::{self, Floats, Kernel, Number, Simd};
use crate::engine::body::fade_if_runaway;
use crate::engine::page_as;
use crate::engine::plan::MAX_FRAMES;
use crate::engine::resonance::bank::{LANES, Modes, Sums};
use crate::engine::resonance::phasor;
use crate::engine::resonance::plan::RESONANCE_MODES;

pub fn render(block: &StringBlock, words: &mut [f32], force: &[f32], out: &mut [[f32; 2]]) {
    let (state, out): (&mut StringState, _) = (page_as(words), &mut out[..force.len()]);
    if block.carry == 0.0 {
        bytemuck::write_zeroes(state);
    }
    let mut bridge = [0.0; MAX_FRAMES];
    for (n, (&force, bridge)) in (0..).zip(force.iter().zip(&mut bridge)) {
        let steps = n * block.substeps..(n + 1) * block.substeps;
        let sum: f32 = steps.map(|step| advance(block, state, step, force)).sum();
        let moving = sum / block.substeps as f32 - state.contact.steady;
        state.contact.steady += block.settling * moving;
        *bridge = moving * block.gain.at(n * block.substeps);
    }
    let steps = force.len() as u32 * block.substeps;
    state.slopes = std::array::from_fn(|k| slope(block, &state.waves, steps, k));
    simd::run(Wood { block, phasors: &mut state.phasors, bridge: &bridge[..force.len()], out });
    if !fade_if_runaway(out) {
        bytemuck::write_zeroes(state);
    }
}

impl Sweep {
    fn at(self, step: u32) -> f32 {
        self.first + step as f32 * self.slope
    }
}

/// What was written `delay` steps before `now`, by a cubic.
fn read<const STEPS: usize>(wave: &[f32; STEPS], now: u32, delay: f32) -> f32 {
    let (whole, t) = (delay as u32, delay - (delay as u32) as f32);
    let [a, b, c, d] = [0, 1, 2, 3].map(|k| wave[now.wrapping_sub(whole - 1 + k) as usize % STEPS]);
    let (third, sixth) = (1.0 / 3.0, 1.0 / 6.0);
    b + t
        * ((c - third * a - 0.5 * b - sixth * d)
            + t * ((0.5 * (a + c) - b) + t * (sixth * (d - a) + 0.5 * (b - c))))
}

/// Takes one of the block's steps, and returns the wave at the bridge.
pub(super) fn advance(
    block: &StringBlock,
    StringState { waves, contact, .. }: &mut StringState,
    step: u32,
    force: f32,
) -> f32 {
    let (now, to_bridge) = (block.step.wrapping_add(step), block.to_bridge.at(step));
    let at_bridge = read(&waves.to_bridge, now, to_bridge);
    contact.smoothed +=
        block.smoothing * (read(&waves.to_finger, now, block.to_finger.at(step)) - contact.smoothed);
    let (from_bridge, from_finger) = (-at_bridge, -block.reflection * contact.smoothed);

    let rubbed = contact.rub(block, step, to_bridge, from_bridge + from_finger + force);
    contact.mean_force += (rubbed - contact.mean_force) * (1.0 / block.period);
    let push = force + contact.mean_force + UNTWISTED * (rubbed - contact.mean_force);
    waves.to_bridge[now as usize % BRIDGE_STEPS] = from_finger + push;
    waves.to_finger[now as usize % FINGER_STEPS] = from_bridge + push;
    at_bridge
}

impl Contact {
    /// The bow's force on a string that would move at `velocity` without it. A slip lasts about `slip_steps`.
    fn rub(&mut self, block: &StringBlock, step: u32, slip_steps: f32, velocity: f32) -> f32 {
        let (speed, grip, since) = (block.speed.at(step), block.grip.at(step), self.since_slip + 1.0);
        if grip <= 0.0 {
            (self.slipping, self.since_slip) = (0.0, 2.0 * block.period);
            return 0.0;
        }
        let is_late = since > LATEST_SLIP * block.period;
        self.guide = if is_late { 1.0 } else { self.guide * (1.0 - 1.0 / (GUIDE_PERIODS * block.period)) };
        // A slip that never ends is counted from when it was due, so that the guide can end it.
        let since = if is_late && self.slipping > 0.0 { since - block.period } else { since };
        let (holding, sliding) = if since >= block.period || since < 0.9 * slip_steps {
            (grip * (1.0 - self.guide * (1.0 - ROSIN_SLIDING)), grip * ROSIN_SLIDING)
        } else {
            let held = grip * if since > 1.1 * slip_steps { 1.0 + GUIDE_HOLD * self.guide } else { 1.0 };
            (held, held * ROSIN_SLIDING)
        };

        // Where the string's own law, slip = needed - force, meets the rosin's. It slips for as long as they do meet.
        let (needed, knee) = ((speed - velocity).abs(), ROSIN_KNEE * speed);
        let (margin, spare) = (holding - needed, needed - sliding - knee);
        let discriminant = spare * spare - 4.0 * knee * margin;
        let slip = if discriminant > 0.0 { 0.5 * (spare + discriminant.sqrt()) } else { 0.0 };
        let (was_slipping, last_margin) = (self.slipping > 0.0, self.margin);
        let is_slipping = margin < 0.0 || was_slipping && slip > 0.0;
        (self.slipping, self.margin, self.since_slip) = (is_slipping.into(), margin, since);
        if !is_slipping {
            return speed - velocity;
        }
        let mut force =
            (needed - slip) * (1.0 + block.roughness * bipolar(hash(block.step.wrapping_add(step))));
        if !was_slipping {
            // Only for the part of the step after it let go, or the period would be a whole number of steps.
            let part = margin / (margin - last_margin);
            force = needed + part * (force - needed);
            if since > EARLIEST_SLIP * block.period {
                self.since_slip = 0.0;
            } else if since > 2.0 * slip_steps {
                self.guide = 1.0;
            }
        }
        force.copysign(speed - velocity)
    }
}

/// At one of the places along the string, after `steps`: the difference of the two waves that pass there.
fn slope(block: &StringBlock, waves: &Travelling, steps: u32, place: usize) -> f32 {
    let (bow, finger) = (0.5 * block.to_bridge.at(steps), 0.5 * block.to_finger.at(steps));
    let along = (place as f32 + 0.5) / STRING_SLOPES as f32 * (bow + finger);
    let step = |ago: f32| block.step.wrapping_add(steps).wrapping_sub(1 + ago as u32) as usize;
    if along < bow {
        waves.to_bridge[step(bow - along) % BRIDGE_STEPS] + waves.to_bridge[step(bow + along) % BRIDGE_STEPS]
    } else {
        -waves.to_finger[step(along - bow) % FINGER_STEPS]
            - waves.to_finger[step(2.0 * finger + bow - along) % FINGER_STEPS]
    }
}

/// The body, which the bridge drives.
struct Wood<'a> {
    block: &'a StringBlock,
    phasors: &'a mut [[f32; RESONANCE_MODES]; 2],
    bridge: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for Wood<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let (block, [real, imaginary], mut sums) = (self.block, self.phasors, Sums::<S::F32x16>::new());
        for (first, (real, imaginary)) in
            (0..).step_by(LANES).zip(real.as_chunks_mut().0.iter_mut().zip(imaginary.as_chunks_mut().0))
        {
            let mut parts = [[0.0; LANES]; 4];
            for (i, resonator) in block.resonators[first..][..LANES].iter().enumerate() {
                [parts[0][i], parts[1][i]] = resonator.exponent;
                [parts[2][i], parts[3][i]] = resonator.input;
            }
            let [loss, angle, input_real, input_imaginary]: [S::F32x16; 4] = simd::load_all(&parts);
            let right = [Floats::load_at(&block.right[0], first), Floats::load_at(&block.right[1], first)];
            let sides = [[Number::splat(1.0), Number::splat(0.0)], right];
            let modes =
                Modes { growth: phasor::growth([loss, angle]), input: [input_real, input_imaginary], sides };
            sums.ring(&modes, [real, imaginary], 0, self.bridge);
        }
        sums.write::<S::F32x8>(self.out);
        for (frame, bridge) in self.out.iter_mut().zip(self.bridge) {
            *frame = [0, 1].map(|side| frame[side] + block.direct[side] * bridge);
        }
    }
}
