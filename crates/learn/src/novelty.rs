//! Fits the test for rows unlike the training data.

use groundsense_core::classify::Novelty;
use rayon::prelude::*;

use crate::likeness::{cluster, places};
use crate::scores::quantile;
use crate::words::OwnedPoints;
use crate::{Examples, Words};

const ROUNDS: usize = 4;
/// The share of held-out rows that may be called unfamiliar.
const FALSE_ALARMS: f64 = 0.01;

/// Cluster centres, and the squared distance from them that counts as unfamiliar.
pub struct FittedNovelty {
    centres: Vec<Vec<f32>>,
    limit: f32,
    decoys: Option<(Vec<Vec<f32>>, f32)>,
}

fn centres(sets: &[Examples], without: Option<u32>, most: usize) -> Vec<Vec<f32>> {
    let of_class =
        |set: &Examples, class| set.subset(|row| set.labels[row] == class && Some(set.folds[row]) != without);
    let clusters = |rows: Examples| cluster(&rows, most.min(rows.len().div_ceil(20)), ROUNDS);
    sets.iter().flat_map(|set| (0..set.classes as u32).flat_map(move |class| clusters(of_class(set, class)))).collect()
}

/// The squared distance of each of `examples` from the nearest cluster that `sets` have outside its fold.
fn held_out_distances(examples: &Examples, sets: &[Examples], most: usize) -> Vec<f32> {
    let of_fold = |fold| {
        let stored = OwnedPoints::new(examples.dims, &places(&centres(sets, Some(fold), most)));
        let own = examples.subset(|row| examples.folds[row] == fold);
        let novelty = Novelty { prototypes: stored.view(), limit: 1.0, decoys: None };
        let mut distances = vec![0.0; own.len()];
        novelty.scores(&own.rows, &mut distances, &mut vec![0.0; novelty.scratch_len(own.len())]);
        distances
    };
    (0..examples.fold_count() as u32).into_par_iter().flat_map(of_fold).collect()
}

impl FittedNovelty {
    /// Gives each class at `most` so many clusters, and sets the limit by how far held-out folds lie from the others'.
    /// `in_wrong_units` has the same examples again for each unit that must not pass for the right one.
    pub fn fit(examples: &Examples, in_wrong_units: &[Examples], most: usize) -> Self {
        let own = std::slice::from_ref(examples);
        let distances = held_out_distances(examples, own, most);
        let rare = |values| quantile(values, 1.0 - FALSE_ALARMS).unwrap_or(0.0);
        let decoys = (!in_wrong_units.is_empty()).then(|| {
            let to_decoys = held_out_distances(examples, in_wrong_units, most);
            let ratios = distances.iter().zip(to_decoys).map(|(own, decoy)| own / decoy.max(1e-3)).collect();
            (centres(in_wrong_units, None, most), rare(ratios).clamp(1.0, 1e6))
        });
        Self { centres: centres(own, None, most), limit: rare(distances).max(1e-3), decoys }
    }

    pub(crate) fn write(&self, dims: usize, words: &mut Words) {
        words.float(self.limit).points(dims, &places(&self.centres)).flag(self.decoys.is_some());
        if let Some((centres, margin)) = &self.decoys {
            words.points(dims, &places(centres)).float(*margin);
        }
    }
}
