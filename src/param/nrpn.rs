//! Each parameter's NRPN, and its value in fourteen bits.
//!
//! The numbers are in `nrpn.txt`, which only ever gains lines. A line has a number, an id, and how many of the row's copies
//! from that one on take the numbers that follow. They begin above those that General MIDI's makers use.

use super::id::COUNT;
use super::{Kind, Notation, Param};
use std::ops::Range;
use std::sync::LazyLock;

const NUMBERS: Range<u16> = 64 * 128..127 * 128;
const STEPS: f32 = 16384.0;
const HIGHEST: u16 = 16383;

pub struct NrpnTable {
    /// By number, from the first.
    params: Vec<Option<Param>>,
    /// By parameter.
    numbers: Vec<Option<u16>>,
}

impl NrpnTable {
    /// The first call allocates.
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<NrpnTable> = LazyLock::new(|| {
            let mut table = NrpnTable { params: vec![None; NUMBERS.len()], numbers: vec![None; COUNT] };
            for (number, param) in include_str!("nrpn.txt").lines().flat_map(|line| read(line).expect(line)) {
                table.params[usize::from(number - NUMBERS.start)] = Some(param);
                table.numbers[param.index()] = Some(number);
            }
            table
        });
        &TABLE
    }

    pub fn param(&self, number: u16) -> Option<Param> {
        *self.params.get(usize::from(number.checked_sub(NUMBERS.start)?))?
    }

    /// A name or a file has none.
    pub fn number(&self, param: Param) -> Option<u16> {
        self.numbers[param.index()]
    }

    /// A number's share of its travel, in which 8,192 is the exact middle. Anything else counts up from its minimum, so that
    /// a list can grow, but a route's target is that target's NRPN.
    pub fn encode(&self, param: Param, value: f32) -> u16 {
        let row = param.row();
        match row.kind {
            _ if row.notation == Notation::RouteTarget => {
                Param::from_target(value).and_then(|target| self.number(target)).unwrap_or(0)
            }
            Kind::Number { .. } => ((row.travel(value) * STEPS).round() as u16).min(HIGHEST),
            _ => (value - row.range().0) as u16,
        }
    }

    pub fn decode(&self, param: Param, data: u16) -> f32 {
        let (row, (min, max)) = (param.row(), param.row().range());
        match row.kind {
            _ if row.notation == Notation::RouteTarget => {
                let mut choices = (0..=max as u16).map(f32::from);
                choices.find(|&choice| Param::from_target(choice) == self.param(data)).unwrap_or(0.0)
            }
            Kind::Number { .. } if data == HIGHEST => max,
            Kind::Number { .. } => row.at_travel(f32::from(data) / STEPS),
            _ => row.nearest(min + f32::from(data)),
        }
    }
}

fn read(line: &str) -> Option<impl Iterator<Item = (u16, Param)>> {
    let mut words = line.split(' ');
    let (number, first): (u16, _) = (words.next()?.parse().ok()?, Param::named(words.next()?).ok()?);
    let copies = (first.index()..).step_by(first.section().rows.len()).map(Param::at);
    Some((number..).zip(copies).take(words.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numeric() -> impl Iterator<Item = Param> {
        Param::all().filter(|param| !matches!(param.row().kind, Kind::Text(_)))
    }

    #[test]
    fn every_numeric_parameter_has_a_number_of_its_own() {
        let table = NrpnTable::get();
        let mut next = table.numbers.iter().flatten().max().map_or(NUMBERS.start, |last| last + 1);
        let mut missing = String::new();
        for param in numeric().filter(|&param| param.copy() == 0 && table.number(param).is_none()) {
            missing += &format!("{next} {param} {}\n", param.section().copies);
            next += param.section().copies as u16;
        }
        assert!(missing.is_empty(), "add to nrpn.txt:\n{missing}");
        numeric().for_each(|param| {
            assert_eq!(table.number(param).and_then(|number| table.param(number)), Some(param))
        });
    }

    #[test]
    fn every_value_comes_back_within_a_step_and_the_ends_and_the_middle_exactly() {
        let table = NrpnTable::get();
        for param in numeric() {
            let (row, (min, max)) = (param.row(), param.row().range());
            let back = |value| table.decode(param, table.encode(param, value));
            assert_eq!([back(min), back(max)], [min, max], "{param}");
            assert!(min != -max || back(0.0) == 0.0, "{param}");
            let value = row.at_travel(0.37);
            assert!((row.travel(back(value)) - row.travel(value)).abs() <= 1.0 / STEPS, "{param}");
        }
    }
}
