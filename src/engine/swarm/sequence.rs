//! A wave sequence: a swarm for the step that is playing, and another for the one that it is fading from.

use super::cache::CycleCache;
use super::control::{Control, Wave};
use super::picture::TablePicture;
use super::plan::Shape;
use super::table::Table;
use crate::dsp::random::hash;
use crate::dsp::units::{cents_to_ratio, equal_power};
use crate::engine::picture::{SourcePicture, Waves};
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::unison::Target;
use crate::engine::{Materials, Needs, Plan};
use crate::param::{Division, Patch, Sequence, SequenceOrder, SequenceStep, Values};
use anyhow::Result;
use std::sync::Arc;

const STEPS: usize = SequenceStep::SECTION.members;
/// Even a step with no fade takes this long to come in, or it would click.
const SHORTEST_FADE_S: f64 = 0.003;

pub struct Steps {
    osc: usize,
    tables: Vec<Table>,
    cache: Arc<CycleCache>,
}

impl Steps {
    fn value(&self, values: &Values, row: SequenceStep, step: usize) -> f32 {
        values[row.of(self.osc * STEPS + step)]
    }
}

#[derive(Clone, Copy)]
pub struct Sequencer {
    /// Each with its step.
    playing: (Control, usize),
    leaving: Option<(Control, usize)>,
    /// How many steps have ended, and how much of the next one has gone by.
    count: u32,
    progress: f64,
    seed: u32,
}

impl Source for Sequencer {
    type Prepared = Steps;

    const NEEDS: Needs = Needs { assets: 3, states: 0 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Steps> {
        let table = |step| Table::of(patch, SequenceStep::Table.of(osc * STEPS + step), materials);
        let tables = (0..STEPS).map(table).collect::<Result<_>>()?;
        Ok(Steps { osc, tables, cache: materials.shared(|| Ok(CycleCache::new()))? })
    }

    fn start(steps: &Steps, start: Start, context: &SourceContext) -> Self {
        let playing = (Control::new(start, context), 0);
        let mut sequencer = Self { playing, leaving: None, count: 0, progress: 0.0, seed: context.note.seed };
        sequencer.playing.1 =
            sequencer.advance(steps, context, -context.onset as f64 / context.timing.rate());
        sequencer
    }

    fn plan(&mut self, steps: &Steps, context: &SourceContext, plan: &mut Plan) {
        let (timing, values, count) = (context.timing, context.values, self.count);
        if let Some(frame) = context.note.strike_at.filter(|_| context.onset < 0) {
            (self.count, self.progress) = (0, -(frame as f64) / timing.rate() / step_s(steps, context, 0));
        }
        let step = self.advance(steps, context, timing.frames as f64 / timing.rate());
        if (self.count, step) != (count, self.playing.1) {
            let next = (self.playing.0.fork(), step);
            // What is left of an earlier fade ends within this block.
            if let Some(mut earlier) = self.leaving.replace(std::mem::replace(&mut self.playing, next)) {
                play(&mut earlier, steps, context, 0.0, plan);
            }
        }
        let mut share = 1.0;
        if let Some(leaving) = &mut self.leaving {
            let fade = f64::from(steps.value(values, SequenceStep::Fade, step));
            let mix = (self.progress / fade.max(SHORTEST_FADE_S / step_s(steps, context, step)))
                .clamp(0.0, 1.0) as f32;
            // At one pitch the two are in step, and their amplitudes add.
            let [from, to] = [leaving.1, step].map(|step| steps.value(values, SequenceStep::Pitch, step));
            let [going, coming] = if from == to { [1.0 - mix, mix] } else { equal_power(mix) };
            play(leaving, steps, context, going, plan);
            self.leaving.take_if(|_| mix == 1.0);
            share = coming;
        }
        play(&mut self.playing, steps, context, share, plan);
    }

    fn picture(steps: &Steps) -> SourcePicture {
        let picture =
            |table: &Table| Arc::new(TablePicture { table: table.clone(), osc: steps.osc }) as Arc<dyn Waves>;
        SourcePicture::Steps(steps.tables.iter().map(picture).collect())
    }

    fn playheads(&self) -> Option<[f32; 2]> {
        Some([(self.playing.1 as f32 + self.progress.clamp(0.0, 0.999) as f32) / STEPS as f32; 2])
    }
}

impl Sequencer {
    /// Returns the step that it has come to.
    fn advance(&mut self, steps: &Steps, context: &SourceContext, mut seconds: f64) -> usize {
        // A source that takes over in a long note need not count all its steps.
        for _ in 0..1024 {
            let (step, is_last) = self.step(context.values, steps.osc);
            let whole_s = step_s(steps, context, step);
            let left_s = (1.0 - self.progress) * whole_s;
            if seconds < left_s || is_last {
                self.progress = (self.progress + seconds / whole_s).min(1.0);
                break;
            }
            (self.count, self.progress, seconds) = (self.count.wrapping_add(1), 0.0, seconds - left_s);
        }
        self.step(context.values, steps.osc).0
    }

    /// With whether it stays on that one.
    fn step(&self, values: &Values, osc: usize) -> (usize, bool) {
        let (steps, count) = (values[Sequence::Steps.of(osc)] as usize, self.count as usize);
        let first = (values[Sequence::LoopStart.of(osc)] as usize).min(steps) - 1;
        let (looped, turn) = (steps - first, count.saturating_sub(first));
        let step = match values.choice(Sequence::Order.of(osc)) {
            SequenceOrder::Once => return (count.min(steps - 1), count >= steps - 1),
            _ if count < first => count,
            SequenceOrder::Forward => first + turn % looped,
            SequenceOrder::PingPong => steps - 1 - (turn % (2 * looped - 2).max(1)).abs_diff(looped - 1),
            SequenceOrder::Random => first + hash(self.seed ^ hash(self.count)) as usize % looped,
        };
        (step, false)
    }
}

fn step_s(steps: &Steps, context: &SourceContext, step: usize) -> f64 {
    let (values, osc) = (context.values, steps.osc);
    let unit_s = match values.is_on(Sequence::Sync.of(osc)) {
        true => values.choice::<Division>(Sequence::Division.of(osc)).seconds(context.note.tempo_bpm),
        false => values[Sequence::Time.of(osc)].into(),
    };
    unit_s * f64::from(steps.value(values, SequenceStep::Length, step))
}

fn play(
    (control, step): &mut (Control, usize),
    steps: &Steps,
    context: &SourceContext,
    share: f32,
    plan: &mut Plan,
) {
    let (value, mut shape) =
        (|row| steps.value(context.values, row, *step), Shape::of(context.values, steps.osc));
    (shape.position, shape.other_share) = ((shape.position + value(SequenceStep::Position)).min(1.0), 0.0);
    let target = Target {
        hz: context.target.hz * cents_to_ratio((100.0 * value(SequenceStep::Pitch)).into()),
        level: context.target.level * share * value(SequenceStep::Level),
        ..context.target
    };
    let wave = Wave { tables: [&steps.tables[*step].wavetable; 2], shape, cache: &steps.cache };
    control.plan(context.timing, &target, &wave, plan);
}
