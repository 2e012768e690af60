//! Sequential minimal optimisation for one pair of classes.
//!
//! With y = ±1 and weights w = y α, it maximises  Σ y w - ½ wᵀKw  subject to  Σ w = 0  and
//! 0 ≤ y w ≤ C. The gradient is y - Kw. Each step moves weight between two rows, chosen by the
//! second-order rule of Fan, Chen and Lin (2005). K has ones on its diagonal.
//!
//! A held-out row has C = 0. Its gradient is kept up like any other, which gives its decision
//! value for free, and lets all folds share the same kernel rows.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::Scratch;
use crate::simd::{LANES, level, load, vectors, vectors_mut};

/// The gap between gradients at which the problem counts as solved; libsvm's default.
const TOLERANCE: f32 = 1e-3;
/// Keeps a row that cannot move from being chosen.
const BARRED: f32 = 1e30;
const LEAST_CURVATURE: f32 = 1e-6;

/// The kernel between the rows of one pair of classes.
pub trait KernelRows {
    /// Makes `row` available. The row that was fetched before it must stay available too.
    fn fetch(&mut self, row: usize);
    /// A fetched row, as its stretches for the positive and the negative class.
    fn get(&self, row: usize) -> [&[f32]; 2];
}

/// What a place is to one problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A row to train on.
    Train,
    /// A row that is held out, or padding.
    Rest,
}

/// The state of one problem. The positive class's places come first.
pub struct Solver<'a> {
    positives: usize,
    weights: &'a mut [f32],
    gradients: &'a mut [f32],
    /// C, or 0 for a row at rest.
    limits: &'a mut [f32],
    /// 0 where the weight can rise, else -BARRED.
    rise_bars: &'a mut [f32],
    /// 0 where the weight can fall, else BARRED.
    fall_bars: &'a mut [f32],
}

impl<'a> Solver<'a> {
    /// The scratch for a problem of this many places.
    pub fn scratch_len(places: usize) -> usize {
        Scratch::needed(&[places; 5])
    }

    /// Starts from zero weights. `places` has the size of each class, in whole vectors.
    pub fn new(places: [usize; 2], role: impl Fn(usize) -> Role, scratch: &'a mut [f32]) -> Self {
        let mut scratch = Scratch::new(scratch);
        let [weights, gradients, limits, rise_bars, fall_bars] = [(); 5].map(|()| scratch.take(places[0] + places[1]));
        weights.fill(0.0);
        gradients[..places[0]].fill(1.0);
        gradients[places[0]..].fill(-1.0);
        for (place, limit) in limits.iter_mut().enumerate() {
            *limit = f32::from(role(place) == Role::Train);
        }
        Self { positives: places[0], weights, gradients, limits, rise_bars, fall_bars }
    }

    /// Whether the positive and the negative class have rows to train on.
    pub fn has_rows(&self) -> [bool; 2] {
        let (positives, negatives) = self.limits.split_at(self.positives);
        [positives, negatives].map(|limits| limits.iter().any(|&limit| limit > 0.0))
    }

    /// The signed weight of each place.
    pub fn weights(&self) -> &[f32] {
        self.weights
    }

    /// The decision value of any place, trained on or not.
    pub fn decision(&self, place: usize, bias: f32) -> f32 {
        (if place < self.positives { 1.0 } else { -1.0 }) - self.gradients[place] + bias
    }

    /// Solves for `c` and returns the bias. A later call, with a larger `c`, goes on from this solution.
    pub fn solve(&mut self, c: f32, kernel: &mut impl KernelRows) -> f32 {
        for place in 0..self.limits.len() {
            self.limits[place] = if self.limits[place] > 0.0 { c } else { 0.0 };
            self.set_bars(place);
        }
        if self.has_rows() != [true; 2] {
            return 0.0;
        }
        dispatch!(level(), simd => optimise(simd, self, kernel));
        self.bias()
    }

    #[inline(always)]
    fn bounds(&self, place: usize) -> (f32, f32) {
        if place < self.positives { (0.0, self.limits[place]) } else { (-self.limits[place], 0.0) }
    }

    #[inline(always)]
    fn set_bars(&mut self, place: usize) {
        let (low, high) = self.bounds(place);
        self.rise_bars[place] = if self.weights[place] < high { 0.0 } else { -BARRED };
        self.fall_bars[place] = if self.weights[place] > low { 0.0 } else { BARRED };
    }

