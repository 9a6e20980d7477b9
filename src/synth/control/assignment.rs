//! The note that a voice is assigned, and its gate. Events change only assignments, which are small. The voice itself is
//! started or updated once a block, so a flood of notes costs little.

use crate::midi::NoteExpression;

/// Voices with a lower gate are stolen first.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Gate {
    Stolen,
    #[default]
    Released,
    /// The key is up, and a pedal holds the note.
    Pedalled,
    Down,
}

/// One key in one part, or one note of an arpeggio.
#[derive(Clone, Copy, Default)]
pub struct Note {
    /// Unique, and higher for a later note.
    pub serial: u64,
    pub port: u8,
    pub channel: u8,
    /// The channel whose pedals and controllers it follows.
    pub home: u8,
    pub key: u8,
    /// From 0 to 1.
    pub velocity: f32,
    /// Tuned and transposed, in semitones, with 69 at 440 Hz.
    pub pitch: f64,
    /// Tuned and not transposed: the share of `pitch` that a change of tuning replaces.
    pub key_pitch: f64,
    /// The share of `pitch` that is from chord memory and the scale lock. It tells one key's notes apart.
    pub interval: i8,
    pub part: usize,
    pub layer: usize,
    /// Notes of one layer that have the same line share one voice.
    pub line: Option<u8>,
    pub is_of_arpeggio: bool,
}

impl Note {
    pub fn transposed_key(&self) -> i32 {
        i32::from(self.key) + (self.pitch - self.key_pitch).round() as i32
    }

    /// Whether a channel's mode messages are meant for it.
    pub fn is_on(&self, channel: u8) -> bool {
        self.channel == channel || self.home == channel
    }
}

/// Where a note's glide starts, in semitones.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum GlideFrom {
    #[default]
    Nowhere,
    /// A key's pitch, which the note's bend adds to.
    Key(f64),
    /// A pitch as it was heard, whatever the note's bend is now.
    Heard(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Assignment {
    pub note: Note,
    pub gate: Gate,
    /// Higher for an assignment that took its note later.
    pub order: u64,
    pub seed: u32,
    /// -1 and 1 in turn, from note to note.
    pub side: f32,
    pub glide_from: GlideFrom,
    /// The glide's time, if it is not the sound's own.
    pub glide_s: Option<f32>,
    /// Its voice's pitch at the end of the last block, with glide and bend.
    pub heard_pitch: Option<f64>,
    /// Its own bend, pressure and timbre, which are updated until the key is up.
    pub expression: NoteExpression,
    pub release_velocity: f32,
    /// Whether it had been released when it was stolen.
    pub was_released: bool,
    /// Whether its voice has yet to start.
    pub is_new: bool,
    /// For how long an overloaded backend has had no capacity for it.
    pub waited_s: f32,
    /// The frames of the coming block at which the key strikes, the note is released, and it starts to fade.
    pub strike_at: Option<usize>,
    pub release_at: Option<usize>,
    pub steal_at: Option<usize>,
    /// The voice's levels at the end of the last block.
    pub envelope_level: f32,
    pub loudness: f32,
}

impl Assignment {
    /// Whether a key or a pedal holds the note. A stolen voice fades out as it was.
    pub fn is_held(&self) -> bool {
        self.gate >= Gate::Pedalled || self.gate == Gate::Stolen && !self.was_released
    }

    /// Lowers the gate, at a frame of the coming block. A gate that is already as low stays as it is.
    pub fn close(&mut self, gate: Gate, frame: usize) {
        if gate < self.gate {
            match gate {
                Gate::Released => self.release_at = Some(frame),
                Gate::Stolen => {
                    (self.steal_at, self.was_released) = (Some(frame), self.gate == Gate::Released)
                }
                Gate::Pedalled | Gate::Down => {}
            }
            self.gate = gate;
        }
    }

    /// Lets a block go by. What was to happen in it happens at the start of the next.
    pub fn wait(&mut self, block_s: f32) {
        (self.strike_at, self.release_at) = (self.strike_at.and(Some(0)), self.release_at.and(Some(0)));
        self.waited_s += block_s;
    }

    pub fn end_block(&mut self, envelope_level: f32, loudness: f32, heard_pitch: f64) {
        (self.is_new, self.strike_at, self.release_at, self.steal_at) = (false, None, None, None);
        (self.envelope_level, self.loudness, self.heard_pitch) =
            (envelope_level, loudness, Some(heard_pitch));
    }
}
