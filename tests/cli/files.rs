//! Sounds, tunings and the library, from the command line.

use crate::support::{Studio, peak, read_wav, sine_hz, song};
use std::fs;

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/release-0.1");
const SINE: &str = "--set osc1.table=sine";

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("a.mid", song(&[(0, &[0x90, 69, 100]), (300, &[0x80, 69, 0])]));
    studio.write("third.wav", fs::read(format!("{RELEASE}/tables/third.wav")).unwrap());
    studio.write("fifths.scl", "Equal fifths\n1\n3/2\n").write("a.kbm", "0\n0\n127\n68\n68\n200.0\n0\n");
    fs::create_dir_all(studio.path("data/sounds")).unwrap();
    studio
}

fn render(studio: &Studio, options: &str) -> Vec<f32> {
    studio.succeed(&format!("render a.mid --out a.wav --tail 0 --backend cpu {options}"));
    read_wav(&studio.path("a.wav")).1
}

#[track_caller]
fn assert_hz(audio: &[f32], hz: f64) {
    let found = sine_hz(&audio[1000..], 48000);
    assert!((found - hz).abs() < 0.02, "{found} Hz, not {hz}");
}

#[test]
fn a_sound_is_found_by_name_or_as_a_file_with_its_table_beside_it() {
    let studio = studio();
    assert_hz(&render(&studio, "--set osc1.table=third.wav"), 1320.0);
    fs::create_dir(studio.path("away")).unwrap();
    fs::rename(studio.path("third.wav"), studio.path("away/third.wav")).unwrap();
    studio.write("away/mine.toml", "format = 1\nosc1.table = \"third.wav\"\n");
    assert_hz(&render(&studio, "--sound away/mine.toml --set osc1.octave=-1"), 660.0);
    studio.write("data/sounds/high.toml", "format = 1\nosc1.table = \"sine\"\nosc1.octave = 1\n");
    assert_hz(&render(&studio, "--sound HIGH --data data"), 880.0);
    studio.refuse("render a.mid --out a.wav --sound hihg --data data", &["`hihg`", "`high`"]);
    studio.refuse("render a.mid --out a.wav --sound gone.toml", &["gone.toml", "No such file"]);
    studio.refuse("render a.mid --out a.wav --set osc2.table=third.wav", &["osc2.table", "third.wav"]);
    studio.refuse("render a.mid --out a.wav --data a.mid", &["a.mid", "not a folder"]);
}

#[test]
fn a_tuning_and_its_map_set_the_pitch() {
    let studio = studio();
    assert_hz(&render(&studio, &format!("{SINE} --tuning fifths.scl --keymap a.kbm")), 300.0);
    assert_hz(&render(&studio, &format!("{SINE} --keymap a.kbm")), 200.0 * (1f64 / 12.0).exp2());
    studio.write("gap.kbm", "2\n0\n127\n68\n68\n200.0\n0\n0\nx\n");
    assert_eq!(peak(&render(&studio, "--keymap gap.kbm")), 0.0);
    studio.write("a.ascl", "Fifths\n1\n3/2\n! @ABL REFERENCE_PITCH 3 0 250\n");
    studio.write("a.TUN", "[Exact Tuning]\r\nBaseFreq=100\r\nnote 69=1200\r\n");
    assert_hz(&render(&studio, &format!("{SINE} --set tuning.scale=a.TUN")), 200.0);
    assert_hz(&render(&studio, &format!("{SINE} --tuning a.ascl")), 250.0 * 1.5f64.powi(9));
    studio.write("bad.scl", "Bad\n1\nfifth\n");
    studio.refuse("render a.mid --out a.wav --tuning bad.scl", &["bad.scl", "line 3"]);
    studio.refuse("render a.mid --out a.wav --tuning none.scl", &["none.scl"]);
}

#[test]
fn the_library_s_settings_apply_and_a_render_writes_nothing_there() {
    let studio = studio();
    studio.write("data/settings.toml", "format = 1\nmaster.transpose = 12\n");
    assert_hz(&render(&studio, &format!("{SINE} --data data")), 880.0);
    assert_hz(&render(&studio, &format!("{SINE} --data data --set master.transpose=-12")), 220.0);
    assert_eq!(fs::read_dir(studio.path("data")).unwrap().count(), 2);
    studio.write("data/settings.toml", "format = 1\nmaster.transpos = 12\n");
    studio.refuse("render a.mid --out a.wav --data data", &["settings.toml", "line 2", "`master.transpose`"]);
}

