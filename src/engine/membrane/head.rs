//! Works out a round head's modes, and what the air on its two sides does to each.
//!
//! Lengths are in radii. Above the head is half of all space, and a mode's load follows from its Hankel transform. Below
//! it is a cylinder, and the load follows from the mode's share in each of the cylinder's own.

use super::plan::{HEAD_MODES, HEAD_RINGS, Head};
use crate::dsp::random::{bipolar, hash};
use crate::engine::body::ShapeOutline;
use crate::engine::picture::Disc;
use crate::param::{Membrane, Param, Values};
use libm::jn;
use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};
use std::sync::LazyLock;

/// The modes below this j are all there. Above it, where they die too soon to be told apart, each stands for many.
const WHOLE_BELOW: f64 = 26.0;
const HIGHEST_J: f64 = 400.0;
/// The place of mode (1, 1).
pub const PRINCIPAL: usize = 1;
/// The kettle's depth.
const DEPTH: f64 = 1.2;
/// The wavenumber of sound at the principal's pitch, and the `air` for which that gives the other modes'.
const PRINCIPAL_WAVENUMBER: f64 = 0.64;
const USUAL_AIR: f64 = 1.5;
/// No head is stretched quite evenly, so the two modes of a pair differ in pitch by this share.
const UNEVENNESS: f64 = 0.0015;
/// The angle of the spoke that is played, and the radius and angles of the two microphones, which are across the head.
const PLAYED_ANGLE: f64 = 0.12;
const HEARD_AT: (f64, [f64; 2]) = (0.68, [PI + 0.25, PI - 0.1]);

pub static MODES: LazyLock<Vec<Mode>> = LazyLock::new(whole_modes);

#[derive(Clone, Copy)]
pub struct Mode {
    /// Its nodal diameters.
    order: i32,
    j: f64,
    /// 0 for the cosine of a pair, and π/2 for the sine.
    turn: f64,
}

impl Mode {
    /// Its mean square over the head is 1.
    fn shape(&self, radius: f64, angle: f64) -> f64 {
        let around =
            if self.order == 0 { 1.0 } else { SQRT_2 * (f64::from(self.order) * angle - self.turn).cos() };
        jn(self.order, self.j * radius) / jn(self.order + 1, self.j).abs() * around
    }

    /// The power of its Hankel transform. Times the wavenumber, it integrates to 1.
    fn spectrum(&self, wavenumber: f64) -> f64 {
        2.0 * (self.j * jn(self.order, wavenumber) / (self.j.powi(2) - wavenumber.powi(2))).powi(2)
    }

    fn added_mass(&self) -> f64 {
        let above = integrate(3.0 * self.j, |wavenumber| self.spectrum(wavenumber));
        let (order, j) = (f64::from(self.order), self.j);
        let slope = |x: f64| jn(self.order - 1, x) - jn(self.order + 1, x);
        let share = |k: f64| (2.0 * j * k / (j * j - k * k)).powi(2) / (k * k - order * order);
        above
            + zeros(slope, order.max(1.0), j + 12.0).map(|k| share(k) / (k * (k * DEPTH).tanh())).sum::<f64>()
    }

    /// Its radiation resistance over its frequency, where sound has this wavenumber.
    fn radiation(&self, wavenumber: f64) -> f64 {
        integrate(FRAC_PI_2, |angle| self.spectrum(wavenumber * angle.sin()) * wavenumber * angle.sin())
    }
}

/// From 0, by the midpoints.
fn integrate(end: f64, function: impl Fn(f64) -> f64) -> f64 {
    const STEPS: u32 = 120;
    let step = end / f64::from(STEPS);
    (0..STEPS).map(|k| step * function((f64::from(k) + 0.5) * step)).sum()
}

/// Of a function whose zeros are more than 1 apart.
fn zeros(function: impl Fn(f64) -> f64, from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..(to - from).max(0.0).ceil() as u32).filter_map(move |k| {
        let (mut low, mut high) = (from + f64::from(k), from + f64::from(k + 1));
        let is_rising = function(low) < 0.0;
        (is_rising != (function(high) < 0.0)).then(|| {
            for _ in 0..24 {
                let middle = 0.5 * (low + high);
                *if is_rising == (function(middle) < 0.0) { &mut low } else { &mut high } = middle;
            }
            0.5 * (low + high)
        })
    })
}

