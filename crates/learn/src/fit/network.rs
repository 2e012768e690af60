//! The MLP and logistic regression: softmax outputs, trained by Adam on the log-loss.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_core::classify::{Activation, Tag};
use groundsense_core::simd::{level, padded, softmax_rows};
use groundsense_data::checkpoint;
use rand::prelude::*;

use crate::gradient::{Parameters, View, warmth};
use crate::{Examples, Pace, Random, Words};

const BATCH: usize = 128;
const EPOCHS: usize = 16;
/// Small sets get more epochs, and large ones fewer.
const STEPS: std::ops::RangeInclusive<usize> = 200..=4000;
/// Starzacher and Rinner's small network is trained to convergence. They ran 100,000 epochs over 150 rows.
const GAUSSIAN_STEPS: usize = 20_000;
const MLP_L2: f32 = 1e-4;

/// Examples, and the places of those that are learned from.
type Rows<'a> = (&'a Examples, &'a [usize]);

fn steps(activation: Option<Activation>, pace: Pace, rows: usize) -> usize {
    match (pace.epochs, activation) {
        (Some(epochs), _) => epochs * rows.div_ceil(BATCH),
        (None, Some(Activation::Gaussian)) => GAUSSIAN_STEPS,
        _ => (EPOCHS * rows / BATCH).clamp(*STEPS.start(), *STEPS.end()),
    }
}

/// The passes that a network, with or without a hidden layer's `activation`, makes over so many `rows`.
pub fn epochs(activation: Option<Activation>, pace: Pace, rows: usize) -> usize {
    steps(activation, pace, rows).div_ceil(rows.div_ceil(BATCH))
}

/// Each pick is a row's place, and where its mask begins.
#[simd]
fn gather<S: Simd>(_: S, examples: &Examples, picks: &[(usize, usize)], masks: &[f32], batch: &mut [f32]) {
    for (&(row, mask), out) in picks.iter().zip(batch.chunks_exact_mut(examples.dims)) {
        for (to, (from, keep)) in out.iter_mut().zip(examples.row(row).iter().zip(&masks[mask..])) {
            *to = from * keep;
        }
    }
}

struct Layer {
    inputs: usize,
    /// `[input][output]`
    weights: Parameters,
    biases: Parameters,
    /// A batch's outputs; on the way back, the loss's gradient by them.
    outputs: Vec<f32>,
    memory: Vec<f32>,
}

impl Layer {
    fn new(inputs: usize, outputs: usize, spread: f32, random: &mut Random) -> Self {
        let reach = spread * (3.0 / inputs as f32).sqrt();
        let weights = Parameters::new((0..inputs * outputs).map(|_| reach * random.random_range(-1.0..1.0)).collect());
        Self {
            inputs,
            weights,
            biases: Parameters::new(vec![0.0; outputs]),
            outputs: vec![0.0; BATCH * outputs],
            memory: Vec::new(),
        }
    }

    fn width(&self) -> usize {
        self.biases.values.len()
    }

    fn forward(&mut self, inputs: &[f32]) {
        View::new(inputs, self.inputs).times(
            View::new(&self.weights.values, self.width()),
            &mut self.outputs,
            &mut self.memory,
        );
        for row in self.outputs.chunks_exact_mut(self.biases.values.len()) {
            row.iter_mut().zip(&self.biases.values).for_each(|(sum, bias)| *sum += bias);
        }
    }

    fn backward(&mut self, inputs: &[f32]) {
        let errors = View::new(&self.outputs, self.width());
        View::new(inputs, self.inputs).transposed().times(errors, &mut self.weights.gradients, &mut self.memory);
        self.biases.gradients.fill(0.0);
        for row in self.outputs.chunks_exact(self.width()) {
            self.biases.gradients.iter_mut().zip(row).for_each(|(sum, error)| *sum += error);
        }
    }

    fn write(&self, stored_inputs: usize, words: &mut Words) {
        let weight = |output, input| self.weights.values.get(input * self.width() + output).copied().unwrap_or(0.0);
        words.dense(stored_inputs, &self.biases.values, weight);
    }
}

