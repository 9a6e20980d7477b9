//! `tutti play`: opens the devices and starts the threads.
//!
//! | Thread | Owns | If it fails |
//! |---|---|---|
//! | audio | the synth and the output | the process ends, for systemd to restart |
//! | mixing helpers (the synth's) | nothing between two blocks | the audio thread fails |
//! | main ([`monitor`]) | the sound card's name, the mute line, the status | the same |
//! | panel ([`panel_thread`]) | the editor and the screen | it goes back to the home page |
//! | storage (the editor's) | every write to the library | the screen says so |
//! | [`capture`] | the audio input, and a take | the screen says so, and the device is tried again |
//! | MIDI out | the ports' outputs | the screen says so, and the port is tried again |
//! | a recording of the output (the editor's) | its file | the screen says so, and the file is whole so far |
//! | [`gpu_search`] | a GPU that did not open at the start | the CPU plays on |
//! | a job ([`requests`]) | a stick, for a while | the screen says so |
//! | each driver, each browser | its device or socket | it is tried again |

mod capture;
mod card;
mod demo;
mod device_choices;
mod front_panel;
mod gpu_search;
mod gpu_watch;
mod imports;
mod messages;
mod monitor;
mod output_mute;
mod panel_thread;
mod requests;
mod restart;
mod take;
#[cfg(test)]
mod tests;
mod unkept;
mod volume;
mod xruns;

use super::audio_thread::{AudioStatus, AudioThread};
use super::cli::{EngineOptions, LatencyChoice, LaunchChoice, TempoChoice};
use super::sound_options::{SoundOptions, is_setting};
use super::{is_same_file, say};
use crate::editor::Mode;
use crate::midi::Sequence;
use crate::param::{Audio, Capture, Latency, LaunchMode, Patch};
use crate::platform::audio::{Duplex, PcmRequest};
use crate::platform::board::Board;
use crate::platform::system::{self, Supervisor};
use crate::platform::web::Address;
use crate::rt::{self, Priority};
use crate::synth::Live;
use anyhow::{Context, Result, anyhow, ensure};
use capture::Recorder;
use card::Card;
use demo::Demo;
use device_choices::DeviceChoices;
use front_panel::FrontPanel;
use gpu_search::GpuSearch;
use gpu_watch::GpuWatch;
use messages::Announcer;
use monitor::DeviceMonitor;
use panel_thread::{Connections, PanelThread};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(5);
/// A panel thread that is stuck on a disk is given this long to save the state, and then left behind.
const EXIT_SAVE_TIMEOUT: Duration = Duration::from_secs(3);

