//! More notes, oscillators and messages than there is time for.

use super::*;
use crate::dsp::random::hash;
use crate::midi::Parser;

#[test]
fn what_fits_is_played_exactly_as_offline() {
    let sound = "osc1.unison=300 osc1.detune=20";
    let mut rig = LiveRig::modelled(sound);
    let live = rig.keys([48, 55, 64]).play(0.2);
    let offline = Rig::new(sound).midi("90 30 3c 37 3c 40 3c").listen(0.1);
    assert!(live[rig.live.synth.delay_frames()..][..offline.len()] == offline);
    assert!((100..1000).contains(&rig.last().safe_polyphony.unwrap()));
}

#[test]
fn a_storm_of_the_heaviest_sound_makes_no_block_late() {
    let mut rig = LiveRig::modelled(HEAVIEST_VOICE);
    rig.condition.clock_ps.store(1000, Relaxed);
    let at_the_start = rig.keys(0..128).worst_backend_load(0.06);
    rig.remote.set(0, Param::named("osc1.position").unwrap(), 1.0);
    let in_a_sweep = rig.keys([69]).worst_backend_load(0.1);
    println!("worst loads: {at_the_start:.2} and {in_a_sweep:.2}");
    assert!((0.5..1.0).contains(&at_the_start.max(in_a_sweep)));
    assert_eq!(rig.remote.snapshot().parts[0].newest.as_ref().unwrap().key, 69);
}

#[test]
fn the_real_cpu_keeps_up_with_a_storm() {
    let loads = || LiveRig::new(Rig::new(HEAVIEST_VOICE)).storm().iter().map(|health| health.load).collect();
    assert!(worst_load_that_repeats(loads) < 1.0);
}

/// 20,000 messages a second out of random bytes, with another sound for every block.
#[test]
fn a_flood_makes_no_block_late() {
    let sounds = ["filter1.kind=ladder", "osc1.unison=64 reverb.kind=hall", "body.kind=plate"].map(sound);
    let loads = || {
        let (mut rig, mut parser) = (LiveRig::new(Rig::new("")), Parser::default());
        let bytes = (0..).map(|index| hash(index) as u8).filter(|&byte| byte < 0xf0);
        let mut messages = parser.parse(bytes);
        let count = (20_000.0 * TIMING.block_s()).ceil() as usize;
        let block = |sound| {
            rig.remote.load(0, sound).unwrap();
            rig.events.extend((0..count).zip(&mut messages).map(|(index, message)| Event {
                frame: index * TIMING.frames / count,
                port: Event::FIRST_DEVICE_PORT,
                message,
            }));
            rig.play(TIMING.block_s());
            rig.last().load
        };
        sounds.iter().cycle().take(200).map(block).collect()
    };
    assert!(worst_load_that_repeats(loads) < 1.0);
}

#[test]
fn a_gpu_that_slows_is_thinned_at_the_same_loudness_and_recovers_gradually() {
    let mut rig = LiveRig::modelled("osc1.table=sine osc1.unison=8192 osc1.detune=600");
    rig.condition.clock_ps.store(10_000, Relaxed);
    rig.keys([96]).play(0.1);
    let cool = rig.play(0.5);
    assert_eq!(rig.last().share, 1.0);
    let mut heating = Vec::new();
    for step in 0..60 {
        rig.condition.clock_ps.store((10_000.0 * 1.06f32.powi(step)) as u32, Relaxed);
        heating.extend(rig.play(0.008));
        assert!(rig.live.synth.backend_time().as_secs_f32() < TIMING.block_s());
    }
    let thin = rig.last().share;
    assert!(thin < 0.1 && db(rms(&heating[heating.len() / 2..]) / rms(&cool)).abs() < 1.0);
    let spectrum = Spectrum::of(&heating, 48000.0);
    let clicks_db = spectrum.highest_db(|hz| hz > 6000.0) - spectrum.highest_db(|_| true);
    assert!(clicks_db < -60.0, "{clicks_db:.1} dB");

    rig.condition.clock_ps.store(1000, Relaxed);
    rig.play(0.2);
    assert!((thin..3.0 * thin).contains(&rig.last().share));
    rig.play(1.2);
    assert_eq!(rig.last().share, 1.0);
}

#[test]
fn a_second_recording_waits_until_it_fits_and_then_comes_in() {
    let mut rig = LiveRig::modelled("osc1.kind=spectral osc1.unison=256 osc1.detune=9 osc1.speed=0");
    rig.condition.clock_ps.store(20_000, Relaxed);
    rig.keys([48, 55, 64]).play(0.3);
    let (alone, jobs) = (rig.last().share, rig.live.synth.mapped_bytes());
    rig.remote.set(0, Param::named("osc1.morph").unwrap(), 0.5);
    let worst = rig.worst_backend_load(0.1);
    assert!(alone < 1.0 && worst < 0.9, "{worst:.2} of a period");
    assert!(rig.last().share < 0.8 * alone && rig.live.synth.mapped_bytes() > jobs);
}

#[test]
fn the_newest_note_waits_no_longer_than_a_fade_to_fit() {
    let mut rig = LiveRig::modelled("osc1.kind=off body.kind=gong body.decay=20");
    rig.keys([48]).play(0.1);
    // Now the one gong takes 60% of a period.
    let load = rig.worst_backend_load(0.01);
    rig.condition.clock_ps.store((600.0 / load) as u32, Relaxed);
    rig.play(0.1);
    assert!(rig.keys([49]).worst_backend_load(0.025) < 0.8);
    assert!(
        rig.live
            .synth
            .control
            .parts
            .pool
            .assignments()
            .map(|voice| (voice.note.key, voice.is_new))
            .eq([(49, false)])
    );
}

#[test]
fn with_low_latency_the_gpu_gives_up_the_time_that_the_cpu_stage_takes() {
    let [normal, low] = [Latency::Normal, Latency::Low].map(|latency| {
        let mut rig = LiveRig::modelled_with(latency, "osc1.unison=8192 osc1.detune=20 filter1.kind=ladder");
        rig.keys(40..72).play(0.5);
        (rig.live.synth.backend_time().as_secs_f32() / TIMING.block_s(), rig.last())
    });
    assert_eq!(normal.1.capacity, None);
    assert!(low.1.share < 1.0 && low.1.capacity.unwrap() < 1.0);
    assert!((low.0 / normal.0 - low.1.capacity.unwrap()).abs() < 0.05, "{low:?} and {normal:?}");
    assert!((low.1.load - low.0 - low.1.own_load).abs() < 1e-4);
}
