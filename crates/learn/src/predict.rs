use groundsense_data::checkpoint;
use rayon::prelude::*;

use crate::{Examples, Words};

/// Rows that share one pass over a model's weights.
const BATCH: usize = 64;

/// The posteriors that a fitted classifier gives to `rows` of `dims` features.
pub fn posteriors(fitted: &Words, dims: usize, classes: usize, rows: &[f32]) -> Vec<f32> {
    let classifier = fitted.classifier(dims, classes);
    let mut out = vec![0.0; rows.len() / dims * classes];
    let share = (rows.len() / dims).div_ceil(rayon::current_num_threads() * BATCH).max(1) * BATCH;
    rows.par_chunks(share * dims).zip(out.par_chunks_mut(share * classes)).for_each(|(rows, out)| {
        let mut scratch = vec![0.0; classifier.scratch_len(BATCH)];
        for (rows, out) in rows.chunks(BATCH * dims).zip(out.chunks_mut(BATCH * classes)) {
            checkpoint();
            classifier.posteriors(rows, out, &mut scratch);
        }
    });
    out
}

/// Examples sorted into their folds, to be put to many classifiers.
pub(crate) struct HeldOut<'a> {
    examples: &'a Examples,
    folds: Vec<Examples>,
}

impl<'a> HeldOut<'a> {
    pub fn new(examples: &'a Examples) -> Self {
        let fold = |fold| examples.subset(|row| examples.folds[row] as usize == fold);
        Self { examples, folds: (0..examples.fold_count()).map(fold).collect() }
    }

    /// Each row's posteriors, from the classifier that was fitted without its fold.
    pub fn posteriors(&self, by_fold: &[Words]) -> Vec<f32> {
        let Examples { dims, classes, .. } = *self.examples;
        let answer = |(fold, fitted): (&Examples, _)| posteriors(fitted, dims, classes, &fold.rows);
        in_order_of_rows(self.examples, self.folds.par_iter().zip(by_fold).map(answer).collect())
    }
}

/// The posteriors of each fold's rows, in the order in which `examples` has those.
pub(crate) fn in_order_of_rows(examples: &Examples, by_fold: Vec<Vec<f32>>) -> Vec<f32> {
    let mut by_fold: Vec<_> = by_fold.into_iter().map(Vec::into_iter).collect();
    let mut out = Vec::with_capacity(examples.len() * examples.classes);
    examples.folds.iter().for_each(|&fold| out.extend(by_fold[fold as usize].by_ref().take(examples.classes)));
    out
}
