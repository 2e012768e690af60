//! Lays a layer's kernel over its input, sixteen values at once. These may be one place of sixteen patches, or
//! sixteen neighbouring places of a raster.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::network::{Layer, OUTPUT_BLOCK, Shape};
use crate::simd::{LANES, level};

/// Where a kernel is laid. The output lies as `[channel][row][value of the run]`.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    /// The kernel's side.
    pub kernel: usize,
    /// How far apart the input's channels, rows and columns lie.
    pub strides: [usize; 3],
    /// The output's rows.
    pub rows: usize,
    /// The values in each, a multiple of [`LANES`].
    pub run: usize,
}

impl Sweep {
    /// Over a `batch` of patches, which lies as `[channel][row][column][patch]`.
    #[inline]
    pub fn of_patches(input: Shape, kernel: usize, batch: usize) -> Self {
        let rows = input.side + 1 - kernel;
        Self { kernel, strides: [input.side * input.side * batch, input.side * batch, batch], rows, run: rows * batch }
    }

    /// Writes what `layer` makes of `values`. It does not pool.
    pub fn apply(self, layer: &Layer<'_>, values: &[f32], out: &mut [f32]) {
        #[simd]
        fn run<S: Simd>(simd: S, own: Sweep, layer: &Layer<'_>, values: &[f32], out: &mut [f32]) {
            // A constant side unrolls the innermost loops.
            match own.kernel {
                1 => convolve(simd, own, 1, layer, values, out),
                2 => convolve(simd, own, 2, layer, values, out),
                3 => convolve(simd, own, 3, layer, values, out),
                kernel => convolve(simd, own, kernel, layer, values, out),
            }
        }
        dispatch!(level(), simd => run(simd, self, layer, values, out));
    }
}

#[inline(always)]
fn convolve<S: Simd>(simd: S, sweep: Sweep, kernel: usize, layer: &Layer<'_>, values: &[f32], out: &mut [f32]) {
    let Sweep { strides: [plane, down, across], rows, run, .. } = sweep;
    let (least, fan_in) = (if layer.step.rectifies { 0.0 } else { f32::MIN }, layer.weights.len() / layer.biases.len());
    let reach = (kernel - 1) * (down + across) + LANES;
    for (row, col) in (0..rows).flat_map(|row| (0..run / LANES).map(move |vector| (row, vector * LANES))) {
        for (block, biases) in layer.biases.iter().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); OUTPUT_BLOCK];
            for output in 0..OUTPUT_BLOCK {
                sums[output] += biases[output];
            }
            let mut at = row * down + col;
            for weights in layer.weights[block * fan_in..][..fan_in].chunks_exact(kernel * kernel) {
                let under = &values[at..][..reach];
                for tap_row in 0..kernel {
                    let (under, weights) = (&under[tap_row * down..], &weights[tap_row * kernel..][..kernel]);
                    for (tap, weights) in weights.iter().enumerate() {
                        let value = f32x16::from_slice(simd, &under[tap * across..][..LANES]);
                        for output in 0..OUTPUT_BLOCK {
                            sums[output] = value.mul_add(weights[output], sums[output]);
                        }
                    }
                }
                at += plane;
            }
            let (mut at, wanted) =
                ((block * OUTPUT_BLOCK * rows + row) * run + col, layer.step.outputs - block * OUTPUT_BLOCK);
            for output in 0..OUTPUT_BLOCK {
                if output < wanted {
                    sums[output].max(least).store_slice(&mut out[at..][..LANES]);
                    at += rows * run;
                }
            }
        }
    }
}

/// For each half of a row of `input`, in order, the pooled value that it is part of.
pub fn quarters(input: Shape) -> impl Iterator<Item = usize> {
    let of_row = move |channel: usize, row: usize| 4 * channel + 2 * usize::from(2 * row >= input.side);
    let rows = (0..input.channels).flat_map(move |channel| (0..input.side).map(move |row| of_row(channel, row)));
    rows.flat_map(|first| [first, first + 1])
}

/// The mean of each quarter of a batch of patches, whose size is a multiple of [`LANES`].
pub fn pool(input: Shape, values: &[f32], out: &mut [f32]) {
    #[simd]
    fn run<S: Simd>(simd: S, input: Shape, values: &[f32], out: &mut [f32]) {
        let (batch, half) = (values.len() / input.values(), input.side / 2);
        let share = 1.0 / (half * half) as f32;
        out.fill(0.0);
        for (quarter, places) in quarters(input).zip(values.chunks_exact(half * batch)) {
            for (vector, out) in out[quarter * batch..][..batch].chunks_exact_mut(LANES).enumerate() {
                let mut sum = f32x16::from_slice(simd, out);
                for place in 0..half {
                    sum = f32x16::from_slice(simd, &places[place * batch + vector * LANES..][..LANES])
                        .mul_add(share, sum);
                }
                sum.store_slice(out);
            }
        }
    }
    dispatch!(level(), simd => run(simd, input, values, out));
}

/// Gives each of `values` the mean of the square of this `side` that starts there, in rows that are so `wide`.
/// Those whose square would pass the end mean nothing.
pub fn blur(values: &mut [f32], wide: usize, side: usize) {
    #[simd]
    fn run<S: Simd>(simd: S, values: &mut [f32], stride: usize, side: usize) {
        let (reach, share) = ((side - 1) * stride + LANES, 1.0 / side as f32);
        for at in (0..(values.len() + 1).saturating_sub(reach)).step_by(LANES) {
            let (under, mut sum) = (&mut values[at..][..reach], f32x16::splat(simd, 0.0));
            for step in 0..side {
                sum += f32x16::from_slice(simd, &under[step * stride..][..LANES]);
            }
            (sum * share).store_slice(&mut under[..LANES]);
        }
    }
    for stride in [1, wide] {
        dispatch!(level(), simd => run(simd, values, stride, side));
    }
}
