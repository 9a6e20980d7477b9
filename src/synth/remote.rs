//! How another thread steers the synth: commands go in on one ring, and what is finished with comes back
//! on another to be freed.

use super::layer::{LAYERS, Layer, Layers};
use super::score::Score;
use crate::dsp::Timing;
use crate::param::Param;
use crate::rt::{self, Receiver, Sender};
use crate::sound::{Materials, Sound};
use anyhow::Result;
use ringbuf::traits::{Consumer, Observer, Producer};

const COMMANDS: usize = 4096;

enum Command {
    Load(Box<Layer>),
    Set { part: usize, param: Param, value: f32 },
}

pub struct Remote {
    commands: Sender<Command>,
    retired: Receiver<Box<Layer>>,
    materials: Materials,
    timing: Timing,
}

/// The audio thread's end.
pub struct Inbox {
    commands: Receiver<Command>,
    retired: Sender<Box<Layer>>,
}

pub fn connect(timing: Timing, materials: Materials) -> (Remote, Inbox) {
    let (commands, inbox) = rt::ring(COMMANDS);
    let (retiring, retired) = rt::ring(LAYERS);
    (Remote { commands, retired, materials, timing }, Inbox { commands: inbox, retired: retiring })
}

impl Remote {
    /// Gives a part's new notes another sound. On an error nothing changes.
    pub fn load(&mut self, part: usize, sound: &Sound) -> Result<()> {
        let layer = Layer::prepare(part, sound, &mut self.materials, self.timing)?;
        self.send(Command::Load(layer));
        Ok(())
    }

    /// The same for a sound that was prepared elsewhere, from [`Self::materials`] and [`Self::timing`].
    pub(super) fn install(&mut self, layer: Box<Layer>) {
        self.send(Command::Load(layer));
    }

    pub fn materials(&self) -> Materials {
        self.materials.clone()
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// Moves a parameter of a part's current sound.
    pub fn set(&mut self, part: usize, param: Param, value: f32) {
        self.send(Command::Set { part, param, value });
    }

    /// Frees the sounds that have died away. To be called now and then.
    pub fn tidy(&mut self) {
        self.retired.clear();
    }

    fn send(&mut self, command: Command) {
        self.tidy();
        rt::send_patiently(&mut self.commands, command);
    }
}

impl Inbox {
    /// A sound for which there is no room yet waits, with all that follows it, until a fade has ended.
    pub fn deliver(&mut self, layers: &mut Layers) {
        while self
            .commands
            .first()
            .is_some_and(|command| layers.has_room() || !matches!(command, Command::Load(_)))
        {
            match self.commands.try_pop().expect("it was just seen") {
                Command::Load(layer) => layers.install(layer),
                Command::Set { part, param, value } => {
                    if let Some(current) = layers.current(part) {
                        layers[current].values.set(param, value);
                    }
                }
            }
        }
    }

    /// `unmixed` is the score that the mixer has yet to play.
    pub fn retire(&mut self, layers: &mut Layers, unmixed: &Score) {
        while !self.retired.is_full()
            && let Some(layer) =
                layers.take_finished(|place| unmixed.cues.iter().any(|cue| cue.layer == place))
        {
            let _ = self.retired.try_push(layer);
        }
    }
}
