//! Files and pipes for the targets that read tables and sound.
#![allow(dead_code, reason = "each target uses some")]

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

pub fn folder() -> &'static Path {
    FOLDER.path()
}

pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Gives at most so many bytes at a time.
pub struct Pipe(Cursor<Vec<u8>>, u64);

pub fn pipe(bytes: &[u8], step: u64) -> Pipe {
    Pipe(Cursor::new(bytes.into()), step)
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(bytes)
    }
}

/// A zip that stores its `members` as they are, so that a change reaches their readers.
pub fn zip<'a>(members: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let (mut bytes, mut index, mut count) = (Vec::new(), Vec::new(), 0);
    for (name, body) in members {
        let sizes = [crc32fast::hash(body), body.len() as u32, body.len() as u32, name.len() as u32];
        let shared = [&b"\x14\0\0\0\0\0\0\0\x21\0"[..], &sizes.map(u32::to_le_bytes).concat()].concat();
        let place = (bytes.len() as u32).to_le_bytes();
        index.extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &place, name.as_bytes()].concat());
        bytes.extend([b"PK\x03\x04", &shared[..], name.as_bytes(), body].concat());
        count += 1;
    }
    let end = [0, count << 16 | count, index.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat();
    [&bytes[..], &index, b"PK\x05\x06", &end, &[0; 2]].concat()
}
