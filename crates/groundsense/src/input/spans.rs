//! Puts the times that a user wrote on a recording's clock.

use std::ops::Range;

use groundsense_data::{Error, Moment, Result, Span};

const DAY: f64 = 86_400.0;
/// A time this little before a recording's first sample is still on its clock: people round.
const SLACK: f64 = 1.0;

/// Each span's times, for a recording whose first stamp is `first`.
///
/// Times are on the recording's clock, unless one lies before it began. Then all count from its start.
pub fn resolve(spans: &[Span], first: f64) -> Vec<Range<f64>> {
    let on_clock = |moment| match moment {
        Moment::Seconds(seconds) => seconds,
        Moment::TimeOfDay(seconds) if first < DAY => seconds,
        // The day is that which puts the time within half a day of the recording's start.
        Moment::TimeOfDay(seconds) => seconds + ((first - seconds) / DAY).round() * DAY,
    };
    let is_early = |moment: Moment| match moment {
        Moment::Seconds(seconds) => seconds < first - SLACK && (first < 1e8 || seconds < 1e8),
        Moment::TimeOfDay(_) => false,
    };
    let from_start = spans.iter().flat_map(|span| [span.start, span.end]).flatten().any(is_early);
    let place = |moment| match moment {
        Moment::Seconds(seconds) if from_start => first + seconds,
        other => on_clock(other),
    };
    spans.iter().map(|span| span.start.map_or(f64::MIN, place)..span.end.map_or(f64::MAX, place)).collect()
}

/// Has each of the `marks` on a recording's clock last until the next, and count from the recording's start.
pub fn until_the_next(mut marks: Vec<Span>, stamps: &Range<f64>) -> Result<Option<Vec<Span>>> {
    let mut end = stamps.end + SLACK;
    for mark in marks.iter_mut().rev() {
        let start = mark.start.map_or(stamps.start, Moment::seconds);
        if !(stamps.start - SLACK..=stamps.end + SLACK).contains(&start) {
            return Err(selects_nothing(mark, "the recording", stamps));
        }
        [mark.start, mark.end] = [start.min(stamps.end), end].map(|time| Some(Moment::Seconds(time - stamps.start)));
        end = start;
    }
    Ok((!marks.is_empty()).then_some(marks))
}

/// An error at the line that described `span`, or else in the recording `name`.
pub fn error(span: &Span, name: &str, cause: impl std::fmt::Display) -> Error {
    match &span.origin {
        Some((file, line)) => Error::at(file, *line, cause),
        None => Error::in_file(name, cause),
    }
}

/// The complaint about a span that holds no sample of a recording whose stamps run over `stamps`.
pub fn selects_nothing(span: &Span, name: &str, stamps: &Range<f64>) -> Error {
    error(span, name, format!("the row selects nothing: {name} runs from {:.3} to {:.3} s", stamps.start, stamps.end))
}
