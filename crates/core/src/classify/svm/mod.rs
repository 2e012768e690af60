//! The one-against-one support vector machine with a Gaussian kernel, and the parts that fit one.
//!
//! Rows are sorted by class, and each class is padded to whole vectors, so that the problem of a
//! pair of classes reads two plain stretches of each kernel row.

mod coupling;
mod platt;
mod smo;

pub use coupling::couple;
pub use platt::Sigmoid;
pub use smo::{KernelRows, Role, Solver};

use core::ops::Range;

use super::{Predict, Shape};
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::{LANES, Points, dot};

/// Each pair of classes, the lower first, in the order in which their values are stored.
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// The places of `class`, where `starts` has each class's first place, and then the end.
pub fn places_of(starts: &[u32], class: usize) -> Range<usize> {
    starts[class] as usize..starts[class + 1] as usize
}

/// The place of a pair's `row`, where its rows are the places of one side and then of the other.
#[inline(always)]
pub fn place_in_pair([first, second]: &[Range<usize>; 2], row: usize) -> usize {
    if row < first.len() { first.start + row } else { second.start + row - first.len() }
}

/// Which row of the coefficients holds those of `class`'s support vectors against `other`.
pub fn coefficient_row(class: usize, other: usize) -> usize {
    other - usize::from(other > class)
}

#[derive(Clone, Copy)]
pub(super) struct Svm<'a> {
    gamma: f32,
    support: Points<'a>,
    starts: &'a [u32],
    coefficients: &'a [f32],
    biases: &'a [f32],
    sigmoids: &'a [Sigmoid],
}

impl<'a> Svm<'a> {
    pub fn read(reader: &mut Reader<'a>, Shape { dims, classes }: Shape) -> Result<Self, ModelError> {
        let (gamma, support) = (reader.float()?, Points::read(reader, dims)?);
        let starts = reader.matrix::<u32>(1, classes + 1)?;
        let whole = starts.iter().all(|&start| (start as usize).is_multiple_of(LANES));
        ModelError::check(whole && starts.is_sorted() && starts[classes] as usize <= support.places(), "classes")?;
        let coefficients = reader.matrix(classes - 1, support.places())?;
        let (biases, sigmoids) = (reader.matrix(1, pairs(classes).count())?, reader.matrix(1, pairs(classes).count())?);
        Ok(Self { gamma, support, starts, coefficients, biases, sigmoids })
    }
}

impl Predict for Svm<'_> {
    fn scratch_len(&self, shape: Shape, rows: usize) -> usize {
        Scratch::needed(&[rows * self.support.places(), self.biases.len(), shape.classes * shape.classes])
    }

    fn posteriors(&self, Shape { dims, classes }: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let (mut scratch, places) = (Scratch::new(scratch), self.support.places());
        let kernel = scratch.take(rows.len() / dims * places);
        let (pairwise, system) = (scratch.take::<f32>(self.biases.len()), scratch.take(classes * classes));
        self.support.gaussians(rows, self.gamma, kernel);
        for (out, kernel) in out.chunks_exact_mut(classes).zip(kernel.chunks_exact(places)) {
            let side = |class, other| {
                let own = places_of(self.starts, class);
                dot(&self.coefficients[coefficient_row(class, other) * places..][own.clone()], &kernel[own])
            };
            for (pair, (first, second)) in pairs(classes).enumerate() {
                let decision = side(first, second) + side(second, first) + self.biases[pair];
                pairwise[pair] = self.sigmoids[pair].probability(decision);
            }
            couple(pairwise, system, out);
        }
    }
}
