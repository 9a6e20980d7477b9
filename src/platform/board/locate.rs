//! Finds devices by name. Their numbers change with the kernel, and with the order in which drivers load.
//!
//! A bus is named by its controller, as in `c250000.i2c`, which is a folder on the device's path in sysfs.

use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// The machine's `/sys`, `/dev` and `/etc`, or a test's.
#[derive(Clone)]
pub struct Locator {
    root: PathBuf,
}

/// An evdev node, as sysfs describes it without its being opened.
pub struct InputNode {
    pub path: PathBuf,
    pub name: String,
    pub is_usb: bool,
}

impl Default for Locator {
    fn default() -> Self {
        Self::under(Path::new("/"))
    }
}

impl Locator {
    pub fn under(root: &Path) -> Self {
        Self { root: root.into() }
    }

    pub fn i2c(&self, bus: &str) -> Result<PathBuf> {
        self.node("i2c-dev", bus, "").with_context(|| format!("there is no I2C bus `{bus}`"))
    }

    pub fn spi(&self, bus: &str, chip_select: u8) -> Result<PathBuf> {
        self.node("spidev", bus, &format!(".{chip_select}"))
            .with_context(|| format!("there is no spidev for chip select {chip_select} of `{bus}`"))
    }

    pub fn serial(&self, port: &str) -> Result<PathBuf> {
        self.node("tty", port, "").with_context(|| format!("there is no serial port `{port}`"))
    }

    /// The file that sets a backlight, and its highest value.
    pub fn backlight(&self, name: &str) -> Result<(PathBuf, u32)> {
        let folder = Path::new("sys/class/backlight").join(name);
        let highest = self.read(folder.join("max_brightness")).and_then(|text| text.parse().ok());
        Ok((
            self.path(folder.join("brightness")),
            highest.with_context(|| format!("there is no backlight `{name}`"))?,
        ))
    }

    pub fn inputs(&self) -> Vec<InputNode> {
        let described = |entry: PathBuf| {
            let node = entry.file_name()?.to_str().filter(|node| node.starts_with("event"))?;
            Some(InputNode {
                path: self.path("dev/input").join(node),
                name: self.read(entry.join("device/name"))?,
                is_usb: self.read(entry.join("device/id/bustype")).is_some_and(|bus| bus == "0003"),
            })
        };
        self.entries("sys/class/input").into_iter().filter_map(described).collect()
    }

    /// The hottest of the machine's sensors. Those of a block that is switched off cannot be read.
    pub fn temperature_c(&self) -> Option<f32> {
        let zones = self.entries("sys/class/thermal").into_iter();
        let millidegrees = zones.filter_map(|zone| self.read(zone.join("temp"))?.parse::<i32>().ok());
        millidegrees.filter(|&reading| reading > 0).max().map(|reading| reading as f32 / 1000.0)
    }

    pub(super) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub(super) fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        Some(fs::read_to_string(self.path(path)).ok()?.trim().to_owned())
    }

    pub(super) fn entries(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    fn node(&self, class: &str, name: &str, ending: &str) -> Option<PathBuf> {
        if name.starts_with('/') {
            return Some(name.into());
        }
        let is_named = |entry: &&PathBuf| {
            fs::canonicalize(entry).is_ok_and(|device| device.iter().any(|folder| folder == name))
                || self.read(entry.join("name")).is_some_and(|own| own == name)
        };
        let entries = self.entries(&format!("sys/class/{class}"));
        let entry =
            entries.iter().filter(|entry| entry.to_string_lossy().ends_with(ending)).find(is_named)?;
        Some(self.path("dev").join(entry.file_name()?))
    }
}

/// A GPIO chip by its label, its name or its path. Only the chip itself can tell its label.
pub fn gpio_chip(name: &str) -> Result<PathBuf> {
    if name.starts_with('/') {
        return Ok(name.into());
    }
    let is_named = |path: &PathBuf| {
        let info = gpiocdev::Chip::from_path(path).and_then(|chip| chip.info());
        info.is_ok_and(|info| info.label == name || info.name == name)
    };
    let chip = gpiocdev::chip::chips().unwrap_or_default().into_iter().find(is_named);
    chip.with_context(|| format!("no GPIO chip that this user may open is labelled `{name}`"))
}
