//! A drawn shape with its points, its loop, its sustain point and the newest note's playhead.

use super::envelope::draw_playhead;
use super::{PLOT, Scene, remark};
use crate::param::{Shape, ShapePoint, Source};
use crate::synth::Outline;
use crate::ui::modulate::nth;
use crate::ui::paint::theme::{DIM, FAINT, RAISED, TEXT};
use crate::ui::paint::{Canvas, Point, Rect};

const AREA: Rect = PLOT.inset(4.0, 3.0);

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let (outline, source) =
        (Outline { values: scene.values, shape: scene.copy }, nth(Source::Shape1, scene.copy));
    let length = |point: usize| outline.value(ShapePoint::Length, point);
    let total = (0..outline.points()).map(length).sum::<f32>().max(1e-6);
    let across = |point: usize, progress: f32| {
        ((0..point).map(length).sum::<f32>() + progress * length(point)) / total
    };
    let at = |point: usize, progress: f32| {
        AREA.at(across(point, progress), 0.5 + 0.5 * outline.height(point, progress, None))
    };
    if let Some([start, end]) = outline.looped() {
        canvas.fill(AREA.between(across(start, 1.0), across(end, 1.0)), RAISED);
    }
    canvas.line(AREA.at(0.0, 0.5), AREA.at(1.0, 0.5), 1.0, FAINT);
    if let Some((x, _)) = outline.sustain().map(|point| at(point, 1.0)) {
        canvas.line((x, AREA.y), (x, AREA.bottom()), 1.5, scene.colour(Shape::Sustain.of(scene.copy)));
    }
    let colour = |point: usize| {
        if scene.member().is_none_or(|selected| selected == point) { scene.accent() } else { DIM }
    };
    for point in 0..outline.points() {
        let line: Vec<Point> = (0..=16u8).map(|n| at(point, f32::from(n) / 16.0)).collect();
        canvas.graph(&line, AREA.centre().1, colour(point));
    }
    for point in 0..outline.points() {
        let is_selected = scene.member() == Some(point);
        canvas.disc(
            at(point, 1.0),
            if is_selected { 4.5 } else { 2.5 },
            if is_selected { TEXT } else { colour(point) },
        );
    }
    match scene.playing.newest {
        _ if scene.member().is_some_and(|point| point >= outline.points()) => {
            remark(canvas, "Past the last: raise Points")
        }
        _ if !scene.uses(source) => remark(canvas, "Unused: hold Mod and turn a value"),
        Some(note) => {
            let (point, progress) = note.shapes[scene.copy];
            draw_playhead(canvas, at(point.min(outline.points() - 1), progress));
        }
        None => {}
    }
}
