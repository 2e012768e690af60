//! Samples from rows that were read ahead, column by column, and need no further care.

use std::ops::Range;

use super::layout::{Layout, Use};
use crate::time_columns::Clock;

/// Some rows of a table.
pub trait Batch {
    /// Of a column of times or values. NaN where a cell needs more care.
    fn numbers(&self, column: usize) -> &[f64];
    /// Adds a cell to `text`.
    fn spell(&self, row: usize, column: usize, text: &mut Vec<u8>);
    /// A cell that is at hand as text.
    fn text(&self, _row: usize, _column: usize) -> Option<&[u8]> {
        None
    }
    /// Whether a column's numbers are seconds, whatever its header says.
    fn has_seconds(&self, _column: usize) -> bool {
        false
    }
}

#[inline(always)]
fn time(batch: &impl Batch, row: usize, layout: &mut Layout) -> Option<f64> {
    let Clock::Columns(time) = &mut layout.clock else { return Some(layout.clock.tick(0.0, 0.0)) };
    let ticks = batch.numbers(time.main)[row];
    let fraction = time.fraction.map_or(0.0, |(column, _)| batch.numbers(column)[row]);
    if (ticks + fraction).is_finite() {
        let seconds = if batch.has_seconds(time.main) { ticks } else { time.of_numbers(ticks, fraction) };
        return seconds.is_finite().then_some(seconds);
    }
    batch.text(row, time.main).filter(|_| time.fraction.is_none())?;
    time.of_cells(&layout.header, |column| batch.text(row, column).unwrap_or_default()).ok()
}

#[inline(always)]
fn are_finite<T: Copy + Into<f64>>(values: &[T]) -> bool {
    values.iter().fold(true, |all, &value| all & value.into().is_finite())
}

/// The time of a row, whose values go in `frame`. `None` if it needs more care.
#[inline(always)]
pub fn row(batch: &impl Batch, row: usize, layout: &mut Layout, frame: &mut [f32]) -> Option<f64> {
    for (column, what) in layout.uses.iter().enumerate() {
        if let &Use::Value { place, to_si } = what {
            frame[place] = layout.exact.value(place, batch.numbers(column)[row], to_si)?;
        } else if *what == Use::Label {
            layout.label.clear();
            batch.spell(row, column, &mut layout.label);
        }
    }
    time(batch, row, layout)
}

/// Appends the times and frames of `rows`, up to the first that needs more care, and returns their number.
#[inline(always)]
pub fn rows(batch: &impl Batch, mut rows: Range<usize>, layout: &mut Layout, out: &mut Frames) -> usize {
    let (width, before) = (out.width, out.times.len());
    out.values.resize((before + rows.len()) * width, 0.0);
    for (column, what) in layout.uses.iter().enumerate() {
        let &Use::Value { place, to_si } = what else { continue };
        let values = batch.numbers(column)[rows.clone()].iter().map(|&number| number as f32 * to_si);
        out.values[before * width..].chunks_exact_mut(width).zip(values).for_each(|(frame, own)| frame[place] = own);
    }
    let new = &out.values[before * width..];
    if !are_finite(new) {
        rows.end = rows.start + new.iter().take_while(|value| value.is_finite()).count() / width;
    }
    if let Clock::Columns(time) = &layout.clock
        && let Some(unit) = time.settled_unit().filter(|_| !batch.has_seconds(time.main))
        && let ticks = &batch.numbers(time.main)[rows.clone()]
        && are_finite(ticks)
    {
        // Adding zero, as a fraction, takes the minus from -0.
        out.times.extend(ticks.iter().map(|ticks| ticks * unit + 0.0));
    } else {
        out.times.extend(rows.map_while(|row| time(batch, row, layout)));
    }
    out.values.truncate(out.times.len() * width);
    out.times.len() - before
}

/// Samples, end to end.
#[derive(Default)]
pub struct Frames {
    /// The values in a frame.
    pub width: usize,
    /// In seconds.
    pub times: Vec<f64>,
    /// A frame for each time.
    pub values: Vec<f32>,
}
