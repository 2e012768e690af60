//! A PCD, PLY, LAS or LAZ file.

#![no_main]

#[path = "common/folder.rs"]
mod folder;

use groundsense_data::Notice;
use groundsense_formats::cloud::CloudReader;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(mut reader) = CloudReader::open(&folder::put("cloud", Some(input))) else { return };
    let mut block = Vec::new();
    while reader.next_block(&mut block) {
        assert!(block.iter().flat_map(|point| point.position).all(f64::is_finite));
    }
    let (read, promised) = (reader.points_read(), reader.points());
    let is_told = reader.finish().iter().any(|notice| matches!(notice, Notice::Damage(_)));
    assert!(read == promised || (read < promised && is_told));
});
