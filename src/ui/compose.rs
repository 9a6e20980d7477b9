//! Puts a frame together: the open screen, what lies over it, the controls and the header.

use super::controls::{Controls, SoftKey};
use super::paint::theme::{BACKGROUND, CONTROLS, DIM, KNOBS, MAIN_AREA, PICTURE};
use super::paint::{Canvas, Rect, Style};
use super::screens::Place;
use super::state::View;
use super::{Button, FrameBuffer, HEIGHT, Ui, WIDTH, header, modulate, overlay, transport};
use crate::editor::Editor;
use std::f32::consts::TAU;
use std::time::Duration;

const SCREEN: Rect = Rect::new(0.0, 0.0, WIDTH as f32, HEIGHT as f32);
/// How long the header's light stays on after a MIDI message.
const MIDI_LIGHT_TIME: Duration = Duration::from_millis(120);

impl Ui {
    pub fn draw(&self, editor: &Editor, frame: &mut FrameBuffer) {
        let (view, canvas) =
            (View { state: &self.state, editor, status: &self.status }, &mut Canvas::new(frame));
        canvas.fill(SCREEN, BACKGROUND);
        self.draw_main_area(&mut canvas.within(MAIN_AREA), view);
        self.controls(view).draw(&mut canvas.within(CONTROLS));
        let is_midi_lit = self.heard_midi_at.is_some_and(|at| self.state.now < at + MIDI_LIGHT_TIME);
        header::draw(canvas, view, self.open.place == Place::Home, is_midi_lit);
    }

    fn draw_main_area(&self, canvas: &mut Canvas, view: View) {
        if let Some(question) = &self.state.question {
            overlay::question(canvas, question);
        } else if self.gestures.shows_transport(self.state.now) {
            transport::draw(canvas, view);
        } else if self.gestures.is_modulating() {
            modulate::draw(canvas, view);
        } else if self.gestures.shows_shift_legend() {
            overlay::shift(canvas, view);
        } else if self.open.place == Place::Home {
            self.open.screen.draw(canvas, view);
        } else {
            let neighbours =
                [-1, 1].map(|side| self.open.place.neighbour(side, view).map(|place| place.title()));
            header::ribbon(canvas, &self.open.place.title(), neighbours);
            self.open.screen.draw(&mut canvas.within(PICTURE), view);
        }
        if let Some(message) = &self.state.message {
            overlay::message(canvas, message);
        } else if let Some(pot) = self.gestures.moving_pot(self.state.now) {
            // On the home page it covers the name, and leaves the dials in view.
            let height = if self.open.place == Place::Home { 48.0 } else { MAIN_AREA.height };
            overlay::pot(&mut canvas.within(Rect { height, ..MAIN_AREA }), pot, view);
        } else if let Some((job, share)) = &self.status.job {
            overlay::progress(canvas, job, *share);
        }
    }

    /// The open screen's controls, relabelled with what they do while Shift, Mod or Arp is held.
    pub(super) fn controls(&self, view: View) -> Controls {
        if let Some(question) = &self.state.question {
            return overlay::answers(question);
        }
        if self.gestures.shows_transport(self.state.now) {
            return Controls { keys: transport::keys(view, SoftKey::new("Keep")), ..Controls::default() };
        }
        let (mut controls, is_shifted) =
            (self.open.screen.controls(view), self.gestures.holds(Button::Shift));
        for (encoder, (column, key)) in controls.columns.iter_mut().zip(&mut controls.keys).enumerate() {
            let param = self.open.screen.param(encoder, view);
            if self.gestures.is_modulating() {
                let is_learned = column.as_ref().is_some_and(|column| column.is_learned);
                *key = param.map(|_| SoftKey::new(if is_learned { "Forget" } else { "Learn" }));
                column.iter_mut().for_each(|column| modulate::relabel(column, param, view));
            } else if is_shifted && self.open.place == Place::Home {
                key.iter_mut().for_each(|key| key.is_lit = true);
            } else if is_shifted {
                *key = param.map(|_| SoftKey::new("Default"));
            }
        }
        controls
    }
}

/// The screen shown while the instrument starts: a unison of sines that start in phase and drift apart.
pub fn splash(frame: &mut FrameBuffer) {
    const WAVES: u8 = 24;
    let canvas = &mut Canvas::new(frame);
    canvas.fill(SCREEN, BACKGROUND);
    for wave in (0..WAVES).map(|wave| f32::from(wave) / f32::from(WAVES)) {
        let place = wave * (KNOBS.len() - 1) as f32;
        let colour = KNOBS[place as usize].mix(KNOBS[place as usize + 1], place.fract()).faded(0.85);
        let point = |x: f32| SCREEN.at(x, 0.62 + 0.24 * x.sqrt() * (TAU * x * (2.0 + 0.7 * wave * x)).sin());
        canvas.polyline((0..=160u8).map(|n| point(f32::from(n) / 160.0)), 0.8, colour);
    }
    canvas.text("Tutti", SCREEN.at(0.5, 0.18), Style::TITLE.centred());
    canvas.text(env!("CARGO_PKG_VERSION"), SCREEN.at(0.5, 0.09), Style::SMALL.colour(DIM).centred());
}
