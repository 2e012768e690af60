//! The passes over the clouds: one to survey them, and one to map them.

use std::collections::HashMap;
use std::path::Path;

use groundsense_data::{Error, Georeference, Grid, Notice, Result};
use groundsense_formats::raster::{self, ReadOptions};
use groundsense_formats::robot::{Ground, Log};
use groundsense_formats::trail;
use groundsense_navigate::elevation::{self, Band, Correction, DEFAULT_CELL, Drift, Sightings, Survey};
use groundsense_navigate::limits::check_footprint;
use serde::Serialize;

use super::files::Files;
use super::input::{Input, Station};
use super::options::SMALL_BODY;
use super::sweeps::Sweeps;
use super::{BuildOptions, Clouds, bands, placing};
use crate::observer::hearing;
use crate::{Footprint, Notices, Observer, Reading};

/// What went into a map, and what came out.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs)]
pub struct Summary {
    pub clouds: usize,
    pub points: u64,
    /// Returns from the robot itself.
    pub robot_points: u64,
    /// Points far from all others, or that too few agree with.
    pub stray_points: u64,
    pub rows: usize,
    pub cols: usize,
    pub cell_m: f64,
    pub epsg: Option<u32>,
    pub has_colour: bool,
    pub known_cells: usize,
    /// Of the known cells, those from the trail and filled holes.
    pub filled_cells: usize,
    /// Cells with something above the clearance.
    pub overhung_cells: u64,
    /// The lowest height.
    pub min: f32,
    /// The highest.
    pub max: f32,
    /// From the most that a scan was lowered to the most that one was raised.
    pub drift_m: Option<f64>,
}

/// A map and its summary.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Built {
    pub grid: Grid,
    pub summary: Summary,
}

impl Built {
    /// Writes the map as `.tif`, `.asc` or `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        raster::write(path.as_ref(), &self.grid)
    }
}

/// What the first pass found.
struct Surveyed {
    survey: Survey,
    drift: Drift,
    /// The scans' numbers and stations, as `drift` has them.
    scans: Vec<(usize, Station)>,
    summary: Summary,
}

/// Only this pass reports what is wrong with the input.
fn survey(input: &dyn Input, observer: &dyn Observer) -> Result<Surveyed> {
    let (mut survey, mut drift, mut scans, mut summary) = <(Survey, Drift, Vec<(usize, Station)>, Summary)>::default();
    let (mut seen, total) = (None::<Sightings>, input.count());
    let tally = input.read(observer, &mut |number, station, points| {
        observer.progress("surveying", number, total);
        if let Some(station) = station.filter(|_| scans.last().is_none_or(|last| last.0 != number)) {
            seen.replace(Sightings::new(&station.robot, station.sensor, total))
                .into_iter()
                .for_each(|last| drift.add(last));
            scans.push((number, station));
        }
        summary.points += points.len() as u64;
        summary.has_colour |= points.first().is_some_and(|point| point.colour.is_some());
        rayon::join(|| survey.add(points), || seen.as_mut().filter(|_| station.is_some()).map(|seen| seen.add(points)))
            .0
    })?;
    seen.into_iter().for_each(|last| drift.add(last));
    let (points, robot_points) = (summary.points + tally.robot_points, tally.robot_points);
    Ok(Surveyed {
        survey,
        drift,
        scans,
        summary: Summary { clouds: tally.clouds, points, robot_points, epsg: tally.epsg, ..summary },
    })
}

/// Builds an elevation map.
pub fn build(clouds: &Clouds, options: &BuildOptions, observer: &dyn Observer) -> Result<Built> {
    let (rig, file) = (options.rig()?, if let [only] = &clouds.scans[..] { Some(&*only.path) } else { None });
    let (trail, notices) =
        options.trail.as_deref().map(|path| trail::read(path, &options.reading)).transpose()?.unzip();
    notices.into_iter().flatten().for_each(|notice| observer.notice(notice));
    let Some(log) = file.map(|path| Log::open(path, &options.reading.topics)).transpose()?.flatten() else {
        if trail.is_none() && (options.mount.is_some() || options.keep_drift) {
            return Err(Error::new("--mount and --keep-drift are for scans, which need --trail"));
        }
        return from_points(&Files::new(&clouds.scans, trail, rig, observer)?, file, options, observer);
    };
    log.bag.notices().iter().for_each(|notice| observer.notice(notice.clone()));
    match log.ground()? {
        Ground::Clouds(topics) => {
            let sweeps = Sweeps::new(&log, topics, trail, options.mount.map(|_| rig.mount), rig.body, observer)?;
            from_points(&sweeps, file, options, observer)
        }
        Ground::GridMap(topic) => {
            let grid = hearing(observer, |notices| log.grid_map(topic, options.layer.as_deref(), notices))?;
            if options.cell.is_some_and(|cell| (cell / grid.place.cell - 1.0).abs() > 1e-4) {
                return Err(
                    log.error(format!("its GridMap has cells of {} m, which --cell cannot change", grid.place.cell))
                );
            }
            finish(grid, Summary::default(), options).ok_or_else(|| log.error("no cell of its GridMap is known"))
        }
    }
}

