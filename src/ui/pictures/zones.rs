//! A sampled instrument's zones, by key from left to right and by velocity upwards. Those of held keys are lit.

use super::Scene;
use super::sample::{FIELD, caption};
use crate::engine::picture::SourcePicture;
use crate::ui::paint::theme::{CAUTION, FAINT, MODULATION, RAISED};
use crate::ui::paint::{Canvas, Rect};

const KEYS: f32 = 128.0;

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    let SourcePicture::Zones(map) = &scene.pictures().oscillators[scene.copy] else { return };
    let rect = |[[low_key, high_key], [softest, hardest]]: [[u8; 2]; 2]| {
        let corner = |key: f32, velocity: f32| FIELD.at(key / KEYS, velocity / KEYS);
        let (left, top) = corner(low_key.into(), f32::from(hardest) + 1.0);
        let (right, bottom) = corner(f32::from(high_key) + 1.0, softest.into());
        Rect::new(left.round(), top.round(), right.round() - left.round(), bottom.round() - top.round())
    };
    let is_held = |key: u8| scene.playing.keys >> key & 1 == 1;
    map.areas.iter().for_each(|&area| canvas.fill(rect(area), RAISED));
    for &area in map.areas.iter().filter(|[[low, high], _]| (*low..=*high).any(is_held)) {
        canvas.fill(rect(area), scene.accent().faded(0.5));
    }
    map.areas.iter().for_each(|&area| canvas.outline(rect(area), FAINT.mix(scene.accent(), 0.5)));
    map.switch_keys.iter().for_each(|&key| canvas.fill(rect([[key; 2], [0, 15]]), CAUTION));
    (0..128).filter(|&key| is_held(key)).for_each(|key| canvas.fill(rect([[key; 2], [0, 127]]), MODULATION));
    caption(canvas, &map.name, &format!("{} zones, {:.1} MB", map.zones, map.bytes as f32 / 1e6));
}
