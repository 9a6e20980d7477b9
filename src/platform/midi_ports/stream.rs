//! A port that is read or written as plain bytes: a rawmidi port, a serial device or a FIFO.

use crate::platform::{cause, quietly};
use alsa::poll::Descriptors;
use alsa::{Direction, Rawmidi};
use anyhow::{Context, Result, ensure};
use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::time::{Duration, Instant};

const DIN_BAUD: u32 = 31250;
/// A port that takes nothing for this long is not being read.
const STALL: Duration = Duration::from_millis(20);

pub enum Stream {
    /// With the size of the kernel's buffer, if it is an output.
    Raw(Rawmidi, RawFd, Option<usize>),
    /// A serial device or a FIFO.
    File(File),
}

impl Stream {
    /// An ALSA rawmidi name, or the path of a serial device or FIFO.
    pub fn open(name: &str, direction: Direction) -> Result<Self> {
        let is_path = name.contains('/') || std::path::Path::new(name).exists();
        if is_path { Self::open_path(name, direction) } else { Self::open_raw(name, direction) }
    }

    fn open_raw(name: &str, direction: Direction) -> Result<Self> {
        ensure!(!name.contains('\0'), "its name holds a NUL character");
        let port =
            quietly(|| Rawmidi::new(name, direction, true)).map_err(cause).context("cannot open it")?;
        let descriptor = port.get().map_err(cause)?.first().context("it cannot be waited on")?.fd;
        if direction == Direction::Capture {
            // ALSA starts to listen only at the first read.
            let _ = port.read(&mut []);
        }
        let buffer = room(&port).filter(|_| direction == Direction::Playback);
        Ok(Self::Raw(port, descriptor, buffer))
    }

    fn open_path(path: &str, direction: Direction) -> Result<Self> {
        let kind = std::fs::metadata(path).context("cannot open it")?.file_type();
        ensure!(
            kind.is_fifo() || kind.is_char_device(),
            "it is neither a device nor a FIFO{}",
            if direction == Direction::Capture { " (a MIDI file is played with --song)" } else { "" }
        );
        // Holding a FIFO's other end too keeps it from ending each time another program closes it.
        let file = OpenOptions::new()
            .read(true)
            .write(kind.is_fifo() || direction == Direction::Playback)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
            .open(path);
        let file = file.context("cannot open it")?;
        if file.is_terminal() {
            set_up_serial(&file).with_context(|| format!("cannot set it to {DIN_BAUD} baud"))?;
        }
        Ok(Self::File(file))
    }

    pub fn descriptor(&self) -> RawFd {
        match self {
            Self::Raw(_, descriptor, _) => *descriptor,
            Self::File(file) => file.as_raw_fd(),
        }
    }

    /// Reads what has arrived, which may be nothing. An error means that the port has gone.
    pub fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let result = match self {
            Self::Raw(port, ..) => port.read(bytes).map_err(cause),
            Self::File(file) => file
                .read(bytes)
                .and_then(|read| if read == 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(read) }),
        };
        unless_waiting(result)
    }

    /// Writes what fits, which may be nothing. An error means that the port has gone.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_waiting(match self {
            // ALSA's errors come as negative numbers.
            Self::Raw(port, ..) => port.io().write(bytes).map_err(|error| {
                io::Error::from_raw_os_error(error.raw_os_error().map_or(libc::EIO, i32::abs))
            }),
            Self::File(file) => file.write(bytes),
        })
    }

    pub fn is_serial(&self) -> bool {
        matches!(self, Self::File(file) if file.is_terminal())
    }
}

/// Closing an output waits up to 10 s for its last bytes to go, and a computer takes none unless a program there reads them. So they
/// are waited for only while they move.
impl Drop for Stream {
    fn drop(&mut self) {
        let Self::Raw(port, _, Some(buffer)) = self else { return };
        let (mut last, mut moved) = (None, Instant::now());
        while let Some(room) = room(port).filter(|room| room < buffer) {
            if last.replace(room) != Some(room) {
                moved = Instant::now();
            } else if moved.elapsed() > STALL {
                let _ = Rawmidi::drop(port);
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn room(port: &Rawmidi) -> Option<usize> {
    Some(port.status().ok()?.get_avail())
}

fn unless_waiting(result: io::Result<usize>) -> io::Result<usize> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => Ok(0),
        result => result,
    }
}

/// Raw bytes, 8N1. MIDI's rate is not among the standard ones, so it takes `termios2`.
fn set_up_serial(file: &File) -> io::Result<()> {
    // SAFETY: zero is valid in every field.
    let mut line: libc::termios2 = unsafe { std::mem::zeroed() };
    line.c_iflag = libc::IGNBRK | libc::IGNPAR;
    line.c_cflag = libc::BOTHER | libc::CS8 | libc::CREAD | libc::CLOCAL;
    line.c_cc[libc::VMIN] = 1;
    (line.c_ispeed, line.c_ospeed) = (DIN_BAUD, DIN_BAUD);
    // SAFETY: the request reads one `termios2`.
    if unsafe { libc::ioctl(file.as_raw_fd(), libc::TCSETS2, &line) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}
