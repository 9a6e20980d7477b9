//! What the audio thread tells the rest of the instrument. Until the last notices have been read, new ones wait, and
//! a later one replaces an earlier one on the same subject. So a flood costs its reader little, and the last word on
//! each subject is never lost.

use crate::midi::ProgramChange;
use crate::param::Param;
use crate::rt::Sender;
use crate::sound::Learned;
use ringbuf::traits::{Observer, Producer};

/// More than there can be subjects between two polls: a DAW may send every NRPN at once, and to several parts.
pub const MOST_NOTICES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notice {
    Program(ProgramChange),
    /// A system or General MIDI reset has come.
    Reset,
    /// The footswitches have asked for this many steps through the set list.
    Step(i32),
    /// A controller has moved a parameter.
    Moved {
        part: usize,
        param: Param,
        value: f32,
    },
    Learned(Learned),
    StateRequest,
    /// A footswitch has asked for what was just played to be kept.
    KeepIdea,
    /// One has asked for a recording of the output to begin or to end.
    ToggleTake,
    /// What was sent has come back.
    CableLoop,
}

impl Notice {
    /// One notice that stands for this one and a later one, if they are on the same subject.
    fn merge(self, later: Self) -> Option<Self> {
        match (self, later) {
            (Self::Step(first), Self::Step(second)) => Some(Self::Step(first.saturating_add(second))),
            (Self::Program(a), Self::Program(b)) => {
                ((a.channel, a.is_general_midi) == (b.channel, b.is_general_midi)).then_some(later)
            }
            (Self::Reset | Self::StateRequest | Self::KeepIdea | Self::CableLoop, _) => {
                (self == later).then_some(later)
            }
            (Self::Moved { part, param, .. }, Self::Moved { part: other, param: same, .. }) => {
                ((part, param) == (other, same)).then_some(later)
            }
            _ => None,
        }
    }
}

pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MOST_NOTICES))
    }

    pub fn post(&mut self, notice: Notice) {
        let earlier =
            self.0.iter().enumerate().find_map(|(index, earlier)| Some((index, earlier.merge(notice)?)));
        if let Some((index, _)) = earlier.or((self.0.len() == MOST_NOTICES).then_some((0, notice))) {
            self.0.remove(index);
        }
        self.0.push(earlier.map_or(notice, |(_, merged)| merged));
    }

    pub(super) fn send(&mut self, ring: &mut Sender<Notice>) {
        if !self.0.is_empty() && ring.is_empty() {
            ring.push_iter(self.0.drain(..));
        }
    }
}
