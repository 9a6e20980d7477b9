//! The switches that the player has set for MIDI ports, by the ports' names.

use super::fields::{FieldWriter, Fields};
use crate::formats::typed::{Entry, Value, excerpt, quote};
use crate::midi::{Switch, Switches};
use crate::param::Format;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;

/// A switch that is not in here has its port's default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortSettings(BTreeMap<String, BTreeMap<Switch, bool>>);

impl PortSettings {
    pub(super) const KEY: &str = "ports";

    pub fn switches(&self, port: &str, defaults: Switches) -> Switches {
        let set = self.0.get(port);
        Switches::from_fn(|switch| {
            set.and_then(|set| set.get(&switch).copied()).unwrap_or(defaults.has(switch))
        })
    }

    /// Only what differs from the defaults is kept.
    pub fn set(&mut self, port: &str, switches: Switches, defaults: Switches) {
        let changed = Switch::ALL.into_iter().filter(|&switch| switches.has(switch) != defaults.has(switch));
        self.0.insert(port.into(), changed.map(|switch| (switch, switches.has(switch))).collect());
        self.0.retain(|_, set| !set.is_empty());
    }

    /// Takes over the ports that differ between two versions, and keeps the others.
    pub fn amend(&mut self, before: &Self, after: &Self) {
        let differs = |port: &String| before.0.get(port) != after.0.get(port);
        self.0.retain(|port, _| !differs(port));
        self.0.extend(after.0.clone().into_iter().filter(|(port, _)| differs(port)));
    }

    pub(super) fn take_from(fields: &mut Fields) -> Result<Self> {
        let mut ports = Self::default();
        for entry in fields.take_list(Self::KEY)? {
            let (name, set) = parse_port(entry)?;
            ports.0.entry(name).or_default().extend(set);
        }
        Ok(ports)
    }

    pub(super) fn write(&self, writer: &mut FieldWriter) {
        let line = |(name, set): (&String, &BTreeMap<Switch, bool>)| {
            let set: String =
                set.iter().map(|(switch, is_on)| format!(", {} = {is_on}", switch.key())).collect();
            format!("{{ name = {}{set} }}", quote(name))
        };
        if !self.0.is_empty() {
            writer.require(Format::Two).line("").list(Self::KEY, self.0.iter().map(line));
        }
    }
}

fn parse_port(entry: Entry) -> Result<(String, BTreeMap<Switch, bool>)> {
    let Value::Table(fields) = entry.value else {
        bail!("line {}: a port is {{ name = \"…\", notes = false, … }}", entry.line)
    };
    let line = fields.first().map_or(entry.line, |field| field.line);
    let mut fields = Fields::of(fields)?;
    let name = fields.take("name").with_context(|| format!("line {line}: `name` is missing"))?;
    let mut set = BTreeMap::new();
    for switch in Switch::ALL {
        if let Some(entry) = fields.take(switch.key()) {
            set.insert(switch, entry.on_its_line(|| is_on(&entry))?);
        }
    }
    fields.finish(&Switch::ALL.map(Switch::key))?;
    Ok((name.on_its_line(|| name.typed())?, set))
}

fn is_on(entry: &Entry) -> Result<bool> {
    match entry.typed()?.to_lowercase().as_str() {
        "on" | "true" | "1" => Ok(true),
        "off" | "false" | "0" => Ok(false),
        other => bail!("{} must be true or false, not `{}`", entry.key, excerpt(other)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::Settings;

    fn only(on: Switch) -> Switches {
        Switches::from_fn(|switch| switch == on)
    }

    #[test]
    fn any_name_is_stored_and_a_port_at_its_defaults_is_not() {
        let (mut settings, name) = (Settings::default(), "Clé \"61\" \\ }, #2");
        settings.ports.set(name, only(Switch::Clock), Switches::NONE);
        assert!(settings.text().starts_with("format = 2"));
        let read = Settings::parse(&settings.text()).unwrap().ports;
        assert_eq!(read.switches(name, Switches::NONE), only(Switch::Clock));
        assert_eq!(read.switches("another", Switches::USUAL), Switches::USUAL);
        settings.ports.set(name, Switches::NONE, Switches::NONE);
        assert_eq!(settings.text(), Settings::default().text());
    }

    #[test]
    fn a_typed_port_is_read_and_a_bad_one_is_refused_by_its_line() {
        let read = Settings::parse("[[ports]]\nname = 'Keys'\nNotes = 'On'").unwrap().ports;
        assert_eq!(read.switches("Keys", Switches::NONE), only(Switch::Notes));
        for (port, cause) in [
            ("{ notes = false }", "`name` is missing"),
            ("{ name = 'Keys', note = false }", "the nearest is `notes`"),
            ("{ name = 'Keys', clock = 'maybe' }", "clock must be true or false"),
            ("'Keys'", "a port is"),
        ] {
            let error =
                format!("{:#}", Settings::parse(&format!("format = 1\nports = [{port}]")).unwrap_err());
            assert!(error.starts_with("line 2") && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn amending_keeps_what_another_instance_has_set() {
        let of = |ports: &[&str]| {
            let mut settings = PortSettings::default();
            ports.iter().for_each(|port| settings.set(port, Switches::NONE, Switches::USUAL));
            settings
        };
        let mut stored = of(&["theirs", "reset"]);
        stored.amend(&of(&["reset"]), &of(&["ours"]));
        assert_eq!(stored, of(&["theirs", "ours"]));
    }
}
