use super::*;
use proptest::prelude::*;

const PAIR: &str = "anchor wall 0 0 0\nmass a 0.1 0 0 0.002\nmass b 0.2 0 0 0.003\nspring wall a 4000\nspring a b 2e3 0.5\n\
    exciter a 0 0 2\npickup b 0 1 1";

#[test]
fn a_file_is_read_as_written() {
    let network = Network::parse(PAIR).unwrap();
    assert_eq!(network.nodes[2], Node { place_m: [0.2, 0.0, 0.0], mass_kg: Some(0.003) });
    assert_eq!(network.springs[0], Spring { ends: [0, 1], newtons_a_metre: 4000.0, stretch: 0.3 });
    assert_eq!(network.springs[1], Spring { ends: [1, 2], newtons_a_metre: 2000.0, stretch: 0.5 });
    assert_eq!(network.exciters, [Contact { node: 1, direction: [0.0, 0.0, 1.0] }]);
    let nodes_last: Vec<&str> = PAIR.lines().skip(3).chain(PAIR.lines().take(3)).collect();
    assert_eq!(Network::parse(&nodes_last.join("\n")).unwrap(), network);
}

#[test]
fn a_bad_line_is_refused_with_its_number_and_cause() {
    for (line, cause) in [
        ("sprung a b 1", "`sprung` is not one of"),
        ("format 2", "only format 1"),
        ("mass c 0 0 1", "expected `mass NAME X Y Z KILOGRAMS`"),
        ("mass c 0 0 1 0", "a mass in kg must be a number from 0.000001 to 1000, not `0`"),
        ("mass c 0 NaN 1 1", "not `NaN`"),
        ("mass c 0 0,5 1 1", "not `0,5`"),
        ("mass a 0 0 1 1", "`a` is already named on line 2"),
        ("mass c 0 0 1 1", "no springs lead from `c` to an anchor"),
        ("spring a c 10", "there is no mass or anchor `c`"),
        ("spring a a 10", "same place"),
        ("spring a b inf", "a stiffness"),
        ("spring a b 10 1.5", "a stretch"),
        ("exciter wall 0 0 1", "`wall` is an anchor"),
        ("exciter a 0 1 0", "has an exciter already"),
        ("pickup a 0 0 0", "no length"),
    ] {
        let error = format!("{:#}", Network::parse(&format!("{PAIR}\r\n\r\n{line}")).unwrap_err());
        assert!(error.starts_with("line 9: ") && error.contains(cause), "{line}: {error}");
    }
    assert!(Network::parse("").unwrap_err().to_string().contains("exciter"));
    assert!(Network::parse(&PAIR.replace("pickup", "#")).unwrap_err().to_string().contains("pickup"));
}

#[test]
fn each_limit_is_named() {
    let error = |more: String| format!("{:#}", Network::parse(&format!("{PAIR}\n{more}")).unwrap_err());
    assert!(error((0..2000).map(|i| format!("anchor n{i} 0 0 1\n")).collect()).contains("at most 1024"));
    assert!(error("spring a b 1\n".repeat(40)).contains("32 springs"));
    assert!(
        error(format!("anchor roof 0 0 1\n{}", "spring wall roof 1\n".repeat(3000))).contains("at most 2880")
    );
}

proptest! {
    #[test]
    fn marks_spaces_and_line_ends_change_nothing(mark in "\u{feff}?", gap in "[ \t\u{a0}]{1,3}", end in " *(#[ -~]*)?(\n|\r\n|\r){1,2}[ \t]*") {
        let text = format!("{mark}{}{end}", PAIR.replace("mass", "Mass").replace(' ', &gap).replace('\n', &end));
        prop_assert_eq!(Network::parse(&text).unwrap(), Network::parse(PAIR).unwrap());
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_briefly(at in 0..PAIR.len(), cut in 0..12usize, junk in "(.|\n){0,60}") {
        let text = format!("{}{junk}{}", &PAIR[..at], &PAIR[(at + cut).min(PAIR.len())..]);
        match Network::parse(&text).map_err(|error| format!("{error:#}")) {
            Ok(network) => prop_assert!(network.springs.iter().all(|spring| length(network.span(spring)) > 0.0)),
            Err(error) => prop_assert!(error.chars().count() < 160 && (error.starts_with("line ") || error.starts_with("there is no")), "{}", error),
        }
    }
}
