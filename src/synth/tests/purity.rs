//! Aliases, harmonics, pitch and buzz, on either backend. `docs/figures/measure` records the GPU's `figure` lines.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::synth::testing::{On, Rig, TIMING};

const GPU: On = On::Gpu(Launch::Short);

fn held(on: On, timing: Timing, assignments: &str, key: u8) -> Spectrum {
    let mut rig = Rig::with(on, timing, assignments);
    rig.note(key).listen(0.05);
    Spectrum::of(&rig.listen(131_072.0 / timing.rate()), timing.rate())
}

fn register(key: u8) -> &'static str {
    if key < 60 { "low" } else { "high" }
}

fn one_saw_is_clean(on: On, timing: Timing, keys: impl Iterator<Item = u8>) {
    for key in keys {
        let (spectrum, hz) = (held(on, timing, "", key), note_to_hz(key.into()));
        let alias_db = spectrum.worst_alias_db(hz);
        let (found_hz, fundamental_db) = spectrum.peak_in(0.9 * hz, 1.1 * hz);
        let cents = 1200.0 * (found_hz / hz).log2();
        let harmonics = (1..=(18_000.0 / hz) as u32).map(f64::from);
        let worst_db =
            harmonics.map(|h| (spectrum.db_at(h * hz) - fundamental_db + db(h)).abs()).fold(0.0, f64::max);
        println!("note {key}: alias {alias_db:.1} dB, harmonics within {worst_db:.3} dB, {cents:+.4} cents");
        println!("figure purity {}_saw_db {alias_db}", register(key));
        assert!(
            alias_db <= if key < 60 { -90.0 } else { -115.0 } && worst_db < 1.0 && cents.abs() < 0.1,
            "note {key}"
        );
    }
}

#[test]
fn one_saw_is_clean_bright_and_in_tune() {
    one_saw_is_clean(On::Cpu, TIMING, (24..=108).step_by(3).chain([59]));
    for (rate_hz, frames) in [(44100, 32), (96000, 100)] {
        one_saw_is_clean(On::Cpu, Timing { rate_hz, frames }, [24, 60, 108].into_iter());
    }
}

/// Spread deals the fundamental out between the channels by chance, so that one alone can be some dB short of it.
/// The aliases of a spread unison are therefore held against the fundamental that it has in the centre.
fn large_unison_is_clean(on: On, unison: u32) {
    for key in [24, 34, 35, 36, 48, 59, 60, 61, 72, 108] {
        let hz = note_to_hz(key.into());
        let [centred, spread] =
            [0, 1].map(|spread| held(on, TIMING, &format!("osc1.unison={unison} osc1.spread={spread}"), key));
        let alias_db =
            [centred.worst_alias_db(hz), spread.worst_alias_db(hz) + spread.db_at(hz) - centred.db_at(hz)];
        println!("note {key} × {unison}: alias {alias_db:.1?} dB");
        println!("figure purity {}_unison_db {}", register(key), alias_db[0].max(alias_db[1]));
        assert!(
            alias_db.iter().all(|&alias_db| alias_db < if key < 60 { -70.0 } else { -85.0 }),
            "note {key}"
        );
    }
}

#[test]
fn a_large_unison_is_clean() {
    large_unison_is_clean(On::Cpu, 17);
    large_unison_is_clean(On::Cpu, 1024);
}

/// The highest peak more than 250 Hz from a sine that moves about `hz`, against the sine's own level.
/// Steps at the block rate would put peaks 375 Hz from it.
fn buzz_db(audio: &[f32], hz: impl Fn(usize) -> f64) -> f64 {
    let buzz = |(i, window): (usize, &[f32])| {
        let (spectrum, hz) = (Spectrum::of(window, 48000.0), hz(i));
        let (found_hz, level_db) = spectrum.peak_in(0.8 * hz, 1.25 * hz);
        spectrum.highest_db(|other_hz| {
            (other_hz - found_hz).abs() > 250.0 && (other_hz - found_hz).abs() < 0.6 * hz
        }) - level_db
    };
    audio.chunks_exact(4096).enumerate().skip(1).map(buzz).fold(f64::MIN, f64::max)
}

fn motion_leaves_no_buzz(on: On) {
    for unison in [1, 64] {
        let mut rig = Rig::with(on, TIMING, &format!("osc1.table=sine osc1.unison={unison}"));
        rig.midi("e0 00 00").note(84);
        for step in 0..1000 {
            let bend = step * 16;
            rig.midi_at(f64::from(step) * 0.001, &format!("e0 {:x} {:x}", bend & 127, bend >> 7));
        }
        let bend_db = buzz_db(&rig.listen(1.0), |_| 1046.5);

        let mut rig =
            Rig::with(on, TIMING, &format!("osc1.table=sine osc1.unison={unison} osc1.vary.vibrato=1"));
        let vibrato_db = buzz_db(&rig.note(84).listen(1.0), |_| 1046.5);

        let mut rig = Rig::with(on, TIMING, &format!("osc1.table=fold osc1.unison={unison}"));
        rig.note(84);
        let sweep =
            (0..375).flat_map(|block| rig.set("osc1.position", block as f32 / 375.0).listen(128.0 / 48000.0));
        let sweep: Vec<f32> = sweep.collect();
        let between_harmonics = |hz: f64| (hz / 1046.5 - (hz / 1046.5).round()).abs() > 0.25;
        let spectra = sweep.chunks_exact(4096).skip(1).map(|window| Spectrum::of(window, 48000.0));
        let sweep_db = spectra
            .map(|spectrum| spectrum.highest_db(between_harmonics) - spectrum.highest_db(|_| true))
            .fold(f64::MIN, f64::max);

        println!(
            "× {unison}: buzz {bend_db:.1} dB in a bend, {vibrato_db:.1} dB in vibrato, {sweep_db:.1} dB in a sweep"
        );
        println!("figure purity buzz_db {}", bend_db.max(vibrato_db).max(sweep_db));
        assert!(bend_db < -70.0 && vibrato_db < -70.0 && sweep_db < -70.0);
    }
}

#[test]
fn bends_vibrato_and_sweeps_leave_no_buzz() {
    motion_leaves_no_buzz(On::Cpu);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_is_as_clean() {
    one_saw_is_clean(GPU, TIMING, (24..=108).step_by(12).chain([59]));
    large_unison_is_clean(GPU, 8192);
    motion_leaves_no_buzz(GPU);
}
