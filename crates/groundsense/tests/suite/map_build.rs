//! Maps from simulated clouds and scans, against the ground that they were drawn from.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::fs;
use std::path::Path;

use groundsense::map::{self, BuildOptions, Built, Clouds};
use groundsense::{Footprint, Grid, Notice, Notices, Point, Result};
use groundsense_navigate::elevation::{Band, Removed};
use rand::RngExt;
use rand_distr::StandardNormal;

fn random() -> impl RngExt {
    <rand_pcg::Pcg64 as rand::SeedableRng>::seed_from_u64(4)
}

fn write(path: &Path, points: &[[f64; 3]]) {
    let header = format!("FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nPOINTS {}\nDATA binary\n", points.len());
    let body = points.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    fs::write(path, header.bytes().chain(body).collect::<Vec<_>>()).unwrap();
}

fn build(path: &Path, options: &BuildOptions) -> Result<(Built, Vec<Notice>)> {
    let notices = Notices::default();
    Ok((map::build(&Clouds::open(&[path], &notices)?, options, &notices)?, notices.take()))
}

fn of_points(points: &[[f64; 3]]) -> Result<(Built, Vec<Notice>)> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("cloud.pcd"), points);
    build(folder.path(), &BuildOptions::default())
}

fn height(grid: &Grid, at: [f64; 2]) -> f64 {
    grid.place.cell_at(at).map_or(f64::NAN, |(row, col)| grid.values[row * grid.place.cols + col].into())
}

/// A slope 10 m by 16 with a rock, a wall, a hole, and a bridge whose shadow hides some of the ground.
fn yard() -> Vec<[f64; 3]> {
    let (mut random, mut points) = (random(), Vec::new());
    for _ in 0..300_000 {
        let (x, y) = (random.random_range(0.0..10.0), random.random_range(0.0..16.0));
        let ground = 0.1 * x + 0.01 * random.sample::<f64, _>(StandardNormal);
        let within = |west: f64, south: f64| (west..west + 1.0).contains(&x) && (south..south + 1.0).contains(&y);
        if !within(2.0, 5.0) && !within(6.5, 5.0) {
            points.push([x, y, ground + if within(2.0, 2.0) { 0.4 } else { 0.0 }]);
        }
        points.extend((6.0..8.0).contains(&x).then_some([x, y, 3.5]));
        points.extend((x < 0.5).then(|| [4.0, y, random.random_range(0.4..2.9)]));
    }
    points.extend((0..600).map(|_| [0.0..10.0, 0.0..16.0, -20.0..20.0].map(|range| random.random_range(range))));
    points
}

#[test]
fn strays_and_overhangs_go_and_walls_and_rocks_stay() {
    let [east, north] = [500_000.0, 5_400_000.0];
    let mut points: Vec<_> = yard().iter().map(|[x, y, z]| [x + east, y + north, *z]).collect();
    points.extend([[east + 900.0, north, 0.0], [1e30, 0.0, 0.0]].into_iter().chain([[0.0; 3]; 5000]));
    let (Built { grid, .. }, notices) = of_points(&points).unwrap();
    assert!(grid.place.cell == 0.075 && grid.place.cols < 137 && notices[0].to_string().contains("5002"));
    let at = |x: f64, y: f64| height(&grid, [x + east, y + north]);
    assert!((at(2.5, 2.5) - 0.65).abs() < 0.02 && at(4.0, 8.0) > 2.7 && at(2.5, 5.5).is_nan() && at(7.0, 5.5).is_nan());
    for (x, y) in (1..200).flat_map(|x| (1..320).map(move |y| (f64::from(x) / 20.0, f64::from(y) / 20.0))) {
        let is_obstacle = (x - 4.0).abs() < 0.1 || (x - 2.5).abs().max((y - 2.5).abs()) < 0.6;
        assert!(is_obstacle || at(x, y).is_nan() || (at(x, y) - 0.1 * x).abs() < 0.1, "{} at {x}, {y}", at(x, y));
    }
    assert!(grid.values.iter().filter(|own| own.is_nan()).count() < grid.values.len() / 25);
}

#[test]
fn bands_and_threads_do_not_change_the_map() {
    let points = yard();
    let whole = of_points(&points).unwrap().0.grid;
    let points: Vec<_> = points.into_iter().map(|position| Point { position, colour: Some([9, 80, 200]) }).collect();
    let mut grid = Grid { place: whole.place, values: Vec::new(), colours: Some(Vec::new()) };
    rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
        for mut band in Band::split(whole.place, 1.5, 1) {
            band.add(&points);
            band.finish(&mut grid, &mut Removed::default());
        }
    });
    assert!(grid.values.iter().map(|own| own.to_bits()).eq(whole.values.iter().map(|own| own.to_bits())));
    assert!(grid.values.iter().zip(grid.colours.unwrap()).all(|(own, colour)| own.is_nan() || colour == [9, 80, 200]));
}

