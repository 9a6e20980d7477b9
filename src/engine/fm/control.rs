//! Turns an oscillator's parameters and a note into an FM record, block by block.

use super::bandwidth::{self, Tone};
use super::cpu;
use super::envelope::{Envelope, RELEASE};
use super::jobs::{Jobs, MOST_STACKS};
use super::operator::{Operators, SILENT_DB};
use super::picture::StackPicture;
use super::pitch::Sweep;
use super::plan::*;
use super::wave::{Level, Wave};
use crate::dsp::units::cents_to_ratio;
use crate::engine::decimator::Taps;
use crate::engine::decimator::plan::MOST_OVERSAMPLING;
use crate::engine::pages::Pages;
use crate::engine::picture::SourcePicture;
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::unison::{self, Settings, Target};
use crate::engine::{Cost, Materials, Needs, Plan, Price};
use crate::param::{Fm, OPERATORS, Operator, Oversampling, Patch, Values};
use anyhow::{Context, Result};
use std::array::from_fn;
use std::sync::Arc;

const _: () = assert!(OPERATORS == STACK_OPERATORS);

const TURN: f64 = 4_294_967_296.0;
/// A table's harmonics end within the octave below this, without and with oversampling.
const TOP_HARMONIC_HZ: [f64; 2] = [24_000.0, 36_000.0];

/// For a frame: of a row of streams that are rendered together, and of each operator in it that reads a table.
const ROW: Cost = Cost { gpu_clocks: 38.0, cpu_ns: 36.0 };
const TABLE: Cost = Cost { gpu_clocks: 38.0, cpu_ns: 14.0 };
/// For a frame of each phase that a job brings down to the sample rate.
const DECIMATION: Cost = Cost { gpu_clocks: 5.9, cpu_ns: 5.0 };
const ROW_STREAMS: Cost = Cost { gpu_clocks: JOB_STREAMS as f32, cpu_ns: cpu::LANES as f32 };

/// What one oscillator of a sound reads.
pub struct Prepared {
    osc: usize,
    /// None for a sine.
    waves: [Option<Wave>; OPERATORS],
    taps: Arc<Taps>,
    pages: Arc<Pages<Streams>>,
}

/// The stacks of one note, through its life.
#[derive(Clone, Copy)]
pub struct Oscillator {
    unison: unison::Control,
    envelopes: [Envelope; OPERATORS],
    sweep: Sweep,
    /// At the end of the last block.
    last: Option<Endpoint>,
    jobs: Jobs,
    factor: u32,
    is_ringing: bool,
}

/// What moves in a straight line through a block.
#[derive(Clone, Copy)]
struct Endpoint {
    wiring: Wiring,
    hz: [f64; OPERATORS],
    positions: [f32; OPERATORS],
    gains: [f32; OPERATORS],
}

impl Source for Oscillator {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: OPERATORS + 1, states: 4 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Prepared> {
        let mut waves = [const { None }; OPERATORS];
        for (wave, param) in waves.iter_mut().zip((osc * OPERATORS..).map(|copy| Operator::Table.of(copy))) {
            if patch.text(param) != "sine" {
                *wave = Some(Wave::named(patch.text(param), materials).with_context(|| param.to_string())?);
            }
        }
        Ok(Prepared { osc, waves, taps: Taps::shared(materials)?, pages: Pages::shared(materials)? })
    }

    fn start(prepared: &Prepared, start: Start, context: &SourceContext) -> Self {
        let count = start.count.min(MOST_STACKS / start.pitches);
        let phase = if count == 1 { 0.0 } else { context.target.settings.phase };
        let mut note = Self {
            unison: unison::Control::new(
                start.seed,
                count,
                &Settings { phase, ..*context.target.settings },
                context.onset,
            ),
            envelopes: [Envelope::STRUCK; _],
            sweep: Sweep::struck(context.values, prepared.osc),
            last: None,
            jobs: Jobs::NONE,
            factor: 1,
            is_ringing: true,
        };
        // It takes over from another in the middle of a note.
        if context.onset < 0 {
            let (age_s, contours) = (
                (-context.onset as f64 / context.timing.rate()) as f32,
                Operators::of(prepared.osc, context).contours,
            );
            note.envelopes
                .iter_mut()
                .zip(&contours)
                .for_each(|(envelope, contour)| envelope.advance(contour, age_s));
            note.sweep.advance(context.values, prepared.osc, age_s);
        }
        note
    }

