//! Numbers, times and text in the cells of a table.

use groundsense_data::Moment;
use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::table::quote;

/// A finite number, with a decimal point or comma, and a hyphen or a typographer's minus.
pub fn number(cell: &[u8]) -> Option<f64> {
    let (sign, cell) = cell.strip_prefix("\u{2212}".as_bytes()).map_or((1.0, cell), |digits| (-1.0, digits));
    let mut spelled = [0; 64];
    let spelled = spelled.get_mut(..cell.len())?;
    spelled.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
    fast_float2::parse(spelled).ok().map(|size: f64| sign * size).filter(|value| value.is_finite())
}

/// Seconds, `[h:]m:s`, or a date and time with the year first. A date without an offset is read as UTC.
pub fn moment(cell: &[u8]) -> Option<Moment> {
    if let Some(seconds) = number(cell) {
        return Some(Moment::Seconds(seconds));
    }
    let text = std::str::from_utf8(cell).ok()?;
    if text.split(':').count() <= 3
        && let Some(seconds) = text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part.as_bytes())?))
    {
        return Some(Moment::TimeOfDay(seconds));
    }
    let civil = || text.parse().or_else(|_| DateTime::strptime("%Y/%m/%d %H:%M:%S%.f", text)).ok();
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(civil()?).ok();
    Some(Moment::Seconds(text.parse::<Timestamp>().ok().or_else(in_utc)?.as_duration().as_secs_f64()))
}

/// Without a stated unit, only a count since 1970 shows its unit by its size.
pub fn seconds_per_tick(ticks: f64) -> f64 {
    [1e-9, 1e-6, 1e-3].into_iter().find(|unit| (1e9..4e9).contains(&(ticks * unit))).unwrap_or(1.0)
}

/// Why `cell` is not a time.
pub fn not_a_time(column: &str, cell: &[u8]) -> String {
    format!("{column} is {}, not seconds, h:m:s or a date with the year first", quote(cell))
}

/// A name that a user wrote.
pub fn text<'a>(column: &str, cell: &'a [u8]) -> Result<&'a str, String> {
    let text = std::str::from_utf8(cell).ok().filter(|text| !text.contains('\0'));
    text.map(str::trim)
        .ok_or_else(|| format!("{column} is {}, which is not plain UTF-8 text; save the file as UTF-8", quote(cell)))
}
