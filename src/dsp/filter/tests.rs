use super::*;
use crate::dsp::measure::{Spectrum, db, error_db, gain_db, peak, rms, saw, sine};
use crate::dsp::random::{bipolar, hash};
use std::f64::consts::PI;

const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };
const PLAIN: Settings =
    Settings { cutoff_hz: 1000.0, drive_db: 0.0, resonance: 0.0, vowel: 0.0, damping: 0.0, mix: 1.0 };
const KINDS: [Kind; 11] = {
    use {Kind::*, Pass::*};
    [
        StateVariable(Low),
        StateVariable(Band),
        StateVariable(High),
        StateVariable(Notch),
        Steep(Low),
        Steep(High),
        Ladder,
        HalfLadder,
        Comb,
        OddComb,
        Formant,
    ]
};

/// One signal through `count` lanes, whose settings are given by lane and block.
fn in_lanes(
    kind: Kind,
    timing: Timing,
    count: usize,
    input: &[f32],
    settings: impl Fn(usize, usize) -> Settings,
    run: fn(Batch),
) -> Vec<Vec<f32>> {
    let mut channels: Vec<_> = (0..count).map(|_| Channel::new(timing)).collect();
    let mut rows: Vec<Row> = input.iter().map(|&x| [x; LANES]).collect();
    for (block, audio) in rows.chunks_mut(timing.frames).enumerate() {
        for (lane, channel) in channels.iter_mut().enumerate() {
            channel.tune(kind, kind.design(&settings(lane, block), timing.rate() as f32));
        }
        run(Batch { swings: &[], kind, channels: &mut channels.iter_mut().collect::<Vec<_>>(), audio });
    }
    (0..count).map(|lane| rows.iter().map(|row| row[lane]).collect()).collect()
}

fn native(batch: Batch) {
    process(batch.kind, batch.channels, batch.swings, batch.audio);
}

fn filtered(kind: Kind, settings: Settings, input: &[f32]) -> Vec<f32> {
    in_lanes(kind, TIMING, 1, input, |_, _| settings, native).remove(0)
}

/// Of a click so small that the ladder is linear, less what comes out for no click.
fn impulse_response(kind: Kind, settings: Settings) -> Vec<f32> {
    let mut click = vec![0.0; 8192];
    let idle = filtered(kind, settings, &click);
    click[0] = 0.01;
    filtered(kind, settings, &click).iter().zip(idle).map(|(x, idle)| (x - idle) * 100.0).collect()
}

#[test]
fn without_resonance_they_are_butterworth_filters() {
    let warped = |hz: f64| (PI * hz / 48000.0).tan() / (PI * 1000.0 / 48000.0).tan();
    for (kind, order) in [
        (Kind::StateVariable(Pass::Low), 2),
        (Kind::StateVariable(Pass::High), -2),
        (Kind::Steep(Pass::Low), 4),
        (Kind::Steep(Pass::High), -4),
    ] {
        let response = impulse_response(kind, PLAIN);
        for hz in [150.0, 500.0, 1000.0, 2000.0, 7000.0] {
            let theory = -10.0 * (1.0 + warped(hz).powi(2 * order)).log10();
            assert!((gain_db(&response, hz) - theory).abs() < 0.02, "{kind:?} at {hz} Hz");
        }
    }
    assert!(gain_db(&impulse_response(Kind::StateVariable(Pass::Notch), PLAIN), 1000.0) < -90.0);
}

#[test]
fn the_ladder_is_four_equal_poles_in_a_loop() {
    for (resonance, k) in [(0.0, 0.0), (0.675, 3.0)] {
        let response = impulse_response(Kind::Ladder, Settings { resonance, ..PLAIN });
        for hz in [100.0, 700.0, 1000.0, 3000.0] {
            let loop_gain = realfft::num_complex::Complex64::new(1.0, hz / 1000.0).powi(4) + k;
            let theory = db((1.0 + k / 2.0) / loop_gain.norm());
            assert!((gain_db(&response, hz) - theory).abs() < 0.2, "k = {k} at {hz} Hz");
        }
    }
}

#[test]
fn the_drawn_response_is_the_real_one() {
    let settings =
        Settings { cutoff_hz: 820.0, resonance: 0.4, vowel: 0.3, damping: 0.5, mix: 0.9, drive_db: 6.0 };
    for kind in KINDS {
        let (response, design) = (impulse_response(kind, settings), kind.design(&settings, 48000.0));
        for hz in [60.0, 400.0, 820.0, 1300.0, 2460.0, 6000.0] {
            let drawn = db(kind.response(&design, hz as f32, 48000.0).norm().into());
            assert!((gain_db(&response, hz) - drawn).abs() < 0.25, "{kind:?} at {hz} Hz");
        }
    }
}

#[test]
fn the_ladder_sings_in_tune_with_no_input() {
    let cutoffs_hz = [110.0, 440.0, 1760.0, 7040.0, 15000.0];
    for rate_hz in [44100, 96000] {
        let settings = |lane: usize, _| Settings { cutoff_hz: cutoffs_hz[lane], resonance: 1.0, ..PLAIN };
        let silence = vec![0.0; rate_hz as usize * 2];
        let songs = in_lanes(Kind::Ladder, Timing { rate_hz, frames: 128 }, 5, &silence, settings, native);
        for (song, hz) in songs.iter().zip(cutoffs_hz.map(f64::from)) {
            let (found_hz, level_db) =
                Spectrum::of(&song[song.len() - 16384..], rate_hz.into()).peak_in(20.0, 20_000.0);
            let cents = 1200.0 * (found_hz / hz).log2();
            println!("{hz} Hz at {rate_hz}: {cents:+.2} cents, {level_db:.1} dB");
            assert!(cents.abs() < 2.0 && (-3.0..3.0).contains(&level_db));
        }
    }
}

