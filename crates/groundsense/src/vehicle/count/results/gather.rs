//! Takes the findings of all tasks, in order, to everything that the user asked for.

use std::collections::HashSet;
use std::ops::Range;

use groundsense_data::Result;
use groundsense_learn::counts::Ranges;
use groundsense_learn::scores::Confusion;

use super::clips::Written;
use super::columns::Columns;
use super::drift::{self, Drift};
use super::intervals::{Intervals, fitting_a_report};
use super::store::Store;
use super::tally::is_no_vehicle;
use super::truth::Truth;
use super::unmatched::Unmatched;
use crate::rows::{Rows, unwritable};
use crate::vehicle::count::listening::listen::Finding;
use crate::vehicle::count::listening::tasks::{TRAIL, Task};
use crate::vehicle::count::{Count, CountOptions, Found, Levels, Setup, Tally};
use crate::vehicle::{Event, Status};

pub struct Gatherer<'a> {
    setup: &'a Setup<'a>,
    columns: Columns<'a>,
    rows: &'a mut dyn Rows,
    lists_events: bool,
    lists_intervals: bool,
    store: Option<Store>,
    drift: Option<Drift>,
    truth: Option<Truth>,
    intervals: Option<Intervals<'a>>,
    count: Count,
    /// With a truth.
    recorded: Vec<Range<f64>>,
    /// The moment at which the latest sound ended.
    heard: f64,
    clips: Vec<(usize, Event, Written)>,
    unmatched: Unmatched,
    /// Two tasks may meet the same damage.
    said: HashSet<String>,
}

impl<'a> Gatherer<'a> {
    pub fn new(setup: &'a Setup<'a>, options: &CountOptions<'_>, rows: &'a mut dyn Rows) -> Result<Self> {
        let (timeline, classes) = (setup.timeline, setup.classes.len());
        let truth = options.truth.as_ref().map(|path| Truth::read(path, timeline, setup.observer)).transpose()?;
        let span = Some(timeline.end(timeline.recordings.len() - 1)).filter(|span| span.is_finite());
        // A stream's are joined at its end, once its length is known.
        let seconds = options.interval.or(options.for_report.then(|| span.map_or(60.0, fitting_a_report)));
        let intervals = seconds.map(|seconds| Intervals::new(seconds, timeline, classes)).transpose()?;
        let store = options.database.as_ref().map(|path| Store::open(path, options, timeline)).transpose()?;
        let (columns, lists_intervals) = (Columns::new(setup, truth.is_some()), options.interval.is_some());
        let lists_events = !lists_intervals && store.is_none();
        if lists_events || lists_intervals {
            rows.begin(if lists_events { columns.of_events() } else { columns.of_intervals() });
        }
        let count = Count {
            classes: setup.classes.iter().map(|&class| class.into()).collect(),
            recordings: timeline.recordings.len(),
            began: timeline.origin().and_then(|origin| timeline.spell(origin, 0)),
            tally: Tally::new(classes),
            no_trigger: options.triggers.as_ref().map(|_| 0),
            counted_before: 0.0,
            check: None,
            intervals: Vec::new(),
            found: Vec::new(),
            levels: Levels::default(),
        };
        Ok(Self {
            intervals,
            drift: Drift::of(timeline),
            unmatched: Unmatched::default(),
            heard: 0.0,
            recorded: Vec::new(),
            clips: Vec::new(),
            said: HashSet::new(),
            setup,
            columns,
            rows,
            lists_events,
            lists_intervals,
            store,
            truth,
            count,
        })
    }

    /// Whether `task` can be left out, since the database holds its vehicles. If so, it is noted as counted before.
    pub fn passes_over(&mut self, task: &Task) -> bool {
        let Setup { timeline, clips, triggers, .. } = self.setup;
        // All else needs to hear of every vehicle, and a list of triggers may have grown.
        let needs_all = self.intervals.is_some() || self.truth.is_some() || clips.is_some() || triggers.is_some();
        let is_done = !needs_all && self.store.as_ref().is_some_and(|store| store.has_done(task, timeline));
        self.count.counted_before += if is_done { task.seconds(timeline) } else { 0.0 };
        is_done
    }

    fn lag(&self) -> f64 {
        self.drift.as_ref().map_or(0.0, |drift| drift.lag)
    }

