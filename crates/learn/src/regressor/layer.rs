//! One layer in training.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_core::ground::network::{Shape, Step};
use groundsense_core::ground::sweep::{pool, quarters};
use groundsense_core::simd::{dot, level, vectors, vectors_mut};

use super::convolution;
use crate::gradient::Parameters;

#[derive(Clone)]
pub struct Layer {
    pub step: Step,
    /// `[output][value under the kernel]`
    pub weights: Parameters,
    pub biases: Parameters,
    /// A batch's outputs; on the way back, the loss's gradient by them.
    pub outputs: Vec<f32>,
    /// The pooled input; on the way back, the gradient by it.
    pooled: Vec<f32>,
    framed: Vec<f32>,
}

impl Layer {
    pub fn new(step: Step, weights: Vec<f32>, biases: Vec<f32>) -> Self {
        let [weights, biases] = [weights, biases].map(Parameters::new);
        Self { step, weights, biases, outputs: Vec::new(), pooled: Vec::new(), framed: Vec::new() }
    }

    pub fn forward(&mut self, input: Shape, values: &[f32]) {
        let (step, batch) = (self.step, values.len() / input.values());
        self.outputs.resize(step.output(input).values() * batch, 0.0);
        if step.pools {
            self.pooled.resize(step.fan_in(input) * batch, 0.0);
            pool(input, values, &mut self.pooled);
        }
        let (parameters, under) =
            ([&self.weights.values[..], &self.biases.values], if step.pools { &self.pooled } else { values });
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
    pub fn backward(&mut self, input: Shape, values: &[f32], by_input: Option<&mut Vec<f32>>) {
        let (pools, step, shape) = (self.step.pools, Step { pools: false, ..self.step }, self.step.pooled(input));
        let ones = vec![1.0; self.outputs.len() / step.outputs];
        for (sum, row) in self.biases.gradients.iter_mut().zip(self.outputs.chunks_exact(ones.len())) {
            *sum = dot(row, &ones);
        }
        let under = if pools { &self.pooled } else { values };
        convolution::by_weights(step, shape, under, &self.outputs, &mut self.weights.gradients);
        let Some(by_input) = by_input else { return };
        by_input.resize(values.len().max(by_input.len()), 0.0);
        let by_input = &mut by_input[..values.len()];
        let out = if pools { &mut self.pooled } else { &mut *by_input };
        convolution::by_input(step, shape, &self.weights.values, &self.outputs, &mut self.framed, out);
        if pools {
            dispatch!(level(), simd => unpool(simd, input, &self.pooled, by_input));
        }
    }
}

/// Shares the error of each `pooled` value among its quarter.
#[simd]
fn unpool<S: Simd>(_: S, input: Shape, pooled: &[f32], out: &mut [f32]) {
    let (batch, half) = (out.len() / input.values(), input.side / 2);
    let share = 1.0 / (half * half) as f32;
    for (quarter, places) in quarters(input).zip(out.chunks_exact_mut(half * batch)) {
        let errors = vectors(&pooled[quarter * batch..][..batch]);
        for (out, errors) in vectors_mut(places).iter_mut().zip(errors.iter().cycle()) {
            *out = std::array::from_fn(|lane| share * errors[lane]);
        }
    }
}
