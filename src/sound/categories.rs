//! The words that sounds are filed under, and a guess at the right one for an imported sound.

use super::fields::tidy_name;

/// Those that the screen offers. A file can have any other.
pub const CATEGORIES: [&str; 12] = [
    "pad",
    "bass",
    "lead",
    "keys",
    "strings",
    "choir",
    "brass",
    "bell",
    "percussion",
    "arp",
    "texture",
    "effect",
];

/// The category of a file that names none.
pub(super) const PLAIN_CATEGORY: &str = "other";

/// What gives a name's category away. The first line that fits is taken, so a bass drum is no bass.
const HINTS: [(&str, &str); 10] = [
    ("percussion", "drum kit snare cymbal tom hihat conga bongo timpani taiko marimba xylo vibes vibraphone"),
    ("keys", "piano pno ep rhodes wurl clav harpsi organ org accordi keys"),
    ("bell", "bell chime glock celest gong"),
    ("brass", "brass brs horn trumpet trombone tuba"),
    ("lead", "lead flute piccolo recorder whistle sax oboe clarinet bassoon harmonica"),
    ("bass", "bass"),
    ("choir", "choir voice vox vocal aahs oohs"),
    ("strings", "string strg violin viola cello fiddle pizz orch harp guit gtr sitar koto banjo"),
    ("pad", "pad"),
    ("effect", "fx noise laser explos"),
];
/// A hint of up to this many letters must be a whole word. Longer ones count anywhere, as in `SYNBASS`.
const SHORT_HINT: usize = 3;

/// In lower case, so that `Pad` and `pad` are one category.
pub fn tidy_category(typed: &str) -> String {
    Some(tidy_name(&typed.to_lowercase()))
        .filter(|category| !category.is_empty())
        .unwrap_or(PLAIN_CATEGORY.into())
}

pub(super) fn guess_category(name: &str) -> &'static str {
    let name = name.to_lowercase();
    let fits = |hint: &str| match hint.len() {
        ..=SHORT_HINT => name.split(|letter: char| !letter.is_alphabetic()).any(|word| word == hint),
        _ => name.contains(hint),
    };
    HINTS
        .iter()
        .find(|(_, hints)| hints.split(' ').any(fits))
        .map_or(PLAIN_CATEGORY, |(category, _)| category)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_imported_name_gives_its_category_away() {
        assert!(HINTS.iter().all(|(category, _)| CATEGORIES.contains(category)));
        for (name, category) in [
            ("E.PIANO 1", "keys"),
            ("Harpsichord", "keys"),
            ("Harp", "strings"),
            ("SYNBASS 2", "bass"),
            ("Bassoon", "lead"),
            ("BRASS   1", "brass"),
            ("Concert Bass Drum", "percussion"),
            ("Melodic Tom", "percussion"),
            ("Atom Step", "other"),
            ("", "other"),
        ] {
            assert_eq!(guess_category(name), category, "{name}");
        }
    }
}