#[test]
fn a_sparse_cloud_gets_coarser_cells_and_degrees_are_refused() {
    let mut random = random();
    let points: Vec<_> =
        (0..20_000).map(|_| [0.0..200.0, 0.0..200.0, 0.0..0.3].map(|own| random.random_range(own))).collect();
    let (Built { summary, .. }, notices) = of_points(&points).unwrap();
    assert!(summary.cell_m == 3.0 && summary.known_cells > 4300 && notices[0].to_string().contains("--cell"));
    let degrees: Vec<_> = points.iter().map(|[x, y, z]| [14.4 + x / 1e5, 50.1 + y / 1e5, *z]).collect();
    assert!(of_points(&degrees).unwrap_err().cause.contains("degrees"));
}

const KERB: f64 = 8.0;

/// A little over one lap of 6 m radius on flat ground, beside a 20 cm kerb. The lidar is 0.6 m up and tilted down by
/// 0.3 rad, and the trail's height drifts by 20 cm in a lap.
fn drive_a_loop(folder: &Path) {
    let (mut random, mut trail) = (random(), String::from("t,x,y,z,roll,pitch,yaw\n"));
    for step in 0..=1100 {
        let turned = f64::from(step) / 1000.0 * TAU;
        let (x, y, z) = (6.0 * turned.cos(), 6.0 * turned.sin(), 0.15 + 0.2 * turned / TAU);
        trail += &format!("{},{x},{y},{z},0,0,{}\n", f64::from(step) / 10.0, (turned + FRAC_PI_2) % TAU);
    }
    fs::write(folder.join("trail.csv"), trail).unwrap();
    fs::create_dir(folder.join("scans")).unwrap();
    for time in (0..=220).map(|scan| f64::from(scan) / 2.0 + 0.03) {
        let (sine, cosine) = (time / 100.0 * TAU).sin_cos();
        let (sensor_x, mut points) = (6.0 * cosine - 0.2 * sine, vec![[0.0; 3], [-0.3, 0.1, -0.3], [-0.3, 0.11, -0.3]]);
        for (ring, beam) in (0..32).flat_map(|ring| (0..360).map(move |beam| (f64::from(ring), f64::from(beam)))) {
            let (up, round) = ((ring - 16.0_f64).to_radians(), beam.to_radians());
            let ray = [up.cos() * round.cos(), up.cos() * round.sin(), up.sin()];
            let (forward, rise) =
                (ray[0] * 0.3_f64.cos() + ray[2] * 0.3_f64.sin(), ray[2] * 0.3_f64.cos() - ray[0] * 0.3_f64.sin());
            let east = -forward * sine - ray[1] * cosine;
            let to_kerb = if east > 0.0 { (KERB - sensor_x) / east } else { f64::INFINITY };
            let range = (-0.6 / rise).min(to_kerb.max(-0.4 / rise)) + 0.01 * random.sample::<f64, _>(StandardNormal);
            points.extend((rise < 0.0 && range < 10.0).then(|| ray.map(|own| own * range)));
        }
        write(&folder.join(format!("scans/{time:.2}.pcd")), &points);
    }
}

/// The largest step between neighbouring cells away from the kerb.
fn largest_step(grid: &Grid) -> f32 {
    let cols = grid.place.cols;
    let is_plain = |&at: &usize| at % cols + 1 < cols && (grid.place.centre(0, at % cols)[0] - KERB).abs() > 0.2;
    let steps = |at: usize| [1, cols].map(|next| (grid.values[at] - grid.values[at + next]).abs());
    (0..grid.values.len() - cols).filter(is_plain).flat_map(steps).fold(0.0, f32::max)
}

