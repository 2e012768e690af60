//! Numeric kernels, written once and dispatched to the best instruction set at run time.
//!
//! No result depends on how many rows are processed together, so a live stream and a batch give
//! the same bits.

mod elementwise;
mod panels;

pub use elementwise::{
    all_below, argmax, dot, exp_in_place, ln_in_place, normalise, softmax_rows, sqrt_in_place, tanh_in_place,
};
pub(crate) use elementwise::{exp, ln};
pub use panels::{Points, pack_row, panel_dots};

use fearless_simd::{Level, f32x16, prelude::*};

/// Values in one vector. Narrower instruction sets use several registers for it.
pub const LANES: usize = 16;

/// `len`, rounded up to whole vectors.
pub const fn padded(len: usize) -> usize {
    len.next_multiple_of(LANES)
}

/// The best instruction set that is known to be there.
#[inline]
pub fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// `values` as whole vectors; what is left over is not included.
#[inline(always)]
pub fn vectors(values: &[f32]) -> &[[f32; LANES]] {
    values.as_chunks().0
}

/// The mutable form of [`vectors`].
#[inline(always)]
pub fn vectors_mut(values: &mut [f32]) -> &mut [[f32; LANES]] {
    values.as_chunks_mut().0
}

/// Loads one vector.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}
