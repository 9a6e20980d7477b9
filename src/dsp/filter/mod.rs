//! The voices' filters, eight stereo voices at a time.
//!
//! A filter is *designed* once a block into a few coefficients, which move in a straight line from the last block's.
//! Every kind is built so that it is stable at any point between two designs, and however fast they change.

mod comb;
mod formant;
mod ladder;
pub mod state_variable;
#[cfg(test)]
mod tests;

pub use formant::VOWELS_HZ;

use super::Timing;
use super::simd::{self, Floats, Kernel, Simd, load_all};
use realfft::num_complex::Complex32;
use state_variable::Pass;

/// Signals that are filtered in step, since a recurrence cannot be vectorised along time.
pub const LANES: usize = 16;

/// One sample of each signal.
pub type Row = [f32; LANES];

const COEFFICIENTS: usize = 10;
const STATE_WORDS: usize = ladder::STATE_WORDS;
const LOWEST_HZ: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// 12 dB an octave.
    StateVariable(Pass),
    /// Two in a row: 24 dB an octave.
    Steep(Pass),
    Ladder,
    /// The ladder, heard after its second pole.
    HalfLadder,
    /// Peaks at every multiple of the cutoff.
    Comb,
    /// Peaks at its odd multiples.
    OddComb,
    Formant,
}

/// All but the first two are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub cutoff_hz: f32,
    pub drive_db: f32,
    pub resonance: f32,
    pub vowel: f32,
    pub damping: f32,
    pub mix: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Design([f32; COEFFICIENTS]);

impl Kind {
    pub fn design(self, settings: &Settings, rate: f32) -> Design {
        let settings =
            &Settings { cutoff_hz: settings.cutoff_hz.max(LOWEST_HZ).min(0.48 * rate), ..*settings };
        fn padded<const N: usize>(coefficients: [f32; N]) -> Design {
            Design(std::array::from_fn(|i| coefficients.get(i).copied().unwrap_or(0.0)))
        }
        match self {
            Self::StateVariable(_) => padded(state_variable::design(settings, rate, false)),
            Self::Steep(_) => padded(state_variable::design(settings, rate, true)),
            Self::Ladder | Self::HalfLadder => padded(ladder::design(settings, rate)),
            Self::Comb => padded(comb::design(settings, rate, false)),
            Self::OddComb => padded(comb::design(settings, rate, true)),
            Self::Formant => padded(formant::design(settings, rate)),
        }
    }

    /// For a quiet signal, and leaving out the ladder's few frames of delay.
    pub fn response(self, Design(design): &Design, hz: f32, rate: f32) -> Complex32 {
        match self {
            Self::StateVariable(pass) => state_variable::filter_response(design, pass, false, hz, rate),
            Self::Steep(pass) => state_variable::filter_response(design, pass, true, hz, rate),
            Self::Ladder | Self::HalfLadder => ladder::response(design, self == Self::HalfLadder, hz, rate),
            Self::Comb | Self::OddComb => comb::response(design, hz, rate),
            Self::Formant => formant::response(design, hz, rate),
        }
    }

    /// How many numbers a channel carries from block to block.
    fn state_words(self) -> usize {
        if matches!(self, Self::Ladder | Self::HalfLadder) { STATE_WORDS } else { 2 * formant::FORMANTS }
    }
}

/// One filter's state for one channel of one voice.
pub struct Channel {
    /// None until the first block of a note.
    kind: Option<Kind>,
    /// The coefficients at the next block's start and end.
    design: [Design; 2],
    state: [f32; STATE_WORDS],
    line: comb::Line,
}

impl Channel {
    pub fn new(timing: Timing) -> Self {
        let line = comb::Line::new(timing.rate() as f32);
        Self { kind: None, design: Default::default(), state: [0.0; STATE_WORDS], line }
    }

    /// Makes the next block start from silence.
    pub fn reset(&mut self) {
        self.kind = None;
    }

