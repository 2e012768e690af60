//! The rows of a recording in a text table.

use std::path::Path;

use groundsense_data::{Error, Reading, Result};

use super::layout::{Layout, Use};
use super::table::{Rows, TableSamples};
use super::{Row, header};
use crate::container::short_name;
use crate::lines::Lines;
use crate::table::Table;
use crate::time_columns::Clock;
use crate::values;

pub struct TextRows {
    table: Table,
    drained: bool,
}

pub fn open(lines: Lines, reading: &Reading) -> Result<TableSamples<TextRows>> {
    let table = header::find(lines, reading)?;
    let layout =
        Layout::new(&short_name(Path::new(&table.lines.name)), table.header.clone(), &table.first_row, reading);
    let layout = layout.map_err(|cause| Error::at(&table.lines.name, table.lines.number.max(1), cause))?;
    Ok(TableSamples { rows: TextRows { table, drained: false }, layout })
}

/// Reads a row without quotes in one pass, without splitting it first.
#[inline]
fn plain_row(line: &[u8], separator: u8, layout: &mut Layout, frame: &mut [f32]) -> Option<f64> {
    let (mut rest, mut ticks, mut fraction) = (line, Some(0.0), 0.0);
    let (mut time_cell, mut date_cell) = (&line[..0], &line[..0]);
    let cell_len = |rest: &[u8]| memchr::memchr2(separator, b'"', rest).unwrap_or(rest.len());
    for (column, &what) in layout.uses.iter().enumerate() {
        if column > 0 {
            rest = rest.strip_prefix(&[separator])?;
        }
        while let [b' ', after @ ..] = rest {
            rest = after;
        }
        let len = match what {
            Use::Value { place, to_si } => {
                let (value, len) = values::leading_number(rest, separator)?;
                frame[place] = Some(layout.exact.narrow(place, value) * to_si).filter(|value| value.is_finite())?;
                len
            }
            Use::Time => {
                let number = values::leading_number(rest, separator);
                let number = number.filter(|&(_, len)| rest.get(len).is_none_or(|&next| next == separator));
                (ticks, time_cell) =
                    (number.map(|own| own.0), &rest[..number.map_or_else(|| cell_len(rest), |own| own.1)]);
                time_cell.len()
            }
            Use::Fraction => {
                let len;
                (fraction, len) = values::leading_number(rest, separator)?;
                len
            }
            // Only a comment begins so, and its words may pass for cells that are skipped.
            _ if column == 0 && rest.starts_with(b"#") => return None,
            Use::Skip => cell_len(rest),
            Use::Date => {
                date_cell = &rest[..cell_len(rest)];
                date_cell.len()
            }
            Use::Label => {
                let len = cell_len(rest);
                rest[..len].clone_into(&mut layout.label);
                len
            }
        };
        rest = &rest[len..];
    }
    if line.is_empty() || !rest.iter().all(|&byte| byte == separator || byte == b' ') {
        return None;
    }
    match (ticks, &mut layout.clock) {
        (Some(ticks), clock) => (ticks + fraction).is_finite().then(|| clock.tick(ticks, fraction)),
        (None, Clock::Columns(time)) if time.fraction.is_none() => {
            let main = time.main;
            time.of_cells(&layout.header, |column| if column == main { time_cell } else { date_cell }).ok()
        }
        (None, _) => None,
    }
}

impl TextRows {
    /// Reads any row. `None` if it is empty, a comment or another topic's.
    #[cold]
    fn any_row(&mut self, layout: &mut Layout, frame: &mut [f32]) -> Result<Option<f64>> {
        let Some(split) = self.table.split_line() else { return Ok(None) };
        if let (Err(_), clock @ Clock::Rate { .. }) = (&split, &mut layout.clock) {
            clock.tick(0.0, 0.0);
        }
        split?;
        layout.read(&self.table.cells.iter().collect::<Vec<_>>(), frame).map_err(|cause| self.table.lines.error(cause))
    }
}

impl Rows for TextRows {
    fn name(&self) -> &str {
        &self.table.lines.name
    }

    fn line(&self) -> u64 {
        self.table.lines.number
    }

    #[inline]
    fn next(&mut self, layout: &mut Layout, frame: &mut [f32]) -> Result<Row> {
        loop {
            let Table { lines, cells, .. } = &mut self.table;
            if lines.advance_without_waiting() {
                if layout.held.is_none()
                    && let Some(time) = plain_row(lines.line(), cells.separator, layout, frame)
                {
                    return Ok(Row::Sample(time));
                }
                match self.any_row(layout, frame) {
                    Ok(Some(time)) => return Ok(Row::Sample(time)),
                    Ok(None) => {}
                    Err(error) => return Ok(Row::Damaged(error)),
                }
            } else if !std::mem::replace(&mut self.drained, true) {
                return Ok(Row::Drained);
            } else {
                match lines.refill() {
                    Ok(true) => self.drained = false,
                    Ok(false) => return Ok(Row::End),
                    Err(error) if lines.is_cut => return Ok(Row::Damaged(error)),
                    Err(error) => return Err(error),
                }
            }
        }
    }
}
