//! What a SoundFont's generators and modulators mean. A preset's values add to its instrument's, and their ranges intersect.

use super::super::zone::midi_range;
use super::super::{
    Choke, Curve, FilterKind, Input, Looping, Modulator, Operator, Setting, Shapes, Stage, Wave, Zone,
};
use super::DAMAGED;
use super::lists::{Route, SampleHeader, ZoneLists};
use crate::dsp::units::DOUBLING_DB;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::ops::Range;

const GENERATORS: usize = 60;
pub const INSTRUMENT: usize = 41;
pub const SAMPLE: usize = 53;
const VIBRATO: u16 = 6;
const CUTOFF: usize = 8;
const RESONANCE: usize = 9;
const KEYS: usize = 43;
const VELOCITIES: usize = 44;
const FIXED_KEY: usize = 46;
const FIXED_VELOCITY: usize = 47;
const ATTENUATION: usize = 48;
const LOOP_MODE: usize = 54;
const CENTS_A_KEY: usize = 56;
const EXCLUSIVE_CLASS: usize = 57;
const ROOT_KEY: usize = 58;
/// The fine and the coarse offsets of a sample's start and end, and of its loop's.
const OFFSETS: [[usize; 2]; 4] = [[0, 4], [1, 12], [2, 45], [3, 50]];
/// The frequency of 0 cents.
const KEY_0_HZ: f32 = 8.176;
const OPEN_CUTOFF_CENTS: i32 = 13_500;
/// Banks are made for hardware that applies this share of a zone's attenuation.
const ATTENUATION_SHARE: f32 = 0.4;
/// With no resonance the filter is as flat as it can be.
const FLAT_RESONANCE_DB: f32 = -3.01;
const CHOKE_S: f32 = 0.03;
/// A shorter release clicks.
const SHORTEST_RELEASE_S: f32 = 0.016;
/// Of generators and of modulators, in one zone.
const MOST_RECORDS: usize = 256;

/// The velocity lowers the level, and pressure and the wheel add vibrato. Volume, expression, pan and bend are the instrument's.
const DEFAULT_ROUTES: [Route; 3] =
    [route(0x502, ATTENUATION as u16, 960), route(0x0d, VIBRATO, 50), route(0x81, VIBRATO, 50)];

const fn route(source: u16, generator: u16, amount: i16) -> Route {
    Route { source, generator, amount, second_source: 0, transform: 0 }
}

/// One zone of a preset or of an instrument, with what it takes from their global zone.
#[derive(Clone)]
pub struct Layer {
    amounts: [Option<i16>; GENERATORS],
    routes: Vec<Route>,
}

impl Layer {
    /// Those of some bags, each with the number that its generator `link` gives it.
    pub fn all(lists: &ZoneLists, bags: Range<u16>, link: usize) -> Result<Vec<(usize, Self)>> {
        let routes = if link == SAMPLE { DEFAULT_ROUTES.to_vec() } else { Vec::new() };
        let (mut global, mut layers) = (Self { amounts: [None; _], routes }, Vec::new());
        let bags = lists.bags.get(bags.start.into()..=bags.end.into()).context(DAMAGED)?;
        for (place, ends) in bags.windows(2).enumerate() {
            let generators =
                lists.generators.get(ends[0].generator.into()..ends[1].generator.into()).context(DAMAGED)?;
            let routes =
                lists.routes.get(ends[0].modulator.into()..ends[1].modulator.into()).context(DAMAGED)?;
            ensure!(
                generators.len().max(routes.len()) <= MOST_RECORDS,
                "a zone has more than {MOST_RECORDS} generators or modulators, the limit"
            );
            let mut layer = global.clone();
            for generator in generators.iter().filter(|generator| usize::from(generator.number) < GENERATORS)
            {
                layer.amounts[usize::from(generator.number)] = Some(generator.amount);
            }
            for route in routes {
                let identity = |route: &Route| (route.source, route.generator, route.second_source);
                layer.routes.retain(|other| identity(other) != identity(route));
                layer.routes.push(*route);
            }
            match layer.amounts[link] {
                Some(number) => layers.push((usize::from(number as u16), layer)),
                None if place == 0 => global = layer,
                None => {}
            }
        }
        Ok(layers)
    }
}

#[derive(Clone, Copy)]
enum Law {
    /// What a unit adds.
    Linear(f32),
    /// The value at 0, and the octaves that a unit adds.
    Exponential(f32, f32),
}

