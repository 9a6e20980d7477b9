//! Spelling a name with two encoders, to save under it or to give it to a macro or a set list.

use super::{Place, Screen};
use crate::dsp::random::hash;
use crate::editor::{EditorEvent, LibraryRequest, Operation, Selection};
use crate::param::Param;
use crate::sound::{CATEGORIES, Collection, Item, SetList, Sound};
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::paint::theme::{BACKGROUND, DIM, KNOBS, PICTURE, RAISED};
use crate::ui::paint::{Canvas, Rect, Style};
use crate::ui::readout::in_words;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Result, ensure};

const LONGEST: usize = 40;
/// The order of the Letter encoder. Both alphabets begin at the space: capitals to its right, small letters to its left.
const LETTERS: &str = "#+&'.-9876543210zyxwvutsrqponmlkjihgfedcba ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const QUALITIES: [&str; 16] = [
    "Amber", "Slow", "Glass", "Velvet", "Iron", "Hollow", "Polar", "Copper", "Distant", "Paper", "Solar",
    "Quiet", "Marble", "Wild", "Silver", "Deep",
];
const THINGS: [&str; 16] = [
    "Tide", "Field", "Engine", "Bloom", "Harbour", "Signal", "Garden", "Orbit", "River", "Lantern", "Canyon",
    "Flock", "Ember", "Spire", "Rain", "Drift",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The edited sound, or the whole performance.
    Save,
    Text(Param),
    SetList,
}

pub struct Naming {
    subject: Subject,
    collection: Collection,
    name: Vec<char>,
    /// One past the end is a space that becomes a letter when it is turned.
    cursor: usize,
    categories: Vec<String>,
    category: usize,
    /// The name and the category as they were offered.
    proposed: (Vec<char>, usize),
    came_from: Place,
    /// What was loaded when the screen opened. That is what is saved, even after a program change.
    selection: Selection,
    /// The name and category of that selection's sound, if it has one, and of its performance.
    sound_title: Option<(String, String)>,
    performance_title: (String, String),
    /// Whether Save has been pressed.
    is_saving: bool,
}

fn suggestion(view: View) -> String {
    let random = hash(view.state.now.as_millis() as u32) as usize;
    format!("{} {}", QUALITIES[random % QUALITIES.len()], THINGS[(random >> 8) % THINGS.len()])
}

impl Naming {
    pub fn open(subject: Subject, came_from: Place, view: View) -> Self {
        let is_arranging = view.sound().is_none()
            || !view.editor.performance().loops.is_empty()
            || came_from.is_of_a_part()
            || came_from == Place::Collection(Collection::Performances);
        let collection = match subject {
            Subject::SetList => Collection::SetLists,
            _ if is_arranging => Collection::Performances,
            _ => Collection::Sounds,
        };
        let categories = CATEGORIES.map(String::from).into();
        let selection = view.editor.selection(view.state.part);
        let performance = view.editor.performance();
        let mut naming = Self {
            subject,
            collection,
            name: Vec::new(),
            cursor: 0,
            categories,
            category: 0,
            proposed: Default::default(),
            came_from,
            selection,
            sound_title: view.sound().map(|sound| (sound.name.clone(), sound.category.clone())),
            performance_title: (performance.name.clone(), performance.category.clone()),
            is_saving: false,
        };
        naming.propose_unchosen(view);
        naming
    }

    /// Offers a name and a category, and keeps either that the player has changed since the last offer.
    fn propose_unchosen(&mut self, view: View) {
        let spelt = (self.name != self.proposed.0).then(|| (self.name.clone(), self.cursor));
        let category = (self.category != self.proposed.1).then_some(self.category);
        self.propose(view);
        match spelt {
            Some(spelt) => (self.name, self.cursor) = spelt,
            None => self.proposed.0.clone_from(&self.name),
        }
        match category {
            Some(category) => self.category = category,
            None => self.proposed.1 = self.category,
        }
    }

