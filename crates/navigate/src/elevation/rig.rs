//! From a sensor's axes to the map's.

use groundsense_data::{Footprint, Point, Pose};
use rayon::prelude::*;

/// Drivers write a beam that had no return as the origin.
const SHORTEST_RANGE: f64 = 0.05;
/// Around the footprint, for noise and for what sticks out.
const MARGIN: f64 = 0.05;
/// Stamps are rounded in file names, in seconds.
const SLACK: f64 = 2e-3;

/// The pose at `time`, between two `poses` that are at most `longest_gap` seconds apart.
pub fn pose_at(poses: &[Pose], time: f64, longest_gap: f64) -> Option<Pose> {
    let next = poses.partition_point(|pose| pose.time < time);
    let (before, after) = (poses[..next].last(), poses.get(next));
    match before.zip(after).filter(|(before, after)| after.time - before.time <= longest_gap) {
        Some((before, after)) => Some(between(before, after, (time - before.time) / (after.time - before.time))),
        None => before.into_iter().chain(after).find(|pose| (pose.time - time).abs() <= SLACK).copied(),
    }
}

/// The pose that is a `share` of the way, turning the short way round at a steady rate.
pub(super) fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    let cosine: f64 = from.attitude.iter().zip(to.attitude).map(|(from, to)| from * to).sum();
    let angle = cosine.abs().min(1.0).acos().max(1e-6);
    let [first, second] = [1.0 - share, share].map(|share| (share * angle).sin() / angle.sin());
    Pose {
        time: from.time + (to.time - from.time) * share,
        position: [0, 1, 2].map(|axis| from.position[axis] + (to.position[axis] - from.position[axis]) * share),
        attitude: [0, 1, 2, 3].map(|at| first * from.attitude[at] + second * cosine.signum() * to.attitude[at]),
    }
}

fn moved(pose: &Pose, position: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = pose.turn(position);
    [x + pose.position[0], y + pose.position[1], z + pose.position[2]]
}

/// A sensor on a robot.
#[derive(Clone, Copy, Debug)]
pub struct Rig {
    /// The sensor's pose in the robot's axes.
    pub mount: Pose,
    /// Returns from above or below this are the robot's own.
    pub body: Footprint,
}

impl Rig {
    /// Where the sensor is in the map.
    pub fn sensor(&self, robot: &Pose) -> [f64; 3] {
        moved(robot, self.mount.position)
    }

    /// Moves a scan into the map. Drops the robot's own returns, and says how many they were.
    pub fn place(&self, robot: &Pose, points: &mut Vec<Point>) -> usize {
        points.par_iter_mut().with_min_len(4096).for_each(|point| {
            let own @ [forward, left, _] = moved(&self.mount, point.position);
            let is_body =
                forward.abs() <= self.body.length / 2.0 + MARGIN && left.abs() <= self.body.width / 2.0 + MARGIN;
            let is_blank = point.position.iter().all(|value| value.abs() < SHORTEST_RANGE);
            point.position = if is_body || is_blank { [f64::NAN; 3] } else { moved(robot, own) };
        });
        let before = points.len();
        points.retain(|point| !point.position[0].is_nan());
        before - points.len()
    }
}
