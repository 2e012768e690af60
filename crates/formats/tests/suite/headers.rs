//! What headers say, and what options say in their place.

use std::io::Cursor;

use groundsense_data::Reading;
use groundsense_formats::channel_named;
use groundsense_formats::recording::RecordingReader;

use crate::recordings::{Samples, samples};

pub fn options(rate: Option<f64>, columns: &[(&str, &str)]) -> Reading {
    Reading {
        rate,
        columns: columns.iter().map(|&(name, header)| (name.into(), header.into())).collect(),
        ..Reading::default()
    }
}

fn read(text: &str, reading: &Reading) -> Result<Samples, String> {
    samples(RecordingReader::new("log.csv", Cursor::new(text.to_owned()), reading).map_err(|error| error.to_string())?)
}

/// Checks that `text` has just these times, each with an az of 2 and a wx of 3.
#[track_caller]
fn assert_times(text: &str, reading: &Reading, times: &[f64]) {
    let (found, damage) = read(text, reading).unwrap_or_else(|error| panic!("{text}: {error}"));
    let is_right = found.iter().zip(times).all(|(own, time)| (own.0 - time).abs() < 1e-6 && own.1 == [2.0, 3.0]);
    assert!(is_right && found.len() == times.len() && damage.is_empty(), "{text}: {found:?} {damage:?}");
}

#[test]
fn usual_spellings_mean_one_channel() {
    let accelerometers = "acc_x|Acceleration x (m/s^2)|linear_acceleration.x|field.linear_acceleration.x|AccX|xacc|\
                          /imu/data/linear_acceleration/x|a_RS_S_x [m s^-2]|imu_accel_x|imu.ax|ax m/s^2|ax_m_s2|\
                          imu_state.accelerometer[0]|x-axis (m/s²)";
    let gyroscopes = "gyro_x|Gyroscope x (rad/s)|/imu/angular_velocity/x|w_RS_S_x [rad s^-1]|gx_rad_s|gyro_rad[0]";
    for (headers, name) in [(accelerometers, "ax"), (gyroscopes, "wx"), ("Latitude (°)|lat|/fix/latitude", "latitude")]
    {
        for channel in headers.split('|').map(channel_named) {
            assert_eq!((&*channel.name, channel.to_si), (name, 1.0), "{}", channel.header);
        }
    }
    for header in ["Gravity X (m/s^2)", "b_a_RS_S_x [m s^-2]", "orientation.x", "vx [m/s]", "vx_m_s", "speed m/s"] {
        let channel = channel_named(header);
        assert!(!["ax", "wx"].contains(&&*channel.name) && channel.to_si == 1.0, "{channel:?}");
    }
}

#[test]
fn a_time_may_take_two_columns_and_many_spellings() {
    for (header, time) in [
        ("#sec,nsec", "1700000000,250000000"),
        ("header.stamp.sec,header.stamp.nanosec", "1700000000,250000000"),
        ("tv_sec,tv_usec", "1700000000,250000"),
        ("time_s,time_ns", "1700000000.25,1700000000250000000"),
        ("timestampMs", "1700000000250"),
        ("%time,field.header.stamp", "1700000009000000000,1700000000250000000"),
        ("%time,field.header.stamp", "1700000000250000000,0"),
        ("Date,Time", "2023-11-14,22:13:20.25"),
        ("Date,Time", "11/14/2023,10:13:20.25 PM"),
        ("date", "14/11/2023 22:13:20:250"),
        ("time", "\"14.11.2023 22:13:20,25\""),
        ("time", "14-Nov-2023 22:13:20.25"),
        ("time", "\"Tuesday, November 14th, 2023 11:13:20.25 pm UTC+1\""),
        ("time", "Tue Nov 14 22:13:20.25 2023"),
        ("time", "2023-11-14 23:13:20.25 +0100"),
    ] {
        assert_times(&format!("{header},az,wx\n{time},2,3\n"), &Reading::default(), &[1_700_000_000.25]);
    }
    assert_times("%time,field.az,field.wx\n1500000000,2,3\n", &Reading::default(), &[1.5]);
}

