//! The MIDI controllers that have been learned, which are kept with the settings.

use super::Rack;
use crate::param::{Param, Scope};
use crate::sound::Learned;
use crate::synth::Binding;

impl Rack {
    /// The controller that moves a parameter. `part` matters only for a sound's.
    pub fn binding(&self, part: usize, param: Param) -> Option<Binding> {
        let is_of_part = |binding: &Binding| binding.part == part || param.section().scope != Scope::Sound;
        self.bindings().find(|binding| binding.param == param && is_of_part(binding))
    }

    pub fn forget(&mut self, part: usize, param: Param) {
        let Some(gone) = self.binding(part, param) else { return };
        self.stored_settings
            .learned
            .retain(|learned| (learned.channel, learned.control) != (gone.channel, gone.control));
        self.revision += 1;
        let bindings: Vec<Binding> = self.bindings().collect();
        self.remote.set_bindings(&bindings);
    }

    fn bindings(&self) -> impl Iterator<Item = Binding> {
        let learned = self.stored_settings.learned.iter();
        learned.map(|&Learned { channel, control, part, param }| Binding { channel, control, part, param })
    }
}
