//! One zone of one note as it sounds: its place on its tape, its pitch, its level and its filter, block by block.

use super::contour::Contours;
use super::keymap::Stroke;
use super::load::{Instrument, NO_RELEASE_S, Sample};
use super::plan::{
    FILTERED_GROUPS, Filter, FilterShape, MOST_STRETCH, Playback, SampleRef, Tape, ZERO_CROSSINGS,
};
use super::tape::FRAME;
use crate::dsp::units::{MIDDLE_C_HZ, cents_to_ratio, db_to_gain, note_to_hz, pan_gains};
use crate::engine::registry::SourceEngine;
use crate::engine::source::{SourceContext, Start};
use crate::engine::unison::{self, Target};
use crate::engine::{Cost, Plan, Price, State};
use crate::formats::instrument::{Looping, Setting, Settings, Stage, Trigger, Zone};
use crate::param::{Osc, Spectral, Vary, Zones};
use std::sync::Arc;

/// A larger unison is made this small. More could not be told from these.
const MOST_PLAYERS: u32 = 256;
const MOST_GROUPS: u32 = 64;
/// In frames of the tape a frame: seven octaves above the root, for a recording at the output's rate.
const FASTEST: f64 = 128.0;
/// Below this speed the level falls, so that a tape that stands still is silent and not a constant.
const FADING_SPEED: f32 = 1.0 / 32.0;
/// How long a held note takes to change over to other ends or another loop.
const CHANGE_S: f32 = 0.02;
/// Hides the steps of a controller.
const SMOOTHING_S: f32 = 0.005;
const LONGEST_DELAY_S: f32 = 60.0;
/// No file makes a zone louder than this.
const HIGHEST_GAIN: f32 = 100.0;

/// For one player: a frame with the sinc unstretched, and fetching a frame of the tape. For one group: filtering a frame.
const OUTPUT_FRAME: Cost = Cost { gpu_clocks: 17.0, cpu_ns: 35.0 };
const TAPE_FRAME: Cost = Cost { gpu_clocks: 0.5, cpu_ns: 3.0 };
const FILTERED_FRAME: Cost = Cost { gpu_clocks: 1.2, cpu_ns: 6.0 };

/// What a layer reads in a block.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub source: &'a SourceContext<'a>,
    pub osc: usize,
    pub instrument: &'a Instrument,
}

/// Where a layer is to be at a block's end.
#[derive(Clone, Copy, Default)]
struct Aim {
    step: i64,
    gains: [f32; 2],
    filter: FilterShape,
}

#[derive(Clone, Copy)]
pub struct Layer {
    /// Tells one sound's oscillator from all others.
    pub owner: u64,
    pub stroke: Stroke,
    pub zone: usize,
    pub contours: Contours,
    /// Modulated and smoothed.
    settings: Settings,
    /// What a release zone loses for its key's time down.
    gain: f32,
    unison: unison::Control,
    tape: Tape,
    position: i64,
    last: Aim,
    /// How far a change of tape has faded it in, from 0 to 1, and whether it is the one that leaves.
    fade: f32,
    is_leaving: bool,
    /// One cycle of the note, to the nearest frame of the tape. It is the unison's turn, so the unison's phases and levels
    /// work out as they do for any other oscillator.
    cycle_frames: u32,
    scatter_frames: u32,
    /// The most that [`unison::Settings::sharpest`] has been, which bounds how far a player can lag.
    widest: f64,
    /// How many of its filters ran in the last block.
    filtered: u32,
}

impl Context<'_> {
    fn speed(&self) -> f32 {
        self.source.values[Spectral::Speed.of(self.osc)].abs()
    }

    fn zone(&self, zone: usize) -> (&Zone, &Sample) {
        let zone = &self.instrument.zones[zone];
        (zone, &self.instrument.samples[zone.sample])
    }

    /// How many frames of a zone's sample go by in a cycle of the note.
    fn frames_a_cycle(&self, zone: usize, key: u8, cents: f32) -> f64 {
        let (zone, sample) = self.zone(zone);
        let root_hz = match (&self.instrument.overview, zone.root_key.map(f64::from).or(sample.tags.root_key))
        {
            (Some(overview), _) => overview.roots.hz(self.source.values.choice(Zones::Root.of(self.osc))),
            (None, root_key) => root_key.map_or(MIDDLE_C_HZ, note_to_hz),
        };
        let untracked = (zone.cents_a_key - 100.0) * (f32::from(key) - zone.root_key.unwrap_or(60.0));
        f64::from(sample.rate_hz) / root_hz
            * cents_to_ratio((cents + untracked).clamp(-12_000.0, 12_000.0).into())
    }
}

