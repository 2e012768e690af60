//! The rows of a recording in a Parquet file. Only the selected columns are read, and numbers never become text.

use std::ops::Range;
use std::path::Path;

use fearless_simd::{Level, dispatch};
use groundsense_data::{Error, Reading, Result};

use super::layout::{Layout, Use};
use super::plain::{self, Batch};
use super::table::{Rows, TableSamples};
use super::{Frames, Row};
use crate::container::parquet::Parquet;
use crate::container::short_name;
use crate::time_columns::Clock;

pub struct ParquetRows {
    name: String,
    table: Parquet,
    unread: Range<usize>,
    /// The header counts as line 1.
    line: u64,
}

pub fn open(path: &Path, reading: &Reading) -> Result<TableSamples<ParquetRows>> {
    let name = path.display().to_string();
    let open = || Parquet::open(path).map_err(|cause| Error::in_file(&name, cause));
    let table = open()?;
    let is_stamp = |column: usize| groundsense_data::key(&table.header[column]).contains("headerstamp");
    let mut first = open()?;
    first.next_batch(is_stamp).map_err(|cause| Error::in_file(&name, cause))?;
    let first_row: Vec<String> = spelled(&first, 0).iter().map(|cell| String::from_utf8_lossy(cell).into()).collect();
    let layout = Layout::new(&short_name(path), table.header.clone(), &first_row, reading);
    let layout = layout.map_err(|cause| Error::in_file(&name, cause))?;
    Ok(TableSamples { rows: ParquetRows { name, table, unread: 0..0, line: 1 }, layout })
}

/// A row of the batch as text. The columns that were not read are empty.
fn spelled(table: &Parquet, row: usize) -> Vec<Vec<u8>> {
    let mut cells = vec![Vec::new(); table.columns.len()];
    table.columns.iter().zip(&mut cells).for_each(|(column, cell)| column.spell(row, cell));
    cells
}

impl Batch for Parquet {
    #[inline]
    fn numbers(&self, column: usize) -> &[f64] {
        self.columns[column].numbers()
    }

    fn spell(&self, row: usize, column: usize, text: &mut Vec<u8>) {
        self.columns[column].spell(row, text);
    }

    #[inline]
    fn has_seconds(&self, column: usize) -> bool {
        self.columns[column].is_instant()
    }
}

impl ParquetRows {
    #[cold]
    fn any_row(&self, row: usize, layout: &mut Layout, frame: &mut [f32]) -> Option<Row> {
        let cells = spelled(&self.table, row);
        let cells: Vec<&[u8]> = cells.iter().map(|cell| cell.trim_ascii()).collect();
        if cells.iter().all(|cell| cell.is_empty()) && matches!(layout.clock, Clock::Columns(_)) {
            return None;
        }
        let damaged = |cause| Some(Row::Damaged(Error::at(&self.name, self.line, cause)));
        layout.read(&cells, frame).map_or_else(damaged, |time| time.map(Row::Sample))
    }
}

impl Rows for ParquetRows {
    fn name(&self) -> &str {
        &self.name
    }

    fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    fn next(&mut self, layout: &mut Layout, frame: &mut [f32]) -> Result<Row> {
        loop {
            let Some(row) = self.unread.next() else {
                let rows = self.table.next_batch(|column| layout.uses[column] != Use::Skip);
                self.unread = 0..rows.map_err(|cause| Error::at(&self.name, self.line + 1, cause))?;
                if self.unread.is_empty() {
                    return Ok(Row::End);
                }
                continue;
            };
            self.line += 1;
            let plain = if layout.held.is_none() { plain::row(&self.table, row, layout, frame) } else { None };
            if let Some(row) = plain.map(Row::Sample).or_else(|| self.any_row(row, layout, frame)) {
                return Ok(row);
            }
        }
    }

    fn append(&mut self, layout: &mut Layout, frames: &mut Frames) -> usize {
        if self.unread.start != 1 || layout.held.is_some() {
            return 0;
        }
        // A corrupt file may promise more rows than it has.
        let rows = self.table.left_in_group.min((1 << 24) / frames.width.max(1)) + self.unread.len();
        frames.times.reserve(rows);
        frames.values.reserve(rows * frames.width);
        let count = dispatch!(Level::new(), _ => plain::rows(&self.table, self.unread.clone(), layout, frames));
        (self.unread.start, self.line) = (1 + count, self.line + count as u64);
        count
    }
}
