//! The plate on the CPU. Each pass is one loop over the whole grid, rim and all, which compiles to AVX2 or NEON.

use super::plan::{Plate, PlateEdge, STUDIO_COLUMNS, STUDIO_ROWS};
use crate::engine::body::fade_if_runaway;
use crate::engine::swarm::Avx2OrNeon;
use std::ops::Range;

/// The largest grid with its rim.
const CELLS: usize = (STUDIO_COLUMNS as usize + 2) * (STUDIO_ROWS as usize + 3);
const FIELDS: usize = 9;

pub struct Renderer {
    scratch: Vec<f32>,
}

impl Renderer {
    pub fn new() -> Self {
        Self { scratch: vec![0.0; FIELDS * CELLS] }
    }

    pub fn render(&mut self, plate: &Plate, state: &mut [f32], force: &[f32], out: &mut [[f32; 2]]) {
        let mut fields = Fields::new(plate, &mut self.scratch);
        let out = &mut out[..force.len()];
        fields.load(state);
        match Avx2OrNeon::detect() {
            Some(simd) => simd.enable(
                #[inline(always)]
                || fields.play(force, out),
            ),
            None => fields.play(force, out),
        }
        if fade_if_runaway(out) { fields.store(state) } else { state.fill(0.0) }
    }
}

