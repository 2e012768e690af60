//! Fits the test for rows unlike the training data.

use groundsense_core::classify::Novelty;
use rayon::prelude::*;

use crate::scores::quantile;
use crate::words::OwnedPoints;
use crate::{Examples, Words};

const CLUSTERS_OF_CLASS: usize = 6;
const ROUNDS: usize = 4;
/// The share of held-out rows that may be called unfamiliar.
const FALSE_ALARMS: f64 = 0.01;

/// Cluster centres, and the squared distance from them that counts as unfamiliar.
pub struct FittedNovelty {
    centres: Vec<Vec<f32>>,
    limit: f32,
}

fn points(dims: usize, centres: &[Vec<f32>]) -> OwnedPoints {
    OwnedPoints::new(dims, &centres.iter().map(|centre| Some(&centre[..])).collect::<Vec<_>>())
}

/// Lloyd's k-means, started from rows at even steps, which lie in different recordings.
fn cluster(rows: &Examples) -> Vec<Vec<f32>> {
    let count = CLUSTERS_OF_CLASS.min(rows.len().div_ceil(20));
    let mut centres: Vec<Vec<f32>> = (0..count).map(|at| rows.row(at * rows.len() / count).to_vec()).collect();
    for _ in 0..ROUNDS {
        let stored = points(rows.dims, &centres);
        let mut distances = vec![0.0; rows.len() * stored.view().places()];
        stored.view().distances(&rows.rows, &mut distances);
        let mut sizes = vec![0.0; count];
        for ((row, _), distances) in rows.iter().zip(distances.chunks_exact(stored.view().places())) {
            let nearest = (0..count).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
            sizes[nearest] += 1.0;
            let share = 1.0 / sizes[nearest];
            centres[nearest].iter_mut().zip(row).for_each(|(mean, value)| *mean += share * (value - *mean));
        }
    }
    centres
}

fn centres(examples: &Examples, without: Option<u32>) -> Vec<Vec<f32>> {
    let of_class = |class| examples.subset(|row| examples.labels[row] == class && Some(examples.folds[row]) != without);
    (0..examples.classes as u32).flat_map(|class| cluster(&of_class(class))).collect()
}

impl FittedNovelty {
    /// Clusters each class, and sets the limit by how far held-out folds lie from the others' clusters.
    pub fn fit(examples: &Examples) -> Self {
        let examples = &*examples.thinned(2000);
        let held_out = |fold| {
            let (stored, own) = (
                points(examples.dims, &centres(examples, Some(fold))),
                examples.subset(|row| examples.folds[row] == fold),
            );
            let novelty = Novelty { prototypes: stored.view(), limit: 1.0 };
            let mut distances = vec![0.0; own.len()];
            novelty.scores(&own.rows, &mut distances, &mut vec![0.0; novelty.scratch_len(own.len())]);
            distances
        };
        let distances = (0..examples.fold_count() as u32).into_par_iter().flat_map(held_out).collect();
        Self {
            centres: centres(examples, None),
            limit: quantile(distances, 1.0 - FALSE_ALARMS).unwrap_or(0.0).max(1e-3),
        }
    }

    pub(crate) fn write(&self, dims: usize, words: &mut Words) {
        words.float(self.limit).points(dims, &self.centres.iter().map(|centre| Some(&centre[..])).collect::<Vec<_>>());
    }
}
