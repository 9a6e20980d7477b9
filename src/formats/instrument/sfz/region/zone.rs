//! The zone that a region's opcodes make together.

use super::super::control::{Control, curve_through};
use super::super::settings::{self, FALL_SCALE};
use super::{KEY, Region, Route, VELOCITY};
use crate::formats::instrument::{Curve, Input, Modulator, Operator, Setting, Zone};

impl Region<'_> {
    pub fn into_zone(self, control: &Control) -> Zone {
        let mut modulators: Vec<_> =
            self.tracking().chain(self.controlled(control)).chain(self.faded(control)).collect();
        modulators.sort_by_key(|modulator| modulator.operator != Operator::Add);
        let (mut zone, loose) =
            (Zone { modulators, ..self.zone }, |name: &str| self.loose.get(name).copied());
        for level in ["global", "master", "group"] {
            let of_level = |what| loose(&format!("{level}_{what}"));
            zone.settings[Setting::GainDb] += of_level("volume").unwrap_or(0.0);
            zone.settings[Setting::Cents] += of_level("tune").unwrap_or(0.0);
            zone.settings[Setting::Amplitude] *=
                of_level("amplitude").map_or(1.0, |percent| percent.clamp(0.0, 1e4) / 100.0);
        }
        zone.settings[Setting::Cents] += 100.0 * loose("transpose").unwrap_or(0.0);
        zone.filter = Some(self.filter).filter(|_| zone.settings[Setting::CutoffHz] > 0.0);
        zone.choke.time_s = loose("off_time").map(|time_s| time_s * FALL_SCALE).or(zone.choke.time_s);
        if !self.velocity_points.is_empty() {
            zone.velocity_curve = curve_through(&self.velocity_points);
        }
        zone.when.keys = self.keys[0].max(0) as u8..=self.keys[1].min(127) as u8;
        zone.when.inputs = self
            .ranges
            .iter()
            .map(|(&controller, &[low, high])| (control.input(controller), low..high))
            .collect();
        if loose("lorand").or(loose("hirand")).is_some() {
            zone.when
                .inputs
                .push((Input::Random(0), loose("lorand").unwrap_or(0.0)..loose("hirand").unwrap_or(1.0)));
        }
        zone
    }

    /// What the key, the velocity and chance do to the level, the pan, the pitch, the cutoff and the start.
    fn tracking(&self) -> impl Iterator<Item = Modulator> {
        let owners = [
            ("amp", "volume"),
            ("pan", "pan"),
            ("pitch", "tune"),
            ("fil", "cutoff"),
            ("delay", "delay"),
            ("offset", "offset"),
        ];
        (1..).zip(owners).filter(|_| !self.loose.is_empty()).flat_map(move |(dice, (owner, target))| {
            let loose = move |part| self.loose.get(format!("{owner}_{part}").as_str()).copied();
            let (setting, scale) = settings::named(target).expect("each is a setting");
            let ((operator, scale), centre) =
                (settings::modulation(setting, scale), loose("keycenter").unwrap_or(60.0));
            let least_by_chance = if matches!(owner, "pan" | "pitch") { -1.0 } else { 0.0 };
            let inputs = [
                ("keytrack", Input::Key, Curve::Line(-centre, 127.0 - centre)),
                ("veltrack", Input::Velocity, Curve::Line(0.0, 1.0)),
                ("random", Input::Random(dice), Curve::Line(least_by_chance, 1.0)),
            ];
            inputs.into_iter().filter_map(move |(part, input, curve)| {
                Some(Modulator::new(setting, operator, loose(part)? * scale, input, curve))
            })
        })
    }

    fn controlled(&self, control: &Control) -> impl Iterator<Item = Modulator> {
        self.routes.iter().filter_map(|&Route { setting, controller, depth, curve }| {
            let ((operator, amount), input) = (depth?, control.input(controller));
            let input = if input.is_obeyed_elsewhere(setting) {
                Input::Constant(control.first_value(controller))
            } else {
                input
            };
            Some(Modulator::new(setting, operator, amount, input, control.curve(curve, controller)))
        })
    }

    fn faded(&self, control: &Control) -> impl Iterator<Item = Modulator> {
        self.fades.iter().map(|(&(controller, is_in), &[low, high])| {
            let kind = [KEY, VELOCITY].iter().position(|&known| known == controller).unwrap_or(2);
            // A fade of no width is a step, which leaves its own value whole.
            let (silent_at, full_at) =
                if is_in { (low.min(high - 0.5), high) } else { (high.max(low + 0.5), low) };
            let curve = Curve::Fade {
                silent_at: silent_at.clamp(-999.5, 999.5) / 127.0,
                full_at: full_at.clamp(-999.0, 999.0) / 127.0,
                is_equal_power: self.fades_at_equal_power[kind],
            };
            Modulator::new(Setting::Amplitude, Operator::Multiply, 1.0, control.input(controller), curve)
        })
    }
}
