//! Holds the source to the layout in `docs/architecture.md`: imports go one way, and only the registry names an engine.

use std::fs;
use std::path::Path;

const MODULES: &str = "dsp param rt formats gpu midi sound engine synth editor ui platform app";
const SYNTH: &str = "link mix control pipeline live";
/// An engine that is built on another.
const BUILT_ON: [[&str; 2]; 4] =
    [["fm", "swarm"], ["gong", "plate"], ["impulse", "convolution"], ["piano", "modes"]];

/// A path from the crate's root.
type Module = Vec<String>;

/// Every path that the product's code names through `crate` or `super`, with the module that names it.
fn imports() -> Vec<(Module, Module)> {
    let mut all = Vec::new();
    visit(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut all);
    assert!(all.len() > 2000, "only {} imports were found", all.len());
    all
}

fn visit(path: &Path, module: &[String], all: &mut Vec<(Module, Module)>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
            let name = entry.file_stem().unwrap().to_str().unwrap().to_owned();
            if !name.ends_with("tests") && name != "testing" {
                let inner = ["mod", "lib"].contains(&name.as_str());
                visit(&entry, &[module, &[name][usize::from(inner)..]].concat(), all);
            }
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path).unwrap();
        all.extend(named_in(&text, module).into_iter().map(|named| (module.to_vec(), named)));
    }
}

fn named_in(text: &str, module: &[String]) -> Vec<Module> {
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = product.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let mut named = Vec::new();
    for (at, _) in starts.filter(|(at, _)| !code[..*at].ends_with(':')) {
        expand(&code[at..], module.to_vec(), &mut named);
    }
    named
}

/// Reads one path, or a tree of them in braces, from the start of `text`, and returns the rest.
fn expand<'a>(text: &'a str, mut path: Module, named: &mut Vec<Module>) -> &'a str {
    if let Some(mut rest) = text.trim_start().strip_prefix('{') {
        loop {
            rest = expand(rest, path.clone(), named);
            let (end, after) = rest[rest.find([',', '}']).unwrap()..].split_at(1);
            match after.trim_start().strip_prefix('}') {
                _ if end == "}" => return after,
                Some(after) => return after,
                None => rest = after,
            }
        }
    }
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    match word {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        _ => path.push(word.into()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => expand(rest, path, named),
        None => {
            named.push(path);
            rest
        }
    }
}

/// The imports between the children of `parent` that do not point to the same or an earlier one in `order`.
fn out_of_order(imports: &[(Module, Module)], parent: &[&str], order: &str) -> Vec<String> {
    let child =
        |module: &Module| module.get(parent.len()).filter(|_| module[..parent.len()] == *parent).cloned();
    let rank = |name: String| order.split(' ').position(|known| known == name);
    let is_wrong = |(from, to): &&(Module, Module)| match (child(from), child(to)) {
        (Some(from), Some(to)) => rank(from).zip(rank(to)).is_none_or(|(from, to)| to > from),
        _ => false,
    };
    imports.iter().filter(is_wrong).map(describe).collect()
}

fn describe((from, to): &(Module, Module)) -> String {
    format!("{} imports {}", from.join("::"), to.join("::"))
}

#[test]
fn each_module_imports_only_those_before_it() {
    assert_eq!(out_of_order(&imports(), &[], MODULES), [""; 0]);
}

#[test]
fn each_folder_of_the_synth_imports_only_those_before_it() {
    assert_eq!(out_of_order(&imports(), &["synth"], SYNTH), [""; 0]);
}

#[test]
fn only_the_registry_and_the_benchmarks_name_an_engine() {
    let listed = include_str!("../src/engine/mod.rs").split("// The engines.\n").nth(1).unwrap();
    let engines: Vec<_> =
        listed.lines().map_while(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    assert!(engines.contains(&"swarm"));
    let is_wrong = |(from, to): &&(Module, Module)| {
        let [from, to] = [from, to].map(|module| [0, 1].map(|i| module.get(i).map_or("", String::as_str)));
        let may = [to, ["engine", "registry"], ["app", "bench"]].contains(&from)
            || BUILT_ON.contains(&[from[1], to[1]]);
        to[0] == "engine" && engines.contains(&to[1]) && !may
    };
    assert_eq!(imports().iter().filter(is_wrong).map(describe).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let module = ["synth", "mix", "amps"].map(String::from);
    for (code, faults) in [
        ("use crate::synth::{link::{Notice, LAYERS,}, control::Layers as All};", 1),
        ("fn f() { super::super::live::run(); super::super::Synth::new() }", 2),
        ("use super::{super::link::LAYERS, plan::MixPlan}; // not crate::synth::control", 0),
    ] {
        let imports: Vec<_> =
            named_in(code, &module).into_iter().map(|named| (module.to_vec(), named)).collect();
        assert_eq!(out_of_order(&imports, &["synth"], SYNTH).len(), faults, "{code}");
    }
}
