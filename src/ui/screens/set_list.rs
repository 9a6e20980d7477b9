//! The open set list: go through it, and build it from whatever is playing. Every change is saved at once,
//! and can be undone. Working on it keeps a sound that was being previewed in the other lists.

use super::{Place, Screen, Subject};
use crate::editor::{LibraryRequest, Operation};
use crate::param::FileKind;
use crate::sound::{Collection, SetList, Step};
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Context, Result, ensure};

const SAVE_PARTS_FIRST: &str = "Save All parts first, with Shift + Browse";

pub struct SetLists;

/// A list that cannot be read is reported and passed over.
fn choose(turn: Turn, context: &mut UiContext) -> Result<()> {
    let (names, at) = lists(context.view());
    let mut to = turn.through(at, names.len());
    while to != at && to < names.len() {
        match (to > 0).then(|| context.editor.storage().set_list(&names[to])).transpose() {
            Ok(list) => return context.editor.apply(Operation::ChooseSetList(list)),
            Err(error) => context.state.warn(format!("{error:#}")),
        }
        to = if to > at { to + 1 } else { to - 1 };
    }
    Ok(())
}

/// The lists' names, and which is open. The first stands for none.
fn lists(view: View) -> (Vec<String>, usize) {
    let names = view.editor.library().entries(Collection::SetLists).iter().map(|entry| entry.name.clone());
    let names: Vec<String> = ["None".into()].into_iter().chain(names).collect();
    let at = view.editor.set_list().and_then(|(list, _)| names.iter().rposition(|name| *name == list.name));
    (names, at.unwrap_or(0))
}

/// The step that names what is playing, and whether the library has it exactly as it plays.
fn playing(view: View) -> Result<(Step, bool)> {
    let (performance, library) = (view.editor.performance(), view.editor.library());
    let name = performance.title().to_owned();
    if !performance.name.is_empty() {
        let saved = library.stored_performance(&name).context(SAVE_PARTS_FIRST)?;
        return Ok((Step::of(Collection::Performances, &name), saved == *performance));
    }
    ensure!(performance.sound_count() == 1 && !view.editor.is_performance_edited(), SAVE_PARTS_FIRST);
    let saved = library.stored_sound(&name).context("Save it first, with Shift + Browse")?;
    let is_saved = Some(&saved) == view.editor.sound(performance.first_part());
    Ok((Step::of(Collection::Sounds, &name), is_saved))
}

/// A step holds only a name, so the player is asked if it would play something other than what is heard.
fn add_playing(context: &mut UiContext) -> Result<()> {
    // Straight after opening a list, the step to add is the sound that was playing before that.
    context.editor.apply(Operation::BringBackSounds)?;
    let (step, is_saved) = playing(context.view())?;
    if is_saved {
        return add(step, context);
    }
    let question = format!("“{}” has unsaved changes. Add it as it was saved, without them?", step.title());
    context.state.ask(question, "Add", move |context| add(step, context));
    Ok(())
}

/// The step loads what is playing too, if the library has that as it is.
pub(super) fn add_song(song: String, context: &mut UiContext) -> Result<()> {
    let item = playing(context.view()).ok().and_then(|(step, is_saved)| step.item.filter(|_| is_saved));
    let line = format!(
        "Added {song}, with {}",
        item.as_ref().map_or("whatever is loaded by then", |(_, name)| name)
    );
    add(Step { item, song: Some(song) }, context).map(|()| context.state.say(line))
}

/// After the current step.
fn add(step: Step, context: &mut UiContext) -> Result<()> {
    let (list, current) = context.editor.set_list().context("No set list is open")?;
    let (mut list, after) = (list.clone(), (current + 1).min(list.steps.len()));
    list.steps.insert(after, step);
    context.editor.apply(Operation::EditSetList(list, after))
}

impl Screen for SetLists {
    fn controls(&self, view: View) -> Controls {
        let ((names, at), open) = (lists(view), view.editor.set_list());
        let (length, step) = open.map_or((0, 0), |(list, step)| (list.steps.len(), step));
        let mover = Column { is_dimmed: length < 2, ..Column::new("Move", "Up/down", Gauge::None) };
        Controls {
            columns: [
                Some(Column::new("List", &names[at], Gauge::List(at, names.len()))),
                None,
                Some(Column::counter("Step", step, length)),
                Some(mover),
            ],
            keys: [
                ("New list", true),
                ("Delete list", open.is_some()),
                ("Add step", open.is_some()),
                ("Drop step", length > 0),
            ]
            .map(|(label, is_available)| Some(SoftKey::new(label).available(is_available))),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        match view.editor.set_list() {
            None => list::empty(canvas, "No set list is open", "Turn List, or press New list"),
            Some((list, _)) if list.steps.is_empty() => {
                list::empty(canvas, "No steps yet", "Add step puts what is playing here")
            }
            Some((list, now)) => list::choose(canvas, list.steps.len(), Some(now), KNOBS[2], |index| {
                let (step, library) = (&list.steps[index], view.editor.library());
                let is_faulty =
                    step.item.iter().any(|(collection, name)| library.find(*collection, name).is_none())
                        || step.song.iter().any(|song| library.locate(FileKind::Song, song).is_err());
                let detail = [(is_faulty, "Missing"), (index == now, "Now"), (index == now + 1, "Next")];
                let detail = detail.iter().find(|(applies, _)| *applies).map_or("", |(_, word)| word);
                Line { lead: (index + 1).to_string(), is_faulty, ..Line::new(step.title(), detail) }
            }),
        }
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        context.editor.apply(Operation::KeepPreview)?;
        let open = context
            .editor
            .set_list()
            .map(|(list, step)| (list.clone(), step, turn.through(step, list.steps.len())));
        match (encoder, open) {
            (0, _) => choose(turn, context)?,
            (2, Some((list, _, to))) if !list.steps.is_empty() => {
                context.editor.apply(Operation::GoToStep(to))?;
            }
            (3, Some((mut list, from, to))) if to != from => {
                let step = list.steps.remove(from);
                list.steps.insert(to, step);
                context.editor.apply(Operation::EditSetList(list, to))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        context.editor.apply(Operation::KeepPreview)?;
        match (encoder, context.editor.set_list().map(|(list, step)| (list.clone(), step))) {
            (0, _) => context.state.going_to = Some(Place::Naming(Subject::SetList)),
            (2, Some(_)) => add_playing(context)?,
            (3, Some((mut list, step))) if step < list.steps.len() => {
                list.steps.remove(step);
                context.editor.apply(Operation::EditSetList(list, step))?;
            }
            (1, Some((SetList { name, .. }, _))) => {
                context.state.ask(
                    format!("Delete the set list “{name}”? Its sounds stay."),
                    "Delete",
                    move |context| context.editor.request(LibraryRequest::Delete(Collection::SetLists, name)),
                );
            }
            _ => {}
        }
        Ok(())
    }
}
