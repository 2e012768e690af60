//! Delimited text with a header, which is found by a column that it must have.
//!
//! Looking for that column settles the separator and skips titles at once, and needs only one row after
//! the header, since a live stream has not sent the rest yet.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use groundsense_data::{Error, Result};

use crate::lines::Lines;
use crate::units;

pub const EMPTY: &str = "the file is empty";
const SEPARATORS: [u8; 4] = *b",;\t|";
pub const MOST_TITLE_LINES: u64 = 200;
const LONGEST_ROW: usize = 1 << 16;

/// The cells of one row. Its memory is reused for the next.
pub struct Cells {
    pub separator: u8,
    parser: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

impl Cells {
    pub fn new(separator: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).build();
        Self { separator, parser, bytes: Vec::new(), ends: Vec::new(), count: 0 }
    }

    /// Splits `text`. `false` if it ends inside quotes.
    pub fn split(&mut self, text: &[u8]) -> bool {
        self.bytes.resize(self.bytes.len().max(text.len() + 2), 0);
        self.ends.resize(self.bytes.len(), 0);
        self.parser.reset();
        let text = if text.is_empty() { b" " } else { text };
        let (_, _, written, ended) = self.parser.read_record(text, &mut self.bytes, &mut self.ends);
        let (state, _, _, last) = self.parser.read_record(b"\n", &mut self.bytes[written..], &mut self.ends[ended..]);
        self.count = ended + last;
        state == ReadRecordResult::Record
    }

    /// The cells, trimmed. Spaces that align columns count as one separator.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let cells = starts.zip(&self.ends[..self.count]).map(|(&start, &end)| self.bytes[start..end].trim_ascii());
        cells.filter(|cell| self.separator != b' ' || !cell.is_empty())
    }

    /// The cells of `line` as text. The mark that makes a header a comment is no cell of its own.
    pub fn words(&mut self, line: &[u8]) -> Vec<String> {
        self.split(line);
        let mut words: Vec<String> = self.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect();
        if self.separator == b' ' && words.len() > 1 && ["#", "%", "//"].contains(&&*words[0]) {
            words.remove(0);
            words[0].insert(0, '#');
        }
        words
    }

    /// The number of cells, up to the last that holds anything.
    pub fn filled(&self) -> usize {
        self.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(index, _)| index + 1)
    }
}

pub struct Table {
    pub lines: Lines,
    pub cells: Cells,
    pub header: Vec<String>,
    /// The cells of the first row, which is still to be read.
    pub first_row: Vec<String>,
}

impl Table {
    /// Reads up to the first line for whose cells `is_header` holds. `wanted` says what that looks for.
    pub fn open(mut lines: Lines, wanted: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        let mut first = None;
        while lines.number < MOST_TITLE_LINES && lines.advance()? {
            if let Some((cells, header)) = split_header(lines.line(), &is_header) {
                return Self::below(lines, cells, header);
            }
            if first.is_none() && !lines.line().trim_ascii().is_empty() {
                first = Some((lines.number, lines.line().to_vec()));
            }
        }
        Err(no_header(&lines.name, first.as_ref().map(|(number, line)| (*number, &**line)), wanted))
    }

    /// The table whose `header` has been read. A row of units below it becomes part of it.
    pub fn below(mut lines: Lines, mut cells: Cells, mut header: Vec<String>) -> Result<Self> {
        let (mut read, mut first_row) = (Vec::new(), Vec::new());
        while first_row.is_empty() && read.len() < MOST_TITLE_LINES as usize && lines.advance()? {
            read.push(lines.line().to_vec());
            let row = cells.words(lines.line());
            if units::add_row(&mut header, &row) {
                read.clear();
            } else if cells.filled() > 0 && !is_comment(lines.line()) {
                first_row = row;
            }
        }
        lines.put_back(&read);
        Ok(Self { lines, cells, header, first_row })
    }

    /// Splits the current line into `cells`, as a row of its own. `None` if it is empty, a comment or the header again.
    pub fn split_line(&mut self) -> Option<Result<()>> {
        let is_whole = self.cells.split(self.lines.line());
        let is_header = || self.cells.iter().eq(self.header.iter().map(String::as_bytes));
        if is_comment(self.lines.line()) || (is_whole && self.cells.filled() == 0) || is_header() {
            return None;
        }
        Some(if is_whole { self.check_width() } else { Err(self.lines.error("a quote is not closed")) })
    }

    /// Splits the next row that is neither empty nor a comment into `cells`, and returns its first line's number.
    pub fn next_row(&mut self) -> Result<Option<u64>> {
        while self.lines.advance()? {
            let (line, mut row) = (self.lines.number, self.lines.line().to_vec());
            // A lone column's commas are decimal ones.
            if self.header.len() == 1
                && !row.contains(&b'"')
                && row.split(|&byte| byte == b',').all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit))
            {
                row = [b"\"", &*row, b"\""].concat();
            }
            while !self.cells.split(&row) {
                if row.len() > LONGEST_ROW || !self.lines.advance()? {
                    return Err(Error::at(&self.lines.name, line, "a quote is not closed"));
                }
                row.extend([b" ", self.lines.line()].concat());
            }
            if self.cells.filled() > 0 && !row.starts_with(b"# ") {
                return self.check_width().map(|()| Some(line));
            }
        }
        Ok(None)
    }

    /// The complaint about a row with more cells than the header, if it has them.
    pub fn check_width(&self) -> Result<()> {
        match self.cells.filled() {
            filled if filled <= self.header.len() => Ok(()),
            filled => {
                Err(self.lines.error(format!("the row has {filled} cells, and the header {}", self.header.len())))
            }
        }
    }
}

/// A spreadsheet's error begins with `#` too, and its row must not vanish.
pub fn is_comment(line: &[u8]) -> bool {
    let errors = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    let rest = line.trim_ascii_start().strip_prefix(b"#");
    rest.is_some_and(|rest| !errors.iter().any(|error| rest.starts_with(error.as_bytes())))
}

/// The cells of `line`, if they are a header.
pub fn split_header(line: &[u8], is_header: impl Fn(&[String]) -> bool) -> Option<(Cells, Vec<String>)> {
    let split = separators(line).into_iter().map(Cells::new).map(|mut cells| (cells.words(line), cells));
    // With the wrong separator a header can still begin with the wanted word, so the most cells win.
    let best = split.filter(|(header, _)| is_header(header)).min_by_key(|(header, _)| std::cmp::Reverse(header.len()));
    best.map(|(header, cells)| (cells, header))
}

/// The complaint about a file whose `first` line that is not empty, and all after it, are no header.
pub fn no_header(name: &str, first: Option<(u64, &[u8])>, wanted: &str) -> Error {
    first.map_or(Error::in_file(name, EMPTY), |(number, line)| {
        Error::at(name, number, format!("found no header with {wanted}; the file begins {}", quote(line)))
    })
}

/// The separators that `line` may have. Spaces count only where there is no other, and a lone cell takes commas.
fn separators(line: &[u8]) -> Vec<u8> {
    let found: Vec<u8> = SEPARATORS.into_iter().filter(|separator| line.contains(separator)).collect();
    if found.is_empty() { b", ".into() } else { found }
}

/// The start of a user's text, fit for a message.
pub fn quote(text: &[u8]) -> String {
    format!("{:?}{}", String::from_utf8_lossy(&text[..text.len().min(60)]), if text.len() > 60 { "..." } else { "" })
}
