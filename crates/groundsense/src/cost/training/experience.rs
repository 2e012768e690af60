//! Reads trails and their maps, and works out what each second of driving cost.

use std::path::PathBuf;

use groundsense_data::{Entry, Error, Footprint, Grid, Notice, Pose, Reading, Result, Run, Span, Trail, label_key};
use groundsense_formats::bag;
use groundsense_formats::trail::{self, Commands};
use groundsense_navigate::agreement::{disagreement, height};
use groundsense_navigate::experience::{self, Felt, HORIZON, Surroundings};
use groundsense_navigate::limits::{check_footprint, mark_stood_on};
use rayon::prelude::*;

use super::sensors::Series;
use crate::cost::{CostKind, Maps};
use crate::input::spans;
use crate::observer::Once;
use crate::{Data, Notices, Observer};

/// So many trails are read side by side, and held at once.
const AT_ONCE: usize = 8;

/// Holds back the notices of one of several jobs that run side by side.
struct Deferred<'a>(&'a dyn Observer, Notices);

impl Observer for Deferred<'_> {
    fn notice(&self, notice: Notice) {
        self.1.notice(notice);
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        self.0.progress(task, done, total);
    }
}

/// Does the `job` for all `items` side by side. Its notices, and its first error, come in their order.
fn in_order<T: Sync, U: Send>(
    items: &[T],
    observer: &dyn Observer,
    job: impl Fn(&T, &dyn Observer) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let run = |item| {
        let deferred = Deferred(observer, Notices::default());
        (job(item, &deferred), deferred.1.take())
    };
    let tell = |(outcome, notices): (Result<U>, Vec<Notice>)| {
        notices.into_iter().for_each(|notice| observer.notice(notice));
        outcome
    };
    items.par_iter().map(run).collect::<Vec<_>>().into_iter().map(tell).collect()
}

/// One run, or the part of it that a manifest's row selects.
pub struct Drive {
    /// Its file and run, in words.
    pub name: String,
    pub span: Span,
    pub map: usize,
    /// Its group, or else its place among the drives.
    pub group: std::result::Result<String, usize>,
    pub fingerprint: u32,
    pub felt: Vec<Felt>,
}

/// What has been driven, and on what.
pub struct Experience {
    pub maps: Vec<Grid>,
    pub drives: Vec<Drive>,
}

fn poses_of(trail: &Trail) -> impl Iterator<Item = &Pose> {
    trail.runs.iter().flat_map(|run| &run.poses)
}

/// A trail, with all its poses in a row.
fn read_trail(
    entry: &Entry,
    reading: &Reading,
    map: &Grid,
    kind: &CostKind,
    footprint: Footprint,
    observer: &dyn Observer,
) -> Result<(Trail, Vec<Pose>)> {
    let commands = if *kind == CostKind::Velocity { Commands::Needed } else { Commands::IfPlain };
    let (trail, notices) = trail::read_with(&entry.path, reading, commands)?;
    notices.into_iter().for_each(|notice| observer.notice(notice));
    let poses = trail.runs.iter().map(|run| &run.poses[..]).collect::<Vec<_>>().concat();
    match disagreement(map, &poses, footprint) {
        Some(cause) => Err(Error::in_file(&trail.name, format!("the trail {cause}"))),
        None => Ok((trail, poses)),
    }
}

fn drives_of(
    entry: &Entry,
    reading: &Reading,
    trail: &Trail,
    map: &Grid,
    kind: &CostKind,
    footprint: Footprint,
    observer: &dyn Observer,
) -> Result<Vec<Drive>> {
    let beside = Series::beside(entry, reading, trail, kind, observer)?;
    let stamps = poses_of(trail)
        .map(|pose| pose.time)
        .fold(f64::MAX..f64::MIN, |all, time| all.start.min(time)..all.end.max(time));
    if beside.is_some()
        && trail.runs.windows(2).any(|pair| pair[1].poses[0].time < pair[0].poses[pair[0].poses.len() - 1].time)
    {
        return Err(Error::in_file(
            &trail.name,
            "its runs share their times, so a `with` file cannot be matched to them",
        ));
    }
    let stretches = spans::resolve(&entry.spans, stamps.start);
    let of_run = |(index, run): (usize, &Run)| {
        let (quiet, mut drives) = (Notices::default(), Vec::new());
        let own = (*kind == CostKind::Vibration)
            .then(|| Series::of_run(trail, run, if index == 0 { observer } else { &quiet }))
            .flatten();
        let sensed = |times| beside.as_ref().or(own.as_ref())?.over(times);
        let around = Surroundings { footprint, height: &|point| height(map, point), sensed: &sensed };
        let felt = experience::felt(trail, run, kind, &around).map_err(|cause| Error::in_file(&trail.name, cause))?;
        for (span, times) in entry.spans.iter().zip(&stretches) {
            let first = felt.partition_point(|own| own.pose.time < times.start);
            let count = felt[first..].partition_point(|own| own.pose.time + HORIZON <= times.end + 1e-6);
            let felt = felt[first..][..count].to_vec();
            let places: Vec<[f64; 3]> = felt.iter().take(50).map(|own| own.pose.position).collect();
            let name =
                if run.name.is_empty() { entry.name.clone() } else { format!("{}, run {}", entry.name, run.name) };
            let (fingerprint, group) =
                (crc32fast::hash(bytemuck::cast_slice(&places)), span.group.as_deref().map(label_key).ok_or(0));
            drives.extend((!felt.is_empty()).then(|| Drive {
                name,
                span: span.clone(),
                map: 0,
                group,
                fingerprint,
                felt,
            }));
        }
        Ok(drives)
    };
    let by_run: Vec<Result<Vec<Drive>>> = trail.runs.par_iter().enumerate().map(of_run).collect();
    let drives: Vec<Drive> = by_run.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if let Some((span, _)) =
        entry.spans.iter().zip(&stretches).find(|(_, times)| !poses_of(trail).any(|pose| times.contains(&pose.time)))
    {
        return Err(spans::selects_nothing(span, &entry.name, &stamps));
    }
    if drives.is_empty() {
        let needs = if beside.is_some() { ", on the clock of its `with` file" } else { "" };
        observer.notice(Notice::Note(Error::in_file(
            &trail.name,
            format!("gives no sample: that needs a whole second of driving{needs}"),
        )));
    }
    Ok(drives)
}

