//! Statistics of one channel in the time domain.

use super::{FLOOR, Row};
use crate::simd::Lanewise;

/// Variance, range, mean step, the kurtosis of the samples and of the steps, skewness, and zero crossings.
pub const COUNT: usize = 7;

#[inline(always)]
pub fn remove_mean<V: Lanewise>(zero: V, samples: &mut [V::Cell]) -> V {
    // Taking out the first sample first makes a frozen channel exactly zero.
    let (first, mut sum) = (zero.get(&samples[0]), zero);
    for sample in &*samples {
        sum = sum + (zero.get(sample) - first);
    }
    let mean = sum * (1.0 / samples.len() as f32);
    for sample in samples {
        *sample = (zero.get(sample) - first - mean).cell();
    }
    first + mean
}

#[inline(always)]
pub fn measure<V: Lanewise>(zero: V, samples: &[V::Cell], row: &mut Row<'_, V>) {
    let (mut high, mut low) = (zero, zero);
    for sample in samples {
        (high, low) = (high.at_least(zero.get(sample)), low.at_most(zero.get(sample)));
    }
    // Moments are taken in units of the range, where fourth powers neither overflow nor vanish.
    let range = high - low;
    let scale = (range + FLOOR).inverse();
    let mut last = zero.get(&samples[0]) * scale;
    let [mut squares, mut cubes, mut fourths, mut steps, mut step_squares, mut step_fourths, mut crossings] = [zero; 7];
    for sample in samples {
        let here = zero.get(sample) * scale;
        let (square, step) = (here * here, here - last);
        (squares, cubes, fourths) = (squares + square, cubes + square * here, fourths + square * square);
        (steps, step_squares) = (steps + step.size(), step_squares + step * step);
        step_fourths = step_fourths + (step * step) * (step * step);
        crossings = (here * last).if_below(zero, crossings + 1.0, crossings);
        last = here;
    }
    let (each, each_step) = (1.0 / samples.len() as f32, 1.0 / (samples.len() - 1) as f32);
    let (variance, step_variance) = (squares * each + FLOOR, step_squares * each_step + FLOOR);
    for &size in &[
        variance * range * range,
        range,
        steps * each_step * range,
        fourths * each / (variance * variance),
        step_fourths * each_step / (step_variance * step_variance),
    ] {
        row.push_log(size);
    }
    row.push(cubes * each / (variance * variance.root()));
    row.push(crossings * each_step);
}
