//! One layer in training.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::ground::network::{Shape, Step};
use groundsense_core::ground::sweep::pool;
use groundsense_core::simd::{level, load, vectors, vectors_mut};

use super::{Aligned, convolution};
use crate::gradient::Parameters;

#[derive(Clone)]
pub struct Layer {
    pub step: Step,
    /// `[output][value under the kernel]`
    pub weights: Parameters,
    pub biases: Parameters,
    /// A batch's outputs; on the way back, the loss's gradient by them.
    pub outputs: Aligned<f32>,
    /// The pooled input; on the way back, the gradient by it.
    pooled: Aligned<f32>,
    framed: Aligned<f32>,
}

impl Layer {
    pub fn new(step: Step, weights: Vec<f32>, biases: Vec<f32>) -> Self {
        let [weights, biases] = [weights, biases].map(Parameters::new);
        let [outputs, pooled, framed] = Default::default();
        Self { step, weights, biases, outputs, pooled, framed }
    }

    pub fn forward(&mut self, input: Shape, values: &[f32]) {
        let (step, batch) = (self.step, values.len() / input.values());
        self.outputs.resize(step.output(input).values() * batch);
        if step.pools {
            self.pooled.resize(step.fan_in(input) * batch);
            pool(input, values, &mut self.pooled);
        }
        let (parameters, under) =
            ([&self.weights.values[..], &self.biases.values], if step.pools { &self.pooled[..] } else { values });
        convolution::forward(Step { pools: false, ..step }, step.pooled(input), parameters, under, &mut self.outputs);
    }

    /// Replaces its outputs by the gradients by its sums, from the `errors` of those outputs.
    pub fn take_errors(&mut self, errors: &[f32]) {
        #[simd]
        fn gate<S: Simd>(_: S, outputs: &mut [f32], errors: &[f32]) {
            outputs.iter_mut().zip(errors).for_each(|(own, &error)| *own = if *own > 0.0 { error } else { 0.0 });
        }
        match self.step.rectifies {
            true => dispatch!(level(), simd => gate(simd, &mut self.outputs, errors)),
            false => self.outputs.iter_mut().zip(errors).for_each(|(own, &error)| *own = error),
        }
    }

    /// Sets its gradients, and if they are wanted, those of its input `values` at the start of `by_input`.
    pub fn backward(&mut self, input: Shape, values: &[f32], by_input: Option<&mut Aligned<f32>>) {
        let (pools, step, shape) = (self.step.pools, Step { pools: false, ..self.step }, self.step.pooled(input));
        dispatch!(level(), simd => sum_rows(simd, &self.outputs, &mut self.biases.gradients));
        let under = if pools { &self.pooled[..] } else { values };
        convolution::by_weights(step, shape, under, &self.outputs, &mut self.weights.gradients);
        let Some(by_input) = by_input else { return };
        let by_input = by_input.room(values.len());
        let out = if pools { &mut self.pooled[..] } else { &mut *by_input };
        convolution::by_input(step, shape, &self.weights.values, &self.outputs, &mut self.framed, out);
        if pools {
            dispatch!(level(), simd => unpool(simd, input, &self.pooled, by_input));
        }
    }
}

#[simd]
fn sum_rows<S: Simd>(simd: S, rows: &[f32], sums: &mut [f32]) {
    for (row, sum) in rows.chunks_exact(rows.len() / sums.len()).zip(sums) {
        let mut lanes = f32x16::splat(simd, 0.0);
        for values in vectors(row) {
            lanes += load(simd, values);
        }
        *sum = lanes.reduce_sum();
    }
}

/// Shares the error of each `pooled` value among its quarter.
#[simd]
fn unpool<S: Simd>(simd: S, input: Shape, pooled: &[f32], out: &mut [f32]) {
    let (pooled, out) = (vectors(pooled), vectors_mut(out));
    let (batch, half) = (out.len() / input.values(), input.side / 2);
    for quarter in 0..4 * input.channels {
        for vector in 0..batch {
            let share = load(simd, &pooled[quarter * batch + vector]) * (1.0 / (half * half) as f32);
            for row in 0..half {
                let first = input.corner(quarter) + row * input.side;
                for place in first..first + half {
                    share.store_array(&mut out[place * batch + vector]);
                }
            }
        }
    }
}
