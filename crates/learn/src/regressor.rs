//! Trains the networks of `groundsense_core::ground`, which give one number for a patch or a row of features.
//!
//! A batch lies as `[channel][row][column][example]`, so each layer is one matrix product.

use groundsense_core::ground::network::{Network, OUTPUT_BLOCK, Shape, Step, quarter, source};
use rand::prelude::*;

use crate::gradient::{Parameters, View, warmth};
use crate::{Random, Words};

/// What is minimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The mean squared error.
    Squared,
    /// The mean absolute error as a share of the target, as Zelinka and others have it.
    Percentage,
}

impl Loss {
    /// The loss of one `answer`, and its slope.
    pub fn of(self, answer: f32, target: f32) -> (f32, f32) {
        let error = answer - target;
        match self {
            Self::Squared => (error * error, 2.0 * error),
            Self::Percentage => (error.abs() / target, error.signum() / target),
        }
    }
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
        Self { step, weights: Parameters::new(weights), biases: Parameters::new(biases), gathered: Vec::new(), outputs: Vec::new() }
    }

    /// Calls `link` with the place of each gathered value, that of an input which is part of it, and its share.
    fn links(&self, input: Shape, mut link: impl FnMut(usize, usize, f32)) {
        let places = self.step.output(input).side.pow(2);
        if self.step.pools {
            (0..input.values()).for_each(|place| link(quarter(input, place), place, 4.0 / input.side.pow(2) as f32));
        } else {
            (0..self.step.fan_in(input) * places).for_each(|at| link(at, source(input, self.step.kernel, at % places, at / places), 1.0));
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
            self.links(input, |to, from, share| add(&mut gathered[to * batch..][..batch], &values[from * batch..], share));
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
        self.biases.gradients.iter_mut().zip(self.outputs.chunks_exact(columns)).for_each(|(sum, row)| *sum = groundsense_core::simd::dot(row, &ones));
        let Some(by_input) = by_input else { return };
        let weights = View::new(&self.weights.values, self.step.fan_in(input)).transposed();
        by_input.clear();
        by_input.resize(values.len(), 0.0);
        if self.gathers() {
            weights.times(errors, &mut self.gathered);
            self.links(input, |to, from, share| add(&mut by_input[from * batch..][..batch], &self.gathered[to * batch..], share));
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
            let (reach, bias) = if step.rectifies { ((3.0 / fan_in as f32).sqrt(), 0.0) } else { (0.3 / (fan_in as f32).sqrt(), start) };
            let weights = (0..fan_in * step.outputs).map(|_| random.random_range(-reach..reach)).collect();
            Some(Layer::new(step, weights, vec![bias; step.outputs]))
        };
        Self::of(input, steps.iter().scan(input, layer).collect())
    }

    /// With the weights of `network`, over patches of any `side`.
    pub fn copy_of(network: &Network<'_>, side: usize) -> Self {
        let copy = |(layer, input): (groundsense_core::ground::network::Layer<'_>, Shape)| {
            let (fan_in, outputs) = (layer.step.fan_in(input), layer.step.outputs);
            let weight = |at: usize| layer.weights[at / fan_in / OUTPUT_BLOCK * fan_in + at % fan_in][at / fan_in % OUTPUT_BLOCK];
            Layer::new(layer.step, (0..outputs * fan_in).map(weight).collect(), layer.biases.as_flattened()[..outputs].to_vec())
        };
        Self::of(Shape { side, ..network.input }, network.layers().map(copy).collect())
    }

    /// Whether its first layer only mixes channels.
    pub fn has_adapter(&self) -> bool {
        self.layers.len() > 1 && !self.layers[0].step.rectifies
    }

    /// The number of its layers.
    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    /// Puts a 1 x 1 convolution in front, from so many `channels`. It starts by passing on those that both have.
    pub fn add_adapter(&mut self, channels: usize) {
        if !self.has_adapter() {
            let (outputs, step) = (self.input.channels, Step { kernel: 1, outputs: self.input.channels, pools: false, rectifies: false });
            let identity = (0..outputs * outputs).map(|at| f32::from(at / outputs == at % outputs)).collect();
            self.layers.insert(0, Layer::new(step, identity, vec![0.0; outputs]));
        }
        let known = self.input.channels;
        self.rewire(channels, |channel| (channel < known).then_some((channel, 1.0, 0.0)));
    }

    /// Gives its first layer, of kernel 1, so many new `channels`. `stands_for` gives the old channel that a
    /// new one is, after it is multiplied by a gain and an offset is added. An old one that none is counts as zero.
    pub fn rewire(&mut self, channels: usize, stands_for: impl Fn(usize) -> Option<(usize, f32, f32)>) {
        let (old, mut weights) = (&self.layers[0], Vec::new());
        let mut biases = old.biases.values.clone();
        for (row, bias) in old.weights.values.chunks_exact(self.input.channels).zip(&mut biases) {
            for (from, gain, offset) in (0..channels).map(|channel| stands_for(channel).unwrap_or_default()) {
                weights.push(row[from] * gain);
                *bias += row[from] * offset;
            }
        }
        (self.layers[0], self.input.channels) = (Layer::new(old.step, weights, biases), channels);
    }

    /// From now on it answers `gain` times what it did, plus `offset`.
    pub fn rescale(&mut self, gain: f32, offset: f32) {
        let last = self.layers.last_mut().expect("a network has layers");
        last.weights.values.iter_mut().for_each(|weight| *weight *= gain);
        last.biases.values[0] = last.biases.values[0] * gain + offset;
    }

    /// Its answers to a `batch`, which lies as `[value][example]`.
    pub fn forward(&mut self, batch: &[f32]) -> &[f32] {
        let (mut shape, mut values) = (self.input, batch);
        for layer in &mut self.layers {
            layer.forward(shape, values);
            (shape, values) = (layer.step.output(shape), &layer.outputs);
        }
        values
    }

    /// Sets each gradient of the batch's mean loss, and returns that.
    fn differentiate(&mut self, batch: &[f32], targets: &[f32], loss: Loss) -> f32 {
        self.forward(batch);
        let (mut total, last) = (0.0, self.layers.len() - 1);
        for (answer, &target) in self.layers[last].outputs.iter_mut().zip(targets) {
            let (own, slope) = loss.of(*answer, target);
            (total, *answer) = (total + own, slope / targets.len() as f32);
        }
        let first = if self.frozen.start == 0 { self.frozen.end } else { 0 };
        for index in (first..=last).rev() {
            let (before, rest) = self.layers.split_at_mut(index);
            let shape = before.iter().fold(self.input, |shape, layer| layer.step.output(shape));
            rest[0].backward(shape, before.last().map_or(batch, |layer| &layer.outputs), (index > first).then_some(&mut self.spare));
            if let Some(Layer { step, outputs, .. }) = before.last_mut().filter(|_| index > first) {
                let is_linear = !step.rectifies;
                outputs.iter_mut().zip(&self.spare).for_each(|(own, &error)| *own = if is_linear || *own > 0.0 { error } else { 0.0 });
            }
        }
        total / targets.len() as f32
    }

    /// One step of Adam on a batch. Returns the loss before it.
    pub fn learn(&mut self, batch: &[f32], targets: &[f32], loss: Loss, rate: f32, l2: f32) -> f32 {
        let before = self.differentiate(batch, targets, loss);
        self.steps += 1;
        for (_, layer) in self.layers.iter_mut().enumerate().filter(|own| !self.frozen.contains(&own.0)) {
            layer.weights.step(rate * warmth(self.steps), l2);
            layer.biases.step(rate * warmth(self.steps), 0.0);
        }
        before
    }

    /// What `Network::read` reads.
    pub(crate) fn write(&self, words: &mut Words) {
        words.count(self.layers.len());
        for Layer { step, weights, biases, .. } in &self.layers {
            let (fan_in, padded) = (weights.values.len() / step.outputs, step.outputs.next_multiple_of(OUTPUT_BLOCK));
            words.flag(step.pools).flag(step.rectifies).count(step.outputs).count(step.kernel);
            let stored = words.blank_array::<f32>(padded * fan_in);
            for (at, &weight) in weights.values.iter().enumerate() {
                stored[(at / fan_in / OUTPUT_BLOCK * fan_in + at % fan_in) * OUTPUT_BLOCK + at / fan_in % OUTPUT_BLOCK] = weight;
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
        for loss in [Loss::Squared, Loss::Percentage] {
            let (mut regressor, batch, targets) = case(8);
            regressor.differentiate(&batch, &targets, loss);
            for (layer, is_bias) in (0..regressor.depth()).flat_map(|layer| [(layer, false), (layer, true)]) {
                let own = &regressor.layers[layer];
                let gradients = &if is_bias { &own.biases } else { &own.weights }.gradients;
                let largest = gradients.iter().fold(0.0, |largest: f32, own| largest.max(own.abs()));
                for index in (0..gradients.len()).step_by(gradients.len().div_ceil(12)) {
                    let [low, high] = [-4e-3, 4e-3].map(|nudge| {
                        let mut moved = regressor.clone();
                        let own = &mut moved.layers[layer];
                        (if is_bias { &mut own.biases } else { &mut own.weights }).values[index] += nudge;
                        moved.forward(&batch).iter().zip(&targets).map(|(&a, &t)| f64::from(loss.of(a, t).0) / 16.0).sum::<f64>()
                    });
                    let error = ((high - low) / 8e-3 - f64::from(gradients[index])).abs();
                    assert!(error < 0.05 * f64::from(largest), "{loss:?}, layer {layer}: off by {error} of {largest}");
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
        (0..5).for_each(|_| _ = regressor.learn(&batch, &targets, Loss::Squared, 0.01, 0.0));
        let stayed = regressor.layers.iter().zip(&before.layers).map(|(a, b)| a.weights.values == b.weights.values);
        assert_eq!(stayed.collect::<Vec<_>>(), [false, true, true, false, false]);
    }
}
