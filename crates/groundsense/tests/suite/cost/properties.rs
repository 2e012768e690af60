//! What holds for any map.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use groundsense::cost::{self, CostKind, MapOptions, Model, Preset, TrainOptions};
use groundsense::robots::{self, ROVER};
use groundsense::{Georeference, Grid, Notices};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FIELD, ROVERS_MODEL, ground, predict, train};

static PAPERS_MODEL: LazyLock<Model> = LazyLock::new(|| {
    let options = TrainOptions::new(CostKind::Slope, ROVER.footprint);
    train(&ROVER.drive(&FIELD, 3, 1), &FIELD, TrainOptions { preset: Preset::Paper, epochs: Some(1), ..options }).done()
});

/// Simulated ground of 53 by 40 cells, with a wall, and holes small and large. Its heights are whole 1024ths of a
/// metre, so that raising it rounds nothing.
fn maps() -> impl Strategy<Value = Grid> {
    (any::<u64>(), prop::collection::vec((0..2000_usize, 1..4_usize), 0..3), 0..2000_usize).prop_map(
        |(seed, holes, wall)| {
            let field = robots::field(4.0, seed);
            let place = Georeference { rows: 40, ..field.place };
            let mut values =
                Vec::from_iter(field.values[..place.cells()].iter().map(|own| (own * 512.0).round() / 1024.0));
            values[wall..wall + 2].fill(1.0);
            holes.into_iter().for_each(|(at, len)| values[at..at + len].fill(f32::NAN));
            Grid { place, values, colours: None }
        },
    )
}

/// A quarter turn to the left.
fn turned(map: &Grid) -> Grid {
    let Georeference { rows, cols, .. } = map.place;
    let values = (0..rows * cols).map(|at| map.values[at % rows * cols + cols - 1 - at / rows]).collect();
    Grid { place: Georeference { rows: cols, cols: rows, ..map.place }, values, colours: None }
}

fn costs(model: &Model, heights: &Grid, yaw: Option<f64>) -> Grid {
    let options = MapOptions { yaw, ..MapOptions::default() };
    cost::map(model, &mut heights.clone(), &options, &Notices::default()).unwrap().costs
}

/// The first cell at which they differ in kind, or by more than `share`.
fn difference(one: &Grid, other: &Grid, share: f32) -> Option<(usize, (f32, f32))> {
    let agree = |(a, b): (f32, f32)| a == b || (a.is_nan() && b.is_nan()) || (a / b - 1.0).abs() <= share;
    one.values.iter().copied().zip(other.values.iter().copied()).enumerate().find(|own| !agree(own.1))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn quarter_turns_of_the_map_turn_its_costs(mut map in maps(), yaw in prop::option::of(-PI..PI)) {
        let mut expected = costs(&ROVERS_MODEL, &map, yaw);
        prop_assert!(expected.values.iter().filter(|cost| cost.is_finite()).count() > 50);
        for turns in [1.0, 2.0, 3.0] {
            (map, expected) = (turned(&map), turned(&expected));
            let found = costs(&ROVERS_MODEL, &map, yaw.map(|yaw| yaw + turns * FRAC_PI_2));
            prop_assert_eq!(difference(&found, &expected, 1e-4), None);
        }
    }

    #[test]
    fn a_pose_costs_what_its_cell_does(mut map in maps(), quarters in 0..4) {
        let yaw = f64::from(quarters) * FRAC_PI_2;
        let options = MapOptions { yaw: Some(yaw), ..MapOptions::default() };
        let costs = cost::map(&ROVERS_MODEL, &mut map, &options, &Notices::default()).unwrap().costs;
        let cells = Vec::from_iter((0..costs.values.len()).filter(|&at| costs.values[at].is_finite()));
        let poses = Vec::from_iter(cells.iter().map(|at| map.place.centre(at / 53, at % 53)).map(|[x, y]| [x, y, yaw]));
        for (at, own) in cells.into_iter().zip(cost::predict(&ROVERS_MODEL, &map, &poses, &Notices::default()).unwrap()) {
            prop_assert!((own.unwrap().cost / costs.values[at] - 1.0).abs() < 1e-3, "{at}: {own:?}");
        }
    }

    #[test]
    fn any_turn_of_the_ground_nearly_turns_its_costs(angle in -PI..PI, [x, y, yaw] in [-2.0..2.0, -2.0..2.0, -PI..PI]) {
        let hills = |x: f64, y: f64| 0.1 * (1.3 * x).sin() + 0.08 * (0.9 * y + 0.4 * x).cos() + 0.01 * (5.0 * y).sin();
        let (sine, cosine) = angle.sin_cos();
        let turned = ground(0.075, |x, y| hills(x * cosine + y * sine, y * cosine - x * sine));
        let pose = [x * cosine - y * sine, x * sine + y * cosine, yaw + angle];
        let [own, other] = [(&ground(0.075, hills), [x, y, yaw]), (&turned, pose)]
            .map(|(map, pose)| predict(&ROVERS_MODEL, map, pose).unwrap().cost);
        prop_assert!((other / own - 1.0).abs() < 0.02, "{own} {other}");
    }

    #[test]
    fn shifting_or_raising_the_map_changes_no_cost(map in maps(), [west, north] in [-1e7..1e7, -1e7..1e7], up in -400..4000_i16) {
        let values = map.values.iter().map(|height| height + f32::from(up)).collect();
        let moved = Grid { place: Georeference { west, north, ..map.place }, values, colours: None };
        // Only the heights that holes are given, and their costs, are rounded.
        let share = if map.values.iter().any(|height| height.is_nan()) { 0.02 } else { 1e-5 };
        for model in [&*ROVERS_MODEL, &*PAPERS_MODEL] {
            prop_assert_eq!(difference(&costs(model, &moved, Some(0.4)), &costs(model, &map, Some(0.4)), share), None);
        }
    }

    #[test]
    fn costs_are_finite_for_any_finite_heights_and_a_wild_one_spoils_no_others(
        map in maps(),
        wild in prop::collection::vec((0..40_usize, 0..3_usize, -1.0..1.0_f32, 0..=38), 1..30),
    ) {
        let mut spoilt = map.clone();
        wild.iter().for_each(|&(row, col, size, decades)| spoilt.values[row * 53 + col] = 3.4 * size * 10_f32.powi(decades));
        let poses = Vec::from_iter(wild.iter().map(|own| map.place.centre(own.0, own.1 + 4)).map(|[x, y]| [x, y, 1.0]));
        for model in [&*ROVERS_MODEL, &*PAPERS_MODEL] {
            for own in cost::predict(model, &spoilt, &poses, &Notices::default()).unwrap().into_iter().flatten() {
                prop_assert!(own.cost > 0.0 && own.cost.is_finite() && own.uncertainty.is_finite(), "{own:?}");
            }
        }
        let [clean, spoilt] = [map, spoilt].map(|map| {
            let mut costs = costs(&ROVERS_MODEL, &map, Some(0.0));
            costs.values.chunks_mut(53).for_each(|row| row[..25].fill(0.0));
            costs
        });
        prop_assert_eq!(difference(&clean, &spoilt, 0.0), None);
    }
}
