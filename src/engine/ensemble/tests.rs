use super::*;
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db};
use crate::engine::source::{Gesture, Source, SourceContext, Start};
use crate::engine::unison::{Settings, Target};
use crate::engine::{Assets, Materials, Plan};
use crate::synth::testing::sound;
use std::f64::consts::PI;

/// One player with no noise, against the formula: a sawtooth, its pulse's bell, two poles and the resonances.
#[test]
fn a_player_has_the_harmonics_of_theory_and_no_aliases_at_every_rate() {
    for (instrument, hz) in [("tenor", 146.8), ("cello", 65.4), ("violin", 2093.0), ("brass", 349.2)] {
        let patch = sound(&format!("osc1.ensemble.instrument={instrument} osc1.ensemble.noise=0")).patch;
        let prepared = Oscillator::prepare(&patch, 0, &Materials::new(Assets::default())).unwrap();
        let (values, settings) = (&patch.values, Settings::default());
        let (resonance, tone) =
            (prepared.casting.resonance(values, hz, hz), prepared.casting.tone(values, hz));
        let theory_db = |k: f64| {
            let (hz, bell) = (k * hz, (-0.5 * (k * hz / 7000.0).powi(2)).exp());
            let poles = 1.0 / (1.0 + (hz / f64::from(tone.corner_hz)).powi(2));
            db(bell * poles * f64::from(resonance.power_at([hz as f32])[0].sqrt()) / (PI * k))
        };
        for rate_hz in [44100, 48000, 96000] {
            let timing = Timing { rate_hz, frames: 128 };
            let context = SourceContext {
                note: &Gesture::PLAIN,
                timing,
                values,
                target: Target { settings: &settings, hz, level: 1.0 },
                onset: 0,
            };
            let (mut note, mut plan) =
                (Oscillator::start(&prepared, Start::unison(1, 1), &context), Plan::new(128));
            let mut heard = Vec::new();
            while heard.len() < rate_hz as usize {
                plan.clear();
                plan.add_voice();
                note.plan(&prepared, &context, &mut plan);
                let mut block = [[0.0; 2]; 128];
                cpu::render(&plan, plan.sources()[0], &mut block);
                heard.extend(block.map(|frame| frame[0]));
            }
            let spectrum = Spectrum::of(&heard[rate_hz as usize / 2..], timing.rate());
            let numbers = (1..).map(f64::from).take_while(|k| k * hz < 4500.0);
            let loudest_db = numbers.clone().map(theory_db).fold(f64::MIN, f64::max);
            let errors = numbers
                .filter(|&k| theory_db(k) > loudest_db - 30.0)
                .map(|k| spectrum.db_at(k * hz) - theory_db(k));
            let apart_db = crate::dsp::measure::span(errors);
            let aliases_db = spectrum.worst_alias_db(hz) + spectrum.db_at(hz) - spectrum.highest_db(|_| true);
            println!(
                "{instrument} at {rate_hz} Hz: {apart_db:.2} dB from theory, aliases at {aliases_db:.0} dB"
            );
            assert!(apart_db < 1.0 && aliases_db < -80.0);
        }
    }
}
