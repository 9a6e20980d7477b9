//! The spectral oscillator on the CPU: one call renders one job. Lanes are partials, one for each stereo place.

use super::bank::{self, LANES, PAIR, Row, Sums};
use super::plan::{Bank, CHUNK, FrameReader, MOST_STEP, NARROW_PLACE, PLACES, Page, SEGMENT, WIDE_PLACE};
use super::stage::{Staged, Stager};
use crate::dsp::random::hash;
use crate::dsp::simd::{self, Floats, Kernel, Simd};
use crate::engine::Plan;
use crate::engine::plan::{Job, StateRef, Stereo};
use crate::engine::unison::Player;

/// From left to right. The first slot has the strongest partial, so it stays in the middle.
const SIDES: [f32; PLACES] = [0.0, WIDE_PLACE, -WIDE_PLACE, -1.0, 1.0, NARROW_PLACE, -NARROW_PLACE, 0.0];

/// The partials that sound, with their slots in the chunk. Each stereo place has a column, filled from row 0 without
/// gaps, so silent partials cost nothing.
#[derive(Default)]
struct Chunk {
    rows: [[(Staged, usize); PLACES]; CHUNK / PLACES],
    heights: [usize; PLACES],
    tallest: usize,
    first_slot: u32,
}

struct Task<'a>(&'a Plan, Job, &'a mut Stereo);

pub fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    simd::run(Task(plan, job, out));
}

impl Kernel for Task<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self(plan, job, out) = self;
        let (bank, slice, frames): (&Bank, _, _) = (plan.record(job), u32::from(job.slice), plan.frames());
        let mut words = plan.state(StateRef { page: bank.pages[slice as usize], ..bank.memory }).borrow_mut();
        let page: &mut Page = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut words));
        let mut chunk = Chunk { first_slot: slice % bank.chunks * bank.chunk_slots, ..Chunk::default() };
        chunk.stage(plan, bank, slice, page);
        if chunk.tallest == 0 {
            return out.fill([0.0; 2]);
        }

        let mut buses = [Sums::default(); 2];
        let players = (slice / bank.chunks..bank.unison.from.sounding.max(bank.unison.to.sounding))
            .step_by(bank.groups as usize);
        for (index, phases) in players.zip(page.phases.chunks_exact_mut(bank.chunk_slots as usize)) {
            let (player, mut sums) =
                (Player::derive(&bank.unison, index, frames as u32, [1.0; 2]), Sums::default());
            for height in 0..chunk.tallest {
                chunk
                    .row(bank, height, (index, &player), phases, frames as u32)
                    .add_to::<S::F32x16>(&mut sums, frames);
            }
            add_with_gain::<S::F32x16>(&mut buses[0], &sums, player.gain[0], player.slope[0], frames);
            add_with_gain::<S::F32x16>(&mut buses[1], &sums, player.gain[1], player.slope[1], frames);
        }
        for (n, frame) in out[..frames].iter_mut().enumerate() {
            let width = bank.width[0] + (bank.width[1] - bank.width[0]) * n as f32 * bank.unison.per_frame;
            let (left, right) = (bank::at_frame(&buses[0], n), bank::at_frame(&buses[1], n));
            *frame = [0.0; 2];
            for i in 0..PLACES {
                *frame = [
                    frame[0] + left[i] * (1.0 - width * SIDES[i]),
                    frame[1] + right[i] * (1.0 + width * SIDES[i]),
                ];
            }
            *frame = [frame[0] * bank.sides[0], frame[1] * bank.sides[1]];
        }
    }
}

#[inline(always)]
fn add_with_gain<V: Floats<LANES>>(bus: &mut Sums, sums: &Sums, gain: f32, slope: f32, frames: usize) {
    let mut gains = [gain; LANES];
    gains[PLACES..].fill(gain + slope * SEGMENT as f32);
    for pair in 0..frames.div_ceil(PAIR) {
        for n in 0..SEGMENT {
            let gain = V::load(&gains) + V::splat(slope * (pair * PAIR + n) as f32);
            bus.0[pair][n] =
                gain.fast_mul_add(V::load(&sums.0[pair][n]), V::load(&bus.0[pair][n])).to_array();
        }
    }
}

impl Chunk {
    #[inline(always)]
    fn stage(&mut self, plan: &Plan, bank: &Bank, slice: u32, page: &mut Page) {
        let live = [&bank.own, &bank.other]
            .map(|reader| (reader.is_live == 1).then(|| plan.state(reader.live).borrow()));
        let words_of = |i: usize, reader: &FrameReader| {
            live[i].as_ref().map_or_else(|| plan.asset(reader.recording).words(), |frame| &frame[..])
        };
        let stager = Stager::new(
            bank,
            [words_of(0, &bank.own), words_of(1, &bank.other)],
            slice / bank.chunks,
            slice >= bank.first_fresh,
        );
        for slot in 0..bank.chunk_slots.min(bank.slots - self.first_slot) as usize {
            let (staged, place) =
                (stager.stage(self.first_slot + slot as u32, &mut page.held[slot]), slot % PLACES);
            if staged.gain[0] != 0.0 || staged.gain[1] != 0.0 {
                self.rows[self.heights[place]][place] = (staged, slot);
                self.heights[place] += 1;
                self.tallest = self.tallest.max(self.heights[place]);
            }
        }
    }

    /// One row as a player plays it. Moves the player's phases on to the block's end.
    #[inline(always)]
    fn row(
        &self,
        bank: &Bank,
        height: usize,
        (index, player): (u32, &Player),
        phases: &mut [u32],
        frames: u32,
    ) -> Row {
        let (unison, mut row) = (&bank.unison, Row::default());
        let (first_step, last_step) =
            (player.step as f32, player.step.wrapping_add(player.chirp.wrapping_mul(2 * frames)) as f32);
        for i in 0..PLACES {
            if height >= self.heights[i] {
                continue;
            }
            let (staged, slot) = self.rows[height][i];
            let (from, to) =
                ((staged.ratio[0] * first_step).min(MOST_STEP), (staged.ratio[1] * last_step).min(MOST_STEP));
            let (step, chirp) = (from as u32, ((to - from) * (0.5 * unison.per_frame)) as i32 as u32);
            if staged.birth.is_some() || index >= unison.from.sounding {
                // The first player keeps the recording's phases, and so its attack.
                let bits = if index == 0 {
                    0
                } else {
                    hash(unison.seed.wrapping_add(index << 10 | (self.first_slot + slot as u32)))
                };
                phases[slot] = staged
                    .birth
                    .unwrap_or(0)
                    .wrapping_add(((bits as i32 >> 16) as u32).wrapping_mul(unison.phase_share));
            }
            (row.phase[i], row.step[i], row.chirp[i]) = (phases[slot], step, chirp);
            (row.gain[i], row.slope[i]) =
                (staged.gain[0], (staged.gain[1] - staged.gain[0]) * unison.per_frame);
            phases[slot] =
                phases[slot].wrapping_add(frames.wrapping_mul(step.wrapping_add(frames.wrapping_mul(chirp))));
        }
        row
    }
}