    /// The mean gradient of the rows on the margin; without any, the middle of the range that is left.
    fn bias(&self) -> f32 {
        let (mut sum, mut free, mut low, mut high) = (0.0, 0, f32::MIN, f32::MAX);
        for ((&gradient, &rise), &fall) in self.gradients.iter().zip(&*self.rise_bars).zip(&*self.fall_bars) {
            if rise == 0.0 && fall == 0.0 {
                (sum, free) = (sum + gradient, free + 1);
            }
            (low, high) = (low.max(gradient + rise), high.min(gradient + fall));
        }
        if free > 0 { sum / free as f32 } else { (low + high) / 2.0 }
    }
}

/// The largest value that each lane has seen, and where.
struct Largest<S: Simd> {
    values: f32x16<S>,
    places: f32x16<S>,
    here: f32x16<S>,
}

impl<S: Simd> Largest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let here = f32x16::from_fn(simd, |lane| lane as f32);
        Self { values: f32x16::splat(simd, f32::MIN), places: here, here }
    }

    #[inline(always)]
    fn see(&mut self, values: f32x16<S>) {
        self.places = values.simd_gt(self.values).select(self.here, self.places);
        self.values = self.values.max(values);
        self.here += LANES as f32;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f32) {
        let top = self.values.reduce_max();
        (self.places[(self.values.simd_eq(top).to_bitmask().trailing_zeros() as usize) % LANES] as usize, top)
    }
}

#[simd]
fn optimise<S: Simd, K: KernelRows>(simd: S, solver: &mut Solver<'_>, kernel: &mut K) {
    let sides = [0..solver.positives, solver.positives..solver.weights.len()];
    let mut steepest = Largest::new(simd);
    for (gradients, bars) in vectors(solver.gradients).iter().zip(vectors(solver.rise_bars)) {
        steepest.see(load(simd, gradients) + load(simd, bars));
    }
    // Rounding can keep a nearly singular problem from ever closing the gap.
    for _ in 0..10_000 + 100 * solver.weights.len() {
        let (riser, top) = steepest.finish();
        kernel.fetch(riser);
        let (mut best, mut widest) = (Largest::new(simd), f32x16::splat(simd, 0.0));
        for (side, row) in sides.iter().zip(kernel.get(riser)) {
            let own = vectors(&solver.gradients[side.clone()]).iter().zip(vectors(&solver.fall_bars[side.clone()]));
            for ((gradients, bars), row) in own.zip(vectors(row)) {
                let gap = (-(load(simd, gradients) + load(simd, bars)) + top).max(0.0);
                widest = widest.max(gap);
                best.see(gap * gap / (-load(simd, row) + 1.0).max(LEAST_CURVATURE));
            }
        }
        if widest.reduce_max() < TOLERANCE {
            break;
        }
        let (faller, _) = best.finish();
        kernel.fetch(faller);
        let (rising, falling) = (kernel.get(riser), kernel.get(faller));
        let side = usize::from(faller >= solver.positives);
        let curvature = 2.0 * (1.0 - rising[side][faller - sides[side].start]).max(LEAST_CURVATURE);
        let (high, low) = (solver.bounds(riser).1, solver.bounds(faller).0);
        let (room_above, room_below) = (high - solver.weights[riser], solver.weights[faller] - low);
        let step = ((top - solver.gradients[faller]) / curvature).min(room_above).min(room_below);
        solver.weights[riser] = if step < room_above { solver.weights[riser] + step } else { high };
        solver.weights[faller] = if step < room_below { solver.weights[faller] - step } else { low };
        solver.set_bars(riser);
        solver.set_bars(faller);

        steepest = Largest::new(simd);
        for (side, (rising, falling)) in sides.iter().zip(rising.into_iter().zip(falling)) {
            let bars = vectors(&solver.rise_bars[side.clone()]);
            let own = vectors_mut(&mut solver.gradients[side.clone()]).iter_mut().zip(bars);
            for ((gradients, bars), (rising, falling)) in own.zip(vectors(rising).iter().zip(vectors(falling))) {
                let updated = (load(simd, falling) - load(simd, rising)).mul_add(step, load(simd, gradients));
                updated.store_array(gradients);
                steepest.see(updated + load(simd, bars));
            }
        }
    }
}
