//! Finds a recording's header among titles and comments, or makes one up for bare rows of numbers.

use groundsense_data::{Reading, Result, Sensor};

use crate::columns::{channel_named, renamed, time_column};
use crate::lines::{Lines, MOST_TITLE_LINES};
use crate::table::{self, Cells, Table, units};
use crate::time::dates::Order;
use crate::time_columns::TimeColumns;
use crate::values;

pub const WANTED: &str = "a time column (time, t or timestamp) and a channel; name the time with --column \
                          time=HEADER, or if there is none give --rate HZ";
/// So many like rows of numbers are no part of a title.
const LEAST_ROWS: usize = 3;

fn is_name(cell: &&String) -> bool {
    cell.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_alphabetic)
}

/// Whether a row of cells may be a recording's header. A title such as "Time: 10:00" names no other column.
pub fn is_header(cells: &[String]) -> bool {
    cells.iter().any(|cell| time_column(cell).is_some()) && cells.iter().filter(is_name).count() > 1
}

/// A line that may be the header.
struct Candidate {
    /// Its place among the lines that were read.
    at: usize,
    cells: Cells,
    header: Vec<String>,
    time: Option<TimeColumns>,
    names_an_axis: bool,
}

impl Candidate {
    fn of(at: usize, line: &[u8], reading: &Reading) -> Option<Self> {
        let judged = |header: &[String]| {
            let names = renamed(header, reading);
            let time = TimeColumns::find(&names, &[]).filter(|_| names.iter().filter(is_name).count() > 1);
            let names_an_axis = || names.iter().any(|name| channel_named(name).sensor < Sensor::Unknown);
            (time.is_some() || (reading.rate.is_some() && names_an_axis())).then(|| (time, names_an_axis()))
        };
        let (cells, header) = table::split_header(line, |header| judged(header).is_some())?;
        let (time, names_an_axis) = judged(&header)?;
        Some(Self { at, cells, header, time, names_an_axis })
    }

    /// Whether `line` has a time and a number where this header says so. A sentence about time is followed by none.
    fn is_borne_out_by(&mut self, line: &[u8]) -> bool {
        let row = self.cells.words(line);
        let has_time = self.time.as_ref().is_none_or(|time| {
            let cell = row.get(time.main).map_or(&[][..], String::as_bytes);
            [Order::DayFirst, Order::MonthFirst].iter().any(|&(mut order)| values::moment(cell, &mut order).is_some())
        });
        let has_width = self.cells.separator != b' ' || row.len() == self.header.len();
        has_time && has_width && row.iter().any(|cell| values::number(cell.as_bytes()).is_some())
    }
}

/// The separator and the width of a line that is mostly numbers.
fn shape(line: &[u8]) -> Option<(u8, usize)> {
    b";\t|, ".iter().filter(|&&separator| separator == b' ' || line.contains(&separator)).find_map(|&separator| {
        let mut cells = Cells::new(separator);
        cells.split(line);
        let numbers = cells.iter().filter(|cell| values::number(cell).is_some()).count();
        (2 * numbers > cells.filled()).then(|| (separator, cells.filled()))
    })
}

/// The header of the rows that begin at `first`, which names no time and no axis, and where its rows begin.
fn above_rows(read: &[Vec<u8>], first: usize, (separator, width): (u8, usize)) -> (Cells, Vec<String>, usize) {
    let mut cells = Cells::new(if width == 1 { b';' } else { separator });
    for at in (0..first).rev().filter(|&at| !read[at].trim_ascii().is_empty()).take(2) {
        let header = cells.words(&read[at]);
        if header.iter().filter(is_name).count() * 2 > width && header.len() >= width && !units::is_row(&header) {
            return (cells, header, at + 1);
        }
    }
    (cells, (1..=width).map(|number| format!("column {number}")).collect(), first)
}

/// Reads no further than it must, since a live stream has not sent the rest yet.
pub fn find(mut lines: Lines, reading: &Reading) -> Result<Table> {
    let (mut read, mut candidates, mut rows) = (Vec::<Vec<u8>>::new(), Vec::<Candidate>::new(), Vec::new());
    let mut chosen = None;
    while chosen.is_none() && rows.len() < LEAST_ROWS && lines.look_ahead(MOST_TITLE_LINES)? {
        let (at, line) = (read.len(), lines.line());
        read.push(line.into());
        if let Some(own) = Candidate::of(at, line, reading) {
            let is_certain = own.names_an_axis && own.cells.separator != b' ';
            chosen = is_certain.then_some(candidates.len());
            candidates.push(own);
        } else if candidates.last_mut().is_some_and(|last| last.is_borne_out_by(line)) {
            chosen = Some(candidates.len() - 1);
        } else if (reading.rate.is_some() || !reading.columns.is_empty()) && !line.trim_ascii().is_empty() {
            let shape = shape(line);
            rows.retain(|row: &(usize, _)| Some(row.1) == shape);
            rows.extend(shape.map(|shape| (at, shape)));
        }
    }
    // Without a sound row to go by, the likeliest header lets each row's fault be named.
    let likeliest = || (0..candidates.len()).rev().max_by_key(|&at| candidates[at].names_an_axis);
    let (cells, header, first_row) =
        match (chosen.or_else(|| likeliest().filter(|_| rows.len() < LEAST_ROWS)), rows.first()) {
            (Some(chosen), _) => {
                let Candidate { at, cells, header, .. } = candidates.swap_remove(chosen);
                (cells, header, at + 1)
            }
            (None, Some(&(first, shape))) => above_rows(&read, first, shape),
            (None, None) => return Err(table::no_header(lines, WANTED)),
        };
    lines.rewind(first_row as u64);
    Table::below(lines, cells, header)
}
