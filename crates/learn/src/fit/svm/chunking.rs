//! One pair's machine on more rows than a cache of kernel rows can serve.
//!
//! Only the rows on or inside the margin shape a machine. So it is solved on a few rows, all others are put to it at
//! once, and those that fall inside join the next round. With none left, it is the machine of all rows.

use groundsense_core::simd::dot;
use groundsense_data::checkpoint;
use rayon::prelude::*;

use super::kernel_cache::{BUDGET_BYTES, KernelCache};
use super::places::Places;
use super::{Machine, solve_pair};
use crate::Examples;
use crate::words::OwnedPoints;

/// A row is inside the margin below this, which allows for the solver's tolerance.
const INSIDE: f32 = 0.997;
/// Rows up to here stay for the next round, since many would come back.
const NEAR: f32 = 1.1;
/// After so many rounds no row leaves, so that they must end.
const ROUNDS_OF_LEAVING: usize = 12;
const BATCH: usize = 64;

/// The rows of two classes.
pub struct Pair<'a> {
    examples: &'a Examples,
    gamma: f32,
    /// Each row's place among all classes, its example, and whether it is of the second class.
    rows: Vec<(usize, usize, bool)>,
    /// The rows of a first round, and the least that join a later one.
    chunk: usize,
}

/// At `most` so many of `rows`, at even steps.
fn thinned(rows: &[usize], most: usize) -> impl Iterator<Item = usize> {
    rows.iter().copied().step_by(rows.len().div_ceil(most).max(1))
}

impl<'a> Pair<'a> {
    pub fn new(examples: &'a Examples, places: &Places, gamma: f32, pair: (usize, usize), chunk: usize) -> Self {
        let side = |(class, is_second)| {
            places.of_class(class).filter_map(move |place| Some((place, places.sources[place]?, is_second)))
        };
        Self { examples, gamma, rows: [(pair.0, false), (pair.1, true)].into_iter().flat_map(side).collect(), chunk }
    }

    fn features(&self, row: usize) -> &[f32] {
        self.examples.row(self.rows[row].1)
    }

    /// The machine of the `active` rows. Its support names rows of this pair.
    fn solve_among(&self, active: &[usize], c: f32) -> Machine {
        let rows = active.iter().map(|&row| self.features(row)).collect::<Vec<_>>().concat();
        let labels = active.iter().map(|&row| self.rows[row].2.into()).collect();
        let few = Examples { classes: 2, labels, ..Examples::unlabelled(self.examples.dims, rows) };
        let places = Places::of(&few);
        let cache = KernelCache::new(&few, &places, self.gamma, BUDGET_BYTES);
        cache.fill();
        let mut machine = solve_pair(&cache, &few.folds, (0, 1), None, &[c]).remove(0);
        machine.support.iter_mut().for_each(|(place, _)| *place = active[places.sources[*place].unwrap_or(0)]);
        machine
    }

    /// The decision value of each row.
    fn decisions(&self, machine: &Machine) -> Vec<f32> {
        let (support, weights): (Vec<_>, Vec<_>) =
            machine.support.iter().map(|&(row, weight)| (Some(self.features(row)), weight)).unzip();
        let (points, mut decisions) = (OwnedPoints::new(self.examples.dims, &support), vec![0.0; self.rows.len()]);
        let (points, memory) = (points.view(), || (Vec::new(), Vec::new()));
        decisions.par_chunks_mut(BATCH).enumerate().for_each_init(memory, |(queries, kernel), (batch, out)| {
            checkpoint();
            queries.clear();
            (batch * BATCH..).take(out.len()).for_each(|row| queries.extend_from_slice(self.features(row)));
            kernel.resize(out.len() * points.places(), 0.0);
            points.gaussians(queries, self.gamma, kernel);
            for (out, kernel) in out.iter_mut().zip(kernel.chunks(points.places())) {
                *out = dot(&kernel[..weights.len()], &weights) + machine.bias;
            }
        });
        decisions
    }

    /// The machine without the fold `split`. `near` holds the rows near the margin of the last one, and then of this.
    pub(super) fn solve(&self, split: Option<u32>, c: f32, near: &mut Vec<bool>) -> Machine {
        let is_held_out = |row: usize| Some(self.examples.folds[self.rows[row].1]) == split;
        let rest: Vec<_> = (0..self.rows.len()).filter(|&row| !is_held_out(row)).collect();
        let mut is_active = std::mem::take(near);
        let seeds = if is_active.is_empty() { self.chunk / 2 } else { 1 };
        is_active.resize(self.rows.len(), false);
        // Each side starts with some rows, however rare it is.
        let sides = rest.chunk_by(|&a, &b| self.rows[a].2 == self.rows[b].2);
        sides.flat_map(|side| thinned(side, seeds)).for_each(|row| is_active[row] = true);
        let mut round = 0;
        let (mut machine, decisions) = loop {
            let active: Vec<_> = rest.iter().copied().filter(|&row| is_active[row]).collect();
            if active.is_empty() {
                break (Machine::default(), Vec::new());
            }
            let machine = self.solve_among(&active, c);
            let decisions = self.decisions(&machine);
            let margin = |row: usize| if self.rows[row].2 { -decisions[row] } else { decisions[row] };
            let inside: Vec<_> = rest.iter().copied().filter(|&row| !is_active[row] && margin(row) < INSIDE).collect();
            if inside.is_empty() || machine.has_rows != [true; 2] {
                *near = (0..self.rows.len()).map(|row| margin(row) < NEAR).collect();
                break (machine, decisions);
            }
            round += 1;
            active.iter().for_each(|&row| is_active[row] = round > ROUNDS_OF_LEAVING || margin(row) < NEAR);
            thinned(&inside, self.chunk.max(machine.support.len())).for_each(|row| is_active[row] = true);
        };
        for row in (0..decisions.len()).filter(|&row| is_held_out(row) && machine.has_rows == [true; 2]) {
            machine.held_out[usize::from(self.rows[row].2)].push(decisions[row]);
        }
        machine.support.iter_mut().for_each(|(row, _)| *row = self.rows[*row].0);
        machine
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::Random;

    #[test]
    fn chunks_end_at_the_machine_of_all_rows() {
        let random = &mut Random::seed_from_u64(3);
        let rows: Vec<f32> = (0..3 * 900).map(|_| random.random_range(-1.0..1.0)).collect();
        let label = |row: &[f32]| u32::from(row[0] * row[1] + random.random_range(-0.05..0.05) > 0.1);
        let (labels, folds) = (rows.chunks(3).map(label).collect(), (0..900).map(|row| row % 3).collect());
        let examples = Examples { dims: 3, classes: 2, rows, labels, folds };
        let places = Places::of(&examples);
        let (cache, near) = (KernelCache::new(&examples, &places, 1.0, BUDGET_BYTES), &mut Vec::new());
        for fold in 0..3 {
            let whole = solve_pair(&cache, &examples.folds, (0, 1), Some(fold), &[10.0]).remove(0);
            let chunked = Pair::new(&examples, &places, 1.0, (0, 1), 30).solve(Some(fold), 10.0, near);
            let [expected, found] = [&whole, &chunked].map(|own| own.held_out.concat());
            assert_eq!((found.len(), chunked.held_out[1].len()), (300, whole.held_out[1].len()));
            assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 0.03), "fold {fold}");
            let shared = chunked.support.iter().filter(|own| whole.support.iter().any(|other| other.0 == own.0));
            assert!(shared.count() + 3 >= whole.support.len());
        }
    }
}
