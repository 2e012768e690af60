//! A 3 x 3 kernel over two rows at once, by Winograd's F(2, 3): four products for each six.
//!
//! With the kernel's rows g and the input's d, let m = (g0 + g1 + g2) / 2 · (d1 + d2) and
//! n = (g0 - g1 + g2) / 2 · (d2 - d1). The upper row is m + n + g0 · (d0 - d2), and the lower m - n + g2 · (d3 - d1).

use fearless_simd::{f32x16, prelude::*};

use super::network::{Layer, OUTPUT_BLOCK};
use super::sweep::Sweep;
use crate::simd::LANES;

/// With fewer, the additions cost more than is saved.
const CHANNELS: core::ops::RangeInclusive<usize> = 4..=16;
const WIDTH: usize = 2 * LANES;

/// For each channel, a row of a kernel.
type Rows = [[[f32; OUTPUT_BLOCK]; 3]; *CHANNELS.end()];
type Sums<S> = [[f32x16<S>; 2]; OUTPUT_BLOCK];

/// Whether it serves this layer, and the registers can hold its sums.
#[inline(always)]
pub fn suits<S: Simd>(sweep: Sweep, layer: &Layer<'_>) -> bool {
    let is_even = sweep.rows.is_multiple_of(2) && sweep.run.is_multiple_of(WIDTH);
    S::f32s::LEN == LANES && sweep.kernel == 3 && is_even && CHANNELS.contains(&(layer.fan_in() / 9))
}

/// Adds `weights` times the row of `values` at `first`, plus `sign` times that at `second`.
#[inline(always)]
fn add<S: Simd>(
    simd: S,
    mut sums: Sums<S>,
    weights: &[[[f32; OUTPUT_BLOCK]; 3]],
    values: &[f32],
    [plane, _, across]: [usize; 3],
    [mut first, mut second]: [usize; 2],
    sign: f32,
) -> Sums<S> {
    for weights in weights {
        let (one, other) = (&values[first..][..2 * across + WIDTH], &values[second..][..2 * across + WIDTH]);
        for (tap, weights) in weights.iter().enumerate() {
            let (one, other) = (&one[tap * across..][..WIDTH], &other[tap * across..][..WIDTH]);
            for vector in 0..2 {
                let one = f32x16::from_slice(simd, &one[vector * LANES..][..LANES]);
                let value = one + f32x16::from_slice(simd, &other[vector * LANES..][..LANES]) * sign;
                for output in 0..OUTPUT_BLOCK {
                    sums[output][vector] = value.mul_add(weights[output], sums[output][vector]);
                }
            }
        }
        (first, second) = (first + plane, second + plane);
    }
    sums
}

#[inline(always)]
pub fn convolve<S: Simd>(simd: S, sweep: Sweep, layer: &Layer<'_>, values: &[f32], out: &mut [f32]) {
    let (Sweep { strides, rows, run, .. }, channels) = (sweep, layer.fan_in() / 9);
    let (zero, mut mixed) = (f32x16::splat(simd, 0.0), [Rows::default(); 4]);
    for (block, (kernels, biases)) in layer.weights.chunks_exact(9 * channels).zip(layer.biases).enumerate() {
        for (channel, kernel) in kernels.as_chunks::<9>().0.iter().enumerate() {
            for tap in 0..3 {
                let (top, middle, bottom) = (kernel[tap], kernel[3 + tap], kernel[6 + tap]);
                (mixed[0][channel][tap], mixed[3][channel][tap]) = (top, bottom);
                for at in 0..OUTPUT_BLOCK {
                    mixed[1][channel][tap][at] = 0.5 * (top[at] + bottom[at] + middle[at]);
                    mixed[2][channel][tap][at] = 0.5 * (top[at] + bottom[at] - middle[at]);
                }
            }
        }
        let mut start = [[zero; 2]; OUTPUT_BLOCK];
        for (start, &bias) in start.iter_mut().zip(biases) {
            *start = [zero + bias; 2];
        }
        for row in (0..rows / 2).map(|pair| 2 * pair) {
            for col in (0..run / WIDTH).map(|pair| WIDTH * pair) {
                let at = |down: usize| (row + down) * strides[1] + col;
                let mut lower = add(simd, start, &mixed[1][..channels], values, strides, [at(1), at(2)], 1.0);
                let mut upper = [[zero; 2]; OUTPUT_BLOCK];
                upper = add(simd, upper, &mixed[2][..channels], values, strides, [at(2), at(1)], -1.0);
                for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                    (*upper, *lower) = (*lower + *upper, *lower - *upper);
                }
                upper = add(simd, upper, &mixed[0][..channels], values, strides, [at(0), at(2)], -1.0);
                sweep.store(layer, upper, block, [row, col], out);
                lower = add(simd, lower, &mixed[3][..channels], values, strides, [at(3), at(1)], -1.0);
                sweep.store(layer, lower, block, [row + 1, col], out);
            }
        }
    }
}
