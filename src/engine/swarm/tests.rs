//! The CPU swarm against sums of sines in f64, and its SIMD against its plain loop.

use super::cache::CycleCache;
use super::control::{Control, Wave};
use super::cpu::Renderer;
use super::plan::{Shape, Swarm, Transition};
use super::wavetable::{Spectrum, Wavetable};
use crate::dsp::Timing;
use crate::dsp::measure::error_db;
use crate::dsp::random::hash;
use crate::dsp::simd::Portable;
use crate::engine::source::{Gesture, SourceContext, Start};
use crate::engine::unison::{Player, Settings, Target};
use crate::engine::{Assets, Plan};
use crate::param::Values;
use realfft::num_complex::Complex32;
use std::f32::consts::PI;
use std::f64::consts::TAU;

const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

/// The tenth block of a drifting, gliding unison. Its table has cosines at 1/h², so its peak is known.
fn planned(count: u32) -> Plan {
    let spectrum: Spectrum = std::array::from_fn(|h| Complex32::new(1.0 / (h * h).max(1) as f32, 0.0));
    let table = Wavetable::from_spectra(&Assets::default(), &[spectrum]).unwrap();
    planned_with(&table, count, 440.0, [Shape::default(); 2])
}

/// The same with any table and pitch, and with the second shape at its end.
fn planned_with(table: &Wavetable, count: u32, hz: f64, shapes: [Shape; 2]) -> Plan {
    let rates = Settings {
        vibrato_hz: 6.0,
        tremolo_hz: 5.0,
        drift_hz: 1.0,
        spacing: [1.0, 0.0, 0.0],
        ..Settings::default()
    };
    let settings = Settings {
        detune: 0.01,
        vibrato: 0.02,
        phase: 1.0,
        tremolo: 0.5,
        spread: 1.0,
        drift_s: 0.002,
        ..rates
    };
    let target = Target { settings: &settings, hz, level: 1.0 };
    let context =
        SourceContext { timing: TIMING, values: &Values::default(), target, onset: 0, note: &Gesture::PLAIN };
    let (mut control, mut plan) = (Control::new(Start::unison(7, count), &context), Plan::new(TIMING.frames));
    let cache = CycleCache::new();
    for block in 0..10 {
        let wave = Wave { tables: [table; 2], shape: shapes[usize::from(block == 9)], cache: &cache };
        plan.clear();
        plan.add_voice();
        control.plan(
            TIMING,
            &Target { hz: hz * (1.0 + f64::from(block) / 880.0), ..target },
            &wave,
            &mut plan,
        );
    }
    plan
}

#[test]
fn both_tiers_match_sums_of_sines() {
    for (count, limit_db) in [(5, -110.0), (100, -88.0)] {
        let (plan, mut out) = (planned(count), [[0.0; 2]; 128]);
        let [job] = *plan.sources() else { panic!("one group was expected") };
        Renderer::new().render(&plan, job, &mut out);

        let swarm: &Swarm = plan.record(job);
        let peak: f64 = (1..1024).map(|h| f64::from(h).powi(-2)).sum();
        let cycle = |turns: f64| {
            (1..=swarm.shapes[1].harmonics)
                .map(f64::from)
                .map(|h| (TAU * h * turns).cos() / (h * h * peak))
                .sum::<f64>()
        };
        let mut expected = [[0.0f64; 2]; 128];
        for player in (0..count).map(|index| Player::derive(&swarm.unison, index, 128, [1.0; 2])) {
            for (n, frame) in (0..).map(f64::from).zip(&mut expected) {
                let sample = cycle(
                    (f64::from(player.phase)
                        + n * (f64::from(player.step) + n * f64::from(player.chirp as i32)))
                        / 2f64.powi(32),
                );
                (0..2).for_each(|side| {
                    frame[side] += sample * (f64::from(player.gain[side]) + n * f64::from(player.slope[side]))
                });
            }
        }
        let error_db = error_db(
            out.as_flattened(),
            expected.map(|frame| frame.map(|sample| sample as f32)).as_flattened(),
        );
        assert!(error_db < limit_db, "× {count}: {error_db:.1} dB");
    }
}

