//! The audio thread. It owns the synth and the output, and never allocates, locks, logs or calls CUDA.

use crate::dsp::{Frame, Timing};
use crate::engine::plan::MAX_FRAMES;
use crate::midi::{Event, Sequence};
use crate::platform::audio::Output;
use crate::platform::midi_ports::{Stamped, Timed, TimedSender};
use crate::rt::{self, Receiver};
use crate::synth::{GpuState, Health, Live, Sent};
use ringbuf::traits::{Consumer, Producer};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

/// Events past this wait for the next block, so that a flood costs time evenly.
const EVENTS_PER_BLOCK: usize = 512;
const CLOSING_FADE_S: f32 = 0.02;

/// What other threads can see of the audio thread, and tell it.
#[derive(Default)]
pub struct AudioStatus {
    pub blocks: AtomicU64,
    /// Blocks on which the engine itself spent more than their length, or that the GPU did not deliver.
    pub late: AtomicU64,
    /// Times that the output ran dry, whether through the engine or the machine's scheduler.
    pub xruns: AtomicU64,
    /// Jobs that were left out because a block's plan was full.
    pub dropped_jobs: AtomicU64,
    /// The engine's time for the last block and for its worst, in thousandths of a block's length.
    pub load: AtomicU32,
    pub worst_load: AtomicU32,
    /// In thousandths: how much of the unisons asked for is played.
    pub share: AtomicU32,
    /// In thousandths: how much of its usual time low latency leaves the GPU. Otherwise 0.
    pub capacity: AtomicU32,
    /// 0 until a note has been played.
    pub safe_polyphony: AtomicU32,
    /// Whether the CPU has had to take over, and the CUDA error that keeps it so, or 0.
    pub gpu_is_away: AtomicBool,
    pub gpu_error: AtomicU32,
    pub gpu_is_playing: AtomicBool,
    pub song_has_ended: AtomicBool,
    pub is_silent: AtomicBool,
    /// Set from outside: fade out and end.
    pub closing: AtomicBool,
}

pub struct AudioThread {
    pub live: Live,
    pub output: Output,
    /// From the MIDI thread, the panel, or any other live source.
    pub inputs: Vec<Receiver<Stamped>>,
    pub song: Option<Sequence>,
    pub midi_out: Option<TimedSender>,
    pub audio_status: Arc<AudioStatus>,
    /// A copy of the output, for the browser panel. What does not fit is dropped.
    pub tap: Option<rt::Sender<Frame>>,
    /// How each block went, for a benchmark.
    pub log: Option<rt::Sender<Health>>,
}

impl AudioThread {
    pub fn run(&mut self) {
        let timing = self.live.synth().timing();
        let mut window =
            Window { length: Duration::from_secs_f64(timing.frames as f64 / timing.rate()), end: None };
        let mut events = Vec::with_capacity(EVENTS_PER_BLOCK);
        let (block, mut gain) = (&mut [[0.0; 2]; MAX_FRAMES][..timing.frames], 1.0);
        rt::without_allocating(|| {
            while gain > 0.0 {
                let overdue = self.output.wait();
                let wanted_at = Instant::now() - overdue;
                let end = window.advance(wanted_at);
                if self.live.takes_events() {
                    self.gather(end, &mut events);
                }
                let synth = self.live.synth_mut();
                synth.direct_outputs().open(self.output.pairs());
                synth.set_midi_wanted(self.midi_out.as_ref().map(TimedSender::wanted).unwrap_or_default());
                // Half of what the card still has to play is left for the mixing.
                let health =
                    self.live.process(events.drain(..), block, wanted_at + self.output.reserve() / 2);
                self.send_midi(end);
                self.report(health);
                let direct = self.live.synth_mut().direct_outputs();
                if self.audio_status.closing.load(Relaxed) {
                    let from = gain;
                    [&mut *block]
                        .into_iter()
                        .chain(direct.blocks())
                        .for_each(|block| gain = fade(from, timing, block));
                }
                self.output.write([&*block].into_iter().chain(direct.blocks().map(|block| &*block)));
                self.tap.as_mut().map(|tap| tap.push_slice(block));
            }
            self.output.finish();
        });
    }

