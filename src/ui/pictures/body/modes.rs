//! An object's modes as lines against frequency: how high a stroke would make each, and how high it is now.

use super::super::output::across_at;
use super::{Scene, caption};
use crate::dsp::units::{MIDDLE_C_HZ, gain_to_db};
use crate::engine::body::ShapeOutline;
use crate::engine::picture::{ModeLine, ModeLines};
use crate::ui::paint::theme::{FAINT, PICTURE};
use crate::ui::paint::{Canvas, Rect};

const RANGE_DB: f32 = 66.0;

pub fn draw(canvas: &mut Canvas, scene: &Scene, modes: &dyn ModeLines, outline: Option<ShapeOutline>) {
    let (note_hz, words) = outline.map_or((MIDDLE_C_HZ as f32, &[][..]), |outline| {
        (outline.lowest_hz, &scene.live.body.words[..outline.words])
    });
    let lines = modes.lines(scene.values, note_hz, words);
    let highest = lines.iter().fold(f32::MIN_POSITIVE, |highest, line| highest.max(line.struck));
    // The highest in each column, since there may be thousands.
    let mut columns = vec![[0f32; 2]; PICTURE.width as usize];
    for &ModeLine { hz, struck, ringing } in &lines {
        if let Some(column) = columns.get_mut((across_at(hz).max(0.0) * PICTURE.width) as usize) {
            *column = [column[0].max(struck), column[1].max(ringing)];
        }
    }
    for (layer, colour) in [FAINT, scene.accent()].into_iter().enumerate() {
        for (x, column) in columns.iter().enumerate().filter(|(_, column)| column[layer] > 0.0) {
            let height =
                (0.85 + gain_to_db(column[layer] / highest) / RANGE_DB).clamp(0.0, 1.0) * PICTURE.height;
            canvas.fill(Rect::new(PICTURE.x + x as f32, PICTURE.bottom() - height, 2.0, height), colour);
        }
    }
    caption(canvas, &format!("{} modes", lines.len()), None);
}
