//! Turns a piano's parameters, its keys and its pedals into its record, block by block.

use super::action::{Key, Noises, Stroke};
use super::frame::frame;
use super::plan::{Course, Hammer, PIANO_KEYS, PianoBlock, PianoFrame, PianoState};
use super::scale::{BICHORDS_FROM, LOWEST_KEY, TRICHORDS_FROM, UNDAMPED_FROM, Wire, stretch_semitones};
use crate::dsp::Timing;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::silence::is_silent;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{Body, BodyContext, BodyWork, Exciter, FADED, Note, Outline, Owner, ShapeOutline};
use crate::engine::picture::BodyPicture;
use crate::engine::plan::{MAX_FRAMES, MOST_WARPS};
use crate::engine::registry::BodyEngine;
use crate::engine::{Asset, Cost, Materials, Needs, Plan, Quality, State};
use crate::param::{self, Patch, Piano, Sympathy, Tool, Values};
use anyhow::Result;
use std::f32::consts::TAU;
use std::sync::Arc;

/// At these values of `body.decay`, `body.damping` and `body.hardness`, it is a concert grand.
const OWN_DECAY_S: f32 = 4.0;
const OWN_DAMPING: f32 = 0.3;
const OWN_HARDNESS: f32 = 0.6;
/// The hammer of the hardest stroke, in metres a second.
const FASTEST_HAMMER: f32 = 6.0;
/// For A4, in nepers a second: a string's own loss, and what it loses to the bridge. And what each adds for a kHz squared.
const OWN_LOSS_HZ: f32 = 0.38;
const BRIDGE_LOSS_HZ: f32 = 1.1;
const TREBLE_LOSS_HZ: f32 = 0.065;
/// How hard a string's sideways motion pushes on the bridge, and is struck, against its upright one.
const SIDEWAYS: [f32; 2] = [0.25, 0.35];
/// From a string's momentum times its frequency to the level that is heard.
const LOUDNESS: f32 = 0.16;
/// At a `noise` of 1: from the hammer's force to the board, and the thuds and the dampers' hiss.
const KNOCK: f32 = 0.08;
const THUD: f32 = 0.45;
const HISS: f32 = 0.02;
/// From the bridge's force to the board's modes. Much more, and they would make neighbouring keys uneven.
const RINGING: f32 = 0.11;
/// At full amounts, from the bridge's force and from the outside to the open strings.
const SYMPATHY: f32 = 0.8;
const OUTSIDE: f32 = 3.0;

/// For a frame. On the CPU: the board; and eight partials that are played, or that are open.
const FRAME: Cost = Cost { gpu_clocks: 4300.0, cpu_ns: 250.0 };
const PLAYED_NS: f32 = 5.0;
const OPEN_NS: f32 = 2.5;

pub struct Prepared {
    frame: Arc<SharedFrame>,
    state: Arc<State>,
}

struct SharedFrame(Arc<Asset>);

/// One key's strings between blocks.
#[derive(Clone, Copy, Default)]
struct Strung {
    /// How far its last note was from its own pitch.
    offset_semitones: f32,
    /// Upper estimates of its level from being struck, and from sympathy.
    levels: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct Control {
    keys: [Key; PIANO_KEYS],
    strings: [Strung; PIANO_KEYS],
    noises: Noises,
    has_begun: bool,
}

impl Body for Control {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(_: &Patch, materials: &Materials, _: Timing) -> Result<Prepared> {
        let words = || bytemuck::cast_slice(bytemuck::bytes_of(&*frame())).to_vec();
        Ok(Prepared {
            frame: materials.shared(|| materials.assets().add(words()).map(SharedFrame))?,
            state: materials.assets().state(1, size_of::<PianoState>() / size_of::<f32>())?,
        })
    }

    fn owner(_: &Values) -> Owner {
        Owner::Part
    }

    fn is_stirred(context: &BodyContext, plan: &Plan) -> bool {
        let part = context.note.part;
        let outside = || outside(context, plan).map(|sample| [sample; 2]);
        part.is_current
            && (part.sustain_change.abs() > 1e-3 || !is_silent(&outside()[..context.timing.frames]))
    }

