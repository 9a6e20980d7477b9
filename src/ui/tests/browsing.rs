//! Finding one sound among thousands.

use super::{Player, switch_on};
use crate::editor::Mode;
use std::time::Instant;

const NAMES: [&str; 8] = ["Bass", "Zither", "Étude", "Echo", "Жук", "808", "Brass", "zebra"];

/// A hundred banks of 32 sounds, of which every other is FM and every fourth a bass.
fn with_imported_banks() -> Player {
    let data = tempfile::tempdir().unwrap();
    std::fs::create_dir(data.path().join("sounds")).unwrap();
    for number in 0..3200 {
        let (bank, voice) = (number / 32, number % 32);
        let text = format!(
            "format = 2\nname = '{} {bank}.{voice}'\ncategory = '{}'\nimported_from = 'Rom {bank:02}'\nosc1.kind = '{}'",
            NAMES[voice % 8],
            if voice % 4 == 0 { "bass" } else { "other" },
            if voice % 2 == 0 { "fm" } else { "sample" },
        );
        std::fs::write(data.path().join(format!("sounds/{}-sound.toml", 128 + number)), text).unwrap();
    }
    Player { runner: switch_on(data.path(), Mode::Offline), data }
}

impl Player {
    /// The values of Show, Choose and By.
    fn browse_columns(&self) -> [String; 3] {
        let [show, choose, by, _] = self.controls().columns;
        [show, choose, by].map(|column| column.unwrap().readout.value)
    }

    /// What Show offers, from where it is to its end.
    fn offers(&mut self) -> Vec<String> {
        let mut offers = vec![self.browse_columns()[0].clone()];
        loop {
            let [next, ..] = self.does("turn 1 1").browse_columns();
            if offers.last() == Some(&next) {
                return offers;
            }
            offers.push(next);
        }
    }
}

#[test]
fn the_facets_narrow_together_and_each_offers_only_what_the_others_leave() {
    let mut player = with_imported_banks();
    assert_eq!(player.does("press browse; turn 3 2; turn 1 1").browse_columns()[0], "Factory");
    assert_eq!(player.does("turn 1 58").browse_columns(), ["Rom 57", "–/32", "Bank"]);
    assert_eq!(player.does("turn 3 -1").offers(), ["All", "FM", "Sample"]);
    assert_eq!(player.does("turn 1 -1; turn 3 -1").offers(), ["All", "Starred", "Mine", "Bass", "Other"]);
    assert_eq!(player.does("turn 3 3").offers(), ["All", "B", "E"]);
    assert_eq!(player.browse_columns(), ["E", "–/4", "Letter"]);
    assert_eq!(player.does("turn 2 1; press enc2").name(), "Étude 57.10");
}

#[test]
fn a_letter_takes_any_script_and_lists_its_names_in_order() {
    let mut player = with_imported_banks();
    player.does("press browse; turn 3 2; turn 1 2; turn 3 1");
    assert_eq!(player.offers(), ["All", "#", "B", "E", "Z"]);
    let names = [(); 12].map(|()| player.does("turn 2 1").name().split(' ').next().unwrap().to_owned());
    assert_eq!(names, ["zebra", "Жук", "Zither"].map(|name| [name; 4]).concat()[..]);
}

#[test]
fn performances_are_narrowed_by_category_and_letter() {
    let mut player = Player::new();
    assert_eq!(player.does("press browse; press right; turn 3 9").browse_columns()[2], "Letter");
    assert_eq!(player.does("turn 1 1; turn 2 1").runner.editor.performance().name, "Aria");
}

#[test]
fn a_list_of_thousands_is_drawn_within_a_frame() {
    let mut player = with_imported_banks();
    player.does("press browse; turn 3 3; turn 1 3; turn 3 -1");
    let quickest = (0..20).map(|_| {
        let started = Instant::now();
        player.frame();
        started.elapsed()
    });
    let quickest = quickest.min().unwrap();
    println!("{quickest:?}");
    assert!(quickest.as_millis() < 20);
}
