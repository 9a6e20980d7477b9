//! Serves what the screen asks of the machine. Whatever touches a stick or the disk is a [`Job`] on another thread, so
//! a slow or vanished stick holds up neither the knobs nor the screen.

use super::messages::MonitorCommand;
use super::panel_thread::PanelThread;
use super::take::Take;
use super::unkept::Kept;
use crate::app::doctor;
use crate::editor::{Editor, Task};
use crate::platform::system::Update;
use crate::sound::{Clash, Library, Restored};
use crate::ui::{ReportLine, Request};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub struct Job {
    title: &'static str,
    started: Instant,
    task: Task<Outcome>,
}

pub enum Outcome {
    Done(String),
    /// With the backup's folder. One that has failed may have changed the library too.
    Restored(Result<Restored>, PathBuf),
    UpdateFound {
        version: String,
    },
    UpdateInstalled,
    Findings(Vec<ReportLine>),
}

impl Job {
    /// The job's length is not known, so the bar fills ever more slowly and never ends.
    pub fn progress(&self) -> (String, f32) {
        let spent_s = self.started.elapsed().as_secs_f32();
        (self.title.into(), spent_s / (spent_s + 2.0))
    }
}

impl PanelThread {
    pub(super) fn serve_requests(&mut self) {
        for request in self.ui.take_requests() {
            self.serve(request).unwrap_or_else(|error| self.warn(format!("{error:#}")));
        }
        self.keep_takes();
        if let Some(result) = self.calibrating.as_mut().and_then(Task::try_finish) {
            self.calibrating = None;
            result.map(|line| self.ui.say(line)).unwrap_or_else(|error| self.warn(format!("{error:#}")));
        }
        if let Some((title, result)) =
            self.job.as_mut().and_then(|job| Some((job.title, job.task.try_finish()?)))
        {
            self.job = None;
            let concluded = result.and_then(|outcome| self.conclude(outcome));
            concluded.unwrap_or_else(|error| self.warn(format!("{title} failed: {error:#}")));
        }
    }

    fn keep_takes(&mut self) {
        match self.connections.recorder.finished().map(|take| take?.trimmed()) {
            Some(Ok(take)) => self.takes.add(Take { kind: self.ui.recording_kind(), ..take }),
            Some(Err(error)) => self.warn(format!("Recording failed: {error:#}")),
            None => {}
        }
        match self.takes.poll(self.editor.storage(), self.now) {
            Some(Kept::AtOnce(name)) => {
                self.ui.say(format!("Recorded {name}"));
                let played = self.ui.play_recording(&mut self.editor, &name);
                self.editor.report(played);
            }
            Some(Kept::AtLast(name)) => {
                self.ui.say(format!("The recording is in the library now, as {name}"))
            }
            Some(Kept::NotYet(error)) => self.warn(format!(
                "The recording waits in memory until the disk takes it, so do not switch off: {error:#}"
            )),
            None => {}
        }
    }

