//! The hall: a feedback delay network of sixteen lines, behind a diffuser.
//!
//! The diffuser has no feedback, so it cannot ring: three rounds of short delays and a Hadamard matrix turn a click
//! into 4096 echoes within 70 ms. The network's matrix is orthogonal, so all loss is in each line's filter, which
//! takes 60 dB × its length / the decay time. Pairs of lines are slowly rotated into each other. That keeps modes
//! from ringing, and unlike a modulated delay it loses no treble and bends no pitch.

use crate::dsp::delay_line::{DelayLine, Tap};
use crate::dsp::one_pole::{OnePole, prewarp};
use crate::dsp::ramp::{Line, Ramp};
use crate::dsp::random::{bipolar, hash};
use crate::dsp::simd::vectorised;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use realfft::num_complex::Complex32;
use std::f32::consts::TAU;

const LINES: usize = 16;
pub const LONGEST_BLOCK: usize = 128;
const DIFFUSER_SPANS_S: [f32; 3] = [0.009, 0.02, 0.04];
/// The shortest and the longest line, of the smallest and of the largest hall.
const SMALLEST_S: [f32; 2] = [0.013, 0.06];
const LARGEST_S: [f32; 2] = [0.026, 0.2];
/// The decays over which the shortest line may grow from the smallest hall's to the largest's: a short decay in long
/// lines would be a few separate echoes.
const DENSE_DECAYS_S: [f32; 2] = [0.25, 1.5];
/// The decays over which the longest line must grow likewise: a long decay in short lines would be a few separate modes.
const SMOOTH_DECAYS_S: [f32; 2] = [0.8, 4.0];
/// How long the output can be silent while sound is still inside: more than any one pass through the lines.
pub const MEMORY_S: f32 = 0.3;
/// The corners of the bass and treble shelves, and between them the frequency at which the decay is exact.
const BASS_HZ: f32 = 150.0;
const TREBLE_HZ: f32 = 6000.0;
const MIDDLE_HZ: f32 = 750.0;

#[derive(Clone, Copy)]
pub struct Settings {
    pub decay_s: f32,
    /// The bass's decay against the middle's.
    pub bass: f32,
    /// These three are from 0 to 1.
    pub damping: f32,
    pub size: f32,
    pub motion: f32,
}

struct DiffuserLine {
    line: DelayLine,
    frames: usize,
    sign: f32,
}

struct FeedbackLine {
    line: DelayLine,
    tap: Tap,
    gain: Ramp,
}

/// A block of each line.
type Rows = [[f32; LONGEST_BLOCK]; LINES];

/// What one block does to the sound that comes out of the lines.
struct Feedback {
    /// For each line: its gain, and how much of its bass and of its treble is added.
    losses: [(Line, f32, f32); LINES],
    /// The coefficients of the bass and treble shelves.
    corners: [f32; 2],
    /// For each pair: its rotation at the first frame, and in a frame.
    rotors: [(Complex32, Complex32); LINES / 2],
}

pub struct Hall {
    diffuser: [[DiffuserLine; LINES]; 3],
    paths: [FeedbackLine; LINES],
    /// For the bass and the treble of each.
    shelves: [[OnePole; LINES]; 2],
    /// The angle by which each pair of lines is rotated.
    rotation_turns: [f32; LINES / 2],
    level: Ramp,
}

/// A random number in the line's own sixteenth of 0 to 1, so that no two lengths are close or in a simple ratio.
fn jittered_position(line: usize, round: usize) -> f32 {
    (line as f32 + 0.5 + 0.4 * bipolar(hash((round * LINES + line + 1) as u32))) / LINES as f32
}

/// Mixes every line into every other, and multiplies the amplitude by 4.
#[inline(always)]
fn hadamard(rows: &mut Rows, count: usize) {
    for distance in [8, 4, 2, 1] {
        for pairs in rows.chunks_exact_mut(2 * distance) {
            let (sums, differences) = pairs.split_at_mut(distance);
            for (sum, difference) in sums.iter_mut().zip(differences) {
                for n in 0..count.min(LONGEST_BLOCK) {
                    (sum[n], difference[n]) = (sum[n] + difference[n], sum[n] - difference[n]);
                }
            }
        }
    }
}

