//! The end of each voice: its filtered oscillators through its amp, and its body, panned onto its layer's bus.
//!
//! Packs of voices are shared among the threads, and each voice is left in a block of its own. A bus adds those in the
//! plan's order, so the audio is the same whichever thread made them.

use super::filters::{FilterRouting, Member, PACK, VoiceFilters, filter_pack};
use super::plan::{MixPlan, VoiceMix};
use crate::dsp::filter::LANES;
use crate::dsp::ramp::Line;
use crate::dsp::units::pan_gains;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{BODY_SLOTS, MAX_FRAMES, Output, Stereo};
use crate::rt::Crew;
use crate::synth::link::LAYERS;
use arrayvec::ArrayVec;

/// How quickly the last sample of a voice that was cut off falls away.
const DECLICK_S: f32 = 0.001;
/// Each layer can have one that is not full.
const MOST_PACKS: usize = BODY_SLOTS / PACK + LAYERS;

/// That of each layer that has voices in a block, by its place.
pub type Routings = [Option<FilterRouting>; LAYERS];

pub struct Amps {
    /// By slot: the filters, and the oscillators as they left the amp.
    slots: Vec<(VoiceFilters, Stereo)>,
    /// Each slot's last frame, and the layer that it went to.
    last: [(usize, Frame); BODY_SLOTS],
    /// For each layer, the sum of the last frames of voices that were cut off, on its way to zero. This is its value
    /// before the block.
    remainders: [Frame; LAYERS],
    declick: f32,
}

/// Voices of one layer that are filtered together, each with the block that it is to fill.
struct Pack<'a> {
    routing: FilterRouting,
    members: ArrayVec<Member<'a>, PACK>,
    blocks: ArrayVec<&'a mut Stereo, PACK>,
}

impl Amps {
    pub fn new(timing: Timing) -> Self {
        Self {
            slots: (0..BODY_SLOTS).map(|_| (VoiceFilters::new(timing), [[0.0; 2]; _])).collect(),
            last: [(0, [0.0; 2]); BODY_SLOTS],
            remainders: [[0.0; 2]; LAYERS],
            declick: (-1.0 / (DECLICK_S * timing.rate() as f32)).exp(),
        }
    }

    /// A stolen voice fades in a slot of its own. Only when more are stolen at once than there are such slots is
    /// one cut off; then its last sample dies away on its layer's bus, so that the waveform does not jump.
    fn begin_block(&mut self, mix: &MixPlan) {
        let mut continuing = [false; BODY_SLOTS];
        mix.voices.iter().for_each(|voice| continuing[voice.slot] = !voice.fresh);
        for (last, _) in self.last.iter_mut().zip(continuing).filter(|(_, continuing)| !continuing) {
            let (layer, [left, right]) = std::mem::take(last);
            self.remainders[layer] = [self.remainders[layer][0] + left, self.remainders[layer][1] + right];
        }
    }

    /// For a place whose layer is silent or gone.
    pub fn skip(&mut self, place: usize) {
        self.remainders[place] = [0.0; 2];
    }

    /// Starts a layer's bus with what is left of its voices that were cut off.
    pub fn start_bus(&mut self, place: usize, bus: &mut [Frame]) {
        let remainder = &mut self.remainders[place];
        for frame in bus {
            *remainder =
                remainder.map(|sample| if sample.abs() > 1e-9 { sample * self.declick } else { 0.0 });
            *frame = *remainder;
        }
    }

    /// Takes every voice through its filters and its amp. The caller does `own_work` before it helps with that.
    pub fn process(
        &mut self,
        timing: Timing,
        mix: &MixPlan,
        rendered: &Output,
        routings: &Routings,
        crew: &mut Crew,
        own_work: impl FnOnce(),
    ) {
        self.begin_block(mix);
        let mut slots: ArrayVec<_, BODY_SLOTS> = self.slots.iter_mut().map(Some).collect();
        let mut packs = ArrayVec::<_, MOST_PACKS>::new();
        for voices in packs_of(mix) {
            let (members, blocks) = voices
                .iter()
                .map(|voice| {
                    let (filters, block) = slots[voice.slot].take().expect("a slot has one voice");
                    (Member { voice, rendered: &rendered.voices[voice.row], filters }, block)
                })
                .collect();
            let routing = routings[voices[0].layer].expect("a layer outlives its voices");
            packs.push(Pack { routing, members, blocks });
        }
        crew.for_each_beside(&mut packs, |pack| pack.process(timing), own_work);
        drop((packs, slots));
        for voice in &mix.voices {
            let mut last = [self.slots[voice.slot].1[timing.frames - 1]];
            add_body(voice, rendered, timing.frames, &mut last);
            self.last[voice.slot] = (voice.layer, last[0]);
        }
    }

    /// Adds a layer's voices to its bus, after [`Self::process`].
    pub fn sum(&self, mix: &MixPlan, rendered: &Output, place: usize, bus: &mut [Frame]) {
        for voice in mix.voices.iter().filter(|voice| voice.layer == place) {
            super::add(&self.slots[voice.slot].1, bus);
            add_body(voice, rendered, bus.len(), bus);
        }
    }
}

impl Pack<'_> {
    fn process(&mut self, timing: Timing) {
        let audio = &mut [[0.0; LANES]; MAX_FRAMES][..timing.frames];
        filter_pack(timing, self.routing, &mut self.members, audio);
        let filtered: &[[Frame; PACK]] = bytemuck::cast_slice(audio);
        for (member, (Member { voice, .. }, block)) in self.members.iter().zip(&mut self.blocks).enumerate() {
            let pan = pan_lines(voice, timing.frames);
            for (n, ((frame, row), gain)) in block.iter_mut().zip(filtered).zip(&voice.amp).enumerate() {
                *frame = [0, 1].map(|side| row[member][side] * gain * pan[side].at(n));
            }
        }
    }
}

/// The voices that are filtered together.
pub fn packs_of(mix: &MixPlan) -> impl Iterator<Item = &[VoiceMix]> {
    mix.layers().flat_map(|voices| voices.chunks(PACK))
}

fn pan_lines(voice: &VoiceMix, frames: usize) -> [Line; 2] {
    let [from, to] = voice.pan.map(pan_gains);
    [0, 1].map(|side| Line::between(from[side], to[side], frames))
}

/// Adds a voice's body, if it rings, to `end`, which is the end of a block of so many frames or all of it.
fn add_body(voice: &VoiceMix, rendered: &Output, frames: usize, end: &mut [Frame]) {
    let Some(body) = voice.body else { return };
    let (gain, pan) = (Line::between(body.gain[0], body.gain[1], frames), pan_lines(voice, frames));
    let first = frames - end.len();
    for slice in &rendered.voices[voice.row..][..body.slices] {
        for ((sum, frame), n) in end.iter_mut().zip(&slice.body[first..]).zip(first..frames) {
            *sum = [0, 1].map(|side| sum[side] + frame[side] * gain.at(n) * pan[side].at(n));
        }
    }
}
