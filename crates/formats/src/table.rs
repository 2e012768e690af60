//! Delimited text with a header, which is found by a column that it must have.
//!
//! Looking for that column settles the separator and skips titles at once, and needs no rows after
//! the header, which a live stream has not sent yet.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use groundsense_data::{Error, Result};

use crate::lines::Lines;

const SEPARATORS: [u8; 4] = *b",;\t|";
const MOST_TITLE_LINES: u64 = 200;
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
    fn new(separator: u8) -> Self {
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

    /// The number of cells, up to the last that holds anything.
    pub fn filled(&self) -> usize {
        self.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(index, _)| index + 1)
    }
}

pub struct Table {
    pub lines: Lines,
    pub cells: Cells,
    pub header: Vec<String>,
}

impl Table {
    /// Reads up to the first line for whose cells `is_header` holds. `wanted` says what that looks for.
    pub fn open(mut lines: Lines, wanted: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        let mut first = None;
        while lines.number < MOST_TITLE_LINES && lines.advance()? {
            // With the wrong separator a header can still begin with the wanted word, so the most cells win.
            let mut best: Option<(Cells, Vec<String>)> = None;
            for separator in separators(lines.line()) {
                let mut cells = Cells::new(separator);
                cells.split(lines.line());
                let header: Vec<String> = cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect();
                if is_header(&header) && best.as_ref().is_none_or(|(_, best)| header.len() > best.len()) {
                    best = Some((cells, header));
                }
            }
            if let Some((cells, header)) = best {
                return Ok(Self { lines, cells, header });
            }
            if first.is_none() && !lines.line().trim_ascii().is_empty() {
                first = Some(
                    lines.error(format!("found no header with {wanted}; the file begins {}", quote(lines.line()))),
                );
            }
        }
        Err(first.unwrap_or_else(|| Error::in_file(&lines.name, "the file is empty")))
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

/// The separators that `line` may have. Spaces count only where there is no other, and a lone cell takes commas.
fn separators(line: &[u8]) -> Vec<u8> {
    let found: Vec<u8> = SEPARATORS.into_iter().filter(|separator| line.contains(separator)).collect();
    if found.is_empty() { b", ".into() } else { found }
}

/// The start of a user's text, fit for a message.
pub fn quote(text: &[u8]) -> String {
    format!("{:?}{}", String::from_utf8_lossy(&text[..text.len().min(60)]), if text.len() > 60 { "..." } else { "" })
}
