//! A voice's two filters: their settings, and packs of eight voices on their way through them.

use super::eq::PICTURE_RATE;
use super::plan::VoiceMix;
use crate::dsp::filter::state_variable::Pass;
use crate::dsp::filter::{self, Channel, Kind, Settings};
use crate::dsp::filter::{LANES, Row};
use crate::dsp::ramp::{Line, Ramp, smoothstep};
use crate::dsp::units::note_to_hz;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_FRAMES, VoiceAudio};
use crate::param::{Connection, Filter, FilterKind, Routing, Values};
use arrayvec::ArrayVec;
use realfft::num_complex::Complex32;

const FILTERS: usize = Filter::SECTION.copies;
/// The voices that are filtered together.
pub const PACK: usize = LANES / 2;
/// The note at which a cutoff is as set, whatever the tracking.
const PIVOT_NOTE: f64 = 60.0;
/// How long held notes take to dip, and again to return, around a change of topology.
const DIP_S: f32 = 0.005;
const DC_CORNER_HZ: f32 = 5.0;
const WIDEST_SWING_OCTAVES: f32 = 8.0;

/// What one voice's filters are set to at a block's end.
#[derive(Clone, Copy)]
pub struct FilterSettings {
    filters: [Settings; FILTERS],
    /// The right cutoff is so many times higher than the middle, and the left as much lower.
    spreads: [f32; FILTERS],
    balance: f32,
}

impl FilterSettings {
    pub fn of(values: &Values, note_hz: f64) -> Self {
        let octaves = (note_hz / note_to_hz(PIVOT_NOTE)).log2() as f32;
        let settings = |copy| {
            let value = |row: Filter| values[row.of(copy)];
            Settings {
                cutoff_hz: value(Filter::Cutoff) * (value(Filter::Tracking) * octaves).exp2(),
                drive_db: value(Filter::Drive),
                resonance: value(Filter::Resonance),
                vowel: value(Filter::Vowel),
                damping: value(Filter::Damping),
                mix: value(Filter::Mix),
            }
        };
        Self {
            filters: std::array::from_fn(settings),
            spreads: std::array::from_fn(|copy| (values[Filter::Spread.of(copy)] / 24.0).exp2()),
            balance: values[Routing::Balance],
        }
    }
}

/// What all of a sound's voices have in common.
#[derive(Clone, Copy, PartialEq)]
struct Topology {
    kinds: [Option<Kind>; FILTERS],
    is_parallel: bool,
}

impl Topology {
    fn of(values: &Values) -> Self {
        let kind = |copy| {
            Some(match values.choice(Filter::Kind.of(copy)) {
                FilterKind::Off => return None,
                FilterKind::Lowpass => Kind::StateVariable(Pass::Low),
                FilterKind::Lowpass24 => Kind::Steep(Pass::Low),
                FilterKind::Bandpass => Kind::StateVariable(Pass::Band),
                FilterKind::Highpass => Kind::StateVariable(Pass::High),
                FilterKind::Highpass24 => Kind::Steep(Pass::High),
                FilterKind::Notch => Kind::StateVariable(Pass::Notch),
                FilterKind::Ladder => Kind::Ladder,
                FilterKind::Ladder12 => Kind::HalfLadder,
                FilterKind::Comb => Kind::Comb,
                FilterKind::OddComb => Kind::OddComb,
                FilterKind::Formant => Kind::Formant,
            })
        };
        let is_parallel = values.choice::<Connection>(Routing::Connection) == Connection::Parallel;
        Self { kinds: std::array::from_fn(kind), is_parallel }
    }
}

/// The gain of both filters, as they are connected, at a frequency in Hz. It is for note 60 and a quiet signal.
pub fn filter_response(values: &Values) -> impl Fn(f32) -> f32 + use<> {
    let (topology, settings) = (Topology::of(values), FilterSettings::of(values, note_to_hz(PIVOT_NOTE)));
    let filters = [0, 1].map(|copy| {
        topology.kinds[copy].map(|kind| (kind, kind.design(&settings.filters[copy], PICTURE_RATE)))
    });
    move |hz| {
        let [first, second] = filters.map(|filter| {
            filter.map_or(Complex32::ONE, |(kind, design)| kind.response(&design, hz, PICTURE_RATE))
        });
        if topology.is_parallel { first + settings.balance * (second - first) } else { first * second }.norm()
    }
}

/// A sound's topology. One filter cannot be ramped into another, so held notes dip for the moment of a change.
#[derive(Clone, Copy)]
pub struct FilterRouting {
    topology: Topology,
    /// At the block's start and end.
    gains: [f32; 2],
}

impl FilterRouting {
    pub fn new(values: &Values) -> Self {
        Self { topology: Topology::of(values), gains: [1.0; 2] }
    }

    /// `is_heard` says whether any note goes on from the last block.
    pub fn advance(&mut self, timing: Timing, values: &Values, is_heard: bool) {
        let (wanted, from) = (Topology::of(values), if is_heard { self.gains[1] } else { 1.0 });
        if from == 0.0 || !is_heard {
            self.topology = wanted;
        }
        let direction = if self.topology == wanted { 1.0 } else { -1.0 };
        self.gains = [from, (from + direction * timing.block_s() / DIP_S).clamp(0.0, 1.0)];
    }
}