/// As much as a main thread has. Performances are large values, and an overflow is the one crash that cannot be caught.
const PANEL_STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args, Clone)]
pub struct Options {
    /// A board profile, or the name of a built-in one: desktop, bare-kit, orin-nano-devkit, virtual [default: desktop]
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,
    /// Where the browser panel listens; beyond loopback it needs a token [default: the board's; on a desktop 127.0.0.1:7480]
    #[arg(long, value_name = "ADDRESS:PORT|off")]
    web: Option<Address>,
    /// The ALSA device to play through [default: the one in the settings, or the board's]
    #[arg(long, value_name = "PCM")]
    audio: Option<String>,
    /// An ALSA rawmidi name, or the path of a serial device or FIFO; may be repeated [default: every port]
    #[arg(long, value_name = "PORT")]
    midi: Vec<String>,
    /// Where MIDI goes: an ALSA rawmidi name, or the path of a serial device or FIFO; may be repeated [default: every port]
    #[arg(long, value_name = "PORT")]
    midi_out: Vec<String>,
    /// Record the output until exit
    #[arg(long, value_name = "FILE.wav")]
    record: Option<PathBuf>,
    /// Play a MIDI file
    #[arg(long, value_name = "FILE.mid")]
    song: Option<PathBuf>,
    /// Exit when the song and its tail end
    #[arg(long, requires = "song")]
    once: bool,
    /// Where the tempo comes from
    #[arg(long, default_value = "sound", requires_if("song", "song"))]
    tempo: TempoChoice,
    #[command(flatten)]
    sound: SoundOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

/// What each of the three threads is given.
struct Threads {
    audio: AudioThread,
    panel: PanelThread,
    monitor: DeviceMonitor,
    url: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut options = options.clone();
    restart::forget_first_sound(&mut options);
    rt::prepare_to_lock_memory();
    let threads = assemble(&options, Board::load(options.board.as_deref())?)?;
    let interrupted = super::catch_interrupts()?;
    rt::lock_memory();
    run_threads(threads, options.once, &interrupted)
}

/// Starts the other two threads, and does the main thread's work until the audio thread ends.
fn run_threads(threads: Threads, once: bool, interrupted: &AtomicBool) -> Result<()> {
    let Threads { mut audio, mut panel, mut monitor, url } = threads;
    // Without the page there may be no pot with which to turn a stored volume up again.
    if url.is_some() {
        panel.volume.restore(&mut panel.editor);
    }
    let audio_status = audio.audio_status.clone();
    let audio = rt::spawn("tutti-audio", Priority::RealTime, move || {
        system::audio_core().into_iter().for_each(rt::pin);
        audio.run()
    })?;
    say(format_args!("playing `{}` on {}", panel.editor.performance().title(), monitor.backend()));
    print_startup_notes(&monitor.card, url.as_deref());
    let thread = std::thread::Builder::new().name("tutti-panel".into()).stack_size(PANEL_STACK_BYTES).spawn(
        move || {
            panel.run();
            panel.editor.is_as_started()
        },
    )?;

    while !audio.is_finished() {
        monitor.poll();
        let is_over = once && monitor.song_is_over() || monitor.wants_restart;
        audio_status.closing.fetch_or(is_over || interrupted.load(Relaxed), Relaxed);
        std::thread::sleep(TICK);
    }
    let (wants_restart, ended_at) = (monitor.wants_restart && !interrupted.load(Relaxed), Instant::now());
    // This closes the panel thread's channel, so that it saves the state and ends.
    drop(monitor);
    while !thread.is_finished() && ended_at.elapsed() < EXIT_SAVE_TIMEOUT {
        std::thread::sleep(TICK);
    }
    say(format_args!(
        "{} blocks, {} late on the engine's account, {} xruns; the worst took {:.1}% of its time",
        audio_status.blocks.load(Relaxed),
        audio_status.late.load(Relaxed),
        audio_status.xruns.load(Relaxed),
        audio_status.worst_load.load(Relaxed) as f32 / 10.0,
    ));
    if let dropped @ 1.. = audio_status.dropped_jobs.load(Relaxed) {
        say(format_args!("{dropped} jobs were left out, because too much sounded at once"));
    }
    audio.join().map_err(|_| anyhow!("the audio thread failed"))?;
    let is_as_started = thread.is_finished() && thread.join().unwrap_or(false);
    if wants_restart { restart::begin(url.as_deref(), is_as_started) } else { Ok(()) }
}

fn assemble(options: &Options, board: Board) -> Result<Threads> {
    let (front_panel, played, tap) = FrontPanel::new();
    // First, so that the display wakes and shows the splash while the engine is built.
    front_panel.start_drivers(&board)?;
    let song = options.song.as_deref().map(|path| options.sound.song(path, options.tempo)).transpose()?;
    let url = front_panel.start_web(options.web, &board)?;

    let library = options.sound.lazy_library();
    let port_settings = library.read_settings().unwrap_or_default().ports;
    let (mut ports, messages) =
        front_panel.start_midi(&options.midi, &options.midi_out, &board, port_settings)?;
    let mut settings = library.settings();
    for assignment in options.sound.set.iter().filter(|assignment| is_setting(assignment)) {
        settings.assign(assignment).with_context(|| format!("--set {assignment}"))?;
    }
    let engine = with_settings(&options.engine, &settings);
    let ((announcer, inbox), (commands, command_queue)) = (Announcer::new(), mpsc::channel());
    let chosen = settings.text(Audio::Device).into();
    let choices = DeviceChoices { named: options.audio.clone(), chosen, board: board.audio.clone() };
    let request = PcmRequest {
        periods: buffer_periods(&settings),
        pairs: settings.values[Audio::Pairs] as usize,
        ..PcmRequest::preferring(engine.rate_hz(), engine.period_frames())
    };
    let duplex = Arc::new(Duplex::default());
    let (card, output, timing) =
        Card::open(choices, engine.timing(), request, duplex.clone(), announcer.clone())?;
    let mut machine = engine.build(timing, Priority::RealTime)?;
    let midi_out = machine.remote.take_midi_out().map(|untimed| ports.start_output(untimed)).transpose()?;
    let jack = machine.synth.input.connect(timing);
    let recorder = Recorder::start(
        jack,
        duplex,
        settings.text(Capture::Device),
        timing.rate_hz,
        engine.period_frames(),
    )?;
    let assets = machine.remote.materials().assets().clone();
    let mut editor = options.sound.editor_with(library, machine.remote, Mode::Live).map(Box::new)?;

    let mut live = Live::new(machine.synth, machine.standby);
    let gpu_search =
        machine.gpu_may_come.then(|| GpuSearch::start(engine, assets, live.await_gpu())).transpose()?;

    let (demo, audio_status) = (Demo::default(), Arc::new(AudioStatus::default()));
    let watched = audio_status.clone();
    let supervisor = Supervisor::start(move || watched.blocks.load(Relaxed))?;
    if let Some(path) = &options.record {
        ensure!(
            !options.song.iter().any(|song| is_same_file(song, path)),
            "{}: the recording would replace the song",
            path.display()
        );
        editor.record_to_file(path)?;
    }
    Ok(Threads {
        panel: PanelThread::new(
            editor,
            board,
            Connections { front_panel, inbox, commands, supervisor, demo, recorder },
            timing.rate_hz,
        ),
        monitor: DeviceMonitor::new(
            card,
            audio_status.clone(),
            (machine.backend, machine.processor),
            GpuWatch::new(gpu_search),
            ports,
            command_queue,
            announcer,
        ),
        audio: AudioThread {
            live,
            log: None,
            output,
            inputs: vec![messages, played],
            song: song.map(|song| Sequence::new(&song, timing.rate())),
            midi_out,
            audio_status,
            tap: url.is_some().then_some(tap),
        },
        url,
    })
}

/// The command line's options, and the settings for those that it leaves out.
fn with_settings(engine: &EngineOptions, settings: &Patch) -> EngineOptions {
    let launch = match settings.values.choice(Audio::Launch) {
        LaunchMode::Short => LaunchChoice::Short,
        LaunchMode::Persistent => LaunchChoice::Persistent,
    };
    let latency = match settings.values.choice(Audio::Latency) {
        Latency::Normal => LatencyChoice::Normal,
        Latency::Low => LatencyChoice::Low,
    };
    EngineOptions {
        latency: engine.latency.or(Some(latency)),
        rate: engine.rate.or(settings.typed(Audio::Rate).parse().ok()),
        block: engine.block.or(settings.typed(Audio::Buffer).parse().ok()),
        launch: engine.launch.or(Some(launch)),
        ..engine.clone()
    }
}

fn buffer_periods(settings: &Patch) -> usize {
    settings.typed(Audio::Periods).parse().expect("each choice is a number")
}

fn print_startup_notes(card: &Card, url: Option<&str>) {
    match card.setup() {
        Ok(device) => say(format_args!("audio: {device}")),
        Err(reason) => say(format_args!(
            "no sound card ({reason}), so {}. Plug in a USB interface, or name one from `aplay -L` with --audio",
            if url.is_some() { "the browser panel plays the audio" } else { "keeping time without one" }
        )),
    }
    if !rt::may_be_real_time() {
        say("no real-time priority, so other programs can cause dropouts; `tutti doctor` has the remedy");
    }
    url.into_iter().for_each(|url| say(format_args!("the front panel is at {url}")));
}
