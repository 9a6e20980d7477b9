//! The parts, each with where its audio and its notes go.

use super::Scene;
use crate::param::PartOutput;
use crate::sound::PARTS;
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;

pub fn draw(canvas: &mut Canvas, scene: &Scene) {
    list::choose(canvas, PARTS, Some(scene.copy), KNOBS[0], |part| {
        let (pair, channel) = (PartOutput::Pair.of(part), scene.values[PartOutput::Channel.of(part)]);
        let (index, sound) = (scene.values[pair] as usize, scene.view.editor.sound(part));
        let is_missing = index >= scene.view.status.pairs.max(1);
        let audio = (index > 0)
            .then(|| format!("{}{}", if is_missing { "no " } else { "" }, scene.patch.typed(pair)));
        let detail: Vec<_> =
            audio.into_iter().chain((channel > 0.0).then(|| format!("MIDI {channel}"))).collect();
        let name = sound.map_or(if channel > 0.0 { "Outside" } else { "Empty" }, |sound| &sound.name);
        Line { lead: (part + 1).to_string(), is_faulty: is_missing, ..Line::new(name, detail.join(", ")) }
    });
}