    fn add(&mut self, recording: usize, event: Event, clip: Option<Written>) -> Result<()> {
        let (timeline, own) = (self.setup.timeline, &self.setup.timeline.recordings[recording]);
        self.unmatched.see(recording, &event);
        let is_counted = event.status != Status::NoTrigger;
        let is_vehicle = is_counted && !event.class().is_some_and(|class| is_no_vehicle(self.setup.classes[class]));
        let moment = timeline.moments[recording] + event.key() + self.lag();
        if self.truth.is_some() || self.setup.is_for_report {
            let label = event.answer.as_ref().map(|answer| answer.label());
            self.count.found.push(Found { moment, label, status: event.status, level: event.level, is_vehicle });
            self.count.levels.note_vehicle(moment);
        }
        if !is_counted {
            self.count.no_trigger = self.count.no_trigger.map(|count| count + 1);
            return Ok(());
        }
        self.count.tally.add(&event, is_vehicle);
        self.intervals.iter_mut().for_each(|intervals| intervals.add(moment, &event, is_vehicle));
        let clock = timeline.clock(recording, event.time + self.lag());
        if let Some(store) = &mut self.store {
            store.add(recording, &event, clock.clone());
            if own.is_live() {
                store.note_heard(recording, event.end);
                store.commit(self.setup)?;
            }
        }
        if self.lists_events {
            self.columns.write_event(recording, &event, clock, self.rows).map_err(unwritable)?;
            if own.is_live() { self.rows.flush() } else { Ok(()) }.map_err(unwritable)?;
        }
        self.clips.extend(clip.map(|clip| (recording, event, clip)));
        Ok(())
    }

    fn add_recorded(&mut self, recording: usize, times: Range<f64>) -> Result<()> {
        self.count.tally.recorded += times.end - times.start;
        let times = if let Some(drift) = &mut self.drift { drift.correct(times, drift::now()) } else { times };
        let start = self.setup.timeline.moments[recording];
        let moments = start + times.start..start + times.end;
        self.intervals.iter_mut().try_for_each(|intervals| intervals.add_recorded(moments.clone()))?;
        match self.recorded.last_mut() {
            Some(last) if (moments.start - last.end).abs() < 1e-3 => last.end = moments.end,
            _ => self.recorded.extend(self.truth.is_some().then_some(moments.clone())),
        }
        self.heard = moments.end;
        if self.setup.timeline.recordings[recording].is_live() { self.close_settled() } else { Ok(()) }
    }

    /// With a truth, the ranges must wait for the end. So must a report's own intervals, whose recordings may overlap.
    fn close_settled(&mut self) -> Result<()> {
        if self.lists_intervals && self.truth.is_none() { self.close_intervals(self.heard - TRAIL) } else { Ok(()) }
    }

    fn close_intervals(&mut self, moment: f64) -> Result<()> {
        let mut ended = std::iter::from_fn(|| self.intervals.as_mut()?.take(moment)).peekable();
        if ended.peek().is_none() {
            return Ok(());
        }
        let (none, model) = (Confusion::new(0), self.setup.classifier.as_ref().map(|own| own.model()));
        let confusion = model.map_or(&none, |model| &model.summary().confusion);
        let ranges = Ranges::new(confusion, self.count.check.as_ref().map(|check| check.detection()));
        for interval in ended.map(|interval| interval.with_ranges(&ranges)) {
            if self.lists_intervals {
                self.columns.write_interval(&interval, self.rows).map_err(unwritable)?;
            }
            self.count.intervals.extend(self.setup.is_for_report.then_some(interval));
        }
        self.rows.flush().map_err(unwritable)
    }

    pub fn take(&mut self, finding: Finding) -> Result<()> {
        let (timeline, lag) = (self.setup.timeline, self.lag());
        match (finding, &mut self.store) {
            (Finding::Vehicle(recording, event, clip), _) => self.add(recording, event, clip)?,
            (Finding::Recorded(recording, times), _) => self.add_recorded(recording, times)?,
            (Finding::Level(at, time, level), _) => self.count.levels.add(timeline.moments[at] + time + lag, level),
            (Finding::Heard(recording, seconds), Some(store)) => store.note_heard(recording, seconds),
            (Finding::Fingerprint(recording, value), Some(store)) => store.identify(recording, value, timeline)?,
            // A stream is one task, and may go on too long to remember all that it said.
            (Finding::Notice(notice), _)
                if timeline.recordings[0].is_live() || self.said.insert(notice.to_string()) =>
            {
                self.setup.observer.notice(notice);
            }
            _ => {}
        }
        Ok(())
    }

    /// The tasks so far have said all that they had to.
    pub fn commit(&mut self) -> Result<()> {
        self.store.iter_mut().try_for_each(|store| store.commit(self.setup))?;
        self.close_settled()
    }

    pub fn finish(mut self) -> Result<Count> {
        let Setup { timeline, classes, .. } = self.setup;
        self.unmatched.notices(timeline).for_each(|notice| self.setup.observer.notice(notice));
        self.count.found.sort_by(|a, b| a.moment.total_cmp(&b.moment));
        self.count.check =
            self.truth.as_ref().map(|own| own.check(&self.count.found, &self.recorded, classes, timeline));
        if let Some(intervals) = self.intervals.as_mut().filter(|_| !self.lists_intervals) {
            intervals.join_up_to(fitting_a_report(self.heard));
        }
        self.close_intervals(f64::INFINITY)?;
        self.setup.clips.as_ref().map_or(Ok(()), |folder| folder.finish(self.setup, &self.clips))?;
        if self.lists_events || self.lists_intervals {
            self.rows.finish().map_err(unwritable)?;
        }
        Ok(self.count)
    }
}
