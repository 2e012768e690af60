//! Runs a model over recordings.

pub(super) mod answers;

use std::ops::Range;

use groundsense_data::{Entry, Error, Notice, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::source::{Next, Source};
use crate::input::{is_stream, spans};
use crate::rows::unwritable;
use crate::terrain::{Answer, Answers, Model, Tracker};
use crate::{Data, Notices, Observer};
use answers::Kept;

/// The most files, and the most bytes in them, whose answers wait for their turn.
const AHEAD_FILES: usize = 128;
const AHEAD_BYTES: u64 = 1 << 28;

/// Why a recording was not read to its end.
#[derive(Serialize, Deserialize)]
enum Stop {
    /// It is bad, and the others can still be read.
    Recording(Error),
    /// The job as a whole cannot go on.
    Job(Error),
}

type Classified = std::result::Result<(), Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Recording(error)
    }
}

/// The stretches that a manifest asks about.
struct Wanted {
    /// Sorted by start, each with its place among the entry's spans.
    stretches: Vec<(Range<f64>, usize)>,
    /// The latest end among the stretches up to each.
    reach: Vec<f64>,
}

impl Wanted {
    fn new(entry: &Entry, first: f64) -> Self {
        let mut stretches: Vec<_> = spans::resolve(&entry.spans, first).into_iter().zip(0..).collect();
        stretches.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
        let latest = |reach: &mut f64, (times, _): &(Range<f64>, usize)| {
            *reach = reach.max(times.end);
            Some(*reach)
        };
        Self { reach: stretches.iter().scan(f64::MIN, latest).collect(), stretches }
    }

    fn holds(&self, answer: &Answer<'_>) -> bool {
        let begun = self.stretches.partition_point(|(times, _)| times.start <= answer.start + 1e-6);
        begun > 0 && self.reach[begun - 1] >= answer.end - 1e-6
    }
}

fn classify_entry(
    model: &Model,
    data: &Data,
    entry: &Entry,
    out: &mut dyn Answers,
    observer: &dyn Observer,
) -> Classified {
    let (is_live, chain) = (is_stream(&entry.path), model.chain());
    let mut source = Source::open(&entry.path, || data.companions(entry), &model.channels(), data.reading(), observer)?;
    let (mut tracker, mut wanted, mut answers) = (Tracker::new(model), None::<Wanted>, 0_u64);
    if !source.can_show_gravity() {
        tracker.trust_accelerometer();
    }
    let name = source.name().to_owned();
    let located = |error: Error| Error { file: error.file.or(Some(name.clone())), ..error };
    let mut deliver = |tracker: &mut Tracker<'_>, wanted: &Option<Wanted>| {
        groundsense_data::checkpoint();
        let mut written = Ok(());
        tracker.answer(|answer| {
            if written.is_ok() && wanted.as_ref().is_some_and(|wanted| wanted.holds(answer)) {
                (written, answers) = (out.answer(&entry.name, answer), answers + 1);
            }
        });
        tracker.notices().for_each(|notice| observer.notice(notice.map(located)));
        let flushed = written.and_then(|()| if is_live { out.flush() } else { Ok(()) });
        flushed.map_err(|error| Stop::Job(unwritable(error)))
    };
    let outcome = loop {
        let is_due = match source.next() {
            Ok(Next::Sample(time)) => {
                wanted.get_or_insert_with(|| Wanted::new(entry, time));
                if let Err(error) = tracker.push_marked(time, source.frame(), source.accelerometer()) {
                    break Err(error);
                }
                tracker.has_full_batch()
            }
            Ok(Next::Drained) => is_live,
            Ok(Next::End) => break tracker.finish(),
            Err(error) => break Err(error),
        };
        if is_due {
            deliver(&mut tracker, &wanted)?;
        }
    };
    deliver(&mut tracker, &wanted)?;
    outcome.map_err(located)?;
    let stamps = &source.stamps;
    if let Some(Wanted { stretches, .. }) = &wanted
        && let Some((_, span)) =
            stretches.iter().find(|(times, _)| times.start.max(stamps.start) >= times.end || times.start > stamps.end)
    {
        return Err(Stop::Job(spans::selects_nothing(&entry.spans[*span], &entry.name, stamps)));
    }
    let window = chain.window() as f64 / f64::from(chain.rate);
    let too_short = format!("too short for one window of {window:.2} s");
    let is_short = |(times, _): &&(Range<f64>, usize)| times.end - times.start < window - 1e-6;
    let mut short = wanted.iter().flat_map(|wanted| &wanted.stretches).filter(is_short);
    if let Some((_, span)) = short.next() {
        let cause = format!("stretches of {} that are {too_short}: {}, the first here", entry.name, 1 + short.count());
        observer.notice(Notice::Note(spans::error(&entry.spans[*span], &entry.name, cause)));
    } else if answers == 0 {
        observer.notice(Notice::Note(Error::in_file(name, too_short)));
    }
    Ok(())
}

