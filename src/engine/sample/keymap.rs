//! Which zones a note plays: by key, velocity, controllers, chance, round robin and key switch.

use super::load::Instrument;
use crate::dsp::random::{hash, unipolar};
use crate::engine::Surroundings;
use crate::engine::source::Gesture;
use crate::formats::instrument::{Input, Trigger};

/// What a note keeps of the stroke that began it.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub order: u64,
    pub key: u8,
    pub velocity: f32,
    seed: u32,
    /// The last key switch and the last key before it.
    switch: Option<u8>,
    previous_key: Option<u8>,
}

impl Stroke {
    pub fn read(&self, input: Input, note: &Gesture) -> f32 {
        match input {
            Input::Constant(value) => value,
            Input::Key => f32::from(self.key) / 127.0,
            Input::Velocity => self.velocity,
            Input::ReleaseVelocity => note.release_velocity,
            Input::Controller(number, first) => {
                note.channel.and_then(|channel| channel.moved_share(number)).unwrap_or(first)
            }
            Input::Bend => 0.5 + 0.5 * note.bend,
            Input::Pressure => note.pressure,
            Input::Random(dice) => unipolar(hash(hash(self.seed) ^ dice)),
        }
    }
}

/// What one oscillator of a sound remembers from note to note.
pub struct Keymap {
    /// For each zone, how often its keys have been struck.
    turns: Vec<u32>,
    switch: Option<u8>,
    latest: Option<Stroke>,
}

impl Keymap {
    pub fn new(instrument: &Instrument) -> Self {
        Self { turns: vec![0; instrument.zones.len()], switch: instrument.first_switch, latest: None }
    }

    /// Every pitch of a stack asks, and so does a held note after an edit. Only a new stroke moves anything on.
    pub fn strike(&mut self, instrument: &Instrument, note: &Gesture) -> Stroke {
        let Gesture { order, key, velocity, seed, .. } = *note;
        if let Some(same) = self.latest.filter(|latest| latest.order == order) {
            return same;
        }
        let (zones, is_switch) = &instrument.by_key[usize::from(key)];
        let previous_key = self.latest.map(|latest| latest.key);
        if note.strike_at.is_none() {
            return Stroke { order, key, velocity, seed, switch: self.switch, previous_key };
        }
        zones.iter().for_each(|&zone| self.turns[zone as usize] = self.turns[zone as usize].wrapping_add(1));
        self.switch = if *is_switch { Some(key) } else { self.switch };
        *self.latest.insert(Stroke { order, key, velocity, seed, switch: self.switch, previous_key })
    }

    /// The zones that sound now, among those whose trigger `fires`.
    pub fn chosen(
        &self,
        instrument: &Instrument,
        (stroke, note): (&Stroke, &Gesture),
        surroundings: &Surroundings,
        mut fires: impl FnMut(Trigger) -> bool,
    ) -> impl Iterator<Item = usize> {
        let is_held = |key: u8| surroundings.held[usize::from(key)].is_some();
        instrument.by_key[usize::from(stroke.key)].0.iter().map(|&zone| zone as usize).filter(move |&zone| {
            let when = &instrument.zones[zone].when;
            self.turns[zone].wrapping_sub(1) % when.turns == when.turn
                && when.inputs.iter().all(|(input, range)| range.contains(&stroke.read(*input, note)))
                && when
                    .switches
                    .as_ref()
                    .is_none_or(|keys| stroke.switch.is_some_and(|key| keys.contains(&key)))
                && when.previous_key.is_none_or(|key| stroke.previous_key == Some(key))
                && when.key_down.is_none_or(is_held)
                && !when.key_up.is_some_and(is_held)
                && fires(when.trigger)
        })
    }
}
