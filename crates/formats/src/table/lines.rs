//! Lines of text from a file or a live stream, in constant memory.

use std::io::{ErrorKind, Read, stdin};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use groundsense_data::{Error, Result};

use crate::container;

const CHUNK_BYTES: usize = 64 << 10;
const LONGEST_LINE: usize = 1 << 20;
/// Of the lines that were passed, so much is kept for [`Lines::above`].
const KEPT_BYTES: usize = 16 << 10;
pub const MOST_TITLE_LINES: u64 = 200;
const MOST_TITLE_BYTES: usize = 1 << 20;
const MOST_COLUMNS: usize = 16_384;
const MOST_LIST_LINES: u64 = 5_000_000;

pub fn check_columns(count: usize) -> std::result::Result<(), String> {
    (count <= MOST_COLUMNS).then_some(()).ok_or_else(|| format!("it has {count} columns; {MOST_COLUMNS} can be read"))
}

#[derive(PartialEq)]
enum State {
    Open,
    Ended,
    /// The input's last line had no ending, and was given one.
    Unended,
    /// A packed file has ended before its end.
    Cut,
    Failed(Error),
}

pub struct Lines {
    /// The file's name in messages.
    pub name: String,
    /// The number of the current line, from 1.
    pub number: u64,
    source: Box<dyn Read + Send>,
    state: State,
    buffer: Vec<u8>,
    /// The place in the buffer of what followed the last [`Self::rewind`].
    top: usize,
    line: Range<usize>,
    unread: Range<usize>,
    ended_in_return: bool,
}

impl Lines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let (name, text) = match path == Path::new("-") {
            true => ("standard input".into(), container::inflated(stdin(), None)),
            false => (path.display().to_string(), container::text(path)),
        };
        let text = text.map_err(|error| Error::in_file(&name, error))?;
        Ok(Self::new(name, text))
    }

    pub fn new(name: String, source: impl Read + Send + 'static) -> Self {
        let source = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
        let (state, buffer) = (State::Open, Vec::new());
        Self { name, number: 0, source, state, buffer, top: 0, line: 0..0, unread: 0..0, ended_in_return: false }
    }

    /// The current line, without its ending.
    #[inline]
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// The last byte of the ending before the current line, which must not be the first.
    pub fn ending_above(&self) -> u8 {
        self.buffer[self.line.start - 1]
    }

    /// Some of the lines before the current one, the nearest first, and empty ones among them.
    pub fn above(&self) -> impl Iterator<Item = &[u8]> {
        let text = &self.buffer[self.line.start.saturating_sub(KEPT_BYTES).max(self.top)..self.line.start];
        let mut lines = text.split(|byte| b"\r\n".contains(byte));
        // The first is the end of a line that is not wanted, or not whole.
        lines.next();
        lines.rev()
    }

    /// Whether the input has ended inside a line, which is the last of those that have arrived.
    #[inline]
    pub fn lacks_last_ending(&self) -> bool {
        matches!(self.state, State::Unended)
    }

    /// Whether the input has ended inside the current line.
    #[inline]
    pub fn is_unended(&self) -> bool {
        self.lacks_last_ending() && self.unread.is_empty()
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

    /// Forgets the lines that were passed, and waits for more bytes. `false` is the end of the input.
    pub fn refill(&mut self) -> Result<bool> {
        if self.buffer.len() - self.unread.end < CHUNK_BYTES / 2 {
            let gone = self.unread.start.saturating_sub(KEPT_BYTES);
            self.buffer.copy_within(gone..self.unread.end, 0);
            (self.top, self.line) = (self.top.saturating_sub(gone), 0..0);
            self.unread = self.unread.start - gone..self.unread.end - gone;
        }
        self.read_more()
    }

    fn read_more(&mut self) -> Result<bool> {
        groundsense_data::checkpoint();
        let next_line = |cause| Err(Error::at(&self.name, self.number + 1, cause));
        match &self.state {
            State::Ended | State::Unended => return Ok(false),
            State::Cut => return next_line("the packed file is cut short here"),
            State::Failed(error) => return Err(error.clone()),
            State::Open if self.unread.len() > LONGEST_LINE => {
                return next_line("the line is longer than 1 MB; is this a text table?");
            }
            State::Open => {}
        }
        let len = self.buffer.len().max(KEPT_BYTES + CHUNK_BYTES).max(self.unread.end + CHUNK_BYTES / 2);
        self.buffer.resize(len, 0);
        match self.source.read(&mut self.buffer[self.unread.end..len.min(self.unread.start + LONGEST_LINE + 1)]) {
            Ok(0) if self.unread.is_empty() => self.state = State::Ended,
            Ok(0) => {
                self.buffer[self.unread.end] = b'\n';
                (self.state, self.unread.end) = (State::Unended, self.unread.end + 1);
            }
            Ok(read) => self.unread.end += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.state = State::Cut,
            Err(error) => self.state = State::Failed(Error::in_file(&self.name, error)),
        }
        Ok(true)
    }

    /// Whether the last error was that a packed file is cut short. If so, the input now ends there.
    pub fn accept_cut(&mut self) -> bool {
        let is_cut = self.state == State::Cut;
        if is_cut {
            self.state = State::Ended;
        }
        is_cut
    }

    /// Moves to the next line. `false` is the end of the input.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        self.advance_by(Self::refill)
    }

    #[inline]
    fn advance_by(&mut self, read: fn(&mut Self) -> Result<bool>) -> Result<bool> {
        while !self.advance_without_waiting() {
            if !read(self)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As [`Self::advance`], for a list that is kept in memory.
    pub fn advance_in_list(&mut self) -> Result<bool> {
        match self.advance()? {
            true if self.number > MOST_LIST_LINES + 2 * MOST_TITLE_LINES => {
                Err(self.error(format!("a list has at most {MOST_LIST_LINES} rows")))
            }
            has_line => Ok(has_line),
        }
    }

    /// As [`Self::advance`], up to the `last` line that may be a header or its first row. None is forgotten.
    pub fn look_ahead(&mut self, last: u64) -> Result<bool> {
        if self.number >= last || self.line.end > MOST_TITLE_BYTES || !self.advance_by(Self::read_more)? {
            return Ok(false);
        }
        let line = self.line();
        let separators = super::SEPARATORS.map(|separator| memchr::memchr_iter(separator, line).count());
        let words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).count();
        let columns = separators.into_iter().max().filter(|&most| most > 0).map_or(words, |most| most + 1);
        check_columns(columns).map(|()| true).map_err(|cause| self.error(cause))
    }

    /// Goes back to the line of this `number`, or with 0 to the start. Only [`Self::look_ahead`] may have moved on.
    pub fn rewind(&mut self, number: u64) {
        (self.number, self.line, self.unread.start, self.ended_in_return) = (0, 0..0, 0, false);
        while self.number < number && self.advance_without_waiting() {}
        self.top = self.line.end;
    }
}
