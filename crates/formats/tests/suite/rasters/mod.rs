//! Maps that GDAL wrote, maps typed by hand, and maps written here.

mod damage;

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Georeference, Grid, Result};
use groundsense_formats::raster::{self, Picture, ReadOptions};

const PLACE: Georeference =
    Georeference { rows: 19, cols: 21, cell: 0.5, west: 500000.25, north: 4100000.75, epsg: Some(32633) };

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/maps").join(name)
}

fn read(path: &Path) -> Result<Grid> {
    raster::read(path, &ReadOptions::default()).map(|(grid, _)| grid)
}

fn read_text(text: impl AsRef<[u8]>) -> Result<Grid> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("map.asc"), text).unwrap();
    read(&folder.path().join("map.asc"))
}

/// What `maps/make.py` writes.
fn expected() -> Grid {
    let values = (0..399u16).map(|at| if at == 23 { f32::NAN } else { at.into() }).collect();
    let colours = (0..19).flat_map(|row| (0..21).map(move |col| [row, col, row + col])).collect();
    Grid { place: PLACE, values, colours: Some(colours) }
}

fn agree(found: &[f32], expected: &[f32], within: f32) -> bool {
    let same = |(a, b): (&f32, &f32)| a == b || (a - b).abs() <= within || (a.is_nan() && b.is_nan());
    found.len() == expected.len() && found.iter().zip(expected).all(same)
}

#[test]
fn geotiffs_of_every_layout_hold_the_same_map() {
    for name in ["tiled-lzw", "zstd-big", "point", "south-up", "scaled", "bands", "planes"] {
        let grid = read(&fixture(&format!("{name}.tif"))).unwrap();
        assert_eq!(grid.place, PLACE, "{name}");
        assert!(agree(&grid.values, &expected().values, 0.0), "{name}: {:?}", grid.values);
        assert_eq!(grid.colours, expected().colours.filter(|_| matches!(name, "bands" | "planes")));
    }
    let options = ReadOptions { colour: Some(fixture("colour.tif")), ..ReadOptions::default() };
    assert_eq!(raster::read(&fixture("point.tif"), &options).unwrap().0.colours, expected().colours);
    let sparse = read(&fixture("sparse.tif")).unwrap();
    assert!(sparse.values[15] == 15.0 && sparse.values[16].is_nan());
}

#[test]
fn other_units_and_shapes_are_never_read_as_square_metres() {
    for (name, why) in [
        ("degrees", "in degrees"),
        ("feet", "--height-scale 0.3048"),
        ("rotated", "rotated"),
        ("oblong", "0.5 by 1 m"),
        ("colour", "--colour"),
    ] {
        let error = read(&fixture(&format!("{name}.tif"))).unwrap_err().to_string();
        assert!(error.contains(why) && error.contains(name), "{error}");
    }
    let options = ReadOptions { height_scale: Some(0.3048), ..ReadOptions::default() };
    let (feet, notices) = raster::read(&fixture("feet.tif"), &options).unwrap();
    assert!((feet.place.cell - 0.1524).abs() < 1e-6 && feet.values[1] == 0.3048 && notices.len() == 1);
    let arc_second = read_text("ncols 1\nnrows 1\nxllcorner 15\nyllcorner 37\ncellsize 0.000277777778\n5");
    assert!(arc_second.unwrap_err().cause.contains("degrees"));
}

#[test]
fn ascii_grids_are_read_as_people_write_them() {
    for text in [
        "ncols 2\nnrows 2\nxllcorner -1\nyllcorner 3\ncellsize 2\n1.5 -9999\n3 4",
        "\u{feff}NCOLS\t2\r\nNROWS 2\r\nXLLCENTER 0\r\nYLLCENTER 4\r\nCELLSIZE 2,0\r\nNODATA_VALUE nan\r\n1,5 NaN 3\r\n4\r\n",
        "nrows 2\nncols 2\nxllcorner -1\nyllcorner 3\ndx 2\ndy 2\nNODATA_value -3.4028234663852886e+38\n15e-1 -3.40282e+38\n+3 4.\n",
        "ncols 2\nnrows 2\nxllcorner -1\nyllcorner 3\ncellsize 2\nnodata_value 0\n1.5 0.0\n3 4",
    ] {
        let grid = read_text(text).unwrap();
        let wide = text.trim_start_matches('\u{feff}').encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(read_text(Vec::from_iter([0xff, 0xfe].into_iter().chain(wide))).unwrap().place, grid.place);
        assert_eq!(grid.place, Georeference { rows: 2, cols: 2, cell: 2.0, west: -1.0, north: 7.0, epsg: None });
        assert!(agree(&grid.values, &[1.5, f32::NAN, 3.0, 4.0], 0.0), "{text}");
    }
}

