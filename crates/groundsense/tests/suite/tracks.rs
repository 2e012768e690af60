//! Surfaces along the track.

use groundsense::report;
use groundsense::terrain::{self, Answer, SegmentOptions, SurfaceMap};
use serde_json::Value;

use crate::support::*;

/// Degrees of latitude in a metre. The robot drives north at 1 m/s.
const METRE: f64 = 1.0 / 111_195.0;

fn fix(time: f64) -> String {
    format!("{:.9},24.123456789", 60.5 + time * METRE)
}

/// A tour with more columns, whose cells come from each row's number.
fn tour_with(header: &str, cells: impl Fn(usize) -> String) -> String {
    let more = [header.to_owned()].into_iter().chain((0..).map(cells));
    csv(&tour(100.0)).lines().zip(more).map(|(line, more)| format!("{line},{more}\n")).collect()
}

fn draw(site: &Site, name: &str) -> Outcome<SurfaceMap> {
    site.run(name, |data, notices| {
        terrain::classify_along_track(&MODEL, data, &mut |_: &str, _: &Answer<'_>| {}, notices)
    })
}

/// Checks each feature's points against `place`, and its label against the tour. Gives the seconds drawn.
#[track_caller]
fn check(map: &SurfaceMap, place: impl Fn(f64) -> [f64; 2], tolerance: f64) -> f64 {
    let document: Value = serde_json::from_str(&map.to_geojson()).unwrap();
    let (mut drawn, mut right) = (0.0, 0.0);
    for feature in document["features"].as_array().unwrap() {
        let (properties, points) = (&feature["properties"], feature["geometry"]["coordinates"].as_array().unwrap());
        assert!(feature["geometry"]["type"] == "LineString" && points.len() >= 2);
        assert!(
            properties["stroke"].as_str().unwrap().starts_with('#') && properties["confidence"].as_f64() > Some(0.3)
        );
        let [start, end] = ["start", "end"].map(|key| properties[key].as_f64().unwrap());
        for (point, time) in [(&points[0], start), (&points[points.len() - 1], end)] {
            let is_near = |axis: usize| (point[axis].as_f64().unwrap() - place(time)[axis]).abs() <= tolerance;
            assert!(is_near(0) && is_near(1), "{point} at {time} s");
        }
        let leg = ["gravel", "asphalt", "grass"].iter().position(|name| properties["label"] == *name).unwrap() as f64;
        right += (end.min(10.0 * leg + 10.0) - start.max(10.0 * leg)).max(0.0);
        drawn += end - start;
    }
    assert!(right > 0.9 * drawn, "{right} s of {drawn} s are right");
    drawn
}

fn on_the_meridian(time: f64) -> [f64; 2] {
    [24.123456789, 60.5 + time * METRE]
}

#[test]
fn fixes_give_one_track_whether_sparse_or_in_a_companion() {
    let site = Site::new();
    site.write(
        "sparse.csv",
        tour_with("Lat,Lng", |row| if row % 50 == 0 { fix(row as f64 / 100.0) } else { ",".into() }),
    );
    site.write("run/imu_1.csv", csv(&tour(100.0)));
    let fixes: String =
        (0..60).map(|row| format!("{},{}\n", f64::from(row) / 2.0, fix(f64::from(row) / 2.0))).collect();
    site.write("run/gps_1.csv", format!("time,latitude,longitude\n{fixes}"));
    site.write("list.csv", "file,with\nrun/imu_1.csv,run/gps_1.csv\n");
    for name in ["sparse.csv", "run", "run/imu_1.csv", "list.csv"] {
        let drawn = check(&draw(&site, name).done(), on_the_meridian, 0.002 * METRE);
        assert!((drawn - 29.5).abs() < 0.05, "{name}: {drawn}");
    }
}

#[test]
fn a_line_breaks_at_a_lost_fix_and_at_a_gap() {
    let site = Site::new();
    let text =
        tour_with("lat,lon", |row| if (400..500).contains(&row) { "0,0".into() } else { fix((row / 100) as f64) });
    let kept = text.split_inclusive('\n').enumerate().filter(|(row, _)| !(2301..2401).contains(row));
    site.write("log.csv", kept.map(|own| own.1).collect::<String>());
    let map = draw(&site, "log.csv").done();
    assert!(check(&map, on_the_meridian, METRE) > 27.0);
    assert!(map.lines.iter().all(|line| [4.5, 23.5].iter().all(|time| !(line.start..line.end).contains(time))));
}

#[test]
fn poses_keep_their_millimetres_and_never_mix_with_degrees() {
    let (site, place) = (Site::new(), |time: f64| [500_000.125 + 0.3 * time, 6_700_000.001 + time]);
    site.write("posed.csv", tour_with("x,y", |row| place(row as f64 / 100.0).map(|at| format!("{at:.4}")).join(",")));
    assert!(check(&draw(&site, "posed.csv").done(), place, 0.002) > 29.9);
    site.write("indoors.csv", tour_with("lat,lon,x,y", |row| format!("0,0,{},0", row as f64 / 100.0)));
    assert!(check(&draw(&site, "indoors.csv").noting("the poses are drawn instead"), |time| [time, 0.0], 0.002) > 29.9);
    site.write("located.csv", tour_with("lat,lon", |row| fix(row as f64 / 100.0)));
    site.write("both.csv", "file\nlocated.csv\nposed.csv\n");
    draw(&site, "both.csv").fails_with("posed.csv: its positions are metres, and those of located.csv degrees");
}

#[test]
fn positions_that_are_missing_or_no_degrees_are_an_error_before_any_answer() {
    let site = Site::new();
    site.write("imu_1.csv", csv(&tour(100.0)));
    site.write("compass_1.csv", "time,x,y,z\n0,20,3,-40\n30,21,3,-40\n");
    site.write("indoors.csv", tour_with("lat,lon", |_| "0,0".into()));
    site.write("nmea.csv", tour_with("lat,lon", |_| "6030.0,2407.4".into()));
    site.write("good.csv", tour_with("lat,lon", |row| fix(row as f64 / 100.0)));
    for (name, cause) in
        [("imu_1", "no positions"), ("indoors", "for want of a fix"), ("nmea", "line 2: latitude 6030")]
    {
        site.write("list.csv", format!("file\ngood.csv\n{name}.csv\n"));
        let mut answers = 0;
        let count = &mut |_: &str, _: &Answer<'_>| answers += 1;
        site.run("list.csv", |data, notices| terrain::classify_along_track(&MODEL, data, count, notices))
            .fails_with(cause);
        assert_eq!(answers, 0);
    }
    site.write("late.csv", format!("time,lat,lon\n100,{}\n101,{}\n", fix(0.0), fix(1.0)));
    site.write("list.csv", "file,with\nimu_1.csv,late.csv\n");
    draw(&site, "list.csv").fails_with("must be on one clock");
}

#[test]
fn a_recording_that_cannot_be_read_costs_only_its_own_track() {
    let site = Site::new();
    site.write("logs/empty.csv", "");
    site.write("logs/good.csv", tour_with("lat,lon", |row| fix(row as f64 / 100.0)));
    let map = draw(&site, "logs").noting("damaged: logs/empty.csv: the file is empty");
    assert!(check(&map, on_the_meridian, 0.002 * METRE) > 29.9);
}

#[test]
fn the_pages_show_the_track() {
    let site = Site::new();
    let cells = |row: usize| format!("{},{}", fix(row as f64 / 100.0), ["gravel", "asphalt", "grass"][row / 1000]);
    site.write("log.csv", tour_with("lat,lon,label", cells));
    let evaluation = site.run("log.csv", |data, notices| terrain::evaluate_model(&MODEL, data, notices)).done();
    assert_eq!(evaluation.labelled_map.lines.len(), 3);
    assert!(check(&evaluation.answered_map, on_the_meridian, 0.002 * METRE) > 29.0);
    let found = site.run("log.csv", |data, notices| terrain::segment(data, &SegmentOptions::default(), notices)).done();
    let track = report::track_page(&draw(&site, "log.csv").done());
    for page in [report::evaluation_page(&evaluation), report::segmentation_page(&found), track] {
        assert!(page.contains("from latitude 60.50000, longitude 24.12346") && page.contains("stroke-width=\"5\""));
    }
}
