//! A ROS 1 bag.

#![no_main]

#[path = "common/bag.rs"]
mod bag;
#[path = "common/folder.rs"]
mod folder;

libfuzzer_sys::fuzz_target!(|input: &[u8]| bag::read(&folder::put("drive.bag", Some(input))));
