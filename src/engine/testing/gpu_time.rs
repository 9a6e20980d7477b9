//! How long a GPU takes over a plan, for tests on machines without one.
//!
//! It reads the plan's jobs and records as the kernel does, and never its meter or the engines' `Cost` constants, so it
//! disagrees with a wrong price. It is the time of a GPU whose SMs are all full: a nearly empty one takes longer, because
//! it waits for its longest job.
//!
//! The figures are fitted to 8 SMs of an H100 or H200, at 128 frames a block. `gpu_takes_the_time_that_is_charged_and_modelled`
//! holds them to a real GPU, and prints the counts and times from which to fit them again.

use crate::engine::Plan;
use crate::engine::body::plan::BodyJob;
use crate::engine::cymbal::plan::Shell;
use crate::engine::ensemble::plan::{DESKS, EnsembleBlock, JOB_DESKS};
use crate::engine::fm::plan::{FmBlock, JOB_STREAMS};
use crate::engine::gong::plan::Gong;
use crate::engine::grains::plan::CloudPage;
use crate::engine::impulse::plan::Impulse;
use crate::engine::modes::plan::{ObjectBlock, ReverbBlock};
use crate::engine::plan::{Job, MAX_FRAMES, WARP_THREADS};
use crate::engine::plate::plan::{Plate, PlateEdge};
use crate::engine::registry::{BodyEngine, RoomEngine, SourceEngine};
use crate::engine::sample::plan::{MOST_STRETCH, Playback, ZERO_CROSSINGS};
use crate::engine::spectral::plan::{Bank, ENVELOPE_BANDS};
use crate::engine::springs::plan::Springs;
use crate::engine::string::plan::StringBlock;
use crate::engine::swarm::plan::{Swarm, Tier, Transition};
use crate::engine::unison::plan::Unison;

/// What the kernel spends its time on. Each is counted for a whole block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// Fetching a voice's records and writing its audio.
    Voice,
    /// A job of noise or of the live input.
    PlainSource,
    /// A swarm job's pass over one cycle, and an oscillator in that pass.
    SwarmPass,
    LinearOscillator,
    QuinticOscillator,
    /// Making a cycle, and what a warp of the wave adds to that. A warp of the spectrum adds too little to measure.
    Cycle,
    WarpedCycle,
    /// Merging two cycles for a morph.
    Merge,
    /// A spectral job, a player of its unison, and a partial of that player.
    SpectralJob,
    Player,
    Partial,
    /// One tap of the sinc of a sample's player. The player itself adds too little to measure.
    SampleTap,
    /// A job of a zone, and its filter.
    SampleJob,
    SampleFilter,
    /// A page of grains, and one that sounds.
    GrainPage,
    Grain,
    /// A job of FM, each of its operators that reads a table, and each phase that it decimates.
    FmJob,
    FmTable,
    FmPhase,
    /// A voice's cross-modulation, with its delay.
    Cross,
    /// An ensemble's job, one of its desks' modes, and a player at each of its desks.
    EnsembleJob,
    EnsembleMode,
    EnsembleRow,
    /// One warp of a body's team, stepped once a frame.
    HeldPlateWarp,
    WidePlateWarp,
    FreePlateWarp,
    GongWarp,
    /// What each row and each column of a gong adds to that.
    GongWarpSide,
    /// A warp's round of a network's links, of its masses, and of one attachment of each, stepped once a frame.
    LinkRound,
    MassRound,
    AttachmentRound,
    /// An impulse body, and one pass over one of its taps.
    ImpulseJob,
    ImpulseTap,
    /// A cymbal and a string, stepped once a frame, and what a string and a drumhead take beside that.
    CymbalStep,
    StringStep,
    StringJob,
    MembraneJob,
    /// A warp of a body of modes, and its bow.
    ObjectWarp,
    ObjectBow,
    PianoJob,
    /// A group of a reverb's modes, as they are and shifted too.
    ReverbGroup,
    ShiftedGroup,
    PlateRoom,
    /// An average block of the default response.
    ConvolutionRoom,
    /// Analysing the live input, and recording it for grains.
    Listener,
    Recorder,
}

