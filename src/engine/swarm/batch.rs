//! The swarm's inner loop: reads a cycle for a batch of oscillators, and mixes them. Lanes are frames.

use super::cycle::Cycle;
use super::morph::Morph;
use crate::dsp::simd::{Floats, Integers, Simd, load_all, store_all};
use crate::engine::plan::MAX_FRAMES;
use crate::engine::unison::Player;
use bytemuck::Zeroable;

/// Frames summed at a time, in registers.
pub const CHUNK: usize = 8;
/// Oscillators derived at a time.
pub const BATCH: usize = 64;

/// For a chunk of frames: left and right sums by gain, then by slope.
pub type ChunkSums = [[f32; CHUNK]; 4];
pub type Sums = [ChunkSums; MAX_FRAMES / CHUNK];

/// Players, field by field.
pub struct Batch {
    pub len: usize,
    /// Phase, step and chirp.
    motion: [[u32; BATCH]; 3],
    /// In the order of [`ChunkSums`].
    gains: [[f32; BATCH]; 4],
}

impl Default for Batch {
    #[inline(always)]
    fn default() -> Self {
        Self { len: 0, motion: [[0; BATCH]; 3], gains: [[0.0; BATCH]; 4] }
    }
}

impl Batch {
    #[inline(always)]
    pub fn set(&mut self, i: usize, player: Player) {
        [self.motion[0][i], self.motion[1][i], self.motion[2][i]] = [player.phase, player.step, player.chirp];
        [self.gains[0][i], self.gains[1][i]] = player.gain;
        [self.gains[2][i], self.gains[3][i]] = player.slope;
    }

    /// Adds every player's chunk of frames to `sums`.
    #[inline(always)]
    pub fn add(&self, first_frame: u32, sums: &mut ChunkSums, read: impl Fn(u32) -> f32) {
        let [phase, step, chirp] = &self.motion;
        for i in 0..self.len.min(BATCH) {
            let mut samples = [0.0; CHUNK];
            for (n, sample) in (first_frame..).zip(&mut samples) {
                *sample = read(
                    phase[i].wrapping_add(n.wrapping_mul(step[i].wrapping_add(n.wrapping_mul(chirp[i])))),
                );
            }
            for (sum, gain) in sums.iter_mut().zip(&self.gains) {
                for k in 0..CHUNK {
                    sum[k] = samples[k].mul_add(gain[i], sum[k]);
                }
            }
        }
    }

    /// [`Self::add`] with `Cycle::read_linear`, for each chunk of a block, and with the same bits.
    #[inline(always)]
    pub fn add_linear<S: Simd>(&self, cycle: &Cycle, chunks: &mut [ChunkSums]) {
        self.add_words::<S>(
            cycle,
            chunks,
            #[inline(always)]
            |_, words, phases, _| {
                let slopes = words.shift_left::<16>().shift_right_signed::<16>();
                (words + slopes * phases.shift_right::<5>()).signed_to_floats()
            },
        );
    }

    /// The same for a morph. Its change grows from nothing to the gain at the block's end, and so adds to the slopes' sums.
    #[inline(always)]
    pub fn add_morph<S: Simd>(&self, morph: &Morph, per_frame: f32, chunks: &mut [ChunkSums]) {
        let mut growth = [[0.0; BATCH]; 2];
        for (side, growth) in growth.iter_mut().enumerate() {
            for (i, growth) in growth.iter_mut().enumerate() {
                *growth = self.gains[side][i].mul_add(per_frame, self.gains[2 + side][i]);
            }
        }
        self.add_words::<S>(
            &morph.table,
            chunks,
            #[inline(always)]
            |i, words, phases, total| {
                let [values, changes] = morph.read(words, phases);
                total[2] = changes.mul_add(growth[0][i], total[2]);
                total[3] = changes.mul_add(growth[1][i], total[3]);
                values
            },
        );
    }

