//! The instructions that the NEON build takes for control and mixing, which the board's clock counts.

use crate::machine::{INSTRUCTIONS_A_SECOND, Machine};
use serde_json::Value;

const PERIOD_S: f64 = 128.0 / 48000.0;
/// What an Orin Nano's core is assumed to run in a second: 2.5 a cycle at 1.7 GHz.
const A78_INSTRUCTIONS_A_SECOND: f64 = 2.5 * 1.7e9;

/// `make board-test` leaves it out, as it takes minutes. `docs/figures/measure` records its `figure` lines.
#[test]
#[ignore = "skipped: needs the virtual board (make figures PARTS=neon)"]
fn one_core_is_projected_to_keep_up_with_128_voices() {
    let report = Machine::blank().run("tutti bench --json --backend cpu --mix-threads 1 --seconds 1 voice");
    let voice = &report.parse::<Value>().unwrap()["results"][0];
    for variant in ["value", "two_ladders", "comb_and_formant", "two_state_variable", "one_voice", "idle"] {
        let percent = voice.get(variant).unwrap_or(&voice[format!("{variant}_percent")]).as_f64().unwrap();
        let on_an_a78 = percent * INSTRUCTIONS_A_SECOND / A78_INSTRUCTIONS_A_SECOND;
        println!("figure neon {variant} {}", percent / 100.0 * PERIOD_S * INSTRUCTIONS_A_SECOND);
        println!("figure a78 {variant} {on_an_a78}");
        assert!(on_an_a78 < 100.0, "{variant}");
    }
}
