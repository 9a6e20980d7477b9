mod editing;
mod programs;
mod restarts;

use super::{News, Pace, Rack};
use crate::dsp::measure::Spectrum;
use crate::formats::testing::harmonic_table;
use crate::sound::testing::{Desk, sound};
use crate::sound::{SetList, Shelf, Step};
use crate::synth::remote;
use crate::synth::testing::{Rig, TIMING};
use std::time::{Duration, Instant};

/// A rack with a synth to hear it through.
struct Stage {
    rack: Rack,
    rig: Rig,
}

impl Stage {
    fn new(desk: &Desk, pace: Pace) -> Self {
        let mut rig = Rig::new("");
        let unheard = remote::connect(TIMING, rig.remote.materials()).0;
        let mut rack = Rack::empty(std::mem::replace(&mut rig.remote, unheard), desk.library(), pace);
        // The factory's materials take seconds to make, and only one test needs them.
        rack.standby = Default::default();
        let read = rack.reload_settings();
        rack.report(read);
        rack.resume(Default::default());
        Self { rack, rig }
    }

    /// Tends the rack until it has nothing left to do, and returns its problems.
    fn settle(&mut self) -> Vec<String> {
        let (start, mut news) = (Instant::now(), self.rack.tend());
        while self.rack.is_loading() || !self.rack.standby.is_idle() {
            assert!(start.elapsed() < Duration::from_secs(300));
            std::thread::sleep(Duration::from_millis(2));
            news.extend(self.rack.tend());
        }
        news.into_iter()
            .filter_map(|news| if let News::Problem(problem) = news { Some(problem) } else { None })
            .collect()
    }

    fn midi(&mut self, hex: &str) -> Vec<String> {
        self.rig.midi(hex).listen(0.02);
        self.settle()
    }

    /// Plays note 69, and checks the loudest frequency in it.
    #[track_caller]
    fn assert_plays(&mut self, hz: f64) {
        let audio = self.rig.midi("90 45 64").listen(0.12);
        self.rig.midi("80 45 00").listen(0.05);
        let (found, level_db) = Spectrum::of(&audio[1000..], 48000.0).peak_in(100.0, 5000.0);
        assert!((found - hz).abs() < 0.1 && level_db > -40.0, "{found} Hz at {level_db} dB, not {hz} Hz");
    }
}

/// Programs 128 to 130 are `Two`, `Three` and `Four`, which play that harmonic alone. `Show` has them in order.
fn stocked() -> Desk {
    let desk = Desk::new();
    let (mut library, mut steps) = (desk.library(), Vec::new());
    for (harmonic, name) in (2..).zip(["Two", "Three", "Four"]) {
        let table = desk.write(&format!("stick/{name}.wav"), harmonic_table(harmonic));
        library.save(sound(name, &format!("osc1.table={}", table.display()))).unwrap();
        steps.push(Step { shelf: Shelf::Sounds, name: name.into() });
    }
    library.save_set_list(&SetList { name: "Show".into(), steps }).unwrap();
    desk
}
