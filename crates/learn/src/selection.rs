//! Picks the few features that tell the classes apart best together: stepwise discriminant analysis.

use nalgebra::DMatrix;

use crate::Examples;

const MOST_ROWS: usize = 4000;
/// Of the mean variance, added to each. A feature that others nearly repeat then adds little.
const RIDGE: f64 = 0.02;

/// Takes what `pivot` explains out of all other features.
fn partial_out(scatter: &mut DMatrix<f64>, pivot: usize) {
    let column = scatter.column(pivot).clone_owned();
    scatter.ger(-1.0 / column[pivot], &column, &column, 1.0);
}

/// The places of `count` features, in rising order. Each in turn lowers Wilks' lambda most.
pub(crate) fn best(examples: &Examples, count: usize) -> Vec<u32> {
    let (sample, dims) = (examples.thinned(MOST_ROWS), examples.dims);
    let (rows, means) = (DMatrix::from_column_slice(dims, sample.len(), &sample.rows), sample.class_means());
    let mean = rows.column_mean();
    let scatter = |centre: &dyn Fn(usize, usize) -> f32| {
        let centred = rows.map_with_location(|feature, row, value| value - centre(feature, row));
        (&centred * centred.transpose()).cast::<f64>()
    };
    let mut total = scatter(&|feature, _| mean[feature]);
    let mut within = scatter(&|feature, row| means[sample.labels[row] as usize * dims + feature] as f32);
    let ridge = DMatrix::identity(dims, dims) * (RIDGE * within.trace() / dims as f64 + 1e-9);
    total += &ridge;
    within += ridge;
    let mut is_kept = vec![false; dims];
    for _ in 0..count.min(dims) {
        let gain = |feature: usize| total[(feature, feature)] / within[(feature, feature)];
        let open = (0..dims).filter(|&feature| !is_kept[feature]);
        let pivot = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b))).expect("some are left");
        is_kept[pivot] = true;
        partial_out(&mut total, pivot);
        partial_out(&mut within, pivot);
    }
    (0..dims as u32).filter(|&feature| is_kept[feature as usize]).collect()
}

/// The `kept` features of `rows`, which have `dims` each. If none are named, all are.
pub fn narrowed(kept: &[u32], dims: usize, mut rows: Vec<f32>) -> Vec<f32> {
    let len = groundsense_core::model::Head::narrow(kept, dims, &mut rows);
    rows.truncate(len);
    rows
}

/// The same of `examples`.
pub fn narrowed_examples(kept: &[u32], examples: Examples) -> Examples {
    let dims = if kept.is_empty() { examples.dims } else { kept.len() };
    Examples { rows: narrowed(kept, examples.dims, examples.rows), dims, ..examples }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    #[test]
    fn a_weaker_feature_is_preferred_to_a_copy_of_the_best() {
        let (random, labels) = (&mut crate::Random::seed_from_u64(0), Vec::from_iter((0..400).map(|row| row % 2)));
        let row = |&label: &u32| {
            let [noise, best, weaker] = [0.0, 1.0, 0.5].map(|step| step * label as f32 + random.random::<f32>());
            [noise, best, best, weaker]
        };
        let rows = labels.iter().flat_map(row).collect();
        let kept = super::best(&crate::Examples { dims: 4, classes: 2, rows, labels, folds: vec![0; 400] }, 2);
        assert!(kept == [1, 3] || kept == [2, 3], "{kept:?}");
    }

    #[test]
    fn features_that_were_picked_from_noise_score_no_better_than_chance() {
        let random = &mut crate::Random::seed_from_u64(0);
        let (labels, folds) = (0..200).map(|row| (row % 2, row / 40)).unzip();
        let rows = (0..200 * 300).map(|_| random.random::<f32>()).collect();
        let examples = crate::Examples { dims: 300, classes: 2, rows, labels, folds };
        let settings = [crate::Settings::Lda { shrinkage: 0.05 }];
        let ensemble = crate::Ensemble::fit_narrow(&settings, crate::search::Grid::Default, &examples, 30, 0);
        assert!(ensemble.kept().len() == 30 && ensemble.members[0].accuracy < 0.62);
    }
}
