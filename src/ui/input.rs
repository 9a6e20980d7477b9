//! What a front panel sends. Drivers debounce and filter; what an input means is decided above them.

/// How many encoders there are, and so how many columns the screen has.
pub const ENCODERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Home,
    Shift,
    Left,
    Right,
    Mod,
    Browse,
    Part,
    Arp,
    Enc1,
    Enc2,
    Enc3,
    Enc4,
}

impl Button {
    pub const ALL: [Self; 12] = {
        use Button::*;
        [Home, Shift, Left, Right, Mod, Browse, Part, Arp, Enc1, Enc2, Enc3, Enc4]
    };
    /// The encoders' own switches, from the left.
    pub const PUSHES: [Self; ENCODERS] = [Self::Enc1, Self::Enc2, Self::Enc3, Self::Enc4];

    /// As in scripts and board profiles.
    pub fn name(self) -> &'static str {
        ["home", "shift", "left", "right", "mod", "browse", "part", "arp", "enc1", "enc2", "enc3", "enc4"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|button| button.name() == name)
    }

    /// The encoder that this is the switch of.
    pub fn encoder(self) -> Option<usize> {
        Self::PUSHES.iter().position(|&push| push == self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pot {
    /// From 0.
    Macro(usize),
    Volume,
}

impl Pot {
    pub const MACROS: usize = 8;
    pub const COUNT: usize = Self::MACROS + 1;

    /// `1` to `8`, or `volume`.
    pub fn named(name: &str) -> Option<Self> {
        match name.parse::<usize>() {
            Ok(number @ 1..=Self::MACROS) => Some(Self::Macro(number - 1)),
            _ => (name == "volume").then_some(Self::Volume),
        }
    }

    /// From 0, with the volume last.
    pub fn index(self) -> usize {
        match self {
            Self::Macro(index) => index,
            Self::Volume => Self::MACROS,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Button {
        button: Button,
        is_down: bool,
    },
    /// Clockwise is positive. Single detents in quick succession are accelerated; several at once are taken exactly.
    Turn {
        encoder: usize,
        detents: i32,
    },
    /// A pot has moved to a position from 0 to 1.
    Pot {
        pot: Pot,
        position: f32,
    },
    /// The first reading of a pot, which nobody has touched.
    PotFound {
        pot: Pot,
        position: f32,
    },
}
