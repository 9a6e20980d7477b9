//! The piano on the CPU, eight partials of one key at a time. It leaves out those that cannot be heard.

use super::plan::*;
use crate::dsp::simd::{self, Floats, Kernel, Simd, sum_lanes};
use crate::engine::body::fade_if_runaway;
use crate::engine::body::plan::BodyJob;
use crate::engine::modes::bank::{LANES, Sums, Tuned, turned};
use crate::engine::modes::plan::{GROUP_MODES, MOST_MODE_LOSS};
use crate::engine::plan::MAX_FRAMES;
use crate::engine::resonance::phasor;
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use crate::engine::{Plan, page_as};
use std::f32::consts::TAU;

type Lanes = [f32; LANES];

pub fn render(plan: &Plan, body: &BodyJob, force: &[f32], out: &mut [[f32; 2]]) {
    let (block, mut words): (&PianoBlock, _) = (plan.record(body.job), plan.state(body.state).borrow_mut());
    let frame = bytemuck::from_bytes(bytemuck::cast_slice(plan.asset(block.frame).words()));
    let (state, out): (&mut PianoState, _) = (page_as(&mut words), &mut out[..force.len()]);
    if block.carry == 0.0 {
        bytemuck::write_zeroes(state);
    }
    simd::run(Block { block, frame, state, force, out });
    if !fade_if_runaway(out) {
        bytemuck::write_zeroes(state);
    }
}

#[inline(always)]
fn through_lid(block: &PianoBlock, hz: f32, gain: f32) -> f32 {
    let high = (hz / LID_CUTOFF_HZ).powi(2);
    gain * (1.0 + block.lid * high) / (1.0 + high)
}

/// Eight partials over one block.
#[derive(Default)]
struct Partials {
    angle: Lanes,
    /// The first oscillator's.
    pole: [Lanes; 2],
    /// At the hammer.
    shape: Lanes,
    mobility: Lanes,
    bridge_loss: Lanes,
    /// To the bridge's force, and to the left and the right.
    gain: Lanes,
    sides: [Lanes; 2],
}

impl Partials {
    #[inline(always)]
    fn of(block: &PianoBlock, frame: &PianoFrame, course: &Course, first: usize) -> Self {
        let (mut all, first) = (Self::default(), first.min(PIANO_PARTIALS - LANES));
        for i in 0..LANES {
            let number = frame.number[first + i];
            let angle = course.angle * number * (1.0 + course.stiffness * number * number).sqrt();
            let (heard, angle) = (if angle < HIGHEST_ANGLE { 1.0 } else { 0.0 }, angle.min(HIGHEST_ANGLE));
            let [growth, sine] = phasor::growth([
                -(course.loss + course.treble_loss * angle * angle).min(MOST_MODE_LOSS),
                angle,
            ]);
            (all.angle[i], all.pole[0][i], all.pole[1][i]) = (angle, 1.0 + growth, sine);
            all.shape[i] = heard * turned(0.5 * number * course.place)[1];
            all.mobility[i] = frame.mobility[first + i];
            all.bridge_loss[i] = 2.0 * course.bridge_loss * all.mobility[i];
            // The bridge is at the far end, where every other mode pulls the other way.
            all.gain[i] = heard * course.gain * turned(0.5 * number)[0];
            let hz = angle / (TAU * block.frame_s);
            let low = (hz / BOARD_CUTOFF_HZ).powi(2);
            let radiated = through_lid(block, hz, all.gain[i] * low / (1.0 + low * low).sqrt());
            [all.sides[0][i], all.sides[1][i]] =
                [radiated * frame.sides[0][first + i], radiated * frame.sides[1][first + i]];
        }
        all
    }

    /// The pole of an oscillator that is sharp by a share.
    #[inline(always)]
    fn detuned<V: Floats<LANES>>(&self, share: V) -> [V; 2] {
        let (turn, [cosine, sine]) =
            (V::load(&self.angle) * share, [V::load(&self.pole[0]), V::load(&self.pole[1])]);
        let straight = (turn * turn).mul_add(-0.5, 1.0);
        [cosine * straight - sine * turn, sine * straight + cosine * turn]
    }
}

#[inline(always)]
fn step<V: Floats<LANES>>([real, imaginary]: [V; 2], [cosine, sine]: [V; 2], push: V) -> [V; 2] {
    [cosine.fast_mul_add(real, push) - sine * imaginary, cosine.fast_mul_add(imaginary, sine * real)]
}

