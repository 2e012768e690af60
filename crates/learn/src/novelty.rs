//! Fits the test for rows unlike the training data.

use groundsense_core::classify::Novelty;
use groundsense_core::track::Watch;
use rayon::prelude::*;

use crate::likeness::{cluster, places};
use crate::scores::quantile;
use crate::words::OwnedPoints;
use crate::{Examples, Words};

const ROUNDS: usize = 4;
/// The share of held-out rows that may be called unfamiliar.
const FALSE_ALARMS: f64 = 0.01;
/// The same of a watch. Its drives change terrain more often than most, so the field sees fewer.
const WATCH_ALARMS: f64 = 0.03;
/// Where training met no doubt and no variety, a little of either must not be an alarm.
const LEAST_DEVIATIONS: [f32; 2] = [0.15, 1.5];
/// In deviations.
const LEAST_LEVEL: f32 = 1.0;

/// Cluster centres, and the squared distance from them that counts as unfamiliar.
pub struct FittedNovelty {
    centres: Vec<Vec<f32>>,
    by_fold: Vec<Vec<Vec<f32>>>,
    limit: f32,
    decoys: Option<(Vec<Vec<f32>>, f32)>,
}

fn centres(sets: &[Examples], without: Option<u32>, most: usize) -> Vec<Vec<f32>> {
    let of_class =
        |set: &Examples, class| set.subset(|row| set.labels[row] == class && Some(set.folds[row]) != without);
    let clusters = |rows: Examples| cluster(&rows, most.min(rows.len().div_ceil(20)), ROUNDS);
    sets.iter().flat_map(|set| (0..set.classes as u32).flat_map(move |class| clusters(of_class(set, class)))).collect()
}

/// The squared distance of each of `rows` from the nearest of `centres`.
fn distances(centres: &[Vec<f32>], dims: usize, rows: &[f32]) -> Vec<f32> {
    let stored = OwnedPoints::new(dims, &places(centres));
    let novelty = Novelty { prototypes: stored.view(), limit: 1.0, decoys: None };
    let mut distances = vec![0.0; rows.len() / dims];
    let mut scratch = vec![0.0; novelty.scratch_len(distances.len())];
    novelty.scores(rows, &mut distances, &mut scratch);
    distances
}

/// The clusters that `sets` have outside each fold, and the squared distance of each of `examples` from its fold's.
fn held_out(examples: &Examples, sets: &[Examples], most: usize) -> (Vec<Vec<Vec<f32>>>, Vec<f32>) {
    let of_fold = |fold| {
        let centres = centres(sets, Some(fold), most);
        let own = distances(&centres, examples.dims, &examples.subset(|row| examples.folds[row] == fold).rows);
        (centres, own)
    };
    let (centres, distances): (_, Vec<_>) = (0..examples.fold_count() as u32).into_par_iter().map(of_fold).unzip();
    (centres, distances.concat())
}

/// Fits a watch to held-out `drives`, each of which has the [`Watch::signs`] of its moving windows.
pub fn fit_watch(drives: &[Vec<[f32; 2]>], weight: f32) -> Watch {
    let count = drives.iter().map(Vec::len).sum::<usize>().max(1) as f64;
    let mut watch = Watch { gains: [0.0; 2], offset: 0.0, weight };
    for (sign, gain) in watch.gains.iter_mut().enumerate() {
        let values = drives.iter().flatten().map(|signs| f64::from(signs[sign]));
        let mean = values.clone().sum::<f64>() / count;
        let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        *gain = (deviation as f32).max(LEAST_DEVIATIONS[sign]).recip();
        watch.offset -= *gain * mean as f32;
    }
    let levels = drives.iter().flat_map(|drive| {
        drive.iter().scan(0.0, |level, &signs| {
            *level = watch.next(*level, signs);
            Some(*level)
        })
    });
    let limit = quantile(levels.collect(), 1.0 - WATCH_ALARMS).unwrap_or(0.0).max(LEAST_LEVEL);
    Watch { gains: watch.gains.map(|gain| gain / limit), offset: watch.offset / limit, weight }
}

impl FittedNovelty {
    /// Gives each class at `most` so many clusters, and sets the limit by how far held-out folds lie from the others'.
    /// `in_wrong_units` has the same examples again for each unit that must not pass for the right one.
    pub fn fit(examples: &Examples, in_wrong_units: &[Examples], most: usize) -> Self {
        let own = std::slice::from_ref(examples);
        let (by_fold, distances) = held_out(examples, own, most);
        let rare = |values| quantile(values, 1.0 - FALSE_ALARMS).unwrap_or(0.0);
        let decoys = (!in_wrong_units.is_empty()).then(|| {
            let to_decoys = held_out(examples, in_wrong_units, most).1;
            let ratios =
                distances.iter().zip(to_decoys).map(|(own, decoy)| own / decoy.max(Novelty::LEAST_DISTANCE)).collect();
            (centres(in_wrong_units, None, most), rare(ratios).clamp(1.0, 1e6))
        });
        Self { centres: centres(own, None, most), by_fold, limit: rare(distances).max(Novelty::LEAST_DISTANCE), decoys }
    }

    /// The score of each of `rows` by its distance, from the clusters that never saw `fold`.
    pub fn scores_without(&self, fold: usize, rows: &[f32]) -> Vec<f32> {
        let mut scores = distances(self.by_fold.get(fold).unwrap_or(&self.centres), self.centres[0].len(), rows);
        scores.iter_mut().for_each(|score| *score /= self.limit);
        scores
    }

    pub(crate) fn write(&self, dims: usize, words: &mut Words) {
        words.float(self.limit).points(dims, &places(&self.centres)).flag(self.decoys.is_some());
        if let Some((centres, margin)) = &self.decoys {
            words.points(dims, &places(centres)).float(*margin);
        }
    }
}
