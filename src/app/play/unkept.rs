//! Takes that are not in the library yet. One that the disk refuses stays in memory and is tried again.

use super::take::Take;
use crate::editor::{Storage, Task};
use crate::sound::Library;
use anyhow::{Error, Result};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

const RETRY: Duration = Duration::from_secs(5);

/// What has become of a take, with its name in the library.
pub enum Kept {
    AtOnce(String),
    /// Given once for each take.
    NotYet(Error),
    AtLast(String),
}

#[derive(Default)]
pub struct UnkeptTakes {
    /// Each with whether it has been refused. The first is written next.
    takes: VecDeque<(Arc<Take>, bool)>,
    writing: Option<Task<String>>,
    not_before: Duration,
}

impl UnkeptTakes {
    pub fn add(&mut self, take: Take) {
        self.takes.push_back((take.into(), false));
        self.not_before = Duration::ZERO;
    }

    /// `now` is the time since any start.
    pub fn poll(&mut self, storage: &mut Storage, now: Duration) -> Option<Kept> {
        if self.writing.is_none() && now >= self.not_before {
            let take = self.takes.front()?.0.clone();
            self.writing = Some(storage.run_beside(move |library| take.keep(library)));
        }
        let result = self.writing.as_mut()?.try_finish()?;
        self.writing = None;
        let (take, was_refused) = self.takes.pop_front()?;
        match result {
            Ok(name) => Some(if was_refused { Kept::AtLast(name) } else { Kept::AtOnce(name) }),
            Err(error) => {
                self.takes.push_back((take, true));
                let has_untried = self.takes.iter().any(|(_, was_refused)| !was_refused);
                self.not_before = if has_untried { now } else { now + RETRY };
                (!was_refused).then_some(Kept::NotYet(error))
            }
        }
    }

    /// A last try for each, at exit.
    pub fn finish(&mut self, library: &Library) -> Vec<Result<String>> {
        let written = self.writing.take().map(Task::wait).filter(Result::is_ok);
        let others = self.takes.drain(..).skip(usize::from(written.is_some()));
        written.into_iter().chain(others.map(|(take, _)| take.keep(library))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::sine;
    use crate::editor::Mode;
    use crate::sound::testing::Scratch;

    #[test]
    fn a_take_that_the_disk_refuses_is_reported_once_and_kept_when_the_disk_takes_it() {
        let (scratch, mut takes) = (Scratch::new(), UnkeptTakes::default());
        let mut storage = Storage::new(scratch.library(), Mode::Offline);
        let obstacle = scratch.write("data/recordings", "a file in the folder's place");
        takes.add(Take {
            samples: sine(300.0, 0.5, 9600),
            rate_hz: 48000,
            kind: crate::param::FileKind::Recording,
        });
        assert!(matches!(takes.poll(&mut storage, Duration::ZERO), Some(Kept::NotYet(_))));
        assert!(takes.poll(&mut storage, RETRY).is_none());
        std::fs::remove_file(obstacle).unwrap();
        assert!(
            matches!(takes.poll(&mut storage, 2 * RETRY), Some(Kept::AtLast(name)) if name == "take.wav")
        );
        assert!(
            takes.finish(storage.library()).is_empty() && scratch.names("data") == ["recordings/take.wav"]
        );
    }
}
