//! Reads a row without quotes in one pass, without splitting it first.

use fearless_simd::Simd;

use super::layout::{Layout, Use};
use crate::decimal::Scanner;
use crate::lines::Lines;
use crate::time_columns::Clock;

/// The time of the current line, whose values go in `frame`. `None` if the row needs more care.
#[inline(always)]
pub fn row<S: Simd>(simd: S, lines: &Lines, separator: u8, layout: &mut Layout, frame: &mut [f32]) -> Option<f64> {
    // A comment's words may pass for cells that are skipped.
    if matches!(lines.line().first(), None | Some(b'#')) {
        return None;
    }
    let mut scanner = Scanner::new(simd, lines.onward(), lines.line().len(), separator)?;
    let (mut ticks, mut fraction, mut time_cell, mut date_cell) = (0.0, 0.0, None, &[][..]);
    for what in &layout.uses {
        let cell = scanner.next()?;
        if let &Use::Value { place, to_si } = what {
            frame[place] = layout.exact.value(place, cell.number()?, to_si)?;
            continue;
        }
        match what {
            Use::Time => match cell.decimal() {
                Some(number) => ticks = number,
                None => time_cell = Some(cell.text()?),
            },
            Use::Fraction => fraction = cell.decimal()?,
            Use::Date => date_cell = cell.text()?,
            Use::Label => cell.text()?.clone_into(&mut layout.label),
            _ => cell.text().map(drop)?,
        }
    }
    if !scanner.is_done() {
        return None;
    }
    match (time_cell, &mut layout.clock) {
        (None, clock) => Some(clock.tick(ticks, fraction)),
        (Some(cell), Clock::Columns(time)) if time.fraction.is_none() => {
            let main = time.main;
            time.of_cells(&layout.header, |column| if column == main { cell } else { date_cell }).ok()
        }
        _ => None,
    }
}
