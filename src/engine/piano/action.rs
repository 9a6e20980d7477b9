//! A piano's moving parts: each key with its hammer and its damper, the sustain pedal, and the noises that they make.

use crate::dsp::Timing;
use crate::dsp::ramp::smoothstep;
use crate::dsp::random::{bipolar, hash};
use crate::engine::body::Note;
use crate::engine::plan::MAX_FRAMES;
use std::f32::consts::TAU;

/// The pedal begins to lift the dampers at the first, and they are clear of the strings at the second, just before a
/// switch would count as down. Half pedal lies between.
const PEDAL_TRAVEL: [f32; 2] = [0.12, 0.5];
/// How long a damper takes to come down after the slowest release of a key, and after the quickest.
const LANDING_S: [f32; 2] = [0.16, 0.008];
/// No hammer stays on its string for longer.
const CONTACT_S: f32 = 0.012;

#[derive(Clone, Copy, Default)]
pub struct Key {
    /// How far it lifts its damper, from 0 to 1.
    lift: f32,
    /// In the block that is being planned, and in the last.
    is_held: bool,
    was_held: bool,
    release_velocity: f32,
    /// The pitch of the note that plays it in this block, if one does.
    pub played_hz: Option<f32>,
    pub stroke: Option<Stroke>,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    /// From the block's start.
    pub onset: i32,
    pub strength: f32,
}

impl Key {
    pub fn receive(&mut self, note: &Note) {
        if note.is_held || !self.is_held {
            self.played_hz = Some(note.hz as f32);
            self.release_velocity = note.release_velocity;
        }
        self.is_held |= note.is_held;
        // Even a key that is up again within the block has thrown its hammer, and lifted its damper for it.
        if let Some(frame) = note.strike_at {
            (self.stroke, self.lift) = (Some(Stroke { onset: frame as i32, strength: note.strength }), 1.0);
        }
    }

    /// Whether it is let go in this block, and if so how quickly, from 0 to 1.
    pub fn release(&self) -> Option<f32> {
        (self.was_held && !self.is_held).then_some(self.release_velocity)
    }

    /// How far its damper is from the strings, from 0 to 1.
    pub fn damper_lift(&self, sustain: f32) -> f32 {
        let [touching, clear] = PEDAL_TRAVEL;
        self.lift.max(((sustain - touching) / (clear - touching)).clamp(0.0, 1.0))
    }

    pub fn end_block(&mut self, timing: Timing) {
        let [slowest, quickest] = LANDING_S;
        // A keyboard that sends no release velocity sends 0.
        let quickness = if self.release_velocity > 0.0 { self.release_velocity } else { 0.5 };
        let falling = timing.block_s() / (slowest * (quickest / slowest).powf(quickness));
        self.lift = if self.is_held { 1.0 } else { (self.lift - falling).max(0.0) };
        (self.was_held, self.is_held, self.played_hz) = (self.is_held, false, None);
        self.stroke =
            self.stroke.map(|stroke| Stroke { onset: stroke.onset - timing.frames as i32, ..stroke });
        self.stroke.take_if(|stroke| -stroke.onset as usize > timing.frames_in(CONTACT_S));
    }
}

/// Keys that land and rise, and dampers that leave the strings and come back, as forces.
#[derive(Clone, Copy, Default)]
pub struct Noises {
    frame: u32,
    /// The envelopes of the thuds and of the felt's hiss, and two poles that dull each.
    levels: [f32; 2],
    poles: [[f32; 2]; 2],
}

impl Noises {
    /// How long each dies away in, and its corner.
    const SHAPES: [(f32, f32); 2] = [(0.012, 160.0), (0.05, 1800.0)];

    pub fn thud(&mut self, level: f32) {
        self.levels[0] = self.levels[0].hypot(level);
    }

    /// The pedal has moved by so much, to there. The felt hisses as it leaves the strings, and thumps as it lands.
    pub fn pedal(&mut self, sustain: f32, change: f32) {
        let [touching, clear] = PEDAL_TRAVEL;
        let way = |at: f32| smoothstep(((at - touching) / (clear - touching)).clamp(0.0, 1.0));
        let lifted = way(sustain) - way(sustain - change);
        self.levels = [
            self.levels[0] + if lifted < 0.0 { -0.9 * lifted } else { 0.3 * lifted },
            self.levels[1] + lifted.abs(),
        ];
    }

    pub fn level(&self) -> f32 {
        self.levels[0] + self.levels[1]
    }

    /// A block of the thuds, and one of the hiss. Each has an RMS of about its level.
    pub fn play(&mut self, timing: Timing) -> [[f32; MAX_FRAMES]; 2] {
        let (mut blocks, rate) = ([[0.0; MAX_FRAMES]; 2], timing.rate() as f32);
        for (which, (time_s, corner_hz)) in Self::SHAPES.into_iter().enumerate() {
            let (level, [once, twice], angle) =
                (&mut self.levels[which], &mut self.poles[which], TAU * corner_hz / rate);
            let (kept, gain) = (1.0 - 1.0 / (time_s * rate), (12.0 / angle).sqrt());
            for (frame, sample) in (self.frame..).zip(&mut blocks[which][..timing.frames]) {
                *once += angle * (*level * gain * bipolar(hash(2 * frame + which as u32)) - *once);
                *twice += angle * (*once - *twice);
                (*sample, *level) = (*twice, *level * kept);
            }
        }
        self.frame = (self.frame + timing.frames as u32) % (1 << 30);
        blocks
    }
}
