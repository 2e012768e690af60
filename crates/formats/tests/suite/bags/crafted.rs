//! MCAP files made record by record, for what no recorder writes on request.

use std::fs;

use groundsense_data::Result;
use groundsense_formats::bag::Bag;
use tempfile::NamedTempFile;

const MAGIC: &[u8] = b"\x89MCAP0\r\n";

pub fn record(opcode: u8, fields: &[&[u8]]) -> Vec<u8> {
    let fields = fields.concat();
    [&[opcode], &(fields.len() as u64).to_le_bytes()[..], &fields].concat()
}

pub fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

pub fn schema(kind: &str, definition: &str) -> Vec<u8> {
    record(3, &[&[1, 0], &text(kind), &text(""), &text(definition)])
}

pub fn channel(id: u16, topic: &str, encoding: &str) -> Vec<u8> {
    record(4, &[&id.to_le_bytes(), &[1, 0], &text(topic), &text(encoding), &text("")])
}

/// Of channel 0.
pub fn message(bytes: &[u8]) -> Vec<u8> {
    record(5, &[&[0; 6], &[1; 16], bytes])
}

pub fn chunk(codec: &str, size: u64, packed: &[u8]) -> Vec<u8> {
    let length = (packed.len() as u64).to_le_bytes();
    record(6, &[&[1; 16], &size.to_le_bytes(), &[0; 4], &text(codec), &length, packed])
}

/// A whole file, with no summary.
pub fn file(records: &[Vec<u8>]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, [MAGIC, &records.concat(), &record(15, &[&[0; 4]]), &record(2, &[&[0; 20]]), MAGIC].concat())
        .unwrap();
    file
}

/// One topic of ROS 1 messages.
pub fn topic(kind: &str, definition: &str, messages: &[Vec<u8>]) -> NamedTempFile {
    let messages = messages.iter().flat_map(|bytes| message(bytes)).collect();
    file(&[schema(kind, definition), channel(0, "/topic", "ros1"), messages])
}

/// The opened bag, which took less than 16 MB to open.
pub fn open(file: &NamedTempFile) -> Result<Bag> {
    crate::memory::within(16 << 20, || Bag::open(file.path()))
}
