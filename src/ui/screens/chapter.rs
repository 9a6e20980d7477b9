//! The parameter pages. One screen serves every [`Chapter`].

use super::{Place, Screen, Subject};
use crate::editor::Operation;
use crate::param::{
    Action, Chord, Kind, Macro, Module, Notation, Param, Route, SectionId, Selector, Source, Spectral,
};
use crate::sound::Collection;
use crate::ui::chapters::{CHAPTERS, Cell, Chapter, Group, Page};
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::paint::Canvas;
use crate::ui::play_in::PlayIn;
use crate::ui::readout::Readout;
use crate::ui::state::{UiContext, UiState, View};
use crate::ui::turn::Turn;
use crate::ui::{ENCODERS, Request, modulate, pictures};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// The names that turning a macro's Name offers. Rename spells out any other.
const MACRO_NAMES: [&str; 17] = [
    "",
    "Bright",
    "Resonance",
    "Shape",
    "Spread",
    "Motion",
    "Attack",
    "Release",
    "Space",
    "Air",
    "Body",
    "Drive",
    "Echo",
    "Material",
    "Size",
    "Speed",
    "Vibrato",
];

pub struct Pages {
    /// An index into [`CHAPTERS`].
    index: usize,
    play_in: Option<PlayIn>,
}

impl Pages {
    /// Opening an envelope, an LFO or a shape makes it the source for Mod, and opening a part makes it the one edited.
    pub fn open(index: usize, state: &mut UiState) -> Self {
        let Chapter { group, section, copy, .. } = CHAPTERS[index];
        match section.module {
            Module::Part => state.part = copy,
            Module::Envelope => state.source = Some(modulate::nth(Source::Env1, copy)),
            Module::Lfo => state.source = Some(modulate::nth(Source::Lfo1, copy)),
            Module::Shape => state.source = Some(modulate::nth(Source::Shape1, copy)),
            Module::Oscillator
            | Module::ExtraSource
            | Module::Keys
            | Module::Filter
            | Module::Voice
            | Module::Body
            | Module::Amp
            | Module::Macro
            | Module::Effect
            | Module::Matrix
            | Module::Arp
            | Module::Rig
            | Module::Settings => {}
        }
        if let Some(encoder) = Group::OF_HOME.iter().position(|&own| own == group) {
            state.bookmarks.home[encoder] = Some(index);
        }
        let (pages, part) = (Self { index, play_in: None }, state.part);
        if section.id == SectionId::PartOutput {
            pages.choose_copy(state, |_, _| part);
        }
        pages
    }

    fn chapter(&self) -> &'static Chapter {
        &CHAPTERS[self.index]
    }

    /// The indices of the open page and of the selected copy.
    fn bookmark(&self, state: &UiState) -> (usize, usize) {
        (
            state.bookmarks.pages.get(&self.index).copied().unwrap_or(0),
            state.bookmarks.selected_copy(self.index),
        )
    }

    fn page(&self, state: &UiState) -> &'static Page {
        let (page, copy) = self.bookmark(state);
        &self.chapter().copies[copy][page]
    }

    fn choose_copy(&self, state: &mut UiState, choose: impl FnOnce(usize, usize) -> usize) {
        let copy =
            state.bookmarks.copies.entry((self.chapter().section.prefix, self.chapter().copy)).or_default();
        *copy = choose(*copy, self.chapter().copies.len());
    }

    fn column(&self, cell: Cell, view: View) -> Column {
        let chapter = self.chapter();
        match cell {
            Cell::Param(param) => param_column(param, view),
            Cell::Selector(Selector::Copy) => {
                Column::counter("Number", self.bookmark(view.state).1, chapter.copies.len())
            }
            Cell::Selector(Selector::Sound) => {
                let (sounds, at) = sounds(view);
                Column::new(
                    "Sound",
                    view.sound().map_or("Empty", |sound| &sound.name),
                    Gauge::List(at, sounds.len()),
                )
            }
        }
    }
}

