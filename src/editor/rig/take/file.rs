//! A WAV file that is whole on the disk after each addition. Its header never counts audio that the disk does not have yet,
//! so a power cut at any moment leaves a file that every program reads.

use crate::dsp::Frame;
use crate::formats::wav_writer::WavWriter;
use anyhow::Result;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::rc::Rc;

/// A file, or a test's stand-in for one.
pub trait Disk {
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize>;
    fn sync(&self) -> io::Result<()>;
    fn free_bytes(&self) -> io::Result<u64>;
}

impl Disk for File {
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::write_at(self, bytes, offset)
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }

    fn free_bytes(&self) -> io::Result<u64> {
        Ok(rustix::fs::fstatvfs(self).map(|space| space.f_bavail.saturating_mul(space.f_frsize))?)
    }
}

pub struct TakeFile<D: Disk> {
    writer: WavWriter<AudioFirst<D>>,
    disk: Rc<D>,
    frames: u64,
}

impl<D: Disk> TakeFile<D> {
    pub fn new(disk: D, rate_hz: u32) -> Result<Self> {
        let disk = Rc::new(disk);
        let writer = WavWriter::new(
            AudioFirst { disk: disk.clone(), offset: 0, length: 0, synced_length: 0, has_failed: false },
            rate_hz,
        )?;
        let mut file = Self { writer, disk, frames: 0 };
        file.append(&[])?;
        Ok(file)
    }

    pub fn append(&mut self, frames: &[Frame]) -> Result<()> {
        self.writer.push(frames)?;
        self.writer.flush()?;
        self.frames += frames.len() as u64;
        Ok(self.disk.sync()?)
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn free_bytes(&self) -> io::Result<u64> {
        self.disk.free_bytes()
    }
}

/// Syncs what has been appended before it lets the header be written again. After a failure it writes nothing more.
struct AudioFirst<D> {
    disk: Rc<D>,
    offset: u64,
    length: u64,
    synced_length: u64,
    has_failed: bool,
}

impl<D: Disk> Write for AudioFirst<D> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if std::mem::replace(&mut self.has_failed, true) {
            return Err(io::Error::other("an earlier write has failed"));
        }
        if self.offset < self.length && self.synced_length < self.length {
            self.disk.sync()?;
            self.synced_length = self.length;
        }
        let written = self.disk.write_at(bytes, self.offset)?;
        self.offset += written as u64;
        (self.length, self.has_failed) = (self.length.max(self.offset), false);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<D> Seek for AudioFirst<D> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.offset = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(by) => self.offset.saturating_add_signed(by),
            SeekFrom::End(by) => self.length.saturating_add_signed(by),
        };
        Ok(self.offset)
    }
}
