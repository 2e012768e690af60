//! The passes over the clouds: one to survey them, and one for each band of the map.

use std::path::{Path, PathBuf};

use groundsense_data::{Error, Footprint, Grid, Notice, Point, Pose, Result};
use groundsense_formats::cloud::CloudReader;
use groundsense_formats::{raster, trail};
use groundsense_navigate::elevation::{self, Band, DEFAULT_CELL, Drift, Removed, Rig, Sightings, Survey};
use serde::Serialize;

use super::Clouds;
use super::placing::{self, Placed};
use crate::{Data, Observer};

/// Without a footprint, each guess errs on the safe side: many returns are dropped, and little ground is claimed.
const LARGE_BODY: Footprint = Footprint { length: 1.2, width: 0.9 };
const SMALL_BODY: Footprint = Footprint { length: 0.3, width: 0.3 };

/// How to build a map. Lengths are metres.
#[derive(Clone, Debug)]
pub struct BuildOptions {
    /// Without it: 0.075, or coarser where the cloud is too sparse or too wide.
    pub cell: Option<f64>,
    /// What is further above the ground is passed under.
    pub clearance: f64,
    /// With it, the clouds are scans in the sensor's axes.
    pub trail: Option<PathBuf>,
    /// The sensor on the robot: x, y, z, and roll, pitch, yaw in radians.
    pub mount: [f64; 6],
    /// The robot's.
    pub footprint: Option<Footprint>,
    /// Trusts the trail's heights as they are.
    pub keep_drift: bool,
    /// Fills single unknown cells amid even ground.
    pub fill_holes: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            cell: None,
            clearance: 1.5,
            trail: None,
            mount: [0.0; 6],
            footprint: None,
            keep_drift: false,
            fill_holes: false,
        }
    }
}

impl BuildOptions {
    fn rig(&self) -> Result<Rig> {
        let (body, [x, y, z, roll, pitch, yaw]) = (self.footprint.unwrap_or(LARGE_BODY), self.mount);
        let lengths = [
            ("the cell", self.cell.unwrap_or(DEFAULT_CELL), 1e4),
            ("the clearance", self.clearance, 1e4),
            ("the footprint's length", body.length, 30.0),
            ("the footprint's width", body.width, 30.0),
        ];
        if let Some((name, value, most)) =
            lengths.into_iter().find(|&(_, value, most)| !(0.001..=most).contains(&value))
        {
            return Err(Error::new(format!("{name} is {value}, and must be from 0.001 to {most} m")));
        }
        if !([x, y, z].iter().all(|own| own.abs() <= 30.0) && [roll, pitch, yaw].iter().all(|own| own.abs() <= 6.3)) {
            return Err(Error::new("the mount is x, y, z in metres, up to 30, and roll, pitch, yaw in radians"));
        }
        Ok(Rig {
            mount: Pose { time: 0.0, position: [x, y, z], attitude: Pose::attitude_of([roll, pitch, yaw]) },
            body,
        })
    }
}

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

/// Gives `take` each block in the map's axes, and returns how many points were the robot's own.
fn each_block(
    reader: &mut CloudReader,
    cloud: &Placed,
    rig: &Rig,
    mut take: impl FnMut(&[Point]) -> Result<()> + Send,
) -> Result<u64> {
    let (mut block, mut next, mut own) = (Vec::new(), Vec::new(), 0);
    let mut has_more = reader.next_block(&mut block);
    while has_more {
        let work = || {
            if let Some((_, robot)) = &cloud.taken {
                own += rig.place(robot, &mut block) as u64;
                cloud.correction.apply(robot, rig.sensor(robot), &mut block);
            }
            take(&block)
        };
        let taken;
        (taken, has_more) = rayon::join(work, || reader.next_block(&mut next));
        taken?;
        std::mem::swap(&mut block, &mut next);
    }
    Ok(own)
}

/// The first pass. It reports what is wrong with each file, and keeps those that can be read.
fn survey(
    clouds: &mut Vec<Placed>,
    rig: &Rig,
    summary: &mut Summary,
    observer: &dyn Observer,
) -> Result<(Survey, Drift)> {
    let (mut survey, mut drift, mut failures, total) = (Survey::default(), Drift::default(), Vec::new(), clouds.len());
    let mut noted = std::collections::HashSet::new();
    for (done, cloud) in std::mem::take(clouds).into_iter().enumerate() {
        observer.progress("surveying", done, total);
        let Ok(mut reader) = CloudReader::open(cloud.path).map_err(|error| failures.push(error)) else { continue };
        if let Some((own, others)) = reader.epsg().zip(summary.epsg).filter(|(own, others)| own != others) {
            return Err(Error::in_file(cloud.path.display(), format!("is in EPSG:{own}, and others in EPSG:{others}")));
        }
        summary.epsg = summary.epsg.or(reader.epsg());
        let mut seen = cloud.taken.map(|(_, robot)| Sightings::new(&robot, rig.sensor(&robot), total));
        let own = each_block(&mut reader, &cloud, rig, |points| {
            summary.points += points.len() as u64;
            summary.has_colour |= points.first().is_some_and(|point| point.colour.is_some());
            rayon::join(|| survey.add(points), || seen.iter_mut().for_each(|seen| seen.add(points))).0
        })?;
        (summary.points, summary.robot_points) = (summary.points + own, summary.robot_points + own);
        seen.into_iter().for_each(|seen| drift.add(seen));
        // A thousand scans of one make would give a thousand equal notes.
        let is_news = |notice: &Notice| !matches!(notice, Notice::Note(note) if !noted.insert(note.cause.clone()));
        reader.finish().into_iter().filter(is_news).for_each(|notice| observer.notice(notice));
        clouds.push(cloud);
    }
    summary.clouds = clouds.len();
    Data::report_failures(failures, total, observer)?;
    Ok((survey, drift))
}

