//! Derives a player's pitch, pan and level from its index.
//!
//! ```text
//! phase(t) = note(t) + start + detune · integral(t) + stray · integral(t) + vibrato(t) + drift(t)
//! ```
//!
//! The first four terms are integers and the last two are bounded, so nothing accumulates and no player has
//! state. `kernels/unison/player.cuh` is the twin of this file. Whatever reaches the phase is computed by the same
//! IEEE operations in the same order there, so the two backends' phases agree bit for bit.
//!
//! Everything here is free of branches and inlined, so that a loop over indices becomes SIMD.

use super::plan::*;
use crate::dsp::random::{bipolar, hash};

const PER_65536: f32 = 1.0 / 65536.0;

/// One player over one block: `phase + n * (step + n * chirp)` and `gain + n * slope` at frame n.
#[derive(Clone, Copy, Debug, Default)]
pub struct Player {
    pub phase: u32,
    pub step: u32,
    pub chirp: u32,
    pub gain: [f32; 2],
    pub slope: [f32; 2],
}

/// What stays the same about a player for the whole note.
struct Character {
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

impl Character {
    #[inline(always)]
    fn of(unison: &Unison, index: u32) -> Self {
        let own = hash(unison.seed.wrapping_add(index));
        // Only the high bits of such a product are random. A wave takes its rate from one and its phase from the next.
        let draw = |odd: u32| own.wrapping_mul(odd);
        let bits =
            [draw(WAVE_DRAW_0), draw(WAVE_DRAW_1), draw(WAVE_DRAW_2), draw(WAVE_DRAW_3), draw(WAVE_DRAW_4)];
        // Players come in pairs that mirror each other in pitch and pan, so the note stays in tune and centred.
        let pair = (index + unison.count % 2) / 2;
        let shared = hash((!unison.seed).wrapping_sub(pair));
        let small = unison.count <= SMALL_UNISON;
        let even_rank = (2 * pair + 1 - unison.count % 2) as i32 as f32 * unison.rank_step;
        let rank = if small { even_rank } else { (shared >> 16) as f32 * PER_65536 };
        let alternating = if pair & 1 == 1 { -rank } else { rank };
        let side = if small { alternating } else { bipolar(shared << 16) };
        Self {
            index,
            own,
            vibrato: Wave { phase: bits[1], rate: near_rate(bits[0]) },
            slow_drift: Wave { phase: bits[2], rate: wide_rate(bits[1]) },
            fast_drift: Wave { phase: bits[3], rate: wide_rate(bits[2]) + CLOCK_UNIT },
            tremolo: Wave { phase: bits[4], rate: near_rate(bits[3]) },
            pan_drift: Wave { phase: bits[0], rate: wide_rate(bits[4]) },
            // The first player is never late, so a key always speaks.
            lateness: if index == 0 { 0.0 } else { bipolar(draw(LATENESS_DRAW)).mul_add(0.5, 0.5) },
            half_life_s: bipolar(draw(HALF_LIFE_DRAW)) + MEAN_HALF_LIFE_S,
            swell: bipolar(draw(SWELL_DRAW)),
            stray_side: bipolar(own << 16),
            rank,
            flat: (index ^ if small { 0 } else { shared }) & 1 == 1,
            side: if index & 1 == 1 { -side } else { side },
        }
    }

    /// Its 16-bit shares of the integrals.
    #[inline(always)]
    fn detune_share(&self, unison: &Unison) -> i32 {
        let [linear, quadratic, cubic] = unison.spacing;
        let place = self.rank * cubic.mul_add(self.rank, quadratic).mul_add(self.rank, linear);
        (place.mul_add(65535.0, 8_388_608.0).to_bits() & 0xffff) as i32
    }

    #[inline(always)]
    fn stray_share(&self) -> i32 {
        self.own as i32 >> 16
    }

    #[inline(always)]
    fn start_phase(&self, unison: &Unison) -> u32 {
        let start = ((unison.scatter.wrapping_mul(u64::from(self.index.wrapping_mul(self.index))) >> 32)
            as u32)
            .wrapping_add((self.vibrato.phase >> 16).wrapping_mul(unison.jitter))
            .wrapping_add(unison.seed);
        ((start as i32 >> 16) as u32).wrapping_mul(unison.phase_share)
    }

    #[inline(always)]
    fn vibrato_turns(&self, at: &Endpoint) -> f32 {
        at.vibrato_turns * self.vibrato.sine(at.vibrato_clock)
    }

    /// Two waves at unrelated rates, so that even a lone player wanders without a pattern.
    #[inline(always)]
    fn drift_turns(&self, at: &Endpoint) -> f32 {
        at.drift_turns
            * (ARC / (SLOW_DRIFT_WEIGHT + 1.0))
            * SLOW_DRIFT_WEIGHT
                .mul_add(self.slow_drift.arcs(at.drift_clock), self.fast_drift.arcs(at.drift_clock))
    }

    #[inline(always)]
    fn level(&self, at: &Endpoint) -> f32 {
        let entered = ENTRY_PARTS
            .mul_add(
                (at.age_s + LEAST_DELAY_S) / at.delay_s.mul_add(self.lateness, LEAST_DELAY_S),
                1.0 - ENTRY_PARTS,
            )
            .clamp(0.0, 1.0);
        let progress = (at.age_s - self.half_life_s) / (at.age_s + self.half_life_s);
        let present = if self.index < at.sounding { at.gain * entered } else { 0.0 };
        present
            * (at.envelope * self.swell).mul_add(progress, 1.0)
            * at.blend.mul_add(self.rank.mul_add(2.0, -1.0), 1.0)
            * (at.tremolo * ARC).mul_add(self.tremolo.arcs(at.tremolo_clock), 1.0)
    }

