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
pub fn best(examples: &Examples, count: usize) -> Vec<u32> {
    let (sample, dims) = (examples.thinned(MOST_ROWS), examples.dims);
    let (rows, means) =
        (DMatrix::from_column_slice(dims, sample.len(), &sample.rows).cast::<f64>(), sample.class_means());
    let mean = rows.column_mean();
    let scatter = |centre: &dyn Fn(usize, usize) -> f64| {
        let centred = rows.map_with_location(|feature, row, value| value - centre(feature, row));
        &centred * centred.transpose()
    };
    let mut total = scatter(&|feature, _| mean[feature]);
    let mut within = scatter(&|feature, row| means[sample.labels[row] as usize * dims + feature]);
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
}
