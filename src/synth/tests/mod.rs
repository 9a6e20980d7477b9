//! The whole synth, from MIDI bytes to audio.

mod bodies;
mod capacity;
mod convolution;
mod cross;
mod endurance;
mod ensemble;
mod fm;
mod grains;
mod input;
mod mixing;
mod modal_reverb;
mod parity;
mod playing;
mod purity;
mod random;
mod rates;
mod recordings;
mod sample;
mod schedule;
mod sources;
mod spectral;
mod variations;
mod zones;
