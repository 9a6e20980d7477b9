//! What the buttons and pots do, which is the same on every screen, and what Shift and Mod make of the encoders.
//!
//! Everything happens as a button goes down, but for Mod and Arp. Held, they modulate and work the [`transport`]; by
//! themselves, they open their pages as they come up.

use super::chapters::Group;
use super::screens::{OpenScreen, Place, Subject};
use super::state::UiContext;
use super::turn::Accelerator;
use super::{Button, ENCODERS, Input, Pot, learn, modulate, takeover, transport};
use crate::editor::{Operation, Reason};
use crate::param::{Arp, Kind, Macro, Panel, Source};
use crate::sound::Collection;
use anyhow::Result;
use std::time::Duration;

/// A press longer than this is no tap.
const TAP: Duration = Duration::from_millis(500);
/// So that a tap of Arp does not flash the transport's legend.
const LEGEND_DELAY: Duration = Duration::from_millis(200);
/// How long a pot's strip stays after it has stopped.
const POT_STRIP: Duration = Duration::from_secs(1);

/// The state of the buttons, encoders and pots, from which gestures are recognised.
#[derive(Default)]
pub struct Gestures {
    held: [bool; Button::ALL.len()],
    /// The button that went down last and when, until anything else is touched.
    alone: Option<(Button, Duration)>,
    accelerators: [Accelerator; ENCODERS],
    /// The pot that moved last, and when.
    pot: Option<(Pot, Duration)>,
    plays_note: bool,
    /// While Arp is held for the transport: since when, and whether it still opens its page as it comes up.
    transport: Option<(Duration, bool)>,
}

impl Gestures {
    pub fn holds(&self, button: Button) -> bool {
        self.held[button as usize]
    }

    pub fn is_modulating(&self) -> bool {
        self.holds(Button::Mod)
    }

    /// While Shift is held and nothing else has been touched, a legend of what it does covers the picture.
    pub fn shows_shift_legend(&self) -> bool {
        matches!(self.alone, Some((Button::Shift, _)))
    }

    pub fn shows_transport(&self, now: Duration) -> bool {
        self.transport.is_some_and(|(since, _)| now >= since + LEGEND_DELAY)
    }

    pub fn moving_pot(&self, now: Duration) -> Option<Pot> {
        self.pot.filter(|&(_, at)| now < at + POT_STRIP).map(|(pot, _)| pot)
    }

    pub fn handle(&mut self, input: Input, open: &mut OpenScreen, context: &mut UiContext) -> Result<()> {
        let (now, is_shifted) = (context.state.now, self.holds(Button::Shift));
        if let Input::Button { button, is_down } = input {
            self.held[button as usize] = is_down;
        }
        // A test of the panel must not change the sound, but panic, the volume and a pot's first reading work everywhere.
        let works_everywhere = matches!(
            input,
            Input::Pot { pot: Pot::Volume, .. }
                | Input::PotFound { .. }
                | Input::Button { button: Button::Home, .. }
        );
        if open.screen.intercept(input, context) && !works_everywhere && context.state.question.is_none() {
            (self.alone, self.held[Button::Mod as usize]) = (None, false);
            self.transport = None;
            return end_comparison(context);
        }
        if self.work_transport(input, open, context)? {
            return Ok(());
        }
        match input {
            Input::Button { button, is_down: true } => {
                end_comparison(context)?;
                self.alone = (button == Button::Shift || !is_shifted).then_some((button, now));
                self.press(button, open, context)
            }
            Input::Button { button, is_down: false } => self.release(button, context),
            Input::Turn { encoder, detents } if encoder < ENCODERS && context.state.question.is_none() => {
                end_comparison(context)?;
                self.alone = None;
                let turn = self.accelerators[encoder].read(detents, is_shifted, now);
                context.state.touched = open.screen.param(encoder, context.view());
                match (self.is_modulating(), context.state.touched) {
                    (true, Some(param)) => modulate::turn(param, turn, context),
                    (true, None) => Ok(()),
                    (false, _) => open.screen.turn(encoder, turn, context),
                }
            }
            Input::Turn { .. } => Ok(()),
            Input::Pot { pot, position } => self.move_pot(pot, position.clamp(0.0, 1.0), context),
            Input::PotFound { pot, position } => {
                context.state.pots[pot.index()] = Some(position);
                if pot == Pot::Volume {
                    context.editor.remote().set_volume(position);
                }
                Ok(())
            }
        }
    }

    /// While Arp is held. An input that is not for the transport was meant for Arp's page, which opens first.
    fn work_transport(
        &mut self,
        input: Input,
        open: &mut OpenScreen,
        context: &mut UiContext,
    ) -> Result<bool> {
        let Some((_, opens_page)) = &mut self.transport else { return Ok(false) };
        let opened_page = *opens_page;
        match input {
            Input::Button { button, is_down: true } => {
                (*opens_page, context.state.message) = (false, None);
                if transport::press(button, context)? {
                    return Ok(true);
                }
            }
            Input::Button { button: Button::Arp, .. } | Input::Turn { .. } => {}
            _ => return Ok(false),
        }
        self.transport = None;
        if opened_page {
            navigate(Button::Arp, open, context)?;
        }
        Ok(false)
    }

