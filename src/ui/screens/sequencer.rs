//! The edited part's track, with the transport under it.

use super::Screen;
use crate::param::{Arp, Choice, Division, Param, Sequencer};
use crate::sound::loops::{GRIDS, MOST_STEPS, Track, TrackId};
use crate::sound::{LoopEdit, PARTS};
use crate::synth::TransportKey;
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::paint::Canvas;
use crate::ui::readout::Readout;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use crate::ui::{pictures, transport};
use anyhow::Result;
use std::sync::Arc;

pub struct SequencerScreen;

/// The edited part's, in the pattern that the chain is playing or else in the chosen one. It need not exist yet.
pub(super) fn shown_track(view: View) -> (TrackId, Arc<Track>) {
    let transport = &view.state.live.transport;
    let chained = transport.link.and(transport.position).map(|position| position.pattern);
    let id = TrackId {
        pattern: chained.unwrap_or(view.get(Sequencer::Pattern.into()) as usize - 1),
        part: view.state.part,
    };
    (id, view.editor.performance().loops.track_or_new(id, beats(view)))
}

fn beats(view: View) -> u32 {
    view.get(Sequencer::Beats.into()) as u32
}

/// The columns that this screen shares with step entry: the part, the length and the grid.
pub(super) fn track_columns(view: View) -> [Column; 3] {
    let ((_, track), bar_steps) = (shown_track(view), 4 * beats(view));
    let length = match track.steps / bar_steps {
        1 if track.steps == bar_steps => Readout { value: "1".into(), unit: "bar" },
        bars if track.steps % bar_steps == 0 => Readout { value: bars.to_string(), unit: "bars" },
        _ => Readout { value: track.steps.to_string(), unit: "steps" },
    };
    let grid = track.grid.map_or("Off", |grid| Division::NAMES[grid as usize]);
    [
        Column::new("Part", (view.state.part + 1).to_string(), Gauge::List(view.state.part, PARTS)),
        Column::new(
            "Length",
            length,
            Gauge::Bar(0.0, (track.steps as f32).log2() / (MOST_STEPS as f32).log2()),
        ),
        Column::new("Quantise", grid, Gauge::List(grid_index(&track), GRIDS.len() + 1)),
    ]
}

/// 0 is for none.
fn grid_index(track: &Track) -> usize {
    GRIDS.iter().position(|&grid| Some(grid) == track.grid).map_or(0, |index| index + 1)
}

/// The length goes by bars, and with Shift or below one bar by steps.
pub(super) fn turn_track(column: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
    let ((id, track), bar_steps) = (shown_track(context.view()), 4 * beats(context.view()));
    let next = |steps: u32, _| match turn.detents > 0 {
        true if turn.is_fine || steps < bar_steps => steps + 1,
        true => (steps + 1).next_multiple_of(bar_steps).min(MOST_STEPS),
        false if turn.is_fine || steps <= bar_steps => steps.saturating_sub(1),
        false => (steps - 1) / bar_steps * bar_steps,
    };
    let edit = match column {
        0 => {
            context.state.part = turn.through(context.state.part, PARTS);
            return Ok(());
        }
        1 => LoopEdit::SetSteps(id, (0..turn.detents.abs()).fold(track.steps, next)),
        _ => LoopEdit::SetGrid(
            id,
            turn.through(grid_index(&track), GRIDS.len() + 1).checked_sub(1).map(|index| GRIDS[index]),
        ),
    };
    context.editor.edit_loops(vec![edit])
}

fn tempo_bpm(view: View) -> f32 {
    Some(view.get(Sequencer::Tempo.into()))
        .filter(|&own| own > 0.0 && !view.state.live.follows_clock)
        .unwrap_or(view.state.live.tempo_bpm)
}

impl Screen for SequencerScreen {
    fn controls(&self, view: View) -> Controls {
        let ([part, length, grid], bpm, range) =
            (track_columns(view), tempo_bpm(view), Param::from(Arp::Tempo));
        let tempo =
            Column::new("Tempo", Readout::number(range, bpm), Gauge::Bar(0.0, range.row().travel(bpm)));
        let has_track = view.editor.performance().loops.track(shown_track(view).0).is_some();
        Controls {
            columns: [part, length, grid, Column { is_dimmed: view.state.live.follows_clock, ..tempo }]
                .map(Some),
            keys: transport::keys(view, SoftKey::new("Clear").available(has_track)),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let (id, track) = shown_track(view);
        pictures::piano_roll(canvas, view, id, &track, None);
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        if encoder < 3 {
            return turn_track(encoder, turn, context);
        }
        let step = if turn.is_fine { 0.1 } else { 1.0 };
        let steps = turn.through((tempo_bpm(context.view()) / step).round() as usize, 4001);
        context.set(
            Sequencer::Tempo.into(),
            Param::from(Arp::Tempo).row().nearest((10.0 * step * steps as f32).round() / 10.0),
        )
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        match transport::KEYS.get(encoder) {
            Some(TransportKey::Play) => context.editor.play_tracks(),
            Some(&key) => context.editor.press(key),
            None => {
                context.editor.edit_loops(vec![LoopEdit::ClearTrack(shown_track(context.view()).0)])?;
                context.state.say("Shift + Left goes back");
            }
        }
        Ok(())
    }
}
