//! Uncompressed samples: the body of a WAV file, or a raw stream.

use std::io::{self, Read};
use std::ops::Range;

use groundsense_data::Result;

use super::encoding::RawFormat;
use super::input::Input;
use super::log::Log;
use super::reader::{BLOCK_FRAMES, Source, Step};
use super::wav::tags::could_be_sound;
use super::wav::triggered::{Gaps, Piece};

/// With many channels a block has fewer frames, so that it stays in the processor's cache.
const LARGEST_BUFFER: usize = 128 << 10;

/// Where the samples end.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// `None` is the end of the input.
    pub bytes: Option<u64>,
    /// The header says that nothing follows the samples, so what does follow, unless it is a tag, is more of them.
    pub may_go_on: bool,
}

pub struct Pcm {
    input: Input,
    format: RawFormat,
    extent: Extent,
    start: u64,
    gaps: Option<Gaps>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    has_ended: bool,
}

impl Pcm {
    pub fn new(input: Input, format: RawFormat, extent: Extent, gaps: Option<Gaps>) -> Self {
        let buffer = vec![0; LARGEST_BUFFER.min(BLOCK_FRAMES * format.frame_bytes())];
        Self { start: input.position(), input, format, extent, gaps, buffer, unread: 0..0, has_ended: false }
    }

    fn bytes_read(&self) -> u64 {
        self.input.position() - self.start
    }

    fn bytes_left(&self) -> u64 {
        self.extent.bytes.map_or(u64::MAX, |bytes| bytes - self.bytes_read())
    }

    /// One read, so that a live stream is never kept waiting.
    fn refill(&mut self, log: &mut Log) -> io::Result<()> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        if self.bytes_left() == 0 && self.extent.may_go_on && could_be_sound(self.input.peek(9)?) {
            log.note("the sound goes on past the length in its header, and is read to its end");
            self.extent = Extent::default();
        }
        let left = self.bytes_left();
        let read = (&mut self.input).take(left).read(&mut self.buffer[self.unread.end..])?;
        self.unread.end += read;
        self.has_ended = read == 0;
        Ok(())
    }

    fn report_ending(&self, log: &mut Log) {
        let frame_bytes = self.format.frame_bytes() as u64;
        if let Some(stated) = self.extent.bytes.filter(|&stated| stated > self.bytes_read()) {
            log.cut_short(self.bytes_read() / frame_bytes, stated / frame_bytes);
        } else if !self.unread.is_empty() {
            let at = self.input.position() - self.unread.len() as u64;
            // A WAV file pads its sound to an even length.
            let is_padding = self.buffer[self.unread.clone()] == [0] && self.bytes_read().is_multiple_of(2);
            if self.extent.bytes.is_some() || is_padding {
                log.note(format!("at byte {at}: the last frame is not whole, and is left out"));
            } else {
                log.damage_here("cut short inside a frame");
            }
        }
    }
}

impl Source for Pcm {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        let RawFormat { encoding, channels, .. } = self.format;
        let (frame_bytes, mut skipped) = (self.format.frame_bytes(), 0);
        loop {
            let bytes = &self.buffer[self.unread.clone()];
            let piece = match &mut self.gaps {
                Some(gaps) => gaps.first_piece(bytes, self.input.position() - bytes.len() as u64, self.has_ended),
                None => Piece::Sound(bytes.len() / frame_bytes),
            };
            match piece {
                Piece::Gap { stored, frames } => {
                    self.unread.start += stored * frame_bytes;
                    skipped += frames;
                }
                Piece::Sound(_) if skipped > 0 => return Ok(Step::Skipped(skipped)),
                Piece::Sound(0) if self.has_ended => {
                    self.report_ending(log);
                    return Ok(Step::End);
                }
                Piece::Sound(0) => self.refill(log).map_err(|error| log.error_here(error))?,
                Piece::Sound(frames) => {
                    samples.resize(samples.len().max(frames * channels), 0.0);
                    let samples = &mut samples[..frames * channels];
                    encoding.convert(bytes, samples);
                    if encoding.is_float() {
                        log.zero_non_finite(samples, channels);
                    }
                    self.unread.start += frames * frame_bytes;
                    return Ok(Step::Frames(frames));
                }
            }
        }
    }

    fn can_jump(&self) -> bool {
        self.input.remaining().is_some() && self.gaps.is_none()
    }

    fn jump(&mut self, frames: u64, log: &Log) -> Result<u64> {
        let (Some(remaining), None) = (self.input.remaining(), &self.gaps) else { return Ok(0) };
        // Any part of a frame that is in the buffer counts towards the first frame passed.
        let (frame_bytes, buffered) = (self.format.frame_bytes() as u64, self.unread.len() as u64);
        let frames = frames.min((remaining.min(self.bytes_left()) + buffered) / frame_bytes);
        if frames > 0 {
            self.input.pass(frames * frame_bytes - buffered).map_err(|error| log.error_here(error))?;
            self.unread = 0..0;
        }
        Ok(frames)
    }
}
