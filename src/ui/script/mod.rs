//! The panel worked by a script, with no devices: a real synth, editor and screen on a clock of their own.
//! `tutti panel`, the manual's pictures, the benchmark and the tests all go through it.

mod action;
mod tour;

pub use action::{Action, parse};
pub use tour::tour;

use super::{FrameBuffer, Input, Pot, Ui};
use crate::editor::Editor;
use crate::midi::{Event, Message, Parser, PortFilter, Switches};
use crate::param::SectionId;
use crate::rt;
use crate::synth::Synth;
use anyhow::Result;
use std::time::{Duration, Instant};

/// Offline, only a GPU that has hung is late.
const GPU_TIMEOUT: Duration = Duration::from_secs(30);
/// The time between ticks of the screen, and how long most actions take.
const TICK: Duration = Duration::from_millis(20);
/// How long a turn takes: long enough that the next is not accelerated.
const TURN_TIME: Duration = Duration::from_millis(100);

/// The sections of kinds that version 0.1 had. It listed their chapters whichever kinds were in use.
const KIND_SECTIONS_OF_0_1: &[SectionId] = {
    use SectionId::*;
    &[Warp, Spectral, Partials, TableFiles, Plate, Pickup, Springs, Impulse, Hall, Convolution]
};

pub struct ScriptRunner {
    pub ui: Ui,
    pub editor: Editor,
    synth: Synth,
    parser: Parser,
    /// The script's MIDI comes from the first port of the status, if there is one.
    filter: PortFilter,
    /// For the next block.
    events: Vec<Event>,
    now: Duration,
    rendered_frames: u64,
}

fn from_port(message: Message) -> Event {
    Event { frame: 0, port: Event::FIRST_DEVICE_PORT, message }
}

impl ScriptRunner {
    /// The macro pots start at their left ends.
    pub fn new(synth: Synth, mut editor: Editor) -> Self {
        let mut ui = Ui::default();
        for pot in (0..Pot::MACROS).map(Pot::Macro) {
            ui.input(Input::PotFound { pot, position: 0.0 }, &mut editor, Duration::ZERO);
        }
        Self {
            ui,
            editor,
            synth,
            parser: Parser::default(),
            filter: PortFilter::new(Switches::USUAL),
            events: Vec::new(),
            now: Duration::ZERO,
            rendered_frames: 0,
        }
    }

    /// Lists the chapters as version 0.1 did, so that a script that counts turns and presses through them still works.
    pub fn fix_chapters(&mut self) {
        self.ui.state.always_listed = KIND_SECTIONS_OF_0_1;
    }

    /// A shot only lets a tick pass: its picture is for the caller to take.
    pub fn perform(&mut self, action: &Action) -> Result<()> {
        self.follow_port_switches();
        if let Action::Midi(bytes) = action {
            let messages = self.parser.parse(bytes.iter().copied());
            self.events.extend(messages.filter_map(|message| self.filter.pass(message)).map(from_port));
        }
        action.inputs().into_iter().for_each(|input| self.input(input));
        self.wait(match action {
            Action::Wait(time) => *time,
            Action::Turn { .. } => TURN_TIME,
            _ => TICK,
        })
    }

    fn follow_port_switches(&mut self) {
        if let Some(port) = self.ui.status.ports.first() {
            let switches = self.editor.port_settings().switches(&port.name, port.defaults);
            self.events.extend(self.filter.set(switches).map(from_port));
        }
    }

    /// With no time passing.
    pub fn input(&mut self, input: Input) {
        self.ui.input(input, &mut self.editor, self.now);
    }

    /// Plays on, and ticks the screen.
    pub fn wait(&mut self, time: Duration) -> Result<()> {
        let (timing, end) = (self.synth.timing(), self.now + time);
        let mut block = vec![[0.0; 2]; timing.frames];
        while self.now < end {
            self.now = end.min(self.now + TICK);
            let notes = self.ui.take_notes().into_iter();
            self.events.extend(notes.map(|message| Event { frame: 0, port: Event::PANEL_PORT, message }));
            while (self.rendered_frames as f64) < self.now.as_secs_f64() * timing.rate() {
                rt::without_allocating(|| {
                    self.synth.process(self.events.drain(..), &mut block, Instant::now() + GPU_TIMEOUT)
                })?;
                self.rendered_frames += timing.frames as u64;
            }
            self.ui.tick(&mut self.editor, self.now);
        }
        Ok(())
    }

    pub fn draw(&self, frame: &mut FrameBuffer) {
        self.ui.draw(&self.editor, frame);
    }
}
