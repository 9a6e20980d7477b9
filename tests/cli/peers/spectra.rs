//! How far one rendering is from another, whatever their loudness.

use realfft::RealFftPlanner;
use std::f32::consts::TAU;

const FRAME: usize = 4096;
/// Thirds of an octave, from 50 Hz to 12.5 kHz.
const BANDS: usize = 25;

/// Under a Hann window, in bins of 48 kHz over `points`.
pub fn powers(samples: &[f32], points: usize) -> Vec<f64> {
    let window = |n: usize| 0.5 - 0.5 * (TAU * n as f32 / samples.len() as f32).cos();
    let mut padded: Vec<f32> =
        (0..points).map(|n| samples.get(n).map_or(0.0, |sample| sample * window(n))).collect();
    let transform = RealFftPlanner::new().plan_fft_forward(points);
    let mut bins = transform.make_output_vec();
    transform.process(&mut padded, &mut bins).unwrap();
    bins.iter().map(|bin| bin.norm_sqr().into()).collect()
}

/// The power in triangular bands of half-overlapped frames, as shares of the whole.
pub fn cells(samples: &[f32]) -> Vec<[f64; BANDS]> {
    let of_frame = |frame: &[f32]| {
        let mut bands = [0.0; BANDS];
        for (bin, power) in powers(frame, FRAME).into_iter().enumerate().skip(1) {
            let place = 3.0 * (bin as f64 * 48000.0 / FRAME as f64 / 50.0).log2();
            (0..)
                .zip(&mut bands)
                .for_each(|(band, sum)| *sum += power * (1.0 - (place - f64::from(band)).abs()).max(0.0));
        }
        bands
    };
    let cells: Vec<_> = samples.windows(FRAME).step_by(FRAME / 2).map(of_frame).collect();
    let total: f64 = cells.as_flattened().iter().sum();
    cells.iter().map(|bands| bands.map(|power| power / total)).collect()
}

/// The mean difference in dB, over the places where either is less than `floor_db` under the top.
pub fn distance(one: &[f64], other: &[f64], floor_db: f64) -> f64 {
    let floor = one.iter().chain(other).fold(0.0, |top, power| power.max(top)) * 10f64.powf(-floor_db / 10.0);
    let pairs = one.iter().zip(other).filter(|(one, other)| one.max(**other) > floor);
    let differences: Vec<_> =
        pairs.map(|(one, other)| 10.0 * (one.max(floor) / other.max(floor)).log10().abs()).collect();
    differences.iter().sum::<f64>() / differences.len() as f64
}
