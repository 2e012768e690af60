//! The learners, against one contract and against independent answers.

mod contract;
mod counting;
mod novelty;
mod scikit_learn;
mod scoring;
mod segments;

use groundsense_learn::{Examples, Random};
use rand::prelude::*;
use rand_distr::StandardNormal;

/// Gaussian classes of these `sizes`, each `distance` along its own axis.
fn clouds(sizes: &[usize], dims: usize, distance: f32, seed: u64) -> Examples {
    let random = &mut Random::seed_from_u64(seed);
    let labels: Vec<u32> = (0..).zip(sizes).flat_map(|(class, &size)| std::iter::repeat_n(class, size)).collect();
    let centres =
        labels.iter().flat_map(|&class| (0..dims).map(move |dim| distance * f32::from(dim == class as usize % dims)));
    let rows = centres.map(|centre| centre + random.sample::<f32, _>(StandardNormal)).collect();
    Examples { dims, classes: sizes.len(), rows, folds: (0..labels.len() as u32).map(|row| row % 5).collect(), labels }
}
