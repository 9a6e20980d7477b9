//! `osc1` or `osc2` of one voice, whatever its engine: its transposition, and its unison dealt out over a stack of pitches.

use crate::dsp::random::hash;
use crate::dsp::units::cents_to_ratio;
use crate::engine::Materials;
use crate::engine::Plan;
use crate::engine::cross;
use crate::engine::registry::{AnySource, PreparedSource};
use crate::engine::source::{SourceContext, Start};
use crate::engine::unison::{Settings, Target};
use crate::param::{DetuneShape, OPERATORS, Osc, OscKind, Patch, Stack, Values};
use crate::synth::mix::{Revisable, Version};
use anyhow::Result;
use std::sync::Arc;

const MOST_STACKED: usize = 4;
/// How long a held note takes to change over to another layout, table or kind.
pub const CHANGE_S: f32 = 0.02;

pub struct PreparedOscillator {
    pub source: PreparedSource,
    is_on: bool,
    /// Only for a second oscillator that is on.
    pub cross: Option<Arc<cross::Prepared>>,
}

impl PreparedOscillator {
    pub fn new(patch: &Patch, osc: usize, materials: &Materials) -> Result<Self> {
        let is_on = patch.values.choice::<OscKind>(Osc::Kind.of(osc)) != OscKind::Off;
        let cross = (is_on && osc == 1).then(|| cross::Prepared::shared(materials)).transpose()?;
        Ok(Self { source: PreparedSource::oscillator(patch, osc, materials)?, is_on, cross })
    }
}

/// A change of layout or of what is prepared cannot be ramped, so the old sources fade out as new ones fade in.
#[derive(Clone, Copy)]
pub struct Oscillator {
    osc: usize,
    playing: Stacked,
    /// With how far the change has come, from 0 to 1.
    leaving: Option<(Stacked, f32)>,
}

impl Oscillator {
    pub fn new(values: &Values, osc: usize, version: Version, seed: u32) -> Self {
        Self { osc, playing: Stacked::new(Layout::of(values, osc, version), seed), leaving: None }
    }

    /// `note` has the note's own pitch, and the oscillator's level.
    pub fn plan(&mut self, prepared: &Revisable<PreparedOscillator>, note: &SourceContext, plan: &mut Plan) {
        let layout = Layout::of(note.values, self.osc, prepared.version());
        match &mut self.leaving {
            Some((_, progress)) => *progress = (*progress + note.timing.block_s() / CHANGE_S).min(1.0),
            None if self.playing.layout != layout => {
                // Another seed makes the two unrelated, so that their powers add.
                let new = Stacked::new(layout, hash(self.playing.seed.wrapping_add(1)));
                self.leaving = Some((std::mem::replace(&mut self.playing, new), 0.0));
            }
            None => {}
        }
        let mut share = 1.0;
        if let Some((leaving, progress)) = &mut self.leaving {
            let (coming, going) = (*progress * std::f32::consts::FRAC_PI_2).sin_cos();
            leaving.plan(prepared, note, self.osc, going.max(0.0), plan);
            share = coming;
        }
        self.playing.plan(prepared, note, self.osc, share, plan);
        self.leaving.take_if(|(_, progress)| *progress == 1.0);
    }

    pub fn delays_release(&self, prepared: &Revisable<PreparedOscillator>, values: &Values) -> bool {
        let Stacked { layout, sources, .. } = &self.playing;
        let prepared = prepared.get(layout.version).filter(|prepared| prepared.is_on);
        let mut sources = sources[..layout.ratios().len()].iter();
        prepared.is_some_and(|prepared| {
            sources.any(|source| prepared.source.delays_release(values, source.as_ref()))
        })
    }

    pub fn playheads(&self) -> Option<[f32; 2]> {
        self.playing.sources[0].as_ref()?.playheads()
    }

    pub fn levels(&self) -> Option<[f32; OPERATORS]> {
        self.playing.sources[0].as_ref()?.levels()
    }
}

/// What is fixed for the life of a source.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    version: Version,
    unison: u32,
    stack: Stack,
    detune_shape: DetuneShape,
}

impl Layout {
    fn of(values: &Values, osc: usize, version: Version) -> Self {
        Self {
            version,
            unison: values[Osc::Unison.of(osc)] as u32,
            stack: values.choice(Osc::Stack.of(osc)),
            detune_shape: values.choice(Osc::DetuneShape.of(osc)),
        }
    }

    /// The stack's pitches, as multiples of the note's. Fifths and thirds are tempered, so that they fit a chord.
    fn ratios(self) -> &'static [f64] {
        const MINOR_THIRD: f64 = 1.189_207_115_002_721;
        const MAJOR_THIRD: f64 = 1.259_921_049_894_873;
        const FIFTH: f64 = 1.498_307_076_876_682;
        match self.stack {
            Stack::Off => &[1.0],
            Stack::Octave => &[1.0, 2.0],
            Stack::Octaves => &[1.0, 2.0, 0.5],
            Stack::Fifth => &[1.0, FIFTH],
            Stack::Power => &[1.0, FIFTH, 2.0],
            Stack::Major => &[1.0, MAJOR_THIRD, FIFTH],
            Stack::Minor => &[1.0, MINOR_THIRD, FIFTH],
            Stack::Harmonics => &[1.0, 2.0, 3.0, 4.0],
            Stack::OddHarmonics => &[1.0, 3.0, 5.0, 7.0],
        }
    }
}

/// A source for each pitch of the stack. They start with their first block.
#[derive(Clone, Copy)]
struct Stacked {
    layout: Layout,
    seed: u32,
    sources: [Option<AnySource>; MOST_STACKED],
}

impl Stacked {
    fn new(layout: Layout, seed: u32) -> Self {
        Self { layout, seed, sources: [None; _] }
    }

    fn plan(
        &mut self,
        prepared: &Revisable<PreparedOscillator>,
        note: &SourceContext,
        osc: usize,
        share: f32,
        plan: &mut Plan,
    ) {
        let Some(PreparedOscillator { source: prepared, is_on: true, .. }) =
            prepared.get(self.layout.version)
        else {
            return;
        };
        let (settings, ratios) = (Settings::of(note.values, osc), self.layout.ratios());
        let (hz, pitches) =
            (note.target.hz * cents_to_ratio(Osc::cents(note.values, osc).into()), ratios.len() as u32);
        let level = share * note.target.level / (pitches as f32).sqrt();
        for (i, (source, ratio)) in (0u32..).zip(self.sources.iter_mut().zip(ratios)) {
            let context =
                SourceContext { target: Target { settings: &settings, hz: hz * ratio, level }, ..*note };
            let source = source.get_or_insert_with(|| {
                // Each pitch gets at least one player.
                let count = self.layout.unison.saturating_sub(i).div_ceil(pitches).max(1);
                prepared.start(Start { seed: hash(self.seed.wrapping_add(i)), count, pitches }, &context)
            });
            source.plan(prepared, &context, plan);
        }
    }
}
