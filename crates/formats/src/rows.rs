//! Results as CSV.

use std::io::{self, Write};

/// Writes rows a cell at a time, and allocates nothing for them.
pub struct RowWriter<W: Write> {
    writer: csv::Writer<W>,
    cell: Vec<u8>,
}

impl<W: Write> RowWriter<W> {
    #[allow(missing_docs)]
    pub fn new(out: W) -> Self {
        Self { writer: csv::WriterBuilder::new().buffer_capacity(64 << 10).from_writer(out), cell: Vec::new() }
    }

    /// Writes text. Where a spreadsheet would run it as a formula, an apostrophe goes before it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let is_formula =
            text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.len() > 1 && text.parse::<f64>().is_err();
        self.cell.clear();
        self.cell.extend(is_formula.then_some(b'\''));
        self.cell.extend(text.as_bytes());
        self.writer.write_field(&self.cell).map_err(io::Error::from)
    }

    /// Writes a number with at most this many decimals, which must be one or more.
    pub fn number(&mut self, value: f64, decimals: usize) -> io::Result<()> {
        self.cell.clear();
        // A start time that rounding has put just below zero would otherwise print as -0.0.
        write!(self.cell, "{:.decimals$}", if value.abs() < 0.5 / 10_f64.powi(decimals as i32) { 0.0 } else { value })?;
        let zeros = self.cell.iter().rev().take(decimals - 1).take_while(|&&digit| digit == b'0').count();
        self.writer.write_field(&self.cell[..self.cell.len() - zeros]).map_err(io::Error::from)
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(io::Error::from)
    }

    /// Sends the rows so far on their way.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
