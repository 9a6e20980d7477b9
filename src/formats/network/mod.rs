//! A network of masses and springs, and the text file that describes one. `docs/bodies.md` has the format.
//!
//! ```text
//! anchor  NAME X Y Z
//! mass    NAME X Y Z KILOGRAMS
//! spring  NAME NAME NEWTONS_A_METRE [STRETCH]
//! exciter NAME DX DY DZ
//! pickup  NAME DX DY DZ
//! ```

#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::ops::RangeInclusive;

pub const MAX_NODES: usize = 1024;
/// Masses, anchors, springs, exciters and pickups together.
pub const MAX_ENTITIES: usize = 2880;
const MAX_SPRINGS_A_MASS: usize = 32;
const DEFAULT_STRETCH: f64 = 0.3;
const SHORTEST_M: f64 = 1e-6;

pub type Vector = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub place_m: Vector,
    /// An anchor has none.
    pub mass_kg: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    pub ends: [usize; 2],
    pub newtons_a_metre: f64,
    /// The share of its length at rest by which it is stretched.
    pub stretch: f64,
}

/// A mass, and the unit direction in which it is pushed or heard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub node: usize,
    pub direction: Vector,
}

/// Every mass is held, through springs, by an anchor. There is at least one exciter, and one or two pickups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    pub nodes: Vec<Node>,
    pub springs: Vec<Spring>,
    pub exciters: Vec<Contact>,
    pub pickups: Vec<Contact>,
}

pub fn length(vector: Vector) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

impl Network {
    /// From a spring's first end to its second.
    pub fn span(&self, spring: &Spring) -> Vector {
        let [from, to] = spring.ends.map(|end| self.nodes[end].place_m);
        [0, 1, 2].map(|axis| to[axis] - from[axis])
    }

    /// An error names its line.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let uncommented = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or(""));
        let lines = (1..).zip(uncommented).filter(|(_, line)| !line.trim().is_empty());
        let mut reader = Reader::default();
        // Nodes are read first, so that a line may name one from further down.
        for reads_nodes in [true, false] {
            for (number, line) in lines.clone() {
                let words: Vec<&str> = line.split_whitespace().take(8).collect();
                reader.read(number, &words, reads_nodes).with_context(|| format!("line {number}"))?;
            }
        }
        reader.finish()
    }
}

