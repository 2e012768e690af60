//! Functions of each value of a slice, and reductions.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{LANES, level, load};

/// `exp` saturates here, far from infinity and from subnormals, which are slow.
const EXP_LIMIT: f32 = 60.0;

#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (core::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let x = x.max(-EXP_LIMIT).min(EXP_LIMIT);
    let doublings = (x * LOG2_E).round_ties_even();
    let rest = doublings.mul_add(-LN_2_LOW, doublings.mul_add(-LN_2_HIGH, x));
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, term);
    }
    let exponent: u32x16<S> = (doublings.to_int::<i32x16<S>>() + 127).cast_unsigned();
    series * f32x16::from_bits(exponent << 23)
}

#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // x = 2^exponent * mantissa, with the mantissa between 1/sqrt(2) and sqrt(2).
    let offset = x.max(f32::MIN_POSITIVE).to_bits().cast_signed() - FRAC_1_SQRT_2.to_bits() as i32;
    let exponent: f32x16<S> = (offset >> 23).to_float();
    let mantissa = f32x16::from_bits(((offset & 0x007f_ffff) + FRAC_1_SQRT_2.to_bits() as i32).cast_unsigned());
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = f32x16::splat(simd, 2.0 / 7.0);
    for term in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = series.mul_add(ratio * ratio, term);
    }
    exponent.mul_add(LN_2, series * ratio)
}

#[inline(always)]
fn tanh<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let grown = exp(simd, x + x);
    (grown - 1.0) / (grown + 1.0)
}

#[inline(always)]
fn sqrt<S: Simd>(_: S, x: f32x16<S>) -> f32x16<S> {
    x.sqrt()
}

macro_rules! in_place {
    ($(#[$doc:meta])* $name:ident, $function:ident) => {
        $(#[$doc])*
        pub fn $name(values: &mut [f32]) {
            #[simd]
            fn run<S: Simd>(simd: S, values: &mut [f32]) {
                let (whole, tail) = values.as_chunks_mut::<LANES>();
                for vector in whole {
                    $function(simd, load(simd, vector)).store_array(vector);
                }
                if !tail.is_empty() {
                    let mut last = [1.0; LANES];
                    last[..tail.len()].copy_from_slice(tail);
                    tail.copy_from_slice(&$function(simd, load(simd, &last)).as_slice()[..tail.len()]);
                }
            }
            dispatch!(level(), simd => run(simd, values));
        }
    };
}

in_place!(
    /// Replaces each value by its exponential, saturating at e^±60.
    exp_in_place, exp
);
in_place!(
    /// Replaces each value by its natural logarithm. Zero gives -87.3.
    ln_in_place, ln
);
in_place!(
    /// Replaces each value by its hyperbolic tangent.
    tanh_in_place, tanh
);
in_place!(
    /// Replaces each value by its square root.
    sqrt_in_place, sqrt
);

/// The inner product of two slices of one length.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    #[simd]
    fn run<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
        let ((a, a_tail), (b, b_tail)) = (a.as_chunks(), b.as_chunks());
        let mut sum = f32x16::splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            sum = load(simd, a).mul_add(load(simd, b), sum);
        }
        a_tail.iter().zip(b_tail).fold(sum.reduce_sum(), |sum, (a, b)| sum + a * b)
    }
    dispatch!(level(), simd => run(simd, a, b))
}

/// Whether the size of every value is below `limit`, which that of a NaN is not.
pub fn all_below(values: &[f32], limit: f32) -> bool {
    #[simd]
    fn run<S: Simd>(_: S, values: &[f32]) -> u32 {
        // Sizes sort as their bits do, with NaN last.
        let mut largest = 0;
        for value in values {
            largest = largest.max(value.abs().to_bits());
        }
        largest
    }
    dispatch!(level(), simd => run(simd, values)) < limit.to_bits()
}

/// The place of the largest value; the first of equals.
#[inline]
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// Scales weights to sum to one. Weights with no usable sum become uniform.
#[inline]
pub fn normalise(weights: &mut [f32]) {
    let sum: f32 = weights.iter().sum();
    if sum.is_normal() && sum > 0.0 {
        let scale = 1.0 / sum;
        weights.iter_mut().for_each(|weight| *weight *= scale);
    } else {
        weights.fill(1.0 / weights.len() as f32);
    }
}

/// Turns each row of `width` scores into probabilities.
pub fn softmax_rows(scores: &mut [f32], width: usize) {
    for row in scores.chunks_exact_mut(width) {
        let top = row.iter().fold(f32::MIN, |top, &score| top.max(score));
        row.iter_mut().for_each(|score| *score -= top);
    }
    exp_in_place(scores);
    scores.chunks_exact_mut(width).for_each(normalise);
}
