//! A cloud's grains on its waveform, and their windows through time.

use super::Scene;
use super::sample::{FIELD, caption};
use crate::engine::picture::{GrainMark, SourcePicture, Waveform};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::TEXT;

const MOST_GRAINS: usize = 48;
const WINDOW_POINTS: usize = 150;

/// With no note they stand still.
pub(super) fn of(scene: &Scene, waveform: &dyn Waveform) -> Vec<GrainMark> {
    let (playhead, age_s) =
        (scene.playing.playheads[scene.copy], scene.playing.newest.map_or(0.0, |note| note.age_s));
    waveform.grains(
        scene.values,
        playhead.map(|[across, _]| across),
        (age_s, scene.live.tempo_bpm),
        MOST_GRAINS,
    )
}

/// Each is the stretch that it reads, at the height of its pitch or its pan, with a dot as bright as its window.
pub(super) fn draw(canvas: &mut Canvas, scene: &Scene, grains: &[GrainMark]) {
    for &GrainMark { span: [start, end], progress, gain, height } in grains {
        let at = |across: f32| FIELD.at(across.clamp(0.0, 1.0), 0.5 + 0.44 * height);
        canvas.line(at(start), at(end), 1.5, scene.accent());
        canvas.translucent_disc(
            at(start + (end - start) * progress),
            1.5 + 1.5 * gain,
            TEXT,
            0.3 + 0.7 * gain,
        );
    }
}

pub fn windows(canvas: &mut Canvas, scene: &Scene) {
    let SourcePicture::Waveform(waveform) = &scene.pictures().oscillators[scene.copy] else { return };
    let (windows, seconds) = waveform.windows(scene.values, scene.live.tempo_bpm, WINDOW_POINTS);
    for (number, window) in windows.iter().enumerate().rev() {
        let at =
            |(point, gain): (usize, &f32)| FIELD.at(point as f32 / (WINDOW_POINTS - 1) as f32, 0.92 * gain);
        let points: Vec<_> = window.iter().enumerate().map(at).collect();
        if number == 0 {
            canvas.graph(&points, FIELD.bottom(), scene.accent());
        } else {
            canvas.polyline(points, 1.0, scene.accent().faded(0.45));
        }
    }
    caption(
        canvas,
        "",
        &if seconds < 1.0 { format!("{:.0} ms", 1e3 * seconds) } else { format!("{seconds:.1} s") },
    );
}
