//! Seeded random sounds and playing through the whole engine. The sounds are drawn from the parameter table, so a new
//! engine or effect is covered as soon as it has rows. `TUTTI_SEEDS=100..400` tries other seeds.

use crate::dsp::Timing;
use crate::dsp::measure::peak;
use crate::dsp::random::hash;
use crate::midi::{Event, Message};
use crate::param::{
    Delay, FileKind, Kind, ModalReverb, Module, Osc, OscKind, Param, Route, Scope, Unit, Voicing,
};
use crate::sound::{LIVE_INPUT, Sound, material_names};
use crate::synth::testing::{On, Rig};

const USUAL_SEEDS: &str = "0..16";
/// 60 dB over a full-scale wave.
const BLAST: f64 = 1000.0;
const PLAYING_S: f64 = 0.6;
/// Once the times have been turned down, only a factory impulse response can last anywhere near this. The longest has
/// 22 s, and its room sleeps once it has been silent for as long again.
const LONGEST_TAIL_S: usize = 46;

struct Random(u32);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(1);
        hash(self.0) as usize % count
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One in five is at an end of its range.
    fn value(&mut self, param: Param) -> f32 {
        let value = param.row().at_travel(self.below(1250) as f32 / 1000.0 - 0.125);
        match param {
            // These only multiply the work.
            _ if param == Voicing::Voices.into() => value.min(3.0),
            _ if [0, 1].map(|osc| Osc::Unison.of(osc)).contains(&param) => value % 40.0,
            // Most notes should begin before the test is over.
            _ if param.row().unit == Unit::Seconds && (param.row().is_prepared || self.below(4) > 0) => {
                value % 0.3
            }
            _ => value,
        }
    }

    fn sound(&mut self) -> Sound {
        let mut sound = Sound::default();
        for param in sound_params() {
            let names = param.row().file.map(material_names).unwrap_or_default();
            if !names.is_empty() {
                sound.patch.set_text(param, self.pick(&names));
            } else if param == Voicing::Voices.into() || self.below(2) == 0 {
                sound.patch.values.set(param, self.value(param));
            }
        }
        // Only a spectral oscillator can play the live input. The others refuse it.
        for param in sound_params().filter(|param| param.row().file == Some(FileKind::Recording)) {
            let is_spectral =
                sound.patch.values.choice::<OscKind>(Osc::Kind.of(param.copy())) == OscKind::Spectral;
            if sound.patch.text(param) == LIVE_INPUT
                && !(is_spectral && param.section().module == Module::Oscillator)
            {
                sound.patch.set_text(param, "aah");
            }
        }
        sound
    }

    fn message(&mut self) -> Option<Message> {
        let (channel, value) = (self.below(2) as u8, self.below(128) as u8);
        let key = self.pick(&[0, 21, 36, 48, 55, 60, 67, 72, 96, 108, 127]);
        let status = self.pick(&[0x80, 0x90, 0x90, 0x90, 0xa0, 0xb0, 0xb0, 0xd0, 0xe0]);
        let first = if status == 0xb0 { self.pick(&[1, 2, 4, 10, 16, 19, 23, 64, 66, 67, 74]) } else { key };
        Message::from_bytes([status | channel, first, value])
    }
}

fn sound_params() -> impl Iterator<Item = Param> {
    Param::all().filter(|param| param.section().scope == Scope::Sound)
}

/// The peak of the next stretch. A voice that has blown up can hide behind its amp, so each is looked at too.
fn listen(rig: &mut Rig, seconds: f64) -> f64 {
    let loudest = peak(&rig.stereo(seconds).concat());
    for mixed in &rig.synth.next.mix.voices {
        let voice = &rig.synth.backend.output().voices[mixed.row];
        let signals = [Some(&voice.oscillators), mixed.body.is_some().then_some(&voice.body)];
        for signal in signals.into_iter().flatten() {
            assert!(peak(signal[..rig.synth.timing.frames].as_flattened()) < BLAST, "a voice has blown up");
        }
    }
    assert!(loudest < 1.0);
    loudest
}

/// Turns down whatever makes a sound last.
fn shorten(rig: &mut Rig) {
    for param in sound_params().filter(|param| !param.row().is_prepared) {
        let is_depth = param.section().id == Route::SECTION.id && param == Route::Depth.of(param.copy());
        if is_depth
            || param.row().unit == Unit::Seconds
            || [Delay::Feedback.into(), Delay::Sync.into(), ModalReverb::Freeze.into()].contains(&param)
        {
            rig.remote.set(0, param, 0.0);
        }
    }
}

/// Returns the loudest sample. Odd seeds change sound and end in a panic; even ones are left to die away.
fn play(seed: u32) -> f64 {
    let (mut random, panics) = (Random(hash(seed)), seed % 2 == 1);
    let timing = Timing {
        rate_hz: random.pick(&[44100, 48000, 48000, 96000]),
        frames: random.pick(&[32, 100, 128, 128]),
    };
    let mut rig = Rig::with(On::Cpu, timing, "");
    rig.remote.load(0, &random.sound()).unwrap();
    for _ in 0..50 {
        if let Some(message) = random.message() {
            rig.send_at(PLAYING_S * random.below(1000) as f64 / 1000.0, Event::FIRST_DEVICE_PORT, message);
        }
    }
    let knobs: Vec<_> = sound_params()
        .filter(|param| !param.row().is_prepared && !matches!(param.row().kind, Kind::Text(_)))
        .collect();
    let mut loudest = 0.0f64;
    for step in 0..60 {
        for param in [(); 10].map(|()| random.pick(&knobs)) {
            rig.remote.set(0, param, random.value(param));
        }
        if panics && step % 20 == 19 {
            rig.remote.load(random.below(2), &random.sound()).unwrap();
        }
        loudest = loudest.max(listen(&mut rig, PLAYING_S / 60.0));
    }
    let patience = if panics {
        rig.remote.panic();
        3
    } else {
        shorten(rig.send_at(0.0, Event::FIRST_DEVICE_PORT, Message::PortLost));
        10 * LONGEST_TAIL_S
    };
    let has_ended = (0..patience).any(|_| listen(&mut rig, 0.1) == 0.0 && rig.synth.is_silent());
    let (last_peak, voices) = (listen(&mut rig, 0.01), rig.synth.control.voices());
    assert!(has_ended, "seed {seed} does not end in silence: {voices} voices, a peak of {last_peak}");
    loudest
}

#[test]
fn random_sounds_stay_finite_and_bounded_and_end_in_silence() {
    let seeds = std::env::var("TUTTI_SEEDS").unwrap_or(USUAL_SEEDS.into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let peaks: Vec<_> = seeds.map(|seed: u32| (seed, std::panic::catch_unwind(|| play(seed)).ok())).collect();
    let failed: Vec<_> = peaks.iter().filter(|(_, peak)| peak.is_none()).map(|(seed, _)| seed).collect();
    assert!(failed.is_empty(), "seeds {failed:?}");
    let heard = peaks.iter().filter(|(_, peak)| *peak > Some(1e-3)).count();
    assert!(2 * heard > peaks.len(), "only {heard} made a sound");
}
