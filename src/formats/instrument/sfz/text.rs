//! From an SFZ file to its headers and opcodes: comments, `#define` and `#include` come first, as in C.

use super::super::place::Place;
use super::Token;
use crate::formats::typed;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MOST_TEXT_MIB: usize = 16;
const DEEPEST_INCLUDE: usize = 16;
const LONGEST_VARIABLE: usize = 64;

/// Expands one top file.
pub struct Preprocessor<'a> {
    place: &'a mut Place,
    /// Every include starts from the top file's.
    folder: &'a Path,
    variables: HashMap<String, String>,
    /// By the name that it was included under.
    files: HashMap<String, (PathBuf, Rc<str>)>,
    open: Vec<PathBuf>,
    /// Of all that has been read or substituted.
    bytes: usize,
    text: String,
}

fn too_long() -> String {
    format!("its text is longer than {MOST_TEXT_MIB} MiB with its includes, the limit for SFZ")
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl<'a> Preprocessor<'a> {
    /// Returns the plain text, and the files that it includes.
    pub fn run(place: &'a mut Place, path: &'a Path) -> Result<(String, Vec<PathBuf>)> {
        let (folder, text) = (path.parent().unwrap_or(path), read(place, path)?);
        let (variables, files, open) = (HashMap::new(), HashMap::new(), vec![path.into()]);
        let mut own = Self { place, folder, variables, files, open, bytes: 0, text: String::new() };
        own.expand(&text)?;
        Ok((own.text, own.files.into_values().map(|(path, _)| path).collect()))
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        ensure!(self.bytes <= MOST_TEXT_MIB << 20, too_long());
        Ok(())
    }

    fn expand(&mut self, mut rest: &str) -> Result<()> {
        self.count(rest.len())?;
        let mut plain = rest;
        while let Some(at) = rest.find(['/', '#']) {
            rest = &rest[at..];
            if !["//", "/*", "#define", "#include"].iter().any(|start| rest.starts_with(start)) {
                rest = &rest[1..];
                continue;
            }
            let before = self.substituted(&plain[..plain.len() - rest.len()])?;
            self.text.extend([&before, "\n"]);
            rest = self.obey(rest)?;
            plain = rest;
        }
        let last = self.substituted(plain)?;
        self.text.extend([&last, "\n"]);
        Ok(())
    }

    /// Takes the comment or the directive that a text starts with, and returns what follows.
    fn obey<'t>(&mut self, text: &'t str) -> Result<&'t str> {
        let word = |text: &'t str| {
            let text = text.trim_start_matches([' ', '\t']);
            let word = text.split(char::is_whitespace).next().unwrap_or_default();
            text.split_at(word.find("//").unwrap_or(word.len()))
        };
        if let Some(rest) = text.strip_prefix("#define") {
            let (name, rest) = word(rest);
            let (value, rest) = word(rest);
            let value = self.substituted(value)?;
            self.variables.insert(name.trim_start_matches('$').into(), value);
            Ok(rest)
        } else if let Some(rest) = text.strip_prefix("#include") {
            let quoted = rest.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
            let (name, rest) = quoted.context("an #include has no name in quotes")?;
            let name = self.substituted(name)?;
            self.include(&name).map(|()| rest)
        } else {
            let end = if text.starts_with("/*") { "*/" } else { "\n" };
            Ok(text[2..].split_once(end).map_or("", |(_, rest)| rest))
        }
    }

    fn include(&mut self, name: &str) -> Result<()> {
        let shown = || typed::excerpt(name);
        if !self.files.contains_key(name) {
            let path = self.place.find(self.folder, name)?;
            let path =
                path.with_context(|| format!("the file that it includes, `{}`, is missing", shown()))?;
            let text = read(self.place, &path).with_context(shown)?;
            self.files.insert(name.into(), (path, text.into()));
        }
        let (path, text) = self.files[name].clone();
        ensure!(!self.open.contains(&path), "its includes loop: `{}` includes itself", shown());
        ensure!(
            self.open.len() <= DEEPEST_INCLUDE,
            "its includes are nested more than {DEEPEST_INCLUDE} deep, the limit"
        );
        self.open.push(path);
        self.expand(&text)?;
        self.open.pop();
        Ok(())
    }

    /// Where one variable's name begins another's, the longer is meant.
    fn substituted(&mut self, text: &str) -> Result<String> {
        let mut pieces = text.split('$');
        let mut result = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let longest =
                piece.chars().take(LONGEST_VARIABLE).take_while(|&letter| is_in_name(letter)).count();
            let known =
                (1..=longest).rev().find_map(|length| Some((self.variables.get(&piece[..length])?, length)));
            let (value, length) = known.map_or(("$", 0), |(value, length)| (value, length));
            result.extend([value, &piece[length..]]);
            self.count(value.len().saturating_sub(length + 1))?;
        }
        Ok(result)
    }
}

fn read(place: &mut Place, path: &Path) -> Result<String> {
    typed::decode(&place.read(path, (MOST_TEXT_MIB as u64) << 20)?.with_context(too_long)?)
}

/// A value may have spaces: it runs to the next opcode or header, or to the end of its line.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    text.lines().flat_map(|line| line.split('<').enumerate()).flat_map(|(place, piece)| {
        let (header, rest) = piece.split_once('>').filter(|_| place > 0).unzip();
        let header = header.map(|name| Token::Header(name.trim().to_ascii_lowercase()));
        header.into_iter().chain(opcodes(rest.unwrap_or(piece)))
    })
}

fn opcodes(text: &str) -> impl Iterator<Item = Token> {
    // Where each name starts, and its `=`.
    let named = text.match_indices('=').filter_map(|(equals, _)| {
        let name_end = text[..equals].trim_end();
        let before = name_end.trim_end_matches(|letter| is_in_name(letter) || letter == '$');
        let is_word =
            before.len() < name_end.len() && before.chars().next_back().is_none_or(char::is_whitespace);
        is_word.then_some((before.len(), equals))
    });
    let mut named = named.peekable();
    std::iter::from_fn(move || {
        let (start, equals) = named.next()?;
        let end = named.peek().map_or(text.len(), |&(next, _)| next);
        let value = text.get(equals + 1..end).unwrap_or_default();
        Some(Token::Opcode(text[start..equals].trim().to_ascii_lowercase(), value.trim().into()))
    })
}
