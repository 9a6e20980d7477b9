//! A voice's gain, frame by frame: its envelope, velocity, level and controllers, and the fade when it is stolen.

use crate::dsp::Timing;
use crate::dsp::envelope::{Envelope, Stage};
use crate::dsp::ramp::smoothstep;
use crate::dsp::units::db_to_gain;
use crate::engine::plan::MAX_FRAMES;
use crate::param::{self, Values};
use crate::synth::control::assignment::Assignment;
use crate::synth::control::modulation::contour;

/// At velocity 100, a full-scale table then peaks at -18 dBFS.
pub const FULL_VELOCITY_GAIN: f32 = 0.2;
/// How long a stolen voice takes to fade.
const STEAL_S: f32 = 0.008;

#[derive(Clone, Copy)]
pub struct Amp {
    envelope: Envelope,
    /// At the start and the end of the last block: the gain from the level and the controllers, the same with
    /// velocity, and what is left of a stolen voice.
    level: [f32; 2],
    gain: [f32; 2],
    fade: [f32; 2],
    /// Whether the note has been released, and the envelope is waiting for the sources.
    is_release_due: bool,
}

impl Amp {
    pub fn new() -> Self {
        Self {
            envelope: Envelope::default(),
            level: [0.0; 2],
            gain: [0.0; 2],
            fade: [1.0; 2],
            is_release_due: false,
        }
    }

    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The gain at the last block's start and end, without envelope and velocity.
    pub fn level(&self) -> [f32; 2] {
        [0, 1].map(|end| self.level[end] * smoothstep(self.fade[end]))
    }

    pub fn loudness(&self) -> f32 {
        self.envelope.level() * self.gain[1] * self.fade[1]
    }

    pub fn has_ended(&self) -> bool {
        self.envelope.stage() == Stage::Ended
    }

    /// Whether it has decayed to nothing with its key still down.
    pub fn has_decayed(&self) -> bool {
        self.envelope.stage() == Stage::Sustain && self.envelope.level() == 0.0
    }

    /// Whether it was stolen and is gone.
    pub fn has_faded(&self) -> bool {
        self.fade[1] == 0.0
    }

    /// The gain of each frame of the next block. While `sources_play_on`, which is asked only after the release, that waits.
    pub fn advance(
        &mut self,
        timing: Timing,
        assignment: &Assignment,
        values: &Values,
        controllers_gain: f32,
        sources_play_on: impl FnOnce() -> bool,
    ) -> [f32; MAX_FRAMES] {
        let level = db_to_gain(values[param::Amp::Level]) * controllers_gain;
        let gain =
            level * FULL_VELOCITY_GAIN * assignment.note.velocity.powf(2.0 * values[param::Amp::Velocity]);
        self.level = [if assignment.is_new { level } else { self.level[1] }, level];
        self.gain = [if assignment.is_new { gain } else { self.gain[1] }, gain];

        let mut block = [0.0; MAX_FRAMES];
        let gains = &mut block[..timing.frames];
        let due = assignment.release_at.or((self.is_release_due && !assignment.is_held()).then_some(0));
        self.is_release_due = due.is_some() && sources_play_on();
        self.fill_envelope(timing, assignment, due.filter(|_| !self.is_release_due), values, gains);
        let (from, slope) = (self.gain[0], (gain - self.gain[0]) / timing.frames as f32);
        gains.iter_mut().zip(0..MAX_FRAMES as i32).for_each(|(gain, n)| *gain *= from + slope * n as f32);
        if let Some(frame) = assignment.steal_at.or((self.fade[1] < 1.0).then_some(0)) {
            self.fade(timing, &mut gains[frame..]);
        }
        block
    }

    fn fill_envelope(
        &mut self,
        timing: Timing,
        assignment: &Assignment,
        release_at: Option<usize>,
        values: &Values,
        gains: &mut [f32],
    ) {
        let strike = assignment.strike_at.map(|frame| (frame, Envelope::trigger as fn(&mut Envelope)));
        let release = release_at.map(|frame| (frame, Envelope::release as fn(&mut Envelope)));
        let (contour, mut from) = (contour(values, None), 0);
        // If both fall in one block, the gate shows which came last.
        for (frame, change) in
            if assignment.is_held() { [release, strike] } else { [strike, release] }.into_iter().flatten()
        {
            let until = frame.max(from);
            self.envelope.fill(&contour, timing.rate(), &mut gains[from..until]);
            change(&mut self.envelope);
            from = until;
        }
        self.envelope.fill(&contour, timing.rate(), &mut gains[from..]);
    }

    fn fade(&mut self, timing: Timing, gains: &mut [f32]) {
        let [before, after] = &mut self.fade;
        *before = *after;
        for gain in gains {
            *after = (*after - 1.0 / (STEAL_S * timing.rate() as f32)).max(0.0);
            *gain *= smoothstep(*after);
        }
    }
}
