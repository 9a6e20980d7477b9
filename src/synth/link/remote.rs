//! How another thread steers the synth. Commands go in on one ring. Notices, and sounds that are finished with and
//! must be freed, come back on others.

use super::LAYERS;
use super::inbox::{Command, Inbox, send_whole};
use super::notice::{MOST_NOTICES, Notice};
use super::snapshot::{Snapshot, SnapshotWriter};
use crate::dsp::Timing;
use crate::engine::Materials;
use crate::midi::{Replies, cc};
use crate::param::{Macro, Midi, Param, Part, Scope, Values};
use crate::rt::{self, Receiver, Sender};
use crate::sound::{Learned, PARTS};
use ringbuf::traits::Consumer;

const COMMANDS: usize = 4096;
const BYTES_OUT: usize = 2048;
const MACROS: usize = Macro::SECTION.copies;

pub struct Remote<L> {
    commands: Sender<Command<L>>,
    retired: Receiver<Box<L>>,
    notices: Receiver<Notice>,
    replies: Receiver<u8>,
    snapshots: triple_buffer::Output<Snapshot>,
    midi_out: Sender<u8>,
    unclaimed_midi_out: Option<Receiver<u8>>,
    /// The settings and the parts, as the synth has them.
    known: Values,
    /// What each part's macros last sent, unless something else has moved them since.
    macros_sent: [[Option<u8>; MACROS]; PARTS],
    materials: Materials,
    timing: Timing,
}

pub fn connect<L>(timing: Timing, materials: Materials) -> (Remote<L>, Inbox<L>, SnapshotWriter) {
    let (commands, arriving) = rt::ring(COMMANDS);
    let (retiring, retired) = rt::ring(LAYERS);
    let (notifying, notices) = rt::ring(MOST_NOTICES);
    let (replying, replies) = rt::ring(Replies::MOST_BYTES);
    let (midi_out, to_send) = rt::ring(BYTES_OUT);
    let (writer, snapshots) = SnapshotWriter::new(timing);
    let remote = Remote {
        commands,
        retired,
        notices,
        replies,
        snapshots,
        midi_out,
        unclaimed_midi_out: Some(to_send),
        known: Values::default(),
        macros_sent: Default::default(),
        materials: materials.for_new_synth(timing),
        timing,
    };
    (remote, Inbox { commands: arriving, retired: retiring, notices: notifying, replies: replying }, writer)
}

impl<L> Remote<L> {
    pub fn materials(&self) -> Materials {
        self.materials.clone()
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// Gives a part's new notes another sound. Those that sound finish as they began.
    pub fn install(&mut self, part: usize, layer: Box<L>) {
        self.macros_sent[part] = Default::default();
        self.send(Command::Install(layer));
    }

    /// Gives a part's sound the tables, kinds and other prepared parameters of an edited version of itself. Notes that
    /// sound change over to them, and its other values stay as they are.
    pub fn revise(&mut self, edited: Box<L>) {
        self.send(Command::Revise(edited));
    }

    /// The part takes no new notes.
    pub fn clear(&mut self, part: usize) {
        self.send(Command::Clear { part });
    }

    /// Changes every part's sound and settings. What sounds keeps its old level and place too.
    pub fn install_performance(&mut self, layers: [Option<Box<L>>; PARTS], values: &Values) {
        self.send(Command::Detach);
        for param in Param::all().filter(|param| param.section().scope == Scope::Performance) {
            self.set(0, param, values[param]);
        }
        for (part, layer) in layers.into_iter().enumerate() {
            match layer {
                Some(layer) => self.install(part, layer),
                None => self.clear(part),
            }
        }
    }

    /// Moves any parameter. `part` is ignored unless the parameter belongs to a sound.
    pub fn set(&mut self, part: usize, param: Param, value: f32) {
        self.known.set(param, value);
        self.send(Command::Set { part, param, value });
        if is_macro(param) && self.known.is_on(Midi::SendMacros) {
            let value = (127.0 * self.known[param]).round() as u8;
            if self.macros_sent[part][param.copy()].replace(value) != Some(value) {
                let channel = (self.known[Part::Channel.of(part)] as u8).saturating_sub(1);
                // The ring is full only if there is no port to send through.
                send_whole(
                    &mut self.midi_out,
                    &[0xb0 | channel, cc::MACROS.start + param.copy() as u8, value],
                );
            }
        }
    }

    /// Gives each key its frequency, or silences it. Notes that sound keep their pitch. A change replaces
    /// the tuning that MIDI has set.
    pub fn tune(&mut self, keys_hz: &[Option<f64>; 128]) {
        for (key, hz) in keys_hz.iter().enumerate() {
            let pitch = hz.map(|hz| 69.0 + 12.0 * (hz / 440.0).log2()).filter(|pitch| pitch.is_finite());
            self.send(Command::Tune { key, pitch });
        }
    }

    /// Has a part play the channels whose bits are set, in place of the parts that hear all. With none, it is an
    /// ordinary part again.
    pub fn set_song_channels(&mut self, part: usize, channels: u16) {
        self.send(Command::SongChannels { part, channels });
    }

    /// The master volume, as its pot's travel from 0 to 1.
    pub fn set_volume(&mut self, travel: f32) {
        self.send(Command::Volume(travel));
    }

    /// Ends every note and tail, and lets go of every pedal and wheel.
    pub fn panic(&mut self) {
        self.send(Command::Panic);
    }

    /// Binds the next controller that moves to a part's parameter, and says so in a notice. `None` calls that off.
    pub fn learn(&mut self, target: Option<(usize, Param)>) {
        self.send(Command::Learn(target));
    }

    pub fn set_bindings(&mut self, bindings: &[Learned]) {
        self.send(Command::UnbindAll);
        bindings.iter().for_each(|&binding| self.send(Command::Bind(binding)));
    }

    /// What has happened since the last call. It tidies too, and passes the synth's replies on to the MIDI output.
    pub fn notices(&mut self) -> Vec<Notice> {
        self.tidy();
        send_whole(&mut self.midi_out, &self.replies.pop_iter().collect::<Vec<_>>());
        let notices: Vec<_> = self.notices.pop_iter().collect();
        for notice in &notices {
            if let Notice::Moved { part, param, value } = *notice {
                self.known.set(param, value);
                if is_macro(param) {
                    self.macros_sent[part][param.copy()] = None;
                }
            }
        }
        notices
    }

    pub fn snapshot(&mut self) -> &Snapshot {
        self.snapshots.read()
    }

    /// The bytes for the MIDI output, in whole messages. Only the first caller gets them.
    pub fn take_midi_out(&mut self) -> Option<Receiver<u8>> {
        self.unclaimed_midi_out.take()
    }

    /// Frees the sounds that have died away. To be called now and then.
    pub fn tidy(&mut self) {
        self.retired.clear();
    }

    fn send(&mut self, command: Command<L>) {
        self.tidy();
        rt::send_patiently(&mut self.commands, command);
    }
}

fn is_macro(param: Param) -> bool {
    param.copy() < MACROS && param == Macro::Value.of(param.copy())
}
