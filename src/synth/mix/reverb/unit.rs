//! What surrounds every kind of room: pre-delay and low cut before it, and width after it.
//! A room that has been silent for longer than its memory is put to sleep, and then costs nothing.

use crate::dsp::delay_line::{DelayLine, Tap};
use crate::dsp::one_pole::OnePole;
use crate::dsp::ramp::Ramp;
use crate::dsp::silence::{Fade, SilenceDetector, is_silent};
use crate::dsp::{Frame, Timing};
use crate::engine::Materials;
use crate::engine::Plan;
use crate::engine::plan::{MAX_FRAMES, Stereo};
use crate::engine::registry::{ROOM_NEEDS, prepare_room};
use crate::engine::room::Room;
use crate::param::{Param, Patch, Reverb, Values};
use anyhow::Result;

/// One side's pre-delay and low cut.
struct InputStage {
    line: DelayLine,
    tap: Tap,
    low_cut: [OnePole; 2],
}

pub struct ReverbUnit {
    room: Box<dyn Room>,
    inputs: [InputStage; 2],
    /// The room's last input, which rides the next plan.
    send: Stereo,
    /// Where the room's output will be, for the block that is mixed next and for the one after.
    places: [Option<usize>; 2],
    low_cut: Ramp,
    narrowing: Ramp,
    fade_gain: Ramp,
    silence: SilenceDetector,
    fade: Fade,
}

impl ReverbUnit {
    /// None for a sound with no reverb.
    pub fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Option<Self>> {
        let Some(room) = prepare_room(patch, materials, timing)? else { return Ok(None) };
        let longest = timing.frames_in(Param::from(Reverb::Predelay).row().range().1);
        let input = |()| InputStage {
            line: DelayLine::new(longest),
            tap: Tap::default(),
            low_cut: Default::default(),
        };
        let (places, [low_cut, narrowing, fade_gain], silence, fade) = Default::default();
        let (inputs, send) = ([(); 2].map(input), [[0.0; 2]; MAX_FRAMES]);
        Ok(Some(Self { room, inputs, send, places, low_cut, narrowing, fade_gain, silence, fade }))
    }

    pub fn room(&self) -> &dyn Room {
        &*self.room
    }

    pub fn is_awake(&self) -> bool {
        self.silence.is_awake()
    }

    pub fn is_fading_out(&self) -> bool {
        self.fade.has_begun()
    }

    /// Fades out the tail.
    pub fn clear_tails(&mut self) {
        if self.is_awake() {
            self.fade.begin();
        }
    }

    pub fn plan(&mut self, timing: Timing, values: &Values, plan: &mut Plan) {
        let send = &self.send[..timing.frames];
        let place = if self.silence.is_awake() {
            plan.within(ROOM_NEEDS, |plan| self.room.plan(timing, values, send, plan))
        } else {
            None
        };
        self.places = [self.places[1], place];
    }

    /// Adds the reverberation of `send` to `out`. `fade_gain` is the fade of the sound whose room this is.
    pub fn process(
        &mut self,
        timing: Timing,
        values: &Values,
        fade_gain: f32,
        send: &[Frame],
        rooms: &[Stereo],
        out: &mut [Frame],
    ) {
        if !self.silence.observe(send) {
            return;
        }
        self.condition(timing, values, send);
        let wet = &mut [[0.0; 2]; MAX_FRAMES][..timing.frames];
        let returned = self.places[0].map_or(&[][..], |place| &rooms[place..]);
        self.room.process(timing, values, &self.send[..timing.frames], returned, wet);

        let narrowing = self.narrowing.to(0.5 - 0.5 * values[Reverb::Width], timing.frames);
        let (fade_gain, fade) = (self.fade_gain.to(fade_gain, timing.frames), self.fade.advance(timing));
        for (n, (sum, [left, right])) in out.iter_mut().zip(&*wet).enumerate() {
            let (inward, gain) = (narrowing.at(n) * (right - left), fade_gain.at(n) * fade.at(n));
            *sum = [sum[0] + gain * (left + inward), sum[1] + gain * (right - inward)];
        }
        self.silence.observe(wet);
        self.silence.end_block(timing, values[Reverb::Predelay] + self.room.memory_s(values));
        if self.fade.has_ended() || !self.silence.is_awake() {
            self.sleep();
            self.fade.reset(!is_silent(send));
        }
    }

    fn condition(&mut self, timing: Timing, values: &Values, send: &[Frame]) {
        let cut = OnePole::at(values[Reverb::LowCut], timing.rate() as f32);
        let (is_open, cut) = (self.low_cut.stays_zero(cut), self.low_cut.to(cut, timing.frames));
        let reopening = self.fade.input_gain(timing);
        for (side, input) in self.inputs.iter_mut().enumerate() {
            input.tap.move_to(1 + timing.frames_in(values[Reverb::Predelay]));
            for (n, (entering, frame)) in self.send.iter_mut().zip(send).enumerate() {
                input.line.push(frame[side] * reopening.at(n));
                let delayed = input.tap.read(&input.line);
                entering[side] =
                    input.low_cut.iter_mut().fold(delayed, |sample, pole| pole.highpass(cut.at(n), sample));
            }
            if is_open {
                // A high-pass at 0 Hz would hold whatever level it had for ever. This lets go of it in about 0.1 s.
                input.low_cut.iter_mut().for_each(|pole| _ = pole.lowpass(0.01, 0.0));
            }
        }
    }

    fn sleep(&mut self) {
        self.room.reset();
        for input in &mut self.inputs {
            input.line.clear();
            (input.tap, input.low_cut) = Default::default();
        }
        (self.places, self.silence) = Default::default();
    }
}
