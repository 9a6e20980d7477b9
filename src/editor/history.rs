//! Undo and redo, as whole documents, so that an edit, a load and a step through a set list are all taken back alike.

use super::document::Document;
use crate::param::Param;
use std::collections::VecDeque;
use std::time::Duration;

const DEPTH: usize = 100;
/// A gesture that pauses for this long has ended.
const PAUSE: Duration = Duration::from_millis(1500);

/// What a change is part of. Successive changes of one gesture are one step of undo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// A change that is always a step of its own.
    Single,
    Turn {
        part: usize,
        param: Param,
    },
    /// All MIDI controllers count as one, or two that move together would fill the history within a second.
    Controllers,
    /// Program changes and footswitches, for the same reason.
    Programs,
    /// Turning through the set lists. It has no time limit.
    ChooseSetList,
    /// All that the sequencer records at one go, with the knobs that are turned meanwhile. It has no time limit.
    Recording,
    /// Turning a track's length or its grid.
    TurnTrack,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Group {
    #[default]
    Closed,
    Empty,
    Recorded,
}

#[derive(Default)]
pub struct History {
    past: VecDeque<Document>,
    future: VecDeque<Document>,
    now: Duration,
    /// The gesture that made the newest step, and when it last changed anything.
    latest: Option<(Gesture, Duration)>,
    group: Group,
}

impl History {
    /// The time since any start, by which pauses are measured.
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// Records a change, given the document as it was before it.
    pub fn record(&mut self, before: Document, gesture: Gesture) {
        self.future.clear();
        match self.group {
            Group::Recorded => return,
            Group::Empty => self.group = Group::Recorded,
            Group::Closed => {}
        }
        if !self.is_continuing(gesture) {
            self.push(before);
        }
        self.latest = Some((gesture, self.now));
    }

    /// Records a change as a step of its own, even within a group.
    pub fn record_apart(&mut self, before: Document) {
        self.future.clear();
        self.end_gesture();
        self.push(before);
    }

    fn push(&mut self, step: Document) {
        // A load that failed has left a step with the same content.
        self.past.pop_back_if(|last| last.has_same_content(&step));
        self.past.push_back(step);
        self.past.drain(..self.past.len().saturating_sub(DEPTH));
    }

    fn is_continuing(&self, gesture: Gesture) -> bool {
        self.latest.is_some_and(|(latest, at)| match gesture {
            Gesture::Single => false,
            Gesture::ChooseSetList | Gesture::Recording => latest == gesture,
            _ => latest == gesture && self.now < at + PAUSE,
        })
    }

    /// The document from before a gesture began, while that gesture is going on.
    pub fn before(&self, gesture: Gesture) -> Option<&Document> {
        self.past.back().filter(|_| self.is_continuing(gesture))
    }

    /// Makes the next change a new step.
    pub fn end_gesture(&mut self) {
        self.latest = None;
    }

    /// Until [`Self::end_group`], later changes join the step of the first.
    pub fn begin_group(&mut self) {
        self.group = Group::Empty;
    }

    pub fn end_group(&mut self) {
        self.group = Group::Closed;
    }

    pub fn can_undo(&self, present: &Document) -> bool {
        self.past().any(|step| !step.has_same_content(present))
    }

    pub fn can_redo(&self, present: &Document) -> bool {
        self.future.iter().any(|step| !step.has_same_content(present))
    }

    /// The document to go back to, if there is one. `present` becomes the next redo.
    pub fn undo(&mut self, present: &Document) -> Option<Document> {
        self.end_gesture();
        travel(&mut self.past, &mut self.future, present)
    }

    pub fn redo(&mut self, present: &Document) -> Option<Document> {
        self.end_gesture();
        travel(&mut self.future, &mut self.past, present)
    }

    /// Changes every step, past and future.
    pub fn amend(&mut self, change: impl Fn(&mut Document)) {
        self.past.iter_mut().chain(&mut self.future).for_each(change);
    }

    /// Newest first.
    pub fn past(&self) -> impl Iterator<Item = &Document> {
        self.past.iter().rev()
    }
}

/// Skips steps that would change nothing, such as the one before a load that failed.
fn travel(
    from: &mut VecDeque<Document>,
    to: &mut VecDeque<Document>,
    present: &Document,
) -> Option<Document> {
    let wanted = std::iter::from_fn(|| from.pop_back()).find(|step| !step.has_same_content(present))?;
    to.push_back(present.clone());
    Some(wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(number: usize) -> Document {
        let mut document = Document::default();
        document.performance.name = number.to_string();
        document
    }

    /// The versions that undo leads through from `present`.
    fn undone(history: &mut History, present: usize) -> Vec<usize> {
        let steps = std::iter::successors(Some(version(present)), |present| history.undo(present));
        steps.skip(1).map(|step| step.performance.name.parse().unwrap()).collect()
    }

    #[test]
    fn a_gesture_is_one_step_until_it_pauses_or_another_comes_between() {
        let mut history = History::default();
        let (knobs, programs) = (Gesture::Controllers, Gesture::Programs);
        let changes =
            [(0, knobs), (1000, knobs), (2000, knobs), (3600, knobs), (3700, programs), (3800, knobs)];
        for (number, (at_ms, gesture)) in changes.into_iter().enumerate() {
            history.set_time(Duration::from_millis(at_ms));
            history.record(version(number), gesture);
        }
        assert_eq!(undone(&mut history, 6), [5, 4, 3, 0]);
    }

    #[test]
    fn a_group_is_one_step_and_a_new_change_ends_redo() {
        let mut history = History::default();
        history.begin_group();
        (0..3).for_each(|number| history.record(version(number), Gesture::Single));
        history.end_group();
        history.record(version(3), Gesture::Single);
        assert_eq!(undone(&mut history, 4), [3, 0]);
        assert_eq!(history.redo(&version(0)), Some(version(3)));
        history.record(version(3), Gesture::Single);
        assert!(!history.can_redo(&version(4)));
    }

    #[test]
    fn only_the_newest_hundred_steps_are_kept() {
        let mut history = History::default();
        (0..150).for_each(|number| history.record(version(number), Gesture::Single));
        assert_eq!(undone(&mut history, 150), Vec::from_iter((50..150).rev()));
    }
}
