//! Where a recording was, at each time.

use std::ops::Range;

use groundsense_data::{Entry, Error, Result};
use groundsense_formats::recording::Row;
use groundsense_learn::scores::quantile;

use super::columns::Columns;
use super::{Coordinates, TrackLine};
use crate::Data;
use crate::terrain::Status;

/// Fixes are thinned to about one in this many seconds.
const LEAST_INTERVAL: f64 = 0.1;
/// A line breaks where fixes stay away for this many of their usual intervals, and as many seconds.
const LONGEST_WAIT: f64 = 2.5;
/// It breaks after this many intervals, if the receiver said that it had no fix.
const LONGEST_LOSS: f64 = 1.5;

#[derive(Clone, Copy)]
struct Fix {
    time: f64,
    point: [f64; 2],
    follows_loss: bool,
}

pub struct Track {
    coordinates: Coordinates,
    /// Unbroken runs of two fixes or more, in time order.
    runs: Vec<Vec<Fix>>,
}

/// The fixes in order. `complain` hears of the first row that is unusable, with their number.
fn read_fixes(columns: &Columns, entry: &Entry, data: &Data, complain: &dyn Fn(Error)) -> Result<Vec<Fix>> {
    let (mut reader, is_degrees) = (columns.open(entry, data)?, columns.coordinates == Coordinates::Degrees);
    let (mut fixes, mut follows_loss, mut point) = (Vec::<Fix>::new(), false, [f64::NAN; 2]);
    let (mut first_unusable, mut unusable) = (None, 0);
    loop {
        let fault = match reader.next_exact_row(&mut point)? {
            Row::End => break,
            // Reading its samples names the recording's own damage.
            Row::Damaged(error) if !columns.are_own() => error,
            Row::Sample(_) if is_degrees && point == [0.0; 2] => {
                follows_loss = true;
                continue;
            }
            Row::Sample(time) if point.iter().all(|at| at.is_finite()) => {
                if is_degrees && (point[0].abs() > 180.0 || point[1].abs() > 90.0) {
                    reader.error(format!("latitude {} and longitude {} are not degrees", point[1], point[0]))
                } else if fixes.last().is_some_and(|last| time < last.time - LONGEST_WAIT) {
                    reader.error("the clock jumps back")
                } else {
                    if fixes.last().is_none_or(|last| time > last.time) {
                        let spare = fixes
                            .last_chunk()
                            .is_some_and(|[kept, last]| last.time.max(time) - kept.time <= LEAST_INTERVAL);
                        follows_loss |= fixes.pop_if(|_| spare).is_some_and(|last| last.follows_loss);
                        fixes.push(Fix { time, point, follows_loss: std::mem::take(&mut follows_loss) });
                    }
                    continue;
                }
            }
            _ => continue,
        };
        first_unusable.get_or_insert(fault);
        unusable += 1;
    }
    match first_unusable {
        Some(error) if fixes.len() < 2 => return Err(error),
        Some(error) => complain(Error { cause: format!("{}; positions left out: {unusable}", error.cause), ..error }),
        None if fixes.len() < 2 => {
            return Err(Error::in_file(reader.name(), "its position columns hold no track, for want of a fix"));
        }
        None => {}
    }
    Ok(fixes)
}

/// A logger repeats the last fix until the next, so only a long repeat means that the robot stood.
fn without_repeats(run: &[Fix]) -> Vec<Fix> {
    let ends = |same: &[Fix]| {
        let (first, last) = (same[0], same[same.len() - 1]);
        let is_kept = last.time - first.time > LONGEST_WAIT || (same.len() > 1 && last.time == run[run.len() - 1].time);
        [first].into_iter().chain(is_kept.then_some(last))
    };
    run.chunk_by(|a, b| a.point == b.point).flat_map(ends).collect()
}

impl Track {
    pub(super) fn read(columns: &Columns, entry: &Entry, data: &Data, complain: &dyn Fn(Error)) -> Result<Self> {
        let fixes = read_fixes(columns, entry, data, complain)?;
        let intervals = fixes.array_windows().map(|[a, b]| (b.time - a.time) as f32).collect();
        let usual = f64::from(quantile(intervals, 0.75).unwrap_or(0.0));
        let is_unbroken = |a: &Fix, b: &Fix| {
            let longest = if b.follows_loss { LONGEST_LOSS * usual } else { LONGEST_WAIT * usual.max(1.0) };
            // RFC 7946 has lines cut at the antimeridian.
            let wraps = columns.coordinates == Coordinates::Degrees && (b.point[0] - a.point[0]).abs() > 180.0;
            b.time - a.time <= longest && !wraps
        };
        let runs = fixes.chunk_by(is_unbroken).filter(|run| run.len() > 1).map(without_repeats).collect();
        Ok(Self { coordinates: columns.coordinates, runs })
    }

    /// The parts of the track that lie within `times`.
    pub fn lines(
        &self,
        file: &str,
        times: Range<f64>,
        (class, status): (usize, Status),
        confidence: f32,
    ) -> Vec<TrackLine> {
        let line = |run: &Vec<Fix>| {
            let (start, end) = (times.start.max(run[0].time), times.end.min(run[run.len() - 1].time));
            let next = |time: f64| run.partition_point(|fix| fix.time < time).max(1);
            let at = |time: f64| {
                let (a, b) = (run[next(time) - 1], run[next(time)]);
                [0, 1].map(|axis| a.point[axis] + (b.point[axis] - a.point[axis]) * (time - a.time) / (b.time - a.time))
            };
            let between = run[next(start)..next(end)].iter().map(|fix| fix.point);
            let mut points: Vec<_> = [at(start)].into_iter().chain(between).chain([at(end)]).collect();
            points.dedup();
            points.resize(points.len().max(2), points[0]);
            TrackLine {
                file: file.into(),
                start,
                end,
                class,
                status,
                confidence,
                coordinates: self.coordinates,
                points,
            }
        };
        let first = self.runs.partition_point(|run| run[run.len() - 1].time <= times.start);
        self.runs[first..]
            .iter()
            .take_while(|run| run[0].time < times.end && times.start < times.end)
            .map(line)
            .collect()
    }
}