impl Layer {
    /// `onset` is its frame in the next block, or below zero if it began earlier. Its key has been down for `held_s`.
    pub fn start(
        owner: u64,
        (stroke, index): (Stroke, usize),
        start: Start,
        (onset, held_s): (i64, f32),
        context: Context,
    ) -> Self {
        let (SourceContext { timing, values, target, note, .. }, (zone, sample)) =
            (*context.source, context.zone(index));
        let settings = zone.modulated(|input| stroke.read(input, note));
        let onset = onset + timing.frames_in(settings[Setting::DelayS].clamp(0.0, LONGEST_DELAY_S)) as i64;
        let (tape, count) =
            (Tape::of(zone, sample, values, context.osc, false), start.count.min(MOST_PLAYERS));
        let frames_of = |share: f32| (f64::from(share) * f64::from(tape.length)) as i64;
        // A lone player starts exactly where it is told. Several start up to a cycle late, so that none misses the attack.
        let phase = if count > 1 { target.settings.phase } else { 0.0 };
        let mut layer = Self {
            owner,
            stroke,
            zone: index,
            contours: Contours::new(-onset.max(0) as f64 / timing.rate()),
            settings,
            gain: db_to_gain(-(zone.release_decay_db * held_s).min(200.0)),
            unison: unison::Control::new(
                start.seed,
                count,
                &unison::Settings { phase, ..*target.settings },
                onset,
            ),
            tape,
            position: 0,
            last: Aim::default(),
            fade: 1.0,
            is_leaving: false,
            cycle_frames: (context.frames_a_cycle(index, stroke.key, settings[Setting::Cents]).round()
                as u32)
                .clamp(8, 4096),
            scatter_frames: frames_of(values[Vary::Position.of(context.osc)] / 2.0) as u32,
            widest: 1.0,
            filtered: 0,
        };
        layer.contours.advance(-onset.min(0) as f64 / timing.rate(), &settings, zone.shapes, 1.0);
        layer.last = layer.aim(context);
        let lateness = (f64::from(phase) * f64::from(layer.cycle_frames) * (FRAME / 2) as f64) as i64;
        let offset = (settings[Setting::OffsetFrames] as i64).clamp(0, sample.pcm.frames as i64);
        let first = (offset + frames_of(values[Osc::Position.of(context.osc)])) * FRAME - lateness;
        layer.position = tape.rewound(first.saturating_sub(layer.last.step.saturating_mul(onset)));
        layer
    }

    /// A zone that plays whole takes no notice.
    pub fn release(&mut self, in_s: f32, instrument: &Instrument) {
        let zone = &instrument.zones[self.zone];
        let is_own_release =
            matches!(zone.when.trigger, Trigger::Release | Trigger::KeyUp) && self.tape.lap_frames == 0;
        if zone.looping != Looping::OneShot && !is_own_release && !self.leaves_release_to_amp() {
            self.contours.release(in_s);
        }
    }

    fn leaves_release_to_amp(&self) -> bool {
        self.settings[Setting::Envelope(0, Stage::ReleaseS)] >= NO_RELEASE_S
    }

    /// Whether it would sound for ever if the amp waited for it.
    pub fn is_endless(&self) -> bool {
        self.tape.lap_frames > 0 && !self.contours.is_released()
    }

    /// Where it is in its sample, from 0 to 1.
    pub fn place(&self, context: Context) -> f32 {
        (self.tape.place_of(self.position).recorded / FRAME) as f32
            / context.zone(self.zone).1.pcm.frames as f32
    }

    /// If its tape is to be another, and the last change is done: itself at the same place on that, to fade in.
    pub fn successor(&mut self, context: Context) -> Option<Self> {
        let (zone, sample) = context.zone(self.zone);
        let tape = Tape::of(zone, sample, context.source.values, context.osc, self.contours.is_released());
        (tape != self.tape && self.fade == 1.0 && !self.is_leaving).then(|| {
            self.is_leaving = true;
            let position = tape.position_of(self.tape.place_of(self.position));
            Self {
                tape,
                position,
                fade: 0.0,
                is_leaving: false,
                filtered: 0,
                last: Aim { gains: [0.0; 2], ..self.last },
                ..*self
            }
        })
    }

    fn aim(&self, context: Context) -> Aim {
        let (SourceContext { timing, target, .. }, (zone, _), settings) =
            (context.source, context.zone(self.zone), &self.settings);
        let movement = self.contours.movement(settings, zone.shapes);
        let cycle = context.frames_a_cycle(
            self.zone,
            self.stroke.key,
            settings[Setting::Cents] + movement.pitch_cents,
        );
        let pace = cycle * target.hz * f64::from(context.speed()) / timing.rate();
        let (tracking, softness) = (
            settings[Setting::VelocityTracking].clamp(-1.0, 1.0),
            1.0 - zone.velocity_curve.at(self.stroke.velocity),
        );
        let touch = if tracking < 0.0 { -tracking * softness } else { 1.0 - tracking * softness };
        let gain = (self.gain * movement.gain * settings[Setting::Amplitude] * touch)
            .clamp(-HIGHEST_GAIN, HIGHEST_GAIN);
        let filter = |kind| {
            let hz = settings[Setting::CutoffHz] * (movement.cutoff_cents / 1200.0).clamp(-16.0, 16.0).exp2();
            FilterShape::of(kind, hz, settings[Setting::ResonanceDb], *timing)
        };
        Aim {
            step: (pace.min(FASTEST) * FRAME as f64).round() as i64,
            gains: pan_gains(settings[Setting::Pan].clamp(-1.0, 1.0)).map(|side| side * gain * self.fade),
            filter: zone.filter.map(filter).unwrap_or_default(),
        }
    }

