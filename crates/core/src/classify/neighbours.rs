//! Classifiers that keep their training rows: k nearest neighbours and the probabilistic neural network.

use fearless_simd::{dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{Predict, Shape};
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::{LANES, Points, dot, exp_in_place, level, normalise, panel_dots};

/// Training rows and their classes.
#[derive(Clone, Copy)]
pub(super) struct Examples<'a> {
    pub points: Points<'a>,
    pub labels: &'a [u32],
}

impl<'a> Examples<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let (points, labels) = (Points::read(reader, shape.dims)?, reader.array::<u32>()?);
        let known = labels.iter().all(|&label| (label as usize) < shape.classes);
        ModelError::check(known && (1..=points.places()).contains(&labels.len()), "stored labels")?;
        Ok(Self { points, labels })
    }

    /// The places of the `k` least `distances`, in no order. Of equals, the first wins.
    /// `order` needs a place for each example.
    pub fn nearest<'o>(&self, distances: &[f32], k: usize, order: &'o mut [u32]) -> &'o mut [u32] {
        let key = |&place: &u32| (distances[place as usize].to_bits(), place);
        let count = dispatch!(level(), simd => shortlist(simd, &distances[..self.labels.len()], k, order));
        order[..count].select_nth_unstable_by_key(k - 1, key);
        &mut order[..k]
    }
}

/// Puts the places of the `k` least `distances`, and of a few more, first in `order`. Returns how many they are.
#[simd]
fn shortlist<S: Simd>(simd: S, distances: &[f32], k: usize, order: &mut [u32]) -> usize {
    // Distances are not negative, so their bits sort as they do.
    let (whole, tail) = bytemuck::cast_slice::<f32, u32>(distances).as_chunks::<LANES>();
    let (mut bar, mut count, stride) = (u32::MAX, 0, (2 * k).div_ceil(LANES));
    if stride <= whole.len() {
        // Of 2k or more groups, k have a distance within the k-th least of their minima.
        let minima = &mut order[..stride * LANES];
        for (first, minima) in minima.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut least = u32x16::splat(simd, u32::MAX);
            for vector in whole[first..].iter().step_by(stride) {
                least = least.min(u32x16::load_array_ref(simd, vector));
            }
            least.store_array(minima);
        }
        bar = *minima.select_nth_unstable(k - 1).1;
    }
    // Four vectors share a mask, which leaves fewer branches to mispredict.
    for (at, vectors) in whole.chunks(4).enumerate() {
        let mut within = 0_u64;
        for (part, vector) in vectors.iter().enumerate() {
            within |= u32x16::load_array_ref(simd, vector).simd_le(bar).to_bitmask() << (part * LANES);
        }
        while within != 0 {
            order[count] = (at * 4 * LANES) as u32 + within.trailing_zeros();
            (count, within) = (count + 1, within & (within - 1));
        }
    }
    for (at, _) in tail.iter().enumerate().filter(|&(_, &distance)| distance <= bar) {
        order[count] = (whole.len() * LANES + at) as u32;
        count += 1;
    }
    count
}

/// The share of each class among the `k` nearest rows.
#[derive(Clone, Copy)]
pub(super) struct Knn<'a> {
    examples: Examples<'a>,
    k: usize,
}

impl<'a> Knn<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let examples = Examples::read(reader, shape)?;
        Ok(Self { examples, k: reader.count_in(1..=examples.labels.len(), "number of neighbours")? })
    }
}

impl Predict for Knn<'_> {
    fn scratch_len(&self, _: Shape, rows: usize) -> usize {
        Scratch::needed(&[rows * self.examples.points.places(), self.examples.points.places()])
    }

    fn posteriors(&self, shape: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let (mut scratch, places) = (Scratch::new(scratch), self.examples.points.places());
        let (distances, order) = (scratch.take(rows.len() / shape.dims * places), scratch.take(places));
        self.examples.points.distances(rows, distances);
        for (votes, distances) in out.chunks_exact_mut(shape.classes).zip(distances.chunks_exact(places)) {
            votes.fill(0.0);
            for &place in &*self.examples.nearest(distances, self.k, order) {
                votes[self.examples.labels[place as usize] as usize] += 1.0;
            }
            normalise(votes);
        }
    }
}

/// Each class's mean of exp((cosine - 1) / σ²) over its rows, which are stored at unit length.
#[derive(Clone, Copy)]
pub(super) struct Pnn<'a> {
    examples: Examples<'a>,
    sharpness: f32,
    class_weights: &'a [f32],
}

impl<'a> Pnn<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let (examples, sharpness) = (Examples::read(reader, shape)?, reader.float()?);
        Ok(Self { examples, sharpness, class_weights: reader.matrix(1, shape.classes)? })
    }
}

impl Predict for Pnn<'_> {
    fn scratch_len(&self, _: Shape, rows: usize) -> usize {
        Scratch::needed(&[rows * self.examples.points.places()])
    }

    fn posteriors(&self, shape: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let Examples { points, labels } = self.examples;
        let dots = Scratch::new(scratch).take(rows.len() / shape.dims * points.places());
        panel_dots(rows, shape.dims, points.panels, dots);
        let queries = rows.chunks_exact(shape.dims).zip(dots.chunks_exact_mut(points.places()));
        for (sums, (row, dots)) in out.chunks_exact_mut(shape.classes).zip(queries) {
            let activations = &mut dots[..labels.len()];
            // Measuring from the best match changes no ratio, and keeps a small σ from underflowing.
            let best = activations.iter().fold(f32::MIN, |best, &dot| best.max(dot));
            let gain = self.sharpness / libm::sqrtf(dot(row, row)).max(1e-12);
            activations.iter_mut().for_each(|dot| *dot = (*dot - best) * gain);
            exp_in_place(activations);
            sums.fill(0.0);
            for (&label, activation) in labels.iter().zip(activations) {
                sums[label as usize] += *activation;
            }
            sums.iter_mut().zip(self.class_weights).for_each(|(sum, weight)| *sum *= weight);
            normalise(sums);
        }
    }
}
