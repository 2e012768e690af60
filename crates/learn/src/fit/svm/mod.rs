//! One-against-one machines with Platt sigmoids, for several folds and values of C at once.

mod chunking;
mod kernel_cache;
mod places;

pub use kernel_cache::BUDGET_BYTES;

use groundsense_core::classify::Tag;
use groundsense_core::classify::svm::{Role, Sigmoid, Solver, coefficient_row, pairs};
use rayon::prelude::*;

use self::chunking::Pair;
use self::kernel_cache::KernelCache;
use self::places::Places;
use crate::{Examples, Words};

/// Beyond so many rows, the cache holds under half of their kernel, and pairs are solved in chunks.
const MOST_WHOLE: usize = 14_000;
const CHUNK: usize = 3000;

/// One pair's machine.
#[derive(Default)]
struct Machine {
    /// The place and signed weight of each support vector.
    support: Vec<(usize, f32)>,
    bias: f32,
    has_rows: [bool; 2],
    /// The decision values of the held-out rows of either class.
    held_out: [Vec<f32>; 2],
}

/// A machine for each of `cs`, each starting from the one before.
fn solve_pair(
    cache: &KernelCache<'_>,
    folds: &[u32],
    pair: (usize, usize),
    split: Option<u32>,
    cs: &[f32],
) -> Vec<Machine> {
    let mut kernel = cache.pair(pair.0, pair.1);
    let sizes = kernel.sides.clone().map(|side| side.len());
    let fold_of = |row| cache.places.sources[kernel.place(row)].map(|source| folds[source]);
    let row_folds: Vec<Option<u32>> = (0..sizes[0] + sizes[1]).map(fold_of).collect();
    let role = |row: usize| if [None, split].contains(&row_folds[row]) { Role::Rest } else { Role::Train };
    let mut scratch = vec![0.0; Solver::scratch_len(row_folds.len())];
    let mut solver = Solver::new(sizes, role, &mut scratch);
    let solve = |&c| {
        let (bias, has_rows) = (solver.solve(c, &mut kernel), solver.has_rows());
        let weights = solver.weights().iter().enumerate().filter(|&(_, &weight)| weight != 0.0);
        let is_held_out = |row: &usize| split.is_some() && row_folds[*row] == split && has_rows == [true; 2];
        let held_out = [0..sizes[0], sizes[0]..row_folds.len()]
            .map(|side| side.filter(is_held_out).map(|row| solver.decision(row, bias)).collect());
        Machine {
            support: weights.map(|(row, &weight)| (kernel.place(row), weight)).collect(),
            bias,
            has_rows,
            held_out,
        }
    };
    cs.iter().map(solve).collect()
}

fn write(examples: &Examples, all: &Places, gamma: f32, machines: &[&Machine], sigmoids: &[Sigmoid]) -> Words {
    let mut is_support = vec![false; all.sources.len()];
    machines.iter().flat_map(|machine| &machine.support).for_each(|&(place, _)| is_support[place] = true);
    let of_class = |class| all.of_class(class).filter(|&place| is_support[place]);
    let Places { starts, sources: kept } = Places::new((0..examples.classes).map(of_class));
    let mut new_places = vec![0; all.sources.len()];
    for (new, old) in kept.iter().enumerate().filter_map(|(new, old)| Some((new, (*old)?))) {
        new_places[old] = new;
    }
    let rows: Vec<_> = kept.iter().map(|&place| Some(examples.row(all.sources[place?]?))).collect();
    let places = groundsense_core::simd::padded(kept.len().max(1));

    let mut words = Words::default();
    words.count(Tag::Svm as usize).float(gamma).points(examples.dims, &rows).array(&starts);
    let coefficients = words.blank_array((examples.classes - 1) * places);
    for ((first, second), machine) in pairs(examples.classes).zip(machines) {
        for &(place, weight) in &machine.support {
            let row = if weight > 0.0 { coefficient_row(first, second) } else { coefficient_row(second, first) };
            coefficients[row * places + new_places[place]] = weight;
        }
    }
    words.array(&machines.iter().map(|machine| machine.bias).collect::<Vec<_>>()).array(sigmoids);
    words
}

/// `[c][split]`: an SVM for each of the rising `cs`, fitted without each split's fold, with at most
/// `cache_bytes` of shared kernel rows. The cache's size changes the time, not the result.
///
/// The folds' machines give the held-out decision values for the sigmoids. A split's sigmoids
/// leave out the values of its own fold.
pub fn fit_with_cache(
    examples: &Examples,
    gamma: f32,
    cs: &[f32],
    splits: &[Option<u32>],
    cache_bytes: usize,
) -> Vec<Vec<Words>> {
    let places = Places::of(examples);
    let mut solved: Vec<Option<u32>> = (0..examples.fold_count() as u32).map(Some).collect();
    solved.extend(splits.iter().filter(|split| !solved.contains(split)).collect::<Vec<_>>());
    // One pair at a time, since each has a cache of its own.
    let solve_in_chunks = |pair| {
        let (pair, mut near) = (Pair::new(examples, &places, gamma, pair, CHUNK), Vec::new());
        solved.iter().map(|&split| cs.iter().map(|&c| pair.solve(split, c, &mut near)).collect()).collect()
    };
    let machines: Vec<Vec<Vec<Machine>>> = if examples.len() > MOST_WHOLE {
        pairs(examples.classes).map(solve_in_chunks).collect()
    } else {
        let cache = KernelCache::new(examples, &places, gamma, cache_bytes);
        let solve_splits =
            |pair| solved.par_iter().map(|&split| solve_pair(&cache, &examples.folds, pair, split, cs)).collect();
        pairs(examples.classes).collect::<Vec<_>>().into_par_iter().map(solve_splits).collect()
    };

    let assemble = |c: usize, split: &Option<u32>| {
        let own = solved.iter().position(|solved| solved == split).expect("every split was solved");
        let sigmoid = |by_split: &Vec<Vec<Machine>>| match by_split[own][c].has_rows {
            [true, true] => {
                let others = by_split.iter().enumerate().filter(|&(other, _)| other != own).map(|(_, by_c)| &by_c[c]);
                let [positives, negatives]: [Vec<f32>; 2] =
                    [0, 1].map(|side| others.clone().flat_map(|machine| &machine.held_out[side]).copied().collect());
                Sigmoid::fit(&positives, &negatives)
            }
            [has_positives, has_negatives] => Sigmoid::without_contest(has_positives, has_negatives),
        };
        let own_machines: Vec<&Machine> = machines.iter().map(|by_split| &by_split[own][c]).collect();
        write(examples, &places, gamma, &own_machines, &machines.iter().map(sigmoid).collect::<Vec<_>>())
    };
    (0..cs.len()).into_par_iter().map(|c| splits.par_iter().map(|split| assemble(c, split)).collect()).collect()
}
