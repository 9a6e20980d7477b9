//! `tutti import`.

use crate::support::{Studio, read_wav, sine_hz, song, write_sine};
use serde_json::json;

fn rendered_hz(studio: &Studio, options: &str) -> f64 {
    studio.write("a.mid", song(&[(0, &[0x90, 72, 100]), (400, &[0x80, 72, 0])]));
    studio.succeed(&format!("render a.mid --out a.wav --tail 0 --backend cpu {options}"));
    sine_hz(&read_wav(&studio.path("a.wav")).1[2000..18_000], 48000).round()
}

#[test]
fn an_sfz_is_imported_once_with_its_samples_and_says_what_it_ignored() {
    let studio = Studio::new();
    write_sine(&studio.path("kit/Samples/a 1.wav"), 300.0, 1.0);
    std::fs::create_dir(studio.path("kit/Programs")).unwrap();
    studio.write("kit/Programs/Marimba.sfz", "<region> sample=..\\samples\\A 1.wav eq1_gain=3 bend_up=700");
    let (list, ignored) = studio.succeed("import kit/Programs/Marimba.sfz --json --data data");
    assert_eq!(list.parse::<serde_json::Value>().unwrap(), json!([{ "name": "Marimba 2", "program": 128 }]));
    assert!(ignored.contains("Marimba.sfz: ignored eqN_gain"), "{ignored}");
    assert_eq!(studio.succeed("import kit/Programs/Marimba.sfz --data data").0, "  128 Marimba 2\n");
    assert_eq!(
        ["recordings", "sounds"].map(|folder| studio.path("data").join(folder).read_dir().unwrap().count()),
        [1, 1]
    );

    std::fs::remove_dir_all(studio.path("kit/Samples")).unwrap();
    studio.refuse("import kit/Programs/Marimba.sfz --data data", &["Marimba.sfz", "A 1.wav", "missing"]);
    let sound = "data/sounds/128-marimba-2.toml";
    assert_eq!(rendered_hz(&studio, &format!("--data data --sound {sound}")), 600.0);
    assert_eq!(studio.json(&format!("inspect {sound} --json"))["params"]["bend_range"], 7);
    assert_eq!(studio.json("inspect data/recordings/Marimba.zip --json")["zones"], 1);
}

#[test]
fn a_folder_a_recording_and_a_sound_are_imported_and_anything_else_is_refused() {
    let studio = Studio::new();
    write_sine(&studio.path("Glass/A4.wav"), 440.0, 1.0);
    studio
        .write("mine.toml", "name = \"Mine\"")
        .write("notes.pdf", "%PDF")
        .write("torn.sf2", "RIFF")
        .write("torn.zip", "PK");
    for (file, added) in [
        ("Glass", json!([{ "name": "Glass", "program": 128 }])),
        ("mine.toml", json!([{ "name": "Mine", "program": 129 }])),
        ("Glass/A4.wav", json!([{ "name": "A4.wav" }])),
    ] {
        assert_eq!(studio.json(&format!("import {file} --json --data data")), added);
    }
    assert_eq!(rendered_hz(&studio, "--data data --sound Glass"), 523.0);
    for (file, cause) in [
        ("notes.pdf", ".sfz"),
        ("torn.sf2", "not a SoundFont"),
        ("torn.zip", "not a ZIP"),
        ("absent.sfz", "cannot open"),
        ("data", "no audio file"),
    ] {
        studio.refuse(&format!("import {file} --data data"), &[file, cause]);
    }
}

#[test]
fn an_empty_sfz_is_refused_as_an_import_and_as_a_source() {
    let studio = Studio::new();
    studio.write("empty.sfz", "").write("song.mid", crate::support::song(&[(0, &[0x90, 60, 100])]));
    let render = "render song.mid --out out.wav --set osc1.kind=sample --set osc1.source=empty.sfz";
    for command in ["import empty.sfz --data data", render] {
        studio.refuse(command, &["empty.sfz", "no zone"]);
    }
}
