//! Reads a row without quotes in one pass, without splitting it first.

use fearless_simd::Simd;

use super::layout::{Layout, Use};
use crate::lines::Lines;
use crate::time_columns::Clock;
use crate::{decimal, values};

/// The time of the current line, whose values go in `frame`. `None` if the row needs more care.
#[inline(always)]
pub fn row<S: Simd>(simd: S, lines: &Lines, separator: u8, layout: &mut Layout, frame: &mut [f32]) -> Option<f64> {
    let (line, onward) = (lines.line(), lines.onward());
    let (mut at, mut ticks, mut fraction) = (0, Some(0.0), 0.0);
    let (mut time_cell, mut date_cell) = (&line[..0], &line[..0]);
    let cell = |at: usize| &line[at..memchr::memchr2(separator, b'"', &line[at..]).map_or(line.len(), |len| at + len)];
    let ends_cell = |at: usize| onward[at] == separator || at == line.len();
    // A comment's words may pass for cells that are skipped.
    if matches!(line.first(), None | Some(b'#')) {
        return None;
    }
    for &what in &layout.uses {
        if at > line.len() {
            return None;
        }
        while onward[at] == b' ' {
            at += 1;
        }
        let quick = match what {
            Use::Label | Use::Date => None,
            _ => decimal::leading(simd, onward[at..].first_chunk()?, separator),
        };
        let number = || quick.or_else(|| values::leading_number(&line[at..], separator));
        at += match what {
            Use::Value { place, to_si } => {
                let (value, len) = number()?;
                frame[place] = Some(layout.exact.narrow(place, value) * to_si).filter(|value| value.is_finite())?;
                len
            }
            Use::Time => {
                let number = number().filter(|own| ends_cell(at + own.1));
                (ticks, time_cell) = (number.map(|own| own.0), number.map_or_else(|| cell(at), |own| &line[..own.1]));
                time_cell.len()
            }
            Use::Fraction => {
                let len;
                (fraction, len) = number()?;
                len
            }
            Use::Skip => quick.map(|own| own.1).filter(|len| ends_cell(at + len)).unwrap_or_else(|| cell(at).len()),
            Use::Date => {
                date_cell = cell(at);
                date_cell.len()
            }
            Use::Label => {
                cell(at).clone_into(&mut layout.label);
                layout.label.len()
            }
        };
        if !ends_cell(at) {
            return None;
        }
        at += 1;
    }
    if at < line.len() && !line[at..].iter().all(|&byte| byte == separator || byte == b' ') {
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
