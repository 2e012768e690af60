use groundsense::cost::{self, CostKind, TrainOptions};
use groundsense::robots::ROVER;

use super::{FIELD, ground, predict, rewritten, site, train};

fn of_kind(kind: &str) -> TrainOptions<'static> {
    TrainOptions::new(kind.parse::<CostKind>().unwrap(), ROVER.footprint)
}

#[test]
fn a_trail_that_misses_its_map_or_lies_in_another_frame_is_an_error() {
    let trail = ROVER.drive(&FIELD, 20, 1);
    let moved = |change: fn(&mut Vec<f64>)| train(&rewritten(&trail, "", change), &FIELD, of_kind("velocity"));
    moved(|row| row[2] += 500.0).fails_with("trail.csv: the trail misses its map: 0 of its 2020 poses");
    moved(|row| (row[2], row[3], row[7]) = (20.0 - row[3], row[2], row[7] + 1.571)).fails_with("another frame");
    moved(|row| row[4] += 40.0).done();
}

#[test]
fn each_cost_of_attitude_is_learned() {
    for kind in ["slope", "difference", "tilt"] {
        let model = train(&ROVER.drive(&FIELD, 30, 1), &FIELD, of_kind(kind)).done();
        let summary = model.summary();
        assert!(summary.rmse.unwrap() < 0.7 * summary.mean_rmse, "{kind}: {summary:?}");
    }
}

#[test]
fn what_an_imu_felt_becomes_what_the_map_predicts() {
    let map = ground(0.075, |x, y| if x > 0.0 { 0.02 * (20.0 * x).sin() * (17.0 * y).sin() } else { 0.0 });
    let mut imu = "time,ax (g),ay (g),az (g)\n".to_owned();
    let trail = rewritten(&ROVER.drive(&super::robots::field(8.0, 1), 16, 1), "", |row| {
        (row[1], row[2], row[3]) = (row[1] + 20.0 * row[0], row[2] - 4.0, row[3] - 4.0);
        row[4..7].fill(0.0);
        // A square wave, whose RMS is its height: 2 m/s² on the rough half, on one axis of three.
        let shake = if row[2] > 0.0 { 2.0 } else { 0.1 } / 9.80665;
        for step in 0..10 {
            imu += &format!("{},0,0,{}\n", row[1] + f64::from(step) / 100.0, 1.0 + shake * f64::from(step % 2 * 2 - 1));
        }
    });
    let (site, _) = site(&trail, &map);
    site.write("imu.csv", imu);
    site.write("with.csv", "file,map,with\ntrail.csv,map.tif,imu.csv\n");
    site.write("without.csv", "file,map\ntrail.csv,map.tif\n");
    let train = |manifest| site.run(manifest, |data, notices| cost::train(data, &of_kind("vibration"), notices));
    let model = train("with.csv").done();
    let [smooth, rough] = [-2.0, 2.0].map(|x| predict(&model, &map, [x, 0.0, 1.5]).unwrap().cost);
    assert!((smooth - 1.058).abs() < 0.05 && (rough - 2.155).abs() < 0.1, "{smooth} {rough}");
    train("without.csv").fails_with("the vibration cost needs ax, ay, az");
}

#[test]
fn a_column_must_be_there_and_above_zero() {
    let with_power = |power: f64| rewritten(&ROVER.drive(&FIELD, 3, 1), ",power", |row| row.push(power));
    let model = train(&with_power(240.0), &FIELD, of_kind("column:power")).done();
    assert!((predict(&model, &FIELD, [9.0, 9.0, 0.0]).unwrap().cost / 240.0 - 1.0).abs() < 0.03);
    train(&with_power(-1.0), &FIELD, of_kind("column:power")).fails_with("a cost must be above zero");
    train(&with_power(1.0), &FIELD, of_kind("column:energy")).fails_with("its other columns are: v_cmd, power");
}

#[test]
fn one_run_is_enough_and_one_second_is_not() {
    let trail = ROVER.drive(&FIELD, 1, 1);
    assert_eq!(train(&trail, &FIELD, of_kind("velocity")).done().summary().runs, 3);
    let start = trail.lines().take(9).collect::<Vec<_>>().join("\n");
    train(&start, &FIELD, of_kind("velocity")).fails_with("no trail gives a sample");
}

#[test]
fn a_pause_of_years_and_a_pose_far_away_change_no_blocks() {
    // Two runs are too few to hold out, so their 18 s are cut into three blocks.
    let trail = rewritten(&ROVER.drive(&FIELD, 2, 1), "", |row| {
        row[1] += if row[1] > 5.0 { 1e8 } else { 0.0 };
        row[2] += if row[1] == 0.0 { 1e30 } else { 0.0 };
    });
    assert_eq!(train(&trail, &FIELD, of_kind("velocity")).done().summary().runs, 3);
}

#[test]
fn a_footprint_of_too_many_cells_is_refused_before_training() {
    let options = TrainOptions::new(CostKind::Velocity, groundsense::Footprint { length: 45.0, width: 30.0 });
    train(&ROVER.drive(&FIELD, 1, 1), &FIELD, options).fails_with("map.tif: the map's cells are 0.075 m, over 500");
}
