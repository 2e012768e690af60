//! The speed limit: its table, its rules, and a simulated robot that obeys it.

use groundsense::simulate::{self, Sample, Surface};
use groundsense::terrain::{Answer, Caution, Governor, Speeds, Status, Tracker};

use crate::support::{ASPHALT, GRAVEL, MODEL, drive};

const HOP: f64 = 0.1;
const SURE_OF_ASPHALT: [f32; 3] = [1.0, 0.0, 0.0];
const SURE_OF_GRAVEL: [f32; 3] = [0.0, 0.0, 1.0];

fn speeds(table: &str) -> Result<Speeds, String> {
    let pairs = table.split(',').filter_map(|pair| pair.split_once('=')).map(|own| (own.0.into(), own.1.into()));
    Speeds::new(&["asphalt", "grass", "gravel"], &pairs.collect::<Vec<_>>()).map_err(|error| error.cause)
}

fn governor() -> Governor {
    Governor::new(speeds("asphalt=1.5,grass=1,gravel=0.5").unwrap(), Caution::USUAL)
}

/// A governor, and its time.
struct Robot(Governor, f64);

impl Robot {
    fn at_full_speed() -> Self {
        let mut robot = Self(governor(), 0.0);
        assert_eq!(robot.feel(20.0, SURE_OF_ASPHALT, Status::Ok), 1.5);
        robot
    }

    /// The limit after so many seconds of one answer.
    fn feel(&mut self, seconds: f64, probabilities: [f32; 3], status: Status) -> f64 {
        let label = (0..3).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap();
        for _ in 0..(seconds / HOP).round() as usize {
            self.1 += HOP;
            let (start, end, probabilities) = (self.1 - 1.0, self.1, &probabilities[..]);
            let (raw_label, raw_probabilities) = (label, probabilities);
            self.0.see(&Answer {
                start,
                end,
                label,
                probabilities,
                raw_label,
                raw_probabilities,
                status,
                novelty: 0.0,
            });
        }
        self.0.limit()
    }
}

#[test]
fn a_table_must_give_each_class_one_speed_above_zero() {
    let table = speeds("Gravel=15 %,ASPHALT=100%,grass=50%").unwrap();
    assert_eq!((table.are_percentages, table.lowest(), table.highest()), (true, 15.0, 100.0));
    for (table, cause) in [
        ("asphalt=1,gravel=1", "the speeds miss grass"),
        ("asphalt=1,grass=1,gravel=1,ice=1", "no class of the model"),
        ("asphalt=1,grass=1,gravel=0", "Nav2 takes 0 for none"),
        ("asphalt=1,grass=1,gravel=-1", "not a number above 0"),
        ("asphalt=1,grass=nan,gravel=1", "not a number above 0"),
        ("asphalt=1,grass=1,gravel=1,grass=2", "the second"),
        ("asphalt=1,grass=50%,gravel=1", "others are in %"),
        ("asphalt=150%,grass=50%,gravel=1%", "over 100%"),
    ] {
        assert!(speeds(table).unwrap_err().contains(cause), "{table}");
    }
}

#[test]
fn the_limit_drops_at_once_to_the_slowest_plausible_class() {
    assert_eq!(governor().limit(), 0.5);
    assert_eq!(Robot::at_full_speed().feel(HOP, [0.92, 0.04, 0.04], Status::Ok), 1.5);
    assert_eq!(Robot::at_full_speed().feel(HOP, [0.8, 0.15, 0.05], Status::Ok), 1.0);
    assert_eq!(Robot::at_full_speed().feel(HOP, [0.7, 0.15, 0.15], Status::Ok), 0.5);
}

#[test]
fn the_limit_waits_and_then_recovers_slowly() {
    let mut robot = Robot::at_full_speed();
    robot.feel(HOP, SURE_OF_GRAVEL, Status::Ok);
    assert_eq!(robot.feel(1.9, SURE_OF_ASPHALT, Status::Ok), 0.5);
    assert!((robot.feel(2.6, SURE_OF_ASPHALT, Status::Ok) - 1.0).abs() < 0.03);
    assert_eq!(robot.feel(2.7, SURE_OF_ASPHALT, Status::Ok), 1.5);
}

#[test]
fn unknown_ground_has_the_lowest_limit_and_standing_earns_none() {
    for status in [Status::Unfamiliar, Status::Gap] {
        assert_eq!(Robot::at_full_speed().feel(HOP, SURE_OF_ASPHALT, status), 0.5);
    }
    let mut robot = Robot::at_full_speed();
    assert_eq!(robot.feel(60.0, SURE_OF_ASPHALT, Status::Still), 1.5);
    robot.0.lose_track();
    assert_eq!(robot.feel(60.0, SURE_OF_ASPHALT, Status::Still), 0.5);
}