impl Hall {
    pub fn new(timing: Timing) -> Self {
        let diffuser_line = |round: usize, line: usize| {
            // Each round shuffles the lengths differently, so that no line is always the longest.
            let frames = 1 + timing.frames_in(
                DIFFUSER_SPANS_S[round] * jittered_position((line * (2 * round + 5) + 3) % LINES, round + 1),
            );
            let sign = 0.25f32.copysign(bipolar(hash((100 + round * LINES + line) as u32)));
            DiffuserLine { line: DelayLine::new(frames + LONGEST_BLOCK), frames, sign }
        };
        let path = |line| {
            let longest = DelayLine::new(timing.frames_in(Self::length_s(line, [1.0; 2])));
            FeedbackLine { line: longest, tap: Tap::default(), gain: Ramp::default() }
        };
        Self {
            diffuser: std::array::from_fn(|round| std::array::from_fn(|line| diffuser_line(round, line))),
            paths: std::array::from_fn(path),
            shelves: Default::default(),
            rotation_turns: std::array::from_fn(|pair| jittered_position(2 * pair, 7)),
            level: Ramp::default(),
        }
    }

    /// `sizes` are those of the shortest and of the longest line, from 0 to 1.
    fn length_s(line: usize, sizes: [f32; 2]) -> f32 {
        let between = |[from, to]: [f32; 2], share: f32| from * (to / from).powf(share);
        between(
            [0, 1].map(|end| between([SMALLEST_S[end], LARGEST_S[end]], sizes[end])),
            jittered_position(line * 7 % LINES, 0),
        )
    }

    pub fn clear(&mut self) {
        self.diffuser.as_flattened_mut().iter_mut().for_each(|diffuser_line| diffuser_line.line.clear());
        for path in &mut self.paths {
            path.line.clear();
            path.tap = Tap::default();
        }
        self.shelves = Default::default();
    }

    /// Replaces the block with its reverberation, which for steady noise is about as loud.
    pub fn process(&mut self, timing: Timing, settings: &Settings, frames: &mut [Frame]) {
        let (rate, count) = (timing.rate() as f32, frames.len());
        let [bass, treble] = [BASS_HZ, TREBLE_HZ].map(|hz| OnePole::at(hz, rate));
        let at_middle = [BASS_HZ, TREBLE_HZ]
            .map(|hz| Complex32::new(1.0, prewarp(MIDDLE_HZ, rate) / prewarp(hz, rate)).inv());
        let treble_decay_rate = 10f32.powf(settings.damping);
        // In twentieths, so that a decay that is modulated does not keep the taps moving.
        let [most, least] = [DENSE_DECAYS_S, SMOOTH_DECAYS_S].map(|[from_s, to_s]| {
            (20.0 * (settings.decay_s / from_s).log(to_s / from_s).clamp(0.0, 1.0)).floor() / 20.0
        });
        let sizes = [settings.size.min(most), settings.size.min(most).max(least)];
        let mut kept = 0.0;
        let losses: [_; LINES] = std::array::from_fn(|line| {
            let length_s = Self::length_s(line, sizes);
            let loss_db = 60.0 * length_s / settings.decay_s;
            let [low, high] = [1.0 / settings.bass, treble_decay_rate]
                .map(|decay_rate| db_to_gain(loss_db * (1.0 - decay_rate)) - 1.0);
            let shelves = (1.0 + low * at_middle[0]) * (1.0 + high * (1.0 - at_middle[1]));
            kept += db_to_gain(-2.0 * loss_db) / LINES as f32;
            self.paths[line].tap.move_to(timing.frames_in(length_s));
            (self.paths[line].gain.to(0.25 * db_to_gain(-loss_db) / shelves.norm(), count), low, high)
        });
        let level = self.level.to((1.0 - kept).sqrt(), count);
        let rotors: [_; LINES / 2] = std::array::from_fn(|pair| {
            let hz = 0.15
                * 16f32.powf(settings.motion)
                * (0.5 + jittered_position(2 * pair, 5))
                * if pair % 2 == 0 { 1.0 } else { -1.0 };
            let now = self.rotation_turns[pair];
            self.rotation_turns[pair] = (now + hz * timing.block_s()).fract();
            (Complex32::cis(TAU * now), Complex32::cis(TAU * hz / rate))
        });

        let feedback = Feedback { losses, corners: [bass, treble], rotors };
        vectorised(
            #[inline(always)]
            || self.run(level, feedback, frames),
        );
    }

