//! Opens what is to be counted.

use std::collections::HashSet;

use groundsense_data::{Entry, Error, Notice, Result};
use rayon::prelude::*;

use crate::input::spans;
use crate::vehicle::Counter;
use crate::vehicle::count::CountOptions;
use crate::vehicle::count::results::clips;
use crate::vehicle::sounds::recordings::{Needs, Recording};
use crate::vehicle::sounds::timeline::Timeline;
use crate::{Data, Observer};

#[cfg(feature = "microphone")]
fn microphone(name: &str) -> Result<Recording> {
    let reader = groundsense_formats::sound::microphone(Some(name).filter(|name| !name.is_empty()))?;
    let mut recording = Recording::live(0, "microphone".into(), "microphone".into(), reader);
    let (offset, source) = (jiff::tz::Offset::UTC, "this computer's clock");
    let civil = offset.to_datetime(jiff::Timestamp::now());
    recording.info.began = Some(groundsense_formats::sound::Began { civil, offset: Some(offset), source });
    Ok(recording)
}

#[cfg(not(feature = "microphone"))]
fn microphone(_: &str) -> Result<Recording> {
    Err(Error::new("this build has no microphone; add `--features microphone`, or pipe the sound in and give `-`"))
}

fn check(recording: Recording, options: &CountOptions<'_>) -> Result<Recording> {
    Counter::check(recording.info.rate, recording.info.channels, options.classifier.as_ref())
        .map_err(|error| recording.error(error))?;
    Ok(recording)
}

/// Each recording once, without the clips that an earlier count has left among them.
fn distinct<'d>(data: &'d Data, observer: &dyn Observer) -> Result<Vec<&'d Entry>> {
    let has_others = !data.entries().iter().all(|entry| clips::is_clip(&entry.path));
    let (clips, rest): (Vec<_>, Vec<_>) =
        data.entries().iter().partition(|entry| has_others && clips::is_clip(&entry.path));
    if let Some(first) = clips.first() {
        let cause = format!("the clips of an earlier count were left out: {}, such as this", clips.len());
        observer.notice(Notice::Note(Error::in_file(&first.name, cause)));
    }
    let (mut seen, mut entries) = (HashSet::new(), Vec::new());
    for entry in rest {
        if let Some(span) = entry.spans.iter().find(|span| span.start.is_some() || span.end.is_some()) {
            let cause = "a count is of whole recordings, and the row has a start or an end";
            return Err(spans::error(span, &entry.name, cause));
        }
        if seen.insert(entry.path.canonicalize().unwrap_or_else(|_| entry.path.clone())) {
            entries.push(entry);
        } else {
            observer.notice(Notice::Note(Error::in_file(&entry.name, "is given twice, and counted once")));
        }
    }
    Ok(entries)
}

/// The recordings that can be counted, and what was noticed on the way.
pub fn open(data: &Data, options: &CountOptions<'_>, observer: &dyn Observer) -> Result<(Timeline, Vec<Notice>)> {
    if let Some(name) = &options.microphone {
        return Ok((Timeline::new(vec![check(microphone(name)?, options)?], &options.clock, |_| 0.0), Vec::new()));
    }
    let entries = distinct(data, observer)?;
    let (is_listed, is_stored) = (options.triggers.is_some() || options.truth.is_some(), options.database.is_some());
    let needs =
        Needs { length: entries.len() > 1 || is_listed || is_stored || options.for_report, fingerprint: is_stored };
    let probe = |(place, entry): (usize, &&Entry)| {
        let (recording, notices) = Recording::probe(place, entry, options.raw, needs)?;
        Ok((check(recording, options)?, notices))
    };
    let (mut recordings, mut notices, mut failures, mut lost) = (Vec::new(), Vec::new(), Vec::new(), vec![0]);
    let size = |entry: &Entry| entry.path.metadata().map_or(0, |found| found.len());
    for (entry, probed) in entries.iter().zip(entries.par_iter().enumerate().map(probe).collect::<Vec<Result<_>>>()) {
        // The bytes of the unreadable files just before the next.
        lost.push(if probed.is_ok() { 0 } else { lost[lost.len() - 1] + size(entry) });
        match probed {
            Ok((recording, said)) => {
                recordings.push(recording);
                notices.extend(said);
            }
            Err(error) => failures.push(error),
        }
    }
    if entries.is_empty() {
        return Err(Error::new("there is nothing to count"));
    }
    Data::report_failures(failures, entries.len(), observer)?;
    if let Some(stream) = recordings.iter().find(|own| own.is_live() && recordings.len() > 1) {
        return Err(stream.error("is a stream, and must be counted by itself"));
    }
    let seconds_lost = |own: &Recording| {
        let seconds = lost[own.entry] as f64 / size(entries[own.entry]).max(1) as f64 * own.seconds().unwrap_or(0.0);
        if lost[own.entry] > 0 && (options.clock.start.is_some() || options.interval.is_some() || is_listed) {
            let cause = format!("is taken to begin {seconds:.0} s later, by the size of what cannot be read before it");
            observer.notice(Notice::Note(own.error(cause)));
        }
        seconds
    };
    Ok((Timeline::new(recordings, &options.clock, seconds_lost), notices))
}