struct Network {
    hidden: Option<(Activation, Layer)>,
    output: Layer,
    hidden_errors: Vec<f32>,
    /// Kept for Gaussian units, whose slope does not follow from their output.
    hidden_sums: Vec<f32>,
}

impl Network {
    /// Sets each parameter's gradient of the batch's mean log-loss.
    fn differentiate(&mut self, batch: &[f32], labels: &[u32]) {
        let Self { hidden, output, hidden_errors, hidden_sums } = self;
        if let Some((activation, layer)) = hidden {
            layer.forward(batch);
            if *activation == Activation::Gaussian {
                hidden_sums.clone_from(&layer.outputs);
            }
            activation.apply(&mut layer.outputs);
        }
        let (inputs, classes) = (hidden.as_ref().map_or(batch, |(_, layer)| &layer.outputs), output.width());
        output.forward(inputs);
        softmax_rows(&mut output.outputs, classes);
        for (errors, &label) in output.outputs.chunks_exact_mut(classes).zip(labels) {
            errors[label as usize] -= 1.0;
            errors.iter_mut().for_each(|error| *error /= BATCH as f32);
        }
        output.backward(inputs);
        if let Some((activation, layer)) = hidden {
            hidden_errors.resize(layer.outputs.len(), 0.0);
            let weights = View::new(&output.weights.values, classes).transposed();
            View::new(&output.outputs, classes).times(weights, hidden_errors, &mut output.memory);
            let units = layer.outputs.iter_mut().zip(&*hidden_errors);
            match activation {
                Activation::Tanh => units.for_each(|(unit, error)| *unit = error * (1.0 - *unit * *unit)),
                Activation::Gaussian => {
                    units.zip(&*hidden_sums).for_each(|((unit, error), sum)| *unit *= -2.0 * sum * error)
                }
                Activation::Relu => units.for_each(|(unit, &error)| *unit = if *unit > 0.0 { error } else { 0.0 }),
            }
            layer.backward(batch);
        }
    }

    fn train(
        mut self,
        (examples, rows): Rows<'_>,
        dropout: f32,
        l2: f32,
        pace: Pace,
        usual_rate: f32,
        random: &mut Random,
    ) -> Words {
        let dims = examples.dims;
        // Each row's mask is a random stretch of one long mask, which is much cheaper than fresh bits.
        let keep = |_| f32::from(random.random::<f32>() >= dropout) / (1.0 - dropout);
        let masks: Vec<f32> = (0..4096 + dims).map(keep).collect();
        let (mut batch, mut labels, mut order) = (vec![0.0; BATCH * dims], [0; BATCH], Vec::new());
        let (steps, peak_rate) =
            (steps(self.hidden.as_ref().map(|own| own.0), pace, rows.len()), pace.rate.unwrap_or(usual_rate));
        let mut picks = [(0, 0); BATCH];
        for step in 1..=steps {
            checkpoint();
            for (pick, label) in picks.iter_mut().zip(&mut labels) {
                if order.is_empty() {
                    order.extend_from_slice(rows);
                    order.shuffle(random);
                }
                *pick = (order.pop().unwrap_or(0), random.random_range(0..4096));
                *label = examples.labels[pick.0];
            }
            dispatch!(level(), simd => gather(simd, examples, &picks, &masks, &mut batch));
            self.differentiate(&batch, &labels);
            let rate = peak_rate * warmth(step) * (1.0 - step as f32 / steps as f32);
            for layer in self.hidden.iter_mut().map(|(_, layer)| layer).chain([&mut self.output]) {
                layer.weights.step(rate, l2);
                layer.biases.step(rate, 0.0);
            }
        }
        let mut words = Words::default();
        words.count(Tag::Network as usize).flag(self.hidden.is_some());
        if let Some((activation, layer)) = &self.hidden {
            layer.write(dims, words.count(*activation as usize));
        }
        self.output.write(self.hidden.as_ref().map_or(dims, |(_, layer)| padded(layer.width())), &mut words);
        words
    }

