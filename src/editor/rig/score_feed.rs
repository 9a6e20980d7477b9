//! Keeps the synth's score in step with the document, and gives the knobs that the tracks have moved their values back.

use crate::editor::document::{Document, LoadId};
use crate::param::{Param, Scope};
use crate::sound::Performance;
use crate::sound::loops::Score;
use crate::synth::Remote;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct ScoreFeed {
    sent: Box<Score>,
    of: LoadId,
    /// Each with its part: those that any score has moved since the tracks last stopped.
    automated: BTreeSet<(usize, Param)>,
}

impl ScoreFeed {
    /// Another performance's tracks wait while its sounds are loading, so that the old ones do not play them.
    pub fn sync(&mut self, document: &Document, is_loading: bool, remote: &mut Remote) {
        if is_loading && document.loads.performance != self.of {
            return;
        }
        self.of = document.loads.performance;
        let performance = &document.performance;
        let score = Score::new(&performance.loops, &performance.patch.values, &self.sent);
        if !score.is_same_as(&self.sent) {
            self.automated.extend(performance.loops.automated());
            remote.set_score(score.clone());
            *self.sent = score;
        }
    }

    /// For when the tracks have stopped.
    pub fn restore_knobs(&mut self, performance: &Performance, remote: &mut Remote) {
        for (part, param) in std::mem::replace(&mut self.automated, performance.loops.automated().collect()) {
            let of_sound = performance.parts[part].as_ref().map(|sound| &sound.patch);
            let patch =
                if param.section().scope == Scope::Sound { of_sound } else { Some(&performance.patch) };
            patch.into_iter().for_each(|patch| remote.set_quietly(part, param, patch.values[param]));
        }
    }
}
