//! The routes that are in use, gathered by target. Routes to one target add up along its knob's travel, so a depth
//! means the same number of octaves anywhere on a frequency's range, and the sum stops at the range's ends.

use super::Levels;
use crate::param::{Env, Lfo, Param, Route, Row, Shape, Source, Values};
use std::ops::Range;

const ROUTES: usize = Route::SECTION.copies;

struct ActiveRoute {
    target: Param,
    source: Source,
    scale: Source,
    depth: f32,
}

struct Target {
    param: Param,
    row: &'static Row,
    /// Where it is set, as a value and along its knob's travel.
    value: f32,
    travel: f32,
    routes: Range<usize>,
}

pub struct Matrix {
    routes: Vec<ActiveRoute>,
    targets: Vec<Target>,
    /// The targets that belong to envelopes and LFOs come first, and are this many.
    modulator_targets: usize,
    /// A bit for each source that some route reads.
    sources: u64,
}

fn belongs_to_a_modulator(param: Param) -> bool {
    [Env::SECTION.id, Lfo::SECTION.id, Shape::SECTION.id].contains(&param.section().id)
}

impl Matrix {
    pub fn new() -> Self {
        Self {
            routes: Vec::with_capacity(ROUTES),
            targets: Vec::with_capacity(ROUTES),
            modulator_targets: 0,
            sources: 0,
        }
    }

    /// Takes the routes, and their targets' settings, from a sound's values.
    pub fn read(&mut self, values: &Values) {
        self.routes.clear();
        self.routes.extend((0..ROUTES).filter_map(|route| {
            let route = ActiveRoute {
                target: Param::from_target(values[Route::Target.of(route)])?,
                source: values.choice(Route::Source.of(route)),
                scale: values.choice(Route::Scale.of(route)),
                depth: values[Route::Depth.of(route)],
            };
            (route.source != Source::None).then_some(route)
        }));
        self.routes.sort_unstable_by_key(|route| route.target);
        self.sources =
            self.routes.iter().fold(0, |bits, route| bits | 1 << route.source as u8 | 1 << route.scale as u8);

        self.targets.clear();
        let mut end = 0;
        for routes in self.routes.chunk_by(|a, b| a.target == b.target) {
            let param = routes[0].target;
            let (row, value) = (param.row(), values[param]);
            end += routes.len();
            self.targets.push(Target {
                param,
                row,
                value,
                travel: row.travel(value),
                routes: end - routes.len()..end,
            });
        }
        self.targets.sort_unstable_by_key(|target| !belongs_to_a_modulator(target.param));
        self.modulator_targets = self.targets.partition_point(|target| belongs_to_a_modulator(target.param));
    }

    /// Which of `count` consecutive sources some route reads, counted from `first`.
    pub fn used(&self, first: Source, count: usize) -> impl Iterator<Item = usize> {
        (0..count).filter(move |index| self.sources >> (first as usize + index) & 1 != 0)
    }

    pub fn reaches(&self, param: Param) -> bool {
        self.targets.iter().any(|target| target.param == param)
    }

    /// With every source at its full level. None if the parameter is no target.
    pub fn highest(&self, param: Param) -> Option<f32> {
        let target = self.targets.iter().find(|target| target.param == param)?;
        let pull: f32 = self.routes[target.routes.clone()].iter().map(|route| route.depth.abs()).sum();
        Some(target.row.at_travel(target.travel + pull))
    }

    /// Writes the targets that envelopes and LFOs read.
    pub fn move_modulators(&self, levels: &Levels, values: &mut Values) {
        self.write(&self.targets[..self.modulator_targets], levels, values);
    }

    /// Writes all other targets.
    pub fn move_sound(&self, levels: &Levels, values: &mut Values) {
        self.write(&self.targets[self.modulator_targets..], levels, values);
    }

    fn write(&self, targets: &[Target], levels: &Levels, values: &mut Values) {
        let pull =
            |route: &ActiveRoute| route.depth * levels[route.source as usize] * levels[route.scale as usize];
        for target in targets {
            let offset: f32 = self.routes[target.routes.clone()].iter().map(pull).sum();
            // The way there and back along a curve is not exact, and a route at rest must change nothing.
            let value =
                if offset == 0.0 { target.value } else { target.row.at_travel(target.travel + offset) };
            values.set(target.param, value);
        }
    }
}
