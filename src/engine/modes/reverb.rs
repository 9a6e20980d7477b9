//! A reverb that is nothing but modes, so many and so close that they are as dense as noise from the start.
//!
//! Each mode's loss is simply set, so the decay is exact in every band, and at no loss the tail stands still. A mode's
//! phasor can be turned on the way out, which shifts its pitch with no grains, and it can be retuned while it rings.

use super::model::{Mode, table};
use super::plan::{
    GATHER_STEPS, GROUP_MODES, LOWEST_GATHERED, REVERB_MODES as MODES, REVERB_SLICES as SLICES, ReverbBlock,
    ShiftedPhasors,
};
use crate::dsp::ramp::Ramp;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::{equal_power, note_to_hz};
use crate::dsp::{Frame, Timing};
use crate::engine::body::FADED;
use crate::engine::plan::{MAX_FRAMES, Stereo};
use crate::engine::registry::RoomEngine;
use crate::engine::room::{PrepareRoom, Room};
use crate::engine::{Asset, Cost, Materials, Needs, Plan, Quality, State, Surroundings};
use crate::param::{self, GatherOn, ModalReverb, Patch, Values};
use anyhow::Result;
use std::f32::consts::{LN_2, TAU};
use std::sync::Arc;

/// For a CPU that has to keep up.
const COARSE_MODES: usize = 8192;
/// The modes are evenly spaced in Hz below the middle one of these, and in pitch above it.
const BAND_HZ: [f64; 3] = [20.0, 1200.0, 20_000.0];
/// A full `damping` doubles the loss at this frequency, and adds to it as the power of 1.5.
const DAMPED_HZ: f32 = 1500.0;
/// Modes that were drawn onto one pitch exactly would be one mode, of any loudness.
const MOST_GATHER: f32 = 0.985;
/// The time constant with which they move to other pitches.
const GATHERING_S: f32 = 0.06;

/// For a mode in a frame, as it is and with its shifted copy.
const PLAIN: Cost = Cost { gpu_clocks: 0.114, cpu_ns: 0.25 };
const SHIFTED: Cost = Cost { gpu_clocks: 0.218, cpu_ns: 0.6 };

/// The full table and the coarse one.
struct Tables([Arc<Asset>; 2]);

pub struct Reverb {
    tables: Arc<Tables>,
    state: Arc<State>,
    /// That of the table which the state is for.
    quality: Option<Quality>,
    input: Ramp,
    /// The pitches that were last held together, by key, and whether any still is.
    chord: [Option<f32>; 128],
    is_held: bool,
    targets: Option<[f32; GATHER_STEPS]>,
}

impl PrepareRoom for Reverb {
    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(_: &Patch, materials: &Materials, _: Timing) -> Result<Self> {
        let add = |count| materials.assets().add(bytemuck::cast_slice(&table(&modes(count))).to_vec());
        Ok(Self {
            tables: materials.shared(|| Ok(Tables([add(MODES)?, add(COARSE_MODES)?])))?,
            state: materials.assets().state(
                SLICES,
                MODES / SLICES / GROUP_MODES * size_of::<ShiftedPhasors>() / size_of::<f32>(),
            )?,
            quality: None,
            input: Ramp::default(),
            chord: [None; _],
            is_held: false,
            targets: None,
        })
    }
}

/// Neighbours are in different slices, so that each slice, and so each side of the input, has the whole band.
fn modes(count: usize) -> Vec<Mode> {
    let [low, bend, high] = BAND_HZ;
    let span = ((bend + high) / (bend + low)).ln();
    let mode = |index: usize| {
        let (rank, draw) = (index % (count / SLICES) * SLICES + index / (count / SLICES), |which| {
            bipolar(hash(hash(which) ^ index as u32))
        });
        let hz = (bend + low)
            * (span * (rank as f64 + 0.5 + f64::from(2.0 * draw(0))).max(0.0) / count as f64).exp()
            - bend;
        // Each stands for the band up to the next.
        let gain = ((bend + hz) * span / count as f64).sqrt() as f32;
        let sides = [draw(1), draw(2)].map(|sign| gain.copysign(sign));
        Mode { frequency: hz as f32, loss: (hz as f32 / DAMPED_HZ).powf(1.5), sides, ..Mode::default() }
    };
    (0..count).map(mode).collect()
}