#[test]
fn a_day_that_could_be_the_month_is_not_guessed() {
    let (found, damage) = read("time,az,wx\n02/01/1970 00:00,2,3\n", &Reading::default()).unwrap();
    assert!(found.is_empty() && damage[0].contains("day could be its month"), "{damage:?}");
    assert_times("time (dd/mm/yyyy),az,wx\n02/01/1970 00:00,2,3\n", &Reading::default(), &[86_400.0]);
    let midnight = "time,az,wx\n31/01/1970 23:59:59,2,3\n01/02/1970 00:00:00,2,3\n";
    assert_times(midnight, &Reading::default(), &[2_678_399.0, 2_678_400.0]);
}

#[test]
fn units_may_have_a_row_and_titles_may_speak_of_time() {
    for text in [
        "time,az,wx\nms,m/s^2,rad/s\n500,2,3\n",
        "time;az;wx;label\n[ms];[m/s²];[rad/s];-\n\n500;2,0;3;\n",
        "Time log of the drive\nDate,Operator\nRate,100\ntime az wx\n0.5 2 3\n",
        "# time in seconds\n# timestamp az wx\n0.5 2 3\n",
        "time,az,wx\n-,-,-\n0.5,2,3\n",
        "time (us);az;wx\n500\u{a0}000,0;2;3\n",
        "time,az,wx\n0.5,2,3\ntime,az,wx\n",
    ] {
        assert_times(text, &Reading::default(), &[0.5]);
    }
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    let (_, damage) = read("time,az,wx\n#DIV/0!,2,3\n#paused\n#N/A,2,3\n", &Reading::default()).unwrap();
    assert!(damage.len() == 2 && damage[1].contains("line 4: time is \"#N/A\""), "{damage:?}");
}

#[test]
fn a_table_without_a_time_needs_a_rate() {
    let (rate, numbered) = (options(Some(4.0), &[]), options(Some(4.0), &[("az", "1"), ("wx", "2")]));
    assert!(read("az,wx\n2,3\n", &Reading::default()).unwrap_err().contains("--rate"));
    assert_times("Drive 3\naz,wx\n2,3\n\n2,3\n", &rate, &[0.0, 0.25]);
    assert_times("t,az,wx\n7,2,3\n", &rate, &[7.0]);
    for text in ["2,3\n2,3\n", "2,0;3\r\n2,0;3\r\n", "# log\n 2  3\n 2  3\n"] {
        assert_times(text, &numbered, &[0.0, 0.25]);
    }
    // A damaged row took its time too.
    let (found, damage) = read("az,wx\n2,3\n2,x\n2,3,4\n2,3\n", &rate).unwrap();
    assert_eq!((found[1].0, damage.len()), (0.75, 2));
}

#[test]
fn columns_are_read_under_the_names_given() {
    let names =
        options(None, &[("time", "uhr"), ("az", "Vertical"), ("wx (rad/s)", "Roll (odd)"), ("label", "Ground")]);
    let text = "Uhr (ms),t,az,Vertical,Roll (odd),class,Ground\n500,9,9,2,3,a,ice\n";
    assert_eq!(read(text, &names), Ok((vec![(0.5, [2.0, 3.0], "ice".into())], Vec::new())));
    assert_times("t,az,wx\n1,3,2\n", &options(None, &[("az", "wx"), ("wx", "az")]), &[1.0]);
    assert_times("1,2,3\n2,2,3\n3,2,3\n", &options(None, &[("t", "1"), ("az", "2"), ("wx", "3")]), &[1.0, 2.0, 3.0]);
    let reader = RecordingReader::new("log.csv", Cursor::new(text), &names).unwrap();
    assert_eq!(reader.channels().map(|own| &*own.header).collect::<Vec<_>>(), ["Vertical", "Roll (odd)"]);
}

#[test]
fn other_topics_rows_of_plotjuggler_are_no_damage() {
    let text = "__time,/imu/header/stamp,/imu/linear_acceleration/z,/gyro/angular_velocity/x,/odom/pose/position/x\n\
                1.0,,,3,\n1.1,1.09,2,,\n1.15,,,,7\n1.2,1.19,2,,\n";
    assert_times(text, &Reading::default(), &[1.1, 1.2]);
    assert!(read(&format!("{text}2.5,2.49,2,,\n"), &Reading::default()).unwrap().1[0].contains("for over a second"));
}
