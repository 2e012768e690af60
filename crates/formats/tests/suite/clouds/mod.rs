//! Clouds that laspy, pypcd4 and plyfile wrote (see `clouds/make_clouds.py`), whole, cut and corrupt.

mod damage;

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Notice, Point, Result};
use groundsense_formats::cloud::{CloudReader, scans};

const FILES: [&str; 8] =
    ["binary.pcd", "compressed.pcd", "text.ply", "little.ply", "big.ply", "v12.las", "v13.laz", "v14.laz"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clouds").join(name)
}

fn read(bytes: &[u8]) -> Result<(Vec<Point>, Vec<Notice>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let (mut reader, mut block, mut all) = (CloudReader::open(file.path())?, Vec::new(), Vec::new());
    while reader.next_block(&mut block) {
        all.extend(&block);
    }
    Ok((all, reader.finish()))
}

fn is_point(point: &Point, at: u8) -> bool {
    let truth = [5e5 + f64::from(at) * 0.25, 5.4e6 + f64::from(at % 7) * 0.5, f64::from(at % 5) * 0.125 - 0.25];
    point.position.iter().zip(truth).all(|(own, truth)| (own - truth).abs() < 1e-6)
        && point.colour.is_none_or(|colour| colour == [at * 4, 255 - at, at % 3 * 100])
}

/// How many of its first points are marked as noise.
fn noisy(name: &str) -> u8 {
    if ["v12.las", "v14.laz"].contains(&name) { 3 } else { 0 }
}

#[test]
fn every_format_gives_the_points_that_were_written() {
    for name in FILES {
        let (points, notices) = read(&fs::read(fixture(name)).unwrap()).unwrap();
        assert_eq!(
            (points.len(), notices.len()),
            (60 - usize::from(noisy(name)), usize::from(noisy(name) > 0)),
            "{name}"
        );
        assert!(points.iter().zip(noisy(name)..).all(|(own, at)| own.colour.is_some() && is_point(own, at)), "{name}");
        assert_eq!(CloudReader::open(&fixture(name)).unwrap().epsg(), name.starts_with('v').then_some(32633));
    }
}

#[test]
fn feet_become_metres_and_degrees_are_refused() {
    let (points, notices) = read(&fs::read(fixture("feet.laz")).unwrap()).unwrap();
    assert!((points[0].position[0] - 152_400.0).abs() < 1e-6 && (points[0].position[2] + 0.0762).abs() < 1e-9);
    assert!(notices[0].to_string().contains("became metres"));
    assert!(read(&fs::read(fixture("degrees.laz")).unwrap()).unwrap_err().cause.contains("degrees"));
}

#[test]
fn a_text_pcd_has_packed_colour_blanks_and_a_viewpoint() {
    let header = "\u{feff}VERSION .7\r\nFIELDS x y z rgb\r\nSIZE 4 4 4 4\r\nTYPE F F F F\r\nWIDTH 2\r\nHEIGHT 2\r\n";
    let rows = format!("1 2 3 {:e}\r\nnan nan nan 0\r\n4 five 6 0\r\n7 8 9 66051", f32::from_bits(0x80_4020));
    let (points, notices) =
        read(format!("{header}VIEWPOINT 5 0 0 1 0 0 0\r\nDATA ascii\r\n{rows}").as_bytes()).unwrap();
    let point = |position, colour| Point { position, colour: Some(colour) };
    assert_eq!(points, [point([1.0, 2.0, 3.0], [128, 64, 32]), point([7.0, 8.0, 9.0], [1, 2, 3])]);
    assert!(matches!(&notices[..], [Notice::Note(_), Notice::Damage(bad)] if bad.line == Some(11)), "{notices:?}");
    let huge = "FIELDS x y z h\nSIZE 4 4 4 8\nTYPE F F F F\nCOUNT 1 1 1 99999999999\nPOINTS 1\nDATA binary\n";
    assert!(read(huge.as_bytes()).unwrap_err().cause.contains("more than 65536 bytes"));
}

#[test]
fn names_hold_times_but_counters_are_none() {
    let time = |name: &str| scans::time_in_name(Path::new(name)).map(|time| (time * 1e3).round() / 1e3);
    for name in ["1700000000.25.pcd", "os1_1700000000250000000.ply", "1700000000_250000000.pcd", "1700000000250.las"] {
        assert_eq!(time(name), Some(1_700_000_000.25), "{name}");
    }
    assert_eq!(["scan_12.5.pcd", "000012.pcd", "vlp16_7.pcd"].map(time), [Some(12.5), None, None]);
}
