//! Functions of each value of a slice, and reductions.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::dispatch;
use fearless_simd_macros::simd;

use super::step::{self, STEP, Step, at_least, at_most, get, methods::*, put, same, sqrt};
use super::{larger, level};

/// `exp` saturates here, far from infinity and from subnormals, which are slow.
const EXP_LIMIT: f32 = 60.0;

#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: Step<S>) -> Step<S> {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (core::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let x = at_most(at_least(x, same(simd, -EXP_LIMIT)), same(simd, EXP_LIMIT));
    let doublings = step::round(x * LOG2_E);
    let rest = doublings.mul_add(-LN_2_LOW, doublings.mul_add(-LN_2_HIGH, x));
    let series = same(simd, 1.0 / 720.0).mul_add(rest, 1.0 / 120.0).mul_add(rest, 1.0 / 24.0).mul_add(rest, 1.0 / 6.0);
    series.mul_add(rest, 0.5).mul_add(rest, 1.0).mul_add(rest, 1.0) * step::power_of_two(doublings)
}

#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: Step<S>) -> Step<S> {
    let [exponent, mantissa] = step::split(at_least(x, same(simd, f32::MIN_POSITIVE)), FRAC_1_SQRT_2);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = same(simd, 2.0 / 7.0).mul_add(square, 2.0 / 5.0).mul_add(square, 2.0 / 3.0).mul_add(square, 2.0);
    exponent.mul_add(LN_2, series * ratio)
}

#[inline(always)]
fn tanh<S: Simd>(simd: S, x: Step<S>) -> Step<S> {
    let grown = exp(simd, x + x);
    (grown - 1.0) / (grown + 1.0)
}

macro_rules! in_place {
    ($(#[$doc:meta])* $name:ident, $function:ident) => {
        $(#[$doc])*
        pub fn $name(values: &mut [f32]) {
            #[simd]
            fn run<S: Simd>(simd: S, values: &mut [f32]) {
                let (whole, tail) = values.as_chunks_mut::<STEP>();
                for vector in whole {
                    put($function(simd, get(simd, vector)), vector);
                }
                if !tail.is_empty() {
                    let mut last = [1.0; STEP];
                    last[..tail.len()].copy_from_slice(tail);
                    put($function(simd, get(simd, &last)), &mut last);
tail.copy_from_slice(&last[..tail.len()]);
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
        let ((a, a_tail), (b, b_tail)) = (a.as_chunks::<STEP>(), b.as_chunks::<STEP>());
        let mut sum = same(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            sum = get(simd, a).mul_add(get(simd, b), sum);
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
        let top = row.iter().fold(f32::MIN, |top, &score| larger(score, top));
        row.iter_mut().for_each(|score| *score -= top);
    }
    exp_in_place(scores);
    scores.chunks_exact_mut(width).for_each(normalise);
}
