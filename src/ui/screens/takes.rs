//! The recordings of the output, and the one that is being made.

use super::Screen;
use super::chapter::param_column;
use super::files::FileList;
use crate::editor::{EditorEvent, LibraryRequest, clock_time};
use crate::param::{FileKind, Param, Transport};
use crate::ui::controls::{Controls, SoftKey};
use crate::ui::paint::theme::{ALARM, DIM, PICTURE};
use crate::ui::paint::{Canvas, Style};
use crate::ui::state::{UiContext, View};
use crate::ui::transport;
use crate::ui::turn::Turn;
use anyhow::Result;

pub struct Takes(FileList);

impl Takes {
    pub fn new() -> Self {
        Self(FileList::new(FileKind::Take))
    }
}

impl Screen for Takes {
    fn controls(&self, view: View) -> Controls {
        if view.editor.take_progress().is_some() {
            return Controls {
                keys: [Some(SoftKey::new("Stop").lit(true)), None, None, None],
                ..Controls::default()
            };
        }
        let ([delete, copy], sample) =
            (self.0.keys(view), SoftKey::new("Sample").available(self.0.chosen().is_some()));
        Controls {
            columns: [
                Some(self.0.column("Take")),
                None,
                None,
                Some(param_column(Transport::TakePlace.into(), view)),
            ],
            keys: [SoftKey::new("Record"), sample, delete, copy].map(Some),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let Some(take) = view.editor.take_progress() else {
            return self.0.draw(canvas, ["No takes yet", "Arp + Left records the output"], |_| None);
        };
        canvas.text(&clock_time(take.seconds), PICTURE.at(0.5, 0.5), Style::TITLE.colour(ALARM).centred());
        if let Some(left_s) = take.seconds_left {
            canvas.text(
                &format!("{} left", clock_time(left_s)),
                PICTURE.at(0.5, 0.22),
                Style::BODY.colour(DIM).centred(),
            );
        }
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        match self.param(encoder, context.view()) {
            Some(param) => return context.set(param, turn.adjust(param.row(), context.view().get(param))),
            None if encoder == 0 => self.0.turn(turn),
            None => {}
        }
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        match (encoder, self.0.chosen().filter(|_| context.editor.take_progress().is_none())) {
            (0, _) => transport::toggle_take(context)?,
            (_, None) => {}
            (1, Some(take)) => {
                context.editor.request(LibraryRequest::SampleTake(take.path.clone(), context.state.part))?
            }
            (2, _) => self.0.delete(context),
            _ => self.0.copy(context)?,
        }
        Ok(())
    }

    fn param(&self, encoder: usize, view: View) -> Option<Param> {
        (encoder == 3 && view.editor.take_progress().is_none()).then(|| Transport::TakePlace.into())
    }

    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        self.0.poll(context)
    }

    fn on_event(&mut self, _: &EditorEvent, _: &mut UiContext) -> Result<()> {
        self.0.invalidate();
        Ok(())
    }
}
