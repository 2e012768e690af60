//! One reader for every source of sound.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::Path;

use groundsense_data::{Error, Result};

use super::began::{self, Began};
use super::container::{Container, is_named_as_sound};
use super::encoding::{RawFormat, check_limits};
use super::input::Input;
use super::log::Log;
use super::pcm::{Extent, Pcm};
use super::{compressed, ogg, ros, wav};
use crate::held::{self, Held};

pub const BLOCK_FRAMES: usize = 16_384;
/// More than any codec packs into a byte, so a header that claims more is wrong.
pub const MOST_FRAMES_A_BYTE: u64 = 8192;

/// What is known of a sound before it is read.
#[derive(Clone, Debug)]
pub struct SoundInfo {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: usize,
    /// The stored frames, if known without decoding. A damaged file holds fewer, and a triggered one spans more.
    pub frames: Option<u64>,
    /// The frames that its header gives, which are more if it was cut short.
    pub stated_frames: Option<u64>,
    /// When the first frame was recorded.
    pub began: Option<Began>,
    /// Whether the name or the header says that the recorder kept only what passed a threshold.
    pub is_triggered: bool,
}

impl SoundInfo {
    pub(super) fn new(rate: u32, channels: usize, frames: Option<u64>) -> Self {
        Self { rate, channels, frames, stated_frames: frames, began: None, is_triggered: false }
    }
}

/// The next stretch of a sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block<'a> {
    /// One or more whole frames, interleaved and finite. Full scale is 1.
    Samples(&'a [f32]),
    /// Frames of time that pass with no sound recorded. One gap may come as several blocks.
    Skipped(u64),
    /// Nothing is left, now or on any later call.
    End,
}

pub enum Step {
    /// So many frames are at the start of the buffer.
    Frames(usize),
    Skipped(u64),
    End,
}

pub trait Source: Send {
    /// The buffer is kept between calls.
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step>;

    fn can_jump(&self) -> bool {
        false
    }

    /// Passes as many of `frames` as can be passed without reading them.
    fn jump(&mut self, _frames: u64, _log: &Log) -> Result<u64> {
        Ok(0)
    }
}

pub type Opened = (SoundInfo, Box<dyn Source>);

/// A sound being read.
pub struct SoundReader {
    info: SoundInfo,
    source: Box<dyn Source>,
    log: Log,
    samples: Vec<f32>,
    unread_frames: Range<usize>,
    unread_gap: u64,
    has_ended: bool,
}

