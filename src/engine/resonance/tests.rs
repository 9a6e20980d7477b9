use super::*;
use crate::dsp::measure::{db, noise};
use crate::formats::audio_file::Audio;
use realfft::num_complex::Complex64;

fn gain_db(resonance: &Resonance, hz: f32) -> f64 {
    db(resonance.power_at([hz])[0].sqrt().into())
}

#[test]
fn a_phasor_turns_and_shrinks_as_the_exponential_says() {
    for (loss, angle) in [(1e-6, 0.003), (4e-4, 0.013), (0.01, 1.0), (0.3, 2.9)] {
        let [real, imaginary] = phasor::growth([-loss, angle]);
        let exponent = Complex64::new(1.0 + f64::from(real), imaginary.into()).ln();
        assert!((exponent.im / f64::from(angle) - 1.0).abs() < 1e-5, "{exponent}");
        assert!((-exponent.re / f64::from(loss) - 1.0).abs() < 1e-3, "{exponent}");
    }
}

/// A tube's response is the product of its formants', so this is a check on the partial fractions.
#[test]
fn a_throat_is_its_formants_one_after_the_other() {
    for (voice, vowel) in [(0.0, 0.0), (1.0, 0.5), (2.4, 0.8), (3.0, 1.0)] {
        let throat = throat::resonance(voice, vowel, 110.0);
        for hz in [throat.modes[0].hz / 2.0, throat.modes[0].hz, throat.modes[1].hz] {
            let through = |mode: &Mode| {
                let (pole, at) = (Complex32::new(-mode.width_hz, mode.hz), Complex32::new(0.0, hz));
                pole.norm_sqr() / ((at - pole) * (at - pole.conj())).norm()
            };
            let in_a_row_db = db(throat.modes().iter().map(through).product::<f32>().into());
            // The formants beyond the last add up to 4 dB by the second.
            let more_db = gain_db(&throat, hz) - in_a_row_db;
            assert!((-0.5..4.0).contains(&more_db), "{voice}, {vowel}, {hz} Hz: {more_db:.1} dB");
        }
    }
}

#[test]
fn a_soprano_keeps_her_first_formant_above_the_note() {
    assert_eq!([220.0, 880.0].map(|hz| throat::resonance(3.0, 1.0, hz).modes[0].hz.round()), [270.0, 924.0]);
}

#[test]
fn the_fit_finds_the_throat_behind_any_note() {
    let throat = throat::resonance(1.0, 0.5, 100.0);
    for pitch_hz in [98.0, 147.0, 220.0] {
        let harmonics: Vec<f32> = (1..).map(|k| k as f32 * pitch_hz).take_while(|&hz| hz < 9000.0).collect();
        let amplitudes: Vec<f32> =
            harmonics.iter().map(|&hz| throat.power_at([hz])[0].sqrt() * pitch_hz / hz).collect();
        let sample = |n: usize| -> f32 {
            let partial = |(hz, amplitude): (&f32, &f32)| {
                amplitude * (f64::from(TAU * hz) * n as f64 / 48000.0).sin() as f32
            };
            harmonics.iter().zip(&amplitudes).map(partial).sum()
        };
        let fitted =
            fit::resonance(&Audio { rate_hz: 48000, channels: vec![(0..48000).map(sample).collect()] })
                .unwrap();
        // Between the harmonics too, where the recording has nothing.
        let errors: Vec<f64> = (20..400)
            .map(|k| 10.0 * k as f32)
            .map(|hz| gain_db(&fitted, hz) - gain_db(&throat, hz))
            .collect();
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        let error_db = errors.iter().map(|error| (error - mean).abs()).sum::<f64>() / errors.len() as f64;
        assert!(error_db < 3.0, "{pitch_hz} Hz: {error_db:.1} dB");
    }
}

#[test]
fn any_sound_can_be_fitted_and_silence_gives_its_reason() {
    let fit = |samples| fit::resonance(&Audio { rate_hz: 8000, channels: vec![samples] });
    for samples in [noise(1, 8000), noise(2, 10), vec![1.0], crate::dsp::measure::sine(3000.0, 1e-6, 8000)] {
        let powers = fit(samples).unwrap().power_at([50.0, 500.0, 5000.0]);
        assert!(powers.iter().all(|power| (1e-12..10.0).contains(power)), "{powers:?}");
    }
    assert!(fit(vec![0.0; 8000]).is_err_and(|error| error.to_string().contains("silent")));
}
