//! Naive Bayes, LDA and QDA: a Gaussian for each class, by maximum likelihood.

use groundsense_core::classify::Tag;
use groundsense_data::checkpoint;
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use crate::{Examples, Words};

/// Keeps a class whose rows are all equal from having no width.
const LEAST_VARIANCE: f64 = 1e-6;
/// Rows that are added to a covariance at once.
const BLOCK: usize = 512;

fn log_priors(examples: &Examples) -> Vec<f64> {
    let log_share = |&count: &usize| if count == 0 { -1e30 } else { (count as f64 / examples.len() as f64).ln() };
    examples.counts().iter().map(log_share).collect()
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
    let offsets = log_priors(examples).into_iter().zip(variances.chunks(dims)).map(|(log, own)| log - log_volume(own));
    let mut words = Words::default();
    words.count(Tag::NaiveBayes as usize).float(softness(dims)).array(&narrow(offsets)).array(&narrow(means));
    words.array(&narrow(variances.iter().map(|variance| variance.sqrt().recip())));
    words
}

/// The factor of the shrunk covariance of the rows of the classes in `include`, each about its own mean.
fn covariance(
    examples: &Examples,
    means: &[f64],
    include: impl Fn(usize) -> bool,
    shrinkage: f64,
) -> Cholesky<f64, Dyn> {
    let dims = examples.dims;
    let rows = examples.iter().filter(|&(_, class)| include(class));
    let (rows, mut sample) = (rows.collect::<Vec<_>>(), DMatrix::zeros(dims, dims));
    for block in rows.chunks(BLOCK) {
        checkpoint();
        let centred = |feature, at: usize| f64::from(block[at].0[feature]) - means[block[at].1 * dims + feature];
        let centred = DMatrix::<f64>::from_fn(dims, block.len(), centred);
        sample.gemm(1.0 / rows.len() as f64, &centred, &centred.transpose(), 1.0);
    }
    let mean_variance = sample.trace() / dims as f64;
    let ridge = (shrinkage + 1e-9) * mean_variance + LEAST_VARIANCE;
    let shrunk = sample * (1.0 - shrinkage) + DMatrix::from_diagonal_element(dims, dims, ridge);
    factorise(shrunk)
}

/// Cholesky's method. nalgebra's own could not be interrupted, and takes seconds for thousands of features.
fn factorise(mut matrix: DMatrix<f64>) -> Cholesky<f64, Dyn> {
    let dims = matrix.nrows();
    for at in 0..dims {
        checkpoint();
        let (done, rest) = matrix.as_mut_slice().split_at_mut(at * dims);
        let column = &mut rest[at..dims];
        for earlier in done.chunks_exact(dims).map(|earlier| &earlier[at..]) {
            column.iter_mut().zip(earlier).for_each(|(own, other)| *own -= earlier[0] * other);
        }
        // The ridge keeps it positive.
        let root = column[0].sqrt();
        column.iter_mut().for_each(|own| *own /= root);
    }
    Cholesky::pack_dirty(matrix)
}

pub fn lda(examples: &Examples, shrinkage: f64) -> Words {
    let flat_means = examples.class_means();
    let means = DMatrix::from_column_slice(examples.dims, examples.classes, &flat_means);
    let weights = covariance(examples, &flat_means, |_| true, shrinkage).solve(&means);
    let bias = |(class, log_prior): (usize, f64)| log_prior - weights.column(class).dot(&means.column(class)) / 2.0;
    let biases = narrow(log_priors(examples).into_iter().enumerate().map(bias));
    let mut words = Words::default();
    words.count(Tag::Network as usize).flag(false);
    words.dense(examples.dims, &biases, |class, feature| weights[(feature, class)] as f32);
    words
}

pub fn qda(examples: &Examples, shrinkage: f64) -> Words {
    let (dims, means) = (examples.dims, examples.class_means());
    let (mut offsets, mut biases, mut whiteners) = (log_priors(examples), Vec::new(), Vec::new());
    for (class, offset) in offsets.iter_mut().enumerate() {
        let factor = covariance(examples, &means, |other| other == class, shrinkage);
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