/// A generator's setting, law, default and range.
fn meaning(generator: usize) -> Option<(Setting, Law, i32, [i32; 2])> {
    const ANY: [i32; 2] = [-12_000, 12_000];
    let plain = |setting, scale, range| (setting, Law::Linear(scale), 0, range);
    let time = |setting| (setting, Law::Exponential(1.0, 1.0 / 1200.0), -12_000, [-32_768, 8000]);
    let hz = |setting, default, range| (setting, Law::Exponential(KEY_0_HZ, 1.0 / 1200.0), default, range);
    // The modulation envelope's generators come first.
    let stage = |stage| Setting::Envelope(usize::from(generator < 33), stage);
    Some(match generator {
        5 | 6 => plain(Setting::Lfo(generator - 5, Wave::PitchCents), 1.0, ANY),
        7 => plain(stage(Stage::PitchCents), 1.0, ANY),
        CUTOFF => hz(Setting::CutoffHz, OPEN_CUTOFF_CENTS, [1500, OPEN_CUTOFF_CENTS]),
        RESONANCE => plain(Setting::ResonanceDb, 0.1, [0, 960]),
        10 => plain(Setting::Lfo(0, Wave::CutoffCents), 1.0, ANY),
        11 => plain(stage(Stage::CutoffCents), 1.0, ANY),
        13 => plain(Setting::Lfo(0, Wave::GainDb), 0.1, [-960, 960]),
        17 => plain(Setting::Pan, 1.0 / 500.0, [-500, 500]),
        21 | 23 => time(Setting::Lfo(usize::from(generator == 23), Wave::DelayS)),
        22 | 24 => hz(Setting::Lfo(usize::from(generator == 24), Wave::Hz), 0, [-16_000, 4500]),
        25 => time(stage(Stage::DelayS)),
        33 => time(Setting::DelayS),
        26 | 34 => time(stage(Stage::AttackS)),
        27 | 35 => time(stage(Stage::HoldS)),
        28 | 36 => time(stage(Stage::DecayS)),
        29 => plain(stage(Stage::Sustain), -0.001, [0, 1000]),
        37 => (stage(Stage::Sustain), Law::Exponential(1.0, -0.1 / DOUBLING_DB), 0, [0, 1440]),
        30 | 38 => time(stage(Stage::ReleaseS)),
        ATTENUATION => plain(Setting::GainDb, -0.1, [-1440, 1440]),
        51 => plain(Setting::Cents, 100.0, [-120, 120]),
        52 => plain(Setting::Cents, 1.0, ANY),
        _ => return None,
    })
}

fn modulator(generator: usize, amount: f32, inputs: Vec<(Input, Curve)>) -> Option<Modulator> {
    let (setting, law, ..) = meaning(generator)?;
    let (operator, scale) = match law {
        Law::Linear(scale) => (Operator::Add, scale),
        Law::Exponential(_, octaves) => (Operator::Octaves, octaves),
    };
    Some(Modulator { setting, operator, amount: amount * scale, inputs })
}

/// None for a zone whose ranges do not meet.
pub fn zone(
    preset: &Layer,
    own: &Layer,
    sample: &SampleHeader,
    ignored: &mut BTreeSet<String>,
) -> Option<Zone> {
    let alone = |generator: usize| own.amounts[generator].map(i32::from);
    let sum = |generator: usize, default: i32| {
        alone(generator).unwrap_or(default) + preset.amounts[generator].map_or(0, i32::from)
    };
    let range = |generator: usize| {
        let [[a, b], [c, d]] =
            [preset, own].map(|layer| layer.amounts[generator].map_or([0, 127], i16::to_le_bytes));
        Some(a.max(c)..=b.min(d).min(127)).filter(|range| !range.is_empty())
    };
    let (keys, velocities) = (range(KEYS)?, range(VELOCITIES)?);
    let mut zone = Zone {
        shapes: Shapes::SoundFont,
        cents_a_key: sum(CENTS_A_KEY, 100).clamp(0, 1200) as f32,
        ..Zone::default()
    };
    zone.when.keys = keys;
    zone.when
        .inputs
        .push((Input::Velocity, midi_range((*velocities.start()).into(), (*velocities.end()).into())));

    let settings = &mut zone.settings;
    (settings[Setting::Envelope(1, Stage::Sustain)], settings[Setting::Cents]) =
        (1.0, sample.correction_cents.into());
    for (generator, (setting, law, default, [least, most])) in
        (0..GENERATORS).filter_map(|n| Some((n, meaning(n)?)))
    {
        let amount = sum(generator, default).clamp(least, most) as f32;
        settings[setting] = match law {
            Law::Linear(scale) => settings[setting] + amount * scale,
            Law::Exponential(at_0, octaves) => at_0 * (amount * octaves).exp2(),
        };
    }
    // Half of the resonance is taken from the level.
    settings[Setting::GainDb] =
        ATTENUATION_SHARE * settings[Setting::GainDb] - settings[Setting::ResonanceDb] / 2.0;
    settings[Setting::ResonanceDb] += FLAT_RESONANCE_DB;
    // The shortest time that the format has stands for none.
    settings[Setting::DelayS] *= f32::from(sum(33, -12_000) > -12_000);
    let release = Setting::Envelope(0, Stage::ReleaseS);
    settings[release] = settings[release].max(SHORTEST_RELEASE_S);

    let key_of = |generator| alone(generator).filter(|key| (0..128).contains(key)).map(|key| key as f32);
    let root_key =
        key_of(ROOT_KEY).unwrap_or(if sample.root_key < 128 { sample.root_key.into() } else { 60.0 });
    zone.root_key = Some(root_key);
    if let Some(key) = key_of(FIXED_KEY) {
        zone.settings[Setting::Cents] += (key - root_key) * std::mem::take(&mut zone.cents_a_key);
    }
    place_in_sample(&mut zone, own, sample);
    if let Some(class) = alone(EXCLUSIVE_CLASS).filter(|&class| class != 0).map(i64::from) {
        zone.choke = Choke { group: class, ended_by: Some(class), time_s: Some(CHOKE_S), ..Choke::default() };
    }

    // Each of these shortens the hold or the decay just before it on higher keys.
    let by_key = |(generator, of): (usize, usize)| {
        let amount = Some(sum(generator, 0)).filter(|&amount| amount != 0)?;
        modulator(of, amount as f32, vec![(Input::Key, Curve::Line(60.0, -67.0))])
    };
    zone.modulators.extend([(31, 27), (32, 28), (39, 35), (40, 36)].into_iter().filter_map(by_key));
    let velocity =
        key_of(FIXED_VELOCITY).map_or(Input::Velocity, |velocity| Input::Constant(velocity / 127.0));
    for route in own.routes.iter().chain(&preset.routes).filter(|route| route.amount != 0) {
        add_route(&mut zone, route, velocity, ignored);
    }
    let is_filtered = [10, 11, RESONANCE].into_iter().any(|generator| sum(generator, 0) != 0)
        || sum(CUTOFF, OPEN_CUTOFF_CENTS) < OPEN_CUTOFF_CENTS
        || zone.modulators.iter().any(|modulator| moves_filter(modulator.setting));
    zone.filter = is_filtered.then_some(FilterKind::LowPass);
    if sum(15, 0) != 0 || sum(16, 0) != 0 {
        ignored.insert("the sends to chorus and reverb".into());
    }
    Some(zone)
}

