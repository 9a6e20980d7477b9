//! What a sound is projected to cost in its costliest block. The engines' own estimates are added up, and nothing is rendered.

use super::phrase::{Note, Phrase, TIMING, note, play_on};
use crate::app::bench::{ORIN_CLOCKS_HZ, ORIN_LOAD, ORIN_SMS, scattered_notes};
use crate::engine::Materials;
use crate::engine::plan::Output;
use crate::engine::{Allowance, Backend, Capacity, CostMeter, Fault, Plan, Processor, Quality};
use crate::param::Voicing;
use crate::sound::{Performance, Sound};
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

const CHORD: [u8; 4] = [53, 60, 64, 69];
const SECONDS: f64 = 0.1;

/// The share of an Orin Nano's GPU budget, with all the sound's voices held.
pub fn on_orin(sound: &Sound, materials: &Materials) -> Result<f64> {
    let notes: Vec<Note> = scattered_notes(sound.patch.values[Voicing::Voices] as usize)
        .into_iter()
        .map(|[channel, key]| Note { channel, ..held(key) })
        .collect();
    of_notes_on_orin(&notes, &Performance::solo(sound.clone()), materials)
}

/// The same for these notes of a performance, all at once.
pub fn of_notes_on_orin(notes: &[Note], performance: &Performance, materials: &Materials) -> Result<f64> {
    let clocks = most_spent(Allowance::OFFLINE, notes, performance, materials)?;
    Ok(clocks / (ORIN_CLOCKS_HZ * ORIN_LOAD * f64::from(TIMING.block_s())))
}

/// The share of one desktop core for a chord played live, with coarse bodies and unisons at their thinnest.
pub fn on_a_core(sound: &Sound, materials: &Materials) -> Result<f64> {
    let meter = CostMeter::new(Processor::Cpu, 0.0, f32::INFINITY);
    let ns = most_spent(
        Allowance { meter, quality: Quality::Coarse, ..Allowance::OFFLINE },
        &CHORD.map(held),
        &Performance::solo(sound.clone()),
        materials,
    )?;
    Ok(1e-9 * ns / f64::from(TIMING.block_s()))
}

fn held(key: u8) -> Note {
    note(0.0, SECONDS, key, 100)
}

fn most_spent(
    allowance: Allowance,
    notes: &[Note],
    performance: &Performance,
    materials: &Materials,
) -> Result<f64> {
    let notes: Vec<_> = notes.iter().map(|&note| Note { start_s: 0.0, end_s: SECONDS, ..note }).collect();
    let mut probe = CostProbe { most_spent: Arc::default(), output: bytemuck::zeroed_box() };
    // The voices must make some sound, or the reverb would sleep and its cost be missed.
    for voice in &mut probe.output.voices {
        voice.oscillators.fill([0.01; 2]);
        voice.body.fill([0.01; 2]);
    }
    let (most_spent, phrase) =
        (probe.most_spent.clone(), Phrase { notes: &notes, gesture: None, seconds: SECONDS });
    play_on(Box::new(probe), allowance, performance, materials, phrase)?;
    Ok(most_spent.load(Ordering::Relaxed).into())
}

/// A backend that only reads what each plan would cost.
struct CostProbe {
    most_spent: Arc<AtomicU32>,
    output: Box<Output>,
}

impl Backend for CostProbe {
    fn submit(&mut self, plan: &Plan) {
        self.most_spent.fetch_max(plan.meter.spent as u32, Ordering::Relaxed);
    }

    fn wait(&mut self, _deadline: Instant) -> Result<(), Fault> {
        Ok(())
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn capacity(&self) -> Capacity {
        Capacity::Sms(ORIN_SMS as u32)
    }
}
