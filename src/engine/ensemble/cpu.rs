//! The ensemble on the CPU, eight desks at a time.

use super::plan::{DESKS, Desks, EnsembleBlock, JOB_DESKS};
use super::player::{Desk, Player};
use crate::dsp::random::{bipolar, hash};
use crate::dsp::simd::{self, Floats, Kernel, Simd};
use crate::engine::plan::{Job, MAX_FRAMES, StateRef, Stereo};
use crate::engine::resonance::phasor;
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use crate::engine::{Plan, page_as};

pub(super) const LANES: usize = 8;
/// Modes that ring side by side, so that none waits for its own last frame.
const MODES_AT_ONCE: usize = 4;

type Lanes = [f32; LANES];

pub fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    let (block, slice): (&EnsembleBlock, _) = (plan.record(job), usize::from(job.slice));
    let mut words = plan.state(StateRef { page: block.pages[slice], ..block.memory }).borrow_mut();
    let desks: &mut Desks = page_as(&mut words);
    let players = block.unison.from.sounding.max(block.unison.to.sounding);
    let out = &mut out[..plan.frames()];
    out.fill([0.0; 2]);
    for lane in (0..JOB_DESKS).step_by(LANES) {
        let first = (slice * JOB_DESKS + lane) as u32;
        if first < players {
            let had = if slice < block.kept as usize { block.unison.from.sounding } else { 0 };
            // A desk that has been silent starts at rest.
            for silent in (lane..lane + LANES).skip(had.saturating_sub(first) as usize) {
                desks
                    .tone
                    .iter_mut()
                    .chain(desks.phasors.as_flattened_mut())
                    .for_each(|row| row[silent] = 0.0);
            }
            simd::run(Row { block, desks, first, players, out });
        }
    }
}

/// Eight neighbouring desks.
struct Row<'a> {
    block: &'a EnsembleBlock,
    desks: &'a mut Desks,
    first: u32,
    players: u32,
    out: &'a mut [[f32; 2]],
}

impl Kernel for Row<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self) {
        let frames = self.out.len();
        let (mut tone, mut heard) = ([[0.0; LANES]; MAX_FRAMES], [[0.0; LANES]; MAX_FRAMES]);
        let (tone, heard) = (&mut tone[..frames], &mut heard[..frames]);
        let leaders = Eight::derive(self.block, self.first, frames);
        leaders.add_pulses(self.block, tone);
        for first in (self.first..self.players).step_by(DESKS).skip(1) {
            Eight::derive(self.block, first, frames).add_pulses(self.block, tone);
        }
        self.shape::<S::F32x8>(&leaders, tone);
        self.resonate::<S::F32x8>(tone, heard);
        for (n, (frame, heard)) in self.out.iter_mut().zip(heard).enumerate() {
            for (side, sample) in frame.iter_mut().enumerate() {
                let gain = S::F32x8::load(&leaders.slope[side])
                    .mul_add(n as f32, S::F32x8::load(&leaders.gain[side]));
                *sample += simd::sum_lanes(gain * S::F32x8::load(heard));
            }
        }
    }
}

