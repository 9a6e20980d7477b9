//! One block's work, as the engines' controls write it.

mod allowance;
mod pack;
mod read;
#[cfg(test)]
mod tests;

pub use allowance::{Allowance, Quality};

use super::body::BodyWork;
use super::body::plan::BodyJob;
use super::cross::{self, plan::CrossBlock};
use super::plan::{
    AssetRef, BODY_SLOTS, Job, Line, MAX_ROOMS, MAX_SOURCES, MAX_VOICES, PLAN_LINES, PlanHeader, StateRef,
    VOICE_SLOTS, VoiceJob,
};
use super::registry::{PreparedBody, PreparedSource, ROOM_NEEDS, RoomEngine, SourceEngine};
use super::{Asset, Cost, CostMeter, Needs, State, Surroundings};
use crate::rt;
use bytemuck::{Pod, bytes_of, cast_slice};
use std::sync::Arc;

const LINE: usize = size_of::<Line>();
/// What is left of a packed plan for records when every list of jobs is full. Each list starts on a new line.
const MAX_RECORD_LINES: usize = PLAN_LINES
    - size_of::<PlanHeader>().div_ceil(LINE)
    - ((MAX_SOURCES + MAX_ROOMS + VOICE_SLOTS) * size_of::<Job>()
        + MAX_VOICES * size_of::<(VoiceJob, BodyJob)>())
        / LINE
    - 6;
/// What is allocated up front: more than either backend can render in time.
pub(super) const LIVE_SOURCES: usize = 8192;
const LIVE_RECORD_LINES: usize = 65536;
/// What a GPU takes for a row whatever its engines are: fetching its records, and a frame of writing its audio.
const ROW: Cost = Cost { gpu_clocks: 780.0, cpu_ns: 0.0 };
const ROW_FRAME: Cost = Cost { gpu_clocks: 5.0, cpu_ns: 0.0 };
/// As if no two voices shared anything.
const NEEDS: Needs = PreparedSource::NEEDS
    .and(cross::NEEDS)
    .times(VOICE_SLOTS)
    .and(PreparedBody::NEEDS.times(BODY_SLOTS))
    .and(ROOM_NEEDS.times(MAX_ROOMS));

/// Lists of jobs, and the records that they point to. Unless it may allocate, a job that does not fit is dropped
/// and counted.
pub struct Plan {
    /// These three are its [`Allowance`].
    pub meter: CostMeter,
    pub quality: Quality,
    pub may_allocate: bool,
    /// Whether every [`State`] is stale, because the backend has changed. Its users must start afresh.
    pub state_is_lost: bool,
    /// Counts the blocks.
    pub serial: u64,
    /// The block's live input, for the controls to copy from.
    pub input: [f32; super::plan::MAX_FRAMES],
    pub surroundings: Surroundings,
    frames: usize,
    rooms: Vec<Job>,
    sources: Vec<Job>,
    crosses: Vec<Job>,
    voices: Vec<VoiceJob>,
    /// In order of precedence.
    bodies: Vec<BodyJob>,
    records: Vec<Line>,
    assets: Vec<Arc<Asset>>,
    states: Vec<Arc<State>>,
    /// The row of the voice that is being planned.
    voice: usize,
    /// How many rows belong to bodies' further slices.
    further_rows: usize,
    dropped: usize,
}

impl Plan {
    pub fn new(frames: usize) -> Self {
        Self {
            meter: CostMeter::UNLIMITED,
            state_is_lost: false,
            quality: Quality::Full,
            may_allocate: true,
            voice: 0,
            further_rows: 0,
            dropped: 0,
            serial: 0,
            input: [0.0; _],
            surroundings: Surroundings::default(),
            frames,
            rooms: Vec::with_capacity(MAX_ROOMS),
            sources: Vec::with_capacity(LIVE_SOURCES),
            crosses: Vec::with_capacity(VOICE_SLOTS),
            voices: Vec::with_capacity(MAX_VOICES),
            bodies: Vec::with_capacity(MAX_VOICES),
            records: Vec::with_capacity(LIVE_RECORD_LINES),
            assets: Vec::with_capacity(NEEDS.assets),
            states: Vec::with_capacity(NEEDS.states),
        }
    }

