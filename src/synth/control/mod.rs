//! The control stage: turns events into voices, and voices into a plan for the backend and another for the mixer.
//!
//! A message goes to the [`ControllerMap`] or to the [`Channels`], whose note events go to the [`Parts`], which assign
//! notes to the pool's voices. Then each layer in turn modulates and plans its voices. [`messages`] has the way of a
//! message, and [`playback`] that of the songs and tracks.

mod assignment;
mod body_view;
mod controller_map;
mod footswitch;
mod input;
mod latch_guard;
mod layer;
mod layers;
mod messages;
mod midi_out;
mod modulation;
mod part;
mod parts;
mod playback;
mod pool;
mod repeats;
mod seeds;
mod shared_body;
mod smoothing;
mod transport;
mod view;
mod voice;

pub use body_view::{ask_for_picture, show_body};
pub use input::Input;
pub use layer::Layer;
pub use layers::Layers;
pub use midi_out::Sent;
pub use modulation::{Outline, contour, lfo_wave};
pub use part::{intervals, is_in_scale};

use super::link::{Journal, Monitor, Notices};
use super::mix::{Beat, MixPlan};
use crate::dsp::Timing;
use crate::engine::{Plan, Reservations, Surroundings};
use crate::midi::{Channels, Event, Master, Message, Replies, Sensing, Zone};
use crate::param::{Mpe, NrpnTable, Param, Pitch, Scope, Values};
use assignment::Gate;
use controller_map::ControllerMap;
use modulation::BlockContext;
use parts::{Parts, Setup};
use smoothing::Smoothed;
use transport::Transport;

/// After a panic, tails are cleared at once and again after this long, when what was still in a delay has come out.
const SECOND_CLEARING_S: f32 = 0.09;

pub struct ControlStage {
    pub parts: Parts,
    pub controllers: ControllerMap,
    pub notices: Notices,
    pub replies: Replies,
    pub master: Master,
    pub journal: Journal,
    transport: Transport,
    /// Those of the coming block, last first.
    song_events: Vec<Event>,
    /// That of the coming block.
    click: Option<Beat>,
    nrpns: &'static NrpnTable,
    shared_slots: Reservations,
    monitor: Monitor,
    timing: Timing,
    settings: Smoothed,
    channels: Channels,
    sensing: Sensing,
    /// The MPE settings that the channels have been given, which a controller may have overridden since.
    zone_settings: [f32; 3],
    /// Whether tails are to be cleared, provided that no note plays on.
    wants_tails_cleared: bool,
    /// What is left of [`SECOND_CLEARING_S`].
    second_clearing_s: Option<f32>,
}

impl ControlStage {
    pub fn new(timing: Timing, seed: u32) -> Self {
        Self {
            parts: Parts::new(timing, seed),
            controllers: ControllerMap::new(),
            notices: Notices::new(),
            replies: Replies::default(),
            master: Master::default(),
            journal: Journal::new(),
            transport: Transport::new(),
            song_events: Vec::with_capacity(playback::SONG_EVENTS_A_BLOCK),
            click: None,
            nrpns: NrpnTable::get(),
            shared_slots: Reservations::new(shared_body::SHARED_SLOTS),
            monitor: Monitor::default(),
            timing,
            settings: Smoothed::new(Values::default()),
            channels: Channels::default(),
            sensing: Sensing::default(),
            zone_settings: [0.0; 3],
            wants_tails_cleared: false,
            second_clearing_s: None,
        }
    }

    pub fn settings(&self) -> &Values {
        self.settings.now()
    }

    /// Moves any parameter. `part` is ignored unless the parameter belongs to a sound.
    pub fn set(&mut self, part: usize, param: Param, value: f32, layers: &mut Layers) {
        match param.section().scope {
            Scope::Settings => self.settings.set(param, value),
            Scope::Performance | Scope::Sound => layers.set(part, param, value),
        }
    }

    /// How many voices sound, not counting those that are fading.
    pub fn voices(&self) -> usize {
        self.parts.pool.assignments().filter(|assignment| assignment.gate != Gate::Stolen).count()
    }

    /// Fades one voice out: the quietest released one, held ones last, and never the newest. False if there is none.
    pub fn shed(&mut self) -> bool {
        self.parts.pool.shed()
    }