fn saw_to_square_to_sine() -> Wavetable {
    let frame = |has: fn(usize) -> bool| -> Spectrum {
        std::array::from_fn(|h| Complex32::new(0.0, f32::from(has(h)) / h.max(1) as f32))
    };
    let frames = [frame(|h| h > 0), frame(|h| h % 2 == 1), frame(|h| h == 1)];
    Wavetable::from_spectra(&Assets::default(), &frames).unwrap()
}

fn at(position: f32) -> Shape {
    Shape { position, ..Shape::default() }
}

/// 64 pulses, from a square to a sliver.
fn narrowing_pulse() -> Wavetable {
    let frame = |frame: u8| -> Spectrum {
        let width = 0.5 - f32::from(frame) / 140.0;
        std::array::from_fn(|h| Complex32::new((PI * h as f32 * width).sin() / h.max(1) as f32, 0.0))
    };
    Wavetable::from_spectra(&Assets::default(), &(0..64).map(frame).collect::<Vec<_>>()).unwrap()
}

/// How far a block with a morph is from the same with a cross-fade, which plays both cycles whole, over many notes.
fn morph_error_db(table: &Wavetable, count: u32, hz: f64, positions: [f32; 2]) -> f64 {
    let plan = planned_with(table, count, hz, positions.map(at));
    let mut swarm: Swarm = *plan.record(plan.sources()[0]);
    assert_eq!(swarm.transition, Transition::Morph as u32);
    let [morph, cross_fade] = [Transition::Morph, Transition::CrossFade].map(|transition| {
        let mut heard = [[0.0; 256]; 16];
        for (note, sum) in (0..).zip(&mut heard) {
            (swarm.transition, swarm.unison.seed) = (transition as u32, hash(note));
            for group in 0..swarm.groups {
                let mut out = [[0.0; 2]; 128];
                Renderer::new().render_group::<Portable>(&plan, &swarm, group, &mut out);
                sum.iter_mut().zip(out.as_flattened()).for_each(|(sum, sample)| *sum += sample);
            }
        }
        heard
    });
    error_db(morph.as_flattened(), cross_fade.as_flattened())
}

/// A mean that was left in the table would show as an error that grows with the unison.
#[test]
fn a_morph_is_the_cross_fade_but_for_a_little_noise() {
    let (saw, pulse) = (saw_to_square_to_sine(), narrowing_pulse());
    let signed =
        |sign: f32| -> Spectrum { std::array::from_fn(|h| Complex32::new(0.0, sign / h.max(1) as f32)) };
    let inverting = Wavetable::from_spectra(&Assets::default(), &[1.0, -1.0].map(signed)).unwrap();
    // The limits are for about the lowest note that is read in straight lines, and for middle C.
    for (what, table, positions, limits_db) in [
        ("a sweep of a second", &saw, [0.2, 0.2027], [-70.0, -76.0]),
        ("the same near a sine", &saw, [0.997, 1.0], [-78.0, -78.0]),
        ("a sweep of a tenth", &saw, [0.2, 0.227], [-68.0, -72.0]),
        ("a pulse that narrows in a second", &pulse, [0.2, 0.2027], [-57.0, -62.0]),
        ("a jump", &saw, [0.0, 1.0], [-40.0, -42.0]),
        ("a jump to the opposite wave, which halves the lines", &inverting, [0.0, 1.0], [-25.0, -30.0]),
    ] {
        for (hz, limit_db) in [65.4, 261.6].into_iter().zip(limits_db) {
            let errors_db = [32, 2048].map(|count| morph_error_db(table, count, hz, positions));
            println!("{what} at {hz} Hz: {errors_db:.1?} dB");
            assert!(errors_db.iter().all(|&error_db| error_db < limit_db));
        }
    }
}

#[test]
fn simd_gives_the_same_bits_as_the_plain_loop() {
    let morph = planned_with(&saw_to_square_to_sine(), 67, 440.0, [0.2, 0.21].map(at));
    for plan in [1, 17, 67, 1000].map(planned).into_iter().chain([morph]) {
        let (mut simd, mut plain) = ([[0.0; 2]; 128], [[1.0; 2]; 128]);
        Renderer::new().render(&plan, plan.sources()[0], &mut simd);
        Renderer::new().render_group::<Portable>(&plan, plan.record(plan.sources()[0]), 0, &mut plain);
        assert!(simd == plain && simd[5][0] != 0.0);
    }
}
