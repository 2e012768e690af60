//! Keeps vehicles in the database, and knows what an earlier run has done.

use std::path::{Path, PathBuf};

use groundsense_data::Result;
use groundsense_formats::database::{Database, Progress, StoredEvent};

use crate::vehicle::count::listening::tasks::Task;
use crate::vehicle::count::{CountOptions, Setup};
use crate::vehicle::sounds::timeline::{SEAM, Timeline};
use crate::vehicle::{Clock, Event};

pub struct Store {
    database: Database,
    /// Of each recording, as this run found it. A stream's is known once it has a fingerprint.
    progress: Vec<Option<Progress>>,
    /// Each after its recording, and before its wall clock.
    events: Vec<(usize, Event, Option<String>)>,
    heard: Vec<(i64, f64)>,
}

fn whole_path(timeline: &Timeline, recording: usize) -> PathBuf {
    let own = &timeline.recordings[recording];
    if own.is_live() { own.path.clone() } else { own.path.canonicalize().unwrap_or_else(|_| own.path.clone()) }
}

impl Store {
    pub fn open(path: &Path, options: &CountOptions<'_>, timeline: &Timeline) -> Result<Self> {
        let model = options.classifier.as_ref().map(|own| format!("{:08x}", own.fingerprint()));
        let (recordings, Clock { start, zone }) = (&timeline.recordings, &options.clock);
        let is_live = recordings.iter().any(|own| own.is_live());
        // A stream has a new start each time.
        let start = start.filter(|_| !is_live).and_then(|_| timeline.spell(timeline.origin()?, 3));
        let zone = zone.as_ref().map(|zone| match (zone.iana_name(), zone.to_fixed_offset()) {
            (None, Ok(offset)) => offset.to_string(),
            (name, _) => name.unwrap_or_default().to_owned(),
        });
        let triggers = options.triggers.as_ref().map(|file| format!("offset {} s", file.offset));
        let settings = [("--model", model), ("--triggers", triggers), ("--start", start), ("--zone", zone)];
        let mut database =
            Database::open(path, &settings.map(|(name, value)| (name, value.unwrap_or("none".into()))), is_live)?;
        let files: Vec<_> = (0..recordings.len())
            .filter(|&at| !recordings[at].is_live())
            .map(|at| (at, whole_path(timeline, at)))
            .collect();
        let asked: Vec<_> =
            files.iter().map(|(at, path)| (&**path, recordings[*at].fingerprint, timeline.clock(*at, 0.0))).collect();
        let mut progress = vec![None; recordings.len()];
        files.iter().zip(database.progress(&asked)?).for_each(|((at, _), found)| progress[*at] = Some(found));
        Ok(Self { database, progress, events: Vec::new(), heard: Vec::new() })
    }

    /// Whether an earlier run has stored all that `task` would find.
    pub fn has_done(&self, task: &Task, timeline: &Timeline) -> bool {
        // A file that has newly arrived before it may settle a vehicle at its start.
        (task.first.0..task.own.start.0).all(|at| self.progress[at].is_some_and(|own| own.heard > 0.0))
            && task
                .recordings()
                .all(|at| self.progress[at].is_some_and(|own| own.heard >= task.must_hear(at, timeline) - 1e-3))
    }

    /// A stream that begins as an earlier one did is that one again.
    pub fn identify(&mut self, recording: usize, fingerprint: u32, timeline: &Timeline) -> Result<()> {
        let asked = (&*whole_path(timeline, recording), fingerprint, timeline.clock(recording, 0.0));
        self.progress[recording] = self.database.progress(&[asked])?.pop();
        Ok(())
    }

    pub fn add(&mut self, recording: usize, event: &Event, clock: Option<String>) {
        self.events.push((recording, event.clone(), clock));
    }

    pub fn note_heard(&mut self, recording: usize, seconds: f64) {
        self.heard.extend(self.progress[recording].map(|own| (own.id, seconds)));
    }

    pub fn commit(&mut self, setup: &Setup<'_>) -> Result<()> {
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let stored = |(at, event, clock): &(usize, Event, Option<String>)| {
            let (moments, is_early) = (&setup.timeline.moments, event.key() < 1.0);
            let beside = if is_early { at.checked_sub(1) } else { Some(at + 1) };
            let in_other = |other: usize| {
                Some((self.progress.get(other).copied()??.id, event.key() + moments[*at] - moments[other]))
            };
            Some(StoredEvent {
                neighbour: beside
                    .filter(|&other| {
                        other < moments.len()
                            && (setup.timeline.end(other.min(*at)) - moments[other.max(*at)]).abs() <= SEAM
                    })
                    .and_then(in_other),
                recording: self.progress[*at]?.id,
                file: &setup.timeline.recordings[*at].name,
                time: rounded(event.time),
                start: rounded(event.start),
                end: rounded(event.end),
                status: event.status.name(),
                label: event.answer.as_ref().map(|answer| setup.classes[answer.label()]),
                confidence: event.answer.as_ref().map(|answer| rounded(answer.confidence().into())),
                direction: event.direction.map(|direction| direction.name()),
                clock: clock.clone(),
                trigger: event.trigger.as_ref().map(|trigger| (trigger.time * 1e6).round() / 1e6),
                height: event.height.map(|height| rounded(height.into())),
            })
        };
        let events: Vec<_> = self.events.iter().filter_map(stored).collect();
        self.database.commit(&events, &self.heard)?;
        self.events.clear();
        self.heard.clear();
        Ok(())
    }
}
