//! SVM-KNN (Zhang and others, 2006): for each query, an SVM with probabilities is fitted to its neighbours.

use core::ops::Range;

use super::neighbours::Examples;
use super::svm::{KernelRows, Role, Sigmoid, Solver, couple, pairs, place_in_pair, places_of};
use super::{Predict, Shape};
use crate::model::{ModelError, Reader};
use crate::simd::{LANES, Points, dot, exp_in_place, pack_row, padded};
use crate::{MAX_CLASSES, Scratch};

const MAX_NEIGHBOURS: usize = 4096;
const MAX_FOLDS: u32 = 32;
/// The fold of a place that holds no row.
const EMPTY: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct SvmKnn<'a> {
    examples: Examples<'a>,
    /// Each row's fold of whole groups, for the sigmoids.
    folds: &'a [u32],
    k: usize,
    c: f32,
    gamma: f32,
}

/// A query's neighbours, sorted by class.
struct Neighbourhood<'s> {
    starts: [u32; MAX_CLASSES + 1],
    places: usize,
    folds: &'s [u32],
    kernel: &'s [f32],
    query_kernel: &'s [f32],
}

struct PairKernel<'s> {
    around: &'s Neighbourhood<'s>,
    sides: [Range<usize>; 2],
}

impl KernelRows for PairKernel<'_> {
    #[inline(always)]
    fn fetch(&mut self, _: usize) {}

    #[inline(always)]
    fn get(&self, row: usize) -> [&[f32]; 2] {
        let row = &self.around.kernel[place_in_pair(&self.sides, row) * self.around.places..];
        [&row[self.sides[0].clone()], &row[self.sides[1].clone()]]
    }
}

impl<'a> SvmKnn<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let examples = Examples::read(reader, shape)?;
        let k = reader.count_in(1..=examples.labels.len().min(MAX_NEIGHBOURS), "number of neighbours")?;
        let (c, gamma) = (reader.float()?, reader.float()?);
        let folds = reader.matrix::<u32>(1, examples.labels.len())?;
        ModelError::check(c > 0.0 && gamma >= 0.0, "kernel")?;
        ModelError::check(folds.iter().all(|&fold| fold < MAX_FOLDS), "folds")?;
        Ok(Self { examples, folds, k, c, gamma })
    }

    fn most_places(&self, shape: Shape) -> usize {
        padded(self.k) + shape.classes * LANES
    }

    fn gather<'s>(&self, shape: Shape, distances: &[f32], scratch: &mut Scratch<'s>) -> Neighbourhood<'s> {
        let Examples { points, labels } = self.examples;
        let nearest = self.examples.nearest(distances, self.k, scratch.take(points.places()));
        nearest.sort_unstable();
        let mut starts = [0; MAX_CLASSES + 1];
        nearest.iter().for_each(|&row| starts[labels[row as usize] as usize + 1] += 1);
        for class in 0..shape.classes {
            starts[class + 1] = starts[class] + padded(starts[class + 1] as usize) as u32;
        }
        let places = starts[shape.classes] as usize;
        let [rows, panels] = [(); 2].map(|()| scratch.take::<f32>(places * shape.dims));
        let [norms, query_kernel] = [(); 2].map(|()| scratch.take::<f32>(places));
        let (folds, kernel) = (scratch.take(places), scratch.take(places * places));
        rows.fill(0.0);
        panels.fill(0.0);
        query_kernel.fill(0.0);
        norms.fill(Points::ABSENT);
        folds.fill(EMPTY);
        let mut next = starts;
        for source in nearest.iter().map(|&row| row as usize) {
            let place = next[labels[source] as usize] as usize;
            next[labels[source] as usize] += 1;
            let row = &mut rows[place * shape.dims..][..shape.dims];
            row.iter_mut().zip(points.row(source)).for_each(|(to, from)| *to = from);
            pack_row(panels, place, row.iter().copied());
            (norms[place], folds[place]) = (points.norms[source], self.folds[source]);
            query_kernel[place] = -self.gamma * distances[source];
        }
        exp_in_place(query_kernel);
        Points { dims: shape.dims, panels, norms }.gaussians(rows, self.gamma, kernel);
        Neighbourhood { starts, places, folds, kernel, query_kernel }
    }

    /// The first class's probability against the second's.
    fn contest(&self, around: &Neighbourhood<'_>, classes: [usize; 2], scratch: &mut [f32]) -> f32 {
        let mut kernel = PairKernel { around, sides: classes.map(|class| places_of(&around.starts, class)) };
        let [first, second] = kernel.sides.clone();
        let sizes = [first.len(), second.len()];
        if sizes.contains(&0) {
            return Sigmoid::without_contest(sizes[0] > 0, sizes[1] > 0).probability(0.0);
        }
        let mut scratch = Scratch::new(scratch);
        let folds = scratch.take::<u32>(sizes[0] + sizes[1]);
        folds.iter_mut().enumerate().for_each(|(row, fold)| *fold = around.folds[place_in_pair(&kernel.sides, row)]);
        let role =
            |row: usize, held_out| if [EMPTY, held_out].contains(&folds[row]) { Role::Rest } else { Role::Train };

        let (held_out, mut counts) = (sizes.map(|size| scratch.take::<f32>(size)), [0; 2]);
        for fold in (0..MAX_FOLDS).filter(|fold| folds.contains(fold)) {
            let mut solver = Solver::new(sizes, |row| role(row, fold), scratch.rest());
            if solver.has_rows() == [true; 2] {
                let bias = solver.solve(self.c, &mut kernel);
                for row in (0..folds.len()).filter(|&row| folds[row] == fold) {
                    let side = usize::from(row >= sizes[0]);
                    held_out[side][counts[side]] = solver.decision(row, bias);
                    counts[side] += 1;
                }
            }
        }
        let mut solver = Solver::new(sizes, |row| role(row, EMPTY), scratch.rest());
        let bias = solver.solve(self.c, &mut kernel);
        let (positive, negative) = solver.weights().split_at(sizes[0]);
        let decision = dot(positive, &around.query_kernel[first]) + dot(negative, &around.query_kernel[second]) + bias;
        Sigmoid::fit(&held_out[0][..counts[0]], &held_out[1][..counts[1]]).probability(decision)
    }
}

impl Predict for SvmKnn<'_> {
    fn scratch_len(&self, shape: Shape, _: usize) -> usize {
        let (stored, places, square) = (self.examples.points.places(), self.most_places(shape), shape.classes.pow(2));
        let neighbourhood = [stored, places * shape.dims, places * shape.dims, places, places, places, places * places];
        let contest = [places, places, Solver::scratch_len(places)];
        Scratch::needed(&[stored, square, square]) + Scratch::needed(&neighbourhood) + Scratch::needed(&contest)
    }

    fn posteriors(&self, shape: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        for (row, out) in rows.chunks_exact(shape.dims).zip(out.chunks_exact_mut(shape.classes)) {
            let mut scratch = Scratch::new(scratch);
            let distances = scratch.take(self.examples.points.places());
            let [pairwise, system] = [(); 2].map(|()| scratch.take::<f32>(shape.classes.pow(2)));
            self.examples.points.distances(row, distances);
            let around = self.gather(shape, distances, &mut scratch);
            for (won, (first, second)) in pairwise.iter_mut().zip(pairs(shape.classes)) {
                *won = self.contest(&around, [first, second], scratch.rest());
            }
            couple(pairwise, system, out);
        }
    }
}
