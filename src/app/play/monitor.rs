//! The main thread's work while the instrument plays: it keeps the sound card open, gathers the status and decides
//! when to end. It touches neither sounds nor the screen, so a slow disk cannot delay the return of a device.

use super::card::Card;
use super::gpu_watch::GpuWatch;
use super::messages::{Announcer, MonitorCommand, PanelMessage};
use crate::app::audio_thread::AudioStatus;
use crate::engine::Processor;
use crate::platform::audio::PcmSetup;
use crate::platform::midi_ports::{Change, Ports};
use crate::platform::{board, system};
use crate::rt::Interval;
use crate::ui::Status;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);
/// Listing cards and sticks opens devices, and so is done less often.
const SURVEY_INTERVAL: Duration = Duration::from_secs(1);
/// An audio thread that has made no block for this long is not running.
const STALL: Duration = Duration::from_millis(250);
/// With `--once`, a tail that has not ended by now is faded out.
const LONGEST_TAIL: Duration = Duration::from_secs(30);

pub struct DeviceMonitor {
    pub card: Card,
    audio_status: Arc<AudioStatus>,
    ports: Ports,
    commands: mpsc::Receiver<MonitorCommand>,
    announcer: Announcer,
    status: Status,
    /// The audio thread's count of blocks, and when it last rose.
    progress: (u64, Option<Instant>),
    posting: Interval,
    surveying: Interval,
    song_ended_at: Option<Instant>,
    pub gpu: GpuWatch,
    pub wants_restart: bool,
}

impl DeviceMonitor {
    pub fn new(
        card: Card,
        audio_status: Arc<AudioStatus>,
        (backend, processor): (String, Processor),
        gpu: GpuWatch,
        ports: Ports,
        commands: mpsc::Receiver<MonitorCommand>,
        announcer: Announcer,
    ) -> Self {
        Self {
            card,
            audio_status,
            ports,
            commands,
            announcer,
            status: Status { backend, processor: Some(processor), ..Status::default() },
            progress: (0, None),
            posting: Interval::new(STATUS_INTERVAL),
            surveying: Interval::new(SURVEY_INTERVAL),
            song_ended_at: None,
            gpu,
            wants_restart: false,
        }
    }

    /// To be called every few milliseconds.
    pub fn poll(&mut self) {
        for command in self.commands.try_iter() {
            match command {
                MonitorCommand::UseAudioDevice(name) => self.card.choose(name),
                MonitorCommand::UsePeriods(periods) => self.card.set_periods(periods),
                MonitorCommand::UsePairs(pairs) => self.card.set_pairs(pairs),
                MonitorCommand::UsePortSettings(settings) => self.ports.set_switches(settings),
                MonitorCommand::Restart => self.wants_restart = true,
            }
        }
        let blocks = self.audio_status.blocks.load(Relaxed);
        if blocks != self.progress.0 {
            self.progress = (blocks, Some(Instant::now()));
        }
        let is_running = self.progress.1.is_some_and(|at| at.elapsed() < STALL);
        // The outputs are muted before the card's clocks stop, which would thump.
        self.card.poll(
            is_running && !self.audio_status.closing.load(Relaxed),
            self.audio_status.xruns.load(Relaxed),
        );
        // The highest since the last status, for one block alone would make the figure flicker.
        self.status.load = self.status.load.max(self.audio_status.load.load(Relaxed) as f32 / 1000.0);
        self.follow_ports();
        self.gpu.poll(&self.audio_status, &mut self.status, &self.announcer);
        self.wants_restart |= self.gpu.wants_restart();
        if self.surveying.is_due() {
            self.gpu.survey(&mut self.status, &self.announcer);
            self.status.audio_devices =
                board::playback_devices().into_iter().map(|device| device.name).collect();
            self.follow_sticks();
            self.status.temperature_c = board::Locator::default().temperature_c();
        }
        if self.posting.is_due() {
            self.post_status();
            self.status.load = 0.0;
        }
    }

    pub fn backend(&self) -> &str {
        &self.status.backend
    }

    pub fn song_is_over(&mut self) -> bool {
        self.audio_status.song_has_ended.load(Relaxed)
            && (self.audio_status.is_silent.load(Relaxed)
                || self.song_ended_at.get_or_insert_with(Instant::now).elapsed() > LONGEST_TAIL)
    }

    fn follow_ports(&mut self) {
        let dumps: Vec<u8> =
            std::iter::from_fn(|| self.ports.next_dump()).flat_map(|dump| dump.bytes().to_vec()).collect();
        if !dumps.is_empty() {
            self.announcer.post(PanelMessage::Dumps(dumps));
        }
        for change in self.ports.changes() {
            match change {
                Change::Connected(name) => self.announcer.say(format!("MIDI: {name} connected")),
                Change::Lost(name) => self.announcer.warn(format!("MIDI: {name} lost")),
                Change::Ignored(name) => self.announcer.say(format!("MIDI: {name} is switched off")),
                Change::Fault { name, cause } => self.announcer.warn(format!("MIDI: {name}: {cause}")),
                Change::Listed(ports) => self.status.ports = ports,
            }
        }
    }

    fn follow_sticks(&mut self) {
        let faults = system::stick_faults();
        for fault in faults.iter().filter(|fault| !self.status.stick_faults.contains(fault)) {
            self.announcer.warn(fault.clone());
        }
        (self.status.sticks, self.status.stick_faults) = (system::sticks(), faults);
    }

    fn post_status(&mut self) {
        let (status, audio_status, card) = (&mut self.status, &self.audio_status, self.card.setup());
        status.audio = card.map_or_else(|reason| format!("none: {reason}"), ToString::to_string);
        status.pairs = card.map_or(1, PcmSetup::pairs);
        status.thinning = audio_status.share.load(Relaxed).max(1) as f32 / 1000.0;
        status.safe_polyphony =
            Some(audio_status.safe_polyphony.load(Relaxed) as usize).filter(|&voices| voices > 0);
        status.capacity =
            Some(audio_status.capacity.load(Relaxed) as f32 / 1000.0).filter(|&share| share > 0.0);
        status.late_blocks = audio_status.late.load(Relaxed);
        let mut faults: Vec<_> = self.card.faults().cloned().chain(system::storage_warning()).collect();
        faults.extend(system::boot_faults());
        for fault in faults.iter().filter(|fault| !status.panel_faults.contains(fault)) {
            self.announcer.warn(fault.clone());
        }
        status.panel_faults = faults;
        self.announcer.post(PanelMessage::Status {
            status: Box::new(status.clone()),
            has_sound_card: self.card.is_present(),
        });
    }
}
