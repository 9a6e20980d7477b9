//! A modelled GPU that is late, stalls or fails.

use super::*;

fn steepest_step(audio: &[f32]) -> f64 {
    peak(&audio.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

#[test]
fn one_late_block_is_a_pause_without_a_click_and_loses_nothing() {
    for &latency in Latency::ALL {
        let (mut rig, mut unbroken) = (
            LiveRig::modelled_with(latency, "osc1.table=sine"),
            LiveRig::modelled_with(latency, "osc1.table=sine"),
        );
        let mut audio = rig.keys([57]).play(0.1);
        rig.condition.fault.store(STALLED, Relaxed);
        audio.extend(rig.play(TIMING.block_s()));
        rig.condition.fault.store(0, Relaxed);
        audio.extend(rig.play(0.1));
        assert_eq!((rig.missing_s(), rig.last().gpu), (0.0, GpuState::Playing));
        let expected = [unbroken.keys([57]).play(0.1), unbroken.play(0.1)].concat();
        assert!(audio[audio.len() - 4000..] == expected[expected.len() - 4000..]);
        assert!(steepest_step(&audio[1000..]) < 1.5 * steepest_step(&expected[1000..]));
    }
}

#[test]
fn held_notes_go_on_on_the_cpu_within_50_ms_and_a_stalled_gpu_comes_back() {
    for &latency in Latency::ALL {
        let mut rig = LiveRig::modelled_with(latency, "osc1.table=sine osc1.unison=8192");
        rig.keys([45, 57, 64, 69, 73, 76]).play(0.05);
        rig.condition.fault.store(STALLED, Relaxed);
        rig.play(0.05);
        println!("the gap is {:.1} ms", 1e3 * rig.missing_s());
        assert!(rig.missing_s() < 0.045 && !rig.last().is_missing && rig.last().gpu == GpuState::Stalled);
        let on_cpu = Spectrum::of(&rig.keys([81]).play(0.3), 48000.0);
        assert!(
            [45.0, 57.0, 64.0, 69.0, 73.0, 76.0, 81.0]
                .iter()
                .all(|&key| on_cpu.db_at(note_to_hz(key)) > -55.0)
        );

        rig.condition.fault.store(0, Relaxed);
        let audio = rig.play(0.6);
        assert_eq!((rig.missing_s(), rig.last().gpu), (0.0, GpuState::Playing));
        assert!(audio.chunks(512).all(|stretch| rms(stretch) > 1e-3));
    }
}

#[test]
fn after_a_sticky_error_the_cpu_plays_on_in_phase_and_the_gpu_is_left_alone() {
    for &latency in Latency::ALL {
        let (mut rig, mut unbroken) = (
            LiveRig::modelled_with(latency, "osc1.unison=7 osc1.detune=9"),
            LiveRig::modelled_with(latency, "osc1.unison=7 osc1.detune=9"),
        );
        rig.keys([60]).play(0.1);
        rig.condition.fault.store(700, Relaxed);
        rig.play(0.1);
        assert!(rig.missing_s() < 0.01);
        rig.condition.fault.store(0, Relaxed);
        unbroken.keys([60]).play(0.1);
        unbroken.play(0.1);
        assert!(error_db(&rig.play(1.0), &unbroken.play(1.0)) < -100.0);
        assert_eq!(rig.last().gpu, GpuState::Failed(700));
    }
}

#[test]
fn a_take_over_under_full_load_is_as_quick_and_stays_finite() {
    for &latency in Latency::ALL {
        let mut rig = LiveRig::modelled_with(latency, HEAVIEST_VOICE);
        rig.keys(40..60).play(0.03);
        rig.condition.fault.store(STALLED, Relaxed);
        rig.play(0.05);
        assert!(!rig.last().is_missing);
        assert!((1e-3..1.0).contains(&peak(&rig.play(0.1))));
    }
}

#[test]
fn a_pause_and_a_take_over_sound_the_same_while_helpers_filter_beside_control() {
    let play = |helpers| {
        let schedule = Schedule { crew: rt::Crew::unpinned(helpers), ..Schedule::default() };
        let mut rig = LiveRig::modelled_on(schedule, "osc1.table=sine filter1.kind=lowpass amp.level=-12");
        rig.keys(60..69);
        let mut audio = Vec::new();
        for (fault, seconds) in [(0, 0.05), (STALLED, TIMING.block_s()), (0, 0.02), (700, 0.03)] {
            rig.condition.fault.store(fault, Relaxed);
            audio.extend(rig.play(seconds));
        }
        assert_eq!(rig.last().gpu, GpuState::Failed(700));
        assert_eq!(rig.live.synth.collect_early(), helpers > 0);
        audio
    };
    let alone = play(0);
    assert!(peak(&alone[alone.len() - 512..]) > 0.01 && play(1) == alone);
}
