//! The MIDI files in the library and on the sticks, among them the ideas that have been kept.

use super::Screen;
use super::files::FileList;
use super::set_list;
use crate::editor::{EditorEvent, clock_time};
use crate::param::FileKind;
use crate::ui::controls::{Controls, SoftKey};
use crate::ui::paint::Canvas;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Result, ensure};

pub struct Songs(FileList);

impl Songs {
    pub fn new() -> Self {
        Self(FileList::new(FileKind::Song))
    }

    fn is_cued(&self, view: View) -> bool {
        self.0.chosen().is_some_and(|song| view.editor.cued_song() == Some(&song.path))
    }
}

impl Screen for Songs {
    fn controls(&self, view: View) -> Controls {
        let ([delete, copy], song) = (self.0.keys(view), self.0.chosen());
        let play = SoftKey::new(if self.is_cued(view) { "Eject" } else { "Play" })
            .lit(self.is_cued(view))
            .available(song.is_some());
        let add = SoftKey::new("Add step")
            .available(view.editor.set_list().is_some() && song.is_some_and(|song| !song.is_on_stick));
        Controls {
            columns: [Some(self.0.column("Song")), None, None, None],
            keys: [play, add, delete, copy].map(Some),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let progress = view
            .state
            .live
            .transport
            .song_s
            .map(|times| times.map(|seconds| clock_time(seconds as u64)).join(" / "));
        let empty = ["No songs yet", "Arp + encoder 4 keeps what you played"];
        self.0.draw(canvas, empty, |path| progress.clone().filter(|_| view.editor.cued_song() == Some(path)));
    }

    fn turn(&mut self, encoder: usize, turn: Turn, _: &mut UiContext) -> Result<()> {
        if encoder == 0 {
            self.0.turn(turn);
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let Some(song) = self.0.chosen() else { return Ok(()) };
        match encoder {
            0 if self.is_cued(context.view()) => context.editor.eject_song(),
            0 => context.editor.play_song(song.path.clone()),
            1 => {
                ensure!(!song.is_on_stick, "Import it first, so that the stick can go");
                set_list::add_song(song.name(), context)?
            }
            2 => self.0.delete(context),
            _ => self.0.copy(context)?,
        }
        Ok(())
    }

    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        self.0.poll(context)
    }

    fn on_event(&mut self, _: &EditorEvent, _: &mut UiContext) -> Result<()> {
        self.0.invalidate();
        Ok(())
    }
}
