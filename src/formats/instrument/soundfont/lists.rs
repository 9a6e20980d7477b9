//! A SoundFont's chunks, and its lists of records. Each list ends in a record that only marks the end of the one before.

use super::DAMAGED;
use crate::formats::audio_file::Source;
use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use std::io::SeekFrom;
use std::ops::Range;

const MOST_CHUNKS: usize = 1000;
/// Records name each other in 16 bits, so no list needs more.
const LONGEST_LIST_BYTES: u64 = 4 << 20;

#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PresetHeader {
    pub name: [u8; 20],
    pub preset: u16,
    pub bank: u16,
    pub bag: u16,
    reserved: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InstrumentHeader {
    name: [u8; 20],
    pub bag: u16,
}

/// Where a zone's generators and modulators start.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bag {
    pub generator: u16,
    pub modulator: u16,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Generator {
    pub number: u16,
    pub amount: i16,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Route {
    pub source: u16,
    pub generator: u16,
    pub amount: i16,
    pub second_source: u16,
    pub transform: u16,
}

#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SampleHeader {
    pub name: [u8; 20],
    pub start: u32,
    pub end: u32,
    pub loop_start: u32,
    pub loop_end: u32,
    pub rate_hz: u32,
    pub root_key: u8,
    pub correction_cents: i8,
    link: u16,
    pub kind: u16,
}

/// Those of presets, or those of instruments.
pub struct ZoneLists {
    pub bags: Vec<Bag>,
    pub generators: Vec<Generator>,
    pub routes: Vec<Route>,
}

pub struct Lists {
    pub presets: Vec<PresetHeader>,
    pub of_presets: ZoneLists,
    pub instruments: Vec<InstrumentHeader>,
    pub of_instruments: ZoneLists,
    pub samples: Vec<SampleHeader>,
    /// Where in the file the samples' 16 bits are, and where a further 8 start.
    pub words: Range<u64>,
    pub low_bytes: Option<u64>,
}

struct Chunks<'a, S> {
    source: &'a mut S,
    places: HashMap<[u8; 4], Range<u64>>,
}

impl<'a, S: Source> Chunks<'a, S> {
    /// Every id is used once, so the lists that hold the chunks are simply stepped into.
    fn walk(source: &'a mut S) -> Result<Self> {
        let (end, mut head, mut places, mut next) =
            (source.seek(SeekFrom::End(0))?, [0; 12], HashMap::new(), 12);
        source.rewind()?;
        let is_soundfont =
            source.read_exact(&mut head).is_ok() && head.starts_with(b"RIFF") && head.ends_with(b"sfbk");
        ensure!(is_soundfont, "it is not a SoundFont 2 file");
        for _ in 0..MOST_CHUNKS {
            source.seek(SeekFrom::Start(next))?;
            // An odd length is followed by a zero, or by the next id.
            let mut head = [0; 9];
            let Ok(()) = source.read_exact(&mut head) else { break };
            let padding = usize::from(head[0] == 0);
            let (id, start): ([u8; 4], _) = (head[padding..][..4].try_into()?, next + padding as u64 + 8);
            next = start
                + if &id == b"LIST" {
                    4
                } else {
                    u32::from_le_bytes(head[padding + 4..][..4].try_into()?).into()
                };
            if next <= end {
                places.entry(id).or_insert(start..next);
            }
        }
        Ok(Self { source, places })
    }

    fn place(&self, id: &[u8; 4]) -> Result<Range<u64>> {
        self.places
            .get(id)
            .cloned()
            .with_context(|| format!("it has no whole `{}` chunk: {DAMAGED}", id.escape_ascii()))
    }

    fn list<T: Pod>(&mut self, id: &[u8; 4]) -> Result<Vec<T>> {
        let Range { start, end } = self.place(id)?;
        ensure!(
            end - start <= LONGEST_LIST_BYTES,
            "its `{}` chunk is too long: {DAMAGED}",
            id.escape_ascii()
        );
        let mut records = vec![T::zeroed(); (end - start) as usize / size_of::<T>()];
        self.source.seek(SeekFrom::Start(start))?;
        self.source.read_exact(bytemuck::cast_slice_mut(&mut records)).context(DAMAGED)?;
        Ok(records)
    }

    fn zone_lists(&mut self, [bags, generators, routes]: [&[u8; 4]; 3]) -> Result<ZoneLists> {
        Ok(ZoneLists {
            bags: self.list(bags)?,
            generators: self.list(generators)?,
            routes: self.list(routes)?,
        })
    }
}

impl Lists {
    pub fn read(source: &mut impl Source) -> Result<Self> {
        let mut chunks = Chunks::walk(source)?;
        let words = chunks.place(b"smpl")?;
        let is_whole = |bytes: &Range<u64>| 2 * (bytes.end - bytes.start) >= words.end - words.start;
        Ok(Self {
            presets: chunks.list(b"phdr")?,
            of_presets: chunks.zone_lists([b"pbag", b"pgen", b"pmod"])?,
            instruments: chunks.list(b"inst")?,
            of_instruments: chunks.zone_lists([b"ibag", b"igen", b"imod"])?,
            samples: chunks.list(b"shdr")?,
            low_bytes: chunks.place(b"sm24").ok().filter(is_whole).map(|bytes| bytes.start),
            words,
        })
    }
}
