//! Routes for a robot whose costs are made up.

use std::f64::consts::FRAC_PI_4;
use std::sync::atomic::{AtomicUsize, Ordering};

use groundsense::plan::{self, LimitOptions, Limits, PlanOptions, Route, Traversal};
use groundsense::{Footprint, Georeference, Grid, Notices, Result, Tile};
use groundsense_navigate::limits::measure;
use rand::prelude::*;

/// Finds going due east three times as hard as any other way, and counts the cells that it is asked about.
#[derive(Default)]
struct Sailor(AtomicUsize);

impl Traversal for Sailor {
    fn footprint(&self) -> Footprint {
        Footprint { length: 0.8, width: 0.5 }
    }

    fn limits(&self) -> Limits {
        Limits::of_footprint(self.footprint())
    }

    fn least_cost(&self) -> f32 {
        1.0
    }

    fn costs(&self, _: &Grid, yaw: f64, _: &Tile, out: &mut [f32]) {
        self.0.fetch_add(out.len(), Ordering::Relaxed);
        out.fill(if yaw == 0.0 { 3.0 } else { 1.0 });
    }
}

fn map(side: usize, height: impl Fn(f64, f64) -> f64) -> Grid {
    let half = (side / 2) as f64 * 0.1 + 0.05;
    let place = Georeference { rows: side, cols: side, cell: 0.1, west: -half, north: half, epsg: None };
    let values = (0..place.cells()).map(|at| place.centre(at / side, at % side)).map(|[x, y]| height(x, y) as f32);
    Grid { place, values: values.collect(), colours: None }
}

fn between(from: [f64; 2], to: [f64; 2]) -> PlanOptions {
    PlanOptions { from, to, ..PlanOptions::default() }
}

fn cross(height: impl Fn(f64, f64) -> f64, options: &PlanOptions) -> Result<Route> {
    plan::route(&mut map(100, height), Some(&Sailor::default()), options, &Notices::default())
}

#[test]
fn cost_depends_on_heading_and_only_nearby_tiles_are_worked_out() {
    let (mut flat, sailor) = (map(1000, |_, _| 0.0), Sailor::default());
    let mut go = |from, to| plan::route(&mut flat, Some(&sailor), &between(from, to), &Notices::default()).unwrap();
    let (east, west) = (go([-1.0, 0.0], [1.0, 0.0]), go([1.0, 0.0], [-1.0, 0.0]));
    assert!((east.cost - 8f64.sqrt()).abs() < 1e-9 && (east.length_m - east.cost).abs() < 1e-9);
    assert!((west.cost - 2.0).abs() < 1e-9 && west.path.iter().all(|waypoint| waypoint.yaw == std::f64::consts::PI));
    assert!(sailor.0.into_inner() < 1_000_000);
}

#[test]
fn a_route_takes_the_gap_that_the_robot_fits() {
    for wall in [1.0, -1.0, f64::NAN] {
        let is_wall = |x: f64, y: f64| x.abs() < 0.25 && y.abs() > 0.15 && (y - 3.0).abs() > 0.35;
        let route = cross(|x, y| if is_wall(x, y) { wall } else { 0.0 }, &between([3.0, 0.0], [-3.0, 0.0])).unwrap();
        assert!(route.points().iter().filter(|[x, _]| x.abs() < 0.25).all(|[_, y]| (y - 3.0).abs() < 0.11));
    }
}

#[test]
fn with_no_route_it_says_why() {
    let across = between([-3.0, 0.0], [3.0, 0.0]);
    let why = |height: fn(f64) -> f64, options: &PlanOptions| cross(|x, _| height(x), options).unwrap_err().cause;
    let kerb: fn(f64) -> f64 = |x| if x > 0.05 { 0.15 } else { 0.0 };
    for (said, expected) in [
        (why(kerb, &across), "cut off by a step of 0.150 m (--max-step is 0.100). The nearest reachable point is -0."),
        (why(kerb, &between([-3.0, 0.0], [0.0, 0.0])), "is on a step of 0.150 m"),
        (why(|x| x, &across), "start -3.000,0.000 is on a slope of 45.0 degrees"),
        (why(|x| if x.abs() < 0.3 { f64::NAN } else { 0.0 }, &across), "cut off by unknown ground"),
        (why(|x| if x > 0.0 { f64::NAN } else { 0.0 }, &across), "goal 3.000,0.000 is on unknown ground"),
        (why(|x| if x < 0.0 { f64::NAN } else { 0.0 }, &across), "start -3.000,0.000 is on unknown ground"),
        (why(kerb, &between([-3.0, 0.0], [4.9, 0.0])), "the map's edge"),
        (why(kerb, &between([-3.0, 0.0], [9.0, 0.0])), "the goal 9,0 is off the map"),
    ] {
        assert!(said.contains(expected), "{said}");
    }
    let limits = LimitOptions { max_step: Some(0.2), max_slope: None };
    assert!(cross(|x, _| kerb(x), &PlanOptions { limits, ..across }).is_ok());
}

