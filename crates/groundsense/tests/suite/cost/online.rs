//! Learning while driving.

use std::sync::LazyLock;

use groundsense::cost::live::{Gathered, Learner, Odometry, Recorder, learned_path};
use groundsense::cost::{CostKind, Model, Preset, TrainOptions};
use groundsense::robots::{Machine, ROVER, WALKER};
use groundsense::{Pose, Result};
use groundsense_core::model::{HEADER_BYTES, Job, header};

use super::live::{pose, scene};
use super::{FIELD, ROVERS_MODEL, ground, rewritten, score_elsewhere, train};
use crate::support::Site;

/// It has only ever driven on level ground.
static NOVICE: LazyLock<Model> = LazyLock::new(|| {
    let level = groundsense::Grid { values: vec![0.0; FIELD.values.len()], ..FIELD.clone() };
    train(&WALKER.drive(&level, 3, 1), &level, TrainOptions::new(CostKind::Velocity, WALKER.footprint)).done()
});

/// Simulated runs on the field, told as odometry whose frame is turned and shifted against the map's.
fn drive(machine: Machine, runs: usize, model: &Model) -> Vec<Gathered> {
    let (mut scene, mut recorder, odom) = (scene(), Recorder::new(model).unwrap(), pose(0.0, [5.0, -3.0, 1.0], 2.0));
    scene.transform("map", "odom", odom, true);
    scene.map("map", 0.0, FIELD.clone());
    let step = |row: &str| {
        let row: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        let attitude = Pose::attitude_of([row[5], row[6], row[7]]);
        let pose = odom.inverse().carry(&Pose { time: row[1], position: [row[2], row[3], row[4]], attitude });
        recorder.command([row[8] as f32, 0.0, 0.0]);
        recorder.odometry(&Odometry { frame: "odom".into(), child: "base_link".into(), pose }, &mut scene).unwrap()
    };
    machine.drive(&FIELD, runs, 1).lines().skip(1).map(step).collect()
}

fn learner(site: &Site, runs: usize) -> Learner {
    let mut learner = Learner::open(NOVICE.clone(), site.path("learned.model")).unwrap();
    drive(WALKER, runs, &NOVICE).into_iter().for_each(|gathered| learner.add(gathered));
    learner
}

#[test]
fn live_samples_are_those_of_the_same_trail_in_a_file() {
    let costs: Vec<f32> = drive(ROVER, 60, &ROVERS_MODEL).iter().flat_map(Gathered::costs).copied().collect();
    let (mean, summary) = (costs.iter().sum::<f32>() / costs.len() as f32, ROVERS_MODEL.summary());
    // What has not been gathered when a run ends, less than a second, is left out.
    assert!((0.9..=1.0).contains(&(costs.len() as f64 / 10.0 / summary.seconds)), "{} {summary:?}", costs.len());
    assert!((f64::from(mean) / summary.mean - 1.0).abs() < 0.05, "{mean} {summary:?}");
}

#[test]
fn a_better_model_is_adopted_once_and_survives_a_restart() {
    let site = Site::new();
    assert!(learner(&site, 10).round().is_none());
    let mut learner = learner(&site, 30);
    let outcome = learner.round().unwrap().run().unwrap();
    assert!(learner.round().is_none() && outcome.better.is_some(), "{outcome}");
    learner.adopt(outcome.better.unwrap()).unwrap();
    let [before, after] = [&*NOVICE, learner.model()].map(|model| score_elsewhere(model, WALKER).rmse);
    assert!(after < 0.7 * before && learner.model().limits() == NOVICE.limits(), "{before} {after}");
    let again = Learner::open(NOVICE.clone(), site.path("learned.model")).unwrap();
    assert!(again.model().bytes() == learner.model().bytes());
    let path = |model, name| learned_path("a/rover.model".as_ref(), model, name, None);
    assert!(path(&NOVICE, "/a") != path(&NOVICE, "/b") && path(&NOVICE, "/a") != path(&ROVERS_MODEL, "/a"));
}

#[test]
fn a_model_that_is_no_better_is_not_adopted() {
    let site = Site::new();
    let mut learner = Learner::open(ROVERS_MODEL.clone(), site.path("learned.model")).unwrap();
    drive(ROVER, 14, &ROVERS_MODEL).into_iter().for_each(|gathered| learner.add(gathered));
    let outcome = learner.round().unwrap().run().unwrap();
    assert!(outcome.better.is_none() && !site.path("learned.model").exists(), "{outcome}");
}

#[test]
fn an_unlike_robots_model_teaches_a_robot_that_has_driven_little() {
    let [alone, taught] = [None, Some(&*ROVERS_MODEL)].map(|teacher| {
        let mut learner = learner(&Site::new(), 14);
        teacher.into_iter().for_each(|model| assert!(learner.offer("/rover", model.bytes()).unwrap().is_some()));
        let outcome = learner.round().unwrap().run().unwrap();
        assert_eq!(outcome.teachers.len(), teacher.iter().len());
        score_elsewhere(&outcome.better.unwrap(), WALKER).rmse
    });
    assert!(taught < alone, "{alone} {taught}");
}

