//! Counts by interval of the wall clock, or of the time since the first recording began.

use std::collections::VecDeque;
use std::ops::Range;

use groundsense_data::{Error, Result};
use groundsense_learn::counts::Ranges;
use serde::Serialize;

use crate::vehicle::Event;
use crate::vehicle::count::Tally;
use crate::vehicle::sounds::timeline::Timeline;

/// A longer gap between recordings, in seconds, gets no empty intervals.
const LONGEST_LISTED_GAP: f64 = 7.0 * 86_400.0;
/// Eight weeks of seconds, or nine years of minutes. Only a stream goes on past it.
const MOST_INTERVALS: f64 = 5e6;

/// The seconds of the intervals in the report of a `span`, where none are asked for.
pub fn fitting_a_report(span: f64) -> f64 {
    let choices = [10.0, 30.0, 60.0, 300.0, 900.0, 3600.0].into_iter();
    choices.skip(if span > 600.0 { 2 } else { 0 }).find(|seconds| span / seconds <= 200.0).unwrap_or(86_400.0)
}

/// The vehicles of one interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// In seconds since the first recording began.
    pub moments: Range<f64>,
    /// Its start and end on the wall clock, where that is known.
    pub clock: Option<[String; 2]>,
    #[allow(missing_docs)]
    #[serde(flatten)]
    pub tally: Tally,
    /// What holds the true total about 95 times in 100; known only with a truth.
    pub total_range: Option<[u64; 2]>,
    /// The same for each class of a model.
    pub class_ranges: Vec<[u64; 2]>,
}

impl Interval {
    /// The share of it that was recorded.
    pub fn coverage(&self) -> f64 {
        (self.tally.recorded / (self.moments.end - self.moments.start)).min(1.0)
    }

    pub(crate) fn with_ranges(self, ranges: &Ranges) -> Self {
        let Tally { total, ref by_class, overlap, no_sound, .. } = self.tally;
        Self {
            total_range: ranges.of_total(total),
            class_ranges: ranges.of_classes(by_class, overlap + no_sound),
            ..self
        }
    }
}

pub struct Intervals<'a> {
    seconds: f64,
    timeline: &'a Timeline,
    classes: usize,
    /// In order.
    open: VecDeque<Interval>,
    /// The end of the last one that was taken.
    taken: Option<f64>,
}

impl<'a> Intervals<'a> {
    pub fn new(seconds: f64, timeline: &'a Timeline, classes: usize) -> Result<Self> {
        let recorded = timeline.recordings.iter().filter_map(|own| own.seconds());
        let gaps = (1..timeline.recordings.len()).map(|at| timeline.moments[at] - timeline.end(at - 1));
        let own = Self { seconds, timeline, classes, open: VecDeque::new(), taken: None };
        own.check_room(recorded.chain(gaps.filter(|gap| (0.0..LONGEST_LISTED_GAP).contains(gap))).sum()).map(|()| own)
    }

    /// Refuses so many more `seconds` if they make too many intervals.
    fn check_room(&self, seconds: f64) -> Result<()> {
        let (count, each) = (self.open.len() as f64 + seconds / self.seconds, self.seconds);
        if count > MOST_INTERVALS {
            let cause = format!("the sound spans {count:.0} intervals of {each} s, and the limit is {MOST_INTERVALS}");
            return Err(Error::new(cause + "; give a longer --interval"));
        }
        Ok(())
    }

    /// The empty interval around `moment`. On the wall clock they begin anew at each midnight.
    fn around(&self, moment: f64) -> Interval {
        // A boundary that rounding has moved a hair is still that boundary.
        let moment = moment + 1e-4;
        let day = self.timeline.origin().and_then(|origin| {
            let midnight = self.timeline.zoned((origin + moment).floor())?.start_of_day().ok()?;
            let ends = [midnight.tomorrow().ok()?.start_of_day().ok()?, midnight];
            Some(ends.map(|end| end.timestamp().as_second() as f64 - origin))
        });
        let [last, first] = day.unwrap_or([f64::INFINITY, 0.0]);
        let seconds = if self.seconds >= 86_400.0 && day.is_some() { last - first } else { self.seconds };
        let start = first + ((moment - first) / seconds).floor() * seconds;
        let moments = start..(start + seconds).min(last);
        let spell =
            |moment| self.timeline.spell(self.timeline.origin()? + moment, if seconds.fract() == 0.0 { 0 } else { 3 });
        let clock = spell(moments.start).zip(spell(moments.end)).map(<[String; 2]>::from);
        Interval { moments, clock, tally: Tally::new(self.classes), total_range: None, class_ranges: Vec::new() }
    }

    fn at(&mut self, moment: f64) -> &mut Interval {
        let place = self.open.partition_point(|own| own.moments.end <= moment + 1e-4);
        if self.open.get(place).is_none_or(|own| own.moments.start > moment + 1e-4) {
            self.open.insert(place, self.around(moment));
        }
        &mut self.open[place]
    }

    pub fn add(&mut self, moment: f64, event: &Event, is_vehicle: bool) {
        self.at(moment.max(self.taken.unwrap_or(f64::MIN))).tally.add(event, is_vehicle);
    }

    pub fn add_recorded(&mut self, mut moments: Range<f64>) -> Result<()> {
        // A triggered recording's length is not known until it is read.
        self.check_room(moments.end - moments.start)?;
        moments.start = moments.start.max(self.taken.unwrap_or(f64::MIN));
        while moments.end - moments.start > 1e-3 {
            let interval = self.at(moments.start);
            let end = interval.moments.end.min(moments.end);
            interval.tally.recorded += end - moments.start;
            moments.start = end;
        }
        Ok(())
    }

    /// If they are shorter, joins the open intervals into ones of so many `seconds`, which they must divide.
    pub fn join_up_to(&mut self, seconds: f64) {
        if seconds > self.seconds {
            self.seconds = seconds;
            std::mem::take(&mut self.open).iter().for_each(|own| self.at(own.moments.start).tally.absorb(&own.tally));
        }
    }

    /// Takes the next interval that ends by `moment`, or an empty one before it.
    pub fn take(&mut self, moment: f64) -> Option<Interval> {
        let start = self.open.front().filter(|own| own.moments.end <= moment)?.moments.start;
        let gap = self.taken.filter(|end| (1e-3..LONGEST_LISTED_GAP).contains(&(start - end)));
        let interval = gap.map(|end| self.around(end)).or_else(|| self.open.pop_front())?;
        self.taken = Some(interval.moments.end);
        Some(interval)
    }
}
