//! Delimited text with a header, which is found by a column that it must have.
//!
//! Looking for that column settles the separator and skips titles at once, and needs only one row after
//! the header, since a live stream has not sent the rest yet.

mod cells;
pub(crate) mod columns;
pub(crate) mod cut;
pub(crate) mod formulas;
pub(crate) mod lines;
pub mod rows;
pub(crate) mod time_columns;
pub(crate) mod units;
pub(crate) mod values;

use groundsense_data::{Error, Result};

pub use cells::Cells;
use lines::{Lines, MOST_TITLE_LINES};

pub const EMPTY: &str = "the file is empty";
const SEPARATORS: [u8; 4] = *b",;\t|";
/// A quoted cell that goes on for more lines than this has lost its closing quote.
const MOST_ROW_LINES: u64 = 200;
const LONGEST_ROW: usize = 1 << 16;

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
        let Some((cells, header)) = find_header(&mut lines, &is_header)? else { return Err(no_header(lines, wanted)) };
        let table = Self::below(lines, cells, header)?;
        if is_header(&table.header) { Ok(table) } else { Err(table.lines.error("these units do not fit the header")) }
    }

    /// The table whose `header` is the current line. A row of units below it becomes part of it.
    pub fn below(mut lines: Lines, mut cells: Cells, mut header: Vec<String>) -> Result<Self> {
        let (mut before_rows, mut first_row) = (lines.number, Vec::new());
        while first_row.is_empty() && lines.look_ahead(2 * MOST_TITLE_LINES)? {
            // The next line of a quoted cell may look like anything.
            if !cells.split(lines.line()) && !is_comment(lines.line()) {
                break;
            }
            let row = cells.words(lines.line());
            if units::is_row(&row) {
                units::add_row(&mut header, &row);
                before_rows = lines.number;
            } else if cells.filled() > 0 && !is_comment(lines.line()) {
                first_row = row;
            }
        }
        lines.rewind(before_rows);
        Ok(Self { lines, cells, header, first_row })
    }

    /// Splits the current line into `cells`, as a row of its own. `None` if it is empty, a comment or the header again.
    pub fn split_line(&mut self) -> Option<Result<()>> {
        let is_whole = self.cells.split(self.lines.line());
        let is_header = || self.cells.iter().eq(self.header.iter().map(String::as_bytes));
        if is_comment(self.lines.line()) || (is_whole && self.cells.filled() == 0) || is_header() {
            return None;
        }
        let split = if is_whole { self.check_width() } else { Err(self.lines.error("a quote is not closed")) };
        Some(split.and_then(|()| cut::check(&self.lines, self.cells.separator)))
    }

    /// Splits a list's next row that is neither empty nor a comment into `cells`, and returns its first line's number.
    pub fn next_row(&mut self) -> Result<Option<u64>> {
        while self.lines.advance_in_list()? {
            let (line, mut row) = (self.lines.number, self.lines.line().to_vec());
            // A name may begin with the mark alone.
            if row.starts_with(b"# ") {
                continue;
            }
            // A lone column's commas are decimal ones.
            if self.header.len() == 1
                && row.split(|&byte| byte == b',').all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit))
            {
                row = [b"\"", &*row, b"\""].concat();
            }
            while !self.cells.split(&row) {
                if row.len() > LONGEST_ROW || self.lines.number - line >= MOST_ROW_LINES || !self.lines.advance()? {
                    return Err(Error::at(&self.lines.name, line, "a quote is not closed"));
                }
                row.push(self.lines.ending_above());
                row.extend(self.lines.line());
            }
            if self.cells.filled() > 0 {
                // A row of several lines has shown its end by its closing quote.
                if self.lines.number == line {
                    cut::check(&self.lines, if self.header.len() > 1 { self.cells.separator } else { b'\t' })?;
                }
                return self.check_width().map(|()| Some(line));
            }
        }
        Ok(None)
    }

    /// The complaint about a row with more cells than the header, if it has them.
    fn check_width(&self) -> Result<()> {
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

/// Moves on to the next line for whose cells `is_header` holds.
pub fn find_header(lines: &mut Lines, is_header: impl Fn(&[String]) -> bool) -> Result<Option<(Cells, Vec<String>)>> {
    while lines.look_ahead(MOST_TITLE_LINES)? {
        if let found @ Some(_) = split_header(lines.line(), &is_header) {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The complaint about a file in which no header was found.
pub fn no_header(mut lines: Lines, wanted: &str) -> Error {
    let last = lines.number;
    lines.rewind(0);
    while lines.number < last && lines.advance_without_waiting() {
        if !lines.line().trim_ascii().is_empty() {
            return lines.error(format!("found no header with {wanted}; the file begins {}", quote(lines.line())));
        }
    }
    Error::in_file(&lines.name, if last < MOST_TITLE_LINES { EMPTY } else { "its first 200 lines are empty" })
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
