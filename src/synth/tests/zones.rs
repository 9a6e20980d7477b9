//! Sampled instruments, from their files to the output. Each sample is a sine, so a spectrum tells which zones sound.

use super::spectral::VOICE_GAIN;
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db, error_db, noise, peak, rms, sine};
use crate::engine::Launch;
use crate::formats::instrument::testing::{font_zone, soundfont, write_sfz, write_wav};
use crate::synth::testing::{On, Rig, TIMING, sound};
use std::path::Path;

/// As an import sets it up.
fn playing(path: &Path, more: &str) -> String {
    format!(
        "osc1.kind=sample osc1.source={} osc1.sample.play_out=on amp.attack=0 amp.velocity=0 {more}",
        path.display()
    )
}

fn rig(text: &str, more: &str) -> Rig {
    Rig::new(&playing(&write_sfz(tempfile::tempdir().unwrap().path(), text), more))
}

/// The tones of the next quarter of a second, after what is sent has settled, to the nearest Hz. All else is 60 dB down.
fn tones(rig: &mut Rig, hex: &str) -> Vec<u32> {
    let spectrum = Spectrum::of(&rig.midi(hex).listen(0.25)[2400..], 48000.0);
    let mut found = Vec::new();
    loop {
        let is_new = |hz: f64| found.iter().all(|&known| (hz - f64::from(known)).abs() > 45.0);
        let level = spectrum.highest_db(is_new);
        let band = (5..4000)
            .map(|k| 5.0 * f64::from(k))
            .find(|&hz| is_new(hz) && spectrum.peak_in(hz - 5.0, hz + 5.0).1 > level - 0.01);
        match band.filter(|_| level > db(0.5 * VOICE_GAIN) - 60.0 && found.len() < 9) {
            Some(hz) => found.push(spectrum.peak_in(hz - 10.0, hz + 10.0).0.round() as u32),
            None => break,
        }
    }
    found.sort();
    found
}

fn check(text: &str, more: &str, steps: &[(&str, &[u32])]) {
    let mut rig = rig(text, more);
    for (step, (hex, expected)) in steps.iter().enumerate() {
        assert_eq!(tones(&mut rig, hex), *expected, "step {step}, `{hex}`");
    }
}

#[test]
fn keys_velocities_and_controllers_choose_the_zones() {
    let text = "<region> sample=400.wav hikey=59 pitch_keycenter=48 <group> lokey=60 pitch_keytrack=0
        <region> sample=1000.wav hivel=63 <region> sample=1200.wav lovel=64 <region> sample=2000.wav locc85=100 tune=1200";
    let steps: [(_, &[_]); 5] = [
        ("90 24 64", &[200]),
        ("80 24 00 90 3c 3f", &[1000]),
        ("80 3c 00 90 50 40", &[1200]),
        ("b0 55 64", &[1200]),
        ("80 50 00 90 51 7f", &[1200, 4000]),
    ];
    check(text, "", &steps);
}

#[test]
fn round_robins_take_turns_once_a_note_and_chance_picks_one_of_its_zones() {
    let text = "<group> seq_length=3 <region> sample=400.wav <region> sample=500.wav seq_position=2 <region> sample=600.wav seq_position=3";
    let again = "80 3c 00 90 3c 64";
    check(
        text,
        "osc1.stack=octave",
        &[(again, &[400, 800]), (again, &[500, 1000]), (again, &[600, 1200]), (again, &[400, 800])],
    );
    let mut rig = rig("<region> sample=400.wav hirand=0.5 <region> sample=500.wav lorand=0.5", "");
    let heard: Vec<_> = (0..12).map(|_| tones(&mut rig, again)).collect();
    assert!(
        heard.iter().all(|tones| tones.len() == 1)
            && heard.contains(&vec![400])
            && heard.contains(&vec![500])
    );
}

