//! The audio thread's end of the [`Remote`](super::Remote).

use super::conductor::Conductor;
use super::layer::{Layer, Layers};
use super::notice::Notice;
use super::score::Score;
use super::volume::Volume;
use crate::param::Param;
use crate::rt::{Receiver, Sender};
use crate::sound::Learned;
use ringbuf::traits::{Consumer, Observer, Producer};

pub enum Command {
    Install(Box<Layer>),
    Clear {
        part: usize,
    },
    /// The sounds that are alive stop following their parts' settings.
    Detach,
    Set {
        part: usize,
        param: Param,
        value: f32,
    },
    Tune {
        key: usize,
        pitch: Option<f64>,
    },
    Volume(f32),
    Panic,
    Learn(Option<(usize, Param)>),
    Bind(Learned),
    UnbindAll,
}

pub struct Inbox {
    commands: Receiver<Command>,
    retired: Sender<Box<Layer>>,
    notices: Sender<Notice>,
}

impl Inbox {
    pub fn new(commands: Receiver<Command>, retired: Sender<Box<Layer>>, notices: Sender<Notice>) -> Self {
        Self { commands, retired, notices }
    }

    /// A sound for which there is no room yet waits, with all that follows it, until a fade has ended.
    pub fn deliver(&mut self, layers: &mut Layers, conductor: &mut Conductor, volume: &mut Volume) {
        // Only those that are there now, or a sender that keeps up would never let the block go on.
        for _ in 0..self.commands.occupied_len() {
            if matches!(self.commands.first(), Some(Command::Install(_))) && !layers.has_room() {
                break;
            }
            match self.commands.try_pop().expect("it was counted") {
                Command::Install(layer) => layers.install(layer),
                Command::Clear { part } => layers.clear(part),
                Command::Detach => layers.detach(),
                Command::Set { part, param, value } => conductor.set(part, param, value, layers),
                Command::Tune { key, pitch } => conductor.parts.pitches[key] = pitch,
                Command::Volume(travel) => volume.set(travel),
                Command::Panic => conductor.panic(),
                Command::Learn(target) => conductor.knobs.learning = target,
                Command::Bind(binding) => conductor.knobs.bind(binding),
                Command::UnbindAll => conductor.knobs.unbind_all(),
            }
        }
    }

    /// Sends back notices and finished sounds. `unmixed` is the score that the mixer has yet to play.
    pub fn reply(&mut self, layers: &mut Layers, conductor: &mut Conductor, unmixed: &Score) {
        conductor.notices.send(&mut self.notices);
        while !self.retired.is_full()
            && let Some(layer) =
                layers.take_finished(|place| unmixed.cues.iter().any(|cue| cue.layer == place))
        {
            let _ = self.retired.try_push(layer);
        }
    }
}
