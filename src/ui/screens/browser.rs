//! The library's sounds or performances. Turning loads at once, so the player listens while choosing; Home goes
//! back to what was playing, edits and all.

use super::{Place, Screen};
use crate::sound::{Entry, Performance, Shelf};
use crate::synth::{Loaded, PARTS};
use crate::ui::controls::{Column, Controls, Gauge, Key};
use crate::ui::desk::{Editor, View};
use crate::ui::history::restore;
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::readout::in_words;
use crate::ui::turn::Turn;
use anyhow::{Result, ensure};

#[derive(Clone, PartialEq)]
enum Filter {
    All,
    Favourites,
    Own,
    Category(String),
}

pub struct Browser {
    shelf: Shelf,
    filter: Filter,
    /// The name under the cursor.
    chosen: String,
    /// What was loaded before the first turn.
    before: Option<Loaded>,
}

impl Browser {
    pub fn open(shelf: Shelf, view: View) -> Self {
        let loaded = match view.sound() {
            Some(sound) if shelf == Shelf::Sounds => &sound.name,
            _ => &view.rack.performance().name,
        };
        Self { shelf, filter: Filter::All, chosen: loaded.clone(), before: None }
    }

    fn filters(&self, view: View) -> (Vec<Filter>, usize) {
        let categories = view.rack.library().categories(self.shelf).into_iter().map(Filter::Category);
        let filters: Vec<_> =
            [Filter::All, Filter::Favourites, Filter::Own].into_iter().chain(categories).collect();
        let at = filters.iter().position(|filter| *filter == self.filter).unwrap_or(0);
        (filters, at)
    }

    /// Those that pass the filter, and the cursor's place if it is among them.
    fn entries<'a>(&self, view: View<'a>) -> (Vec<&'a Entry>, Option<usize>) {
        let passes = |entry: &&Entry| match &self.filter {
            Filter::All => true,
            Filter::Favourites => entry.is_favourite,
            Filter::Own => !entry.is_factory(),
            Filter::Category(category) => entry.category.eq_ignore_ascii_case(category),
        };
        let entries: Vec<_> = view.rack.library().entries(self.shelf).iter().filter(passes).collect();
        let at = entries.iter().position(|entry| entry.name == self.chosen);
        (entries, at)
    }

    fn entry(&self, view: View) -> Option<Entry> {
        let (entries, at) = self.entries(view);
        Some(entries[at?].clone())
    }

    /// A sound goes into the edited part, unless it is to play alone.
    fn load(&mut self, is_alone: bool, editor: &mut Editor) -> Result<()> {
        if self.before.is_none() {
            editor.checkpoint();
            self.before = Some(editor.rack.own().clone());
        }
        if self.shelf == Shelf::Sounds && !is_alone {
            return editor.rack.load_sound(editor.desk.part, editor.rack.library().sound(&self.chosen)?);
        }
        editor.rack.recall(self.shelf, &self.chosen)?;
        editor.desk.part = editor.rack.performance().first_part();
        Ok(())
    }
}

impl Screen for Browser {
    fn controls(&self, view: View) -> Controls {
        let ((filters, filter), (entries, at), entry) =
            (self.filters(view), self.entries(view), self.entry(view));
        let shown = match &self.filter {
            Filter::All => "All".into(),
            Filter::Favourites => "Starred".into(),
            Filter::Own => "Mine".into(),
            Filter::Category(category) => in_words(category),
        };
        let mut counter = Column::counter("Choose", at.unwrap_or(0), entries.len());
        if at.is_none() {
            counter.readout = format!("–/{}", entries.len()).into();
        }
        let (is_chosen, is_of_sounds) = (entry.is_some(), self.shelf == Shelf::Sounds);
        let has_layers = view.rack.performance().sound_count() > 1;
        let part =
            Column::new("Into part", (view.desk.part + 1).to_string(), Gauge::List(view.desk.part, PARTS));
        Controls {
            columns: [
                Some(Column::new("Show", shown, Gauge::List(filter, filters.len()))),
                Some(counter),
                None,
                is_of_sounds.then_some(part),
            ],
            keys: [
                Some(
                    Key::new("Star")
                        .available(is_chosen)
                        .lit(entry.as_ref().is_some_and(|entry| entry.is_favourite)),
                ),
                Some(Key::new("Load").available(is_chosen)),
                // Not on the switch that confirms, so that a double press deletes nothing.
                Some(Key::new("Delete").available(entry.is_some_and(|entry| !entry.is_factory()))),
                is_of_sounds.then(|| Key::new("Alone").available(is_chosen && has_layers)),
            ],
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let (entries, at) = self.entries(view);
        if entries.is_empty() {
            let remedy = if self.filter == Filter::Favourites {
                "Star marks a favourite"
            } else {
                "Shift + Browse saves"
            };
            return list::empty(canvas, "Nothing here yet", remedy);
        }
        list::choose(canvas, entries.len(), at, KNOBS[1], |index| {
            let entry = entries[index];
            let detail =
                if entry.problem.is_some() { "Unreadable".into() } else { in_words(&entry.category) };
            let (lead, is_starred, is_faulty) =
                (entry.program.to_string(), entry.is_favourite, entry.problem.is_some());
            Line { lead, is_starred, is_faulty, ..Line::new(&entry.name, detail) }
        });
    }

    fn turn(&mut self, encoder: usize, turn: Turn, editor: &mut Editor) -> Result<()> {
        if encoder == 0 {
            let (filters, at) = self.filters(editor.view());
            self.filter = filters[turn.through(at, filters.len())].clone();
        } else if encoder == 3 && self.shelf == Shelf::Sounds {
            editor.desk.part = turn.through(editor.desk.part, PARTS);
            self.chosen = editor.view().sound().map_or_else(String::new, |sound| sound.name.clone());
        } else if let (1, (entries, at)) = (encoder, self.entries(editor.view())) {
            let next = at.map_or(0, |at| turn.through(at, entries.len()));
            if let Some(entry) = entries.get(next).filter(|_| Some(next) != at) {
                self.chosen = entry.name.clone();
                self.load(false, editor)?;
            }
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, editor: &mut Editor) -> Result<()> {
        let Some(Entry { shelf, name, is_favourite, .. }) = self.entry(editor.view()) else { return Ok(()) };
        match encoder {
            0 => editor.rack.library_mut().set_favourite(shelf, &name, !is_favourite)?,
            1 | 3 => {
                // With no turn before it, this brings back the sound as it was saved.
                self.load(encoder == 3, editor)?;
                editor.desk.going_to = Some(Place::Home);
            }
            _ => {
                ensure!(
                    self.entry(editor.view()).is_some_and(|entry| !entry.is_factory()),
                    "The factory's cannot be deleted"
                );
                editor.desk.ask(format!("Delete “{name}” for good?"), "Delete", move |editor| {
                    editor.rack.library_mut().delete(shelf, &name)?;
                    editor.desk.say(format!("Deleted {name}"));
                    Ok(())
                });
            }
        }
        Ok(())
    }

    fn set_aside(&self) -> Option<&Performance> {
        self.before.as_ref().map(|before| &before.performance)
    }

    fn cancel(&mut self, editor: &mut Editor) -> Result<()> {
        self.before.take().map_or(Ok(()), |before| restore(editor.rack, before))
    }
}
