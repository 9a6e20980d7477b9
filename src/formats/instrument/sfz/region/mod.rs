//! The opcodes of one SFZ region.

mod zone;

use super::super::zone::midi_range;
use super::super::{FilterKind, Looping, Operator, Setting, Stage, Trigger, Zone};
use super::control::{Control, Points};
use super::numbered;
use super::settings;
use super::value::{Problem, Value};
use std::collections::BTreeMap;
use std::path::Path;

/// Of controller routes, ranges and cross-fades, each. Real regions have a few dozen.
const MOST_OF_A_KIND: usize = 128;
const FAST_CHOKE_S: f32 = 0.006;
const VELOCITY: u16 = 131;
const KEY: u16 = 133;

#[derive(Clone)]
struct Route {
    setting: Setting,
    controller: u16,
    depth: Option<(Operator, f32)>,
    curve: u16,
}

#[derive(Clone)]
pub struct Region<'a> {
    /// As it is written, and its file.
    pub sample: Option<(&'a str, Option<&'a Path>)>,
    pub first_switch: Option<u8>,
    pub bend_semitones: Option<f32>,
    zone: Zone,
    keys: [i32; 2],
    /// Opcodes that mean something only together, or that add to others.
    loose: BTreeMap<&'static str, f32>,
    /// By controller, from 0 to 1.
    ranges: BTreeMap<u16, [f32; 2]>,
    /// By controller and whether it fades in, as MIDI values.
    fades: BTreeMap<(u16, bool), [f32; 2]>,
    routes: Vec<Route>,
    velocity_points: Points,
    filter: FilterKind,
    /// For keys, velocity and controllers.
    fades_at_equal_power: [bool; 3],
    is_dropped: bool,
}

const LOOSE: [&str; 25] = [
    "transpose",
    "global_volume",
    "master_volume",
    "group_volume",
    "global_amplitude",
    "master_amplitude",
    "group_amplitude",
    "global_tune",
    "master_tune",
    "group_tune",
    "amp_keytrack",
    "pan_keytrack",
    "fil_keytrack",
    "pan_veltrack",
    "pitch_veltrack",
    "fil_veltrack",
    "amp_random",
    "pan_random",
    "pitch_random",
    "fil_random",
    "delay_random",
    "offset_random",
    "lorand",
    "hirand",
    "off_time",
];

impl Default for Region<'_> {
    fn default() -> Self {
        let mut zone = Zone { root_key: Some(60.0), ..Zone::default() };
        zone.settings[Setting::VelocityTracking] = 1.0;
        zone.settings[Setting::Envelope(0, Stage::ReleaseS)] = 0.001;
        zone.choke.time_s = Some(FAST_CHOKE_S);
        Self {
            sample: None,
            first_switch: None,
            bend_semitones: None,
            zone,
            keys: [0, 127],
            loose: BTreeMap::new(),
            ranges: BTreeMap::new(),
            fades: BTreeMap::new(),
            routes: Vec::new(),
            velocity_points: Points::new(),
            filter: FilterKind::LowPass,
            fades_at_equal_power: [true; 3],
            is_dropped: false,
        }
    }
}

type Outcome = Result<(), Problem>;

