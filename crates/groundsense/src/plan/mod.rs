//! The cheapest safe route across a map.
//!
//! [`route`] takes a raster of costs, or an elevation map and a [`Traversal`]. A [`Route`] goes out as rows, JSON,
//! GeoJSON or a picture. A learned model is a [`Traversal`] by way of [`cost::Robot`](crate::cost::Robot).
//!
//! ```
//! use groundsense::plan::{self, PlanOptions};
//! use groundsense::{Georeference, Grid, Notices};
//!
//! # fn main() -> groundsense::Result<()> {
//! // Each metre costs 1, and a wall stands between the two southern corners.
//! let (place, wall) = (Georeference { rows: 3, cols: 3, cell: 1.0, west: 0.0, north: 3.0, epsg: None }, f32::INFINITY);
//! let mut costs = Grid { place, values: [[1.0, 1.0, 1.0], [1.0, wall, 1.0], [1.0, wall, 1.0]].concat(), colours: None };
//!
//! let options = PlanOptions { from: [0.5, 0.5], to: [2.5, 0.5], ..PlanOptions::default() };
//! let route = plan::route(&mut costs, None, &options, &Notices::default())?;
//! assert_eq!(route.points(), [[0.5, 0.5], [0.5, 1.5], [1.5, 2.5], [2.5, 1.5], [2.5, 0.5]]);
//! assert!((route.cost - (2.0 + 8_f64.sqrt())).abs() < 1e-9);
//! # Ok(())
//! # }
//! ```

mod obstacle;
mod output;
mod tiles;

use std::f64::consts::FRAC_PI_4;
use std::path::Path;

use groundsense_data::{Error, Footprint, Grid, Notice, Pose, Result, Tile};
pub use groundsense_formats::raster::{Picture, ReadOptions, picture};
pub use groundsense_navigate::limits::Limits;
use groundsense_navigate::limits::{fill_small_holes, is_within_a_cell, mark_start, mark_stood_on};
use groundsense_navigate::search::{self, Cell, Corners, Found, HEADINGS};

use crate::Observer;
use obstacle::Ground;
pub use output::{RouteFormat, check_output};
use tiles::Tiles;

/// What a robot can cross, and at what cost.
pub trait Traversal: Sync {
    /// The ground that it covers.
    fn footprint(&self) -> Footprint;

    /// The most that it can take.
    fn limits(&self) -> Limits;

    /// What no cost is below. It guides the search, and may be zero.
    fn least_cost(&self) -> f32;

    /// The learned cost of each cell of `tile` at heading `yaw`, row by row, without hard limits.
    fn costs(&self, map: &Grid, yaw: f64, tile: &Tile, out: &mut [f32]);
}

/// Limits to use in place of a robot's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LimitOptions {
    /// Metres.
    pub max_step: Option<f64>,
    /// Degrees.
    pub max_slope: Option<f64>,
}

impl LimitOptions {
    /// `own`, but for what is given here.
    pub fn or(self, own: Limits) -> Result<Limits> {
        let limits = Limits { step: self.max_step.unwrap_or(own.step), slope: self.max_slope.unwrap_or(own.slope) };
        match limits.step >= 0.0 && (0.0..=90.0).contains(&limits.slope) {
            true => Ok(limits),
            false => Err(Error::new("--max-step must be 0 m or more, and --max-slope from 0 to 90 degrees")),
        }
    }
}

/// What to plan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanOptions {
    /// Metres east and north.
    pub from: [f64; 2],
    #[allow(missing_docs)]
    pub to: [f64; 2],
    /// Needs a model.
    pub limits: LimitOptions,
    /// Where the robot has been, so that the ground there is known. Needs a model.
    pub stood_on: Vec<Pose>,
}

/// The middle of one cell of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// Metres east and north.
    pub point: [f64; 2],
    /// Of the step that leaves it; at the goal, of the step that arrives.
    pub yaw: f64,
    /// From the start to here.
    pub cost: f64,
}

/// The cheapest way from a start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Route {
    pub cost: f64,
    pub length_m: f64,
    pub path: Vec<Waypoint>,
}

/// Reads a map of heights or costs, from a raster or from a bag's GridMap or clouds.
pub fn read_map(path: &Path, options: &ReadOptions, observer: &dyn Observer) -> Result<Grid> {
    crate::map::read(path, options, None, observer)
}

