//! "Did you mean" hints for a name that does not exist.

/// Only this many of the typed letters are compared, which bounds the cost.
const MOST_LETTERS: usize = 64;

/// The name with the least edit distance from `typed`. A name's last words count too: `cutoff` finds `filter1.cutoff`.
/// Returns `None` if more than a third of the typed letters would have to change. In a tie, the name with the fewest dots wins, and then the first.
pub fn nearest<S: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let typed: String = typed.trim().to_lowercase().chars().take(MOST_LETTERS).collect();
    let most_edits = typed.chars().count() / 3;
    let rank = |name: &str| {
        let name = name.to_lowercase();
        let word_starts = name.match_indices(['.', ' ']).map(|(at, _)| at + 1);
        let ranks = [0]
            .into_iter()
            .chain(word_starts)
            .map(|at| (strsim::osa_distance(&typed, &name[at..]), name[..at].matches('.').count(), at > 0));
        ranks.min().filter(|&(edits, ..)| edits <= most_edits)
    };
    let ranked = names.into_iter().filter_map(|name| Some((rank(name.as_ref())?, name)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Patch;

    #[test]
    fn a_typo_or_an_ending_is_found_and_nothing_distant() {
        let names = ["init", "mode", "Wide Saw", "filter1.cutoff", "filter2.cutoff"];
        for (typed, meant) in [
            ("inti", Some("init")),
            ("saw", Some("Wide Saw")),
            ("cutoff", Some("filter1.cutoff")),
            ("Cutof", Some("filter1.cutoff")),
            ("filter2.cutof", Some("filter2.cutoff")),
            ("128", None),
            ("", None),
        ] {
            assert_eq!(nearest(typed, names), meant, "{typed}");
        }
    }

    #[test]
    fn a_refusal_is_short_and_hints_only_at_what_is_near() {
        for (assignment, ending) in [
            ("cutoff=1", "the nearest is `filter1.cutoff`"),
            ("zzzzzz=1", "`tutti params` lists them"),
            ("route1.target=cutoff", "the nearest is `filter1.cutoff`"),
            ("route1.target=zzzzzz", "choices"),
            ("mode=zzzzzz", "poly, mono, legato, not `zzzzzz`"),
        ] {
            let refusal = Patch::default().assign(assignment).unwrap_err().to_string();
            assert!(refusal.ends_with(ending) && refusal.len() < 120, "{refusal}");
        }
    }
}
