//! How Browse narrows its list. Each facet keeps its choice while another is turned, and all of them apply.

use super::controls::{Column, Gauge};
use super::readout::in_words;
use super::turn::Turn;
use crate::sound::{Collection, Entry};
use std::collections::BTreeSet;

/// The first stands for all that is no Latin letter.
const INITIALS: &str = "#ABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[derive(Clone, Copy, PartialEq)]
enum Facet {
    Category,
    Engine,
    Bank,
    Letter,
}

impl Facet {
    const ALL: [Self; 4] = [Self::Category, Self::Engine, Self::Bank, Self::Letter];

    fn name(self) -> &'static str {
        ["Category", "Engine", "Bank", "Letter"][self as usize]
    }

    /// What an entry is found under. A sound can have several engines.
    fn words(self, entry: &Entry) -> impl Iterator<Item = &str> {
        let word = match self {
            Self::Category => &entry.category,
            Self::Engine => "",
            Self::Bank if entry.is_factory() => "Factory",
            Self::Bank => &entry.imported_from,
            Self::Letter => initial(&entry.name),
        };
        let engines = entry.engines.iter().copied().filter(move |_| self == Self::Engine);
        engines.chain([word]).filter(|word| !word.is_empty())
    }

    fn show(self, word: &str) -> String {
        match self {
            Self::Engine if word == "fm" => "FM".into(),
            Self::Bank => word.into(),
            _ => in_words(word),
        }
    }
}

/// `É` is under `E`, and `Ж` under `Z`.
fn initial(name: &str) -> &'static str {
    let latin =
        name.chars().next().and_then(deunicode::deunicode_char).and_then(|latin| latin.chars().next());
    let place = latin.and_then(|letter| INITIALS.find(letter.to_ascii_uppercase())).unwrap_or(0);
    &INITIALS[place..=place]
}

#[derive(Clone, Default, PartialEq)]
enum Choice {
    #[default]
    All,
    Starred,
    Mine,
    Word(String),
}

impl Choice {
    fn admits(&self, facet: Facet, entry: &Entry) -> bool {
        match self {
            Self::All => true,
            Self::Starred => entry.is_favourite,
            Self::Mine => !entry.is_factory(),
            Self::Word(wanted) => facet.words(entry).any(|word| word == wanted),
        }
    }

    fn show(&self, facet: Facet) -> String {
        match self {
            Self::All => "All".into(),
            Self::Starred => "Starred".into(),
            Self::Mine => "Mine".into(),
            Self::Word(word) => facet.show(word),
        }
    }
}

pub struct Narrowing {
    facets: &'static [Facet],
    /// The place among those of the one that *Show* turns.
    turned: usize,
    choices: [Choice; Facet::ALL.len()],
}

impl Narrowing {
    pub fn new(collection: Collection) -> Self {
        let facets: &[Facet] =
            if collection == Collection::Sounds { &Facet::ALL } else { &[Facet::Category, Facet::Letter] };
        Self { facets, turned: 0, choices: Default::default() }
    }

    fn facet(&self) -> Facet {
        self.facets[self.turned]
    }

    fn choice(&self, facet: Facet) -> &Choice {
        &self.choices[facet as usize]
    }

    pub fn wants_stars(&self) -> bool {
        *self.choice(Facet::Category) == Choice::Starred
    }

    /// In the order of their programs, or under a letter in that of their names.
    pub fn apply<'a>(&self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        let mut left: Vec<_> = entries.iter().filter(|entry| self.admits(entry, None)).collect();
        if *self.choice(Facet::Letter) != Choice::All {
            left.sort_by_cached_key(|entry| deunicode::deunicode(&entry.name).to_lowercase());
        }
        left
    }

    fn admits(&self, entry: &Entry, leaving_out: Option<Facet>) -> bool {
        Facet::ALL
            .into_iter()
            .all(|facet| Some(facet) == leaving_out || self.choice(facet).admits(facet, entry))
    }

    /// What the turned facet offers among the entries that the others leave, and the place of its choice.
    fn offered(&self, entries: &[Entry]) -> (Vec<Choice>, usize) {
        let facet = self.facet();
        let left = entries.iter().filter(|entry| self.admits(entry, Some(facet)));
        let mut words = Vec::from_iter(left.flat_map(|entry| facet.words(entry)).collect::<BTreeSet<_>>());
        words.sort_by_cached_key(|word| word.to_lowercase());
        let mut offered = vec![Choice::All];
        if facet == Facet::Category {
            offered.extend([Choice::Starred, Choice::Mine]);
        }
        offered.extend(words.into_iter().map(|word| Choice::Word(word.into())));
        let at = offered.iter().position(|choice| choice == self.choice(facet)).unwrap_or(0);
        (offered, at)
    }

    pub fn turn_choice(&mut self, turn: Turn, entries: &[Entry]) {
        let (mut offered, at) = self.offered(entries);
        self.choices[self.facet() as usize] = offered.swap_remove(turn.through(at, offered.len()));
    }

    pub fn turn_facet(&mut self, turn: Turn) {
        self.turned = turn.through(self.turned, self.facets.len());
    }

    /// *Show* and *By*.
    pub fn columns(&self, entries: &[Entry]) -> [Column; 2] {
        let (facet, (offered, at)) = (self.facet(), self.offered(entries));
        [
            Column::new("Show", self.choice(facet).show(facet), Gauge::List(at, offered.len())),
            Column::new("By", facet.name(), Gauge::List(self.turned, self.facets.len())),
        ]
    }

    /// The choices that narrow the list although *Show* is on another facet.
    pub fn others(&self) -> Vec<String> {
        let others = Facet::ALL
            .into_iter()
            .filter(|&facet| facet != self.facet() && *self.choice(facet) != Choice::All);
        others.map(|facet| self.choice(facet).show(facet)).collect()
    }

    /// What the list says beside an entry's name.
    pub fn detail(&self, entry: &Entry) -> String {
        let facet = if self.facet() == Facet::Letter { Facet::Category } else { self.facet() };
        Vec::from_iter(facet.words(entry).map(|word| facet.show(word))).join(", ")
    }
}