    /// Adds its block to the plan, with the filters' pages from `first_page` on. Returns whether it sounds on.
    pub fn plan(
        &mut self,
        context: Context,
        (filters, first_page): (&Arc<State>, usize),
        plan: &mut Plan,
    ) -> bool {
        let (SourceContext { timing, values, target, note, .. }, (zone, sample)) =
            (*context.source, context.zone(self.zone));
        if !zone.modulators.is_empty() {
            let (wanted, share) =
                (zone.modulated(|input| self.stroke.read(input, note)), timing.approach(SMOOTHING_S));
            self.settings
                .0
                .iter_mut()
                .zip(wanted.0)
                .for_each(|(now, wanted)| *now += (wanted - *now) * share);
        }
        let rise = self.contours.rise(&self.settings, timing.rate().recip() as f32);
        let release_scale = values[Zones::Release.of(context.osc)];
        self.contours.advance(
            timing.frames as f64 / timing.rate(),
            &self.settings,
            zone.shapes,
            release_scale,
        );
        self.fade = (self.fade + timing.block_s() / if self.is_leaving { -CHANGE_S } else { CHANGE_S })
            .clamp(0.0, 1.0);
        self.widest = self.widest.max(target.settings.sharpest());
        let (from, to, frames) = (self.last, self.aim(context), timing.frames as i64);
        let chirp = (to.step - from.step) / (2 * frames);

        let groups =
            self.unison.count().min(if zone.filter.is_some() { FILTERED_GROUPS } else { MOST_GROUPS });
        let (unison, jobs) = self.advance_unison(context, to.step, groups, plan);
        let filter = zone.filter.map(|_| Filter {
            from: from.filter,
            to: to.filter,
            pages: plan.refer_state(filters, first_page),
            first_fresh: if plan.state_is_lost { 0 } else { self.filtered },
            is_on: 1,
        });
        let playback = Playback {
            unison,
            position: self.position,
            step: from.step,
            chirp,
            tape: self.tape,
            sample: SampleRef {
                address: sample.pcm.device_address(),
                asset: plan.refer(&context.instrument.asset),
                number: zone.sample as u32,
                is_stereo: (sample.pcm.channels > 1).into(),
                is_float: sample.pcm.is_float.into(),
            },
            cycle_frames: self.cycle_frames,
            scatter_frames: self.scatter_frames,
            groups,
            gains: [from.gains, to.gains],
            rise,
            filter: filter.unwrap_or_default(),
            unused: [0; 3],
        };
        plan.add_sources(SourceEngine::Sample, &playback, jobs);
        self.position = self.tape.rewound(self.position + frames * (from.step + frames * chirp));
        (self.last, self.filtered) = (to, jobs);
        !(self.has_run_out()
            || self.contours.has_ended(&self.settings)
            || self.is_leaving && self.fade == 0.0)
    }

    /// Whether even the slowest player is past the end of a tape that has no loop.
    fn has_run_out(&self) -> bool {
        let slowest = (self.position / FRAME) as f64 / self.widest.powi(2);
        let margin = f64::from(self.cycle_frames) + f64::from(MOST_STRETCH) * f64::from(ZERO_CROSSINGS);
        self.tape.lap_frames == 0 && slowest - margin > f64::from(self.tape.length)
    }

    /// Thins the unison to what the plan can afford, and moves it on by a block. Returns its record, and its number of jobs.
    fn advance_unison(
        &mut self,
        context: Context,
        step: i64,
        groups: u32,
        plan: &mut Plan,
    ) -> (unison::plan::Unison, u32) {
        let (SourceContext { timing, values, target, .. }, pace) =
            (*context.source, step as f32 / FRAME as f32);
        let amount = |frame: Cost| plan.meter.amount(frame * timing.frames as f32);
        let price = Price {
            player: amount(OUTPUT_FRAME * pace.clamp(1.0, MOST_STRETCH) + TAPE_FRAME * pace),
            group: context.zone(self.zone).0.filter.map_or(0.0, |_| amount(FILTERED_FRAME)),
            groups,
        };
        let had = self.unison.sounding().unwrap_or(0);
        let sounding = plan.meter.grant(self.unison.count(), price, had, price).sounding;
        plan.meter.spend(price, had, sounding);

        let gain =
            db_to_gain(values[Spectral::Gain.of(context.osc)]) * (context.speed() / FADING_SPEED).min(1.0);
        let hz = f64::from(pace) * timing.rate() / f64::from(self.cycle_frames);
        let target = Target { hz, level: target.level * gain, ..target };
        (self.unison.advance(timing, &target, sounding), groups.min(sounding.max(had)))
    }
}
