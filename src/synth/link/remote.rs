//! How another thread steers the synth. Commands go in on one ring. Notices, and sounds that are finished with and
//! must be freed, come back on others.

use super::edits_out::EditsOut;
use super::inbox::{Command, Inbox};
use super::notice::{MOST_NOTICES, Notice};
use super::snapshot::{Snapshot, SnapshotWriter};
use super::{JOURNAL_ENTRIES, JournalEntry, LAYERS, Tap, TransportKey};
use crate::dsp::Timing;
use crate::engine::Materials;
use crate::midi::{Replies, Sequence};
use crate::param::{Param, Part, Scope, Values};
use crate::rt::{self, Receiver, Sender};
use crate::sound::loops::Score;
use crate::sound::{Learned, PARTS};
use ringbuf::traits::Consumer;

const COMMANDS: usize = 4096;
const DISCARDED: usize = 64;

pub struct Remote<L> {
    commands: Sender<Command<L>>,
    retired: Receiver<Box<L>>,
    notices: Receiver<Notice>,
    replies: Receiver<u8>,
    snapshots: triple_buffer::Output<Snapshot>,
    discarded: Receiver<Box<dyn Send>>,
    journal: Receiver<JournalEntry>,
    edits_out: EditsOut,
    unclaimed_midi_out: Option<Receiver<u8>>,
    materials: Materials,
    timing: Timing,
}

pub fn connect<L>(timing: Timing, materials: Materials) -> (Remote<L>, Inbox<L>, SnapshotWriter) {
    let (commands, arriving) = rt::ring(COMMANDS);
    let (retiring, retired) = rt::ring(LAYERS);
    let (notifying, notices) = rt::ring(MOST_NOTICES);
    let (replying, replies) = rt::ring(Replies::MOST_BYTES);
    let (discarding, discarded) = rt::ring(DISCARDED);
    let (writing, journal) = rt::ring(JOURNAL_ENTRIES);
    let (edits_out, to_send) = EditsOut::new();
    let (writer, snapshots) = SnapshotWriter::new(timing);
    let remote = Remote {
        commands,
        retired,
        notices,
        replies,
        snapshots,
        discarded,
        journal,
        edits_out,
        unclaimed_midi_out: Some(to_send),
        materials: materials.for_new_synth(timing),
        timing,
    };
    (
        remote,
        Inbox {
            commands: arriving,
            retired: retiring,
            discarded: discarding,
            journal: writing,
            notices: notifying,
            replies: replying,
        },
        writer,
    )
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
        self.edits_out.note_load(part);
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
        self.note_stored_mutes(values);
        for param in Param::all().filter(|param| param.section().scope == Scope::Performance) {
            self.set_quietly(0, param, values[param]);
        }
        for (part, layer) in layers.into_iter().enumerate() {
            match layer {
                Some(layer) => self.install(part, layer),
                None => self.clear(part),
            }
        }
    }

    /// Says which parts were muted when the performance was stored, which their random seeds depend on.
    pub fn note_stored_mutes(&mut self, stored: &Values) {
        let parts =
            (0..PARTS).fold(0, |parts, part| parts | u16::from(stored.is_on(Part::Mute.of(part))) << part);
        self.send(Command::StoredMutes(parts));
    }

    /// Moves any parameter. `part` is ignored unless the parameter belongs to a sound.
    pub fn set(&mut self, part: usize, param: Param, value: f32) {
        self.send(Command::Set { part, param, value });
        self.edits_out.send(part, param, value);
    }

    /// Sets a parameter without sending that over MIDI, for a change that is no edit.
    pub fn set_quietly(&mut self, part: usize, param: Param, value: f32) {
        self.send(Command::Set { part, param, value });
        self.edits_out.note_moved(part, param, value);
    }

    /// Says that the player has turned a knob, so that the move is recorded.
    pub fn note_move(&mut self, part: usize, param: Param, value: f32) {
        self.send(Command::NoteMove { part, param, value });
    }

    /// The part that every channel plays while `sequencer.keys` is `edited`.
    pub fn set_edited_part(&mut self, part: usize) {
        self.send(Command::EditedPart(part));
    }

    pub fn press(&mut self, key: TransportKey) {
        self.send(Command::Transport(key));
    }

    /// Tracks that are playing go on from where they are.
    pub fn set_score(&mut self, score: Score) {
        self.send(Command::Score(score.into()));
    }

    /// Gives Play a song in place of the tracks, or with `None` takes it away. One that is playing stops.
    pub fn cue(&mut self, song: Option<Sequence>) {
        self.send(Command::Song(song.map(Box::new)));
    }

    /// It gets the main outputs from the next block on, before the volume and the click.
    pub fn set_tap(&mut self, tap: Option<Box<Tap>>) {
        self.send(Command::Tap(tap));
    }

    /// Queues whole messages for the MIDI output. They go after the edits before them, at the pace of [`Self::notices`].
    pub fn send_dump(&mut self, bytes: &[u8]) {
        self.edits_out.queue_dump(bytes);
    }

    /// What has been played since the last call.
    pub fn journal(&mut self) -> Vec<JournalEntry> {
        self.journal.pop_iter().collect()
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
        self.edits_out.pass_on(&self.replies.pop_iter().collect::<Vec<_>>());
        let notices: Vec<_> = self.notices.pop_iter().collect();
        for notice in &notices {
            if let Notice::Moved { part, param, value } = *notice {
                self.edits_out.note_moved(part, param, value);
            }
        }
        notices
    }

    pub fn snapshot(&mut self) -> &Snapshot {
        self.snapshots.read()
    }

    /// The edits, replies and dumps for the MIDI output, in whole messages. Only the first caller gets them.
    pub fn take_midi_out(&mut self) -> Option<Receiver<u8>> {
        self.unclaimed_midi_out.take()
    }

    /// Frees the sounds that have died away. To be called now and then.
    pub fn tidy(&mut self) {
        self.retired.clear();
        self.discarded.clear();
    }

    fn send(&mut self, command: Command<L>) {
        self.tidy();
        rt::send_patiently(&mut self.commands, command);
    }
}
