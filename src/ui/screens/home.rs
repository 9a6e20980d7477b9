//! The home page: the name of what is loaded, and the macros. Each encoder chooses a chapter of its group, and opens it.

use super::{Place, Screen};
use crate::editor::Operation;
use crate::param::Macro;
use crate::sound::Collection;
use crate::ui::chapters::CHAPTERS;
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::paint::theme::{BACKGROUND, DIM, FAINT, KNOBS, MAIN_AREA, MARGIN, MODULATION, RAISED, TEXT};
use crate::ui::paint::{Canvas, Rect, Style};
use crate::ui::readout::macro_name;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use crate::ui::{ENCODERS, Pot, pictures};
use anyhow::Result;
use std::f32::consts::TAU;
use std::time::Duration;

/// How long a group's chapters stay in view after its encoder has stopped.
const MAP_TIME: Duration = Duration::from_millis(1500);
/// A macro's dial goes this many turns either side of the top.
const SWEEP: f32 = 0.39;

#[derive(Default)]
pub struct Home {
    /// The encoder that was last turned, and when.
    turned: Option<(usize, Duration)>,
    stepped: Option<Stepped>,
}

/// The last step through the library. If its sound cannot be loaded, the next step that way goes on from it.
struct Stepped {
    side: i32,
    chosen: String,
    /// The name of the sound that it left playing, once that is known.
    outcome: Option<String>,
}

fn sound_name(view: View<'_>) -> &str {
    view.sound().map_or("", |sound| &sound.name)
}

impl Screen for Home {
    fn controls(&self, view: View) -> Controls {
        let column = |encoder: usize| {
            let (chapters, chosen) = view.state.bookmarks.home_list(encoder, view);
            let label = ["Source", "Tone", "Motion", "Effects"][encoder];
            Some(Column::new(
                label,
                &CHAPTERS[*chapters.get(chosen)?].title,
                Gauge::List(chosen, chapters.len()),
            ))
        };
        let keys = Place::behind_shift()
            .map(|(label, _)| Some(SoftKey { needs_shift: true, ..SoftKey::new(label) }));
        Controls { columns: std::array::from_fn(column), keys }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        if let Some((encoder, _)) = self.turned.filter(|&(_, at)| view.state.now < at + MAP_TIME) {
            return draw_map(canvas, encoder, view);
        }
        let title = Rect { height: 48.0, ..MAIN_AREA };
        pictures::backdrop(canvas, title, &view.state.live);
        let next = view
            .editor
            .set_list()
            .map(|(list, step)| list.steps.get(step + 1).map_or("the end", |next| next.title()));
        let name = view.headline();
        let style = Style::TITLE.centred().fit(MAIN_AREA.width - 2.0 * MARGIN).shrink_to(20);
        let style = if view.editor.is_loading() { style.colour(DIM) } else { style };
        canvas.text(name, (title.centre().0, title.y + if next.is_some() { 28.0 } else { 35.0 }), style);
        if let Some(next) = next {
            canvas.text(
                &format!("Next: {next}"),
                (title.centre().0, title.y + 45.0),
                Style::SMALL.colour(DIM).centred().fit(300.0),
            );
        }
        let dials = Rect::new(0.0, title.bottom(), MAIN_AREA.width, MAIN_AREA.height - title.height - 2.0);
        (0..Pot::MACROS).for_each(|index| draw_macro(canvas, dials.cell(index, ENCODERS, 2), index, view));
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        let (chapters, chosen) = context.state.bookmarks.home_list(encoder, context.view());
        context.state.bookmarks.home[encoder] = Some(chapters[turn.through(chosen, chapters.len())]);
        self.turned = Some((encoder, context.state.now));
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let (chapters, chosen) = context.state.bookmarks.home_list(encoder, context.view());
        context.state.going_to = Some(Place::Chapter(chapters[chosen]));
        Ok(())
    }

    /// On stage the pots must not be left with an empty part, as after a program change from a split to one sound.
    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        if context.view().sound().is_none() {
            context.state.part = context.editor.performance().first_part();
        }
        if let Some(stepped) = self.stepped.as_mut().filter(|_| !context.editor.is_loading()) {
            stepped.outcome.get_or_insert_with(|| sound_name(context.view()).into());
        }
        Ok(())
    }

    /// Through the open set list, or else through the library.
    fn step(&mut self, side: i32, context: &mut UiContext) -> Result<()> {
        self.turned = None;
        if context.editor.set_list().is_some() {
            return context.editor.apply(Operation::Step(side));
        }
        let (playing, library) = (sound_name(context.view()), context.editor.library());
        let last = self
            .stepped
            .take()
            .filter(|last| last.side == side && last.outcome.as_ref().is_none_or(|name| name == playing));
        let from = last.as_ref().map_or(playing, |last| &last.chosen);
        let entries: Vec<_> =
            library.entries(Collection::Sounds).iter().filter(|entry| entry.problem.is_none()).collect();
        let at = entries.iter().position(|entry| entry.name == from);
        let next = at.map_or(0, |at| (at as i32 + side).rem_euclid(entries.len() as i32) as usize);
        self.stepped = Some(Stepped { side, chosen: entries[next].name.clone(), outcome: None });
        let sound = library.sound(&entries[next].name)?;
        context.load(sound)
    }
}

fn draw_macro(canvas: &mut Canvas, cell: Rect, index: usize, view: View) {
    let (patch, centre, radius) = (view.patch(Macro::Name), (cell.centre().0, cell.y + 14.0), 10.5);
    let angle = |share: f32| SWEEP * (2.0 * share - 1.0);
    let at = |share: f32, reach: f32| {
        (centre.0 + reach * (TAU * angle(share)).sin(), centre.1 - reach * (TAU * angle(share)).cos())
    };
    let value = patch.values[Macro::Value.of(index)];
    canvas.arc(centre, radius, -SWEEP..SWEEP, 3.0, FAINT);
    canvas.arc(centre, radius, -SWEEP..angle(value), 3.0, MODULATION);
    canvas.line(at(value, 2.0), at(value, radius - 3.5), 2.0, TEXT);
    let colour = if patch.text(Macro::Name.of(index)).is_empty() { DIM.faded(0.7) } else { TEXT.faded(0.85) };
    canvas.text(
        &macro_name(index, patch),
        (centre.0, cell.y + 37.0),
        Style::SMALL.colour(colour).centred().fit(cell.width - 4.0),
    );
}

/// Every listed chapter of an encoder's group at once.
fn draw_map(canvas: &mut Canvas, encoder: usize, view: View) {
    let (chapters, chosen) = view.state.bookmarks.home_list(encoder, view);
    let rows = chapters.len().div_ceil(ENCODERS).max(3);
    for (place, &chapter) in chapters.iter().enumerate() {
        let (area, chapter) =
            (MAIN_AREA.inset(2.0, 4.0).cell(place, ENCODERS, rows).inset(2.0, 2.0), &CHAPTERS[chapter]);
        let (ground, ink) = match place == chosen {
            true => (KNOBS[encoder], BACKGROUND),
            false if chapter.is_switched_off(view) => (RAISED, DIM.faded(0.8)),
            false => (FAINT, TEXT),
        };
        canvas.rounded(area, 5.0, ground);
        let (x, y) = area.centre();
        canvas.text(&chapter.title, (x, y + 5.0), Style::LABEL.colour(ink).centred().fit(area.width - 2.0));
    }
}
