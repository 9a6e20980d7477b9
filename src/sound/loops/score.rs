//! The patterns as they are heard, quantised and swung, for the audio thread to play.

use super::{Loops, STEP_PULSES, Track, TrackAction, TrackEvent};
use crate::midi::cc;
use crate::param::{PATTERNS, Sequencer, Values};
use std::sync::Arc;

/// A clone is cheap.
#[derive(Clone, Default)]
pub struct Score {
    /// By pattern.
    pub lanes: [Vec<Lane>; PATTERNS],
    pub pattern_pulses: [i64; PATTERNS],
    pub chain: Vec<usize>,
    swing: f32,
}

/// One track.
#[derive(Clone)]
pub struct Lane {
    pub part: usize,
    pub pulses: i64,
    /// In order, and all before the end.
    pub events: Arc<[TrackEvent]>,
    /// Whether it moves a pedal or a wheel.
    pub has_controllers: bool,
    source: Arc<Track>,
}

impl Score {
    /// `values` are the performance's. The tracks that have not changed since an `earlier` score are taken from that.
    pub fn new(loops: &Loops, values: &Values, earlier: &Self) -> Self {
        let (swing, beats) = (values[Sequencer::Swing], values[Sequencer::Beats] as u32);
        let mut lanes: [Vec<Lane>; PATTERNS] = Default::default();
        for (id, track) in &loops.tracks {
            let is_unchanged = |lane: &&Lane| {
                lane.part == id.part && Arc::ptr_eq(&lane.source, track) && earlier.swing == swing
            };
            let unchanged = earlier.lanes[id.pattern].iter().find(is_unchanged).cloned();
            lanes[id.pattern].push(unchanged.unwrap_or_else(|| Lane::new(id.part, track, swing)));
        }
        let pattern_pulses =
            std::array::from_fn(|pattern| (loops.pattern_steps(pattern, beats) * STEP_PULSES).into());
        Self { lanes, pattern_pulses, chain: loops.chain.clone(), swing }
    }

    /// Whether the two would play alike, if the later was made from the earlier.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|score| score.lanes.iter().flatten().map(|lane| Arc::as_ptr(&lane.events)));
        (self.pattern_pulses, &self.chain) == (other.pattern_pulses, &other.chain) && own.eq(others)
    }
}

impl Lane {
    fn new(part: usize, track: &Arc<Track>, swing: f32) -> Self {
        let events: Arc<[_]> = track.as_heard(swing).into();
        let is_controller = |event: &TrackEvent| {
            matches!(
                event.action,
                TrackAction::Control { .. } | TrackAction::Bend(_) | TrackAction::Pressure(_)
            )
        };
        Self {
            part,
            pulses: track.pulses().into(),
            has_controllers: events.iter().any(is_controller),
            events,
            source: track.clone(),
        }
    }
}

impl Track {
    /// Notes are moved, and keep their lengths. A note's own expression moves with it.
    pub fn as_heard(&self, swing: f32) -> Vec<TrackEvent> {
        let (length, mut shifts) = (self.pulses(), [0; 128]);
        let mut events: Vec<_> = self.events.iter().copied().filter(|event| event.at < length).collect();
        for event in &mut events {
            if let TrackAction::Note { key, .. } = event.action {
                let at =
                    swung(if self.grid.is_some() { self.nearest_line(event.at) } else { event.at }, swing);
                shifts[usize::from(key)] = at + length - event.at;
            }
            if let TrackAction::Note { key, .. } | TrackAction::Expression { key, .. } = event.action {
                event.at = (event.at + shifts[usize::from(key)]) % length;
            }
        }
        events.sort_by_key(|event| event.at);
        events.extend(self.releases_cut_off().map(|action| TrackEvent { at: length - 1, action }));
        events
    }

    /// What lets go of each pedal or bend that shortening the track has left held.
    fn releases_cut_off(&self) -> impl Iterator<Item = TrackAction> {
        let (heard, cut) =
            self.events.split_at(self.events.partition_point(|event| event.at < self.pulses()));
        let [sustain, sostenuto] =
            [cc::SUSTAIN, cc::SOSTENUTO].map(|number| TrackAction::Control { number, value: 0 });
        [sustain, sostenuto, TrackAction::Bend(0)].into_iter().filter(move |&release| {
            let last = heard.iter().rfind(|event| event.action.moves_the_same_as(release));
            last.is_some_and(|last| last.action != release) && cut.iter().any(|event| event.action == release)
        })
    }
}

/// Stretches the first sixteenth of each pair, and squeezes the second.
fn swung(at: u32, swing: f32) -> u32 {
    let from_beat = (at % (2 * STEP_PULSES)).min(2 * STEP_PULSES - at % (2 * STEP_PULSES));
    at + (0.5 * swing * from_beat as f32).round() as u32
}
