use groundsense_core::classify::svm::{Sigmoid, couple, pairs};
use groundsense_core::simd::*;

use crate::{assert_close, noise};

#[test]
fn elementwise_functions_match_the_standard_library() {
    let inputs: Vec<f32> = noise(1003, 1).iter().map(|x| 50.0 * x * x * x).collect();
    let (mut exps, mut tanhs) = (inputs.clone(), inputs.clone());
    exp_in_place(&mut exps);
    tanh_in_place(&mut tanhs);
    let mut logs = exps.clone();
    ln_in_place(&mut logs);
    for (index, &x) in inputs.iter().enumerate() {
        assert!((exps[index] / x.exp() - 1.0).abs() < 1e-6, "exp {x}");
        assert!((tanhs[index] - x.tanh()).abs() < 1e-6, "tanh {x}");
        assert!((logs[index] - exps[index].ln()).abs() < 1e-6 * (1.0 + x.abs()), "ln {}", exps[index]);
    }
}

#[test]
fn extremes_stay_finite() {
    let mut values = [f32::MAX, f32::MIN, 0.0];
    exp_in_place(&mut values);
    assert!(values.iter().all(|value| value.is_normal()));
    let mut values = [0.0, f32::MAX];
    ln_in_place(&mut values);
    assert_close(&values, &[-87.3365, 88.7228], 1e-3);
}

#[test]
fn distances_match_plain_sums_and_do_not_depend_on_the_batch() {
    for (dims, stored, queries) in [(1, 1, 1), (7, 16, 3), (33, 150, 21), (64, 49, 8)] {
        let (rows, asked) = (noise(dims * stored, 2), noise(dims * queries, 3));
        let (mut panels, mut norms) = (vec![0.0; padded(stored) * dims], vec![Points::ABSENT; padded(stored)]);
        for (index, row) in rows.chunks(dims).enumerate() {
            pack_row(&mut panels, index, row.iter().copied());
            norms[index] = dot(row, row);
        }
        let points = Points { dims, panels: &panels, norms: &norms };
        let (mut together, mut alone) = (vec![0.0; queries * points.places()], vec![0.0; points.places()]);
        points.distances(&asked, &mut together);
        for (query, together) in asked.chunks(dims).zip(together.chunks(points.places())) {
            let plain = |row: &[f32]| row.iter().zip(query).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>();
            let expected: Vec<f64> = rows.chunks(dims).map(plain).collect();
            assert_close(&together[..stored], &expected, 1e-4);
            points.distances(query, &mut alone);
            assert_eq!(alone, together);
            points.gaussians(query, 0.1, &mut alone);
            assert_close(&alone[..stored], &expected.iter().map(|d| (-0.1 * d).exp()).collect::<Vec<_>>(), 1e-5);
            assert!(alone[stored..].iter().all(|&absent| absent < 1e-20));
        }
    }
}

#[test]
fn coupling_recovers_the_probabilities_behind_consistent_pairs() {
    let truth = [0.5, 0.05, 0.3, 0.15];
    let pairwise: Vec<f32> = pairs(4).map(|(a, b)| (truth[a] / (truth[a] + truth[b])) as f32).collect();
    let mut out = [0.0; 4];
    couple(&pairwise, &mut [0.0; 16], &mut out);
    assert_close(&out, &truth, 1e-5);
}

#[test]
fn a_sigmoid_never_reverses_its_machine_on_a_tiny_set() {
    for (positives, negatives) in [(&[-0.3, -0.1][..], &[0.2, 0.4][..]), (&[0.1], &[0.1; 9]), (&[], &[-1.0])] {
        let sigmoid = Sigmoid::fit(positives, negatives);
        assert!(sigmoid.probability(1.0) > 0.5 && sigmoid.probability(-1.0) < 0.5, "{sigmoid:?}");
    }
}