impl Experience {
    /// A trail that cannot be opened is damage, unless none can. One that does not fit its map is an error.
    pub fn load(
        data: &Data,
        maps: &Maps,
        kind: &CostKind,
        footprint: Footprint,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (mut entries, mut paths, mut failures) = (Vec::new(), Vec::<&PathBuf>::new(), Vec::new());
        let observer = &Once(observer, Notices::default());
        for entry in data.entries() {
            let lacks = || {
                spans::error(
                    &entry.spans[0],
                    &entry.name,
                    "the trail has no map; give --map, or a manifest with a map column",
                )
            };
            let own = bag::split(&entry.path).map(|_| &entry.path);
            let path = entry.map.as_ref().or(maps.shared.as_ref()).or(own).ok_or_else(lacks)?;
            if !crate::input::exists(&entry.path) {
                failures.push(Error::in_file(entry.path.display(), "there is no such file"));
                continue;
            }
            let map = paths.iter().position(|&known| known == path).unwrap_or(paths.len());
            paths.extend((map == paths.len()).then_some(path));
            entries.push((entry, map));
        }
        let read_map = |path: &&PathBuf, own: &dyn Observer| {
            let map = crate::map::read(path, &maps.reading, Some(footprint), own)?;
            check_footprint(footprint, map.place.cell).map_err(|error| Error::in_file(path.display(), error))?;
            Ok(map)
        };
        let (mut all, reading) =
            (Self { maps: in_order(&paths, observer, read_map)?, drives: Vec::new() }, data.reading());
        for (done, these) in entries.chunks(AT_ONCE).enumerate() {
            observer.progress("reading", done * AT_ONCE, entries.len());
            let trails = in_order(these, observer, |&(entry, map), own| {
                read_trail(entry, reading, &all.maps[map], kind, footprint, own).map(|read| (entry, map, read))
            })?;
            trails.iter().for_each(|(_, map, (_, poses))| mark_stood_on(&mut all.maps[*map], footprint, poses));
            let drives = in_order(&trails, observer, |(entry, map, (trail, _)), own| {
                drives_of(entry, reading, trail, &all.maps[*map], kind, footprint, own)
            })?;
            for (drives, &(_, map)) in drives.into_iter().zip(these) {
                let numbered = drives.into_iter().zip(all.drives.len()..);
                all.drives.extend(numbered.map(|(own, place)| Drive {
                    map,
                    group: own.group.map_err(|_| place),
                    ..own
                }));
            }
        }
        Data::report_failures(failures, data.entries().len(), observer)?;
        all.keep_positive(kind, observer).map(|()| all)
    }

    /// A cost of zero or less would make a route of endless loops the cheapest.
    fn keep_positive(&mut self, kind: &CostKind, observer: &dyn Observer) -> Result<()> {
        let costs = || self.drives.iter().flat_map(|drive| &drive.felt).map(|felt| felt.cost);
        let (all, low) = (costs().count(), costs().filter(|&cost| cost <= 0.0).count());
        let least = 0.01 * costs().map(f64::abs).sum::<f64>() / all as f64;
        if all == 0 || 2 * low > all {
            return Err(Error::new(if all == 0 {
                "no trail gives a sample".into()
            } else {
                format!("{kind} is mostly zero or less, and a cost must be above zero")
            }));
        }
        if low > 0 {
            observer.notice(Notice::Note(Error::new(format!(
                "{kind} is zero or less in {low} of {all} samples, which count as {least:.3e}"
            ))));
            self.drives.iter_mut().flat_map(|drive| &mut drive.felt).for_each(|felt| felt.cost = felt.cost.max(least));
        }
        Ok(())
    }
}