fn whole_modes() -> Vec<Mode> {
    let mut modes = Vec::new();
    for order in 0..WHOLE_BELOW as i32 {
        for j in zeros(|x| jn(order, x), f64::from(order) + 1.0, WHOLE_BELOW) {
            modes.push(Mode { order, j, turn: 0.0 });
            modes.extend((order > 0).then_some(Mode { order, j, turn: FRAC_PI_2 }));
        }
    }
    modes.sort_by(|a, b| a.j.total_cmp(&b.j));
    modes
}

pub fn head() -> Box<Head> {
    let mut head: Box<Head> = bytemuck::zeroed_box();
    let radius = |ring: usize| ring as f64 / (HEAD_RINGS - 1) as f64;
    let speed = |j: f64, added_mass: f64| j / (1.0 + USUAL_AIR * added_mass).sqrt();
    let principal = MODES[PRINCIPAL];
    let principal_speed = speed(principal.j, principal.added_mass());
    // A mode's pressure dies away from the head within its own wavelength, so the finer ones reach a microphone less.
    let reach = |j: f64| (principal.j / j).powf(0.75);
    for (k, mode) in MODES.iter().enumerate() {
        let added_mass = mode.added_mass();
        head.stiffness[k] = (mode.j * (1.0 + UNEVENNESS * mode.turn.sin())).powi(2) as f32;
        head.enclosed[k] = if mode.order == 0 { 4.0 / mode.j.powi(2) } else { 0.0 } as f32;
        head.added_mass[k] = added_mass as f32;
        head.radiation[k] =
            0.5 * mode.radiation(PRINCIPAL_WAVENUMBER * speed(mode.j, added_mass) / principal_speed) as f32;
        for (heard, angle) in head.heard.iter_mut().zip(HEARD_AT.1) {
            heard[k] = (reach(mode.j) * mode.shape(HEARD_AT.0, angle)) as f32;
        }
        for (ring, shapes) in head.shapes.iter_mut().enumerate() {
            shapes[k] = mode.shape(radius(ring), PLAYED_ANGLE) as f32;
        }
    }
    let step = (HIGHEST_J / WHOLE_BELOW).ln() / (HEAD_MODES - MODES.len()) as f64;
    for (k, place) in (MODES.len()..HEAD_MODES).zip(0..) {
        let draw = |which: u32| f64::from(bipolar(hash(hash(which) ^ k as u32)));
        let j = WHOLE_BELOW * (step * (f64::from(place) + 0.5 + 0.4 * draw(0))).exp();
        // A head has j² / 4 modes below j.
        let stood_for = 0.5 * j * j * step;
        (head.stiffness[k], head.added_mass[k]) = ((j * j) as f32, (2.0 / j) as f32);
        for (heard, side) in head.heard.iter_mut().zip(1..) {
            heard[k] = (reach(j) * (2.0 * stood_for).sqrt() * (PI * draw(side)).sin()) as f32;
        }
        for (ring, shapes) in head.shapes.iter_mut().enumerate() {
            shapes[k] = (SQRT_2
                * (j.min(2.0 * WHOLE_BELOW) * (1.0 + 0.3 * draw(3)) * (1.0 - radius(ring))).sin())
                as f32;
        }
    }
    head
}

pub struct HeadPicture;

impl Disc for HeadPicture {
    fn contact(&self, values: &Values) -> ([f32; 2], Param) {
        ([1.0 - values[Membrane::Place], PLAYED_ANGLE as f32], Membrane::Place.into())
    }

    fn displacements(&self, _: ShapeOutline, words: &[f32], places: &[[f32; 2]]) -> Vec<f32> {
        /// The finer ones move too little to be seen.
        const DRAWN: usize = 12;
        let at = |&[radius, angle]: &[f32; 2]| {
            let part = |(mode, &swing): (&Mode, &f32)| {
                f64::from(swing) * mode.shape(radius.into(), angle.into()) / mode.j
            };
            MODES[..DRAWN].iter().zip(words).map(part).sum::<f64>() as f32
        };
        places.iter().map(at).collect()
    }
}
