//! Controllers that work the instrument and not its notes: learned ones, the macros' and the footswitches.

use super::footswitch::Footswitch;
use crate::midi::{cc, wide_share};
use crate::param::{Midi, Param, Programs, Transport, Values};
use crate::sound::Learned;
use crate::synth::link::TransportKey;

/// The settings that name the footswitches, and what each does.
const FOOTSWITCHES: [(Param, Pedal); 7] = [
    (Transport::RecordControl.of(0), Pedal::Transport(TransportKey::Record)),
    (Transport::PlayControl.of(0), Pedal::Transport(TransportKey::Play)),
    (Transport::StopControl.of(0), Pedal::Transport(TransportKey::Stop)),
    (Transport::KeepControl.of(0), Pedal::KeepIdea),
    (Transport::TakeControl.of(0), Pedal::ToggleTake),
    (Programs::NextControl.of(0), Pedal::Step(1)),
    (Programs::PreviousControl.of(0), Pedal::Step(-1)),
];

#[derive(Clone, Copy)]
pub enum Pedal {
    /// Through the set list.
    Step(i32),
    Transport(TransportKey),
    KeepIdea,
    ToggleTake,
}

/// What a controller's message turns out to be.
pub enum Action {
    Learned(Learned),
    Bound {
        part: usize,
        param: Param,
        value: f32,
    },
    Macro {
        index: usize,
        value: f32,
    },
    /// `None` for a value that is no press.
    Footswitch(Option<Pedal>),
}

pub struct ControllerMap {
    /// The part and the parameter that the next controller to move will get.
    pub learning: Option<(usize, Param)>,
    /// Oldest first.
    bindings: Vec<Learned>,
    /// By channel and controller.
    last_values: [[Option<u8>; 128]; 16],
    /// The channel and the controller of the last message.
    last_control: (u8, u8),
    /// By port and channel, so that one controller's fader does not hide another's switch.
    footswitches: Vec<[[Footswitch; FOOTSWITCHES.len()]; 16]>,
}

impl ControllerMap {
    pub fn new() -> Self {
        Self {
            learning: None,
            bindings: Vec::with_capacity(Learned::MOST),
            last_values: [[None; 128]; 16],
            last_control: (0, cc::BANK),
            footswitches: vec![Default::default(); usize::from(u8::MAX) + 1],
        }
    }

    pub fn bind(&mut self, binding: Learned) {
        self.bindings.retain(|old| !binding.displaces(old));
        if self.bindings.len() == Learned::MOST {
            self.bindings.remove(0);
        }
        self.bindings.push(binding);
    }

    pub fn unbind_all(&mut self) {
        self.bindings.clear();
    }

    /// `None` if the controller keeps its usual meaning.
    pub fn receive(
        &mut self,
        port: u8,
        channel: u8,
        control: u8,
        value: u8,
        settings: &Values,
    ) -> Option<Action> {
        if !cc::is_learnable(control) {
            return None;
        }
        let last_values = &mut self.last_values[usize::from(channel)];
        last_values[usize::from(control)] = Some(value);
        // Controllers 33 to 63 are low bits if their high bits have been heard, and otherwise knobs of their own.
        let coarse = control.checked_sub(cc::FINE).filter(|&number| number < cc::FINE);
        let refined =
            coarse.and_then(|number| Some((number, wide_share(last_values[usize::from(number)]?, value))));
        let previous = std::mem::replace(&mut self.last_control, (channel, control));
        if let Some((part, param)) = self.learning.take() {
            // Learning may have begun between the two halves of one move.
            let control = coarse.filter(|&number| previous == (channel, number)).unwrap_or(control);
            let binding = Learned::new(channel, control, part, param);
            self.bind(binding);
            return Some(Action::Learned(binding));
        }
        let footswitch =
            FOOTSWITCHES.iter().position(|&(row, _)| settings[row] as u8 == control).map(|index| {
                let is_press =
                    self.footswitches[usize::from(port)][usize::from(channel)][index].receive(value);
                Action::Footswitch(is_press.then_some(FOOTSWITCHES[index].1))
            });
        let plain = (control, wide_share(value, 0));
        let bound = || self.bound(channel, plain).or_else(|| self.bound(channel, refined?));
        bound().or(footswitch).or_else(|| {
            let (number, value) = refined.unwrap_or(plain);
            let is_macro = cc::MACROS.contains(&number) && settings.is_on(Midi::ReceiveMacros);
            is_macro.then(|| Action::Macro { index: usize::from(number - cc::MACROS.start), value })
        })
    }

    fn bound(&self, channel: u8, (control, travel): (u8, f32)) -> Option<Action> {
        let binding =
            self.bindings.iter().find(|binding| (binding.channel, binding.control) == (channel, control))?;
        Some(Action::Bound { part: binding.part, param: binding.param, value: binding.value_at(travel) })
    }
}
