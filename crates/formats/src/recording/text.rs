//! The rows of a recording in a text table.

use std::path::Path;

use fearless_simd::{Level, dispatch};
use groundsense_data::{Error, Reading, Result};

use super::layout::Layout;
use super::table::{Rows, TableSamples};
use super::{Row, header, plain};
use crate::container::short_name;
use crate::lines::Lines;
use crate::table::Table;
use crate::time_columns::Clock;

pub struct TextRows {
    table: Table,
    drained: bool,
    level: Level,
}

pub fn open(lines: Lines, reading: &Reading) -> Result<TableSamples<TextRows>> {
    let table = header::find(lines, reading)?;
    let layout =
        Layout::new(&short_name(Path::new(&table.lines.name)), table.header.clone(), &table.first_row, reading);
    let layout = layout.map_err(|cause| Error::at(&table.lines.name, table.lines.number.max(1), cause))?;
    Ok(TableSamples { rows: TextRows { table, drained: false, level: Level::new() }, layout })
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
                    && let Some(time) =
                        dispatch!(self.level, simd => plain::row(simd, lines, cells.separator, layout, frame))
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
