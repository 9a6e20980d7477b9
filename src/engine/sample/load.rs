//! From a source's name to its zones and their samples. Presets of one file share the samples that they have in common.

use crate::engine::cache::FileStamp;
use crate::engine::recording_file::{Overview, RecordingFile};
use crate::engine::sample_memory::Pcm;
use crate::engine::{Asset, Materials};
use crate::formats::audio_file::{Audio, SamplerTags};
use crate::formats::instrument::{self, Bank, SampleBudget, SampleId, Setting, Stage, Zone};
use crate::param::FileKind;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The release of one recording's zone, which leaves that to the amp.
pub const NO_RELEASE_S: f32 = 1e9;

pub struct Sample {
    pub pcm: Arc<Pcm>,
    pub rate_hz: u32,
    pub tags: SamplerTags,
}

pub struct Instrument {
    pub name: String,
    pub zones: Vec<Zone>,
    pub samples: Vec<Arc<Sample>>,
    /// It has the same samples.
    pub asset: Arc<Asset>,
    /// For each key, the zones that reach it, and whether it is a key switch.
    pub by_key: Vec<(Vec<u32>, bool)>,
    pub first_switch: Option<u8>,
    /// If it is one recording.
    pub overview: Option<Overview>,
}

/// The samples of files that some instrument holds.
#[derive(Default)]
struct Loaded(Mutex<HashMap<SampleKey, Weak<Sample>>>);

type SampleKey = (Option<FileStamp>, SampleId);

impl Sample {
    fn new(audio: &Audio, tags: SamplerTags, materials: &Materials) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { pcm: materials.assets().sample(audio)?, rate_hz: audio.rate_hz, tags }))
    }
}

impl Instrument {
    /// `preset` counts from 0. A file that has only one ignores it.
    pub fn named(name: &str, preset: usize, materials: &Materials) -> Result<Arc<Self>> {
        let preset = Some(preset).filter(|_| instrument::is_bank(name.as_ref()));
        materials.keep(FileKind::Recording, name, preset, |materials| {
            materials.assets().free_unused();
            let instrument = match preset {
                Some(preset) => {
                    let path = materials.locate(FileKind::Recording, name)?;
                    let loaded = Self::of_bank(name, &path, preset, materials);
                    materials.progress.set(None);
                    loaded.with_context(|| path.display().to_string())?
                }
                None => Self::of_recording(name, materials)?,
            };
            let bytes = instrument.bytes();
            Ok((Arc::new(instrument), bytes))
        })
    }

    pub fn bytes(&self) -> usize {
        self.samples.iter().map(|sample| sample.pcm.bytes().len()).sum()
    }

    fn of_recording(name: &str, materials: &Materials) -> Result<Self> {
        let (file, mut zone) = (RecordingFile::named(name, materials)?, Zone::default());
        zone.settings[Setting::Envelope(0, Stage::ReleaseS)] = NO_RELEASE_S;
        let samples = vec![Sample::new(&file.audio, file.tags.clone(), materials)?];
        Ok(Self {
            overview: Some(file.overview()),
            ..Self::new(name.into(), vec![zone], samples, materials)?
        })
    }

    fn of_bank(name: &str, path: &Path, preset: usize, materials: &Materials) -> Result<Self> {
        let mut bank = Bank::open(path, &instrument::own_folder(path))?;
        let preset = if bank.presets.len() == 1 { 0 } else { preset };
        let instrument::Instrument { zones, samples: ids, first_switch, .. } = bank.instrument(preset)?;
        ensure!(!zones.is_empty(), instrument::NO_ZONES);
        let (loaded, stamp) =
            (materials.shared(|| Ok(Loaded::default()))?, materials.stamp(FileKind::Recording, name));
        let loaded = || loaded.0.lock().unwrap_or_else(PoisonError::into_inner);
        loaded().retain(|_, sample| sample.strong_count() > 0);
        let (mut samples, mut budget) = (Vec::new(), SampleBudget::default());
        for id in &ids {
            materials.progress.set(Some(("Loading", samples.len() as f32 / ids.len() as f32)));
            let key = (stamp.clone(), id.clone());
            let known = loaded().get(&key).and_then(Weak::upgrade);
            let sample = known.map_or_else(
                || bank.sample(id).and_then(|(audio, tags)| Sample::new(&audio, tags, materials)),
                Ok,
            )?;
            budget.take(sample.pcm.bytes().len() as u64)?;
            loaded().insert(key, Arc::downgrade(&sample));
            samples.push(sample);
        }
        Ok(Self {
            first_switch,
            ..Self::new(bank.presets.swap_remove(preset).name, zones, samples, materials)?
        })
    }

    fn new(name: String, zones: Vec<Zone>, samples: Vec<Arc<Sample>>, materials: &Materials) -> Result<Self> {
        let mut by_key = vec![(Vec::new(), false); 128];
        for (index, Zone { when, .. }) in (0..).zip(&zones) {
            when.keys.clone().for_each(|key| by_key[usize::from(key)].0.push(index));
            let switches = when.switches.iter().chain(&when.switch_keys).flat_map(Clone::clone);
            switches.filter(|_| when.switches.is_some()).for_each(|key| by_key[usize::from(key)].1 = true);
        }
        let asset =
            materials.assets().add_samples(samples.iter().map(|sample| sample.pcm.clone()).collect())?;
        Ok(Self { name, zones, samples, asset, by_key, first_switch: None, overview: None })
    }
}