#[test]
fn the_ground_under_the_start_is_known() {
    let unseen_below = |x: f64, y: f64| if x.abs() < 0.45 && y.abs() < 0.25 { f64::NAN } else { 0.3 * x };
    assert!(cross(unseen_below, &between([0.0, 0.0], [3.0, 0.0])).is_ok());
    assert!(cross(unseen_below, &between([3.0, 0.0], [0.0, 0.0])).is_err());
}

/// Has a cost of its own for each cell and heading.
struct Fussy(Footprint);

impl Fussy {
    fn cost(row: usize, col: usize, yaw: f64) -> f32 {
        2.0 + (1.7 * row as f64 + 0.9 * col as f64 + 2.0 * yaw + yaw.cos()).sin() as f32
    }
}

impl Traversal for Fussy {
    fn footprint(&self) -> Footprint {
        self.0
    }

    fn limits(&self) -> Limits {
        Limits::of_footprint(self.0)
    }

    fn least_cost(&self) -> f32 {
        1.0
    }

    fn costs(&self, _: &Grid, yaw: f64, tile: &Tile, out: &mut [f32]) {
        let cells = tile.rows.clone().flat_map(|row| tile.cols.clone().map(move |col| (row, col)));
        out.iter_mut().zip(cells).for_each(|(out, (row, col))| *out = Self::cost(row, col, yaw));
    }
}

/// The least cost from `start` to each cell, by Dijkstra's search with no queue, no tiles, and each pose measured.
fn plain_totals(map: &Grid, footprint: Footprint, limits: Limits, start: usize) -> Vec<f64> {
    let Georeference { rows, cols, cell, .. } = map.place;
    let cost = |at: usize| {
        let (row, col, yaw) = (at / 8 / cols, at / 8 % cols, (at % 8) as f64 * FRAC_PI_4);
        let under = measure(map, footprint, map.place.centre(row, col), yaw);
        let is_safe = under.is_some_and(|own| own.step <= limits.step && own.slope <= limits.slope);
        if is_safe { Fussy::cost(row, col, yaw).into() } else { f64::INFINITY }
    };
    let costs: Vec<f64> = (0..rows * cols * 8).map(cost).collect();
    let (mut totals, mut open) = (vec![f64::INFINITY; rows * cols], Vec::from_iter(0..rows * cols));
    totals[start] = 0.0;
    while let Some(next) = (0..open.len()).min_by_key(|&at| totals[open[at]].to_bits()) {
        let from = open.swap_remove(next);
        for heading in 0..8 {
            let (north, east) = (heading as f64 * FRAC_PI_4).sin_cos();
            let [down, across] = [-north, east].map(|own| own.round() as isize);
            let (row, col) = ((from / cols).wrapping_add_signed(down), (from % cols).wrapping_add_signed(across));
            if row >= rows || col >= cols {
                continue;
            }
            let (to, cost) = (row * cols + col, |at: usize| costs[at * 8 + heading]);
            let beside = [row * cols + from % cols, from / cols * cols + col].map(|at| cost(at).is_finite());
            if if footprint.width > cell { beside[0] || beside[1] } else { beside[0] && beside[1] } {
                let length = cell * (down as f64).hypot(across as f64);
                totals[to] = totals[to].min(totals[from] + length * (cost(from) + cost(to)) / 2.0);
            }
        }
    }
    totals
}

#[test]
fn routes_equal_a_plain_dijkstras_under_any_limits() {
    let (mut random, mut routes) = (rand_pcg::Pcg64::seed_from_u64(1), 0);
    for round in 0..60 {
        // Some are longer than a tile.
        let (rows, cols) = [(16, 16), (10, 70), (70, 10)][round % 3];
        let place = Georeference { rows, cols, cell: 0.1, west: 3.0, north: -2.0, epsg: None };
        let height = |at: usize| match random.random_range(0..300) {
            0..2 => f32::NAN,
            2 => 0.3,
            3 if round % 5 == 0 => 1e30,
            _ => {
                0.1 * (0.4 * (at / cols) as f32).sin() * (0.3 * (at % cols) as f32).cos()
                    + random.random_range(0.0..0.02)
            }
        };
        let mut map = Grid { place, values: (0..rows * cols).map(height).collect(), colours: None };
        let robot = Fussy(Footprint { length: random.random_range(0.2..0.4), width: [0.08, 0.18][round % 2] });
        let limits = Limits { step: random.random_range(0.015..0.1), slope: random.random_range(15.0..35.0) };
        let ends = [(); 2].map(|()| (random.random_range(2..rows - 2), random.random_range(2..cols - 2)));
        let [from, to] = ends.map(|(row, col)| place.centre(row, col));
        let given = LimitOptions { max_step: Some(limits.step), max_slope: Some(limits.slope) };
        let route = plan::route(
            &mut map,
            Some(&robot),
            &PlanOptions { limits: given, ..between(from, to) },
            &Notices::default(),
        );
        let best = plain_totals(&map, robot.0, limits, ends[0].0 * cols + ends[0].1)[ends[1].0 * cols + ends[1].1];
        match route {
            Ok(route) => {
                assert!((route.cost - best).abs() <= 1e-6 * route.cost, "{round}: {} is not {best}", route.cost)
            }
            Err(error) => assert!(best.is_infinite(), "{round}: {error}"),
        }
        routes += usize::from(best.is_finite());
    }
    assert!((20..55).contains(&routes), "{routes}");
}
