//! The modulation matrix. A route's target is a choice among the ids of the other sections' rows, listed here at
//! compile time, so that a new row becomes a target by itself and files name it by id.

use super::LISTED;
use crate::param::{
    Action, Env, InUse, Kind, Lfo, Macro, Notation, Param, Picture, Row, Scope, Section, Selector, Shape,
    Values,
};

choices!(Source {
    None = "none",
    Env1 = "env1", Env2 = "env2", Env3 = "env3", Env4 = "env4", Env5 = "env5", Env6 = "env6", Amp = "amp",
    Lfo1 = "lfo1", Lfo2 = "lfo2", Lfo3 = "lfo3", Lfo4 = "lfo4", Lfo5 = "lfo5", Lfo6 = "lfo6",
    Macro1 = "macro1", Macro2 = "macro2", Macro3 = "macro3", Macro4 = "macro4",
    Macro5 = "macro5", Macro6 = "macro6", Macro7 = "macro7", Macro8 = "macro8",
    Velocity = "velocity", ReleaseVelocity = "release_velocity", Key = "key", Random = "random", Alternate = "alternate",
    Bend = "bend", Wheel = "wheel", Pressure = "pressure", Timbre = "timbre",
    Breath = "breath", Foot = "foot", Expression = "expression", Sustain = "sustain", Soft = "soft",
    Dynamics = "dynamics", Place = "place", Shape1 = "shape1", Shape2 = "shape2",
});

const SOURCES_IN_FORMAT_1: u8 = Source::Soft as u8 + 1;

section!(Route {
    title: "Route", short_title: "Route", prefix: "route#.", copies: 64, scope: Sound, module: Matrix,
    in_use: InUse::Always,
    pages: [
        page("Route", [Source, Target, Depth], Picture::Routes).led_by(Selector::Copy).with(Action::ClearRoute),
        page("Scale", [Target, Depth, Scale], Picture::Routes).led_by(Selector::Copy).with(Action::ClearRoute),
    ],
    rows: {
        Source = Row::choice::<Source>("source", "Source", Source::None as usize).notation(Notation::RouteSource)
            .had_choices(SOURCES_IN_FORMAT_1).help("What does the moving."),
        Target = Row { kind: Kind::Choice(&TARGET_IDS), ..Row::whole("target", "Target", 0, 0, 0) }.notation(Notation::RouteTarget)
            .help("The parameter that is moved."),
        Depth = Row::bipolar("depth", "Depth", 0.0).unmodulated()
            .help("How far a full source moves it, as a share of its knob's travel."),
        Scale = Row::choice::<Source>("scale", "Scale by", Source::None as usize).notation(Notation::RouteSource)
            .had_choices(SOURCES_IN_FORMAT_1).help("A second source, which multiplies the depth."),
    }
});

impl Source {
    /// Which of the envelopes it is, counted from 0. The amp's is not among them.
    pub fn envelope(self) -> Option<usize> {
        self.index_among(Self::Env1, Env::SECTION.copies)
    }

    /// Which of the LFOs it is, counted from 0.
    pub fn lfo(self) -> Option<usize> {
        self.index_among(Self::Lfo1, Lfo::SECTION.copies)
    }

    /// Which of the drawn shapes it is, counted from 0.
    pub fn shape(self) -> Option<usize> {
        self.index_among(Self::Shape1, Shape::SECTION.copies)
    }

    /// Which of the macros it is, counted from 0.
    pub fn macro_index(self) -> Option<usize> {
        self.index_among(Self::Macro1, Macro::SECTION.copies)
    }

    fn index_among(self, first: Self, count: usize) -> Option<usize> {
        (self as usize).checked_sub(first as usize).filter(|&index| index < count)
    }
}

impl Values {
    /// The routes that move a parameter: those that target it with a source and a depth.
    pub fn routes_to(&self, param: Param) -> impl Iterator<Item = usize> {
        let target = param.as_target();
        (0..Route::SECTION.copies).filter(move |&route| {
            Some(self[Route::Target.of(route)]) == target
                && self.choice::<Source>(Route::Source.of(route)) != Source::None
                && self[Route::Depth.of(route)] != 0.0
        })
    }
}

impl Param {
    /// What a value of [`Route::Target`] stands for.
    pub fn from_target(value: f32) -> Option<Self> {
        (value as usize).checked_sub(1).map(|index| TARGETS.params[index])
    }

    /// The value of [`Route::Target`] that chooses this parameter, if the matrix can reach it.
    pub fn as_target(self) -> Option<f32> {
        TARGETS.params.binary_search(&self).ok().map(|index| (index + 1) as f32)
    }
}

const LONGEST_ID: usize = 40;

/// The first `N` targets, in the table's order.
struct Targets<const N: usize> {
    params: [Param; N],
    /// Each id's bytes and its length.
    ids: [([u8; LONGEST_ID], usize); N],
    /// The number of all targets, which may exceed `N`.
    count: usize,
}

const COUNT: usize = targets::<0>().count;
const TARGETS: &Targets<COUNT> = &targets();

const TARGET_IDS: [&str; COUNT + 1] = {
    let (mut ids, mut i) = (["none"; COUNT + 1], 0);
    while i < COUNT {
        let (bytes, length) = &TARGETS.ids[i];
        let Ok(id) = str::from_utf8(bytes.split_at(*length).0) else { panic!("ids are text") };
        i += 1;
        ids[i] = id;
    }
    ids
};

const fn targets<const N: usize>() -> Targets<N> {
    let mut found = Targets { params: [Param::at(0); N], ids: [([0; LONGEST_ID], 0); N], count: 0 };
    let (mut index, mut listed) = (0, 0);
    while listed < LISTED.len() {
        let (section, mut i) = (&LISTED[listed], 0);
        while i < section.copies * section.rows.len() {
            let row = &section.rows[i % section.rows.len()];
            if row.is_target && matches!(section.scope, Scope::Sound) {
                if found.count < N {
                    found.params[found.count] = Param::at(index);
                    found.ids[found.count] = id(section, i / section.rows.len(), row.key);
                }
                found.count += 1;
            }
            (index, i) = (index + 1, i + 1);
        }
        listed += 1;
    }
    found
}

const fn id(section: &Section, copy: usize, key: &str) -> ([u8; LONGEST_ID], usize) {
    let (prefix, mut number) = (section.prefix, copy / section.members);
    let (mut bytes, mut i) = ([0; LONGEST_ID], 0);
    while i < prefix.len() + key.len() {
        let byte = if i < prefix.len() { prefix.as_bytes()[i] } else { key.as_bytes()[i - prefix.len()] };
        bytes[i] = byte;
        if byte == b'#' {
            assert!(number < 9, "a target's numbers have one digit");
            (bytes[i], number) = (b'1' + number as u8, copy % section.members);
        }
        i += 1;
    }
    (bytes, i)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_is_chosen_by_its_id() {
        for param in Param::all() {
            let value = param.as_target();
            assert_eq!(
                value.is_some(),
                param.row().is_target && param.section().scope == Scope::Sound,
                "{param}"
            );
            if let Some(value) = value {
                assert_eq!(Param::from_target(value), Some(param));
                assert_eq!(TARGET_IDS[value as usize], param.to_string());
            }
        }
    }
}
