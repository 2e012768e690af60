//! Dense layers with a softmax: the MLP, and without a hidden layer, logistic regression and LDA.

use super::{Predict, Shape};
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::{exp_in_place, larger, padded, panel_dots, softmax_rows, tanh_in_place};

/// What a hidden unit does to its sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Activation {
    Tanh = 0,
    Relu = 1,
    /// exp(-sum²)
    Gaussian = 2,
}

impl Activation {
    /// Applies it in place.
    pub fn apply(self, sums: &mut [f32]) {
        match self {
            Self::Tanh => tanh_in_place(sums),
            Self::Gaussian => {
                sums.iter_mut().for_each(|sum| *sum *= -*sum);
                exp_in_place(sums);
            }
            Self::Relu => sums.iter_mut().for_each(|sum| *sum = larger(*sum, 0.0)),
        }
    }
}

/// An affine map. Its outputs are padded to whole vectors.
#[derive(Clone, Copy)]
pub(super) struct Dense<'a> {
    inputs: usize,
    panels: &'a [f32],
    biases: &'a [f32],
}

impl<'a> Dense<'a> {
    pub fn read(reader: &mut Reader<'a>, inputs: usize, least_outputs: usize) -> Result<Self, ModelError> {
        let biases = reader.array::<f32>()?;
        ModelError::check(biases.len() >= least_outputs && biases.len() == padded(biases.len()), "layer")?;
        Ok(Self { inputs, biases, panels: reader.matrix(biases.len(), inputs)? })
    }

    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    pub fn apply(&self, rows: &[f32], out: &mut [f32]) {
        panel_dots(rows, self.inputs, self.panels, out);
        for row in out.chunks_exact_mut(self.outputs()) {
            row.iter_mut().zip(self.biases).for_each(|(sum, bias)| *sum += bias);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Network<'a> {
    hidden: Option<(Activation, Dense<'a>)>,
    output: Dense<'a>,
}

impl<'a> Network<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let mut hidden = None;
        if reader.flag()? {
            let activation =
                [Activation::Tanh, Activation::Relu, Activation::Gaussian][reader.count_in(0..=2, "activation")?];
            hidden = Some((activation, Dense::read(reader, shape.dims, 1)?));
        }
        let inputs = hidden.map_or(shape.dims, |(_, layer)| layer.outputs());
        Ok(Self { hidden, output: Dense::read(reader, inputs, shape.classes)? })
    }
}

impl Predict for Network<'_> {
    fn scratch_len(&self, _: Shape, rows: usize) -> usize {
        Scratch::needed(&[rows * self.hidden.map_or(0, |(_, layer)| layer.outputs()), rows * self.output.outputs()])
    }

    fn posteriors(&self, shape: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let (mut scratch, count) = (Scratch::new(scratch), rows.len() / shape.dims);
        let scores = scratch.take(count * self.output.outputs());
        let mut rows = rows;
        if let Some((activation, layer)) = self.hidden {
            let units = scratch.take(count * layer.outputs());
            layer.apply(rows, units);
            activation.apply(units);
            rows = units;
        }
        self.output.apply(rows, scores);
        for (out, scores) in out.chunks_exact_mut(shape.classes).zip(scores.chunks_exact(self.output.outputs())) {
            out.copy_from_slice(&scores[..shape.classes]);
        }
        softmax_rows(out, shape.classes);
    }
}
