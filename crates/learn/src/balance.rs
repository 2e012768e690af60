//! Weights that give rare classes their due in macro-F1.

use groundsense_core::simd::normalise;

use crate::scores::Confusion;

/// Multiplies each row of `posteriors` by `weights`, and scales it to sum to one.
pub fn apply(weights: &[f32], posteriors: &mut [f32]) {
    for row in posteriors.chunks_exact_mut(weights.len()) {
        row.iter_mut().zip(weights).for_each(|(posterior, weight)| *posterior *= weight);
        normalise(row);
    }
}

/// Each class's share to the power, from 0 to -1, under which held-out `posteriors` have the best macro-F1.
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
    let with_neighbours = |at: usize| scores[at.saturating_sub(1)] + scores[at] + scores[(at + 1).min(10)];
    // Of equals, the one nearest to half-way wins.
    let best = [10, 0, 9, 1, 8, 2, 7, 3, 6, 4, 5]
        .into_iter()
        .max_by(|&a, &b| with_neighbours(a).total_cmp(&with_neighbours(b)));
    let mut weights = weights(best.unwrap_or(0));
    normalise(&mut weights);
    weights
}
