//! Building blocks for audio that know nothing of notes, parameters or devices. None allocates once it is made,
//! but for [`loudness`], [`resample`] and [`downmix::whole`], which work on whole recordings.

pub mod curve;
pub mod delay_line;
pub mod downmix;
pub mod drift;
pub mod effects;
pub mod envelope;
pub mod filter;
mod halfband;
pub mod limiter;
pub mod loudness;
#[cfg(test)]
pub mod measure;
pub mod one_pole;
pub mod ramp;
pub mod random;
pub mod rate_converter;
pub mod resample;
pub mod silence;
pub mod simd;
mod timing;
pub mod units;

pub use timing::Timing;

/// Added to a number below 2²² in size, it leaves the nearest whole one in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// A left and a right sample.
pub type Frame = [f32; 2];

/// The largest magnitude of any sample, or 0 if there are none.
pub fn peak<'a>(samples: impl IntoIterator<Item = &'a f32>) -> f32 {
    samples.into_iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

/// Zeros whose pages are already mapped. Those of a plain `vec![0.0; n]` are mapped on first use, which would be a
/// page fault on the audio thread.
fn resident_silence(length: usize) -> Vec<f32> {
    let mut samples = std::hint::black_box(vec![1.0; length]);
    samples.fill(0.0);
    samples
}
