//! `params`, `doctor` and `bench`.

use crate::support::Studio;
use serde_json::json;

#[test]
fn params_gives_the_fixed_ids_their_ranges_and_defaults() {
    let params = Studio::new().json("params --json");
    let param = |id: &str| {
        params.as_array().unwrap().iter().find(|param| param["id"] == id).unwrap_or_else(|| panic!("no {id}"))
    };
    assert_eq!([&param("osc1.unison")["min"], &param("osc1.unison")["max"]], [1, 8192]);
    assert_eq!(param("osc1.kind")["choices"][1], "swarm");
    assert!(param("osc1.table").get("min").is_none() && param("osc1.table").get("choices").is_none());
    let defaults = json!({
        "voices": 128, "osc1.kind": "swarm", "osc2.kind": "off", "osc1.table": "saw", "osc1.other_table": "sine", "osc1.unison": 1,
        "osc1.detune": 0, "osc1.spread": 0, "osc1.vary.phase": 1, "amp.attack": 0.002, "amp.sustain": 1, "amp.release": 0.02,
    });
    for (id, default) in defaults.as_object().unwrap() {
        assert_eq!(&param(id)["default"], default, "{id}");
    }
    for vary in "detune vibrato phase_drift position table delay envelope tremolo spread pan_drift".split(' ')
    {
        assert_eq!(param(&format!("osc2.vary.{vary}"))["default"], 0);
    }
}

#[test]
fn doctor_gives_a_remedy_for_what_is_wrong() {
    let (report, _) = Studio::new().succeed("doctor --audio hw:31");
    let mut lines = report.lines().skip_while(|line| !line.starts_with("FIX  Audio"));
    assert!(lines.next().unwrap().contains("hw:31") && lines.next().unwrap().contains("--audio"), "{report}");
}

#[test]
fn bench_reports_in_its_fixed_shape_and_never_fakes_a_gpu() {
    let studio = Studio::new();
    let output =
        studio.command("bench swarm-cpu --backend cpu --block 32 --json").env("PATH", "").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let result = &report["results"][0];
    assert_eq!(
        (&report["device"], &result["name"], &result["unit"]),
        (&json!("cpu"), &json!("swarm-cpu"), &json!("oscillators"))
    );
    assert!(result["value"].as_f64().unwrap() > 10.0 && result["baseline"].is_null());
    studio.refuse("bench swarm --backend cpu --json", &["swarm", "needs a GPU"]);
}
