//! Streams that arrive in pieces.

use std::io::{self, Cursor, Read};

use proptest::test_runner::{Config, RngSeed};

/// Gives at most each of its sizes in turn, over and over.
pub struct Pipe(Cursor<Vec<u8>>, Vec<u64>);

impl Pipe {
    pub fn new(bytes: &[u8], sizes: &[u64]) -> Self {
        Self(Cursor::new(bytes.into()), sizes.into())
    }
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.1.rotate_left(1);
        (&mut self.0).take(self.1[0]).read(bytes)
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Sizes of pieces, most of them small.
pub fn sizes() -> impl proptest::strategy::Strategy<Value = Vec<u64>> {
    proptest::collection::vec(proptest::prop_oneof![1..4_u64, 1..100_u64, 1..40_000_u64], 1..6)
}
