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

/// What stays the same about an oscillator for the whole note. The integers are random bits.
struct Traits {
    index: u32,
    own: u32,
    vibrato: u32,
    slow_drift: u32,
    fast_drift: u32,
    tremolo: u32,
    pan_drift: u32,
    stray: u32,
    entry: u32,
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
        let draw = |odd: u32| own.wrapping_mul(odd) ^ (own.wrapping_mul(odd) >> 15);
        // Oscillators come in pairs that mirror each other in pitch and pan, so the note stays in tune and centred.
        let pair = (index + swarm.count % 2) / 2;
        let dice = hash((!swarm.seed).wrapping_sub(pair));
        let small = swarm.count <= SMALL_UNISON;
        let even_rank = (2 * pair + 1 - swarm.count % 2) as i32 as f32 * swarm.rank_step;
        let rank = if small { even_rank } else { (dice >> 16) as f32 * PER_65536 };
        let alternating = if pair & 1 == 1 { -rank } else { rank };
        let side = if small { alternating } else { bipolar(dice << 16) };
        Self {
            index,
            own,
            vibrato: draw(0x9e37_79b1),
            slow_drift: draw(0x85eb_ca77),
            fast_drift: draw(0xc2b2_ae3d),
            tremolo: draw(0x27d4_eb2f),
            pan_drift: draw(0x1656_67b1),
            stray: draw(0xd3a2_646d),
            entry: draw(0xfd70_46c5),
            rank,
            flat: (index ^ if small { 0 } else { dice }) & 1 == 1,
            side: if index & 1 == 1 { -side } else { side },
        }
    }

    #[inline(always)]
    fn vibrato_turns(&self, at: &Moment) -> f32 {
        at.vibrato_turns * wave(self.vibrato, near_rate(self.vibrato), at.vibrato_clock)
    }

    /// Two sines at unrelated rates, so that even a lone oscillator wanders without a pattern.
    #[inline(always)]
    fn drift_turns(&self, at: &Moment) -> f32 {
        let slow = wave(self.slow_drift, wide_rate(self.slow_drift), at.drift_clock);
        let fast = wave(self.fast_drift, wide_rate(self.fast_drift) + CLOCK_UNIT, at.drift_clock);
        at.drift_turns * 0.75f32.mul_add(slow, 0.25 * fast)
    }

    #[inline(always)]
    fn level(&self, at: &Moment) -> f32 {
        // The first oscillator is never late, so a key always speaks. The others fade in over their delay's last quarter.
        let delay_s =
            if self.index == 0 { 0.0 } else { at.delay_s * ((self.entry >> 16) as f32 * PER_65536) };
        let entered = 4f32.mul_add((at.age_s + 1e-4) / (delay_s + 1e-4), -3.0).clamp(0.0, 1.0);
        let half_life_s = ((self.entry & 0xff) as f32).mul_add(1.0 / 128.0, 0.1);
        let progress = (at.age_s - half_life_s) / (at.age_s + half_life_s);
        let present = if self.index < at.sounding { at.gain * entered } else { 0.0 };
        present
            * (at.envelope * bipolar(self.entry << 16)).mul_add(progress, 1.0)
            * at.blend.mul_add(self.rank.mul_add(2.0, -1.0), 1.0)
            * at.tremolo.mul_add(wave(self.tremolo, near_rate(self.tremolo), at.tremolo_clock), 1.0)
    }

    #[inline(always)]
    fn gains(&self, at: &Moment) -> [f32; 2] {
        let wander = at.pan_drift * wave(self.pan_drift, wide_rate(self.pan_drift), at.drift_clock);
        let pan = at
            .spread
            .mul_add(self.side, at.stray_pan.mul_add(bipolar(self.stray << 16), wander))
            .clamp(-1.0, 1.0);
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
        let stray = traits.stray as i32 >> 16;
        let (integral, unit_step) =
            if traits.flat { (swarm.flat, swarm.flat_step) } else { (swarm.sharp, swarm.sharp_step) };
        let offset = (detune as f32).mul_add(unit_step, stray as f32 * swarm.stray_step);

        let vibrato = [traits.vibrato_turns(&swarm.from), traits.vibrato_turns(&swarm.to)];
        let wobble =
            [vibrato[0] + traits.drift_turns(&swarm.from), vibrato[1] + traits.drift_turns(&swarm.to)];
        // Without this curvature a vibrato would be a staircase of pitches, which buzzes at the block rate.
        let pace = near_rate(traits.vibrato) as f32;
        let chirp = to_whole(
            (pace * pace * swarm.vibrato_curve).mul_add(vibrato[0] + vibrato[1], offset * swarm.glide),
        );
        let step = to_whole((wobble[1] - wobble[0]).mul_add(4_294_967_296.0 * swarm.per_frame, offset));

        let start = ((swarm.scatter.wrapping_mul(u64::from(index.wrapping_mul(index))) >> 32) as u32)
            .wrapping_add((traits.own >> 16).wrapping_mul(swarm.jitter))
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

/// A sine, good to 0.1%, with its own phase and rate.
#[inline(always)]
fn wave(dice: u32, rate: u32, clock: u32) -> f32 {
    let x = bipolar(dice.wrapping_add(rate.wrapping_mul(clock)));
    let square = x * x;
    #[expect(clippy::approx_constant, reason = "a fitted coefficient")]
    let shape = 0.4396f32.mul_add(square, -2.0051).mul_add(square, 3.1405);
    (-x).mul_add(square, x) * shape
}

/// 0.75 to 1.25 times the set rate.
#[inline(always)]
fn near_rate(dice: u32) -> u32 {
    CLOCK_UNIT * 3 / 4 + dice % (CLOCK_UNIT / 2)
}

/// 0.5 to 1.5 times the set rate.
#[inline(always)]
fn wide_rate(dice: u32) -> u32 {
    CLOCK_UNIT / 2 + dice % CLOCK_UNIT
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
