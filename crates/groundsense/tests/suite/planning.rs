//! Routes for a robot whose costs are made up.

use std::sync::atomic::{AtomicUsize, Ordering};

use groundsense::plan::{self, LimitOptions, Limits, PlanOptions, Route, Traversal};
use groundsense::{Footprint, Georeference, Grid, Notices, Result, Tile};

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