    /// Makes it the next block's, empty and offline.
    pub fn clear(&mut self) {
        self.allow(Allowance::OFFLINE);
        self.serial += 1;
        (self.state_is_lost, self.further_rows, self.dropped) = (false, 0, 0);
        self.rooms.clear();
        self.sources.clear();
        self.crosses.clear();
        self.voices.clear();
        self.bodies.clear();
        self.records.clear();
        self.assets.clear();
        self.states.clear();
    }

    pub fn allow(&mut self, allowance: Allowance) {
        Allowance { meter: self.meter, quality: self.quality, may_allocate: self.may_allocate } = allowance;
    }

    /// Takes another's jobs. It allocates only if the other has.
    pub fn copy_from(&mut self, other: &Self) {
        grow(&mut self.sources, other.sources.len());
        grow(&mut self.records, other.records.len());
        self.frames = other.frames;
        self.rooms.clone_from(&other.rooms);
        self.sources.clone_from(&other.sources);
        self.crosses.clone_from(&other.crosses);
        self.voices.clone_from(&other.voices);
        self.bodies.clone_from(&other.bodies);
        self.records.clone_from(&other.records);
        self.assets.clone_from(&other.assets);
        self.states.clone_from(&other.states);
    }

    /// Begins the next voice, and returns its row in the output. Sources and a body added from now on are its own.
    pub fn add_voice(&mut self) -> usize {
        self.add_row(self.sources.len())
    }

    /// As [`Self::add_voice`], for a body that several share: its sources are those of every voice from row `first` on.
    pub fn add_sum_of_voices(&mut self, first: usize) -> usize {
        let first_source =
            self.voices.get(first).map_or(self.sources.len(), |voice| voice.first_source as usize);
        self.add_row(first_source)
    }

    fn add_row(&mut self, first_source: usize) -> usize {
        self.meter.charge(ROW + ROW_FRAME * self.frames() as f32);
        self.voice = self.voices.len();
        let sources = (self.sources.len() - first_source) as u32;
        self.voices.push(VoiceJob { first_source: first_source as u32, sources });
        self.voice
    }

    /// The row that the next voice will get.
    pub fn next_row(&self) -> usize {
        self.voices.len()
    }

    /// Adds a source's record to the current voice, with a job for each of its slices. A warp renders each.
    pub fn add_sources(&mut self, engine: SourceEngine, record: &impl Pod, slices: u32) {
        self.add_sources_with(engine, record, &[0u8; 0], slices);
    }

    /// The same, for a record of whole lines that is followed by a list.
    pub fn add_sources_with(
        &mut self,
        engine: SourceEngine,
        record: &impl Pod,
        list: &[impl Pod],
        slices: u32,
    ) {
        let length = self.sources.len() + slices as usize;
        let fits = fit(&mut self.sources, length, MAX_SOURCES, self.may_allocate);
        let Some(record) = self.add_record([bytes_of(record), cast_slice(list)], slices as usize, fits)
        else {
            return;
        };
        self.sources.extend((0..slices as u16).map(|slice| Job { engine: engine as u16, slice, record }));
        self.voices[self.voice].sources += slices;
    }

    /// Adds the current voice's cross-modulation, which runs after all sources. Returns false if it was dropped.
    pub fn add_cross(&mut self, block: &CrossBlock) -> bool {
        let record = self.add_record([bytes_of(block), &[]], 1, self.crosses.len() < VOICE_SLOTS);
        self.crosses.extend(record.map(|record| Job { engine: 0, slice: 0, record }));
        record.is_some()
    }

    /// Adds a room's record, with a job for each of its slices. A whole thread block renders each, into a block of its
    /// own. Returns the place of the first among the output's rooms, unless they were dropped.
    pub fn add_room(&mut self, engine: RoomEngine, record: &impl Pod, slices: u16) -> Option<usize> {
        let place = self.rooms.len();
        let record = self.add_record(
            [bytes_of(record), &[]],
            slices.into(),
            place + usize::from(slices) <= MAX_ROOMS,
        )?;
        self.rooms.extend((0..slices).map(|slice| Job { engine: engine as u16, slice, record }));
        Some(place)
    }

