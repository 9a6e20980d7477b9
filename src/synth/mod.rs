//! The instrument without its devices: events in, audio out. `render` and `play` differ only in who calls it.
//!
//! Each block passes two stages. The [`conductor`] turns notes and parameters into a plan for the backend and a
//! [`score`] for the CPU. A block later, the [`mixer`] takes the backend's voices through that score. In between,
//! the backend has a whole period to itself. Other threads reach the synth through its [`Remote`].
//! Against a real clock, it is played through [`Live`].

mod amp;
mod amps;
mod body;
mod conductor;
mod effects;
mod eq;
mod filters;
mod glide;
mod inbox;
mod input;
mod knobs;
mod layer;
mod live;
mod mixer;
mod modulation;
mod notice;
mod oscillators;
mod part;
mod parts;
mod pool;
mod rack;
mod remote;
mod reverb;
mod score;
mod seat;
mod smoothing;
mod snapshot;
mod spectral;
mod strip;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod voice;
mod volume;

pub use crate::sound::PARTS;
pub use body::Outline;
pub use effects::{compressor_settings, delay_settings, drive_settings};
pub use eq::eq_response;
pub use filters::filter_response;
pub use input::{Input, Jack};
pub use live::{GpuState, HEAVIEST_VOICE, Health, Live};
pub use modulation::{contour, lfo_wave};
pub use notice::Notice;
pub use rack::{Errand, Loaded, News, Pace, Rack};
pub use remote::Remote;
pub use snapshot::{PartView, Snapshot};

use crate::dsp::{Frame, Timing};
use crate::engine::plan::Output;
use crate::engine::{Backend, Fault, Meter, Plan};
use crate::midi::Event;
use crate::sound::Materials;
use conductor::Conductor;
use inbox::Inbox;
use layer::Layers;
use mixer::Mixer;
use score::Score;
use snapshot::Camera;
use std::time::{Duration, Instant};
use volume::Volume;

/// One block on its way through the stages.
struct Block {
    plan: Plan,
    score: Score,
}

pub struct Synth {
    pub input: Input,
    /// What [`Self::process`] allows each block. It starts unlimited.
    pub allowance: Meter,
    inbox: Inbox,
    camera: Camera,
    volume: Volume,
    layers: Layers,
    conductor: Conductor,
    mixer: Mixer,
    backend: Box<dyn Backend>,
    /// The block that the backend has, and the one to be planned.
    in_flight: Block,
    next: Block,
    /// What the last plan's voices cost before any thinning is counted: the rest is its rooms'.
    voices_fixed: f32,
    timing: Timing,
}

impl Synth {
    /// A synth with no sound in any part.
    pub fn new(
        timing: Timing,
        seed: u32,
        mut backend: Box<dyn Backend>,
        materials: Materials,
    ) -> (Self, Remote) {
        let (remote, inbox, camera) = remote::connect(timing, materials);
        let [in_flight, next] =
            [(); 2].map(|()| Block { plan: Plan::new(timing.frames), score: Score::new() });
        backend.submit(&in_flight.plan);
        let (conductor, mixer) = (Conductor::new(timing, seed), Mixer::new(timing));
        (
            Self {
                input: Input::default(),
                allowance: Meter::UNLIMITED,
                inbox,
                camera,
                volume: Volume::new(),
                layers: Layers::default(),
                conductor,
                mixer,
                backend,
                in_flight,
                next,
                voices_fixed: 0.0,
                timing,
            },
            remote,
        )
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// How long after its frame an event is heard in the output.
    pub fn delay_frames(&self) -> usize {
        self.timing.frames + self.mixer.delay_frames()
    }

    /// How long the backend took over the last block that it finished.
    pub fn backend_time(&self) -> Duration {
        self.backend.elapsed()
    }

    pub fn mapped_bytes(&self) -> usize {
        self.in_flight.plan.mapped_bytes()
    }

    /// How many samples the mixer has had to drop because they were huge or not numbers.
    pub fn faulty_samples(&self) -> u64 {
        self.mixer.faults
    }

    /// Whether every note and tail has ended.
    pub fn is_silent(&self) -> bool {
        self.in_flight.score.cues.is_empty()
            && self.next.score.cues.is_empty()
            && !self.layers.ring_on()
            && !self.conductor.parts.is_arpeggiating()
    }

    /// Plans a block from its events, which must be in order, and returns the audio of the block before.
    /// It neither allocates nor locks.
    pub fn process(
        &mut self,
        events: impl Iterator<Item = Event>,
        out: &mut [Frame],
        deadline: Instant,
    ) -> Result<(), Fault> {
        self.plan(events, self.allowance, false);
        self.backend.wait(deadline)?;
        self.backend.submit(&self.next.plan);
        self.mix(None, out);
        Ok(())
    }

    fn plan(&mut self, events: impl Iterator<Item = Event>, meter: Meter, state_is_lost: bool) {
        self.inbox.deliver(&mut self.layers, &mut self.conductor, &mut self.volume);
        self.conductor.play(events, &mut self.layers);
        self.next.plan.clear();
        (self.next.plan.meter, self.next.plan.state_is_lost) = (meter, state_is_lost);
        self.next.plan.serial = self.in_flight.plan.serial + 1;
        self.input.plan(self.timing, self.conductor.settings(), &mut self.layers, &mut self.next.plan);
        self.conductor.plan(&mut self.layers, &mut self.next.plan, &mut self.next.score);
        body::ask_for_picture(&self.next.score, &mut self.next.plan);
        self.voices_fixed = self.next.plan.meter.fixed;
        reverb::plan(self.timing, &mut self.layers, &mut self.next.plan);
    }

    /// Finishes the block in flight, from the backend's output unless another is given. The planned one takes its place.
    fn mix(&mut self, instead: Option<&Output>, out: &mut [Frame]) {
        let rendered = instead.unwrap_or_else(|| self.backend.output());
        self.mixer.sends.add_input(&mut self.layers, &self.in_flight.plan.input[..out.len()]);
        self.mixer.mix(&self.in_flight.score, rendered, &mut self.layers, self.conductor.settings(), out);
        self.camera.take(out, &self.conductor, &self.layers, |snapshot| {
            snapshot.body.take(&self.in_flight.score, rendered, &self.layers);
            self.input.portray(&mut snapshot.input);
        });
        self.volume.apply(self.timing, out);

        std::mem::swap(&mut self.in_flight, &mut self.next);
        self.inbox.reply(&mut self.layers, &mut self.conductor, &self.in_flight.score);
    }
}
