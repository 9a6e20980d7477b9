//! A value for every parameter.

use super::id::COUNT;
use super::{Choice, FileKind, Kind, Param, Scope, nearest};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::ops::Index;

/// The value of every numeric parameter, in real units and always within range. It holds no pointer, so the audio
/// thread can copy it.
#[derive(Clone, Debug, PartialEq)]
pub struct Values([f32; COUNT]);

impl Default for Values {
    fn default() -> Self {
        Self(std::array::from_fn(|index| Param::at(index).default()))
    }
}

impl<P: Into<Param>> Index<P> for Values {
    type Output = f32;

    fn index(&self, param: P) -> &f32 {
        &self.0[param.into().index()]
    }
}

impl Values {
    /// Sets the nearest value that the parameter can have.
    pub fn set(&mut self, param: impl Into<Param>, value: f32) {
        let param = param.into();
        self.0[param.index()] = param.row().nearest(value);
    }

    pub fn choice<C: Choice>(&self, param: impl Into<Param>) -> C {
        C::ALL[self[param] as usize]
    }
}

/// The value of every parameter: the numbers, and the texts that name tables, files and so on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// Boxed, so that a performance's empty parts take no space.
    pub values: Box<Values>,
    /// Only those that differ from their defaults.
    texts: BTreeMap<Param, String>,
}

impl Patch {
    /// The value of a [`Kind::Text`] parameter.
    pub fn text(&self, param: impl Into<Param>) -> &str {
        let param = param.into();
        let default = if let Kind::Text(default) = param.row().kind { default } else { "" };
        self.texts.get(&param).map_or(default, String::as_str)
    }

    pub fn set_text(&mut self, param: impl Into<Param>, text: &str) {
        let param = param.into();
        self.texts.remove(&param);
        if matches!(param.row().kind, Kind::Text(default) if default != text) {
            self.texts.insert(param, text.to_owned());
        }
    }

    /// Any parameter as a player would type it: the inverse of [`Self::parse`].
    pub fn typed(&self, param: impl Into<Param>) -> String {
        let param = param.into();
        if let Kind::Text(_) = param.row().kind {
            self.text(param).into()
        } else {
            param.typed(self.values[param])
        }
    }

    /// The parameters of a scope that are not at their defaults.
    pub fn changed(&self, scope: Scope) -> impl Iterator<Item = Param> {
        let is_changed =
            |param| self.values[param] != Param::default(param) || self.texts.contains_key(&param);
        Param::all().filter(move |&param| param.section().scope == scope && is_changed(param))
    }

    /// Takes one parameter's value from another patch.
    pub fn copy(&mut self, param: Param, from: &Self) {
        self.values.set(param, from.values[param]);
        self.set_text(param, from.text(param));
    }

    /// The tables, recordings and so on that it names in place of the defaults.
    pub fn files(&self) -> Vec<(Param, FileKind, String)> {
        self.texts
            .iter()
            .filter_map(|(&param, name)| Some((param, param.row().file?, name.clone())))
            .collect()
    }

    /// Sets any parameter from what a player typed. A value out of range is refused.
    pub fn parse(&mut self, param: Param, typed: &str) -> Result<()> {
        match param.row().kind {
            Kind::Text(_) => self.set_text(param, typed.trim()),
            _ => self.values.set(param, param.parse(typed)?),
        }
        Ok(())
    }

    /// Applies `ID=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        let (id, typed) = assignment.split_once('=').context("expected ID=VALUE")?;
        self.parse(Param::named(id.trim())?, typed)
    }
}

/// For a parameter that is no text.
impl Param {
    /// A value as a player would type it.
    pub fn typed(self, value: f32) -> String {
        if let Kind::Choice(names) = self.row().kind {
            names[value as usize].into()
        } else {
            value.to_string()
        }
    }

    /// A value out of range is refused.
    pub fn parse(self, typed: &str) -> Result<f32> {
        let (row, (min, max)) = (self.row(), self.row().range());
        if let Kind::Choice(names) = row.kind {
            let index = names.iter().position(|name| name.eq_ignore_ascii_case(typed.trim()));
            return Ok(index.with_context(|| no_such_choice(self, names, typed))? as f32);
        }
        let value = typed.trim().parse().unwrap_or(f32::NAN);
        let expected = if matches!(row.kind, Kind::Whole { .. }) { "a whole number" } else { "a number" };
        let range = format!("from {min} to {max} {}", row.unit.name());
        ensure!(row.nearest(value) == value, "{self} must be {expected} {}, not `{typed}`", range.trim_end());
        Ok(value)
    }
}

fn no_such_choice(param: Param, names: &[&str], typed: &str) -> String {
    const MOST_LISTED: usize = 20;
    if names.len() <= MOST_LISTED {
        return format!("{param} must be one of {}, not `{typed}`", names.join(", "));
    }
    match nearest(typed, names) {
        Some(meant) => format!("{param} cannot be `{typed}`; the nearest is `{meant}`"),
        None => {
            format!("{param} cannot be `{typed}`; `tutti params --json` lists its {} choices", names.len())
        }
    }
}
