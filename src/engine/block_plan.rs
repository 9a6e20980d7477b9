//! One block's work, as the engines' controls write it.

use super::{Asset, Meter};
use super::plan::{
    AssetRef, Job, JobKind, Line, MAX_SOURCES, PLAN_LINES, PlanHeader, Span, VOICE_SLOTS, VoiceJob,
};
use bytemuck::Pod;
use std::sync::Arc;

const LINE: usize = size_of::<Line>();
/// What is left of a packed plan when the lists of jobs are full.
const RECORD_LINES: usize = PLAN_LINES - MAX_SOURCES * size_of::<Job>() / LINE - 512;
const MAX_ASSETS: usize = 256;

/// Lists of jobs, and the records that they point to. All its memory is allocated up front.
pub struct Plan {
    pub meter: Meter,
    frames: usize,
    sources: Vec<Job>,
    voices: Vec<VoiceJob>,
    records: Vec<Line>,
    assets: Vec<Arc<Asset>>,
}

impl Plan {
    pub fn new(frames: usize) -> Self {
        Self {
            meter: Meter::UNLIMITED,
            frames,
            sources: Vec::with_capacity(MAX_SOURCES),
            voices: Vec::with_capacity(VOICE_SLOTS),
            records: Vec::with_capacity(RECORD_LINES),
            assets: Vec::with_capacity(MAX_ASSETS),
        }
    }

    pub fn clear(&mut self) {
        self.meter.reset();
        self.sources.clear();
        self.voices.clear();
        self.records.clear();
        self.assets.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.frames = other.frames;
        self.sources.clone_from(&other.sources);
        self.voices.clone_from(&other.voices);
        self.records.clone_from(&other.records);
        self.assets.clone_from(&other.assets);
    }

    /// Begins the next voice of the output. Sources added from now on are its own.
    pub fn add_voice(&mut self) {
        self.voices.push(VoiceJob { first_source: self.sources.len() as u32, sources: 0 });
    }

    /// Adds a record and a job for each of its parts to the current voice. A full plan leaves them out.
    pub fn add_sources(&mut self, kind: JobKind, record: &impl Pod, parts: u32) {
        if self.sources.len() + parts as usize > MAX_SOURCES {
            return;
        }
        let Some(record) = self.add_record(bytemuck::bytes_of(record)) else { return };
        self.sources.extend((0..parts as u16).map(|part| Job { kind: kind as u16, part, record }));
        self.voices.last_mut().expect("a source belongs to a voice").sources += parts;
    }

    fn add_record(&mut self, bytes: &[u8]) -> Option<u32> {
        let (first, lines) = (self.records.len(), bytes.len().div_ceil(LINE));
        (first + lines <= RECORD_LINES).then(|| {
            self.records.resize(first + lines, Line::default());
            bytemuck::cast_slice_mut(&mut self.records[first..])[..bytes.len()].copy_from_slice(bytes);
            first as u32
        })
    }

    /// Names an asset in a record, and keeps it alive until the plan is cleared.
    pub fn refer(&mut self, asset: &Arc<Asset>) -> AssetRef {
        let index = self.assets.iter().position(|known| Arc::ptr_eq(known, asset)).unwrap_or_else(|| {
            self.assets.push(asset.clone());
            self.assets.len() - 1
        });
        AssetRef { index: index as u32, offset: asset.device_offset() }
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub(super) fn sources(&self) -> &[Job] {
        &self.sources
    }

    pub(super) fn voices(&self) -> &[VoiceJob] {
        &self.voices
    }

    pub(super) fn record<T: Pod>(&self, job: Job) -> &T {
        bytemuck::from_bytes(&bytemuck::cast_slice(&self.records[job.record as usize..])[..size_of::<T>()])
    }

    pub(super) fn asset(&self, asset: AssetRef) -> &Asset {
        &self.assets[asset.index as usize]
    }

    /// About how much crosses mapped memory for this block, both ways.
    pub fn mapped_bytes(&self) -> usize {
        let audio = self.voices.len() * self.frames * size_of::<crate::dsp::Frame>();
        size_of_val(&self.sources[..]) + size_of_val(&self.voices[..]) + size_of_val(&self.records[..]) + audio
    }

    /// Lays the plan out for the GPU in one run of lines, and returns its length.
    pub(super) fn pack(&self, lines: &mut [Line; PLAN_LINES]) -> usize {
        let mut packer =
            Packer { bytes: bytemuck::cast_slice_mut(lines), line: size_of::<PlanHeader>().div_ceil(LINE) };
        let header = PlanHeader {
            frames: self.frames as u32,
            sources: packer.list(&self.sources),
            voices: packer.list(&self.voices),
            records: packer.list(&self.records),
        };
        packer.bytes[..size_of::<PlanHeader>()].copy_from_slice(bytemuck::bytes_of(&header));
        packer.line
    }
}

struct Packer<'a> {
    bytes: &'a mut [u8],
    line: usize,
}

impl Packer<'_> {
    fn list(&mut self, items: &[impl Pod]) -> Span {
        let span = Span { line: self.line as u32, count: items.len() as u32 };
        self.bytes[self.line * LINE..][..size_of_val(items)].copy_from_slice(bytemuck::cast_slice(items));
        self.line += size_of_val(items).div_ceil(LINE);
        span
    }
}

impl Job {
    pub(super) fn kind(self) -> JobKind {
        bytemuck::checked::cast(self.kind)
    }
}