    fn start(_: &Prepared, _: &BodyContext, _: Quality) -> Self {
        Self {
            keys: [Key::default(); _],
            strings: [Strung::default(); _],
            noises: Noises::default(),
            has_begun: false,
        }
    }

    /// A key beyond the keyboard is played an octave nearer.
    fn receive(&mut self, note: &Note) {
        let key = note.key - LOWEST_KEY as i32;
        let octaves = (-key).max(0).unsigned_abs().div_ceil(12) as i32
            - (key - (PIANO_KEYS as i32 - 1)).max(0).unsigned_abs().div_ceil(12) as i32;
        self.keys[(key + 12 * octaves) as usize].receive(&Note { hz: note.hz * 2f64.powi(octaves), ..*note });
    }

    fn plan(
        &mut self,
        prepared: &Prepared,
        context: &BodyContext,
        exciter: &mut Exciter,
        _: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (BodyContext { timing, values, .. }, is_coarse) = (*context, plan.quality == Quality::Coarse);
        let Excitation { drive, drive_slope, onset, .. } = exciter.play(context, 261.6).excitation;
        // The exciter has made the drive small enough for a mode to add up over its decay. A string takes it by its own loss.
        let louder = 0.1 * OUTSIDE * timing.rate() as f32 * values[param::Body::Decay] / FADED as f32;
        let excitation = Excitation {
            drive: drive * louder,
            drive_slope: drive_slope * louder,
            onset,
            ..Excitation::default()
        };
        let mut block = PianoBlock {
            frame: plan.refer(&prepared.frame.0),
            carry: std::mem::replace(&mut self.has_begun, true).into(),
            frame_s: timing.rate().recip() as f32,
            sympathy: SYMPATHY * values[Sympathy::Strings],
            ringing: RINGING,
            board: 2.0 * values[Piano::Board] / timing.rate() as f32,
            lid: 0.15 + 0.85 * values[Piano::Lid],
            inaudible: if is_coarse { 1e-4 } else { 1e-6 },
            highest_sympathy: TAU * if is_coarse { 3500.0 } else { 20_000.0 } / timing.rate() as f32,
            unused: [0; _],
            to_strings: outside(context, plan),
            to_board: [0.0; _],
            courses: std::array::from_fn(|key| {
                self.course(key, context, plan.surroundings.tuning[LOWEST_KEY + key])
            }),
        };
        self.add_noises(context, &mut block);
        let stirring =
            crate::dsp::peak(&block.to_strings).max(if excitation.is_driven() { 1.0 } else { 0.0 });
        exciter.set_level(
            self.follow_levels(timing, &block, stirring).max(stirring).max(0.01 * self.noises.level()),
        );
        self.keys.iter_mut().for_each(|key| key.end_block(timing));

        let frame: &PianoFrame = bytemuck::from_bytes(bytemuck::cast_slice(prepared.frame.0.words()));
        let cost =
            Cost { cpu_ns: FRAME.cpu_ns + self.strings_ns(frame, is_coarse), ..FRAME } * timing.frames as f32;
        let work = BodyWork {
            engine: BodyEngine::Piano,
            slices: 1,
            warps: MOST_WARPS as u16,
            cost,
            excitation,
            state: &prepared.state,
            slot: 0,
        };
        let outline = ShapeOutline { words: 2 * PIANO_KEYS, columns: 0, lowest_hz: 0.0, full_scale: 1.0 };
        plan.add_body(work, &block).then_some(Outline::Shape(outline))
    }

