//! Has the sequencer play the demo once, and afterwards puts back what the player had loaded and cued.

use crate::app::demo;
use crate::editor::{Editor, Operation, Reason};
use crate::param::{ClockSource, Midi};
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
    /// The song that was cued, which Play would play in place of the tracks, and the set list's step at the time.
    players_song: Option<(PathBuf, Option<usize>)>,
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
        let players_song = editor.cued_song().map(|song| (song.into(), step(editor)));
        editor.start_demo(performance)?;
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
                // A leader's position and tempo are those of its own music.
                editor.remote().set_quietly(0, Midi::Clock.into(), ClockSource::Internal as usize as f32);
                editor.press(TransportKey::Stop);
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
        let Some(Playback { players_song, started, .. }) = self.0.take() else { return };
        let ended = editor.apply(Operation::End(Reason::Demo));
        editor.report(ended);
        let clock = editor.get(0, Midi::Clock);
        editor.remote().set_quietly(0, Midi::Clock.into(), clock);
        // A song that has been cued since has stopped the tracks, and stays.
        if started.is_some() && editor.cued_song().is_none() {
            editor.press(TransportKey::Stop);
            let song = players_song.filter(|&(_, its_step)| its_step == step(editor));
            song.into_iter().for_each(|(song, _)| editor.cue_song(song));
        }
    }
}

fn step(editor: &Editor) -> Option<usize> {
    editor.set_list().map(|(_, step)| step)
}

impl Playback {
    /// The transport's keys, a song and a panic end it too.
    fn is_over(&self, transport: TransportView) -> bool {
        let place = transport.link.zip(transport.position.map(|position| position.pulses));
        transport.state != TransportState::Playing
            || transport.is_recording
            || place.is_none_or(|place| place >= self.end)
    }
}