impl Work {
    /// On one SM.
    fn clocks(self) -> f32 {
        match self {
            Self::Voice => 1420.0,
            Self::PlainSource => 330.0,
            Self::SwarmPass => 630.0,
            Self::LinearOscillator => 15.2,
            Self::QuinticOscillator => 60.0,
            Self::Cycle => 840.0,
            Self::WarpedCycle => 3300.0,
            Self::Merge => 600.0,
            Self::SpectralJob => 1410.0,
            Self::Player => 140.0,
            Self::Partial => 5.4,
            Self::SampleTap => 31.0,
            Self::SampleJob => 200.0,
            Self::SampleFilter => 150.0,
            Self::GrainPage => 500.0,
            Self::Grain => 86.0,
            Self::FmJob => 4850.0,
            Self::FmTable => 5000.0,
            Self::FmPhase => 750.0,
            Self::Cross => 11_000.0,
            Self::EnsembleJob => 3130.0,
            Self::EnsembleMode => 412.0,
            Self::EnsembleRow => 1490.0,
            Self::HeldPlateWarp => 9000.0,
            Self::WidePlateWarp => 13_400.0,
            Self::FreePlateWarp => 13_800.0,
            Self::GongWarp => 17_500.0,
            Self::GongWarpSide => 870.0,
            Self::LinkRound => 2300.0,
            Self::MassRound => 3900.0,
            Self::AttachmentRound => 1850.0,
            Self::ImpulseJob => 2660.0,
            Self::ImpulseTap => 3.15,
            Self::CymbalStep => 904_000.0,
            Self::StringStep => 11_300.0,
            Self::StringJob => 15_000.0,
            Self::MembraneJob => 10_400.0,
            Self::ObjectWarp => 4130.0,
            Self::ObjectBow => 2330.0,
            Self::PianoJob => 550_000.0,
            Self::ReverbGroup => 465.0,
            Self::ShiftedGroup => 890.0,
            Self::PlateRoom => 783_000.0,
            Self::ConvolutionRoom => 24_000.0,
            Self::Listener => 28_000.0,
            Self::Recorder => 4500.0,
        }
    }
}

/// The clocks that one SM would need for all of a plan.
pub fn clocks(plan: &Plan) -> f32 {
    let mut total = 0.0;
    count(plan, &mut |work, times| total += work.clocks() * times as f32);
    total
}

/// Tells `add` of all the work in a plan, and how many times it is done.
pub fn count(plan: &Plan, add: &mut impl FnMut(Work, u32)) {
    assert_eq!(plan.frames(), MAX_FRAMES, "the figures are for whole blocks");
    add(Work::Voice, plan.voices().len() as u32);
    for &job in plan.sources() {
        match job.engine() {
            SourceEngine::Swarm => count_swarm(plan.record(job), job, add),
            SourceEngine::Spectral => count_spectral(plan, job, add),
            SourceEngine::Sample => count_sample(plan.record(job), job, add),
            SourceEngine::Ensemble => count_ensemble(plan.record(job), job, add),
            SourceEngine::Grains => count_grains(plan.record(job), add),
            SourceEngine::Fm => count_fm(plan.record(job), add),
            SourceEngine::Noise | SourceEngine::Input => add(Work::PlainSource, 1),
        }
    }
    add(Work::Cross, plan.crosses().len() as u32);
    plan.bodies().iter().for_each(|body| count_body(plan, body, add));
    for job in plan.rooms() {
        match job.engine() {
            RoomEngine::Plate => add(Work::PlateRoom, 1),
            RoomEngine::Convolution => add(Work::ConvolutionRoom, 1),
            RoomEngine::Modes => {
                let block: &ReverbBlock = plan.record(*job);
                add(
                    if block.shifted > 0.0 { Work::ShiftedGroup } else { Work::ReverbGroup },
                    block.slice_groups,
                );
            }
            RoomEngine::Listener => add(Work::Listener, 1),
            RoomEngine::Recorder => add(Work::Recorder, 1),
        }
    }
}

/// How many of a unison's sounding players are in one of its groups.
fn players(unison: &Unison, group: u32, groups: u32) -> u32 {
    unison.from.sounding.max(unison.to.sounding).saturating_sub(group).div_ceil(groups)
}

fn count_swarm(swarm: &Swarm, job: Job, add: &mut impl FnMut(Work, u32)) {
    let is = |transition: Transition| u32::from(swarm.transition == transition as u32);
    let (group, passes) = (u32::from(job.slice), 1 + is(Transition::CrossFade));
    let is_linear = swarm.tier == Tier::Linear as u32;
    add(Work::SwarmPass, passes);
    add(
        if is_linear { Work::LinearOscillator } else { Work::QuinticOscillator },
        passes * players(&swarm.unison, group, swarm.groups),
    );
    // The cycle with which a block starts is kept from the block before, unless the group was silent then.
    let is_new = swarm.unison.from.age_s == 0.0 || group >= swarm.unison.from.sounding;
    let (cycles, warps) = (u32::from(is_new) + 1 - is(Transition::Still), swarm.shapes[1].warps);
    add(Work::Cycle, cycles);
    add(Work::Merge, is(Transition::Morph));
    if [warps.sync, warps.bend, warps.pulse, warps.fold, warps.modulation] != [0.0; 5] {
        add(Work::WarpedCycle, cycles);
    }
}

