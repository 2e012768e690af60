//! When a recording began, from its header or its name.

mod scan;

use std::ops::Range;
use std::path::Path;

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use scan::{Scan, date};

/// From 2017, when AudioMoth appeared, to 2030, in UNIX time.
const HEXADECIMAL_TIMES: Range<i64> = 1_483_228_800..1_893_456_000;
/// Where the date, the time and the count of samples since midnight begin in a `bext` chunk.
const BROADCAST_DATE_AT: usize = 320;

/// The time of a recording's first frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Began {
    /// What the recorder's clock showed.
    pub civil: DateTime,
    /// How far that clock was ahead of UTC, if the source says.
    pub offset: Option<Offset>,
    /// `AudioMoth header`, `GUANO header`, `BWF header` or `file name`.
    pub source: &'static str,
}

/// `Recorded at 21:30:00 24/06/2023 (UTC-3:30) by AudioMoth ...`
pub fn from_audiomoth(comment: &str) -> Option<Began> {
    let mut scan = Scan(comment.split_once("Recorded at ")?.1.as_bytes());
    let time = scan.time()?;
    scan.word(" ")?;
    let [day, month, mut year] = scan.triple([2, 2, 2], b"/")?;
    year = scan.number(2).map_or(2000 + year, |in_century| 100 * year + in_century);
    let civil = date([year, month, day], 1970..=2099)?.to_datetime(time);
    // The first firmware knew only UTC, and did not say so.
    let is_utc = scan.word(" (UTC").is_none() || scan.word(")").is_some();
    Some(Began { civil, offset: if is_utc { Some(Offset::UTC) } else { scan.offset() }, source: "AudioMoth header" })
}

pub fn from_guano(fields: &str) -> Option<Began> {
    let (_, stamp) =
        fields.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == "Timestamp")?;
    let mut scan = Scan(stamp.trim().as_bytes());
    let date = scan.date()?;
    scan.one_of(b"T ")?;
    Some(Began { civil: date.to_datetime(scan.time()?), offset: scan.offset(), source: "GUANO header" })
}

pub fn from_broadcast(chunk: &[u8], rate: u32) -> Option<Began> {
    let (day, rest) = chunk.get(BROADCAST_DATE_AT..)?.split_first_chunk::<10>()?;
    let (clock, rest) = rest.split_first_chunk::<8>()?;
    let digits = |field: &[u8]| field.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let stated = Scan(&digits(day)).date()?.to_datetime(Scan(&digits(clock)).time()?);
    // The count of samples is finer, but it may be unset, or a timecode that is not the time of day.
    let counted = rest.first_chunk().and_then(|&count| {
        let nanoseconds = i128::from(u64::from_le_bytes(count)) * 1_000_000_000 / i128::from(rate);
        let since_midnight = SignedDuration::from_nanos(nanoseconds.try_into().ok().filter(|&count| count > 0)?);
        stated.date().to_datetime(Time::midnight()).checked_add(since_midnight).ok()
    });
    let civil = counted.filter(|counted| counted.duration_since(stated).abs().as_secs() < 2).unwrap_or(stated);
    Some(Began { civil, offset: None, source: "BWF header" })
}

pub fn from_file_name(path: &str) -> Option<Began> {
    let name = Path::new(path).file_name()?.as_encoded_bytes();
    let mut number_starts = (0..name.len()).filter(|&at| at == 0 || !name[at - 1].is_ascii_digit());
    let (civil, offset) = number_starts
        .find_map(|at| with_full_year(Scan(&name[at..])))
        .or_else(|| Some((with_short_year(Scan(name))?, None)))
        .or_else(|| Some((hexadecimal(name)?, Some(Offset::UTC))))?;
    Some(Began { civil, offset, source: "file name" })
}

fn with_full_year(mut scan: Scan) -> Option<(DateTime, Option<Offset>)> {
    let date = scan.date()?;
    let is_iso = scan.one_of(b"T_- $") == Some(b'T');
    let civil = date.to_datetime(scan.time()?);
    // In a name, `-01` is more often a take's number than a zone.
    let is_number = scan.0.starts_with(b"-") && !(is_iso && matches!(scan.0, [_, _, _, b':' | b'0'..=b'9', ..]));
    let offset = scan.offset().filter(|_| !is_number && !scan.0.first().is_some_and(u8::is_ascii_alphanumeric));
    Some((civil, offset))
}

/// Only at the start of a name, where handheld recorders put it, and in years that cannot be months.
fn with_short_year(mut scan: Scan) -> Option<DateTime> {
    let [year, month, day] = scan.triple([2, 2, 2], b"")?;
    scan.one_of(b"_-").filter(|_| scan.digits_ahead() == 6)?;
    Some(date([2000 + year, month, day], 2013..=2039)?.to_datetime(scan.time()?))
}

/// Capitals, and at least one of them, tell AudioMoth's names from hashes and serial numbers.
fn hexadecimal(name: &[u8]) -> Option<DateTime> {
    let (digits, extension) = name.split_first_chunk::<8>()?;
    let has_capitals = digits.iter().any(u8::is_ascii_uppercase) && !digits.iter().any(u8::is_ascii_lowercase);
    let seconds = i64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    let is_plausible = has_capitals && extension.starts_with(b".") && HEXADECIMAL_TIMES.contains(&seconds);
    is_plausible.then_some(Offset::UTC.to_datetime(Timestamp::from_second(seconds).ok()?))
}