#[test]
fn drift_makes_no_wall_and_a_kerb_survives() {
    let folder = tempfile::tempdir().unwrap();
    drive_a_loop(folder.path());
    let (scans, trail) = (folder.path().join("scans"), Some(folder.path().join("trail.csv")));
    let (mount, footprint) = (Some([0.2, 0.0, 0.45, 0.0, 0.3, 0.0]), Some(Footprint { length: 0.8, width: 0.5 }));
    let options = BuildOptions { trail, mount, footprint, ..BuildOptions::default() };
    let uncorrected = build(&scans, &BuildOptions { keep_drift: true, ..options.clone() }).unwrap().0;
    assert!(largest_step(&uncorrected.grid) > 0.15);
    // The second mount's pitch is a degree off.
    for pitch in [0.3, 0.317] {
        let options = BuildOptions { mount: Some([0.2, 0.0, 0.45, 0.0, pitch, 0.0]), ..options.clone() };
        let (Built { grid, summary }, notices) = build(&scans, &options).unwrap();
        let kerb = height(&grid, [KERB + 0.15, 1.0]) - height(&grid, [KERB - 0.15, 1.0]);
        assert!(largest_step(&grid) < 0.04 && (kerb - 0.2).abs() < 0.02 && summary.robot_points >= 3 * 220);
        assert!((summary.drift_m.unwrap() - 0.22).abs() < 0.03 && notices[0].to_string().contains("1 of 221"));
        let start = height(&grid, [6.0, 0.0]);
        assert!((0..600).all(|at| {
            let (sine, cosine) = (f64::from(at) / 600.0 * TAU).sin_cos();
            (height(&grid, [6.1 * cosine, 6.1 * sine]) - start).abs() < 0.03
        }));
    }
}

#[test]
fn scans_are_placed_by_a_manifest_or_in_order_and_inputs_are_safe() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let patch: Vec<_> =
        (0..1600).map(|at| [1.0 + f64::from(at / 40) / 40.0, f64::from(at % 40) / 40.0, -0.5]).collect();
    ["2.pcd", "10.pcd"].iter().for_each(|name| write(&path(name), &patch));
    fs::write(path("trail.asc"), "t,x,y,z,roll,pitch,yaw\n0,0,0,1,0,0,0\n1,0,1.5,1,0,0,0\n").unwrap();
    fs::write(path("scans.csv"), "file;time (ms)\n10.pcd;1000\n2.pcd;0\nlost.pcd;500\n").unwrap();
    let options = BuildOptions { trail: Some(path("trail.asc")), ..BuildOptions::default() };
    for (input, is_damaged) in [(folder.path(), false), (&path("scans.csv"), true)] {
        let (Built { grid, .. }, notices) = build(input, &options).unwrap();
        assert!([[1.5, 0.5], [1.5, 2.0], [0.0, 0.7]].iter().all(|&at| (height(&grid, at) - 0.5).abs() < 1e-3));
        assert!(height(&grid, [1.5, 1.25]).is_nan());
        assert_eq!(notices.iter().any(|own| matches!(own, Notice::Damage(_))), is_damaged);
    }
    assert!(build(&path("2.pcd"), &options).unwrap_err().cause.contains("2 poses for 1 scans"));
    let clouds = Clouds::open(&[path("2.pcd")], &Notices::default()).unwrap();
    assert!(
        ["2.pcd", "trail.asc"].iter().all(|name| clouds.check_output(&path(name), options.trail.as_deref()).is_err())
    );
}

#[test]
fn a_stray_pose_widens_no_map_and_what_is_too_long_or_too_fine_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let patch = |x: f64| (0..1600).map(move |at| [x + f64::from(at / 40) / 40.0, f64::from(at % 40) / 40.0, -0.5]);
    fs::create_dir(path("scans")).unwrap();
    ["scans/0.0.pcd", "scans/1.0.pcd"].iter().for_each(|name| write(&path(name), &Vec::from_iter(patch(1.0))));
    fs::write(path("trail.csv"), "t,x,y,z,roll,pitch,yaw\n0,0,0,1,0,0,0\n0.5,9e4,0,1,0,0,0\n1,0,1,1,0,0,0\n").unwrap();
    let options = BuildOptions { trail: Some(path("trail.csv")), ..BuildOptions::default() };
    let summary = build(&path("scans"), &options).unwrap().0.summary;
    assert!(summary.cell_m == 0.075 && summary.cols < 40, "{summary:?}");

    let (cell, footprint) = (Some(0.01), Some(Footprint { length: 0.5, width: 6.0 }));
    assert!(
        build(&path("scans"), &BuildOptions { cell, footprint, ..options }).unwrap_err().cause.contains("over 500")
    );
    write(&path("long.pcd"), &Vec::from_iter(patch(0.0).chain(patch(11_000.0))));
    let error = build(&path("long.pcd"), &BuildOptions { cell, ..BuildOptions::default() }).unwrap_err();
    assert!(error.cause.contains("1048576 on a side"), "{error}");
}
