//! Puts recordings, and the times that users list, on one line of time.
//!
//! A moment is the seconds since the first recording began. Where every recording has a start, moments
//! are on the wall clock too. Otherwise each recording follows the one before.

use std::collections::HashMap;
use std::path::Path;

use groundsense_data::{Error, Notice, Result};
use groundsense_formats::when::When;
use groundsense_learn::scores::quantile;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};

use super::recordings::Recording;
use crate::Observer;

const DAY: f64 = 86_400.0;
/// Seconds. Recorders name their files to the second, and lose a little between two.
pub const SEAM: f64 = 2.0;

/// What the user says of the clock.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// When the first recording began, with its offset from UTC if that is stated. It overrules the recordings.
    pub start: Option<(DateTime, Option<Offset>)>,
    /// The zone of the results, and of times that state no offset. `None` is the first offset that is stated.
    pub zone: Option<TimeZone>,
}

pub struct Timeline {
    /// In the order of time.
    pub recordings: Vec<Recording>,
    /// The moment at which each begins.
    pub moments: Vec<f64>,
    /// When each began, in seconds since 1970.
    began: Vec<Option<f64>>,
    origin: Option<f64>,
    /// `None` where no offset is known: times are then as they were written, and shown without one.
    zone: Option<TimeZone>,
    ignores_daylight_saving: bool,
    /// The recordings of each name, and of each last part of a name.
    names: HashMap<String, Vec<usize>>,
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

fn instant(civil: DateTime, offset: Option<Offset>, zone: Option<&TimeZone>) -> Option<f64> {
    let zone = offset.map(TimeZone::fixed).or(zone.cloned()).unwrap_or(TimeZone::UTC);
    zone.to_timestamp(civil).ok().map(|instant| instant.as_duration().as_secs_f64())
}

/// The zone's offset at the first recording, if the starts step more evenly by it than by the zone itself.
/// Most recorders do not follow daylight saving.
fn steady_zone(recordings: &[Recording], zone: Option<&TimeZone>) -> Option<TimeZone> {
    let mut starts: Vec<_> =
        recordings.iter().filter_map(|own| own.info.began.as_ref()).filter(|at| at.offset.is_none()).collect();
    starts.sort_by_key(|at| at.civil);
    let steady = TimeZone::fixed(zone?.to_offset(zone?.to_timestamp(starts.first()?.civil).ok()?));
    let steps = |zone| {
        let instants: Vec<f64> = starts.iter().filter_map(|at| instant(at.civil, None, zone)).collect();
        instants.windows(2).map(|pair| (pair[1] - pair[0]) as f32).collect::<Vec<_>>()
    };
    let steps = [steps(Some(&steady)), steps(zone)];
    let usual = quantile(steps.concat(), 0.45)?;
    let [by_steady, by_zone] = steps.map(|steps| steps.iter().map(|step| f64::from((step - usual).abs())).sum::<f64>());
    (starts.len() > 2 && by_steady < by_zone - 60.0).then_some(steady)
}

impl Timeline {
    /// `lost(recording)` is the seconds of unreadable files just before it.
    pub fn new(mut recordings: Vec<Recording>, clock: &Clock, lost: impl Fn(&Recording) -> f64) -> Self {
        let stated = recordings.iter().find_map(|own| own.info.began.as_ref()?.offset);
        let zone = clock.zone.clone().or(clock.start.and_then(|start| start.1).or(stated).map(TimeZone::fixed));
        let steady = steady_zone(&recordings, zone.as_ref());
        let own_zone = steady.as_ref().or(zone.as_ref());
        let began_of = |own: &Recording| own.info.began.as_ref().and_then(|at| instant(at.civil, at.offset, own_zone));
        let all_have_begun = recordings.iter().all(|own| began_of(own).is_some());
        if all_have_begun {
            recordings.sort_by_cached_key(|own| began_of(own).map(|began| (began * 1e3) as i64));
        }
        let mut began: Vec<_> = recordings.iter().map(began_of).collect();
        let follow = |end: &mut f64, own: &Recording| {
            let start = *end + lost(own);
            *end = start + own.planned_seconds();
            Some(start)
        };
        let moments: Vec<f64> = match began.first() {
            Some(&Some(first)) if all_have_begun => {
                let before = if clock.start.is_some() { lost(&recordings[0]) } else { 0.0 };
                began.iter().flatten().map(|began| before + began - first).collect()
            }
            _ => recordings.iter().scan(0.0, follow).collect(),
        };
        if let Some(start) = clock.start.and_then(|(civil, offset)| instant(civil, offset, zone.as_ref())) {
            began = moments.iter().map(|moment| Some(start + moment)).collect();
        }
        let mut names = HashMap::<_, Vec<_>>::new();
        for (place, own) in recordings.iter().enumerate() {
            let short = Some(last_part(&own.name)).filter(|&short| short != own.name);
            short
                .into_iter()
                .chain([&*own.name])
                .for_each(|name| names.entry(name.to_owned()).or_default().push(place));
        }
        let first = began.first().copied().flatten().filter(|_| !began.contains(&None));
        let origin = first.map(|began| began - moments[0]);
        Self { recordings, moments, began, origin, zone, ignores_daylight_saving: steady.is_some(), names }
    }

    /// Seconds since 1970 at moment zero, if every recording has a start.
    pub fn origin(&self) -> Option<f64> {
        self.origin
    }

