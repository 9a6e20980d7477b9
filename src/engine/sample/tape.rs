//! Lays a recording out as a [`Tape`], and reads one. `kernels/sample/tape.cuh` is the twin of [`Tape::frame`].

use super::load::Sample;
use super::plan::Tape;
use crate::dsp::Frame;
use crate::formats::instrument::{Looping, Trigger, Zone};
use crate::param::{self, SampleLoop, Spectral, Values};
use std::ops::Range;

/// One frame, as a position.
pub const FRAME: i64 = 1 << 32;
/// A recording that is cut off, or that runs backwards into its attack, fades for this long.
const END_FADE_S: f32 = 0.002;

/// The frames of a recording that a zone and a sound's values choose.
pub struct Region {
    pub frames: Range<i32>,
    /// Within `frames`, and at least two long.
    pub looped: Option<Range<i32>>,
    is_ping_pong: bool,
    crossfade_s: f32,
}

impl Region {
    pub fn of(zone: &Zone, sample: &Sample, values: &Values, osc: usize, is_released: bool) -> Self {
        use param::Sample::{Crossfade, End, Loop, LoopEnd, LoopStart, Start};
        let frame = |frame: u64| frame.min(sample.pcm.frames as u64) as i32;
        let length = frame(zone.end.unwrap_or(u64::MAX));
        let between = |ends: [param::Sample; 2]| {
            let [a, b] = ends.map(|end| (f64::from(values[end.of(osc)]) * f64::from(length)).round() as i32);
            a.min(b)..a.max(b)
        };
        let tagged = sample.tags.looped.as_ref();
        let is_looped = match zone.looping {
            Looping::IfAny => {
                tagged.is_some() && !matches!(zone.when.trigger, Trigger::Release | Trigger::KeyUp)
            }
            Looping::Never | Looping::OneShot => false,
            Looping::Always => true,
            Looping::UntilRelease => !is_released,
        };
        let (looped, is_ping_pong, crossfade_s) = match values.choice(Loop.of(osc)) {
            SampleLoop::File if is_looped => {
                let ([start, end], usual) =
                    (zone.loop_ends, tagged.map_or(0..u64::MAX, |tagged| tagged.frames.clone()));
                let is_ping_pong = zone.is_ping_pong || tagged.is_some_and(|tagged| tagged.is_ping_pong);
                let crossfade_s = if is_ping_pong { 0.0 } else { zone.crossfade_s };
                (
                    frame(start.unwrap_or(usual.start))..frame(end.unwrap_or(usual.end)),
                    is_ping_pong,
                    crossfade_s,
                )
            }
            SampleLoop::File | SampleLoop::Off => (0..0, false, 0.0),
            SampleLoop::Forward => (between([LoopStart, LoopEnd]), false, values[Crossfade.of(osc)]),
            SampleLoop::PingPong => (between([LoopStart, LoopEnd]), true, 0.0),
        };
        let frames = between([Start, End]);
        let looped = Some(looped.start.max(frames.start)..looped.end.min(frames.end))
            .filter(|looped| looped.len() > 1);
        Self { frames, looped, is_ping_pong, crossfade_s }
    }
}

impl Tape {
    pub(super) fn of(zone: &Zone, sample: &Sample, values: &Values, osc: usize, is_released: bool) -> Self {
        let Region { frames, looped, is_ping_pong, crossfade_s } =
            Region::of(zone, sample, values, osc, is_released);
        let is_reversed = zone.is_reversed
            ^ values.is_on(param::Sample::Reverse.of(osc))
            ^ (values[Spectral::Speed.of(osc)] < 0.0);
        let (origin, direction) = if is_reversed { (frames.end - 1, -1) } else { (frames.start, 1) };
        let frames_in = |seconds: f32| (seconds * sample.rate_hz as f32) as i32;
        let Some(looped) = looped else {
            let (length, is_cut_off) =
                (frames.len() as i32, is_reversed || frames.end < sample.pcm.frames as i32);
            let fade_frames = if is_cut_off { frames_in(END_FADE_S).min(length) } else { 0 };
            return Self { origin, direction, length, loop_frames: 0, lap_frames: 0, fade_frames };
        };
        let length = if is_reversed { frames.end - looped.start } else { looped.end - frames.start };
        let fade_frames = frames_in(crossfade_s).min(looped.len() as i32 / 2);
        // The fade leads into what comes before the loop, so a loop with too little before it starts later.
        let loop_frames = (looped.len() as i32).min(length - fade_frames);
        let lap_frames = if is_ping_pong { 2 * (loop_frames - 1) } else { loop_frames };
        Self { origin, direction, length, loop_frames, lap_frames, fade_frames }
    }

    fn loop_start(&self) -> i32 {
        self.length - self.loop_frames
    }

