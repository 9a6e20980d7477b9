//! The panel thread. It owns the editor and the screen, feeds them every panel's input and publishes the frames.
//!
//! After a panic in here the screen starts again at the home page. The sound goes on, and the editor keeps the edits.

use super::buffer_periods;
use super::capture::Recorder;
use super::demo::Demo;
use super::front_panel::FrontPanel;
use super::imports::Imports;
use super::messages::{MonitorCommand, PanelMessage};
use super::requests::Job;
use super::unkept::UnkeptTakes;
use super::volume::MasterVolume;
use crate::app::doctor::StickReporter;
use crate::app::say;
use crate::editor::{Editor, EditorEvent, LibraryRequest, Task};
use crate::midi::Message;
use crate::param::{Audio, Capture, Macro};
use crate::platform::board::Board;
use crate::platform::panel::{self, Event};
use crate::platform::system::Supervisor;
use crate::platform::web::Legend;
use crate::sound::PortSettings;
use crate::ui::{Button, FRAME_INTERVAL, FrameBuffer, Pot, Status, Ui};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};

/// The longest that a program change waits to be seen.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// A sweeping pot sends more moves than any display could show.
const SHORTEST_FRAME: Duration = Duration::from_millis(10);
const EVENTS_PER_POLL: usize = 256;

/// The panel thread's ends of its links to the other threads.
pub struct Connections {
    pub front_panel: FrontPanel,
    pub inbox: mpsc::Receiver<PanelMessage>,
    pub commands: mpsc::Sender<MonitorCommand>,
    pub supervisor: Supervisor,
    pub demo: Demo,
    pub recorder: Recorder,
}

pub struct PanelThread {
    /// Boxed, as each move would copy it on the stack.
    pub(super) editor: Box<Editor>,
    pub(super) ui: Ui,
    pub(super) board: Board,
    pub(super) connections: Connections,
    pub(super) job: Option<Job>,
    /// The writing of a calibration, which gives a line for the screen.
    pub(super) calibrating: Option<Task<String>>,
    pub(super) volume: MasterVolume,
    pub(super) takes: UnkeptTakes,
    imports: Imports,
    stick_report: StickReporter,
    frame: FrameBuffer,
    started: Instant,
    /// This and the next two count from `started`.
    pub(super) now: Duration,
    next_frame: Duration,
    drawn_at: Duration,
    /// By the name of the panel's component.
    faults: BTreeMap<String, String>,
    /// This and the next two are as the main thread was last told.
    audio_device: String,
    periods: usize,
    pairs: usize,
    /// What the MIDI ports were last given.
    port_settings: Option<PortSettings>,
    legend: Legend,
    /// A note-off for each note that the screen is holding.
    auditioned: Vec<Message>,
    has_crashed: bool,
    /// False once the main thread has dropped its announcer.
    pub(super) is_running: bool,
}

impl PanelThread {
    pub fn new(editor: Box<Editor>, board: Board, connections: Connections, rate_hz: u32) -> Self {
        let mut legend = Legend::default();
        (legend.rate_hz, legend.has_sound_card) = (rate_hz, true);
        let mut panel = Self {
            audio_device: editor.settings().text(Audio::Device).into(),
            periods: buffer_periods(editor.settings()),
            pairs: editor.settings().values[Audio::Pairs] as usize,
            editor,
            ui: Ui::default(),
            board,
            connections,
            job: None,
            calibrating: None,
            volume: MasterVolume::default(),
            takes: UnkeptTakes::default(),
            imports: Imports::default(),
            stick_report: StickReporter::default(),
            frame: FrameBuffer::default(),
            started: Instant::now(),
            now: Duration::ZERO,
            next_frame: Duration::ZERO,
            drawn_at: Duration::ZERO,
            faults: BTreeMap::new(),
            port_settings: None,
            legend,
            auditioned: Vec::new(),
            has_crashed: false,
            is_running: true,
        };
        panel.load_calibration();
        panel
    }

