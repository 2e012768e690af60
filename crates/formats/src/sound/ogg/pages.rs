//! The pages of an Ogg file. symphonia's own reader puts the page after a lost one in the lost one's place.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::sound::input::Input;

/// The capture pattern and the only version.
const SIGNATURE: &[u8] = b"OggS\0";
const HEADER_BYTES: usize = 27;
const LONGEST_PAGE: u64 = 65_307;
const CHUNK_BYTES: usize = 16 << 10;

pub struct Page {
    pub continues_packet: bool,
    pub is_first: bool,
    pub is_last: bool,
    /// The frames up to the end of the last packet that ends here, if any does.
    pub end: Option<u64>,
    pub stream: u32,
    pub number: u32,
    /// A packet ends with the first segment that is shorter than 255 bytes.
    pub segment_bytes: Vec<u8>,
    pub body: Vec<u8>,
}

pub struct Pages {
    input: Input,
    buffer: Vec<u8>,
    start: usize,
}

impl Pages {
    pub fn new(input: Input) -> Self {
        Self { input, buffer: Vec::new(), start: 0 }
    }

    /// The next page that is whole and has the right checksum.
    pub fn next(&mut self) -> io::Result<Option<Page>> {
        while self.peek(HEADER_BYTES)?.is_some() {
            if self.buffer[self.start..].starts_with(SIGNATURE)
                && let Some(page) = self.page_here()?
            {
                return Ok(Some(page));
            }
            self.start += 1;
        }
        Ok(None)
    }

    /// The last page of a file, without moving on. `None` for a stream.
    pub fn last(&mut self) -> io::Result<Option<Page>> {
        let (position, Some(remaining)) = (self.input.position(), self.input.remaining()) else { return Ok(None) };
        self.input.seek(SeekFrom::Start((position + remaining).saturating_sub(LONGEST_PAGE)))?;
        let tail = self.input.next_bytes(LONGEST_PAGE as usize)?;
        self.input.seek(SeekFrom::Start(position))?;
        let Some(at) = memchr::memmem::rfind(&tail, SIGNATURE) else { return Ok(None) };
        Self { input: Input::stream(io::empty()), buffer: tail, start: at }.page_here()
    }

    fn page_here(&mut self) -> io::Result<Option<Page>> {
        let Some(header) = self.peek(HEADER_BYTES)? else { return Ok(None) };
        let body_at = HEADER_BYTES + usize::from(header[HEADER_BYTES - 1]);
        let Some(header) = self.peek(body_at)? else { return Ok(None) };
        let len = body_at + header[HEADER_BYTES..].iter().map(|&bytes| usize::from(bytes)).sum::<usize>();
        let Some(bytes) = self.peek(len)? else { return Ok(None) };
        let field = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index]));
        let mut checksum = Crc32::new(0);
        for part in [&bytes[..22], &[0; 4], &bytes[26..]] {
            checksum.process_buf_bytes(part);
        }
        if checksum.crc() != field(22) {
            return Ok(None);
        }
        let page = Page {
            continues_packet: bytes[5] & 1 != 0,
            is_first: bytes[5] & 2 != 0,
            is_last: bytes[5] & 4 != 0,
            end: u64::try_from(i64::from(field(6)) | i64::from(field(10)) << 32).ok(),
            stream: field(14),
            number: field(18),
            segment_bytes: bytes[HEADER_BYTES..body_at].to_vec(),
            body: bytes[body_at..].to_vec(),
        };
        self.start += len;
        Ok(Some(page))
    }

    fn peek(&mut self, count: usize) -> io::Result<Option<&[u8]>> {
        while self.buffer.len() - self.start < count {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let mut chunk = [0; CHUNK_BYTES];
            match self.input.read(&mut chunk)? {
                0 => return Ok(None),
                read => self.buffer.extend(&chunk[..read]),
            }
        }
        Ok(Some(&self.buffer[self.start..][..count]))
    }
}