/// Builds an elevation map.
pub fn build(clouds: &Clouds, options: &BuildOptions, observer: &dyn Observer) -> Result<Built> {
    let (rig, mut summary) = (options.rig()?, Summary::default());
    let file = if let [only] = &clouds.scans[..] { Some(only.path.display().to_string()) } else { None };
    let of_input = |error: Error| Error { file: file.clone(), ..error };
    let note = |cause: String| observer.notice(Notice::Note(of_input(Error::new(cause))));
    let (trail, notices) =
        options.trail.as_deref().map(|path| trail::read(path, &crate::Reading::default())).transpose()?.unzip();
    notices.into_iter().flatten().for_each(|notice| observer.notice(notice));
    let mut placed = match &trail {
        Some(trail) => placing::place(&clouds.scans, trail, observer)?,
        None => clouds.scans.iter().map(|scan| Placed::new(scan, None)).collect(),
    };
    let (survey, drift) = survey(&mut placed, &rig, &mut summary, observer)?;
    if trail.is_some() && !options.keep_drift {
        placed.iter_mut().zip(drift.solve()).for_each(|(scan, correction)| scan.correction = correction);
        let lifts = placed.iter().map(|scan| scan.correction.lift);
        summary.drift_m = Some(lifts.clone().fold(f64::NAN, f64::max) - lifts.fold(f64::NAN, f64::min));
    }
    let driven = trail.as_ref().map_or(Vec::new(), |trail| placing::driven(trail, &placed));
    let body = options.footprint.unwrap_or(SMALL_BODY);
    let reach = body.length.hypot(body.width) / 2.0;
    let corners = driven.iter().flatten().flat_map(|pose| [-reach, reach].map(|by| pose.position.map(|own| own + by)));
    let layout = survey.layout(options.cell, corners).map_err(of_input)?;
    let place = groundsense_data::Georeference { epsg: summary.epsg, ..layout.place };
    if let Some(why) = layout.why_coarser {
        note(format!("{why}, so cells are {} m, not {DEFAULT_CELL} m; --cell overrides that", place.cell));
    }

    let colours = summary.has_colour.then(|| Vec::with_capacity(place.cells()));
    let (mut grid, mut removed) =
        (Grid { place, values: Vec::with_capacity(place.cells()), colours }, Removed::default());
    let bands = Band::split(place, options.clearance, Band::CELLS);
    let steps = bands.len() * placed.len();
    for (at, mut band) in bands.enumerate() {
        for (done, cloud) in placed.iter().enumerate() {
            observer.progress("mapping", at * placed.len() + done, steps);
            each_block(&mut CloudReader::open(cloud.path)?, cloud, &rig, |points| {
                band.add(points);
                Ok(())
            })?;
        }
        band.finish(&mut grid, &mut removed);
    }
    if removed.remote > 0 {
        note(format!("points far from all the others were left out: {}", removed.remote));
    }
    if trail.is_some() {
        match elevation::fill_trail(&mut grid, &driven, body) {
            Some(filled) => summary.filled_cells += filled,
            None => note("no ground near the trail was seen, so that beneath it stays unknown; check --mount".into()),
        }
    }
    summary.filled_cells += if options.fill_holes { elevation::fill_pinholes(&mut grid) } else { 0 };

    let known = grid.values.iter().copied().filter(|height| !height.is_nan());
    let summary = Summary {
        stray_points: removed.strays + removed.remote,
        overhung_cells: removed.overhung,
        rows: place.rows,
        cols: place.cols,
        cell_m: place.cell,
        known_cells: known.clone().count(),
        min: known.clone().fold(f32::NAN, f32::min),
        max: known.fold(f32::NAN, f32::max),
        ..summary
    };
    match summary.known_cells {
        0 => Err(of_input(Error::new("no points agree on a surface; check that z is up, or give a larger --cell"))),
        _ => Ok(Built { grid, summary }),
    }
}
