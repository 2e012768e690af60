//! Scores a count against the vehicles, or the totals, that a person counted.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use groundsense_data::{Error, Result, label_key};
use groundsense_formats::event_list;
use groundsense_learn::counts::Detection;
use serde::Serialize;

use super::tally::is_no_vehicle;
use super::totals;
use crate::Observer;
use crate::vehicle::count::Found;
use crate::vehicle::sounds::timeline::Timeline;
use crate::vehicle::sounds::triggers::{middle, report_outside};

/// Seconds between a listed vehicle and the one found, at most.
const TOLERANCE: f64 = 2.0;
/// A pause in the list of this many usual headways, and a quarter of an hour, means that nobody was counting.
const PAUSE: f64 = 20.0;

/// How many of a class were counted by each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct ClassCheck {
    pub class: String,
    pub truth: f64,
    /// Overlaps count as their likeliest class. `None` if the model has no such class.
    pub found: Option<f64>,
}

/// A count against the truth.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// The seconds of sound that the truth covers.
    pub seconds: f64,
    /// The vehicles that it lists there.
    pub truth: f64,
    /// The vehicles that were found there.
    pub found: f64,
    /// Those in both; `None` for totals.
    pub hits: Option<f64>,
    /// Listed and not found. For totals, the shortfalls of their rows.
    pub missed: f64,
    /// Found and not listed. For totals, the excesses of their rows.
    pub false_alarms: f64,
    /// The harmonic mean of precision and recall; `None` for totals.
    pub event_f1: Option<f64>,
    /// How far the count is off, as a share of the truth.
    pub count_error: Option<f64>,
    /// The share of the hits whose class is right, where both name one.
    pub class_accuracy: Option<f64>,
    #[allow(missing_docs)]
    pub classes: Vec<ClassCheck>,
}

impl Check {
    pub(crate) fn detection(&self) -> Detection {
        Detection { hits: self.truth - self.missed, missed: self.missed, false_alarms: self.false_alarms }
    }
}

/// So many vehicles of a class, or of any, at a moment or over several.
pub struct Counted {
    pub line: u64,
    pub moments: Range<f64>,
    pub label: Option<String>,
    pub count: f64,
}

pub struct Truth {
    rows: Vec<Counted>,
    are_totals: bool,
}

/// The seconds of `recorded` within `stretches`. Both are in order.
fn covered(stretches: &[Range<f64>], recorded: &[Range<f64>]) -> f64 {
    let within = |own: &Range<f64>| {
        let later = recorded[recorded.partition_point(|heard| heard.end <= own.start)..].iter();
        later
            .take_while(|heard| heard.start < own.end)
            .map(|heard| heard.end.min(own.end) - heard.start.max(own.start))
            .sum::<f64>()
    };
    stretches.iter().map(within).sum()
}

impl Truth {
    pub fn read(path: &Path, timeline: &Timeline, observer: &dyn Observer) -> Result<Self> {
        let list = event_list::read(path)?;
        let (are_totals, classes) = (totals::are_totals(&list), totals::class_columns(&list));
        let (mut rows, mut outside) = (Vec::new(), Vec::new());
        for row in &list.rows {
            let before = rows.len();
            if are_totals {
                rows.extend(totals::of_row(&list, &classes, row, timeline)?);
            } else if let Some((at, _)) = middle(&list, row, timeline)?.filter(|own| timeline.holding(own.0).is_some())
            {
                rows.push(Counted { line: row.line, moments: at..at, label: row.label.clone(), count: 1.0 });
            }
            outside.extend((rows.len() == before).then_some(row.line));
        }
        if list.rows.is_empty() {
            return Err(Error::in_file(&list.name, "lists no vehicles and no totals"));
        }
        report_outside(&list, &outside, observer)?;
        rows.retain(|row| !row.label.as_deref().is_some_and(is_no_vehicle));
        rows.sort_by(|a, b| a.moments.start.total_cmp(&b.moments.start).then(a.moments.end.total_cmp(&b.moments.end)));
        if are_totals {
            totals::drop_sums(&mut rows, &list)?;
        }
        Ok(Self { rows, are_totals })
    }

