//! A sample for the screen: one recording's waveform, or an instrument's zones.

use super::load::Instrument;
use super::tape::Region;
use crate::engine::picture::{Marks, Root, SourcePicture, Waveform, ZoneMap};
use crate::engine::recording_file::Overview;
use crate::formats::instrument::{Input, Zone};
use crate::param::{Values, Zones};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// More could not be told apart.
const MOST_AREAS: usize = 2048;

pub fn of(osc: usize, instrument: &Arc<Instrument>) -> SourcePicture {
    if instrument.overview.is_some() {
        return SourcePicture::Waveform(Arc::new(SamplePicture { osc, instrument: instrument.clone() }));
    }
    let area = |Zone { when, .. }: &Zone| {
        let range = when
            .inputs
            .iter()
            .find(|(input, _)| *input == Input::Velocity)
            .map_or(&(0.0..1.0), |(_, range)| range);
        let velocities = [(127.0 * range.start).ceil() as u8, ((127.0 * range.end) as u8).min(127)];
        [[*when.keys.start(), *when.keys.end()], velocities]
    };
    SourcePicture::Zones(Arc::new(ZoneMap {
        name: instrument.name.clone(),
        areas: instrument
            .zones
            .iter()
            .map(area)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .take(MOST_AREAS)
            .collect(),
        switch_keys: (0..128).filter(|&key| instrument.by_key[usize::from(key)].1).collect(),
        zones: instrument.zones.len(),
        bytes: instrument.bytes(),
    }))
}

struct SamplePicture {
    osc: usize,
    instrument: Arc<Instrument>,
}

impl SamplePicture {
    fn overview(&self) -> &Overview {
        self.instrument.overview.as_ref().expect("it is one recording")
    }
}

impl Waveform for SamplePicture {
    fn outline(&self) -> Vec<[f32; 2]> {
        self.overview().outline.clone()
    }

    fn seconds(&self) -> f32 {
        self.overview().seconds
    }

    fn root(&self, values: &Values) -> Option<Root> {
        Some(self.overview().roots.shown(values.choice(Zones::Root.of(self.osc))))
    }

    fn marks(&self, values: &Values) -> Marks {
        let (zone, sample) = (&self.instrument.zones[0], &self.instrument.samples[0]);
        let Region { frames, looped, .. } = Region::of(zone, sample, values, self.osc, false);
        let shares =
            |frames: Range<i32>| [frames.start, frames.end].map(|end| end as f32 / sample.pcm.frames as f32);
        Marks { played: shares(frames), looped: looped.map(shares) }
    }
}
