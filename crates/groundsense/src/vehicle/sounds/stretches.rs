//! The stretches of sound that manifests, folders and label files name, with their triggers.

use std::collections::HashMap;
use std::ops::Range;

use groundsense_core::sound::{LONGEST_WINDOW, RATE};
use groundsense_data::{Error, Notice, Result, Span};
use groundsense_formats::audacity;
use rayon::prelude::*;

use super::cutting::{self, Cut};
use super::recordings::{Needs, Recording};
use super::timeline::Timeline;
use super::triggers::Triggers;
use crate::input::spans;
use crate::vehicle::hearing::matcher::TOLERANCE;
use crate::vehicle::{Model, Trigger, TriggerFile};
use crate::{Data, Observer};

/// One clip: all of a file, or a part.
pub struct Stretch {
    pub span: Span,
    /// Its recording's name, as its own row writes it.
    pub name: String,
    /// Its place in the order given.
    pub place: (usize, usize),
    pub seconds: Range<f64>,
}

impl Stretch {
    pub fn is_part(&self) -> bool {
        self.span.start.is_some() || self.span.end.is_some()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        spans::error(&self.span, &self.name, cause)
    }
}

/// Of one recording: each stretch's row, whether it has a trigger, and what was made of it; and the notices.
type Heard<T> = Result<(Vec<(usize, bool, Option<T>)>, Vec<Notice>)>;

/// The recordings that could be opened, each once.
pub struct Stretches {
    pub timeline: Timeline,
    /// Those of each recording.
    pub by_recording: Vec<Vec<Stretch>>,
    pub triggers: Option<Triggers>,
    /// Of the recordings that could not be.
    pub failures: Vec<Error>,
}

/// The labels in the file beside `recording`, if there is one. They mark a vehicle more than they bound it,
/// so a short one is widened to a whole window.
fn labelled_beside(recording: &Recording, whole: &Stretch) -> Result<Option<Vec<Stretch>>> {
    let path =
        (whole.span.label.is_none() && !recording.is_live()).then(|| audacity::beside(&recording.path)).flatten();
    let Some(path) = path else { return Ok(None) };
    let mut found = Vec::new();
    for (row, label) in audacity::read(&path)?.into_iter().enumerate() {
        let [start, end] = [label.start, label.end].map(|moment| moment.map_or(0.0, |moment| moment.seconds()));
        let (middle, reach) = ((start + end) / 2.0, (end - start).max(LONGEST_WINDOW as f64 / f64::from(RATE)) / 2.0);
        if whole.seconds.contains(&middle) || !whole.is_part() {
            // A label past the end must not be widened back into the recording.
            let from = if recording.seconds().is_some_and(|all| start > all) { start } else { middle - reach };
            let span = Span { group: whole.span.group.clone(), fold: whole.span.fold.clone(), ..label };
            let seconds = from.max(whole.seconds.start)..(middle + reach).min(whole.seconds.end);
            found.push(Stretch {
                span,
                name: whole.name.clone(),
                place: (whole.place.0, whole.place.1 + row),
                seconds,
            });
        }
    }
    Ok(Some(found))
}

impl Stretches {
    /// Where it `is_labelled`, label files count, and each recording's length is found out.
    pub fn open(
        data: &Data,
        is_labelled: bool,
        triggers: Option<&TriggerFile>,
        model: Option<&Model>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (entries, mut by_path, mut firsts) = (data.entries(), HashMap::<_, Vec<usize>>::new(), Vec::new());
        for (place, entry) in entries.iter().enumerate() {
            firsts.extend((!by_path.contains_key(&entry.path)).then_some(place));
            by_path.entry(&entry.path).or_default().push(place);
        }
        let needs = Needs { length: is_labelled || triggers.is_some(), fingerprint: false };
        let probed: Vec<_> =
            firsts.par_iter().map(|&place| Recording::probe(place, &entries[place], None, needs)).collect();
        let (mut recordings, mut failures) = (Vec::new(), Vec::new());
        probed.into_iter().for_each(|own| own.map_or_else(|error| failures.push(error), |own| recordings.push(own.0)));
        if recordings.is_empty() {
            Data::report_failures(failures, 0, observer)?;
            return Err(Error::new("there are no recordings"));
        }
        let timeline = Timeline::new(recordings, &triggers.map(|own| own.clock.clone()).unwrap_or_default(), |_| 0.0);
        let of_recording = |(at, recording): (usize, &Recording)| {
            let mut own = Vec::new();
            for &place in &by_path[&recording.path] {
                for (row, span) in entries[place].spans.iter().enumerate() {
                    let (name, seconds) = (entries[place].name.clone(), cutting::seconds_of(span, at, &timeline)?);
                    let whole = Stretch { span: span.clone(), name, place: (place, row), seconds };
                    let labelled = if is_labelled { labelled_beside(recording, &whole)? } else { None };
                    own.extend(labelled.unwrap_or_else(|| vec![whole]));
                }
            }
            let length = recording.seconds().unwrap_or(f64::INFINITY);
            match own.iter().find(|own| own.is_part() && own.seconds.start >= own.seconds.end.min(length)) {
                Some(empty) => Err(spans::selects_nothing(&empty.span, &empty.name, &(0.0..length))),
                None => Ok(own),
            }
        };
        let by_recording = timeline.recordings.iter().enumerate().map(of_recording).collect::<Result<_>>()?;
        let triggers = Triggers::for_model(triggers, model, &timeline, observer)?;
        Ok(Self { timeline, by_recording, triggers, failures })
    }

