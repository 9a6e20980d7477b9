//! The contract of a *body*: an engine that rings when a key strikes it, a bow rubs it or the sources drive it.

use super::{BodyContext, BodyView, Exciter, Note, Outline};
use crate::dsp::Timing;
use crate::engine::picture::BodyPicture;
use crate::engine::{Materials, Needs, Plan, Quality};
use crate::param::{self, BodyOwner, Patch, Values};
use anyhow::Result;

/// Whom one body belongs to. Whoever that is, it rings on after the key is up, until it has died away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    /// Every note has a new one.
    Note,
    /// A key that is struck again strikes the body that it left ringing.
    Key,
    /// Every key takes over the one voice, and strikes its body. That is tuned as if note 60 had been played.
    Range,
    /// All the part's notes play one, as on a piano's soundboard. It is driven by the plain sum of their sources, without
    /// each voice's amp, which suits sources that rise and die away by themselves.
    Part,
}

/// A value of this type is one body from its first stroke until it is at rest, or until the backend changes. It is
/// `Copy`, because the audio thread can free nothing. Only [`Self::prepare`] and [`Self::picture`] may allocate.
pub trait Body: Copy {
    /// What all the bodies of a sound share, with a page of state for each slot.
    type Prepared: Send + Sync;

    /// The most that one body adds to a plan in a block.
    const NEEDS: Needs;

    fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Self::Prepared>;

    /// Asked once, when the sound is prepared.
    fn owner(values: &Values) -> Owner {
        match values.choice(param::Body::Owner) {
            BodyOwner::Note => Owner::Note,
            BodyOwner::Key => Owner::Key,
            BodyOwner::Range => Owner::Range,
        }
    }

    /// Whether something other than its exciter sets it ringing in this block.
    fn is_stirred(_context: &BodyContext, _plan: &Plan) -> bool {
        false
    }

    /// A body at rest. Called just before the first [`Self::plan`], with the same context.
    fn start(prepared: &Self::Prepared, context: &BodyContext, quality: Quality) -> Self;

    /// Whether it can be tuned to the context's pitch as truly as a new body could. If a key asks for one that it
    /// cannot, a new body takes its place.
    fn can_play(&self, _prepared: &Self::Prepared, _context: &BodyContext) -> bool {
        true
    }

    /// Called before [`Self::plan`] with each note of a body that a part owns, for one that tells its keys apart.
    /// The context has them all as one note.
    fn receive(&mut self, _note: &Note) {}

    /// Plays the exciter and adds the block's job to the plan's current voice. `slot`, below
    /// [`BODY_SLOTS`](crate::engine::plan::BODY_SLOTS), is this body's alone. Returns None if it has added no job.
    fn plan(
        &mut self,
        prepared: &Self::Prepared,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline>;

    /// The body at rest.
    fn picture(prepared: &Self::Prepared) -> BodyPicture;

    /// Adds what the screen needs to draw a ringing body, beside its outline and its displacements.
    fn show(_prepared: &Self::Prepared, _outline: Outline, _view: &mut BodyView) {}
}
