//! Times of events, lengths of time and time zones, as people write them.

use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;
pub use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, Unit};

use crate::table::quote;
use crate::time::dates::{self, Order};
use crate::values;

/// A time whose meaning may still depend on the recordings and the user's zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// Seconds into the recordings.
    Seconds(f64),
    /// Two or three numbers parted by colons.
    Colons {
        /// As a media player shows them: `[h:]m:s`.
        elapsed: f64,
        /// As a clock does: `h:m[:s]`.
        of_day: f64,
    },
    /// A date and time, with its offset from UTC if it states one.
    Dated(DateTime, Option<Offset>),
}

impl When {
    fn at(instant: Timestamp) -> Self {
        Self::Dated(Offset::UTC.to_datetime(instant), Some(Offset::UTC))
    }

    /// By this computer's clock, in UTC.
    pub fn now() -> Self {
        Self::at(Timestamp::now())
    }
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, &mut Order::Unknown)
    }
}

impl When {
    pub(crate) fn parse(text: &str, order: &mut Order) -> Result<Self, String> {
        let (text, number) = (text.trim(), |text: &str| values::number(text.as_bytes()));
        let complaint = || format!("{} is {}", quote(text.as_bytes()), dates::fault(text));
        if let Some(value) = number(text) {
            // Nobody counts 30 years into a recording: this is a time since 1970, in seconds or a part of one.
            let Some(unit) = [1e9, 1e6, 1e3, 1.0].into_iter().find(|unit| value >= 1e9 * unit) else {
                return Ok(Self::Seconds(value));
            };
            return Timestamp::from_microsecond((value / unit * 1e6) as i64).map(Self::at).map_err(|_| complaint());
        }
        match text
            .split(':')
            .map(|part| number(part).filter(|part| part.abs() < 1e9))
            .collect::<Option<Vec<_>>>()
            .as_deref()
        {
            Some(&[a, b]) if b.fract() != 0.0 => return Ok(Self::Seconds(60.0 * a + b)),
            Some(&[a, b]) => return Ok(Self::Colons { elapsed: 60.0 * a + b, of_day: 3600.0 * a + 60.0 * b }),
            Some(&[h, m, s]) => {
                let seconds = 3600.0 * h + 60.0 * m + s;
                return Ok(Self::Colons { elapsed: seconds, of_day: seconds });
            }
            _ => {}
        }
        let dated = dates::dated(text, order).map(|(civil, offset)| Self::Dated(civil, offset));
        let of_day = || dates::time_of_day(text).map(|seconds| Self::Colons { elapsed: seconds, of_day: seconds });
        dated.or_else(of_day).ok_or_else(complaint)
    }
}

/// A zone by its name, such as `Europe/Helsinki`, or by its offset, such as `+02:00` or `UTC-5`.
pub fn zone(text: &str) -> Result<TimeZone, String> {
    let zone = match dates::offset(&text.to_lowercase()) {
        Some(offset) if offset == "Z" => return Ok(TimeZone::UTC),
        offset => DateTimeParser::new().parse_time_zone(offset.as_deref().unwrap_or(text)),
    };
    zone.map_err(|_| {
        format!("{text:?} is neither a zone's name, such as Europe/Helsinki, nor an offset, such as +02:00")
    })
}

/// The seconds in `90`, `15m`, `15 min`, `1h30m` or `1d`.
pub fn duration(text: &str) -> Result<f64, String> {
    let spelled = || text.parse::<Span>().ok()?.total((Unit::Second, SpanRelativeTo::days_are_24_hours())).ok();
    values::number(text.as_bytes()).or_else(spelled).ok_or_else(|| format!("{text:?} is not a time such as 15m or 1h"))
}