    fn with_hidden(dims: usize, hidden: usize, classes: usize, activation: Activation, random: &mut Random) -> Self {
        // What training never corrects of the first weights is noise on new recordings. ReLU units need little to start.
        let spread = if activation == Activation::Relu { 0.2 } else { 1.0 };
        let (first, output) = (Layer::new(dims, hidden, spread, random), Layer::new(hidden, classes, 1.0, random));
        Self { hidden: Some((activation, first)), output, hidden_errors: Vec::new(), hidden_sums: Vec::new() }
    }
}

pub fn mlp(
    rows @ (examples, _): Rows<'_>,
    hidden: usize,
    activation: Activation,
    dropout: f32,
    pace: Pace,
    seed: u64,
) -> Words {
    let random = &mut Random::seed_from_u64(seed);
    let network = Network::with_hidden(examples.dims, hidden, examples.classes, activation, random);
    network.train(rows, dropout, MLP_L2, pace, (0.08 / (examples.dims as f32).sqrt()).min(0.03), random)
}

pub fn logistic(rows @ (examples, _): Rows<'_>, l2: f32, pace: Pace, seed: u64) -> Words {
    let random = &mut Random::seed_from_u64(seed);
    let output = Layer::new(examples.dims, examples.classes, 0.0, random);
    let network = Network { hidden: None, output, hidden_errors: Vec::new(), hidden_sums: Vec::new() };
    network.train(rows, 0.0, l2, pace, 0.25 / (examples.dims as f32).sqrt(), random)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean log-loss, worked out plainly in double precision.
    fn loss(network: &Network, batch: &[f32], labels: &[u32]) -> f64 {
        let affine = |layer: &Layer, inputs: &[f64]| -> Vec<f64> {
            let weight = |input: usize, output| f64::from(layer.weights.values[input * layer.width() + output]);
            let sum = |output| inputs.iter().enumerate().map(|(input, x)| x * weight(input, output)).sum::<f64>();
            (0..layer.width()).map(|output| sum(output) + f64::from(layer.biases.values[output])).collect()
        };
        let (activation, hidden) = network.hidden.as_ref().unwrap();
        let row_loss = |(row, &label): (&[f32], &u32)| {
            let sums = affine(hidden, &row.iter().map(|&x| x.into()).collect::<Vec<_>>());
            let unit = |sum: &f64| [sum.tanh(), sum.max(0.0), (-sum * sum).exp()][*activation as usize];
            let scores = affine(&network.output, &sums.iter().map(unit).collect::<Vec<_>>());
            scores.iter().map(|score| score.exp()).sum::<f64>().ln() - scores[label as usize]
        };
        batch.chunks(hidden.inputs).zip(labels).map(row_loss).sum::<f64>() / BATCH as f64
    }

    #[test]
    fn gradients_match_finite_differences() {
        for activation in [Activation::Tanh, Activation::Relu, Activation::Gaussian] {
            let random = &mut Random::seed_from_u64(1);
            let mut network = Network::with_hidden(4, 5, 3, activation, random);
            let batch: Vec<f32> = (0..BATCH * 4).map(|_| random.random_range(-1.0..1.0)).collect();
            let labels: Vec<u32> = (0..BATCH).map(|_| random.random_range(0..3)).collect();
            network.differentiate(&batch, &labels);
            let parts: [fn(&mut Network) -> &mut Parameters; 4] = [
                |network| &mut network.hidden.as_mut().unwrap().1.weights,
                |network| &mut network.hidden.as_mut().unwrap().1.biases,
                |network| &mut network.output.weights,
                |network| &mut network.output.biases,
            ];
            for part in parts {
                for index in 0..part(&mut network).values.len() {
                    let before = loss(&network, &batch, &labels);
                    part(&mut network).values[index] += 1e-4;
                    let slope = (loss(&network, &batch, &labels) - before) / 1e-4;
                    part(&mut network).values[index] -= 1e-4;
                    assert!((slope - f64::from(part(&mut network).gradients[index])).abs() < 2e-3, "{activation:?}");
                }
            }
        }
    }
}
