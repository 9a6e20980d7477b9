//! One open page. However it ends, whatever the page was holding down is let go.

use super::hands::Hands;
use super::http::{PATIENCE, Refusal, Request};
use super::protocol::{self, FromPage, ToPage};
use super::{Legend, Site, upload};
use crate::rt::Interval;
use crate::ui::{FrameBuffer, Region};
use anyhow::Result;
use std::io::{ErrorKind, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

/// How often there is a look for something to send. Input is acted on as it arrives.
const TICK: Duration = Duration::from_millis(8);
/// Each message costs the page a buffer and a node, so audio goes in larger pieces.
const AUDIO_INTERVAL: Duration = Duration::from_millis(15);
const METER_INTERVAL: Duration = Duration::from_millis(40);
/// A browser answers pings even for a hidden page, so silence means that it has gone.
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// More than the page buffers of the audio, which has a gap by then anyway.
const BEHIND: Duration = Duration::from_millis(300);
const LONGEST_MESSAGE: usize = 1024;

struct Session<'a> {
    site: &'a Site,
    socket: WebSocket<&'a TcpStream>,
    hands: Hands<'a>,
    shown: Option<Arc<FrameBuffer>>,
    /// Pixels are sent only when the last have arrived, so a slow page skips frames and never falls behind.
    pixels_sent_at: Option<Instant>,
    legend: Option<Legend>,
    place_in_output: Option<u64>,
    is_listening: bool,
    peaks: [f32; 2],
}

pub fn run(site: &Site, request: &Request, mut stream: &TcpStream) -> Result<(), Refusal> {
    let key =
        request.header("sec-websocket-key").ok_or(Refusal::new(400, "This is the page's WebSocket."))?;
    let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
    let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
    stream.write_all(format!("{head}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes())?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TICK))?;
    let limits = WebSocketConfig::default().read_buffer_size(LONGEST_MESSAGE);
    let limits = limits.max_message_size(Some(LONGEST_MESSAGE)).max_frame_size(Some(LONGEST_MESSAGE));
    let mut session = Session {
        site,
        socket: WebSocket::from_partially_read(
            stream,
            request.start_of_body.clone(),
            Role::Server,
            Some(limits),
        ),
        hands: Hands::new(&site.link),
        shown: None,
        pixels_sent_at: None,
        legend: None,
        place_in_output: None,
        is_listening: false,
        peaks: [0.0; 2],
    };
    // It is too late for an HTTP answer, and the page reconnects by itself.
    let _ = session.converse();
    Ok(())
}

impl Session<'_> {
    fn converse(&mut self) -> Result<()> {
        self.socket.send(ToPage::UploadLimitMib(upload::LIMIT_MIB).into())?;
        let [mut drawing, mut playing, mut metering, mut pinging] =
            [TICK / 2, AUDIO_INTERVAL, METER_INTERVAL, PING_INTERVAL].map(Interval::new);
        let mut heard_at = Instant::now();
        while self.site.link.is_open() && heard_at.elapsed() < PATIENCE {
            match self.socket.read() {
                Ok(message) => {
                    heard_at = Instant::now();
                    if let Message::Text(text) = message {
                        self.obey(serde_json::from_str(&text)?)?;
                    }
                }
                Err(Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(error) => return Err(error.into()),
            }
            if playing.is_due() {
                self.send_output()?;
            }
            if drawing.is_due() {
                self.send_pixels()?;
            }
            if metering.is_due() && self.keeps_up() {
                self.socket.write(ToPage::Level(std::mem::take(&mut self.peaks)).into())?;
                self.send_legend()?;
            }
            if pinging.is_due() {
                self.socket.write(Message::Ping(Default::default()))?;
            }
            self.socket.flush()?;
        }
        Ok(())
    }

    /// A browser queues whatever a busy page has yet to read, so a page that is behind is sent nothing more.
    fn keeps_up(&self) -> bool {
        self.pixels_sent_at.is_none_or(|at| at.elapsed() < BEHIND)
    }

    fn obey(&mut self, message: FromPage) -> Result<()> {
        match message {
            FromPage::Listen(is_listening) => self.is_listening = is_listening,
            FromPage::Shown => self.pixels_sent_at = None,
            #[cfg(test)]
            FromPage::Crash => panic!("an injected crash"),
            gesture => self.hands.obey(gesture)?,
        }
        Ok(())
    }

    fn send_output(&mut self) -> Result<()> {
        let frames = self.site.mirror.output_since(&mut self.place_in_output);
        for frame in &frames {
            self.peaks = [0, 1].map(|side| self.peaks[side].max(frame[side].abs()));
        }
        if self.is_listening && self.keeps_up() && !frames.is_empty() {
            self.socket.write(protocol::audio(&frames))?;
        }
        Ok(())
    }

    fn send_pixels(&mut self) -> Result<()> {
        let frame = self.site.frames.newest().frame;
        if self.pixels_sent_at.is_none()
            && !self.shown.as_ref().is_some_and(|shown| Arc::ptr_eq(shown, &frame))
        {
            let regions = self.shown.as_ref().map_or(vec![Region::WHOLE], |shown| frame.changes_since(shown));
            self.socket.write(protocol::pixels(&frame, &regions))?;
            (self.shown, self.pixels_sent_at) = (Some(frame), Some(Instant::now()));
        }
        Ok(())
    }

    fn send_legend(&mut self) -> Result<()> {
        let legend = self.site.mirror.legend();
        if self.legend.as_ref() != Some(&legend) {
            self.socket.write(ToPage::Legend(self.legend.insert(legend)).into())?;
        }
        Ok(())
    }
}
