//! An MCAP file. Seeds without checksums reach furthest.

#![no_main]

#[path = "common/bag.rs"]
mod bag;
#[path = "common/folder.rs"]
mod folder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| bag::read(&folder::put("drive.mcap", Some(input))));