/// One recording's answers, ahead of their turn.
fn kept(model: &Model, data: &Data, entry: &Entry, observer: &dyn Observer) -> (Kept, Classified) {
    let mut kept = Kept::default();
    let outcome = classify_entry(model, data, entry, &mut kept, observer);
    (kept, outcome)
}

fn on_cluster(model: &Model, data: &Data, observer: &dyn Observer) -> Result<Vec<(Kept, Classified)>> {
    crate::cluster::all(data.entries().len(), observer, |places, observer| {
        places.iter().map(|&place| kept(model, data, &data.entries()[place], observer)).collect()
    })
}

/// The first of `entries`, one on each thread, as many as are worth it and fit in memory. Their notices wait too.
fn on_threads(model: &Model, data: &Data, entries: &[Entry]) -> Vec<((Kept, Classified), Notices)> {
    if rayon::current_num_threads() == 1 {
        return Vec::new();
    }
    let size = |entry: &Entry| {
        entry.path.metadata().ok().filter(|own| own.is_file() && !is_stream(&entry.path)).map(|own| own.len())
    };
    let sums = entries.iter().take(AHEAD_FILES).map_while(size).scan(0, |sum, size| {
        *sum += size;
        Some(*sum)
    });
    let count = sums.take_while(|&sum| sum <= AHEAD_BYTES).count();
    let of_entry = |entry| {
        let notices = Notices::default();
        (kept(model, data, entry, &notices), notices)
    };
    // One file alone has its windows shared out instead.
    entries[..if count > 1 { count } else { 0 }].par_iter().with_max_len(1).map(of_entry).collect()
}

/// Gives `out` an answer for each window of each recording, in order and in constant memory.
///
/// A recording that cannot be read is reported to `observer` as damage, and the others are still
/// classified. It is an error only if none could be read.
pub fn classify(model: &Model, data: &Data, out: &mut dyn Answers, observer: &dyn Observer) -> Result<()> {
    let (mut failures, is_live) = (Vec::new(), data.is_live());
    let spread = observer.cluster().map(|_| on_cluster(model, data, observer)).transpose()?.into_iter().flatten();
    let mut ahead = spread.map(|own| (own, Notices::default())).collect::<Vec<_>>().into_iter();
    for (done, entry) in data.entries().iter().enumerate() {
        if !is_live {
            observer.progress("classifying", done, data.entries().len());
        }
        out.begin(done);
        if ahead.len() == 0 {
            ahead = on_threads(model, data, &data.entries()[done..]).into_iter();
        }
        let outcome = match ahead.next() {
            Some(((kept, outcome), notices)) => {
                notices.take().into_iter().for_each(|notice| observer.notice(notice));
                kept.replay(&entry.name, out).map(|()| outcome).map_err(unwritable)?
            }
            None => classify_entry(model, data, entry, out, observer),
        };
        match outcome {
            Ok(()) => {}
            Err(Stop::Recording(error)) => failures.push(error),
            Err(Stop::Job(error)) => return Err(error),
        }
    }
    Data::report_failures(failures, data.entries().len(), observer)?;
    out.finish().map_err(unwritable)
}
