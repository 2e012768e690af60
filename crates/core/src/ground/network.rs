//! Small convolutional and dense networks, on sixteen poses at once.
//!
//! Values lie as `[channel][row][column]`, each a vector with a lane for each pose. A dense layer is a
//! convolution of a single place.

use super::Lanes;
use super::sweep::{Sweep, pool};
use crate::model::{ModelError, Reader};
use crate::simd::LANES;

/// The most layers of a network.
const MOST_LAYERS: usize = 8;
/// The most channels that a layer writes.
const MOST_OUTPUTS: usize = 1024;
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

    /// The first value of a quarter. They are counted through the channels, four to each.
    #[inline(always)]
    pub fn corner(self, quarter: usize) -> usize {
        (quarter / 2 * self.side + quarter % 2) * (self.side / 2)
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

impl Layer<'_> {
    /// The values under its kernel.
    #[inline(always)]
    pub(super) fn fan_in(&self) -> usize {
        self.weights.len() / self.biases.len()
    }

    /// No output is below this.
    #[inline(always)]
    pub(super) fn least(&self) -> f32 {
        if self.step.rectifies { 0.0 } else { f32::MIN }
    }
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
            let (pools, rectifies, outputs) =
                (reader.flag()?, reader.flag()?, reader.count_in(1..=MOST_OUTPUTS, "layer")?);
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
        let sizes = self.layers().map(|(layer, input)| layer.step.output(input).values().max(layer.step.fan_in(input)));
        2 * sizes.max().unwrap_or(0)
    }

    /// Its value for each lane of `input`.
    pub fn run(&self, input: &[Lanes], work: &mut [Lanes]) -> Lanes {
        let (mut last, mut next) = work.split_at_mut(work.len() / 2);
        let (mut shape, mut input) = (self.input, Some(input));
        for layer in self.layers.iter().flatten() {
            let step = layer.step;
            if step.pools {
                let values = &input.take().unwrap_or(last)[..shape.values()];
                pool(shape, values.as_flattened(), next[..step.fan_in(shape)].as_flattened_mut());
                (last, next) = (next, last);
            }
            let sweep = Sweep::of_patches(step.pooled(shape), step.kernel, LANES);
            sweep.apply(layer, input.take().unwrap_or(last).as_flattened(), next.as_flattened_mut());
            (last, next, shape) = (next, last, step.output(shape));
        }
        last[0]
    }
}
