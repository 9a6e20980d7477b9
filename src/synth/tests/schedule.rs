//! The mixer's threads and the low latency change when a block is made, and not what is in it.

use crate::dsp::measure::peak;
use crate::param::{Latency, Part};
use crate::rt::Crew;
use crate::synth::Schedule;
use crate::synth::testing::{On, Rig, TIMING, sound};

fn rig(latency: Latency, helpers: usize, assignments: &str) -> Rig {
    let crew = Crew::unpinned(helpers);
    Rig::scheduled(Schedule { latency, crew }, On::Cpu.backend(), TIMING, assignments)
}

#[test]
fn any_number_of_threads_mixes_the_same_samples() {
    const PARTS: [&str; 5] = [
        "filter1.kind=ladder filter1.cutoff=900 filter2.kind=comb filter2.cutoff=300 drive.mix=0.5 reverb.kind=hall",
        "filter1.kind=formant filter2.kind=highpass filter.routing=parallel chorus.mix=0.5 amp.pan_spread=1",
        "body.kind=modes body.drive=0.3 delay.mix=0.3 delay.time=0.05",
        "osc2.kind=swarm osc1.cross.cutoff=1 filter1.kind=lowpass filter1.cutoff=500 phaser.mix=0.5",
        "voices=4 compressor.mix=1",
    ];
    let play = |helpers| {
        let mut rig = rig(Latency::Normal, helpers, "");
        for (part, assignments) in PARTS.iter().enumerate() {
            rig.remote.load(part, &sound(&format!("amp.level=-24 {assignments}"))).unwrap();
            rig.remote.set(part, Part::Channel.of(part), part as f32 + 1.0);
        }
        // More notes than there are voices, so that slots pass from one part to another.
        for note in 0..300 {
            rig.midi_at(0.001 * f64::from(note), &format!("9{} {:x} 60", note % 5, 30 + note / 5));
        }
        let start = rig.stereo(0.35);
        rig.set("filter1.kind", 1.0).set("filter.routing", 1.0);
        let changed = rig.stereo(0.05);
        rig.remote.panic();
        let audio = [start, changed, rig.stereo(0.05)].concat();
        assert_eq!(rig.synth.helper_times().count(), helpers);
        audio
    };
    let alone = play(0);
    assert!(peak(&alone[0]) > 0.01);
    assert!([1, 3, 7].into_iter().all(|helpers| play(helpers) == alone));
}

#[test]
fn low_latency_gives_the_same_samples_a_block_sooner_in_every_room() {
    for room in ["off", "hall", "plate", "convolution", "modes"] {
        let [normal, low] = [Latency::Normal, Latency::Low].map(|latency| {
            let sound = format!("body.kind=plate body.drive=0.3 body.dry=1 filter1.kind=ladder reverb.kind={room} reverb.mix=0.5");
            let mut rig = rig(latency, 0, &sound);
            rig.midi_at(0.011, "90 3c 64").midi_at(0.05, "90 43 50").midi_at(0.1, "80 3c 40");
            (rig.synth.delay_frames(), rig.stereo(0.3))
        });
        assert_eq!(normal.0 - low.0, TIMING.frames);
        assert!(peak(&low.1[0]) > 0.01 && normal.1 == low.1, "{room}");
    }
}