    /// Collects, in order, the song's next block and what was played in the block's length before `end`.
    fn gather(&mut self, end: Instant, events: &mut Vec<Event>) {
        let timing = self.live.synth().timing();
        let mut insert = |event: Event| {
            events.insert(events.partition_point(|earlier| earlier.frame <= event.frame), event)
        };
        let share = EVENTS_PER_BLOCK / (self.inputs.len() + 1).max(4);
        self.song.iter_mut().flat_map(|song| song.advance(timing.frames)).take(share).for_each(&mut insert);
        for input in &mut self.inputs {
            for _ in 0..share {
                let Some(&Stamped { at, port, message }) = input.first().filter(|stamped| stamped.at < end)
                else {
                    break;
                };
                let frames_ago = ((end - at).as_secs_f64() * timing.rate()) as usize;
                insert(Event { frame: timing.frames.saturating_sub(frames_ago + 1), port, message });
                input.skip(1);
            }
        }
    }

    /// Each message leaves as its frame is heard. `wanted_at` is when the card had space for the block.
    fn send_midi(&mut self, wanted_at: Instant) {
        let (synth, written_heard_at) = (self.live.synth_mut(), wanted_at + self.output.reserve());
        let (delay_frames, rate) = (synth.delay_frames(), synth.timing().rate());
        let timed = synth.take_midi().map(|Sent { frame, kind, source, message }| Timed {
            at: written_heard_at + Duration::from_secs_f64((delay_frames + frame) as f64 / rate),
            kind,
            source,
            message,
        });
        if let Some(out) = &mut self.midi_out {
            out.send(timed);
        }
    }

    fn report(&mut self, health: Health) {
        self.log.as_mut().map(|log| log.try_push(health));
        let (audio_status, load) = (&self.audio_status, health.load);
        audio_status.share.store((health.share * 1000.0) as u32, Relaxed);
        audio_status
            .safe_polyphony
            .store(health.safe_polyphony.map_or(0, |voices| voices.clamp(1, 128) as u32), Relaxed);
        audio_status.capacity.store((health.capacity.unwrap_or(0.0) * 1000.0) as u32, Relaxed);
        audio_status.gpu_is_away.store(health.gpu.is_away(), Relaxed);
        audio_status.gpu_is_playing.store(health.gpu == GpuState::Playing, Relaxed);
        if let GpuState::Failed(code) = health.gpu {
            audio_status.gpu_error.store(code, Relaxed);
        }
        audio_status.blocks.fetch_add(1, Relaxed);
        audio_status.late.fetch_add(u64::from(health.is_late()), Relaxed);
        audio_status.dropped_jobs.fetch_add(health.dropped_jobs as u64, Relaxed);
        audio_status.xruns.store(self.output.xruns(), Relaxed);
        audio_status.load.store((load * 1000.0) as u32, Relaxed);
        audio_status.worst_load.fetch_max((load * 1000.0) as u32, Relaxed);
        audio_status.is_silent.store(self.live.synth().is_silent(), Relaxed);
        audio_status.song_has_ended.store(self.song.as_ref().is_some_and(Sequence::has_ended), Relaxed);
    }
}

/// Takes a block further down the closing fade, and returns the gain that it reaches.
fn fade(mut gain: f32, timing: Timing, block: &mut [Frame]) -> f32 {
    for frame in block {
        gain = (gain - 1.0 / (CLOSING_FADE_S * timing.rate() as f32)).max(0.0);
        *frame = frame.map(|sample| sample * gain);
    }
    gain
}

/// The span of time whose events go into a block. It follows the card's clock but not the jitter of the thread's
/// waking, so that latency is constant.
struct Window {
    length: Duration,
    end: Option<Instant>,
}

impl Window {
    /// `wanted_at` is when the card had space for the block, as seen by a thread that wakes late and never early.
    fn advance(&mut self, wanted_at: Instant) -> Instant {
        let expected = self.end.map_or(wanted_at, |end| end + self.length);
        *self.end.insert(match wanted_at.checked_duration_since(expected) {
            // Up to 0.1%, which is more than any two crystals differ by.
            Some(behind) if behind < 4 * self.length => expected + behind.min(self.length / 1000),
            _ => wanted_at,
        })
    }
}
