//! The `tutti` command, run as a player or a script would run it.

mod support;

mod devices;
mod play;
mod render;
mod reports;
