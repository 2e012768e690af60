//! The chunks of a WAV, RF64 or BW64 file, and where its samples really end.

mod format;
pub mod tags;
pub mod triggered;
pub mod write;

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use groundsense_data::Result;

use crate::sound::compressed;
use crate::sound::container::Container;
use crate::sound::encoding::{Encoding, RawFormat};
use crate::sound::input::Input;
use crate::sound::log::Log;
use crate::sound::pcm::{Extent, Pcm};
use crate::sound::reader::{Opened, SoundInfo};
use format::WavFormat;
use tags::{ChunkId, Tags, chunk_header, could_be_sound};
use triggered::Gaps;

const MOST_CHUNKS: usize = 10_000;
/// Of a longer chunk, only so much is looked at.
const KEPT_CHUNK_BYTES: u64 = 64 << 10;

#[derive(Default)]
struct Header {
    /// Where the header says that the file ends.
    end: u64,
    /// RF64's size of the samples.
    long_data_bytes: Option<u64>,
    format: Option<WavFormat>,
    tags: Tags,
}

pub fn open(mut input: Input, log: &mut Log) -> Result<Opened> {
    let mut header = Header::default();
    let extent = header.read(&mut input, log).map_err(|error| log.error(error))?;
    let (format, tags) = (header.format.ok_or_else(|| log.error("the WAV header has no format chunk"))?, header.tags);
    let WavFormat { rate, channels, .. } = format;
    let stored_bytes = [extent.bytes, input.remaining()].into_iter().flatten().min();
    let is_triggered = tags.is_triggered() || has_triggered_name(&log.name);
    let (info, source): Opened = match format.encoding {
        Some(encoding) => {
            let format = RawFormat { encoding, rate, channels };
            let is_audiomoth = is_triggered || tags.is_audiomoth() || log.name.to_lowercase().contains("audiomoth");
            let gaps = (is_audiomoth && encoding == Encoding::S16Le && channels == 1)
                .then(|| Gaps::new(is_triggered, input.position()));
            let frames = stored_bytes.map(|bytes| bytes / format.frame_bytes() as u64);
            let stated_frames = extent.bytes.map(|bytes| bytes / format.frame_bytes() as u64);
            (
                SoundInfo { stated_frames, ..SoundInfo::new(rate, channels, frames) },
                Box::new(Pcm::new(input, format, extent, gaps)),
            )
        }
        None => {
            let plain = Cursor::new(format.plain_header(extent.bytes)).chain(input);
            compressed::open(Container::Wav, Input::stream(plain), format.block_bytes, log)?
        }
    };
    Ok((SoundInfo { began: tags.began(rate), is_triggered, ..info }, source))
}

impl Header {
    /// Leaves `input` at the first sample.
    fn read(&mut self, input: &mut Input, log: &mut Log) -> io::Result<Extent> {
        self.end = input.position() + 8 + chunk_header(&input.next_bytes(12)?).map_or(0, |(_, size)| size);
        let size = self.read_until_samples(input)?;
        let stated = self.long_data_bytes.filter(|_| size == u32::MAX.into()).unwrap_or(size);
        let start = input.position();
        // Recorders that cannot know the length write nothing, or about the largest signed or unsigned number.
        let is_placeholder = matches!(stated, 0 | 0x7FFF_0000..=0x8000_FFFF | 0xFFFF_0000..=0xFFFF_FFFF)
            || stated >= i64::MAX as u64 >> 1;
        let is_last_chunk = self.end <= start.saturating_add(stated).saturating_add(1);
        let Some(stored) = input.remaining() else {
            let is_empty = stated == 0 && !is_last_chunk && !could_be_sound(input.peek(9)?);
            return Ok(Extent { bytes: (is_empty || !is_placeholder).then_some(stated), may_go_on: is_last_chunk });
        };
        let mut is_unfinished = is_placeholder && stated > stored;
        if stated < stored {
            input.pass(stated)?;
            let is_tag = !could_be_sound(input.peek(9)?);
            let has_chunks = self.read_after_samples(input, stated)?;
            let has_wrapped = (stored - stated).is_multiple_of(1 << 32);
            if !is_tag && !has_chunks {
                is_unfinished = is_placeholder || is_last_chunk || has_wrapped;
                if !is_unfinished {
                    log.note(format!("at byte {}: what follows the sound is no WAV chunk", start + stated));
                }
            }
            input.seek(SeekFrom::Start(start))?;
        }
        if is_unfinished {
            log.note("its header was never finished, so the sound is read to the end of the file");
        }
        Ok(Extent { bytes: (!is_unfinished).then_some(stated), may_go_on: false })
    }

    /// Returns the size in the `data` chunk's header.
    fn read_until_samples(&mut self, input: &mut Input) -> io::Result<u64> {
        for _ in 0..MOST_CHUNKS {
            let at = input.position();
            let invalid = |cause: &str| io::Error::other(format!("at byte {at}: {cause}"));
            let bytes = input.next_bytes(8)?;
            match chunk_header(&bytes) {
                Some((id, size)) if &id == b"data" => return Ok(size),
                Some((id, size)) => self.read_chunk(input, &id, size).map_err(|error| invalid(&error.to_string()))?,
                None if bytes.len() < 8 => return Err(invalid("the WAV file ends before its sound begins")),
                None => return Err(invalid("the WAV header is damaged: no chunk begins here")),
            }
            pass_padding(input, input.position() - at)?;
        }
        Err(io::Error::other(format!("the WAV header has no sound in its first {MOST_CHUNKS} chunks")))
    }

    /// Returns whether any whole chunk follows the samples.
    fn read_after_samples(&mut self, input: &mut Input, mut previous_size: u64) -> io::Result<bool> {
        for count in 0..MOST_CHUNKS {
            pass_padding(input, previous_size)?;
            let next = chunk_header(&input.next_bytes(8)?).filter(|&(_, size)| Some(size) <= input.remaining());
            let Some((id, size)) = next else { return Ok(count > 0) };
            self.read_chunk(input, &id, size)?;
            previous_size = size;
        }
        Ok(true)
    }

    fn read_chunk(&mut self, input: &mut Input, id: &ChunkId, size: u64) -> io::Result<()> {
        let is_wanted = matches!(id, b"fmt " | b"ds64") || Tags::CHUNKS.contains(&id);
        let kept = if is_wanted { size.min(KEPT_CHUNK_BYTES) } else { 0 };
        let body = input.next_bytes(kept as usize)?;
        match id {
            b"fmt " if self.format.is_none() => self.format = Some(WavFormat::parse(body).map_err(io::Error::other)?),
            b"ds64" => {
                if let [file, data, ..] = *body.as_chunks().0 {
                    self.end = u64::from_le_bytes(file).saturating_add(8);
                    self.long_data_bytes = Some(u64::from_le_bytes(data));
                }
            }
            _ => self.tags.add(id, body),
        }
        input.pass(size - kept)
    }
}

/// A chunk of odd size should be followed by one byte, which some writers forget and some do not clear.
fn pass_padding(input: &mut Input, size: u64) -> io::Result<()> {
    if size % 2 == 1 && !input.peek(1)?.first().is_some_and(u8::is_ascii_alphabetic) {
        input.pass(1)?;
    }
    Ok(())
}

/// AudioMoth puts a `T` after the time.
fn has_triggered_name(name: &str) -> bool {
    let stem = Path::new(name).file_stem().unwrap_or_default().as_encoded_bytes();
    matches!(stem.last_chunk::<8>(), Some([b'_', time @ .., b'T' | b't']) if time.iter().all(u8::is_ascii_digit))
}
