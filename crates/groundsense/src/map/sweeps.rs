//! The clouds of a bag, placed by its poses and its TF.

use groundsense_data::{Footprint, Notice, Pose, Result, Trail};
use groundsense_formats::robot::{Drive, Frames, Log, Sweep, is_fixed};
use groundsense_navigate::elevation::Rig;

use super::input::{Input, Station, Take, Tally};
use super::placing::Timetable;
use crate::Observer;
use crate::observer::hearing;

/// A sweep's points are placed by so many poses. At a radian a second, that is within 1 cm at 50 m.
const MOMENTS: usize = 256;

pub struct Sweeps<'a> {
    log: &'a Log,
    topics: Vec<usize>,
    frames: Frames,
    drive: Option<Drive>,
    /// In place of TF's.
    mount: Option<Pose>,
    body: Footprint,
}

/// What becomes of a sweep.
enum Placing {
    /// Its frame is fixed, and lies so in the map.
    Fixed(Pose),
    Scanned(Station, Rig),
    /// No pose is known for its time.
    Nowhere,
}

impl<'a> Sweeps<'a> {
    /// A `trail` stands in for the bag's own poses.
    pub fn new(
        log: &'a Log,
        topics: Vec<usize>,
        trail: Option<Trail>,
        mount: Option<Pose>,
        body: Footprint,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let frames = hearing(observer, |notices| log.frames(notices))?;
        let drive = match trail {
            Some(trail) => Some(Drive::along(trail, &frames)),
            None => hearing(observer, |notices| log.drive(&frames, notices))?,
        };
        Ok(Self { log, topics, frames, drive, mount, body })
    }

    fn placing(&self, sweep: &Sweep, timetable: Option<&Timetable<'_>>) -> Result<Placing> {
        let (frame, time) = (&*sweep.frame, sweep.time);
        let is_fixed = is_fixed(frame);
        let Some((Drive { world, base, .. }, timetable)) = self.drive.as_ref().zip(timetable) else {
            return match is_fixed || self.count() == 1 {
                true => Ok(Placing::Fixed(Pose::ORIGIN)),
                false => Err(self.log.error(format!(
                    "its clouds are in the frame {frame:?}, and it has no poses to place them by; give --trail"
                ))),
            };
        };
        if frame == world || is_fixed || self.frames.lineage(world).any(|above| above == frame) {
            return match world.is_empty() || self.frames.joins(world, frame) {
                true if world.is_empty() => Ok(Placing::Fixed(Pose::ORIGIN)),
                true => Ok(self.frames.find(world, frame, time).map_or(Placing::Nowhere, Placing::Fixed)),
                false => Err(self
                    .log
                    .error(format!("its clouds are in {frame:?} and its poses in {world:?}, which TF does not join"))),
            };
        }
        if self.mount.is_none() && !self.frames.joins(base, frame) {
            return Err(self.log.error(format!("TF does not say where {frame:?} sits on {base:?}; give --mount")));
        }
        let taken = timetable.at(time).map_err(|cause| self.log.error(cause))?;
        let scanned = |((run, robot), mount)| {
            let rig = Rig { mount, body: self.body };
            Placing::Scanned(Station { run, robot, sensor: rig.sensor(&robot) }, rig)
        };
        Ok(taken.zip(self.mount.or_else(|| self.frames.find(base, frame, time))).map_or(Placing::Nowhere, scanned))
    }
}

/// Moves each point by the robot's pose at its own time. Returns how many were the robot's own.
pub(super) fn place_moving(sweep: &mut Sweep, robot: Pose, rig: &Rig, at: impl Fn(f64) -> Option<Pose>) -> usize {
    let (first, last) =
        sweep.delays.iter().fold((0.0_f32, 0.0_f32), |(first, last), &own| (first.min(own), last.max(own)));
    let step = ((last - first) / (MOMENTS - 1) as f32).max(1e-9);
    let at = |moment: usize| at(sweep.time + f64::from(first + step * moment as f32));
    let poses: Vec<Pose> =
        (0..if last > first { MOMENTS } else { 1 }).map(|moment| at(moment).unwrap_or(robot)).collect();
    let moment = |point: usize| sweep.delays.get(point).map_or(0, |delay| ((delay - first) / step + 0.5) as usize);
    rig.place(|point| &poses[moment(point).min(poses.len() - 1)], &mut sweep.points)
}

impl Input for Sweeps<'_> {
    fn count(&self) -> usize {
        self.topics.iter().map(|&topic| self.log.bag.topics()[topic].count as usize).sum()
    }

    fn trail(&self) -> Option<&Trail> {
        self.drive.as_ref().map(|drive| &drive.trail)
    }

    fn read(&self, observer: &dyn Observer, take: Take<'_>) -> Result<Tally> {
        let (timetable, mut tally, mut unplaced, mut is_untimed) =
            (self.trail().map(Timetable::new), Tally::default(), Vec::new(), false);
        let each = |sweep: &mut Sweep| {
            let station = match (self.placing(sweep, timetable.as_ref())?, &timetable) {
                (Placing::Scanned(station, rig), Some(timetable)) => {
                    is_untimed |= sweep.delays.is_empty() && !sweep.points.is_empty();
                    tally.robot_points +=
                        place_moving(sweep, station.robot, &rig, |time| timetable.in_run(station.run, time)) as u64;
                    Some(station)
                }
                (Placing::Fixed(frame), _) => {
                    sweep.points.retain(|point| point.position.iter().all(|value| value.is_finite()));
                    sweep.points.iter_mut().for_each(|point| point.position = frame.place(point.position));
                    None
                }
                _ => {
                    unplaced.push(sweep.time);
                    return Ok(());
                }
            };
            tally.clouds += 1;
            take(tally.clouds - 1, station, &mut sweep.points)
        };
        hearing(observer, |notices| self.log.sweeps(&self.topics, notices, each))?;
        if let Some((&time, timetable)) = unplaced.first().zip(timetable.as_ref()) {
            let error = self.log.error(timetable.misses(time, unplaced.len(), self.count()));
            if tally.clouds == 0 {
                return Err(error);
            }
            observer.notice(Notice::Note(error));
        }
        if is_untimed {
            observer.notice(Notice::Note(
                self.log.error("its points have no times, so motion during a sweep is not corrected"),
            ));
        }
        Ok(tally)
    }
}
