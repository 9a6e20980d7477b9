//! The cymbal for the screen: its square grid, drawn out to a circle.

use super::control::contact;
use super::plan::CYMBAL_SIDE;
use crate::engine::body::ShapeOutline;
use crate::engine::picture::Disc;
use crate::param::{Cymbal, Param, Values};

pub struct CymbalPicture;

impl Disc for CymbalPicture {
    fn dome(&self, values: &Values) -> f32 {
        values[Cymbal::Dome]
    }

    fn contact(&self, values: &Values) -> ([f32; 2], Param) {
        let [x, y] = contact(values).map(|share| 1.0 - 2.0 * share);
        ([x.max(y), y.atan2(x)], Cymbal::Place.into())
    }

    fn displacements(&self, outline: ShapeOutline, words: &[f32], places: &[[f32; 2]]) -> Vec<f32> {
        let at = |&[radius, angle]: &[f32; 2]| {
            let (sine, cosine) = angle.sin_cos();
            let reach = radius / sine.abs().max(cosine.abs());
            let point = |along: f32, points: u32| {
                (((0.5 - 0.5 * reach * along) * points as f32) as u32).min(points - 1) as usize
            };
            words[point(sine, outline.columns.max(2) - 1) * CYMBAL_SIDE
                + point(cosine, outline.columns.max(1))]
        };
        places.iter().map(at).collect()
    }
}