impl Row<'_> {
    #[inline(always)]
    fn lane(&self) -> usize {
        self.first as usize % JOB_DESKS
    }

    /// Turns each desk's pulses into its tone: a sawtooth with its treble taken off, and noise.
    #[inline(always)]
    fn shape<V: Floats<LANES>>(&mut self, leaders: &Eight, tone: &mut [Lanes]) {
        let (block, lane) = (self.block, self.lane());
        let ([mut smoothing, mut noise, mut hiss], mut seeds) = ([[0.0; LANES]; 3], [0; LANES]);
        for i in 0..LANES {
            let index = self.first + i as u32;
            let seated = block.unison.to.sounding.saturating_sub(index).div_ceil(DESKS as u32);
            smoothing[i] = Desk::of(index).smoothing(block);
            noise[i] = block.noise * (seated as i32 as f32).sqrt();
            seeds[i] = hash(block.manner.take.wrapping_add(index)).wrapping_add(block.frame);
        }
        let kept = &mut self.desks.tone;
        let [mut saw, mut once, mut twice] =
            [V::load_at(&kept[0], lane), V::load_at(&kept[1], lane), V::load_at(&kept[2], lane)];
        for (n, tone) in (0u32..).zip(tone) {
            for i in 0..LANES {
                // Breath and bow noise come in bursts, with each pulse.
                let burst = (1.0 - bipolar(leaders.phase_at(i, n)).abs()) * leaders.effort_at(i, n);
                hiss[i] = noise[i] * burst * bipolar(hash(seeds[i].wrapping_add(n)));
            }
            saw = saw + saw.mul_add(-block.leak, V::load(tone));
            once = (saw - once).mul_add(V::load(&smoothing), once);
            twice = (once - twice).mul_add(V::load(&smoothing), twice);
            *tone = (twice + V::load(&hiss)).to_array();
        }
        kept.iter_mut().zip([saw, once, twice]).for_each(|(row, state)| state.store_at(row, lane));
    }

    #[inline(always)]
    fn resonate<V: Floats<LANES>>(&mut self, tone: &[Lanes], heard: &mut [Lanes]) {
        let (lane, zeros) = (self.lane(), [[V::splat(0.0); 2]; MODES_AT_ONCE]);
        for first_mode in (0..self.block.modes as usize).step_by(MODES_AT_ONCE) {
            let (mut phasors, mut growths, mut inputs, mut direct) = (zeros, zeros, zeros, V::splat(0.0));
            for k in 0..MODES_AT_ONCE {
                let kept = &self.desks.phasors[first_mode + k];
                phasors[k] = [V::load_at(&kept[0], lane), V::load_at(&kept[1], lane)];
                (growths[k], inputs[k]) = self.tune(first_mode + k);
                // A sampled ringing begins with only half of its first value.
                direct = inputs[k][0].mul_add(-0.5, direct);
            }
            for (tone, heard) in tone.iter().zip(&mut *heard) {
                let force = V::load(tone);
                let mut sum = direct.fast_mul_add(force, V::load(heard));
                for k in 0..MODES_AT_ONCE {
                    phasors[k] = phasor::advance(phasors[k], growths[k], inputs[k], force);
                    sum = sum + phasors[k][0];
                }
                *heard = sum.to_array();
            }
            for (kept, [real, imaginary]) in self.desks.phasors[first_mode..].iter_mut().zip(phasors) {
                real.store_at(&mut kept[0], lane);
                imaginary.store_at(&mut kept[1], lane);
            }
        }
    }

    /// One mode's growth and input at each desk.
    #[inline(always)]
    fn tune<V: Floats<LANES>>(&self, mode: usize) -> ([V; 2], [V; 2]) {
        let (resonator, mut tunings) = (self.block.resonators[mode], [0.0; LANES]);
        let highest = HIGHEST_ANGLE / resonator.exponent[1].max(1e-9);
        for (index, tuning) in (self.first..).zip(&mut tunings) {
            *tuning = Desk::of(index).tuning(self.block.variety, mode as u32).min(highest);
        }
        let tuning = V::load(&tunings);
        let ([loss, angle], [real, imaginary]) = (resonator.exponent, resonator.input);
        (
            phasor::growth([tuning * loss.into(), tuning * angle.into()]),
            [tuning * real.into(), tuning * imaginary.into()],
        )
    }
}

/// Eight [`Player`]s, field by field.
#[derive(Default)]
struct Eight {
    phase: [u32; LANES],
    step: [u32; LANES],
    chirp: [u32; LANES],
    effort: Lanes,
    effort_slope: Lanes,
    gain: [Lanes; 2],
    slope: [Lanes; 2],
}

impl Eight {
    #[inline(always)]
    fn derive(block: &EnsembleBlock, first: u32, frames: usize) -> Self {
        let mut all = Self::default();
        for i in 0..LANES {
            let Player { motion, effort, effort_slope } =
                Player::derive(block, first + i as u32, frames as u32);
            (all.phase[i], all.step[i], all.chirp[i]) = (motion.phase, motion.step, motion.chirp);
            (all.effort[i], all.effort_slope[i]) = (effort, effort_slope);
            [all.gain[0][i], all.gain[1][i]] = motion.gain;
            [all.slope[0][i], all.slope[1][i]] = motion.slope;
        }
        all
    }

    #[inline(always)]
    fn phase_at(&self, i: usize, n: u32) -> u32 {
        self.phase[i].wrapping_add(n.wrapping_mul(self.step[i].wrapping_add(n.wrapping_mul(self.chirp[i]))))
    }

    #[inline(always)]
    fn effort_at(&self, i: usize, n: u32) -> f32 {
        self.effort[i] + n as i32 as f32 * self.effort_slope[i]
    }

    /// Adds the slope of each one's sawtooth: a pulse for every turn, less the steady fall between them.
    #[inline(always)]
    fn add_pulses(&self, block: &EnsembleBlock, tone: &mut [Lanes]) {
        let (mut fall, mut period) = ([0.0; LANES], [0.0; LANES]);
        for i in 0..LANES {
            let mean_step = self.step[i].wrapping_add(self.chirp[i].wrapping_mul(tone.len() as u32));
            fall[i] = (0.5 * bipolar(mean_step)).max(1e-6);
            period[i] = 1.0 / (fall[i] * block.pulse_width);
        }
        for (n, tone) in (0u32..).zip(tone) {
            for i in 0..LANES {
                let distance = 0.5 * bipolar(self.phase_at(i, n)).abs() * period[i];
                let pulses = pulse(distance) + pulse(period[i] - distance);
                tone[i] += self.effort_at(i, n) * (block.pulse_height * pulses - fall[i]);
            }
        }
    }
}

/// Nearly a Gaussian, and 0 from a distance of 1 on. The floor keeps it from becoming denormal.
#[inline(always)]
fn pulse(distance: f32) -> f32 {
    let mut height = 1.0 - distance * distance;
    height = if height > 0.25 { height } else { 0.0 };
    for _ in 0..5 {
        height *= height;
    }
    height
}
