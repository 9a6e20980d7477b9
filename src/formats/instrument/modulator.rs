//! How the key, the velocity and controllers move a zone's settings.

use super::{Setting, Settings, Zone};
use std::sync::Arc;

/// Each is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Constant(f32),
    Key,
    Velocity,
    ReleaseVelocity,
    /// With its value until it is first moved.
    Controller(u8, f32),
    Bend,
    Pressure,
    /// The same for all the zones of a note, and another for each number.
    Random(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Curve {
    /// From the first value at 0 to the second at 1.
    Line(f32, f32),
    Square,
    /// Straight lines between inputs and outputs, in rising order of input.
    Points(Arc<[[f32; 2]]>),
    /// From 0 at one input to 1 at another, at equal power or at equal gain.
    Fade {
        silent_at: f32,
        full_at: f32,
        is_equal_power: bool,
    },
    /// A SoundFont's: its low two bits say whether it falls and whether it is bipolar, and the rest its shape.
    SoundFont(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Operator {
    Add,
    Multiply,
    /// Multiplies by two to the power of the amount.
    Octaves,
}

#[derive(Clone, Debug)]
pub struct Modulator {
    pub setting: Setting,
    pub operator: Operator,
    pub amount: f32,
    /// They multiply the amount.
    pub inputs: Vec<(Input, Curve)>,
}

impl Input {
    /// The instrument has volume, expression and pan of its own, which must not act twice.
    pub(super) fn is_obeyed_elsewhere(self, setting: Setting) -> bool {
        const VOLUME: u8 = 7;
        const PAN: u8 = 10;
        const EXPRESSION: u8 = 11;
        matches!(
            (self, setting),
            (Self::Controller(VOLUME | EXPRESSION, _), Setting::GainDb | Setting::Amplitude)
                | (Self::Controller(PAN, _), Setting::Pan)
        )
    }
}

impl Curve {
    pub fn at(&self, input: f32) -> f32 {
        match *self {
            Self::Line(from, to) => from + (to - from) * input,
            Self::Square => input * input,
            Self::Points(ref points) => {
                let after = points.partition_point(|[at, _]| *at <= input).clamp(1, points.len() - 1);
                let ([left, from], [right, to]) = (points[after - 1], points[after]);
                from + (to - from) * (input - left) / (right - left)
            }
            Self::Fade { silent_at, full_at, is_equal_power } => {
                let share = ((input - silent_at) / (full_at - silent_at)).clamp(0.0, 1.0);
                if is_equal_power { share.sqrt() } else { share }
            }
            Self::SoundFont(kind) => soundfont_curve(kind, input),
        }
    }
}

/// As an attenuation of up to 96 dB, it makes the gain the square of what is left of the input.
pub fn concave(input: f32) -> f32 {
    (-40.0 / 96.0 * (1.0 - input).max(0.0).log10()).min(1.0)
}

fn soundfont_curve(kind: u8, input: f32) -> f32 {
    let (input, is_bipolar) = (if kind & 1 == 1 { 1.0 - input } else { input }, kind & 2 == 2);
    let (distance, side) =
        if is_bipolar { ((2.0 * input - 1.0).abs(), (input - 0.5).signum()) } else { (input, 1.0) };
    side * match kind >> 2 {
        0 => distance,
        1 => concave(distance),
        2 => 1.0 - concave(1.0 - distance),
        _ => f32::from(is_bipolar || input >= 0.5),
    }
}

impl Modulator {
    pub(super) fn new(setting: Setting, operator: Operator, amount: f32, input: Input, curve: Curve) -> Self {
        Self { setting, operator, amount, inputs: vec![(input, curve)] }
    }
}

impl Zone {
    /// Its settings, as the modulators move them. Those that add come first in their list.
    pub fn modulated(&self, read: impl Fn(Input) -> f32) -> Settings {
        let mut settings = self.settings;
        for Modulator { setting, operator, amount, inputs } in &self.modulators {
            let amount =
                inputs.iter().fold(*amount, |amount, (input, curve)| amount * curve.at(read(*input)));
            let moved = match operator {
                Operator::Add => settings[*setting] + amount,
                Operator::Multiply => settings[*setting] * amount,
                Operator::Octaves => settings[*setting] * amount.clamp(-32.0, 32.0).exp2(),
            };
            settings[*setting] = moved.clamp(-LARGEST, LARGEST);
        }
        settings
    }
}

/// No number in a zone is larger, so no product of a few is infinite.
pub(super) const LARGEST: f32 = 1e9;
