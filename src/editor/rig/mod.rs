//! The editor's share of the sequencer and the recorders. The audio thread plays, and writes what the player does in a journal.
//!
//! | Type | Makes |
//! |---|---|
//! | [`Overdub`] | edits of the tracks, from the journal, while the sequencer records |
//! | [`Recent`] | a MIDI file of the last ten minutes, from the journal |
//! | [`ScoreFeed`] | the synth's score, from the document |
//! | [`SongCue`] | the synth's song, from a file or from the set list's step |
//! | [`TakeRecorder`] | a WAV file, from the output |

mod holds;
mod overdub;
mod recent;
pub mod sampling;
mod score_feed;
mod song_cue;
pub mod state;
mod take;

pub use take::{TakeProgress, TakeRecorder, clock_time};

use crate::midi::Message;
use crate::midi::state_dump::Assembler;
use holds::Holds;
use overdub::Overdub;
use recent::Recent;
use score_feed::ScoreFeed;
use song_cue::SongCue;

#[derive(Default)]
pub struct Rig {
    pub holds: Holds,
    pub overdub: Overdub,
    pub recent: Recent,
    pub score: ScoreFeed,
    pub song: SongCue,
    pub take: Option<TakeRecorder>,
    pub state_dump: Assembler,
    /// The messages that were played before the last poll, and since the one before it.
    pub played: Vec<Message>,
}