impl Screen for Pages {
    fn controls(&self, view: View) -> Controls {
        let (chapter, (open, _)) = (self.chapter(), self.bookmark(view.state));
        let tab = |page: usize| SoftKey::new(chapter.copies[0][page].title).lit(page == open);
        let pages = chapter.copies[0].len();
        let mut keys = std::array::from_fn(|page| (page < pages && pages > 1).then(|| tab(page)));
        if let Some(action) = self.page(view.state).action {
            keys[ENCODERS - 1] = Some(action_key(action, self.play_in.is_some(), view));
        }
        Controls { columns: self.page(view.state).cells.map(|cell| Some(self.column(cell?, view))), keys }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        pictures::draw(canvas, self.page(view.state), view);
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        match self.page(context.state).cells[encoder] {
            Some(Cell::Param(param)) if matches!(param.row().kind, Kind::Text(_)) => {
                let (names, at) = names(param, context.view());
                context.set_text(param, &names[turn.through(at, names.len())])?;
            }
            Some(Cell::Param(param)) => {
                context.set(param, turn.adjust(param.row(), context.view().get(param)))?
            }
            Some(Cell::Selector(Selector::Copy)) => {
                self.choose_copy(context.state, |copy, copies| turn.through(copy, copies))
            }
            Some(Cell::Selector(Selector::Sound)) => {
                let (sounds, at) = sounds(context.view());
                match turn.through(at, sounds.len()) {
                    chosen if chosen == at => {}
                    0 => context.editor.apply(Operation::ClearPart(context.state.part))?,
                    chosen => {
                        let sound = context.editor.library().sound(sounds[chosen])?;
                        context.editor.load_sound(context.state.part, sound)?
                    }
                }
            }
            None => {}
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let (_, copy) = self.bookmark(context.state);
        match self.page(context.state).action.filter(|_| encoder == ENCODERS - 1) {
            Some(Action::ClearRoute) => {
                context.editor.end_gesture();
                for row in [Route::Depth, Route::Source, Route::Target, Route::Scale] {
                    context.editor.set(context.state.part, row.of(copy), 0.0);
                }
            }
            Some(Action::RenameMacro) => {
                context.state.going_to = Some(Place::Naming(Subject::Text(Macro::Name.of(copy))))
            }
            Some(Action::LearnChord) => learn_chord(context)?,
            Some(Action::PlayIn) => {
                self.play_in = self.play_in.is_none().then(PlayIn::default);
                self.play_in.iter().for_each(|_| {
                    context.state.say("Play the steps. The pedal adds a rest, or a tie under a key")
                });
            }
            Some(Action::SendState) => {
                context.editor.send_state()?;
                context.state.say("Sending the state to every MIDI output");
            }
            Some(Action::Import) => context.state.going_to = Some(Place::Import),
            Some(Action::Record) => {
                // The same key stops it, perhaps after a program change.
                if !context.status.is_recording {
                    let sound = context.editor.selection(context.state.part);
                    let mut files = self.chapter().copies[0]
                        .iter()
                        .flat_map(Page::params)
                        .filter(|param| param.row().file.is_some());
                    let param = files.next().unwrap_or(Spectral::Source.into());
                    context.state.recording_for = Some((sound, param));
                }
                context.state.requests.push(Request::Record);
            }
            None if encoder < self.chapter().copies[0].len() => {
                context.state.bookmarks.pages.insert(self.index, encoder);
                self.play_in = None;
            }
            None => {}
        }
        Ok(())
    }

    fn param(&self, encoder: usize, view: View) -> Option<Param> {
        self.page(view.state).param(encoder)
    }

    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        let Some(play_in) = self.play_in.as_mut().filter(|_| !context.editor.played().is_empty()) else {
            return Ok(());
        };
        context
            .editor
            .played()
            .to_vec()
            .into_iter()
            .try_for_each(|message| play_in.receive(message, context))?;
        let last = play_in.steps.saturating_sub(1);
        self.choose_copy(context.state, |_, _| last);
        self.play_in.take_if(|play_in| play_in.is_full());
        Ok(())
    }

    fn step(&mut self, side: i32, context: &mut UiContext) -> Result<()> {
        if self.chapter().group == Group::Matrix {
            self.choose_copy(context.state, |copy, copies| {
                copy.saturating_add_signed(side as isize).min(copies - 1)
            });
        }
        Ok(())
    }
}

