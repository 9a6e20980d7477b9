//! The convolution reverb in the whole instrument.

use super::spectral::wav;
use crate::dsp::measure::{db, error_db, peak, rms};
use crate::dsp::random::{bipolar, hash};
use crate::synth::testing::{Rig, sound};

const WET: &str = "reverb.kind=convolution reverb.mix=1";

#[test]
fn fully_wet_it_is_the_dry_sound_convolved() {
    // Few enough taps to sum plainly, and some in every part of the response.
    let mut taps = vec![0.0; 40_000];
    (0..200).for_each(|i| taps[i * i] = bipolar(hash(i as u32 + 1)));
    let file = wav(48000, &taps);
    let play = |assignments: &str| {
        Rig::new(assignments).midi_at(0.013, "90 30 50").midi_at(0.2, "80 30 00").listen(1.2)
    };
    let (dry, wet) = (play(""), play(&format!("{WET} reverb.impulse={}", file.path().display())));
    let at = |n: usize| {
        (0..200)
            .map(|i| i * i)
            .filter(|&k| k <= n)
            .map(|k| f64::from(taps[k]) * f64::from(dry[n - k]))
            .sum::<f64>() as f32
    };
    let exact: Vec<f32> = (0..dry.len()).map(at).collect();
    let gain = (rms(&wet) / rms(&exact)) as f32;
    assert!(error_db(&wet, &exact.iter().map(|x| x * gain).collect::<Vec<_>>()) < -100.0);
}

#[test]
fn it_is_about_as_loud_as_the_dry_sound_and_sleeps_after_its_tail() {
    let play = |assignments: &str| {
        let mut rig = Rig::new(&format!("osc1.kind=off noise.level=1 noise.color=0.5 {assignments}"));
        (rms(&rig.note(60).listen(1.5)[24000..]), rig)
    };
    let (wet, mut rig) = play(&format!("{WET} reverb.impulse=room"));
    assert!(db(wet / play("").0).abs() < 3.0);
    rig.midi("80 3c 00").listen(0.3);
    assert!(!rig.synth.is_silent());
    rig.listen(1.5);
    assert!(rig.synth.is_silent());
}

#[test]
fn another_response_takes_over_without_a_gap_or_a_click() {
    let with = |name| format!("osc1.table=sine {WET} reverb.impulse={name}");
    let mut rig = Rig::new(&with("room"));
    let before = rig.note(48).listen(0.8);
    rig.remote.load(0, &sound(&with("chamber"))).unwrap();
    let after = rig.note(55).listen(0.8);
    let joined = [&before[24000..], &after].concat();
    assert!(joined.chunks(2400).all(|stretch| peak(stretch) > 0.1 * peak(&before)));
    assert!(joined.windows(3).all(|x| f64::from((x[0] - 2.0 * x[1] + x[2]).abs()) < 0.01 * peak(&joined)));
}
