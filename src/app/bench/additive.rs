//! `additive`, `additive-cpu` and `analysis`: the spectral oscillator's real jobs on 1,024 partials that all move.

use super::block_timer::{BlockTime, BlockTimer, check_it_sounds};
use super::measurement::{Measurement, Timings, projected_on_orin};
use super::setup::Setup;
use super::sines;
use crate::dsp::Timing;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::note_to_hz;
use crate::engine::source::{Gesture, Source, SourceContext, Start};
use crate::engine::spectral::analysis::{self, Analysis};
use crate::engine::spectral::{Material, Oscillator, Pages, Recording, Recordings};
use crate::engine::unison::{Settings, Target};
use crate::engine::{Assets, Plan};
use crate::param::{Patch, Window};
use crate::rt;
use anyhow::Result;
use std::sync::Arc;

pub const PARTIALS: usize = 1024;
const SOUND: &str = "osc1.detune=20 osc1.spread=1 osc1.width=0.5 osc1.loop=ping_pong osc1.keep_formants=0.5 osc1.tilt=-1 \
    osc1.vary.detune=1 osc1.vary.vibrato=1 osc1.vary.phase_drift=1 osc1.vary.tremolo=1 osc1.vary.pan_drift=1 osc1.vary.position=0.5";

/// Notes from 48 to 72, each with a playhead of its own. None of their partials reaches the ceiling.
pub struct Chord {
    patch: Patch,
    pub recordings: Recordings,
    notes: Vec<Option<Oscillator>>,
    players: u32,
}

impl Chord {
    pub fn new(assets: &Arc<Assets>) -> Result<Self> {
        let mut patch = Patch::default();
        SOUND.split_whitespace().try_for_each(|assignment| patch.assign(assignment))?;
        let wobble =
            |frame: usize, salt: usize| (0.2 * frame as f32 + 3.0 * bipolar(hash(salt as u32))).sin();
        let partial = |frame, i| {
            ((40.0 + 8.5 * i as f32) * (1.0 + 0.003 * wobble(frame, i)), 0.02 + 0.01 * wobble(frame, !i))
        };
        let source = Material::Recording(Recording::new(
            Analysis::from_partials(375, PARTIALS, 256.0 / 48000.0, partial),
            assets,
        )?);
        Ok(Self {
            patch,
            recordings: Recordings {
                osc: 0,
                sides: vec![[source.clone(), source]],
                pages: Pages::new(assets.clone())?.into(),
            },
            notes: Vec::new(),
            players: 1,
        })
    }

    /// Silences it for long enough that its pages are free, and then has it play until its playheads have parted.
    pub fn begin(&mut self, timer: &mut BlockTimer, notes: usize, players: u32) -> Result<()> {
        (self.notes, self.players) = (vec![None; notes], players);
        (0..2).try_for_each(|_| timer.run(|_| {}).map(drop))?;
        (0..4).try_for_each(|_| self.play(timer, |_| {}).map(drop))?;
        timer.output().voices[..notes]
            .iter()
            .try_for_each(|voice| check_it_sounds(&voice.oscillators[..timer.timing.frames]))
    }

    /// One block, beside whatever else `fill` plans.
    pub fn play(&mut self, timer: &mut BlockTimer, fill: impl FnOnce(&mut Plan)) -> Result<BlockTime> {
        let timing = timer.timing;
        timer.run(|plan| {
            fill(plan);
            (0..self.notes.len()).for_each(|note| self.plan_note(timing, note, plan));
        })
    }

    fn plan_note(&mut self, timing: Timing, note: usize, plan: &mut Plan) {
        self.patch.values.set(crate::param::Osc::Position, note as f32 / self.notes.len() as f32);
        let (values, settings) = (&self.patch.values, Settings::of(&self.patch.values, 0));
        let target = Target { settings: &settings, hz: note_to_hz((48 + note * 11 % 25) as f64), level: 1.0 };
        let (context, start) = (
            SourceContext { timing, values, target, onset: 0, note: &Gesture::PLAIN },
            Start::unison(note as u32, self.players),
        );
        plan.add_voice();
        let oscillator =
            self.notes[note].get_or_insert_with(|| Oscillator::start(&self.recordings, start, &context));
        oscillator.plan(&self.recordings, &context, plan);
    }

    pub fn sinusoids(&self) -> f64 {
        (self.notes.len() * self.players as usize * PARTIALS) as f64
    }
}

pub fn on_gpu(setup: &Setup) -> Result<Vec<Measurement>> {
    const UNIT: &str = "samples per SM clock";
    let (methods, timing) = (sines::measure(setup)?, setup.timing());
    let baseline = methods[0].samples_per_sm_clock;
    let mut timer = BlockTimer::on_gpu(setup)?;
    let (mut chord, mut results) = (Chord::new(&timer.assets)?, Vec::new());
    for (name, notes, players) in [("additive", 64, 32), ("additive-no-unison", 128, 1)] {
        chord.begin(&mut timer, notes, players)?;
        let total = Timings::of(301, |_| Ok(chord.play(&mut timer, |_| {})?.total))?.median();
        let kernel = Timings::of(301, |_| Ok(chord.play(&mut timer, |_| {})?.kernel))?.median();
        let per_clock = |seconds| {
            setup.sm_clocks(seconds).map(|clocks| chord.sinusoids() * timing.frames as f64 / clocks)
        };
        results.push(
            Measurement::new(name, per_clock(total)?, UNIT)
                .over(baseline)
                .with("sinusoids", chord.sinusoids())
                .with("projected_orin_sinusoids", projected_on_orin(per_clock(total)?, timing.rate()))
                .with("block_us", total * 1e6)
                .with("kernel_us", kernel * 1e6)
                .with("kernel_samples_per_sm_clock", per_clock(kernel)?)
                .with("phase_bytes_a_block", 8.0 * chord.sinusoids())
                .with("mapped_bytes_a_block", timer.plan.mapped_bytes()),
        );
    }
    let rival = |method: &sines::Method| {
        Measurement::new(format!("additive-{}", method.name), method.samples_per_sm_clock, UNIT)
            .over(baseline)
            .with("error_db", method.error_db)
    };
    Ok(results.into_iter().chain(methods.iter().map(rival)).collect())
}

pub fn on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let mut timer = BlockTimer::on_cpu(setup)?;
    let mut chord = Chord::new(&timer.assets)?;
    let mut measure = |(name, notes, players)| {
        chord.begin(&mut timer, notes, players)?;
        let seconds = Timings::of(21, |_| Ok(chord.play(&mut timer, |_| {})?.kernel))?.median();
        anyhow::Ok(Measurement::new(
            name,
            (chord.sinusoids() * f64::from(setup.timing().block_s()) / seconds).floor(),
            "sinusoids",
        ))
    };
    Ok(vec![measure(("additive-cpu", 4, 32))?, measure(("additive-cpu-no-unison", 32, 1))?])
}

/// Of 10 s of noise, which has the most partials.
pub fn analysis(_: &Setup) -> Result<Vec<Measurement>> {
    let noise: Vec<f32> = (0..480_000).map(|n| bipolar(hash(n))).collect();
    let time = |window| {
        let timings = Timings::of(3, |_| {
            let started = rt::cpu_time();
            Analysis::of(&noise, 48000, (window, analysis::Start::MayBeStruck), |_| {})?;
            Ok((rt::cpu_time() - started).as_secs_f64())
        });
        timings.map(|timings| timings.median())
    };
    Ok(vec![
        Measurement::new("analysis", time(Window::Auto)?, "s")
            .with("longest_window_s", time(Window::Longest)?),
    ])
}
