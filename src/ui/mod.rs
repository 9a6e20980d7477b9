//! The front panel's behaviour and pictures. It knows no device: [`Input`]s come in and a [`FrameBuffer`] goes out.
//!
//! One of the [`screens`] is open at a time. It gives the encoders their meaning and draws the middle of the frame.
//! The [`gestures`] of the other buttons and the pots are the same everywhere. What is loaded belongs to the
//! [`Editor`], and is read afresh for every frame, so the screen cannot disagree with the sound.

mod audition;
mod chapters;
mod compose;
mod controls;
mod dropped;
mod frame;
mod gestures;
mod header;
mod host;
mod input;
mod learn;
mod list;
mod modulate;
mod narrowing;
mod overlay;
mod paint;
mod pictures;
mod play_in;
mod question;
mod randomise;
mod readout;
mod screens;
pub mod script;
mod state;
mod takeover;
#[cfg(test)]
mod tests;
mod transport;
mod turn;
mod typing;

pub use compose::splash;
pub use dropped::{Destination, Target};
pub use frame::{FrameBuffer, HEIGHT, Region, WIDTH};
pub use host::{PortStatus, ReportLine, Request, Status};
pub use input::{Button, ENCODERS, Input, Pot};

use crate::editor::{Editor, EditorEvent, LoadId, Operation, Reason, clock_time};
use crate::midi::Message;
use crate::param::FileKind;
use crate::param::Panel;
use crate::sound::Collection;
use anyhow::Result;
use gestures::Gestures;
use screens::OpenScreen;
use state::{UiContext, UiState};
use std::time::Duration;

/// The time between frames while nothing is touched. A whole picture takes 28 ms over SPI at 25 MHz.
pub const FRAME_INTERVAL: Duration = Duration::from_millis(40);
/// The share of its brightness that an idle screen keeps.
const DIMMED: f32 = 0.2;

#[derive(Default)]
pub struct Ui {
    /// For the host to keep up to date.
    pub status: Status,
    state: UiState,
    open: OpenScreen,
    gestures: Gestures,
    /// The performance that was loaded at the last tick.
    performance_load: LoadId,
    /// The edited part, as the synth was last told.
    part_in_synth: Option<usize>,
    touched_at: Duration,
    heard_midi_at: Option<Duration>,
    has_warned_of_gpu: bool,
}

impl Ui {
    /// `now` is the time since any start, here and in [`Self::tick`].
    pub fn input(&mut self, input: Input, editor: &mut Editor, now: Duration) {
        (self.state.now, self.touched_at) = (now, now);
        let _shown = self.act(editor, |gestures, open, context| gestures.handle(input, open, context));
    }

    /// Polls the editor and takes a snapshot of the synth, before each frame. Returns the editor's events, once shown.
    pub fn tick(&mut self, editor: &mut Editor, now: Duration) -> Vec<EditorEvent> {
        self.state.now = now;
        self.state.message.take_if(|message| now >= message.until);
        editor.set_time(now);
        let events = editor.poll();
        events.iter().for_each(|event| self.show(event, editor));
        self.leave_emptied_part(editor);
        let _shown = self.act(editor, |_, open, context| {
            events
                .iter()
                .filter(|&event| *event == EditorEvent::ToggleTake)
                .try_for_each(|_| transport::toggle_take(context))?;
            events.iter().try_for_each(|event| open.screen.on_event(event, context))?;
            open.screen.poll(context)
        });
        self.announce_take(editor);
        if self.part_in_synth.replace(self.state.part) != Some(self.state.part) {
            editor.remote().set_edited_part(self.state.part);
        }
        self.state.audition.poll(editor, self.state.part);
        let heard = self.state.live.messages;
        self.state.live.clone_from(editor.remote().snapshot());
        let new_messages = self.state.live.messages.saturating_sub(heard) as usize;
        learn::follow(&mut self.state, editor, new_messages);
        if new_messages > 0 {
            (self.heard_midi_at, self.touched_at) = (Some(now), now);
            if self.gestures.is_modulating() {
                self.state.source =
                    self.state.live.monitor[0].and_then(modulate::picked_by_midi).or(self.state.source);
            }
        }
        if self.status.gpu_failure.is_some() && !std::mem::replace(&mut self.has_warned_of_gpu, true) {
            self.warn("The GPU has failed and the CPU is playing. When you can, restart from Status.");
        }
        events
    }

    fn show(&mut self, event: &EditorEvent, editor: &Editor) {
        match event {
            EditorEvent::Error(problem) => self.warn(problem),
            EditorEvent::Imported(name) => self.say(format!("Imported {name}")),
            EditorEvent::Saved(Collection::Sounds, name) if editor.is_performance_edited() => {
                self.say(format!("Saved {name}. Its performance is still unsaved: save All parts"))
            }
            EditorEvent::Saved(_, name) => self.say(format!("Saved {name}")),
            EditorEvent::Recovered(name) => self.say(format!("{name} is back in the library")),
            EditorEvent::Deleted(name) => self.say(format!("Deleted {name}")),
            EditorEvent::Done(line) => self.say(line),
            EditorEvent::ToggleTake => {}
        }
    }

