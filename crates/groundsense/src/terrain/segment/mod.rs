//! Sorts unlabelled recordings into stretches that feel alike, for a person to name.

mod manifest;
mod windows;

use std::ops::Range;
use std::path::PathBuf;

use groundsense_core::MAX_CLASSES;
use groundsense_data::{Error, Notice, Result};
use groundsense_learn::path::stretches;
use groundsense_learn::scores::quantile;
use groundsense_learn::segment::group;
use serde::Serialize;

use super::{Spectra, Status, SurfaceMap, TrainOptions};
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::Slice;
use crate::terrain::track::tracks_for_page;
use crate::{Data, Observer};
pub use manifest::check_manifest;
use windows::Windows;

/// A stretch and a group must be this many windows long, so that training can split each group into folds.
const LEAST_STRETCH: f64 = 1.5;
const LEAST_GROUP: usize = 6;

/// How recordings are sorted.
#[derive(Clone, Debug, PartialEq)]
pub struct SegmentOptions {
    /// The number of groups. `None` finds it, and gives at most 20.
    pub groups: Option<usize>,
    /// Seconds in a window.
    pub window: f64,
    /// The channels to read. If empty, those that training would.
    pub channels: Vec<String>,
    /// The vibration level up to which the robot counts as standing. `None` finds it, and heeds the gyroscope too.
    pub still: Option<f64>,
}

impl Default for SegmentOptions {
    fn default() -> Self {
        Self { groups: None, window: TrainOptions::default().window, channels: Vec::new(), still: None }
    }
}

/// Stretches that feel alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// A placeholder, from `surface_1` for the smoothest; from `surface_01` if there are ten or more.
    pub label: String,
    #[allow(missing_docs)]
    pub seconds: f64,
    /// Its share of the seconds in all groups.
    pub share: f64,
    #[allow(missing_docs)]
    pub stretches: usize,
    /// The number of recordings that it is found in.
    pub recordings: usize,
    /// Its median vibration level: the deviation of the accelerometer's axes, in m/s², or else of the other channels.
    pub level: f32,
}

/// A row of the manifest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// In seconds on the recording's clock.
    pub start: f64,
    #[allow(missing_docs)]
    pub end: f64,
    /// Its place in [`Segmentation::groups`].
    pub group: usize,
    /// The `group` that a manifest gave it.
    #[serde(skip)]
    side: Option<String>,
}

/// What was found in one recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Survey {
    /// The recording, as it was named.
    pub file: String,
    #[allow(missing_docs)]
    pub stretches: Vec<Stretch>,
    /// For each unbroken run, the time and vibration level of each window.
    #[serde(skip)]
    pub levels: Vec<Vec<(f64, f32)>>,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    with: Vec<PathBuf>,
}

/// What is in no stretch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    /// Seconds in which the robot stood.
    pub still: f64,
    /// Seconds that lie at a change or a stop, or feel like too little else.
    pub unsorted: f64,
    /// Recordings that could not be read.
    pub unread: usize,
}

/// The outcome of [`segment`].
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Segmentation {
    pub groups: Vec<Group>,
    pub recordings: Vec<Survey>,
    pub left_out: LeftOut,
    #[serde(skip)]
    pub spectra: Spectra,
    /// The stretches of the recordings that have positions.
    #[serde(skip)]
    pub map: SurfaceMap,
}

/// Frames of one group, and the rows of their windows.
struct Found {
    piece: usize,
    frames: Range<usize>,
    rows: Range<usize>,
}

/// The stretches of each group, without the windows that straddle a change. The smoothest group comes first.
fn cut(dataset: &Dataset, windows: &Windows, labels: &[u32]) -> Vec<(f32, Vec<Found>)> {
    let mut groups: Vec<Vec<Found>> = (0..=labels.iter().copied().max().unwrap_or(0)).map(|_| Vec::new()).collect();
    for run in &windows.runs {
        for own in stretches(&labels[run.rows.clone()]) {
            let frames = windows.frames(dataset, run, own.clone());
            if frames.len() as f64 >= LEAST_STRETCH * dataset.window as f64 {
                let rows = run.rows.start + own.start..run.rows.start + own.end;
                groups[labels[rows.start] as usize].push(Found { piece: run.piece, frames, rows });
            }
        }
    }
    groups.retain(|own| own.iter().map(|own| own.frames.len()).sum::<usize>() >= LEAST_GROUP * dataset.window);
    let with_level = |own: Vec<Found>| {
        let levels = own.iter().flat_map(|own| &windows.moving_levels[own.rows.clone()]).copied().collect();
        (quantile(levels, 0.5).unwrap_or(0.0), own)
    };
    let mut groups: Vec<_> = groups.into_iter().map(with_level).collect();
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    groups
}

