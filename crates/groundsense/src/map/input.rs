//! What a map is built from: points in the map's axes, which can be read again and again.

use groundsense_data::{Point, Pose, Result, Trail};

use crate::Observer;

/// Where a scan was taken.
#[derive(Clone, Copy)]
pub struct Station {
    pub run: usize,
    pub robot: Pose,
    pub sensor: [f64; 3],
}

/// Takes a block of points, with its cloud's number and, for a scan, its station.
pub type Take<'a> = &'a mut (dyn FnMut(usize, Option<Station>, &mut [Point]) -> Result<()> + Send);

/// What one reading showed.
#[derive(Default)]
pub struct Tally {
    pub clouds: usize,
    /// Returns from the robot itself, which were dropped.
    pub robot_points: u64,
    pub epsg: Option<u32>,
}

pub trait Input {
    /// The most clouds that it gives.
    fn count(&self) -> usize;

    /// The trail that its scans lie along.
    fn trail(&self) -> Option<&Trail>;

    /// Gives `take` all of it, in the order in which it was taken.
    fn read(&self, observer: &dyn Observer, take: Take<'_>) -> Result<Tally>;
}