    fn picture(_: &Prepared) -> BodyPicture {
        BodyPicture::Keys
    }
}

/// The other parts and the live input, as they reach the strings.
fn outside(context: &BodyContext, plan: &Plan) -> [f32; MAX_FRAMES] {
    let gain = |amount: Sympathy| OUTSIDE * context.values[amount] * f32::from(context.note.part.is_current);
    let (parts, input) = (gain(Sympathy::Parts), gain(Sympathy::Input));
    std::array::from_fn(|n| {
        if n < context.timing.frames {
            parts * plan.surroundings.other_parts[n] + input * plan.input[n]
        } else {
            0.0
        }
    })
}

impl Control {
    /// For the key at an index, which the tuning gives this pitch.
    fn course(&mut self, index: usize, context: &BodyContext, note: f32) -> Course {
        let (BodyContext { timing, values, .. }, key, part) =
            (*context, &self.keys[index], context.note.part);
        let (rate, note, number) = (timing.rate() as f32, note.clamp(12.0, 120.0), LOWEST_KEY + index);
        let offset = &mut self.strings[index].offset_semitones;
        *offset =
            key.played_hz.map_or(*offset, |hz| 69.0 + 12.0 * (hz / 440.0).log2() - note - part.semitones);
        let (wire, stretch) = (Wire::of(note, values[Piano::Length]), values[Piano::Stretch]);
        let pitch = note
            + *offset
            + part.semitones
            + values[param::Body::Semitone]
            + stretch * stretch_semitones(note);
        let (hz, stiffness) = (440.0 * ((pitch - 69.0) / 12.0).exp2(), stretch * wire.stiffness);

        let strings = (1 + usize::from(number >= BICHORDS_FROM) + usize::from(number >= TRICHORDS_FROM))
            .min(values[Piano::Strings] as usize);
        let [mut pushing, mut struck] =
            SIDEWAYS.map(|sideways| [[sideways, 0.0], [1.0, sideways], [1.0, 1.0]][strings - 1]);
        let together = 1.0 + pushing[0] * struck[0] + pushing[1] * struck[1];
        // The soft pedal moves the hammer off the last string.
        if strings > 1 {
            struck[strings - 2] *= 1.0 - part.soft;
        }
        // No two strings are quite level, which is the other cause of the aftersound.
        let draw = |which: u32| bipolar(hash(hash(which) ^ index as u32));
        (pushing[0], struck[0]) = (pushing[0] * (1.0 + 0.1 * draw(0)), struck[0] * (1.0 + 0.15 * draw(1)));
        let unison = values[Piano::Unison] / 1731.0;

        let (height, quicker) =
            (((note - 69.0) / 12.0).exp2(), OWN_DECAY_S / values[param::Body::Decay] / rate);
        let damper_lift = if number < UNDAMPED_FROM {
            key.damper_lift(part.sustain).max(1.0 - values[Piano::Dampers])
        } else {
            1.0
        };
        // A damper has less hold on a heavy string, and one that only grazes it has very little.
        let damper_hz =
            FADED as f32 / values[param::Body::Release] * height.powf(0.25) * (1.0 - damper_lift).powi(3);
        let treble_hz = TREBLE_LOSS_HZ
            * (values[param::Body::Damping] / OWN_DAMPING).powi(2)
            * height.min(1.0).powf(0.15);
        Course {
            angle: TAU * hz / rate / (1.0 + stiffness).sqrt(),
            stiffness,
            loss: quicker * OWN_LOSS_HZ * height.powf(if height < 1.0 { 0.2 } else { 0.5 })
                + (damper_hz + context.choke_hz() as f32) / rate,
            treble_loss: quicker * treble_hz * (rate / (TAU * 1000.0)).powi(2),
            bridge_loss: (quicker * BRIDGE_LOSS_HZ * height.powf(if height < 1.0 { 0.75 } else { 0.4 }))
                .min(0.01),
            place: values[Piano::Place] * (1.0 - 0.5 * ((note - 66.0) / 42.0).clamp(0.0, 1.0)),
            mobility: 2.0 / wire.mass_kg / rate,
            gain: LOUDNESS * wire.mass_kg / wire.hammer_kg * voicing(note) / together,
            detune: [unison * (0.8 + 0.3 * draw(2)), -unison * (0.55 + 0.3 * draw(3))],
            pushing,
            struck,
            damper_lift,
            is_played: key.stroke.is_some().into(),
            hammer: key.stroke.map(|stroke| hammer(stroke, &wire, hz, context)).unwrap_or_default(),
        }
    }

