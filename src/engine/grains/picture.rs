//! A cloud for the screen: some grains, drawn by the same chance as a note's are.

use super::cloud::Cloud;
use super::load::Material;
use crate::engine::Surroundings;
use crate::engine::picture::{GrainMark, Root, Waveform};
use crate::engine::source::Gesture;
use crate::param::{Osc, Values, Zones};

const WINDOWS_SHOWN: u32 = 24;

pub struct CloudPicture {
    pub osc: usize,
    pub material: Material,
}

impl CloudPicture {
    fn cloud(&self, values: &Values, tempo_bpm: f32) -> Cloud {
        Cloud::of(values, self.osc, &Gesture { tempo_bpm, ..Gesture::PLAIN }, &Surroundings::default())
    }
}

impl Waveform for CloudPicture {
    fn outline(&self) -> Vec<[f32; 2]> {
        match &self.material {
            Material::Recording(recording) => recording.overview.outline.clone(),
            Material::Live(recorder) => recorder.peaks().map(|peak| [-peak, peak]).collect(),
        }
    }

    fn seconds(&self) -> f32 {
        self.material.seconds() as f32
    }

    fn root(&self, values: &Values) -> Option<Root> {
        let Material::Recording(recording) = &self.material else { return None };
        Some(recording.overview.roots.shown(values.choice(Zones::Root.of(self.osc))))
    }

    fn grains(
        &self,
        values: &Values,
        playhead: Option<f32>,
        (age_s, tempo_bpm): (f32, f32),
        most: usize,
    ) -> Vec<GrainMark> {
        let (cloud, position, is_live) = (
            self.cloud(values, tempo_bpm),
            values[Osc::Position.of(self.osc)],
            matches!(self.material, Material::Live(_)),
        );
        let playhead = playhead.unwrap_or(if is_live { 1.0 - position } else { position });
        // Of a dense cloud, the same few are followed from one frame of the screen to the next.
        let apart_s = cloud.density_hz.recip().max(cloud.size_s / most as f32);
        let newest = ((age_s + cloud.size_s) / apart_s) as u32;
        let mark = |number: u32| {
            let (draw, progress) =
                (cloud.draw(0, number), (age_s + cloud.size_s - number as f32 * apart_s) / cloud.size_s);
            let (place, length) = (
                playhead + draw.offset_s / self.seconds(),
                cloud.size_s * (draw.semitones / 12.0).exp2() / self.seconds(),
            );
            let start =
                if is_live { 1.0 - (1.0 - place).abs().fract() - length } else { place.rem_euclid(1.0) };
            let reach = cloud.reach_semitones();
            GrainMark {
                span: if draw.is_reversed { [start + length, start] } else { [start, start + length] },
                progress,
                gain: cloud.window.at(progress),
                height: if reach > 0.0 { draw.semitones / reach } else { -draw.pan },
            }
        };
        (0..=newest).rev().map(mark).take_while(|mark| mark.progress <= 1.0).take(most).collect()
    }

    fn windows(&self, values: &Values, tempo_bpm: f32, points: usize) -> (Vec<Vec<f32>>, f32) {
        let cloud = self.cloud(values, tempo_bpm);
        let seconds = (2.0 * cloud.size_s).max(cloud.size_s + 3.0 / cloud.density_hz);
        let apart_s = cloud.density_hz.recip().max(cloud.size_s / WINDOWS_SHOWN as f32);
        let onsets = (0..WINDOWS_SHOWN).scan(0.0, |at_s, number| {
            Some(std::mem::replace(at_s, *at_s + apart_s * cloud.interval(0, number)))
        });
        let window = |onset_s: f32| {
            (0..points)
                .map(|point| {
                    cloud.window.at((seconds * point as f32 / (points - 1) as f32 - onset_s) / cloud.size_s)
                })
                .collect()
        };
        (onsets.take_while(|&onset_s| onset_s < seconds).map(window).collect(), seconds)
    }
}
