//! The classifiers that only store their rows.

use groundsense_core::classify::Tag;
use groundsense_core::simd::dot;

use crate::{Examples, Words};

fn store(tag: Tag, examples: &Examples, rows: &[f32]) -> Words {
    let rows: Vec<_> = rows.chunks_exact(examples.dims).map(Some).collect();
    let mut words = Words::default();
    words.count(tag as usize).points(examples.dims, &rows).array(&examples.labels);
    words
}

pub fn knn(examples: &Examples, k: usize) -> Words {
    let mut words = store(Tag::Knn, examples, &examples.rows);
    words.count(k.min(examples.len()));
    words
}

pub fn pnn(examples: &Examples, sigma: f32) -> Words {
    let mut rows = examples.rows.clone();
    for row in rows.chunks_exact_mut(examples.dims) {
        let length = dot(row, row).sqrt().max(1e-12);
        row.iter_mut().for_each(|value| *value /= length);
    }
    let weights: Vec<f32> = examples.counts().iter().map(|&count| 1.0 / count.max(1) as f32).collect();
    let mut words = store(Tag::Pnn, examples, &rows);
    words.float(sigma.powi(-2)).array(&weights);
    words
}

pub fn svm_knn(examples: &Examples, k: usize, c: f32, gamma: f32) -> Words {
    let mut words = store(Tag::SvmKnn, examples, &examples.rows);
    words.count(k.min(examples.len())).float(c).float(gamma).array(&examples.folds);
    words
}