    /// `read` gives a player's samples from its words and phases, and may add to the chunk's sums itself.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "an iterator that is not inlined would spill the sums")]
    fn add_words<S: Simd>(
        &self,
        cycle: &Cycle,
        chunks: &mut [ChunkSums],
        read: impl Fn(usize, S::U32x8, S::U32x8, &mut [S::F32x8; 4]) -> S::F32x8,
    ) {
        let mut cursors = [Cursor::<S::U32x8>::zeroed(); BATCH];
        let cursors = &mut cursors[..self.len.min(BATCH)];
        for i in 0..cursors.len() {
            cursors[i] = Cursor::new(self.motion[0][i], self.motion[1][i], self.motion[2][i]);
        }
        for sums in chunks {
            let mut total: [S::F32x8; 4] = load_all(sums);
            for i in 0..cursors.len() {
                let (words, phases) = cursors[i].next(cycle);
                let samples = read(i, words, phases, &mut total);
                for k in 0..4 {
                    total[k] = samples.mul_add(self.gains[k][i], total[k]);
                }
            }
            store_all(&total, sums);
        }
    }
}

/// One oscillator's next chunk of frames.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Cursor<U> {
    phase: U,
    /// The cycle's point at each phase. They are stored a chunk ahead, for [`Integers::gather`].
    points: [u32; CHUNK],
    /// The first and second differences of the phase, from chunk to chunk.
    stride: U,
    curve: U,
}

impl<U: Integers> Cursor<U> {
    /// The phase at frame n is `phase + n (step + n chirp)`.
    #[inline(always)]
    fn new(phase: u32, step: u32, chirp: u32) -> Self {
        let (n, step, chirp) = (U::from_array([0, 1, 2, 3, 4, 5, 6, 7]), U::splat(step), U::splat(chirp));
        let phase = U::splat(phase) + n * (step + n * chirp);
        let stride = (step + (n + n + U::splat(8)) * chirp).shift_left::<3>();
        Self { phase, points: phase.shift_right::<21>().to_array(), stride, curve: chirp.shift_left::<7>() }
    }

    /// Returns the cycle's words, and the phases.
    #[inline(always)]
    fn next(&mut self, cycle: &Cycle) -> (U, U) {
        // SAFETY: a point is the top 11 bits of a phase, and so below the cycle's length.
        let words = unsafe { U::gather(&cycle.words, &self.points) };
        let phases = self.phase;
        (self.phase, self.stride) = (self.phase + self.stride, self.stride + self.curve);
        self.points = self.phase.shift_right::<21>().to_array();
        (words, phases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::random::{bipolar, hash};
    use crate::dsp::simd::{self, Kernel};

    impl Kernel for (&Batch, &Cycle, &mut Sums) {
        #[inline(always)]
        fn run<S: Simd>(self) {
            self.0.add_linear::<S>(self.1, self.2);
        }
    }

    #[test]
    fn simd_reads_and_mixes_a_cycle_as_the_plain_loop_does() {
        let mut cycle: Cycle = bytemuck::Zeroable::zeroed();
        cycle.pack(&std::array::from_fn(|point| 0.5 * bipolar(hash(point as u32 % 2048))));
        for len in [1, 9, BATCH] {
            let mut batch = Batch { len, ..Batch::default() };
            for i in 0..len {
                let [phase, step, chirp, a, b, c, d] = std::array::from_fn(|k| hash((7 * i + k) as u32));
                batch.set(
                    i,
                    Player { phase, step, chirp, gain: [a, b].map(bipolar), slope: [c, d].map(bipolar) },
                );
            }
            let (mut wide, mut plain) = (Sums::default(), Sums::default());
            simd::run((&batch, &cycle, &mut wide));
            for (first_frame, sums) in (0..).step_by(CHUNK).zip(&mut plain) {
                batch.add(first_frame, sums, |phase| cycle.read_linear(phase));
            }
            assert!(wide == plain && plain[15][3][7] != 0.0);
        }
    }
}
