//! What a spectral oscillator plays: an analysed recording, or the live input.

use super::analysis::{Analysis, OCTAVES, Summary};
use super::plan::{FRAME_HEADER, FrameReader, LIVE_SLOTS, MIDDLE_PITCH};
use super::{Frame, Listener};
use crate::engine::recording_file::Roots;
use crate::engine::{Asset, Assets, Plan};
use anyhow::Result;
use std::sync::Arc;

/// Cloning and dropping one is safe on the audio thread.
#[derive(Clone)]
pub struct Recording {
    pub summary: Summary,
    frames: Arc<Asset>,
    pub(super) roots: Roots,
    /// The ends of the file's own loop, as shares, and whether it turns round at them.
    pub(super) looped: Option<([f64; 2], bool)>,
    pub(super) is_heard: bool,
}

impl Recording {
    pub fn new(analysis: Analysis, assets: &Assets) -> Result<Self> {
        Ok(Self {
            summary: analysis.summary,
            frames: assets.add(analysis.frames)?,
            roots: Roots::default(),
            looped: None,
            is_heard: true,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.frames.words())
    }

    pub(super) fn words(&self) -> &[f32] {
        self.frames.words()
    }

    /// All but where the frames are.
    pub(super) fn reader(&self, position: f32, spread: f32, blur_s: f32) -> FrameReader {
        let last = (self.summary.frames - 1) as f32;
        FrameReader {
            last_frame: self.summary.frames - 1,
            words: self.summary.frame_words() as u32,
            at: position.clamp(0.0, 1.0) * last,
            spread: spread * last,
            blur: (blur_s / self.summary.hop_s).min(last / 2.0),
            ..FrameReader::default()
        }
    }

    /// The frame nearest to a share of the way through.
    pub fn frame_at(&self, position: f32) -> Frame<'_> {
        let (words, last) = (self.summary.frame_words(), (self.summary.frames - 1) as f32);
        Frame(&self.frames.words()[(position.clamp(0.0, 1.0) * last).round() as usize * words..][..words])
    }
}

#[derive(Clone)]
pub enum Material {
    Recording(Recording),
    Live(Arc<Listener>),
}

impl Material {
    pub(super) fn listener(&self) -> Option<&Listener> {
        if let Self::Live(listener) = self { Some(listener) } else { None }
    }

    pub(super) fn recording(&self) -> Option<&Recording> {
        if let Self::Recording(recording) = self { Some(recording) } else { None }
    }

    pub(super) fn summary(&self) -> &Summary {
        // Nothing is known of the input beforehand, so it is taken for a voice.
        const LIVE: Summary = Summary {
            frames: 1,
            slots: LIVE_SLOTS as u32,
            hop_s: 0.0,
            root: MIDDLE_PITCH,
            powers: {
                let mut powers = [0.0; OCTAVES];
                (powers[0], powers[1], powers[2], powers[3], powers[4]) = (0.6, 0.25, 0.1, 0.04, 0.01);
                powers
            },
        };
        match self {
            Self::Recording(recording) => &recording.summary,
            Self::Live(_) => &LIVE,
        }
    }

    /// About how many partials sound at a position.
    pub(super) fn partials_at(&self, position: f32) -> f32 {
        match self {
            Self::Recording(recording) => recording.frame_at(position).count(),
            Self::Live(_) => LIVE_SLOTS as f32 / 3.0,
        }
    }

    /// `position` and `spread` are shares of the whole.
    pub(super) fn reader(&self, position: f32, spread: f32, blur_s: f32, plan: &mut Plan) -> FrameReader {
        match self {
            Self::Recording(own) => {
                FrameReader { recording: plan.refer(&own.frames), ..own.reader(position, spread, blur_s) }
            }
            Self::Live(listener) => FrameReader {
                live: listener.newest(plan),
                is_live: 1,
                words: (FRAME_HEADER + 2 * LIVE_SLOTS) as u32,
                ..FrameReader::default()
            },
        }
    }
}
