//! The spectral oscillator on the CPU: one call renders one job. Lanes are partials, one for each stereo place.

use super::bank::{Lanes, Row};
use super::plan::{Bank, CHUNK, PLACES, Page, Reel};
use super::stage::{Staged, Stager};
use crate::dsp::random::hash;
use crate::engine::plan::{Job, MAX_FRAMES, StateRef, Stereo};
use crate::engine::swarm::Player;
use crate::engine::{Plan, widely};

/// From left to right. The first slot has the strongest partial, so it stays in the middle.
const SIDES: Lanes = [0.0, 0.7, -0.7, -1.0, 1.0, 0.4, -0.4, 0.0];
/// Just under half a turn.
const MOST_STEP: f32 = 2.1e9;

/// The partials that sound, with their slots in the chunk. Each place's lie at the top of its own column.
struct Chunk {
    rows: [[(Staged, usize); PLACES]; CHUNK / PLACES],
    heights: [usize; PLACES],
}

pub fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    widely(
        #[inline(always)]
        || render_job(plan, job, out),
    );
}

#[inline(always)]
fn render_job(plan: &Plan, job: Job, out: &mut Stereo) {
    let (bank, part, frames): (&Bank, _, _) = (plan.record(job), u32::from(job.part), plan.frames());
    let mut words = plan.state(StateRef { page: bank.pages[part as usize], ..bank.memory }).borrow_mut();
    let page: &mut Page = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut words));
    let (group, first_slot) = (part / bank.chunks, part % bank.chunks * bank.chunk_slots);
    let live =
        [&bank.own, &bank.other].map(|reel| (reel.is_live == 1).then(|| plan.state(reel.live).borrow()));
    let words_of = |i: usize, reel: &Reel| {
        live[i].as_ref().map_or_else(|| plan.asset(reel.recording).words(), |frame| &frame[..])
    };
    let stager = Stager::new(
        bank,
        [words_of(0, &bank.own), words_of(1, &bank.other)],
        group,
        part >= bank.first_fresh,
    );

    let mut chunk = Chunk { rows: Default::default(), heights: [0; PLACES] };
    for (slot, held) in
        page.held[..bank.chunk_slots.min(bank.slots - first_slot) as usize].iter_mut().enumerate()
    {
        let (staged, place) = (stager.stage(first_slot + slot as u32, held), slot % PLACES);
        if staged.gain != [0.0; 2] {
            chunk.rows[chunk.heights[place]][place] = (staged, slot);
            chunk.heights[place] += 1;
        }
    }
    if chunk.heights == [0; PLACES] {
        return out.fill([0.0; 2]);
    }

    let mut buses = [[[0.0; PLACES]; 2]; MAX_FRAMES];
    let members = (group..bank.swarm.from.sounding.max(bank.swarm.to.sounding)).step_by(bank.groups as usize);
    for (member, phases) in members.zip(page.phases.chunks_exact_mut(bank.chunk_slots as usize)) {
        let player = Player::derive(&bank.swarm, member, frames as u32, [1.0; 2]);
        let sums = play(bank, &chunk, &player, (member, first_slot), phases, frames);
        for (n, (bus, sums)) in buses.iter_mut().zip(&sums[..frames]).enumerate() {
            for (side, bus) in bus.iter_mut().enumerate() {
                let gain = player.slope[side].mul_add(n as f32, player.gain[side]);
                *bus = std::array::from_fn(|i| sums[i].mul_add(gain, bus[i]));
            }
        }
    }
    for (n, (frame, buses)) in out.iter_mut().zip(&buses[..frames]).enumerate() {
        let width = bank.width[0] + (bank.width[1] - bank.width[0]) * n as f32 * bank.swarm.per_frame;
        let mix =
            |side: usize, lean: f32| (0..PLACES).map(|i| buses[side][i] * lean.mul_add(SIDES[i], 1.0)).sum();
        *frame = [mix(0, -width), mix(1, width)];
    }
}

/// One member's sum for each place. Moves its phases on to the block's end.
#[inline(always)]
fn play(
    bank: &Bank,
    chunk: &Chunk,
    player: &Player,
    (member, first_slot): (u32, u32),
    phases: &mut [u32],
    frames: usize,
) -> [Lanes; MAX_FRAMES] {
    let (swarm, length) = (&bank.swarm, frames as u32);
    let steps = [player.step, player.step.wrapping_add(player.chirp.wrapping_mul(2 * length))]
        .map(|step| step as f32);
    let mut sums = [[0.0; PLACES]; MAX_FRAMES];
    for (height, partials) in chunk.rows[..chunk.heights.into_iter().max().unwrap_or(0)].iter().enumerate() {
        let mut row = Row::default();
        for (i, (staged, slot)) in partials.iter().enumerate().filter(|(i, _)| height < chunk.heights[*i]) {
            let [from, to] = [0, 1].map(|end| (staged.ratio[end] * steps[end]).min(MOST_STEP));
            let (step, chirp) = (from as u32, ((to - from) * (0.5 * swarm.per_frame)) as i32 as u32);
            if staged.birth.is_some() || member >= swarm.from.sounding {
                // The first member keeps the recording's phases, and so its attack.
                let dice = if member == 0 {
                    0
                } else {
                    hash(swarm.seed.wrapping_add(member << 10 | (first_slot + *slot as u32)))
                };
                phases[*slot] = staged
                    .birth
                    .unwrap_or(0)
                    .wrapping_add(((dice as i32 >> 16) as u32).wrapping_mul(swarm.phase_share));
            }
            (row.phase[i], row.step[i], row.chirp[i]) = (phases[*slot], step, chirp);
            (row.gain[i], row.slope[i]) =
                (staged.gain[0], (staged.gain[1] - staged.gain[0]) * swarm.per_frame);
            phases[*slot] = phases[*slot]
                .wrapping_add(length.wrapping_mul(step.wrapping_add(length.wrapping_mul(chirp))));
        }
        row.add_to(&mut sums, frames);
    }
    sums
}
