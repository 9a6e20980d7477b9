//! The control stage's share of a snapshot.

use super::assignment::Gate;
use super::{ControlStage, Layers};
use crate::midi::cc;
use crate::synth::link::{PartView, Snapshot};

impl ControlStage {
    pub fn show(&self, layers: &Layers, snapshot: &mut Snapshot) {
        let clock = &self.parts.clock;
        snapshot.voices = self.voices();
        snapshot.home_channels = std::array::from_fn(|channel| self.channels.home(channel as u8));
        (snapshot.tempo_bpm, snapshot.follows_clock) = (clock.tempo_bpm(), clock.is_following());
        (snapshot.transport, snapshot.channel_setup) = (self.transport.view(), self.channels.setup());
        snapshot.wheel = self.channels[self.channels.home(0)].share(cc::WHEEL);
        (snapshot.monitor, snapshot.messages) = (self.monitor.latest, self.monitor.count);
        for (index, (view, part)) in snapshot.parts.iter_mut().zip(self.parts.iter()).enumerate() {
            self.show_part(index, layers, view);
            view.arp_step = part.arp_step();
        }
    }

    fn show_part(&self, part: usize, layers: &Layers, view: &mut PartView) {
        let pool = &self.parts.pool;
        let assignments = pool
            .assignments()
            .filter(|assignment| assignment.note.part == part && assignment.gate != Gate::Stolen);
        view.voices = assignments.clone().count();
        view.keys = assignments
            .filter(|assignment| assignment.is_held())
            .fold(0, |keys, assignment| keys | 1 << assignment.note.key);
        (view.newest, view.playheads, view.operator_levels) = (None, [None; 2], [None; 2]);
        let Some(place) = layers.current(part) else { return };
        let (modulation, newest) = (&layers[place].modulation, pool.newest_voice(place));
        let modulators = newest.map_or(modulation.part(), |(_, voice)| &voice.modulators);
        modulation.show(modulators, &mut view.values);
        (view.levels, view.lfo_turns) = (*modulators.levels(), modulators.lfo_turns());
        if let Some((assignment, voice)) = newest {
            voice.show(assignment, view);
        }
    }
}
