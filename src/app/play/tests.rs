//! The panel thread's work, done on the test's thread, beside a real audio thread that holds a note.

mod buffer;
mod late_gpu;

use super::*;
use crate::dsp::Frame;
use crate::editor::Reason;
use crate::engine::Materials;
use crate::engine::plan::Output;
use crate::engine::{Assets, Backend, Capacity, Fault, Plan};
use crate::midi::Message;
use crate::param::{Macro, Pitch};
use crate::sound::{Collection, Item, LoopEdit, Sound};
use crate::synth::{Synth, TransportKey, TransportState};
use crate::ui::{Button, Input, Pot, Request};
use clap::Parser;
use ringbuf::traits::{Consumer, Observer};
use std::path::Path;
use std::time::Instant;

#[derive(Parser)]
struct Words {
    #[command(flatten)]
    options: Options,
}

struct Fixture {
    panel: PanelThread,
    output: rt::Receiver<Frame>,
    audio_status: Arc<AudioStatus>,
    monitor: Option<DeviceMonitor>,
    data: tempfile::TempDir,
}

/// Starting is the main thread's work, and takes a stack of that size.
fn on_a_main_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    std::thread::Builder::new().stack_size(PANEL_STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

fn threads(data: &Path, more_words: &[&str]) -> Threads {
    let words = "play --audio null --backend cpu --threads 1 --sound init --data".split(' ');
    let options = Words::parse_from(words.chain(data.to_str()).chain(more_words.iter().copied())).options;
    assemble(&options, Board::parse("format = 1\nname = 'test'").unwrap()).unwrap()
}

impl Fixture {
    fn new() -> Box<Self> {
        Self::with(&[])
    }

    fn with(more_words: &'static [&str]) -> Box<Self> {
        on_a_main_thread(move || Box::new(Self::start(more_words)))
    }

    fn start(more_words: &[&str]) -> Self {
        let data = tempfile::tempdir().unwrap();
        Self::around(threads(data.path(), more_words), data)
    }

    fn around(Threads { mut audio, panel, monitor, .. }: Threads, data: tempfile::TempDir) -> Self {
        let ((tap, output), audio_status) = (rt::ring(1 << 22), audio.audio_status.clone());
        audio.tap = Some(tap);
        rt::spawn("tutti-audio", Priority::Normal, move || audio.run()).unwrap();
        Self { panel, output, audio_status, monitor: Some(monitor), data }
    }

    fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        loop {
            self.panel.guarded(PanelThread::poll);
            if is_so(self) {
                return;
            }
            assert!(started.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        }
    }

    fn hold_a_note(&mut self) {
        self.panel.connections.front_panel.link.play(Message::NoteOn { channel: 0, key: 69, velocity: 100 });
        self.until("the note", |fixture| fixture.output.pop_iter().any(|frame| frame[0].abs() > 0.05));
    }

    /// Everything since the note began, and a tenth of a second more, has no silent block.
    fn assert_unbroken(&mut self) {
        let mut heard: Vec<_> = self.output.pop_iter().collect();
        let enough = heard.len() + 4800;
        self.until("more audio", |fixture| {
            heard.extend(fixture.output.pop_iter());
            heard.len() > enough
        });
        assert!(heard.chunks_exact(128).all(|block| block.iter().any(|frame| frame[0].abs() > 0.05)));
    }

    fn turn_first_pot(&mut self, to: f32) {
        let (link, pot) = (&self.panel.connections.front_panel.link, Pot::Macro(0));
        link.input(Input::PotFound { pot, position: self.first_macro() });
        link.input(Input::Pot { pot, position: to });
        self.until("the edit", |fixture| (fixture.first_macro() - to).abs() < 1e-3);
    }

    fn first_macro(&self) -> f32 {
        self.panel.editor.get(0, Macro::Value)
    }

    fn hold(&mut self, buttons: &[Button]) {
        let PanelThread { ui, editor, .. } = &mut self.panel;
        for &button in buttons {
            ui.input(Input::Button { button, is_down: true }, editor, Duration::ZERO);
        }
    }

    /// Starts a demo of so many steps, with one note, whose track turns the first macro up. It waits until that is heard.
    fn start_demo(&mut self, steps: u32) {
        let text = format!(
            "name = 'Show'\npart1.sound = 'init'\nchain = [1]\npattern1.track1.steps = {steps}\n\
             pattern1.track1.events = ['0 set macro1.value 1', '0 cc 1 99', '0 note 69 100 480']"
        );
        let show = Item::parse(&text, "", None, &|_| Ok(Sound::default())).unwrap();
        let PanelThread { connections, editor, .. } = &mut self.panel;
        connections.demo.start(show.into_performance().unwrap(), editor).unwrap();
        self.until("the demo", |fixture| fixture.output.pop_iter().any(|frame| frame[0].abs() > 0.05));
    }

    fn is_stopped(&mut self) -> bool {
        self.panel.editor.remote().snapshot().transport.state == TransportState::Stopped
    }

    fn request(&mut self, request: Request) {
        self.panel.serve(request).unwrap();
        self.until("the job", |fixture| {
            fixture.panel.job.is_none() && fixture.panel.editor.storage().is_idle()
        });
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        self.audio_status.closing.store(true, Relaxed);
    }
}

#[test]
fn a_crash_of_the_screen_costs_neither_the_note_nor_the_edit_and_it_comes_back() {
    let mut fixture = Fixture::new();
    fixture.hold_a_note();
    fixture.turn_first_pot(0.5);
    fixture.panel.guarded(|_| panic!("an injected crash"));
    let frozen = fixture.panel.connections.front_panel.frames.newest().frame;
    fixture.until("a new frame", |fixture| {
        fixture.panel.connections.front_panel.frames.newest().frame != frozen
    });
    assert!((fixture.first_macro() - 0.5).abs() < 1e-3);
    fixture.turn_first_pot(0.75);
    fixture.assert_unbroken();
}

#[test]
fn a_job_that_hangs_or_crashes_stops_neither_the_sound_nor_the_knobs_nor_the_next_job() {
    let (mut fixture, stick) = (Fixture::new(), tempfile::tempdir().unwrap());
    fixture.hold_a_note();
    let (let_go, held) = mpsc::channel::<()>();
    fixture.panel.spawn("Backup", move || panic!("an injected crash after {:?}", held.recv())).unwrap();
    fixture.turn_first_pot(0.5);
    assert_eq!(fixture.panel.serve(Request::Doctor).unwrap_err().to_string(), "Backup has not finished yet");
    drop(let_go);
    fixture.until("the crash", |fixture| fixture.panel.job.is_none());
    fixture.request(Request::Export(stick.path().into()));
    assert_eq!(stick.path().read_dir().unwrap().count(), 1);
    fixture.assert_unbroken();
}

#[test]
fn a_backup_restores_on_another_instrument_and_replaces_a_sound_only_when_told_to() {
    let ([mut old, mut new], stick) = ([Fixture::new(), Fixture::new()], tempfile::tempdir().unwrap());
    old.turn_first_pot(0.5);
    ["Both", "Old"].into_iter().for_each(|name| old.panel.editor.save_sound(0, name, "pad").unwrap());
    new.panel.editor.save_sound(0, "Both", "pad").unwrap();
    old.request(Request::Backup(stick.path().into()));
    for (overwrite, kept_value) in [(false, 0.0), (true, 0.5)] {
        new.request(Request::Restore { backup: stick.path().join("tutti-backup-1"), overwrite });
        let library = new.panel.editor.library();
        assert!(library.find(Collection::Sounds, "Old").is_some());
        assert!((library.sound("Both").unwrap().patch.values[Macro::Value] - kept_value).abs() < 1e-3);
    }
}

#[test]
fn the_demo_plays_and_gives_the_players_edits_back_even_after_a_power_cut() {
    let mut fixture = Fixture::new();
    fixture.turn_first_pot(0.5);
    fixture.start_demo(16);
    fixture.panel.editor.flush().unwrap();
    let kept = crate::sound::Library::open(Some(fixture.data.path().into())).last_state().unwrap().unwrap();
    assert_ne!(kept.performance.name, "Show");
    fixture.until("the demo's end", |fixture| !fixture.panel.connections.demo.is_playing());
    fixture.until("the stop", Fixture::is_stopped);
    assert!((fixture.first_macro() - 0.5).abs() < 1e-3 && fixture.panel.editor.is_edited(0));
}

#[test]
fn the_status_reaches_the_screen_and_a_restart_reaches_the_main_thread() {
    let mut fixture = Fixture::new();
    fixture.monitor.as_mut().unwrap().poll();
    fixture.until("the status", |fixture| fixture.panel.ui.status.audio.starts_with("null, "));
    assert!(fixture.panel.ui.status.backend.contains("CPU"));
    fixture.panel.serve(Request::Restart).unwrap();
    fixture.monitor.as_mut().unwrap().poll();
    assert!(fixture.monitor.as_ref().unwrap().wants_restart);
}

#[test]
fn the_panel_ends_when_the_main_thread_hangs_up_and_keeps_the_last_edit() {
    let mut fixture = Fixture::new();
    fixture.turn_first_pot(0.5);
    fixture.monitor = None;
    fixture.until("the panel's end", |fixture| !fixture.panel.is_running);
    fixture.panel.run();
    let kept = crate::sound::Library::open(Some(fixture.data.path().into())).last_state().unwrap().unwrap();
    assert!((kept.performance.parts[0].as_ref().unwrap().patch.values[Macro::Value] - 0.5).abs() < 1e-3);
}

#[test]
fn a_load_its_own_key_stop_and_a_panic_each_end_the_demo_and_the_players_song_is_cued_again() {
    let endings: [fn(&mut PanelThread); 4] = [
        |panel| panel.editor.load_sound(0, Sound::default()).unwrap(),
        |panel| panel.serve(Request::Demo).unwrap(),
        |panel| panel.editor.press(TransportKey::Stop),
        |panel| panel.editor.remote().panic(),
    ];
    for end in endings {
        let mut fixture = Fixture::new();
        let song = fixture.data.path().join("song.mid");
        std::fs::write(&song, b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0\x08\0\x90\x3c\x40\x60\xff\x2f\0")
            .unwrap();
        fixture.panel.editor.cue_song(song.clone());
        fixture.start_demo(1024);
        end(&mut fixture.panel);
        fixture.until("the player's sound", |fixture| {
            !fixture.panel.connections.demo.is_playing() && fixture.is_stopped()
        });
        assert_eq!(fixture.panel.editor.cued_song(), Some(song.as_path()));
    }
}

#[test]
fn the_demo_needs_no_leader_and_its_patterns_are_edited_in_place_of_the_players() {
    let mut fixture = Fixture::with(&["--set", "midi.clock=external"]);
    fixture.panel.editor.edit_loops(vec![LoopEdit::SetChain(vec![4, 5])]).unwrap();
    fixture.start_demo(1024);
    fixture.panel.editor.edit_loops(vec![LoopEdit::SetChain(vec![0, 0])]).unwrap();
    assert_eq!(fixture.panel.editor.performance().loops.chain(), [0, 0]);
    fixture.panel.serve(Request::Demo).unwrap();
    assert_eq!(fixture.panel.editor.performance().loops.chain(), [4, 5]);
    fixture.until("the player's clock", |fixture| fixture.panel.editor.remote().snapshot().follows_clock);
}

#[test]
fn a_sound_chosen_during_the_demo_ends_it_and_is_not_edited_by_it() {
    let mut fixture = Fixture::new();
    fixture.start_demo(1024);
    fixture.panel.editor.load_sound(0, Sound { name: "Mine".into(), ..Sound::default() }).unwrap();
    fixture.until("the sound", |fixture| !fixture.panel.editor.is_loading());
    fixture.until("the stop", Fixture::is_stopped);
    let PanelThread { connections, editor, .. } = &fixture.panel;
    assert!(!connections.demo.is_playing() && editor.performance().title() == "Mine" && !editor.is_edited(0));
}

#[test]
fn a_load_that_fails_during_the_demo_leads_back_to_the_players_edits() {
    let (mut fixture, mut broken) = (Fixture::new(), Sound::default());
    broken.patch.assign("osc1.table=gone.wav").unwrap();
    fixture.turn_first_pot(0.5);
    fixture.start_demo(1024);
    fixture.panel.editor.load_sound(0, broken).unwrap();
    fixture.until("the edit", |fixture| {
        !fixture.panel.editor.is_loading() && (fixture.first_macro() - 0.5).abs() < 1e-3
    });
    assert!(!fixture.panel.editor.is_set_aside_for(Reason::Demo) && fixture.panel.editor.is_edited(0));
}

#[test]
fn a_crash_of_the_screen_during_a_preview_or_a_comparison_costs_no_edit() {
    let mut fixture = Fixture::new();
    fixture.turn_first_pot(0.5);
    let edited = fixture.panel.editor.performance().clone();
    for buttons in [&[Button::Shift, Button::Mod][..], &[Button::Browse]] {
        fixture.hold(buttons);
        if buttons == [Button::Browse] {
            let PanelThread { ui, editor, .. } = &mut fixture.panel;
            // The list stops at its ends, so one of these two leads to another sound.
            for detents in [-1, 2] {
                ui.input(Input::Turn { encoder: 1, detents }, editor, Duration::ZERO);
            }
        }
        assert!(*fixture.panel.editor.performance() != edited);
        fixture.panel.guarded(|_| panic!("an injected crash"));
        fixture.until("the edited sound", |fixture| !fixture.panel.editor.is_loading());
        assert!(*fixture.panel.editor.performance() == edited && fixture.panel.editor.is_edited(0));
    }
}

#[test]
fn a_restore_leaves_the_settings_from_the_command_line_as_they_are() {
    let (mut old, stick) = (Fixture::new(), tempfile::tempdir().unwrap());
    old.panel.editor.set(0, Pitch::Tune, 5.0);
    old.panel.editor.set(0, Pitch::Transpose, 12.0);
    old.request(Request::Backup(stick.path().into()));
    let mut new = Fixture::with(&["--set", "master.tune=7"]);
    new.request(Request::Restore { backup: stick.path().join("tutti-backup-1"), overwrite: true });
    assert_eq!([Pitch::Tune, Pitch::Transpose].map(|param| new.panel.editor.get(0, param)), [7.0, 12.0]);
}

#[test]
fn the_start_the_volume_and_a_panic_do_not_wait_for_a_large_library() {
    on_a_main_thread(|| {
        let scratch = crate::sound::testing::Scratch::new();
        (200..500)
            .for_each(|number| _ = scratch.write(&format!("data/sounds/{number}-pad.toml"), "voices = 2"));
        let mut panel = threads(&scratch.path("data"), &[]).panel;
        let link = &panel.connections.front_panel.link;
        link.input(Input::PotFound { pot: Pot::Volume, position: 0.25 });
        [Button::Shift, Button::Home]
            .into_iter()
            .for_each(|button| link.input(Input::Button { button, is_down: true }));
        panel.take_input();
        assert!(panel.volume.position() == 0.25 && !panel.editor.library().has_read(Collection::Sounds));
    });
}

/// Renders silence, and then panics.
struct CrashingBackend {
    blocks_left: usize,
    silence: Box<Output>,
}

impl Backend for CrashingBackend {
    fn submit(&mut self, _: &Plan) {}

    fn wait(&mut self, _: Instant) -> Result<(), Fault> {
        if self.blocks_left == 0 {
            // A panic allocates, and the trap for that would abort all the tests.
            assert_no_alloc::permit_alloc(|| panic!("an injected crash"));
        }
        self.blocks_left -= 1;
        Ok(())
    }

    fn output(&self) -> &Output {
        &self.silence
    }

    fn elapsed(&self) -> Duration {
        Duration::from_micros(100)
    }

    fn capacity(&self) -> Capacity {
        Capacity::Threads(1)
    }
}

#[test]
fn a_crash_of_the_audio_thread_closes_the_output_and_ends_play_with_an_error() {
    const BLOCKS: usize = 20;
    on_a_main_thread(|| {
        let data = tempfile::tempdir().unwrap();
        let mut threads = threads(data.path(), &[]);
        let (timing, (tap, heard)) = (threads.audio.live.synth().timing(), rt::ring(1 << 16));
        let backend = Box::new(CrashingBackend { blocks_left: BLOCKS, silence: bytemuck::zeroed_box() });
        let (synth, _remote) =
            Synth::new(timing, Default::default(), 1, backend, Materials::new(Assets::default()));
        (threads.audio.live, threads.audio.tap) = (Live::new(synth, None), Some(tap));
        let error = run_threads(threads, false, &AtomicBool::new(false)).unwrap_err();
        assert_eq!(error.to_string(), "the audio thread failed");
        // The tap gets whatever the card gets, and is dropped with it.
        assert!(heard.occupied_len() == BLOCKS * timing.frames && !heard.write_is_held());
    });
}
