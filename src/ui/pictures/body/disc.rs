//! A cymbal or a drumhead as rings and spokes, seen from above and in front, with the place where it is played.

use super::{PLOT, Scene, caption, exciter_name, magnification, marker, shade};
use crate::engine::body::ShapeOutline;
use crate::engine::picture::Disc;
use crate::ui::paint::theme::DIM;
use crate::ui::paint::{Canvas, Point};
use std::f32::consts::TAU;

const RINGS: usize = 8;
const SPOKES: usize = 32;
const RADIUS_PIXELS: f32 = 125.0;
const FORESHORTENING: f32 = 0.3;
const DOME_PIXELS: f32 = 26.0;
const SWING_PIXELS: f32 = 11.0;

pub fn draw(canvas: &mut Canvas, scene: &Scene, disc: &dyn Disc, outline: Option<ShapeOutline>) {
    let (contact, moved_by) = disc.contact(scene.values);
    let node = |k: usize| [(k / SPOKES) as f32 / RINGS as f32, TAU * (k % SPOKES) as f32 / SPOKES as f32];
    let places: Vec<_> = (0..(RINGS + 1) * SPOKES).map(node).chain([contact]).collect();
    let heights = outline.map_or(vec![0.0; places.len()], |outline| {
        let displacements = disc.displacements(outline, &scene.live.body.words[..], &places);
        let gain = magnification(&displacements, outline.full_scale);
        displacements.iter().map(|displacement| gain * displacement).collect()
    });
    let dome = DOME_PIXELS * disc.dome(scene.values);
    let project = |k: usize| -> Point {
        let ([radius, angle], (x, y)) = (places[k], PLOT.centre());
        let lift = dome * (1.0 - radius * radius) + SWING_PIXELS * heights[k];
        (
            x + RADIUS_PIXELS * radius * angle.cos(),
            y + 4.0 + FORESHORTENING * RADIUS_PIXELS * radius * angle.sin() - lift,
        )
    };
    for k in SPOKES..(RINGS + 1) * SPOKES {
        let (next, inner) = (k - k % SPOKES + (k + 1) % SPOKES, k - SPOKES);
        let between = |other: usize| shade(0.5 * (heights[k] + heights[other]));
        let (width, colour) = if k / SPOKES == RINGS { (1.5, DIM) } else { (1.0, between(next)) };
        canvas.line(project(k), project(next), width, colour);
        if k % 2 == 0 {
            canvas.line(project(k), project(inner), 1.0, between(inner));
        }
    }
    marker(canvas, project(places.len() - 1), exciter_name(scene.values), scene.colour(moved_by));
    let grid = outline.filter(|outline| outline.columns > 0);
    caption(
        canvas,
        &grid.map_or(String::new(), |grid| format!("{} points across", grid.columns)),
        outline.map(|outline| outline.lowest_hz),
    );
}
