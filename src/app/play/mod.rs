//! `tutti play`: opens the devices and starts the threads.
//!
//! | Thread | Owns | If it fails |
//! |---|---|---|
//! | audio | the synth and the output | the process ends, for systemd to restart |
//! | main ([`keeper`]) | the sound card's name, the mute line, the status | the same |
//! | panel | what is loaded, and the screen | it goes back to the home page |
//! | each driver, each browser | its device or socket | it is tried again |

mod card;
mod front;
mod keeper;
mod news;

use super::audio_thread::{AudioThread, Pulse};
use super::cli::{EngineOptions, SoundOptions};
use super::say;
use crate::formats::midi_file;
use crate::midi::Sequence;
use crate::platform::board::Board;
use crate::platform::system::{self, Supervisor};
use crate::platform::web::Address;
use crate::rt::{self, Priority};
use anyhow::{Result, anyhow};
use card::{Card, Choices};
use front::Front;
use keeper::Keeper;
use news::Announcer;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(5);

#[derive(clap::Args)]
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
    /// Play a MIDI file
    #[arg(long, value_name = "FILE.mid")]
    song: Option<PathBuf>,
    /// Exit when the song and its tail end
    #[arg(long, requires = "song")]
    once: bool,
    #[command(flatten)]
    sound: SoundOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let board = Board::load(options.board.as_deref())?;
    let song = options.song.as_deref().map(midi_file::read).transpose()?;
    let (front, played, tap) = Front::new();
    // First, so that the display wakes while the engine is built.
    front.start_drivers(&board)?;
    let url = front.start_web(options.web, &board)?;
    let (messages, port_changes) = front.start_midi(&options.midi, &board)?;

    let ((announcer, news), (_order, orders)) = (Announcer::new(), mpsc::channel());
    let choices = Choices { named: options.audio.clone(), chosen: String::new(), board: board.audio.clone() };
    let engine = &options.engine;
    let (card, output, timing) =
        Card::open(choices, engine.timing(), engine.period_frames(), announcer.clone())?;
    let machine = engine.build(timing, Priority::RealTime)?;
    let mut rack = options.sound.rack(machine.remote, crate::synth::Pace::Live)?;
    rt::lock_memory();

    let pulse = Arc::new(Pulse::default());
    let song = song.map(|song| Sequence::new(&song, timing.rate()));
    let mut audio = AudioThread {
        synth: machine.synth,
        output,
        inputs: vec![messages, played],
        song,
        pulse: pulse.clone(),
        tap: Some(tap),
    };
    let interrupted = super::catch_interrupts()?;
    let audio = rt::spawn("tutti-audio", Priority::RealTime, move || {
        system::claim_audio_core();
        audio.run()
    })?;
    say(format_args!("playing `{}` on {}", rack.performance().title(), machine.backend));
    greet(&card, url.as_deref());

    let watched = pulse.clone();
    let supervisor = Supervisor::start(move || watched.blocks.load(Relaxed))?;
    let mut keeper = Keeper::new(card, pulse.clone(), machine.backend, port_changes, orders, announcer);
    while !audio.is_finished() {
        std::thread::sleep(TICK);
        keeper.tend();
        rack.tend();
        front.events.try_iter().for_each(drop);
        news.try_iter().for_each(drop);
        supervisor.panel_answered();
        let is_over = options.once && keeper.song_is_over() || keeper.wants_restart;
        pulse.closing.fetch_or(is_over || interrupted.load(Relaxed), Relaxed);
    }
    say(format_args!(
        "{} blocks, {} late on the engine's account, {} xruns; the worst took {:.1}% of its time",
        pulse.blocks.load(Relaxed),
        pulse.late.load(Relaxed),
        pulse.xruns.load(Relaxed),
        pulse.worst_load.load(Relaxed) as f32 / 10.0,
    ));
    Ok(audio.join().map_err(|_| anyhow!("the audio thread failed"))??)
}

fn greet(card: &Card, url: Option<&str>) {
    match card.description() {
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
