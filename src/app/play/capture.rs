//! The capturing thread, and recording from the panel.
//!
//! The device is open only while a sound listens or a take is running. If it goes, it is looked for again.

use super::messages::{Announcer, PanelMessage};
use super::take::Take;
use crate::formats::audio_file::LONGEST_RECORDING_S;
use crate::param::FileKind;
use crate::platform::audio::{Capture, Duplex};
use crate::rt::{self, Priority};
use crate::synth::InputSender;
use anyhow::{Context, Result};
use std::sync::Arc;
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};

const IDLE: Duration = Duration::from_millis(20);
const REOPEN: Duration = Duration::from_millis(500);

enum Command {
    UseDevice(String),
    /// Records into this buffer, until it is full.
    Record(Vec<f32>),
    Stop,
}

/// The panel thread's end. The thread ends when it is dropped.
pub struct Recorder {
    commands: mpsc::Sender<Command>,
    takes: mpsc::Receiver<Result<Vec<f32>>>,
    messages: mpsc::Receiver<PanelMessage>,
    device: String,
    rate_hz: u32,
    is_recording: bool,
}

impl Recorder {
    /// `period_frames` is that of the output.
    pub fn start(
        input: InputSender,
        duplex: Arc<Duplex>,
        device: &str,
        rate_hz: u32,
        period_frames: usize,
    ) -> Result<Self> {
        let (announcer, messages) = Announcer::new();
        let ((commands, command_queue), (finished, takes)) = (mpsc::channel(), mpsc::channel());
        let thread = CaptureThread {
            input,
            duplex,
            announcer,
            finished,
            device: device.into(),
            rate_hz,
            period_frames,
            card: None,
            take: None,
            failed_at: None,
        };
        rt::spawn("tutti-capture", Priority::RealTime, move || thread.run(&command_queue))
            .context("cannot start the capturing thread")?;
        Ok(Self { commands, takes, messages, device: device.into(), rate_hz, is_recording: false })
    }

    pub fn use_device(&mut self, device: &str) {
        if device != self.device {
            self.device = device.into();
            let _ = self.commands.send(Command::UseDevice(device.into()));
        }
    }

    pub fn next_message(&self) -> Option<PanelMessage> {
        self.messages.try_recv().ok()
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Starts a take, or asks for the end of the one that is running.
    pub fn toggle(&mut self) -> Result<()> {
        let command = if self.is_recording {
            Command::Stop
        } else {
            Command::Record(Vec::with_capacity(LONGEST_RECORDING_S * self.rate_hz as usize))
        };
        self.commands.send(command).ok().context("The audio input has failed")?;
        self.is_recording = true;
        Ok(())
    }

    /// A take that has been stopped, is full or has lost its device; or why there is none.
    pub fn finished(&mut self) -> Option<Result<Take>> {
        self.takes.try_recv().ok().map(|samples| self.conclude(samples))
    }

    /// Ends the take that is running, if there is one, and waits for it.
    pub fn stop(&mut self) -> Option<Result<Take>> {
        if !self.is_recording {
            return None;
        }
        let _ = self.commands.send(Command::Stop);
        self.takes.recv().ok().map(|samples| self.conclude(samples))
    }

    fn conclude(&mut self, samples: Result<Vec<f32>>) -> Result<Take> {
        self.is_recording = false;
        samples.map(|samples| Take { samples, rate_hz: self.rate_hz, kind: FileKind::Recording })
    }
}

struct CaptureThread {
    input: InputSender,
    duplex: Arc<Duplex>,
    announcer: Announcer,
    finished: mpsc::Sender<Result<Vec<f32>>>,
    device: String,
    rate_hz: u32,
    period_frames: usize,
    card: Option<Capture>,
    take: Option<Vec<f32>>,
    /// Set for as long as a fault lasts, so that it is announced once.
    failed_at: Option<Instant>,
}

impl CaptureThread {
    fn run(mut self, commands: &mpsc::Receiver<Command>) {
        loop {
            match commands.try_recv() {
                Ok(Command::UseDevice(device)) => {
                    self.close();
                    (self.device, self.failed_at) = (device, None);
                }
                Ok(Command::Record(take)) => self.take = Some(take),
                Ok(Command::Stop) => self.finish(),
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {}
            }
            let is_waiting = self.failed_at.is_some_and(|at| at.elapsed() < REOPEN);
            let is_idle = self.take.is_none() && (is_waiting || !self.input.is_wanted());
            if is_idle || self.duplex.output_is_waiting() {
                self.close();
                std::thread::sleep(IDLE);
            } else if let Err(error) = self.listen() {
                self.fail(error);
            }
        }
    }

    fn listen(&mut self) -> Result<()> {
        let card = match &mut self.card {
            Some(card) => card,
            none => none.insert(
                self.duplex.open_input(|| Capture::open(&self.device, self.rate_hz, self.period_frames))?,
            ),
        };
        let burst_frames = card.period_frames() + self.period_frames.max(self.duplex.output_burst_frames());
        let samples = card.read().context("the audio input is lost")?;
        self.input.send(samples, burst_frames);
        if self.failed_at.take().is_some() {
            self.announcer.say("the audio input works again".into());
        }
        if let Some(take) = &mut self.take {
            let space = LONGEST_RECORDING_S * self.rate_hz as usize - take.len();
            take.extend(samples.iter().take(space));
            if space <= samples.len() {
                self.finish();
            }
        }
        Ok(())
    }

    fn close(&mut self) {
        self.card.take().into_iter().for_each(|card| self.duplex.close_input(card));
    }

    fn finish(&mut self) {
        self.take.take().into_iter().for_each(|take| _ = self.finished.send(Ok(take)));
    }

    /// What has been recorded so far is kept.
    fn fail(&mut self, error: anyhow::Error) {
        self.close();
        let is_new = self.failed_at.replace(Instant::now()).is_none();
        if self.take.take_if(|take| take.is_empty()).is_some() {
            let _ = self.finished.send(Err(error));
        } else if is_new {
            self.announcer.warn(format!("{error:#}"));
        }
        self.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_take_that_is_running_at_the_end_is_handed_over_once() {
        let input = crate::synth::input_ring(crate::synth::testing::TIMING).0;
        let mut recorder = Recorder::start(input, Arc::default(), "null", 48000, 128).unwrap();
        recorder.toggle().unwrap();
        assert!(!recorder.stop().unwrap().unwrap().samples.is_empty());
        assert!(recorder.stop().is_none());
    }

    #[test]
    fn a_take_with_no_device_ends_with_the_reason() {
        let input = crate::synth::input_ring(crate::synth::testing::TIMING).0;
        let mut recorder = Recorder::start(input, Arc::default(), "no-such-input", 48000, 128).unwrap();
        recorder.toggle().unwrap();
        let error = recorder.takes.recv_timeout(Duration::from_secs(60)).unwrap().unwrap_err();
        assert!(error.to_string().contains("no-such-input"));
    }
}
