//! A drawn shape, as one note runs through it.

use crate::dsp::envelope::remaining;
use crate::param::{Division, Shape, ShapePoint, Values};

const POINTS: usize = ShapePoint::SECTION.members;

#[derive(Clone, Copy, Default)]
pub struct ShapeState {
    /// The point that it is on its way to, and the share of the way that it has come.
    point: usize,
    progress: f32,
    /// Where it set out from, if that was not the point before.
    from: Option<f32>,
    level: f32,
    is_released: bool,
}

/// One shape's points, counted from 0.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub values: &'a Values,
    pub shape: usize,
}

impl Outline<'_> {
    pub fn points(self) -> usize {
        self.values[Shape::Points.of(self.shape)] as usize
    }

    pub fn value(self, row: ShapePoint, point: usize) -> f32 {
        self.values[row.of(self.shape * POINTS + point)]
    }

    pub fn sustain(self) -> Option<usize> {
        (self.values[Shape::Sustain.of(self.shape)] as usize)
            .checked_sub(1)
            .filter(|&point| point < self.points())
    }

    /// Its first and last points, if there is any time between them.
    pub fn looped(self) -> Option<[usize; 2]> {
        let point = |row: Shape| (self.values[row.of(self.shape)] as usize).min(self.points()) - 1;
        let [start, end] = [Shape::LoopStart, Shape::LoopEnd].map(point);
        let takes_time = (start + 1..=end).any(|point| self.value(ShapePoint::Length, point) > 0.0);
        (self.values.is_on(Shape::Loop.of(self.shape)) && takes_time).then_some([start, end])
    }

    /// The height on the way to a point, from a level or else from the point before.
    pub fn height(self, point: usize, progress: f32, from: Option<f32>) -> f32 {
        let from = from.unwrap_or(self.value(ShapePoint::Level, point.saturating_sub(1)));
        let to = self.value(ShapePoint::Level, point);
        to + (from - to) * remaining(self.value(ShapePoint::Curve, point), progress)
    }
}

impl ShapeState {
    pub fn place(&self) -> (usize, f32) {
        (self.point, self.progress)
    }

    /// Moves on, and returns what the matrix gets.
    pub fn advance(&mut self, outline: Outline, is_held: bool, tempo_bpm: f32, seconds: f64) -> f32 {
        let Outline { values, shape } = outline;
        let (last, sustain) = (outline.points() - 1, outline.sustain());
        if !std::mem::replace(&mut self.is_released, !is_held)
            && let Some(sustain) = sustain.filter(|&point| !is_held && self.point <= point && point < last)
        {
            (self.point, self.progress, self.from) = (sustain + 1, 0.0, Some(self.level));
        }
        let unit_s = match values.is_on(Shape::Sync.of(shape)) {
            true => values.choice::<Division>(Shape::Division.of(shape)).seconds(tempo_bpm),
            false => values[Shape::Time.of(shape)].into(),
        };
        let mut units = (seconds / unit_s) as f32;
        // A loop that is far shorter than a block is not followed.
        for _ in 0..2 * POINTS {
            self.point = self.point.min(last);
            let length = outline.value(ShapePoint::Length, self.point);
            let rest = (1.0 - self.progress) * length;
            if units < rest {
                self.progress += units / length;
                break;
            }
            (units, self.progress) = (units - rest, 1.0);
            let next = match outline.looped() {
                Some([start, end])
                    if end == self.point && (is_held || sustain.is_none_or(|point| point < end)) =>
                {
                    start + 1
                }
                _ if self.point == last || is_held && sustain == Some(self.point) => break,
                _ => self.point + 1,
            };
            (self.point, self.progress, self.from) = (next, 0.0, None);
        }
        self.level = outline.height(self.point, self.progress, self.from);
        self.level * values[Shape::Level.of(shape)]
    }
}
