//! Gives notes their voices: one each, or one for a *line*, the notes of a mono sound or of a channel in mono mode.

use super::PartContext;
use super::portamento::{GlideMemory, SourceKey};
use crate::engine::body::Owner;
use crate::midi::{CHANNELS, track_of};
use crate::param::{KeyPriority, Part, PartOutput, Values, VoiceMode, Voicing};
use crate::synth::control::assignment::{Assignment, Gate, GlideFrom, Note};
use crate::synth::control::pool::Pool;

/// The line of a mono sound. The lines before it are those of channels in mono mode.
const WHOLE_PART: u8 = CHANNELS as u8;
const MOST_HELD: usize = 64;

pub struct VoiceAssigner {
    /// The notes of lines whose keys are down, oldest first.
    held: Vec<Note>,
    glides: GlideMemory,
    side: f32,
}

fn share_a_voice(a: &Note, b: &Note) -> bool {
    a.line.is_some() && (a.layer, a.line) == (b.layer, b.line)
}

impl VoiceAssigner {
    pub fn new() -> Self {
        Self { held: Vec::with_capacity(MOST_HELD), glides: GlideMemory::default(), side: 1.0 }
    }

    pub fn begin_block(&mut self, pool: &Pool) {
        self.glides.follow_voices(pool);
    }

    pub fn start(&mut self, mut note: Note, source: Option<SourceKey>, context: &mut PartContext) {
        context.out.start_note(context.frame, &note, context.layers.performance());
        let values = context.layers[note.layer].values();
        note.line = match values.choice(Voicing::Mode) {
            VoiceMode::Poly => context.channels[note.channel].is_mono.then_some(note.channel),
            VoiceMode::Mono | VoiceMode::Legato => Some(WHOLE_PART),
        };
        if note.line.is_some() {
            if self.held.len() == MOST_HELD {
                self.held.remove(0);
            }
            self.held.push(note);
        }
        if self.foremost(&note, values).is_none_or(|foremost| foremost.serial == note.serial) {
            let seed = context.pool.seeds.for_note(note.part, seeding_channel(&note, values));
            self.play(note, seed, source, context);
        }
    }

    /// A note's key is up. If it has a line's voice, that goes back to another key that is down.
    pub fn close(&mut self, serial: u64, gate: Gate, context: &mut PartContext) {
        context.out.end_note(context.frame, serial);
        self.forget(|note| note.serial == serial);
        let Some(assignment) =
            context.pool.live_assignments().find(|assignment| assignment.note.serial == serial)
        else {
            return;
        };
        let values = context.layers[assignment.note.layer].values();
        match self.foremost(&assignment.note, values).filter(|other| is_heard(other, values)) {
            Some(other) => {
                let seed = context.pool.seeds.for_return(other.part, seeding_channel(&other, values));
                self.play(other, seed, None, context)
            }
            None => assignment.close(gate, context.frame),
        }
    }

    pub fn forget(&mut self, which: impl Fn(&Note) -> bool) {
        self.held.retain(|note| !which(note));
    }

    pub fn notes_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.held.iter_mut()
    }

    /// The key that should sound in a note's line.
    fn foremost(&self, note: &Note, values: &Values) -> Option<Note> {
        let line = self.held.iter().filter(|other| share_a_voice(note, other)).copied();
        match values.choice(Voicing::Priority) {
            KeyPriority::Last => line.max_by_key(|note| note.serial),
            KeyPriority::Low => line.max_by(|a, b| b.pitch.total_cmp(&a.pitch)),
            KeyPriority::High => line.max_by(|a, b| a.pitch.total_cmp(&b.pitch)),
        }
    }

    fn play(&mut self, note: Note, seed: u32, source: Option<SourceKey>, context: &mut PartContext) {
        let (layer, frame) = (&context.layers[note.layer], context.frame);
        // A muted part must not take voices from those that are heard.
        if !is_heard(&note, layer.values()) {
            return;
        }
        let order = context.pool.next_order();
        let (glide_from, glide_s) = self.glides.glide_to(&note, order, source, context);
        self.side = -self.side;
        let struck = Assignment {
            note,
            gate: Gate::Down,
            order,
            seed,
            side: self.side,
            glide_from,
            glide_s,
            expression: context.channels.expression(note.channel, note.key),
            is_new: true,
            strike_at: Some(frame),
            ..Assignment::default()
        };
        let gives_its_voice = |old: &&mut Assignment| match note.line {
            Some(_) => share_a_voice(&note, &old.note),
            None if holds_source(old, &note, source) => true,
            None if (old.note.layer, old.note.line) != (note.layer, None) => false,
            // A voice is there for as long as its body rings.
            None => match layer.body_owner {
                Owner::Key => (old.note.key, old.note.interval) == (note.key, note.interval),
                Owner::Range => true,
                Owner::Note | Owner::Part => false,
            },
        };
        let is_legato = layer.values().choice::<VoiceMode>(Voicing::Mode) == VoiceMode::Legato;
        let Some(old) = context.pool.live_assignments().find(gives_its_voice) else {
            return context.pool.add(struck, layer.values()[Voicing::Voices] as usize, frame);
        };
        *old = hand_over(old, struck, source, is_legato);
    }
}

fn is_heard(note: &Note, values: &Values) -> bool {
    let is_local =
        values.is_on(PartOutput::Local.of(note.part)) || values.outside_channel(note.part).is_none();
    is_local && !values.is_on(Part::Mute.of(note.part))
}

/// A part that hears every channel counts with the first.
fn seeding_channel(note: &Note, values: &Values) -> usize {
    if track_of(note.home).is_some() { note.home } else { values.sending_channel(note.part) }.into()
}

/// Whether a voice is playing the key that CC 84 has named for a note.
fn holds_source(old: &Assignment, note: &Note, source: Option<SourceKey>) -> bool {
    source.is_some_and(|source| {
        old.is_held() && (old.note.layer, old.note.home, old.note.key) == (note.layer, note.home, source.key)
    })
}

/// Gives a voice that has a note another one. `struck` is the new note as it would be on a voice of its own.
fn hand_over(old: &Assignment, struck: Assignment, source: Option<SourceKey>, is_legato: bool) -> Assignment {
    let Some(heard_pitch) = old.heard_pitch else {
        // Its voice has not begun, so there is no pitch in between to glide from.
        return if source.is_some() { struck } else { Assignment { glide_from: old.glide_from, ..struck } };
    };
    let continues_source = holds_source(old, &struck.note, source);
    let starts_elsewhere = struck.glide_from == GlideFrom::Nowhere || source.is_some() && !continues_source;
    let glide_from = if starts_elsewhere { struck.glide_from } else { GlideFrom::Heard(heard_pitch) };
    if continues_source || is_legato && old.gate == Gate::Down {
        let Assignment { note, gate, order, glide_s, expression, .. } = struck;
        let note = Note { velocity: old.note.velocity, ..note };
        Assignment { note, gate, order, glide_from, glide_s, expression, ..*old }
    } else {
        let Assignment { heard_pitch, release_at, envelope_level, loudness, .. } = *old;
        Assignment { is_new: false, glide_from, heard_pitch, release_at, envelope_level, loudness, ..struck }
    }
}
