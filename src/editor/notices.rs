//! What MIDI has done in the synth, or asks for, as changes to the document and the settings.

use super::history::Gesture;
use super::operation::Operation;
use super::view::EditorView;
use super::{Editor, EditorEvent, programs};
use crate::param::Scope;
use crate::sound::PARTS;
use crate::synth::{Notice, Remote};
use anyhow::{Result, bail};

/// What is left for the editor to do about a notice.
pub enum Sequel {
    Nothing,
    Change(Gesture, Operation),
    Call(fn(&mut Editor) -> Result<()>),
}

/// Brings the settings up to date with a notice.
pub fn follow(notice: Notice, view: &mut EditorView, remote: &mut Remote) -> Result<Sequel> {
    let of_programs = |operation| Sequel::Change(Gesture::Programs, operation);
    Ok(match notice {
        Notice::Program(change) => {
            programs::choose(change, view.document(), view.settings(), view.library())?
                .map_or(Sequel::Nothing, of_programs)
        }
        Notice::Reset if view.document().song_channels == [0; PARTS] => Sequel::Nothing,
        Notice::Reset => of_programs(Operation::RemoveSongParts),
        Notice::Step(steps) => of_programs(Operation::Step(steps)),
        Notice::Moved { param, value, .. } if param.section().scope == Scope::Settings => {
            view.settings.note_moved(param, value);
            Sequel::Nothing
        }
        Notice::Moved { part, param, value } => {
            view.loader.note_moved(part, param, value);
            Sequel::Change(Gesture::Controllers, Operation::Set(part, param, value))
        }
        Notice::Learned(binding) => {
            view.settings.bind(binding, remote);
            Sequel::Nothing
        }
        Notice::StateRequest => Sequel::Call(Editor::send_state),
        Notice::KeepIdea => Sequel::Call(Editor::keep_idea),
        Notice::ToggleTake => Sequel::Call(|editor| {
            editor.events.push(EditorEvent::ToggleTake);
            Ok(())
        }),
        Notice::CableLoop => {
            bail!("MIDI that Tutti sends is coming back, and is ignored: look for a loop of cables")
        }
    })
}
