//! Starts everything that the player touches: the panel's drivers, the browser panel and the MIDI ports.

use crate::dsp::Frame;
use crate::platform::board::{Board, Locator};
use crate::platform::midi_ports::{Ports, Selection, Stamped};
use crate::platform::panel::{self, Calibration, Event, Frames, Knobs, Link};
use crate::platform::web::{Address, Mirror, Server};
use crate::rt::{Receiver, Sender};
use crate::sound::PortSettings;
use crate::ui::{self, FrameBuffer};
use anyhow::Result;
use std::net::SocketAddr;
use std::sync::{Arc, mpsc};

/// The panel thread's end of every front panel.
pub struct FrontPanel {
    pub link: Link,
    pub events: mpsc::Receiver<Event>,
    pub frames: Arc<Frames>,
    pub mirror: Arc<Mirror>,
    pub calibration: Arc<Calibration>,
}

impl FrontPanel {
    /// Also returns the audio thread's ends: what is played on the panel, and where a copy of the output goes.
    pub fn new() -> (Self, Receiver<Stamped>, Sender<Frame>) {
        let ((link, events, played), (mirror, tap)) = (Link::new(), Mirror::new());
        let mut splash = FrameBuffer::default();
        ui::splash(&mut splash);
        let frames = Arc::new(Frames::new(splash));
        (Self { link, events, frames, mirror: Arc::new(mirror), calibration: Arc::default() }, played, tap)
    }

    pub fn start_drivers(&self, board: &Board) -> Result<()> {
        Ok(panel::start(board, &self.link, &self.frames, &self.calibration)?)
    }

    /// Returns the address to open, unless the browser panel is off.
    pub fn start_web(&self, asked: Option<Address>, board: &Board) -> Result<Option<String>> {
        let token = || std::env::var("TUTTI_WEB_TOKEN").ok();
        let server = match (asked, board.web) {
            (Some(Address::At(address)), _) => Server::bind(address, token())?,
            // Another instrument may have the usual port, and nobody asked for that one.
            (None, Some(usual)) => Server::bind(usual, token())
                .or_else(|_| Server::bind(SocketAddr::new(usual.ip(), 0), token()))?,
            (Some(Address::Off), _) | (None, None) => return Ok(None),
        };
        let url = server.url();
        server.start(&self.link, self.frames.clone(), self.mirror.clone())?;
        Ok(Some(url))
    }

    /// Listens to the ports that are `named`, or else to the board's DIN sockets and every device. It writes to
    /// the `outputs`, or else to those too.
    pub fn start_midi(
        &self,
        named: &[String],
        outputs: &[String],
        board: &Board,
        settings: PortSettings,
    ) -> Result<(Ports, Receiver<Stamped>)> {
        let mut optional = Vec::new();
        for port in board.midi.serial.iter().filter(|_| named.is_empty()) {
            match Locator::default().serial(port) {
                Ok(path) => optional.push(path.display().to_string()),
                Err(error) => {
                    self.link.send(Event::Health { part: "DIN MIDI".into(), fault: Some(error.to_string()) })
                }
            }
        }
        let mut knobs = Knobs::new(&board.midi.knobs, self.link.clone());
        let intercepted = board.midi.knobs.iter().map(|knobs| knobs.port.clone()).collect();
        let selection = Selection {
            all: named.is_empty(),
            required: named.into(),
            optional,
            outputs: outputs.into(),
            intercepted,
        };
        Ports::open(selection, settings, Box::new(move |port, message| knobs.take(port, message)))
    }
}