#[test]
fn offers_that_are_damaged_too_large_or_hold_wild_numbers_are_refused() {
    let (site, bytes) = (Site::new(), ROVERS_MODEL.bytes());
    let mut learner = Learner::open(NOVICE.clone(), site.path("learned.model")).unwrap();
    assert!(learner.offer("/itself", NOVICE.bytes()).unwrap().is_none());
    let mut refusal = |bytes: &[u8]| learner.offer("/other", bytes).err().unwrap().cause;
    assert!(refusal(&bytes[..1000]).contains("cut short") && refusal(&vec![0; 9 << 20]).contains("limit"));
    let chain = ROVERS_MODEL.chain();
    for part in [chain.kept_costs, chain.kept_features, chain.regression.scaler.gains] {
        let (mut body, at) =
            (bytes[HEADER_BYTES..].to_vec(), part.as_ptr().addr() - bytes.as_ptr().addr() - HEADER_BYTES);
        body[at..at + 4].copy_from_slice(&f32::NAN.to_le_bytes());
        assert!(refusal(&[&header(Job::Cost, &body), &body[..]].concat()).contains("numbers"));
    }
}

#[test]
fn a_robot_that_is_held_or_has_no_commands_learns_next_to_nothing() {
    let samples = |speed: f64, command: Option<f32>| -> Result<usize> {
        let (mut scene, mut recorder) = (scene(), Recorder::new(&ROVERS_MODEL)?);
        scene.map("odom", 0.0, ground(0.1, |_, _| 0.0));
        let step = |tenth: i32| {
            let time = f64::from(tenth) / 10.0;
            command.into_iter().for_each(|speed| recorder.command([speed, 0.0, 0.0]));
            let (frame, child, pose) = ("odom".into(), "base_link".into(), pose(time, [speed * time, 0.0, 0.0], 0.0));
            Ok(recorder.odometry(&Odometry { frame, child, pose }, &mut scene)?.costs().len())
        };
        (0..=200).map(step).sum()
    };
    assert!((180..=191).contains(&samples(0.1, Some(0.1)).unwrap()));
    assert!(samples(0.0, Some(0.5)).unwrap() <= 21);
    assert!(samples(0.1, None).unwrap_err().cause.contains("no commanded speed"));
}

#[test]
fn the_papers_recipe_learns_and_takes_only_its_own_kind_of_teacher() {
    let paper = |machine: Machine| {
        let options = TrainOptions::new(CostKind::Velocity, machine.footprint);
        train(&machine.drive(&FIELD, 3, 5), &FIELD, TrainOptions { preset: Preset::Paper, epochs: Some(1), ..options })
            .done()
    };
    let (site, own) = (Site::new(), paper(WALKER));
    let mut learner = Learner::open(own.clone(), site.path("learned.model")).unwrap();
    drive(WALKER, 14, &own).into_iter().for_each(|gathered| learner.add(gathered));
    assert!(
        learner.offer("/default", ROVERS_MODEL.bytes()).is_err()
            && learner.offer("/paper", paper(ROVER).bytes()).is_ok()
    );
    assert!(learner.round().unwrap().run().unwrap().rmse.iter().all(|rmse| (0.1..2.0).contains(rmse)));
}

#[test]
fn vibration_needs_an_imu_and_slope_needs_odometry_that_tilts() {
    let trail =
        rewritten(&ROVER.drive(&FIELD, 3, 1), ",ax,ay,az", |row| row.extend([0.0, 0.0, 9.8 + (40.0 * row[1]).sin()]));
    let costs = |kind: CostKind, shaking: Option<f64>| -> Result<Vec<f32>> {
        let model = train(&trail, &FIELD, TrainOptions::new(kind, ROVER.footprint)).done();
        let (mut scene, mut recorder, mut costs) = (scene(), Recorder::new(&model)?, Vec::new());
        scene.map("odom", 0.0, ground(0.1, |_, _| 0.0));
        for time in (0..300).map(|step| f64::from(step) / 100.0) {
            shaking
                .into_iter()
                .for_each(|size| recorder.acceleration(time, [0.0, 0.0, 9.8 + size * (40.0 * time).sin()]));
            let (frame, child, pose) = ("odom".into(), "base_link".into(), pose(time, [time / 2.0, 0.0, 0.0], 0.0));
            costs.extend(recorder.odometry(&Odometry { frame, child, pose }, &mut scene)?.costs());
        }
        Ok(costs)
    };
    let [gentle, rough] = [1.0, 2.0].map(|size| costs(CostKind::Vibration, Some(size)).unwrap()[0] - 1.0);
    assert!((rough / gentle - 2.0).abs() < 0.05, "{gentle} {rough}");
    assert!(costs(CostKind::Vibration, None).unwrap_err().cause.contains("no IMU"));
    assert!(costs(CostKind::Slope, None).unwrap_err().cause.contains("no roll or pitch"));
}
