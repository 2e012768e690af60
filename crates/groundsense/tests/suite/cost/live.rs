//! The ground around a running robot.

use std::f64::consts::FRAC_PI_2;

use groundsense::cost::live::{Odometry, Recorder, Scene, SceneOptions, Sweep};
use groundsense::plan::LimitOptions;
use groundsense::robots::ROVER;
use groundsense::{Notices, Point, Pose};
use groundsense_navigate::agreement::height;

use super::{ROVERS_MODEL, ground};

pub fn scene() -> Scene {
    Scene::new(SceneOptions { size: 6.0, cell: 0.1, ..SceneOptions::default() }, ROVER.footprint).unwrap()
}

pub fn pose(time: f64, position: [f64; 3], yaw: f64) -> Pose {
    Pose { time, position, attitude: Pose::attitude_of([0.0, 0.0, yaw]) }
}

/// What a `lidar` at this pose sees of level ground at `z`, in a square metre about `x` and zero.
fn scan(lidar: Pose, x: f64, z: f64) -> Sweep {
    let spots = (0..1600).map(|at| [x - 0.49 + f64::from(at / 40) / 40.0, -0.49 + f64::from(at % 40) / 40.0, z]);
    let points = spots.map(|spot| Point { position: lidar.inverse().place(spot), colour: None }).collect();
    Sweep { time: lidar.time, frame: "lidar".into(), points, delays: Vec::new() }
}

#[test]
fn clouds_wait_for_tf_and_their_ground_is_kept_until_it_changes_or_time_jumps_back() {
    let (mut scene, mount) = (scene(), pose(0.0, [0.2, 0.0, 0.6], FRAC_PI_2));
    scene.transform("base_link", "lidar", mount, true);
    let mut see = |time: f64, robot_x: f64, x: f64, z: f64| {
        let (robot, before) = (pose(time, [robot_x, 0.0, 0.0], 0.3), scene.version());
        // The cloud from before a jump back is never placed, and that is an error of its own.
        let _ = scene.cloud(scan(robot.carry(&mount), x, z));
        assert_eq!(scene.version(), before);
        scene.transform("odom", "base_link", robot, false);
        let map = scene.view().unwrap().heights;
        [-2.0, 2.0].map(|x| height(&map, [x, 0.0]).map(|z| (z * 100.0).round()))
    };
    assert_eq!(see(100.0, 0.0, 2.0, 0.5), [None, Some(50.0)]);
    assert_eq!(see(105.0, 0.33, -2.0, -0.1), [Some(-10.0), Some(50.0)]);
    assert_eq!(see(110.0, 0.5, 2.0, 0.0), [Some(-10.0), Some(0.0)]);
    assert_eq!(see(3.0, 0.0, 2.0, 0.2), [None, Some(20.0)]);
}

#[test]
fn a_cloud_that_tf_never_places_is_refused_with_the_cause() {
    let mut scene = scene();
    let errors: Vec<_> =
        (0..3).filter_map(|time| scene.cloud(scan(pose(time.into(), [0.0; 3], 0.0), 2.0, 0.0)).err()).collect();
    assert!(errors[0].cause.contains("--base-frame") && scene.view().is_err(), "{errors:?}");
}

#[test]
fn a_path_starts_at_the_robot_and_rounds_a_wall() {
    let mut scene = scene();
    scene.transform("map", "odom", pose(9.0, [-2.0, 0.0, 0.0], FRAC_PI_2), false);
    scene.transform("odom", "base_link", pose(10.0, [-1.0, 0.0, 0.0], 0.0), false);
    let walled = ground(0.1, |x, y| if x.abs() < 0.2 && y < 1.0 { 1.0 } else { 0.0 });
    scene.map("map", 10.0, walled.clone());
    let (ends, view) = ([scene.robot().unwrap(), pose(0.0, [2.02, -1.0, 0.0], 1.0)], scene.view().unwrap());
    let path = view.path(&ROVERS_MODEL, ends, LimitOptions::default(), &Notices::default()).unwrap();
    let (first, last) = (path[0].position, path[path.len() - 1]);
    assert!((first[0] + 2.0).hypot(first[1] + 1.0) < 0.1 && path.iter().any(|own| own.position[1] > 1.2));
    assert!(last.position == [2.02, -1.0, 0.0] && (last.yaw() - 1.0).abs() < 1e-9);
    scene.map("map", 15.0, walled);
    assert!(scene.robot().unwrap_err().cause.contains("5.0 s older"));
}

#[test]
fn a_long_drive_through_clouds_takes_no_more_memory() {
    let options = SceneOptions { size: 3.0, cell: 0.1, ..SceneOptions::default() };
    let (mut scene, mut recorder) =
        (Scene::new(options, ROVER.footprint).unwrap(), Recorder::new(&ROVERS_MODEL).unwrap());
    let mount = pose(0.0, [0.0, 0.0, 0.6], 0.0);
    scene.transform("base_link", "lidar", mount, true);
    let mut drive = |tenths: std::ops::Range<u32>| {
        let mut samples = 0;
        for tenth in tenths {
            let (time, x) = (1.8e9 + f64::from(tenth) / 10.0, f64::from(tenth) / 20.0);
            let robot = pose(time, [x, 0.0, 0.0], 0.0);
            scene.transform("odom", "base_link", robot, false);
            if tenth % 5 == 0 {
                scene.cloud(scan(robot.carry(&mount), x + 1.0, 0.0)).unwrap();
            }
            recorder.command([0.5, 0.0, 0.0]);
            recorder.acceleration(time, [0.0, 0.0, 9.8]);
            let odometry = scene.odometry(Odometry { frame: "odom".into(), child: "base_link".into(), pose: robot });
            samples += recorder.odometry(&odometry, &mut scene).map_or(0, |own| own.costs().len());
        }
        samples
    };
    // Allocations are counted by thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (_, mut samples) = (drive(0..6000), 0);
        let used = allocation_counter::measure(|| samples = drive(6000..12_000));
        assert!(used.bytes_current < 10_000 && samples > 5000, "{used:?} {samples}");
    });
}
