//! The MIDI ports, and the switches of the chosen one.

use super::Screen;
use crate::midi::{Switch, Switches};
use crate::ui::PortStatus;
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::Result;

/// The switches that the encoders' own work, with their labels: those of the input, or those of the output.
const KEYS: [([Switch; 4], [&str; 4]); 2] = [
    (Switch::INPUTS, ["Notes", "Controls", "Programs", "Clock"]),
    (Switch::SENDS, ["Arp, seq", "Thru", "Parts", "Clock"]),
];

#[derive(Default)]
pub struct Ports {
    /// By name, so that the choice stays on its port while others come and go.
    chosen: String,
    /// An index into [`KEYS`].
    side: usize,
}

fn switches(port: &PortStatus, view: View) -> Switches {
    view.editor.port_settings().switches(&port.name, port.defaults)
}

fn line(port: &PortStatus, view: View) -> Line {
    let on = switches(port, view);
    let detail = match (port.has_input && on.has_input(), port.has_output && on.has(Switch::Output)) {
        _ if port.fault.is_some() => "Fault",
        (true, true) => "In, out",
        (true, false) => "In",
        (false, true) => "Out",
        (false, false) => "Off",
    };
    Line { is_faulty: port.fault.is_some(), is_small: true, ..Line::new(&port.name, detail) }
}

impl Ports {
    fn position(&self, ports: &[PortStatus]) -> usize {
        ports.iter().position(|port| port.name == self.chosen).unwrap_or(0)
    }

    /// Turns on or off those of these switches that the chosen port has.
    fn set(&self, changed: &[Switch], is_on: impl Fn(Switches) -> bool, context: &mut UiContext) {
        let Some(port) = context.status.ports.get(self.position(&context.status.ports)) else { return };
        let before = switches(port, context.view());
        let after = Switches::from_fn(|switch| {
            if changed.contains(&switch) && port.has(switch) { is_on(before) } else { before.has(switch) }
        });
        context.editor.set_port_switches(&port.name, after, port.defaults);
    }
}

impl Screen for Ports {
    fn controls(&self, view: View) -> Controls {
        let (ports, at) = (&view.status.ports, self.position(&view.status.ports));
        let has = |switch| ports.get(at).is_some_and(|port| port.has(switch));
        let on = ports.get(at).map_or(Switches::NONE, |port| switches(port, view));
        let direction = |label, exists: bool, is_on: bool| match exists {
            true => Column::new(label, if is_on { "On" } else { "Off" }, Gauge::List(is_on.into(), 2)),
            false => Column { is_dimmed: true, ..Column::new(label, "–", Gauge::None) },
        };
        Controls {
            columns: [
                Some(Column::counter("Port", at, ports.len())),
                Some(direction("Input", has(Switch::Notes), on.has_input())),
                Some(direction("Output", has(Switch::Output), on.has(Switch::Output))),
                Some(Column::new(
                    "Keys for",
                    ["Input", "Output"][self.side],
                    Gauge::List(self.side, KEYS.len()),
                )),
            ],
            keys: std::array::from_fn(|encoder| {
                let (switch, label) = (KEYS[self.side].0[encoder], KEYS[self.side].1[encoder]);
                Some(SoftKey::new(label).lit(on.has(switch)).available(has(switch)))
            }),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let ports = &view.status.ports;
        if ports.is_empty() {
            return list::empty(canvas, "No MIDI ports", "Plug in a keyboard");
        }
        list::choose(canvas, ports.len(), Some(self.position(ports)), KNOBS[0], |at| line(&ports[at], view));
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        let ports = &context.status.ports;
        match encoder {
            0 => {
                if let Some(port) = ports.get(turn.through(self.position(ports), ports.len())) {
                    self.chosen.clone_from(&port.name);
                    context.state.message = None;
                    port.fault.iter().for_each(|fault| context.state.warn(format!("{}: {fault}", port.name)));
                }
            }
            1 => self.set(&Switch::INPUTS, |_| turn.detents > 0, context),
            2 => self.set(&[Switch::Output], |_| turn.detents > 0, context),
            _ => self.side = turn.through(self.side, KEYS.len()),
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let switch = KEYS[self.side].0[encoder];
        self.set(&[switch], |before| !before.has(switch), context);
        Ok(())
    }
}