/// The lowest key that is held becomes the one that plays the chord.
fn learn_chord(context: &mut UiContext) -> Result<()> {
    let held = context.view().playing().keys;
    let keys: Vec<u8> = (0..128).filter(|key| held >> key & 1 == 1).collect();
    let most = Chord::NOTES.len() + 1;
    ensure!((2..=most).contains(&keys.len()), "Hold a chord of 2 to {most} keys, and press Learn");
    context.editor.end_gesture();
    context.set(Chord::On.into(), 1.0)?;
    for (place, row) in Chord::NOTES.into_iter().enumerate() {
        let interval = keys.get(place + 1).map_or(0, |key| key - keys[0]);
        context.editor.set(context.state.part, row, interval.into());
    }
    Ok(())
}

fn action_key(action: Action, is_playing_in: bool, view: View) -> SoftKey {
    match action {
        Action::ClearRoute => SoftKey::new("Clear"),
        Action::RenameMacro => SoftKey::new("Rename"),
        Action::LearnChord => SoftKey::new("Learn"),
        Action::PlayIn => SoftKey::new("Play in").lit(is_playing_in),
        Action::SendState => SoftKey::new("Send state"),
        Action::Import => SoftKey::new("Import"),
        Action::Record if view.status.is_recording => SoftKey::new("Stop").lit(true),
        Action::Record => SoftKey::new("Record"),
    }
}

pub(super) fn param_column(param: Param, view: View) -> Column {
    let (row, patch) = (param.row(), view.patch(param));
    let gauge = match row.kind {
        Kind::Choice(names) => Gauge::List(patch.values[param] as usize, names.len()),
        Kind::Text(_) => {
            let (names, at) = names(param, view);
            Gauge::List(at, names.len())
        }
        Kind::Number { min, max } | Kind::Whole { min, max } => {
            Gauge::Bar(if min == -max { 0.5 } else { 0.0 }, row.travel(patch.values[param]))
        }
    };
    Column {
        modulation: modulate::reach(param, view),
        is_dimmed: !param.has_effect(&patch.values),
        is_learned: view.editor.binding(view.state.part, param).is_some(),
        ..Column::new(row.label, Readout::of(param, patch), gauge)
    }
}

/// The values that a text parameter can be turned to, and the index of its current one, which is always among them.
fn names(param: Param, view: View) -> (Vec<String>, usize) {
    let mut names = match param.row().notation {
        Notation::Plain => {
            param.row().file.map_or_else(Vec::new, |kind| view.editor.library().materials(kind))
        }
        Notation::AudioDevice => view.status.audio_devices.clone(),
        Notation::MacroName => macro_names(param, view),
        Notation::Ratio
        | Notation::Key
        | Notation::Channel
        | Notation::Optional
        | Notation::RouteSource
        | Notation::RouteTarget => Vec::new(),
    };
    let own = view.patch(param).text(param);
    let default = if let Kind::Text(default) = param.row().kind { default } else { "" };
    for name in [own, default] {
        if !names.iter().any(|known| known == name) {
            names.insert(0, name.into());
        }
    }
    let at = names.iter().position(|name| name == own).unwrap_or(0);
    (names, at)
}

/// The names that were spelt for this macro, so that turning back finds them again, and then the usual ones.
fn macro_names(param: Param, view: View) -> Vec<String> {
    let earlier = view.editor.versions_of_sound(view.state.part).map(|sound| sound.patch.text(param));
    let spelt: BTreeSet<&str> = earlier.filter(|name| !MACRO_NAMES.contains(name)).collect();
    spelt.into_iter().chain(MACRO_NAMES).map(String::from).collect()
}

/// The sounds that a part can be turned to, and the index of its current one. Index 0 is an empty part.
fn sounds(view: View<'_>) -> (Vec<&str>, usize) {
    let entries =
        view.editor.library().entries(Collection::Sounds).iter().filter(|entry| entry.problem.is_none());
    let names: Vec<&str> = [""].into_iter().chain(entries.map(|entry| entry.name.as_str())).collect();
    let at = view.sound().map_or(0, |sound| names.iter().position(|&name| name == sound.name).unwrap_or(1));
    (names, at)
}
