//! SoundFont 2: presets that point to instruments, which point to samples. Only its lists are read when it is opened.

mod generators;
mod lists;

use super::{Builder, Instrument, Preset, SampleId};
use crate::formats::audio_file::{Audio, Source};
use anyhow::{Context, Result, bail, ensure};
use generators::{INSTRUMENT, Layer, SAMPLE};
use lists::{Lists, SampleHeader};
use std::io::SeekFrom;
use std::ops::Range;

const DAMAGED: &str = "it is cut short or damaged";
/// Twenty minutes at 48 kHz.
const LONGEST_SAMPLE_FRAMES: u32 = 57_600_000;
/// Pairs of a preset's zone and an instrument's, whether or not their ranges meet.
const MOST_PAIRS: usize = 1 << 18;

pub struct SoundFont {
    source: Box<dyn Source>,
    lists: Lists,
}

impl SoundFont {
    pub fn open(mut source: Box<dyn Source>) -> Result<Self> {
        Ok(Self { lists: Lists::read(&mut source)?, source })
    }

    pub fn presets(&self) -> Vec<Preset> {
        let headers = self.lists.presets.split_last().map_or(&[][..], |(_, headers)| headers);
        headers
            .iter()
            .map(|header| Preset { name: text(header.name), numbers: Some([header.bank, header.preset]) })
            .collect()
    }

    pub fn instrument(&self, preset: usize) -> Result<Instrument> {
        let (lists, mut builder, mut pairs) = (&self.lists, Builder::default(), 0);
        let bags = lists.presets[preset].bag..lists.presets[preset + 1].bag;
        for (number, outer) in Layer::all(&lists.of_presets, bags, INSTRUMENT)? {
            let ends = lists
                .instruments
                .get(number..number + 2)
                .context("a preset names an instrument that is not there")?;
            pairs += usize::from(ends[0].bag.abs_diff(ends[1].bag));
            ensure!(pairs <= MOST_PAIRS, super::TOO_MANY_ZONES);
            for (number, inner) in Layer::all(&lists.of_instruments, ends[0].bag..ends[1].bag, SAMPLE)? {
                let header =
                    lists.samples.get(number).context("an instrument names a sample that is not there")?;
                if self.frames_of(header)?.is_empty() {
                    builder.ignored.insert(format!(
                        "the sample `{}`, which is empty or in a sound card's ROM",
                        text(header.name)
                    ));
                } else if let Some(zone) = generators::zone(&outer, &inner, header, &mut builder.ignored) {
                    builder.add(zone, SampleId::Numbered(number))?;
                }
            }
        }
        Ok(builder.finish())
    }

    /// With its loop, which some files put just after its end.
    fn frames_of(&self, header: &SampleHeader) -> Result<Range<u32>> {
        const IN_ROM: u16 = 0x8000;
        const COMPRESSED: u16 = 0x10;
        let SampleHeader { start, end, loop_end, kind, rate_hz, name, .. } = *header;
        if kind & COMPRESSED != 0 {
            bail!("its samples are compressed, as in an .sf3 file: save it as .sf2");
        }
        if kind & IN_ROM != 0 || end <= start {
            return Ok(0..0);
        }
        let (name, stored) = (text(name), ((self.lists.words.end - self.lists.words.start) / 2) as u32);
        ensure!(end <= stored, "its sample `{name}` lies beyond its data: {DAMAGED}");
        ensure!(
            end - start <= LONGEST_SAMPLE_FRAMES,
            "its sample `{name}` is longer than {LONGEST_SAMPLE_FRAMES} frames, the limit"
        );
        ensure!((1..=768_000).contains(&rate_hz), "its sample `{name}` has a rate of {rate_hz} Hz");
        Ok(start..loop_end.clamp(end, stored.min(end + 46)))
    }

    pub fn sample_bytes(&self, number: usize) -> u64 {
        let frames = self.frames_of(&self.lists.samples[number]).map_or(0, |frames| frames.len() as u64);
        frames * if self.lists.low_bytes.is_some() { 4 } else { 2 }
    }

    pub fn sample(&mut self, number: usize) -> Result<Audio> {
        let header = self.lists.samples[number];
        let frames = self.frames_of(&header)?;
        let (mut words, mut low_bytes) = (vec![0i16; frames.len()], vec![0u8; frames.len()]);
        let mut read = |offset: u64, bytes: &mut [u8]| {
            self.source
                .seek(SeekFrom::Start(offset))
                .and_then(|_| self.source.read_exact(bytes))
                .context(DAMAGED)
        };
        read(self.lists.words.start + 2 * u64::from(frames.start), bytemuck::cast_slice_mut(&mut words))?;
        self.lists
            .low_bytes
            .map_or(Ok(()), |offset| read(offset + u64::from(frames.start), &mut low_bytes))?;
        let samples = words
            .iter()
            .zip(low_bytes)
            .map(|(&word, low)| (f32::from(word) + f32::from(low) / 256.0) / 32768.0);
        Ok(Audio { rate_hz: header.rate_hz, channels: vec![samples.collect()] })
    }
}

fn text(name: [u8; 20]) -> String {
    let bytes = name.split(|&byte| byte == 0).next().unwrap_or_default();
    encoding_rs::WINDOWS_1252.decode(bytes).0.replace(char::is_control, " ").trim().into()
}
