//! Statistics of one channel in the time domain.
//!
//! A channel's row is zero from its last sample on, for at least one whole vector.

use super::FLOOR;
use crate::simd::step::{STEP, at_least, at_most, get, methods::*, places, same};
use crate::simd::steps;

/// Variance, range, mean step, and the kurtosis of the samples and of the steps.
pub const LOGGED: usize = 5;
/// Skewness, and the share of steps that cross zero.
pub const PLAIN: usize = 2;

#[inline(always)]
pub fn remove_mean<S: Simd>(simd: S, channel: &mut [f32], samples: usize) -> f32 {
    // Taking out the first sample first makes a frozen channel exactly zero.
    let first = channel[0];
    channel[..samples].iter_mut().for_each(|sample| *sample -= first);
    let mut sum = same(simd, 0.0);
    for vector in steps(&channel[..samples.next_multiple_of(STEP)]) {
        sum += get(simd, vector);
    }
    let mean = sum.reduce_sum() / samples as f32;
    channel[..samples].iter_mut().for_each(|sample| *sample -= mean);
    first + mean
}

#[inline(always)]
pub fn measure<S: Simd>(simd: S, channel: &[f32], samples: usize, logged: &mut [f32], plain: &mut [f32]) {
    let zero = same(simd, 0.0);
    let (here, next) = (steps(&channel[..samples.next_multiple_of(STEP)]), steps(&channel[1..]));
    let (mut high, mut low) = (zero, zero);
    for vector in here {
        (high, low) = (at_least(high, get(simd, vector)), at_most(low, get(simd, vector)));
    }
    // Moments are taken in units of the range, where fourth powers neither overflow nor vanish.
    let range = high.reduce_max() - low.reduce_min();
    let scale = 1.0 / (range + FLOOR);
    let mut place = places(simd, 0);
    let [mut squares, mut cubes, mut fourths, mut steps, mut step_squares, mut step_fourths, mut crossings] = [zero; 7];
    for (here, next) in here.iter().zip(next) {
        let (here, next) = (get(simd, here) * scale, get(simd, next) * scale);
        let step = place.simd_lt((samples - 1) as f32).select(next - here, zero);
        let (square, step_square) = (here * here, step * step);
        squares += square;
        cubes = square.mul_add(here, cubes);
        fourths = square.mul_add(square, fourths);
        steps += step.abs();
        step_squares += step_square;
        step_fourths = step_square.mul_add(step_square, step_fourths);
        crossings = (here * next).simd_lt(0.0).select(crossings + 1.0, crossings);
        place += STEP as f32;
    }
    let (each, each_step) = (1.0 / samples as f32, 1.0 / (samples - 1) as f32);
    let variance = squares.reduce_sum() * each + FLOOR;
    let step_variance = step_squares.reduce_sum() * each_step + FLOOR;
    logged.copy_from_slice(&[
        variance * range * range,
        range,
        steps.reduce_sum() * each_step * range,
        fourths.reduce_sum() * each / (variance * variance),
        step_fourths.reduce_sum() * each_step / (step_variance * step_variance),
    ]);
    let skewness = cubes.reduce_sum() * each / (variance * libm::sqrtf(variance));
    plain.copy_from_slice(&[skewness, crossings.reduce_sum() * each_step]);
}
