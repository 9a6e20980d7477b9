//! What the buttons and pots do, which is the same on every screen, and what Shift and Mod make of the encoders.
//!
//! Everything happens as a button goes down, but for Mod: held, it modulates, and tapped, it opens the routes.

use super::chapters::Group;
use super::desk::Editor;
use super::screens::{Open, Place, Subject};
use super::turn::Tachometer;
use super::{Button, ENCODERS, Input, Pot, modulate, takeover};
use crate::param::{Arp, Kind, Macro, Panel, Param, Source};
use crate::sound::{Performance, Shelf};
use anyhow::{Context, Result, ensure};
use std::time::Duration;

/// A press longer than this is no tap.
const TAP: Duration = Duration::from_millis(500);
/// How long a pot's strip stays after it has stopped.
const POT_STRIP: Duration = Duration::from_secs(1);

/// What the player's hands are doing.
#[derive(Default)]
pub struct Hands {
    held: [bool; Button::ALL.len()],
    /// The button that went down last and when, until anything else is touched.
    alone: Option<(Button, Duration)>,
    tachometers: [Tachometer; ENCODERS],
    /// The pot that moved last, and when.
    pot: Option<(Pot, Duration)>,
    /// While a part plays its saved sound: which part, and the performance with the edited one.
    compared: Option<(usize, Box<Performance>)>,
    plays_note: bool,
}

impl Hands {
    pub fn holds(&self, button: Button) -> bool {
        self.held[button as usize]
    }

    pub fn is_modulating(&self) -> bool {
        self.holds(Button::Mod) && self.compared.is_none()
    }

    /// What was loaded before a comparison, while there is one.
    pub fn set_aside(&self) -> Option<&Performance> {
        self.compared.as_ref().map(|(_, edited)| &**edited)
    }

    /// Once Shift has been used, the picture matters more than its legend.
    pub fn wonders_about_shift(&self) -> bool {
        matches!(self.alone, Some((Button::Shift, _)))
    }

    pub fn moving_pot(&self, now: Duration) -> Option<Pot> {
        self.pot.filter(|&(_, at)| now < at + POT_STRIP).map(|(pot, _)| pot)
    }

    pub fn handle(&mut self, input: Input, open: &mut Open, editor: &mut Editor) -> Result<()> {
        let (now, is_shifted) = (editor.desk.now, self.holds(Button::Shift));
        if let Input::Button { button, is_down } = input {
            self.held[button as usize] = is_down;
        }
        // A test of the panel must not change the sound, but panic, the volume and letting go work everywhere.
        let is_vital = matches!(
            input,
            Input::Pot { pot: Pot::Volume, .. }
                | Input::PotFound { .. }
                | Input::Button { button: Button::Home, .. }
        );
        if open.screen.intercept(input, editor) && !is_vital && editor.desk.question.is_none() {
            (self.alone, self.held[Button::Mod as usize]) = (None, false);
            return self.end_comparison(editor);
        }
        match input {
            Input::Button { button, is_down: true } => {
                self.end_comparison(editor)?;
                self.alone = (button == Button::Shift || !is_shifted).then_some((button, now));
                self.press(button, open, editor)
            }
            Input::Button { button, is_down: false } => self.release(button, editor),
            Input::Turn { encoder, detents } if encoder < ENCODERS && editor.desk.question.is_none() => {
                self.end_comparison(editor)?;
                self.alone = None;
                let turn = self.tachometers[encoder].read(detents, is_shifted, now);
                editor.desk.touched = open.screen.param(encoder, editor.view());
                match (self.is_modulating(), editor.desk.touched) {
                    (true, Some(param)) => modulate::turn(param, turn, editor),
                    (true, None) => Ok(()),
                    (false, _) => open.screen.turn(encoder, turn, editor),
                }
            }
            Input::Turn { .. } => Ok(()),
            Input::Pot { pot, position } => self.move_pot(pot, position.clamp(0.0, 1.0), editor),
            Input::PotFound { pot, position } => {
                editor.desk.pots[pot.index()] = Some(position);
                if pot == Pot::Volume {
                    editor.rack.remote().set_volume(position);
                }
                Ok(())
            }
        }
    }

    fn press(&mut self, button: Button, open: &mut Open, editor: &mut Editor) -> Result<()> {
        let is_shifted = self.holds(Button::Shift);
        if button == Button::Home && is_shifted {
            editor.desk.audition.stop();
            editor.rack.remote().panic();
            editor.desk.say("All sound off");
            return Ok(());
        }
        if button == Button::Shift {
            return Ok(());
        }
        editor.desk.message = None;
        if let Some(question) = editor.desk.question.take() {
            self.alone = None;
            return if button == Button::Enc4 { (question.deed)(editor) } else { Ok(()) };
        }
        let param = button.encoder().and_then(|encoder| open.screen.param(encoder, editor.view()));
        match (button.encoder(), param) {
            (Some(_), Some(param)) if self.is_modulating() => learn(param, editor),
            (Some(_), Some(param)) if is_shifted => match param.row().kind {
                Kind::Text(default) => editor.set_text(param, default),
                _ => editor.set(param, param.default()),
            },
            (Some(encoder), _) if is_shifted && open.place == Place::Home => {
                open.go(Place::behind_shift()[encoder].1.clone(), editor)
            }
            (Some(_), _) if is_shifted || self.is_modulating() => Ok(()),
            (Some(encoder), _) => open.screen.press(encoder, editor),
            (None, _) if is_shifted => self.press_shifted(button, open, editor),
            (None, _) if self.is_modulating() && ![Button::Mod, Button::Home].contains(&button) => {
                editor.desk.source = Some(modulate::picked_by(button, editor.view()));
                Ok(())
            }
            (None, _) => navigate(button, open, editor),
        }
    }

