//! A caller's numbers, and what works on them a row at a time.

use std::ops::Range;

use groundsense_core::simd::all_below;
use groundsense_data::{Error, Result, checkpoint};
use rayon::prelude::*;

#[derive(Clone, Copy)]
enum Values<'a> {
    Singles(&'a [f32]),
    Doubles(&'a [f64]),
}

/// Rows of one width, end to end.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: Values<'a>,
    width: usize,
    /// Their places among the values.
    start: usize,
    len: usize,
    /// The values after the last whole row, for which they are refused.
    spare: usize,
}

impl<'a> Rows<'a> {
    fn new(values: Values<'a>, count: usize, width: usize) -> Self {
        let len = count.checked_div(width).unwrap_or(0);
        Self { values, width, start: 0, len, spare: count - len * width }
    }

    #[allow(missing_docs)]
    pub fn singles(values: &'a [f32], width: usize) -> Self {
        Self::new(Values::Singles(values), values.len(), width)
    }

    /// They are rounded to single precision as they are read.
    pub fn doubles(values: &'a [f64], width: usize) -> Self {
        Self::new(Values::Doubles(values), values.len(), width)
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.len
    }

    /// Values in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    pub(super) fn part(&self, rows: Range<usize>) -> Self {
        Self { start: self.start + rows.start, len: rows.end.min(self.len) - rows.start, ..*self }
    }

    /// In parts of at most `size` rows.
    pub(super) fn chunks(self, size: usize) -> impl Iterator<Item = Self> {
        (0..self.len).step_by(size).map(move |first| self.part(first..first + size))
    }

    pub(super) fn check_width(&self, width: usize) -> Result<()> {
        match self.width {
            own if own == width => Ok(()),
            own => Err(Error::new(format!("X has {own} values in a row, and {width} are expected"))),
        }
    }

    pub(super) fn check_room(&self, outputs: usize, out: &[f32]) -> Result<()> {
        match self.len * outputs {
            needed if needed == out.len() => Ok(()),
            needed => Err(Error::new(format!("the outputs are {needed} values, and there is room for {}", out.len()))),
        }
    }

    /// The values in single precision, for which `buffer` may serve. Refuses any that is not smaller than `limit`.
    pub(super) fn read<'b>(&'b self, buffer: &'b mut Vec<f32>, limit: f32) -> Result<&'b [f32]> {
        if self.spare > 0 {
            return Err(Error::new(format!("X ends {} values into a row of {}", self.spare, self.width)));
        }
        let own = self.start * self.width..(self.start + self.len) * self.width;
        let values = match self.values {
            Values::Singles(values) => &values[own],
            Values::Doubles(values) => {
                buffer.clear();
                buffer.extend(values[own].iter().map(|&value| value as f32));
                buffer
            }
        };
        if all_below(values, limit) {
            return Ok(values);
        }
        let at = values.iter().position(|&value| !all_below(&[value], limit)).unwrap_or(0);
        let what = match values[at] {
            value if value.is_nan() => "NaN".into(),
            value if value.is_infinite() => "infinity or a value too large for single precision".into(),
            value => format!("{value:e}, where the limit is ±{limit:e}"),
        };
        let (row, column) = (self.start + at / self.width, at % self.width);
        Err(Error::new(format!("X contains {what}, first in row {row}, column {column}")))
    }

    /// The values, checked as by [`Self::read`].
    pub(super) fn to_vec(self, limit: f32) -> Result<Vec<f32>> {
        if self.len == 0 {
            return Err(Error::new("X is empty"));
        }
        let (mut out, mut buffer) = (Vec::new(), Vec::new());
        out.try_reserve_exact(self.len * self.width).map_err(|_| Error::new("a copy of X does not fit in memory"))?;
        // A part is copied while it is in the cache.
        for part in self.chunks(4096_usize.div_ceil(self.width)) {
            checkpoint();
            out.extend_from_slice(part.read(&mut buffer, limit)?);
        }
        Ok(out)
    }
}

/// Turns each row into a row of outputs, whatever the other rows are.
pub trait RowWise: Sync {
    /// Outputs for each row.
    fn outputs(&self) -> usize;

    /// About how many multiplications each of `rows` takes.
    fn effort(&self, rows: Rows<'_>) -> usize;

    /// Fills `out`, on the calling thread.
    fn apply(&self, rows: Rows<'_>, out: &mut [f32]) -> Result<()>;

    /// Fills `out`, on rayon's current pool.
    fn apply_in_parallel(&self, rows: Rows<'_>, out: &mut [f32]) -> Result<()> {
        rows.check_room(self.outputs(), out)?;
        let share = rows.count().div_ceil(rayon::current_num_threads()).max(1);
        let parts = out.par_chunks_mut(share * self.outputs()).enumerate();
        let outcomes: Vec<_> =
            parts.map(|(at, out)| self.apply(rows.part(at * share..(at + 1) * share), out)).collect();
        outcomes.into_iter().collect()
    }
}
