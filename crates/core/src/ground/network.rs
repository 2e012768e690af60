//! Small convolutional and dense networks, on sixteen poses at once.
//!
//! Values lie as `[channel][row][column]`, each a vector with a lane for each pose. A dense layer is a
//! convolution of a single place.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Lanes;
use crate::model::{ModelError, Reader};
use crate::simd::{level, load};

/// The most layers of a network.
pub const MOST_LAYERS: usize = 8;
/// A layer's stored outputs are a multiple of this.
pub const OUTPUT_BLOCK: usize = 8;

/// The size of what a layer reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Shape {
    pub channels: usize,
    /// Places to a side.
    pub side: usize,
}

impl Shape {
    /// Its number of values.
    pub fn values(self) -> usize {
        self.channels * self.side * self.side
    }
}

/// What a layer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The side of its kernel, which is never laid over the edge.
    pub kernel: usize,
    /// The channels that it writes.
    pub outputs: usize,
    /// Whether it first averages each quarter of its input, so that any size of patch leaves four values a channel.
    pub pools: bool,
    /// Whether it ends in a ReLU.
    pub rectifies: bool,
}

impl Step {
    /// What its kernel is laid over.
    pub fn pooled(&self, input: Shape) -> Shape {
        if self.pools { Shape { channels: 4 * input.channels, side: 1 } } else { input }
    }

    /// The values under its kernel.
    pub fn fan_in(&self, input: Shape) -> usize {
        self.pooled(input).channels * self.kernel * self.kernel
    }

    /// What it writes.
    pub fn output(&self, input: Shape) -> Shape {
        Shape { channels: self.outputs, side: self.pooled(input).side + 1 - self.kernel }
    }
}

/// The place in `input` of the value `under` a kernel that lies at the output's `place`.
#[inline(always)]
pub fn source(input: Shape, kernel: usize, place: usize, under: usize) -> usize {
    let (channel, row, col, side) =
        (under / (kernel * kernel), under / kernel % kernel, under % kernel, input.side + 1 - kernel);
    (channel * input.side + place / side + row) * input.side + place % side + col
}

/// The pooled value that the value at `place` of `input` is part of.
#[inline(always)]
pub fn quarter(input: Shape, place: usize) -> usize {
    let (row, col) = (place / input.side % input.side, place % input.side);
    4 * (place / (input.side * input.side)) + 2 * (2 * row / input.side) + 2 * col / input.side
}

/// One layer, read in place.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    #[allow(missing_docs)]
    pub step: Step,
    /// `[block of outputs][value under the kernel][output]`
    pub weights: &'a [[f32; OUTPUT_BLOCK]],
    /// Padded like the outputs.
    pub biases: &'a [[f32; OUTPUT_BLOCK]],
}

/// Layers that end in one value.
#[derive(Clone, Copy)]
pub struct Network<'a> {
    /// What it reads.
    pub input: Shape,
    layers: [Option<Layer<'a>>; MOST_LAYERS],
}

impl<'a> Network<'a> {
    /// Checks and reads a network over `input`.
    pub fn read(reader: &mut Reader<'a>, input: Shape) -> Result<Self, ModelError> {
        let (mut layers, mut shape) = ([None; MOST_LAYERS], input);
        for layer in &mut layers[..reader.count_in(1..=MOST_LAYERS, "layers")?] {
            let (pools, rectifies, outputs) = (reader.flag()?, reader.flag()?, reader.count_in(1..=1024, "layer")?);
            let kernel = reader.count_in(1..=if pools { 1 } else { shape.side }, "kernel")?;
            ModelError::check(!pools || shape.side.is_multiple_of(2), "pooling")?;
            let (step, blocks) = (Step { kernel, outputs, pools, rectifies }, outputs.div_ceil(OUTPUT_BLOCK));
            *layer = Some(Layer {
                step,
                weights: reader.matrix(blocks, step.fan_in(shape))?,
                biases: reader.matrix(blocks, 1)?,
            });
            shape = step.output(shape);
        }
        ModelError::check(shape.values() == 1, "last layer").map(|()| Self { input, layers })
    }

    /// Each layer, with what it reads.
    pub fn layers(&self) -> impl Iterator<Item = (Layer<'a>, Shape)> + use<'a> {
        let next =
            |shape: &mut Shape, layer: Layer<'a>| Some((layer, core::mem::replace(shape, layer.step.output(*shape))));
        self.layers.into_iter().flatten().scan(self.input, next)
    }

    /// The vectors that [`Self::run`] works in.
    pub fn work_len(&self) -> usize {
        3 * self
            .layers()
            .map(|(layer, input)| layer.step.output(input).values().max(layer.step.fan_in(input)))
            .max()
            .unwrap_or(0)
    }

    /// Its value for each lane of `input`.
    pub fn run(&self, input: &[Lanes], work: &mut [Lanes]) -> Lanes {
        dispatch!(level(), simd => run(simd, self, input, work))
    }
}

/// Writes every `stride`th vector of `out`.
#[inline(always)]
fn apply<S: Simd>(simd: S, layer: &Layer<'_>, values: &[Lanes], out: &mut [Lanes], stride: usize) {
    let least = if layer.step.rectifies { 0.0 } else { f32::MIN };
    for (block, (weights, biases)) in layer.weights.chunks_exact(values.len()).zip(layer.biases).enumerate() {
        let mut sums = [f32x16::splat(simd, 0.0); OUTPUT_BLOCK];
        for output in 0..OUTPUT_BLOCK {
            sums[output] += biases[output];
        }
        for (weights, value) in weights.iter().zip(values) {
            let value = load(simd, value);
            for output in 0..OUTPUT_BLOCK {
                sums[output] = value.mul_add(weights[output], sums[output]);
            }
        }
        for output in 0..OUTPUT_BLOCK {
            if block * OUTPUT_BLOCK + output < layer.step.outputs {
                sums[output].max(least).store_array(&mut out[(block * OUTPUT_BLOCK + output) * stride]);
            }
        }
    }
}

#[simd]
fn run<S: Simd>(simd: S, network: &Network<'_>, input: &[Lanes], work: &mut [Lanes]) -> Lanes {
    let (under, rest) = work.split_at_mut(work.len() / 3);
    let (mut last, mut next) = rest.split_at_mut(under.len());
    for (index, (layer, shape)) in network.layers().enumerate() {
        let (values, step) = (&if index == 0 { input } else { &*last }[..shape.values()], layer.step);
        let (under, places) = (&mut under[..step.fan_in(shape)], step.output(shape).side.pow(2));
        if step.pools {
            under.fill([0.0; _]);
            for (place, value) in values.iter().enumerate() {
                let sum = &mut under[quarter(shape, place)];
                load(simd, value).mul_add(4.0 / shape.side.pow(2) as f32, load(simd, sum)).store_array(sum);
            }
            apply(simd, &layer, under, next, 1);
        } else if shape.side == 1 {
            apply(simd, &layer, values, next, 1);
        } else {
            for place in 0..places {
                for (row, under) in under.chunks_exact_mut(step.kernel).enumerate() {
                    under.copy_from_slice(
                        &values[source(shape, step.kernel, place, row * step.kernel)..][..step.kernel],
                    );
                }
                apply(simd, &layer, under, &mut next[place..], places);
            }
        }
        (last, next) = (next, last);
    }
    last[0]
}