/// Reads a map of heights or costs. Of a bag, that is its GridMap, or else what its clouds give for this `footprint`.
pub(crate) fn read(
    path: &Path,
    options: &ReadOptions,
    footprint: Option<Footprint>,
    observer: &dyn Observer,
) -> Result<Grid> {
    if groundsense_formats::bag::split(path).is_none() {
        let (map, notices) = raster::read(path, options)?;
        notices.into_iter().for_each(|notice| observer.notice(notice));
        return Ok(map);
    }
    if options.height_scale.is_some() || options.origin.is_some() || options.colour.is_some() {
        return Err(Error::in_file(path.display(), "--height-scale, --origin and --colour do not apply to a bag"));
    }
    let (reading, layer) = (Reading { topics: options.topics.clone(), ..Reading::default() }, options.layer.clone());
    let options = BuildOptions { cell: options.cell, footprint, reading, layer, ..BuildOptions::default() };
    Ok(build(&Clouds::open(&[path], observer)?, &options, observer)?.grid)
}

/// `file` is named in messages, where there is only one.
fn from_points(
    input: &dyn Input,
    file: Option<&Path>,
    options: &BuildOptions,
    observer: &dyn Observer,
) -> Result<Built> {
    let of_input = |error: Error| Error { file: file.map(|path| path.display().to_string()), ..error };
    let note = |cause: String| observer.notice(Notice::Note(of_input(Error::new(cause))));
    let Surveyed { survey, drift, scans, mut summary } = survey(input, observer)?;
    let mut corrections = HashMap::<usize, Correction>::new();
    if !scans.is_empty() && !options.keep_drift {
        corrections.extend(scans.iter().map(|scan| scan.0).zip(drift.solve()));
        let lifts = corrections.values().map(|own| own.lift);
        summary.drift_m = Some(lifts.clone().fold(f64::NAN, f64::max) - lifts.fold(f64::NAN, f64::min));
    }
    let lifts = scans.iter().map(|(number, station)| (*station, corrections.get(number).map_or(0.0, |own| own.lift)));
    let driven = input.trail().map_or(Vec::new(), |trail| placing::driven(trail, lifts.collect()));
    let body = options.footprint.unwrap_or(SMALL_BODY);
    let reach = body.length.hypot(body.width) / 2.0;
    let corners = driven.iter().flatten().flat_map(|pose| [-reach, reach].map(|by| pose.position.map(|own| own + by)));
    let layout = survey.layout(options.cell, corners).map_err(of_input)?;
    let place = Georeference { epsg: summary.epsg, ..layout.place };
    if !driven.is_empty() {
        check_footprint(body, place.cell)?;
    }
    if let Some(why) = layout.why_coarser {
        note(format!("{why}, so cells are {} m, not {DEFAULT_CELL} m; --cell overrides that", place.cell));
    }

    let colours = summary.has_colour.then(|| Vec::with_capacity(place.cells()));
    let mut grid = Grid { place, values: Vec::with_capacity(place.cells()), colours };
    let removed = bands::fill(&mut grid, Band::split(place, options.clearance, Band::CELLS), observer, |add| {
        let total = input.count();
        let read = input.read(&Notices::default(), &mut |number, station, points| {
            observer.progress("sorting", number, total);
            if let Some((station, correction)) = station.zip(corrections.get(&number)) {
                correction.apply(&station.robot, station.sensor, points);
            }
            add(points)
        });
        read.map(drop)
    })?;
    if removed.remote > 0 {
        note(format!("points far from all the others were left out: {}", removed.remote));
    }
    if !driven.is_empty() {
        match elevation::fill_trail(&mut grid, &driven, body) {
            Some(filled) => summary.filled_cells += filled,
            None => note("no ground near the trail was seen, so that beneath it stays unknown; check --mount".into()),
        }
    }
    let summary =
        Summary { stray_points: removed.strays + removed.remote, overhung_cells: removed.overhung, ..summary };
    let lacks = || of_input(Error::new("no points agree on a surface; check that z is up, or give a larger --cell"));
    finish(grid, summary, options).ok_or_else(lacks)
}

/// `None` if no cell is known.
fn finish(mut grid: Grid, summary: Summary, options: &BuildOptions) -> Option<Built> {
    let filled = if options.fill_holes { elevation::fill_pinholes(&mut grid) } else { 0 };
    let known = grid.values.iter().copied().filter(|height| !height.is_nan());
    let summary = Summary {
        filled_cells: summary.filled_cells + filled,
        rows: grid.place.rows,
        cols: grid.place.cols,
        cell_m: grid.place.cell,
        has_colour: grid.colours.is_some(),
        known_cells: known.clone().count(),
        min: known.clone().fold(f32::NAN, f32::min),
        max: known.fold(f32::NAN, f32::max),
        ..summary
    };
    (summary.known_cells > 0).then_some(Built { grid, summary })
}