impl Room for Reverb {
    fn plan(&mut self, timing: Timing, values: &Values, send: &[Frame], plan: &mut Plan) -> Option<usize> {
        let (rate, is_coarse) = (timing.rate() as f32, plan.quality == Quality::Coarse);
        let count = if is_coarse { COARSE_MODES } else { MODES };
        let goes_on = self.quality.replace(plan.quality) == Some(plan.quality) && !plan.state_is_lost;
        let (loss, flowing) =
            (FADED as f32 / values[param::Reverb::Decay] / rate, 1.0 - values[ModalReverb::Freeze]);
        let gather = MOST_GATHER * (1.0 - (1.0 - values[ModalReverb::Gather]).powi(3));
        // With the first, the tail has the power of what is sent. Gathered modes all answer the notes that they lie on.
        let gain = (8.0 * loss / rate).sqrt() * flowing * (1.0 - gather).powf(0.35);
        let is_frozen = goes_on && self.input.stays_zero(gain);
        let (input, [plain, shifted]) =
            (self.input.to(gain, timing.frames), equal_power(values[ModalReverb::Shimmer]));
        let mut force = [[0.0; MAX_FRAMES]; 2];
        for (n, frame) in send.iter().enumerate() {
            [force[0][n], force[1][n]] = frame.map(|sample| sample * input.at(n));
        }
        let block = ReverbBlock {
            table: plan.refer(&self.tables.0[usize::from(is_coarse)]),
            state: plan.refer_state(&self.state, 0),
            slice_groups: (count / SLICES / GROUP_MODES) as u32,
            carry: goes_on.into(),
            is_frozen: is_frozen.into(),
            angle: TAU / rate,
            loss: loss * flowing.powi(3),
            damping: values[param::Reverb::Damping].powi(2),
            plain,
            shifted,
            shift: (values[ModalReverb::Shift] / 12.0).exp2() - 1.0,
            gather,
            targets: self.follow_targets(timing, values, &plan.surroundings),
            force,
        };
        plan.meter.charge(if shifted > 0.0 { SHIFTED } else { PLAIN } * (count * timing.frames) as f32);
        plan.add_room(RoomEngine::Modes, &block, SLICES as u16)
    }

    /// It is all on the backend, so the two blocks that it takes to return are pre-delay.
    fn process(&mut self, _: Timing, _: &Values, _: &[Frame], returned: &[Stereo], wet: &mut [Frame]) {
        wet.fill([0.0; 2]);
        for slice in returned.iter().take(SLICES) {
            wet.as_flattened_mut()
                .iter_mut()
                .zip(slice.as_flattened())
                .for_each(|(sum, sample)| *sum += sample);
        }
    }

    fn memory_s(&self, _: &Values) -> f32 {
        0.1
    }

    fn reset(&mut self) {
        (self.quality, self.targets) = (None, None);
    }
}

impl Reverb {
    /// For each quarter tone, the logarithm of the frequency that its modes are on their way to.
    fn follow_targets(
        &mut self,
        timing: Timing,
        values: &Values,
        surroundings: &Surroundings,
    ) -> [f32; GATHER_STEPS] {
        // Keys that come up one by one leave their whole chord behind. A new key leaves out those that are up.
        let is_pressed = surroundings
            .held
            .iter()
            .zip(&self.chord)
            .any(|(held, known)| held.is_some() && (!self.is_held || held != known));
        self.is_held = surroundings.held.iter().any(Option::is_some);
        if is_pressed {
            self.chord = surroundings.held;
        }
        if values[ModalReverb::Gather] == 0.0 {
            self.targets = None;
            return [0.0; _];
        }
        let degrees: &[usize] = match values.choice(ModalReverb::On) {
            GatherOn::Keys | GatherOn::Tuning => &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
            GatherOn::Major => &[0, 2, 4, 5, 7, 9, 11],
            GatherOn::Minor => &[0, 2, 3, 5, 7, 8, 10],
            GatherOn::Pentatonic => &[0, 2, 4, 7, 9],
        };
        let (root, follows_keys) = (
            values[ModalReverb::Root] as usize,
            values.choice::<GatherOn>(ModalReverb::On) == GatherOn::Keys,
        );
        let wanted = if follows_keys && self.chord.iter().any(Option::is_some) {
            let in_every_octave =
                |pitch: f32| (0..12).map(move |octave| pitch.rem_euclid(12.0) + 12.0 * octave as f32);
            nearest_to_each_step(self.chord.into_iter().flatten().flat_map(in_every_octave))
        } else {
            let in_scale = surroundings
                .tuning
                .iter()
                .enumerate()
                .filter(|(key, _)| degrees.contains(&((key + 120 - root) % 12)));
            nearest_to_each_step(in_scale.map(|(_, &pitch)| pitch))
        };
        let targets = self.targets.get_or_insert(wanted);
        targets
            .iter_mut()
            .zip(wanted)
            .for_each(|(target, wanted)| *target += (wanted - *target) * timing.approach(GATHERING_S));
        *targets
    }
}

/// Of some pitches in any order, as logarithms of their frequencies. A step that has none within an octave keeps its own.
fn nearest_to_each_step(pitches: impl Iterator<Item = f32>) -> [f32; GATHER_STEPS] {
    let middle = |step: usize| LOWEST_GATHERED + 0.5 * (step as f32 + 0.5);
    let mut nearest = [f32::INFINITY; GATHER_STEPS];
    let offer = |nearest: &mut [f32], step: usize, pitch: f32| {
        if (pitch - middle(step)).abs() < (nearest[step] - middle(step)).abs() {
            nearest[step] = pitch;
        }
    };
    pitches.for_each(|pitch| {
        offer(&mut nearest, ((2.0 * (pitch - LOWEST_GATHERED)) as usize).min(GATHER_STEPS - 1), pitch)
    });
    for (step, neighbour) in (1..GATHER_STEPS)
        .map(|step| (step, step - 1))
        .chain((1..GATHER_STEPS).rev().map(|step| (step - 1, step)))
    {
        let pitch = nearest[neighbour];
        offer(&mut nearest, step, pitch);
    }
    let of_note_zero = note_to_hz(0.0).ln() as f32;
    std::array::from_fn(|step| {
        of_note_zero
            + LN_2 / 12.0
                * if (nearest[step] - middle(step)).abs() < 12.0 { nearest[step] } else { middle(step) }
    })
}
