//! A delay line, and a tap on it that can be moved without a click.

use super::ramp::smoothstep;

pub struct DelayLine {
    /// A power of two long.
    samples: Vec<f32>,
    next: usize,
    /// Samples pushed since the last [`Self::clear`]. Older ones read as silence, so clearing writes nothing.
    filled: usize,
}

impl DelayLine {
    pub fn new(longest_frames: usize) -> Self {
        Self {
            samples: super::resident_silence((longest_frames + 4).next_power_of_two()),
            next: 0,
            filled: 0,
        }
    }

    pub fn clear(&mut self) {
        self.filled = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, sample: f32) {
        self.samples[self.next] = sample;
        self.next = (self.next + 1) & (self.samples.len() - 1);
        self.filled += 1;
    }

    /// The sample from so many frames ago: 1 is the last one pushed.
    #[inline(always)]
    pub fn ago(&self, frames: usize) -> f32 {
        if frames > self.filled {
            0.0
        } else {
            self.samples[self.next.wrapping_sub(frames) & (self.samples.len() - 1)]
        }
    }

    /// As [`Self::push`] for each. They must be no more than the line is long.
    #[inline(always)]
    pub fn push_all(&mut self, samples: &[f32]) {
        let (first, wrapped) = samples.split_at(samples.len().min(self.samples.len() - self.next));
        self.samples[self.next..][..first.len()].copy_from_slice(first);
        self.samples[..wrapped.len()].copy_from_slice(wrapped);
        self.next = (self.next + samples.len()) & (self.samples.len() - 1);
        self.filled += samples.len();
    }

    /// Fills `out` with the sample from so many frames ago and those after it, which must all have been pushed.
    #[inline(always)]
    pub fn read_from(&self, frames: usize, out: &mut [f32]) {
        debug_assert!(out.len() <= frames && frames <= self.samples.len());
        let start = self.next.wrapping_sub(frames) & (self.samples.len() - 1);
        let (first, wrapped) = out.split_at_mut(out.len().min(self.samples.len() - start));
        first.copy_from_slice(&self.samples[start..][..first.len()]);
        wrapped.copy_from_slice(&self.samples[..wrapped.len()]);
        out.iter_mut().take(frames.saturating_sub(self.filled)).for_each(|sample| *sample = 0.0);
    }

    /// A fractional delay, by cubic interpolation. The delay, 2 frames or more, comes in two parts because
    /// one f32 is too coarse for a long one.
    #[inline(always)]
    pub fn interpolated(&self, whole: usize, rest: f32) -> f32 {
        let (whole, t) = (whole + rest as i32 as usize, rest - rest as i32 as f32);
        let oldest = self.next.wrapping_sub(whole + 2) & (self.samples.len() - 1);
        // Nearly always the four lie side by side, and none is from before a clearing.
        let [d, c, b, a] = match self.samples[oldest..].first_chunk() {
            Some(&four) if whole + 2 <= self.filled => four,
            _ => [self.ago(whole + 2), self.ago(whole + 1), self.ago(whole), self.ago(whole - 1)],
        };
        let (outer, inner) = (t * (t - 1.0) / 6.0, (t + 1.0) * (t - 2.0) / 2.0);
        outer * (d * (t + 1.0) - a * (t - 2.0)) + inner * (b * (t - 1.0) - c * t)
    }
}

/// A read position at a whole number of frames. It moves by a cross-fade, so what is in the line keeps its pitch.
#[derive(Clone, Copy, Default)]
pub struct Tap {
    frames: usize,
    old_frames: usize,
    /// The old position's share, which falls to 0.
    remaining: f32,
}

impl Tap {
    /// About 40 ms.
    const FADE_FRAMES: f32 = 2048.0;

    /// Starts a move, unless one is under way: call it in every block.
    pub fn move_to(&mut self, frames: usize) {
        if self.remaining <= 0.0 && frames != self.frames {
            *self =
                Self { frames, old_frames: self.frames, remaining: if self.frames == 0 { 0.0 } else { 1.0 } };
        }
    }

    /// Call it once a frame, since it advances the cross-fade.
    #[inline(always)]
    pub fn read(&mut self, line: &DelayLine) -> f32 {
        let sample = line.ago(self.frames);
        if self.remaining <= 0.0 {
            return sample;
        }
        self.remaining -= 1.0 / Self::FADE_FRAMES;
        sample + smoothstep(self.remaining) * (line.ago(self.old_frames) - sample)
    }

    /// As [`Self::read`] for a whole block, before any of it is pushed. The delay must be at least that long.
    #[inline(always)]
    pub fn read_all(&mut self, line: &DelayLine, out: &mut [f32]) {
        line.read_from(self.frames, out);
        for (n, sample) in out.iter_mut().enumerate() {
            if self.remaining <= 0.0 {
                break;
            }
            self.remaining -= 1.0 / Self::FADE_FRAMES;
            *sample += smoothstep(self.remaining) * (line.ago(self.old_frames - n) - *sample);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_what_single_frames_do_across_a_wrap_a_move_and_a_clearing() {
        const FRAMES: usize = 23;
        let [(mut single, mut single_tap), (mut whole, mut whole_tap)] =
            [(); 2].map(|()| (DelayLine::new(100), Tap::default()));
        for block in 0..300 {
            if block == 200 {
                single.clear();
                whole.clear();
            }
            let delay = if block < 20 { 100 } else { FRAMES };
            single_tap.move_to(delay);
            whole_tap.move_to(delay);
            let input: [f32; FRAMES] = std::array::from_fn(|n| (1 + block * FRAMES + n) as f32);
            let expected = input.map(|sample| (single_tap.read(&single), single.push(sample)).0);
            let mut read = [f32::NAN; FRAMES];
            whole_tap.read_all(&whole, &mut read);
            whole.push_all(&input);
            assert_eq!(read, expected, "block {block}");
        }
    }
}