    fn press_shifted(&mut self, button: Button, open: &mut Open, editor: &mut Editor) -> Result<()> {
        let (desk, rack) = (&mut *editor.desk, &mut *editor.rack);
        match button {
            Button::Left => {
                let news = if desk.history.undo(rack)? { "Undone" } else { "Nothing to undo" };
                desk.say(news);
            }
            Button::Right => {
                let news = if desk.history.redo(rack)? { "Redone" } else { "Nothing to redo" };
                desk.say(news);
            }
            Button::Mod => {
                let saved = rack.unedited(desk.part).context("This part is empty")?.clone();
                let edited = Box::new(rack.performance().clone());
                rack.edit(desk.part, saved)?;
                self.compared = Some((desk.part, edited));
                desk.say("As saved, while Mod is held");
            }
            Button::Browse => open.go(Place::Naming(Subject::Save), editor)?,
            Button::Part => {
                desk.audition.start(rack, desk.part);
                self.plays_note = true;
            }
            Button::Arp => {
                let was_on = editor.view().patch(Arp::On).values.is_on(Arp::On);
                editor.set(Arp::On.into(), f32::from(!was_on))?;
                editor.desk.say(if was_on { "Arpeggiator off" } else { "Arpeggiator on" });
            }
            _ => {}
        }
        Ok(())
    }

    fn release(&mut self, button: Button, editor: &mut Editor) -> Result<()> {
        let was_tapped = self
            .alone
            .take_if(|(alone, _)| *alone == button)
            .is_some_and(|(_, at)| editor.desk.now < at + TAP);
        match button {
            Button::Mod if was_tapped => {
                editor.desk.going_to = Some(Place::Chapter(Group::Matrix.chapters()[0]))
            }
            Button::Mod => self.end_comparison(editor)?,
            Button::Part if std::mem::take(&mut self.plays_note) => editor.desk.audition.stop(),
            _ => {}
        }
        Ok(())
    }

    /// Anything that could edit ends a comparison first, so that no edit is made to the wrong sound.
    pub fn end_comparison(&mut self, editor: &mut Editor) -> Result<()> {
        let compared =
            self.compared.take().and_then(|(part, mut edited)| Some((part, edited.parts[part].take()?)));
        let Some((part, edited)) = compared else { return Ok(()) };
        (editor.desk.message, self.held[Button::Mod as usize]) = (None, false);
        // A program change may have brought another sound meanwhile.
        let is_still_loaded = editor.rack.sound(part).is_some_and(|sound| sound.name == edited.name);
        if is_still_loaded { editor.rack.edit(part, edited) } else { Ok(()) }
    }

    fn move_pot(&mut self, pot: Pot, position: f32, editor: &mut Editor) -> Result<()> {
        let (now, from) =
            (editor.desk.now, editor.desk.pots[pot.index()].replace(position).unwrap_or(position));
        let Pot::Macro(index) = pot else {
            editor.rack.remote().set_volume(position);
            self.pot = Some((pot, now));
            return Ok(());
        };
        self.end_comparison(editor)?;
        if self.is_modulating() {
            (self.alone, editor.desk.source) = (None, Some(modulate::nth(Source::Macro1, index)));
            return Ok(());
        }
        let (view, param) = (editor.view(), Macro::Value.of(index));
        if view.sound().is_none() {
            return Ok(());
        }
        self.pot = Some((pot, now));
        let rule = view.rack.settings().values.choice(Panel::Takeover);
        editor.set(param, takeover::follow(rule, view.get(param), from, position))
    }
}

fn navigate(button: Button, open: &mut Open, editor: &mut Editor) -> Result<()> {
    let in_turn = |group: Group, first: usize| {
        let chapters = group.chapters();
        let at = chapters.iter().position(|&chapter| open.place == Place::Chapter(chapter));
        Place::Chapter(chapters[at.map_or(first, |at| (at + 1) % chapters.len())])
    };
    let place = match button {
        Button::Home => {
            if editor.desk.learning.take().is_some() {
                editor.rack.remote().learn(None);
            }
            open.screen.cancel(editor)?;
            Place::Home
        }
        Button::Left | Button::Right => {
            let side = if button == Button::Left { -1 } else { 1 };
            match open.place.neighbour(side) {
                Some(place) => place,
                None => return open.screen.step(side, editor),
            }
        }
        Button::Browse if matches!(open.place, Place::Shelf(_)) => Place::Home,
        Button::Browse if editor.rack.set_list().is_some() => Place::Shelf(Shelf::SetLists),
        Button::Browse => Place::Shelf(Shelf::Sounds),
        Button::Part => in_turn(Group::Parts, editor.desk.part),
        Button::Arp => in_turn(Group::Arp, 0),
        _ => return Ok(()),
    };
    open.go(place, editor)
}

/// Waits for a controller, or forgets the one that the parameter has.
fn learn(param: Param, editor: &mut Editor) -> Result<()> {
    let (part, label) = (editor.desk.part, param.row().label);
    let can_be_moved = !param.row().is_prepared && !matches!(param.row().kind, Kind::Text(_));
    ensure!(can_be_moved, "{label} cannot follow a controller");
    if let Some(binding) = editor.rack.binding(part, param) {
        editor.rack.forget(part, param);
        editor.desk.say(format!("CC {} no longer moves {label}", binding.control));
    } else {
        editor.rack.remote().learn(Some((part, param)));
        editor.desk.learning = Some((part, param));
        editor.desk.say(format!("Move a controller for {label}. Home cancels."));
    }
    Ok(())
}
