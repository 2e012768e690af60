//! The cheapest route over a grid, by steps between the 8 neighbouring cells.
//!
//! A step costs its length in metres times the mean of its two cells' costs. [`over_raster`] takes one cost for each
//! cell, and [`by_heading`] asks for costs as it goes. Both give the exact optimum.

mod buckets;
mod heap;

use std::f64::consts::{FRAC_PI_4, SQRT_2};

use groundsense_data::{Error, Georeference, Grid, Result};

pub use heap::by_heading;

/// A row and a column.
pub type Cell = (usize, usize);

/// The number of headings. They count from east toward north, so the odd ones are diagonal.
pub const HEADINGS: usize = 8;
const MOVES: [(isize, isize); HEADINGS] = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)];

/// A heading in radians from east, from -π to π.
pub fn yaw_of(heading: usize) -> f64 {
    FRAC_PI_4 * if heading > HEADINGS / 2 { heading as f64 - HEADINGS as f64 } else { heading as f64 }
}

/// The next cell at a heading, unless it is off the map.
#[inline]
pub fn neighbour(place: &Georeference, (row, col): Cell, heading: usize) -> Option<Cell> {
    let (down, across) = MOVES[heading % HEADINGS];
    let next = (row.wrapping_add_signed(down), col.wrapping_add_signed(across));
    (next.0 < place.rows && next.1 < place.cols).then_some(next)
}

/// A step's length in cells.
#[inline]
pub fn length_of(heading: usize) -> f64 {
    if heading % 2 == 1 { SQRT_2 } else { 1.0 }
}

/// One step of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Step {
    pub heading: usize,
    pub to: Cell,
    /// Of the route from its start to `to`.
    pub cost: f64,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// The steps from the start to the goal.
    Route(Vec<Step>),
    /// There is no route, and this is the reachable cell nearest to the goal.
    CutOff(Cell),
}

/// How a diagonal step may pass the two cells beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corners {
    /// One of them must be passable.
    Graze,
    /// Both must be.
    Avoid,
}

fn nearest(cells: impl Iterator<Item = Cell>, goal: Cell) -> Option<Cell> {
    cells.min_by_key(|cell| (cell.0.abs_diff(goal.0) as u64).pow(2) + (cell.1.abs_diff(goal.1) as u64).pow(2))
}

/// The error for a cost that is not above zero.
pub fn bad_cost(place: &Georeference, (row, col): Cell, cost: f32) -> Error {
    let [x, y] = place.centre(row, col);
    Error::new(format!("the cost at {x:.2},{y:.2} is {cost}, and costs must be above 0"))
}

/// The least cost and the greatest finite one.
fn cost_range(costs: &[f32]) -> (f32, f32) {
    // Separate lanes let the compiler use vectors.
    let (mut least, mut most) = ([f32::INFINITY; 16], [0.0; 16]);
    for chunk in costs.chunks(16) {
        for ((least, most), &cost) in least.iter_mut().zip(&mut most).zip(chunk) {
            *least = if cost < *least { cost } else { *least };
            *most = if (cost > *most) & (cost < f32::INFINITY) { cost } else { *most };
        }
    }
    (least.into_iter().fold(f32::INFINITY, f32::min), most.into_iter().fold(0.0, f32::max))
}

/// The cheapest route between two cells of a raster of costs, in which NaN and infinity are impassable. Fails if any
/// cost is not above zero.
pub fn over_raster(costs: &Grid, start: Cell, goal: Cell) -> Result<Found> {
    let (place, (least, most)) = (&costs.place, cost_range(&costs.values));
    if least <= 0.0 {
        let at = costs.values.iter().position(|&cost| cost <= 0.0).unwrap_or(0);
        return Err(bad_cost(place, (at / place.cols, at % place.cols), costs.values[at]));
    }
    if least <= most && most / least <= buckets::WIDEST_RANGE {
        return Ok(buckets::search(costs, start, goal, least.into(), most.into()));
    }
    by_heading(place, start, goal, Corners::Graze, least.min(most), |(row, col), _| {
        Ok(costs.values[row * place.cols + col])
    })
}
