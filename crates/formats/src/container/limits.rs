//! How much a packed table may unpack to.

use std::io::{self, Read};

/// Logs shrink 3 to 20 times, and those of a simulated robot that stands still under 100 times.
const MOST_GROWTH: u64 = 250;
/// Any file may unpack to this.
const HARMLESS_BYTES: u64 = 16 << 20;

/// The most that so many `packed` bytes may stand for.
pub fn most_unpacked(packed: u64) -> u64 {
    packed.saturating_mul(MOST_GROWTH).max(HARMLESS_BYTES)
}

pub fn check_growth(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked <= most_unpacked(packed) {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to more than {MOST_GROWTH} times its size; if it is sound, save its table as plain CSV"
    )))
}

/// Fails once its source has given too much for the bytes that it has taken in.
pub struct Limited<R, F> {
    source: R,
    packed: F,
    unpacked: u64,
}

impl<R, F: Fn(&R) -> u64> Limited<R, F> {
    pub fn new(source: R, packed: F) -> Self {
        Self { source, packed, unpacked: 0 }
    }
}

impl<R: Read, F: Fn(&R) -> u64> Read for Limited<R, F> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(bytes)?;
        self.unpacked += read as u64;
        check_growth((self.packed)(&self.source), self.unpacked).map(|()| read)
    }
}
