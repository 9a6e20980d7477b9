//! The wheels, pedals and per-note controllers of one note. They are smoothed note by note, so that what was
//! sent just before a key, as MPE controllers do, is where the note starts and not where it slides to.

use super::{BlockContext, Levels};
use crate::dsp::ramp::approach;
use crate::midi::cc;
use crate::param::{Part, Source, Values, Voicing};
use crate::synth::control::assignment::Assignment;

/// These are consecutive in [`Source`].
const SOURCES: usize = Source::Dynamics as usize + 1 - Source::Bend as usize;
const SEMITONES: usize = SOURCES;
const GAIN: usize = SOURCES + 1;
const PAN: usize = SOURCES + 2;

#[derive(Clone, Copy, Default)]
pub struct Controllers {
    now: [f32; SOURCES + 3],
    /// That of the note which they last followed.
    serial: Option<u64>,
}

impl Controllers {
    /// Bend, and the tuning of the channel and of the instrument.
    pub fn semitones(&self) -> f32 {
        self.now[SEMITONES]
    }

    /// Volume and expression.
    pub fn gain(&self) -> f32 {
        self.now[GAIN]
    }

    pub fn pan(&self) -> f32 {
        self.now[PAN]
    }

    pub(super) fn advance(
        &mut self,
        block: &BlockContext,
        assignment: &Assignment,
        values: &Values,
        levels: &mut Levels,
    ) {
        let (home, own) = (&block.channels[assignment.note.home], &assignment.expression);
        let pedal = |switch: Part, number, ignored| {
            if values.is_on(switch.of(assignment.note.part)) { home.share(number) } else { ignored }
        };
        let expression = pedal(Part::Expression, cc::EXPRESSION, 1.0);
        let bend_range = home.bend_range_semitones.unwrap_or(values[Voicing::BendRange]);
        let targets = [
            (home.bend + own.bend).clamp(-1.0, 1.0),
            home.share(cc::WHEEL),
            (home.pressure + own.pressure).min(1.0),
            (home.share(cc::TIMBRE) + own.timbre).min(1.0),
            home.share(cc::BREATH),
            home.share(cc::FOOT),
            expression,
            pedal(Part::Sustain, cc::SUSTAIN, 0.0),
            pedal(Part::Soft, cc::SOFT, 0.0),
            home.moved_share(cc::WHEEL).unwrap_or(assignment.note.velocity),
            home.bend * bend_range + home.tuning_semitones() + own.bend_semitones + block.tune_cents / 100.0,
            // General MIDI's law: half way is 12 dB down.
            (home.share(cc::VOLUME) * expression).powi(2),
            home.pan(),
        ];
        match self.serial.replace(assignment.note.serial) {
            None => self.now = targets,
            // A voice's next note must not inherit the last one's bend. The glide covers the way between them.
            Some(serial) if serial != assignment.note.serial => self.now[SEMITONES] = targets[SEMITONES],
            Some(_) => {}
        }
        if self.now != targets {
            self.now = std::array::from_fn(|i| approach(self.now[i], targets[i], block.timing, 1e-6));
        }
        levels[Source::Bend as usize..][..SOURCES].copy_from_slice(&self.now[..SOURCES]);
    }
}
