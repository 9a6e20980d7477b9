//! The body as it vibrates: the newest note's own displacements, or with no note the body at rest.

mod disc;
mod keys;
mod modes;
mod network;
mod sheet;
mod string;

use super::{PLOT, Scene, output};
use crate::engine::body::Outline;
use crate::engine::picture::BodyPicture;
use crate::param::{Exciter, Tool, Values};
use crate::ui::paint::theme::{DIM, FAINT, KNOBS, TEXT};
use crate::ui::paint::{Canvas, Colour, Point, Style};

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let live = scene.live.body.outline.filter(|&(part, _)| part == scene.view.state.part);
    let shape = if let Some((_, Outline::Shape(shape))) = live { Some(shape) } else { None };
    match (&scene.pictures().body, live.map(|(_, outline)| outline)) {
        (&BodyPicture::Grid(edge), Some(Outline::Grid(outline))) => {
            sheet::draw(canvas, scene, edge, Some(outline))
        }
        (&BodyPicture::Grid(edge), _) => sheet::draw(canvas, scene, edge, None),
        (BodyPicture::Network(_), Some(Outline::Network(outline))) => {
            network::vibrating(canvas, scene, outline)
        }
        (BodyPicture::Network(as_set), _) => {
            network::at_rest(canvas, scene, as_set(scene.patch, scene.values))
        }
        (BodyPicture::Disc(disc), _) => disc::draw(canvas, scene, &**disc, shape),
        (&BodyPicture::String(place, _), _) => string::draw(canvas, scene, place, shape),
        (BodyPicture::Modes(modes), _) => modes::draw(canvas, scene, &**modes, shape),
        (BodyPicture::Keys, _) => keys::draw(canvas, scene, shape),
        (BodyPicture::Response(_), _) => output::draw(canvas, scene),
    }
}

/// The gain that draws displacements at up to 1. It lifts quiet ones, so that a body is seen to move as long as it is heard.
fn magnification(displacements: &[f32], full_scale: f32) -> f32 {
    let peak = displacements.iter().fold(f32::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
    (2.0 * peak / full_scale).powf(0.3).min(1.0) / peak
}

/// Warm above its place at rest and cool below.
fn shade(height: f32) -> Colour {
    FAINT.mix(DIM, 0.4).mix(KNOBS[usize::from(height < 0.0)], (1.6 * height.abs()).min(1.0))
}

/// What plays the body. A bow is named even beside a strike, since it is what sustains the note.
fn exciter_name(values: &Values) -> &'static str {
    match values.choice(Exciter::Tool) {
        _ if values[Exciter::Bow] > 0.0 => "Bow",
        _ if values[Exciter::Strike] == 0.0 && values[Exciter::Drive] > 0.0 => "Drive",
        Tool::Mallet => "Mallet",
        Tool::Pluck => "Pluck",
    }
}

fn marker(canvas: &mut Canvas, (x, y): Point, label: &str, colour: Colour) {
    let colour = if colour == DIM { TEXT } else { colour };
    canvas.line((x, y), (x, y - 9.0), 1.0, colour);
    canvas.disc((x, y), 2.5, colour);
    canvas.text(label, (x, y - 11.0), Style::TINY.colour(colour).centred());
}

fn caption(canvas: &mut Canvas, size: &str, lowest_hz: Option<f32>) {
    canvas.text(size, (PLOT.x, PLOT.y + 4.0), Style::TINY);
    if let Some(hz) = lowest_hz {
        canvas.text(&format!("{hz:.0} Hz"), (PLOT.right(), PLOT.bottom() + 4.0), Style::TINY.right());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synth::testing::sound;

    #[test]
    fn the_exciter_is_named_for_what_it_is() {
        for (assignments, name) in [
            ("", "Mallet"),
            ("body.tool=pluck", "Pluck"),
            ("body.bow=0.5", "Bow"),
            ("body.strike=0 body.drive=1", "Drive"),
        ] {
            assert_eq!(exciter_name(&sound(assignments).patch.values), name);
        }
    }
}
