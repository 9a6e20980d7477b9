//! A piano from above: each key's strings, as bright as they ring, and the dampers that lie on them.

use super::{PLOT, Scene};
use crate::dsp::units::gain_to_db;
use crate::engine::body::ShapeOutline;
use crate::param::Piano;
use crate::ui::paint::theme::{FAINT, RAISED, TEXT};
use crate::ui::paint::{Canvas, Rect};

const KEYS: usize = 88;
const RANGE_DB: f32 = 66.0;

pub fn draw(canvas: &mut Canvas, scene: &Scene, outline: Option<ShapeOutline>) {
    let words = outline.map_or(&[][..], |outline| &scene.live.body.words[..outline.words]);
    let (width, longest) = (
        PLOT.width / KEYS as f32,
        0.45 + 0.55 * Piano::Length.of(0).row().travel(scene.values[Piano::Length]),
    );
    for key in 0..KEYS {
        let [level, lift] = words.as_chunks().0.get(key).copied().unwrap_or([0.0; 2]);
        let free_length = 3.0 * (-0.045 * key as f32).exp();
        let length = (0.12 + 0.88 * (free_length.powi(-3) + longest.powi(-3)).powf(-1.0 / 3.0)) * PLOT.height;
        let (x, brightness) = (
            PLOT.x + width * (key as f32 + 0.5),
            (1.0 + gain_to_db(level.max(1e-9)) / RANGE_DB).clamp(0.0, 1.0),
        );
        canvas.line(
            (x, PLOT.bottom()),
            (x, PLOT.bottom() - length),
            1.0 + brightness,
            RAISED.mix(FAINT, 0.6).mix(scene.accent(), brightness),
        );
        if lift < 1.0 {
            canvas.fill(Rect::new(x - 1.0, PLOT.bottom() - 9.0, 2.0, 7.0), TEXT.faded(0.8 * (1.0 - lift)));
        }
    }
}
