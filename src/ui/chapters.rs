//! The parameter table, dealt into pages.
//!
//! A *chapter* is one copy of a section: up to four pages of four columns, one page under each encoder's switch.
//! A section with many copies, such as the routes, is a single chapter whose first column chooses the copy.

use super::ENCODERS;
use super::relevance::is_idle;
use crate::param::{Arp, ArpStep, Param, Part, Route, SECTIONS, Scope, Section, Values};
use std::sync::LazyLock;

/// With more copies than this, a section gets one chapter for them all.
const MOST_CHAPTERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Source,
    Tone,
    Motion,
    Effects,
    Matrix,
    Arp,
    Parts,
    Settings,
}

impl Group {
    /// The signal path, one group for each encoder of the home page.
    pub const OF_HOME: [Self; ENCODERS] = [Self::Source, Self::Tone, Self::Motion, Self::Effects];

    fn of(section: &Section) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| section.prefix.starts_with(prefix));
        match section.scope {
            Scope::Settings => Self::Settings,
            Scope::Performance => Self::Parts,
            Scope::Sound if starts(&[Route::SECTION.prefix]) => Self::Matrix,
            Scope::Sound if starts(&[Arp::SECTION.prefix]) => Self::Arp,
            Scope::Sound if starts(&["osc", "sub", "noise", "input"]) => Self::Source,
            Scope::Sound if starts(&["amp", "env", "lfo", "macro"]) => Self::Motion,
            Scope::Sound if starts(&["body", "filter"]) || section.prefix.is_empty() => Self::Tone,
            Scope::Sound => Self::Effects,
        }
    }

    /// Its chapters, as places in [`CHAPTERS`].
    pub fn chapters(self) -> Vec<usize> {
        (0..CHAPTERS.len()).filter(|&chapter| CHAPTERS[chapter].group == self).collect()
    }
}

/// What one column edits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Param(Param),
    /// Which copy the other columns edit.
    Copy,
    /// Which sound a part plays.
    Sound,
}

impl Cell {
    pub fn param(self) -> Option<Param> {
        if let Self::Param(param) = self { Some(param) } else { None }
    }
}

pub type Page = [Option<Cell>; ENCODERS];

pub struct Chapter {
    pub title: String,
    pub group: Group,
    /// Its first parameter, which tells its section and copy.
    pub first: Param,
    /// The pages of each copy that it has.
    pub copies: Vec<Vec<Page>>,
}

/// In the order of the signal path.
pub static CHAPTERS: LazyLock<Vec<Chapter>> = LazyLock::new(|| {
    let mut chapters: Vec<Chapter> = SECTIONS.iter().flat_map(chapters_of).collect();
    chapters.sort_by_key(|chapter| {
        // All that makes one oscillator stays together, and the filters come before the rest of their group.
        let prefix = chapter.first.section().prefix;
        let rank = if prefix.starts_with("osc") { chapter.first.copy() } else { usize::MAX };
        (chapter.group, !prefix.starts_with("filter"), rank)
    });
    chapters
});

fn chapters_of(section: &'static Section) -> Vec<Chapter> {
    let params: Vec<Param> = Param::all().filter(|param| param.section().title == section.title).collect();
    let (copies, group) = (params.chunks(section.rows.len()), Group::of(section));
    if section.copies > MOST_CHAPTERS {
        let (title, copies) = (format!("{}s", section.title), copies.map(pages_with_chooser).collect());
        return vec![Chapter { title, group, first: params[0], copies }];
    }
    let chapters = copies.flat_map(|params| {
        params.chunks(ENCODERS * ENCODERS).enumerate().map(|(volume, params)| {
            let pages = if section.title == Part::SECTION.title {
                part_pages(params[0].copy())
            } else {
                pages(params)
            };
            let title = copy_title(params[0]) + &"+".repeat(volume);
            Chapter { title, group, first: params[0], copies: vec![pages] }
        })
    });
    chapters.collect()
}

fn page(cells: impl IntoIterator<Item = Cell>) -> Page {
    let mut cells = cells.into_iter().fuse();
    std::array::from_fn(|_| cells.next())
}

