//! What all pianos share: the list of partials, how the soundboard takes and radiates each, and its own modes.

use super::plan::{BOARD_GROUPS, KEY_PARTIALS, PIANO_KEYS, PianoFrame};
use super::scale::{LOWEST_KEY, Wire};
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::{db_to_gain, note_to_hz, pan_gains};
use crate::engine::modes::plan::GROUP_MODES;
use crate::engine::modes::{Mode, table};

/// A key has the partials that a grand of this length has up to this frequency.
const LONGEST_M: f32 = 2.0;
const HIGHEST_HZ: f32 = 18_000.0;
/// How far the board's response strays from its mean at a key's upper partials, in dB. The lowest stray less, as a
/// technician evens out the notes.
const STRAY_DB: f32 = 4.0;
/// The pan of the highest key, from the player's seat.
const WIDTH: f32 = 0.45;

/// The board's lowest mode, its modes' spacing there, and its highest. Above about 1 kHz they overlap, and each of
/// these stands for several.
const BOARD_HZ: [f32; 3] = [46.0, 5.0, 7000.0];
/// Spruce's loss factor, with the ribs and the air, and the least loss in nepers a second.
const BOARD_LOSS: (f32, f32) = (0.022, 9.0);

pub fn frame() -> Box<PianoFrame> {
    let mut frame: Box<PianoFrame> = bytemuck::zeroed_box();
    // The GPU also rings the places that no partial takes, and divides by this.
    frame.mobility.fill(1.0);
    let mut next = 0;
    for key in 0..PIANO_KEYS {
        let note = (LOWEST_KEY + key) as f32;
        let (stiffness, hz) = (Wire::of(note, LONGEST_M).stiffness, note_to_hz(note.into()) as f32);
        let is_heard = |&n: &usize| n as f32 * hz * (1.0 + stiffness * (n * n) as f32).sqrt() < HIGHEST_HZ;
        let count = (1..=KEY_PARTIALS).take_while(is_heard).count().next_multiple_of(8);
        frame.first[key] = next as u32;
        for (partial, number) in (next..next + count).zip(1u32..) {
            let draw = |which: u32| bipolar(hash(hash(which) ^ ((key as u32) << 10 | number)));
            let freedom = ((number as f32 - 0.7) / 3.0).min(1.0);
            (frame.key[partial], frame.number[partial]) = (key as u32, number as f32);
            frame.mobility[partial] = (0.9 * freedom * draw(0)).exp2();
            let pan =
                pan_gains(WIDTH * (2.0 * key as f32 / PIANO_KEYS as f32 - 1.0) + 0.4 * freedom * draw(1));
            for (side, pan) in frame.sides.iter_mut().zip(pan) {
                side[partial] = pan * db_to_gain(STRAY_DB * freedom * draw(2));
            }
        }
        next += count;
    }
    frame.first[PIANO_KEYS] = next as u32;
    frame.board.copy_from_slice(&table(&board()));
    frame
}

/// Together they pass about as much of a steady force in every band.
fn board() -> Vec<Mode> {
    let (count, [lowest, spacing, highest]) = (BOARD_GROUPS * GROUP_MODES, BOARD_HZ);
    let growth = (highest - lowest - spacing * count as f32) / (count as f32).powi(4);
    let mode = |k: usize| {
        let draw = |which: u32| bipolar(hash(hash(which + 7) ^ k as u32));
        let place = k as f32 + 0.5 * draw(0);
        let (hz, apart_hz) =
            (lowest + spacing * place + growth * place.powi(4), spacing + 4.0 * growth * place.powi(3));
        let loss = BOARD_LOSS.1 + std::f32::consts::PI * BOARD_LOSS.0 * hz;
        let gain = (8.0 * loss * apart_hz).sqrt() * (hz / 80.0).min(1.0);
        Mode {
            frequency: hz,
            loss,
            sides: [draw(1), draw(2)].map(|share| gain * 1.7 * share),
            ..Mode::default()
        }
    };
    (0..count).map(mode).collect()
}
