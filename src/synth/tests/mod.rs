//! The whole synth, from MIDI bytes to audio.

mod mixing;
mod convolution;
mod input;
mod parity;
mod spectral;
mod purity;
mod sources;
mod variations;
