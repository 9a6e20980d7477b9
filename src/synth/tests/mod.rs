//! The whole synth, from MIDI bytes to audio.

mod mixing;
mod parity;
mod purity;
mod sources;
mod variations;
