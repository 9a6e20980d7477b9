//! MPE's two zones. The lower is managed on the first channel and grows upwards, the upper on the last and downwards.

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Lower,
    Upper,
}

impl Zone {
    pub(super) fn managed_on(channel: u8) -> Option<Self> {
        [Self::Lower, Self::Upper].into_iter().find(|zone| zone.manager() == channel)
    }

    pub(super) fn manager(self) -> u8 {
        if self == Self::Lower { 0 } else { 15 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Zones {
    members: [u8; 2],
    /// How far the members of each bend.
    pub bend_semitones: [f32; 2],
}

impl Zones {
    /// With no members, there is no zone. Where the two would overlap, the other one gives way.
    pub fn resize(&mut self, zone: Zone, members: u8) {
        let (members, other) = (members.min(15), &mut self.members[1 - zone as usize]);
        if members > 0 {
            *other = (*other).min(14u8.saturating_sub(members));
        }
        self.members[zone as usize] = members;
    }

    /// The zone that a channel manages or is a member of.
    pub fn containing(&self, channel: u8) -> Option<Zone> {
        [Zone::Lower, Zone::Upper].into_iter().find(|&zone| {
            let members = self.members[zone as usize];
            members > 0 && channel.abs_diff(zone.manager()) <= members
        })
    }

    /// The zone that a channel is a member of.
    pub fn joined_by(&self, channel: u8) -> Option<Zone> {
        self.containing(channel).filter(|zone| zone.manager() != channel)
    }
}
