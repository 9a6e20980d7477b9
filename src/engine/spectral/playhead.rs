//! Where in its recording a note is. All places are shares of the recording's length.

use crate::param::Looping;

pub(super) struct Transport {
    pub position: f64,
    /// How far this block moves.
    pub step: f64,
    pub looping: Looping,
    pub loop_ends: [f64; 2],
}

/// The playhead is `position` plus the way travelled, so the knob scrubs a note that is playing, too.
#[derive(Clone, Copy, Default)]
pub(super) struct Playhead {
    travelled: f64,
    /// Whether a ping-pong loop is on its way back.
    returning: bool,
    /// Beyond 0 or 1 when the recording has run out.
    pub place: f64,
}

impl Playhead {
    pub fn start(transport: &Transport) -> Self {
        // Backwards from the very start there would be nothing to hear.
        let travelled = if transport.step < 0.0 && transport.position == 0.0 { 1.0 } else { 0.0 };
        Self { travelled, returning: false, place: transport.position + travelled }
    }

    /// Returns whether it jumped. A note may start outside its loop, and stays inside once it is there.
    pub fn advance(&mut self, transport: &Transport) -> bool {
        let [a, b] = transport.loop_ends;
        let (start, end) = (a.min(b), a.max(b));
        self.returning &= transport.looping == Looping::PingPong;
        let step = if self.returning { -transport.step } else { transport.step };
        let mut place = transport.position + self.travelled + step;
        let has_left = (step > 0.0 && place > end) || (step < 0.0 && place < start);
        match transport.looping {
            Looping::Forward if has_left => {
                place = start + (place - start).rem_euclid((end - start).max(1e-9))
            }
            Looping::PingPong if has_left => {
                place = (2.0 * place.clamp(start, end) - place).clamp(start, end);
                self.returning = !self.returning;
            }
            _ => {}
        }
        (self.place, self.travelled) = (place, place - transport.position);
        has_left && transport.looping == Looping::Forward
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(looping: Looping, step: f64) -> Vec<f64> {
        let transport = Transport { position: 0.0, step: step / 16.0, looping, loop_ends: [0.75, 0.25] };
        let mut playhead = Playhead::start(&transport);
        let mut next = |_| {
            playhead.advance(&transport);
            playhead.place * 16.0
        };
        (0..8).map(&mut next).collect()
    }

    #[test]
    fn it_runs_out_wraps_or_turns_round() {
        assert_eq!(places(Looping::Off, 3.0), [3.0, 6.0, 9.0, 12.0, 15.0, 18.0, 21.0, 24.0]);
        assert_eq!(places(Looping::Forward, 3.0), [3.0, 6.0, 9.0, 12.0, 7.0, 10.0, 5.0, 8.0]);
        assert_eq!(places(Looping::Forward, -3.0), [13.0, 10.0, 7.0, 4.0, 9.0, 6.0, 11.0, 8.0]);
        assert_eq!(places(Looping::PingPong, 3.0), [3.0, 6.0, 9.0, 12.0, 9.0, 6.0, 5.0, 8.0]);
    }
}
