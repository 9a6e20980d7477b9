mod audio;
mod midi;
mod scala;
mod typed;
mod wavetables;