    fn plan(&mut self, prepared: &Prepared, context: &SourceContext, plan: &mut Plan) {
        let (timing, values, osc) = (context.timing, context.values, prepared.osc);
        let (operators, first_frame) = (Operators::of(osc, context), context.onset.max(0) as usize);
        let first_hz = context.target.hz * cents_to_ratio((100.0 * self.sweep.semitones).into());
        let (gains, end_gains) = self.advance(osc, &operators, context, first_frame);
        let hz = context.target.hz * cents_to_ratio((100.0 * self.sweep.semitones).into());
        let endpoint = |hz: f64, gains| Endpoint {
            wiring: operators.wiring,
            hz: operators.tunings.map(|[ratio, fixed_hz]| ratio * hz + fixed_hz),
            positions: operators.positions,
            gains,
        };
        let to = endpoint(hz, end_gains);
        let from = self.last.replace(to).unwrap_or_else(|| endpoint(first_hz, gains[0]));

        let choice: Oversampling = values.choice(Fm::Oversample.of(osc));
        let top_hz = TOP_HARMONIC_HZ[usize::from(choice != Oversampling::Off)];
        let levels =
            from_fn(|k| prepared.waves[k].as_ref().map_or(Level::SINE, |wave| wave.level(top_hz / to.hz[k])));
        let last_factor = self.factor;
        self.factor = last_factor.max(match choice {
            Oversampling::Auto => self.needed_factor(&operators, &to, &levels, context),
            fixed => 1 << (fixed as u32 - Oversampling::Off as u32),
        });

        let is_heard = |wiring: &Wiring| {
            (0..OPERATORS).any(|k| wiring.is_carrier(k) && gains.iter().any(|at| at[k] > 0.0))
        };
        let (is_heard, had) =
            (is_heard(&from.wiring) || is_heard(&to.wiring), self.unison.sounding().unwrap_or(0));
        let sounding = if is_heard { self.thin(prepared, had, plan) } else { had.max(1) };
        let mut block = FmBlock {
            unison: self.unison.advance(timing, &Target { hz, ..context.target }, sounding),
            wirings: [from.wiring, to.wiring],
            gains,
            factor: self.factor,
            last_factor,
            width: self.width(),
            first_frame: first_frame as u32,
            scatter: (!values.is_on(Fm::Sync.of(osc))).into(),
            loop_source: loop_source(&[from.wiring, to.wiring]) as u32,
            ..FmBlock::default()
        };
        for (k, operator) in block.operators.iter_mut().enumerate() {
            let ([step, end_step], frames) =
                ([from.hz[k], to.hz[k]].map(|hz| hz / timing.rate() * TURN), timing.frames as f64);
            (operator.step, operator.chirp) = (step as i64, ((end_step - step) / (2.0 * frames)) as i32);
            operator.ratio = operators.tunings[k][0] as f32;
            if let Some(wave) = &prepared.waves[k] {
                let [place, end_place] =
                    [from.positions[k], to.positions[k]].map(|at| at * (wave.cycles - 1) as f32);
                (operator.table, operator.cycles) = (plan.refer(&wave.asset), wave.cycles);
                (operator.first_word, operator.place) = (levels[k].first_word, place);
                operator.place_slope = (end_place - place) / frames as f32;
            }
        }
        block.taps = plan.refer(&prepared.taps.0);
        self.jobs.plan(&prepared.pages, block, if is_heard { sounding.max(had) } else { 0 }, plan);
    }

    fn delays_release(prepared: &Prepared, values: &Values, playing: Option<&Self>) -> bool {
        values.is_on(Fm::PlayOut.of(prepared.osc)) && playing.is_none_or(|note| note.is_ringing)
    }

    fn picture(prepared: &Prepared) -> SourcePicture {
        SourcePicture::Operators(Arc::new(StackPicture { osc: prepared.osc }))
    }

    fn levels(&self) -> Option<[f32; OPERATORS]> {
        Some(self.last?.gains)
    }
}

fn loop_source(wirings: &[Wiring; 2]) -> usize {
    let mut sources = (0..OPERATORS).filter(|&k| wirings.iter().any(|wiring| wiring.is_fed_back(k)));
    let first = sources.next().unwrap_or(0);
    if sources.next().is_some() { OPERATORS } else { first }
}