/// What the filters of one voice slot remember.
pub struct VoiceFilters {
    /// For each filter, the left and the right.
    channels: [[Channel; 2]; FILTERS],
    balance: Ramp,
    /// The DC that is being taken off the oscillators, once they can have any.
    offset: Option<Frame>,
}

impl VoiceFilters {
    pub fn new(timing: Timing) -> Self {
        let channels = [(); FILTERS].map(|()| [(); 2].map(|()| Channel::new(timing)));
        Self { channels, balance: Ramp::default(), offset: None }
    }
}

/// One voice of a pack.
pub struct Member<'a> {
    pub voice: &'a VoiceMix,
    pub rendered: &'a VoiceAudio,
    pub filters: &'a mut VoiceFilters,
}

/// Filters the oscillators of up to [`PACK`] voices of one sound. `audio` starts silent, and each of its rows gets a
/// frame of each voice, in order.
pub fn filter_pack(timing: Timing, routing: FilterRouting, pack: &mut [Member], audio: &mut [Row]) {
    for (member, Member { voice, rendered, filters }) in pack.iter_mut().enumerate() {
        for (row, frame) in audio.iter_mut().zip(&rendered.oscillators) {
            row.as_chunks_mut().0[member] = *frame;
        }
        if voice.fresh {
            (filters.balance, filters.offset) = Default::default();
        }
        filters.offset = filters.offset.or(voice.has_dc.then_some([0.0; 2]));
        if let Some(offset) = &mut filters.offset {
            block_dc(timing, offset, audio.iter_mut().map(|row| &mut row.as_chunks_mut().0[member]));
        }
    }
    let Topology { kinds, is_parallel } = routing.topology;
    let [mut swings, mut beside] = [(); 2].map(|()| ArrayVec::<Row, MAX_FRAMES>::new());
    if kinds != [None; FILTERS] && pack.iter().any(|member| member.voice.cutoff_swing != [0.0; 2]) {
        swings.extend(std::iter::repeat_n([1.0; LANES], timing.frames));
        write_swings(pack, &mut swings);
    }
    if is_parallel {
        beside.extend(audio.iter().copied());
    }
    for (copy, kind) in kinds.into_iter().enumerate() {
        let mut lanes = ArrayVec::<_, LANES>::new();
        for Member { voice, filters, .. } in &mut *pack {
            tune(&mut filters.channels[copy], kind, voice, copy, timing.rate() as f32);
            lanes.extend(&mut filters.channels[copy]);
        }
        if let Some(kind) = kind {
            filter::process(
                kind,
                &mut lanes,
                &swings,
                if is_parallel && copy == 1 { &mut beside } else { audio },
            );
        }
    }
    for (member, Member { voice, filters, .. }) in pack.iter_mut().enumerate() {
        let balance = filters.balance.to(voice.filters.balance, timing.frames);
        for (n, (first, second)) in audio.iter_mut().zip(&beside).enumerate() {
            (2 * member..2 * member + 2)
                .for_each(|lane| first[lane] += balance.at(n) * (second[lane] - first[lane]));
        }
    }
    if routing.gains != [1.0; 2] {
        let dip = Line::between(routing.gains[0], routing.gains[1], timing.frames);
        audio
            .iter_mut()
            .enumerate()
            .for_each(|(n, row)| *row = row.map(|sample| sample * smoothstep(dip.at(n))));
    }
}

fn block_dc<'a>(timing: Timing, offset: &mut Frame, frames: impl Iterator<Item = &'a mut Frame>) {
    let (share, mut now) = (std::f32::consts::TAU * DC_CORNER_HZ / timing.rate() as f32, *offset);
    for frame in frames {
        *frame = [frame[0] - now[0], frame[1] - now[1]];
        now = [now[0] + share * frame[0], now[1] + share * frame[1]];
    }
    *offset = now.map(|side| if side.abs() > 1e-9 && side.is_finite() { side } else { 0.0 });
}

fn write_swings(pack: &[Member], swings: &mut [Row]) {
    for (member, Member { voice, rendered, .. }) in
        pack.iter().enumerate().filter(|(_, member)| member.voice.cutoff_swing != [0.0; 2])
    {
        let octaves = Line::between(voice.cutoff_swing[0], voice.cutoff_swing[1], swings.len());
        for (n, (row, modulator)) in swings.iter_mut().zip(&rendered.modulator).enumerate() {
            let ratio = (octaves.at(n) * modulator).clamp(-WIDEST_SWING_OCTAVES, WIDEST_SWING_OCTAVES).exp2();
            row.as_chunks_mut().0[member] = [ratio; 2];
        }
    }
}

/// Gives a voice's left and right channels their designs for the block's end.
fn tune(channels: &mut [Channel], kind: Option<Kind>, voice: &VoiceMix, copy: usize, rate: f32) {
    if voice.fresh || kind.is_none() {
        channels.iter_mut().for_each(Channel::reset);
    }
    let Some(kind) = kind else { return };
    let (settings, spread) = (voice.filters.filters[copy], voice.filters.spreads[copy]);
    let design =
        |ratio: f32| kind.design(&Settings { cutoff_hz: settings.cutoff_hz * ratio, ..settings }, rate);
    let right = design(spread);
    channels[0].tune(kind, if spread == 1.0 { right } else { design(1.0 / spread) });
    channels[1].tune(kind, right);
}
