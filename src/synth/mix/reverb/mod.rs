//! The reverb that all parts share.
//!
//! Every sound with a reverb brings a [`ReverbUnit`] of its own, prepared off the audio thread, but only the *lead*'s is
//! used: that of the first part that has one. The other parts send to it, each by its own mix. When a sound is
//! replaced, its notes go on sending where they did, and that room rings out beside the new one, unless both rooms
//! [take held notes](crate::engine::room::Room::takes_held_notes). If a third room starts to ring, the one that has
//! been out of the lead the longest fades.
//!
//! An edit that needs another room moves every send to it, and the old room fades.
//!
//! A room on the GPU is sent a block with the next plan, and so answers two blocks later.

mod routing;
mod sends;
mod unit;

pub use routing::route_sends;
pub use sends::Sends;

use super::{LayerViews, Version};
use crate::dsp::Timing;
use crate::dsp::ramp::Ramp;
use crate::engine::picture::RoomPicture;
use crate::engine::{Materials, Plan};
use crate::param::{Module, Patch};
use crate::synth::link::LAYERS;
use anyhow::Result;
use unit::ReverbUnit;

/// A layer's room, and its send to whichever room it uses.
pub struct ReverbSend {
    /// None for a sound with no reverb.
    unit: Option<ReverbUnit>,
    version: Version,
    /// What its mix is multiplied by: 1 with a room and 0 without, or on its way after an edit.
    engaged: f32,
    /// The place of the layer whose room it sends to.
    destination: Option<usize>,
    /// Its send to each layer's room, which is 1 for the destination's once it has moved there.
    shares: [f32; LAYERS],
    dry: Ramp,
    wet: Ramp,
    input: Ramp,
    /// Whether a replaced sound still sends to its room.
    is_borrowed: bool,
    /// Its room was faded out because too many were ringing. It takes no more sends unless it becomes the lead.
    is_closed: bool,
    blocks_since_leading: u64,
}

impl ReverbSend {
    pub fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Self> {
        let (destination, [dry, wet, input], [is_borrowed, is_closed], blocks_since_leading) =
            Default::default();
        let (unit, version) =
            (ReverbUnit::prepare(patch, materials, timing)?, Version::of(patch, Module::Effect, 0));
        let engaged = unit.is_some().into();
        Ok(Self {
            unit,
            version,
            engaged,
            destination,
            shares: [0.0; _],
            dry,
            wet,
            input,
            is_borrowed,
            is_closed,
            blocks_since_leading,
        })
    }

    pub fn picture(&self) -> RoomPicture {
        self.unit.as_ref().map(|unit| unit.room().picture()).unwrap_or_default()
    }

    /// Trades rooms with an edited version of the sound, if they differ. Returns whether it did, and every send must
    /// then [follow](Self::follow_room) the old room.
    pub fn revise(&mut self, edited: &mut Self) -> bool {
        let differs = self.version != edited.version;
        if differs {
            std::mem::swap(&mut self.unit, &mut edited.unit);
            self.version = edited.version;
        }
        differs
    }

    /// For a room that has moved from one layer's place to another's.
    pub fn follow_room(&mut self, from: usize, to: usize) {
        self.shares.swap(from, to);
        self.destination = self.destination.map(|place| if place == from { to } else { place });
    }

    /// For a block in which its layer is silent: ends any move at once, so that the next attack goes wholly to its room.
    pub fn settle(&mut self) {
        let engaged = self.unit.is_some().into();
        if std::mem::replace(&mut self.engaged, engaged) != engaged {
            (self.dry, self.wet) = Default::default();
        }
        self.destination = self.destination.filter(|_| self.unit.is_some());
        self.shares = std::array::from_fn(|place| (self.destination == Some(place)).into());
    }

    /// Whether its room has a tail or is in use, so that the layer must be kept.
    pub fn rings_on(&self) -> bool {
        self.unit.as_ref().is_some_and(ReverbUnit::is_awake) || self.is_borrowed
    }

    /// Fades out the tail.
    pub fn clear_tails(&mut self) {
        self.unit.iter_mut().for_each(ReverbUnit::clear_tails);
    }
}

/// Adds the rooms that are awake to the plan.
pub fn plan(timing: Timing, layers: &mut LayerViews, plan: &mut Plan) {
    for (_, layer) in layers.iter_mut() {
        if let Some(unit) = &mut layer.strip.reverb.unit {
            unit.plan(timing, layer.values, plan);
        }
    }
}
