//! What all screens share, and the two ways in which a screen is handed it: to draw, and to act.

use super::audition::Audition;
use super::question::Question;
use super::randomise::RandomAmount;
use super::screens::{Bookmarks, Place};
use super::{Pot, Request, Status};
use crate::editor::{Editor, Operation, Selection};
use crate::param::{Param, Patch, Scope, SectionId, Source};
use crate::sound::{Collection, Sound};
use crate::synth::{PartView, Snapshot};
use anyhow::Result;
use std::time::Duration;

#[derive(Default)]
pub struct UiState {
    pub now: Duration,
    /// The part whose sound is edited.
    pub part: usize,
    pub live: Snapshot,
    pub audition: Audition,
    pub bookmarks: Bookmarks,
    pub random_amount: RandomAmount,
    /// Sections whose chapters are listed even when their kind is not in use.
    pub always_listed: &'static [SectionId],
    /// Where each pot was last seen.
    pub pots: [Option<f32>; Pot::COUNT],
    /// What Mod modulates with, once one has been chosen.
    pub source: Option<Source>,
    /// The part and the parameter that wait for a MIDI controller.
    pub learning: Option<(usize, Param)>,
    /// The parameter whose encoder was last turned.
    pub touched: Option<Param>,
    /// The encoder whose switch was last acted on. A question that follows counts as raised by it.
    pub pushed: Option<usize>,
    pub message: Option<Message>,
    pub question: Option<Question>,
    pub requests: Vec<Request>,
    /// The sound, and its parameter, that is to play what is being recorded.
    pub recording_for: Option<(Selection, Param)>,
    /// Whether a take has been begun, and the time that is left for it has yet to be shown.
    pub announces_take: bool,
    /// The screen to open once the current input has been handled.
    pub going_to: Option<Place>,
}

/// A few words over the picture. They disappear after a time, and the controls work meanwhile.
pub struct Message {
    pub text: String,
    pub is_warning: bool,
    pub until: Duration,
}

impl UiState {
    pub fn say(&mut self, text: impl Into<String>) {
        self.show(text.into(), false, Duration::from_millis(1200));
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.show(text.into(), true, Duration::from_secs(4));
    }

    fn show(&mut self, text: String, is_warning: bool, least: Duration) {
        let reading_time = Duration::from_millis(40) * text.len().min(200) as u32;
        self.message = Some(Message { text, is_warning, until: self.now + least + reading_time });
    }

    /// For something that undo cannot bring back, or that would not do what it seems to.
    pub fn ask(
        &mut self,
        text: String,
        yes: &str,
        on_yes: impl FnOnce(&mut UiContext) -> Result<()> + Send + 'static,
    ) {
        self.question = Some(Question::new(text, yes.into(), Box::new(on_yes), self.pushed));
    }

    /// Asks before passing a request to the host.
    pub fn ask_to(&mut self, text: String, yes: &str, request: Request) {
        self.ask(text, yes, move |context| {
            context.state.requests.push(request);
            Ok(())
        });
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a UiState,
    pub editor: &'a Editor,
    pub status: &'a Status,
}

impl<'a> View<'a> {
    /// The sound that is being edited, unless its part is empty.
    pub fn sound(self) -> Option<&'a Sound> {
        self.editor.sound(self.state.part)
    }

    /// What the home page has in large letters: the name of a split or a layer, or else the sound's.
    pub fn headline(self) -> &'a str {
        match self.editor.performance() {
            several if several.sound_count() > 1 && !several.name.is_empty() => &several.name,
            _ => self.sound().map_or("Empty part", |sound| &sound.name),
        }
    }

    /// A sentence to end a question with, if a set list has the item that is to be replaced or deleted.
    pub fn set_list_warning(self, collection: Collection, name: &str) -> String {
        match &self.editor.library().set_lists_with(collection, name)[..] {
            [] => String::new(),
            [list] => format!(" The set list “{list}” uses it."),
            [list, others @ ..] => format!(" The set list “{list}” and {} more use it.", others.len()),
        }
    }

    /// The patch that holds a parameter.
    pub fn patch(self, param: impl Into<Param>) -> &'a Patch {
        self.editor.patch(self.state.part, param.into())
    }

    pub fn get(self, param: Param) -> f32 {
        self.patch(param).values[param]
    }

    pub fn playing(self) -> &'a PartView {
        &self.state.live.parts[self.state.part]
    }
}

pub struct UiContext<'a> {
    pub state: &'a mut UiState,
    pub editor: &'a mut Editor,
    pub status: &'a Status,
}

impl UiContext<'_> {
    pub fn view(&self) -> View<'_> {
        View { state: self.state, editor: self.editor, status: self.status }
    }

    /// Changes a number of the edited part, the performance or the settings.
    pub fn set(&mut self, param: Param, value: f32) -> Result<()> {
        if self.view().get(param) != value {
            self.fill_empty_part(param)?;
            self.editor.set(self.state.part, param, value);
        }
        Ok(())
    }

    pub fn set_text(&mut self, param: Param, text: &str) -> Result<()> {
        if self.view().patch(param).text(param) != text {
            self.fill_empty_part(param)?;
            self.editor.set_text(self.state.part, param, text)?;
        }
        Ok(())
    }

    /// Gives the edited part another sound, as [`Operation::ChooseSound`] does.
    pub fn load(&mut self, sound: Sound) -> Result<()> {
        self.editor.apply(Operation::ChooseSound(self.state.part, sound.into()))
    }

    /// An empty part shows `init`, so that is what an edit of its sound starts from.
    fn fill_empty_part(&mut self, param: Param) -> Result<()> {
        let is_empty = param.section().scope == Scope::Sound && self.view().sound().is_none();
        if is_empty { self.editor.load_sound(self.state.part, Sound::default()) } else { Ok(()) }
    }
}
