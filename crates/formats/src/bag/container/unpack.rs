//! Compressed chunks, files and messages.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::{MOST_BYTES, invalid, refusal};

pub const ZSTD: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
/// A file unpacks to at most so many bytes, and so many times its packed bytes more.
const MOST_UNPACKED: (u64, u64) = (256 << 20, 2000);

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    None,
    Bz2,
    Lz4,
    Zstd,
}

impl Codec {
    pub fn named(name: &[u8]) -> io::Result<Self> {
        Ok(match name {
            b"" | b"none" => Self::None,
            b"bz2" => Self::Bz2,
            b"lz4" => Self::Lz4,
            b"zstd" => Self::Zstd,
            _ => {
                return Err(invalid(format!("its compression, {:.20}, is not known", name.escape_ascii().to_string())));
            }
        })
    }

    /// Unpacks at most `most` bytes. After an error, `plain` holds what came before it.
    pub fn unpack(self, packed: &[u8], most: u64, is_cut: bool, plain: &mut Vec<u8>) -> io::Result<()> {
        plain.clear();
        let most = most.min(MOST_BYTES as u64);
        let decoder: Box<dyn Read> = match self {
            Self::None => Box::new(packed),
            Self::Bz2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Lz4 if is_cut => return cut_lz4(packed, most as usize, plain).ok_or_else(super::cut),
            Self::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
        };
        // One byte more makes the decoder reach its checksum.
        decoder.take(most + 1).read_to_end(plain).map(drop)
    }
}

/// Unpacks an LZ4 frame up to the byte where it was cut. A library gives whole blocks only, and a chunk is one block.
fn cut_lz4(mut packed: &[u8], most: usize, plain: &mut Vec<u8>) -> Option<()> {
    let length = |block: &mut &[u8], nibble: u8| {
        let (mut length, mut has_more) = (usize::from(nibble), nibble == 15);
        while has_more {
            let more = *block.split_off_first()?;
            (length, has_more) = (length.checked_add(more.into())?, more == 255);
        }
        Some(length)
    };
    let flags = usize::from(*packed.strip_prefix(&[0x04, 0x22, 0x4D, 0x18])?.first()?);
    packed.split_off(..7 + (flags & 8) + 4 * (flags & 1))?;
    loop {
        let size = u32::from_le_bytes(*packed.split_off(..4)?.first_chunk()?);
        if size == 0 {
            return Some(());
        }
        let mut block = packed.split_off(..packed.len().min(size as usize & 0x7FFF_FFFF))?;
        if size >> 31 == 1 {
            plain.extend_from_slice(std::mem::take(&mut block));
        }
        while let Some(&token) = block.split_off_first() {
            let literals = length(&mut block, token >> 4)?;
            plain.extend_from_slice(block.split_off(..literals.min(block.len()))?);
            let Some(&[low, high]) = block.split_off(..2) else { break };
            let back = Some(usize::from(u16::from_le_bytes([low, high]))).filter(|&back| back > 0)?;
            let from = plain.len().checked_sub(back)?;
            let repeated =
                length(&mut block, token & 15).filter(|&length| length < most.saturating_sub(plain.len()))?;
            (from..from + repeated + 4).for_each(|at| plain.push(plain[at]));
        }
        packed.split_off(..(flags & 16) / 4)?;
    }
}

/// Unpacks a file that rosbag2 compressed as a whole, as far as it goes.
pub fn file(path: &Path, losses: &mut Vec<String>) -> io::Result<File> {
    let no_room = |fault| io::Error::other(format!("cannot be unpacked into the temporary folder: {fault}"));
    let (packed, mut plain) = (File::open(path)?, tempfile::tempfile().map_err(no_room)?);
    let (mut decoder, mut buffer, mut written) = (zstd::Decoder::new(&packed)?, vec![0; 1 << 17], 0);
    loop {
        let (spare, times) = MOST_UNPACKED;
        if written > spare && written - spare > times * (&packed).stream_position()? {
            return Err(refusal(format!(
                "unpacks to over {times} times its size; if that is right, run `zstd -d` on it"
            )));
        }
        match decoder.read(&mut buffer) {
            Ok(0) => return Ok(plain),
            Ok(len) => {
                plain.write_all(&buffer[..len]).map_err(no_room)?;
                written += len as u64;
            }
            Err(fault) => {
                losses.push(format!("unpacks only in part ({fault})"));
                return Ok(plain);
            }
        }
    }
}

/// Unpacks messages that rosbag2 compressed one by one. No CDR message begins as they do.
#[derive(Default)]
pub struct Unpacker {
    context: Option<zstd::bulk::Decompressor<'static>>,
    plain: Vec<u8>,
}

impl Unpacker {
    /// A message that does not unpack is given as it is, and will not decode.
    #[inline]
    pub fn plain<'a>(&'a mut self, message: &'a [u8]) -> &'a [u8] {
        if message.starts_with(&ZSTD) && self.unpack(message).is_ok() { &self.plain } else { message }
    }

    fn unpack(&mut self, message: &[u8]) -> io::Result<()> {
        match zstd::zstd_safe::get_frame_content_size(message) {
            Ok(Some(size)) if size <= MOST_BYTES as u64 => {
                self.plain.clear();
                self.plain.try_reserve(size as usize)?;
                self.context.get_or_insert_default().decompress_to_buffer(message, &mut self.plain).map(drop)
            }
            Ok(None) => {
                Codec::Zstd.unpack(message, u64::MAX, false, &mut self.plain)?;
                if self.plain.len() > MOST_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}
