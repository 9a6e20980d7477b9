//! Follows the wanted brightness, through the kernel's backlight class.

use super::Frames;
use super::link::{Driver, Health, Link};
use crate::platform::board::Locator;
use anyhow::Context;
use std::sync::Arc;
use std::time::Duration;

const STEP: Duration = Duration::from_millis(25);
/// Dimming from full to dark takes a second. Waking takes no time.
const DIMMING_A_STEP: f32 = 0.025;
/// The eye's response to duty cycle.
const GAMMA: f32 = 2.2;

pub fn driver(name: String, locator: Locator, frames: Arc<Frames>) -> impl Driver {
    move |link: &Link, health: &mut Health| {
        let (file, highest) = locator.backlight(&name)?;
        let (mut level, mut written) = (0.0, None);
        while link.is_open() {
            level = frames.newest().backlight.clamp(0.0, 1.0).max(level - DIMMING_A_STEP);
            // Rounding up keeps a dim screen from going dark on a backlight with few steps.
            let duty = (level.powf(GAMMA) * highest as f32).ceil() as u32;
            if written.replace(duty) != Some(duty) {
                std::fs::write(&file, duty.to_string())
                    .with_context(|| format!("cannot write {}", file.display()))?;
                health.report(None);
            }
            std::thread::sleep(STEP);
        }
        Ok(())
    }
}