    /// Sets the next block's design. A change of kind starts from silence.
    pub fn tune(&mut self, kind: Kind, design: Design) {
        self.design = [self.design[1], design];
        // A NaN or an infinity would stay in the state for ever, so it resets the filter.
        let has_blown_up = !self.state.iter().sum::<f32>().is_finite();
        if self.kind.replace(kind) != Some(kind) || has_blown_up {
            (self.design[0], self.state) = (design, [0.0; STATE_WORDS]);
            if matches!(kind, Kind::Comb | Kind::OddComb) {
                self.line.clear();
            }
        }
    }
}

/// Filters a block in place. The `channels`, all tuned to this kind, are those of its first lanes.
/// `swings` multiply the cutoff frame by frame, unless there are none.
pub fn process(kind: Kind, channels: &mut [&mut Channel], swings: &[Row], audio: &mut [Row]) {
    simd::run(Batch { kind, channels, swings, audio });
}

struct Batch<'a, 'b> {
    kind: Kind,
    channels: &'a mut [&'b mut Channel],
    swings: &'a [Row],
    audio: &'a mut [Row],
}

impl Kernel for Batch<'_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { kind, channels, swings, audio } = self;
        let (mut designs, mut state) = ([[[0.0; LANES]; COEFFICIENTS]; 2], [[0.0; LANES]; STATE_WORDS]);
        for lane in 0..LANES {
            // Spare lanes repeat the first one's coefficients, so that nothing in them divides by zero.
            let channel = channels.get(lane).unwrap_or(&channels[0]);
            for (rows, design) in designs.iter_mut().zip(&channel.design) {
                rows.iter_mut().zip(design.0).for_each(|(row, coefficient)| row[lane] = coefficient);
            }
            state[..kind.state_words()]
                .iter_mut()
                .zip(channel.state)
                .for_each(|(row, kept)| row[lane] = kept);
        }
        let designs = Designs { ends: designs, swings };
        match kind {
            Kind::StateVariable(pass) => {
                state_variable::run::<S::F32x16, false>(pass, &designs, &mut state, audio)
            }
            Kind::Steep(pass) => state_variable::run::<S::F32x16, true>(pass, &designs, &mut state, audio),
            Kind::Ladder | Kind::HalfLadder => {
                ladder::run::<S::F32x16>(kind == Kind::HalfLadder, &designs, &mut state, audio)
            }
            Kind::Comb | Kind::OddComb => comb::run::<S::F32x16>(&designs, &mut state, channels, audio),
            Kind::Formant => formant::run::<S::F32x16>(&designs, &mut state, audio),
        }
        for (lane, channel) in channels.iter_mut().enumerate() {
            let kept = channel.state.iter_mut();
            kept.zip(&state[..kind.state_words()]).for_each(|(kept, row)| *kept = row[lane]);
        }
    }
}

struct Designs<'a> {
    /// Every lane's coefficients at a block's start and end.
    ends: [[Row; COEFFICIENTS]; 2],
    swings: &'a [Row],
}

/// The first `N` coefficients, interpolated through a block.
struct Sweep<'a, V, const N: usize> {
    start: [V; N],
    change: [V; N],
    share: f32,
    swings: &'a [Row],
}

impl<'a, V: Floats<LANES>, const N: usize> Sweep<'a, V, N> {
    #[inline(always)]
    fn new(Designs { ends: [start, end], swings }: &Designs<'a>, frames: usize) -> Self {
        let (start, mut change) = (load_all::<V, LANES, N>(start), load_all::<V, LANES, N>(end));
        for i in 0..N {
            change[i] = change[i] - start[i];
        }
        Self { start, change, share: 1.0 / frames as f32, swings }
    }

    /// What a frame multiplies the cutoff by.
    #[inline(always)]
    fn swing(&self, frame: usize) -> Option<V> {
        self.swings.get(frame).map(|row| bytemuck::cast(*row))
    }

    #[inline(always)]
    fn at(&self, frame: usize) -> [V; N] {
        let (mut now, progress) = (self.start, V::splat((frame as i32 + 1) as f32 * self.share));
        for (now, change) in now.iter_mut().zip(&self.change) {
            *now = change.fast_mul_add(progress, *now);
        }
        now
    }
}