    /// Every line is longer than a block, so each step is done for the whole block before the next.
    #[inline(always)]
    fn run(&mut self, level: Line, feedback: Feedback, frames: &mut [Frame]) {
        let (count, mut fresh, mut returning) = (frames.len(), [[0.0; _]; _], [[0.0; _]; _]);
        self.diffuse(level, frames, &mut fresh);
        self.filter_and_turn(feedback, count, &mut returning);
        hadamard(&mut returning, count);
        let mut sides = [[0.0; LONGEST_BLOCK]; 2];
        for (line, path) in self.paths.iter_mut().enumerate() {
            // Each side hears eight lines, with signs that match no row of the matrix.
            let gain = if 0x1ee4 >> line & 1 == 0 { 0.353_553 } else { -0.353_553 };
            for n in 0..count.min(LONGEST_BLOCK) {
                fresh[line][n] += returning[line][n];
                sides[line % 2][n] += fresh[line][n] * gain;
            }
            path.line.push_all(&fresh[line][..count]);
        }
        frames.iter_mut().enumerate().for_each(|(n, frame)| *frame = [sides[0][n], sides[1][n]]);
    }

    #[inline(always)]
    fn diffuse(&mut self, level: Line, frames: &[Frame], rows: &mut Rows) {
        let count = frames.len();
        for (n, frame) in frames.iter().enumerate() {
            [rows[0][n], rows[1][n]] = [frame[0] * level.at(n), frame[1] * level.at(n)];
        }
        for line in 2..LINES {
            rows[line] = rows[line % 2];
        }
        for round in &mut self.diffuser {
            for (row, DiffuserLine { line, frames, sign }) in rows.iter_mut().zip(round) {
                line.push_all(&row[..count]);
                line.read_from(*frames + count, &mut row[..count]);
                row[..count].iter_mut().for_each(|sample| *sample *= *sign);
            }
            hadamard(rows, count);
        }
    }

    /// Reads what comes out of the lines. The filters and rotors go from frame to frame, so here the lanes are lines.
    #[inline(always)]
    fn filter_and_turn(&mut self, feedback: Feedback, count: usize, rows: &mut Rows) {
        let Feedback { losses, corners: [bass, treble], mut rotors } = feedback;
        let [low, high]: [[f32; LINES]; 2] = [losses.map(|loss| loss.1), losses.map(|loss| loss.2)];
        let mut columns = [[0.0; LINES]; LONGEST_BLOCK];
        for (line, path) in self.paths.iter_mut().enumerate() {
            path.tap.read_all(&path.line, &mut rows[line][..count]);
            for n in 0..count.min(LONGEST_BLOCK) {
                columns[n][line] = rows[line][n] * losses[line].0.at(n);
            }
        }
        let mut shelves = self.shelves;
        for column in &mut columns[..count] {
            for line in 0..LINES {
                let sample = column[line] + low[line] * shelves[0][line].lowpass(bass, column[line]);
                column[line] = sample + high[line] * shelves[1][line].highpass(treble, sample);
            }
        }
        self.shelves = shelves;
        for (n, column) in columns[..count].iter().enumerate() {
            for (pair, (rotor, step)) in rotors.iter_mut().enumerate() {
                let turned = Complex32::new(column[2 * pair], column[2 * pair + 1]) * *rotor;
                (rows[2 * pair][n], rows[2 * pair + 1][n], *rotor) = (turned.re, turned.im, *rotor * *step);
            }
        }
    }
}
