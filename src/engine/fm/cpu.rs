//! FM on the CPU, eight streams at a time.

use super::plan::*;
use super::stream::Stream;
use crate::dsp::ROUNDER;
use crate::dsp::simd::{self, Floats, Integers, Kernel, Number, Simd};
use crate::engine::Plan;
use crate::engine::decimator::{self, Phase, Sum};
use crate::engine::plan::{Job, MAX_FRAMES, StateRef, Stereo};
use crate::engine::unison::Player;
use bytemuck::Zeroable;
use std::ops::Range;

pub(super) const LANES: usize = 8;
const OPERATORS: usize = STACK_OPERATORS;
/// sin 2πx is x (¼ - x²) times this series in x², within 2 × 10⁻⁷ from -½ to ½.
const SINE: [f32; 5] = [25.132_73, -64.834_69, 67.044_01, -38.124_18, 12.235_93];

type Lanes = [f32; LANES];

pub fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    simd::run(Work { plan, job, out });
}

struct Work<'a> {
    plan: &'a Plan,
    job: Job,
    out: &'a mut Stereo,
}

impl Kernel for Work<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { plan, job, out } = self;
        let (block, slice, frames): (&FmBlock, _, _) =
            (plan.record(job), u32::from(job.slice), plan.frames());
        let pages: &[u16] = plan.list_after::<FmBlock, _>(job, (block.jobs + block.kept) as usize);
        let last = LastBlock { plan, block, pages: &pages[block.jobs as usize..] };
        let mut sum = Sum::after(
            last.read(slice, |streams| streams.tail).filter(|_| block.factor == block.last_factor).as_ref(),
        );
        let (mut streams, stacks) =
            (Streams::zeroed(), block.unison.from.sounding.max(block.unison.to.sounding));
        let (width, first_stream) = (block.width as usize, slice * JOB_STREAMS as u32);
        let stream_at = |lane: usize| Stream::at(block, first_stream + lane as u32);
        for run in (0..JOB_STREAMS).step_by(width.max(LANES)).filter(|&lane| stream_at(lane).stack < stacks) {
            let mut heard = [[[0.0; LANES]; MAX_FRAMES]; 2];
            for lane in (run..run + width).step_by(LANES).filter(|&lane| stream_at(lane).stack < stacks) {
                let mut row = Row::set_out(&last, first_stream + lane as u32, frames, &mut streams);
                row.play::<S>(plan, block, &mut heard);
                for (kept, played) in
                    streams.played.as_flattened_mut().iter_mut().zip(row.played.as_flattened())
                {
                    kept[lane..][..LANES].copy_from_slice(played);
                }
            }
            for lane in (0..LANES).step_by(width).filter(|&lane| stream_at(run + lane).stack < stacks) {
                let mut sides = [Phase::SILENT; 2];
                for (side, heard) in sides.iter_mut().zip(&heard) {
                    for (sample, lanes) in side.frames().iter_mut().zip(&heard[..frames]) {
                        *sample = match width {
                            LANES.. => simd::sum_lanes(S::F32x8::load(lanes)),
                            _ => lanes[lane..][..width].iter().sum(),
                        };
                    }
                }
                sum.add(
                    plan.asset(block.taps).words(),
                    [block.factor, stream_at(run + lane).phase],
                    &sides,
                    frames,
                );
            }
        }
        streams.tail = sum.finish(&mut out[..frames]);
        let page = plan.state(StateRef { page: pages[slice as usize], ..block.memory });
        page.borrow_mut().copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&streams)));
    }
}

struct LastBlock<'a> {
    plan: &'a Plan,
    block: &'a FmBlock,
    pages: &'a [u16],
}

impl LastBlock<'_> {
    /// None if that job has left no state.
    #[inline(always)]
    fn read<T>(&self, job: u32, read: impl FnOnce(&Streams) -> T) -> Option<T> {
        let page =
            self.plan.state(StateRef { page: *self.pages.get(job as usize)?, ..self.block.last_memory });
        Some(read(&bytemuck::cast_slice(&page.borrow())[0]))
    }
}

/// Eight neighbouring streams.
#[derive(Default)]
struct Row {
    phases: [[u32; LANES]; OPERATORS],
    /// What the next frame adds to a phase, and to that.
    steps: [[u32; LANES]; OPERATORS],
    bends: [[u32; LANES]; OPERATORS],
    played: [[Lanes; OPERATORS]; 2],
    /// Each one's time from its frame's.
    offsets: Lanes,
    gain: [Lanes; 2],
    slope: [Lanes; 2],
}

