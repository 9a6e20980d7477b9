//! The whole synth, from MIDI bytes to audio.

mod parity;
mod purity;