#[test]
fn a_song_s_program_change_is_heard_by_the_very_next_note_unless_the_command_line_overrules_it() {
    let studio = studio();
    studio.write("data/sounds/130-high.toml", "osc1.table = \"sine\"\nosc1.octave = 1\n");
    studio.write(
        "a.mid",
        song(&[(0, &[0xb0, 0, 1]), (0, &[0xc0, 2]), (0, &[0x90, 69, 100]), (300, &[0x80, 69, 0])]),
    );
    assert_hz(&render(&studio, "--data data"), 880.0);
    assert!(render(&studio, "--data data --set programs.receive=off") == render(&studio, ""));
    assert_hz(&render(&studio, &format!("{SINE} --data data")), 440.0);
}

#[test]
fn a_performance_splits_the_keyboard() {
    let studio = studio();
    let parts = "part1.sound = 'init'\npart1.high_key = 59\npart2.low_key = 60\npart2.transpose = 12\npart2.sound.voices = 8\n";
    studio.write("split.toml", parts);
    assert_hz(&render(&studio, "--sound split.toml --set part2.sound.osc1.table=sine"), 880.0);
    assert_eq!(studio.json("inspect split.toml --as sound --json")["parts"][1]["params"]["voices"], 8);
}

#[test]
fn sounds_lists_the_good_and_names_the_damaged() {
    let studio = studio();
    studio
        .write("data/sounds/128-bad.toml", "name = ")
        .write("data/sounds/129-good.toml", "name = 'Good'\ncategory = 'bass'");
    let (listing, complaints) = studio.succeed("sounds --json --data data");
    let listing: Vec<serde_json::Value> = serde_json::from_str(&listing).unwrap();
    let keys =
        |entry: &serde_json::Value| format!("{} {} {}", entry["program"], entry["name"], entry["category"]);
    assert_eq!(
        [&listing[0], listing.iter().find(|entry| entry["factory"] == false).unwrap()].map(keys),
        [r#"0 "Tutti" "choir""#, r#"129 "Good" "bass""#]
    );
    assert!(
        complaints.contains("128-bad.toml: line 1") && !listing.iter().any(|entry| entry["program"] == 128)
    );
    assert_eq!(studio.json("sounds --performances --json")[0]["program"], 12800);
}

#[test]
fn inspect_reports_each_kind_under_its_fixed_keys() {
    let studio = studio();
    studio.write("typed.toml", b"\xef\xbb\xbfformat = 1\r\n  name = \"Fl\xfbte\" \r\namp.attack = 0.3\r\n");
    let inspect = |words: &str| studio.json(&format!("inspect {words} --json"));
    let sound = inspect("typed.toml --as sound");
    assert!(
        sound["name"] == "Flûte"
            && sound["params"]["amp.attack"] == 0.3
            && sound["params"]["osc1.table"] == "saw"
    );
    let [table, audio, midi] =
        ["third.wav --as wavetable", "third.wav --as audio", "a.mid --as midi"].map(inspect);
    let numbers = [
        &table["frame_size"],
        &table["frames"],
        &audio["rate"],
        &audio["channels"],
        &audio["frames"],
        &midi["note_ons"],
    ];
    assert_eq!(numbers, [256, 1, 48000, 1, 256, 1]);
    assert_eq!([&midi["seconds"], &inspect("fifths.scl --as tuning --keymap a.kbm")["hz"][68]], [0.3, 200.0]);
    assert!(studio.succeed("inspect third.wav").0.contains("frame_size = 256"));
    studio.write("slip.toml", "format = 1\n\n[osc1]\ndetnue = 3\n");
    studio.refuse("inspect slip.toml --as sound", &["slip.toml", "line 4", "`osc1.detune`"]);
    studio.refuse("inspect data --as audio", &["data", "not a regular file"]);
}

#[test]
fn inspect_counts_a_network_s_parts_and_names_its_mistakes() {
    let studio = studio();
    let text =
        "anchor a 0 0 0\nanchor b 2 0 0\nmass m 1 0 0 1\nspring a m 9\nspring m b 9\nexciter m 0 0 1\n";
    studio.write("bead.springs", format!("{text}pickup m 0 0 1\n"));
    let report = studio.json("inspect bead.springs --json");
    let counts = ["masses", "anchors", "springs", "exciters", "pickups"].map(|key| &report[key]);
    assert_eq!(counts, [1, 2, 2, 1, 1]);
    studio.write("slip", format!("{text}pickup n 0 0 1\n"));
    studio.refuse("inspect slip --as network", &["slip", "line 7", "`n`"]);
}
