//! Every oscillator is its own player: this derives one's pitch, pan and level from its index.
//!
//! ```text
//! phase(t) = note(t) + start + detune · integral(t) + stray · integral(t) + vibrato(t) + drift(t)
//! ```
//!
//! The first four terms are integers and the last two are bounded, so nothing accumulates and no oscillator has
//! state. `kernels/swarm/player.cuh` is the twin of this file. Whatever reaches the phase is computed by the same
//! IEEE operations in the same order there, so the two backends' phases agree bit for bit.
//!
//! Everything here is free of branches and inlined, so that a loop over indices becomes SIMD.

use super::plan::{CLOCK_UNIT, Moment, SMALL_UNISON, Swarm};
use crate::dsp::random::{bipolar, hash};

const PER_65536: f32 = 1.0 / 65536.0;

/// One oscillator over one block: `phase + n * (step + n * chirp)` and `gain + n * slope` at frame n.
#[derive(Clone, Copy, Debug, Default)]
pub struct Player {
    pub phase: u32,
    pub step: u32,
    pub chirp: u32,
    pub gain: [f32; 2],
    pub slope: [f32; 2],
}

/// What stays the same about an oscillator for the whole note.
struct Traits {
    index: u32,
    /// Random bits, from which all the rest are drawn.
    own: u32,
    vibrato: Wave,
    slow_drift: Wave,
    fast_drift: Wave,
    tremolo: Wave,
    pan_drift: Wave,
    /// Its share of the longest delay.
    lateness: f32,
    /// When its own envelope is half done, and from -1 to 1 where that leads.
    half_life_s: f32,
    swell: f32,
    stray_side: f32,
    /// From 0 at the note to 1 at the full detune.
    rank: f32,
    flat: bool,
    /// From -1 to 1 across the spread.
    side: f32,
}

impl Traits {
    #[inline(always)]
    fn of(swarm: &Swarm, index: u32) -> Self {
        let own = hash(swarm.seed.wrapping_add(index));
        // Only the high bits of such a product are random. A wave takes its rate from one and its phase from the next.
        let draw = |odd: u32| own.wrapping_mul(odd);
        let dice =
            [draw(0x9e37_79b1), draw(0x85eb_ca77), draw(0xc2b2_ae3d), draw(0x27d4_eb2f), draw(0x1656_67b1)];
        // Oscillators come in pairs that mirror each other in pitch and pan, so the note stays in tune and centred.
        let pair = (index + swarm.count % 2) / 2;
        let shared = hash((!swarm.seed).wrapping_sub(pair));
        let small = swarm.count <= SMALL_UNISON;
        let even_rank = (2 * pair + 1 - swarm.count % 2) as i32 as f32 * swarm.rank_step;
        let rank = if small { even_rank } else { (shared >> 16) as f32 * PER_65536 };
        let alternating = if pair & 1 == 1 { -rank } else { rank };
        let side = if small { alternating } else { bipolar(shared << 16) };
        Self {
            index,
            own,
            vibrato: Wave { phase: dice[1], rate: near_rate(dice[0]) },
            slow_drift: Wave { phase: dice[2], rate: wide_rate(dice[1]) },
            fast_drift: Wave { phase: dice[3], rate: wide_rate(dice[2]) + CLOCK_UNIT },
            tremolo: Wave { phase: dice[4], rate: near_rate(dice[3]) },
            pan_drift: Wave { phase: dice[0], rate: wide_rate(dice[4]) },
            // The first oscillator is never late, so a key always speaks.
            lateness: if index == 0 { 0.0 } else { bipolar(draw(0xd3a2_646d)).mul_add(0.5, 0.5) },
            half_life_s: bipolar(draw(0xfd70_46c5)) + 1.1,
            swell: bipolar(draw(0xb55a_4f09)),
            stray_side: bipolar(own << 16),
            rank,
            flat: (index ^ if small { 0 } else { shared }) & 1 == 1,
            side: if index & 1 == 1 { -side } else { side },
        }
    }

    #[inline(always)]
    fn vibrato_turns(&self, at: &Moment) -> f32 {
        at.vibrato_turns * self.vibrato.sine(at.vibrato_clock)
    }

    /// Two waves at unrelated rates, so that even a lone oscillator wanders without a pattern.
    #[inline(always)]
    fn drift_turns(&self, at: &Moment) -> f32 {
        at.drift_turns
            * (ARC / 4.0)
            * 3f32.mul_add(self.slow_drift.arcs(at.drift_clock), self.fast_drift.arcs(at.drift_clock))
    }

    #[inline(always)]
    fn level(&self, at: &Moment) -> f32 {
        // It fades in over the last quarter of its delay.
        let entered =
            4f32.mul_add((at.age_s + 1e-4) / at.delay_s.mul_add(self.lateness, 1e-4), -3.0).clamp(0.0, 1.0);
        let progress = (at.age_s - self.half_life_s) / (at.age_s + self.half_life_s);
        let present = if self.index < at.sounding { at.gain * entered } else { 0.0 };
        present
            * (at.envelope * self.swell).mul_add(progress, 1.0)
            * at.blend.mul_add(self.rank.mul_add(2.0, -1.0), 1.0)
            * (at.tremolo * ARC).mul_add(self.tremolo.arcs(at.tremolo_clock), 1.0)
    }