struct Block<'a> {
    block: &'a PianoBlock,
    frame: &'a PianoFrame,
    state: &'a mut PianoState,
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for Block<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self) {
        let (block, frames) = (self.block, self.force.len());
        let (mut sums, mut bridge, mut to_board) =
            (Sums::<S::F32x8>::new(), [S::F32x8::from(0.0); MAX_FRAMES], block.to_board);
        let mut stirring = [0.0; MAX_FRAMES];
        for (n, stirring) in stirring[..frames].iter_mut().enumerate() {
            *stirring = block.sympathy * self.state.bridge[n] + block.to_strings[n] + self.force[n];
        }
        let loudest_stirring = crate::dsp::peak(&stirring);
        for (key, course) in block.courses.iter().enumerate() {
            let mut blow = [0.0; MAX_FRAMES];
            if course.is_played != 0 {
                self.fly_hammer::<S::F32x8>(key, &mut blow[..frames]);
                to_board.iter_mut().zip(&blow).for_each(|(sum, blow)| *sum += course.hammer.knock * blow);
            }
            let mut energy = 0.0;
            for first in (self.frame.first[key] as usize..self.frame.first[key + 1] as usize).step_by(LANES) {
                let [played, open] =
                    [self.energy::<S::F32x8>(0..3, first), self.energy::<S::F32x8>(3..4, first)];
                energy += if first == self.frame.first[key] as usize { played + open } else { 0.0 };
                let least = (block.inaudible / course.gain).powi(2);
                let is_played = course.is_played != 0 || played > least;
                let is_open = course.damper_lift > 0.0
                    && loudest_stirring > block.inaudible
                    && course.angle * self.frame.number[first] < block.highest_sympathy;
                if !(is_played || is_open || open > least) {
                    continue;
                }
                let partials = Partials::of(block, self.frame, course, first);
                if is_played {
                    self.ring_played(course, &partials, first, &blow[..frames], &mut sums, &mut bridge);
                }
                if is_open || open > least {
                    self.ring_open(course, &partials, first, &stirring[..frames], &mut sums);
                }
            }
            self.state.shown[key] = [course.gain * energy.sqrt(), course.damper_lift];
        }
        self.state.bridge.copy_within(frames.., 0);
        for (n, kept) in self.state.bridge[BRIDGE_DELAY - frames..].iter_mut().enumerate() {
            *kept = sum_lanes(bridge[n]);
            to_board[n] += block.ringing * *kept;
        }
        self.ring_board(&to_board[..frames], &mut sums);
        sums.write(self.out);
    }
}

