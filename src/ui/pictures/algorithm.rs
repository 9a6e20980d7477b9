//! An FM oscillator's operators, with the carriers at the bottom. Each box is filled to its operator's level.

use super::{PLOT, Scene};
use crate::dsp::units::gain_to_db;
use crate::engine::picture::{Links, Operators, SourcePicture};
use crate::param::{OPERATORS, Operator};
use crate::ui::paint::theme::{DIM, FAINT, KNOBS, MODULATION, RAISED, TEXT};
use crate::ui::paint::{Canvas, Point, Rect, Style};
use crate::ui::readout::Readout;

const BOX: Point = (46.0, 18.0);
/// The levels that a box spans.
const RANGE_DB: f32 = 60.0;

pub fn operators<'a>(scene: &Scene<'a>) -> Option<&'a dyn Operators> {
    match &scene.pictures().oscillators[scene.copy] {
        SourcePicture::Operators(operators) => Some(&**operators),
        _ => None,
    }
}

/// Each operator's column and row. It stands a row above all that it modulates, and over the first of them if there is room.
fn places(links: &Links) -> [(usize, usize); OPERATORS] {
    let (mut places, mut columns) = ([(0, 0); OPERATORS], 0);
    for from in 0..OPERATORS {
        let below = || (0..from).filter(|&to| links.depths[to][from] > 0.0).map(|to| places[to]);
        let row = below().map(|(_, row)| row + 1).max().unwrap_or(0);
        let column =
            below().map(|(column, _)| column).find(|&column| !places[..from].contains(&(column, row)));
        places[from] = (column.unwrap_or(columns), row);
        columns = columns.max(places[from].0 + 1);
    }
    places
}

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let Some(stack) = operators(scene) else { return };
    let links = stack.links(scene.values);
    let places = places(&links);
    let (columns, rows) =
        places.iter().fold((1, 1), |most, place| (most.0.max(place.0 + 1), most.1.max(place.1 + 1)));
    let area = Rect { y: PLOT.y - 4.0, height: PLOT.height + 2.0, ..PLOT };
    let pitch = ((area.width / columns as f32).min(84.0), (area.height / rows as f32).min(34.0));
    let boxes = places.map(|(column, row)| {
        let x = area.centre().0 + pitch.0 * (column as f32 - 0.5 * (columns - 1) as f32);
        let (width, height) = (BOX.0.min(pitch.0 - 9.0), BOX.1.min(pitch.1 - 2.0));
        Rect::new(x - width / 2.0, area.bottom() - height - pitch.1 * row as f32, width, height)
    });
    draw_links(canvas, &links, &boxes);
    let live = scene.playing.operator_levels[scene.copy];
    for (operator, area) in boxes.into_iter().enumerate() {
        let copy = scene.copy * OPERATORS + operator;
        let level_db =
            live.map_or(scene.values[Operator::Level.of(copy)], |gains| gain_to_db(gains[operator]));
        let colour = if links.outputs[operator] > 0.0 { KNOBS[2] } else { MODULATION };
        if scene.member() == Some(operator) {
            canvas.rounded(area.inset(-1.5, -1.5), 4.0, TEXT);
        }
        canvas.rounded(area, 3.0, RAISED);
        let filled = Rect { width: area.width * (1.0 + level_db / RANGE_DB).clamp(0.0, 1.0), ..area };
        canvas.within(filled).rounded(area, 3.0, colour.faded(if live.is_some() { 0.6 } else { 0.35 }));
        let is_fixed = scene.values.is_on(Operator::Fixed.of(copy));
        let ratio =
            if is_fixed { "Hz".into() } else { Readout::of(Operator::Ratio.of(copy), scene.patch).value };
        let baseline = area.centre().1 + 4.5;
        canvas.text(&(operator + 1).to_string(), (area.x + 3.0, baseline), Style::SMALL.colour(TEXT));
        canvas.text(
            &ratio,
            (area.right() - 2.0, baseline),
            Style::TINY.colour(DIM.mix(TEXT, 0.6)).right().fit(area.width - 13.0),
        );
    }
}

fn draw_links(canvas: &mut Canvas, links: &Links, boxes: &[Rect; OPERATORS]) {
    let floor = boxes[0].bottom() + 5.0;
    let carriers = || {
        (0..OPERATORS)
            .filter(|&operator| links.outputs[operator] > 0.0)
            .map(|operator| boxes[operator].centre())
    };
    for (x, y) in carriers() {
        let leftmost = carriers().map(|(x, _)| x).fold(x, f32::min);
        canvas.polyline([(x, y), (x, floor), (leftmost, floor)], 1.5, KNOBS[2].faded(0.7));
    }
    for (to, from) in (0..OPERATORS).flat_map(|to| (0..OPERATORS).map(move |from| (to, from))) {
        let (source, target, colour) =
            (boxes[from], boxes[to], FAINT.mix(DIM, links.depths[to][from].cbrt()));
        match links.depths[to][from] {
            0.0 => {}
            _ if from > to => canvas.line(source.at(0.5, 0.0), target.at(0.5, 1.0), 1.5, colour),
            _ => {
                let (side, top) = (source.right().max(target.right()) + 4.5, target.y - 4.0);
                let (start, end) = (source.centre(), target.centre());
                canvas.polyline([start, (side, start.1), (side, top), (end.0, top), end], 1.5, colour);
            }
        }
    }
}
