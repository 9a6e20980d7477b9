//! What all bodies share: their contract, a job for a team of warps, and the force that sets it ringing.
//! `kernels/body.cuh` is the twin of this module.

mod context;
mod contract;
mod exciter;
pub mod plan;
mod view;

pub use context::{BodyContext, FADED, Note, PartState};
pub use contract::{Body, Owner};
pub use exciter::Exciter;
pub use view::{BodyView, GridOutline, NetworkOutline, Outline, ShapeOutline};

use super::plan::{BODY_SLOTS, MAX_FRAMES, Stereo};
use super::registry::BodyEngine;
use super::{Cost, Materials, State};
use anyhow::Result;
use plan::{BODY_STATE_WORDS, BodyJob, Bow, Excitation, ROSIN_WIDTH, RUNAWAY, SLIDING_GRIP, Scalars};
use std::sync::Arc;

/// What a body's control asks of the plan, beside its own record.
#[derive(Clone, Copy)]
pub struct BodyWork<'a> {
    pub engine: BodyEngine,
    /// A body that is too large for one thread block is split into slices, which run in no order and on any SM. They
    /// share the record and the force, each has a page of state, and the mixer adds their audio up in order.
    pub slices: u16,
    /// For each slice: 1, 2, 4, 8 or 16 warps, and the cost.
    pub warps: u16,
    pub cost: Cost,
    pub excitation: Excitation,
    /// For each of the [`BODY_SLOTS`], it has as many pages as the body can have slices.
    pub state: &'a Arc<State>,
    pub slot: usize,
}

/// A page of [`BODY_STATE_WORDS`] for each slot. A slot has one body at a time, so all sounds can share them.
pub fn shared_state(materials: &Materials) -> Result<Arc<State>> {
    struct BodyState(Arc<State>);
    let state = materials.shared(|| materials.assets().state(BODY_SLOTS, BODY_STATE_WORDS).map(BodyState))?;
    Ok(state.0.clone())
}

impl Excitation {
    pub fn is_driven(&self) -> bool {
        self.drive != 0.0 || self.drive_slope != 0.0
    }

    /// The force in each frame. The stroke rises and falls along a smooth step, which is nearly a raised cosine.
    pub fn force(&self, oscillators: &Stereo) -> [f32; MAX_FRAMES] {
        std::array::from_fn(|n| {
            let since_peak = self.since_peak + n as f32;
            let height = (1.0 + since_peak * self.rise).min(1.0 - since_peak * self.fall).max(0.0);
            let drive = if n as u32 >= self.onset { self.drive + n as f32 * self.drive_slope } else { 0.0 };
            self.peak * height * height * (3.0 - 2.0 * height)
                + drive * (oscillators[n][0] + oscillators[n][1])
        })
    }
}

impl Bow {
    /// The change in the velocity under the bow. The hair sticks if it can, and otherwise slides with what grip it has.
    ///
    /// Rosin grips less the faster it slides, which feeds the vibration. On a real plate any mode may win that, and the
    /// player damps the others with a finger. Here the rosin follows only the slip near the lowest mode, so the note speaks.
    pub fn rub(&self, kept: &mut Scalars, velocity: f32) -> f32 {
        kept.band += self.tuning * (ROSIN_WIDTH * (velocity - kept.band) - kept.low);
        kept.low += self.tuning * kept.band;
        let grip = self.grip
            * (SLIDING_GRIP
                + (1.0 - SLIDING_GRIP) * self.speed / (self.speed + (self.speed - kept.band).abs()));
        kept.rubbed = (self.speed - velocity).max(-grip).min(grip);
        kept.rubbed
    }
}

impl Scalars {
    /// `words` begin with the last block's.
    pub(super) fn load(words: &[f32], carry: f32, bow: Bow) -> Self {
        let kept: Self = if carry > 0.0 { bytemuck::cast_slice(&words[..4])[0] } else { Self::default() };
        let rosin = if bow.grip > 0.0 { carry } else { 0.0 };
        Self { band: kept.band * rosin, low: kept.low * rosin, rubbed: kept.rubbed * carry, psi: kept.psi }
    }

    pub(super) fn store(self, words: &mut [f32]) {
        bytemuck::cast_slice_mut(&mut words[..4])[0] = self;
    }
}

/// Returns whether a body's block is sound. If not, it fades the block out, and the body must be put at rest.
pub(super) fn fade_if_runaway(out: &mut [[f32; 2]]) -> bool {
    let is_stable = out.as_flattened().iter().all(|sample| sample.abs() < RUNAWAY);
    if !is_stable {
        let frames = out.len() as f32;
        for (n, frame) in out.iter_mut().enumerate() {
            *frame = frame.map(|x| if x.abs() < RUNAWAY { x * (1.0 - n as f32 / frames) } else { 0.0 });
        }
    }
    is_stable
}

impl BodyJob {
    /// Where in the output its audio goes.
    pub(super) fn row(&self) -> usize {
        self.voice as usize + usize::from(self.job.slice)
    }

    /// The kernel needs free bodies before driven ones. It deals them to the SMs in this order, so the largest come first.
    pub(super) fn precedence(&self) -> impl Ord + use<> {
        (self.excitation.is_driven(), !self.warps, !self.gpu_clocks.to_bits())
    }
}
