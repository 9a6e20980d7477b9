//! The parts that a General MIDI song adds to the performance, so that each of its channels can have a sound of its own.
//!
//! Such a part plays its channels in place of the player's parts that hear every channel. It is the song's and not the
//! player's: it goes at the next reset or choice of a sound, and is not in the state that a restart brings back.

use super::document::{Document, Origin};
use crate::param::{Param, Part, Patch};
use crate::sound::{PARTS, Sound};

impl Document {
    pub fn is_song_part(&self, part: usize) -> bool {
        self.song_channels[part] != 0
    }

    /// The part that can play a sound on a channel without changing another channel's: a song's part that has that sound
    /// already, the one that has only this channel, or an empty one.
    pub fn song_part_for(&self, channel: u8, sound: &Sound) -> Option<usize> {
        let has_sound = |&part: &usize| self.is_song_part(part) && self.has_sound_named(part, &sound.name);
        (0..PARTS)
            .find(has_sound)
            .or_else(|| (0..PARTS).find(|&part| self.song_channels[part] == 1 << channel))
            .or_else(|| (0..PARTS).find(|&part| self.sound(part).is_none()))
    }

    /// `part` must be from [`Self::song_part_for`].
    pub fn give_channel_to(&mut self, part: usize, channel: u8, sound: Sound, origin: Origin<Sound>) {
        for other in (0..PARTS).filter(|&other| other != part) {
            if self.song_channels[other] == 1 << channel {
                self.remove_song_part(other);
            }
            self.song_channels[other] &= !(1 << channel);
        }
        if !self.is_song_part(part) {
            self.reset_part_settings(part);
            self.set(part, Part::Channel.of(part), f32::from(channel + 1));
        }
        if !self.has_sound_named(part, &sound.name) {
            self.load_sound(part, Some(sound), origin);
        }
        self.song_channels[part] |= 1 << channel;
    }

    pub fn remove_song_parts(&mut self) {
        for part in 0..PARTS {
            if self.is_song_part(part) {
                self.remove_song_part(part);
            }
        }
    }

    fn remove_song_part(&mut self, part: usize) {
        self.load_sound(part, None, Origin::Library);
        self.reset_part_settings(part);
    }

    fn reset_part_settings(&mut self, part: usize) {
        let defaults = Patch::default();
        for param in Param::all().filter(|param| param.part() == Some(part)) {
            self.performance.patch.copy(param, &defaults);
        }
    }

    fn has_sound_named(&self, part: usize, name: &str) -> bool {
        self.sound(part).is_some_and(|sound| sound.name == name)
    }
}
