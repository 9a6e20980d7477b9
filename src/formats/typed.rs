//! Text files that people edit: decoding whatever an editor saved, and TOML values with their line numbers.

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{UTF_8, WINDOWS_1252};
use std::fmt::Write;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const LIMIT_MIB: u64 = 4;
/// A table's name is repeated in each of its keys, so without a bound their memory would grow as a square.
const LONGEST_KEY: usize = 100;
/// Of `=`, `,`, `.`, `[` and `{`. Each can cost the parser a kilobyte. Four full sounds have a fifth of this.
const MOST_SEPARATORS: usize = 100_000;
const LONGEST_EXCERPT: usize = 60;

/// One value of a TOML file, under its whole dotted key.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Number(f64),
    Switch(bool),
    List(Vec<Value>),
    /// A table within a list. Other tables are flattened into dotted keys.
    Table(Vec<Entry>),
}

impl Entry {
    /// A single value as a player would type it after `--set ID=`.
    pub fn typed(&self) -> Result<String> {
        match &self.value {
            Value::Text(text) => Ok(text.trim().into()),
            Value::Number(number) => Ok(number.to_string()),
            Value::Switch(is_on) => Ok(if *is_on { "on" } else { "off" }.into()),
            Value::List(_) | Value::Table(_) => Err(anyhow!("{} takes one value, not a list", self.key)),
        }
    }

    /// Does something with this entry, and names its line if that fails.
    pub fn on_its_line<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().with_context(|| format!("line {}", self.line))
    }
}

/// The errors leave it to the caller to name the file.
pub fn read(path: &Path) -> Result<String> {
    super::read_limited(path, "TOML and Scala files", LIMIT_MIB).and_then(|bytes| decode(&bytes))
}

/// Decodes UTF-8, UTF-16 with a byte-order mark, or Latin-1 (as Windows-1252), and [normalises](normalise) the text.
/// Malformed text, and a mixture of UTF-8 and Latin-1, are refused by line.
pub fn decode(bytes: &[u8]) -> Result<String> {
    // Latin-1 has no mark of its own, and may even follow UTF-8's. It is known by having no multi-byte character of
    // UTF-8. Statistical detectors are no substitute: in files this short they mistake it for other code pages.
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let unmarked =
        if bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) { WINDOWS_1252 } else { UTF_8 };
    let (text, encoding, is_malformed) = unmarked.decode(bytes);
    let text = normalise(&text);
    ensure!(
        !is_malformed,
        "line {}: it is not valid {}; save the file as UTF-8",
        text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1,
        encoding.name()
    );
    Ok(text)
}

/// Ends every line with `\n`, makes every kind of space but the tab a plain one, and drops zero-width characters.
fn normalise(text: &str) -> String {
    let plain = |letter| match letter {
        '\r' | '\n' => Some('\n'),
        '\u{feff}' | '\u{200b}' => None,
        '\t' => Some('\t'),
        _ if letter.is_whitespace() => Some(' '),
        _ => Some(letter),
    };
    // DOS editors end a file with Ctrl-Z.
    text.trim_end_matches(['\u{1a}', '\0']).replace("\r\n", "\n").chars().filter_map(plain).collect()
}

/// Every value of a TOML document, in the order of its lines.
pub fn entries(text: &str) -> Result<Vec<Entry>> {
    let uncommented = text.split('\n').filter(|line| !line.trim_start().starts_with('#'));
    // A list's text on a line of its own, as a track's events are, counts as its comma alone.
    let is_item = |line: &str| {
        line.trim()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix("\","))
            .is_some_and(|text| !text.contains(['"', '\'']))
    };
    let separators = uncommented
        .map(|line| if is_item(line) { "," } else { line })
        .flat_map(str::bytes)
        .filter(|byte| matches!(byte, b'=' | b',' | b'.' | b'[' | b'{'));
    ensure!(
        separators.count() <= MOST_SEPARATORS,
        "it has more than {MOST_SEPARATORS} keys and values, the limit for TOML files"
    );
    let lines = Lines(text.match_indices('\n').map(|(offset, _)| offset as u32).collect());
    let table = DeTable::parse(text).map_err(|error| {
        let line = lines.at(error.span().map_or(0, |span| span.start));
        let typed = text.split('\n').nth(line - 1).unwrap_or_default();
        anyhow!("line {line}: {} in `{}`", error.message().replace('\n', "; "), excerpt(typed))
    })?;
    lines.flatten(table.into_inner())
}

/// Where each line ends.
struct Lines(Vec<u32>);

impl Lines {
    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| (end as usize) < offset) + 1
    }

    fn flatten(&self, table: DeTable) -> Result<Vec<Entry>> {
        let (mut entries, mut tables) = (Vec::new(), vec![(String::new(), table)]);
        while let Some((prefix, table)) = tables.pop() {
            for (name, value) in table {
                let (key, line) = (format!("{prefix}{}", name.get_ref().trim()), self.at(name.span().start));
                ensure!(key.len() <= LONGEST_KEY, "line {line}: `{}` is too long for a key", excerpt(&key));
                match value.into_inner() {
                    DeValue::Table(table) => tables.push((key + ".", table)),
                    value => entries.push(Entry { key, line, value: self.value(value)? }),
                }
            }
        }
        entries.sort_by_key(|entry| entry.line);
        Ok(entries)
    }

    fn value(&self, value: DeValue) -> Result<Value> {
        Ok(match value {
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Datetime(time) => Value::Text(time.to_string()),
            DeValue::Integer(whole) => Value::Number(
                i64::from_str_radix(whole.as_str(), whole.radix())
                    .map_or(f64::INFINITY, |whole| whole as f64),
            ),
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(is_on) => Value::Switch(is_on),
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(Spanned::into_inner)
                    .map(|item| self.value(item))
                    .collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => Value::Table(self.flatten(table)?),
        })
    }
}

/// A TOML string that [`decode`] and [`entries`] give back unchanged.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let is_unseen = letter.is_control() || letter.is_whitespace() || "\u{feff}\u{200b}".contains(letter);
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if is_unseen && letter != ' ' => {
                write!(quoted, "\\u{:04X}", u32::from(letter)).expect("a string takes any text")
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// As much of someone's text as a one-line message can show.
pub fn excerpt(text: &str) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let shown: String = letters.by_ref().take(LONGEST_EXCERPT).collect();
    if letters.next().is_some() { shown + "…" } else { shown }
}
