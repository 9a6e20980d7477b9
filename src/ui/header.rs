//! The top of every page: the sound's name, status badges, the load, a MIDI light and the level meter. Under it is the
//! ribbon, which names the open screen and its neighbours.

use super::paint::theme::{
    ALARM, BACKGROUND, CAUTION, DIM, FAINT, HEADER, KNOBS, MARGIN, RAISED, RIBBON, TEXT,
};
use super::paint::{Canvas, Colour, Rect, Style};
use super::readout::in_words;
use super::state::View;
use crate::synth::TransportState;

const BASELINE: f32 = 17.0;
/// The bottom of the level meter.
const QUIETEST_DB: f32 = -54.0;

/// The home page already has the name in large letters, so there the header shows [`origin`] in its place.
pub fn draw(canvas: &mut Canvas, view: View, is_home: bool, is_midi_lit: bool) {
    canvas.fill(HEADER, RAISED);
    let mut right = HEADER.right() - MARGIN - 32.0;
    for (peak, y) in view.state.live.peaks.into_iter().zip([7.0, 13.0]) {
        let (track, level) = (Rect::new(right, y, 32.0, 4.0), 1.0 - 20.0 * peak.log10() / QUIETEST_DB);
        canvas.fill(track, FAINT);
        canvas.fill(track.between(0.0, level.clamp(0.0, 1.0)), if peak > 0.88 { CAUTION } else { KNOBS[1] });
    }
    canvas.disc((right - 10.0, 12.0), 3.5, if is_midi_lit { KNOBS[0] } else { FAINT });
    let load = view.status.load;
    let style = Style::SMALL.colour(if load > 0.8 { CAUTION } else { DIM }).right();
    right -= 20.0;
    right -= canvas.text(&format!("{:.0}%", 100.0 * load), (right, BASELINE), style).max(28.0) + 6.0;
    for (text, colour) in badges(view) {
        right -= badge(canvas, text, right, 1.0, colour) + 4.0;
    }

    let mut left = MARGIN;
    if view.state.part > 0 || view.editor.performance().sound_count() > 1 {
        left += badge(canvas, &(view.state.part + 1).to_string(), left, 0.0, DIM) + 6.0;
    }
    // The old sound plays until the new one is ready, so its name is grey until then.
    let style =
        Style::LABEL.fit(right - left - 12.0).colour(if view.editor.is_loading() { DIM } else { TEXT });
    left += match view.sound() {
        Some(_) if is_home => canvas.text(&origin(view), (left, BASELINE), style.colour(DIM)),
        Some(sound) => canvas.text(&sound.name, (left, BASELINE), style),
        None => canvas.text("Empty part", (left, BASELINE), style.colour(DIM)),
    };
    if has_unsaved_dot(view) {
        canvas.disc((left + 8.0, 12.0), 3.0, CAUTION);
    }
}

/// On an empty part it stands for the first part that has a sound.
pub fn has_unsaved_dot(view: View) -> bool {
    let part = view.sound().map_or_else(|| view.editor.performance().first_part(), |_| view.state.part);
    view.editor.is_edited(part) || view.editor.is_performance_edited()
}

fn badges(view: View) -> impl Iterator<Item = (&'static str, Colour)> {
    let (status, transport) = (view.status, &view.state.live.transport);
    let has_music = view.editor.cued_song().is_some() || !view.editor.performance().loops.is_empty();
    let badges = [
        (status.gpu_failure.is_some() || status.gpu_has_not_started, "NO GPU", ALARM),
        (status.is_thinning(), "THIN", CAUTION),
        (status.is_recording || transport.is_recording, "REC", ALARM),
        (view.editor.take_progress().is_some(), "TAKE", ALARM),
        (
            has_music && transport.state == TransportState::Playing && !transport.is_recording,
            "PLAY",
            KNOBS[1],
        ),
        (status.is_demo_playing, "DEMO", KNOBS[0]),
        (view.state.learning.is_some(), "LEARN", KNOBS[0]),
    ];
    badges.into_iter().filter_map(|(is_shown, text, colour)| is_shown.then_some((text, colour))).take(3)
}

/// Draws a word on a coloured background. `anchor` is the share of it that lies left of `x`. Returns its width.
fn badge(canvas: &mut Canvas, text: &str, x: f32, anchor: f32, colour: Colour) -> f32 {
    let style = Style::BADGE.colour(BACKGROUND).centred();
    let width = (style.width(text) + 9.0).round();
    let area = Rect::new((x - anchor * width).round(), 4.0, width, 16.0);
    canvas.rounded(area, 4.0, colour);
    canvas.text(text, (area.centre().0, BASELINE - 1.0), style);
    width
}

/// Where the home page's name comes from: the set list and step, the part's sound, the performance or the category.
pub fn origin(view: View) -> String {
    let performance = view.editor.performance();
    match (view.editor.set_list(), view.sound()) {
        (Some((list, step)), _) => format!("{}/{} {}", step + 1, list.steps.len(), list.name),
        (_, Some(sound)) if view.headline() != sound.name => sound.name.clone(),
        _ if performance.sound_count() > 1 || !performance.name.is_empty() => performance.title().into(),
        (_, sound) => sound.map_or_else(String::new, |sound| in_words(&sound.category)),
    }
}

/// A page's title, between those that Left and Right lead to.
pub fn ribbon(canvas: &mut Canvas, title: &str, [before, after]: [Option<String>; 2]) {
    let (baseline, middle) = (RIBBON.y + 18.0, RIBBON.centre().0);
    let width = canvas.text(title, (middle, baseline), Style::BODY.colour(TEXT).centred().fit(220.0));
    let style = Style::SMALL.colour(DIM).fit(middle - width / 2.0 - 2.0 * MARGIN - 14.0);
    for (neighbour, side, style) in [(before, -1.0, style), (after, 1.0, style.right())] {
        if let Some(title) = neighbour {
            let edge = middle + side * (middle - MARGIN - 2.0);
            canvas.chevron((edge, baseline - 5.0), side * 4.0, DIM);
            canvas.text(&title, (edge - side * 8.0, baseline), style);
        }
    }
}