    fn add_noises(&mut self, context: &BodyContext, block: &mut PianoBlock) {
        let (part, amount) = (context.note.part, context.values[Piano::Noise]);
        for key in &self.keys {
            let landing = key
                .stroke
                .filter(|stroke| stroke.onset >= 0)
                .map_or(0.0, |stroke| 0.01 + stroke.strength.powf(0.92));
            self.noises.thud(landing.max(key.release().map_or(0.0, |quickness| 0.01 + 0.05 * quickness)));
        }
        self.noises.pedal(part.sustain, 0.3 * part.sustain_change * context.values[Piano::Dampers]);
        let [thuds, hiss] = self.noises.play(context.timing);
        for n in 0..context.timing.frames {
            block.to_board[n] = amount * THUD * thuds[n];
            block.to_strings[n] += amount * (HISS * hiss[n] + 0.3 * THUD * thuds[n]);
        }
    }

    /// Returns the highest. `stirring` is the level of what drives the open strings from outside.
    fn follow_levels(&mut self, timing: Timing, block: &PianoBlock, stirring: f32) -> f32 {
        let played = self.strings.iter().map(|strung| strung.levels[0]).fold(stirring, f32::max);
        let mut highest = 0f32;
        for ((Strung { levels, .. }, key), course) in
            self.strings.iter_mut().zip(&self.keys).zip(&block.courses)
        {
            *levels = levels.map(|level| level / (1.0 + course.loss * timing.frames as f32));
            levels[0] =
                levels[0].max(key.stroke.map_or(0.0, |stroke| 0.3 * stroke.strength.powf(0.75) + 1e-3));
            levels[1] = levels[1].max(0.02 * played * course.damper_lift);
            highest = highest.max(levels[0]).max(levels[1]);
        }
        highest
    }

    /// What the strings that may be heard cost the CPU in a frame. As a note fades, so do more and more of its partials.
    fn strings_ns(&self, frame: &PianoFrame, is_coarse: bool) -> f32 {
        let cost = |(key, Strung { levels: [played, open], .. }): (usize, &Strung)| {
            let share = |level: f32, at_most: f32| ((level / 1e-4).max(1.0).log10() / 3.0).min(at_most);
            let rows = (frame.first[key + 1] - frame.first[key]) as f32 / 8.0;
            rows * (PLAYED_NS * share(*played, 1.0)
                + OPEN_NS * share(100.0 * open, if is_coarse { 0.4 } else { 1.0 }))
        };
        self.strings.iter().enumerate().map(cost).sum()
    }
}

/// What the maker's choice of board and bridge does to the balance of bass and treble.
fn voicing(note: f32) -> f32 {
    ((note - 60.0) / if note < 60.0 { 19.0 } else { 14.5 }).exp2()
}

fn hammer(Stroke { onset, strength }: Stroke, wire: &Wire, hz: f32, context: &BodyContext) -> Hammer {
    let (values, rate) = (context.values, context.timing.rate() as f32);
    // Under the soft pedal the strings meet felt that is less worn.
    let hardness = values[param::Exciter::Hardness] - OWN_HARDNESS - 0.1 * context.note.part.soft;
    let felt = Hammer {
        onset,
        speed: FASTEST_HAMMER * (strength * values[param::Exciter::Strike]).powf(0.92),
        lightness: 1.0 / wire.hammer_kg / rate,
        stiffness: wire.felt_newtons * (10.0 * hardness).exp2(),
        power: wire.felt_power,
        end: 1e9,
        letting_go: 1.0,
        knock: KNOCK * values[Piano::Noise],
    };
    match values.choice(param::Exciter::Tool) {
        Tool::Mallet => felt,
        // A plectrum carries the string along for part of a period, and then it slips off.
        Tool::Pluck => {
            let pull = (0.45 / hz).min(0.005) * rate;
            let slip = (1.2e-4 * rate * (-6.0 * hardness).exp2()).clamp(1.0, pull.max(1.0));
            let (speed, end) = (0.5 * felt.speed, onset as f32 + pull + slip);
            Hammer { speed, lightness: 0.0, stiffness: 40.0, power: 1.0, end, letting_go: 1.0 / slip, ..felt }
        }
    }
}
