//! The library's sounds or performances. Turning previews at once, so the player listens while choosing; Home goes
//! back to what was playing, edits and all.

use super::{Place, Screen};
use crate::editor::{LibraryRequest, Operation};
use crate::sound::{Collection, Entry, Performance};
use crate::synth::PARTS;
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::list::{self, Line};
use crate::ui::narrowing::Narrowing;
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Result, ensure};

pub struct Browser {
    collection: Collection,
    narrowing: Narrowing,
    /// The name under the cursor.
    chosen: String,
}

impl Browser {
    pub fn open(collection: Collection, view: View) -> Self {
        let loaded = match view.sound() {
            Some(sound) if collection == Collection::Sounds => &sound.name,
            _ => &view.editor.performance().name,
        };
        Self { collection, narrowing: Narrowing::new(collection), chosen: loaded.clone() }
    }

    fn library<'a>(&self, view: View<'a>) -> &'a [Entry] {
        view.editor.library().entries(self.collection)
    }

    /// The entries that are listed, and the cursor's place if it is among them.
    fn entries<'a>(&self, view: View<'a>) -> (Vec<&'a Entry>, Option<usize>) {
        let entries = self.narrowing.apply(self.library(view));
        let at = entries.iter().position(|entry| entry.name == self.chosen);
        (entries, at)
    }

    fn entry(&self, view: View) -> Option<Entry> {
        let (entries, at) = self.entries(view);
        Some(entries[at?].clone())
    }

    /// A sound goes into the edited part, unless it is to play alone.
    fn preview(&self, is_alone: bool, context: &mut UiContext) -> Result<()> {
        let editor = &mut *context.editor;
        if self.collection == Collection::Sounds && !is_alone {
            return editor.apply(Operation::PreviewSound(
                context.state.part,
                editor.library().sound(&self.chosen)?.into(),
            ));
        }
        editor.apply(Operation::PreviewPerformance(
            editor.library().as_performance(self.collection, &self.chosen)?.into(),
        ))?;
        context.state.part = context.editor.performance().first_part();
        Ok(())
    }
}

impl Screen for Browser {
    fn controls(&self, view: View) -> Controls {
        let ((entries, at), [show, by]) = (self.entries(view), self.narrowing.columns(self.library(view)));
        let entry = at.map(|at| entries[at]);
        let mut counter = Column::counter("Choose", at.unwrap_or(0), entries.len());
        if at.is_none() {
            counter.readout = format!("–/{}", entries.len()).into();
        }
        let (is_chosen, is_of_sounds) = (entry.is_some(), self.collection == Collection::Sounds);
        let is_alone =
            view.sound().is_some_and(|sound| Performance::solo(sound.clone()) == *view.editor.performance());
        let part =
            Column::new("Into part", (view.state.part + 1).to_string(), Gauge::List(view.state.part, PARTS));
        Controls {
            columns: [Some(show), Some(counter), Some(by), is_of_sounds.then_some(part)],
            keys: [
                Some(
                    SoftKey::new("Star")
                        .available(is_chosen)
                        .lit(entry.is_some_and(|entry| entry.is_favourite)),
                ),
                Some(SoftKey::new("Load").available(is_chosen)),
                // Not on the switch that confirms, so that a double press deletes nothing.
                Some(SoftKey::new("Delete").available(entry.is_some_and(|entry| !entry.is_factory()))),
                is_of_sounds.then(|| SoftKey::new("Alone").available(is_chosen && !is_alone)),
            ],
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let (entries, at) = self.entries(view);
        let others = self.narrowing.others();
        let heading = (!others.is_empty()).then(|| format!("Only {}", others.join(", ")));
        if entries.is_empty() {
            let remedy =
                if self.narrowing.wants_stars() { "Star marks a favourite" } else { "Shift + Browse saves" };
            return list::empty(canvas, "Nothing here yet", heading.as_deref().unwrap_or(remedy));
        }
        list::choose_under(canvas, heading.as_deref(), entries.len(), at, KNOBS[1], |index| {
            let entry = entries[index];
            let detail =
                if entry.problem.is_some() { "Unreadable".into() } else { self.narrowing.detail(entry) };
            let (lead, is_starred, is_faulty) =
                (entry.program.to_string(), entry.is_favourite, entry.problem.is_some());
            Line { lead, is_starred, is_faulty, ..Line::new(&entry.name, detail) }
        });
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        if encoder == 0 {
            self.narrowing.turn_choice(turn, self.library(context.view()));
        } else if encoder == 2 {
            self.narrowing.turn_facet(turn);
        } else if encoder == 3 && self.collection == Collection::Sounds {
            context.state.part = turn.through(context.state.part, PARTS);
            self.chosen = context.view().sound().map_or_else(String::new, |sound| sound.name.clone());
        } else if let (1, (entries, at)) = (encoder, self.entries(context.view())) {
            let next = at.map_or(0, |at| turn.through(at, entries.len()));
            if let Some(entry) = entries.get(next).filter(|_| Some(next) != at) {
                self.chosen = entry.name.clone();
                self.preview(false, context)?;
            }
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let Some(Entry { collection, name, is_favourite, .. }) = self.entry(context.view()) else {
            return Ok(());
        };
        match encoder {
            0 => context.editor.request(LibraryRequest::SetFavourite(collection, name, !is_favourite))?,
            1 | 3 => {
                // With no turn before it, this brings back the sound as it was saved. Leaving keeps the preview.
                self.preview(encoder == 3, context)?;
                context.state.going_to = Some(Place::Home);
            }
            _ => {
                ensure!(
                    self.entry(context.view()).is_some_and(|entry| !entry.is_factory()),
                    "The factory's cannot be deleted"
                );
                let users = context.view().set_list_warning(collection, &name);
                context.state.ask(
                    format!("Move “{name}” to the trash?{users}"),
                    "Delete",
                    move |context| context.editor.request(LibraryRequest::Delete(collection, name)),
                );
            }
        }
        Ok(())
    }
}
