//! An oscillator's recording, with the part that is played, its loop, its grains and the playhead.

use super::{PLOT, Scene, grains};
use crate::dsp;
use crate::engine::picture::{Marks, Root, SourcePicture};
use crate::param::{Sample, Spectral};
use crate::ui::paint::theme::{FAINT, MODULATION, RAISED};
use crate::ui::paint::{Canvas, Rect, Style};
use crate::ui::readout::key_name;

/// Leaves a line for the root and the length.
pub(super) const FIELD: Rect = Rect { height: PLOT.height - 10.0, ..PLOT };

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let SourcePicture::Waveform(waveform) = &scene.pictures().oscillators[scene.copy] else { return };
    let (outline, Marks { played, looped }) = (waveform.outline(), waveform.marks(scene.values));
    if let Some([start, end]) = looped {
        canvas.fill(Rect { x: FIELD.at(start, 0.0).0, width: (end - start) * FIELD.width, ..FIELD }, RAISED);
    }
    let peak = dsp::peak(outline.as_flattened()).max(1e-9);
    let grains = grains::of(scene, waveform.as_ref());
    // Grains must stand out from it.
    let colour =
        scene.colour(Spectral::Source.of(scene.copy)).faded(if grains.is_empty() { 1.0 } else { 0.5 });
    for (point, extremes) in outline.iter().enumerate() {
        let across = point as f32 / outline.len() as f32;
        let [(x, bottom), (_, top)] = extremes.map(|sample| FIELD.at(across, 0.5 + 0.42 * sample / peak));
        let is_played = (played[0]..played[1]).contains(&across);
        canvas
            .fill(Rect::new(x.round(), top, 1.0, bottom - top + 1.0), if is_played { colour } else { FAINT });
    }

    let mut line =
        |across: f32, width, colour| canvas.line(FIELD.at(across, 0.0), FIELD.at(across, 1.0), width, colour);
    let loop_ends = [Sample::LoopStart, Sample::LoopEnd].into_iter().zip(looped.into_iter().flatten());
    for (row, across) in [Sample::Start, Sample::End].into_iter().zip(played).chain(loop_ends) {
        if scene.shows(row.of(scene.copy)) {
            line(across, 1.5, scene.colour(row.of(scene.copy)));
        }
    }
    if let Some([across, _]) = scene.playing.playheads[scene.copy] {
        line(across.clamp(0.0, 1.0), 2.0, MODULATION);
    }
    grains::draw(canvas, scene, &grains);
    let (left, right) = match waveform.root(scene.values) {
        Some(Root { hz, offered_hz }) => {
            let offer = offered_hz.map(|hz| format!(". It sounds like {}: set Root to detected", pitch(hz)));
            (
                format!("Root {}{}", pitch(hz), offer.unwrap_or_default()),
                format!("{:.1} s", waveform.seconds()),
            )
        }
        None => (format!("{:.0} s ago", waveform.seconds()), "Now".into()),
    };
    caption(canvas, &left, &right);
}

pub(super) fn caption(canvas: &mut Canvas, left: &str, right: &str) {
    let (y, room) = (PLOT.bottom() + 4.0, PLOT.width - Style::TINY.width(right) - 8.0);
    canvas.text(left, (PLOT.x, y), Style::TINY.fit(room));
    canvas.text(right, (PLOT.right(), y), Style::TINY.right());
}

/// Such as "A3" or "A3 +12 c".
fn pitch(hz: f64) -> String {
    let note = 69.0 + 12.0 * (hz / 440.0).log2();
    let (name, cents) = (key_name(note.round() as u8), (100.0 * (note - note.round())).round());
    if cents == 0.0 { name } else { format!("{name} {cents:+} c") }
}
