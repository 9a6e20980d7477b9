//! How the instrument is doing: the figures that matter on stage in the columns, and the rest in words above.

use super::{Place, Screen};
use crate::engine::Processor;
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::list::{self, ROWS};
use crate::ui::paint::theme::{ALARM, CAUTION, DIM, TEXT};
use crate::ui::paint::{Canvas, Colour, Style};
use crate::ui::readout::{Readout, in_words};
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use crate::ui::{Request, Status};
use anyhow::Result;

const INDENT: f32 = 60.0;
const STYLE: Style = Style::SMALL.fit(300.0 - INDENT);

#[derive(Default)]
pub struct StatusScreen {
    first: usize,
}

/// Each row's heading, text and colour. Faults come first.
fn rows(status: &Status) -> Vec<(&'static str, String, Colour)> {
    let alarm = ALARM.mix(TEXT, 0.25);
    let mut facts = Vec::new();
    facts.extend(
        status.gpu_failure.iter().map(|why| ("GPU", format!("Failed, so please restart: {why}"), alarm)),
    );
    facts.extend(
        status.gpu_has_not_started.then(|| ("GPU", "It has not started. Switch off and on".into(), alarm)),
    );
    facts.extend(status.panel_faults.iter().map(|fault| ("Fault", fault.clone(), alarm)));
    facts.extend(status.stick_faults.iter().map(|fault| ("USB", fault.clone(), CAUTION)));
    facts.extend(
        status
            .ports
            .iter()
            .filter_map(|port| Some(("MIDI", format!("{}: {}", port.name, port.fault.as_ref()?), alarm))),
    );
    if status.is_thinning() {
        facts.push(("Thinned", format!("{:.0}% of the oscillators play", 100.0 * status.thinning), CAUTION));
    }
    facts.push(("Engine", in_words(&status.backend), TEXT));
    if status.processor == Some(Processor::Cpu) || status.gpu_failure.is_some() {
        facts.push(("Bodies", "On the CPU: in tune, with coarser grids and fewer voices".into(), CAUTION));
    }
    facts.push(("Audio", status.audio.clone(), TEXT));
    facts.extend(
        status
            .capacity
            .map(|share| ("Latency", format!("Low, with {:.0}% of the GPU's capacity", 100.0 * share), TEXT)),
    );
    facts.extend(
        status.safe_polyphony.map(|notes| ("Fits", format!("{notes} notes of this sound, unthinned"), TEXT)),
    );
    let ports: Vec<_> = status.ports.iter().map(|port| port.name.as_str()).collect();
    facts.push(("MIDI", if ports.is_empty() { "No ports".into() } else { ports.join(", ") }, TEXT));
    facts.push(("Version", env!("CARGO_PKG_VERSION").into(), TEXT));
    let wrapped = facts.into_iter().flat_map(|(heading, text, colour)| {
        STYLE
            .wrap(&text)
            .into_iter()
            .enumerate()
            .map(move |(n, row)| (if n == 0 { heading } else { "" }, row, colour))
    });
    wrapped.collect()
}

impl Screen for StatusScreen {
    fn controls(&self, view: View) -> Controls {
        let (status, voices) = (view.status, view.state.live.voices);
        let bar = |share: f32| Gauge::Bar(0.0, share.clamp(0.0, 1.0));
        let heat = match status.temperature_c {
            Some(heat) => {
                Column::new("Heat", Readout { value: format!("{heat:.0}"), unit: "°C" }, bar(heat / 100.0))
            }
            None => Column { is_dimmed: true, ..Column::new("Heat", "–", Gauge::None) },
        };
        Controls {
            columns: [
                Column::new(
                    "Load",
                    Readout { value: format!("{:.0}", 100.0 * status.load), unit: "%" },
                    bar(status.load),
                ),
                Column::new(
                    "Voices",
                    voices.to_string(),
                    bar(voices as f32 / status.safe_polyphony.unwrap_or(128).max(1) as f32),
                ),
                Column::new("Late", status.late_blocks.to_string(), Gauge::None),
                heat,
            ]
            .map(Some),
            keys: [
                Some(SoftKey::new("Doctor")),
                Some(SoftKey::new("Ports")),
                None,
                Some(SoftKey::new("Restart").lit(status.gpu_failure.is_some())),
            ],
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let rows = rows(view.status);
        list::scroll(
            canvas,
            rows.len(),
            self.first.min(rows.len().saturating_sub(ROWS)),
            |canvas, area, index| {
                let (heading, text, colour) = &rows[index];
                canvas.text(heading, (area.x, area.y + 16.0), Style::SMALL.colour(DIM));
                canvas.text(text, (area.x + INDENT, area.y + 16.0), STYLE.colour(*colour));
            },
        );
    }

    fn turn(&mut self, _: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        self.first = turn.through(self.first, rows(context.status).len().saturating_sub(ROWS) + 1);
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        match encoder {
            0 => context.state.requests.push(Request::Doctor),
            1 => context.state.going_to = Some(Place::Ports),
            3 => context.state.ask_to(
                "Restart? The sound stops for a few seconds. Edits are kept.".into(),
                "Restart",
                Request::Restart,
            ),
            _ => {}
        }
        Ok(())
    }
}
