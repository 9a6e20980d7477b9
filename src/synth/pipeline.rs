//! One block after another through the stages. `render` and `play` differ only in who calls this.
//!
//! The control stage turns events into a plan for the backend and another for the mixer. The backend has a whole period
//! to render its plan, while the mixer finishes the block before. If that block is back by the time that control
//! begins, the mixer's helpers filter it meanwhile. With [`Latency::Low`] the three take turns on one block instead,
//! and must all fit in a period.

use super::control::{ControlStage, Input, Layer, Layers, Sent};
use super::link::{self, Command, Inbox, SnapshotWriter, Tap, TransportKey};
use super::mix::{DirectOutputs, MixPlan, Mixer, Stems, Unmixed, Volume, advance_routings};
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_ROOMS, Output, Stereo};
use crate::engine::{Allowance, Backend, Fault, Materials, Plan};
use crate::midi::{Event, Switches};
use crate::param::Latency;
use crate::rt::Crew;
use crate::sound::Sound;
use anyhow::Result;
use std::fmt;
use std::time::{Duration, Instant};

/// How another thread steers a [`Synth`].
pub type Remote = link::Remote<Layer>;

impl Remote {
    /// Prepares a sound and installs it. On an error nothing changes.
    pub fn load(&mut self, part: usize, sound: &Sound) -> Result<()> {
        self.install(part, Layer::prepare(part, sound, &self.materials(), self.timing())?);
        Ok(())
    }
}

/// Why [`Synth::process`] could not render a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProcessError {
    Backend(Fault),
    TooLarge { jobs_over: usize },
}

impl fmt::Display for ProcessError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Backend(fault) => fault.fmt(f),
            Self::TooLarge { jobs_over } => write!(
                f,
                "too much sounds at once: {jobs_over} of a block's jobs do not fit in memory; use fewer notes, or smaller unisons or stacks"
            ),
        }
    }
}

impl std::error::Error for ProcessError {}

/// How a synth's work is laid out in time and over threads. It is fixed for the synth's life.
pub struct Schedule {
    pub latency: Latency,
    /// The mixer's helpers.
    pub crew: Crew,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { latency: Latency::Normal, crew: Crew::default() }
    }
}

/// One block on its way through the stages.
pub(super) struct Block {
    pub plan: Plan,
    pub mix: MixPlan,
}

pub struct Synth {
    pub input: Input,
    /// What [`Self::process`] allows each block. It starts as the offline one.
    pub allowance: Allowance,
    pub(super) layers: Layers,
    pub(super) control: Box<ControlStage>,
    pub(super) backend: Box<dyn Backend>,
    /// The block that the backend has, and the one to be planned.
    pub(super) in_flight: Block,
    pub(super) next: Block,
    /// The part of the last plan's fixed cost that is its voices'. The rest is its rooms'.
    pub(super) voices_fixed: f32,
    pub(super) latency: Latency,
    /// With low latency the rooms answer a block early, and their answer is kept here until it is due.
    early_rooms: Vec<Stereo>,
    inbox: Inbox<Layer>,
    snapshots: SnapshotWriter,
    mixer: Mixer,
    volume: Volume,
    tap: Option<Box<Tap>>,
    pub(super) timing: Timing,
}

