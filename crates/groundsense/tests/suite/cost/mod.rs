//! The cost jobs, with simulated robots on simulated ground.

mod inputs;
mod live;
mod maps;
mod online;
mod properties;
mod transfer;

use std::sync::LazyLock;

use groundsense::cost::{self, CostKind, Maps, Model, Prediction, TrainOptions};
use groundsense::robots::{self, Machine, ROVER};
use groundsense::{Georeference, Grid, Notices};
use groundsense_formats::raster;

use crate::support::{Outcome, Site};

static FIELD: LazyLock<Grid> = LazyLock::new(|| robots::field(20.0, 1));
static ROVERS_MODEL: LazyLock<Model> = LazyLock::new(|| {
    train(&ROVER.drive(&FIELD, 60, 1), &FIELD, TrainOptions::new(CostKind::Velocity, ROVER.footprint)).done()
});

/// A folder with `trail.csv` and `map.tif`, and the option that names the map.
fn site(trail: &str, map: &Grid) -> (Site, Maps) {
    let site = Site::new();
    site.write("trail.csv", trail);
    raster::write(&site.path("map.tif"), map).unwrap();
    let maps = Maps { shared: Some(site.path("map.tif")), ..Maps::default() };
    (site, maps)
}

fn train(trail: &str, map: &Grid, options: TrainOptions<'_>) -> Outcome<Model> {
    let (site, maps) = site(trail, map);
    site.run("trail.csv", |data, notices| cost::train(data, &TrainOptions { maps, ..options }, notices))
}

fn score(model: &Model, trail: &str, map: &Grid) -> Outcome<cost::Evaluation> {
    let (site, maps) = site(trail, map);
    site.run("trail.csv", |data, notices| cost::evaluate_model(model, data, &maps, notices))
}

/// On ground that no model here was trained on.
fn score_elsewhere(model: &Model, machine: Machine) -> cost::Evaluation {
    let other = robots::field(12.0, 2);
    score(model, &machine.drive(&other, 40, 9), &other).done()
}

/// Eight metres square, about the origin.
fn ground(cell: f64, height: impl Fn(f64, f64) -> f64) -> Grid {
    let side = (8.0 / cell).round() as usize;
    let place = Georeference { rows: side, cols: side, cell, west: -4.0, north: 4.0, epsg: None };
    let values = (0..place.cells()).map(|at| place.centre(at / side, at % side)).map(|[x, y]| height(x, y) as f32);
    Grid { place, values: values.collect(), colours: None }
}

fn predict(model: &Model, map: &Grid, pose: [f64; 3]) -> Option<Prediction> {
    cost::predict(model, map, &[pose], &Notices::default()).unwrap()[0]
}

/// A simulated trail with its rows changed, and perhaps `more` columns. A row has run, t, x, y, z, roll, pitch, yaw
/// and v_cmd.
fn rewritten(trail: &str, more: &str, mut change: impl FnMut(&mut Vec<f64>)) -> String {
    let (header, rows) = trail.split_once('\n').unwrap();
    let rows = rows.lines().map(|row| {
        let mut values = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        change(&mut values);
        values.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n"
    });
    rows.fold(format!("{header}{more}\n"), |text, row| text + &row)
}

#[test]
fn a_model_predicts_ground_that_it_never_saw() {
    let scores = score_elsewhere(&ROVERS_MODEL, ROVER);
    assert!(scores.rmse < 0.6 * scores.mean_rmse && (0.88..1.0).contains(&scores.covered), "{scores:?}");
}

#[test]
fn flat_ground_costs_about_one_and_a_slope_costs_more_uphill() {
    let (flat, ramp) = (ground(0.1, |_, _| 300.0), ground(0.1, |x, _| 0.2 * x));
    let cost = |map, yaw| predict(&ROVERS_MODEL, map, [0.0, 0.0, yaw]).unwrap().cost;
    assert!((cost(&flat, 1.0) - 1.0).abs() < 0.15, "{}", cost(&flat, 1.0));
    assert!(cost(&ramp, 0.0) > cost(&ramp, std::f64::consts::PI) + 0.25);
}

#[test]
fn a_robot_that_has_met_no_obstacle_expects_to_be_slowed_by_one() {
    let gentle = Grid { values: FIELD.values.iter().map(|height| 0.1 * height).collect(), ..FIELD.clone() };
    let model =
        train(&ROVER.drive(&gentle, 3, 1), &gentle, TrainOptions::new(CostKind::Velocity, ROVER.footprint)).done();
    let cost = |kerb: f64| predict(&model, &ground(0.05, |x, _| kerb * f64::from(x > 0.3)), [0.0; 3]).unwrap().cost;
    assert!(cost(0.0) < 1.2 && cost(0.2) > 3.0, "{} {}", cost(0.0), cost(0.2));
}

#[test]
fn uncertainty_rises_on_ground_unlike_the_training_ground() {
    let uncertainty = |size: f64| {
        let bumps = ground(0.075, |x, y| size * (9.0 * x).sin() * (9.0 * y).sin());
        predict(&ROVERS_MODEL, &bumps, [0.1, 0.2, 0.0]).unwrap().uncertainty
    };
    assert!(uncertainty(0.0) < 0.5 && uncertainty(0.3) > 3.0, "{} {}", uncertainty(0.0), uncertainty(0.3));
}

#[test]
fn a_model_is_the_same_on_any_number_of_threads_and_survives_saving() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let options = TrainOptions::new(CostKind::Velocity, ROVER.footprint);
    let (again, site) = (pool.install(|| train(&ROVER.drive(&FIELD, 60, 1), &FIELD, options).done()), Site::new());
    again.save(site.path("rover.model")).unwrap();
    assert!(Model::load(site.path("rover.model")).unwrap().bytes() == ROVERS_MODEL.bytes());
    assert!(Model::from_bytes(&again.bytes()[..again.bytes().len() - 4]).is_err());
}

#[test]
fn runs_that_were_trained_on_are_not_scored() {
    score(&ROVERS_MODEL, &ROVER.drive(&FIELD, 3, 1), &FIELD).fails_with("was trained on this and every other run");
    let scores = score(&ROVERS_MODEL, &ROVER.drive(&FIELD, 62, 1), &FIELD).noting("were left out: 60");
    assert!((scores.seconds - 18.2).abs() < 0.01);
}