impl Row {
    /// It leaves the phases for the next block in `next`.
    #[inline(always)]
    fn set_out(last: &LastBlock, first: u32, frames: usize, next: &mut Streams) -> Self {
        let (block, mut row, mut players) = (last.block, Self::default(), [Player::default(); LANES]);
        let streams: [_; LANES] = std::array::from_fn(|i| Stream::at(block, first + i as u32));
        for i in 0..LANES {
            players[i] = Player::derive(&block.unison, streams[i].stack, frames as u32, [1.0; 2]);
        }
        for (i, (stream, player)) in streams.into_iter().zip(&players).enumerate() {
            let (index, is_old) = (stream.last_index(block), stream.stack < block.unison.from.sounding);
            let kept = last.read(index / JOB_STREAMS as u32, |old| {
                let lane = index as usize % JOB_STREAMS;
                std::array::from_fn(|k| {
                    (old.phases[k][lane], [old.played[0][k][lane], old.played[1][k][lane]])
                })
            });
            let kept: [_; OPERATORS] = kept
                .filter(|_| is_old)
                .unwrap_or_else(|| std::array::from_fn(|k| (stream.start(block, player, k), [0.0; 2])));
            for (k, (start, played)) in kept.into_iter().enumerate() {
                let motion =
                    stream.motion(block, player, &block.operators[k], frames as u32 - block.first_frame);
                row.phases[k][i] = start.wrapping_add(motion.offset);
                (row.steps[k][i], row.bends[k][i]) =
                    (motion.step.wrapping_add(motion.chirp), motion.chirp.wrapping_mul(2));
                [row.played[0][k][i], row.played[1][k][i]] = played;
                next.phases[k][first as usize % JOB_STREAMS + i] = start.wrapping_add(motion.advance);
            }
            row.offsets[i] = decimator::offset_of(block.factor, stream.phase);
            ([row.gain[0][i], row.gain[1][i]], [row.slope[0][i], row.slope[1][i]]) =
                (player.gain, player.slope);
        }
        row
    }

    /// Adds each stream, panned, to its lane. Each operator plays a whole segment in turn, so that no frame waits for
    /// another. Only those in a feedback loop go frame by frame.
    #[inline(always)]
    fn play<S: Simd>(&mut self, plan: &Plan, block: &FmBlock, heard: &mut [[Lanes; MAX_FRAMES]; 2]) {
        let (frames, zero, [from, to]) = (plan.frames(), S::F32x8::splat(0.0), &block.wirings);
        let (looped, feedback_slope) = (block.looped(), (to.feedback - from.feedback) / frames as f32);
        // What each has played, after the two frames before the segment.
        let (mut played, mut turns) =
            ([[zero; SEGMENT_FRAMES + 2]; OPERATORS], [[zero; SEGMENT_FRAMES]; OPERATORS]);
        for (segment, start) in (block.first_frame as usize..frames).step_by(SEGMENT_FRAMES).enumerate() {
            let count = (frames - start).min(SEGMENT_FRAMES);
            let wiring = from.towards(to, (2 * start + count) as f32 / (2 * frames) as f32);
            let part = Segment {
                plan,
                block,
                segment,
                start,
                per_frame: 1.0 / count as f32,
                offsets: S::F32x8::load(&self.offsets),
            };
            for k in (0..OPERATORS).rev() {
                played[k][..2].copy_from_slice(&[
                    S::F32x8::load(&self.played[1][k]),
                    S::F32x8::load(&self.played[0][k]),
                ]);
                self.advance::<S>(k, &mut turns[k][..count]);
                let first_ready = if looped.contains(&k) { looped.end } else { k + 1 };
                for j in (first_ready..OPERATORS).filter(|&j| wiring.depths[k][j] != 0.0) {
                    add_scaled(&mut turns[k][..count], &played[j][2..], wiring.depths[k][j]);
                }
                if !looped.contains(&k) {
                    for n in 0..count {
                        played[k][n + 2] = part.play(k, n, turns[k][n]);
                    }
                } else if k == looped.start {
                    for n in 0..count {
                        let feedback = feedback_slope.mul_add((start + n) as i32 as f32, from.feedback);
                        for k in looped.clone().rev() {
                            let mut angle = turns[k][n];
                            for j in looped.clone() {
                                angle = match j > k {
                                    true => played[j][n + 2].mul_add(wiring.depths[k][j], angle),
                                    false => (played[j][n] + played[j][n + 1])
                                        .mul_add(wiring.depths[k][j] * feedback, angle),
                                };
                            }
                            played[k][n + 2] = part.play(k, n, angle);
                        }
                    }
                }
            }
            let mut sum = [zero; SEGMENT_FRAMES];
            for (k, played) in played.iter().enumerate() {
                if wiring.outputs[k] != 0.0 {
                    add_scaled(&mut sum[..count], &played[2..], wiring.outputs[k]);
                }
                (self.played[0][k], self.played[1][k]) =
                    (played[count + 1].to_array(), played[count].to_array());
            }
            for (side, heard) in heard.iter_mut().enumerate() {
                let (gain, slope) = (S::F32x8::load(&self.gain[side]), S::F32x8::load(&self.slope[side]));
                for (n, sum) in (start..).zip(&sum[..count]) {
                    heard[n] = sum
                        .mul_add(slope.mul_add(n as i32 as f32, gain), S::F32x8::load(&heard[n]))
                        .to_array();
                }
            }
        }
    }

