//! Maps that are cut or corrupt, or that claim too much.

use super::*;
use crate::memory::within;

/// Cuts `file` at many places: the `map` must then be refused, or be as it was. `unseen` are lengths that look whole.
fn cut(map: &Path, file: &Path, unseen: impl Fn(usize, &[u8]) -> bool) {
    let (bytes, whole) = (fs::read(file).unwrap(), read(map).unwrap());
    let lengths = (0..bytes.len()).filter(|length| length % 13 == 0 || length + 100 > bytes.len());
    for length in lengths.filter(|&length| !unseen(length, &bytes)) {
        fs::write(file, &bytes[..length]).unwrap();
        let is_same = |own: &Grid| {
            (own.place, &own.colours) == (whole.place, &whole.colours) && agree(&own.values, &whole.values, 0.0)
        };
        assert!(read(map).as_ref().map_or_else(|error| error.file.is_some(), is_same), "{file:?} cut at {length}");
    }
    fs::write(file, bytes).unwrap();
}

#[test]
fn no_cut_map_passes_for_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    for name in ["tiled-lzw.tif", "zstd-big.tif", "point.tif", "scaled.tif", "planes.tif", "sparse.tif"] {
        fs::copy(fixture(name), at(name)).unwrap();
        cut(&at(name), &at(name), |_, _| false);
    }
    ["map.tif", "map.png", "map.asc"].iter().for_each(|name| raster::write(&at(name), &expected()).unwrap());
    let in_last_number = |length, bytes: &[u8]| !bytes[length..].trim_ascii_end().iter().any(u8::is_ascii_whitespace);
    cut(&at("map.asc"), &at("map.asc"), in_last_number);
    cut(&at("map.asc"), &at("map.prj"), |length, _| length <= "PROJCS".len());
    cut(&at("map.png"), &at("map.pgw"), in_last_number);
    for (map, end) in [("map.tif", ""), ("map.png", ""), ("map.tif", ".colour.png")] {
        cut(&at(map), &at(&format!("{map}{end}")), |_, _| false);
    }
    fs::write(at("map.tif.aux.xml"), "<PAMDataset><Offset>3</Offset><Scale>0.01</Scale></PAMDataset>").unwrap();
    cut(&at("map.tif"), &at("map.tif.aux.xml"), |_, _| false);
}

#[test]
fn a_corrupt_byte_gives_an_error_or_a_whole_grid() {
    for name in ["tiled-lzw.tif", "planes.tif", "point.tif"] {
        let bytes = fs::read(fixture(name)).unwrap();
        for (at, byte) in (0..400).flat_map(|at| [0, 1, 0x7f].map(|byte| (at, byte))) {
            let read = within(16 << 20, || read_text([&bytes[..at], &[byte], &bytes[at + 1..]].concat()));
            assert!(read.ok().is_none_or(|grid| grid.values.len() == grid.place.cells()), "{name} at {at}");
        }
    }
}

/// One cell of 8 bits in one strip, but for these tags, each with its type, count and value.
fn tiff(changes: &[(u16, u16, u32, u32)]) -> Vec<u8> {
    let usual = [(256, 1), (257, 1), (258, 8), (262, 1), (273, 0), (279, 1)].map(|(tag, value)| (tag, 4, 1, value));
    let is_tiled = changes.iter().any(|change| change.0 == 322);
    let tags = usual.iter().filter(|tag| !is_tiled || tag.0 < 273).chain(changes);
    let tags = Vec::from_iter(tags.map(|&(tag, kind, count, value)| {
        [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &value.to_le_bytes()].concat()
    }));
    [b"II*\0\x08\0\0\0", &[tags.len() as u8, 0][..], &tags.concat(), &[0; 4]].concat()
}

fn png(side: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, side, side).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    bytes
}

#[test]
fn a_header_that_claims_too_much_is_refused_and_takes_no_memory() {
    let sides = |side| tiff(&[(256, 4, 1, side), (257, 4, 1, side)]);
    for (bytes, why) in [
        (b"ncols 16384 nrows 16384 1 2 3".into(), "ends in row 1"),
        (png(16385), "the limit is"),
        (png(16384), "cannot hold"),
        (sides(16385), "the limit is"),
        (sides(16384), "too short"),
        (tiff(&[(322, 4, 1, 1 << 31), (323, 4, 1, 16), (324, 4, 1, 0), (325, 4, 1, 9)]), "more than 1 GiB"),
        (tiff(&[(273, 4, 8_000_000, 0)]), "longer than the file"),
        (tiff(&[(42113, 2, 20, 90)]), "cut short"),
        (tiff(&[(262, 4, 1, 0)]), "white as zero"),
    ] {
        let cause = within(2 << 20, || read_text(bytes)).unwrap_err().cause;
        assert!(cause.contains(why), "{cause}");
    }
}

#[test]
fn a_strip_that_was_left_out_is_unknown() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, tiff(&[(279, 4, 1, 0)])).unwrap();
    let options = ReadOptions { cell: Some(1.0), ..ReadOptions::default() };
    assert!(raster::read(file.path(), &options).unwrap().0.values[0].is_nan());
}
