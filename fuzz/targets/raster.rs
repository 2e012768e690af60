//! An ESRI ASCII grid, a GeoTIFF or a PNG, then perhaps its world file, `.aux.xml`, `.prj` and colours. A small map is
//! also written, as heights and as costs for Nav2.

#![no_main]

#[path = "common/folder.rs"]
mod folder;

use groundsense_formats::raster::{self, ReadOptions};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut pieces = folder::pieces(input);
    let path = folder::put("map.png", pieces.next());
    for name in ["map.pgw", "map.png.aux.xml", "map.prj", "map.png.colour.png"] {
        folder::put(name, pieces.next().filter(|piece| !piece.is_empty()));
    }
    let told = ReadOptions { cell: Some(1.0), height_scale: Some(1.0), ..ReadOptions::default() };
    let Ok((map, _)) = raster::read(&path, &ReadOptions::default()).or_else(|_| raster::read(&path, &told)) else {
        return;
    };
    let place = map.place;
    assert!(place.cell > 0.0 && (place.cell + place.west + place.north).is_finite());
    assert!(map.values.len() == place.cells() && map.colours.as_ref().is_none_or(|all| all.len() == place.cells()));
    if place.cells() <= 64 {
        let copy = path.with_file_name(["copy.tif", "copy.asc", "copy.png"][input.len() % 3]);
        raster::write(&copy, &map).unwrap();
        raster::write_costs(&path.with_file_name("costs.yaml"), &map, None).unwrap();
    }
});