    /// The trigger in `stretch` that lies nearest to its `cut`.
    fn trigger(&self, recording: usize, stretch: &Stretch, cut: &Cut) -> Option<&Trigger> {
        let own = &self.triggers.as_ref()?.by_recording[recording];
        let reach = if stretch.is_part() {
            (TOLERANCE - (stretch.seconds.end - stretch.seconds.start) / 2.0).max(0.0)
        } else {
            0.0
        };
        let [first, last] = [stretch.seconds.start - reach, stretch.seconds.end + reach]
            .map(|end| own.partition_point(|own| own.time < end));
        own[first..last].iter().min_by(|a, b| (a.time - cut.time).abs().total_cmp(&(b.time - cut.time).abs()))
    }

    /// What `work` makes of each stretch's cut and its trigger's values, in the order given. `state` makes each
    /// thread's memory. A recording that fails, or that `check` refuses, is damage, unless all are.
    pub fn map<S, T: Send>(
        &self,
        window: usize,
        check: impl Fn(u32) -> Result<()> + Sync,
        state: impl Fn() -> S + Sync + Send,
        work: impl Fn(&mut S, usize, &Stretch, &Cut, &[f32]) -> T + Sync,
        observer: &dyn Observer,
    ) -> Result<Vec<(&Stretch, T)>> {
        let all = Vec::from_iter(0..self.by_recording.len());
        self.gather(self.listen(&all, window, check, state, work, observer), observer)
    }

    /// The first half of [`Self::map`], for the recordings at `places`.
    pub fn listen<S, T: Send>(
        &self,
        places: &[usize],
        window: usize,
        check: impl Fn(u32) -> Result<()> + Sync,
        state: impl Fn() -> S + Sync + Send,
        work: impl Fn(&mut S, usize, &Stretch, &Cut, &[f32]) -> T + Sync,
        observer: &dyn Observer,
    ) -> Vec<Heard<T>> {
        let done = std::sync::atomic::AtomicUsize::new(0);
        let of_recording = |state: &mut S, &at: &usize| {
            let (recording, own, mut made) = (&self.timeline.recordings[at], &self.by_recording[at], Vec::new());
            observer.progress(
                "listening",
                done.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                self.by_recording.len(),
            );
            check(recording.info.rate).map_err(|error| recording.error(error))?;
            let seconds: Vec<_> = own.iter().map(|stretch| stretch.seconds.clone()).collect();
            let notices = cutting::cut(recording.open()?, &seconds, window, |row, cut| {
                let (stretch, trigger) = (&own[row], self.trigger(at, &own[row], &cut));
                let is_long_enough = cut.window.len() >= groundsense_core::sound::SHORTEST_WINDOW;
                let result =
                    is_long_enough.then(|| work(state, at, stretch, &cut, trigger.map_or(&[], |own| &own.values)));
                made.push((row, trigger.is_some(), result));
            })?;
            Ok((made, notices))
        };
        places.par_iter().map_init(state, of_recording).collect()
    }

    /// The second half, once all recordings are heard.
    pub fn gather<T>(&self, outcomes: Vec<Heard<T>>, observer: &dyn Observer) -> Result<Vec<(&Stretch, T)>> {
        let (mut made, mut failures) = (Vec::new(), self.failures.clone());
        for (stretches, outcome) in self.by_recording.iter().zip(outcomes) {
            match outcome {
                Ok((own, notices)) => {
                    made.extend(own.into_iter().map(|(row, has_trigger, made)| (&stretches[row], has_trigger, made)));
                    notices.into_iter().for_each(|notice| observer.notice(notice));
                }
                Err(error) => failures.push(error),
            }
        }
        Data::report_failures(failures, self.by_recording.len() + self.failures.len(), observer)?;
        made.sort_by_key(|own| own.0.place);
        for (stretch, ..) in made.iter().filter(|own| own.2.is_none()) {
            observer.notice(Notice::Note(stretch.error("too short: a clip needs half a second of sound")));
        }
        let mut lone = made.iter().filter(|own| self.triggers.is_some() && !own.1);
        if let Some((first, ..)) = lone.next() {
            let cause = format!(
                "clips without a trigger, whose values count as the mean: {}, the first here",
                1 + lone.count()
            );
            observer.notice(Notice::Note(first.error(cause)));
        }
        Ok(made.into_iter().filter_map(|(stretch, _, result)| Some((stretch, result?))).collect())
    }
}
