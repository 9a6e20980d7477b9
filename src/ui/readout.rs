//! Values as a player reads them: in real units, to about three digits.

use super::chapters::copy_title;
use crate::param::{Choice, Env, Kind, Lfo, Macro, Notation, Param, Patch, Shape, Source, Unit};
use std::fmt;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readout {
    pub value: String,
    pub unit: &'static str,
}

impl<T: Into<String>> From<T> for Readout {
    fn from(value: T) -> Self {
        Self { value: value.into(), unit: "" }
    }
}

impl fmt::Display for Readout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.value, if matches!(self.unit, "" | "%") { "" } else { " " }, self.unit)
    }
}

impl Readout {
    pub fn of(param: Param, patch: &Patch) -> Self {
        let (row, value) = (param.row(), patch.values[param]);
        match row.notation {
            Notation::Plain | Notation::MacroName => Self::plain(param, patch),
            Notation::Ratio => ((100.0 * value).round() / 100.0).to_string().into(),
            Notation::Key => key_name(value as u8).into(),
            Notation::Channel if value == 0.0 => "All".into(),
            Notation::AudioDevice if patch.text(param).is_empty() => "Default".into(),
            Notation::Optional if value == row.range().0 => "None".into(),
            Notation::Optional if row.range().0 < 0.0 => value.to_string().into(),
            Notation::Channel | Notation::Optional | Notation::AudioDevice => Self::plain(param, patch),
            Notation::RouteSource => source_name(patch.values.choice(param), patch).into(),
            Notation::RouteTarget => {
                Param::from_target(value).map_or("None", |target| target.row().label).into()
            }
        }
    }

    fn plain(param: Param, patch: &Patch) -> Self {
        let (row, value) = (param.row(), patch.values[param]);
        match row.kind {
            Kind::Text(_) if patch.text(param).is_empty() => "None".into(),
            Kind::Text(_) if row.file.is_some() => file_title(patch.text(param)).into(),
            Kind::Text(_) => patch.text(param).into(),
            Kind::Choice(names) => Self {
                value: in_words(names[value as usize]),
                // A longer unit would leave a choice too little of its column.
                unit: if row.unit == Unit::Hertz { row.unit.name() } else { "" },
            },
            Kind::Number { .. } | Kind::Whole { .. } => Self::number(param, value),
        }
    }

    /// Any value in a numeric parameter's unit, scaled to ms, kHz, mm or percent where that reads better.
    pub fn number(param: Param, value: f32) -> Self {
        let (row, size) = (param.row(), value.abs());
        let (min, max) = row.range();
        let is_share = matches!(row.kind, Kind::Number { .. }) && min >= -1.0 && max <= 1.5;
        let (scale, unit) = match row.unit {
            Unit::None if is_share => (100.0, "%"),
            Unit::Seconds if size < 0.9995 && matches!(row.kind, Kind::Number { .. }) => (1e3, "ms"),
            Unit::Hertz if size >= 999.5 => (1e-3, "kHz"),
            Unit::Metres if size < 0.9995 => (1e3, "mm"),
            Unit::Semitones => (1.0, "st"),
            Unit::Cents => (1.0, "ct"),
            Unit::DecibelsPerOctave => (1.0, "dB/o"),
            unit => (1.0, unit.name()),
        };
        let digits = digits(size * scale);
        let sign = match digits.as_str() {
            "0" => "",
            _ if value < 0.0 => "−",
            _ if min < 0.0 => "+",
            _ => "",
        };
        Self { value: format!("{sign}{digits}"), unit }
    }
}

fn digits(size: f32) -> String {
    let decimals = [99.95, 9.995, 0.0999].iter().take_while(|&&least| size < least).count();
    let digits = format!("{size:.decimals$}");
    if decimals == 0 { digits } else { digits.trim_end_matches('0').trim_end_matches('.').into() }
}

/// `up_down` as "Up down".
pub fn in_words(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A file's name without its folder and its extension.
pub fn file_title(name: &str) -> String {
    in_words(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy())
}

/// Key 60 is C4.
pub fn key_name(key: u8) -> String {
    let names = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    format!("{}{}", names[usize::from(key % 12)], i32::from(key / 12) - 1)
}

pub fn macro_name(index: usize, patch: &Patch) -> String {
    match patch.text(Macro::Name.of(index)) {
        "" => format!("Macro {}", index + 1),
        name => name.into(),
    }
}

pub fn source_name(source: Source, patch: &Patch) -> String {
    if let Some(index) = source.macro_index() {
        macro_name(index, patch)
    } else if let Some(index) = source.envelope() {
        copy_title(Env::Level.of(index))
    } else if let Some(index) = source.lfo() {
        copy_title(Lfo::Level.of(index))
    } else if let Some(index) = source.shape() {
        copy_title(Shape::Level.of(index))
    } else if source == Source::ReleaseVelocity {
        "Lift".into()
    } else {
        in_words(Source::NAMES[source as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_real_units() {
        for (assignment, read) in [
            ("amp.attack=0.002", "2 ms"),
            ("amp.attack=0.9999", "1 s"),
            ("amp.release=12.34", "12.3 s"),
            ("amp.sustain=0.5", "50%"),
            ("amp.level=-6.5", "−6.5 dB"),
            ("amp.level=-0.0001", "0 dB"),
            ("osc1.semitone=7", "+7 st"),
            ("osc1.unison=8192", "8192"),
            ("lfo1.rate=0.015", "0.015 Hz"),
            ("arp.mode=up_down", "Up down"),
            ("part2.low_key=61", "C#4"),
            ("part1.channel=0", "All"),
            ("route3.source=lfo2", "LFO 2"),
            ("route3.target=osc1.detune", "Detune"),
            ("osc1.table=/stick/tables/glass.wav", "Glass"),
        ] {
            let mut patch = Patch::default();
            patch.assign(assignment).unwrap();
            let param = Param::named(assignment.split('=').next().unwrap()).unwrap();
            assert_eq!(Readout::of(param, &patch).to_string(), read);
        }
    }
}
