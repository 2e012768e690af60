//! Numbers, times and text in the cells of a table.

use groundsense_data::Moment;
use jiff::tz::Offset;

use crate::table::{formulas, quote};
use crate::time::dates::{self, Order};

/// What spreadsheets put between thousands. Commas and points are not taken so, since `1,500` could be either.
const GROUPING_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// A finite number, with a decimal point or comma, and a hyphen or a typographer's minus.
pub fn number(cell: &[u8]) -> Option<f64> {
    if let Ok(value) = fast_float2::parse::<f64, _>(cell) {
        return value.is_finite().then_some(value);
    }
    if let Some(text) = std::str::from_utf8(cell).ok().filter(|text| text.contains(GROUPING_SPACES)) {
        return number(text.replace(GROUPING_SPACES, "").as_bytes());
    }
    let (sign, cell) = cell.strip_prefix("\u{2212}".as_bytes()).map_or((1.0, cell), |digits| (-1.0, digits));
    let mut spelled = [0; 64];
    let spelled = spelled.get_mut(..cell.len())?;
    spelled.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
    fast_float2::parse(spelled).ok().map(|size: f64| sign * size).filter(|value| value.is_finite())
}

/// The number that `text` begins with, and its length. A comma is a decimal one unless it is the `separator`.
#[inline]
pub fn leading_number(text: &[u8], separator: u8) -> Option<(f64, usize)> {
    let (value, len) = fast_float2::parse_partial(text).ok()?;
    if separator == b',' || text.get(len) != Some(&b',') {
        return Some((value, len));
    }
    let len = memchr::memchr(separator, text).unwrap_or(text.len());
    Some((number(&text[..len])?, len))
}

/// Seconds, a time of day, or a date and time. A date without an offset is read as UTC.
pub fn moment(cell: &[u8], order: &mut Order) -> Option<Moment> {
    if let Some(seconds) = number(cell) {
        return Some(Moment::Seconds(seconds));
    }
    let text = std::str::from_utf8(cell).ok()?;
    if text.split(':').count() <= 3
        && let Some(seconds) = text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part.as_bytes())?))
    {
        return seconds.is_finite().then_some(Moment::TimeOfDay(seconds));
    }
    let Some((civil, offset)) = dates::dated(text, order) else {
        return dates::time_of_day(text).map(Moment::TimeOfDay);
    };
    Some(Moment::Seconds(offset.unwrap_or(Offset::UTC).to_timestamp(civil).ok()?.as_duration().as_secs_f64()))
}

/// As [`moment`], for a list's cell, whose plain numbers count units of so many seconds.
pub fn moment_in(unit: f64, cell: &[u8], order: &mut Order) -> Option<Moment> {
    match number(cell) {
        Some(count) => Some(count * unit).filter(|seconds| seconds.is_finite()).map(Moment::Seconds),
        None => moment(cell, order),
    }
}

/// Whether a cell says that it has no value.
pub fn is_missing(cell: &[u8]) -> bool {
    ["", "na", "nan", "null"].contains(&&*groundsense_data::key(&String::from_utf8_lossy(cell)))
}

/// Without a stated unit, only a count since 1970 shows its unit by its size.
pub fn seconds_per_tick(ticks: f64) -> f64 {
    [1e-9, 1e-6, 1e-3].into_iter().find(|unit| (1e9..4e9).contains(&(ticks * unit))).unwrap_or(1.0)
}

/// Why `cell` is not a time.
pub fn not_a_time(column: &str, cell: &[u8]) -> String {
    format!("{column} is {}, {}", quote(cell), dates::fault(&String::from_utf8_lossy(cell)))
}

/// A name that a user wrote, or a result holds.
pub fn text<'a>(column: &str, cell: &'a [u8]) -> Result<&'a str, String> {
    let text = std::str::from_utf8(cell).ok().filter(|text| !text.contains('\0'));
    text.map(|text| formulas::unprefixed(text.trim()))
        .ok_or_else(|| format!("{column} is {}, which is not plain UTF-8 text; save the file as UTF-8", quote(cell)))
}
