//! Naive Bayes, LDA and QDA: a Gaussian for each class, by maximum likelihood.

use groundsense_core::classify::Tag;
use groundsense_data::checkpoint;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::covariance::{LEAST_VARIANCE, Pooled, Scatter, shrunk_factor};
use crate::{Examples, Words};

fn log_priors(counts: &[usize]) -> Vec<f64> {
    let total = counts.iter().sum::<usize>() as f64;
    let log_share = |&count: &usize| if count == 0 { -1e30 } else { (count as f64 / total).ln() };
    counts.iter().map(log_share).collect()
}

/// See `groundsense_core::classify`'s Gaussian classifiers for why scores are softened.
fn softness(dims: usize) -> f32 {
    (8.0 / dims as f32).min(1.0)
}

fn narrow(values: impl IntoIterator<Item = f64>) -> Vec<f32> {
    values.into_iter().map(|value| value as f32).collect()
}

pub fn naive_bayes(examples: &Examples, smoothing: f64) -> Words {
    let (dims, means, counts) = (examples.dims, examples.class_means(), examples.counts());
    let mut variances = vec![0.0; means.len()];
    let mut pooled = 0.0;
    for (row, class) in examples.iter() {
        for ((variance, mean), &value) in variances[class * dims..].iter_mut().zip(&means[class * dims..]).zip(row) {
            let square = (f64::from(value) - mean).powi(2);
            *variance += square / counts[class] as f64;
            pooled += square / examples.rows.len() as f64;
        }
    }
    variances.iter_mut().for_each(|variance| *variance += smoothing * pooled + LEAST_VARIANCE);
    let log_volume = |variances: &[f64]| variances.iter().map(|variance| variance.ln() / 2.0).sum::<f64>();
    let offsets = log_priors(&counts).into_iter().zip(variances.chunks(dims)).map(|(log, own)| log - log_volume(own));
    let mut words = Words::default();
    words.count(Tag::NaiveBayes as usize).float(softness(dims)).array(&narrow(offsets)).array(&narrow(means));
    words.array(&narrow(variances.iter().map(|variance| variance.sqrt().recip())));
    words
}

/// `[shrinkage][split]`: LDA without each split's fold. The rows are summed once, fold by fold.
pub fn lda(examples: &Examples, shrinkages: &[f64], splits: &[Option<u32>]) -> Vec<Vec<Words>> {
    let (dims, means) = (examples.dims, examples.class_means());
    let of_fold = |fold| Scatter::of(examples, &means, |row| examples.folds[row] == fold);
    let by_fold: Vec<_> = (0..examples.fold_count() as u32).into_par_iter().map(of_fold).collect();
    let fit = |shrinkage: f64, split: Option<u32>| {
        let split = examples.usable(split);
        let parts = (0..).zip(&by_fold).filter(|(fold, _)| Some(*fold) != split).map(|own| own.1);
        let Pooled { counts, means, covariance } = Pooled::of(parts, &means, dims);
        let weights = shrunk_factor(covariance, shrinkage).solve(&means);
        let bias = |(class, prior): (usize, f64)| prior - weights.column(class).dot(&means.column(class)) / 2.0;
        let biases = narrow(log_priors(&counts).into_iter().enumerate().map(bias));
        let mut words = Words::default();
        words.count(Tag::Network as usize).flag(false);
        words.dense(dims, &biases, |class, feature| weights[(feature, class)] as f32);
        words
    };
    shrinkages.iter().map(|&own| splits.par_iter().with_max_len(1).map(|&split| fit(own, split)).collect()).collect()
}

pub fn qda(examples: &Examples, shrinkage: f64) -> Words {
    let (dims, means) = (examples.dims, examples.class_means());
    let (mut offsets, mut biases, mut whiteners) = (log_priors(&examples.counts()), Vec::new(), Vec::new());
    for (class, offset) in offsets.iter_mut().enumerate() {
        let scatter = Scatter::of(examples, &means, |row| examples.labels[row] as usize == class);
        let factor = shrunk_factor(Pooled::of([&scatter].into_iter(), &means, dims).covariance, shrinkage);
        let mut whitener = DMatrix::identity(dims, dims);
        for at in 0..dims {
            checkpoint();
            let rest = factor.l_dirty().view_range(at.., at..);
            rest.solve_lower_triangular_mut(&mut whitener.view_range_mut(at.., at));
        }
        *offset -= factor.ln_determinant() / 2.0;
        biases.extend((&whitener * -DVector::from_column_slice(&means[class * dims..][..dims])).iter());
        whiteners.push(whitener);
    }
    let mut words = Words::default();
    words.count(Tag::Qda as usize).float(softness(dims)).array(&narrow(offsets));
    words.dense(dims, &narrow(biases), |output, input| whiteners[output / dims][(output % dims, input)] as f32);
    words
}
