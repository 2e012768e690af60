//! Weights that give rare classes their due in macro-F1.

use groundsense_core::simd::normalise;

use crate::scores::Confusion;

/// So much less macro-F1 than the best is within the noise.
const TOLERANCE: f64 = 0.01;

/// Multiplies each row of `posteriors` by `weights`, and scales it to sum to one.
pub fn apply(weights: &[f32], posteriors: &mut [f32]) {
    for row in posteriors.chunks_exact_mut(weights.len()) {
        row.iter_mut().zip(weights).for_each(|(posterior, weight)| *posterior *= weight);
        normalise(row);
    }
}

/// Each class's share to the mildest power, from 0 to -1, under which held-out `posteriors` have about the best
/// macro-F1. A stronger one bends the probabilities more, and on a new road raises more false alarms.
///
/// One power serves all classes, and is judged with its neighbours, since the few rows of a rare class are noisy.
pub fn fit(labels: &[u32], posteriors: &[f32], counts: &[usize]) -> Vec<f32> {
    let weights = |tenths: usize| {
        counts.iter().map(|&count| (count.max(1) as f32).powf(tenths as f32 / -10.0)).collect::<Vec<_>>()
    };
    let score = |tenths| {
        let mut weighted = posteriors.to_vec();
        apply(&weights(tenths), &mut weighted);
        Confusion::of(labels, &weighted, counts.len()).macro_f1()
    };
    let scores: Vec<f64> = (0..=10).map(score).collect();
    let with_neighbours = |at: usize| (scores[at.saturating_sub(1)] + scores[at] + scores[(at + 1).min(10)]) / 3.0;
    let best = (0..=10).map(with_neighbours).fold(0.0, f64::max);
    let mut weights = weights((0..=10).find(|&at| with_neighbours(at) >= best - TOLERANCE).unwrap_or(0));
    normalise(&mut weights);
    weights
}