    /// `recorded` gives one of the recording's.
    #[inline(always)]
    pub(super) fn frame(&self, recorded: impl Fn(usize) -> Frame, mut index: i32) -> Frame {
        if index < 0 || (index >= self.length && self.lap_frames == 0) {
            return [0.0; 2];
        }
        if index >= self.length {
            let in_lap = (index - self.loop_start()) % self.lap_frames;
            index =
                self.loop_start() + if in_lap < self.loop_frames { in_lap } else { self.lap_frames - in_lap };
        }
        let read = |index: i32| recorded((self.origin + self.direction * index) as usize);
        let (frame, left) = (read(index), self.length - index);
        if left > self.fade_frames {
            return frame;
        }
        let share = left as f32 / (self.fade_frames + 1) as f32;
        if self.lap_frames == 0 {
            return frame.map(|sample| sample * share);
        }
        let coming = read(index - self.loop_frames);
        [0, 1].map(|side| frame[side] * share.sqrt() + coming[side] * (1.0 - share).sqrt())
    }

    pub(super) fn place_of(&self, position: i64) -> Place {
        let (start, lap) = (i64::from(self.loop_start()) * FRAME, i64::from(self.lap_frames) * FRAME);
        let laps = (position - start).max(0).checked_div(lap).unwrap_or(0);
        let in_first_lap = position - laps * lap;
        let turning_point = i64::from(self.length - 1) * FRAME;
        let is_returning = self.lap_frames > self.loop_frames && in_first_lap > turning_point;
        let forward = if is_returning { 2 * turning_point - in_first_lap } else { in_first_lap };
        Place {
            recorded: i64::from(self.origin) * FRAME + i64::from(self.direction) * forward,
            laps,
            is_returning,
        }
    }

    /// The inverse of [`Self::place_of`], which may have been another tape's.
    pub(super) fn position_of(&self, place: Place) -> i64 {
        let forward = (place.recorded - i64::from(self.origin) * FRAME) * i64::from(self.direction);
        if forward < i64::from(self.loop_start()) * FRAME {
            // A note whose tape now starts later has no reason to wait for it.
            return forward.max(0);
        }
        let turning_point = i64::from(self.length - 1) * FRAME;
        let is_returning =
            place.is_returning && self.lap_frames > self.loop_frames && forward < turning_point;
        let most_laps = FAR / i64::from(self.lap_frames.max(1));
        let in_first_lap = if is_returning { 2 * turning_point - forward } else { forward };
        in_first_lap + place.laps.min(most_laps) * i64::from(self.lap_frames) * FRAME
    }

    /// A position that sounds the same for every player, and whose frame is well within 32 bits.
    pub(super) fn rewound(&self, position: i64) -> i64 {
        let lap = i64::from(self.lap_frames.max(1));
        if position > 2 * FAR * FRAME { position - FAR / lap * lap * FRAME } else { position }
    }
}

/// In frames: further than the longest recording, and than any player is from its note.
const FAR: i64 = 1 << 29;

/// Where a note is, in terms that hold on any tape of its recording.
#[derive(Clone, Copy)]
pub struct Place {
    /// A position in the recording.
    pub recorded: i64,
    /// How often it has gone round. Kept, so that its slower players do not find themselves before the loop again.
    laps: i64,
    is_returning: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDING: [f32; 8] = [10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0];
    const FORWARD: Tape =
        Tape { origin: 1, direction: 1, length: 5, loop_frames: 3, lap_frames: 3, fade_frames: 0 };
    const PING_PONG: Tape = Tape { lap_frames: 4, ..FORWARD };
    const REVERSED: Tape = Tape { origin: 7, direction: -1, ..FORWARD };
    const ONCE: Tape = Tape { loop_frames: 0, lap_frames: 0, ..FORWARD };

    fn at(tape: Tape, position: i64) -> f32 {
        tape.frame(|frame| [RECORDING[frame]; 2], (position / FRAME) as i32)[0]
    }

    #[test]
    fn it_runs_out_repeats_turns_round_or_runs_backwards() {
        let played = |tape| (-1..10).map(|index| at(tape, index * FRAME) as u8).collect::<Vec<_>>();
        assert_eq!(played(ONCE), [0, 11, 12, 13, 14, 15, 0, 0, 0, 0, 0]);
        assert_eq!(played(FORWARD), [0, 11, 12, 13, 14, 15, 13, 14, 15, 13, 14]);
        assert_eq!(played(PING_PONG), [0, 11, 12, 13, 14, 15, 14, 13, 14, 15, 14]);
        assert_eq!(played(REVERSED), [0, 17, 16, 15, 14, 13, 15, 14, 13, 15, 14]);
    }

    #[test]
    fn a_note_keeps_its_place_on_another_tape_and_however_long_it_is_held() {
        for from in [FORWARD, PING_PONG, REVERSED] {
            for position in (2..40).chain(2 * FAR..2 * FAR + 9).map(|index| index * FRAME) {
                assert_eq!(at(from, from.rewound(position)), at(from, position));
                assert!(from.rewound(position) <= 2 * FAR * FRAME);
                for to in [FORWARD, PING_PONG, REVERSED, ONCE] {
                    assert_eq!(at(to, to.position_of(from.place_of(position))), at(from, position));
                }
            }
        }
    }
}
