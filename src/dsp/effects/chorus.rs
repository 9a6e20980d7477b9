//! Three delayed copies a side, modulated a third of a cycle apart, as in a string ensemble. Their detunings always sum
//! to zero, so the sound widens without seeming to wobble.

use super::Lfo;
use crate::dsp::delay_line::DelayLine;
use crate::dsp::ramp::Ramp;
use crate::dsp::units::equal_power;
use crate::dsp::{Frame, Timing};

const COPIES: usize = 3;
/// A compromise: unity gain needs 1/3 in the bass, where the copies are in phase, and 1/√3 above it.
const COPY_GAIN: f32 = 0.5;
pub const LONGEST_S: f32 = 0.046;

#[derive(Clone, Copy)]
pub struct Settings {
    pub mix: f32,
    pub rate_hz: f32,
    /// At 1, half the delay either way.
    pub depth: f32,
    pub delay_s: f32,
    pub feedback: f32,
    pub spread: f32,
}

pub struct Chorus {
    lines: [DelayLine; 2],
    delays: [[Ramp; COPIES]; 2],
    lfo: Lfo,
    dry: Ramp,
    wet: Ramp,
    /// The gain into the lines. It is 0 while the chorus is off, so that its copies do not start with an edge.
    feed: Ramp,
    feedback: Ramp,
}

impl Chorus {
    pub fn new(timing: Timing) -> Self {
        let lines = [(); 2].map(|()| DelayLine::new(timing.frames_in(LONGEST_S)));
        let (delays, lfo, [dry, wet, feed, feedback]) = Default::default();
        Self { lines, delays, lfo, dry, wet, feed, feedback }
    }

    pub fn process(&mut self, timing: Timing, settings: &Settings, frames: &mut [Frame]) {
        let [dry, wet] = equal_power(settings.mix);
        let count = frames.len();
        let dry = self.dry.to(dry, count);
        let is_off = self.wet.stays_zero(wet);
        let feed = self
            .feed
            .to(if is_off { 0.0 } else { (1.0 - settings.feedback * settings.feedback).sqrt() }, count);
        if is_off {
            self.lines.iter_mut().for_each(DelayLine::clear);
            self.delays = Default::default();
            return;
        }
        self.lfo.advance(timing, settings.rate_hz);
        let (wet, feedback) = (self.wet.to(wet, count), self.feedback.to(settings.feedback, count));
        for (side, (line, delays)) in self.lines.iter_mut().zip(&mut self.delays).enumerate() {
            let delays: [_; COPIES] = std::array::from_fn(|copy| {
                let lfo = self.lfo.sine(copy as f32 / COPIES as f32 + 0.5 * settings.spread * side as f32);
                delays[copy]
                    .to(settings.delay_s * (1.0 + 0.5 * settings.depth * lfo) * timing.rate() as f32, count)
            });
            for (n, frame) in frames.iter_mut().enumerate() {
                let mut copies = [0.0; COPIES];
                for (copy, delay) in copies.iter_mut().zip(&delays) {
                    *copy = line.interpolated(0, delay.at(n));
                }
                line.push(feed.at(n) * frame[side] + feedback.at(n) * copies[0]);
                frame[side] = dry.at(n) * frame[side] + wet.at(n) * COPY_GAIN * copies.iter().sum::<f32>();
            }
        }
    }
}
