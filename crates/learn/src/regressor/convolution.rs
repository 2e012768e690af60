//! The sums of a convolution and of its gradients, made where the values lie. None of these pools.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::ground::network::{Layer, OUTPUT_BLOCK, Shape, Step};
use groundsense_core::ground::sweep::Sweep;
use groundsense_core::simd::level;

use super::Aligned;

/// `weights`, which lie by output, as core reads them.
pub fn in_blocks(weights: &[f32], outputs: usize) -> Vec<[f32; OUTPUT_BLOCK]> {
    let fan_in = weights.len() / outputs;
    let mut blocks = vec![[0.0; OUTPUT_BLOCK]; outputs.div_ceil(OUTPUT_BLOCK) * fan_in];
    for (block, rows) in blocks.chunks_exact_mut(fan_in).zip(weights.chunks(OUTPUT_BLOCK * fan_in)) {
        for (output, row) in (0..OUTPUT_BLOCK).zip(rows.chunks_exact(fan_in)) {
            block.iter_mut().zip(row).for_each(|(out, &weight)| out[output] = weight);
        }
    }
    blocks
}

/// Writes what a layer makes of a batch of `values`.
pub fn forward(step: Step, input: Shape, [weights, biases]: [&[f32]; 2], values: &[f32], out: &mut [f32]) {
    let [weights, biases] = [weights, biases].map(|values| in_blocks(values, step.outputs));
    let sweep = Sweep::of_patches(input, step.kernel, values.len() / input.values());
    sweep.apply(&Layer { step, weights: &weights, biases: &biases }, values, out);
}

/// The gradients by the input: the `errors`, framed with zeros in `framed`, under the kernels turned round.
pub fn by_input(step: Step, input: Shape, weights: &[f32], errors: &[f32], framed: &mut Aligned<f32>, out: &mut [f32]) {
    let (output, frame, taps) = (step.output(input), step.kernel - 1, step.kernel.pow(2));
    let (batch, large) = (errors.len() / output.values(), Shape { side: input.side + frame, ..output });
    if framed.len() != large.values() * batch {
        *framed = Aligned::zeros(large.values() * batch);
    }
    let rows = framed.chunks_exact_mut(large.side.pow(2) * batch);
    let rows = rows.flat_map(|plane| plane.chunks_exact_mut(large.side * batch).skip(frame).take(output.side));
    for (row, errors) in rows.zip(errors.chunks_exact(output.side * batch)) {
        row[frame * batch..][..errors.len()].copy_from_slice(errors);
    }
    let mut turned = vec![0.0; weights.len()];
    for (output, kernels) in weights.chunks_exact(input.channels * taps).enumerate() {
        for channel in 0..input.channels {
            for tap in 0..taps {
                turned[(channel * step.outputs + output + 1) * taps - 1 - tap] = kernels[channel * taps + tap];
            }
        }
    }
    let back = Step { outputs: input.channels, rectifies: false, ..step };
    forward(back, large, [&turned, &vec![0.0; input.channels]], framed, out);
}

/// The gradients by the weights, which lie by output.
pub fn by_weights(step: Step, input: Shape, values: &[f32], errors: &[f32], out: &mut [f32]) {
    let sweep = Sweep::of_patches(input, step.kernel, values.len() / input.values());
    let ([plane, down, across], mut starts) = (sweep.strides, Vec::with_capacity(step.fan_in(input)));
    for channel in 0..input.channels {
        for row in 0..step.kernel {
            starts.extend((0..step.kernel).map(|col| channel * plane + row * down + col * across));
        }
    }
    dispatch!(level(), simd => correlate(simd, sweep, &starts, values, errors, out));
}

/// Four outputs by three weights at a time, whose sums stay in registers. Past the end, the last one is repeated.
#[simd]
fn correlate<S: Simd>(simd: S, sweep: Sweep, starts: &[usize], values: &[f32], errors: &[f32], out: &mut [f32]) {
    let (fan_in, outputs, width, run) = (starts.len(), out.len() / starts.len(), S::f32s::LEN, sweep.run);
    for output in (0..outputs.div_ceil(4)).map(|block| 4 * block) {
        let own = [0, 1, 2, 3].map(|next| (output + next).min(outputs - 1));
        for weight in (0..fan_in.div_ceil(3)).map(|block| 3 * block) {
            let taps = [weight, (weight + 1).min(fan_in - 1), (weight + 2).min(fan_in - 1)];
            let mut sums = [[S::f32s::splat(simd, 0.0); 3]; 4];
            for row in 0..sweep.rows {
                let (mut errors_of, mut under) = ([errors; 4], [values; 3]);
                for at in 0..4 {
                    errors_of[at] = &errors[(own[at] * sweep.rows + row) * run..][..run];
                }
                for at in 0..3 {
                    under[at] = &values[starts[taps[at]] + row * sweep.strides[1]..][..run];
                }
                for vector in 0..run / width {
                    let part = vector * width..(vector + 1) * width;
                    let x = S::f32s::from_slice(simd, &under[0][part.clone()]);
                    let y = S::f32s::from_slice(simd, &under[1][part.clone()]);
                    let z = S::f32s::from_slice(simd, &under[2][part.clone()]);
                    for at in 0..4 {
                        let (error, [a, b, c]) = (S::f32s::from_slice(simd, &errors_of[at][part.clone()]), sums[at]);
                        sums[at] = [error.mul_add(x, a), error.mul_add(y, b), error.mul_add(z, c)];
                    }
                }
            }
            for (own, sums) in own.into_iter().zip(sums) {
                for at in 0..3 {
                    out[own * fan_in + taps[at]] = sums[at].reduce_sum();
                }
            }
        }
    }
}
