//! Lays a layer's kernel over a batch of patches, sixteen values at once. Training and prediction share it.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::network::{Layer, OUTPUT_BLOCK, Shape};
use super::{Lanes, winograd};
use crate::simd::{LANES, level, load, vectors, vectors_mut};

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
                (1, _)
                    if own.rows * own.run == LANES && S::f32s::LEN == LANES && layer.biases.len().is_multiple_of(2) =>
                {
                    dense(simd, layer, vectors(values), vectors_mut(out));
                }
                (1, 1) => convolve::<S, 1>(simd, own, 1, layer, values, out),
                (1, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, 1, layer, values, out),
                (3, _) if winograd::suits::<S>(own, layer) => winograd::convolve(simd, own, layer, values, out),
                (3, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, 3, layer, values, out),
                (kernel, _) => convolve::<S, OUTPUT_BLOCK>(simd, own, kernel, layer, values, out),
            }
        }
        dispatch!(level(), simd => run(simd, self, layer, values, out));
    }

    /// Writes the `sums` of a `block` of outputs, from this row and value on.
    #[inline(always)]
    pub(super) fn store<S: Simd, const OUTPUTS: usize, const VECTORS: usize>(
        self,
        layer: &Layer<'_>,
        sums: [[f32x16<S>; VECTORS]; OUTPUTS],
        block: usize,
        [row, col]: [usize; 2],
        out: &mut [f32],
    ) {
        for (output, sums) in sums.into_iter().enumerate() {
            let channel = block * OUTPUT_BLOCK + output;
            if channel < layer.step.outputs {
                let out = &mut out[(channel * self.rows + row) * self.run + col..][..VECTORS * LANES];
                for vector in 0..VECTORS {
                    sums[vector].max(layer.least()).store_slice(&mut out[vector * LANES..][..LANES]);
                }
            }
        }
    }
}

/// A dense layer on one vector of poses. Two blocks at once give enough sums to keep the arithmetic busy.
#[inline(always)]
fn dense<S: Simd>(simd: S, layer: &Layer<'_>, values: &[Lanes], out: &mut [Lanes]) {
    let (fan_in, least) = (layer.fan_in(), layer.least());
    let pairs = layer.weights.chunks_exact(2 * fan_in).zip(layer.biases.as_chunks::<2>().0);
    for ((weights, biases), out) in pairs.zip(out[..layer.step.outputs].chunks_mut(2 * OUTPUT_BLOCK)) {
        let mut sums = [f32x16::splat(simd, 0.0); 2 * OUTPUT_BLOCK];
        for (sum, &bias) in sums.iter_mut().zip(biases.as_flattened()) {
            *sum = f32x16::splat(simd, bias);
        }
        for ((value, first), second) in values.iter().zip(weights).zip(&weights[fan_in..]) {
            let value = load(simd, value);
            for output in 0..OUTPUT_BLOCK {
                sums[output] = value.mul_add(first[output], sums[output]);
                sums[OUTPUT_BLOCK + output] = value.mul_add(second[output], sums[OUTPUT_BLOCK + output]);
            }
        }
        for (output, sum) in sums.into_iter().enumerate() {
            if let Some(out) = out.get_mut(output) {
                sum.max(least).store_array(out);
            }
        }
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
    let (Sweep { kernel, strides: [plane, down, across], .. }, width) = (sweep, VECTORS * LANES);
    let (fan_in, reach) = (layer.fan_in(), (kernel - 1) * (down + across) + width);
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
        sweep.store(layer, sums, block, [row, col], out);
    }
}

/// The mean of each quarter of a batch of patches, whose size is a multiple of [`LANES`].
pub fn pool(input: Shape, values: &[f32], out: &mut [f32]) {
    #[simd]
    fn run<S: Simd>(simd: S, input: Shape, values: &[f32], out: &mut [f32]) {
        let (values, out) = (vectors(values), vectors_mut(out));
        let (batch, half) = (values.len() / input.values(), input.side / 2);
        for quarter in 0..4 * input.channels {
            for vector in 0..batch {
                let mut all = f32x16::splat(simd, 0.0);
                for row in 0..half {
                    let (first, mut sum) = (input.corner(quarter) + row * input.side, f32x16::splat(simd, 0.0));
                    for place in first..first + half {
                        sum += load(simd, &values[place * batch + vector]);
                    }
                    all += sum;
                }
                (all * (1.0 / (half * half) as f32)).store_array(&mut out[quarter * batch + vector]);
            }
        }
    }
    dispatch!(level(), simd => run(simd, input, values, out));
}
