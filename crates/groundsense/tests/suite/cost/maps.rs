use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use groundsense::cost::{self, CostKind, CostMap, MapOptions, Preset, Robot, TrainOptions};
use groundsense::plan::{self, PlanOptions};
use groundsense::robots::{ROVER, WALKER};
use groundsense::{Grid, Notices};

use super::{FIELD, ROVERS_MODEL, ground, predict, train};

fn hills(x: f64, y: f64) -> f64 {
    0.1 * (1.3 * x).sin() + 0.08 * (0.9 * y + 0.4 * x).cos()
}

fn map(heights: &Grid, yaw: Option<f64>) -> CostMap {
    let options = MapOptions { yaw, with_uncertainty: true, ..MapOptions::default() };
    cost::map(&ROVERS_MODEL, &mut heights.clone(), &options, &Notices::default()).unwrap()
}

fn at(grid: &Grid, point: [f64; 2]) -> f32 {
    grid.place.cell_at(point).map(|(row, col)| grid.values[row * grid.place.cols + col]).unwrap()
}

#[test]
fn a_map_holds_what_each_pose_is_predicted_to_cost() {
    // The finer one is averaged to the model's cells, and spans several tiles.
    for (cell, yaw) in [(0.1, 0.0), (0.0125, 2.2)] {
        let heights = ground(cell, hills);
        let CostMap { costs, uncertainty, .. } = map(&heights, Some(yaw));
        let cells = (0..costs.values.len()).step_by(97).filter(|&at| costs.values[at].is_finite());
        let centre = |at: usize| costs.place.centre(at / costs.place.cols, at % costs.place.cols);
        let poses: Vec<_> = cells.clone().map(centre).map(|[x, y]| [x, y, yaw]).collect();
        let predictions = cost::predict(&ROVERS_MODEL, &heights, &poses, &Notices::default()).unwrap();
        assert!(poses.len() > 40);
        for (at, own) in cells.zip(predictions.into_iter().map(Option::unwrap)) {
            let dense = [costs.values[at], uncertainty.as_ref().unwrap().values[at]];
            assert!(
                (dense[0] - own.cost).abs() < 0.01 && (dense[1] - own.uncertainty).abs() < 0.01,
                "{dense:?} {own:?}"
            );
        }
    }
}

#[test]
fn the_papers_map_holds_each_poses_cost_as_the_mean_over_headings() {
    let place = groundsense::Georeference { rows: 70, cols: 150, cell: 0.075, west: -4.0, north: 4.0, epsg: None };
    let centres: Vec<_> = (0..place.cells()).map(|at| place.centre(at / place.cols, at % place.cols)).collect();
    let height = |&[x, y]: &[f64; 2]| if x.hypot(y - 1.0) < 0.6 { f32::NAN } else { (300.0 + hills(x, y)) as f32 };
    let heights = Grid { place, values: centres.iter().map(height).collect(), colours: None };
    for machine in [ROVER, WALKER] {
        let options = TrainOptions::new(CostKind::Slope, machine.footprint);
        let options = TrainOptions { preset: Preset::Paper, epochs: Some(30), ..options };
        let model = train(&machine.drive(&FIELD, 20, 1), &FIELD, options).done();
        let costs =
            cost::map(&model, &mut heights.clone(), &MapOptions::default(), &Notices::default()).unwrap().costs.values;
        let poses: Vec<_> = centres.iter().map(|&[x, y]| [x, y, 0.0]).collect();
        let predictions = cost::predict(&model, &heights, &poses, &Notices::default()).unwrap();
        let pairs = costs.iter().zip(predictions).filter(|own| own.0.is_finite());
        let pairs: Vec<_> = pairs.map(|(&dense, own)| [dense, own.unwrap().cost]).collect();
        let contrast = pairs.iter().map(|own| (own[0] - pairs[0][0]).abs()).fold(0.0, f32::max);
        assert!(pairs.len() > 5000 && contrast > 0.03, "{} {contrast}", pairs.len());
        assert_eq!(pairs.iter().find(|[dense, own]| (dense - own).abs() > 1e-3), None);
    }
}

#[test]
fn costs_are_alike_in_a_mirror_and_do_not_depend_on_the_cells() {
    let cost = |map: &Grid, pose| predict(&ROVERS_MODEL, map, pose).unwrap().cost;
    let own = cost(&ground(0.1, hills), [-0.3, 0.5, 0.2]);
    assert!(own > 1.1, "{own}");
    assert!((cost(&ground(0.1, |x, y| hills(x, -y)), [-0.3, -0.5, -0.2]) - own).abs() < 0.01);
    assert!((cost(&ground(0.02, hills), [-0.3, 0.5, 0.2]) / own - 1.0).abs() < 0.05);
}

#[test]
fn unknown_ground_stays_unknown_and_a_wall_is_impassable() {
    let heights = ground(0.1, |x, _| if x < -2.0 { f64::NAN } else { f64::from(x > 2.0) });
    assert_eq!(predict(&ROVERS_MODEL, &heights, [-2.1, 0.0, 0.0]), None);
    assert_eq!(predict(&ROVERS_MODEL, &heights, [50.0, 0.0, 0.0]), None);
    let (all, north) = (map(&heights, None).costs, map(&heights, Some(FRAC_PI_2)).costs);
    assert!(at(&all, [-1.75, 0.0]).is_nan() && at(&all, [2.05, 0.0]).is_infinite());
    // The robot fits beside the wall only while it faces along it.
    assert!(at(&north, [1.65, 0.0]).is_finite() && at(&all, [1.65, 0.0]).is_infinite());
    let mean: f32 =
        (0..8).map(|eighth| at(&map(&heights, Some(f64::from(eighth) * FRAC_PI_4)).costs, [0.0; 2]) / 8.0).sum();
    assert!((at(&all, [0.0; 2]) - mean).abs() < 1e-5);
}

#[test]
fn a_route_goes_round_what_the_robot_finds_hard() {
    let stones = |x: f64, y: f64| 0.07 * (9.0 * x).sin().max(0.0) * f64::from(x.abs() < 2.0 && y.abs() < 0.7);
    let (mut heights, notices) = (ground(0.1, stones), Notices::default());
    assert!(at(&map(&heights, None).costs, [0.0; 2]).is_finite());
    let robot = Robot::new(&ROVERS_MODEL, &heights, &notices).unwrap();
    let across = PlanOptions { from: [-3.2, 0.0], to: [3.2, 0.0], ..PlanOptions::default() };
    let route = plan::route(&mut heights, Some(&robot), &across, &notices).unwrap();
    assert!(route.path.iter().filter(|own| own.point[0].abs() < 1.0).all(|own| own.point[1].abs() > 0.7));
}