/// Groups the stretches of `data` that feel alike, across all of its recordings. Labels that it has are not read.
pub fn segment(data: &Data, options: &SegmentOptions, observer: &dyn Observer) -> Result<Segmentation> {
    if options.groups.is_some_and(|count| !(1..=MAX_CLASSES).contains(&count)) {
        return Err(Error::new(format!("the number of groups must be from 1 to {MAX_CLASSES}")));
    }
    let recipe = TrainOptions { window: options.window, channels: options.channels.clone(), ..TrainOptions::default() };
    let mut dataset = Dataset::load_unlabelled(data, &recipe, observer)?;
    observer.progress("grouping", 0, 1);
    let windows = Windows::of(&dataset, options.still, observer);
    let (rows, nuisances) = windows.features(&dataset);
    let runs: Vec<_> = windows.runs.iter().map(|run| run.rows.clone()).collect();
    let found = cut(&dataset, &windows, &group(rows, &runs, &nuisances, options.groups));
    if found.is_empty() {
        let (least, still) = (LEAST_GROUP as f64 * options.window, windows.still_seconds);
        let cause = format!(
            "too little driving to group: a group takes {least:.1} s, and {still:.1} s count as standing still; \
             --still sets the level for that"
        );
        return Err(if let [only] = data.entries() { Error::in_file(&only.name, cause) } else { Error::new(cause) });
    }
    if let Some(count) = options.groups.filter(|&count| found.len() < count) {
        let cause = format!("only {} of the {count} groups hold enough to train on", found.len());
        observer.notice(Notice::Note(Error::new(cause)));
    }

    let survey = |entry: &groundsense_data::Entry| Survey {
        file: entry.name.clone(),
        stretches: Vec::new(),
        levels: Vec::new(),
        path: entry.path.clone(),
        with: manifest::companions(entry, &dataset.channels, data),
    };
    let mut recordings: Vec<_> = dataset.entries.iter().map(survey).collect();
    dataset.pieces.iter().zip(windows.levels).for_each(|(piece, own)| recordings[piece.entry].levels.push(own));
    // Replacing `surface_1` in an editor must not touch `surface_10`.
    let (mut groups, digits) = (Vec::new(), found.len().to_string().len());
    for (group, (level, found)) in found.iter().enumerate() {
        let (mut seconds, mut entries) = (0.0, Vec::new());
        for Found { piece, frames, .. } in found {
            let piece = &mut dataset.pieces[*piece];
            piece.labels[frames.clone()].fill(group as u8);
            let [start, end] = piece.edges(frames.clone(), dataset.rate);
            recordings[piece.entry].stretches.push(Stretch { start, end, group, side: piece.span.group.clone() });
            entries.push(piece.entry);
            seconds += end - start;
        }
        entries.dedup();
        let (label, stretches, recordings) = (format!("surface_{:0digits$}", group + 1), found.len(), entries.len());
        groups.push(Group { label, seconds, share: 0.0, stretches, recordings, level: *level });
    }
    recordings.iter_mut().for_each(|own| own.stretches.sort_by(|a, b| a.start.total_cmp(&b.start)));
    let sorted: f64 = groups.iter().map(|group| group.seconds).sum();
    groups.iter_mut().for_each(|group| group.share = group.seconds / sorted);

    dataset.classes = groups.iter().map(|group| group.label.clone()).collect();
    let slice = |own: &Found| Slice::whole(&dataset.pieces[own.piece]).part(own.frames.clone());
    let spectra = Spectra::of(&dataset, &found.iter().flat_map(|own| &own.1).map(slice).collect::<Vec<_>>());
    let all = dataset.pieces.iter().map(|piece| piece.times.len()).sum::<usize>() as f64 / dataset.rate;
    let still = windows.still_seconds;
    let left_out = LeftOut { still, unsorted: (all - sorted - still).max(0.0), unread: dataset.unread };
    let mut lines = Vec::new();
    for (track, survey) in tracks_for_page(&dataset.entries, data, observer).iter().zip(&recordings) {
        for (track, own) in track.iter().flat_map(|track| survey.stretches.iter().map(move |own| (track, own))) {
            lines.extend(track.lines(&survey.file, own.start..own.end, (own.group, Status::Ok), 1.0));
        }
    }
    Ok(Segmentation { groups, recordings, left_out, spectra, map: SurfaceMap { classes: dataset.classes, lines } })
}
