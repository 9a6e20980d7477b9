//! Has the sequencer play the demo once, and afterwards puts back what the player had loaded and cued.

use crate::app::demo;
use crate::editor::{Editor, Operation, Reason};
use crate::sound::Performance;
use crate::sound::loops::PULSES_A_BEAT;
use crate::synth::{TransportKey, TransportState, TransportView};
use anyhow::Result;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// After this long, a snapshot is of the demo's tracks and not of what played before them.
const SNAPSHOT_LAG: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Demo(Option<Playback>);

struct Playback {
    /// The chain's last link, and a pulse of it that leaves time to stop before the chain begins again.
    end: (usize, i64),
    /// Play would play this in place of the tracks, so it waits.
    players_song: Option<PathBuf>,
    /// Once its sounds have loaded.
    started: Option<Instant>,
}

impl Demo {
    pub fn is_playing(&self) -> bool {
        self.0.is_some()
    }

    /// Returns a line for the screen.
    pub fn toggle(&mut self, editor: &mut Editor) -> Result<&'static str> {
        if self.is_playing() {
            self.stop(editor);
            return Ok("Demo stopped");
        }
        self.start(demo::performance()?, editor)?;
        Ok("Playing the demo")
    }

    /// The performance must have a chain.
    pub fn start(&mut self, performance: Performance, editor: &mut Editor) -> Result<()> {
        let (link, pulses) = demo::link_pulses(&performance).enumerate().last().unwrap_or_default();
        let players_song = editor.cued_song().map(PathBuf::from);
        editor.start_demo(performance)?;
        editor.press(TransportKey::Stop);
        let end = (link, i64::from(pulses) - i64::from(PULSES_A_BEAT));
        self.0 = Some(Playback { end, players_song, started: None });
        Ok(())
    }

    pub fn poll(&mut self, editor: &mut Editor) {
        let Some(playback) = &mut self.0 else { return };
        // A sound that the player has chosen meanwhile ends the demo, and stays.
        if !editor.is_set_aside_for(Reason::Demo) {
            return self.stop(editor);
        }
        match playback.started {
            None if !editor.is_loading() => {
                editor.play_tracks();
                playback.started = Some(Instant::now());
            }
            Some(at)
                if at.elapsed() > SNAPSHOT_LAG && playback.is_over(editor.remote().snapshot().transport) =>
            {
                self.stop(editor)
            }
            _ => {}
        }
    }

    fn stop(&mut self, editor: &mut Editor) {
        let Some(Playback { players_song, .. }) = self.0.take() else { return };
        editor.press(TransportKey::Stop);
        let is_interrupted = !editor.is_set_aside_for(Reason::Demo);
        let ended = editor.apply(Operation::End(Reason::Demo));
        editor.report(ended);
        // A step of the set list has cued its own.
        if !(is_interrupted && editor.set_list().is_some()) {
            players_song.into_iter().for_each(|song| editor.cue_song(song));
        }
    }
}

impl Playback {
    /// The transport's keys and a panic end it too.
    fn is_over(&self, transport: TransportView) -> bool {
        let place = transport.link.zip(transport.position.map(|position| position.pulses));
        transport.state != TransportState::Playing || transport.is_recording || place >= Some(self.end)
    }
}
