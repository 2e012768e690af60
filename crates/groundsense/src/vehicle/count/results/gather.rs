//! Takes the findings of all tasks, in order, to everything that the user asked for.

use std::collections::HashSet;
use std::ops::Range;

use groundsense_data::{Notice, Result};
use groundsense_learn::counts::Ranges;
use groundsense_learn::scores::Confusion;

use super::clips::Written;
use super::columns::Columns;
use super::intervals::Intervals;
use super::store::Store;
use super::tally::is_no_vehicle;
use super::truth::Truth;
use crate::rows::{Rows, unwritable};
use crate::vehicle::count::listening::listen::Finding;
use crate::vehicle::count::listening::tasks::TRAIL;
use crate::vehicle::count::{Count, CountOptions, Found, Interval, Levels, Setup, Tally};
use crate::vehicle::{Event, Status};

/// A report without `--interval` takes the first of these seconds that gives it few enough intervals.
const REPORT_INTERVALS: [f64; 7] = [10.0, 30.0, 60.0, 300.0, 900.0, 3600.0, 86_400.0];
const LISTED_TIMES: usize = 10;

/// The times in one recording of what found no match.
#[derive(Default)]
struct Unmatched {
    first: Vec<String>,
    count: usize,
}

pub struct Gatherer<'a> {
    setup: &'a Setup<'a>,
    columns: Columns<'a>,
    rows: &'a mut dyn Rows,
    lists_events: bool,
    lists_intervals: bool,
    pub store: Option<Store>,
    truth: Option<Truth>,
    intervals: Option<Intervals<'a>>,
    count: Count,
    recorded: Vec<Range<f64>>,
    clips: Vec<(usize, Event, Written)>,
    /// For each recording, its triggers without a sound and its sounds without a trigger.
    unmatched: Vec<[Unmatched; 2]>,
    /// Two tasks may meet the same damage.
    said: HashSet<String>,
}

