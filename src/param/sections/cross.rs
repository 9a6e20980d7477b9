//! What the second oscillator does to the first, and to the filters.

use crate::param::{Format, InUse, Picture, Row};

section!(Cross {
    title: "Cross-modulation", short_title: "Cross", prefix: "osc1.cross.", copies: 1, scope: Sound, module: ExtraSource,
    in_use: InUse::Always,
    pages: [page("Cross", [Phase, Ring, Cutoff], Picture::Output)],
    rows: {
        Phase = Row::number("pm", "Phase mod", 0.0, 12.0, 0.0).not_randomised().since(Format::Two)
            .help("The index with which oscillator 2 moves oscillator 1's phase, whatever its own level."),
        Ring = Row::amount("ring", "Ring", 0.0).not_randomised().since(Format::Two)
            .help("The share of oscillator 1 that is multiplied by oscillator 2."),
        Cutoff = Row::number("cutoff", "Cutoff", 0.0, 5.0, 0.0).not_randomised().since(Format::Two)
            .help("The octaves by which oscillator 2 moves both filters' cutoff either way."),
    }
});
