//! Steps, slopes and unknown ground whose answers are known.

use std::f64::consts::FRAC_PI_2;

use groundsense_data::{Footprint, Georeference, Grid, Pose, Tile};
use groundsense_navigate::limits::{Limits, block, fill_small_holes, mark_stood_on, measure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const ROBOT: Footprint = Footprint { length: 1.0, width: 0.6 };

/// 60 rows and 70 columns, with 0,0 at the middle of a cell.
fn map(cell: f64, mut height: impl FnMut(f64, f64) -> f64) -> Grid {
    let place = Georeference { rows: 60, cols: 70, cell, west: -35.5 * cell, north: 30.5 * cell, epsg: None };
    let values = (0..place.cells()).map(|at| place.centre(at / 70, at % 70)).map(|[x, y]| height(x, y) as f32);
    Grid { place, values: values.collect(), colours: None }
}

#[test]
fn a_ramp_has_its_slope_and_no_step_at_any_cell_size() {
    for cell in [0.03, 0.1, 0.5, 0.6, 1.0, 10.0] {
        for yaw in [0.0, 0.5, FRAC_PI_2, -2.4] {
            let under = measure(&map(cell, |x, y| 0.6 * x - 0.8 * y), ROBOT, [0.0; 2], yaw).unwrap();
            assert!((under.slope - 45.0).abs() < 0.01 && under.step < 1e-4, "{cell} {under:?}");
            let foot = measure(&map(cell, |x, _| x.max(0.0)), ROBOT, [0.0; 2], yaw).unwrap();
            assert!(foot.step < 1e-4, "{cell} {foot:?}");
        }
    }
}

#[test]
fn a_kerb_has_its_height_though_blurred_or_on_a_hill() {
    for (cell, blur, hill) in
        [(0.05, 1e-9, 0.0), (0.05, 0.15, 0.0), (0.05, 1e-9, 0.2), (0.2, 1e-9, 0.0), (1.0, 1e-9, 0.0)]
    {
        let ground = map(cell, |x, _| hill * x + 0.2 * ((x - 1e-3) / blur).clamp(0.0, 1.0));
        let under = measure(&ground, ROBOT, [0.0; 2], 0.3).unwrap();
        assert!((under.step - 0.2).abs() < 0.005, "{cell} {blur} {under:?}");
    }
}

#[test]
fn the_whole_footprint_counts_and_no_more() {
    for side in [3.0, f64::NAN] {
        let corridor = map(0.05, |_, y| if y.abs() > 0.33 { side } else { 0.0 });
        assert_eq!(measure(&corridor, ROBOT, [0.0; 2], 0.0), Some(Limits { step: 0.0, slope: 0.0 }));
        assert!(measure(&corridor, ROBOT, [0.0, 0.05], 0.0).is_none_or(|under| under.step == 3.0));
        assert!(measure(&corridor, ROBOT, [0.0; 2], FRAC_PI_2).is_none_or(|under| under.step == 3.0));
    }
    let ledge = map(0.1, |x, y| if x > 0.25 && y > 0.25 { f64::NAN } else { 0.0 });
    assert!(measure(&ledge, ROBOT, [0.0; 2], 0.8).is_none() && measure(&ledge, ROBOT, [0.0; 2], -0.8).is_some());
}

#[test]
fn blocking_a_tile_agrees_with_measuring_each_pose() {
    let (mut random, mut seen) = (Pcg64::seed_from_u64(2), [0; 3]);
    for cell in [0.001, 0.05, 0.13, 0.5, 1.0, 5.0] {
        let ground = map(cell, |x, y| match random.random_range(0..1000) {
            0 => f64::NAN,
            1..4 => 0.5,
            _ => 0.4 * x.sin() * (0.7 * y).cos() + random.random_range(0.0..0.03),
        });
        for tile in [Tile { rows: 0..60, cols: 0..70 }, Tile { rows: 17..41, cols: 33..70 }] {
            let (yaw, limits) = (random.random_range(-3.0..3.0), Limits { step: 0.1, slope: 15.0 });
            let mut costs = vec![1.0; tile.rows.len() * tile.cols.len()];
            block(&ground, ROBOT, limits, yaw, &tile, &mut costs);
            let cells = tile.rows.flat_map(|row| tile.cols.clone().map(move |col| (row, col)));
            for ((row, col), cost) in cells.zip(costs) {
                let under = measure(&ground, ROBOT, ground.place.centre(row, col), yaw);
                let is_past = under.map(|under| under.step > limits.step || under.slope > limits.slope);
                assert_eq!((!cost.is_nan()).then_some(cost.is_infinite()), is_past, "{cell} {row} {col} {under:?}");
                seen[is_past.map_or(2, usize::from)] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 2000), "{seen:?}");
}

#[test]
fn only_small_enclosed_holes_are_filled() {
    let whole = map(0.1, |x, y| 0.3 * x + 0.1 * y);
    let mut holed = whole.clone();
    let small = [(5, 5), (9, 9), (9, 10), (10, 9), (10, 10), (20, 21), (21, 20)];
    let kept = [(0, 8), (59, 3), (7, 69), (30, 30), (30, 31), (30, 32), (40, 42), (41, 41), (42, 40)];
    small.iter().chain(&kept).for_each(|(row, col)| holed.values[row * 70 + col] = f32::NAN);
    fill_small_holes(&mut holed, ROBOT);
    for (at, (filled, truth)) in holed.values.iter().zip(&whole.values).enumerate() {
        assert!(
            if kept.contains(&(at / 70, at % 70)) { filled.is_nan() } else { (filled - truth).abs() < 1e-3 },
            "{at}"
        );
    }
}

#[test]
fn ground_that_was_stood_on_is_known() {
    let mut hill = map(0.1, |x, _| if x.abs() < 1.0 { f64::NAN } else { 0.2 * x });
    let (sin, cos) = (-0.2f64.atan() / 2.0).sin_cos();
    let pose = |x: f64| Pose { time: x, position: [x, 0.0, 0.2 * x + 0.35], attitude: [cos, 0.0, sin, 0.0] };
    mark_stood_on(&mut hill, ROBOT, &Vec::from_iter((-20..20).map(|at| pose(f64::from(at) / 10.0))));
    assert!((hill.values[30 * 70 + 38] - 0.06).abs() < 1e-4);
    assert!(measure(&hill, ROBOT, [0.0; 2], 0.0).unwrap().step < 1e-3);
    assert_eq!(measure(&hill, ROBOT, [0.0, 0.1], 0.0), None);
}