fn moves_filter(setting: Setting) -> bool {
    matches!(
        setting,
        Setting::CutoffHz
            | Setting::ResonanceDb
            | Setting::Envelope(_, Stage::CutoffCents)
            | Setting::Lfo(_, Wave::CutoffCents)
    )
}

fn place_in_sample(zone: &mut Zone, own: &Layer, sample: &SampleHeader) {
    let amount = |generator: usize| own.amounts[generator].map_or(0, i64::from);
    let stated = [sample.start, sample.end, sample.loop_start, sample.loop_end];
    let [start, end, loop_start, loop_end] = std::array::from_fn(|i| {
        let [fine, coarse] = OFFSETS[i].map(amount);
        (i64::from(stated[i]) - i64::from(sample.start) + fine + 32_768 * coarse).max(0) as u64
    });
    zone.looping = match amount(LOOP_MODE) & 3 {
        1 => Looping::Always,
        3 => Looping::UntilRelease,
        _ => Looping::Never,
    };
    zone.settings[Setting::OffsetFrames] = start as f32;
    zone.end = Some(if zone.looping == Looping::Never { end } else { end.max(loop_end) });
    zone.loop_ends = [Some(loop_start), Some(loop_end)];
}

fn add_route(zone: &mut Zone, route: &Route, velocity: Input, ignored: &mut BTreeSet<String>) {
    const IS_CONTROLLER: u16 = 0x80;
    const BEND_RANGE: u16 = 16;
    let input = |source: u16| {
        let input = match source & 0xff {
            number @ IS_CONTROLLER.. => {
                let first_value = match number & 0x7f {
                    7 => 100.0 / 127.0,
                    8 | 10 | 70..=79 => 64.0 / 127.0,
                    11 => 1.0,
                    _ => 0.0,
                };
                Input::Controller((number & 0x7f) as u8, first_value)
            }
            2 => velocity,
            3 => Input::Key,
            10 | 13 => Input::Pressure,
            14 => Input::Bend,
            _ => return None,
        };
        Some((input, Curve::SoundFont((source >> 8) as u8)))
    };
    // FluidSynth leaves out the standard's route from velocity to cutoff, and banks are voiced on it.
    let is_standard_cutoff =
        (route.source, usize::from(route.generator), route.second_source) == (0x102, CUTOFF, 0xd02);
    if is_standard_cutoff || route.second_source & 0xff == BEND_RANGE || route.source & 0xff == 0 {
        return;
    }
    let sources = [route.source, route.second_source].into_iter().filter(|source| source & 0xff != 0);
    let inputs = sources.map(input).collect::<Option<Vec<_>>>().filter(|_| route.transform == 0);
    match inputs.and_then(|inputs| modulator(route.generator.into(), route.amount.into(), inputs)) {
        Some(modulator) if modulator.inputs[0].0.is_obeyed_elsewhere(modulator.setting) => {}
        Some(modulator) => zone.modulators.push(modulator),
        None => {
            _ = ignored.insert(format!("modulators of generator {}", route.generator.min(GENERATORS as u16)))
        }
    }
}
