//! The panel with a live editor, its threads and its disk, and a synth whose output is heard.

use super::actions;
use crate::editor::{Editor, Mode};
use crate::formats::testing::harmonic_table;
use crate::sound::testing::{Scratch, sound};
use crate::sound::{Collection, LastState, Library, SetList, Step};
use crate::synth::testing::Rig;
use crate::ui::Ui;
use crate::ui::script::Action;
use crate::ui::state::View;
use std::time::{Duration, Instant};

pub struct Instrument {
    pub ui: Ui,
    pub editor: Editor,
    pub rig: Rig,
    pub now: Duration,
}

/// Programs 128 to 130 are `One`, `Two` and `Three`, which play that harmonic alone. `Gig` has them in order. `Low` is
/// `Two` an octave down, and `Split` has `One` up to key 69 and `Three` above it. The last state is `One`.
pub fn stocked_folder() -> Scratch {
    let scratch = Scratch::new();
    let (mut library, mut steps) = (library_in(&scratch), Vec::new());
    for (harmonic, name) in (1..).zip(["One", "Two", "Three"]) {
        let table = scratch.write(&format!("tables/{harmonic}.wav"), harmonic_table(harmonic));
        library.save(sound(name, &format!("osc1.table={}", table.display()))).unwrap();
        steps.push(Step::of(Collection::Sounds, name));
    }
    library.save_set_list(&SetList { name: "Gig".into(), steps }).unwrap();
    for (name, text) in [
        ("Low", "part1.sound = 'Two'\npart1.transpose = -12"),
        ("Split", "part1.sound = 'One'\npart1.high_key = 69\npart2.sound = 'Three'\npart2.low_key = 70"),
    ] {
        let file = scratch.write(&format!("{name}.toml"), format!("name = '{name}'\n{text}"));
        library.save(library.read(&file).unwrap()).unwrap();
    }
    let performance = library.as_performance(Collection::Sounds, "One").unwrap();
    library.save_last_state(&LastState { performance, set_list: None }).unwrap();
    scratch
}

/// As it is on the disk now.
pub fn library_in(scratch: &Scratch) -> Library {
    scratch.library_with_plain_factory(1)
}

impl Instrument {
    /// Where it was switched off.
    pub fn switch_on(scratch: &Scratch) -> Box<Self> {
        let (mut rig, library) = (Rig::new(""), library_in(scratch));
        let remote = std::mem::replace(&mut rig.remote, Rig::new("").remote);
        let mut editor = Editor::empty(remote, library, Mode::Live);
        editor.prefetcher().set_warms_factory(false);
        editor.read_settings().unwrap();
        editor.resume(Default::default());
        let mut instrument = Box::new(Self { ui: Ui::default(), editor, rig, now: Duration::ZERO });
        instrument.settle();
        instrument
    }

    pub fn view(&self) -> View<'_> {
        View { state: &self.ui.state, editor: &self.editor, status: &self.ui.status }
    }

    /// Sends a script's inputs and MIDI at once. No time passes, and the panel is not polled.
    pub fn send(&mut self, script: &str) {
        for action in actions(script) {
            if let Action::Midi(bytes) = &action {
                self.rig.midi(&bytes.iter().map(|byte| format!("{byte:x} ")).collect::<String>());
            }
            action.inputs().into_iter().for_each(|input| self.ui.input(input, &mut self.editor, self.now));
        }
    }

    pub fn poll(&mut self) {
        self.ui.tick(&mut self.editor, self.now);
    }

    /// Plays on until the synth, the editor's threads and the screen have all caught up.
    pub fn settle(&mut self) {
        let start = Instant::now();
        for _ in 0..2 {
            self.rig.listen(0.02);
            self.poll();
            while !self.editor.is_idle() {
                assert!(start.elapsed() < Duration::from_secs(300));
                std::thread::sleep(Duration::from_micros(200));
                self.poll();
            }
        }
    }
}
