//! Reads the totals that a person counted, from a table as people lay one out.

use groundsense_data::{Error, Result, key};
use groundsense_formats::event_list::{EventList, Listed};
use groundsense_formats::when::When;

use super::truth::Counted;
use crate::vehicle::sounds::timeline::Timeline;
use crate::vehicle::sounds::triggers::{NO_MEASURES, moment};

/// A total is scored only where at least this share of its time was recorded.
const COVERAGE: f64 = 0.95;
/// Seconds. Rows no longer than this are vehicles.
const LONGEST_VEHICLE: f64 = 20.0;
const CONDITIONS: [&str; 11] =
    ["speed", "length", "lane", "temperature", "temp", "wind", "rain", "site", "minutes", "duration", "recorded"];

/// The columns that count a class.
pub fn class_columns(list: &EventList) -> Vec<usize> {
    let is_count =
        |at: usize| list.rows.iter().filter_map(|row| row.values[at]).all(|value| value >= 0.0 && value.fract() == 0.0);
    let is_other = |name: &str| NO_MEASURES.iter().chain(&CONDITIONS).any(|&other| other == key(name));
    (0..list.columns.len()).filter(|&at| is_count(at) && !is_other(&list.columns[at])).collect()
}

pub fn are_totals(list: &EventList) -> bool {
    let is_vehicle = |row: &Listed| match (row.start, row.end) {
        (Some(When::Seconds(start)), Some(When::Seconds(end))) => end - start <= LONGEST_VEHICLE,
        _ => row.time.is_some(),
    };
    let has_classes = !class_columns(list).is_empty() && list.rows.iter().all(|row| row.label.is_none());
    list.rows.iter().any(|row| row.count.is_some()) || (has_classes && !list.rows.iter().all(is_vehicle))
}

/// The counts in `row`; none unless nearly all of its time was recorded.
pub fn of_row(list: &EventList, classes: &[usize], row: &Listed, timeline: &Timeline) -> Result<Vec<Counted>> {
    let refuse = |cause| Error::at(&list.name, row.line, cause);
    let named = row.file.as_deref().map(|file| timeline.named(file)).transpose().map_err(refuse)?;
    let ends = match (row.start.or(row.time), row.end, named) {
        (_, _, Some(None)) => None,
        (None, None, Some(Some(at))) => Some((timeline.moments[at], timeline.end(at))),
        (None, None, None) => Some((0.0, f64::INFINITY)),
        (Some(start), Some(end), _) => {
            moment(list, row, start, timeline)?.zip(moment(list, row, end, timeline)?).map(|(a, b)| (a.0, b.0))
        }
        _ => return Err(refuse("a total needs both a start and an end, or neither".into())),
    };
    if ends.is_some_and(|(start, end)| end <= start) {
        return Err(refuse("the end is not after the start".into()));
    }
    let is_heard = |&(start, end): &(f64, f64)| {
        let shared = |at: usize| (timeline.end(at).min(end) - timeline.moments[at].max(start)).max(0.0);
        end.is_infinite() || (0..timeline.moments.len()).map(shared).sum::<f64>() >= COVERAGE * (end - start)
    };
    let Some((start, end)) = ends.filter(is_heard) else { return Ok(Vec::new()) };
    let label = row.label.clone().filter(|label| !["total", "all", "sum", "allvehicles"].contains(&&*key(label)));
    let by_column = classes.iter().filter_map(|&at| Some((Some(list.columns[at].clone()), row.values[at]?)));
    let counts: Vec<_> = row.count.map(|count| (label, count)).into_iter().chain(by_column).collect();
    if counts.is_empty() {
        return Err(refuse("the row has no count".into()));
    }
    Ok(counts.into_iter().map(|(label, count)| Counted { line: row.line, moments: start..end, label, count }).collect())
}

/// Drops a footer that sums the other `rows`, which are in order, and refuses any others that share time.
pub fn drop_sums(rows: &mut Vec<Counted>, list: &EventList) -> Result<()> {
    if list.rows.iter().any(|row| row.end.is_some() || row.file.is_some()) {
        let is_footer = |row: &&Listed| row.end.is_none() && row.file.is_none();
        let footers: Vec<u64> = list.rows.iter().filter(is_footer).map(|row| row.line).collect();
        rows.retain(|row| !footers.contains(&row.line));
    }
    match rows
        .windows(2)
        .find(|pair| pair[0].moments != pair[1].moments && pair[1].moments.start < pair[0].moments.end - 1.0)
    {
        Some(pair) => {
            Err(Error::at(&list.name, pair[1].line, format!("its time overlaps that of line {}", pair[0].line)))
        }
        None => Ok(()),
    }
}
