//! Decides where each note glides from and for how long, from the sound's settings and from CC 5, 65 and 84.

use super::PartContext;
use crate::midi::CHANNELS;
use crate::midi::Portamento;
use crate::param::{GlideMode, VoiceMode, Voicing};
use crate::synth::control::assignment::{Gate, GlideFrom, Note};
use crate::synth::control::pool::Pool;

/// For a glide that CC 65 or CC 84 asks for, when neither CC 5 nor the sound gives a time.
const USUAL_GLIDE_S: f32 = 0.2;

/// The key that CC 84 has named for a note to glide from.
#[derive(Clone, Copy)]
pub struct SourceKey {
    pub key: u8,
    /// How far above the note it is tuned.
    pub semitones: f64,
}

#[derive(Clone, Copy)]
struct LastNote {
    /// Its assignment's.
    order: u64,
    pitch: f64,
    heard_pitch: Option<f64>,
}

/// One part's last notes, which are remembered after their voices have ended.
#[derive(Default)]
pub struct GlideMemory {
    of_part: Option<LastNote>,
    by_channel: [Option<LastNote>; CHANNELS],
}

impl GlideMemory {
    /// To be called before each block, to note how far the voices have come.
    pub fn follow_voices(&mut self, pool: &Pool) {
        for assignment in pool.assignments() {
            let lasts = [&mut self.of_part, &mut self.by_channel[usize::from(assignment.note.home)]];
            for last in lasts.into_iter().flatten().filter(|last| last.order == assignment.order) {
                last.heard_pitch = assignment.heard_pitch;
            }
        }
    }

    /// Where a note that is about to be assigned glides from, and its time unless that is the sound's own.
    pub fn glide_to(
        &mut self,
        note: &Note,
        order: u64,
        source: Option<SourceKey>,
        context: &PartContext,
    ) -> (GlideFrom, Option<f32>) {
        let (values, asked) = (context.layers[note.layer].values(), context.channels[note.home].portamento());
        let this = LastNote { order, pitch: note.pitch, heard_pitch: None };
        let (of_part, of_channel) =
            (self.of_part.replace(this), self.by_channel[usize::from(note.home)].replace(this));

        let sound_glides = values[Voicing::Glide] > 0.0;
        let asked_s = asked.time_s.or((!sound_glides).then_some(USUAL_GLIDE_S));
        let time_s = match (source, asked.is_on) {
            (Some(source), _) => return (GlideFrom::Key(note.pitch + source.semitones), asked_s),
            (None, Some(false)) => return (GlideFrom::Nowhere, Some(0.0)),
            (None, Some(true)) => asked_s,
            (None, None) => asked_s.filter(|_| sound_glides),
        };
        let mut keys_down = context.pool.assignments().filter(|other| other.gate == Gate::Down);
        let glides = values.choice::<GlideMode>(Voicing::GlideMode) == GlideMode::Always
            || keys_down.any(|other| other.note.layer == note.layer);
        // A channel with a mode or a portamento of its own is one of a song's several lines, and keeps to itself.
        let keeps_to_channel = values.choice::<VoiceMode>(Voicing::Mode) == VoiceMode::Poly
            && (note.line.is_some() || asked != Portamento::default());
        let is_one_voice = note.line.is_some() || values[Voicing::Voices] == 1.0;
        let from = match if keeps_to_channel { of_channel } else { of_part }.filter(|_| glides) {
            Some(LastNote { heard_pitch: Some(pitch), .. }) if is_one_voice => GlideFrom::Heard(pitch),
            Some(last) => GlideFrom::Key(last.pitch),
            None => GlideFrom::Nowhere,
        };
        (from, time_s)
    }
}