impl Oscillator {
    /// Moves the envelopes through a block. Returns the gains at its segments' ends, and again those at its own.
    fn advance(
        &mut self,
        osc: usize,
        operators: &Operators,
        context: &SourceContext,
        first_frame: usize,
    ) -> ([[f32; OPERATORS]; SEGMENT_ENDS], [f32; OPERATORS]) {
        let (SourceContext { timing, values, note, .. }, contours) = (*context, &operators.contours);
        let gains_of = |envelopes: &[Envelope; OPERATORS]| {
            from_fn(|k| operators.gain(k, envelopes[k].level_db(&contours[k])))
        };
        let settled: [f32; OPERATORS] = gains_of(&self.envelopes);
        let mut now = self.last.map_or(settled, |last| last.gains);
        // A level that has been changed must get there in one straight line, and not within the first segment.
        let lags: [f32; OPERATORS] =
            from_fn(|k| if settled[k] > 0.0 { now[k] / settled[k] - 1.0 } else { 0.0 });
        let mut gains = [now; SEGMENT_ENDS];
        for (end_gains, start) in
            gains[1..].iter_mut().zip((first_frame..timing.frames).step_by(SEGMENT_FRAMES))
        {
            let end = (start + SEGMENT_FRAMES).min(timing.frames);
            if note.strike_at.is_some_and(|frame| (start..end).contains(&frame)) && self.last.is_some() {
                self.envelopes.iter_mut().for_each(Envelope::strike);
                self.sweep = Sweep::struck(values, osc);
            }
            // A note that is struck and let go at once still has its first segment.
            let release_at = note.release_at.unwrap_or(0).max(note.strike_at.map_or(0, |frame| frame + 1));
            if !note.is_held && release_at <= start {
                self.envelopes.iter_mut().for_each(Envelope::release);
                self.sweep.release();
            }
            let seconds = (end - start) as f32 / timing.rate() as f32;
            self.envelopes
                .iter_mut()
                .zip(contours)
                .for_each(|(envelope, contour)| envelope.advance(contour, seconds));
            self.sweep.advance(values, osc, seconds);
            let (rest, reached): (_, [f32; OPERATORS]) =
                (1.0 - end as f32 / timing.frames as f32, gains_of(&self.envelopes));
            now = from_fn(|k| reached[k] * (1.0 + rest * lags[k].min(1.0)));
            *end_gains = now;
        }
        let rings = |(k, envelope): (usize, &Envelope)| {
            let has_ended = envelope.peak_db(&contours[k]) <= SILENT_DB || envelope.has_settled(&contours[k]);
            operators.wiring.is_carrier(k) && !(envelope.stage() == RELEASE && has_ended)
        };
        self.is_ringing = self.envelopes.iter().enumerate().any(rings);
        (gains, now)
    }

    /// For the loudest that the envelopes have yet to be, so that only modulation makes it rise later.
    fn needed_factor(
        &self,
        operators: &Operators,
        at: &Endpoint,
        levels: &[Level; OPERATORS],
        context: &SourceContext,
    ) -> u32 {
        let sharpest = context.target.settings.sharpest();
        let tone = |k: usize| Tone {
            hz: (at.hz[k] * sharpest) as f32,
            gain: operators.gain(k, self.envelopes[k].peak_db(&operators.contours[k])),
            harmonics: levels[k].harmonics,
            steepness: levels[k].steepness,
        };
        match self.factor as usize {
            MOST_OVERSAMPLING => self.factor,
            _ => bandwidth::oversampling(&operators.wiring, &from_fn(tone), context.timing.rate() as f32),
        }
    }

    fn width(&self) -> u32 {
        self.unison.count().next_power_of_two().min(JOB_STREAMS as u32)
    }

    /// How many stacks the block can afford. They come and go by as many as share a row.
    fn thin(&self, prepared: &Prepared, had: u32, plan: &mut Plan) -> u32 {
        let (row_streams, count) = (plan.meter.amount(ROW_STREAMS) as u32, self.unison.count());
        let together = self.width().min(row_streams);
        let rows = (together * self.factor).div_ceil(row_streams) as f32;
        let row = ROW + TABLE * prepared.waves.iter().flatten().count() as f32;
        let decimations = (self.factor * together) as f32 / self.width() as f32;
        let price =
            Price::each(plan.meter.amount(row * rows + DECIMATION * decimations) * plan.frames() as f32);
        let [wanted, had] = [count, had].map(|stacks| stacks.div_ceil(together));
        let granted = plan.meter.grant(wanted, price, had, price).sounding;
        plan.meter.spend(price, had, granted);
        count.min(granted * together)
    }
}