fn cell_of(map: &Grid, point: [f64; 2], role: &str) -> Result<Cell> {
    let place = map.place;
    let (east, south) = (place.west + place.cols as f64 * place.cell, place.north - place.rows as f64 * place.cell);
    // The east and south edges belong to the map as the other two do.
    let is_on_edge = |at: f64, edge: f64| (at - edge).abs() < place.cell * 1e-6;
    let x = if is_on_edge(point[0], east) { east - place.cell / 2.0 } else { point[0] };
    let y = if is_on_edge(point[1], south) { south + place.cell / 2.0 } else { point[1] };
    place.cell_at([x, y]).ok_or_else(|| {
        Error::new(format!(
            "no route: the {role} {},{} is off the map, which spans x {:.2} to {east:.2} and y {south:.2} to {:.2}",
            point[0], point[1], place.west, place.north
        ))
    })
}

/// Finds the cheapest route. Without a `model`, `map` holds costs. With one it holds heights, and its small holes and
/// the ground that the robot stands or stood on are filled in. With no route, the error says why.
pub fn route(
    map: &mut Grid,
    model: Option<&dyn Traversal>,
    options: &PlanOptions,
    observer: &dyn Observer,
) -> Result<Route> {
    let (place, start, goal) = (map.place, cell_of(map, options.from, "start")?, cell_of(map, options.to, "goal")?);
    let (found, ground) = match model {
        None if options.limits != LimitOptions::default() || !options.stood_on.is_empty() => {
            return Err(Error::new("limits and trails need --model: without one, the map is read as costs"));
        }
        None => {
            let ground = Ground { map, robot: None };
            ground.check_ends(start, goal)?;
            let hint = |error: Error| Error::new(format!("{}. If the map holds heights, give --model", error.cause));
            (search::over_raster(map, start, goal).map_err(hint)?, ground)
        }
        Some(model) => {
            let (footprint, limits) = (model.footprint(), options.limits.or(model.limits())?);
            mark_stood_on(map, footprint, &options.stood_on);
            fill_small_holes(map, footprint);
            let is_unseen = map.values[start.0 * place.cols + start.1].is_nan();
            mark_start(map, footprint, place.centre(start.0, start.1));
            let ground = Ground { map, robot: Some((footprint, limits)) };
            ground.check_ends(start, goal)?;
            if is_unseen {
                observer.notice(Notice::Note(Error::new(
                    "the start is on unknown ground, taken as level with what is around it",
                )));
            }
            // A wider robot already covers the cells beside a diagonal step.
            let corners = if is_within_a_cell(footprint, place.cell) { Corners::Avoid } else { Corners::Graze };
            let mut tiles = Tiles::new(map, model, limits);
            (
                search::by_heading(&place, start, goal, corners, model.least_cost(), |cell, heading| {
                    tiles.cost(cell, heading)
                })?,
                ground,
            )
        }
    };
    let steps = match found {
        Found::Route(steps) => steps,
        Found::CutOff(nearest) => return Err(ground.cut_off(nearest, goal)),
    };
    let stops = [(start, 0.0)].into_iter().chain(steps.iter().map(|step| (step.to, step.cost)));
    let waypoint = |(index, ((row, col), cost)): (usize, (Cell, f64))| {
        let yaw = steps.get(index).or(steps.last()).map_or(0.0, |step| search::yaw_of(step.heading));
        Waypoint { point: place.centre(row, col), yaw, cost }
    };
    Ok(Route {
        cost: steps.last().map_or(0.0, |step| step.cost),
        length_m: steps.iter().fold(0.0, |length, step| length + search::length_of(step.heading) * place.cell),
        path: stops.enumerate().map(waypoint).collect(),
    })
}

/// The heading that leads most directly from one cell to another.
fn heading_toward(from: Cell, to: Cell) -> usize {
    let yaw = (from.0 as f64 - to.0 as f64).atan2(to.1 as f64 - from.1 as f64);
    (yaw / FRAC_PI_4).round().rem_euclid(HEADINGS as f64) as usize
}

pub(crate) fn rounded(number: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (number * scale).round() / scale + 0.0
}
