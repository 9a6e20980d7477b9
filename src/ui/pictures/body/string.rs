//! A string from its bridge to the finger, with the place where it is played. Bowed, it shows its travelling corner.

use super::{PLOT, Scene, caption, exciter_name, magnification, marker, shade};
use crate::engine::body::ShapeOutline;
use crate::param::Param;
use crate::ui::paint::theme::DIM;
use crate::ui::paint::{Canvas, Rect};

const SWING: f32 = 0.36;

pub fn draw(canvas: &mut Canvas, scene: &Scene, place: Param, outline: Option<ShapeOutline>) {
    let slopes = outline.map_or(&[0.0][..], |outline| &scene.live.body.words[..outline.words]);
    let count = slopes.len() as f32;
    let mean = slopes.iter().sum::<f32>() / count;
    let mut heights = vec![0.0];
    slopes.iter().for_each(|slope| heights.push(heights[heights.len() - 1] + (slope - mean) / count));
    let gain = outline.map_or(0.0, |outline| magnification(&heights, outline.full_scale));

    let field = PLOT.inset(8.0, 0.0);
    let point = |k: usize| field.at(k as f32 / count, 0.5 + SWING * gain * heights[k]);
    for (x, y) in [point(0), point(slopes.len())] {
        canvas.fill(Rect::new(x - 1.5, y - 12.0, 3.0, 24.0), DIM);
    }
    for (k, height) in heights[..slopes.len()].iter().enumerate() {
        canvas.line(point(k), point(k + 1), 2.0, shade(gain * height).mix(DIM, 0.3));
    }
    let share = scene.values[place];
    let at = (field.at(share, 0.0).0, point((share * count) as usize).1);
    marker(canvas, at, exciter_name(scene.values), scene.colour(place));
    caption(canvas, "", outline.map(|outline| outline.lowest_hz));
}