#[test]
fn the_driven_ladder_does_not_alias_at_note_72() {
    let hz = 523.2511;
    let settings = |lane: usize, _| Settings {
        cutoff_hz: [2000.0, 8000.0, 15000.0, 20480.0][lane % 4],
        resonance: [0.0, 0.8][lane / 4 % 2],
        drive_db: [12.0, 30.0][lane / 8],
        ..PLAIN
    };
    for input in [saw(hz, 1.0, 20480), sine(hz, 1.0, 20480)] {
        for (lane, output) in
            in_lanes(Kind::Ladder, TIMING, LANES, &input, settings, native).iter().enumerate()
        {
            let alias_db = Spectrum::of(&output[4096..], 48000.0).worst_alias_db(hz);
            println!("{:?}: {alias_db:.1} dB", settings(lane, 0));
            assert!(alias_db < -70.0);
        }
    }
}

#[test]
fn drive_adds_harmonics_at_about_the_same_level() {
    let open = Settings { cutoff_hz: 20480.0, ..PLAIN };
    let [clean, driven] = [0.0, 30.0]
        .map(|drive_db| filtered(Kind::Ladder, Settings { drive_db, ..open }, &sine(200.0, 0.7, 9600)));
    let third_db = |output: &[f32]| Spectrum::of(output, 48000.0).db_at(600.0) - db(0.7);
    assert!(third_db(&clean) < -45.0 && third_db(&driven) > -10.0);
    assert!(db(rms(&driven) / rms(&clean)).abs() < 3.0);
}

#[test]
fn combs_ring_at_their_cutoff_at_any_damping() {
    for (kind, second_peak) in [(Kind::Comb, 2.0), (Kind::OddComb, 3.0)] {
        for (cutoff_hz, damping) in [(110.0, 0.0), (440.0, 0.6), (1760.0, 0.3)] {
            let response = impulse_response(kind, Settings { cutoff_hz, damping, resonance: 0.9, ..PLAIN });
            let (spectrum, hz) = (Spectrum::of(&response, 48000.0), f64::from(cutoff_hz));
            for (multiple, cents) in [(1.0, 1.0), (second_peak, 10.0)] {
                let (found_hz, _) = spectrum.peak_in((multiple - 0.5) * hz, (multiple + 0.5) * hz);
                assert!(
                    (1200.0 * (found_hz / hz / multiple).log2()).abs() < cents,
                    "{kind:?} at {hz} Hz: {found_hz}"
                );
            }
        }
    }
}

#[test]
fn vowels_peak_at_their_formants() {
    for (vowel, formants_hz) in formant::VOWELS_HZ.iter().enumerate() {
        let response =
            impulse_response(Kind::Formant, Settings { vowel: vowel as f32 / 4.0, resonance: 0.5, ..PLAIN });
        for hz in formants_hz.map(f64::from) {
            let [below, at, above] = [0.9, 1.0, 1.1].map(|ratio| gain_db(&response, hz * ratio));
            assert!(at > below.max(above) + 1.0 && at > 9.0, "vowel {vowel} at {hz} Hz");
        }
    }
}

/// Every setting jumps each block, to an end of its range half of the time.
fn wild(lane: usize, block: usize) -> Settings {
    let [cutoff, drive, resonance, vowel, damping] = [0, 1, 2, 3, 4]
        .map(|i| (0.5 + bipolar(hash((5 * (block * LANES + lane) + i) as u32))).clamp(0.0, 1.0));
    Settings { cutoff_hz: 1e5f32.powf(cutoff), drive_db: 30.0 * drive, resonance, vowel, damping, mix: 1.0 }
}

fn noise(frames: u32) -> Vec<f32> {
    (0..frames).map(|n| bipolar(hash(!n))).collect()
}

#[test]
fn no_modulation_makes_a_filter_unstable() {
    for kind in KINDS {
        for frames in [1, 32] {
            let (mut input, played) = (noise(300 * frames + 1000), 300 * frames as usize + 1000);
            input.resize(played + 4096, 0.0);
            let timing = Timing { rate_hz: 44100, frames: frames as usize };
            let settings =
                |lane, block| if block * timing.frames < played { wild(lane, block) } else { PLAIN };
            for output in in_lanes(kind, timing, 4, &input, settings, native) {
                assert!(peak(&output) < 40.0, "{kind:?} reached {}", peak(&output));
                assert!(peak(&output[played + 4000..]) < 1e-4, "{kind:?} rings on");
            }
        }
    }
}

#[test]
fn simd_agrees_with_plain_arithmetic_in_every_lane() {
    let (input, settings) = (noise(1024), |lane, block| Settings { resonance: 0.5, ..wild(lane, block) });
    for kind in KINDS {
        let together = in_lanes(kind, TIMING, LANES, &input, settings, native);
        for lane in [0, 5, 10, 15] {
            let alone = in_lanes(
                kind,
                TIMING,
                1,
                &input,
                |_, block| settings(lane, block),
                |batch| batch.run::<simd::Portable>(),
            );
            assert!(error_db(&together[lane], &alone[0]) < -70.0, "{kind:?} in lane {lane}");
        }
    }
}

#[test]
fn a_sample_that_is_not_a_number_is_forgotten_after_its_block() {
    let mut input = noise(4096);
    input[200] = f32::NAN;
    for kind in KINDS {
        assert!(peak(&filtered(kind, PLAIN, &input)[384..]) > 0.1, "{kind:?}");
    }
}
