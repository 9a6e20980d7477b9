//! The `tutti` command, run as a player or a script would run it.

mod support;

mod corpus;
mod devices;
mod dx7;
mod exclusive;
mod files;
mod floods;
mod import;
mod latency;
mod limits;
mod panel;
mod peers;
mod play;
mod recordings;
mod release;
mod render;
mod reports;
mod rig;
mod songs;
