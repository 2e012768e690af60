//! Where along a trail each scan was taken.

use std::path::Path;

use groundsense_data::{Error, Notice, Pose, Result, Trail};
use groundsense_formats::cloud::scans::{Scan, time_in_name};

use super::input::Station;
use crate::Observer;

/// A cloud, and for a scan its run and the robot's pose.
pub struct Placed<'a> {
    pub path: &'a Path,
    pub taken: Option<(usize, Pose)>,
}

/// Where a robot was at any time.
pub struct Timetable<'a> {
    trail: &'a Trail,
    /// For each run.
    longest_gaps: Vec<f64>,
}

impl<'a> Timetable<'a> {
    pub fn new(trail: &'a Trail) -> Self {
        Self { trail, longest_gaps: trail.runs.iter().map(|run| Pose::longest_gap(&run.poses)).collect() }
    }

    pub fn in_run(&self, run: usize, time: f64) -> Option<Pose> {
        Pose::at(&self.trail.runs[run].poses, time, self.longest_gaps[run])
    }

    /// The one run that passes `time`, and its pose then.
    pub fn at(&self, time: f64) -> std::result::Result<Option<(usize, Pose)>, String> {
        let mut found = (0..self.trail.runs.len()).filter_map(|run| Some((run, self.in_run(run, time)?)));
        match (found.next(), found.next()) {
            (taken, None) => Ok(taken),
            _ => Err(format!("several runs of {} pass a scan's time, {time:.3} s; give one run", self.trail.name)),
        }
    }

    /// Says that `count` of `all` scans, the first at `time`, have no pose.
    pub fn misses(&self, time: f64, count: usize, all: usize) -> String {
        let (name, poses) = (&self.trail.name, self.trail.runs.iter().flat_map(|run| &run.poses));
        let (first, last) = poses.fold((f64::NAN, f64::NAN), |(a, b), pose| (a.min(pose.time), b.max(pose.time)));
        format!(
            "at {time:.3} s, {name} has no pose (it spans {first:.3} to {last:.3} s); scans left out for this: {count} of {all}"
        )
    }
}

/// The scans that lie on the trail, in the order they were taken.
pub fn place<'a>(scans: &'a [Scan], trail: &Trail, observer: &dyn Observer) -> Result<Vec<Placed<'a>>> {
    let poses = || trail.runs.iter().enumerate().flat_map(|(at, run)| run.poses.iter().map(move |&pose| (at, pose)));
    let times: Vec<_> = scans.iter().map(|scan| scan.time.or_else(|| time_in_name(&scan.path))).collect();
    if let Some(untimed) = times.iter().position(Option::is_none) {
        if poses().count() == scans.len() {
            return Ok(scans
                .iter()
                .zip(poses())
                .map(|(scan, taken)| Placed { path: &scan.path, taken: Some(taken) })
                .collect());
        }
        let counts = format!("{} has {} poses for {} scans", trail.name, poses().count(), scans.len());
        let cause = format!("its name holds no time, and {counts}; list the scans in a table of file and time");
        return Err(Error::in_file(scans[untimed].path.display(), cause));
    }
    let (timetable, mut placed, mut outside) = (Timetable::new(trail), Vec::new(), Vec::new());
    for (scan, time) in scans.iter().zip(times.into_iter().flatten()) {
        match timetable.at(time).map_err(|cause| Error::in_file(scan.path.display(), cause))? {
            None => outside.push((scan, time)),
            taken => placed.push(Placed { path: &scan.path, taken }),
        }
    }
    if let Some(&(scan, time)) = outside.first() {
        let error = Error::in_file(scan.path.display(), timetable.misses(time, outside.len(), scans.len()));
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
pub fn driven(trail: &Trail, mut lifts: Vec<(Station, f64)>) -> Vec<Vec<Pose>> {
    lifts.sort_by(|(a, _), (b, _)| a.run.cmp(&b.run).then(a.robot.time.total_cmp(&b.robot.time)));
    let part = |scans: &[(Station, f64)]| {
        let (Station { run, robot: first, .. }, last) = (scans[0].0, scans[scans.len() - 1].0.robot);
        let between =
            trail.runs[run].poses.iter().copied().filter(|pose| pose.time > first.time && pose.time < last.time);
        let lifted = |mut pose: Pose| {
            pose.position[2] += scans[scans.partition_point(|own| own.0.robot.time < pose.time)].1;
            pose
        };
        [first].into_iter().chain(between).chain([last]).map(lifted).collect()
    };
    lifts.chunk_by(|a, b| a.0.run == b.0.run).map(part).collect()
}
