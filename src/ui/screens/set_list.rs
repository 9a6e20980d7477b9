//! The open set list: go through it, and build it from whatever is playing. Every change is saved at once.

use super::{Place, Screen, Subject};
use crate::sound::{SetList, Shelf, Step};
use crate::synth::Loaded;
use crate::ui::controls::{Column, Controls, Gauge, Key};
use crate::ui::desk::{Editor, View};
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::turn::Turn;
use anyhow::{Context, Result};

#[derive(Default)]
pub struct SetLists {
    /// What the player came with, and the first step that opening a list put in its place.
    displaced: Option<(Loaded, Loaded)>,
}

impl SetLists {
    /// What the player came with, unless they have gone on from that first step or edited it.
    fn take_displaced(&mut self, editor: &Editor) -> Option<Loaded> {
        self.displaced.take().filter(|(_, first)| first == editor.rack.own()).map(|(own, _)| own)
    }

    fn bring_back(&mut self, editor: &mut Editor) -> Result<()> {
        self.take_displaced(editor).map_or(Ok(()), |own| editor.rack.put_back(own))
    }

    /// A list that cannot be read is reported and passed over.
    fn choose(&mut self, turn: Turn, editor: &mut Editor) -> Result<()> {
        let (names, at) = lists(editor.view());
        let mut to = turn.through(at, names.len());
        while to != at && to < names.len() {
            if to == 0 {
                editor.rack.close_set_list();
                break;
            }
            match editor.rack.library().set_list(&names[to]) {
                Ok(list) => return self.open(list, editor),
                Err(error) => editor.desk.warn(format!("{error:#}")),
            }
            to = if to > at { to + 1 } else { to - 1 };
        }
        Ok(())
    }

    /// Loads the first step. Turning through several lists is one step of undo.
    fn open(&mut self, list: SetList, editor: &mut Editor) -> Result<()> {
        let is_empty = list.steps.is_empty();
        editor.rack.follow_set_list(list, 0);
        if is_empty {
            return self.bring_back(editor);
        }
        let own = self.take_displaced(editor).unwrap_or_else(|| {
            editor.checkpoint();
            editor.rack.own().clone()
        });
        let loaded = editor.rack.go_to_step(0);
        self.displaced = Some((own, editor.rack.own().clone()));
        loaded
    }
}

/// The lists' names, and which is open. The first stands for none.
fn lists(view: View) -> (Vec<String>, usize) {
    let names = view.rack.library().entries(Shelf::SetLists).iter().map(|entry| entry.name.clone());
    let names: Vec<String> = ["None".into()].into_iter().chain(names).collect();
    let at = view.rack.set_list().and_then(|(list, _)| names.iter().rposition(|name| *name == list.name));
    (names, at.unwrap_or(0))
}

fn store(list: SetList, step: usize, editor: &mut Editor) -> Result<()> {
    editor.rack.library_mut().save_set_list(&list)?;
    editor.rack.follow_set_list(list, step);
    Ok(())
}

/// What is playing, as the library knows it.
fn playing(view: View) -> Result<Step> {
    let performance = view.rack.performance();
    let (shelf, name) = match view.sound() {
        Some(sound) if performance.sound_count() == 1 => (Shelf::Sounds, &sound.name),
        _ => (Shelf::Performances, &performance.name),
    };
    view.rack.library().find(shelf, name).context("Save it first, with Shift + Browse")?;
    Ok(Step { shelf, name: name.clone() })
}

impl Screen for SetLists {
    fn controls(&self, view: View) -> Controls {
        let ((names, at), open) = (lists(view), view.rack.set_list());
        let (length, step) = open.map_or((0, 0), |(list, step)| (list.steps.len(), step));
        let mover = Column { is_idle: length < 2, ..Column::new("Move", "Up/down", Gauge::None) };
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
            .map(|(label, is_available)| Some(Key::new(label).available(is_available))),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        match view.rack.set_list() {
            None => list::empty(canvas, "No set list is open", "Turn List, or press New list"),
            Some((list, _)) if list.steps.is_empty() => {
                list::empty(canvas, "No steps yet", "Add step puts what is playing here")
            }
            Some((list, now)) => list::choose(canvas, list.steps.len(), Some(now), KNOBS[2], |index| {
                let Step { shelf, name } = &list.steps[index];
                let is_faulty = view.rack.library().find(*shelf, name).is_none();
                let detail = [(is_faulty, "Missing"), (index == now, "Now"), (index == now + 1, "Next")];
                let detail = detail.iter().find(|(applies, _)| *applies).map_or("", |(_, word)| word);
                Line { lead: (index + 1).to_string(), is_faulty, ..Line::new(name, detail) }
            }),
        }
    }

    fn turn(&mut self, encoder: usize, turn: Turn, editor: &mut Editor) -> Result<()> {
        let open = editor
            .rack
            .set_list()
            .map(|(list, step)| (list.clone(), step, turn.through(step, list.steps.len())));
        match (encoder, open) {
            (0, _) => self.choose(turn, editor)?,
            (2, Some((list, _, to))) if !list.steps.is_empty() => {
                editor.checkpoint();
                editor.rack.go_to_step(to)?;
            }
            (3, Some((mut list, from, to))) if to != from => {
                let step = list.steps.remove(from);
                list.steps.insert(to, step);
                store(list, to, editor)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, editor: &mut Editor) -> Result<()> {
        match (encoder, editor.rack.set_list().map(|(list, step)| (list.clone(), step))) {
            (0, _) => editor.desk.going_to = Some(Place::Naming(Subject::SetList)),
            (2, Some((mut list, step))) => {
                // Whoever opens a list to add to it means the sound that they came with.
                self.bring_back(editor)?;
                let after = (step + 1).min(list.steps.len());
                list.steps.insert(after, playing(editor.view())?);
                store(list, after, editor)?;
            }
            (3, Some((mut list, step))) if step < list.steps.len() => {
                list.steps.remove(step);
                let step = step.min(list.steps.len().saturating_sub(1));
                store(list, step, editor)?;
            }
            (1, Some((SetList { name, .. }, _))) => {
                editor.desk.ask(
                    format!("Delete the set list “{name}”? Its sounds stay."),
                    "Delete",
                    move |editor| {
                        editor.rack.library_mut().delete(Shelf::SetLists, &name)?;
                        editor.rack.close_set_list();
                        Ok(())
                    },
                );
            }
            _ => {}
        }
        Ok(())
    }
}