    /// Gives the current voice, which must be the last row, a body, and charges its cost. Each slice after the first gets
    /// a further row. Returns false if the jobs were dropped.
    pub fn add_body(&mut self, work: BodyWork, record: &impl Pod) -> bool {
        let BodyWork { engine, slices, warps, cost, excitation, state, slot } = work;
        let count = usize::from(slices);
        let stride = (state.pages() / BODY_SLOTS).max(1);
        assert!(count <= stride, "the state has too few pages for {count} slices");
        // Every slot must still be able to have its own row.
        let fits = self.further_rows + count - 1 <= MAX_VOICES - BODY_SLOTS;
        let Some(record) = self.add_record([bytes_of(record), &[]], count, fits) else { return false };
        debug_assert_eq!(self.voice + 1, self.voices.len());
        self.further_rows += count - 1;
        self.voices.resize(self.voice + count, VoiceJob { first_source: 0, sources: 0 });
        for slice in 0..slices {
            let body = BodyJob {
                job: Job { engine: engine as u16, slice, record },
                warps,
                voice: self.voice as u16,
                gpu_clocks: cost.gpu_clocks,
                excitation,
                state: self.refer_state(state, slot * stride + usize::from(slice)),
                picture_words: 0,
            };
            let place = self.bodies.partition_point(|other| other.precedence() <= body.precedence());
            self.bodies.insert(place, body);
            self.meter.charge(cost);
        }
        true
    }

    /// Asks for the first words of the state of a row's body in the output's picture.
    pub fn ask_for_picture(&mut self, row: usize, words: usize) {
        let first_slice =
            self.bodies.iter_mut().find(|body| body.voice as usize == row && body.job.slice == 0);
        first_slice.into_iter().for_each(|body| body.picture_words = words as u32);
    }

    /// Returns its first line. If it has no jobs, or either it or they do not fit, it is left out and they are counted.
    fn add_record(&mut self, [record, list]: [&[u8]; 2], jobs: usize, jobs_fit: bool) -> Option<u32> {
        let first = self.records.len();
        let length = first + (record.len() + list.len()).div_ceil(LINE);
        if jobs == 0 || !jobs_fit || !fit(&mut self.records, length, MAX_RECORD_LINES, self.may_allocate) {
            self.count_dropped(jobs);
            return None;
        }
        self.records.resize(length, Line::default());
        let (head, tail) = bytemuck::cast_slice_mut(&mut self.records[first..]).split_at_mut(record.len());
        head.copy_from_slice(record);
        tail[..list.len()].copy_from_slice(list);
        Some(first as u32)
    }

    /// For jobs that an engine has had to leave out for want of memory of its own.
    pub fn count_dropped(&mut self, jobs: usize) {
        self.dropped += jobs;
    }

    /// How many jobs have been left out for want of memory. Thinning is not counted.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// Lets an engine plan. In a debug build, it panics if that refers to more than the engine has declared.
    pub fn within<T>(&mut self, needs: Needs, plan: impl FnOnce(&mut Self) -> T) -> T {
        let most = Needs { assets: self.assets.len(), states: self.states.len() }.and(needs);
        let planned = plan(self);
        debug_assert!(
            self.assets.len() <= most.assets && self.states.len() <= most.states,
            "more than {needs:?}"
        );
        planned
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
}

/// Whether a list can be `length` long, once it has grown as far as it may.
fn fit<T>(list: &mut Vec<T>, length: usize, most: usize, may_allocate: bool) -> bool {
    if may_allocate && length <= most {
        grow(list, length);
    }
    length <= list.capacity().min(most)
}

fn grow<T>(list: &mut Vec<T>, length: usize) {
    if length > list.capacity() {
        rt::allocating(|| list.reserve(length - list.len()));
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
