//! A table, and one cycle with its warps, for the screen: the staging's own steps at a lower resolution.

use super::plan::Shape;
use super::table::Table;
use crate::engine::picture::{Cycle, Waves};
use crate::param::Values;
use realfft::RealFftPlanner;

const POINTS: usize = 512;

pub struct TablePicture {
    pub table: Table,
    pub osc: usize,
}

impl Waves for TablePicture {
    fn frame(&self, position: f32, points: &mut [f32]) {
        self.table.wavetable.waveform(position, points);
    }

    fn layout(&self) -> Option<String> {
        Some(self.table.layout?.to_string())
    }

    fn cycle(&self, values: &Values) -> Cycle {
        let (shape, mut planner) = (Shape::of(values, self.osc), RealFftPlanner::new());
        let (inverse, forward) = (planner.plan_fft_inverse(POINTS), planner.plan_fft_forward(POINTS));
        let plain: Vec<_> =
            self.table.wavetable.spectrum(shape.position).iter().map(|harmonic| 0.5 * harmonic).collect();
        let mut bins = inverse.make_input_vec();
        let logarithms: Vec<f32> = (0..POINTS / 2).map(|h| (h.max(1) as f32).log2()).collect();
        shape.warps.spectrum(&plain, &logarithms, &mut bins[..POINTS / 2]);

        let (mut unbent, mut cycle) = (inverse.make_output_vec(), inverse.make_output_vec());
        inverse.process(&mut bins, &mut unbent).expect("both ends of the spectrum are zero");
        shape.warps.wave(&mut cycle, |phase| unbent[(phase >> (32 - POINTS.ilog2())) as usize]);
        forward.process(&mut cycle.clone(), &mut bins).expect("the buffers are the planner's own");
        Cycle {
            points: cycle,
            harmonics: bins[1..].iter().map(|bin| bin.norm() * 2.0 / POINTS as f32).collect(),
        }
    }
}
