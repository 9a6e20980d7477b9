//! One block's work, as the engines' controls write it.

use super::body::Booking;
use super::body::plan::BodyJob;
use super::plan::{
    AssetRef, Job, JobKind, Line, MAX_ROOMS, MAX_SOURCES, PLAN_LINES, PlanHeader, RoomKind, Span, StateRef,
    VOICE_SLOTS, VoiceJob,
};
use super::swarm::Shelves;
use super::{Asset, Meter, State};
use crate::param::Osc;
use atomic_refcell::AtomicRefCell;
use bytemuck::Pod;
use std::sync::Arc;

const LINE: usize = size_of::<Line>();
/// What is left of a packed plan when the lists of jobs are full.
const RECORD_LINES: usize =
    PLAN_LINES - MAX_SOURCES * size_of::<Job>() / LINE - VOICE_SLOTS * size_of::<BodyJob>() / LINE - 512;
/// As if no two voices shared any: two tables and two recordings for each oscillator, the sub's wave and the body's
/// network or response. A room has one response.
const MAX_ASSETS: usize = VOICE_SLOTS * (4 * Osc::SECTION.copies + 2) + MAX_ROOMS;
/// One for each body and each room, and the pages that all spectral oscillators share.
const MAX_STATES: usize = VOICE_SLOTS + MAX_ROOMS + 1;

/// Lists of jobs, and the records that they point to. All its memory is allocated up front.
pub struct Plan {
    pub meter: Meter,
    /// Whether every [`State`] is stale, because the backend has changed. Its users must start afresh.
    pub state_is_lost: bool,
    pub(super) shelves: Shelves,
    /// Counts the blocks.
    pub serial: u64,
    /// The block's live input, for the controls to copy from.
    pub input: [f32; super::plan::MAX_FRAMES],
    frames: usize,
    rooms: Vec<Job>,
    sources: Vec<Job>,
    voices: Vec<VoiceJob>,
    /// In order of precedence.
    bodies: Vec<BodyJob>,
    records: Vec<Line>,
    assets: Vec<Arc<Asset>>,
    states: Vec<Arc<State>>,
}

impl Plan {
    pub fn new(frames: usize) -> Self {
        Self {
            meter: Meter::UNLIMITED,
            state_is_lost: false,
            shelves: Shelves::new(),
            serial: 0,
            input: [0.0; _],
            frames,
            rooms: Vec::with_capacity(MAX_ROOMS),
            sources: Vec::with_capacity(MAX_SOURCES),
            voices: Vec::with_capacity(VOICE_SLOTS),
            bodies: Vec::with_capacity(VOICE_SLOTS),
            records: Vec::with_capacity(RECORD_LINES),
            assets: Vec::with_capacity(MAX_ASSETS),
            states: Vec::with_capacity(MAX_STATES),
        }
    }

