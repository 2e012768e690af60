//! Trails and their maps, as samples of features and costs.

use std::collections::HashMap;
use std::path::PathBuf;

use groundsense_core::ground::Recipe;
use groundsense_core::simd::LANES;
use groundsense_data::{Entry, Error, Footprint, Grid, Notice, Pose, Reading, Result, Span, label_key};
use groundsense_formats::bag;
use groundsense_formats::trail::{self, Commands};
use groundsense_learn::cost::Samples;
use groundsense_navigate::agreement::{disagreement, height};
use groundsense_navigate::experience::{self, Felt, HORIZON, Surroundings};
use groundsense_navigate::limits::mark_stood_on;
use rayon::prelude::*;

use super::sensors::Series;
use super::surface::{Batch, Surface, heights_for};
use super::{CostKind, Maps};
use crate::input::spans;
use crate::observer::Once;
use crate::{Data, Notices, Observer};

/// More samples are thinned to about so many.
const MOST_SAMPLES: usize = 200_000;
/// With fewer groups, runs are held out in blocks of at most so many seconds.
const LEAST_GROUPS: usize = 3;
const BLOCK_SECONDS: f64 = 20.0;

/// One run, or the part of it that a manifest's row selects.
pub struct Drive {
    /// Its file and run, in words.
    pub name: String,
    pub span: Span,
    pub map: usize,
    /// Its group, or else its place among the drives.
    group: std::result::Result<String, usize>,
    pub fingerprint: u32,
    pub felt: Vec<Felt>,
}

/// What has been driven, and on what.
pub struct Experience {
    pub maps: Vec<Grid>,
    pub drives: Vec<Drive>,
}

