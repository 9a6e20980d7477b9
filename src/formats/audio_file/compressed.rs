//! What Symphonia reads from end to end: MP3, MP4 with AAC or ALAC, Ogg with Vorbis or FLAC, CAF with ALAC, and WAV with ADPCM.

use super::collector::Collector;
use super::wrapping::{Window, trailing_tag_bytes};
use super::{Header, MOST_CHANNELS, SamplerTags, Samples, Source, mp4};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::io::ErrorKind;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::default::{get_codecs, get_probe};

const DAMAGED: &str = "it is cut short or damaged, or a rare variant of its format";
/// More than the longest recording takes. It bounds the search through a file that only begins like audio.
const LIMIT_MIB: u64 = 256;

pub struct Stream {
    offset: u64,
    /// Those of the decoder's frames that are the recording.
    frames: Range<u64>,
}

/// The stream begins at `offset`. The length is left unknown, because an MP3's is often an estimate.
pub fn open(source: &mut impl Source, offset: u64) -> Result<(Header, Samples)> {
    let (header, comments) = catching_panics(|| {
        let mut track = Track::open(source, offset)?;
        let comments = track.comments();
        let sampler = SamplerTags::of_comments(&comments);
        let parameters = track.decoder.codec_params();
        let channels = parameters.channels.as_ref().map_or(0, |channels| channels.count());
        ensure!(
            (1..=MOST_CHANNELS).contains(&channels),
            "it has {channels} channels, not 1 to {MOST_CHANNELS}"
        );
        let (rate_hz, bits) = (parameters.sample_rate.unwrap_or(0), parameters.bits_per_sample.unwrap_or(0));
        Ok((Header { rate_hz, channels, bits, sampler, ..Header::default() }, comments))
    })?;
    let frames = mp4::recorded_frames(source, &comments, header.rate_hz).unwrap_or(0..u64::MAX);
    Ok((header, Samples::Compressed(Stream { offset, frames })))
}

impl Stream {
    pub fn decode(&self, source: &mut impl Source, collector: &mut Collector) -> Result<()> {
        catching_panics(|| {
            let Track { mut reader, mut decoder, id } = Track::open(source, self.offset)?;
            let (mut planes, mut decoded) = (Vec::<Vec<f32>>::new(), 0);
            loop {
                match reader.next_packet() {
                    Ok(Some(packet)) if packet.track_id == id => {
                        decoder.decode(&packet).context(DAMAGED)?.copy_to_vecs_planar(&mut planes);
                        let count = planes.first().map_or(0, Vec::len) as u64;
                        let [start, end] = [self.frames.start, self.frames.end]
                            .map(|end| end.saturating_sub(decoded).min(count) as usize);
                        planes.iter_mut().for_each(|plane| *plane = plane[start..end].into());
                        decoded += count;
                        collector.push(&planes)?;
                    }
                    Ok(Some(_)) => {}
                    Ok(None) => return Ok(()),
                    // A stream that was written to a pipe, or recorded from a broadcast, just stops.
                    Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
                    Err(Error::ResetRequired) => {
                        bail!("it is several streams end to end: save it as WAV or FLAC")
                    }
                    Err(error) => return Err(error).context(DAMAGED),
                }
            }
        })
    }
}

/// A file's first audio track.
struct Track<'a> {
    reader: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    id: u32,
}

impl<'a> Track<'a> {
    fn open(source: &'a mut impl Source, offset: u64) -> Result<Self> {
        let trailing = trailing_tag_bytes(source)?;
        let window = Window::new(source, offset, trailing)?;
        ensure!(
            window.byte_len() <= Some(LIMIT_MIB << 20),
            "it is larger than {LIMIT_MIB} MiB, the limit for compressed audio"
        );
        let stream = MediaSourceStream::new(Box::new(window), Default::default());
        let reader = get_probe()
            .probe(&Default::default(), stream, Default::default(), Default::default())
            .context(DAMAGED)?;
        let track = reader.default_track(TrackType::Audio).context("it has no audio that can be read")?;
        let parameters = track.codec_params.as_ref().and_then(|all| all.audio()).context(DAMAGED)?;
        let decoder = match get_codecs().make_audio_decoder(parameters, &Default::default()) {
            Err(Error::Unsupported(_)) => {
                bail!("it is compressed as Opus, HE-AAC or the like: save it as WAV or FLAC")
            }
            made => made.context(DAMAGED)?,
        };
        Ok(Self { id: track.id, reader, decoder })
    }

    /// Its tags, as `NAME=value`.
    fn comments(&mut self) -> Vec<String> {
        let mut metadata = self.reader.metadata();
        let Some(latest) = metadata.skip_to_latest() else { return Vec::new() };
        let tags =
            latest.media.tags.iter().chain(latest.per_track.iter().flat_map(|track| &track.metadata.tags));
        tags.map(|tag| format!("{}={}", tag.raw.key, tag.raw.value)).collect()
    }
}

/// Symphonia panics on some damaged headers.
fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!(DAMAGED)))
}