impl Block<'_> {
    #[inline(always)]
    fn load<V: Floats<LANES>>(&self, oscillator: usize, first: usize) -> [V; 2] {
        [
            V::load_at(&self.state.strings[oscillator][0], first),
            V::load_at(&self.state.strings[oscillator][1], first),
        ]
    }

    #[inline(always)]
    fn store<V: Floats<LANES>>(&mut self, oscillator: usize, first: usize, [real, imaginary]: [V; 2]) {
        real.store_at(&mut self.state.strings[oscillator][0], first);
        imaginary.store_at(&mut self.state.strings[oscillator][1], first);
    }

    #[inline(always)]
    fn energy<V: Floats<LANES>>(&self, oscillators: std::ops::Range<usize>, first: usize) -> f32 {
        let mut sum = V::splat(0.0);
        for oscillator in oscillators {
            let [real, imaginary] = self.load::<V>(oscillator, first);
            sum = real.mul_add(real, imaginary.mul_add(imaginary, sum));
        }
        sum_lanes(sum)
    }

    /// Finds a hammer's force on each of its strings, from a copy of the first.
    #[inline(always)]
    fn fly_hammer<V: Floats<LANES>>(&mut self, key: usize, blow: &mut [f32]) {
        const ROWS: usize = KEY_PARTIALS / LANES;
        let (course, frame_s) = (&self.block.courses[key], self.block.frame_s);
        let (first, count) = (
            self.frame.first[key] as usize,
            (self.frame.first[key + 1] - self.frame.first[key]) as usize / LANES,
        );
        // For each row: its phasors, their poles, their share of the force, and theirs of the string's place in metres.
        let (mut rows, mut give) = ([[[V::splat(0.0); 2]; 3]; ROWS], V::splat(0.0));
        for (index, row) in rows[..count].iter_mut().enumerate() {
            let partials = Partials::of(self.block, self.frame, course, first + index * LANES);
            let (shape, pole) = (V::load(&partials.shape), simd::load_all::<V, LANES, 2>(&partials.pole));
            *row = [
                self.load(0, first + index * LANES),
                pole,
                [shape * course.mobility.into(), shape * frame_s.into() / V::load(&partials.angle)],
            ];
            give = (row[2][0] * row[2][1]).mul_add(pole[1], give);
        }
        let (hammer, [mut place, mut speed]) = (course.hammer, self.state.hammers[key]);
        let give = sum_lanes(give) + hammer.lightness * frame_s;
        for (n, blow) in (0..).zip(blow) {
            let (mut string, mut velocity) = (V::splat(0.0), V::splat(0.0));
            for [phasor, pole, [push, reach]] in &mut rows[..count] {
                *phasor = step(*phasor, *pole, V::splat(0.0));
                (string, velocity) = (reach.mul_add(phasor[1], string), push.mul_add(phasor[0], velocity));
            }
            let (string, velocity) = (sum_lanes(string), sum_lanes(velocity) / course.mobility);
            if n == hammer.onset {
                // It meets the string where that is, or at its place of rest if it is beyond.
                (place, speed) = (string.min(0.0), hammer.speed);
            }
            place += speed * frame_s;
            *blow = if n >= hammer.onset {
                felt(&hammer, place - string, speed - velocity, give, n)
            } else {
                0.0
            };
            speed -= hammer.lightness * *blow;
            for [phasor, _, [push, _]] in &mut rows[..count] {
                phasor[0] = push.mul_add(*blow, phasor[0]);
            }
        }
        self.state.hammers[key] = [place, speed];
    }

    #[inline(always)]
    fn ring_played<V: Floats<LANES>>(
        &mut self,
        course: &Course,
        partials: &Partials,
        first: usize,
        blow: &[f32],
        sums: &mut Sums<V>,
        bridge: &mut [V],
    ) {
        let mut z = [self.load::<V>(0, first), self.load(1, first), self.load(2, first)];
        let scatter = V::load(&partials.mobility);
        let shares = [V::splat(course.detune[0]) * scatter, V::splat(course.detune[1]) / scatter];
        let poles =
            [simd::load_all(&partials.pole), partials.detuned(shares[0]), partials.detuned(shares[1])];
        let (input, giving) = (
            V::load(&partials.shape) * course.mobility.into(),
            V::splat(0.0) - V::load(&partials.bridge_loss),
        );
        let (gain, left, right) =
            (V::load(&partials.gain), V::load(&partials.sides[0]), V::load(&partials.sides[1]));
        let ([second, third], struck) = (course.pushing.map(V::splat), course.struck.map(V::splat));
        for (n, (&blow, bridge)) in blow.iter().zip(bridge).enumerate() {
            let push = input * blow.into();
            z = [
                step(z[0], poles[0], push),
                step(z[1], poles[1], struck[0] * push),
                step(z[2], poles[2], struck[1] * push),
            ];
            let pull = third.mul_add(z[2][0], second.mul_add(z[1][0], z[0][0]));
            let given = giving * pull;
            [z[0][0], z[1][0], z[2][0]] =
                [z[0][0] + given, second.mul_add(given, z[1][0]), third.mul_add(given, z[2][0])];
            *bridge = gain.mul_add(pull, *bridge);
            sums.add(n, [left * pull, right * pull]);
        }
        for (oscillator, z) in z.into_iter().enumerate() {
            self.store(oscillator, first, z);
        }
    }

    #[inline(always)]
    fn ring_open<V: Floats<LANES>>(
        &mut self,
        course: &Course,
        partials: &Partials,
        first: usize,
        stirring: &[f32],
        sums: &mut Sums<V>,
    ) {
        let (mut z, giving) = (self.load::<V>(3, first), V::load(&partials.bridge_loss));
        let (kept, [cosine, sine]) =
            (giving.mul_add(-OPEN_BRIDGE_LOSS, 1.0), simd::load_all::<V, LANES, 2>(&partials.pole));
        let (pole, left, right) =
            ([cosine * kept, sine * kept], V::load(&partials.sides[0]), V::load(&partials.sides[1]));
        let input =
            giving * V::load(&partials.gain) * (course.damper_lift / (course.gain * course.gain)).into();
        for (n, &stirring) in stirring.iter().enumerate() {
            z = step(z, pole, input * stirring.into());
            sums.add(n, [left * z[0], right * z[0]]);
        }
        self.store(3, first, z);
    }

    #[inline(always)]
    fn ring_board<V: Floats<LANES>>(&mut self, force: &[f32], sums: &mut Sums<V>) {
        let block = self.block;
        for (group, kept) in self.frame.board.iter().zip(&mut self.state.board) {
            let mut tuned = Tuned::default();
            for i in 0..GROUP_MODES {
                let gain = through_lid(block, group.frequency[i], block.board);
                tuned.set(
                    i,
                    TAU * group.frequency[i] * block.frame_s,
                    group.loss[i] * block.frame_s,
                    gain,
                    [group.left[i], group.right[i]],
                );
            }
            sums.ring(&tuned, kept, force);
        }
    }
}

/// The force of felt that is pressed in by `depth` metres at `closing` metres a second, in frame `n`. A newton moves the
/// hammer and the string apart by `give` metres in a frame; allowing for that keeps the hardest felt stable.
#[inline(always)]
fn felt(hammer: &Hammer, depth: f32, closing: f32, give: f32, n: i32) -> f32 {
    if depth <= 0.0 {
        return 0.0;
    }
    let force = hammer.stiffness * (1e3 * depth).powf(hammer.power);
    let grip = ((hammer.end - n as f32) * hammer.letting_go).clamp(0.0, 1.0);
    grip * force / (1.0 + hammer.power * force / depth * give)
        * (1.0 + FELT_HYSTERESIS * closing).clamp(0.0, 2.0)
}
