use super::{TIMING, click, through};
use crate::dsp::effects::hall::{Hall, Settings};
use crate::dsp::filter::state_variable::step;
use crate::dsp::measure::{db, rms};
use crate::dsp::one_pole::prewarp;
use realfft::RealFftPlanner;

const USUAL: Settings = Settings { decay_s: 2.5, bass: 1.0, damping: 0.5, size: 0.6, motion: 0.3 };

fn response(settings: Settings, seconds: f32) -> [Vec<f32>; 2] {
    let mut hall = Hall::new(TIMING);
    through(&click(TIMING.frames_in(seconds).next_multiple_of(128)), |block| {
        hall.process(TIMING, &settings, block)
    })
}

/// ISO 3382's T20 in an octave: from -5 dB to -25 dB of the energy that is yet to come.
fn decay_s(response: &[Vec<f32>; 2], hz: f32) -> f32 {
    let mut energies = vec![0.0; response[0].len()];
    for side in response {
        let mut stages = [[0.0; 2]; 3];
        for (energy, &x) in energies.iter_mut().zip(side) {
            *energy +=
                f64::from(stages.iter_mut().fold(x, |x, stage| step(stage, prewarp(hz, 48000.0), 1.0, x)[1]))
                    .powi(2);
        }
    }
    (1..energies.len()).rev().for_each(|n| energies[n - 1] += energies[n]);
    let frame =
        |fall_db: f64| energies.partition_point(|&energy| energy > energies[0] * 10f64.powf(-fall_db / 10.0));
    3.0 * (frame(25.0) - frame(5.0)) as f32 / 48000.0
}

#[test]
fn the_decay_is_within_a_tenth_of_its_setting() {
    for (decay_s_set, size, damping, bass) in [
        (0.2, 0.6, 0.5, 1.0),
        (0.5, 1.0, 0.5, 1.0),
        (1.0, 0.0, 0.0, 1.0),
        (2.5, 0.6, 0.5, 1.0),
        (2.5, 1.0, 1.0, 2.0),
        (8.0, 0.3, 0.8, 0.5),
    ] {
        let response = response(
            Settings { decay_s: decay_s_set, size, damping, bass, ..USUAL },
            0.3 + 0.7 * decay_s_set,
        );
        let middle_s = (decay_s(&response, 500.0) + decay_s(&response, 1000.0)) / 2.0;
        println!("{decay_s_set} s, size {size}: {middle_s:.3} s");
        assert!((middle_s / decay_s_set - 1.0).abs() < 0.1);
    }
}

#[test]
fn damping_and_bass_change_the_decay_at_the_ends() {
    let [plain, shaped] = [(0.0, 1.0), (0.5, 2.0)]
        .map(|(damping, bass)| response(Settings { decay_s: 1.0, damping, bass, ..USUAL }, 1.5));
    assert!((decay_s(&plain, 12000.0) - 1.0).abs() < 0.05);
    assert!(decay_s(&shaped, 12000.0) < 0.45 && decay_s(&shaped, 50.0) > 1.4);
}

/// Abel and Huang's echo density: the share of samples beyond one deviation, which is 31.7% for Gaussian noise.
#[test]
fn it_is_as_dense_as_noise_by_80_ms() {
    for size in [0.0, 0.6, 1.0] {
        for side in response(Settings { size, ..USUAL }, 0.3) {
            for window in side[3360..].chunks_exact(960) {
                let deviation = rms(window) as f32;
                let density = window.iter().filter(|x| x.abs() > deviation).count() as f64 / 960.0 / 0.3173;
                assert!(density > 0.85, "size {size}: {density}");
            }
        }
    }
}

/// In noise, the power of a bin is exponentially distributed: of 2000, the highest is 9 dB over the mean,
/// and 12 dB over once in 4000 tries. A ringing mode would be far above.
#[test]
fn no_mode_stands_out_of_the_tail() {
    for (size, decay_s) in [(0.0, 4.0), (0.6, 2.5), (1.0, 8.0)] {
        let [left, _] = response(Settings { size, decay_s, damping: 0.0, ..USUAL }, 2.5);
        let mut late: Vec<f32> = left[96000..120000].to_vec();
        let forward = RealFftPlanner::new().plan_fft_forward(late.len());
        let mut bins = forward.make_output_vec();
        forward.process(&mut late, &mut bins).unwrap();
        let magnitudes: Vec<f32> = bins[50..2050].iter().map(|bin| bin.norm()).collect();
        let crest_db = db(f64::from(magnitudes.iter().fold(0.0, |most, &x| x.max(most))) / rms(&magnitudes));
        println!("size {size}: {crest_db:.1} dB");
        assert!(crest_db < 12.0);
    }
}

#[test]
fn it_returns_the_energy_that_it_gets_on_two_unrelated_sides() {
    for decay_s in [0.3, 3.0] {
        let [left, right] = response(Settings { decay_s, damping: 0.0, ..USUAL }, 0.3 + decay_s / 2.0);
        let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        assert!(
            [product(&left, &left), product(&right, &right)]
                .iter()
                .all(|energy| (0.8..1.25).contains(energy))
        );
        assert!(product(&left, &right).abs() < 0.1);
    }
}
