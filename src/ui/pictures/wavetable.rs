//! An oscillator's wavetable in perspective with its position, and one cycle as the warps leave it.

use super::{PLOT, Scene};
use crate::engine::picture::{SourcePicture, Waves};
use crate::param::{Osc, Vary};
use crate::ui::paint::theme::{BACKGROUND, DIM, FAINT, KNOBS, PICTURE, TEXT};
use crate::ui::paint::{Canvas, Point, Rect, Style};

const SLICES: u8 = 13;
const POINTS: usize = 128;

fn table<'a>(scene: &Scene<'a>) -> Option<&'a dyn Waves> {
    match &scene.pictures().oscillators[scene.copy] {
        SourcePicture::Waves(waves) => Some(&**waves),
        SourcePicture::Steps(steps) => Some(&*steps[0]),
        _ => None,
    }
}

/// The table's first frame is nearest, at the lower left, and its last is furthest.
fn slice(table: &dyn Waves, position: f32, depth: f32) -> Vec<Point> {
    let scale = 1.0 / (1.0 + 0.35 * depth);
    let far = depth * 1.35 * scale;
    let area =
        Rect::new(PLOT.x + 4.0 + 132.0 * far, PLOT.bottom() - 44.0 - 54.0 * far, 218.0 * scale, 48.0 * scale);
    let mut samples = [0.0; POINTS];
    table.frame(position, &mut samples);
    (0..=POINTS).map(|n| area.at(n as f32 / POINTS as f32, 0.5 + 0.5 * samples[n % POINTS])).collect()
}

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let Some(table) = table(scene) else { return };
    let (osc, position) = (scene.copy, scene.values[Osc::Position.of(scene.copy)]);
    let reach = scene.values[Vary::Position.of(osc)] / 2.0;
    for depth in (0..SLICES).rev().map(|n| f32::from(n) / f32::from(SLICES - 1)) {
        // The slices that some of the unison plays are lit too.
        let colour = match (depth - position).abs() < reach {
            true => scene.colour(Vary::Position.of(osc)).mix(TEXT, 0.1).faded(0.8),
            false => scene.colour(Osc::Table.of(osc)).faded(0.5 - 0.22 * depth),
        };
        canvas.polyline(slice(table, depth, depth), 1.0, colour);
    }
    let (played, colour) = (slice(table, position, position), scene.colour(Osc::Position.of(osc)));
    canvas.polyline(played.iter().copied(), 4.5, BACKGROUND);
    canvas.polyline(played, 2.0, if colour == DIM { TEXT } else { colour });
    if let Some(layout) = table.layout() {
        canvas.text(&layout, (PLOT.x, PICTURE.y + 12.0), Style::TINY.fit(200.0));
    }
}

/// The cycle on the left, over its plain self, and its harmonics on the right.
pub fn warped(canvas: &mut Canvas, scene: &Scene) {
    const HARMONICS: usize = 32;
    let Some(table) = table(scene) else { return };
    let (wave, bars) = (PLOT.between(0.0, 0.62).inset(0.0, 6.0), PLOT.between(0.68, 1.0));
    let cycle = table.cycle(scene.values);
    let trace = |samples: &[f32]| -> Vec<Point> {
        let zoom = 0.5 / samples.iter().fold(1.0, |peak: f32, sample| peak.max(sample.abs()));
        samples
            .iter()
            .enumerate()
            .map(|(n, sample)| wave.at(n as f32 / samples.len() as f32, 0.5 + zoom * sample))
            .collect()
    };
    let mut plain = [0.0; POINTS];
    table.frame(scene.values[Osc::Position.of(scene.copy)], &mut plain);
    canvas.polyline(trace(&plain), 1.0, FAINT);
    canvas.graph(&trace(&cycle.points), wave.centre().1, scene.accent());
    for (index, level) in cycle.harmonics.iter().take(HARMONICS).enumerate() {
        let (cell, up) =
            (bars.cell(index, HARMONICS, 1), (1.0 + level.max(1e-6).log10() / 2.5).clamp(0.01, 1.0));
        let colour = if index % 2 == 0 { TEXT } else { KNOBS[0].mix(DIM, 0.8) };
        canvas.fill(Rect::new(cell.x, cell.at(0.0, up).1, 2.0, up * cell.height), colour.faded(0.85));
    }
}
