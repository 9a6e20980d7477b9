//! Holds the reference board's wiring table, diagram, overlay and profile to the same pins.

use std::collections::BTreeMap;
use std::fs;
use toml::{Table, Value};

/// The Orin's GPIO ports that reach the header: the offset of each one's first line, and its number in device trees.
const PORTS: [(&str, i64, i64); 9] = [
    ("G", 35, 6),
    ("H", 43, 7),
    ("I", 51, 8),
    ("N", 84, 13),
    ("Q", 100, 15),
    ("R", 108, 16),
    ("Y", 122, 18),
    ("Z", 130, 19),
    ("AC", 138, 20),
];

fn read(name: &str) -> String {
    fs::read_to_string(crate::source("board/orin-nano-devkit").join(name)).unwrap()
}

fn profile() -> Table {
    read("board.toml").parse().unwrap()
}

/// The cells of the rows, in `wiring.md`, of the table under this heading.
fn table(heading: &str) -> Vec<Vec<String>> {
    let text = read("wiring.md");
    let section = text.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix('|')).skip(2);
    rows.map(|row| row.split('|').map(|cell| cell.trim().into()).collect()).collect()
}

/// The line offset and the device-tree cell of a signal's pad, such as `PAC.06`.
fn line_and_cell(signal: &str) -> (i64, i64) {
    let row =
        table("The header").into_iter().find(|row| row[1] == signal).unwrap_or_else(|| panic!("no {signal}"));
    let (port, bit) = row[3][1..].split_once('.').unwrap();
    let (bit, (_, first, number)) =
        (bit.parse::<i64>().unwrap(), PORTS.iter().find(|known| known.0 == port).unwrap());
    assert_eq!(row[4], "gpio", "{signal}");
    (first + bit, 8 * number + bit)
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before)
        .and_then(|(_, rest)| rest.split_once(after))
        .unwrap_or_else(|| panic!("no {before}"))
        .0
}

#[test]
fn the_overlay_sets_up_exactly_the_pads_in_the_table() {
    let overlay = read("overlay.dts");
    let muxed = overlay.split("hdr40-pin").skip(1).map(|node| {
        let pad = between(node, "nvidia,pins = \"", "\"").rsplit('_').next().unwrap();
        // Any function, a reserved one too, takes a pad out of GPIO mode.
        let has_function = between(node, "{", "}").contains("nvidia,function");
        let function = if has_function { between(node, "nvidia,function = \"", "\"") } else { "gpio" };
        let direction = match (between(node, "tristate = <", ">"), between(node, "enable-input = <", ">")) {
            ("0", _) => "out",
            (_, "1") => "in",
            _ => "dead",
        };
        (
            node.split(' ').next().unwrap().into(),
            format!("{} {direction} {pad} {function}", between(node, "/* ", " */")),
        )
    });
    let wired = table("The header").into_iter().filter(|row| !row[3].is_empty());
    let wired = wired.map(|row| {
        (
            row[0].clone(),
            format!("{} {} {} {}", row[1], row[2], row[3].to_lowercase().replace(".0", ""), row[4]),
        )
    });
    assert_eq!(muxed.collect::<BTreeMap<String, _>>(), wired.collect());
    assert_eq!(between(&overlay, "interrupts = <", " "), line_and_cell("buttons' interrupt").1.to_string());
    for node in profile()["overlay_nodes"].as_array().unwrap() {
        assert!(overlay.contains(&format!("{} {{", node.as_str().unwrap())), "{node}");
    }
}

#[test]
fn the_overlay_means_to_uefi_what_it_means_to_fdtoverlay_and_keeps_midi_off_dma() {
    let overlay = read("overlay.dts");
    // UEFI acts on the first three by rules of its own, and nothing that applies an overlay can do the others.
    for word in ["delete_prop", "delete_node", "board_config", "/delete-property/", "/delete-node/"] {
        assert!(!overlay.contains(word), "{word}");
    }
    assert_eq!(overlay.matches("fragment@").count(), overlay.matches("__overlay__ {").count());
    assert!(between(&overlay, "target = <&uarta>;", "};").contains("dma-names = \"none\";"));
}

#[test]
fn the_profile_has_the_lines_of_the_pads_in_the_table() {
    let profile = profile();
    let check =
        |line: &Value, signal: &str| assert_eq!(line.as_integer(), Some(line_and_cell(signal).0), "{signal}");
    check(&profile["audio"]["unmute"]["line"], "unmute");
    check(&profile["display"]["data_command"]["line"], "display D/C");
    check(&profile["display"]["reset"]["line"], "display reset");
    for encoder in 0..4 {
        for (side, name) in ["A", "B"].iter().enumerate() {
            check(&profile["encoders"]["lines"][encoder][side], &format!("encoder {} {name}", encoder + 1));
        }
    }
}