#[test]
fn bad_files_say_what_is_wrong() {
    let header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    for (text, why) in [
        (format!("{header}1 2\n3 x"), "line 7: \"x\" is not a number"),
        (format!("{header}1 2\n3"), "ends in row 2"),
        (format!("{header}1 2\n3 4\n5"), "more values"),
        (header.replace('2', "900000"), "the limit is"),
        (header.replace("size 1", "size 0"), "above 0"),
        ("x,y\n1,2".into(), "is not a map"),
    ] {
        let error = read_text(text).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn what_is_written_reads_back_and_leaves_nothing_stale() {
    let folder = tempfile::tempdir().unwrap();
    for (name, within) in [("map.tif", 0.0), ("map.asc", 0.0), ("map.png", 0.004)] {
        let path = folder.path().join(name);
        let bare = Grid { place: Georeference { epsg: None, ..PLACE }, colours: None, ..expected() };
        for grid in [expected(), bare] {
            raster::write(&path, &grid).unwrap();
            let back = read(&path).unwrap();
            assert_eq!((back.place, &back.colours), (grid.place, &grid.colours), "{name}");
            assert!(agree(&back.values, &grid.values, within), "{name}");
        }
    }
    let path = folder.path().join("removed.tif");
    raster::write(&path, &expected()).unwrap();
    fs::remove_file(&path).unwrap();
    raster::write(&path, &Grid { colours: None, ..expected() }).unwrap();
    assert_eq!(read(&path).unwrap().colours, None);

    let alone = folder.path().join("alone.png");
    fs::rename(folder.path().join("map.png"), &alone).unwrap();
    let error = read(&alone).unwrap_err().cause;
    assert!(error.contains("--cell") && error.contains("--height-scale"));
}

#[test]
fn unknown_and_impassable_costs_stay_so() {
    let folder = tempfile::tempdir().unwrap();
    let values = vec![f32::INFINITY, f32::NAN, 0.7, 1.0, 5.5, 500.0];
    let costs = Grid { place: Georeference { rows: 2, cols: 3, ..PLACE }, values, colours: None };
    for path in ["costs.tif", "costs.asc"].map(|name| folder.path().join(name)) {
        raster::write_costs(&path, &costs, None).unwrap();
        assert!(agree(&read(&path).unwrap().values, &costs.values, 0.0));
    }
    raster::write_costs(&folder.path().join("it's #1.yaml"), &costs, None).unwrap();
    let beside = |end: &str| fs::read(folder.path().join(format!("it's #1.{end}"))).unwrap();
    assert_eq!(beside("pgm"), [&b"P5\n3 2\n255\n"[..], &[100, 255, 0, 0, 49, 98]].concat());
    let text = String::from_utf8([beside("yaml"), beside("params.yaml")].concat()).unwrap();
    for line in [
        "image: 'it''s #1.pgm'",
        "mode: raw",
        "[500000.250000, 4099999.750000, 0.0]",
        "trinary_costmap: false",
        "track_unknown_space: true",
    ] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn names_stay_text_in_what_is_written() {
    let (folder, grid) = (tempfile::tempdir().unwrap(), Grid { colours: None, ..expected() });
    for name in ["it's \"a\"", "mode: trinary #1", "<b>&amp;", "- [a, {b}] *c !d", "a\\b", " =1+1 ", "é\u{2028}"] {
        let path = folder.path().join(format!("{name}.yaml"));
        raster::write_costs(&path, &grid, None).unwrap();
        let map = yaml_rust2::YamlLoader::load_from_str(&fs::read_to_string(&path).unwrap()).unwrap().remove(0);
        assert_eq!((map["image"].as_str(), map["mode"].as_str()), (Some(&*format!("{name}.pgm")), Some("raw")));
        assert!(path.with_extension("pgm").is_file() && map.as_hash().unwrap().len() == 7);
    }
    let path = folder.path().join("a\nnegate: 1.yaml");
    assert!(raster::write_costs(&path, &grid, None).unwrap_err().cause.contains("plain text") && !path.exists());

    let (path, place) = (folder.path().join("map.png"), Georeference { epsg: Some(32161), ..PLACE });
    raster::write(&path, &Grid { place, ..grid }).unwrap();
    assert!(fs::read_to_string(path.with_extension("png.aux.xml")).unwrap().contains("Puerto Rico &amp; Virgin"));
    assert_eq!(read(&path).unwrap().place, place);
}

#[test]
fn any_grid_has_a_picture() {
    for (rows, cols, value) in [(1, 1, f32::NAN), (1, 5000, 1.0), (3000, 2, f32::INFINITY), (4, 4, 1e30)] {
        let grid =
            Grid { place: Georeference { rows, cols, ..PLACE }, values: vec![value; rows * cols], colours: None };
        let lines = [vec![], vec![PLACE.centre(0, 0), [f64::NAN, 1e300]]];
        assert!(raster::picture(&grid, Picture::Costs, &lines).starts_with(b"\x89PNG"));
    }
}

#[test]
fn a_projection_file_gives_the_units() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.asc");
    fs::write(&path, "ncols 1\nnrows 1\nxllcorner 15\nyllcorner 37\ncellsize 1\n5").unwrap();
    let globe = r#"GEOGCS["WGS 84",DATUM["D",SPHEROID["S",6378137.0,298.25]],UNIT["Degree",0.0174532925]]"#;
    let feet = format!(r#"PROJCS["P",{globe},PROJECTION["Lambert"],UNIT["Foot_US",0.3048006096]]"#);
    for (text, why) in [(globe, "in degrees"), (&feet, "0.3048"), ("Projection GEOGRAPHIC\nUnits DD", "in degrees")] {
        fs::write(path.with_extension("prj"), text).unwrap();
        assert!(read(&path).unwrap_err().cause.contains(why), "{text}");
    }
}