    pub fn has_begun(&self, recording: usize) -> bool {
        self.began[recording].is_some()
    }

    /// The moment at which `recording` ends; infinity if that is not known.
    pub fn end(&self, recording: usize) -> f64 {
        self.moments[recording] + self.recordings[recording].seconds().unwrap_or(f64::INFINITY)
    }

    /// Says what a count by interval could not stand on, as an error if it `is_needed`.
    pub fn check(&self, is_needed: bool, observer: &dyn Observer) -> Result<()> {
        let pair = |later: usize| (&self.recordings[later - 1], &self.recordings[later]);
        let shared = |later: usize| self.end(later - 1) - self.moments[later];
        let twice =
            (1..self.recordings.len()).find(|&later| (SEAM..f64::INFINITY).contains(&shared(later))).map(|later| {
                let (first, second) = pair(later);
                second.error(format!(
                    "begins {:.0} s before {} ends; count each recorder by itself",
                    shared(later),
                    first.name
                ))
            });
        let lacking = self.began.iter().position(Option::is_none).filter(|_| self.began.iter().any(Option::is_some));
        let lacking =
            lacking.map(|at| self.recordings[at].error("has no start in its name or header, and others have"));
        match twice.or(lacking) {
            Some(fault) if is_needed => return Err(fault),
            Some(fault) => observer.notice(Notice::Note(fault)),
            None => {}
        }
        if self.ignores_daylight_saving {
            observer.notice(Notice::Note(Error::new(
                "the clocks changed and the recorder's did not, so its first offset is kept",
            )));
        }
        if self.zone.is_none() && self.began.iter().any(Option::is_some) {
            observer
                .notice(Notice::Note(Error::new("the start has no UTC offset, so times have none; --zone gives one")));
        }
        Ok(())
    }

    /// The wall clock at these seconds since 1970.
    pub fn zoned(&self, instant: f64) -> Option<ZonedDateTime> {
        let instant = Timestamp::from_millisecond((instant * 1e3).round() as i64).ok()?;
        Some(instant.to_zoned_datetime(self.zone.clone().unwrap_or(TimeZone::UTC)))
    }

    /// As RFC 3339 writes it, with this many decimals.
    pub fn spell(&self, instant: f64, decimals: usize) -> Option<String> {
        let zoned = self.zoned(instant)?;
        let offset = self.zone.as_ref().map(|_| zoned.strftime("%:z").to_string());
        Some(format!("{:.decimals$}{}", zoned.datetime(), offset.unwrap_or_default()))
    }

    /// The wall clock at `time` in `recording`.
    pub fn clock(&self, recording: usize, time: f64) -> Option<String> {
        self.spell(self.began[recording]? + time, 3)
    }

    /// The recording that a list names; `None` if it is not in this job.
    pub fn named(&self, name: &str) -> std::result::Result<Option<usize>, String> {
        let found = self.names.get(name).or_else(|| self.names.get(last_part(name))).map_or(&[][..], Vec::as_slice);
        let ends_alike = |&&at: &&usize| found.len() == 1 || Path::new(&self.recordings[at].path).ends_with(name);
        match found.iter().filter(ends_alike).collect::<Vec<_>>()[..] {
            [&only] => Ok(Some(only)),
            _ if found.is_empty() => Ok(None),
            _ => Err(format!("several recordings are called {name:?}; give its folder too")),
        }
    }

    /// The moment of a listed time, which counts from the start of `recording` if the list names one.
    pub fn moment(&self, when: When, recording: Option<usize>) -> std::result::Result<f64, String> {
        let at = recording.unwrap_or(0);
        let began = self.began[at].filter(|_| recording.is_some() || self.origin().is_some());
        let from = if recording.is_some() { self.moments[at] } else { 0.0 };
        let instant = match (when, began) {
            (When::Seconds(seconds), _) | (When::Colons { elapsed: seconds, .. }, None) => return Ok(from + seconds),
            (When::Dated(..), None) => return Err("the time has a date, and the sound has none; give --start".into()),
            (When::Dated(civil, offset), Some(_)) => instant(civil, offset, self.zone.as_ref()),
            (When::Colons { of_day, .. }, Some(began)) => {
                let span = self.end(recording.unwrap_or(self.recordings.len() - 1)) - from;
                if span.is_finite() && span > DAY + SEAM {
                    return Err("the time has no date, and the recordings span several days".into());
                }
                // The day is that which puts the time nearest to the middle of the sound.
                let middle = began + if span.is_finite() { span / 2.0 } else { DAY / 2.0 - 3600.0 };
                let on_day = |shift: f64| {
                    let midnight = self.zoned(middle + shift)?.date().to_datetime(jiff::civil::Time::MIN);
                    let civil = midnight.checked_add(jiff::SignedDuration::try_from_secs_f64(of_day).ok()?).ok()?;
                    instant(civil, None, self.zone.as_ref())
                };
                [-DAY, 0.0, DAY]
                    .into_iter()
                    .filter_map(on_day)
                    .min_by(|a, b| (a - middle).abs().total_cmp(&(b - middle).abs()))
            }
        };
        instant
            .zip(began)
            .map(|(instant, began)| self.moments[at] + instant - began)
            .ok_or("the time is out of range".into())
    }

    /// The recording that holds `moment`.
    pub fn holding(&self, moment: f64) -> Option<usize> {
        self.moments.partition_point(|&start| start <= moment).checked_sub(1).filter(|&at| moment <= self.end(at))
    }
}