#[test]
fn a_release_zone_waits_for_the_pedal_and_plays_whole() {
    let text =
        "<region> sample=400.wav loop_mode=loop_continuous <region> sample=700.wav trigger=release end=23999
        <region> sample=900.wav trigger=release_key end=11999";
    let steps: [(_, &[_]); 5] = [
        ("b0 40 7f 90 3c 64", &[400]),
        ("80 3c 00", &[400, 900]),
        ("b0 40 00", &[700]),
        ("", &[700]),
        ("", &[]),
    ];
    check(text, "", &steps);
    let mut rig = rig(text, "");
    assert_eq!(tones(&mut rig, "90 3c 64 80 3c 00"), [700, 900], "a note of no length has its release too");
    rig.listen(0.4);
    assert!(rig.synth.is_silent());
}

#[test]
fn a_choke_group_ends_earlier_notes_but_not_its_own_layers() {
    let text = "<global> loop_mode=one_shot pitch_keytrack=0 <group> group=1 off_by=1 key=46 <region> sample=400.wav <region> sample=500.wav
        <group> <region> sample=800.wav key=42 group=1 <region> sample=1100.wav key=36 <region> sample=*silence key=44 group=1 end=-1";
    check(
        text,
        "",
        &[("90 2e 64 80 2e 00", &[400, 500]), ("90 24 64", &[400, 500, 1100]), ("90 2a 64", &[800, 1100])],
    );
    check(text, "", &[("90 2e 64", &[400, 500]), ("90 2c 64", &[])]);
    let text = "<region> sample=400.wav polyphony=2";
    check(text, "", &[("90 3c 64", &[400]), ("90 48 64", &[400, 800]), ("90 54 64", &[800, 1600])]);
}

#[test]
fn key_switches_and_legato_choose_the_articulation() {
    let text = "<global> sw_lokey=24 sw_hikey=26 sw_default=25 lokey=36 pitch_keytrack=0 <region> sample=400.wav sw_last=24 <region> sample=600.wav sw_last=25";
    let (note, with) =
        ("80 3c 00 90 3c 64", |key: &str| format!("90 {key} 64 80 {key} 00 80 3c 00 90 3c 64"));
    check(text, "", &[(note, &[600]), (&with("18"), &[400]), (note, &[400]), (&with("1a"), &[])]);
    let text = "<global> pitch_keytrack=0 <region> sample=400.wav trigger=first <region> sample=600.wav trigger=legato";
    check(
        text,
        "",
        &[("90 3c 64", &[400]), ("90 3e 64", &[400, 600]), ("80 3c 00 80 3e 00", &[]), ("90 40 64", &[400])],
    );
}

#[test]
fn a_mono_voice_starts_its_sample_again_unless_it_is_legato() {
    let text = "<region> sample=400.wav key=60 <region> sample=1000.wav key=72";
    check(text, "mode=mono", &[("90 3c 64", &[400]), ("90 48 64", &[1000])]);
    check(text, "mode=legato", &[("90 3c 64", &[400]), ("90 48 64", &[800])]);
}

#[test]
fn a_loop_ends_on_its_last_frame_and_a_sustain_loop_lets_go() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("two.wav"), &[sine(1000.0, 0.5, 480), sine(3000.0, 0.5, 24000)].concat());
    let text = "<region> sample=two.wav loop_mode=loop_sustain loop_start=48 loop_end=95 ampeg_release=100";
    let mut rig = Rig::new(&playing(&write_sfz(folder.path(), text), ""));
    assert_eq!(
        [tones(&mut rig, "90 3c 64"), tones(&mut rig, ""), tones(&mut rig, "80 3c 00")],
        [[1000], [1000], [3000]]
    );
}

#[test]
fn a_zones_envelope_starts_on_its_frame_and_keeps_its_times() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("flat.wav"), &[0.5; 4800]);
    let text = "<region> sample=flat.wav loop_mode=loop_continuous offset=100 amp_veltrack=0 delay=0.01 ampeg_attack=0.001
        ampeg_hold=0.1 ampeg_decay=0.9 ampeg_sustain=25 ampeg_release=0.45";
    let heard = Rig::new(&playing(&write_sfz(folder.path(), text), ""))
        .midi_at(0.001, "90 3c 64")
        .midi_at(0.5, "80 3c 00")
        .listen(0.8);
    let at = |seconds: f64| f64::from(heard[(seconds * 48000.0).round() as usize]) / 0.1;
    let e = std::f64::consts::E;
    for (seconds, level) in [
        (0.0109, 0.0),
        (0.0115, 25.0 / 48.0),
        (0.0125, 1.0),
        (0.11, 1.0),
        (0.212, 1.0 / e),
        (0.45, 0.25),
        (0.55, 0.25 / e),
    ] {
        assert!((at(seconds) - level).abs() < 0.003, "{} at {seconds} s", at(seconds));
    }
}