    /// Offers a name: the player's own item keeps its name, a factory item's gets a number, and `init` gets a new one.
    fn propose(&mut self, view: View) {
        let library = view.editor.library();
        let (name, category) = &match (self.subject, &self.sound_title) {
            (Subject::Text(param), _) => return self.spell(view.patch(param).text(param)),
            (Subject::SetList, _) => return self.spell(&library.free_name(self.collection, "Set")),
            (_, Some(title)) if self.collection == Collection::Sounds => title.clone(),
            _ => self.performance_title.clone(),
        };
        let is_new = name.is_empty() || *name == Sound::default().name;
        if !is_new && !category.is_empty() && !self.categories.contains(category) {
            self.categories.push(category.clone());
        }
        self.category = self.categories.iter().position(|known| known == category).unwrap_or(0);
        match library.find(self.collection, name) {
            _ if is_new => self.spell(&library.free_name(self.collection, &suggestion(view))),
            Some(entry) if entry.is_factory() => self.spell(&library.free_name(self.collection, name)),
            _ => self.spell(name),
        }
    }

    fn spell(&mut self, name: &str) {
        (self.name, self.cursor) = (name.chars().collect(), 0);
    }

    fn letter(&self) -> char {
        self.name.get(self.cursor).copied().unwrap_or(' ')
    }

    /// A letter that is not in the alphabet counts as the space.
    fn place_in_alphabet(&self) -> usize {
        LETTERS.find(self.letter()).or(LETTERS.find(' ')).unwrap_or(0)
    }

    fn finish(&mut self, context: &mut UiContext) -> Result<()> {
        let name = String::from_iter(&self.name).trim().to_owned();
        if let Subject::Text(param) = self.subject {
            context.state.going_to = Some(self.came_from.clone());
            return context.set_text(param, &name);
        }
        ensure!(!name.is_empty(), "It needs a name");
        let (collection, category) = (self.collection, self.categories[self.category].clone());
        let existing = context.editor.library().find(collection, &name).map(|entry| entry.is_factory());
        ensure!(existing != Some(true), "“{name}” is the factory's: choose another name");
        let users = context.view().set_list_warning(collection, &name);
        let question = format!("Replace the saved “{name}”?{users}");
        let selection = self.selection;
        let save = move |context: &mut UiContext| match collection {
            Collection::SetLists => context
                .editor
                .request(LibraryRequest::Save(Item::SetList(SetList { name, steps: Vec::new() }), None)),
            _ => context.editor.save(collection, selection, &name, &category),
        };
        self.is_saving = true;
        if existing.is_none() {
            return save(context);
        }
        context.state.ask(question, "Replace", save);
        Ok(())
    }
}

impl Screen for Naming {
    fn controls(&self, _: View) -> Controls {
        let is_saving = self.subject == Subject::Save;
        let letter = if self.letter() == ' ' { "Space".into() } else { self.letter().to_string() };
        let (what, which) =
            if self.collection == Collection::Sounds { ("Sound", 0) } else { ("All parts", 1) };
        let category = Gauge::List(self.category, self.categories.len());
        Controls {
            columns: [
                Some(Column::new(
                    "Cursor",
                    (self.cursor + 1).to_string(),
                    Gauge::List(self.cursor, self.name.len() + 1),
                )),
                Some(Column::new("Letter", letter, Gauge::List(self.place_in_alphabet(), LETTERS.len()))),
                is_saving
                    .then(|| Column::new("Category", in_words(&self.categories[self.category]), category)),
                is_saving.then(|| Column::new("Save", what, Gauge::List(which, 2))),
            ],
            keys: [
                SoftKey::new("Erase"),
                SoftKey::new("Next"),
                SoftKey::new("Suggest"),
                SoftKey::new("Save").lit(true),
            ]
            .map(Some),
        }
    }

