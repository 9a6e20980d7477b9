//! The CPU swarm against sums of sines in f64, and its SIMD against its plain loop.

use super::cache::CycleCache;
use super::control::{Control, Wave};
use super::cpu::Renderer;
use super::plan::{Shape, Swarm};
use super::wavetable::{Spectrum, Wavetable};
use crate::dsp::Timing;
use crate::dsp::measure::error_db;
use crate::dsp::simd::Portable;
use crate::engine::source::{Gesture, SourceContext, Start};
use crate::engine::unison::{Player, Settings, Target};
use crate::engine::{Assets, Plan};
use crate::param::Values;
use realfft::num_complex::Complex32;
use std::f64::consts::TAU;

const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

/// The tenth block of a drifting, gliding unison. Its table has cosines at 1/h², so its peak is known.
fn planned(count: u32) -> Plan {
    let spectrum: Spectrum = std::array::from_fn(|h| Complex32::new(1.0 / (h * h).max(1) as f32, 0.0));
    let table = Wavetable::from_spectra(&Assets::default(), &[spectrum]).unwrap();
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
    let target = Target { settings: &settings, hz: 440.0, level: 1.0 };
    let context =
        SourceContext { timing: TIMING, values: &Values::default(), target, onset: 0, note: &Gesture::PLAIN };
    let (mut control, mut plan) = (Control::new(Start::unison(7, count), &context), Plan::new(TIMING.frames));
    let wave = Wave { tables: [&table; 2], shape: Shape::default(), cache: &CycleCache::new() };
    for block in 0..10 {
        plan.clear();
        plan.add_voice();
        control.plan(TIMING, &Target { hz: 440.0 + 0.5 * f64::from(block), ..target }, &wave, &mut plan);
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

#[test]
fn simd_gives_the_same_bits_as_the_plain_loop() {
    for plan in [1, 17, 67, 1000].map(planned) {
        let (mut simd, mut plain) = ([[0.0; 2]; 128], [[1.0; 2]; 128]);
        Renderer::new().render(&plan, plan.sources()[0], &mut simd);
        Renderer::new().render_with::<Portable>(&plan, plan.sources()[0], &mut plain);
        assert!(simd == plain && simd[5][0] != 0.0);
    }
}
