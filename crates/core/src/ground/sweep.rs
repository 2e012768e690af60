//! Lays a layer's kernel over a batch of patches, sixteen values at once. Training and prediction share it.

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
            match (own.kernel, layer.step.outputs) {
                (1, 1) => convolve::<S, 1>(simd, own, 1, layer, values, out),
                (1, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, 1, layer, values, out),
                (3, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, 3, layer, values, out),
                (kernel, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, kernel, layer, values, out),
            }
        }
        dispatch!(level(), simd => run(simd, self, layer, values, out));
    }
}

#[inline(always)]
fn convolve<S: Simd, const OUTPUTS: usize>(
    simd: S,
    sweep: Sweep,
    kernel: usize,
    layer: &Layer<'_>,
    values: &[f32],
    out: &mut [f32],
) {
    let sweep = Sweep { kernel, ..sweep };
    // Two vectors share each load of a weight, where the registers can hold their sums.
    let paired = if S::f32s::LEN == LANES { sweep.run / (2 * LANES) } else { 0 };
    for row in 0..sweep.rows {
        for pair in 0..paired {
            place::<S, OUTPUTS, 2>(simd, sweep, layer, [row, 2 * pair * LANES], values, out);
        }
        for vector in 2 * paired..sweep.run / LANES {
            place::<S, OUTPUTS, 1>(simd, sweep, layer, [row, vector * LANES], values, out);
        }
    }
}

/// Writes so many `VECTORS` of each channel, from this row and value on. It sums `OUTPUTS` of each block.
#[inline(always)]
fn place<S: Simd, const OUTPUTS: usize, const VECTORS: usize>(
    simd: S,
    sweep: Sweep,
    layer: &Layer<'_>,
    [row, col]: [usize; 2],
    values: &[f32],
    out: &mut [f32],
) {
    let Sweep { kernel, strides: [plane, down, across], rows, run } = sweep;
    let (least, width) = (if layer.step.rectifies { 0.0 } else { f32::MIN }, VECTORS * LANES);
    let (fan_in, reach) = (layer.weights.len() / layer.biases.len(), (kernel - 1) * (down + across) + width);
    for (block, biases) in layer.biases.iter().enumerate() {
        let mut sums = [[f32x16::splat(simd, 0.0); VECTORS]; OUTPUTS];
        for output in 0..OUTPUTS {
            sums[output] = [f32x16::splat(simd, biases[output]); VECTORS];
        }
        let mut at = row * down + col;
        for weights in layer.weights[block * fan_in..][..fan_in].chunks_exact(kernel * kernel) {
            let under = &values[at..][..reach];
            for tap_row in 0..kernel {
                for (tap, weights) in weights[tap_row * kernel..][..kernel].iter().enumerate() {
                    let under = &under[tap_row * down + tap * across..][..width];
                    for vector in 0..VECTORS {
                        let value = f32x16::from_slice(simd, &under[vector * LANES..][..LANES]);
                        for output in 0..OUTPUTS {
                            sums[output][vector] = value.mul_add(weights[output], sums[output][vector]);
                        }
                    }
                }
            }
            at += plane;
        }
        for (output, sums) in sums.into_iter().enumerate() {
            let channel = block * OUTPUT_BLOCK + output;
            if channel < layer.step.outputs {
                let out = &mut out[(channel * rows + row) * run + col..][..width];
                for vector in 0..VECTORS {
                    sums[vector].max(least).store_slice(&mut out[vector * LANES..][..LANES]);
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