    fn draw(&self, canvas: &mut Canvas, _: View) {
        let field = Rect::new(8.0, PICTURE.y + 10.0, PICTURE.width - 16.0, 50.0);
        canvas.rounded(field, 6.0, RAISED);
        let letters: Vec<String> = self.name.iter().chain([&' ']).map(char::to_string).collect();
        let width = |letter: &String| Style::TITLE.width(letter).max(10.0).round();
        // A long name slides, to keep the cursor in view.
        let reach: f32 = letters[..=self.cursor].iter().map(width).sum();
        let (mut x, canvas_within) = (
            field.x + 8.0 - (reach + 40.0 - field.width).max(0.0),
            &mut canvas.within(field.inset(4.0, 0.0)),
        );
        for (index, letter) in letters.iter().enumerate() {
            let style = if index == self.cursor { Style::TITLE.colour(KNOBS[1]) } else { Style::TITLE };
            canvas_within.text(letter, (x + width(letter) / 2.0, field.y + 34.0), style.centred());
            if index == self.cursor {
                canvas_within.fill(Rect::new(x, field.y + 42.0, width(letter), 3.0), KNOBS[0]);
            }
            x += width(letter);
        }
        let (at, (middle, baseline)) =
            (self.place_in_alphabet(), (PICTURE.centre().0, field.bottom() + 32.0));
        canvas.rounded(Rect::new(middle - 11.0, baseline - 18.0, 22.0, 25.0), 5.0, KNOBS[1]);
        for (index, letter) in LETTERS.char_indices().filter(|(index, _)| index.abs_diff(at) < 8) {
            let colour =
                if index == at { BACKGROUND } else { DIM.faded(1.1 - index.abs_diff(at) as f32 / 10.0) };
            canvas.text(
                &letter.to_string(),
                (middle + 20.0 * (index as f32 - at as f32), baseline),
                Style::BODY.colour(colour).centred(),
            );
        }
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        match (encoder, self.subject) {
            (0, _) => self.cursor = turn.through(self.cursor, self.name.len() + 1),
            (1, _) if self.cursor < LONGEST.max(self.name.len()) => {
                let letter =
                    char::from(LETTERS.as_bytes()[turn.through(self.place_in_alphabet(), LETTERS.len())]);
                self.name.splice(self.cursor..self.name.len().min(self.cursor + 1), [letter]);
            }
            (2, Subject::Save) => self.category = turn.through(self.category, self.categories.len()),
            (3, Subject::Save) => {
                let collection = if turn.detents < 0 && self.sound_title.is_some() {
                    Collection::Sounds
                } else {
                    Collection::Performances
                };
                if std::mem::replace(&mut self.collection, collection) != collection {
                    self.propose_unchosen(context.view());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        match encoder {
            0 if !self.name.is_empty() => {
                self.name.remove(self.cursor.min(self.name.len() - 1));
                self.cursor = self.cursor.min(self.name.len());
            }
            0 => {}
            1 => self.step(1, context)?,
            2 => {
                self.spell(&context.editor.library().free_name(self.collection, &suggestion(context.view())))
            }
            _ => self.finish(context)?,
        }
        Ok(())
    }

    /// The screen stays until the save is done, so that a failure does not cost the name that was spelt.
    fn on_event(&mut self, event: &EditorEvent, context: &mut UiContext) -> Result<()> {
        let EditorEvent::Saved(collection, name) = event else { return Ok(()) };
        if !self.is_saving || *collection != self.collection {
            return Ok(());
        }
        if *collection == Collection::SetLists {
            context.state.going_to = Some(Place::Collection(*collection));
            return context.editor.apply(Operation::Recall(*collection, name.into()));
        }
        context.state.going_to = Some(Place::Home);
        Ok(())
    }

    fn name(&self) -> Option<String> {
        Some(String::from_iter(&self.name))
    }

    fn type_name(&mut self, name: &str) {
        self.name = name.chars().filter(|letter| !letter.is_control()).take(LONGEST).collect();
        self.cursor = self.name.len();
    }

    /// Going on past the end adds a space.
    fn step(&mut self, side: i32, _: &mut UiContext) -> Result<()> {
        if side > 0 && self.cursor == self.name.len() && self.name.len() < LONGEST {
            self.name.push(' ');
        }
        self.cursor = self.cursor.saturating_add_signed(side as isize).min(self.name.len());
        Ok(())
    }
}
