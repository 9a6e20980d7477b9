//! What the panel does while Arp is held: the transport, which is the same on every page.

use super::chapters::chapter_of;
use super::controls::SoftKey;
use super::overlay::legend;
use super::paint::Canvas;
use super::paint::theme::{MAIN_AREA, RAISED};
use super::screens::Place;
use super::state::{UiContext, View};
use super::{Button, ENCODERS};
use crate::param::PartOutput;
use crate::synth::{TransportKey, TransportState};
use anyhow::Result;

/// What the first three encoders' switches do. The last keeps what was just played.
pub const KEYS: [TransportKey; 3] = [TransportKey::Record, TransportKey::Play, TransportKey::Stop];

/// False if the button has no part in it.
pub fn press(button: Button, context: &mut UiContext) -> Result<bool> {
    match (button, button.encoder().map(|encoder| KEYS.get(encoder))) {
        (_, Some(Some(&key))) => context.editor.press(key),
        (_, Some(None)) => context.editor.keep_idea()?,
        (Button::Left, _) => toggle_take(context)?,
        (Button::Right, _) => context.state.going_to = Some(Place::Sequencer),
        (Button::Browse, _) => context.state.going_to = Some(Place::Songs),
        (Button::Part, _) => {
            context.state.going_to = Some(Place::Chapter(chapter_of(PartOutput::Pair.into())))
        }
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn toggle_take(context: &mut UiContext) -> Result<()> {
    let begins = context.editor.take_progress().is_none();
    context.editor.toggle_take(context.status.sticks.first().map(|stick| &**stick))?;
    context.state.announces_take = begins;
    Ok(())
}

/// Record, Play and Stop, and then another.
pub fn keys(view: View, last: SoftKey) -> [Option<SoftKey>; ENCODERS] {
    let transport = &view.state.live.transport;
    let pauses = transport.state == TransportState::Playing && !transport.is_recording;
    [
        SoftKey::new("Record").lit(transport.is_recording),
        SoftKey::new(if pauses { "Pause" } else { "Play" }).lit(pauses),
        SoftKey::new("Stop").available(transport.state != TransportState::Stopped),
        last,
    ]
    .map(Some)
}

pub fn draw(canvas: &mut Canvas, view: View) {
    let take = if view.editor.take_progress().is_some() { "End the take" } else { "Record the output" };
    let legends = [
        (Button::Left, take),
        (Button::Right, "Sequencer"),
        (Button::Browse, "Songs"),
        (Button::Part, "Outputs"),
    ];
    canvas.fill(MAIN_AREA, RAISED);
    for (place, (button, action)) in legends.into_iter().enumerate() {
        legend(canvas, MAIN_AREA.inset(0.0, 6.0).cell(place, 2, 2), button.name(), action, true);
    }
}
