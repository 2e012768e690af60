//! Passes over the GPS times of point formats 1 to 5, whose codes lie between those of the other fields.
//!
//! laz's own decoder recurses on each switch between sequences of times. A few bytes of 0xFF, as erased flash has them,
//! can hold enough switches to overflow the stack, which no guard catches.

use std::io::{self, Read};

use laz::decoders::ArithmeticDecoder;
use laz::decompressors::{IntegerDecompressor, IntegerDecompressorBuilder};
use laz::models::{ArithmeticModel, ArithmeticModelBuilder};
use laz::record::FieldDecompressor;

const SEQUENCES: usize = 4;

/// As much of one run of times as decides how the next is coded.
#[derive(Clone, Copy, Default)]
struct Sequence {
    /// The usual step; 0 until there is one.
    step: i32,
    /// After four steps far from the usual, the last becomes the usual.
    outliers: u8,
}

pub struct Times {
    /// The symbols of a sequence without a usual step, and of one with it.
    without_step: ArithmeticModel,
    with_step: ArithmeticModel,
    integers: IntegerDecompressor,
    sequences: [Sequence; SEQUENCES],
    current: usize,
    newest: usize,
}

impl Default for Times {
    fn default() -> Self {
        Self {
            without_step: ArithmeticModelBuilder::new(6).build(),
            with_step: ArithmeticModelBuilder::new(516).build(),
            integers: IntegerDecompressorBuilder::new().bits(32).contexts(9).build_initialized(),
            sequences: Default::default(),
            current: 0,
            newest: 0,
        }
    }
}

impl Times {
    /// Passes a step that is near a multiple of the usual one. Each range of multiples has a context of its own.
    fn pass_step(&mut self, code: &mut ArithmeticDecoder<impl Read>, symbol: i32) -> io::Result<()> {
        let (multiple, context, is_outlier) = match symbol {
            0 => (0, 7, true),
            1 => (1, 1, false),
            2..10 => (symbol, 2, false),
            10..500 => (symbol, 3, false),
            500 => (500, 4, true),
            501..510 => (500 - symbol, 5, false),
            _ => (-10, 6, true),
        };
        let own = &mut self.sequences[self.current];
        let step = self.integers.decompress(code, own.step.wrapping_mul(multiple), context)?;
        own.outliers = if multiple == 1 { 0 } else { own.outliers + u8::from(is_outlier) };
        if own.outliers > 3 {
            *own = Sequence { step, outliers: 0 };
        }
        Ok(())
    }
}

impl<R: Read> FieldDecompressor<R> for Times {
    fn size_of_field(&self) -> usize {
        size_of::<f64>()
    }

    fn decompress_first(&mut self, source: &mut R, field: &mut [u8]) -> io::Result<()> {
        source.read_exact(field)
    }

    fn decompress_with(&mut self, code: &mut ArithmeticDecoder<R>, _: &mut [u8]) -> io::Result<()> {
        // An encoder switches once at most.
        for _ in 0..SEQUENCES {
            let has_step = self.sequences[self.current].step != 0;
            let symbol = code.decode_symbol(if has_step { &mut self.with_step } else { &mut self.without_step })?;
            match (has_step, symbol) {
                // The same time again.
                (false, 0) | (true, 511) => {}
                (false, 1) => self.sequences[self.current].step = self.integers.decompress(code, 0, 0)?,
                (true, ..511) => self.pass_step(code, symbol as i32)?,
                // A whole time, which begins a sequence.
                (false, 2) | (true, 512) => {
                    self.integers.decompress(code, 0, 8).and_then(|_| code.read_int())?;
                    self.newest = (self.newest + 1) % SEQUENCES;
                    (self.current, self.sequences[self.newest]) = (self.newest, Sequence::default());
                }
                _ => {
                    self.current = (self.current + symbol as usize - if has_step { 512 } else { 2 }) % SEQUENCES;
                    continue;
                }
            }
            return Ok(());
        }
        Err(super::chunk::corrupt())
    }
}
