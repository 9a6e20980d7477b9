//! Grains on the CPU: one call plays one page. `kernels/grains.cuh` is the twin of this file.
//!
//! A frame's four taps of both sides are one vector. They are summed across only once, when the page is done.

use super::plan::*;
use crate::dsp::simd::{self, Floats, Kernel, Simd};
use crate::engine::plan::{Job, MAX_FRAMES, Stereo};
use crate::engine::{Plan, page_as};

const ONE: i32 = 1 << GRAIN_FRACTION_BITS;
const CURVE: f32 = SPLINE_CURVATURE;
/// The taps' weights as cubics in the fraction, highest power first.
const WEIGHTS: [Taps; 4] = [
    for_both_sides([-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0]),
    for_both_sides([0.5, -1.0, 0.5, 0.0]),
    for_both_sides([-0.5 - CURVE, 3.0 * CURVE, 0.5 - 3.0 * CURVE, CURVE]),
    for_both_sides([1.0 / 6.0 + CURVE, 2.0 / 3.0 - 2.0 * CURVE, 1.0 / 6.0 + CURVE, 0.0]),
];

/// Left and right, for each tap.
type Taps = [f32; 8];

/// Left and right of the frames that a grain reads in a block.
type Span = [f32; 2 * LEVEL_MARGIN as usize];

struct Task<'a>(&'a Plan, Job, &'a mut Stereo);

pub fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    simd::run(Task(plan, job, out));
}

impl Kernel for Task<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self(plan, job, out) = self;
        let cloud: &CloudPage = plan.record(job);
        let (kept, born, frames) = (cloud.kept as usize, cloud.born as usize, plan.frames());
        let mut page = plan.state(cloud.page).borrow_mut();
        let grains = &mut page_as::<GrainPage>(&mut page).grains[..kept + born];
        grains[kept..].copy_from_slice(plan.list_after::<CloudPage, Grain>(job, born));
        let ring = (cloud.is_live != 0).then(|| plan.state(cloud.ring).borrow());
        let words = match &ring {
            Some(ring) => &ring[..],
            None => plan.asset(cloud.recording).words(),
        };
        fetch(cloud, grains, words, frames);
        let (mut sums, mut span) = ([[0.0; 8]; MAX_FRAMES], [0.0; _]);
        for grain in grains.iter_mut().filter(|grain| grain.age < grain.duration) {
            play::<S::F32x8>(cloud, grain, bytemuck::cast_slice(words), &mut span, &mut sums[..frames]);
        }
        for (frame, sum) in out.iter_mut().zip(&sums) {
            *frame = [0, 1].map(|side| sum[side..].iter().step_by(2).sum());
        }
    }
}

/// Touches the cache lines that the grains are about to read. In one short loop, many are on their way at once.
fn fetch(cloud: &CloudPage, grains: &[Grain], words: &[f32], frames: usize) {
    const LINE_WORDS: usize = 16;
    let mut touched = 0;
    for grain in grains.iter().filter(|grain| grain.age < grain.duration && grain.rank < cloud.from.share) {
        let first = cloud.levels[grain.level as usize].first as i32 + grain.frame;
        let reach =
            ((grain.ratio * cloud.to.pace).clamp(-FASTEST_GRAIN, FASTEST_GRAIN) * frames as f32) as i32;
        let read = words.get((first + reach.min(0)) as usize..(first + reach.max(0)) as usize + LINE_WORDS);
        touched ^=
            read.unwrap_or_default().iter().step_by(LINE_WORDS).fold(0, |bits, word| bits ^ word.to_bits());
    }
    std::hint::black_box(touched);
}

/// Adds a grain's block to the sums, and moves it on.
#[inline(always)]
fn play<V: Floats<8>>(
    cloud: &CloudPage,
    grain: &mut Grain,
    halves: &[u16],
    span: &mut Span,
    sums: &mut [Taps],
) {
    let (before, level, frames) = (*grain, cloud.levels[grain.level as usize], sums.len() as i32);
    let ends = [cloud.from, cloud.to];
    let [step, last_step] =
        ends.map(|end| ((before.ratio * end.pace).clamp(-FASTEST_GRAIN, FASTEST_GRAIN) * ONE as f32) as i32);
    let chirp = (last_step - step) / (2 * frames);
    let offset =
        |n: i32| before.fraction.wrapping_add(n.wrapping_mul(step.wrapping_add(n.wrapping_mul(chirp))));
    grain.frame = (before.frame + (offset(frames) >> GRAIN_FRACTION_BITS)).rem_euclid(level.frames as i32);
    (grain.fraction, grain.age) = (offset(frames) & (ONE - 1), before.age + frames as f32);

    let [from, to] = ends.map(|end| {
        if before.rank < end.share { end.gain * (end.boost * before.per_boost).max(1.0) } else { 0.0 }
    });
    if from == 0.0 && to == 0.0 {
        return;
    }
    // A grain never turns round, so it is furthest at the block's ends.
    let ends = [0, offset(frames - 1) >> GRAIN_FRACTION_BITS];
    let (lowest, highest) = (ends[0].min(ends[1]) - 1, ends[0].max(ends[1]) + 2);
    let read = &halves[2 * (level.first as i32 + before.frame + lowest) as usize..]
        [..2 * (highest + 1 - lowest) as usize];
    span.iter_mut().zip(read).for_each(|(sample, &half)| *sample = f32::from(half) - WORD_BIAS);

    let (mut places, mut fractions, mut gains) = ([0u32; MAX_FRAMES], [0f32; MAX_FRAMES], [0f32; MAX_FRAMES]);
    let (rising, falling, slope) =
        (before.age * before.rise, (before.duration - before.age) * before.fall, (to - from) / frames as f32);
    for (n, ((place, fraction), gain)) in
        (0..MAX_FRAMES as i32).zip(places.iter_mut().zip(&mut fractions).zip(&mut gains))
    {
        let (offset, frame) = (offset(n), n as f32);
        *place = (offset >> GRAIN_FRACTION_BITS).wrapping_sub(lowest + 1) as u32;
        *fraction = (offset & (ONE - 1)) as f32 / ONE as f32;
        let edge =
            lesser(lesser(before.rise.mul_add(frame, rising), (-before.fall).mul_add(frame, falling)), 1.0);
        let edge = -lesser(-edge, 0.0);
        *gain = edge * edge * edge.mul_add(-2.0, 3.0) * slope.mul_add(frame, from);
    }

    let sides = V::load(&std::array::from_fn(|i| before.gains[i % 2]));
    let [cubic, quadratic, linear, constant] = [&WEIGHTS[0], &WEIGHTS[1], &WEIGHTS[2], &WEIGHTS[3]];
    let (cubic, quadratic, linear, constant) = (
        V::load(cubic) * sides,
        V::load(quadratic) * sides,
        V::load(linear) * sides,
        V::load(constant) * sides,
    );
    for n in
        -before.age as usize..((before.duration - before.age) as usize + 1).min(sums.len()).min(MAX_FRAMES)
    {
        let (place, t) = (2 * places[n].min(LEVEL_MARGIN - 4) as usize, V::splat(fractions[n]));
        let taps = V::load(span[place..].first_chunk().expect("the place is bounded"));
        let weights = cubic.fast_mul_add(t, quadratic).fast_mul_add(t, linear).fast_mul_add(t, constant);
        sums[n] = (taps * V::splat(gains[n])).fast_mul_add(weights, V::load(&sums[n])).to_array();
    }
}

const fn for_both_sides([a, b, c, d]: [f32; 4]) -> Taps {
    [a, a, b, b, c, c, d, d]
}

/// Unlike `min`, it is one instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