fn count_spectral(plan: &Plan, job: Job, add: &mut impl FnMut(Work, u32)) {
    let bank: &Bank = plan.record(job);
    let frame = (bank.own.at as u32).min(bank.own.last_frame) * bank.own.words;
    let recorded = || plan.asset(bank.own.recording).words()[frame as usize + ENVELOPE_BANDS + 1] as u32;
    // Noise at the live input fills every slot.
    let partials = if bank.own.is_live == 1 { bank.slots } else { recorded() };
    let players = players(&bank.unison, u32::from(job.slice) / bank.chunks, bank.groups);
    add(Work::SpectralJob, 1);
    add(Work::Player, players);
    add(Work::Partial, players * partials.min(bank.slots) / bank.chunks);
}

fn count_sample(playback: &Playback, job: Job, add: &mut impl FnMut(Work, u32)) {
    let players = players(&playback.unison, job.slice.into(), playback.groups);
    let stretch = (playback.step as f32 / 2f32.powi(32)).clamp(1.0, MOST_STRETCH);
    add(Work::SampleJob, 1);
    add(Work::SampleFilter, playback.filter.is_on);
    add(Work::SampleTap, players * (2.0 * ZERO_CROSSINGS as f32 * stretch) as u32);
}

fn count_fm(block: &FmBlock, add: &mut impl FnMut(Work, u32)) {
    add(Work::FmJob, 1);
    add(Work::FmTable, block.operators.iter().filter(|operator| operator.cycles > 0).count() as u32);
    add(Work::FmPhase, block.factor.min(JOB_STREAMS as u32 / block.width));
}

/// It takes every grain of a page for one that sounds, as they do while a cloud is young.
fn count_grains(page: &CloudPage, add: &mut impl FnMut(Work, u32)) {
    add(Work::GrainPage, 1);
    add(Work::Grain, page.kept + page.born);
}

fn count_ensemble(block: &EnsembleBlock, job: Job, add: &mut impl FnMut(Work, u32)) {
    add(Work::EnsembleJob, 1);
    add(Work::EnsembleMode, block.modes);
    add(Work::EnsembleRow, players(&block.unison, u32::from(job.slice) * JOB_DESKS as u32, DESKS as u32));
}

fn count_body(plan: &Plan, body: &BodyJob, add: &mut impl FnMut(Work, u32)) {
    let warps = u32::from(body.warps);
    match body.job.engine() {
        BodyEngine::Plate => {
            let plate: &Plate = plan.record(body.job);
            let held = if plate.is_wide == 1 { Work::WidePlateWarp } else { Work::HeldPlateWarp };
            let is_free = plate.edge == PlateEdge::Free as u32;
            add(if is_free { Work::FreePlateWarp } else { held }, warps * plate.substeps);
        }
        BodyEngine::Gong => {
            let plate = &plan.record::<Gong>(body.job).plate;
            add(Work::GongWarp, warps * plate.substeps);
            add(Work::GongWarpSide, warps * plate.substeps * (plate.columns + plate.rows));
        }
        BodyEngine::Springs => {
            let springs: &Springs = plan.record(body.job);
            let [links, masses] = [springs.links, springs.masses].map(|[first, end]| end - first);
            let rounds = |count: u32| warps * springs.substeps * count.div_ceil(warps * WARP_THREADS);
            add(Work::LinkRound, rounds(links));
            add(Work::MassRound, rounds(masses));
            add(Work::AttachmentRound, rounds(masses) * springs.attachments / masses);
        }
        BodyEngine::Cymbal => add(Work::CymbalStep, plan.record::<Shell>(body.job).substeps),
        BodyEngine::Modes => {
            add(Work::ObjectWarp, warps);
            add(Work::ObjectBow, (plan.record::<ObjectBlock>(body.job).bow.grip > 0.0).into());
        }
        BodyEngine::Piano => add(Work::PianoJob, 1),
        BodyEngine::Membrane => add(Work::MembraneJob, 1),
        BodyEngine::String => {
            add(Work::StringJob, 1);
            add(Work::StringStep, plan.record::<StringBlock>(body.job).substeps);
        }
        BodyEngine::Impulse => {
            let impulse: &Impulse = plan.record(body.job);
            add(Work::ImpulseJob, 1);
            add(Work::ImpulseTap, impulse.taps * (u32::from(impulse.age > 0) + impulse.is_changed));
        }
    }
}
