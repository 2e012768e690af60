//! The estimators, as Rust calls them. Python's tests hold them to scikit-learn's contract.

use groundsense::Kind;
use groundsense::estimators::{Classifier, ClassifierOptions, RowWise, Rows};
use rand::prelude::*;

use crate::model_files::assert_probabilities;

#[test]
fn every_classifier_learns_from_and_answers_any_finite_rows() {
    let (random, labels) = (&mut rand_pcg::Pcg64Mcg::seed_from_u64(0), [0, 1, 2].repeat(8));
    // Rows that are not scaled are refused from 1e9 on.
    for (scale, largest) in [(true, f32::MAX), (false, 9e8)] {
        let mut value = || [largest, -largest, 1e-42, 0.0, 3.0, random.random()][random.random_range(0..6)];
        let [rows, queries] = [24, 200].map(|count| Vec::from_iter((0..3 * count).map(|_| value())));
        for kind in Kind::ALL {
            let options = ClassifierOptions { kind: Some(kind), scale, calibrate: scale, ..Default::default() };
            let fitted = Classifier::fit(Rows::singles(&rows, 3), &labels, None, &options).unwrap();
            let [before, after] = [&fitted, &Classifier::from_bytes(&fitted.to_bytes()).unwrap()].map(|own| {
                let mut out = vec![0.0; queries.len()];
                own.apply(Rows::singles(&queries, 3), &mut out).map(|()| out).unwrap()
            });
            before.chunks(3).for_each(assert_probabilities);
            assert!(before == after, "{kind:?}");
        }
    }
}

#[test]
fn part_of_a_row_and_too_little_room_are_refused() {
    let options = ClassifierOptions { kind: Some(Kind::Lda), ..Default::default() };
    let fitted = Classifier::fit(Rows::singles(&[0.0, 1.0, 5.0, 7.0], 2), &[0, 1], None, &options).unwrap();
    let error = |values, room| fitted.apply_in_parallel(Rows::singles(values, 2), &mut vec![0.0; room]).unwrap_err();
    assert_eq!(error(&[0.0; 3], 2).to_string(), "X ends 1 values into a row of 2");
    assert_eq!(error(&[0.0; 4], 2).to_string(), "the outputs are 4 values, and there is room for 2");
}
