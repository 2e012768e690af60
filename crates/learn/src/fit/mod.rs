//! One fitting routine for each classifier. Each writes what `Classifier::read` reads.

mod boosted;
mod gaussian;
mod kernel_cache;
mod neighbours;
mod network;
mod svm;

pub use network::epochs;
pub use svm::fit_with_cache as svm_with_cache;

use groundsense_data::checkpoint;
use rayon::prelude::*;

use crate::{Examples, Settings, Words};

/// Fits a classifier to all of `examples`. Their folds serve where it needs held-out rows itself.
pub fn fit(settings: Settings, examples: &Examples, seed: u64) -> Words {
    checkpoint();
    match settings {
        Settings::Knn { k } => neighbours::knn(examples, k),
        Settings::Pnn { sigma } => neighbours::pnn(examples, sigma),
        Settings::SvmKnn { k, c, gamma } => neighbours::svm_knn(examples, k, c, gamma),
        Settings::Svm { .. } => fit_splits(&[settings], examples, &[None], seed).remove(0).remove(0),
        Settings::Mlp { hidden, activation, dropout, pace } => {
            network::mlp(examples, hidden, activation, dropout, pace, seed)
        }
        Settings::Logistic { l2, pace } => network::logistic(examples, l2, pace, seed),
        Settings::NaiveBayes { smoothing } => gaussian::naive_bayes(examples, smoothing.into()),
        Settings::Lda { shrinkage } => gaussian::lda(examples, shrinkage.into()),
        Settings::Qda { shrinkage } => gaussian::qda(examples, shrinkage.into()),
        Settings::Boosted { trees, depth, rate } => boosted::fit(examples, trees, depth, rate, seed),
    }
}

/// Whether two candidates share enough work to be fitted in one call of [`fit_splits`].
pub(crate) fn share_work(a: &Settings, b: &Settings) -> bool {
    matches!((a, b), (Settings::Svm { c: low, gamma }, Settings::Svm { c, gamma: same }) if gamma == same && low < c)
}

/// `[candidate][split]`: each candidate, fitted without each split's fold. `None` leaves nothing out.
pub(crate) fn fit_splits(
    candidates: &[Settings],
    examples: &Examples,
    splits: &[Option<u32>],
    seed: u64,
) -> Vec<Vec<Words>> {
    if let Settings::Svm { gamma, .. } = candidates[0] {
        let c_of = |settings: &Settings| if let Settings::Svm { c, .. } = *settings { Some(c) } else { None };
        let cs: Vec<f32> = candidates.iter().filter_map(c_of).collect();
        return svm::fit_with_cache(examples, gamma, &cs, splits, kernel_cache::BUDGET_BYTES);
    }
    let without = |settings, split: Option<u32>| {
        let rest = split.map(|fold| examples.subset(|row| examples.folds[row] != fold));
        fit(settings, rest.as_ref().filter(|rest| !rest.is_empty()).unwrap_or(examples), seed)
    };
    let all_splits = |&settings| splits.par_iter().with_max_len(1).map(|&split| without(settings, split)).collect();
    candidates.iter().map(all_splits).collect()
}
