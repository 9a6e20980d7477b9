//! Which parameters have no effect as a sound is set now. The screen dims them, and they can still be edited.

use crate::param::{Kind, Lfo, LfoShape, LfoSteps, Osc, OscKind, Param, Reverb, ReverbKind, Route, Values};
use std::collections::HashMap;
use std::sync::LazyLock;

/// For each parameter, the one that switches its whole module off at 0: `filter1.kind`, `chorus.mix`, `sub.level`.
static SWITCHES: LazyLock<Vec<Option<Param>>> = LazyLock::new(|| {
    let by_id: HashMap<String, Param> = Param::all().map(|param| (param.to_string(), param)).collect();
    let switch = |param: Param| {
        let id = param.to_string();
        let (module, _) = id.split_once('.')?;
        let switch = ["kind", "mix", "level"].iter().find_map(|key| by_id.get(&format!("{module}.{key}")))?;
        let is_off_at_zero = match switch.row().kind {
            Kind::Choice(names) => names[0] == "off",
            _ => switch.row().range().0 == 0.0 && switch.default() == 0.0,
        };
        (is_off_at_zero && *switch != param).then_some(*switch)
    };
    Param::all().map(switch).collect()
});

pub fn is_switched_off(param: Param, values: &Values) -> bool {
    SWITCHES[param.index()]
        .is_some_and(|switch| values[switch] == 0.0 && routes_to(switch, values).next().is_none())
}

pub fn is_idle(param: Param, values: &Values) -> bool {
    let (title, copy) = (param.section().title, param.copy());
    let lacks_steps = || values.choice::<LfoShape>(Lfo::Shape.of(copy)) != LfoShape::Steps;
    match (title, param.row().key) {
        ("LFO", "rate") => values.is_on(Lfo::Sync.of(copy)),
        ("LFO", "division") => !values.is_on(Lfo::Sync.of(copy)),
        ("Recording" | "Partials", _) => values.choice::<OscKind>(Osc::Kind.of(copy)) != OscKind::Spectral,
        ("Convolution", _) => values.choice::<ReverbKind>(Reverb::Kind) != ReverbKind::Convolution,
        ("Input", _) => false,
        ("LFO", "steps") => lacks_steps(),
        _ if title == LfoSteps::SECTION.title => lacks_steps(),
        _ => is_switched_off(param, values),
    }
}

/// The routes that move a parameter.
pub fn routes_to(param: Param, values: &Values) -> impl Iterator<Item = usize> {
    let target = param.as_target();
    (0..Route::SECTION.copies).filter(move |&route| {
        Some(values[Route::Target.of(route)]) == target
            && values[Route::Source.of(route)] != 0.0
            && values[Route::Depth.of(route)] != 0.0
    })
}
