//! The voices that all parts share, and which is stolen when there are too few.

use super::assignment::{Assignment, Gate};
use super::modulation::{BlockContext, Modulators};
use super::seeds::Seeds;
use super::voice::Voice;
use super::{Layer, Layers};
use crate::engine::Plan;
use crate::engine::body::Owner;
use crate::engine::plan::VOICE_SLOTS;
use crate::midi::Channels;
use crate::sound::PARTS;
use crate::synth::mix::VoiceMix;

/// The most voices that sound at once, not counting stolen ones as they fade.
const POLYPHONY: usize = 128;
/// The newest note usually fits after one fade of 8 ms. After this long it starts anyway.
const LONGEST_WAIT_S: f32 = 0.025;

pub struct Pool {
    /// In no order, each with its slot.
    assignments: Vec<(usize, Assignment)>,
    free_slots: Vec<usize>,
    /// By slot. A voice holds nothing that needs freeing, and stays here until the slot's next one starts.
    voices: Vec<Option<Voice>>,
    /// For each part, how many of its voices the others cannot steal.
    pub reserves: [usize; PARTS],
    pub seeds: Seeds,
    serials: u64,
    notes_assigned: u64,
}

impl Pool {
    pub fn new(seed: u32) -> Self {
        Self {
            assignments: Vec::with_capacity(VOICE_SLOTS),
            free_slots: (0..VOICE_SLOTS).rev().collect(),
            voices: (0..VOICE_SLOTS).map(|_| None).collect(),
            reserves: [0; _],
            seeds: Seeds::new(seed),
            serials: 0,
            notes_assigned: 0,
        }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    /// The `order` of a new [`Assignment`].
    pub fn next_order(&mut self) -> u64 {
        self.notes_assigned += 1;
        self.notes_assigned
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> + Clone {
        self.assignments.iter().map(|(_, assignment)| assignment)
    }

    /// The assignments whose voices have not been stolen.
    pub fn live_assignments(&mut self) -> impl Iterator<Item = &mut Assignment> {
        self.assignments
            .iter_mut()
            .map(|(_, assignment)| assignment)
            .filter(|assignment| assignment.gate != Gate::Stolen)
    }

    /// A layer's newest note, held for as long as any of its notes is.
    pub fn lead(&self, layer: usize) -> Option<Assignment> {
        let mut assignments = self.assignments().filter(|assignment| assignment.note.layer == layer);
        let newest = assignments.clone().max_by_key(|assignment| assignment.order)?;
        let gate = if assignments.any(|assignment| assignment.gate > Gate::Released) {
            Gate::Down
        } else {
            Gate::Released
        };
        Some(Assignment { gate, release_at: None, ..*newest })
    }

    pub fn newest_voice(&self, layer: usize) -> Option<(&Assignment, &Voice)> {
        let started = self
            .assignments
            .iter()
            .filter(|(_, assignment)| assignment.note.layer == layer && !assignment.is_new);
        let (slot, assignment) = started.max_by_key(|(_, assignment)| assignment.order)?;
        Some((assignment, self.voices[*slot].as_ref()?))
    }

    /// Gives a note a voice, stealing voices so that its sound has no more than `limit`.
    pub fn add(&mut self, assignment: Assignment, limit: usize, frame: usize) {
        if limit < POLYPHONY {
            self.steal_down_to(limit - 1, frame, |other| other.note.layer == assignment.note.layer);
        }
        if self.assignments.len() >= POLYPHONY && self.live_assignments().count() >= POLYPHONY {
            self.steal_unreserved(frame, Some(assignment.note.part), |_| true);
        }
        match self.free_slots.pop() {
            Some(slot) => self.assignments.push((slot, assignment)),
            // With every slot taken, the quietest of the fading voices is cut short.
            None => {
                let fading = self
                    .assignments
                    .iter_mut()
                    .map(|(_, assignment)| assignment)
                    .filter(|assignment| assignment.gate == Gate::Stolen);
                *fading
                    .min_by_key(|assignment| assignment.loudness.to_bits())
                    .expect("there are more slots than voices") = assignment;
            }
        }
    }

    /// Fades one voice out, though never the newest. False if there is no other.
    pub fn shed(&mut self) -> bool {
        let newest = self.live_assignments().map(|assignment| assignment.order).max();
        self.steal_unreserved(0, None, |assignment| Some(assignment.order) != newest)
    }

    /// Updates the per-note bend, pressure and timbre of the notes whose keys are down.
    pub fn follow_expression(&mut self, channels: &Channels, which: impl Fn(&Assignment) -> bool) {
        for assignment in
            self.live_assignments().filter(|assignment| assignment.gate == Gate::Down && which(assignment))
        {
            assignment.expression = channels.expression(assignment.note.channel, assignment.note.key);
        }
    }

    pub fn remove_ended(&mut self, layers: &Layers) {
        self.assignments.retain(|(slot, assignment)| {
            let layer = &layers[assignment.note.layer];
            let has_ended = match &self.voices[*slot] {
                Some(voice) if !assignment.is_new => voice.has_ended(assignment, layer),
                _ => assignment.gate == Gate::Stolen,
            } || layer.has_faded();
            self.free_slots.extend(has_ended.then_some(*slot));
            !has_ended
        });
    }

    /// Plans the next block of each of a layer's voices.
    pub fn plan(
        &mut self,
        block: &BlockContext,
        place: usize,
        layer: &mut Layer,
        plan: &mut Plan,
        mixes: &mut Vec<VoiceMix>,
    ) {
        let some_sound = self.assignments().any(|assignment| !assignment.is_new);
        for (slot, assignment) in
            self.assignments.iter_mut().filter(|(_, assignment)| assignment.note.layer == place)
        {
            // A note that the block cannot afford starts with a later one. The newest waits only while others give way.
            let is_newest = assignment.order == self.notes_assigned;
            let may_wait =
                !is_newest || assignment.waited_s < LONGEST_WAIT_S && (some_sound || !mixes.is_empty());
            if assignment.is_new && may_wait && !plan.meter.affords_a_voice() {
                assignment.wait(block.timing.block_s());
                if is_newest {
                    plan.meter.reserve_a_voice();
                }
                continue;
            }
            // Drum pads send the hand that chokes a cymbal as key pressure, long after the key is up.
            if matches!(layer.body_owner, Owner::Key | Owner::Range) && assignment.gate != Gate::Down {
                assignment.expression.pressure =
                    block.channels[assignment.note.channel].key_pressure(assignment.note.key);
            }
            plan.meter.begin_voice(assignment.is_new);
            let voice = match &mut self.voices[*slot] {
                Some(voice) if !assignment.is_new => {
                    layer.modulation.modulate_voice(block, assignment, &mut voice.modulators);
                    voice
                }
                vacant => {
                    let mut modulators = Modulators::default();
                    layer.modulation.modulate_voice(block, assignment, &mut modulators);
                    vacant.insert(Voice::start(assignment, layer, modulators))
                }
            };
            mixes.push(voice.plan(block, *slot, assignment, layer, plan));
            if layer.body_owner == Owner::Part {
                let note = voice.body_note(assignment, layer.values());
                layer.shared_body.add_note(assignment.order, note);
            }
            assignment.end_block(voice.envelope_level(), voice.loudness(), voice.heard_pitch());
            plan.meter.end_voice();
        }
    }

    fn steal_down_to(&mut self, most: usize, frame: usize, among: impl Fn(&Assignment) -> bool) {
        if self.assignments.len() > most {
            for _ in most..self.live_assignments().filter(|assignment| among(assignment)).count() {
                self.steal_one(frame, &among);
            }
        }
    }

    /// Spares the parts that have no more voices than they reserve, unless only those are left. `thief` gets the voice.
    fn steal_unreserved(
        &mut self,
        frame: usize,
        thief: Option<usize>,
        among: impl Fn(&Assignment) -> bool,
    ) -> bool {
        if self.reserves != [0; PARTS] {
            let (mut voices, reserves) = ([0; PARTS], self.reserves);
            self.live_assignments()
                .map(|assignment| assignment.note.part)
                .chain(thief)
                .for_each(|part| voices[part] += 1);
            let can_spare = |part: usize| voices[part] > reserves[part];
            if self.steal_one(frame, |assignment| among(assignment) && can_spare(assignment.note.part)) {
                return true;
            }
        }
        self.steal_one(frame, among)
    }

    /// The quietest released voice goes first, then the oldest that a pedal holds, then the oldest key.
    fn steal_one(&mut self, frame: usize, among: impl Fn(&Assignment) -> bool) -> bool {
        let claim = |assignment: &Assignment| {
            let loudness = if assignment.gate == Gate::Released { assignment.loudness } else { 0.0 };
            // One number compares without branches, which counts when a flood steals for every note.
            (assignment.gate as u128) << 96
                | u128::from(loudness.to_bits()) << 64
                | u128::from(assignment.order)
        };
        let victim = self
            .live_assignments()
            .filter(|assignment| among(assignment))
            .min_by_key(|assignment| claim(assignment));
        victim.map(|assignment| assignment.close(Gate::Stolen, frame)).is_some()
    }
}
