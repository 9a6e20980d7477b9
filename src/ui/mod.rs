//! The front panel's behaviour and pictures. It knows no device: [`Input`]s come in and a [`FrameBuffer`] goes out.
//!
//! One of the [`screens`] is open at a time. It gives the encoders their meaning and draws the middle of the frame.
//! The [`gestures`] of the other buttons and the pots are the same everywhere. What is loaded belongs to the
//! [`Rack`], and is read afresh for every frame, so the screen cannot disagree with the sound.

mod audition;
mod chapters;
mod compose;
mod controls;
mod desk;
mod frame;
mod gestures;
mod header;
mod history;
mod host;
mod input;
mod list;
mod modulate;
mod overlay;
mod paint;
mod pictures;
mod randomise;
mod readout;
mod relevance;
mod screens;
pub mod script;
mod takeover;
#[cfg(test)]
mod tests;
mod turn;

pub use compose::splash;
pub use frame::{FrameBuffer, HEIGHT, Region, WIDTH};
pub use host::{Request, Status};
pub use input::{Button, ENCODERS, Input, Pot};

use crate::midi::Message;
use crate::param::{Osc, OscKind, Panel, Spectral};
use crate::synth::{News, Rack};
use anyhow::Result;
use desk::{Desk, Editor};
use gestures::Hands;
use screens::Open;
use std::path::Path;
use std::time::Duration;

/// The time between frames while nothing is touched. A whole picture takes 28 ms over SPI at 25 MHz.
pub const FRAME_INTERVAL: Duration = Duration::from_millis(40);
/// The share of its brightness that an idle screen keeps.
const DIMMED: f32 = 0.2;

#[derive(Default)]
pub struct Ui {
    /// For the host to keep up to date.
    pub status: Status,
    desk: Desk,
    open: Open,
    hands: Hands,
    touched_at: Duration,
    heard_midi_at: Option<Duration>,
    has_told_of_gpu: bool,
}

impl Ui {
    /// `now` is the time since any start, here and in [`Self::tick`].
    pub fn input(&mut self, input: Input, rack: &mut Rack, now: Duration) {
        (self.desk.now, self.touched_at) = (now, now);
        let _shown = self.act(rack, |hands, open, editor| hands.handle(input, open, editor));
    }

    /// Tends the rack and takes a snapshot of the synth, before each frame. Returns the rack's news, once told.
    pub fn tick(&mut self, rack: &mut Rack, now: Duration) -> Vec<News> {
        self.desk.now = now;
        self.desk.message.take_if(|message| now >= message.until);
        let news = rack.tend();
        news.iter().for_each(|news| self.tell(news));
        screens::switch_on_arrivals(&news, &mut self.desk, rack);
        let _shown = self.act(rack, |_, open, editor| open.screen.tend(editor));
        self.desk.audition.tend(rack, self.desk.part);
        let learned = self.desk.learning.and_then(|(part, param)| rack.binding(part, param));
        if let Some(binding) = learned {
            self.desk.learning = None;
            self.say(format!("CC {} moves {}", binding.control, binding.param.row().label));
        }
        let heard = self.desk.live.messages;
        self.desk.live.clone_from(rack.remote().snapshot());
        if self.desk.live.messages != heard {
            (self.heard_midi_at, self.touched_at) = (Some(now), now);
            if self.hands.is_modulating() {
                self.desk.source =
                    self.desk.live.monitor[0].and_then(modulate::picked_by_midi).or(self.desk.source);
            }
        }
        if self.status.gpu_failure.is_some() && !std::mem::replace(&mut self.has_told_of_gpu, true) {
            self.warn("The GPU has failed and the CPU is playing. When you can, restart from Status.");
        }
        news
    }

    fn tell(&mut self, news: &News) {
        match news {
            News::Problem(problem) => self.warn(problem),
            News::Imported(name) => self.say(format!("Imported {name}")),
        }
    }

    /// Runs an action, goes where it leads, and shows its error if it fails.
    fn act(
        &mut self,
        rack: &mut Rack,
        action: impl FnOnce(&mut Hands, &mut Open, &mut Editor) -> Result<()>,
    ) -> Result<()> {
        let editor = &mut Editor { desk: &mut self.desk, rack, status: &self.status };
        let done = action(&mut self.hands, &mut self.open, editor);
        let gone = editor.desk.going_to.take().map_or(Ok(()), |place| self.open.go(place, editor));
        editor.rack.keep_instead(self.open.screen.set_aside().or(self.hands.set_aside()));
        done.and(gone).inspect_err(|error| self.warn(format!("{error:#}")))
    }

    /// Ends any comparison or preview as Home would, since what they have set aside is kept here alone.
    pub fn back_out(&mut self, rack: &mut Rack) {
        let editor = &mut Editor { desk: &mut self.desk, rack, status: &self.status };
        let screen = &mut self.open.screen;
        for ended in [self.hands.end_comparison(editor), screen.cancel(editor), screen.leave(editor)] {
            editor.rack.report(ended);
        }
    }

    /// The part whose sound is being edited.
    pub fn part(&self) -> usize {
        self.desk.part
    }

    /// From 0 to 1. Playing keeps the screen awake, as touching it does.
    pub fn backlight(&self, rack: &Rack) -> f32 {
        let settings = &rack.settings().values;
        let (idle_s, dim_after_s) =
            (self.desk.now.saturating_sub(self.touched_at).as_secs_f32(), settings[Panel::DimAfter]);
        settings[Panel::Brightness] * if dim_after_s > 0.0 && idle_s > dim_after_s { DIMMED } else { 1.0 }
    }

    /// Notes that the panel plays, for the synth's panel port.
    pub fn take_notes(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.desk.audition.outbox)
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.desk.requests)
    }

    pub fn say(&mut self, news: impl Into<String>) {
        self.desk.say(news);
    }

    pub fn warn(&mut self, problem: impl Into<String>) {
        self.desk.warn(problem);
    }

    /// If the player presses the key labelled `yes`, the request comes back from [`Self::take_requests`].
    pub fn ask(&mut self, question: impl Into<String>, yes: &str, request: Request) {
        self.desk.ask_to(question.into(), yes, request);
    }

    /// Opens lines to scroll through, at the next tick.
    pub fn report(&mut self, title: impl Into<String>, lines: Vec<String>) {
        self.desk.going_to = Some(screens::Place::Report(title.into(), lines));
    }

    /// Gives a new recording in the library to the oscillator that it was made for.
    pub fn play_recording(&mut self, rack: &mut Rack, name: &str) -> Result<()> {
        self.act(rack, |_, _, editor| {
            let osc = editor.desk.recording_for;
            editor.set_text(Spectral::Source.of(osc), name)?;
            editor.set(Osc::Kind.of(osc), OscKind::Spectral as usize as f32)
        })
    }

    /// Imports a file as what it seems to be, as if it had been chosen on a stick.
    pub fn import(&mut self, rack: &mut Rack, path: &Path) -> Result<()> {
        self.act(rack, |_, open, editor| {
            screens::import_dropped(path, open.file_param(editor.view()), editor)
        })
    }
}