    pub(super) fn serve(&mut self, request: Request) -> Result<()> {
        let sticks = self.ui.status.sticks.clone();
        match request {
            Request::Backup(stick) => {
                let backup = move |library: &Library| Ok(written("Backed up to", &library.backup(&stick)?));
                self.editor.autosave_now();
                self.start("Backup", |editor| editor.storage().run_beside(backup))
            }
            Request::Restore { backup, overwrite } => {
                let clash = if overwrite { Clash::Replace } else { Clash::Keep };
                let restore =
                    move |library: &Library| Ok(Outcome::Restored(library.restore(&backup, clash), backup));
                self.editor.autosave_now();
                self.start("Restore", |editor| editor.storage().run_beside(restore))
            }
            Request::Export(stick) => {
                let sound =
                    self.editor.sound(self.ui.part()).context("This part has no sound to export")?.clone();
                let export = move |library: &Library| {
                    let file = library.export(&sound, &stick)?;
                    Ok(written("Exported to", file.parent().unwrap_or(&file)))
                };
                self.start("Export", |editor| editor.storage().run_beside(export))
            }
            Request::Update { confirmed } => self.spawn("Update", move || {
                let update = Update::find(&sticks)?;
                if confirmed {
                    return update.install().map(|()| Outcome::UpdateInstalled);
                }
                Ok(Outcome::UpdateFound { version: update.version().into() })
            }),
            Request::Doctor => {
                let (board, status) = (self.board.clone(), self.ui.status.clone());
                self.spawn("Doctor", move || Ok(Outcome::Findings(doctor::examine_playing(&board, &status))))
            }
            Request::Restart => self.restart(),
            Request::Demo => self.connections.demo.toggle(&mut self.editor).map(|line| self.ui.say(line)),
            Request::Record => {
                self.editor.library().folder().context("There is no data folder to keep a recording in")?;
                self.connections.recorder.toggle()
            }
            Request::BeginCalibration => {
                self.connections.front_panel.calibration.begin();
                self.ui.say("Turn each pot from end to end");
                Ok(())
            }
            Request::EndCalibration => {
                let calibration = self.connections.front_panel.calibration.clone();
                self.calibrating = Some(self.editor.storage().run(move |library| {
                    calibration.finish(
                        library.folder().context("There is no data folder to keep the calibration in")?,
                    )
                }));
                Ok(())
            }
        }
    }

    /// Only one job runs at a time.
    fn start(&mut self, title: &'static str, start: impl FnOnce(&mut Editor) -> Task<Outcome>) -> Result<()> {
        if let Some(job) = &self.job {
            bail!("{} has not finished yet", job.title);
        }
        self.job = Some(Job { title, started: Instant::now(), task: start(&mut self.editor) });
        Ok(())
    }

    /// Starts a job that has nothing to do with the library, on a thread of its own.
    pub(super) fn spawn(
        &mut self,
        title: &'static str,
        work: impl FnOnce() -> Result<Outcome> + Send + 'static,
    ) -> Result<()> {
        self.start(title, |_| Task::spawn("tutti-job", work))
    }

    fn conclude(&mut self, outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Done(line) => self.ui.say(line),
            Outcome::Restored(restored, backup) => {
                self.editor.rescan()?;
                self.show_restored(restored?, backup);
            }
            Outcome::UpdateFound { version } => {
                let question = format!("Install {version} over {}?", env!("CARGO_PKG_VERSION"));
                self.ui.ask(question, "Install", Request::Update { confirmed: true });
            }
            Outcome::UpdateInstalled => return self.restart(),
            Outcome::Findings(lines) => self.ui.report("Doctor", lines),
        }
        Ok(())
    }

    fn show_restored(&mut self, Restored { added, replaced, kept, problems }: Restored, backup: PathBuf) {
        self.ui.say(format!("Restored: {added} added, {replaced} replaced"));
        if !kept.is_empty() {
            // The report would hide this list, so it waits for the second pass.
            if !problems.is_empty() {
                self.warn(format!("Not restored: {}", problems.join("; ")));
            }
            self.ui.offer_replacing(kept, Request::Restore { backup, overwrite: true });
        } else if !problems.is_empty() {
            self.ui.report("Not restored", problems);
        }
    }

    fn restart(&mut self) -> Result<()> {
        self.ui.say("Restarting");
        self.connections
            .commands
            .send(MonitorCommand::Restart)
            .ok()
            .context("The instrument is ending already")
    }

    pub(super) fn load_calibration(&mut self) {
        let loaded = self
            .editor
            .library()
            .folder()
            .map_or(Ok(()), |folder| self.connections.front_panel.calibration.load(folder));
        self.editor.report(loaded);
    }
}

fn written(verb: &str, folder: &Path) -> Outcome {
    Outcome::Done(format!("{verb} {}", folder.file_name().unwrap_or_default().display()))
}
