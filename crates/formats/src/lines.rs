//! Lines of text from a file or a live stream, in constant memory.

use std::io::{ErrorKind, Read, stdin};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use groundsense_data::{Error, Result};

use crate::container;

const CHUNK_BYTES: usize = 64 << 10;
const LONGEST_LINE: usize = 1 << 20;

pub struct Lines {
    /// The file's name in messages.
    pub name: String,
    /// The number of the current line, from 1.
    pub number: u64,
    /// Whether a packed file has ended before its end.
    pub is_cut: bool,
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    line: Range<usize>,
    unread: Range<usize>,
    ended_in_return: bool,
}

impl Lines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            let name = "standard input";
            return Ok(Self::new(
                name.into(),
                container::inflated(stdin()).map_err(|error| Error::in_file(name, error))?,
            ));
        }
        let text = container::text(path).map_err(|error| Error::in_file(path.display(), error))?;
        Ok(Self::new(path.display().to_string(), text))
    }

    pub fn new(name: String, source: impl Read + Send + 'static) -> Self {
        let source = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
        Self {
            name,
            number: 0,
            is_cut: false,
            source,
            buffer: vec![0; CHUNK_BYTES],
            line: 0..0,
            unread: 0..0,
            ended_in_return: false,
        }
    }

    /// The current line, without its ending.
    #[inline]
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// An error at the current line.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(&self.name, self.number, cause)
    }

    /// All that has arrived, from the start of the next line on, and its place in the buffer.
    #[inline]
    pub fn arrived(&mut self) -> (&[u8], usize) {
        if self.ended_in_return && !self.unread.is_empty() {
            self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            self.ended_in_return = false;
        }
        (&self.buffer[self.unread.clone()], self.unread.start)
    }

    /// Passes so many `lines`, of which the last has its ending at this place in the buffer.
    #[inline]
    pub fn pass(&mut self, lines: usize, ending: usize) {
        self.ended_in_return = self.buffer[ending] == b'\r';
        self.unread.start = ending + 1;
        self.number += lines as u64;
    }

    /// Moves to the next line if it has already arrived.
    #[inline]
    pub fn advance_without_waiting(&mut self) -> bool {
        let (arrived, start) = self.arrived();
        let Some(len) = memchr::memchr2(b'\n', b'\r', arrived) else { return false };
        self.line = start..start + len;
        self.pass(1, self.line.end);
        true
    }

    /// Waits for more bytes. `false` is the end of the input.
    pub fn refill(&mut self) -> Result<bool> {
        groundsense_data::checkpoint();
        if self.is_cut {
            return Ok(false);
        }
        self.buffer.copy_within(self.unread.clone(), 0);
        (self.line, self.unread) = (0..0, 0..self.unread.len());
        if self.unread.end > LONGEST_LINE {
            return Err(Error::at(&self.name, self.number + 1, "the line is longer than 1 MB; is this a text table?"));
        }
        self.buffer.resize(self.buffer.len().max(CHUNK_BYTES).max(self.unread.end + CHUNK_BYTES / 2), 0);
        match self.source.read(&mut self.buffer[self.unread.end..]) {
            Ok(0) if self.unread.is_empty() => return Ok(false),
            Ok(0) => {
                self.buffer[self.unread.end] = b'\n';
                self.unread.end += 1;
            }
            Ok(read) => self.unread.end += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.is_cut = true;
                return Err(Error::at(&self.name, self.number + 1, "the packed file is cut short here"));
            }
            Err(error) => return Err(Error::in_file(&self.name, error)),
        }
        Ok(true)
    }

    /// Has the last `lines` that were read come again.
    pub fn put_back(&mut self, lines: &[Vec<u8>]) {
        if !lines.is_empty() {
            let ending = if std::mem::take(&mut self.ended_in_return) { b"\r" } else { b"\n" };
            self.buffer = [&lines.join(&b'\n')[..], ending, &self.buffer[self.unread.clone()]].concat();
            (self.line, self.unread) = (0..0, 0..self.buffer.len());
            self.number -= lines.len() as u64;
        }
    }

    /// Moves to the next line. `false` is the end of the input.
    pub fn advance(&mut self) -> Result<bool> {
        while !self.advance_without_waiting() {
            if !self.refill()? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
