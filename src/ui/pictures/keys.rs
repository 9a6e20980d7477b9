//! Pictures with a keyboard in them: the parts' zones, the voices in use, and the panel's own note.

use super::{PLOT, Scene, output};
use crate::param::{Part, Voicing};
use crate::synth::{intervals, is_in_scale};
use crate::ui::paint::theme::{BACKGROUND, DIM, FAINT, KNOBS, PICTURE, RAISED, TEXT};
use crate::ui::paint::{Canvas, Colour, Rect, Style};
use crate::ui::state::View;
use std::ops::RangeInclusive;

/// The keys of a piano.
const KEYS: RangeInclusive<u8> = 21..=108;
const WHITE_KEYS: f32 = 52.0;
const KEYBOARD: Rect = Rect::new(4.0, PICTURE.bottom() - 24.0, 6.0 * WHITE_KEYS, 22.0);

fn is_black(key: u8) -> bool {
    matches!(key % 12, 1 | 3 | 6 | 8 | 10)
}

/// A key outside the piano's range gets the rectangle of the nearest one inside it.
fn key_rect(key: u8) -> Rect {
    let key = key.clamp(*KEYS.start(), *KEYS.end());
    let whites_below = (*KEYS.start()..key).filter(|&below| !is_black(below)).count();
    let white = KEYBOARD.cell(whites_below, WHITE_KEYS as usize, 1);
    if is_black(key) { Rect::new(white.x - 2.0, white.y, 3.0, 13.0) } else { Rect { width: 5.0, ..white } }
}

/// `sounding` has a bit for each key that is drawn in `colour`.
fn keyboard(canvas: &mut Canvas, sounding: u128, colour: Colour) {
    for (blacks, usual) in [(false, DIM), (true, BACKGROUND)] {
        for key in KEYS.filter(|&key| is_black(key) == blacks) {
            let usual = if key == 60 { DIM.mix(TEXT, 0.5) } else { usual };
            canvas.fill(key_rect(key), if sounding >> key & 1 == 1 { colour } else { usual });
        }
    }
}

/// A lane for each of four parts, of which the edited one is one, with its key range.
pub fn parts(canvas: &mut Canvas, scene: &Scene) {
    const LANES: usize = 4;
    let lanes = Rect::new(KEYBOARD.x, PICTURE.y + 2.0, KEYBOARD.width, 84.0);
    for part in (scene.copy / LANES * LANES..).take(LANES) {
        let (lane, is_edited) = (lanes.cell(part % LANES, 1, LANES).inset(0.0, 1.0), part == scene.copy);
        let (value, sound) = (|row: Part| scene.values[row.of(part)], scene.view.editor.sound(part));
        let (low, high) = (key_rect(value(Part::LowKey) as u8), key_rect(value(Part::HighKey) as u8));
        let zone = Rect { x: low.x, width: (high.right() - low.x).max(0.0), ..lane };
        let is_used = scene.view.editor.performance().uses(part);
        let is_heard = is_used && !scene.values.is_on(Part::Mute.of(part));
        let highlight = if scene.live.parts[part].voices > 0 { 0.15 } else { 0.0 };
        canvas.rounded(lane, 4.0, RAISED.faded(if is_edited { 1.0 } else { 0.6 }));
        if is_heard {
            canvas.rounded(
                zone,
                4.0,
                if is_edited { KNOBS[0].faded(0.45 + highlight) } else { DIM.faded(0.35 + highlight) },
            );
        }
        if scene.shows(Part::LowKey.of(part)) {
            canvas.rounded(Rect { width: 3.0, ..zone }, 1.5, scene.colour(Part::LowKey.of(part)));
            canvas.rounded(
                Rect { x: high.right() - 3.0, width: 3.0, ..zone },
                1.5,
                scene.colour(Part::HighKey.of(part)),
            );
        }
        let name = format!(
            "{}  {}",
            part + 1,
            sound.map_or(if is_used { "Outside" } else { "Empty" }, |sound| &sound.name)
        );
        let style = Style::LABEL.colour(if is_edited {
            TEXT
        } else {
            DIM.mix(TEXT, if is_heard { 0.4 } else { 0.0 })
        });
        // The name starts in its zone, unless it would then run off the right edge.
        let x = (zone.x + 8.0).min(lane.right() - 6.0 - style.fit(280.0).width(&name));
        canvas.text(&name, (x, lane.y + 14.5), style.fit(280.0));
    }
    keyboard(canvas, scene.live.parts.iter().fold(0, |keys, part| keys | part.keys), KNOBS[2]);
}

/// A dot for each voice that the sound may have, lit if it is in use.
pub fn voices(canvas: &mut Canvas, scene: &Scene) {
    let (field, allowed) = (Rect { height: 68.0, ..PLOT }, scene.values[Voicing::Voices] as usize);
    for voice in 0..128 {
        let (radius, colour) = match voice {
            _ if voice < scene.playing.voices => (4.0, KNOBS[2]),
            _ if voice < allowed => (3.0, scene.colour(Voicing::Voices).faded(0.6)),
            _ => (1.5, FAINT),
        };
        canvas.disc(field.cell(voice, 32, 4).centre(), radius, colour);
    }
    keyboard(canvas, scene.playing.keys, KNOBS[2]);
}

/// Three octaves around the lowest key that is held, or around C4: the scale's notes, and those that this key plays.
pub fn chord(canvas: &mut Canvas, scene: &Scene) {
    const SHOWN: i32 = 37;
    let key = if scene.playing.keys == 0 { 60 } else { scene.playing.keys.trailing_zeros() as i32 };
    let notes: Vec<i32> = intervals(scene.values, key).map(|interval| key + i32::from(interval)).collect();
    for (place, note) in (key - 12..key - 12 + SHOWN).enumerate() {
        let cell = Rect { height: 68.0, ..PLOT }.cell(place, SHOWN as usize, 1).inset(1.0, 0.0);
        let colour = match is_in_scale(scene.values, note) {
            _ if notes.contains(&note) => scene.accent(),
            true => DIM,
            false => RAISED,
        };
        let is_short = is_black(note.rem_euclid(12) as u8);
        canvas.rounded(Rect { height: if is_short { 44.0 } else { cell.height }, ..cell }, 2.0, colour);
    }
    let sounding =
        notes.iter().filter(|note| (0..128).contains(*note)).fold(0, |keys, note| keys | 1 << note);
    keyboard(canvas, sounding, scene.accent());
}

/// The output's waveform, and a dot over the key that the panel plays.
pub fn audition(canvas: &mut Canvas, view: View) {
    canvas.polyline(
        output::waveform(&view.state.live, Rect { height: 68.0, ..PICTURE.inset(0.0, 6.0) }),
        2.0,
        KNOBS[1],
    );
    keyboard(canvas, view.playing().keys, KNOBS[2]);
    canvas.disc((key_rect(view.state.audition.key).centre().0, KEYBOARD.y - 5.0), 3.0, KNOBS[0]);
}
