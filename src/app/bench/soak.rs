//! `soak`, `soak-modes`, `overload` and `flood`: hard playing at audio pace, and how long the blocks took.

use super::live_run::{Controls, LiveRun, STEP};
use super::measurement::Measurement;
use super::setup::Setup;
use crate::app::cli::{BackendChoice, EngineOptions, LaunchChoice};
use crate::dsp::random::hash;
use crate::midi::{Message, Parser, cc};
use crate::param::{Macro, Osc};
use crate::sound::{Collection, Sound};
use crate::synth::HEAVIEST_VOICE;
use anyhow::{Result, anyhow, ensure};
use std::time::Duration;

const HEAVIEST_CHAIN: &str =
    "amp.release=2 filter1.kind=ladder filter2.kind=formant reverb.kind=plate reverb.mix=0.3";
const FLOOD_HZ: u32 = 20_000;

pub fn one(setup: &Setup) -> Result<Vec<Measurement>> {
    Ok(vec![LiveRun::new(&setup.engine)?.play("soak", setup.longest, dense_playing)?])
}

/// Both launch modes at 128 and at 32 frames, side by side, each on its own SMs of a large GPU.
pub fn every_mode(setup: &Setup) -> Result<Vec<Measurement>> {
    ensure!(
        setup.gpu().is_ok() && setup.engine.sms.is_some(),
        "it needs --sms, and a GPU with four times as many"
    );
    let mut runs = Vec::new();
    for (launch, name) in [(LaunchChoice::Short, "short"), (LaunchChoice::Persistent, "persistent")] {
        for frames in [128, 32] {
            let engine = EngineOptions {
                backend: BackendChoice::Cuda,
                launch: Some(launch),
                block: Some(frames),
                threads: Some(1),
                ..setup.engine.clone()
            };
            runs.push((format!("soak-{name}-{frames}"), LiveRun::new(&engine)?));
        }
    }
    let length = setup.longest;
    std::thread::scope(|scope| {
        let running: Vec<_> = runs
            .into_iter()
            .map(|(name, run)| scope.spawn(move || run.play(&name, length, dense_playing)))
            .collect();
        running.into_iter().map(|run| run.join().map_err(|_| anyhow!("a soak failed"))?).collect()
    })
}

/// All 128 keys at once, every two seconds, on the heaviest sound, with its position swept half of the time.
pub fn overload(setup: &Setup) -> Result<Vec<Measurement>> {
    let mut sound = Sound::default();
    [HEAVIEST_VOICE, HEAVIEST_CHAIN]
        .into_iter()
        .flat_map(str::split_whitespace)
        .try_for_each(|assignment| sound.patch.assign(assignment))?;
    let script = |step: u32, controls: &mut Controls| {
        match step % 200 {
            _ if step == 0 => controls.editor.load_sound(0, sound.clone())?,
            50 => (0..128).for_each(|key| controls.send(Message::NoteOn { channel: 0, key, velocity: 64 })),
            100.. => controls.editor.set(0, Osc::Position, (step % 100) as f32 / 100.0),
            _ => {}
        }
        Ok(())
    };
    Ok(vec![LiveRun::new(&setup.engine)?.play("overload", Duration::from_secs(8), script)?])
}

/// Random bytes that make 20,000 messages a second, on every channel. A seventh are program changes.
pub fn flood(setup: &Setup) -> Result<Vec<Measurement>> {
    let (bytes, mut parser) = ((0..).map(|index| hash(index) as u8), Parser::default());
    // The system messages' resets would keep clearing up, and a bank select would leave most programs empty.
    let mut messages = parser
        .parse(bytes.filter(|&byte| byte < 0xf0))
        .filter(|message| !matches!(message, Message::Control { number: cc::BANK | cc::BANK_FINE, .. }))
        .map(|message| match message {
            Message::Program { channel, program } => Message::Program { channel, program: program % 64 },
            other => other,
        });
    let script = |_, controls: &mut Controls| {
        let count = (STEP * FLOOD_HZ).as_secs() as usize;
        messages.by_ref().take(count).for_each(|message| controls.send(message));
        Ok(())
    };
    Ok(vec![LiveRun::new(&setup.engine)?.play("flood", Duration::from_secs(8), script)?])
}

/// Twenty notes a second under the pedal, with a macro and the bend always moving. Every second brings the next
/// factory sound, and every tenth a save.
fn dense_playing(step: u32, controls: &mut Controls) -> Result<()> {
    let key_of = |step: u32| 36 + (hash(step) % 60) as u8;
    if step.is_multiple_of(5) {
        controls.send(Message::NoteOn {
            channel: 0,
            key: key_of(step),
            velocity: 30 + (hash(!step) % 97) as u8,
        });
        controls.send(Message::NoteOff { channel: 0, key: key_of(step.wrapping_sub(40)), velocity: 64 });
    }
    if step % 150 < 2 {
        controls.send(Message::Control { channel: 0, number: cc::SUSTAIN, value: 127 * (step % 150) as u8 });
    }
    let swing = (step as f32 * 0.04).sin();
    controls.send(Message::Bend { channel: 0, bend: (swing * 2000.0) as i16 });
    controls.editor.set(0, Macro::Value.of(step as usize / 30 % 8), 0.5 + 0.5 * swing);
    if step.is_multiple_of(100) {
        let library = controls.editor.library();
        let factory: Vec<_> =
            library.entries(Collection::Sounds).iter().filter(|entry| entry.is_factory()).collect();
        let sound = library.sound(&factory[step as usize / 100 % factory.len()].name)?;
        controls.editor.load_sound(0, sound)?;
    }
    if step % 1000 == 550 {
        controls.editor.save_sound(0, "Soak", "test")?;
    }
    Ok(())
}