    pub fn clear(&mut self) {
        (self.meter, self.state_is_lost) = (Meter::UNLIMITED, false);
        self.shelves.clear();
        self.rooms.clear();
        self.sources.clear();
        self.voices.clear();
        self.bodies.clear();
        self.records.clear();
        self.assets.clear();
        self.states.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.frames = other.frames;
        self.rooms.clone_from(&other.rooms);
        self.sources.clone_from(&other.sources);
        self.voices.clone_from(&other.voices);
        self.bodies.clone_from(&other.bodies);
        self.records.clone_from(&other.records);
        self.assets.clone_from(&other.assets);
        self.states.clone_from(&other.states);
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

    /// Adds a room's job, and returns its place among the output's rooms. A full plan leaves it out.
    pub fn add_room(&mut self, kind: RoomKind, record: &impl Pod) -> Option<usize> {
        let place = Some(self.rooms.len()).filter(|&place| place < MAX_ROOMS)?;
        let record = self.add_record(bytemuck::bytes_of(record))?;
        self.rooms.push(Job { kind: kind as u16, part: 0, record });
        Some(place)
    }

    /// Gives the current voice a body and charges its cost. Returns false if the plan is too full.
    pub fn add_body(&mut self, booking: Booking, record: &impl Pod) -> bool {
        let Some(record) = self.add_record(bytemuck::bytes_of(record)) else { return false };
        let Booking { engine, warps, cost, touch, state } = booking;
        let (job, voice) = (Job { kind: engine as u16, part: warps, record }, self.voices.len() as u32 - 1);
        let body = BodyJob { job, voice, gpu_clocks: cost.gpu_clocks, touch, state, picture_words: 0 };
        self.bodies
            .insert(self.bodies.partition_point(|other| other.precedence() <= body.precedence()), body);
        self.meter.charge(cost);
        true
    }

    /// Asks for the first words of a voice's body's state in the output's picture.
    pub fn depict(&mut self, voice: usize, words: usize) {
        self.bodies
            .iter_mut()
            .filter(|body| body.voice as usize == voice)
            .for_each(|body| body.picture_words = words as u32);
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
        AssetRef { index: enlist(&mut self.assets, asset), offset: asset.device_offset() }
    }

    /// As [`Self::refer`], for one page of a state.
    pub fn refer_state(&mut self, state: &Arc<State>, page: usize) -> StateRef {
        StateRef {
            index: enlist(&mut self.states, state) as u16,
            page: page as u16,
            offset: state.device_offset(page),
        }
    }

    pub fn has_state(&self) -> bool {
        !self.states.is_empty()
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub(super) fn rooms(&self) -> &[Job] {
        &self.rooms
    }

    pub(super) fn sources(&self) -> &[Job] {
        &self.sources
    }

    pub(super) fn voices(&self) -> &[VoiceJob] {
        &self.voices
    }

    pub(super) fn bodies(&self) -> &[BodyJob] {
        &self.bodies
    }

    pub(super) fn record<T: Pod>(&self, job: Job) -> &T {
        bytemuck::from_bytes(&bytemuck::cast_slice(&self.records[job.record as usize..])[..size_of::<T>()])
    }

    pub(super) fn asset(&self, asset: AssetRef) -> &Asset {
        &self.assets[asset.index as usize]
    }

    /// About how much crosses mapped memory for this block, both ways.
    pub fn mapped_bytes(&self) -> usize {
        let audio = (self.rooms.len() + self.voices.len() + self.bodies.len())
            * self.frames
            * size_of::<crate::dsp::Frame>();
        size_of_val(&self.sources[..])
            + size_of_val(&self.voices[..])
            + size_of_val(&self.bodies[..])
            + size_of_val(&self.records[..])
            + audio
    }

    /// A page that one job of a block writes is read by no other in that block, so no borrow is ever contested.
    pub(super) fn state(&self, state: StateRef) -> &AtomicRefCell<Box<[f32]>> {
        self.states[usize::from(state.index)].page(state.page.into())
    }

    /// Lays the plan out for the GPU in one run of lines, and returns its length.
    pub(super) fn pack(&self, lines: &mut [Line; PLAN_LINES]) -> usize {
        let mut packer =
            Packer { bytes: bytemuck::cast_slice_mut(lines), line: size_of::<PlanHeader>().div_ceil(LINE) };
        let (free, driven) =
            self.bodies.split_at(self.bodies.partition_point(|body| !body.touch.is_driven()));
        let header = PlanHeader {
            frames: self.frames as u32,
            rooms: packer.list(&self.rooms),
            sources: packer.list(&self.sources),
            voices: packer.list(&self.voices),
            free_bodies: packer.list(free),
            driven_bodies: packer.list(driven),
            records: packer.list(&self.records),
        };
        packer.bytes[..size_of::<PlanHeader>()].copy_from_slice(bytemuck::bytes_of(&header));
        packer.line
    }
}

/// The place of an item in a list, to which it is added if it is new.
fn enlist<T>(list: &mut Vec<Arc<T>>, item: &Arc<T>) -> u32 {
    let place = list.iter().position(|known| Arc::ptr_eq(known, item)).unwrap_or_else(|| {
        list.push(item.clone());
        list.len() - 1
    });
    place as u32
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

    pub(super) fn room_kind(self) -> RoomKind {
        bytemuck::checked::cast(self.kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Assets;

    #[test]
    fn a_plan_whose_voices_share_nothing_does_not_allocate() {
        let (store, mut plan, mut copy) = (Assets::default(), Plan::new(128), Plan::new(128));
        let assets: Vec<_> =
            (0..10 * VOICE_SLOTS + MAX_ROOMS).map(|_| store.add(vec![0.0]).unwrap()).collect();
        let states: Vec<_> = (0..=VOICE_SLOTS + MAX_ROOMS).map(|_| store.state(1, 1).unwrap()).collect();
        crate::rt::without_allocating(|| {
            for asset in &assets {
                plan.refer(asset);
            }
            for state in &states {
                plan.refer_state(state, 0);
            }
            copy.copy_from(&plan);
        });
        assert_eq!([copy.assets.len(), copy.states.len()], [assets.len(), states.len()]);
    }
}