    #[inline(always)]
    fn gains(&self, at: &Moment) -> [f32; 2] {
        let wander = at.pan_drift * ARC * self.pan_drift.arcs(at.drift_clock);
        let pan =
            at.spread.mul_add(self.side, at.stray_pan.mul_add(self.stray_side, wander)).clamp(-1.0, 1.0);
        // Equal power: the cosine and sine of pan × π/4.
        let square = pan * pan;
        let middle = 0.0155f32.mul_add(square, -0.3084).mul_add(square, 1.0);
        let lean = pan * (-0.0783f32).mul_add(square, std::f32::consts::FRAC_PI_4);
        let level = self.level(at);
        [level * (middle - lean), level * (middle + lean)]
    }
}

impl Player {
    /// Oscillator `index` of a swarm. `weights` scales its gains at the block's start and end.
    #[inline(always)]
    pub fn derive(swarm: &Swarm, index: u32, frames: u32, weights: [f32; 2]) -> Self {
        let traits = Traits::of(swarm, index);
        let [linear, quadratic, cubic] = swarm.spacing;
        let place = traits.rank * cubic.mul_add(traits.rank, quadratic).mul_add(traits.rank, linear);
        let detune = (place.mul_add(65535.0, 8_388_608.0).to_bits() & 0xffff) as i32;
        let stray = traits.own as i32 >> 16;
        let (integral, unit_step) =
            if traits.flat { (swarm.flat, swarm.flat_step) } else { (swarm.sharp, swarm.sharp_step) };
        let offset = (detune as f32).mul_add(unit_step, stray as f32 * swarm.stray_step);

        let vibrato = [traits.vibrato_turns(&swarm.from), traits.vibrato_turns(&swarm.to)];
        let wobble =
            [vibrato[0] + traits.drift_turns(&swarm.from), vibrato[1] + traits.drift_turns(&swarm.to)];
        // Without this curvature a vibrato would be a staircase of pitches, which buzzes at the block rate.
        let pace = traits.vibrato.rate as f32;
        let chirp = to_whole(
            (pace * pace * swarm.vibrato_curve).mul_add(vibrato[0] + vibrato[1], offset * swarm.glide),
        );
        let step = to_whole((wobble[1] - wobble[0]).mul_add(4_294_967_296.0 * swarm.per_frame, offset));

        let start = ((swarm.scatter.wrapping_mul(u64::from(index.wrapping_mul(index))) >> 32) as u32)
            .wrapping_add((traits.vibrato.phase >> 16).wrapping_mul(swarm.jitter))
            .wrapping_add(swarm.seed);
        let phase = (swarm.phase)
            .wrapping_add(((start as i32 >> 16) as u32).wrapping_mul(swarm.phase_share))
            .wrapping_add(share_of(integral, detune))
            .wrapping_add(share_of(swarm.stray, stray))
            .wrapping_add(to_phase(wobble[0]));

        let (from, to) = (traits.gains(&swarm.from), traits.gains(&swarm.to));
        let gain = [from[0] * weights[0], from[1] * weights[0]];
        let slope = |side: usize| to[side].mul_add(weights[1], -gain[side]) * swarm.per_frame;
        Self {
            phase,
            step: swarm.step.wrapping_add(step).wrapping_sub(chirp.wrapping_mul(frames)),
            chirp: swarm.chirp.wrapping_add(chirp),
            gain,
            slope: [slope(0), slope(1)],
        }
    }
}

/// A slow oscillator with its own phase and rate.
struct Wave {
    phase: u32,
    rate: u32,
}

/// What turns [`Wave::arcs`] into -1 to 1.
const ARC: f32 = 1.0 / (1u64 << 60) as f32;

impl Wave {
    #[inline(always)]
    fn place(&self, clock: u32) -> f32 {
        self.phase.wrapping_add(self.rate.wrapping_mul(clock)) as i32 as f32
    }

    /// Good to 0.1%.
    #[inline(always)]
    fn sine(&self, clock: u32) -> f32 {
        let x = self.place(clock) / 2_147_483_648.0;
        let square = x * x;
        let shape = 0.4396f32.mul_add(square, -2.0051).mul_add(square, 3.1405);
        (-x).mul_add(square, x) * shape
    }

    /// Two arcs of a parabola: within 6% of a sine, at half the cost.
    #[inline(always)]
    fn arcs(&self, clock: u32) -> f32 {
        self.place(clock) * (2_147_483_648.0 - self.place(clock).abs())
    }
}

/// 0.75 to 1.25 times the set rate.
#[inline(always)]
fn near_rate(dice: u32) -> u32 {
    CLOCK_UNIT * 3 / 4 + (dice >> 21)
}

/// 0.5 to 1.5 times the set rate.
#[inline(always)]
fn wide_rate(dice: u32) -> u32 {
    CLOCK_UNIT / 2 + (dice >> 20)
}

#[inline(always)]
fn share_of(integral: u64, share: i32) -> u32 {
    (integral.wrapping_mul(i64::from(share) as u64) >> 32) as u32
}

/// Between 2 and 4, a float's mantissa holds the fraction of a turn in its low 22 bits.
#[inline(always)]
fn to_phase(turns: f32) -> u32 {
    (turns - turns.round_ties_even() + 3.0).to_bits() << 10
}

#[inline(always)]
fn to_whole(x: f32) -> u32 {
    const LIMIT: f32 = 2_147_483_520.0;
    // `as` would be safe, but its saturation keeps the loop from becoming SIMD.
    let bounded = if x.abs() <= LIMIT { x } else { LIMIT.copysign(x) };
    // SAFETY: `bounded` is finite, even where `x` is NaN, and within the range of i32.
    unsafe { bounded.round_ties_even().to_int_unchecked::<i32>() as u32 }
}
