//! Turns the names in a sound into things that a backend can play. Not for the audio thread.

use crate::engine::Assets;
use crate::engine::swarm::{Wavetable, factory};
use anyhow::{Context, Result};
use std::collections::HashMap;

pub struct Materials {
    assets: Assets,
    tables: HashMap<String, Wavetable>,
}

impl Materials {
    pub fn new(assets: Assets) -> Self {
        Self { assets, tables: HashMap::new() }
    }

    pub fn table(&mut self, name: &str) -> Result<Wavetable> {
        if let Some(table) = self.tables.get(name) {
            return Ok(table.clone());
        }
        let known = || factory::names().collect::<Vec<_>>().join(", ");
        let spectra = factory::table(name)
            .with_context(|| format!("there is no wavetable `{name}`; the factory's are {}", known()))?;
        let table = Wavetable::from_spectra(&self.assets, &spectra)?;
        self.tables.insert(name.into(), table.clone());
        Ok(table)
    }
}
