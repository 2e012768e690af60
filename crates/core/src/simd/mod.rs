//! Numeric kernels, written once and dispatched to the best instruction set at run time.
//!
//! No result depends on how many rows are processed together, so a live stream and a batch give
//! the same bits.

mod elementwise;
mod lanewise;
mod panels;
mod transposition;
// Lets one kernel serve processors with vectors and those without.
#[cfg_attr(any(target_feature = "sse2", target_arch = "aarch64", target_feature = "simd128"), path = "step/wide.rs")]
#[cfg_attr(
    not(any(target_feature = "sse2", target_arch = "aarch64", target_feature = "simd128")),
    path = "step/single.rs"
)]
pub(crate) mod step;

pub use elementwise::{
    all_below, argmax, dot, exp_in_place, ln_in_place, normalise, softmax_rows, sqrt_in_place, tanh_in_place,
};
pub(crate) use lanewise::Lanewise;
pub use panels::{Points, pack_row, panel_dots};
pub(crate) use step::{exp, ln};
pub(crate) use transposition::blocks;
pub use transposition::{transpose, turned};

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

/// `values` as whole steps; what is left over is not included.
#[inline(always)]
pub(crate) fn steps(values: &[f32]) -> &[[f32; step::STEP]] {
    values.as_chunks().0
}

/// `x`, or `least` if that is more or `x` is NaN. Unlike `max`, it is never a call.
#[inline(always)]
pub(crate) fn larger(x: f32, least: f32) -> f32 {
    if x > least { x } else { least }
}

/// `x`, brought within `limit` of zero. NaN becomes the lower limit.
#[inline(always)]
pub(crate) fn limited(x: f32, limit: f32) -> f32 {
    let x = larger(x, -limit);
    if x < limit { x } else { limit }
}
