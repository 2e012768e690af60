//! A PCD, PLY, LAS or LAZ file.

#![no_main]

#[path = "common/folder.rs"]
mod folder;

use std::panic;

use groundsense_data::Notice;
use groundsense_formats::cloud::CloudReader;

/// laz counts on sums that wrap, and asserts what only sound data keep to. Neither check is in a release build, so
/// these two kinds of panic are left to the reader's guard. Any other is a finding.
fn pass_over_debug_checks() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let text = panic.payload_as_str().unwrap_or_default();
        let is_debug_only = text.ends_with("with overflow") || text.starts_with("assertion failed: sym <");
        if !(is_debug_only && panic.location().is_some_and(|place| place.file().contains("laz-"))) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: pass_over_debug_checks(), |input: &[u8]| {
    let Ok(mut reader) = CloudReader::open(&folder::put("cloud", Some(input))) else { return };
    let mut block = Vec::new();
    while reader.next_block(&mut block) {
        assert!(block.iter().flat_map(|point| point.position).all(f64::is_finite));
    }
    let (read, promised) = (reader.points_read(), reader.points());
    let is_told = reader.finish().iter().any(|notice| matches!(notice, Notice::Damage(_)));
    assert!(read == promised || (read < promised && is_told));
});
