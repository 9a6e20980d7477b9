//! A plan as the CPU's renderers read it.

use super::Plan;
use crate::engine::Asset;
use crate::engine::body::plan::BodyJob;
use crate::engine::plan::{AssetRef, Job, StateRef, VoiceJob};
use atomic_refcell::AtomicRefCell;
use bytemuck::{CheckedBitPattern, Pod};

impl Plan {
    pub fn rooms(&self) -> &[Job] {
        &self.rooms
    }

    pub fn sources(&self) -> &[Job] {
        &self.sources
    }

    pub fn crosses(&self) -> &[Job] {
        &self.crosses
    }

    pub fn voices(&self) -> &[VoiceJob] {
        &self.voices
    }

    pub fn bodies(&self) -> &[BodyJob] {
        &self.bodies
    }

    pub fn record<T: Pod>(&self, job: Job) -> &T {
        bytemuck::from_bytes(&bytemuck::cast_slice(&self.records[job.record as usize..])[..size_of::<T>()])
    }

    /// The first items of the list that follows a record of type `R`.
    pub fn list_after<R, T: Pod>(&self, job: Job, count: usize) -> &[T] {
        let bytes: &[u8] = bytemuck::cast_slice(&self.records[job.record as usize..]);
        bytemuck::cast_slice(&bytes[size_of::<R>()..][..count * size_of::<T>()])
    }

    pub fn asset(&self, asset: AssetRef) -> &Asset {
        &self.assets[asset.index as usize]
    }

    /// A page that one job of a block writes is read by no other in that block, so no borrow is ever contested.
    pub fn state(&self, state: StateRef) -> &AtomicRefCell<Box<[f32]>> {
        self.states[usize::from(state.index)].page(state.page.into())
    }
}

impl Job {
    /// A `SourceEngine`, a `RoomEngine` or a `BodyEngine` of the registry, as its list says.
    pub fn engine<E: CheckedBitPattern>(self) -> E {
        bytemuck::checked::cast(self.engine)
    }
}
