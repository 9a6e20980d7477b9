//! Which parameters have no effect as a sound is set now. The screen dims them, and they can still be edited.

use crate::param::{
    Body, BodyKind, Kind, Lfo, LfoShape, LfoSteps, Osc, OscKind, Param, Reverb, ReverbKind, Route, Values,
};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Parameters that only some values of a choice use: how their ids begin, the choice's id, and how those values begin.
const ONLY_FOR: [(&str, &str, &[&str]); 13] = [
    ("filter#.drive", "filter#.kind", &["ladder"]),
    ("filter#.vowel", "filter#.kind", &["formant"]),
    ("filter#.damping", "filter#.kind", &["comb"]),
    ("filter.balance", "filter.routing", &["parallel"]),
    ("osc#.table", "osc#.kind", &["swarm"]),
    ("osc#.warp.", "osc#.kind", &["swarm"]),
    ("osc#.frame_size", "osc#.kind", &["swarm"]),
    ("osc#.other_frame_size", "osc#.kind", &["swarm"]),
    ("delay.time", "delay.sync", &["off"]),
    ("delay.division", "delay.sync", &["on"]),
    ("body.impulse", "body.kind", &["impulse"]),
    ("hall.", "reverb.kind", &["hall"]),
    ("reverb.impulse", "reverb.kind", &["convolution"]),
];

/// For each parameter, its rule in [`ONLY_FOR`].
static CHOICES: LazyLock<Vec<Option<Condition>>> = LazyLock::new(|| {
    let rule = |param: Param| {
        let (id, numbered) = (param.to_string(), |id: &str| id.replace('#', &(param.copy() + 1).to_string()));
        let (_, choice, users) = ONLY_FOR.iter().find(|(start, ..)| id.starts_with(&numbered(start)))?;
        Some((Param::named(&numbered(choice)).expect("the choice is in the table"), *users))
    };
    Param::all().map(rule).collect()
});

type Condition = (Param, &'static [&'static str]);

fn is_for_another_choice(param: Param, values: &Values) -> bool {
    CHOICES[param.index()].is_some_and(|(choice, users)| {
        let Kind::Choice(names) = choice.row().kind else { return false };
        !users.iter().any(|user| names[values[choice] as usize].starts_with(user))
    })
}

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
    let body = || values.choice::<BodyKind>(Body::Kind);
    match (title, param.row().key) {
        ("LFO", "rate") => values.is_on(Lfo::Sync.of(copy)),
        ("LFO", "division") => !values.is_on(Lfo::Sync.of(copy)),
        ("Recording" | "Partials", _) => values.choice::<OscKind>(Osc::Kind.of(copy)) != OscKind::Spectral,
        ("Convolution", _) => values.choice::<ReverbKind>(Reverb::Kind) != ReverbKind::Convolution,
        ("Input", _) => false,
        ("LFO", "steps") => lacks_steps(),
        ("Plate", "edge") => body() != BodyKind::Plate,
        ("Plate" | "Pickup", _) => !matches!(body(), BodyKind::Plate | BodyKind::Gong),
        ("Springs", _) => body() != BodyKind::Springs,
        ("Exciter", "swing") => !matches!(body(), BodyKind::Gong | BodyKind::Springs),
        _ if title == LfoSteps::SECTION.title => lacks_steps(),
        _ => is_switched_off(param, values) || is_for_another_choice(param, values),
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
