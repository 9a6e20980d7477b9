//! The sixteen patterns, and the chain that plays them in an order.

use super::Screen;
use super::chapter::param_column;
use crate::param::{PATTERNS, Param, Sequencer};
use crate::sound::LoopEdit;
use crate::ui::controls::{Column, Controls, SoftKey};
use crate::ui::paint::theme::{BACKGROUND, DIM, FAINT, KNOBS, PICTURE, RAISED, TEXT};
use crate::ui::paint::{Canvas, Colour, Rect, Style};
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Context, Result};

const SHOWN_LINKS: usize = 12;

#[derive(Default)]
pub struct Patterns {
    /// The cursor's place in the chain.
    link: usize,
}

fn chosen(view: View) -> usize {
    view.get(Sequencer::Pattern.into()) as usize - 1
}

fn is_used(pattern: usize, view: View) -> bool {
    view.editor.performance().loops.tracks_of(pattern).next().is_some()
}

impl Patterns {
    fn link(&self, chain: &[usize]) -> usize {
        self.link.min(chain.len().saturating_sub(1))
    }
}

impl Screen for Patterns {
    fn controls(&self, view: View) -> Controls {
        let (chain, has_tracks) = (view.editor.performance().loops.chain(), is_used(chosen(view), view));
        let column = |encoder| Some(param_column(self.param(encoder, view)?, view));
        let keys = [
            ("Copy", has_tracks),
            ("Clear", has_tracks),
            ("Add link", true),
            ("Drop link", !chain.is_empty()),
        ];
        Controls {
            columns: [
                column(0),
                column(1),
                Some(Column::counter("Link", self.link(chain), chain.len())),
                column(3),
            ],
            keys: keys.map(|(label, is_available)| Some(SoftKey::new(label).available(is_available))),
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        let (area, transport) = (PICTURE.inset(6.0, 4.0), &view.state.live.transport);
        for pattern in 0..PATTERNS {
            let ground = if pattern == chosen(view) {
                KNOBS[0]
            } else if is_used(pattern, view) {
                FAINT
            } else {
                RAISED
            };
            let is_playing = transport.position.is_some_and(|position| position.pattern == pattern);
            tile(
                canvas,
                Rect { height: 64.0, ..area }.cell(pattern, PATTERNS / 2, 2),
                pattern,
                ground,
                is_playing,
            );
        }
        let (chain, row) =
            (view.editor.performance().loops.chain(), Rect { y: area.bottom() - 30.0, height: 30.0, ..area });
        if chain.is_empty() {
            canvas.text(
                "No chain: the chosen pattern repeats",
                (row.centre().0, row.y + 20.0),
                Style::SMALL.colour(DIM).centred(),
            );
        }
        let first =
            self.link(chain).saturating_sub(SHOWN_LINKS / 2).min(chain.len().saturating_sub(SHOWN_LINKS));
        for (link, &pattern) in chain.iter().enumerate().skip(first).take(SHOWN_LINKS) {
            let ground = if link == self.link(chain) { KNOBS[2] } else { FAINT };
            tile(
                canvas,
                row.cell(link - first, SHOWN_LINKS, 1),
                pattern,
                ground,
                transport.link == Some(link),
            );
        }
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        if let Some(param) = self.param(encoder, context.view()) {
            return context.set(param, turn.adjust(param.row(), context.view().get(param)));
        }
        let chain = context.editor.performance().loops.chain();
        self.link = turn.through(self.link(chain), chain.len());
        Ok(())
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let (pattern, mut chain) =
            (chosen(context.view()), context.editor.performance().loops.chain().to_vec());
        let edit = match encoder {
            0 if is_used(pattern, context.view()) => {
                let mut later_first = (pattern..PATTERNS).chain(0..pattern);
                let to = later_first
                    .find(|&other| !is_used(other, context.view()))
                    .context("Every pattern is in use")?;
                context.editor.edit_loops(vec![LoopEdit::CopyPattern { from: pattern, to }])?;
                return context.set(Sequencer::Pattern.into(), to as f32 + 1.0);
            }
            1 => LoopEdit::ClearPattern(pattern),
            2 => {
                self.link = (self.link(&chain) + 1).min(chain.len());
                chain.insert(self.link, pattern);
                LoopEdit::SetChain(chain)
            }
            3 if !chain.is_empty() => {
                chain.remove(self.link(&chain));
                LoopEdit::SetChain(chain)
            }
            _ => return Ok(()),
        };
        context.editor.edit_loops(vec![edit])
    }

    fn param(&self, encoder: usize, _: View) -> Option<Param> {
        [Some(Sequencer::Pattern), Some(Sequencer::Keys), None, Some(Sequencer::Chain)][encoder]
            .map(Param::from)
    }
}

fn tile(canvas: &mut Canvas, cell: Rect, pattern: usize, ground: Colour, is_playing: bool) {
    let (area, ink) = (
        cell.inset(2.0, 2.0),
        if ground == RAISED {
            DIM
        } else if ground == FAINT {
            TEXT
        } else {
            BACKGROUND
        },
    );
    canvas.rounded(area, 4.0, ground);
    canvas.text(
        &(pattern + 1).to_string(),
        (area.centre().0, area.centre().1 + 4.0),
        Style::LABEL.colour(ink).centred(),
    );
    if is_playing {
        canvas.rounded(Rect { y: area.bottom() - 5.0, height: 3.0, ..area.inset(4.0, 0.0) }, 1.5, ink);
    }
}
