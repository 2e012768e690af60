//! Tells a last row that a power loss cut from one that only lacks its line ending, as many whole files' do.

use groundsense_data::Result;

use super::lines::Lines;
use super::{Cells, is_comment};

/// Fewer rows set no pattern. Of n rows and one more like them, that one is the shortest in 1 of n + 1 cases at most.
const LEAST_ROWS: usize = 16;

/// What grows as a number or a time is written out: whether it has a fraction, and the length of that or of the whole.
fn extent(cell: &[u8]) -> (bool, usize) {
    // A minus comes and goes.
    let cell: Vec<_> = cell.iter().filter(|&&byte| byte != b'-').collect();
    cell.iter().position(|byte| b".,".contains(byte)).map_or((false, cell.len()), |at| (true, cell.len() - at))
}

fn is_figure(cell: &[u8]) -> bool {
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    unsigned.first().is_some_and(u8::is_ascii_digit)
        && unsigned.last().is_some_and(|last| last.is_ascii_digit() || *last == b'Z')
}

/// Whether `cell` stops inside a word of `whole`.
fn stops_inside(cell: &[u8], whole: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let next = whole.strip_prefix(cell).and_then(<[u8]>::first);
    next.is_some_and(|next| is_letter(next) || (next.is_ascii_digit() && !cell.last().is_some_and(u8::is_ascii_digit)))
}

/// Refuses the current line if the input ends inside it, and it stops earlier than every row near it does.
#[inline]
pub fn check(lines: &Lines, separator: u8) -> Result<()> {
    match lines.is_unended() && is_short(lines, separator) {
        true => Err(lines.error("the file seems cut short inside this row (if it is whole, end the line)")),
        false => Ok(()),
    }
}

#[cold]
fn is_short(lines: &Lines, separator: u8) -> bool {
    let mut cells = Cells::new(separator);
    let mut end_of = |line: &[u8]| {
        cells.split(line);
        (cells.iter().count(), cells.iter().last().unwrap_or_default().to_vec())
    };
    let (width, last) = end_of(lines.line());
    let is_row = |line: &&[u8]| !line.trim_ascii().is_empty() && !is_comment(line);
    let rows: Vec<_> = lines.above().filter(is_row).map(end_of).collect();
    let mut ends = rows.iter().map(|row| &row.1[..]);
    if rows.len() < LEAST_ROWS {
        false
    } else if rows.iter().all(|row| row.0 > width) {
        true
    } else if ends.clone().all(is_figure) {
        ends.all(|end| extent(end) > extent(&last))
    } else {
        ends.clone().all(|end| end != last) && ends.any(|end| stops_inside(&last, end))
    }
}
