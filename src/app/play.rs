//! `tutti play`: opens the devices, starts the threads and looks after them.

use super::audio_thread::{AudioThread, Pulse};
use super::cli::{EngineOptions, SoundOptions};
use super::say;
use crate::formats::midi_file;
use crate::midi::Sequence;
use crate::platform::audio::{Output, Pcm, Socket, Wish};
use crate::platform::midi_ports::{self, Selection};
use crate::rt::{self, Priority};
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(5);
const REOPEN: Duration = Duration::from_millis(250);
/// With `--once`, a tail that has not ended by now is faded out.
const LONGEST_TAIL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// The ALSA device to play through [default: default]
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
    let song = options.song.as_deref().map(midi_file::read).transpose()?;
    let sound = options.sound.sound()?;
    let (messages, port_changes) = midi_ports::listen(Selection {
        all: options.midi.is_empty(),
        required: options.midi.clone(),
        optional: Vec::new(),
    })?;

    let mut timing = options.engine.timing();
    let name = options.audio.as_deref().unwrap_or("default");
    let wish = Wish {
        rates_hz: vec![timing.rate_hz, 48000, 44100, 96000],
        period_frames: options.engine.period_frames(),
    };
    let pcm = match Pcm::open(name, &wish) {
        Ok(pcm) => Some(pcm),
        Err(error) if options.audio.is_some() => return Err(error),
        Err(error) => {
            say(format_args!(
                "no sound card, so keeping time without one ({error:#}). Plug in a USB interface, or name one from `aplay -L` with --audio"
            ));
            None
        }
    };
    timing.rate_hz = pcm.as_ref().map_or(timing.rate_hz, Pcm::rate_hz);

    let mut machine = options.engine.build(timing, Priority::RealTime)?;
    machine.remote.load(0, &sound)?;
    say(format_args!("playing `{}` on {}", sound.name, machine.backend));
    pcm.iter().for_each(|pcm| say(format_args!("audio: {pcm}")));
    if !rt::may_be_real_time() {
        say("no real-time priority, so other programs can cause dropouts; `tutti doctor` has the remedy");
    }
    rt::lock_memory();

    let missing_since = pcm.is_none().then(Instant::now);
    let (output, socket) = Output::new(timing, pcm);
    let mut card = Card {
        name: name.into(),
        wish: Wish { rates_hz: vec![timing.rate_hz], ..wish },
        socket,
        missing_since,
    };
    let pulse = Arc::new(Pulse::default());
    let song = song.map(|song| Sequence::new(&song, timing.rate()));
    let mut audio =
        AudioThread { synth: machine.synth, output, inputs: vec![messages], song, pulse: pulse.clone() };
    let interrupted = super::catch_interrupts()?;
    let audio = rt::spawn("tutti-audio", Priority::RealTime, move || audio.run())?;

    let mut ended_at = None;
    while !audio.is_finished() {
        std::thread::sleep(TICK);
        machine.remote.tidy();
        card.tend();
        for change in port_changes.try_iter() {
            say(format_args!(
                "MIDI: {} {}",
                change.title,
                if change.connected { "connected" } else { "lost" }
            ));
        }
        let is_over = options.once
            && pulse.song_has_ended.load(Relaxed)
            && (pulse.is_silent.load(Relaxed)
                || ended_at.get_or_insert_with(Instant::now).elapsed() > LONGEST_TAIL);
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

/// Keeps the sound card open, by name.
struct Card {
    name: String,
    wish: Wish,
    socket: Socket,
    /// While there is none: when it was last tried.
    missing_since: Option<Instant>,
}

impl Card {
    fn tend(&mut self) {
        if self.socket.take_failed() {
            say(format_args!("audio device `{}` lost; waiting for it", self.name));
            self.missing_since = Some(Instant::now());
        }
        if self.missing_since.is_some_and(|since| since.elapsed() > REOPEN) {
            self.missing_since = Some(Instant::now());
            if let Ok(pcm) = Pcm::open(&self.name, &self.wish) {
                say(format_args!("audio: {pcm}"));
                self.socket.plug(pcm);
                self.missing_since = None;
            }
        }
    }
}