#[test]
fn its_filters_have_the_gains_that_theory_gives() {
    let half = -3.01;
    for (opcodes, gains_db) in [
        ("fil_type=lpf_2p resonance=12", [0.5, 12.0, -23.9]),
        ("fil_type=hpf_2p resonance=-3.01", [-24.1, half, 0.0]),
        ("fil_type=lpf_1p", [-0.26, half, -12.5]),
        ("fil_type=hpf_1p", [-12.3, half, -0.25]),
        ("fil_type=bpf_2p", [-11.8, 0.0, -12.0]),
        (
            "cutoff=250 cutoff_oncc1=1200 fil_keytrack=100 fil_keycenter=48 resonance=-3.01",
            [0.0, half, -24.5],
        ),
    ] {
        let text = format!(
            "<group> cutoff=1000 {opcodes} <region> sample=250.wav <region> sample=1000.wav <region> sample=4000.wav"
        );
        let spectrum = Spectrum::of(&rig(&text, "").midi("b0 01 7f 90 3c 64").listen(0.5)[4800..], 48000.0);
        for (hz, gain_db) in [250.0, 1000.0, 4000.0].into_iter().zip(gains_db) {
            let found = spectrum.db_at(hz) - db(0.5 * VOICE_GAIN);
            assert!((found - gain_db).abs() < 0.1, "{opcodes}: {found} dB at {hz} Hz");
        }
    }
}

#[test]
fn pan_cross_fades_and_lfos_reach_the_output() {
    let [left, right] = rig("<region> sample=400.wav pan=-100", "").note(60).stereo(0.2);
    assert!((db(rms(&left) / (0.5 * VOICE_GAIN))).abs() < 0.1 && peak(&right) < 1e-6);
    let text = "<region> sample=400.wav xfout_locc1=0 xfout_hicc1=127 <region> sample=600.wav xfin_locc1=0 xfin_hicc1=127";
    check(text, "", &[("90 3c 64", &[400]), ("b0 01 40", &[400, 600]), ("b0 01 7f", &[600])]);
    let spectrum = Spectrum::of(
        &rig("<region> sample=1000.wav pitchlfo_freq=20 pitchlfo_depth=34.6", "").note(60).listen(0.9),
        48000.0,
    );
    // A swing of 20 Hz at 20 Hz has an index of 1, and J₁(1) / J₀(1) is -4.8 dB.
    assert!((spectrum.db_at(1020.0) - spectrum.db_at(1000.0) + 4.8).abs() < 0.3);
}

