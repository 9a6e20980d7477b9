//! Building blocks for audio that know nothing of notes, parameters or devices. None allocates once it is made,
//! but for [`loudness`] and [`resample`], which work on whole recordings.

pub mod delay_line;
pub mod effects;
pub mod envelope;
pub mod filter;
pub mod follower;
mod halfband;
pub mod lanes;
pub mod limiter;
pub mod loudness;
#[cfg(test)]
pub mod measure;
pub mod one_pole;
pub mod ramp;
pub mod random;
pub mod resample;
pub mod silence;
pub mod simd;
mod timing;
pub mod units;

pub use timing::Timing;

/// A left and a right sample.
pub type Frame = [f32; 2];

/// The largest size of any sample, or 0 if there are none.
pub fn peak<'a>(samples: impl IntoIterator<Item = &'a f32>) -> f32 {
    samples.into_iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

/// Zeros that have been written. Fresh ones are only promised by the system, and the audio thread would stop for
/// each page as it came to it.
fn resident_silence(length: usize) -> Vec<f32> {
    let mut samples = std::hint::black_box(vec![1.0; length]);
    samples.fill(0.0);
    samples
}
