//! A table of any format as a recording.

use groundsense_data::{Channel, Error, Result};

use super::layout::Layout;
use super::{Frames, Row, Samples};

/// Where a table's rows come from.
pub trait Rows: Send {
    fn name(&self) -> &str;
    /// The line of the row that was read last.
    fn line(&self) -> u64;
    fn next(&mut self, layout: &mut Layout, frame: &mut [f32]) -> Result<Row>;
    /// Appends the rest of a batch that has just begun, as far as it is plain.
    fn append(&mut self, layout: &mut Layout, frames: &mut Frames) -> usize;
}

pub struct TableSamples<R> {
    pub rows: R,
    pub layout: Layout,
}

impl<R: Rows> Samples for TableSamples<R> {
    fn name(&self) -> &str {
        self.rows.name()
    }

    fn error(&self, cause: String) -> Error {
        Error::at(self.rows.name(), self.rows.line().max(1), cause)
    }

    fn channels(&self) -> &[Channel] {
        &self.layout.channels
    }

    fn select(&mut self, channel: usize, place: usize) {
        self.layout.select(channel, place);
    }

    fn select_label(&mut self) -> bool {
        self.layout.select_label()
    }

    fn allow_missing(&mut self) {
        self.layout.allows_missing = true;
    }

    fn exact(&self) -> [f64; 2] {
        self.layout.exact.0
    }

    fn label(&self) -> &[u8] {
        &self.layout.label
    }

    fn next_row(&mut self, frame: &mut [f32]) -> Result<Row> {
        self.rows.next(&mut self.layout, frame)
    }

    fn append(&mut self, frames: &mut Frames) -> usize {
        self.rows.append(&mut self.layout, frames)
    }
}
