//! A wave sequence: each step's cycle at the height of its pitch, as wide as it lasts, with its fade and the playhead.

use super::{PLOT, Scene};
use crate::engine::picture::SourcePicture;
use crate::param::{Osc, Sequence, SequenceStep};
use crate::ui::paint::theme::{DIM, FAINT, RAISED, TEXT};
use crate::ui::paint::{Canvas, Rect};

const POINTS: usize = 32;

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let SourcePicture::Steps(tables) = &scene.pictures().oscillators[scene.copy] else { return };
    let value = |row: SequenceStep, step: usize| scene.values[row.of(scene.copy * tables.len() + step)];
    let played = scene.values[Sequence::Steps.of(scene.copy)] as usize;
    let shown = played.max(scene.member().map_or(0, |step| step + 1));
    let total: f32 = (0..shown).map(|step| value(SequenceStep::Length, step)).sum();
    let reach = (0..shown).fold(7.0, |reach, step| value(SequenceStep::Pitch, step).abs().max(reach));
    let (playhead, mut start) =
        (scene.playing.playheads[scene.copy].map(|[place, _]| place * tables.len() as f32), 0.0);
    for (step, table) in tables[..shown].iter().enumerate() {
        let end = start + value(SequenceStep::Length, step) / total;
        let cell = PLOT.between(std::mem::replace(&mut start, end), end).inset(1.0, 0.0);
        let is_selected = scene.member().is_none_or(|selected| selected == step);
        canvas.fill(cell, RAISED.faded(if is_selected { 1.0 } else { 0.55 }));
        let faded = cell.at(value(SequenceStep::Fade, step), 1.0);
        canvas.polygon(&[cell.at(0.0, 0.0), faded, cell.at(0.0, 1.0)], FAINT.faded(0.7));
        let mut cycle = [0.0; POINTS];
        table.frame(
            (value(SequenceStep::Position, step) + scene.values[Osc::Position.of(scene.copy)]).min(1.0),
            &mut cycle,
        );
        let (middle, height) =
            (0.5 + 0.28 * value(SequenceStep::Pitch, step) / reach, 0.18 * value(SequenceStep::Level, step));
        let points = (0..=POINTS)
            .map(|n| cell.inset(2.0, 0.0).at(n as f32 / POINTS as f32, middle + height * cycle[n % POINTS]));
        let colour = if step >= played {
            FAINT
        } else if is_selected {
            scene.accent()
        } else {
            DIM
        };
        canvas.polyline(points, 1.5, colour);
        if let Some(place) = playhead.filter(|&place| place as usize == step) {
            canvas.fill(Rect { x: cell.at(place.fract(), 0.0).0, width: 1.5, ..cell }, TEXT);
        }
    }
}
