//! From a sensor's axes to the map's.

use groundsense_data::{Footprint, Point, Pose};
use rayon::prelude::*;

/// Drivers write a beam that had no return as the origin.
const SHORTEST_RANGE: f64 = 0.05;
/// Around the footprint, for noise and for what sticks out.
const MARGIN: f64 = 0.05;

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
        robot.place(self.mount.position)
    }

    /// Moves each point of a scan into the map, by the `robot`'s pose for that point. Drops beams with no return, and
    /// the robot's own returns, and says how many those were.
    pub fn place<'a>(&self, robot: impl Fn(usize) -> &'a Pose + Sync, points: &mut Vec<Point>) -> usize {
        let place = |(at, point): (usize, &mut Point)| {
            let own @ [forward, left, _] = self.mount.place(point.position);
            let is_body =
                forward.abs() <= self.body.length / 2.0 + MARGIN && left.abs() <= self.body.width / 2.0 + MARGIN;
            let is_blank = point.position.iter().all(|value| value.abs() < SHORTEST_RANGE);
            point.position = if is_body || is_blank { [f64::NAN; 3] } else { robot(at).place(own) };
            usize::from(is_body || is_blank)
        };
        let dropped = points.par_iter_mut().with_min_len(4096).enumerate().map(place).sum();
        points.retain(|point| point.position.iter().all(|value| value.is_finite()));
        dropped
    }
}
