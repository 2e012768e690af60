//! Topics as recordings.

use groundsense_data::Reading;
use groundsense_formats::recording::{RecordingReader, Row};

use super::*;

const ROBOTS: [&str; 2] = ["robot.bag", "robot.mcap"];

fn open(name: &str, columns: &[(&str, &str)]) -> Result<RecordingReader> {
    let columns = columns.iter().map(|&(name, header)| (name.into(), header.into())).collect();
    RecordingReader::open(&fixture(name), &Reading { columns, ..Reading::default() })
}

fn names(reader: &RecordingReader) -> Vec<&str> {
    reader.channels().map(|channel| &*channel.name).collect()
}

/// Each row's time in milliseconds from `start`, and its value of one channel.
fn rows(mut reader: RecordingReader, channel: &str, start: f64) -> Vec<(i64, f32)> {
    assert!(reader.select(channel, 0).unwrap(), "{channel} is not among {:?}", names(&reader));
    let (mut frame, mut rows) = ([0.0], Vec::new());
    loop {
        match reader.next_row(&mut frame).unwrap() {
            Row::Sample(time) => rows.push((((time - start) * 1e3).round() as i64, frame[0])),
            row => return Some(rows).filter(|_| row == Row::End).unwrap(),
        }
    }
}

fn sibling(main: &str, channel: &str) -> RecordingReader {
    open(main, &[]).unwrap().siblings(&[channel]).unwrap().remove(0)
}

#[test]
fn an_imu_gives_its_axes_at_its_stamps() {
    for name in FILES {
        let reader = open(name, &[]).unwrap();
        assert_eq!(names(&reader), ["wx", "wy", "wz", "ax", "ay", "az"]);
        assert_eq!(rows(reader, "wz", START), (0..80).map(|at| (10 * at, -at as f32)).collect::<Vec<_>>(), "{name}");
    }
    assert_eq!(names(&open("apart.bag", &[]).unwrap()), ["ax", "ay", "az"]);
    assert_eq!(names(&open("apart.bag/gyro", &[]).unwrap()), ["wx", "wy", "wz"]);
}

#[test]
fn an_imu_inside_a_vendors_message_is_found_or_named() {
    for name in ROBOTS {
        assert_eq!(names(&open(name, &[]).unwrap()), ["wx", "wy", "wz", "ax", "ay", "az"]);
        assert_eq!(rows(open(name, &[]).unwrap(), "ax", START)[7], (140, 7.0));
        let columns = [("ax (g)", "/lowstate.motors[0].q"), ("time (ms)", "tick")];
        assert_eq!(rows(open(name, &columns).unwrap(), "ax", 5.0)[2], (40, 2.0 * 9.80665));
        let cause = open(name, &[("ax", "/lowstate.imu.x")]).err().unwrap().cause;
        assert!(cause.contains("no number at \"imu.x\"") && cause.contains("imu_state.gyroscope[0]"), "{cause}");
    }
}

#[test]
fn topics_on_different_clocks_line_up() {
    for name in ROBOTS {
        let odometry = format!("{name}/odom");
        assert_eq!(rows(open(&odometry, &[]).unwrap(), "speed", 100.0)[50], (500, 1.0));
        assert_eq!(rows(sibling(name, "speed"), "speed", START)[50], (1000, 1.0));
        // The odometry's clock runs at half the pace.
        assert_eq!(rows(sibling(&odometry, "ax"), "ax", 100.0)[90].0 / 20, 45);
        let named = open(name, &[]).unwrap().open_companion(&fixture(&odometry), &Reading::default()).unwrap();
        assert_eq!(rows(named, "y", START)[50], (1000, 3.0));
    }
}

#[test]
fn joints_go_by_name_and_no_fix_is_no_row() {
    for name in ROBOTS {
        let expected: Vec<_> = (0..100).filter(|at| at % 10 != 5).map(|at| (20 * at, -at as f32)).collect();
        assert_eq!(rows(sibling(name, "right.velocity"), "right.velocity", START), expected);
        let fixes: Vec<_> = (3..10).map(|at| (200 * at, 60.5)).collect();
        assert_eq!(rows(sibling(name, "latitude"), "latitude", START), fixes);
        assert_eq!(rows(sibling(name, "commanded_speed"), "commanded_speed", START)[1], (200, 2.0));
    }
}

#[test]
fn a_label_holds_until_the_next() {
    let (mut reader, mut labels) = (open("lz4.mcap", &[]).unwrap(), Vec::new());
    assert!(reader.select_label());
    while reader.next_row(&mut []).unwrap() != Row::End {
        labels.push(reader.label().unwrap().to_owned());
    }
    assert_eq!(labels, [vec![""; 10], vec!["gravel"; 20], vec!["grass"; 50]].concat());

    let mut reader = open("robot.bag", &[]).unwrap();
    assert!(!reader.select_label() && reader.select_any_label());
    assert!(open("robot.bag", &[("label", "/notes")]).unwrap().select_label());
}
