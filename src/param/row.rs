//! The declaration of one parameter: its range, default, unit and help.

use super::{Choice, Condition, Format, Unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Smoothed when it changes.
    Number {
        min: f32,
        max: f32,
    },
    Whole {
        min: f32,
        max: f32,
    },
    /// Its value is an index into the names.
    Choice(&'static [&'static str]),
    /// A name or a file, with its default.
    Text(&'static str),
}

/// The kind of file, or of factory item, that a text parameter names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Table,
    Recording,
    Impulse,
    Network,
    /// A recording of a struck object, to which modes are fitted.
    Model,
    Scale,
    Keymap,
    /// A MIDI file.
    Song,
    /// A recording of the output.
    Take,
}

/// How a knob's travel, or a modulation's depth, is spread over a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    Linear,
    /// Equal ratios. The minimum must be above zero.
    Log,
    /// Fine near the minimum, which may be zero.
    Cubic,
}

/// How the panel writes a value, and which values it offers for a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// A number with its unit, a choice's name, or a text or file name.
    Plain,
    /// A multiple, which is turned in steps that land on whole numbers.
    Ratio,
    /// A MIDI note number, written as `C4`.
    Key,
    /// A MIDI channel, with 0 for all.
    Channel,
    /// A number whose minimum stands for none.
    Optional,
    /// A choice of [`Source`](super::Source).
    RouteSource,
    /// A choice among the matrix's targets.
    RouteTarget,
    /// An ALSA device's name, or empty for the default device.
    AudioDevice,
    MacroName,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The id, after the section's prefix.
    pub key: &'static str,
    /// For the screen: at most 9 characters.
    pub label: &'static str,
    /// One sentence for the manual.
    pub help: &'static str,
    pub unit: Unit,
    pub notation: Notation,
    pub kind: Kind,
    pub curve: Curve,
    /// The default in the section's first copy, or in each owner's first member, and the default in all later ones.
    pub defaults: [f32; 2],
    /// Whether the matrix may modulate it.
    pub is_target: bool,
    /// Whether it is read when the sound is prepared, so that a change means preparing it again.
    pub is_prepared: bool,
    pub file: Option<FileKind>,
    /// It has an effect only while this holds, and its section is in use.
    pub condition: Option<Condition>,
    /// It also has an effect while this holds, for a kind whose own pages borrow it.
    pub borrowed_when: Option<Condition>,
    /// Whether Random must leave it alone.
    pub is_kept_by_random: bool,
    /// The first format that has this row.
    pub format: Format,
    /// For a list of choices that has grown since format 1, how many it had then.
    pub choices_in_format_1: Option<u8>,
}

impl Row {
    const fn new(key: &'static str, label: &'static str, kind: Kind, default: f32) -> Self {
        let is_target = matches!(kind, Kind::Number { .. });
        Self {
            key,
            label,
            help: "",
            unit: Unit::None,
            notation: Notation::Plain,
            kind,
            curve: Curve::Linear,
            defaults: [default; 2],
            is_target,
            is_prepared: false,
            file: None,
            condition: None,
            borrowed_when: None,
            is_kept_by_random: false,
            format: Format::One,
            choices_in_format_1: None,
        }
    }

    pub const fn number(key: &'static str, label: &'static str, min: f32, max: f32, default: f32) -> Self {
        Self::new(key, label, Kind::Number { min, max }, default)
    }

    /// From 0 to 1.
    pub const fn amount(key: &'static str, label: &'static str, default: f32) -> Self {
        Self::number(key, label, 0.0, 1.0, default)
    }

    pub const fn whole(key: &'static str, label: &'static str, min: i32, max: i32, default: i32) -> Self {
        Self::new(key, label, Kind::Whole { min: min as f32, max: max as f32 }, default as f32)
    }

    /// The default is given as its index: `Variant as usize`.
    pub const fn choice<C: Choice>(key: &'static str, label: &'static str, default: usize) -> Self {
        Self::new(key, label, Kind::Choice(C::NAMES), default as f32)
    }

    pub const fn text(key: &'static str, label: &'static str, default: &'static str) -> Self {
        Self::new(key, label, Kind::Text(default), 0.0)
    }

    /// A factory item's name, or a file, which the library keeps a copy of when the sound is saved.
    pub const fn file(key: &'static str, label: &'static str, default: &'static str, kind: FileKind) -> Self {
        Self { file: Some(kind), ..Self::text(key, label, default).prepared() }
    }

    /// Sets [`Self::is_prepared`]. The matrix cannot modulate such a row.
    pub const fn prepared(self) -> Self {
        Self { is_prepared: true, is_target: false, ..self }
    }

    pub const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub const fn notation(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// Says that it has no effect unless the condition holds.
    pub const fn only(self, condition: Condition) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// Says that it has an effect while the condition holds, even if its own section is not in use.
    pub const fn also(self, condition: Condition) -> Self {
        Self { borrowed_when: Some(condition), ..self }
    }

    /// For what sets the tuning, the loudness or how the keys behave. Random never moves a value in dB either.
    pub const fn not_randomised(self) -> Self {
        Self { is_kept_by_random: true, ..self }
    }

    pub const fn log(self) -> Self {
        Self { curve: Curve::Log, ..self }
    }

    pub const fn cubic(self) -> Self {
        Self { curve: Curve::Cubic, ..self }
    }

    /// Another default for every copy but the first.
    pub const fn in_later_copies(self, default: f32) -> Self {
        Self { defaults: [self.defaults[0], default], ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub fn range(&self) -> (f32, f32) {
        match self.kind {
            Kind::Number { min, max } | Kind::Whole { min, max } => (min, max),
            Kind::Choice(names) => (0.0, (names.len() - 1) as f32),
            Kind::Text(_) => (0.0, 0.0),
        }
    }

    /// Clamps a value to the range, and rounds it unless the row is a `Number`. NaN becomes the minimum.
    pub fn nearest(&self, value: f32) -> f32 {
        let (min, max) = self.range();
        let bounded = value.max(min).min(max);
        if matches!(self.kind, Kind::Number { .. }) { bounded } else { bounded.round() }
    }

    /// Where a value lies along a knob's travel, from 0 to 1.
    pub fn travel(&self, value: f32) -> f32 {
        let (min, max) = self.range();
        let share = (value - min) / (max - min).max(f32::MIN_POSITIVE);
        match self.curve {
            Curve::Linear => share,
            Curve::Log => (value / min).ln() / (max / min).ln(),
            Curve::Cubic => share.cbrt(),
        }
    }

    /// The inverse of [`Self::travel`].
    pub fn at_travel(&self, travel: f32) -> f32 {
        let (min, max) = self.range();
        self.nearest(match self.curve {
            Curve::Linear => min + (max - min) * travel,
            Curve::Log => min * (max / min).powf(travel),
            Curve::Cubic => min + (max - min) * travel.powi(3),
        })
    }
}
