//! Modulation in one gesture: while Mod is held, each encoder sets how far the chosen source moves its parameter.

use super::controls::{Column, Gauge, Modulation};
use super::paint::theme::{DIM, MAIN_AREA, MODULATION, PICTURE, RAISED, RIBBON};
use super::paint::{Canvas, Rect, Style};
use super::readout::{Readout, source_name};
use super::state::{UiContext, View};
use super::turn::Turn;
use super::{Button, overlay};
use crate::midi::{Message, cc};
use crate::param::{Choice, Lfo, Param, Polarity, Route, ShapePoint, Source, Values};
use crate::synth::Outline;
use anyhow::{Context, Result};
use std::ops::RangeInclusive;

/// The buttons that step through one family of sources.
const FAMILIES: [(Button, &str, RangeInclusive<usize>); 3] = [
    (Button::Browse, "Envelopes", Source::Env1 as usize..=Source::Amp as usize),
    (Button::Part, "LFOs", Source::Lfo1 as usize..=Source::Lfo6 as usize),
    (Button::Arp, "Playing", Source::Velocity as usize..=Source::ALL.len() - 1),
];

/// The one of a numbered family, such as the LFOs, that is `index` after its first.
pub fn nth(first: Source, index: usize) -> Source {
    Source::ALL[first as usize + index]
}

fn source(view: View) -> Source {
    view.state.source.unwrap_or(Source::Lfo1)
}

/// The source that a button chooses while Mod is held.
pub fn picked_by(button: Button, view: View) -> Source {
    let family = FAMILIES.into_iter().find(|(own, ..)| *own == button);
    let (first, last) = family.map_or(1..=Source::ALL.len() - 1, |(.., range)| range).into_inner();
    Source::ALL[match (button, source(view) as usize) {
        (Button::Left, now) if now == first => last,
        (Button::Left, now) => now - 1,
        (_, now) if (first..last).contains(&now) => now + 1,
        _ => first,
    }]
}

/// The source that moving a controller chooses. Keys and pressure do not, as the other hand may be playing.
pub fn picked_by_midi(message: Message) -> Option<Source> {
    match message {
        Message::Control { number: cc::WHEEL, .. } => Some(Source::Wheel),
        Message::Control { number: cc::BREATH, .. } => Some(Source::Breath),
        Message::Control { number: cc::FOOT, .. } => Some(Source::Foot),
        Message::Control { number: cc::EXPRESSION, .. } => Some(Source::Expression),
        _ => None,
    }
}

fn route(source: Source, target: f32, values: &Values) -> Option<usize> {
    (0..Route::SECTION.copies).find(|&route| {
        values.choice::<Source>(Route::Source.of(route)) == source
            && values[Route::Target.of(route)] == target
    })
}

/// Makes the route if there is none, and frees it when its depth is turned back to nothing.
pub fn turn(param: Param, turn: Turn, context: &mut UiContext) -> Result<()> {
    let target = param.as_target().with_context(|| format!("{} cannot be modulated", param.row().label))?;
    let (source, values) = (source(context.view()), &context.view().patch(param).values);
    let existing = route(source, target, values);
    let slot = existing.or_else(|| route(Source::None, 0.0, values)).context("Every route is in use")?;
    let depth = Route::Depth.of(slot);
    let new_depth = turn.adjust(depth.row(), existing.map_or(0.0, |_| values[depth]));
    let is_freed = new_depth == 0.0 && values.choice::<Source>(Route::Scale.of(slot)) == Source::None;
    context.set(depth, new_depth)?;
    for (row, value) in [(Route::Source, source as usize as f32), (Route::Target, target)] {
        context.editor.set(context.state.part, row.of(slot), if is_freed { 0.0 } else { value });
    }
    Ok(())
}

/// How far all its routes can take a parameter, and where it is now.
pub fn reach(param: Param, view: View) -> Option<Modulation> {
    let (row, values) = (param.row(), &view.patch(param).values);
    values.routes_to(param).next()?;
    let rest = row.travel(values[param]);
    let (lowest, highest) = values.routes_to(param).fold((rest, rest), |(lowest, highest), route| {
        let depth = values[Route::Depth.of(route)];
        let back = if is_bipolar(values.choice(Route::Source.of(route)), values) { -depth } else { 0.0 };
        (lowest + depth.min(back), highest + depth.max(back))
    });
    let now = Some(row.travel(view.playing().values[param]).clamp(0.0, 1.0));
    Some(Modulation { lowest: lowest.max(0.0), highest: highest.min(1.0), now })
}

fn is_bipolar(source: Source, values: &Values) -> bool {
    match source.lfo() {
        Some(lfo) => values.choice::<Polarity>(Lfo::Polarity.of(lfo)) == Polarity::Bipolar,
        None => {
            matches!(source, Source::Key | Source::Random | Source::Alternate | Source::Bend)
                || source.shape().is_some_and(|shape| dips(Outline { values, shape }))
        }
    }
}

fn dips(outline: Outline) -> bool {
    (0..outline.points()).any(|point| outline.value(ShapePoint::Level, point) < 0.0)
}

/// Shows the depth in place of a parameter's value.
pub fn relabel(column: &mut Column, param: Option<Param>, view: View) {
    match param.and_then(Param::as_target) {
        Some(target) => {
            let values = &view.patch(Route::Depth).values;
            let depth =
                route(source(view), target, values).map_or(0.0, |route| values[Route::Depth.of(route)]);
            column.readout = Readout::number(Route::Depth.into(), depth);
        }
        None => (column.is_dimmed, column.gauge) = (true, Gauge::None),
    }
}

pub fn draw(canvas: &mut Canvas, view: View) {
    let (source, patch) = (source(view), view.patch(Route::Source));
    canvas.fill(MAIN_AREA, RAISED);
    canvas.text(
        "Turn a value to modulate it with",
        (160.0, RIBBON.y + 18.0),
        Style::SMALL.colour(DIM).centred(),
    );
    let (x, y) = (160.0, PICTURE.y + 32.0);
    canvas.text(
        &source_name(source, patch),
        (x, y),
        Style::TITLE.colour(MODULATION).centred().fit(240.0).shrink_to(20),
    );
    canvas.chevron((x - 140.0, y - 11.0), -7.0, DIM);
    canvas.chevron((x + 140.0, y - 11.0), 7.0, DIM);
    let level = 0.5 + 0.5 * view.playing().source(source);
    Gauge::Bar(0.5, level.clamp(0.0, 1.0)).draw(
        canvas,
        Rect::new(x - 60.0, y + 12.0, 120.0, 4.0),
        MODULATION,
    );
    let row = Rect::new(0.0, MAIN_AREA.bottom() - 48.0, MAIN_AREA.width, 44.0);
    let legends =
        FAMILIES.into_iter().map(|(button, family, _)| (button.name(), family)).chain([("pots", "Macros")]);
    for (place, (control, action)) in legends.enumerate() {
        overlay::legend(canvas, row.cell(place, 4, 1), control, action, true);
    }
}
