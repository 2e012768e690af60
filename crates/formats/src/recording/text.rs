//! The rows of a recording in a text table.

use std::ops::Range;
use std::path::Path;

use fearless_simd::{Level, dispatch};
use groundsense_data::{Error, Reading, Result};

use super::block::Block;
use super::layout::Layout;
use super::table::{Rows, TableSamples};
use super::{Frames, Row, header, plain};
use crate::container::short_name;
use crate::lines::Lines;
use crate::table::Table;
use crate::time_columns::Clock;

pub struct TextRows {
    table: Table,
    drained: bool,
    level: Level,
    block: Block,
    /// The numbers of the line before the block and of its last, and its place in the lines' buffer.
    block_lines: Range<u64>,
    block_start: usize,
    /// The block's next plain row.
    row: usize,
}

pub fn open(lines: Lines, reading: &Reading) -> Result<TableSamples<TextRows>> {
    let table = header::find(lines, reading)?;
    let layout =
        Layout::new(&short_name(Path::new(&table.lines.name)), table.header.clone(), &table.first_row, reading);
    let layout = layout.map_err(|cause| Error::at(&table.lines.name, table.lines.number.max(1), cause))?;
    let (level, block) = (Level::new(), Block::new());
    let rows = TextRows { table, drained: false, level, block, block_lines: 0..0, block_start: 0, row: 0 };
    Ok(TableSamples { rows, layout })
}

impl TextRows {
    #[inline(never)]
    fn read_block(&mut self, layout: &Layout) {
        let (Table { lines, cells, .. }, block) = (&mut self.table, &mut self.block);
        let (number, (text, start)) = (lines.number, lines.arrived());
        let count = dispatch!(self.level, simd => block.read(simd, text, cells.separator, &layout.uses));
        (self.block_lines, self.block_start, self.row) = (number..number + u64::from(count), start, 0);
    }

    /// Whether the block's plain row that is so far `ahead` of the next is as many lines ahead.
    #[inline]
    fn is_in_step(&self, ahead: usize) -> bool {
        let line = self.table.lines.number - self.block_lines.start + ahead as u64;
        self.block.rows.get(self.row + ahead).is_some_and(|row| u64::from(row.line) == line)
    }

    /// Reads the next line, if it has arrived and is plain.
    #[inline]
    fn plain_row(&mut self, layout: &mut Layout, frame: &mut [f32]) -> Option<f64> {
        let lines = &self.table.lines;
        if lines.number >= self.block_lines.end && layout.held.is_none() && !lines.lacks_last_ending() {
            self.read_block(layout);
        }
        let row = self.is_in_step(0).then_some(self.row)?;
        self.row += 1;
        let time = plain::row(&self.block, row, layout, frame)?;
        self.table.lines.pass(1, self.block_start + self.block.rows[row].end());
        Some(time)
    }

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
            if let Some(time) = self.plain_row(layout, frame) {
                return Ok(Row::Sample(time));
            }
            let lines = &mut self.table.lines;
            if lines.advance_without_waiting() {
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
                    Err(error) if lines.accept_cut() => return Ok(Row::Damaged(error)),
                    Err(error) => return Err(error),
                }
            }
        }
    }

    fn append(&mut self, layout: &mut Layout, frames: &mut Frames) -> usize {
        if self.row != 1 || !self.is_in_step(self.block.rows.len().saturating_sub(2)) {
            return 0;
        }
        let count = dispatch!(self.level, _ => plain::rows(&self.block, 1..self.block.rows.len(), layout, frames));
        if count > 0 {
            self.row += count;
            self.table.lines.pass(count, self.block_start + self.block.rows[count].end());
        }
        count
    }
}