    /// Writes an operator's own phase for its next frames.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, operator: usize, turns: &mut [S::F32x8]) {
        let (mut phase, mut step) =
            (S::U32x8::from_array(self.phases[operator]), S::U32x8::from_array(self.steps[operator]));
        for turns in turns {
            *turns = phase.signed_to_floats() * S::F32x8::splat(1.0 / 4_294_967_296.0);
            (phase, step) = (phase + step, step + S::U32x8::from_array(self.bends[operator]));
        }
        (self.phases[operator], self.steps[operator]) = (phase.to_array(), step.to_array());
    }
}

#[inline(always)]
fn add_scaled<V: Floats<LANES>>(sums: &mut [V], terms: &[V], weight: f32) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = term.mul_add(weight, *sum);
    }
}

struct Segment<'a, V> {
    plan: &'a Plan,
    block: &'a FmBlock,
    segment: usize,
    /// Its first frame in the block, and one over its length.
    start: usize,
    per_frame: f32,
    offsets: V,
}

impl<V: Floats<LANES>> Segment<'_, V> {
    /// An operator's output at a frame of the segment.
    #[inline(always)]
    fn play(&self, operator: usize, frame: usize, turns: V) -> V {
        let rest = turns - ((turns + ROUNDER.into()) - ROUNDER.into());
        let wave = match &self.block.operators[operator] {
            OperatorBlock { cycles: 0, .. } => sine(rest),
            table => read_table(self.plan, table, (self.start + frame) as i32 as f32, rest),
        };
        let (from, to) =
            (self.block.gains[self.segment][operator], self.block.gains[self.segment + 1][operator]);
        wave * (self.offsets + V::splat(frame as i32 as f32)).mul_add((to - from) * self.per_frame, from)
    }
}

impl FmBlock {
    /// From the lowest operator that is fed back to the highest that hears feedback.
    fn looped(&self) -> Range<usize> {
        let links = (0..OPERATORS).flat_map(|to| (0..=to).map(move |from| (from, to)));
        let used =
            links.filter(|&(from, to)| self.wirings.iter().any(|wiring| wiring.depth(from, to) != 0.0));
        used.map(|(from, to)| from..to + 1)
            .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
            .unwrap_or(0..0)
    }
}

impl Wiring {
    #[inline(always)]
    fn towards(&self, other: &Self, share: f32) -> Self {
        let mut wiring = *self;
        let weights = wiring.depths.as_flattened_mut().iter_mut().chain(&mut wiring.outputs);
        for (weight, end) in weights.zip(other.depths.as_flattened().iter().chain(&other.outputs)) {
            *weight = (end - *weight).mul_add(share, *weight);
        }
        wiring
    }
}

/// Of turns from -½ to ½.
#[inline(always)]
fn sine<V: Floats<LANES>>(turns: V) -> V {
    let square = turns * turns;
    let (low, high) = (square.mul_add(SINE[1], SINE[0]), square.mul_add(SINE[3], SINE[2]));
    let fourth = square * square;
    fourth.mul_add(fourth.mul_add(SINE[4], high), low) * (turns * (V::splat(0.25) - square))
}

#[inline(always)]
fn read_table<V: Floats<LANES>>(plan: &Plan, operator: &OperatorBlock, frame: f32, turns: V) -> V {
    const POINTS: i32 = 1 << WAVE_BITS;
    let place = operator.place_slope.mul_add(frame, operator.place);
    let cycle = (place as u32).min(operator.cycles - 2);
    let words = &plan.asset(operator.table).words()[(operator.first_word + cycle * WAVE_WORDS) as usize..];
    let words: &[f32; 2 * WAVE_WORDS as usize] = words.first_chunk().expect("there is a next cycle");
    let (mut corners, mut fractions) = ([[0.0; LANES]; 4], [0.0; LANES]);
    for (i, point) in (turns * V::splat(POINTS as f32)).to_array().into_iter().enumerate() {
        let at = (point.floor() as i32 & (POINTS - 1)) as usize;
        fractions[i] = point - point.floor();
        for (corner, offset) in corners.iter_mut().zip([0, 1, WAVE_WORDS, WAVE_WORDS + 1]) {
            corner[i] = words[at + offset as usize];
        }
    }
    let [a, b, c, d]: [V; 4] = simd::load_all(&corners);
    let (near, far) = ((b - a).mul_add(V::load(&fractions), a), (d - c).mul_add(V::load(&fractions), c));
    (far - near).mul_add(place - cycle as f32, near)
}
