//! Trains the networks of `groundsense_core::ground`, which give one number for a patch or a row of features.
//!
//! A batch lies as `[channel][row][column][example]`. Its size is a multiple of 16.

mod aligned;
mod convolution;
mod layer;

use groundsense_core::ground::network::{Network, OUTPUT_BLOCK, Shape, Step};
use rand::prelude::*;

use crate::gradient::warmth;
use crate::{Random, Words};
pub use aligned::Aligned;
use convolution::in_blocks;
use layer::Layer;

/// The paper's loss for one `answer`, without its factor of 100, and the loss's slope.
pub fn percentage_error(answer: f32, target: f32) -> (f32, f32) {
    ((answer - target).abs() / target, (answer - target).signum() / target)
}

/// A network that is being trained.
#[derive(Clone)]
pub struct Regressor {
    input: Shape,
    layers: Vec<Layer>,
    /// The layers that training leaves as they are.
    pub frozen: std::ops::Range<usize>,
    steps: usize,
    spare: Aligned<f32>,
}

impl Regressor {
    fn of(input: Shape, layers: Vec<Layer>) -> Self {
        Self { input, layers, frozen: 0..0, steps: 0, spare: Aligned::default() }
    }

    /// With random weights, and answers around `start`.
    pub fn new(input: Shape, steps: &[Step], start: f32, random: &mut Random) -> Self {
        let layer = |shape: &mut Shape, &step: &Step| {
            let fan_in = step.fan_in(std::mem::replace(shape, step.output(*shape)));
            // A last layer that starts much smaller holds the others back for many epochs.
            let (gain, bias) = if step.rectifies { (1.0, 0.0) } else { (0.5, start) };
            let reach = gain * (3.0 / fan_in as f32).sqrt();
            let weights = (0..fan_in * step.outputs).map(|_| random.random_range(-reach..reach)).collect();
            Some(Layer::new(step, weights, vec![bias; step.outputs]))
        };
        Self::of(input, steps.iter().scan(input, layer).collect())
    }

    /// With the weights of `network`, over patches of any `side`.
    pub fn copy_of(network: &Network<'_>, side: usize) -> Self {
        let copy = |(layer, input): (groundsense_core::ground::network::Layer<'_>, Shape)| {
            let (fan_in, outputs) = (layer.step.fan_in(input), layer.step.outputs);
            let weight = |at: usize| {
                layer.weights[at / fan_in / OUTPUT_BLOCK * fan_in + at % fan_in][at / fan_in % OUTPUT_BLOCK]
            };
            Layer::new(
                layer.step,
                (0..outputs * fan_in).map(weight).collect(),
                layer.biases.as_flattened()[..outputs].to_vec(),
            )
        };
        Self::of(Shape { side, ..network.input }, network.layers().map(copy).collect())
    }

    /// Makes its last layer answer `start`, whatever the hidden layers find.
    pub fn restart_answer(&mut self, start: f32) {
        if let Some(last) = self.layers.last_mut() {
            *last = Layer::new(last.step, vec![0.0; last.weights.values.len()], vec![start]);
        }
    }

    /// Whether its first layer only mixes channels.
    pub fn has_adapter(&self) -> bool {
        self.layers.len() > 1 && !self.layers[0].step.rectifies
    }

    /// Puts a 1 x 1 convolution in front, from so many `channels`. It starts by passing on those that both have.
    pub fn add_adapter(&mut self, channels: usize) {
        if !self.has_adapter() {
            let (outputs, step) =
                (self.input.channels, Step { kernel: 1, outputs: self.input.channels, pools: false, rectifies: false });
            let identity = (0..outputs * outputs).map(|at| f32::from(at / outputs == at % outputs)).collect();
            self.layers.insert(0, Layer::new(step, identity, vec![0.0; outputs]));
        }
        self.keep_inputs(channels);
    }

    /// Gives its first layer, of kernel 1, so many `channels`. Those that go count as zero, and new ones have no weight.
    pub fn keep_inputs(&mut self, channels: usize) {
        let old = &self.layers[0];
        let rows = old.weights.values.chunks_exact(self.input.channels);
        let weights =
            rows.flat_map(|row| (0..channels).map(|channel| row.get(channel).copied().unwrap_or(0.0))).collect();
        (self.layers[0], self.input.channels) = (Layer::new(old.step, weights, old.biases.values.clone()), channels);
    }

    /// Its answers to a `batch`, which lies as `[value][example]`.
    pub fn forward<'a>(&'a mut self, batch: &'a [f32]) -> &'a [f32] {
        let (mut shape, mut values) = (self.input, batch);
        for layer in &mut self.layers {
            layer.forward(shape, values);
            (shape, values) = (layer.step.output(shape), &layer.outputs);
        }
        values
    }

    /// Sets each gradient of the batch's mean loss. `slope` gives the loss's, for an example's place and answer.
    fn differentiate(&mut self, batch: &[f32], slope: impl Fn(usize, f32) -> f32) {
        let (share, last) = (1.0 / self.forward(batch).len() as f32, self.layers.len() - 1);
        self.layers[last].outputs.iter_mut().enumerate().for_each(|(at, answer)| *answer = share * slope(at, *answer));
        let first = if self.frozen.start == 0 { self.frozen.end } else { 0 };
        for index in (first..=last).rev() {
            let (before, rest) = self.layers.split_at_mut(index);
            let shape = before.iter().fold(self.input, |shape, layer| layer.step.output(shape));
            rest[0].backward(
                shape,
                before.last().map_or(batch, |layer| &layer.outputs),
                (index > first).then_some(&mut self.spare),
            );
            if let Some(layer) = before.last_mut().filter(|_| index > first) {
                layer.take_errors(&self.spare);
            }
        }
    }

    /// One step of Adam on a batch, after which each weight shrinks by `rate` times `decay`.
    pub fn learn(&mut self, batch: &[f32], slope: impl Fn(usize, f32) -> f32, rate: f32, decay: f32) {
        groundsense_data::checkpoint();
        self.differentiate(batch, slope);
        self.steps += 1;
        for (_, layer) in self.layers.iter_mut().enumerate().filter(|own| !self.frozen.contains(&own.0)) {
            layer.weights.step(rate * warmth(self.steps), 0.0);
            layer.biases.step(rate * warmth(self.steps), 0.0);
            if decay > 0.0 {
                layer.weights.values.iter_mut().for_each(|weight| *weight *= 1.0 - rate * decay);
            }
        }
    }

    /// What `Network::read` reads.
    pub(crate) fn write(&self, words: &mut Words) {
        words.count(self.layers.len());
        for Layer { step, weights, biases, .. } in &self.layers {
            words.flag(step.pools).flag(step.rectifies).count(step.outputs).count(step.kernel);
            for values in [&weights.values, &biases.values] {
                words.array(in_blocks(values, step.outputs).as_flattened());
            }
        }
    }
}

#[cfg(test)]
mod tests;