#[test]
fn ground_that_feels_smooth_when_driven_slowly_is_tried_ever_more_rarely() {
    let (mut robot, mut drops) = (Robot(governor(), 0.0), Vec::new());
    while robot.1 < 300.0 {
        let before = robot.0.limit();
        if robot.feel(HOP, if before > 0.7 { SURE_OF_GRAVEL } else { SURE_OF_ASPHALT }, Status::Ok) < before {
            drops.push(robot.1);
        }
        assert!(robot.0.limit() < 0.75);
    }
    let waits: Vec<f64> = drops.windows(2).map(|pair| (pair[1] - pair[0] - 1.1).round()).collect();
    assert_eq!(waits, [4.0, 8.0, 16.0, 32.0, 64.0, 64.0, 64.0]);
    // A rise that lasts restores the short wait.
    assert_eq!(robot.feel(80.0, SURE_OF_ASPHALT, Status::Ok), 1.5);
    robot.feel(HOP, SURE_OF_GRAVEL, Status::Ok);
    assert_eq!(robot.feel(7.2, SURE_OF_ASPHALT, Status::Ok), 1.5);
}

/// One drive at each tenth of the speed that the model was trained at. They share their seed, and so can be spliced.
fn at_each_speed(surface: Surface, seconds: f64) -> Vec<Vec<Sample>> {
    let slowed = |share: f64| Surface {
        roughness: surface.roughness * share,
        corner: surface.corner * share,
        stones: surface.stones * share,
        ..surface
    };
    (1..=10).map(|tenths| simulate::drive(&[slowed(f64::from(tenths) / 10.0).driven(seconds)], 100.0, 40)).collect()
}

/// The share of a minute on gravel in which a robot is well over `slow`, once it has come down to that.
fn too_fast(ground: &[Vec<Vec<Sample>>; 2], slow: f64, mut limit_after: impl FnMut(&Answer<'_>) -> f64) -> f64 {
    let (mut tracker, mut limit, mut speed, mut driven) = (Tracker::new(&MODEL), 1.0, 1.0_f64, Vec::new());
    while driven.len() < 7000 {
        let step = driven.len();
        // It comes onto the gravel at full speed, and takes a second to gain or lose 1 m/s.
        let is_on_gravel = step >= 1000;
        speed += (if is_on_gravel { limit } else { 1.0 } - speed).clamp(-0.01, 0.01);
        let sample = ground[usize::from(is_on_gravel)][(speed * 10.0).round() as usize - 1][step];
        tracker.push(sample.time, &sample.values.map(|value| value as f32)).unwrap();
        tracker.answer(|answer| limit = limit_after(answer));
        driven.push(speed);
    }
    let slowed = driven.iter().position(|&speed| speed < slow + 0.1).unwrap();
    assert!((1000..1300).contains(&slowed), "{slow}: {slowed}");
    driven[slowed..].iter().filter(|&&speed| speed > slow + 0.1).count() as f64 / (driven.len() - slowed) as f64
}

#[test]
fn a_robot_that_slows_on_gravel_does_not_speed_up_for_having_slowed() {
    let ground = [at_each_speed(ASPHALT, 70.0), at_each_speed(GRAVEL, 70.0)];
    // Going by the label alone does undo itself.
    let by_label = too_fast(&ground, 0.3, |answer| [1.0, 1.0, 0.3][answer.label]);
    assert!(by_label > 0.3, "{by_label}");
    for slow in [0.3, 0.4, 0.5, 0.6, 0.7] {
        let mut governor = Governor::new(speeds(&format!("asphalt=1,grass=1,gravel={slow}")).unwrap(), Caution::USUAL);
        let governed = too_fast(&ground, slow, |answer| {
            governor.see(answer);
            governor.limit()
        });
        assert!(governed < 0.02, "{slow}: {governed}");
    }
}

#[test]
fn odometry_decides_whether_the_robot_stands() {
    let statuses = |samples: &[Sample], stands| {
        let (mut tracker, mut still) = (Tracker::new(&MODEL), Vec::new());
        for sample in samples {
            tracker.see_odometry(sample.time, stands);
            tracker.push(sample.time, &sample.values.map(|value| value as f32)).unwrap();
            tracker.answer(|answer| still.push(answer.status == Status::Still));
        }
        still.dedup();
        still
    };
    let (shaking, calm) = (drive(&[GRAVEL.driven(4.0)], 41), drive(&[GRAVEL.parked(4.0)], 41));
    assert_eq!([statuses(&shaking, None), statuses(&calm, None)], [[false], [true]]);
    assert_eq!([statuses(&shaking, Some(true)), statuses(&calm, Some(false))], [[true], [false]]);
}