impl SoundReader {
    /// Opens a file, a bag or a topic below one; `-` is standard input. With `raw`, the bytes are PCM without a header.
    pub fn open(path: &Path, raw: Option<RawFormat>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_reader("standard input".into(), std::io::stdin(), raw);
        }
        if let Some(Held::Sound(format, bytes)) = held::get(path) {
            let len = bytes.len() as u64;
            return Self::from_input(path.display().to_string(), Input::whole(Cursor::new(bytes), len), Some(format));
        }
        if !is_named_as_sound(path)
            && let Some((bag, topic)) = crate::bag::split(path)
        {
            let log = Log::new(path.display().to_string());
            return Ok(Self::new(ros::bag::open(&crate::bag::Bag::open(&bag)?, topic, raw, &log)?, log));
        }
        let input = Input::open(path).map_err(|error| Error::in_file(path.display(), error))?;
        Self::from_input(path.display().to_string(), input, raw)
    }

    /// Reads `source` as a stream. `name` stands for it in messages, and is searched for a start time.
    pub fn from_reader(
        name: String,
        source: impl Read + Send + Sync + 'static,
        raw: Option<RawFormat>,
    ) -> Result<Self> {
        Self::from_input(name, Input::stream(source), raw)
    }

    fn from_input(name: String, input: Input, raw: Option<RawFormat>) -> Result<Self> {
        let mut log = Log::new(name);
        let (mut info, source) = match raw {
            Some(format) => open_raw(input, format, &log)?,
            None => open_by_content(input, &mut log)?,
        };
        info.began = info.began.or_else(|| began::from_file_name(&log.name));
        Ok(Self::new((info, source), log))
    }

    pub(super) fn new((info, source): Opened, mut log: Log) -> Self {
        log.rate = info.rate;
        Self { info, source, log, samples: Vec::new(), unread_frames: 0..0, unread_gap: 0, has_ended: false }
    }

    /// The sound's name in messages.
    pub fn name(&self) -> &str {
        &self.log.name
    }

    /// What the header and the name say.
    pub fn info(&self) -> &SoundInfo {
        &self.info
    }

    /// At most 16,384 frames. On a stream, whatever has arrived is returned without waiting for more.
    pub fn next_block(&mut self) -> Result<Block<'_>> {
        if !self.refill()? {
            return Ok(Block::End);
        }
        if self.unread_gap > 0 {
            return Ok(Block::Skipped(std::mem::take(&mut self.unread_gap)));
        }
        let (start, channels) = (self.unread_frames.start, self.info.channels);
        self.unread_frames.start = self.unread_frames.end.min(start + BLOCK_FRAMES);
        Ok(Block::Samples(&self.samples[start * channels..self.unread_frames.start * channels]))
    }

    /// Whether [`Self::skip`] takes no time.
    pub fn can_seek(&self) -> bool {
        self.source.can_jump()
    }

    /// Moves on by `frames` of time, gaps included. Returns the frames passed, which are fewer only at the end.
    pub fn skip(&mut self, frames: u64) -> Result<u64> {
        let mut left = frames;
        loop {
            let of_gap = left.min(self.unread_gap);
            let of_sound = (left - of_gap).min(self.unread_frames.len() as u64);
            self.unread_gap -= of_gap;
            self.unread_frames.start += of_sound as usize;
            left -= of_gap + of_sound;
            let jumped = self.source.jump(left, &self.log)?;
            self.log.position += jumped;
            left -= jumped;
            if left == 0 || !self.refill()? {
                return Ok(frames - left);
            }
        }
    }

    /// What was lost or replaced since the last call.
    pub fn damage(&mut self) -> Vec<Error> {
        self.log.take_damage()
    }

    /// The harmless repairs since the last call.
    pub fn notes(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.log.notes)
    }

    /// `false` is the end of the sound.
    fn refill(&mut self) -> Result<bool> {
        while self.unread_frames.is_empty() && self.unread_gap == 0 {
            if self.has_ended {
                return Ok(false);
            }
            groundsense_data::checkpoint();
            match self.source.read(&mut self.samples, &mut self.log)? {
                Step::Frames(frames) => self.unread_frames = 0..frames,
                Step::Skipped(frames) => self.unread_gap = frames,
                Step::End => {
                    self.has_ended = true;
                    self.log.finish();
                }
            }
            self.log.position = self.log.position.saturating_add(self.unread_gap.max(self.unread_frames.len() as u64));
        }
        Ok(true)
    }
}

fn open_raw(input: Input, format: RawFormat, log: &Log) -> Result<Opened> {
    check_limits(format.rate, format.channels).map_err(|cause| log.error(cause))?;
    let frames = input.remaining().map(|bytes| bytes / format.frame_bytes() as u64);
    let source = Pcm::new(input, format, Extent::default(), None);
    Ok((SoundInfo::new(format.rate, format.channels, frames), Box::new(source)))
}

fn open_by_content(mut input: Input, log: &mut Log) -> Result<Opened> {
    if input.peek(1).map_err(|error| log.error(error))?.is_empty() {
        return Err(log.error("it is empty"));
    }
    match Container::find(&mut input).map_err(|error| log.error(error))? {
        Some(Container::Wav) => wav::open(input, log),
        Some(Container::Ogg) => ogg::open(input, log),
        Some(container) => compressed::open(container, input, None, log),
        None => Err(log.error(
            "it does not begin as a WAV, FLAC, MP3, Ogg or M4A file does; convert it to WAV, \
             or give its raw format if it is PCM without a header",
        )),
    }
}
