//! One recording in several tables, laid out as the apps and data sets do.

use std::path::{Path, PathBuf};

use groundsense_data::Reading;
use groundsense_formats::export::{Export, streams};
use groundsense_formats::recording::{RecordingReader, Row};
use groundsense_formats::trail;

use crate::containers::table;

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn first<const N: usize>(path: &Path, channels: [&str; N]) -> [f32; N] {
    let (mut reader, mut frame) = (RecordingReader::open(path, &Reading::default()).unwrap(), [0.0; N]);
    channels.iter().enumerate().for_each(|(place, name)| assert!(reader.select(name, place).unwrap(), "no {name}"));
    let row = std::iter::repeat_with(|| reader.next_row(&mut frame).unwrap()).find(|row| *row != Row::Drained);
    assert!(matches!(row, Some(Row::Sample(_))), "{row:?}");
    frame
}

fn export(path: &Path) -> Export {
    Export::at(path, &Reading::default()).unwrap()
}

fn names(path: &Path) -> Vec<String> {
    streams(path, &Reading::default()).unwrap().into_iter().map(|stream| stream.name).collect()
}

#[test]
fn phyphox_exports_give_the_accelerometer_with_gravity() {
    for path in ["phyphox.zip", "phyphox.xls"].map(table) {
        let Export { companions, locations, .. } = export(&path);
        assert_eq!(first(&path, ["ax", "ay", "az"]), first(&table("drive.csv"), ["ax", "ay", "az"]));
        assert_eq!(
            companions.iter().map(|own| first(own, ["wz"])).collect::<Vec<_>>(),
            [first(&table("drive.csv"), ["wz"])]
        );
        assert_eq!(first(&locations[0], ["latitude", "longitude"]), [60.5, 24.25]);
        assert_eq!(names(&path), ["Linear Acceleration", "Accelerometer", "Gyroscope", "Location"]);
    }
}

#[test]
fn phyphox_tables_of_other_names_are_known_by_their_headers() {
    let site = folder(&[
        ("Lineare Beschleunigung.csv", "\"Zeit (s)\"\t\"Z (m/s^2)\"\n0\t1,5E-1\n"),
        ("Rohdaten.csv", "\"Zeit (s)\"\t\"Beschleunigung z (m/s^2)\"\n0\t9,75E0\n"),
        ("Gyroskop.csv", "\"Zeit (s)\"\t\"Z (rad/s)\"\n0\t1\n"),
        ("meta/device.csv", "\"property\"\t\"value\"\n"),
    ]);
    assert_eq!(
        (first(site.path(), ["az"]), export(site.path()).companions),
        ([9.75], vec![site.path().join("Gyroskop.csv")])
    );
}

#[test]
fn sensor_logger_gives_one_acceleration_on_every_phone() {
    let axes = |z: f32, x: f32| format!("time,seconds_elapsed,z,y,x\n1700000000250000000,0.25,{z},0,{x}\n");
    let metadata = |platform, standard| format!("version,platform,standardisation\n3,{platform},{standard}\n");
    for (sign, platform, standard, other) in [
        (1.0, "android", false, ("TotalAcceleration.csv", axes(10.25, 2.0))),
        (1.0, "android", false, ("Gravity.csv", axes(9.75, 0.5))),
        (1.0, "ios", true, ("Gravity.csv", axes(9.75, 0.5))),
        (-1.0, "ios", false, ("Gravity.csv", axes(-9.75, -0.5))),
        (-1.0, "ios", false, ("AccelerometerUncalibrated.csv", axes(-10.25, -2.0))),
    ] {
        let site = folder(&[
            ("Accelerometer.csv", &axes(sign * 0.5, sign * 1.5)),
            ("Annotation.csv", ""),
            ("Barometer.csv", "time,seconds_elapsed,pressure\n"),
            ("Gyroscope.csv", &axes(3.0, 4.0)),
            ("GyroscopeUncalibrated.csv", &axes(5.0, 6.0)),
            ("Magnetometer.csv", &axes(30.0, 40.0)),
            ("Metadata.csv", &metadata(platform, standard)),
            (other.0, &other.1),
        ]);
        assert_eq!(first(site.path(), ["ax", "az"]), [2.0, 10.25], "{platform} {other:?}");
        assert_eq!(export(site.path()).companions.iter().map(|own| first(own, ["wx"])).collect::<Vec<_>>(), [[4.0]]);
        assert_eq!((names(site.path()).len(), first(&site.path().join("Magnetometer.csv"), ["x"])), (5, [40.0]));
    }
}

#[test]
fn euroc_and_tum_folders_give_an_imu_and_a_trail() {
    let euroc = folder(&[
        ("mav0/cam0/data.csv", "#timestamp [ns],filename\n1403636579763555584,a.png\n"),
        (
            "mav0/imu0/data.csv",
            "#timestamp [ns],w_RS_S_x [rad s^-1],a_RS_S_z [m s^-2]\r\n1403636579758555392,1,9.75\r\n",
        ),
        (
            "mav0/state_groundtruth_estimate0/data.csv",
            "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], \
             b_a_RS_S_z [m s^-2]\n1403636579758555392,1,2,3,1,0,0,0,0.1\n",
        ),
    ]);
    let tum = folder(&[
        (
            "accelerometer.txt",
            "# accelerometer data\n# file: 'a.bag'\n# timestamp ax ay az\n1403636579.758555 0 0 9.75\n",
        ),
        ("groundtruth.txt", "# ground truth\n# timestamp tx ty tz qx qy qz qw\n1403636579.758555 1 2 3 0 0 0 1\n"),
        ("rgb.txt", "# timestamp filename\n1403636579.758555 rgb/a.png\n"),
        ("rgb/a.png", ""),
    ]);
    for path in [euroc.path(), tum.path()] {
        let (trail, _) = trail::read(&export(path).locations[0], &Reading::default()).unwrap();
        let pose = trail.runs[0].poses[0];
        assert!((pose.time - 1_403_636_579.758_555).abs() < 1e-6 && pose.position == [1.0, 2.0, 3.0]);
        assert_eq!(
            (first(path, ["az"]), export(path).companions, trail.column("az")),
            ([9.75], Vec::<PathBuf>::new(), None)
        );
    }
    assert_eq!(names(euroc.path()), ["imu0", "state_groundtruth_estimate0"]);
}

#[test]
fn a_folder_that_holds_other_recordings_too_is_no_export() {
    for [one, other] in
        [["accelerometer.csv", "run2.csv"], ["accelerometer.csv", "gravel/a.csv"], ["imu_0.csv", "a.txt"]]
    {
        for text in ["t,az\n0,1\n", "t,piezo\n0,1\n"] {
            assert_eq!(Export::at(folder(&[(one, text), (other, text)]).path(), &Reading::default()), None);
        }
    }
}

#[test]
fn a_sensor_that_cannot_be_read_does_not_go_missing() {
    let site = folder(&[("Accelerometer.csv", "t,az\n0,1\n"), ("Gyroscope.csv", "0,1\n")]);
    assert_eq!(export(site.path()).companions, [site.path().join("Gyroscope.csv")]);
}