fn read_drives(
    entry: &Entry,
    reading: &Reading,
    map: &mut Grid,
    kind: &CostKind,
    footprint: Footprint,
    observer: &dyn Observer,
) -> Result<Vec<Drive>> {
    let commands = if *kind == CostKind::Velocity { Commands::Needed } else { Commands::IfPlain };
    let (trail, notices) = trail::read_with(&entry.path, reading, commands)?;
    notices.into_iter().for_each(|notice| observer.notice(notice));
    let poses: Vec<Pose> = trail.runs.iter().flat_map(|run| &run.poses).copied().collect();
    if let Some(cause) = disagreement(map, &poses, footprint) {
        return Err(Error::in_file(&trail.name, format!("the trail {cause}")));
    }
    mark_stood_on(map, footprint, &poses);
    let (beside, mut drives) = (Series::beside(entry, reading, &trail, kind, observer)?, Vec::new());
    let stamps =
        poses.iter().map(|pose| pose.time).fold(f64::MAX..f64::MIN, |all, time| all.start.min(time)..all.end.max(time));
    if beside.is_some()
        && trail.runs.windows(2).any(|pair| pair[1].poses[0].time < pair[0].poses[pair[0].poses.len() - 1].time)
    {
        return Err(Error::in_file(
            &trail.name,
            "its runs share their times, so a `with` file cannot be matched to them",
        ));
    }
    let stretches = spans::resolve(&entry.spans, stamps.start);
    for (index, run) in trail.runs.iter().enumerate() {
        let quiet = Notices::default();
        let own = (*kind == CostKind::Vibration)
            .then(|| Series::of_run(&trail, run, if index == 0 { observer } else { &quiet }))
            .flatten();
        let sensed = |times| beside.as_ref().or(own.as_ref())?.over(times);
        let around = Surroundings { footprint, height: &|point| height(map, point), sensed: &sensed };
        let felt = experience::felt(&trail, run, kind, &around).map_err(|cause| Error::in_file(&trail.name, cause))?;
        for (span, times) in entry.spans.iter().zip(&stretches) {
            let is_within = |own: &&Felt| own.pose.time >= times.start && own.pose.time + HORIZON <= times.end + 1e-6;
            let felt: Vec<Felt> = felt.iter().filter(is_within).copied().collect();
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
    }
    if let Some((span, _)) =
        entry.spans.iter().zip(&stretches).find(|(_, times)| !poses.iter().any(|pose| times.contains(&pose.time)))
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
        let (mut all, mut paths, mut failures) =
            (Self { maps: Vec::new(), drives: Vec::new() }, Vec::<&PathBuf>::new(), Vec::new());
        let observer = &Once(observer, Notices::default());
        for (done, entry) in data.entries().iter().enumerate() {
            observer.progress("reading", done, data.entries().len());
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
            if map == paths.len() {
                all.maps.push(crate::map::read(path, &maps.reading, Some(footprint), observer)?);
                paths.push(path);
            }
            let first = all.drives.len();
            let drives = read_drives(entry, data.reading(), &mut all.maps[map], kind, footprint, observer)?
                .into_iter()
                .zip(first..);
            all.drives.extend(drives.map(|(drive, place)| Drive {
                map,
                group: drive.group.map_err(|_| place),
                ..drive
            }));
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

/// Those of `felt` that lie on known ground, after the features of each and of its mirror image.
pub fn rows_of(surface: Surface<'_>, felt: &[Felt]) -> (Vec<f32>, Vec<Felt>) {
    let (mut rows, mut known, mut batch) = (Vec::new(), Vec::new(), Batch::new(surface.recipe));
    for felt in felt.chunks(LANES) {
        let poses: Vec<_> = felt.iter().map(|own| [own.pose.position[0], own.pose.position[1], own.heading]).collect();
        let (is_known, plain) = (surface.read_poses(&poses, &mut batch), batch.features.clone());
        batch.mirror();
        for lane in (0..felt.len()).filter(|&lane| is_known[lane]) {
            rows.extend(plain.iter().chain(&batch.features).map(|lanes| lanes[lane]));
            known.push(felt[lane]);
        }
    }
    (rows, known)
}

/// The samples of an [`Experience`] under one recipe.
pub struct Dataset<'e> {
    pub experience: &'e Experience,
    pub recipe: Recipe,
    pub samples: Samples,
    /// Each sample's drive, and what was felt.
    pub sources: Vec<(usize, Felt)>,
    /// The seconds of driving that a sample stands for.
    pub seconds_in_sample: f64,
}

impl<'e> Dataset<'e> {
    /// The paper's recipe takes a sample a second, and the default all.
    pub fn new(experience: &'e Experience, recipe: Recipe, observer: &dyn Observer) -> Result<Self> {
        let all: usize = experience.drives.iter().map(|drive| drive.felt.len()).sum();
        let step = |pair: &[Felt]| (pair[1].pose.time - pair[0].pose.time) as f32;
        let steps = experience.drives.iter().flat_map(|drive| drive.felt.windows(2).map(step)).collect();
        let usual = f64::from(groundsense_learn::scores::quantile(steps, 0.5).unwrap_or(1.0));
        let every = all.div_ceil(MOST_SAMPLES).max(if recipe.is_paper { (1.0 / usual).round() as usize } else { 1 });
        let heights: Vec<_> = experience.maps.iter().map(|map| heights_for(recipe, map)).collect();
        let of_drive = |(index, drive): (usize, &Drive)| {
            let surface = Surface { recipe, map: &experience.maps[drive.map], heights: &heights[drive.map] };
            let (rows, known) = rows_of(surface, &drive.felt.iter().step_by(every).copied().collect::<Vec<_>>());
            (rows, known.into_iter().map(|felt| (index, felt)).collect::<Vec<_>>())
        };
        let (rows, sources): (Vec<_>, Vec<_>) = experience.drives.par_iter().enumerate().map(of_drive).unzip();
        let (sources, tried) =
            (sources.concat(), experience.drives.iter().map(|drive| drive.felt.len().div_ceil(every)).sum::<usize>());
        if sources.len() < tried {
            observer.notice(Notice::Note(Error::new(format!(
                "{} of {tried} samples lie on unknown ground, and were left out",
                tried - sources.len()
            ))));
        }
        let costs = sources.iter().map(|own| own.1.cost as f32).collect();
        let samples =
            Samples { dims: recipe.shape().values(), rows: rows.concat(), costs, runs: runs_of(experience, &sources) };
        if sources.len() < LEAST_GROUPS {
            return Err(Error::new("too little driving on known ground: it takes at least a few seconds"));
        }
        Ok(Self { experience, recipe, samples, sources, seconds_in_sample: usual * every as f64 })
    }
}

/// What each sample is held out with: its group or run, or where those are too few, its block of time.
fn runs_of(experience: &Experience, sources: &[(usize, Felt)]) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let mut number = |drive: usize| {
        let next = numbers.len() as u32;
        *numbers.entry(&experience.drives[drive].group).or_insert(next)
    };
    let runs: Vec<u32> = sources.iter().map(|own| number(own.0)).collect();
    if numbers.len() >= LEAST_GROUPS {
        return runs;
    }
    let seconds: f64 =
        sources.chunk_by(|a, b| a.0 == b.0).map(|own| own[own.len() - 1].1.pose.time - own[0].1.pose.time).sum();
    let blocks = ((seconds / BLOCK_SECONDS).ceil() as usize).max(LEAST_GROUPS).min(sources.len());
    (0..sources.len()).map(|at| (at * blocks / sources.len()) as u32).collect()
}
