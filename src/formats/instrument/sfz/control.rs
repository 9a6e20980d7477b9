//! What holds for a whole SFZ program: the controllers' first values, the curves, and the shift of its keys.

use super::super::{Curve, Input};
use super::{Token, number, numbered};
use std::collections::{BTreeMap, HashMap};

pub struct Control {
    /// From 0 to 1.
    first_values: HashMap<u16, f32>,
    curves: HashMap<u16, Curve>,
    pub key_shift: i32,
}

/// Outputs by MIDI value. Those at 0 and 127 are 0 and 1 unless they are given.
pub type Points = BTreeMap<u16, f32>;

pub fn curve_through(points: &Points) -> Curve {
    let mut all = Points::from([(0, 0.0), (127, 1.0)]);
    all.extend(points.range(..128));
    Curve::Points(all.into_iter().map(|(at, output)| [f32::from(at) / 127.0, output]).collect())
}

impl Control {
    pub fn of(tokens: &[Token]) -> Self {
        let mut first_values = HashMap::from([(7, 100.0 / 127.0), (10, 0.5), (11, 1.0)]);
        let (mut header, mut shifts, mut curves) = ("", [0.0; 2], Vec::<(u16, Points)>::new());
        for token in tokens {
            match token {
                Token::Header(name) => {
                    header = name;
                    curves.extend((header == "curve").then(Default::default));
                }
                Token::Opcode(name, value) => {
                    match (header, numbered(name).unwrap_or((name, 0)), number(value), curves.last_mut()) {
                        ("control", ("set_cc", cc), Some(value), _) => {
                            _ = first_values.insert(cc, value / 127.0)
                        }
                        ("control", ("set_hdcc" | "set_realcc", cc), Some(value), _) => {
                            _ = first_values.insert(cc, value)
                        }
                        ("control", ("note_offset", _), Some(value), _) => shifts[0] = value,
                        ("control", ("octave_offset", _), Some(value), _) => shifts[1] = 12.0 * value,
                        ("curve", ("curve_index", _), Some(value), Some(curve)) => curve.0 = value as u16,
                        ("curve", ("v", at), Some(value), Some(curve)) => _ = curve.1.insert(at, value),
                        _ => {}
                    }
                }
                Token::Sample(..) => {}
            }
        }
        let curves = curves
            .iter()
            .filter(|(index, _)| *index > 0)
            .map(|(index, points)| (*index, curve_through(points)));
        Self {
            first_values,
            curves: curves.collect(),
            key_shift: (shifts[0] + shifts[1]).clamp(-128.0, 128.0) as i32,
        }
    }

    pub fn first_value(&self, controller: u16) -> f32 {
        self.first_values.get(&controller).map_or(0.0, |value| value.clamp(0.0, 1.0))
    }

    /// Numbers above 127 stand for other things that a player does, or for knobs that MIDI cannot reach.
    pub fn input(&self, controller: u16) -> Input {
        match controller {
            0..128 => Input::Controller(controller as u8, self.first_value(controller)),
            128 => Input::Bend,
            129 | 130 => Input::Pressure,
            131 => Input::Velocity,
            132 => Input::ReleaseVelocity,
            133 => Input::Key,
            135 | 136 => Input::Random(controller.into()),
            _ => Input::Constant(self.first_value(controller)),
        }
    }

    /// The first seven are there without being defined.
    pub fn curve(&self, index: u16, controller: u16) -> Curve {
        let root = |silent_at, full_at| Curve::Fade { silent_at, full_at, is_equal_power: true };
        self.curves.get(&index).cloned().unwrap_or(match index {
            1 => Curve::Line(-1.0, 1.0),
            2 => Curve::Line(1.0, 0.0),
            3 => Curve::Line(1.0, -1.0),
            4 => Curve::Square,
            5 => root(0.0, 1.0),
            6 => root(1.0, 0.0),
            _ if matches!(controller, 128 | 136) => Curve::Line(-1.0, 1.0),
            _ => Curve::Line(0.0, 1.0),
        })
    }
}