    fn announce_take(&mut self, editor: &Editor) {
        if let Some(left_s) =
            editor.take_progress().and_then(|take| take.seconds_left).filter(|_| self.state.announces_take)
        {
            self.state.announces_take = false;
            self.say(format!("Recording the output, with room for {}", clock_time(left_s)));
        }
    }

    /// The pages and the pots move to a part with a sound when a new performance has none in the edited one. Only a
    /// part's own page stays with its part.
    fn leave_emptied_part(&mut self, editor: &Editor) {
        let load = editor.document().loads.performance;
        let is_new = std::mem::replace(&mut self.performance_load, load) != load;
        if is_new && editor.sound(self.state.part).is_none() && !self.open.place.is_of_a_part() {
            self.state.part = editor.performance().first_part();
        }
    }

    /// Runs an action as one step of undo, goes where it leads, and shows its error if it fails.
    fn act(
        &mut self,
        editor: &mut Editor,
        action: impl FnOnce(&mut Gestures, &mut OpenScreen, &mut UiContext) -> Result<()>,
    ) -> Result<()> {
        let done = editor.as_one_step(self.state.now, |editor| {
            let context = &mut UiContext { state: &mut self.state, editor, status: &self.status };
            let done = action(&mut self.gestures, &mut self.open, context);
            let gone = context.state.going_to.take().map_or(Ok(()), |place| self.open.go(place, context));
            done.and(gone)
        });
        done.inspect_err(|error| self.warn(format!("{error:#}")))
    }

    /// Leaves the open screen as Home would, before this is dropped.
    pub fn back_out(&mut self, editor: &mut Editor) {
        for ended in
            [editor.apply(Operation::End(Reason::Compare)), editor.apply(Operation::End(Reason::Preview))]
        {
            editor.report(ended);
        }
        let left =
            self.open.screen.leave(&mut UiContext { state: &mut self.state, editor, status: &self.status });
        editor.report(left);
    }

    /// The part whose sound is being edited.
    pub fn part(&self) -> usize {
        self.state.part
    }

    /// Whether a button is down, on any panel.
    pub fn holds(&self, button: Button) -> bool {
        self.gestures.holds(button)
    }

    /// From 0 to 1. Playing keeps the screen awake, as touching it does.
    pub fn backlight(&self, editor: &Editor) -> f32 {
        let settings = &editor.settings().values;
        let (idle_s, dim_after_s) =
            (self.state.now.saturating_sub(self.touched_at).as_secs_f32(), settings[Panel::DimAfter]);
        settings[Panel::Brightness] * if dim_after_s > 0.0 && idle_s > dim_after_s { DIMMED } else { 1.0 }
    }

    /// Notes that the panel plays, for the synth's panel port.
    pub fn take_notes(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.state.audition.outbox)
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.state.requests)
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.state.say(text);
    }

    pub fn warn(&mut self, problem: impl Into<String>) {
        self.state.warn(problem);
    }

    /// If the player presses the key labelled `yes`, the request comes back from [`Self::take_requests`].
    pub fn ask(&mut self, question: impl Into<String>, yes: &str, request: Request) {
        self.state.ask_to(question.into(), yes, request);
    }

    /// Opens lines to scroll through, at the next tick.
    pub fn report(&mut self, title: impl Into<String>, lines: Vec<impl Into<ReportLine>>) {
        let lines = lines.into_iter().map(Into::into).collect();
        self.state.going_to = Some(screens::Place::Report(title.into(), lines));
    }

    /// Lists what a backup would replace, with a key that asks for that.
    pub fn offer_replacing(&mut self, clashes: Vec<String>, request: Request) {
        self.state.going_to = Some(screens::Place::Clashes(clashes, request));
    }

    /// What the recording that was last begun is for.
    pub fn recording_kind(&self) -> FileKind {
        self.state.recording_for.and_then(|(_, param)| param.row().file).unwrap_or(FileKind::Recording)
    }

    /// Gives a new recording in the library to the oscillator or the body that it was made for, if its sound is still loaded.
    pub fn play_recording(&mut self, editor: &mut Editor, name: &str) -> Result<()> {
        self.act(editor, |_, _, context| {
            match context.state.recording_for {
                Some((sound, param)) if context.editor.is_loaded(sound) => {
                    context.editor.apply(Operation::PlayFile(sound, param, name.into(), Vec::new()))?
                }
                _ => context.state.say(format!("Recorded {name}. Choose it as a Source to play it")),
            }
            Ok(())
        })
    }
}
