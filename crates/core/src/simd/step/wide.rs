//! A step of sixteen values, for processors with vectors.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

pub(crate) use crate::simd::elementwise::{exp, ln};

/// The values of one step.
pub const STEP: usize = crate::simd::LANES;
pub type Step<S> = f32x16<S>;

/// What gives a [`Step`] its methods.
pub mod methods {
    pub use fearless_simd::prelude::*;
}

#[inline(always)]
pub fn same<S: Simd>(simd: S, x: f32) -> Step<S> {
    f32x16::splat(simd, x)
}

/// Loads the step at the start of `values`.
#[inline(always)]
pub fn get<S: Simd>(simd: S, values: &[f32]) -> Step<S> {
    f32x16::from_slice(simd, &values[..STEP])
}

/// Stores a step at the start of `values`.
#[inline(always)]
pub fn put<S: Simd>(step: Step<S>, values: &mut [f32]) {
    step.store_slice(&mut values[..STEP]);
}

#[inline(always)]
pub fn at_least<S: Simd>(x: Step<S>, least: Step<S>) -> Step<S> {
    x.max(least)
}

#[inline(always)]
pub fn at_most<S: Simd>(x: Step<S>, most: Step<S>) -> Step<S> {
    x.min(most)
}

/// The nearest whole number to a small `x`.
#[inline(always)]
pub fn round<S: Simd>(x: Step<S>) -> Step<S> {
    x.round_ties_even()
}

#[inline(always)]
pub fn sqrt<S: Simd>(_: S, x: Step<S>) -> Step<S> {
    x.sqrt()
}

/// 2 to the power of a small whole number.
#[inline(always)]
pub fn power_of_two<S: Simd>(whole: Step<S>) -> Step<S> {
    let exponent: u32x16<S> = (whole.to_int::<i32x16<S>>() + 127).cast_unsigned();
    f32x16::from_bits(exponent << 23)
}

/// The exponent and mantissa of `x` = 2^exponent * mantissa, with the mantissa from `least` to twice that.
#[inline(always)]
pub fn split<S: Simd>(x: Step<S>, least: f32) -> [Step<S>; 2] {
    let offset = x.to_bits().cast_signed() - least.to_bits() as i32;
    [(offset >> 23).to_float(), f32x16::from_bits(((offset & 0x007f_ffff) + least.to_bits() as i32).cast_unsigned())]
}