    /// Ends every note and tail, and lets go of every pedal and wheel.
    pub fn panic(&mut self) {
        self.parts.silence(|_| true);
        self.channels.reset_controllers();
        self.wants_tails_cleared = true;
    }

    /// Plays a block's events, which must be in order.
    pub fn play(&mut self, events: impl Iterator<Item = Event>, layers: &mut Layers) {
        self.follow_zone_settings();
        self.parts.begin_block(Setup { layers, channels: &self.channels, settings: self.settings.now() });
        let lost = self.sensing.advance(self.timing.block_s());
        let lost = lost.map(|port| Event { frame: 0, port, message: Message::PortLost });
        self.play_events(lost.into_iter().chain(events), layers);
        self.parts.end_block(
            self.timing.frames,
            Setup { layers, channels: &self.channels, settings: self.settings.now() },
        );
    }

    pub fn plan(&mut self, layers: &mut Layers, plan: &mut Plan, mix: &mut MixPlan) {
        (mix.clears_tails, mix.click) = (self.clears_tails(), self.click.take());
        mix.voices.clear();
        self.settings.advance(self.timing);
        self.parts.pool.remove_ended(layers);
        self.parts.pool.follow_expression(&self.channels, |_| true);
        self.describe_keys(&mut plan.surroundings);
        for (place, layer) in layers.iter_mut() {
            layer.keep_time(self.timing, &self.parts.clock);
            let block = BlockContext {
                timing: self.timing,
                channels: &self.channels,
                tune_cents: self.settings.now()[Pitch::Tune] + self.master.tuning_cents(),
                tempo_bpm: layer.tempo_bpm(),
                beats: layer.beats(),
            };
            let is_arpeggiating = self.parts.iter().any(|part| part.arpeggiating() == Some(place));
            let (lead, first_row) = (self.parts.pool.lead(place), plan.next_row());
            layer.modulation.begin_block(&block, lead);
            self.parts.pool.plan(&block, place, layer, plan, &mut mix.voices);
            layer.modulation.end_block();
            if mix.clears_tails {
                layer.shared_body.fade_out();
            }
            mix.voices.extend(layer.plan_shared_body(
                self.timing,
                place,
                first_row,
                &self.shared_slots,
                plan,
            ));
            (mix.layer_gains[place], mix.layer_pans[place]) =
                layer.advance(self.timing, lead.is_some() || is_arpeggiating);
        }
    }

    fn describe_keys(&self, surroundings: &mut Surroundings) {
        let pitches = self.parts.tuning.pitches_of(Default::default()).zip(0u8..);
        for (tuned, (pitch, key)) in surroundings.tuning.iter_mut().zip(pitches) {
            *tuned = pitch.unwrap_or(key.into()) as f32;
        }
        surroundings.held.fill(None);
        for assignment in self.parts.pool.assignments().filter(|assignment| assignment.is_held()) {
            surroundings.held[usize::from(assignment.note.key)] = Some(assignment.note.pitch as f32);
        }
    }

    fn clears_tails(&mut self) -> bool {
        let is_first = std::mem::take(&mut self.wants_tails_cleared);
        let left_s = if is_first {
            Some(SECOND_CLEARING_S)
        } else {
            self.second_clearing_s.map(|s| s - self.timing.block_s())
        };
        let left_s = left_s.filter(|_| self.voices() == 0);
        self.second_clearing_s = left_s.filter(|&s| s > 0.0);
        left_s.is_some_and(|s| is_first || s <= 0.0)
    }

    /// Only a setting that has changed is applied, so that it does not undo what a controller has announced.
    fn follow_zone_settings(&mut self) {
        let wanted = [Mpe::Lower, Mpe::Upper, Mpe::BendRange].map(|row| self.settings.now()[row]);
        let before = std::mem::replace(&mut self.zone_settings, wanted);
        let changed =
            |row: Mpe| (before[row as usize] != wanted[row as usize]).then_some(wanted[row as usize]);
        if let Some(semitones) = changed(Mpe::BendRange) {
            self.channels.configure_member_bend(semitones);
        }
        for (zone, row) in [(Zone::Upper, Mpe::Upper), (Zone::Lower, Mpe::Lower)] {
            if let Some(members) = changed(row) {
                self.channels.configure_zone(zone, members as u8, |_, channel| {
                    self.parts.silence(|note| note.is_on(channel))
                });
            }
        }
    }
}