/// The grid row by row, with a rim one cell wide.
struct Fields<'a> {
    plate: &'a Plate,
    edge: PlateEdge,
    pitch: usize,
    /// From the first point to the last, rounded up to whole vectors.
    span: Range<usize>,
    u: &'a mut [f32],
    v: &'a mut [f32],
    /// The first pass's result. Only a free plate needs the second.
    moments: [&'a mut [f32]; 2],
    /// 1 at a point and 0 in the rim.
    inside: &'a mut [f32],
    /// 0 on a free edge across x, and across y; otherwise 1.
    bends: [&'a mut [f32]; 2],
    /// What the clamps add to the stencil's middle.
    clamps: &'a mut [f32],
    /// How a force at the contact would move a free plate as a whole. Its cords take that up.
    rigid: &'a mut [f32],
}

impl<'a> Fields<'a> {
    fn new(plate: &'a Plate, scratch: &'a mut [f32]) -> Self {
        let (columns, rows) = (plate.columns as usize, plate.rows as usize);
        let pitch = columns + 2;
        let span = pitch + 1..pitch + 1 + (rows * pitch).next_multiple_of(8);
        let cells = span.end + pitch;
        scratch[..FIELDS * cells].fill(0.0);
        let mut fields = scratch.chunks_exact_mut(cells);
        let [u, v, p, q, inside, bend_x, bend_y, clamps, rigid] =
            [(); FIELDS].map(|()| fields.next().expect("the scratch holds them"));
        let edge = bytemuck::checked::cast(plate.edge);
        let tilt = |at: usize, contact: f32, points: usize| {
            let middle = (points - 1) as f32 / 2.0;
            12.0 * (at as f32 - middle) * (contact - middle) / (points * points - 1) as f32
        };
        for row in 0..rows {
            let first = (row + 1) * pitch + 1;
            inside[first..][..columns].fill(1.0);
            for (column, i) in (first..first + columns).enumerate().filter(|_| edge != PlateEdge::Supported) {
                bend_x[i] = f32::from(column > 0 && column < columns - 1);
                bend_y[i] = f32::from(row > 0 && row < rows - 1);
                clamps[i] = 2.0 * (1.0 - bend_x[i] + plate.aspect * plate.aspect * (1.0 - bend_y[i]));
                rigid[i] =
                    (1.0 + tilt(column, plate.contact[0], columns) + tilt(row, plate.contact[1], rows))
                        / (columns * rows) as f32;
            }
        }
        Self {
            plate,
            edge,
            pitch,
            span,
            u,
            v,
            moments: [p, q],
            inside,
            bends: [bend_x, bend_y],
            clamps,
            rigid,
        }
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + 1) * self.pitch + column + 1
    }

    fn load(&mut self, state: &[f32]) {
        let (columns, rows) = (self.plate.columns as usize, self.plate.rows as usize);
        for row in (0..rows).filter(|_| self.plate.carry > 0.0) {
            let first = self.index(0, row);
            self.u[first..][..columns].copy_from_slice(&state[row * columns..][..columns]);
            let changes = &state[(rows + row) * columns..][..columns];
            self.v[first..].iter_mut().zip(changes).for_each(|(v, change)| *v = change * self.plate.carry);
        }
    }

    fn store(&self, state: &mut [f32]) {
        let (columns, rows) = (self.plate.columns as usize, self.plate.rows as usize);
        for (i, kept) in state.chunks_exact_mut(columns).take(2 * rows).enumerate() {
            kept.copy_from_slice(
                &(if i < rows { &self.u } else { &self.v })[self.index(0, i % rows)..][..columns],
            );
        }
    }

    #[inline(always)]
    fn play(&mut self, force: &[f32], out: &mut [[f32; 2]]) {
        let plate = self.plate;
        let touched = plate.touched().map(|(column, row, share)| (self.index(column, row), share));
        let mut before = plate.taps(|column, row| self.u[self.index(column, row)]);
        let mut rubbed = 0.0;
        for (n, (&force, frame)) in force.iter().zip(out).enumerate() {
            let bending = plate.bending + n as f32 * plate.bending_slope;
            for _ in 0..plate.substeps {
                if self.edge == PlateEdge::Free {
                    self.bend_free(bending);
                    self.take_up(force + rubbed);
                } else {
                    self.bend_held(bending, plate.tension + n as f32 * plate.tension_slope);
                }
                self.advance();
                touched.iter().for_each(|&(i, share)| self.push(i, share * force));
                if plate.bow.grip > 0.0 {
                    rubbed = plate.bow.friction(self.v[touched[0].0]);
                    self.push(touched[0].0, rubbed);
                }
            }
            let after = plate.taps(|column, row| self.u[self.index(column, row)]);
            *frame = plate.heard(n, &std::mem::replace(&mut before, after), &after);
        }
        if self.edge == PlateEdge::Free {
            self.take_up(rubbed);
        }
    }

    #[inline(always)]
    fn push(&mut self, i: usize, change: f32) {
        self.v[i] += change;
        self.u[i] += change;
    }

    #[inline(always)]
    fn bend_held(&mut self, bending: f32, tension: f32) {
        let (span, Plate { aspect, viscosity, .. }) = (self.span.clone(), *self.plate);
        let ([left, u, right], [above, _, below]) =
            (around(self.u, &span, 1), around(self.u, &span, self.pitch));
        let (v, inside, moment) =
            (&mut self.v[span.clone()], &self.inside[span.clone()], &mut self.moments[0][span.clone()]);
        for i in 0..u.len() {
            let curvature = second(above[i], u[i], below[i]).mul_add(aspect, second(left[i], u[i], right[i]));
            moment[i] = inside[i] * curvature.mul_add(-bending, tension.mul_add(u[i], viscosity * v[i]));
        }
        if self.edge == PlateEdge::Clamped {
            v.iter_mut()
                .zip(u)
                .zip(&self.clamps[span])
                .for_each(|((v, u), clamp)| *v = (clamp * u).mul_add(-bending, *v));
        }
    }

    #[inline(always)]
    fn bend_free(&mut self, bending: f32) {
        let (span, Plate { aspect, viscosity, poisson, .. }) = (self.span.clone(), *self.plate);
        repeat_edges(self.u, self.plate);
        let ([left, u, right], [above, _, below]) =
            (around(self.u, &span, 1), around(self.u, &span, self.pitch));
        let (v, [a, b]) =
            (&self.v[span.clone()], [&self.bends[0][span.clone()], &self.bends[1][span.clone()]]);
        let [p, q] = &mut self.moments;
        let (inner_p, inner_q) = (&mut p[span.clone()], &mut q[span]);
        for i in 0..u.len() {
            let (x, y) = (second(left[i], u[i], right[i]), aspect * second(above[i], u[i], below[i]));
            let (across, drag) = (poisson.mul_add(a[i] * b[i], 1.0 - poisson), viscosity * v[i]);
            inner_p[i] = across.mul_add(y, a[i] * x).mul_add(-bending, drag);
            inner_q[i] = across.mul_add(x, b[i] * y).mul_add(-bending, drag);
        }
        repeat_edges(p, self.plate);
        repeat_edges(q, self.plate);
    }

    #[inline(always)]
    fn take_up(&mut self, force: f32) {
        if force != 0.0 {
            self.v.iter_mut().zip(&*self.rigid).for_each(|(v, rigid)| *v = rigid.mul_add(-force, *v));
        }
    }

    #[inline(always)]
    fn advance(&mut self) {
        let (span, Plate { aspect, loss, .. }) = (self.span.clone(), *self.plate);
        let [left, p, right] = around(self.moments[0], &span, 1);
        let [above, q, below] =
            around(self.moments[usize::from(self.edge == PlateEdge::Free)], &span, self.pitch);
        let (u, v, inside) = (&mut self.u[span.clone()], &mut self.v[span.clone()], &self.inside[span]);
        for i in 0..u.len() {
            let pull = second(above[i], q[i], below[i]).mul_add(aspect, second(left[i], p[i], right[i]));
            v[i] = inside[i].mul_add(loss.mul_add(-v[i], pull), v[i]);
            u[i] += v[i];
        }
    }
}

/// A span of a field, and the same span a stride before and after.
#[inline(always)]
fn around<'a>(field: &'a [f32], span: &Range<usize>, stride: usize) -> [&'a [f32]; 3] {
    let from = |first: usize| &field[first..][..span.end - span.start];
    [from(span.start - stride), from(span.start), from(span.start + stride)]
}

#[inline(always)]
fn second(before: f32, at: f32, after: f32) -> f32 {
    at.mul_add(-2.0, before + after)
}

/// Copies each edge into the rim beside it.
#[inline(always)]
fn repeat_edges(field: &mut [f32], plate: &Plate) {
    let (pitch, rows) = (plate.columns as usize + 2, plate.rows as usize);
    field.copy_within(pitch..2 * pitch, 0);
    field.copy_within(rows * pitch..(rows + 1) * pitch, (rows + 1) * pitch);
    for row in field[pitch..].chunks_exact_mut(pitch).take(rows) {
        (row[0], row[pitch - 1]) = (row[1], row[pitch - 2]);
    }
}
