//! The contract of a *source*: an engine that starts a voice's signal.

use super::picture::SourcePicture;
use super::unison::Target;
use super::{Materials, Needs, Plan};
use crate::dsp::Timing;
use crate::midi::Channel;
use crate::param::{OPERATORS, Patch, Values};
use anyhow::Result;

/// A value of this type is one source through the life of one note. It is `Copy`, because the audio thread can free
/// nothing. Only [`Self::prepare`] and [`Self::picture`] may allocate.
pub trait Source: Copy {
    /// What all the notes of a sound read.
    type Prepared: Send + Sync;

    /// The most that one source adds to a plan in a block.
    const NEEDS: Needs;

    /// Loads what a sound names for oscillator `osc`, which is 0 for a source that is no oscillator.
    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Self::Prepared>;

    /// Called just before the first [`Self::plan`], with the same context.
    fn start(prepared: &Self::Prepared, start: Start, context: &SourceContext) -> Self;

    /// Adds the block's jobs to the plan's current voice, and charges their cost to the plan's meter. State that the
    /// backend keeps must start afresh when [`Plan::state_is_lost`].
    fn plan(&mut self, prepared: &Self::Prepared, context: &SourceContext, plan: &mut Plan);

    /// Called once a block for each sound, with or without notes, to plan work on [`Plan::input`]. Returns whether the
    /// sound needs the live input.
    fn listen(_prepared: &Self::Prepared, _values: &Values, _timing: Timing, _plan: &mut Plan) -> bool {
        false
    }

    /// Whether the amp's release is to wait for it. `playing` is None before its first block.
    fn delays_release(_prepared: &Self::Prepared, _values: &Values, _playing: Option<&Self>) -> bool {
        false
    }

    fn picture(_prepared: &Self::Prepared) -> SourcePicture {
        SourcePicture::None
    }

    /// For the picture: where in each of up to two recordings it is, from 0 to 1.
    fn playheads(&self) -> Option<[f32; 2]> {
        None
    }

    /// For the picture: the gain of each of its operators.
    fn levels(&self) -> Option<[f32; OPERATORS]> {
        None
    }
}

/// What is fixed for the life of a source.
#[derive(Clone, Copy)]
pub struct Start {
    pub seed: u32,
    /// The players of its unison.
    pub count: u32,
    /// How many sources play the oscillator's stack, this one included.
    pub pitches: u32,
}

impl Start {
    /// With no stack.
    pub fn unison(seed: u32, count: u32) -> Self {
        Self { seed, count, pitches: 1 }
    }
}

/// What a source is told for one block.
#[derive(Clone, Copy)]
pub struct SourceContext<'a> {
    pub timing: Timing,
    /// As modulated for this voice.
    pub values: &'a Values,
    /// An oscillator's pitch, level and unison, with its transposition and stack applied. Any other source gets the
    /// note's pitch, a level of 1 and one plain player.
    pub target: Target<'a>,
    /// The frame at which the note began, from the block's start. It is negative after the note's first block.
    pub onset: i64,
    pub note: &'a Gesture<'a>,
}

/// How a note is played, for a source that answers to more than its pitch. Levels are from 0 to 1.
#[derive(Clone, Copy)]
pub struct Gesture<'a> {
    /// Unique to a stroke of a key, and higher for a later one.
    pub order: u64,
    /// The same for all the note's sources.
    pub seed: u32,
    /// With the part's and the instrument's transposition.
    pub key: u8,
    pub velocity: f32,
    pub release_velocity: f32,
    pub pressure: f32,
    /// From -1 to 1.
    pub bend: f32,
    /// The frames of this block at which the key strikes, perhaps again, and the note is released.
    pub strike_at: Option<usize>,
    pub release_at: Option<usize>,
    pub is_key_down: bool,
    /// By its key or by a pedal.
    pub is_held: bool,
    pub channel: Option<&'a Channel>,
    pub tempo_bpm: f32,
}

impl Gesture<'_> {
    /// Middle C, held, with no controllers.
    pub const PLAIN: Gesture<'static> = Gesture {
        order: 0,
        seed: 0,
        key: 60,
        velocity: 1.0,
        release_velocity: 0.0,
        pressure: 0.0,
        bend: 0.0,
        strike_at: None,
        release_at: None,
        is_key_down: true,
        is_held: true,
        channel: None,
        tempo_bpm: 120.0,
    };
}