#[test]
fn a_soundfonts_presets_share_their_samples_which_stay_in_16_bits() {
    let file = tempfile::Builder::new().suffix(".sf2").tempfile().unwrap();
    let instruments = [0, 1].map(|sample| vec![font_zone(&[(54, 1), (53, sample)])]);
    let presets = [vec![font_zone(&[(41, 0)])], vec![font_zone(&[(51, 12), (41, 0)]), font_zone(&[(41, 1)])]];
    std::fs::write(
        &file,
        soundfont(&presets, &instruments, &[sine(400.0, 0.5, 48000), sine(1500.0, 0.5, 9600)]),
    )
    .unwrap();
    let mut rig = Rig::new(&playing(file.path(), ""));
    assert_eq!(tones(&mut rig, "90 3c 64"), [400]);
    rig.remote.load(0, &sound(&playing(file.path(), "osc1.sample.preset=2"))).unwrap();
    assert_eq!(tones(&mut rig, "91 3c 64"), [400, 800, 1500]);
    assert_eq!(rig.remote.materials().assets().sample_bytes(), 2 * (48000 + 9600));
    let beyond = rig.remote.load(0, &sound(&playing(file.path(), "osc1.sample.preset=3")));
    assert!(format!("{:#}", beyond.unwrap_err()).contains("no preset 3"));
    assert_eq!(tones(&mut rig, ""), [400, 800, 1500], "the old sound plays on");
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_zones_as_the_cpu_does() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(
        &folder.path().join("noise.wav"),
        &noise(1, 9001).iter().map(|sample| 0.3 * sample).collect::<Vec<_>>(),
    );
    let text = "<group> sample=noise.wav ampeg_release=0.3 <region> loop_mode=loop_sustain loop_start=101 loop_end=2000 loop_crossfade=0.01
        cutoff=300 resonance=9 fileg_depth=4800 fileg_decay=0.3 pan=30 ampeg_attack=0.004
        <region> trigger=release fil_type=hpf_1p cutoff=2000 direction=reverse <region> sample=*saw volume=-12 pitchlfo_freq=5 pitchlfo_depth=50";
    let path = write_sfz(folder.path(), text);
    for (more, timing) in
        [("", TIMING), ("osc1.unison=20 osc1.detune=15 osc1.spread=1", Timing { rate_hz: 44100, frames: 33 })]
    {
        let phrase = |on| {
            let mut rig = Rig::with(on, timing, &playing(&path, more));
            rig.midi_at(0.001, "90 24 64, 90 3c 64")
                .midi_at(0.0313, "90 60 50")
                .midi_at(0.2, "80 3c 00")
                .stereo(0.5)
                .concat()
        };
        let short = phrase(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &phrase(On::Cpu));
        println!("zones {more}: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0 && short == phrase(On::Gpu(Launch::Persistent)));
    }
}

/// Mapping memory takes the driver's locks, and a launch needs them too.
#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_on_while_an_instrument_larger_than_the_arena_loads() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("0.wav"), &sine(400.0, 0.5, 100 * 48000));
    let region = |key: u8| {
        let _ = std::fs::hard_link(folder.path().join("0.wav"), folder.path().join(format!("{key}.wav")));
        format!("<region> key={key} sample=.\\{key}.wav\n")
    };
    let large = sound(&playing(&write_sfz(folder.path(), &(0..64).map(region).collect::<String>()), ""));
    for launch in [Launch::Short, Launch::Persistent] {
        let mut rig = Rig::with(On::Gpu(launch), TIMING, "");
        let (materials, mut longest) = (rig.remote.materials(), std::time::Duration::ZERO);
        rig.note(90).listen(0.1);
        let layer = std::thread::scope(|scope| {
            let loading = scope.spawn(|| crate::synth::Layer::prepare(0, &large, &materials, TIMING));
            while !loading.is_finished() {
                std::thread::sleep(std::time::Duration::from_millis(1));
                let started = std::time::Instant::now();
                rig.listen(TIMING.block_s().into());
                longest = longest.max(started.elapsed());
            }
            loading.join().unwrap().unwrap()
        });
        rig.remote.install(0, layer);
        println!(
            "{launch:?}: the longest block took {longest:?} while {} MB loaded",
            materials.assets().sample_bytes() >> 20
        );
        assert_eq!(tones(&mut rig, "80 5a 00 90 3f 64"), [400]);
        assert!(materials.assets().sample_bytes() > 512 << 20 && longest.as_secs_f32() < TIMING.block_s());
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_reads_mapped_samples_afresh_when_their_memory_is_used_again() {
    let mut rig = Rig::with(On::Gpu(Launch::Persistent), TIMING, "");
    let (materials, folder) = (rig.remote.materials(), tempfile::tempdir().unwrap());
    materials.assets().keep_samples_mapped();
    for hz in (400..1600).step_by(200) {
        // A file that has changed replaces its old self in the cache.
        let path = write_sfz(folder.path(), &format!("<region> sample={hz}.wav"));
        rig.remote.load(0, &sound(&playing(&path, ""))).unwrap();
        assert_eq!(tones(&mut rig, "90 3c 64"), [hz]);
        rig.midi("80 3c 00").listen(0.1);
    }
    assert!(materials.assets().sample_bytes() < 4 * 96_000);
}
