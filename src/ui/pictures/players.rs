//! An ensemble's players: their resonances, their ways into a note and on to the next, and their seats.

use super::output::{across_at, hz_at, spectrum};
use super::{PLOT, Scene};
use crate::dsp::units::{MIDDLE_C_HZ, cents_to_ratio, gain_to_db};
use crate::engine::picture::{BodyPicture, Players, Resonances, SourcePicture};
use crate::param;
use crate::ui::paint::theme::{FAINT, KNOBS, PICTURE, RAISED, TEXT};
use crate::ui::paint::{Canvas, Point, Rect, Style};

/// More curves than this could not be told apart.
const MOST_CURVES: usize = 8;

fn players<'a>(scene: &Scene<'a>) -> Option<&'a dyn Players> {
    let SourcePicture::Players(players) = &scene.pictures().oscillators[scene.copy] else { return None };
    Some(&**players)
}

fn note_hz(scene: &Scene) -> f64 {
    scene.playing.newest.as_ref().map_or(MIDDLE_C_HZ, |note| note.hz.into())
}

/// The first is drawn in front of the others, and bolder.
fn curves(canvas: &mut Canvas, scene: &Scene, curves: Vec<Vec<Point>>) {
    for (index, points) in curves.iter().enumerate().rev() {
        let (width, colour) =
            if index == 0 { (2.0, scene.accent()) } else { (1.0, FAINT.mix(scene.accent(), 0.45)) };
        points.windows(2).for_each(|pair| canvas.line(pair[0], pair[1], width, colour));
    }
}

pub fn resonances(canvas: &mut Canvas, scene: &Scene) {
    players(scene).into_iter().for_each(|players| responses(canvas, scene, players));
}

pub fn body_resonances(canvas: &mut Canvas, scene: &Scene) {
    if let BodyPicture::String(_, body) = &scene.pictures().body {
        responses(canvas, scene, &**body);
    }
}

fn responses(canvas: &mut Canvas, scene: &Scene, resonances: &dyn Resonances) {
    const POINTS: u16 = 200;
    const RANGE_DB: f32 = 60.0;
    spectrum(canvas, scene.live, FAINT);
    let hz: Vec<f32> = (0..=POINTS).map(|n| hz_at(f32::from(n) / f32::from(POINTS))).collect();
    let responses = resonances.responses(scene.values, note_hz(scene), MOST_CURVES, &hz);
    let highest = responses.iter().flatten().fold(f32::MIN_POSITIVE, |highest, &gain| highest.max(gain));
    let point = |(&gain, &hz): (&f32, &f32)| {
        PICTURE.at(across_at(hz), 0.92 + gain_to_db((gain / highest).max(1e-4)) / RANGE_DB)
    };
    curves(canvas, scene, responses.iter().map(|gains| gains.iter().zip(&hz).map(point).collect()).collect());
}

/// A note, and after a second the one a tone above it.
pub fn pitches(canvas: &mut Canvas, scene: &Scene) {
    const STEPS: usize = 160;
    const SECOND_NOTE: (usize, f32) = (100, 200.0);
    const RANGE_CENTS: [f32; 2] = [-150.0, 300.0];
    let Some(players) = players(scene) else { return };
    let first_hz = note_hz(scene);
    let played =
        |step| first_hz * cents_to_ratio(if step < SECOND_NOTE.0 { 0.0 } else { SECOND_NOTE.1.into() });
    let up = |cents: f32| (cents - RANGE_CENTS[0]) / (RANGE_CENTS[1] - RANGE_CENTS[0]);
    for cents in [0.0, SECOND_NOTE.1] {
        canvas.fill(Rect { y: PLOT.at(0.0, up(cents)).1, height: 1.0, ..PLOT }, RAISED);
    }
    canvas.text("1.6 s", (PLOT.right(), PLOT.bottom() + 4.0), Style::TINY.right());
    let point = |(step, hz): (usize, Option<f32>)| {
        Some(PLOT.at(step as f32 / STEPS as f32, up(1200.0 * (hz?.max(1.0) / first_hz as f32).log2())))
    };
    let pitches = players.pitches(scene.values, MOST_CURVES, &(0..STEPS).map(played).collect::<Vec<_>>());
    curves(
        canvas,
        scene,
        pitches.into_iter().map(|own| own.into_iter().enumerate().filter_map(point).collect()).collect(),
    );
}

/// From above, with the listener at the bottom.
pub fn seats(canvas: &mut Canvas, scene: &Scene) {
    let Some(players) = players(scene) else { return };
    let depth = param::Players::Depth.of(scene.copy);
    let (stage, depth_m) = (PLOT.inset(24.0, 6.0), scene.values[depth]);
    canvas.fill(Rect { y: PLOT.bottom() + 2.0, height: 1.0, ..stage }, RAISED);
    canvas.text("L", (PLOT.x, PLOT.bottom() + 4.0), Style::TINY);
    canvas.text("R", (PLOT.right(), PLOT.bottom() + 4.0), Style::TINY.right());
    canvas.text(&format!("{depth_m:.0} m"), (PLOT.x, PLOT.y + 4.0), Style::TINY);
    for [pan, row] in players.seats(scene.values) {
        let back = row * depth.row().travel(depth_m);
        canvas.translucent_disc(
            stage.at(0.5 + 0.5 * pan, back),
            4.5 - 2.0 * back,
            KNOBS[0].mix(TEXT, 0.4 * (1.0 - back)),
            0.9 - 0.5 * back,
        );
    }
}
