//! Writes a track one step at a time. The keys that are played go in at the cursor, which moves on when they are all up.

use super::Screen;
use super::sequencer::{shown_track, track_columns, turn_track};
use crate::midi::Message;
use crate::sound::LoopEdit;
use crate::sound::loops::{Track, TrackAction};
use crate::ui::controls::{Column, Controls, SoftKey};
use crate::ui::paint::Canvas;
use crate::ui::pictures;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::Result;

#[derive(Default)]
pub struct StepEntry {
    /// In pulses.
    cursor: u32,
    /// Where the notes that Tie makes longer begin.
    last_entered: Option<u32>,
    /// A bit for each.
    keys_down: u128,
}

impl StepEntry {
    /// The cursor's step on the track's grid, and how many there are.
    fn cursor_step(&self, track: &Track) -> (usize, usize) {
        let steps = track.pulses().div_ceil(track.grid_pulses());
        ((self.cursor / track.grid_pulses()).min(steps - 1) as usize, steps as usize)
    }

    fn line(&self, track: &Track) -> u32 {
        self.cursor_step(track).0 as u32 * track.grid_pulses()
    }

    /// It goes round at either end.
    fn go(&mut self, by: isize, track: &Track) {
        let (step, steps) = self.cursor_step(track);
        self.cursor = (step as isize + by).rem_euclid(steps as isize) as u32 * track.grid_pulses();
    }
}

impl Screen for StepEntry {
    fn controls(&self, view: View) -> Controls {
        let ([part, length, grid], (_, track)) = (track_columns(view), shown_track(view));
        let (step, steps) = self.cursor_step(&track);
        let keys = [
            ("Back", true),
            ("Rest", true),
            ("Tie", self.last_entered.is_some()),
            ("Erase", !track.notes_at(self.line(&track)).is_empty()),
        ];
        Controls {
            columns: [part, length, grid, Column::counter("Step", step, steps)].map(Some),
            keys: keys.map(|(label, is_available)| Some(SoftKey::new(label).available(is_available))),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let (id, track) = shown_track(view);
        pictures::piano_roll(canvas, view, id, &track, Some(self.line(&track)));
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        self.last_entered = None;
        if encoder < 3 {
            return turn_track(encoder, turn, context);
        }
        let (_, track) = shown_track(context.view());
        let (step, steps) = self.cursor_step(&track);
        self.cursor = turn.through(step, steps) as u32 * track.grid_pulses();
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let (id, track) = shown_track(context.view());
        match (encoder, self.last_entered.take()) {
            (0, _) => self.go(-1, &track),
            (1, _) => self.go(1, &track),
            (2, Some(line)) => {
                self.last_entered = Some(line);
                self.go(1, &track);
                context.editor.edit_loops(vec![LoopEdit::Tie {
                    track: id,
                    line,
                    pulses: track.grid_pulses(),
                }])?
            }
            (2, None) => {}
            _ => context
                .editor
                .edit_loops(vec![LoopEdit::EraseNotes { track: id, line: self.line(&track) }])?,
        }
        Ok(())
    }

    /// While the sequencer records, that has the keys.
    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        let played = if context.state.live.transport.is_recording {
            Vec::new()
        } else {
            context.editor.played().to_vec()
        };
        for message in played {
            let (id, track) = shown_track(context.view());
            match message {
                Message::NoteOn { key, velocity, .. } => {
                    // A little short of the step, so that a repeat is heard as one.
                    let action = TrackAction::Note { key, velocity, pulses: track.grid_pulses() * 7 / 8 };
                    let line = *self.last_entered.insert(self.line(&track));
                    self.keys_down |= 1 << key;
                    context.editor.edit_loops(vec![LoopEdit::Add {
                        track: id,
                        at: line.into(),
                        action,
                        replacing: 0,
                    }])?;
                }
                Message::NoteOff { key, .. } if self.keys_down >> key & 1 == 1 => {
                    self.keys_down &= !(1 << key);
                    self.go((self.keys_down == 0).into(), &track);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