#[derive(Default)]
struct Reader<'a> {
    network: Network,
    by_name: HashMap<&'a str, usize>,
    /// Each node's name and line.
    origins: Vec<(&'a str, usize)>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: usize, words: &[&'a str], reads_nodes: bool) -> Result<()> {
        match (words[0].to_lowercase().as_str(), &words[1..], reads_nodes) {
            ("format", &[version], _) => {
                ensure!(version == "1", "this is format {}, and only format 1 is known", quoted(version))
            }
            ("anchor", &[name, x, y, z], true) => self.add_node(name, line, [x, y, z], None)?,
            ("mass", &[name, x, y, z, mass], true) => {
                self.add_node(name, line, [x, y, z], Some(number(mass, "a mass in kg", 1e-6..=1e3)?))?
            }
            ("spring", &[a, b, stiffness], false) => self.add_spring([a, b], stiffness, None)?,
            ("spring", &[a, b, stiffness, stretch], false) => {
                self.add_spring([a, b], stiffness, Some(stretch))?
            }
            ("exciter", &[name, x, y, z], false) => {
                let exciter = self.contact(name, [x, y, z])?;
                ensure!(
                    self.network.exciters.iter().all(|other| other.node != exciter.node),
                    "{} has an exciter already",
                    quoted(name)
                );
                self.network.exciters.push(exciter);
            }
            ("pickup", &[name, x, y, z], false) => {
                ensure!(self.network.pickups.len() < 2, "there are two pickups already, left and right");
                self.network.pickups.push(self.contact(name, [x, y, z])?);
            }
            ("anchor" | "mass", _, false) | ("spring" | "exciter" | "pickup", _, true) => {}
            ("format", ..) => bail!("expected `format 1`"),
            ("anchor", ..) => bail!("expected `anchor NAME X Y Z`"),
            ("mass", ..) => bail!("expected `mass NAME X Y Z KILOGRAMS`"),
            ("spring", ..) => bail!("expected `spring NAME NAME STIFFNESS`, and perhaps a stretch"),
            (kind @ ("exciter" | "pickup"), ..) => bail!("expected `{kind} NAME DX DY DZ`"),
            _ => bail!("{} is not one of anchor, mass, spring, exciter and pickup", quoted(words[0])),
        }
        // One pickup counts as two, since it is heard on both sides.
        let entities =
            self.network.nodes.len() + self.network.springs.len() + self.network.exciters.len() + 2;
        ensure!(
            entities <= MAX_ENTITIES,
            "a network has at most {MAX_ENTITIES} masses, anchors, springs, exciters and pickups"
        );
        Ok(())
    }

    fn add_node(&mut self, name: &'a str, line: usize, place: [&str; 3], mass_kg: Option<f64>) -> Result<()> {
        ensure!(self.origins.len() < MAX_NODES, "a network has at most {MAX_NODES} masses and anchors");
        if let Some(earlier) = self.by_name.insert(name, self.origins.len()) {
            bail!("{} is already named on line {}", quoted(name), self.origins[earlier].1);
        }
        self.origins.push((name, line));
        self.network.nodes.push(Node { place_m: vector(place, "a place in metres")?, mass_kg });
        Ok(())
    }

    fn add_spring(&mut self, names: [&str; 2], stiffness: &str, stretch: Option<&str>) -> Result<()> {
        let spring = Spring {
            ends: [self.node(names[0])?, self.node(names[1])?],
            newtons_a_metre: number(stiffness, "a stiffness in N/m", 1e-3..=1e9)?,
            stretch: stretch.map_or(Ok(DEFAULT_STRETCH), |word| number(word, "a stretch", 0.001..=1.0))?,
        };
        let network = &mut self.network;
        ensure!(length(network.span(&spring)) >= SHORTEST_M, "the spring's ends are in the same place");
        for (end, name) in
            spring.ends.into_iter().zip(names).filter(|&(end, _)| network.nodes[end].mass_kg.is_some())
        {
            let attached = network.springs.iter().filter(|other| other.ends.contains(&end)).count();
            ensure!(
                attached < MAX_SPRINGS_A_MASS,
                "{} has {MAX_SPRINGS_A_MASS} springs already, which is the most",
                quoted(name)
            );
        }
        network.springs.push(spring);
        Ok(())
    }

    fn node(&self, name: &str) -> Result<usize> {
        self.by_name
            .get(name)
            .copied()
            .with_context(|| format!("there is no mass or anchor {}", quoted(name)))
    }

    fn contact(&self, name: &str, direction: [&str; 3]) -> Result<Contact> {
        let (node, direction) = (self.node(name)?, vector(direction, "a direction")?);
        ensure!(
            self.network.nodes[node].mass_kg.is_some(),
            "{} is an anchor, which never moves",
            quoted(name)
        );
        ensure!(length(direction) > 1e-9, "the direction has no length");
        Ok(Contact { node, direction: direction.map(|x| x / length(direction)) })
    }

    fn finish(self) -> Result<Network> {
        let network = self.network;
        let mut is_held: Vec<bool> = network.nodes.iter().map(|node| node.mass_kg.is_none()).collect();
        while let Some(link) =
            network.springs.iter().find(|spring| is_held[spring.ends[0]] != is_held[spring.ends[1]])
        {
            link.ends.iter().for_each(|&end| is_held[end] = true);
        }
        if let Some((&(name, line), _)) = self.origins.iter().zip(is_held).find(|(_, is_held)| !is_held) {
            bail!("line {line}: no springs lead from {} to an anchor, so it would float away", quoted(name));
        }
        ensure!(!network.exciters.is_empty(), "there is no `exciter` line");
        ensure!(!network.pickups.is_empty(), "there is no `pickup` line");
        Ok(network)
    }
}

fn number(word: &str, what: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let number = word.parse().ok().filter(|number| range.contains(number));
    number.with_context(|| {
        format!("{what} must be a number from {} to {}, not {}", range.start(), range.end(), quoted(word))
    })
}

fn vector(words: [&str; 3], what: &str) -> Result<Vector> {
    let [x, y, z] = words.map(|word| number(word, what, -1e3..=1e3));
    Ok([x?, y?, z?])
}

/// A word from the file, short and printable enough for a message.
fn quoted(word: &str) -> String {
    format!("`{}`", word.chars().take(32).map(|c| if c.is_control() { '?' } else { c }).collect::<String>())
}
