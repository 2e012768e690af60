use std::path::Path;

use groundsense::inspect::{self, Contents, Inspection};
use groundsense::plan::ReadOptions;
use groundsense::{Notices, Reading, report};
use serde_json::{Value, json};

use crate::support::{GRAVEL, Site, csv, drive};

fn inspect(path: &Path) -> Inspection {
    inspect::inspect(path, &Reading::default(), &ReadOptions::default(), &Notices::default()).unwrap()
}

#[track_caller]
fn assert_holds(path: &Path, expected: Value) {
    let found = json!(inspect(path));
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(found.pointer(pointer), Some(value), "{pointer} of {found}");
    }
}

#[test]
fn a_sound_recording_has_no_warnings() {
    let site = Site::new();
    let found = inspect(&site.write("drive.csv", csv(&drive(&[GRAVEL.driven(30.0), GRAVEL.parked(10.0)], 1))));
    assert_eq!((found.warnings, found.terrain_channels.unwrap().join(" ")), (vec![], "ax ay az wx wy wz".into()));
}

#[test]
fn gaps_repeats_clipping_units_and_frozen_channels_are_found() {
    // Logged at 500 Hz from a 50 Hz sensor, in g, with a second lost.
    let row = |step: u32| {
        let (time, wave) = (f64::from(step) / 500.0, f64::from(step / 10).sin());
        format!("{time},{},0.25,{},{},21\n", (0.5 * wave).min(0.45), 1.0 + 0.1 * wave, 200.0 * wave)
    };
    let rows = (0..2000).chain(2500..5500).map(row).collect::<String>();
    let found = inspect(&Site::new().write("log.csv", format!("t,acc_x,acc_y,acc_z,gyro_z,temp\n{rows}")));
    let Contents::Signals { streams } = &found.contents else { panic!() };
    let (rate, effective) = (streams[0].pace.rate_hz.unwrap(), streams[0].effective_rate_hz.unwrap());
    assert!(streams[0].samples == 5000 && (rate - 500.0).abs() < 1e-6 && (effective - 50.0).abs() < 1e-6);
    let expected = [
        "gaps: 1, of 1.00 s in all; the longest, of 1.00 s, begins 4.00 s in",
        "change at only 50.0 Hz",
        "reads in g",
        "the gyroscope reads in degrees",
        "ax is clipped in",
        "ay is frozen: it is always 0.25",
    ];
    assert!(
        found.warnings.len() == 6 && found.warnings.iter().zip(expected).all(|(own, expected)| own.contains(expected)),
        "{:?}",
        found.warnings
    );
    assert!(report::inspection_tables(&found)[1].note.starts_with("`terrain` would use ax ay az wz.\n! log: gaps"));
}

#[test]
fn bursts_are_no_gaps() {
    let rows =
        (0..2000).map(|step| format!("{},{}\n", f64::from(step / 20) / 5.0 + f64::from(step % 20) * 1e-4, step % 7));
    let found = json!(inspect(&Site::new().write("log.csv", rows.fold("t,wz\n".to_owned(), |text, row| text + &row))));
    assert!(found["streams"][0]["gaps"] == 0 && (found["streams"][0]["rate_hz"].as_f64().unwrap() - 100.0).abs() < 1.5);
}

#[test]
fn a_map_shows_its_extent_and_its_holes() {
    let (site, cells) = (Site::new(), "1 1 1 1 -9\n1 -9 -9 1 1\n1 1 1 2 1\n1 1 1 1 1\n");
    let header =
        |cell| format!("ncols 5\nnrows 4\nxllcorner 10\nyllcorner 50\ncellsize {cell}\nNODATA_value -9\n{cells}");
    let expected = json!({
        "/kind": "map", "/rows": 4, "/cols": 5, "/cell_m": 2.0, "/known_cells": 17, "/min": 1.0, "/max": 2.0,
        "/holes": 1, "/largest_hole_cells": 2, "/extent": [10.0, 50.0, 20.0, 58.0], "/warnings": [],
    });
    assert_holds(&site.write("map.txt", header(2.0)), expected);
    let in_degrees = site.write("map.asc", header(1.0 / 3600.0));
    assert_holds(&in_degrees, json!({ "/cell_m": null, "/known_cells": 17 }));
    assert!(inspect(&in_degrees).warnings[0].contains("in degrees"));
}

#[test]
fn bags_clouds_sounds_and_folders_are_told_apart() {
    let expected = json!({
        "/kind": "bag", "/streams/1/name": "/imu", "/streams/1/samples": 602, "/streams/2/type": "grid_map_msgs/GridMap",
        "/streams/2/samples": 16, "/streams/2/rate_hz": 0.5, "/terrain_channels/0": "ax", "/holes": 0,
    });
    assert_holds(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/robot_bags/grid_map.bag"), expected);
    let site = Site::with_plain_logs();
    assert_holds(&site.path("logs"), json!({ "/kind": "list", "/recordings": 9, "/classes/grass": 3 }));
    let cloud = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA ascii\n0 0 1\nnan nan nan\n4 2 3\n";
    assert_holds(
        &site.write("scan.pcd", cloud),
        json!({ "/kind": "cloud", "/points": 3, "/usable_points": 2, "/min": 1.0, "/max": 3.0 }),
    );
    let loud: Vec<f32> = (0..8000_u16).flat_map(|step| [(2.0 * f32::from(step).sin()).clamp(-1.0, 1.0), 0.0]).collect();
    let sound = site.write("road.wav", groundsense::roadside::to_wav(&loud, 4000, 2));
    assert_holds(
        &sound,
        json!({ "/kind": "audio", "/streams/0/samples": 8000, "/streams/0/rate_hz": 4000.0, "/warnings/1": "channel right is frozen for as long as 2.0 s" }),
    );
    assert!(inspect(&sound).warnings[0].starts_with("channel left is clipped"));
}

#[test]
fn labels_that_training_takes_for_one_class_are_listed_as_one() {
    let site = Site::with_plain_logs();
    let list = site.write("list.csv", "file,label\nlogs/asphalt/imu_0.csv,Road\nlogs/grass/imu_1.csv,road.\n");
    assert_holds(&list, json!({ "/classes": { "Road": 2 } }));
}
