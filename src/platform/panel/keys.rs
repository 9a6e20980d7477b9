//! Whatever the kernel offers through evdev: the panel's buttons, USB keyboards and footswitches, and encoders
//! on a kernel with the driver. Each device has a thread for as long as it is plugged in.

use super::link::{Driver, Health, Link};
use crate::platform::board::{ANY_USB, InputDevice, InputNode, Locator, Role};
use crate::ui::{Button, Input};
use anyhow::{Context, Result};
use evdev::{Device, EventSummary, InputEvent, KeyCode};
use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

const RESCAN: Duration = Duration::from_millis(500);

/// For a device whose profile lists no keys and no axes.
const USUAL_KEYS: [(KeyCode, Role); 25] = {
    const fn step(encoder: usize, detents: i32) -> Role {
        Role::Step { encoder, detents }
    }
    [
        (KeyCode::KEY_HOME, Role::Button(Button::Home)),
        (KeyCode::KEY_ESC, Role::Button(Button::Home)),
        (KeyCode::KEY_LEFTSHIFT, Role::Button(Button::Shift)),
        (KeyCode::KEY_RIGHTSHIFT, Role::Button(Button::Shift)),
        (KeyCode::KEY_LEFT, Role::Button(Button::Left)),
        (KeyCode::KEY_RIGHT, Role::Button(Button::Right)),
        // What page-turning pedals send.
        (KeyCode::KEY_PAGEUP, Role::Button(Button::Left)),
        (KeyCode::KEY_PAGEDOWN, Role::Button(Button::Right)),
        (KeyCode::KEY_M, Role::Button(Button::Mod)),
        (KeyCode::KEY_B, Role::Button(Button::Browse)),
        (KeyCode::KEY_P, Role::Button(Button::Part)),
        (KeyCode::KEY_A, Role::Button(Button::Arp)),
        (KeyCode::KEY_1, Role::Button(Button::Enc1)),
        (KeyCode::KEY_2, Role::Button(Button::Enc2)),
        (KeyCode::KEY_3, Role::Button(Button::Enc3)),
        (KeyCode::KEY_4, Role::Button(Button::Enc4)),
        (KeyCode::KEY_Q, step(0, -1)),
        (KeyCode::KEY_W, step(0, 1)),
        (KeyCode::KEY_E, step(1, -1)),
        (KeyCode::KEY_R, step(1, 1)),
        (KeyCode::KEY_T, step(2, -1)),
        (KeyCode::KEY_Y, step(2, 1)),
        (KeyCode::KEY_U, step(3, -1)),
        (KeyCode::KEY_I, step(3, 1)),
        (KeyCode::KEY_SPACE, Role::Sustain),
    ]
};

pub fn driver(profiles: Vec<InputDevice>, locator: Locator) -> impl Driver {
    // `None` for a device that has nothing to offer, such as a mouse.
    let mut readers: HashMap<PathBuf, Option<JoinHandle<()>>> = HashMap::new();
    move |link: &Link, health: &mut Health| {
        while link.is_open() {
            let nodes = locator.inputs();
            readers.retain(|path, reader| match reader {
                Some(reader) => !reader.is_finished(),
                None => nodes.iter().any(|node| node.path == *path),
            });
            let absent = profiles
                .iter()
                .find(|profile| profile.is_required() && !nodes.iter().any(|node| profile.matches(node)));
            let mut fault = absent.map(|profile| format!("there is no input device `{}`", profile.device));
            for node in &nodes {
                if let Some(profile) = profiles.iter().find(|profile| profile.matches(node))
                    && !readers.contains_key(&node.path)
                {
                    match start_reader(node, profile, link) {
                        Ok(reader) => drop(readers.insert(node.path.clone(), reader)),
                        Err(error) if profile.is_required() => fault = Some(format!("{error:#}")),
                        // Just after it is plugged in, udev has yet to let us open it.
                        Err(_) => {}
                    }
                }
            }
            health.report(fault);
            std::thread::sleep(RESCAN);
        }
        Ok(())
    }
}

impl InputDevice {
    pub fn is_required(&self) -> bool {
        !self.optional && self.device != ANY_USB
    }

    pub fn matches(&self, node: &InputNode) -> bool {
        if self.device == ANY_USB { node.is_usb } else { node.name == self.device }
    }
}

fn start_reader(node: &InputNode, profile: &InputDevice, link: &Link) -> Result<Option<JoinHandle<()>>> {
    let mut device =
        Device::open(&node.path).with_context(|| format!("cannot open {}", node.path.display()))?;
    let mut keymap = Keymap::new(profile, link.clone());
    let has_keys =
        device.supported_keys().is_some_and(|keys| keys.iter().any(|key| keymap.keys.contains_key(&key.0)));
    if !has_keys && keymap.axes.is_empty() {
        return Ok(None);
    }
    // Keys must not also reach a login prompt. Someone who started us from a terminal needs theirs for Ctrl-C.
    if !std::io::stdin().is_terminal() {
        let _ = device.grab();
    }
    let read = move || {
        while let Ok(events) = device.fetch_events() {
            events.for_each(|event| keymap.take(event));
        }
    };
    Ok(Some(Builder::new().name("tutti-keys".into()).spawn(read)?))
}

/// One device's events, as the panel's. Dropping it lets go of whatever the device held down.
pub struct Keymap {
    keys: HashMap<u16, Role>,
    axes: HashMap<u16, Role>,
    held: Vec<Role>,
    link: Link,
}

impl Keymap {
    pub fn new(profile: &InputDevice, link: Link) -> Self {
        let is_usual = profile.keys.is_empty() && profile.axes.is_empty();
        let keys =
            if is_usual { USUAL_KEYS.map(|(key, role)| (key.0, role)).into() } else { profile.keys.clone() };
        Self { keys, axes: profile.axes.clone(), held: Vec::new(), link }
    }

    pub fn take(&mut self, event: InputEvent) {
        match event.destructure() {
            EventSummary::Key(_, key, state) => match (self.keys.get(&key.0), state) {
                // Only these follow a keyboard's auto-repeat.
                (Some(&role @ Role::Step { .. }), 1..) => self.link.switch(role, true),
                (Some(&role), 1) if !self.held.contains(&role) => {
                    self.held.push(role);
                    self.link.switch(role, true);
                }
                (Some(&role), 0) if self.held.contains(&role) => {
                    self.held.retain(|&held| held != role);
                    self.link.switch(role, false);
                }
                _ => {}
            },
            EventSummary::RelativeAxis(_, axis, detents) => {
                if let Some(&Role::Turn(encoder)) = self.axes.get(&axis.0) {
                    self.link.input(Input::Turn { encoder, detents });
                }
            }
            _ => {}
        }
    }
}

impl Drop for Keymap {
    fn drop(&mut self) {
        self.held.iter().for_each(|&role| self.link.switch(role, false));
    }
}
