mod editing;
mod general_midi;
mod history;
mod programs;
mod restarts;
mod storage;

use super::{Editor, EditorEvent, LibraryRequest, Mode, Operation, Storage, Task};
use crate::dsp::measure::Spectrum;
use crate::formats::testing::harmonic_table;
use crate::param::Param;
use crate::sound::testing::{Scratch, sound};
use crate::sound::{Collection, Library, SetList, Step};
use crate::synth::testing::Rig;
use anyhow::Result;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// An editor with a synth to hear it through.
struct Fixture {
    editor: Editor,
    rig: Rig,
}

impl Fixture {
    fn new(scratch: &Scratch, mode: Mode) -> Self {
        Self::with_library(scratch.library(), mode)
    }

    fn with_library(library: Library, mode: Mode) -> Self {
        let mut rig = Rig::new("");
        let unheard = Rig::new("").remote;
        let mut editor = Editor::empty(std::mem::replace(&mut rig.remote, unheard), library, mode);
        editor.prefetcher().set_warms_factory(false);
        let read = editor.read_settings();
        editor.report(read);
        editor.resume(Default::default());
        Self { editor, rig }
    }

    /// Polls the editor until it has nothing left to do, and returns its problems.
    fn settle(&mut self) -> Vec<String> {
        let (start, mut events) = (Instant::now(), self.editor.poll());
        while !self.editor.is_idle() {
            assert!(start.elapsed() < Duration::from_secs(300));
            std::thread::sleep(Duration::from_millis(2));
            events.extend(self.editor.poll());
        }
        events
            .into_iter()
            .filter_map(|event| if let EditorEvent::Error(problem) = event { Some(problem) } else { None })
            .collect()
    }

    #[track_caller]
    fn does(&mut self, operation: Operation) -> &mut Self {
        self.editor.apply(operation).unwrap();
        assert_eq!(self.settle(), [""; 0]);
        self
    }

    fn recall(&mut self, collection: Collection, name: &str) -> Result<()> {
        self.editor.apply(Operation::Recall(collection, name.into()))
    }

    /// For the first part.
    fn import(&mut self, param: impl Into<Param>, path: &Path) -> Result<()> {
        self.editor.request(LibraryRequest::ImportFile(path.into(), self.editor.selection(0), param.into()))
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

/// Keeps the storage thread busy until the sender is dropped. The task fails if it was kept waiting for a minute, which
/// is what happens when the test's own thread waits for the disk.
pub fn stall(storage: &mut Storage) -> (mpsc::Sender<()>, Task<bool>) {
    let (release, released) = mpsc::channel();
    let wait =
        move || released.recv_timeout(Duration::from_secs(60)) == Err(mpsc::RecvTimeoutError::Disconnected);
    (release, storage.run(move |_| Ok(wait())))
}

/// Programs 128 to 130 are `Two`, `Three` and `Four`, which play that harmonic alone. `Show` has them in order.
fn library_with_set_list() -> Scratch {
    let scratch = Scratch::new();
    let (mut library, mut steps) = (scratch.library(), Vec::new());
    for (harmonic, name) in (2..).zip(["Two", "Three", "Four"]) {
        let table = scratch.write(&format!("stick/{name}.wav"), harmonic_table(harmonic));
        library.save(sound(name, &format!("osc1.table={}", table.display()))).unwrap();
        steps.push(Step::of(Collection::Sounds, name));
    }
    library.save_set_list(&SetList { name: "Show".into(), steps }).unwrap();
    scratch
}