impl Region<'_> {
    pub fn is_playable(&self) -> bool {
        !self.is_dropped && self.keys[0] <= self.keys[1].min(127) && self.keys[1] >= 0
    }

    pub fn set(&mut self, name: &str, value: &str, control: &Control) -> Outcome {
        let value =
            Value { word: value.split_whitespace().next().unwrap_or_default(), key_shift: control.key_shift };
        let kinds =
            [Self::set_condition, Self::set_playback, Self::set_choke, Self::set_fade, Self::set_number];
        let mut outcomes = kinds.into_iter().map(|set| set(self, name, value));
        outcomes.find(|outcome| !matches!(outcome, Err(Problem::Unknown))).unwrap_or(Err(Problem::Unknown))
    }

    fn set_condition(&mut self, name: &str, value: Value) -> Outcome {
        let when = &mut self.zone.when;
        let with_end = |range: &Option<std::ops::RangeInclusive<u8>>, key: u8| {
            let (low, high) = range.clone().unwrap_or(key..=key).into_inner();
            Some(if name.starts_with("sw_lo") { key..=high } else { low..=key })
        };
        match name {
            "key" => (self.keys, self.zone.root_key) = ([value.key()?; 2], Some(value.key()? as f32)),
            "lokey" => self.keys[0] = value.key()?,
            "hikey" => self.keys[1] = value.key()?,
            "seq_length" => when.turns = value.count()?,
            "seq_position" => when.turn = value.count()? - 1,
            "sw_last" => when.switches = Some(value.midi_key()?..=value.midi_key()?),
            "sw_lolast" | "sw_hilast" => when.switches = with_end(&when.switches, value.midi_key()?),
            "sw_lokey" | "sw_hikey" => when.switch_keys = with_end(&when.switch_keys, value.midi_key()?),
            "sw_default" => self.first_switch = Some(value.midi_key()?),
            "sw_down" => when.key_down = Some(value.midi_key()?),
            "sw_up" => when.key_up = Some(value.midi_key()?),
            "sw_previous" => when.previous_key = Some(value.midi_key()?),
            "trigger" => {
                when.trigger = value.one_of(&[
                    ("attack", Trigger::Attack),
                    ("first", Trigger::First),
                    ("legato", Trigger::Legato),
                    ("release", Trigger::Release),
                    ("release_key", Trigger::KeyUp),
                ])?
            }
            _ if name.ends_with("_label") => {}
            // A controller starts such a region, not a key.
            _ if name.starts_with("on_") || name.starts_with("start_") => self.is_dropped = true,
            _ => return self.set_range(name, value),
        }
        if self.is_dropped && name.contains("cc") { Err(Problem::Unknown) } else { Ok(()) }
    }

    fn set_range(&mut self, name: &str, value: Value) -> Outcome {
        let end = ["lo", "hi"].iter().position(|end| name.starts_with(end)).ok_or(Problem::Unknown)?;
        let midi = || value.number().map(|at| midi_range(at, at)).map(|range| [range.start, range.end][end]);
        let (controller, share) = match numbered(&name[2..]).unwrap_or((&name[2..], 0)) {
            ("vel", _) => (VELOCITY, midi()?),
            ("chanaft" | "polyaft", _) => (129, midi()?),
            ("bend", _) => (128, (value.number()? + end as f32 + 8191.5) / 16383.0),
            ("cc", controller) => (controller, midi()?),
            ("hdcc", controller) => (controller, value.number()? + end as f32 * f32::EPSILON),
            _ => return Err(Problem::Unknown),
        };
        has_room(self.ranges.len())?;
        self.ranges.entry(controller).or_insert([-1.0, 2.0])[end] = share;
        Ok(())
    }

    fn set_playback(&mut self, name: &str, value: Value) -> Outcome {
        let zone = &mut self.zone;
        match name {
            "pitch_keycenter" if value.word == "sample" => zone.root_key = None,
            "pitch_keycenter" => zone.root_key = Some(value.key()? as f32),
            "pitch_keytrack" => zone.cents_a_key = value.number()?.clamp(-1200.0, 1200.0),
            // Both ends are the last frame that is played. A region that ends at -1 only chokes others.
            "end" => zone.end = Some(value.whole()?.saturating_add(1).max(0) as u64),
            "loop_end" | "loopend" => zone.loop_ends[1] = Some(value.frame()? + 1),
            "loop_start" | "loopstart" => zone.loop_ends[0] = Some(value.frame()?),
            "loop_crossfade" => zone.crossfade_s = value.number()?.max(0.0),
            "loop_type" => zone.is_ping_pong = value.one_of(&[("forward", false), ("alternate", true)])?,
            "direction" => zone.is_reversed = value.one_of(&[("forward", false), ("reverse", true)])?,
            "rt_decay" => zone.release_decay_db = value.number()?.max(0.0),
            "bend_up" | "bendup" => self.bend_semitones = Some(value.number()?.abs() / 100.0),
            // The range is the same both ways.
            "bend_down" | "benddown" => {}
            "loop_mode" | "loopmode" => {
                zone.looping = value.one_of(&[
                    ("no_loop", Looping::Never),
                    ("one_shot", Looping::OneShot),
                    ("loop_continuous", Looping::Always),
                    ("loop_sustain", Looping::UntilRelease),
                ])?
            }
            "fil_type" | "filtype" => {
                use FilterKind::*;
                let kinds = [
                    ("lpf_1p", OnePoleLowPass),
                    ("hpf_1p", OnePoleHighPass),
                    ("lpf_2p", LowPass),
                    ("hpf_2p", HighPass),
                    ("bpf_2p", BandPass),
                    ("brf_2p", Notch),
                ];
                // One with other slopes is played with two poles, and reported.
                let nearest = format!("{}_2p", value.word.get(..3).unwrap_or_default());
                self.filter = value.one_of(&kinds).or(Value { word: &nearest, ..value }.one_of(&kinds))?;
                value.one_of(&kinds)?;
            }
            _ => return Err(Problem::Unknown),
        }
        Ok(())
    }

    fn set_choke(&mut self, name: &str, value: Value) -> Outcome {
        let choke = &mut self.zone.choke;
        match name {
            "group" | "polyphony_group" => choke.group = value.whole()?,
            "off_by" | "offby" => choke.ended_by = Some(value.whole()?).filter(|&group| group != 0),
            "off_mode" => {
                choke.time_s = value.one_of(&[
                    ("normal", None),
                    ("fast", Some(FAST_CHOKE_S)),
                    ("time", Some(FAST_CHOKE_S)),
                ])?
            }
            "polyphony" => choke.polyphony = Some(value.count()?),
            "note_polyphony" => choke.key_polyphony = Some(value.count()?),
            _ => return Err(Problem::Unknown),
        }
        Ok(())
    }

    fn set_fade(&mut self, name: &str, value: Value) -> Outcome {
        if let Some(kind) =
            ["xf_keycurve", "xf_velcurve", "xf_cccurve"].iter().position(|known| *known == name)
        {
            self.fades_at_equal_power[kind] = value.one_of(&[("gain", false), ("power", true)])?;
            return Ok(());
        }
        let (way, rest) = name
            .split_once('_')
            .filter(|(way, _)| ["xfin", "xfout"].contains(way))
            .ok_or(Problem::Unknown)?;
        let end = ["lo", "hi"].iter().position(|end| rest.starts_with(end)).ok_or(Problem::Unknown)?;
        let (controller, at) = match numbered(&rest[2..]).unwrap_or((&rest[2..], 0)) {
            ("key", _) => (KEY, value.key()? as f32),
            ("vel", _) => (VELOCITY, value.number()?),
            ("cc", controller) => (controller, value.number()?),
            _ => return Err(Problem::Unknown),
        };
        has_room(self.fades.len())?;
        let is_in = way == "xfin";
        self.fades.entry((controller, is_in)).or_insert([if is_in { 0.0 } else { 127.0 }; 2])[end] = at;
        Ok(())
    }

    fn set_number(&mut self, name: &str, value: Value) -> Outcome {
        const CENTRES: [&str; 3] = ["amp_keycenter", "pan_keycenter", "fil_keycenter"];
        if let Some(centre) = CENTRES.into_iter().find(|known| *known == name) {
            self.loose.insert(centre, value.key()? as f32);
        } else if let Some(known) = LOOSE.into_iter().find(|known| *known == name) {
            self.loose.insert(known, value.number()?);
        } else if let Some(("amp_velcurve_", velocity @ ..128)) = numbered(name) {
            self.velocity_points.insert(velocity, value.number()?);
        } else if let Some((setting, scale)) = settings::named(name) {
            self.zone.settings[setting] = value.number()? * scale;
        } else {
            return self.set_route(name, value);
        }
        Ok(())
    }

    /// For `ampeg_vel2attack`, `cutoff_oncc1`, `pan_curvecc10` and their other spellings.
    fn set_route(&mut self, name: &str, value: Value) -> Outcome {
        let (stem, controller) = match (name.split_once("vel2"), numbered(name), name.strip_suffix("chanaft"))
        {
            (Some((owner, part)), ..) => (format!("{owner}{part}cc"), VELOCITY),
            (_, Some((stem, controller)), _) => (stem.into(), controller),
            (.., Some(stem)) => (format!("{stem}cc"), 129),
            _ => return Err(Problem::Unknown),
        };
        let target = ["_curvecc", "_oncc", "_cc", "cc"].iter().find_map(|ending| stem.strip_suffix(ending));
        let (setting, scale) = target.and_then(settings::named).ok_or(Problem::Unknown)?;
        let (number, (operator, scale)) = (value.number()?, settings::modulation(setting, scale));
        let place =
            self.routes.iter().position(|route| (route.setting, route.controller) == (setting, controller));
        let place = place.unwrap_or(self.routes.len());
        has_room(place)?;
        self.routes.extend((place == self.routes.len()).then_some(Route {
            setting,
            controller,
            depth: None,
            curve: 0,
        }));
        if stem.ends_with("_curvecc") {
            self.routes[place].curve = number as u16;
        } else {
            self.routes[place].depth = Some((operator, number * scale));
        }
        Ok(())
    }
}

fn has_room(count: usize) -> Outcome {
    if count < MOST_OF_A_KIND { Ok(()) } else { Err(Problem::BadValue) }
}
