//! An elevation map that moves with the robot, from clouds as they come.

use std::collections::VecDeque;

use groundsense_data::{Georeference, Grid, Point, Pose};
use groundsense_formats::robot::Sweep;
use groundsense_navigate::elevation::{Band, Removed, Rig, fill_pinholes};

use super::sweeps::place_moving;

/// A cell's height is judged by the points of so many seconds, so that what has moved away is soon forgotten.
const RECENT_SECONDS: f64 = 3.0;
const MOST_POINTS: usize = 1_000_000;
const MOST_CLOUDS: usize = 1000;

/// A square of ground. Each cell keeps the height that it was last seen to have.
pub struct Rolling {
    clearance: f64,
    /// Where the next map will lie.
    place: Georeference,
    recent: VecDeque<(f64, Vec<Point>)>,
    last: Option<Grid>,
}

impl Rolling {
    pub fn new(side: usize, cell: f64, clearance: f64) -> Self {
        let place = Georeference { rows: side, cols: side, cell, west: 0.0, north: 0.0, epsg: None };
        Self { clearance, place, recent: VecDeque::new(), last: None }
    }

    pub fn forget(&mut self) {
        (self.recent, self.last) = Default::default();
    }

    /// Adds a scan. `at` gives the `robot`'s pose at the times of its points.
    pub fn add_scan(&mut self, mut sweep: Sweep, robot: Pose, rig: &Rig, at: impl Fn(f64) -> Option<Pose>) {
        place_moving(&mut sweep, robot, rig, at);
        self.add(sweep, robot);
    }

    /// Moves the square to the `robot`, and adds a cloud that is in the map's axes.
    pub fn add(&mut self, Sweep { time, mut points, .. }: Sweep, robot: Pose) {
        // Edges are whole multiples of the cell, so that each map lines up with the last.
        let (cell, half) = (self.place.cell, (self.place.cols / 2) as f64);
        let [x, y] = [0, 1].map(|axis| (robot.position[axis] / cell).round());
        (self.place.west, self.place.north) = ((x - half) * cell, (y + half) * cell);
        points.retain(|point| self.place.cell_at([point.position[0], point.position[1]]).is_some());
        points.shrink_to_fit();
        let mut held = points.len();
        let is_kept = |own: &&(f64, Vec<Point>)| {
            held += own.1.len();
            held <= MOST_POINTS && own.0 > time - RECENT_SECONDS
        };
        let kept = self.recent.iter().rev().take(MOST_CLOUDS).take_while(is_kept).count();
        self.recent.drain(..self.recent.len() - kept);
        self.recent.push_back((time, points));
    }

    /// The map as it is now.
    pub fn map(&mut self) -> Grid {
        let place = self.place;
        let has_colour = self.recent.iter().any(|own| own.1.first().is_some_and(|point| point.colour.is_some()));
        let mut map = Grid { place, values: Vec::with_capacity(place.cells()), colours: has_colour.then(Vec::new) };
        for mut band in Band::split(place, self.clearance, Band::CELLS) {
            self.recent.iter().for_each(|own| band.add(&own.1));
            band.finish(&mut map, &mut Removed::default());
        }
        if let Some(last) = &self.last {
            for (at, height) in map.values.iter_mut().enumerate().filter(|own| own.1.is_nan()) {
                let Some((row, col)) = last.place.cell_at(place.centre(at / place.cols, at % place.cols)) else {
                    continue;
                };
                *height = last.values[row * place.cols + col];
                if let Some((colours, before)) = map.colours.as_mut().zip(last.colours.as_ref()) {
                    colours[at] = before[row * place.cols + col];
                }
            }
        }
        // Guessed heights are not remembered, or each map would guess from the last one's guesses.
        self.last = Some(map.clone());
        fill_pinholes(&mut map);
        map
    }
}
