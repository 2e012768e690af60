//! Trains the networks of `groundsense_core::ground`, which give one number for a patch or a row of features.
//!
//! A batch lies as `[channel][row][column][example]`, so each layer is one matrix product.

use groundsense_core::ground::network::{Network, OUTPUT_BLOCK, Shape, Step, quarter, source};
use rand::prelude::*;

use crate::gradient::{Parameters, View, warmth};
use crate::{Random, Words};

/// The paper's loss for one `answer`, without its factor of 100, and the loss's slope.
pub fn percentage_error(answer: f32, target: f32) -> (f32, f32) {
    ((answer - target).abs() / target, (answer - target).signum() / target)
}

#[derive(Clone)]
struct Layer {
    step: Step,
    /// `[output][value under the kernel]`
    weights: Parameters,
    biases: Parameters,
    /// `[value under the kernel][place][example]`, where that is not the input itself.
    gathered: Vec<f32>,
    /// A batch's outputs; on the way back, the loss's gradient by them.
    outputs: Vec<f32>,
}

impl Layer {
    fn new(step: Step, weights: Vec<f32>, biases: Vec<f32>) -> Self {
        Self {
            step,
            weights: Parameters::new(weights),
            biases: Parameters::new(biases),
            gathered: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Calls `link` with the place of each gathered value, that of an input which is part of it, and its share.
    fn links(&self, input: Shape, mut link: impl FnMut(usize, usize, f32)) {
        let places = self.step.output(input).side.pow(2);
        if self.step.pools {
            (0..input.values()).for_each(|place| link(quarter(input, place), place, 4.0 / input.side.pow(2) as f32));
        } else {
            (0..self.step.fan_in(input) * places)
                .for_each(|at| link(at, source(input, self.step.kernel, at % places, at / places), 1.0));
        }
    }

    fn gathers(&self) -> bool {
        self.step.pools || self.step.kernel > 1
    }

    fn forward(&mut self, input: Shape, values: &[f32]) {
        let (batch, fan_in) = (values.len() / input.values(), self.step.fan_in(input));
        let (columns, mut gathered) = (self.step.output(input).side.pow(2) * batch, std::mem::take(&mut self.gathered));
        if self.gathers() {
            gathered.clear();
            gathered.resize(fan_in * columns, 0.0);
            self.links(input, |to, from, share| {
                add(&mut gathered[to * batch..][..batch], &values[from * batch..], share)
            });
        }
        self.outputs.resize(self.step.outputs * columns, 0.0);
        let under = View::new(if self.gathers() { &gathered } else { values }, columns);
        View::new(&self.weights.values, fan_in).times(under, &mut self.outputs);
        let least = if self.step.rectifies { 0.0 } else { f32::MIN };
        for (row, bias) in self.outputs.chunks_exact_mut(columns).zip(&self.biases.values) {
            row.iter_mut().for_each(|sum| *sum = if *sum + bias > least { *sum + bias } else { least });
        }
        self.gathered = gathered;
    }

    /// Sets its gradients, and if they are wanted, those of its input `values`.
    fn backward(&mut self, input: Shape, values: &[f32], by_input: Option<&mut Vec<f32>>) {
        let (batch, columns) = (values.len() / input.values(), self.outputs.len() / self.step.outputs);
        let (errors, under) = (View::new(&self.outputs, columns), if self.gathers() { &self.gathered } else { values });
        errors.times(View::new(under, columns).transposed(), &mut self.weights.gradients);
        let ones = vec![1.0; columns];
        self.biases
            .gradients
            .iter_mut()
            .zip(self.outputs.chunks_exact(columns))
            .for_each(|(sum, row)| *sum = groundsense_core::simd::dot(row, &ones));
        let Some(by_input) = by_input else { return };
        let weights = View::new(&self.weights.values, self.step.fan_in(input)).transposed();
        by_input.clear();
        by_input.resize(values.len(), 0.0);
        if self.gathers() {
            weights.times(errors, &mut self.gathered);
            self.links(input, |to, from, share| {
                add(&mut by_input[from * batch..][..batch], &self.gathered[to * batch..], share)
            });
        } else {
            weights.times(errors, by_input);
        }
    }
}

fn add(sums: &mut [f32], values: &[f32], share: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
}

/// A network that is being trained.
#[derive(Clone)]
pub struct Regressor {
    input: Shape,
    layers: Vec<Layer>,
    /// The layers that training leaves as they are.
    pub frozen: std::ops::Range<usize>,
    steps: usize,
    spare: Vec<f32>,
}

impl Regressor {
    fn of(input: Shape, layers: Vec<Layer>) -> Self {
        Self { input, layers, frozen: 0..0, steps: 0, spare: Vec::new() }
    }

    /// With random weights, and an answer near `start`.
    pub fn new(input: Shape, steps: &[Step], start: f32, random: &mut Random) -> Self {
        let layer = |shape: &mut Shape, &step: &Step| {
            let fan_in = step.fan_in(std::mem::replace(shape, step.output(*shape)));
            let (reach, bias) = if step.rectifies {
                ((3.0 / fan_in as f32).sqrt(), 0.0)
            } else {
                (0.3 / (fan_in as f32).sqrt(), start)
            };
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
            if let Some(Layer { step, outputs, .. }) = before.last_mut().filter(|_| index > first) {
                let is_linear = !step.rectifies;
                outputs
                    .iter_mut()
                    .zip(&self.spare)
                    .for_each(|(own, &error)| *own = if is_linear || *own > 0.0 { error } else { 0.0 });
            }
        }
    }

    /// One step of Adam on a batch, after which each weight shrinks by `rate` times `decay`.
    pub fn learn(&mut self, batch: &[f32], slope: impl Fn(usize, f32) -> f32, rate: f32, decay: f32) {
        self.differentiate(batch, slope);
        self.steps += 1;
        for (_, layer) in self.layers.iter_mut().enumerate().filter(|own| !self.frozen.contains(&own.0)) {
            layer.weights.step(rate * warmth(self.steps), 0.0);
            layer.biases.step(rate * warmth(self.steps), 0.0);
            layer.weights.values.iter_mut().for_each(|weight| *weight *= 1.0 - rate * decay);
        }
    }

    /// What `Network::read` reads.
    pub(crate) fn write(&self, words: &mut Words) {
        words.count(self.layers.len());
        for Layer { step, weights, biases, .. } in &self.layers {
            let (fan_in, padded) = (weights.values.len() / step.outputs, step.outputs.next_multiple_of(OUTPUT_BLOCK));
            words.flag(step.pools).flag(step.rectifies).count(step.outputs).count(step.kernel);
            let stored = words.blank_array::<f32>(padded * fan_in);
            for (at, &weight) in weights.values.iter().enumerate() {
                stored
                    [(at / fan_in / OUTPUT_BLOCK * fan_in + at % fan_in) * OUTPUT_BLOCK + at / fan_in % OUTPUT_BLOCK] =
                    weight;
            }
            words.blank_array(padded)[..step.outputs].copy_from_slice(&biases.values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cost::paper::STEPS;

    fn case(side: usize) -> (Regressor, Vec<f32>, Vec<f32>) {
        let random = &mut Random::seed_from_u64(1);
        let mut regressor = Regressor::new(Shape { channels: 1, side }, &STEPS, 1.0, random);
        regressor.add_adapter(3);
        regressor.layers[0].weights.values = vec![0.8, 0.5, -0.4];
        let batch = (0..3 * side * side * 16).map(|_| random.random_range(-2.0..2.0)).collect();
        (regressor, batch, (0..16).map(|_| random.random_range(2.0..4.0)).collect())
    }

    #[test]
    fn gradients_match_finite_differences() {
        let squared_error = |answer: f32, target: f32| ((answer - target).powi(2), 2.0 * (answer - target));
        for loss in [squared_error, percentage_error] {
            let (mut regressor, batch, targets) = case(8);
            regressor.differentiate(&batch, |at, answer| loss(answer, targets[at]).1);
            for (layer, is_bias) in (0..regressor.layers.len()).flat_map(|layer| [(layer, false), (layer, true)]) {
                let own = &regressor.layers[layer];
                let gradients = &if is_bias { &own.biases } else { &own.weights }.gradients;
                let largest = gradients.iter().fold(0.0, |largest: f32, own| largest.max(own.abs()));
                for index in (0..gradients.len()).step_by(gradients.len().div_ceil(12)) {
                    let [low, high] = [-4e-3, 4e-3].map(|nudge| {
                        let mut moved = regressor.clone();
                        let own = &mut moved.layers[layer];
                        (if is_bias { &mut own.biases } else { &mut own.weights }).values[index] += nudge;
                        moved
                            .forward(&batch)
                            .iter()
                            .zip(&targets)
                            .map(|(&a, &t)| f64::from(loss(a, t).0) / 16.0)
                            .sum::<f64>()
                    });
                    let error = ((high - low) / 8e-3 - f64::from(gradients[index])).abs();
                    assert!(error < 0.05 * f64::from(largest), "layer {layer}: off by {error} of {largest}");
                }
            }
        }
    }

    #[test]
    fn core_gives_the_same_answers_and_a_copy_serves_another_width() {
        let ((mut regressor, batch, _), (mut wide, wide_batch, _), mut words) = (case(8), case(16), Words::default());
        regressor.write(&mut words);
        let network = Network::read(&mut words.reader(), regressor.input).unwrap();
        let answers = network.run(batch.as_chunks().0, &mut vec![[f32::NAN; 16]; network.work_len()]);
        assert!(answers.iter().zip(regressor.forward(&batch)).all(|(a, b)| (a - b).abs() < 1e-5));
        assert_eq!(Regressor::copy_of(&network, 16).forward(&wide_batch), wide.forward(&wide_batch));
    }

    #[test]
    fn frozen_layers_stay_and_an_adapter_before_them_learns() {
        let (mut regressor, batch, targets) = case(8);
        let before = regressor.clone();
        regressor.frozen = 1..3;
        (0..5).for_each(|_| regressor.learn(&batch, |at, answer| answer - targets[at], 0.01, 0.1));
        let stayed = regressor.layers.iter().zip(&before.layers).map(|(a, b)| a.weights.values == b.weights.values);
        assert_eq!(stayed.collect::<Vec<_>>(), [false, true, true, false, false]);
    }
}
