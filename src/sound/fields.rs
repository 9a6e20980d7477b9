//! What all stored files have in common: their `format`, then values by id, of which the defaults are left out.

use crate::formats::typed::{self, Entry, Value, excerpt, quote};
use crate::param::{Format, Kind, Param, Patch, Scope, nearest};
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::fmt;

const NEWEST: u8 = Format::NEWEST as u8;
const LONGEST_NAME: usize = 64;

/// The entries of a file that have not been taken yet.
pub struct Fields(Vec<Entry>);

impl Fields {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self::with_format(text)?.0)
    }

    /// A file that names no format is in the first.
    pub fn with_format(text: &str) -> Result<(Self, Format)> {
        let entries = typed::entries(text)?;
        ensure!(!entries.is_empty(), "it is empty");
        if let Some(format) = newer_format(&entries) {
            bail!("it is in format {format}, from a newer Tutti; this one reads up to format {NEWEST}");
        }
        let mut fields = Self::of(entries)?;
        let Some(entry) = fields.take("format") else { return Ok((fields, Format::One)) };
        let typed = entry.typed().ok().and_then(|typed| typed.parse().ok());
        let format = Format::ALL.into_iter().find(|&known| typed == Some(f64::from(known as u8)));
        Ok((
            fields,
            format.with_context(|| format!("line {}: the format must be from 1 to {NEWEST}", entry.line))?,
        ))
    }

    /// Keys are read in any letter case.
    pub fn of(mut entries: Vec<Entry>) -> Result<Self> {
        let mut lines = HashMap::new();
        for entry in &mut entries {
            entry.key.make_ascii_lowercase();
            // TOML itself would miss `"a.b"` beside `a.b`.
            if let Some(first) = lines.insert(entry.key.clone(), entry.line) {
                bail!("line {}: `{}` is already set on line {first}", entry.line, excerpt(&entry.key));
            }
        }
        Ok(Self(entries))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.key.as_str())
    }

    pub fn first(&self) -> Option<&Entry> {
        self.0.first()
    }

    pub fn take(&mut self, key: &str) -> Option<Entry> {
        let index = self.0.iter().position(|entry| entry.key == key)?;
        Some(self.0.remove(index))
    }

    /// A name or a category, unless it is absent or blank.
    pub fn take_name(&mut self, key: &str) -> Result<Option<String>> {
        let typed = self.take(key).map(|entry| entry.on_its_line(|| entry.typed())).transpose()?;
        Ok(typed.map(|typed| tidy_name(&typed)).filter(|name| !name.is_empty()))
    }

    /// The items of a list, each as an entry with the list's key and line.
    pub fn take_list(&mut self, key: &str) -> Result<Vec<Entry>> {
        let Some(Entry { key, line, value }) = self.take(key) else { return Ok(Vec::new()) };
        let Value::List(items) = value else { bail!("line {line}: {key} must be a list in square brackets") };
        Ok(items.into_iter().map(|value| Entry { key: key.clone(), line, value }).collect())
    }

    /// The entries whose keys begin with a prefix, without it.
    pub fn take_under(&mut self, prefix: &str) -> Self {
        let under = self.0.extract_if(.., |entry| entry.key.starts_with(prefix));
        Self(under.map(|entry| Entry { key: entry.key[prefix.len()..].into(), ..entry }).collect())
    }

    /// Reads all that is left as parameters. `words` are the file's other possible keys, to suggest for a misspelt one.
    pub fn apply(self, patch: &mut Patch, scope: Scope, words: &[&str]) -> Result<()> {
        self.0.iter().try_for_each(|entry| {
            entry.on_its_line(|| {
                // `tutti inspect` lists them under this name.
                let id = entry.key.strip_prefix("params.").unwrap_or(&entry.key);
                let param = Param::named(id).map_err(|unknown| {
                    nearest(id, words.iter().chain(&["format"])).map_or(unknown, |word| {
                        anyhow::anyhow!("there is no key `{id}`; the nearest is `{word}`")
                    })
                })?;
                let home = param.section().scope;
                ensure!(home == scope, "{param} belongs in {}, not in {}", noun(home), noun(scope));
                patch.parse(param, &entry.typed()?)
            })
        })
    }

    /// For a file that has no parameters: refuses whatever is left.
    pub fn finish(self, words: &[&str]) -> Result<()> {
        let Some(entry) = self.0.first() else { return Ok(()) };
        let hint = match nearest(&entry.key, words.iter().chain(&["format"])) {
            Some(meant) => format!("; the nearest is `{meant}`"),
            None if words.is_empty() => String::new(),
            None => format!("; the keys are {}", words.join(", ")),
        };
        bail!("line {}: there is no key `{}`{hint}", entry.line, excerpt(&entry.key))
    }
}

fn noun(scope: Scope) -> &'static str {
    match scope {
        Scope::Sound => "a sound",
        Scope::Performance => "a performance",
        Scope::Settings => "the settings",
    }
}

/// A file's format, if this release is too old to read or to replace it.
pub fn newer_format(entries: &[Entry]) -> Option<f64> {
    let typed = entries.iter().find(|entry| entry.key.eq_ignore_ascii_case("format"))?.typed().ok()?;
    typed.parse().ok().filter(|&format| format > f64::from(NEWEST))
}

/// One line of text with single spaces, short enough to show.
pub fn tidy_name(typed: &str) -> String {
    let words = typed
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty());
    let letters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    letters.take(LONGEST_NAME).collect::<String>().trim_end().into()
}

/// Builds the text of a stored file, in the oldest format that holds it.
pub struct FieldWriter {
    text: String,
    format: Format,
}

impl FieldWriter {
    pub fn new() -> Self {
        Self { text: Self::first_line(Format::One), format: Format::One }
    }

    fn first_line(format: Format) -> String {
        format!("format = {}\n", format as u8)
    }

    /// For a file that holds something which older formats lack.
    pub fn require(&mut self, format: Format) -> &mut Self {
        if format > self.format {
            self.text.replace_range(..Self::first_line(self.format).len(), &Self::first_line(format));
            self.format = format;
        }
        self
    }

    pub fn line(&mut self, line: impl fmt::Display) -> &mut Self {
        self.text.extend([line.to_string().as_str(), "\n"]);
        self
    }

    pub fn text(&mut self, key: &str, text: &str) -> &mut Self {
        self.line(format_args!("{key} = {}", quote(text)))
    }

    pub fn list(&mut self, key: &str, items: impl Iterator<Item = String>) -> &mut Self {
        let items: String = items.map(|item| format!("\n    {item},")).collect();
        self.line(format_args!("{key} = [{items}\n]"))
    }

    /// A paragraph for each section that has values off their defaults.
    pub fn values(&mut self, patch: &Patch, scope: Scope) -> &mut Self {
        let mut last_section = None;
        for param in patch.changed(scope) {
            if last_section.replace((param.section().id, param.copy()))
                != Some((param.section().id, param.copy()))
            {
                self.line("");
            }
            self.require(param.format_of(patch.values[param]));
            match param.row().kind {
                // Rust prints the fewest digits that read back as the same number.
                Kind::Number { .. } | Kind::Whole { .. } => {
                    self.line(format_args!("{param} = {}", patch.typed(param)))
                }
                Kind::Choice(_) | Kind::Text(_) => self.text(&param.to_string(), &patch.typed(param)),
            };
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}