    #[inline(always)]
    fn gains(&self, at: &Endpoint) -> [f32; 2] {
        let wander = at.pan_drift * ARC * self.pan_drift.arcs(at.drift_clock);
        let pan =
            at.spread.mul_add(self.side, at.stray_pan.mul_add(self.stray_side, wander)).clamp(-1.0, 1.0);
        let square = pan * pan;
        let middle = PAN_COSINE_4.mul_add(square, PAN_COSINE_2).mul_add(square, 1.0);
        let lean = pan * PAN_SINE_3.mul_add(square, PAN_SINE_1);
        let level = self.level(at);
        [level * (middle - lean), level * (middle + lean)]
    }
}

impl Player {
    /// Player `index` of a unison. `weights` scales its gains at the block's start and end.
    #[inline(always)]
    pub fn derive(unison: &Unison, index: u32, frames: u32, weights: [f32; 2]) -> Self {
        Self::derive_easing(unison, index, frames, weights, [1.0; 2])
    }

    /// The same, with only these shares of its vibrato and its drift at the block's start and end.
    #[inline(always)]
    pub fn derive_easing(
        unison: &Unison,
        index: u32,
        frames: u32,
        weights: [f32; 2],
        ease: [f32; 2],
    ) -> Self {
        let character = Character::of(unison, index);
        let (detune, stray) = (character.detune_share(unison), character.stray_share());
        let (integral, unit_step) =
            if character.flat { (unison.flat, unison.flat_step) } else { (unison.sharp, unison.sharp_step) };
        let offset = (detune as f32).mul_add(unit_step, stray as f32 * unison.stray_step);

        let vibrato =
            [ease[0] * character.vibrato_turns(&unison.from), ease[1] * character.vibrato_turns(&unison.to)];
        let wobble = [
            vibrato[0] + ease[0] * character.drift_turns(&unison.from),
            vibrato[1] + ease[1] * character.drift_turns(&unison.to),
        ];
        // Without this curvature a vibrato would be a staircase of pitches, which buzzes at the block rate.
        let pace = character.vibrato.rate as f32;
        let chirp = to_whole(
            (pace * pace * unison.vibrato_curve).mul_add(vibrato[0] + vibrato[1], offset * unison.glide),
        );
        let step = to_whole((wobble[1] - wobble[0]).mul_add(4_294_967_296.0 * unison.per_frame, offset));

        let phase = (unison.phase)
            .wrapping_add(character.start_phase(unison))
            .wrapping_add(share_of(integral, detune))
            .wrapping_add(share_of(unison.stray, stray))
            .wrapping_add(to_phase(wobble[0]));

        let (from, to) = (character.gains(&unison.from), character.gains(&unison.to));
        let gain = [from[0] * weights[0], from[1] * weights[0]];
        let slope = |side: usize| to[side].mul_add(weights[1], -gain[side]) * unison.per_frame;
        Self {
            phase,
            step: unison.step.wrapping_add(step).wrapping_sub(chirp.wrapping_mul(frames)),
            chirp: unison.chirp.wrapping_add(chirp),
            gain,
            slope: [slope(0), slope(1)],
        }
    }

    /// How far player `index` is ahead of the note at the block's start, in turns times 2³², for a source that does not
    /// repeat every turn. It jumps when an integral passes 32,768 turns: after 3.5 hours at 220 Hz and 20 cents.
    #[inline(always)]
    pub fn lead(unison: &Unison, index: u32) -> i64 {
        let character = Character::of(unison, index);
        let turns = |integral: u64, share: i32| ((integral as i64 >> 16) * i64::from(share)) >> 16;
        let wobble = character.vibrato_turns(&unison.from) + character.drift_turns(&unison.from);
        i64::from(character.start_phase(unison) as i32)
            + turns(if character.flat { unison.flat } else { unison.sharp }, character.detune_share(unison))
            + turns(unison.stray, character.stray_share())
            + (wobble * 4_294_967_296.0) as i64
    }
}

/// A slow oscillator with its own phase and rate.
struct Wave {
    phase: u32,
    rate: u32,
}

impl Wave {
    #[inline(always)]
    fn place(&self, clock: u32) -> f32 {
        self.phase.wrapping_add(self.rate.wrapping_mul(clock)) as i32 as f32
    }

    #[inline(always)]
    fn sine(&self, clock: u32) -> f32 {
        let x = self.place(clock) / 2_147_483_648.0;
        let square = x * x;
        let shape = SINE_4.mul_add(square, SINE_2).mul_add(square, SINE_0);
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
fn near_rate(bits: u32) -> u32 {
    CLOCK_UNIT * 3 / 4 + (bits >> 21)
}

/// 0.5 to 1.5 times the set rate.
#[inline(always)]
fn wide_rate(bits: u32) -> u32 {
    CLOCK_UNIT / 2 + (bits >> 20)
}

#[inline(always)]
pub fn share_of(integral: u64, share: i32) -> u32 {
    (integral.wrapping_mul(i64::from(share) as u64) >> 32) as u32
}

/// Between 2 and 4, a float's mantissa holds the fraction of a turn in its low 22 bits.
#[inline(always)]
pub fn to_phase(turns: f32) -> u32 {
    (turns - turns.round_ties_even() + 3.0).to_bits() << 10
}

#[inline(always)]
pub fn to_whole(x: f32) -> u32 {
    const LIMIT: f32 = 2_147_483_520.0;
    // `as` would be safe, but its saturation keeps the loop from becoming SIMD.
    let bounded = if x.abs() <= LIMIT { x } else { LIMIT.copysign(x) };
    // SAFETY: `bounded` is finite, even where `x` is NaN, and within the range of i32.
    unsafe { bounded.round_ties_even().to_int_unchecked::<i32>() as u32 }
}
