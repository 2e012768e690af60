//! One fitting routine for each classifier. Each writes what `Classifier::read` reads.

mod boosted;
mod covariance;
mod gaussian;
mod neighbours;
mod network;
mod svm;

pub use network::epochs;
pub use svm::fit_with_cache as svm_with_cache;

use std::borrow::Cow;

use groundsense_data::checkpoint;
use rayon::prelude::*;

use crate::{Examples, Settings, Words};

/// Fits a classifier to all of `examples`. Their folds serve where it needs held-out rows itself.
pub fn fit(settings: Settings, examples: &Examples, seed: u64) -> Words {
    fit_without(None, settings, examples, seed)
}

/// Leaves out the fold `split`, unless no row would be left.
pub(crate) fn fit_without(split: Option<u32>, settings: Settings, examples: &Examples, seed: u64) -> Words {
    checkpoint();
    let split = examples.usable(split);
    let is_in = |row: usize| Some(examples.folds[row]) != split;
    let places = || (0..examples.len()).filter(|&row| is_in(row)).collect::<Vec<_>>();
    let rest = || split.map_or(Cow::Borrowed(examples), |_| Cow::Owned(examples.subset(is_in)));
    match settings {
        Settings::Knn { k } => neighbours::knn(&rest(), k),
        Settings::Pnn { sigma } => neighbours::pnn(&rest(), sigma),
        Settings::SvmKnn { k, c, gamma } => neighbours::svm_knn(&rest(), k, c, gamma),
        Settings::Svm { .. } | Settings::Lda { .. } => {
            fit_splits(&[settings], examples, &[split], seed).remove(0).remove(0)
        }
        Settings::Mlp { hidden, activation, dropout, pace } => {
            network::mlp((examples, &places()), hidden, activation, dropout, pace, seed)
        }
        Settings::Logistic { l2, pace } => network::logistic((examples, &places()), l2, pace, seed),
        Settings::NaiveBayes { smoothing } => gaussian::naive_bayes(&rest(), smoothing.into()),
        Settings::Qda { shrinkage } => gaussian::qda(&rest(), shrinkage.into()),
        Settings::Boosted { trees, depth, rate } => boosted::fit(&rest(), trees, depth, rate, seed),
    }
}

/// Whether two candidates share enough work to be fitted in one call of [`fit_splits`].
pub(crate) fn share_work(a: &Settings, b: &Settings) -> bool {
    match (a, b) {
        (Settings::Svm { c: low, gamma }, Settings::Svm { c, gamma: same }) => gamma == same && low < c,
        _ => matches!((a, b), (Settings::Lda { .. }, Settings::Lda { .. })),
    }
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
        return svm::fit_with_cache(examples, gamma, &cs, splits, svm::BUDGET_BYTES);
    }
    if let Settings::Lda { .. } = candidates[0] {
        let of = |own: &Settings| if let Settings::Lda { shrinkage } = *own { Some(shrinkage.into()) } else { None };
        return gaussian::lda(examples, &candidates.iter().filter_map(of).collect::<Vec<_>>(), splits);
    }
    let without = |settings, split| fit_without(split, settings, examples, seed);
    let all_splits = |&settings| splits.par_iter().with_max_len(1).map(|&split| without(settings, split)).collect();
    candidates.iter().map(all_splits).collect()
}
