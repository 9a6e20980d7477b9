//! The panel as a player works it, through the real editor and synth.

mod browsing;
mod chapters;
mod editing;
mod history;
mod instrument;
mod library;
mod model;
mod pages;
mod ports;
mod recorders;
mod sequencer;
mod slips;
mod slow_disk;
mod steps;
mod system;
mod upkeep;

use super::controls::Controls;
use super::script::{self, Action, ScriptRunner};
use super::state::View;
use super::{FrameBuffer, Request};
use crate::editor::{Editor, Mode};
use crate::engine::Materials;
use crate::engine::{Assets, CpuBackend};
use crate::param::Param;
use crate::rt::Priority;
use crate::sound::Library;
use crate::synth::Synth;
use crate::synth::testing::TIMING;
use std::path::Path;
use tempfile::TempDir;

struct Player {
    runner: ScriptRunner,
    data: TempDir,
}

/// A script with `;` between its lines, in which `shift B` and `arp B` are presses with that button held.
fn actions(script: &str) -> Vec<Action> {
    let lines = script.split(';').map(|line| match line.trim().split_once(' ') {
        Some((held @ ("shift" | "arp"), button)) => format!("hold {held}\npress {button}\nrelease {held}\n"),
        _ => format!("{line}\n"),
    });
    script::parse(&lines.collect::<String>()).unwrap()
}

fn switch_on(data: &Path, mode: Mode) -> ScriptRunner {
    switch_on_with(Library::open(Some(data.into())), mode)
}

fn switch_on_with(library: Library, mode: Mode) -> ScriptRunner {
    let backend = Box::new(CpuBackend::new(1, Priority::Normal).unwrap());
    let (synth, remote) =
        Synth::new(TIMING, Default::default(), 1, backend, Materials::new(Assets::default()));
    ScriptRunner::new(synth, Editor::new(remote, library, mode))
}

impl Player {
    /// At the home page, with `init` and an empty library.
    fn new() -> Self {
        let data = tempfile::tempdir().unwrap();
        Self { runner: switch_on(data.path(), Mode::Offline), data }
    }

    fn does(&mut self, script: &str) -> &mut Self {
        actions(script).iter().for_each(|action| self.runner.perform(action).unwrap());
        self
    }

    /// Goes to the first page whose title begins so.
    fn opens(&mut self, title: &str) -> &mut Self {
        self.does("press home");
        let visit =
            script::tour(&self.runner).into_iter().find(|visit| visit.title.starts_with(title)).expect(title);
        visit.way.iter().for_each(|action| self.runner.perform(action).unwrap());
        self
    }

    fn view(&self) -> View<'_> {
        let ScriptRunner { ui, editor, .. } = &self.runner;
        View { state: &ui.state, editor, status: &ui.status }
    }

    fn value(&self, id: &str) -> String {
        let param = Param::named(id).unwrap();
        self.view().patch(param).typed(param)
    }

    fn name(&self) -> &str {
        &self.view().sound().unwrap().name
    }

    fn is_edited(&self) -> bool {
        self.runner.editor.is_edited(self.view().state.part)
    }

    fn title(&self) -> String {
        self.runner.ui.open.place.title()
    }

    fn controls(&self) -> Controls {
        self.runner.ui.controls(self.view())
    }

    fn question(&self) -> &str {
        self.view().state.question.as_ref().map_or("", |question| &question.text)
    }

    /// Presses the key that has this label.
    #[track_caller]
    fn presses(&mut self, label: &str) -> &mut Self {
        let keys = self.controls().keys;
        let encoder = keys.iter().position(|key| key.as_ref().is_some_and(|key| key.label == label));
        self.does(&format!("press enc{}", encoder.expect(label) + 1))
    }

    fn message(&self) -> &str {
        self.view().state.message.as_ref().map_or("", |message| &message.text)
    }

    fn requests(&mut self) -> Vec<Request> {
        self.runner.ui.take_requests()
    }

    fn frame(&self) -> FrameBuffer {
        let mut frame = FrameBuffer::default();
        self.runner.draw(&mut frame);
        frame
    }
}
