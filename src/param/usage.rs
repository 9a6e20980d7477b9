//! When a section or a row has an effect on the sound. The panel dims or hides the rest, and Random skips them.

use super::{Param, RowId, Values};

/// That a choice parameter has one of some values. Write it with `when!`.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub row: RowId,
    /// The names of the enum that `accepted` was written with. A test checks that they are the row's own.
    #[cfg(test)]
    pub(super) names: &'static [&'static str],
    /// Indices among the choices.
    pub accepted: &'static [usize],
}

impl Condition {
    /// `param` is in the section that the condition is declared in.
    pub fn holds(&self, param: Param, values: &Values) -> bool {
        self.accepted.contains(&(values[self.row.beside(param)] as usize))
    }
}

/// When a whole section has an effect.
#[derive(Clone, Copy, Debug)]
pub enum InUse {
    Always,
    /// Unless this row, a kind, a level or a mix, is at 0 and no route moves it. Its pages are then dimmed.
    UnlessOff(RowId),
    /// While the condition holds. Otherwise its values are dimmed.
    When(Condition),
    /// Only for some kinds of oscillator, body or reverb. With any other, the panel does not list it, so a row that acts
    /// for another kind too must say so with `Row::also`, and be on that kind's pages.
    ForKinds(Condition),
}

impl Param {
    /// Whether its module is off, as with `filter1.kind = off` or `chorus.mix = 0`. The switch itself never is.
    pub fn is_switched_off(self, values: &Values) -> bool {
        let switch = match self.section().in_use {
            InUse::UnlessOff(row) | InUse::ForKinds(Condition { row, .. }) => row.beside(self),
            InUse::Always | InUse::When(_) => return false,
        };
        switch != self && values[switch] == 0.0 && values.routes_to(switch).next().is_none()
    }

    /// Whether changing it would change a sound that has these values.
    pub fn has_effect(self, values: &Values) -> bool {
        let holds = |condition: Condition| condition.holds(self, values);
        !self.is_switched_off(values)
            && (self.conditions().all(holds) || self.row().borrowed_when.is_some_and(holds))
    }

    /// Those of its section and its row.
    pub fn conditions(self) -> impl Iterator<Item = Condition> {
        let of_section = match self.section().in_use {
            InUse::When(condition) | InUse::ForKinds(condition) => Some(condition),
            InUse::Always | InUse::UnlessOff(_) => None,
        };
        of_section.into_iter().chain(self.row().condition)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::{Kind, Patch, SECTIONS};

    #[test]
    fn a_condition_uses_the_choices_of_its_own_row_and_the_copy_of_its_own_section() {
        for param in Param::all() {
            for condition in param.conditions().chain(param.row().borrowed_when) {
                let choice = condition.row.beside(param);
                assert_eq!(choice.row().kind, Kind::Choice(condition.names), "{param}");
                let (copies, members) = (param.section().copies, param.section().members);
                assert!([1, copies, copies / members].contains(&choice.section().copies), "{param}");
            }
        }
    }

    #[test]
    fn a_kind_is_chosen_in_a_section_that_is_always_listed() {
        for section in SECTIONS {
            if let InUse::ForKinds(condition) = section.in_use {
                assert!(
                    !matches!(condition.row.of(0).section().in_use, InUse::ForKinds(_)),
                    "{}",
                    section.title
                );
            }
        }
    }

    #[test]
    fn a_parameter_has_an_effect_only_while_its_section_and_its_row_are_in_use() {
        for (assignments, with_effect, without) in [
            (
                "",
                "osc1.warp.fold osc2.kind chorus.mix input.reverb",
                "osc2.level osc1.speed chorus.rate hall.size",
            ),
            ("osc2.kind=spectral", "osc2.speed osc2.vary.table", "osc1.speed osc2.table osc2.other_table"),
            ("osc1.kind=sample", "osc1.source osc1.sample.end", "osc1.blur osc1.sample.loop_end osc2.source"),
            ("body.kind=gong", "body.pickup2.x body.swing", "body.edge body.masses body.impulse_length"),
            ("filter2.kind=ladder12", "filter2.drive", "filter1.drive filter2.vowel filter.balance"),
            ("lfo3.shape=steps lfo3.sync=on", "lfo3.step9 lfo3.division lfo2.rate", "lfo2.step9 lfo3.rate"),
            ("reverb.kind=convolution", "reverb.impulse reverb.impulse_damping", "reverb.decay hall.bass"),
            ("route1.source=wheel route1.target=delay.mix route1.depth=1", "delay.feedback", "delay.time"),
        ] {
            let mut patch = Patch::default();
            assignments.split_whitespace().for_each(|assignment| patch.assign(assignment).unwrap());
            for (ids, expected) in [(with_effect, true), (without, false)] {
                for id in ids.split_whitespace() {
                    assert_eq!(
                        Param::named(id).unwrap().has_effect(&patch.values),
                        expected,
                        "{assignments}: {id}"
                    );
                }
            }
        }
    }
}
