//! What a key, an analogue input or a MIDI control stands for on the panel.

use crate::ui::{Button, ENCODERS, Input, Pot};
use serde::Deserialize;
use std::fmt;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub enum Role {
    Button(Button),
    /// An encoder, counted from 0, for a source that says how far it went.
    Turn(usize),
    /// One detent of an encoder, for a source that is only pressed.
    Step {
        encoder: usize,
        detents: i32,
    },
    Pot(Pot),
    Sustain,
    Expression,
    Unused,
}

impl Role {
    fn all() -> impl Iterator<Item = Self> {
        let of_encoder = |encoder| {
            [Self::Turn(encoder), Self::Step { encoder, detents: 1 }, Self::Step { encoder, detents: -1 }]
        };
        (Button::ALL.into_iter().map(Self::Button))
            .chain((0..ENCODERS).flat_map(of_encoder))
            .chain((0..Pot::MACROS).map(Pot::Macro).chain([Pot::Volume]).map(Self::Pot))
            .chain([Self::Sustain, Self::Expression, Self::Unused])
    }

    /// What the panel hears when a switch with this role goes down or up.
    pub fn switched(self, is_down: bool) -> Option<Input> {
        match self {
            Self::Button(button) => Some(Input::Button { button, is_down }),
            Self::Step { encoder, detents } if is_down => Some(Input::Turn { encoder, detents }),
            _ => None,
        }
    }

    pub(super) fn suits_switch(self) -> bool {
        matches!(self, Self::Button(_) | Self::Step { .. } | Self::Sustain)
    }

    pub(super) fn suits_voltage(self) -> bool {
        matches!(self, Self::Pot(_) | Self::Sustain | Self::Expression)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Button(button) => f.write_str(button.name()),
            Self::Turn(encoder) => write!(f, "turn{}", encoder + 1),
            Self::Step { encoder, detents } => {
                write!(f, "turn{}{}", encoder + 1, if detents > 0 { '+' } else { '-' })
            }
            Self::Pot(Pot::Macro(index)) => write!(f, "pot{}", index + 1),
            Self::Pot(Pot::Volume) => f.write_str("volume"),
            Self::Sustain => f.write_str("sustain"),
            Self::Expression => f.write_str("expression"),
            Self::Unused => f.write_str("none"),
        }
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::all().find(|role| role.to_string() == name).ok_or_else(|| {
            format!(
                "{name:?} is not a control; there are {}, turn1 to turn4 (with + or - for a key), pot1 to pot8, \
                 volume, sustain, expression and none",
                Button::ALL.map(Button::name).join(", ")
            )
        })
    }
}
