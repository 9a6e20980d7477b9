//! MPE's two zones. The lower is managed on the first channel and grows upwards, the upper on the last and downwards.

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Lower,
    Upper,
}

impl Zone {
    pub(super) const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    pub(super) fn managed_on(channel: u8) -> Option<Self> {
        Self::BOTH.into_iter().find(|zone| zone.manager() == channel)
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
    /// The port that announced each, unless it is from the settings.
    pub announcers: [Option<u8>; 2],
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

    /// These zones, with the settings' in place of any that a port has announced.
    pub fn without_port(&self, port: u8, settings: &Self) -> Self {
        let mut zones = *settings;
        for zone in Zone::BOTH {
            let (index, announcer) = (zone as usize, self.announcers[zone as usize]);
            if announcer.is_some_and(|announcer| announcer != port) {
                zones.resize(zone, self.members[index]);
            }
            if announcer != Some(port) {
                (zones.bend_semitones[index], zones.announcers[index]) =
                    (self.bend_semitones[index], announcer);
            }
        }
        zones
    }

    /// The zone that a channel manages or is a member of.
    pub fn containing(&self, channel: u8) -> Option<Zone> {
        Zone::BOTH.into_iter().find(|&zone| {
            let members = self.members[zone as usize];
            members > 0 && channel < 16 && channel.abs_diff(zone.manager()) <= members
        })
    }

    /// The zone that a channel is a member of.
    pub fn joined_by(&self, channel: u8) -> Option<Zone> {
        self.containing(channel).filter(|zone| zone.manager() != channel)
    }
}