    /// Where somebody was counting: around the listed vehicles, and up to a recording's end if that is near.
    fn watched(&self, timeline: &Timeline) -> Vec<Range<f64>> {
        let times: Vec<f64> = self.rows.iter().map(|row| row.moments.start).collect();
        let headways = times.windows(2).map(|pair| (pair[1] - pair[0]) as f32).collect();
        let headway = f64::from(groundsense_learn::scores::quantile(headways, 0.5).unwrap_or(0.0));
        let (near, pause) = ((6.0 * headway).max(60.0), (PAUSE * headway).max(900.0));
        let stretch = |own: &[f64]| {
            let (first, last) = (own[0], own[own.len() - 1]);
            let start = timeline.holding(first).map(|at| timeline.moments[at]).filter(|start| first - start < near);
            let end = timeline.holding(last).map(|at| timeline.end(at)).filter(|end| end - last < near);
            start.unwrap_or(first - TOLERANCE)..end.unwrap_or(last + TOLERANCE)
        };
        times.chunk_by(|a, b| b - a < pause).map(stretch).collect()
    }

    /// Pairs of a row and one of `found`, the nearest first.
    fn pair(&self, found: &[&Found]) -> Vec<(usize, usize)> {
        let mut near = Vec::new();
        for (row, time) in self.rows.iter().map(|row| row.moments.start).enumerate() {
            let first = found.partition_point(|own| own.moment < time - TOLERANCE);
            let within = (first..found.len()).take_while(|&at| found[at].moment <= time + TOLERANCE);
            near.extend(within.map(|at| ((found[at].moment - time).abs(), row, at)));
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut taken = [vec![false; self.rows.len()], vec![false; found.len()]];
        near.retain(|&(_, row, at)| {
            let is_free = !taken[0][row] && !taken[1][at];
            (taken[0][row], taken[1][at]) = (taken[0][row] || is_free, taken[1][at] || is_free);
            is_free
        });
        near.into_iter().map(|(_, row, at)| (row, at)).collect()
    }

    /// `found` and `recorded` are in order.
    pub fn check(&self, found: &[Found], recorded: &[Range<f64>], classes: &[&str], timeline: &Timeline) -> Check {
        let spans: Vec<&[Counted]> = self.rows.chunk_by(|a, b| a.moments == b.moments).collect();
        let stretches = if self.are_totals {
            spans.iter().map(|own| own[0].moments.clone()).collect()
        } else {
            self.watched(timeline)
        };
        let within = |own: &Range<f64>| {
            let [first, last] = [own.start, own.end].map(|end| found.partition_point(|found| found.moment < end));
            found[first..last].iter().filter(|found| found.is_vehicle)
        };
        let seen: Vec<&Found> = stretches.iter().flat_map(within).collect();
        let class_of = |label: &str| classes.iter().position(|class| label_key(class) == label_key(label));

        let (mut truth, mut missed, mut hits, mut class_accuracy) = (0.0, 0.0, None, None);
        if self.are_totals {
            for own in spans {
                let sum =
                    |of_all: bool| own.iter().filter(|row| row.label.is_none() == of_all).map(|row| row.count).sum();
                let listed: f64 = sum(own.iter().any(|row| row.label.is_none()));
                (truth, missed) = (truth + listed, missed + (listed - within(&own[0].moments).count() as f64).max(0.0));
            }
        } else {
            let pairs = self.pair(&seen);
            (truth, hits) = (self.rows.len() as f64, Some(pairs.len() as f64));
            missed = truth - pairs.len() as f64;
            let is_right =
                |&(row, at): &(usize, usize)| Some(Some(seen[at].label?) == class_of(self.rows[row].label.as_ref()?));
            class_accuracy =
                crate::scores::Spread::of(pairs.iter().filter_map(is_right).map(f64::from)).map(|own| own.mean);
        }
        let mut by_class = BTreeMap::new();
        for (label, count) in self.rows.iter().filter_map(|row| Some((row.label.as_ref()?, row.count))) {
            let found =
                || class_of(label).map(|class| seen.iter().filter(|own| own.label == Some(class)).count() as f64);
            let fresh = || ClassCheck { class: label.clone(), truth: 0.0, found: found() };
            by_class.entry(label_key(label)).or_insert_with(fresh).truth += count;
        }
        let found = seen.len() as f64;
        Check {
            seconds: covered(&stretches, recorded),
            truth,
            found,
            hits,
            missed,
            false_alarms: found - (truth - missed),
            event_f1: hits.map(|hits| 2.0 * hits / (truth + found).max(1.0)),
            count_error: (truth > 0.0).then(|| (found - truth) / truth),
            class_accuracy,
            classes: by_class.into_values().collect(),
        }
    }
}
