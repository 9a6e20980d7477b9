//! The MIDI ports' page. A script's `midi` lines come from the first port.

use super::{Player, switch_on};
use crate::editor::Mode;
use crate::midi::{Switch, Switches};
use crate::ui::PortStatus;

fn port(name: &str, defaults: Switches) -> PortStatus {
    PortStatus { name: name.into(), has_input: true, has_output: true, defaults, fault: None }
}

impl Player {
    fn with_ports(ports: Vec<PortStatus>) -> Self {
        let mut player = Self::new();
        player.runner.ui.status.ports = ports;
        player.opens("MIDI ports");
        player
    }

    fn voices_after(&mut self, script: &str) -> usize {
        self.does(script).does("wait 1000").view().state.live.voices
    }

    fn switches(&self, name: &str) -> Switches {
        self.runner.editor.port_settings().switches(name, Switches::USUAL)
    }
}

#[test]
fn turning_a_port_off_lifts_its_keys_and_its_pedal() {
    for off in ["turn 2 -1", "press enc1"] {
        let mut player = Player::with_ports(vec![port("Keys", Switches::USUAL)]);
        assert_eq!(player.voices_after("midi b0 40 7f 90 3c 64 90 40 64 80 40 00"), 2);
        assert_eq!(player.voices_after(off), 0);
        assert_eq!(player.voices_after("midi 90 3c 64"), 0);
        assert_eq!(player.voices_after("turn 2 1; midi 90 3c 64"), 1);
    }
}

#[test]
fn a_port_that_is_off_by_default_plays_once_its_notes_are_on() {
    let mut player = Player::with_ports(vec![port("Keys DAW", Switches::NONE)]);
    assert_eq!(player.voices_after("midi 90 3c 64"), 0);
    assert_eq!(player.presses("Notes").voices_after("midi 90 3c 64"), 1);
    assert_eq!(player.controls().keys.map(|key| key.unwrap().is_lit), [true, false, false, false]);
}

#[test]
fn the_choice_stays_on_its_port_and_the_switches_are_back_after_a_restart() {
    let mut player = Player::new();
    player.runner = switch_on(player.data.path(), Mode::Live);
    player.runner.ui.status.ports = ["Pads", "Keys"].map(|name| port(name, Switches::USUAL)).into();
    player.opens("MIDI ports").does("turn 1 1");
    player.runner.ui.status.ports.reverse();
    player.presses("Clock").does("turn 4 1").presses("Thru").does("turn 3 -1").runner.editor.flush().unwrap();

    player.runner = switch_on(player.data.path(), Mode::Offline);
    let wanted =
        Switches::from_fn(|switch| !matches!(switch, Switch::Clock | Switch::Output | Switch::SendNotes));
    assert_eq!([player.switches("Keys"), player.switches("Pads")], [wanted, Switches::USUAL]);
}

#[test]
fn a_port_has_only_its_own_directions_and_names_its_fault() {
    let module =
        PortStatus { has_input: false, fault: Some("it is in use".into()), ..port("Rack", Switches::USUAL) };
    let mut player = Player::with_ports(vec![module]);
    assert_eq!(player.does("turn 2 -1; press enc1").switches("Rack"), Switches::USUAL);
    assert_eq!(player.does("turn 1 1").message(), "Rack: it is in use");
}
