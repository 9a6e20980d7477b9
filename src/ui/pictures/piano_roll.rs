//! A track as it is heard: its notes against time, with a tick under each move of a knob, a pedal or a wheel.

use super::PLOT;
use crate::param::Sequencer;
use crate::sound::loops::{PULSES_A_BEAT, Track, TrackAction, TrackId};
use crate::ui::paint::theme::{ALARM, DIM, FAINT, KNOBS, MODULATION, RAISED, TEXT};
use crate::ui::paint::{Canvas, Rect, Style};
use crate::ui::state::View;

/// The fewest semitones from the bottom to the top.
const LEAST_RANGE: u8 = 14;

/// `cursor` is a line of the track's grid.
pub fn draw(canvas: &mut Canvas, view: View, id: TrackId, track: &Track, cursor: Option<u32>) {
    let (area, length) = (Rect { y: PLOT.y + 14.0, height: PLOT.height - 12.0, ..PLOT }, track.pulses());
    let span = |from: u32, pulses: u32| {
        let stretch =
            area.between(from as f32 / length as f32, (from + pulses).min(length) as f32 / length as f32);
        Rect { width: stretch.width.max(1.0), ..stretch }
    };
    let bar = view.get(Sequencer::Beats.into()) as u32 * PULSES_A_BEAT;
    canvas.fill(area, RAISED.faded(0.6));
    for at in (0..length).step_by(if length > 8 * bar { bar } else { PULSES_A_BEAT } as usize) {
        canvas.fill(span(at, 0), if at % bar == 0 { FAINT } else { RAISED });
    }
    cursor.into_iter().for_each(|line| canvas.tint(span(line, track.grid_pulses()), KNOBS[3], 0.45));

    let events = track.as_heard(view.get(Sequencer::Swing.into()));
    let keys = events
        .iter()
        .filter_map(|event| if let TrackAction::Note { key, .. } = event.action { Some(key) } else { None });
    let (lowest, highest) = (keys.clone().min().unwrap_or(60), keys.max().unwrap_or(60));
    let (range, notes) = (
        f32::from((highest - lowest).max(LEAST_RANGE)),
        Rect { height: area.height - 5.0, ..area }.inset(0.0, 4.0),
    );
    let thickness = (notes.height / range).clamp(2.0, 4.0).round();
    for event in events {
        if let TrackAction::Note { key, velocity, pulses } = event.action {
            let height = 0.5 + (f32::from(key) - f32::from(lowest) / 2.0 - f32::from(highest) / 2.0) / range;
            let (y, colour) = (
                (notes.at(0.0, height).1 - thickness / 2.0).round(),
                KNOBS[0].faded(0.45 + 0.55 * f32::from(velocity) / 127.0),
            );
            let wrapped =
                (event.at + pulses).checked_sub(length).filter(|&over| over > 0).map(|over| span(0, over));
            for stretch in [span(event.at, pulses)].into_iter().chain(wrapped) {
                canvas.fill(
                    Rect { y, height: thickness, width: (stretch.width - 1.0).max(2.0), ..stretch },
                    colour,
                );
            }
        } else {
            canvas.fill(Rect { y: area.bottom() - 3.0, height: 3.0, ..span(event.at, 0) }, MODULATION);
        }
    }

    let (transport, baseline) = (&view.state.live.transport, PLOT.y + 8.0);
    let colour = if transport.is_recording { ALARM } else { TEXT };
    canvas.text(&format!("Pattern {}", id.pattern + 1), (area.x, baseline), Style::SMALL.colour(DIM));
    let Some(position) = transport.position else { return };
    let at = position.pulses.rem_euclid(length.into()) as u32;
    let words = match position.pulses {
        _ if position.pattern != id.pattern => format!("after pattern {}", position.pattern + 1),
        ..0 => format!("Count-in {}", -position.pulses.div_euclid(PULSES_A_BEAT.into())),
        0.. => {
            canvas.fill(Rect { width: 2.0, ..span(at, 0) }, colour);
            format!("Bar {}, beat {}", at / bar + 1, at % bar / PULSES_A_BEAT + 1)
        }
    };
    canvas.text(&words, (area.right(), baseline), Style::SMALL.colour(colour).right());
}
