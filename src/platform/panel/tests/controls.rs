//! Encoders, evdev devices and MIDI knobs.

use super::{Bench, board};
use crate::midi::Message;
use crate::platform::board::Locator;
use crate::platform::panel::encoders::Decoder;
use crate::platform::panel::keys::{self, Keymap};
use crate::platform::panel::{Event, Knobs};
use crate::ui::{Button, Input, Pot};
use evdev::{EventType, InputEvent, KeyCode, RelativeAxisCode};
use proptest::prelude::*;
use std::time::Duration;

/// The second encoder's shaft, which starts at a detent with both contacts open.
struct Shaft {
    decoder: Decoder,
    quarters: i32,
    detents: Vec<i32>,
}

impl Shaft {
    fn new(edges_per_detent: i32) -> Self {
        let board = board(&format!(
            "[encoders]\nchip = 'c'\nlines = [[7, 8], [20, 10]]\nedges_per_detent = {edges_per_detent}"
        ));
        Self { decoder: Decoder::new(&board.encoders.unwrap(), &[true; 4]), quarters: 0, detents: Vec::new() }
    }

    /// Crosses one edge, whose contact chatters `bounces` times.
    fn step(&mut self, direction: i32, bounces: usize) {
        let levels = |quarters: i32| {
            [[true, true], [false, true], [false, false], [true, false]][quarters as usize & 3]
        };
        let (before, after) = (levels(self.quarters), levels(self.quarters + direction));
        self.quarters += direction;
        let contact = usize::from(before[0] == after[0]);
        for level in [after[contact], before[contact]].into_iter().cycle().take(2 * bounces + 1) {
            match self.decoder.edge([20, 10][contact], level, Duration::ZERO) {
                Some(Event::Input(Input::Turn { encoder: 1, detents }, _)) => self.detents.push(detents),
                other => assert!(other.is_none()),
            }
        }
    }
}

proptest! {
    #[test]
    fn an_encoder_gives_each_detent_once_however_it_bounces(
        edges in prop::sample::select(&[2, 4][..]),
        turns in prop::collection::vec((prop::sample::select(&[1, -1][..]), [0..5usize, 0..5, 0..5, 0..5]), 0..40),
    ) {
        let mut shaft = Shaft::new(edges);
        for &(direction, bounces) in &turns {
            bounces[..edges as usize].iter().for_each(|&bounces| shaft.step(direction, bounces));
        }
        prop_assert_eq!(shaft.detents, turns.iter().map(|turn| turn.0).collect::<Vec<_>>());
    }
}

#[test]
fn an_encoder_that_is_rocked_and_falls_back_gives_nothing() {
    let mut shaft = Shaft::new(4);
    [1, 1, -1, -1, -1, -1, 1, 1].into_iter().for_each(|direction| shaft.step(direction, 3));
    assert_eq!(shaft.detents, [0; 0]);
}

fn key(key: KeyCode, state: i32) -> InputEvent {
    InputEvent::new(EventType::KEY.0, key.0, state)
}

fn button(button: Button, is_down: bool) -> Input {
    Input::Button { button, is_down }
}

#[test]
fn a_keyboard_repeats_only_turns_and_lets_go_when_unplugged() {
    let mut bench = Bench::new();
    let mut keymap = Keymap::new(&board("[[input]]\ndevice = 'usb'").inputs[0], bench.link.clone());
    for code in [KeyCode::KEY_LEFTSHIFT, KeyCode::KEY_R, KeyCode::KEY_SPACE, KeyCode::KEY_F12] {
        [1, 2].into_iter().for_each(|state| keymap.take(key(code, state)));
    }
    drop(keymap);
    let turn = Input::Turn { encoder: 1, detents: 1 };
    assert_eq!(bench.inputs(), [button(Button::Shift, true), turn, turn, button(Button::Shift, false)]);
    assert_eq!(bench.pedals(), [(64, 127), (64, 0)]);
}

#[test]
fn a_profile_maps_a_footswitch_and_the_kernels_own_encoder() {
    let board = board("[[input]]\ndevice = 'x'\nkeys = { KEY_B = 'right' }\naxes = { REL_X = 'turn4' }");
    let bench = Bench::new();
    let mut keymap = Keymap::new(&board.inputs[0], bench.link.clone());
    let turn = InputEvent::new(EventType::RELATIVE.0, RelativeAxisCode::REL_X.0, -2);
    [key(KeyCode::KEY_B, 1), key(KeyCode::KEY_M, 1), key(KeyCode::KEY_B, 0), turn]
        .into_iter()
        .for_each(|event| keymap.take(event));
    let turn = Input::Turn { encoder: 3, detents: -2 };
    assert_eq!(bench.inputs(), [button(Button::Right, true), button(Button::Right, false), turn]);
}

#[test]
fn missing_buttons_are_reported_and_a_missing_usb_keyboard_is_not() {
    let (root, bench) = (tempfile::tempdir().unwrap(), Bench::new());
    let board = board("[[input]]\ndevice = 'usb'\n[[input]]\ndevice = 'tutti-buttons'");
    bench.link.keep_running("buttons", keys::driver(board.inputs, Locator::under(root.path()))).unwrap();
    assert_eq!(bench.next_report().unwrap(), "there is no input device `tutti-buttons`");
}

#[test]
fn a_controllers_knobs_work_the_panel_and_its_other_messages_play() {
    let profile =
        "[[midi.knobs]]\nport = 'Mini'\nchannel = 2\ncontrols = { 21 = 'pot1' }\nnotes = { 36 = 'mod' }";
    let bench = Bench::new();
    let mut knobs = Knobs::new(&board(profile).midi.knobs, bench.link.clone());
    let control = |channel, number, value| Message::Control { channel, number, value };
    assert!(!knobs.take("Piano", control(1, 21, 0)));
    assert!(!knobs.take("Mini MIDI 1", control(0, 21, 0)) && !knobs.take("Mini MIDI 1", control(1, 64, 127)));
    assert!(knobs.take("Mini MIDI 1", control(1, 21, 127)));
    assert!(knobs.take("Mini MIDI 1", Message::NoteOn { channel: 1, key: 36, velocity: 1 }));
    assert!(!knobs.take("Mini MIDI 1", Message::PortLost));
    let (pot, position) = (Pot::Macro(0), 1.0);
    let pot = [Input::PotFound { pot, position }, Input::Pot { pot, position }];
    assert_eq!(bench.inputs(), [pot, [button(Button::Mod, true), button(Button::Mod, false)]].concat());
}

#[test]
fn endless_knobs_are_read_in_all_three_codings() {
    for (coding, values) in [("twos-complement", [3, 126]), ("offset", [67, 62]), ("sign-bit", [3, 66])] {
        let board = board(&format!("[[midi.knobs]]\nrelative = '{coding}'\ncontrols = {{ 16 = 'turn1' }}"));
        let bench = Bench::new();
        let mut knobs = Knobs::new(&board.midi.knobs, bench.link.clone());
        assert!(
            values
                .into_iter()
                .all(|value| knobs.take("any", Message::Control { channel: 9, number: 16, value }))
        );
        assert_eq!(bench.inputs(), [3, -2].map(|detents| Input::Turn { encoder: 0, detents }), "{coding}");
    }
}