#[test]
fn the_i2c_chips_have_the_same_addresses_and_inputs_everywhere() {
    let (profile, overlay) = (profile(), read("overlay.dts"));
    let mut buttons = Vec::new();
    for (port, key) in overlay.lines().filter(|line| line.contains("linux,code")).enumerate() {
        let (name, key_name) = (key.split_whitespace().next().unwrap(), between(key, "/* ", " */"));
        assert_eq!(between(key, "tutti_expander ", " "), port.to_string(), "{name}");
        assert_eq!(
            between(key, "linux,code = <", ">"),
            key_name.parse::<evdev::KeyCode>().unwrap().0.to_string()
        );
        assert_eq!(profile["input"][0]["keys"][key_name].as_str(), Some(name));
        buttons.push(name);
    }
    let mut chips = vec![[between(&overlay, "reg = <", ">").to_owned(), buttons.join(", ")]];
    for adc in profile["adc"].as_array().unwrap() {
        let inputs: Vec<_> = adc["inputs"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        chips.push([format!("{:#x}", adc["address"].as_integer().unwrap()), inputs.join(", ")]);
    }
    assert_eq!(
        chips,
        Vec::from_iter(table("The I2C bus").iter().map(|row| [row[0].clone(), row[3].clone()]))
    );
}

#[test]
fn the_diagram_labels_every_signal_with_its_pin() {
    let diagram = read("wiring.svg");
    let mut drawn: Vec<_> =
        diagram.split("class=\"pin\">").skip(1).filter_map(|rest| rest.split('<').next()).collect();
    let signals = table("The header").into_iter().filter(|row| row[1] != "ground" && !row[1].ends_with(" V"));
    let mut wired: Vec<_> = signals.map(|row| format!("{} {}", row[0], row[1])).collect();
    drawn.sort();
    wired.sort();
    assert_eq!(drawn, wired);
}

#[test]
fn each_adc_is_strapped_for_its_address_and_none_to_sda() {
    let diagram = read("wiring.svg");
    for row in table("The I2C bus").into_iter().filter(|row| row[1] == "ADS1015") {
        let straps = [("0x48", "ADDR to ground"), ("0x49", "ADDR to VDD"), ("0x4b", "ADDR to SCL")];
        assert!(straps.contains(&(&row[0], &row[2])), "{row:?}");
        assert!(diagram.contains(&format!(">{}, {}<", row[0], row[2])), "{row:?}");
    }
}

#[test]
fn the_dac_cannot_overdrive_the_headphone_amplifier() {
    let (dac_peak_v, most_v) = (2.1 * 2f64.sqrt(), 2.1);
    let diagram = read("wiring.svg");
    let kilohms = |label: &str| label.split(' ').next().unwrap().parse::<f64>().unwrap();
    // A pot may be a fifth over its value.
    let pot = 1.2 * kilohms(between(between(&diagram, "dual pot", "log"), "\">", "kΩ"));
    let series: Vec<_> = diagram.split("class=\"mid attenuator\">").skip(1).map(kilohms).collect();
    assert_eq!(series.len(), 2);
    assert!(series.iter().all(|series| dac_peak_v * pot / (pot + series) < 0.9 * most_v), "{series:?}");
}

#[test]
fn the_midi_output_drives_5_ma_and_its_supply_resistor_survives_a_short() {
    let diagram = read("wiring.svg");
    let labels = between(&diagram, "<!-- MIDI output -->", "</svg>").split('>');
    let resistors = labels.filter_map(|label| label.strip_suffix(" W</text")?.split_once(" Ω, "));
    let resistors: Vec<(f64, f64)> =
        resistors.map(|(ohms, watts)| (ohms.parse().unwrap(), watts.parse().unwrap())).collect();
    let [(data_ohms, _), (supply_ohms, supply_watts)] = resistors[..] else { panic!("{resistors:?}") };
    // A receiver has 220 Ω and an LED.
    for led_v in [1.4, 1.9] {
        let loop_ma = 1000.0 * (3.3 - led_v) / (data_ohms + supply_ohms + 220.0);
        assert!((5.0..8.0).contains(&loop_ma), "{loop_ma}");
    }
    assert!((1.05 * 3.3f64).powi(2) / (0.95 * supply_ohms) < supply_watts);
    for (ohms, watts) in resistors {
        assert!(
            table("Parts").iter().any(|row| row[1].contains(&format!("{ohms} Ω, {watts} W"))),
            "{ohms} Ω"
        );
    }
}