impl Synth {
    /// A synth with no sound in any part.
    pub fn new(
        timing: Timing,
        Schedule { latency, crew }: Schedule,
        seed: u32,
        mut backend: Box<dyn Backend>,
        materials: Materials,
    ) -> (Self, Remote) {
        let (remote, inbox, snapshots) = link::connect(timing, materials);
        let [in_flight, next] =
            [(); 2].map(|()| Block { plan: Plan::new(timing.frames), mix: MixPlan::new() });
        if latency == Latency::Normal {
            backend.submit(&in_flight.plan);
        }
        let synth = Self {
            input: Input::default(),
            allowance: Allowance::OFFLINE,
            layers: Layers::new(),
            control: Box::new(ControlStage::new(timing, seed)),
            backend,
            in_flight,
            next,
            voices_fixed: 0.0,
            latency,
            early_rooms: vec![[[0.0; 2]; _]; MAX_ROOMS],
            inbox,
            snapshots,
            mixer: Mixer::new(timing, crew),
            volume: Volume::new(),
            tap: None,
            timing,
        };
        (synth, remote)
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// How long after its frame an event is heard in the output.
    pub fn delay_frames(&self) -> usize {
        self.mixer.delay_frames() + if self.latency == Latency::Normal { self.timing.frames } else { 0 }
    }

    /// The last block of each pair of outputs after the main one.
    pub fn direct_outputs(&mut self) -> &mut DirectOutputs {
        &mut self.mixer.direct
    }

    /// From now on each block has its [`Self::stems`] too.
    pub fn make_stems(&mut self) {
        self.mixer.make_stems();
    }

    pub fn stems(&mut self) -> Option<&mut Stems> {
        self.mixer.stems.as_mut()
    }

    /// Says which kinds of timed MIDI some port takes.
    pub fn set_midi_wanted(&mut self, kinds: Switches) {
        self.control.parts.out.set_wanted(kinds);
    }

    /// The timed MIDI of the block that has just been planned, in order. It is heard [`Self::delay_frames`] later.
    pub fn take_midi(&mut self) -> impl Iterator<Item = Sent> {
        self.control.parts.out.take_sent()
    }

    /// How long the backend took over the last block that it finished.
    pub fn backend_time(&self) -> Duration {
        self.backend.elapsed()
    }

    /// How long each of the mixer's helpers has run so far.
    pub fn helper_times(&self) -> impl Iterator<Item = Duration> {
        self.mixer.crew().cpu_times()
    }

    /// What the engines have charged for the last block planned. Offline, that is in a GPU's SM clocks.
    pub fn price(&self) -> f32 {
        self.in_flight.plan.meter.spent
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
        self.in_flight.mix.voices.is_empty()
            && self.next.mix.voices.is_empty()
            && !self.layers.ring_on()
            && !self.control.parts.is_arpeggiating()
    }

    /// Plans a block from its events, which must be in order, and returns the audio of the block before,
    /// or with low latency its own.
    /// It leaves nothing out, and allocates only for a block that is far too large to play live.
    pub fn process(
        &mut self,
        events: impl Iterator<Item = Event>,
        out: &mut [Frame],
        deadline: Instant,
    ) -> Result<(), ProcessError> {
        let is_collected = self.collect_early();
        self.plan(events, self.allowance, false, is_collected);
        if self.next.plan.dropped() > 0 {
            return Err(ProcessError::TooLarge { jobs_over: self.next.plan.dropped() });
        }
        if self.latency == Latency::Low {
            self.backend.submit(&self.next.plan);
            self.rotate();
        }
        if !is_collected {
            self.backend.wait(deadline).map_err(ProcessError::Backend)?;
        }
        if self.latency == Latency::Normal {
            self.backend.submit(&self.next.plan);
        }
        self.mix(None, out);
        Ok(())
    }

    /// Takes messages between two blocks and sends their notices at once, so that an offline caller can load what a
    /// program change asks for before the next note. Not for notes, unless a reset follows them.
    pub fn receive_now(&mut self, events: &[Event]) {
        self.obey_commands();
        events.iter().for_each(|event| self.control.receive(event.port, event.message, &mut self.layers));
        self.reply();
    }

    /// Takes the block in flight from the backend, if helpers could filter it beside [`Self::plan`]. A GPU must have it
    /// ready, and the CPU finishes it now. It must then not be waited for again.
    pub(super) fn collect_early(&mut self) -> bool {
        self.latency == Latency::Normal
            && self.mixer.buses.shares_filtering(&self.in_flight.mix)
            && self.backend.wait(Instant::now()).is_ok()
    }

    /// Writes the next block's plans. `state_is_lost` says that they are for another backend than the last block's.
    /// If the block in flight `is_collected`, its voices are filtered meanwhile.
    pub(super) fn plan(
        &mut self,
        events: impl Iterator<Item = Event>,
        allowance: Allowance,
        state_is_lost: bool,
        is_collected: bool,
    ) {
        self.obey_commands();
        self.layers.apply_revisions(self.timing);
        self.control.play(events, &mut self.layers);
        let Block { plan, mix } = &mut self.next;
        plan.clear();
        plan.allow(allowance);
        (plan.serial, plan.state_is_lost) = (self.in_flight.plan.serial + 1, state_is_lost);
        self.input.plan(self.timing, self.control.settings(), &mut self.layers, plan);
        plan.surroundings.other_parts = self.mixer.overheard;
        if is_collected {
            let routings = advance_routings(self.timing, &self.in_flight.mix, &mut self.layers.views());
            let control = || self.control.plan(&mut self.layers, plan, mix);
            self.mixer.buses.filter(
                self.timing,
                (&self.in_flight.mix, self.backend.output()),
                &routings,
                control,
            );
        } else {
            self.control.plan(&mut self.layers, plan, mix);
        }
        super::control::ask_for_picture(mix, plan);
        self.voices_fixed = plan.meter.fixed;
        self.mixer.plan_rooms(&mut self.layers.views(), plan);
    }

    /// Makes the planned block the one in flight.
    pub(super) fn rotate(&mut self) {
        std::mem::swap(&mut self.in_flight, &mut self.next);
    }

    /// Finishes the block in flight, from the backend's output unless another is given. With normal latency the planned
    /// one takes its place.
    pub(super) fn mix(&mut self, instead: Option<&Output>, out: &mut [Frame]) {
        let rendered = instead.unwrap_or_else(|| self.backend.output());
        let (Block { plan, mix }, settings) = (&self.in_flight, self.control.settings());
        let rooms = if self.latency == Latency::Low { &self.early_rooms } else { &rendered.rooms[..] };
        let block = Unmixed { mix, rendered, rooms, input: &plan.input[..out.len()] };
        self.mixer.mix(block, &mut self.layers.views(), settings, out);
        self.snapshots.write(out, |snapshot| {
            self.control.show(&self.layers, snapshot);
            super::control::show_body(&mut snapshot.body, mix, rendered, &self.layers);
            self.input.show(&mut snapshot.input);
        });
        self.tap.iter_mut().for_each(|tap| tap.write(out));
        self.mixer.add_click(mix, settings, out);
        self.volume.apply(
            self.timing,
            self.control.master.gains(),
            [out].into_iter().chain(self.mixer.other_blocks()),
        );

        match self.latency {
            Latency::Normal => self.rotate(),
            Latency::Low => {
                let rooms = &rendered.rooms[..plan.rooms().len()];
                self.early_rooms[..rooms.len()].copy_from_slice(rooms);
            }
        }
        self.reply();
    }

    /// A sound for which there is no free layer yet waits, with all that follows it, until a fade has ended.
    fn obey_commands(&mut self) {
        let Self { layers, control, .. } = self;
        // Only those that are there now, or a sender that keeps up would never let the block go on.
        for _ in 0..self.inbox.waiting() {
            let Some(command) = self.inbox.next_command(layers.has_vacancy()) else { break };
            match command {
                Command::Install(layer) => layers.install(layer),
                Command::Revise(layer) => layers.revise(layer),
                Command::Clear { part } => layers.clear(part),
                Command::Detach => control.leave_performance(layers),
                Command::Set { part, param, value } => control.set(part, param, value, layers),
                Command::Tune { key, pitch } => control.parts.tuning.set_scale(key, pitch),
                Command::SongChannels { part, channels } => layers.song_channels[part] = channels,
                Command::Volume(travel) => self.volume.set(travel),
                Command::Panic => {
                    control.press(TransportKey::Stop, layers);
                    control.panic();
                }
                Command::Learn(target) => control.controllers.learning = target,
                Command::Bind(binding) => control.controllers.bind(binding),
                Command::UnbindAll => control.controllers.unbind_all(),
                Command::NoteMove { part, param, value } => control.note_move(part, param, value),
                Command::StoredMutes(parts) => control.parts.pool.seeds.apart = parts,
                Command::EditedPart(part) => layers.edited_part = part,
                Command::Transport(key) => control.press(key, layers),
                Command::Score(score) => self.inbox.discard(control.set_score(score, layers)),
                Command::Song(song) => self.inbox.discard(control.cue(song, layers)),
                Command::Tap(tap) => self.inbox.discard(std::mem::replace(&mut self.tap, tap)),
            }
        }
    }

    /// Sends back notices, the journal, replies, and the layers that are finished and that the mixer has no more voices of.
    fn reply(&mut self) {
        self.inbox.send_notices(&mut self.control.notices);
        self.inbox.send_journal(&mut self.control.journal);
        self.inbox.send_replies(&mut self.control.replies);
        let is_unmixed = |place| self.in_flight.mix.voices.iter().any(|voice| voice.layer == place);
        self.inbox.retire(|| self.layers.take_finished(is_unmixed));
    }
}
