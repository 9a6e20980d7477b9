//! The front panel's behaviour and pictures. It knows no device: [`Input`]s come in and a [`FrameBuffer`] goes out.

mod frame;
mod host;
mod input;

pub use frame::{FrameBuffer, HEIGHT, Region, WIDTH};
pub use host::{Request, Status};
pub use input::{Button, ENCODERS, Input, Pot};
