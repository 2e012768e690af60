//! Results as CSV.

use std::io::{self, Write};

use super::formulas;

/// Writes rows a cell at a time, and allocates nothing for them.
pub struct RowWriter<W: Write> {
    writer: csv::Writer<W>,
    cell: Vec<u8>,
}

impl<W: Write> RowWriter<W> {
    #[allow(missing_docs)]
    pub fn new(out: W) -> Self {
        // Quotes keep a name from being read as a comment.
        let writer = csv::WriterBuilder::new().comment(Some(b'#')).buffer_capacity(64 << 10).from_writer(out);
        Self { writer, cell: Vec::new() }
    }

    /// Writes text. Where a spreadsheet would run it as a formula, an apostrophe goes before it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.cell.clear();
        self.cell.extend(formulas::prefix(text).as_bytes());
        self.cell.extend(text.as_bytes());
        self.writer.write_field(&self.cell).map_err(io::Error::from)
    }

    /// Writes a number with at most this many decimals, which must be one or more.
    pub fn number(&mut self, value: f64, decimals: usize) -> io::Result<()> {
        self.cell.clear();
        let scaled = value.abs() * 10_f64.powi(decimals as i32);
        let mut whole = (scaled + 0.5) as u64;
        // Near a tie, only the exact value tells which way to round. What rounds to zero gets no minus.
        if 0.5 - (scaled - whole as f64).abs() > 4.0 * f64::EPSILON * scaled {
            let is_negative = value < 0.0 && whole > 0;
            while whole > 0 || self.cell.len() <= decimals {
                self.cell.extend((self.cell.len() == decimals).then_some(b'.'));
                self.cell.push(b'0' + (whole % 10) as u8);
                whole /= 10;
            }
            self.cell.extend(is_negative.then_some(b'-'));
            self.cell.reverse();
        } else {
            let is_zero = value.abs() < 0.5 / 10_f64.powi(decimals as i32);
            write!(self.cell, "{:.decimals$}", if is_zero { 0.0 } else { value })?;
        }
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