    fn press(&mut self, button: Button, open: &mut OpenScreen, context: &mut UiContext) -> Result<()> {
        let is_shifted = self.holds(Button::Shift);
        if button == Button::Home && is_shifted {
            context.state.audition.stop();
            context.editor.remote().panic();
            context.state.say("All sound off");
            return Ok(());
        }
        if button == Button::Shift {
            return Ok(());
        }
        context.state.message = None;
        context.state.pushed = button.encoder().or(context.state.pushed);
        if button == Button::Arp && !is_shifted && !self.is_modulating() {
            self.transport = Some((context.state.now, context.state.question.is_none()));
        }
        if context.state.question.is_some() {
            self.alone = None;
            let answered = context.state.question.take_if(|question| question.is_answered_by(button));
            return answered.map_or(Ok(()), |question| question.answer(button, context));
        }
        let param = button.encoder().and_then(|encoder| open.screen.param(encoder, context.view()));
        match (button.encoder(), param) {
            (Some(_), Some(param)) if self.is_modulating() => learn::toggle(param, context),
            (Some(_), Some(param)) if is_shifted => match param.row().kind {
                Kind::Text(default) => context.set_text(param, default),
                _ => context.set(param, param.default()),
            },
            (Some(encoder), _) if is_shifted && open.place == Place::Home => {
                open.go(Place::behind_shift()[encoder].1.clone(), context)
            }
            (Some(_), _) if is_shifted || self.is_modulating() => Ok(()),
            (Some(encoder), _) => open.screen.press(encoder, context),
            (None, _) if is_shifted => self.press_shifted(button, open, context),
            (None, _) if self.is_modulating() && ![Button::Mod, Button::Home].contains(&button) => {
                context.state.source = Some(modulate::picked_by(button, context.view()));
                Ok(())
            }
            (None, _) if button == Button::Arp => Ok(()),
            (None, _) => navigate(button, open, context),
        }
    }

    fn press_shifted(
        &mut self,
        button: Button,
        open: &mut OpenScreen,
        context: &mut UiContext,
    ) -> Result<()> {
        let (state, editor) = (&mut *context.state, &mut *context.editor);
        match button {
            Button::Left => {
                state.say(if editor.can_undo() { "Undone" } else { "Nothing to undo" });
                editor.apply(Operation::Undo)?;
            }
            Button::Right => {
                state.say(if editor.can_redo() { "Redone" } else { "Nothing to redo" });
                editor.apply(Operation::Redo)?;
            }
            Button::Mod => {
                editor.compare(state.part)?;
                // This press of Mod is for the comparison, and must not modulate once that has ended.
                self.held[Button::Mod as usize] = false;
                state.say("As saved, while Mod is held");
            }
            Button::Browse => open.go(Place::Naming(Subject::Save), context)?,
            Button::Part => {
                state.audition.start(editor, state.part);
                self.plays_note = true;
            }
            Button::Arp => {
                let was_on = context.view().patch(Arp::On).values.is_on(Arp::On);
                context.set(Arp::On.into(), f32::from(!was_on))?;
                context.state.say(if was_on { "Arpeggiator off" } else { "Arpeggiator on" });
            }
            _ => {}
        }
        Ok(())
    }

    fn release(&mut self, button: Button, context: &mut UiContext) -> Result<()> {
        let was_tapped = self
            .alone
            .take_if(|(alone, _)| *alone == button)
            .is_some_and(|(_, at)| context.state.now < at + TAP);
        match button {
            Button::Mod if was_tapped => {
                context.state.going_to = Some(Place::Chapter(Group::Matrix.chapters()[0]))
            }
            Button::Mod => end_comparison(context)?,
            Button::Part if std::mem::take(&mut self.plays_note) => context.state.audition.stop(),
            _ => {}
        }
        Ok(())
    }

    fn move_pot(&mut self, pot: Pot, position: f32, context: &mut UiContext) -> Result<()> {
        let (now, from) =
            (context.state.now, context.state.pots[pot.index()].replace(position).unwrap_or(position));
        let Pot::Macro(index) = pot else {
            context.editor.remote().set_volume(position);
            self.pot = Some((pot, now));
            return Ok(());
        };
        end_comparison(context)?;
        if self.is_modulating() {
            (self.alone, context.state.source) = (None, Some(modulate::nth(Source::Macro1, index)));
            return Ok(());
        }
        let (view, param) = (context.view(), Macro::Value.of(index));
        if view.sound().is_none() {
            return Ok(());
        }
        self.pot = Some((pot, now));
        let rule = view.editor.settings().values.choice(Panel::Takeover);
        context.set(param, takeover::follow(rule, view.get(param), from, position))
    }
}

/// Anything that the player touches ends a comparison first, so that it acts on the edited sound.
fn end_comparison(context: &mut UiContext) -> Result<()> {
    if context.editor.is_set_aside_for(Reason::Compare) {
        context.state.message = None;
    }
    context.editor.apply(Operation::End(Reason::Compare))
}

fn navigate(button: Button, open: &mut OpenScreen, context: &mut UiContext) -> Result<()> {
    let in_turn = |group: Group, first: usize| {
        let chapters = group.listed_chapters(context.view());
        let at = chapters.iter().position(|&chapter| open.place == Place::Chapter(chapter));
        Place::Chapter(chapters[at.map_or(first, |at| (at + 1) % chapters.len())])
    };
    let place = match button {
        Button::Home => {
            if context.state.learning.take().is_some() {
                context.editor.remote().learn(None);
            }
            context.editor.apply(Operation::End(Reason::Preview))?;
            Place::Home
        }
        Button::Left | Button::Right => {
            let side = if button == Button::Left { -1 } else { 1 };
            match open.place.neighbour(side, context.view()) {
                Some(place) => place,
                None => return open.screen.step(side, context),
            }
        }
        Button::Browse if matches!(open.place, Place::Collection(_)) => Place::Home,
        Button::Browse if context.editor.set_list().is_some() => Place::Collection(Collection::SetLists),
        Button::Browse => Place::Collection(Collection::Sounds),
        Button::Part => in_turn(Group::Parts, context.state.part),
        Button::Arp => in_turn(Group::Arp, 0),
        _ => return Ok(()),
    };
    open.go(place, context)
}
