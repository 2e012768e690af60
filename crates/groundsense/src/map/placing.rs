//! Where along a trail each scan was taken.

use std::path::Path;

use groundsense_data::{Error, Notice, Pose, Result, Run, Trail};
use groundsense_formats::cloud::scans::{Scan, time_in_name};
use groundsense_navigate::elevation::{Correction, pose_at};

use crate::Observer;

/// A trail has a gap where poses are this many times further apart than usual, and over a second.
const GAP: f64 = 5.0;

/// A cloud, and for a scan its run and the robot's pose.
pub struct Placed<'a> {
    pub path: &'a Path,
    pub taken: Option<(usize, Pose)>,
    pub correction: Correction,
}

impl<'a> Placed<'a> {
    pub fn new(scan: &'a Scan, taken: Option<(usize, Pose)>) -> Self {
        Self { path: &scan.path, taken, correction: Correction::default() }
    }
}

fn longest_gap(run: &Run) -> f64 {
    let mut steps: Vec<_> = run.poses.windows(2).map(|pair| pair[1].time - pair[0].time).collect();
    steps.sort_unstable_by(f64::total_cmp);
    steps.get(steps.len().saturating_sub(1) / 2).map_or(0.0, |usual| GAP * usual).max(1.0)
}

/// The scans that lie on the trail, in the order they were taken.
pub fn place<'a>(scans: &'a [Scan], trail: &Trail, observer: &dyn Observer) -> Result<Vec<Placed<'a>>> {
    let poses = || trail.runs.iter().enumerate().flat_map(|(at, run)| run.poses.iter().map(move |&pose| (at, pose)));
    let times: Vec<_> = scans.iter().map(|scan| scan.time.or_else(|| time_in_name(&scan.path))).collect();
    if let Some(untimed) = times.iter().position(Option::is_none) {
        if poses().count() == scans.len() {
            return Ok(scans.iter().zip(poses()).map(|(scan, taken)| Placed::new(scan, Some(taken))).collect());
        }
        let counts = format!("{} has {} poses for {} scans", trail.name, poses().count(), scans.len());
        let cause = format!("its name holds no time, and {counts}; list the scans in a table of file and time");
        return Err(Error::in_file(scans[untimed].path.display(), cause));
    }
    let (gaps, mut placed, mut outside) =
        (trail.runs.iter().map(longest_gap).collect::<Vec<_>>(), Vec::new(), Vec::new());
    for (scan, time) in scans.iter().zip(times.into_iter().flatten()) {
        let mut found = (0..gaps.len()).filter_map(|at| Some((at, pose_at(&trail.runs[at].poses, time, gaps[at])?)));
        match (found.next(), found.next()) {
            (None, _) => outside.push((scan, time)),
            (taken, None) => placed.push(Placed::new(scan, taken)),
            _ => {
                let cause = format!("several runs of {} pass its time, {time:.3} s; give one run", trail.name);
                return Err(Error::in_file(scan.path.display(), cause));
            }
        }
    }
    if let Some((scan, time)) = outside.first() {
        let (first, last) =
            poses().fold((f64::NAN, f64::NAN), |(a, b), (_, pose)| (a.min(pose.time), b.max(pose.time)));
        let cause = format!(
            "at {time:.3} s, {} has no pose (it spans {first:.3} to {last:.3} s); scans left out for this: {} of {}",
            trail.name,
            outside.len(),
            scans.len()
        );
        let error = Error::in_file(scan.path.display(), cause);
        if placed.is_empty() {
            return Err(error);
        }
        observer.notice(Notice::Note(error));
    }
    let order = |own: &Placed| own.taken.map(|(run, pose)| (run, pose.time));
    placed.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("times are finite"));
    Ok(placed)
}

/// The part of each run from its first scan to its last, lifted as the scans were.
pub fn driven(trail: &Trail, placed: &[Placed]) -> Vec<Vec<Pose>> {
    let lifts: Vec<_> = placed.iter().filter_map(|own| Some((own.taken?, own.correction.lift))).collect();
    let part = |scans: &[((usize, Pose), f64)]| {
        let (((run, first), _), ((_, last), _)) = (scans[0], scans[scans.len() - 1]);
        let between =
            trail.runs[run].poses.iter().copied().filter(|pose| pose.time > first.time && pose.time < last.time);
        let lifted = |mut pose: Pose| {
            pose.position[2] += scans[scans.partition_point(|((_, own), _)| own.time < pose.time)].1;
            pose
        };
        [first].into_iter().chain(between).chain([last]).map(lifted).collect()
    };
    lifts.chunk_by(|a, b| a.0.0 == b.0.0).map(part).collect()
}
