//! The instrument's own settings, which stay as they are whatever is loaded.

use super::fields::{FieldWriter, Fields};
use super::{PARTS, PortSettings};
use crate::formats::typed::{Entry, Value};
use crate::param::{Format, Param, Patch, Scope};
use anyhow::{Context, Result, bail};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub patch: Patch,
    pub learned: Vec<Learned>,
    pub ports: PortSettings,
}

/// A MIDI controller that moves a parameter. Channel and part count from 0 here, and from 1 in the file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Learned {
    pub channel: u8,
    pub control: u8,
    /// Whose parameter it is, if it is a sound's.
    pub part: usize,
    pub param: Param,
    /// How many of a list's choices its travel covers: those that there were when it was learned.
    choices: Option<u8>,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        let mut fields = Fields::parse(text)?;
        let learned = fields.take_list("learned")?.into_iter().map(Learned::parse).collect::<Result<_>>()?;
        let ports = PortSettings::take_from(&mut fields)?;
        let mut patch = Patch::default();
        fields.apply(&mut patch, Scope::Settings, &["learned", PortSettings::KEY])?;
        Ok(Self { patch, learned, ports })
    }

    pub fn text(&self) -> String {
        let mut writer = FieldWriter::new();
        writer.values(&self.patch, Scope::Settings);
        if !self.learned.is_empty() {
            self.learned.iter().for_each(|learned| _ = writer.require(learned.format()));
            writer.line("").list("learned", self.learned.iter().map(Learned::text));
        }
        self.ports.write(&mut writer);
        writer.as_str().into()
    }
}

impl Learned {
    pub const MOST: usize = 128;

    pub fn new(channel: u8, control: u8, part: usize, param: Param) -> Self {
        let row = param.row();
        let choices = row.choices_in_format_1.map(|_| row.range().1 as u8 + 1);
        Self { channel, control, part, param, choices }
    }

    /// The parameter's value with the controller at a share of its travel.
    pub fn value_at(&self, travel: f32) -> f32 {
        let row = self.param.row();
        self.choices.map_or_else(|| row.at_travel(travel), |count| row.nearest(travel * f32::from(count - 1)))
    }

    /// A controller moves one parameter, and a parameter has one controller.
    pub fn displaces(&self, other: &Self) -> bool {
        (self.channel, self.control) == (other.channel, other.control)
            || (self.part, self.param) == (other.part, other.param)
    }

    pub fn moves(&self, part: usize, param: Param) -> bool {
        self.param == param && (self.part == part || param.section().scope != Scope::Sound)
    }

    /// Its `choices`, unless a file that leaves them out means the same.
    fn stored_choices(&self) -> Option<u8> {
        self.choices.filter(|_| self.choices != self.param.row().choices_in_format_1)
    }

    fn format(&self) -> Format {
        self.stored_choices().map_or(self.param.format().max(Format::of_part(self.part)), |_| Format::Two)
    }

    fn text(&self) -> String {
        let Self { control, param, .. } = self;
        let choices = self.stored_choices().map(|count| format!(", choices = {count}")).unwrap_or_default();
        format!(
            "{{ channel = {}, cc = {control}, part = {}, id = \"{param}\"{choices} }}",
            self.channel + 1,
            self.part + 1
        )
    }

    fn parse(entry: Entry) -> Result<Self> {
        let Value::Table(fields) = entry.value else {
            bail!(
                "line {}: a learned controller is {{ channel = …, cc = …, part = …, id = \"…\" }}",
                entry.line
            )
        };
        let line = fields.first().map_or(entry.line, |field| field.line);
        let mut fields = Fields::of(fields)?;
        let mut take =
            |key: &str| fields.take(key).with_context(|| format!("line {line}: `{key}` is missing"));
        let (channel, control) = (whole(&take("channel")?, 1..=16)? - 1, whole(&take("cc")?, 0..=127)?);
        let part = usize::from(whole(&take("part")?, 1..=PARTS as u8)? - 1);
        let id = take("id")?;
        let param = id.on_its_line(|| Param::named(&id.typed()?))?;
        let Self { choices: all, .. } = Self::new(channel, control, part, param);
        let stored = all.and_then(|all| Some(whole(&fields.take("choices")?, 1..=all))).transpose()?;
        let choices = stored.or(param.row().choices_in_format_1);
        fields.finish(&["channel", "cc", "part", "id"])?;
        Ok(Self { channel, control, part, param, choices })
    }
}

fn whole(entry: &Entry, range: RangeInclusive<u8>) -> Result<u8> {
    let number =
        entry.typed().ok().and_then(|typed| typed.parse().ok()).filter(|number| range.contains(number));
    number.with_context(|| {
        format!("line {}: {} must be from {} to {}", entry.line, entry.key, range.start(), range.end())
    })
}
