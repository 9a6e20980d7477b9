//! A plan as the kernel reads it: a header, and its lists one after another.

use super::{LINE, Plan};
use crate::engine::plan::{Line, PLAN_LINES, PlanHeader, Span};
use bytemuck::Pod;

impl Plan {
    /// Lays the plan out for the GPU in one run of lines, and returns its length.
    pub(in crate::engine) fn pack(&self, lines: &mut [Line; PLAN_LINES]) -> usize {
        let mut packer =
            Packer { bytes: bytemuck::cast_slice_mut(lines), line: size_of::<PlanHeader>().div_ceil(LINE) };
        let (free, driven) =
            self.bodies.split_at(self.bodies.partition_point(|body| !body.excitation.is_driven()));
        let header = PlanHeader {
            frames: self.frames as u32,
            rooms: packer.list(&self.rooms),
            sources: packer.list(&self.sources),
            crosses: packer.list(&self.crosses),
            voices: packer.list(&self.voices),
            free_bodies: packer.list(free),
            driven_bodies: packer.list(driven),
            records: packer.list(&self.records),
        };
        packer.bytes[..size_of::<PlanHeader>()].copy_from_slice(bytemuck::bytes_of(&header));
        packer.line
    }
}

struct Packer<'a> {
    bytes: &'a mut [u8],
    line: usize,
}

impl Packer<'_> {
    fn list(&mut self, items: &[impl Pod]) -> Span {
        let span = Span { line: self.line as u32, count: items.len() as u32 };
        self.bytes[self.line * LINE..][..size_of_val(items)].copy_from_slice(bytemuck::cast_slice(items));
        self.line += size_of_val(items).div_ceil(LINE);
        span
    }
}