impl<'a> Gatherer<'a> {
    pub fn new(setup: &'a Setup<'a>, options: &CountOptions<'_>, rows: &'a mut dyn Rows) -> Result<Self> {
        let (timeline, classes) = (setup.timeline, setup.classes.len());
        let truth = options.truth.as_ref().map(|path| Truth::read(path, timeline, setup.observer)).transpose()?;
        let store = options.database.as_ref().map(|path| Store::open(path, options, timeline)).transpose()?;
        let span = Some(timeline.end(timeline.recordings.len() - 1)).filter(|span| span.is_finite()).unwrap_or(3600.0);
        let fitting = REPORT_INTERVALS.into_iter().find(|seconds| span / seconds <= 200.0).unwrap_or(86_400.0);
        let fitting = fitting.max(if span > 600.0 { 60.0 } else { 0.0 });
        let intervals = options.interval.or(options.for_report.then_some(fitting));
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
            intervals: intervals.map(|seconds| Intervals::new(seconds, timeline, classes)),
            unmatched: timeline.recordings.iter().map(|_| Default::default()).collect(),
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

    /// Whether anything but the database needs to hear of every vehicle, or a list of triggers may have grown.
    pub fn needs_all(&self) -> bool {
        self.intervals.is_some() || self.truth.is_some() || self.setup.clips.is_some() || self.setup.triggers.is_some()
    }

    pub fn note_counted_before(&mut self, seconds: f64) {
        self.count.counted_before += seconds;
    }

    fn add(&mut self, recording: usize, event: Event, clip: Option<Written>) -> Result<()> {
        let own = &self.setup.timeline.recordings[recording];
        if let Some(kind) = [Status::NoSound, Status::NoTrigger].iter().position(|&status| status == event.status) {
            let unmatched = &mut self.unmatched[recording][kind];
            unmatched.first.extend((unmatched.count < LISTED_TIMES).then(|| format!("{:.1}", event.time)));
            unmatched.count += 1;
        }
        let is_counted = event.status != Status::NoTrigger;
        let is_vehicle = is_counted && !event.class().is_some_and(|class| is_no_vehicle(self.setup.classes[class]));
        let moment = self.setup.timeline.moments[recording] + event.key();
        if self.truth.is_some() || self.setup.keeps_levels {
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
        if let Some(store) = &mut self.store {
            store.add(recording, &event);
            if own.is_live() {
                store.note_heard(recording, event.end);
                store.commit(self.setup)?;
            }
        }
        if self.lists_events {
            self.columns.write_event(recording, &event, self.rows).map_err(unwritable)?;
            if own.is_live() { self.rows.flush() } else { Ok(()) }.map_err(unwritable)?;
        }
        self.clips.extend(clip.map(|clip| (recording, event, clip)));
        Ok(())
    }

    fn add_recorded(&mut self, recording: usize, times: Range<f64>) -> Result<()> {
        let start = self.setup.timeline.moments[recording];
        let moments = start + times.start..start + times.end;
        self.count.tally.recorded += times.end - times.start;
        self.intervals.iter_mut().for_each(|intervals| intervals.add_recorded(moments.clone()));
        match self.recorded.last_mut() {
            Some(last) if (moments.start - last.end).abs() < 1e-3 => last.end = moments.end,
            _ => self.recorded.extend(self.truth.is_some().then_some(moments.clone())),
        }
        // With a truth, the ranges must wait for the end.
        let is_due = self.setup.timeline.recordings[recording].is_live() && self.truth.is_none();
        if is_due { self.close_intervals(moments.end - TRAIL) } else { Ok(()) }
    }

    fn close_intervals(&mut self, moment: f64) -> Result<()> {
        let ended = self.intervals.as_mut().map(|intervals| intervals.take(moment)).unwrap_or_default();
        if ended.is_empty() {
            return Ok(());
        }
        let (none, model) = (Confusion::new(0), self.setup.classifier.as_ref().map(|own| own.model()));
        let confusion = model.map_or(&none, |model| &model.summary().confusion);
        let ranges = Ranges::new(confusion, self.count.check.as_ref().map(|check| check.detection()));
        let ended: Vec<Interval> = ended.into_iter().map(|interval| interval.with_ranges(&ranges)).collect();
        let listed = ended.iter().filter(|_| self.lists_intervals);
        listed
            .into_iter()
            .try_for_each(|interval| self.columns.write_interval(interval, self.rows))
            .map_err(unwritable)?;
        self.count.intervals.extend(ended.into_iter().filter(|_| self.setup.keeps_levels));
        self.rows.flush().map_err(unwritable)
    }

    pub fn take(&mut self, finding: Finding) -> Result<()> {
        let timeline = self.setup.timeline;
        match (finding, &mut self.store) {
            (Finding::Vehicle(recording, event, clip), _) => self.add(recording, event, clip)?,
            (Finding::Recorded(recording, times), _) => self.add_recorded(recording, times)?,
            (Finding::Level(at, time, level), _) => self.count.levels.add(timeline.moments[at] + time, level),
            (Finding::Heard(recording, seconds), Some(store)) => store.note_heard(recording, seconds),
            (Finding::Fingerprint(recording, value), Some(store)) => store.identify(recording, value, timeline)?,
            (Finding::Notice(notice), _) if self.said.insert(notice.to_string()) => self.setup.observer.notice(notice),
            _ => {}
        }
        Ok(())
    }

    /// A task has said all that it had to.
    pub fn commit(&mut self) -> Result<()> {
        self.store.as_mut().map_or(Ok(()), |store| store.commit(self.setup))
    }

    fn report_unmatched(&self) {
        let kinds = ["triggers at which no vehicle was heard", "vehicles without a trigger, which were not counted"];
        for (recording, unmatched) in self.setup.timeline.recordings.iter().zip(&self.unmatched) {
            for (kind, Unmatched { first, count }) in kinds.iter().zip(unmatched).filter(|own| own.1.count > 0) {
                let more = if *count > first.len() { " and later" } else { "" };
                let cause = format!("{kind}: {count}, at {} s{more}", first.join(", "));
                self.setup.observer.notice(Notice::Note(recording.error(cause)));
            }
        }
    }

    pub fn finish(mut self) -> Result<Count> {
        let Setup { timeline, classes, .. } = self.setup;
        self.report_unmatched();
        self.count.found.sort_by(|a, b| a.moment.total_cmp(&b.moment));
        self.count.check =
            self.truth.as_ref().map(|own| own.check(&self.count.found, &self.recorded, classes, timeline));
        self.close_intervals(f64::INFINITY)?;
        self.setup.clips.as_ref().map_or(Ok(()), |folder| folder.finish(self.setup, &self.clips))?;
        if self.lists_events || self.lists_intervals {
            self.rows.finish().map_err(unwritable)?;
        }
        Ok(self.count)
    }
}
