//! One Gaussian for each class: score = offset - |whitened row|² / 2.
//!
//! With hundreds of features the scores lie so far apart that a softmax would give only zeros and
//! ones, which no calibration could undo. So they are multiplied by a stored `softness` first.

use super::network::Dense;
use super::{Predict, Shape};
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::{dot, softmax_rows};

#[derive(Clone, Copy)]
pub(super) struct NaiveBayes<'a> {
    softness: f32,
    offsets: &'a [f32],
    means: &'a [f32],
    inverse_deviations: &'a [f32],
}

impl<'a> NaiveBayes<'a> {
    pub fn read(reader: &mut Reader<'a>, Shape { dims, classes }: Shape) -> Result<Self, ModelError> {
        let (softness, offsets) = (reader.float()?, reader.matrix(1, classes)?);
        let (means, inverse_deviations) = (reader.matrix(classes, dims)?, reader.matrix(classes, dims)?);
        Ok(Self { softness, offsets, means, inverse_deviations })
    }
}

impl Predict for NaiveBayes<'_> {
    fn scratch_len(&self, shape: Shape, _: usize) -> usize {
        Scratch::needed(&[shape.dims])
    }

    fn posteriors(&self, Shape { dims, classes }: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let whitened = Scratch::new(scratch).take::<f32>(dims);
        for (scores, row) in out.chunks_exact_mut(classes).zip(rows.chunks_exact(dims)) {
            for (class, score) in scores.iter_mut().enumerate() {
                let own = self.means[class * dims..].iter().zip(&self.inverse_deviations[class * dims..]);
                for ((white, value), (mean, gain)) in whitened.iter_mut().zip(row).zip(own) {
                    *white = (value - mean) * gain;
                }
                *score = self.softness * (self.offsets[class] - dot(whitened, whitened) / 2.0);
            }
        }
        softmax_rows(out, classes);
    }
}

/// One layer whitens the row for every class, each in its own stretch of the outputs.
#[derive(Clone, Copy)]
pub(super) struct Qda<'a> {
    softness: f32,
    offsets: &'a [f32],
    whitening: Dense<'a>,
}

impl<'a> Qda<'a> {
    pub fn read(reader: &mut Reader<'a>, Shape { dims, classes }: Shape) -> Result<Self, ModelError> {
        let (softness, offsets) = (reader.float()?, reader.matrix(1, classes)?);
        Ok(Self { softness, offsets, whitening: Dense::read(reader, dims, classes * dims)? })
    }
}

impl Predict for Qda<'_> {
    fn scratch_len(&self, _: Shape, rows: usize) -> usize {
        Scratch::needed(&[rows * self.whitening.outputs()])
    }

    fn posteriors(&self, Shape { dims, classes }: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let whitened = Scratch::new(scratch).take(rows.len() / dims * self.whitening.outputs());
        self.whitening.apply(rows, whitened);
        for (scores, whitened) in out.chunks_exact_mut(classes).zip(whitened.chunks_exact(self.whitening.outputs())) {
            for ((score, offset), own) in scores.iter_mut().zip(self.offsets).zip(whitened.chunks_exact(dims)) {
                *score = self.softness * (offset - dot(own, own) / 2.0);
            }
        }
        softmax_rows(out, classes);
    }
}