    pub fn run(&mut self) {
        self.wait_for_library();
        while self.is_running {
            self.guarded(Self::poll);
        }
        self.volume.store(&mut self.editor);
        self.editor
            .finish_take()
            .into_iter()
            .for_each(|taken| say(taken.unwrap_or_else(|error| format!("{error:#}"))));
        self.editor.flush().unwrap_or_else(|error| say(format_args!("{error:#}")));
        let last = self.connections.recorder.stop().map(|take| take?.trimmed()?.keep(self.editor.library()));
        for kept in self.takes.finish(self.editor.library()).into_iter().chain(last) {
            match kept {
                Ok(name) => say(format_args!("recorded {name}")),
                Err(error) => say(format_args!("recording failed: {error:#}")),
            }
        }
    }

    /// The screen and program changes need the library's lists, but the volume and a panic must act while those are read.
    fn wait_for_library(&mut self) {
        let library = self.editor.library().clone();
        let read = move || {
            library.finish_opening();
            Ok(())
        };
        let mut reading = Task::spawn("tutti-scan", read).detached();
        while self.is_running && reading.try_finish().is_none() {
            self.guarded(Self::take_input);
        }
    }

    pub(super) fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_ok() {
            return;
        }
        // The old screen is in no known state, and may crash again.
        let _ = catch_unwind(AssertUnwindSafe(|| self.ui.back_out(&mut self.editor)));
        let status = std::mem::take(&mut self.ui.status);
        self.ui = Ui::default();
        self.ui.status = status;
        // The old screen may have been holding a note for audition.
        std::mem::take(&mut self.auditioned)
            .into_iter()
            .for_each(|release| self.connections.front_panel.link.play(release));
        // If it is the home page that crashes, program changes are still served between the tries.
        self.next_frame = self.started.elapsed() + Duration::from_millis(250);
        std::thread::sleep(POLL_INTERVAL);
        self.has_crashed = true;
    }

    pub(super) fn take_input(&mut self) {
        let first = self.connections.front_panel.events.recv_timeout(POLL_INTERVAL).ok();
        let events: Vec<_> = first
            .into_iter()
            .chain(self.connections.front_panel.events.try_iter().take(EVENTS_PER_POLL))
            .collect();
        self.read_messages();
        events.into_iter().for_each(|event| self.handle(event));
    }

    pub(super) fn poll(&mut self) {
        self.take_input();
        self.now = self.started.elapsed();
        let editor_events = self.ui.tick(&mut self.editor, self.now);
        for event in &editor_events {
            if let EditorEvent::Error(problem) = event {
                say(problem);
            }
        }
        if std::mem::take(&mut self.has_crashed) {
            self.warn("The screen crashed and has started again. Your edits are safe".into());
        }
        self.imports.follow(&editor_events, &self.editor);
        self.volume.poll(&mut self.editor);
        self.play_auditioned_notes();
        self.serve_requests();
        self.connections.demo.poll(&mut self.editor);
        self.follow_audio_device();
        self.follow_port_settings();
        self.connections.recorder.use_device(self.editor.settings().text(Capture::Device));
        if self.now >= self.next_frame {
            self.draw();
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Input(input, at) => {
                self.volume.follow(input);
                self.next_frame = self.next_frame.min(self.drawn_at + SHORTEST_FRAME);
                // The driver's timestamp is used, or detents that are read together would count as a fast turn.
                self.now = self.now.max(at.saturating_duration_since(self.started));
                self.ui.input(input, &mut self.editor, self.now);
            }
            Event::Health { part, fault: Some(fault) } => {
                say(format_args!("panel: {part}: {fault}"));
                self.ui.warn(format!("{part}: {fault}"));
                self.faults.insert(part, fault);
            }
            Event::Health { part, fault: None } => {
                say(format_args!("panel: {part} works again"));
                self.faults.remove(&part);
            }
            Event::Name(name) => self.ui.type_name(&name, self.now),
            Event::Upload(upload) => self.imports.begin(upload, &mut self.ui, &mut self.editor),
        }
    }

    fn play_auditioned_notes(&mut self) {
        for message in self.ui.take_notes() {
            if let Message::NoteOn { channel, key, .. } | Message::NoteOff { channel, key, .. } = message {
                let release = Message::NoteOff { channel, key, velocity: 64 };
                self.auditioned.retain(|&held| held != release);
                self.auditioned.extend(matches!(message, Message::NoteOn { .. }).then_some(release));
            }
            self.connections.front_panel.link.play(message);
        }
    }

    fn read_messages(&mut self) {
        loop {
            match self
                .connections
                .recorder
                .next_message()
                .map_or_else(|| self.connections.inbox.try_recv(), Ok)
            {
                Ok(PanelMessage::Info(line)) => self.ui.say(line),
                Ok(PanelMessage::Warning(line)) => self.ui.warn(line),
                Ok(PanelMessage::Dumps(bytes)) => {
                    if let Err(error) = self.editor.request(LibraryRequest::ImportDumps(bytes)) {
                        self.warn(format!("{error:#}"));
                    }
                }
                Ok(PanelMessage::Status { status, has_sound_card }) => {
                    self.legend.has_sound_card = has_sound_card;
                    self.set_status(*status);
                }
                Err(end) => break self.is_running = end == TryRecvError::Empty,
            }
        }
        if let Some(line) = self.connections.supervisor.news() {
            say(&line);
            self.ui.warn(line);
        }
    }

    fn set_status(&mut self, mut status: Status) {
        status.panel_faults.extend(self.faults.iter().map(|(part, fault)| format!("{part}: {fault}")));
        self.stick_report.poll(&self.board, &status, self.board.display.is_some() && self.display_works());
        self.legend.backend.clone_from(&status.backend);
        self.ui.status = status;
    }

    fn display_works(&self) -> bool {
        !self.faults.contains_key(panel::DISPLAY)
    }

    fn follow_audio_device(&mut self) {
        let chosen = self.editor.settings().text(Audio::Device);
        if chosen != self.audio_device {
            self.audio_device = chosen.into();
            let _ = self.connections.commands.send(MonitorCommand::UseAudioDevice(chosen.into()));
        }
        let periods = buffer_periods(self.editor.settings());
        if std::mem::replace(&mut self.periods, periods) != periods {
            let _ = self.connections.commands.send(MonitorCommand::UsePeriods(periods));
        }
        let pairs = self.editor.settings().values[Audio::Pairs] as usize;
        if std::mem::replace(&mut self.pairs, pairs) != pairs {
            let _ = self.connections.commands.send(MonitorCommand::UsePairs(pairs));
        }
    }

    fn follow_port_settings(&mut self) {
        let settings = self.editor.port_settings();
        if self.port_settings.as_ref() != Some(settings) {
            self.port_settings = Some(settings.clone());
            let _ = self.connections.commands.send(MonitorCommand::UsePortSettings(settings.clone()));
        }
    }

    fn draw(&mut self) {
        (self.drawn_at, self.next_frame) = (self.now, self.now + FRAME_INTERVAL);
        self.ui.status.job = self
            .job
            .as_ref()
            .map(Job::progress)
            .or_else(|| self.editor.progress().map(|(job, share)| (job.into(), share)));
        self.ui.status.is_recording = self.connections.recorder.is_recording();
        self.ui.status.is_demo_playing = self.connections.demo.is_playing();
        self.ui.draw(&self.editor, &mut self.frame);
        self.connections.front_panel.frames.publish(&self.frame, self.ui.backlight(&self.editor));
        self.publish_legend();
        if self.display_works() {
            self.connections.supervisor.panel_answered();
        }
    }

    fn publish_legend(&mut self) {
        let patch = self.editor.patch(self.ui.part(), Macro::Value);
        for (index, pot) in self.legend.pots[..Pot::MACROS].iter_mut().enumerate() {
            let name = Some(patch.text(Macro::Name.of(index))).filter(|name| !name.is_empty());
            *pot = (
                name.map_or_else(|| format!("Macro {}", index + 1), String::from),
                patch.values[Macro::Value.of(index)],
            );
        }
        self.legend.pots[Pot::Volume.index()] = ("Volume".into(), self.volume.position());
        self.legend.wheel = self.editor.remote().snapshot().wheel;
        self.legend.held =
            Button::ALL.into_iter().filter(|&button| self.ui.holds(button)).map(Button::name).collect();
        self.legend.name = self.ui.name();
        self.connections.front_panel.mirror.set_legend(self.legend.clone());
    }

    /// On the screen and in the log.
    pub(super) fn warn(&mut self, problem: String) {
        say(&problem);
        self.ui.warn(problem);
    }
}