fn pages(params: &[Param]) -> Vec<Page> {
    params.chunks(ENCODERS).map(|four| page(four.iter().copied().map(Cell::Param))).collect()
}

/// The last page overlaps the one before, so that it is full.
fn pages_with_chooser(params: &[Param]) -> Vec<Page> {
    let room = (ENCODERS - 1).min(params.len());
    let starts = (0..params.len()).step_by(room).map(|start| start.min(params.len() - room));
    starts
        .map(|start| {
            page([Cell::Copy].into_iter().chain(params[start..][..room].iter().copied().map(Cell::Param)))
        })
        .collect()
}

/// A split is made from the first two pages alone.
fn part_pages(part: usize) -> Vec<Page> {
    use Part::*;
    let cell = |row: Part| Cell::Param(row.of(part));
    vec![
        page([Cell::Sound, cell(Level), cell(Pan), cell(Mute)]),
        page([LowKey, HighKey, Transpose, Channel].map(cell)),
        page([LowVelocity, HighVelocity].map(cell)),
        page([Sustain, Sostenuto, Soft, Expression].map(cell)),
    ]
}

/// The copy of a section that a parameter is in, in few letters: "Osc 2".
pub fn copy_title(param: Param) -> String {
    let section = param.section();
    let title = match section.title {
        "Oscillator" => "Osc",
        "Envelope" => "Env",
        "LFO steps" => "Steps",
        "Table file" => "File",
        "Arpeggiator" => "Arp",
        "Recording" => "Rec",
        "Filter routing" => "Routing",
        "Compressor" => "Compress",
        "Convolution" => "Convolve",
        title => title,
    };
    if section.copies == 1 { title.into() } else { format!("{title} {}", param.copy() + 1) }
}

impl Chapter {
    /// Whether its module is switched off, or is not the kind in use.
    pub fn is_idle(&self, values: &Values) -> bool {
        let params = || self.copies[0].iter().flat_map(params);
        params().filter(|&param| !is_idle(param, values)).count()
            <= usize::from(params().count() > 1 && self.copies.len() == 1)
    }

    /// The label over a page's switch: a name that sums it up, or else that of its first parameter.
    pub fn page_title(&self, page: usize) -> &'static str {
        let titles: &[&str] = match self.first.section().title {
            "Oscillator" => &["Wave", "Unison", "Pitch", "More"],
            "Swarm" => &["Onset", "Wobble", "Drift", "Tables"],
            "Warp" => &["Spectrum", "Shape", "Phase"],
            "Recording" => &["Time", "Loop", "Morph"],
            "Partials" => &["Colour", "Number"],
            "Filter" => &["Cutoff", "More", "Comb"],
            "Body" => &["Ring", "Mix"],
            "Plate" => &["Size", "Mount"],
            "EQ" | "Master EQ" => &["Gains", "Bands"],
            "Chorus" | "Phaser" => &["Sway", "More"],
            "Delay" => &["Echo", "More"],
            "Compressor" => &["Curve", "Times"],
            "Reverb" => &["Room", "More"],
            "Voice" => &["Keys", "Pitch"],
            "Amp" => &["Times", "Level", "Curves"],
            "Envelope" => &["Times", "Curves", "More"],
            "LFO" => &["Wave", "Start", "Output"],
            "LFO steps" => &["1–4", "5–8", "9–12", "13–16"],
            "Route" => &["Route", "Scale"],
            "Part" => &["Mix", "Keys", "Velocity", "Pedals"],
            title if title == Arp::SECTION.title => &["Notes", "Timing", "Length"],
            title if title == ArpStep::SECTION.title => &["Note", "Chance"],
            _ => &[],
        };
        titles
            .get(page)
            .copied()
            .unwrap_or_else(|| params(&self.copies[0][page]).next().map_or("", |first| first.row().label))
    }
}

pub fn params(page: &Page) -> impl Iterator<Item = Param> {
    page.iter().filter_map(|&cell| cell?.param())
}
