//! What every classifier must do, through the bytes that a model file holds.

use groundsense_core::classify::Blend;
use groundsense_core::simd::argmax;
use groundsense_learn::scores::{Confusion, Reliability};
use groundsense_learn::search::Grid;
use groundsense_learn::{Ensemble, Examples, Kind, Settings, Words, fit, posteriors};

use crate::clouds;

fn train(kind: Kind, examples: &Examples) -> Words {
    Ensemble::search(&[kind], Grid::Default, examples, 0).words()
}

/// Also checks that each row is a distribution.
fn ask(model: &Words, like: &Examples, rows: &[f32]) -> Vec<f32> {
    let blend = Blend::read(&mut model.reader(), like.dims, like.classes).unwrap();
    let mut out = vec![0.0; rows.len() / like.dims * like.classes];
    blend.posteriors(rows, &mut out, &mut vec![f32::NAN; blend.scratch_len(rows.len() / like.dims)]);
    for row in out.chunks(like.classes) {
        assert!(row.iter().all(|p| (0.0..=1.0).contains(p)) && (row.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{row:?}");
    }
    out
}

fn accuracy(model: &Words, test: &Examples) -> f64 {
    Confusion::of(&test.labels, &ask(model, test, &test.rows), test.classes).accuracy()
}

fn learns_and_is_calibrated(kind: Kind) {
    // The best possible accuracy here is about 0.87.
    let (model, test) = (train(kind, &clouds(&[150, 100, 120], 6, 2.0, 1)), clouds(&[600, 400, 480], 6, 2.0, 2));
    let answers = ask(&model, &test, &test.rows);
    let judged =
        answers.chunks(3).zip(&test.labels).map(|(row, &label)| (row[argmax(row)], argmax(row) == label as usize));
    let (accuracy, error) =
        (Confusion::of(&test.labels, &answers, 3).accuracy(), Reliability::of(judged).expected_error);
    assert!(accuracy > 0.81 && error < 0.06, "accuracy {accuracy}, calibration error {error}");

    let one_by_one: Vec<f32> = test.rows.chunks(6).take(30).flat_map(|row| ask(&model, &test, row)).collect();
    assert_eq!(one_by_one, answers[..90], "an answer depends on its batch");
    ask(&model, &test, &[[100.0; 6], [-100.0; 6], [0.0; 6]].concat());
}

fn holds_on_a_tiny_set(kind: Kind) {
    for seed in 0..4 {
        let model = train(kind, &clouds(&[4, 5], 2, 12.0, seed));
        assert!(accuracy(&model, &clouds(&[20, 20], 2, 12.0, 9)) >= 0.95, "seed {seed}");
    }
}

fn survives_degenerate_data(kind: Kind) {
    // More features than rows, a constant feature, twin features, and a class with no rows.
    let mut examples = clouds(&[12, 0, 12], 40, 15.0, 3);
    examples.rows.chunks_mut(40).for_each(|row| (row[5], row[6]) = (0.0, row[0]));
    assert!(accuracy(&train(kind, &examples), &examples) >= 0.95);
    // A class that lies in one fold only, and rows that are all the same.
    let lopsided = clouds(&[30, 1], 3, 8.0, 4);
    ask(&train(kind, &lopsided), &lopsided, &lopsided.rows);
    examples.rows.fill(0.0);
    ask(&train(kind, &examples), &examples, &examples.rows);
}

fn tells_many_classes_apart(kind: Kind) {
    assert!(accuracy(&train(kind, &clouds(&[15; 18], 18, 7.0, 5)), &clouds(&[5; 18], 18, 7.0, 6)) > 0.9);
}

fn gives_the_same_bytes_on_any_number_of_threads(kind: Kind) {
    let examples = clouds(&[50, 40, 45], 5, 2.0, 7);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| train(kind, &examples))
    };
    assert!(on(1).bytes() == on(3).bytes());
}

fn refuses_or_survives_damaged_bytes(kind: Kind) {
    let examples = clouds(&[10, 10, 10], 2, 4.0, 8);
    let bytes = train(kind, &examples).bytes().to_vec();
    let mut refused = 0;
    for word in (0..bytes.len() / 4).step_by(bytes.len().div_ceil(2400)) {
        for value in [0, 1, 17, u32::MAX, 1 << 31] {
            let mut damaged = bytes.clone();
            damaged[4 * word..][..4].copy_from_slice(&value.to_le_bytes());
            match Blend::read(&mut Words::from_bytes(&damaged).reader(), 2, 3) {
                Ok(blend) => blend.posteriors(examples.row(0), &mut [0.0; 3], &mut vec![0.0; blend.scratch_len(1)]),
                Err(_) => refused += 1,
            }
        }
        assert!(Blend::read(&mut Words::from_bytes(&bytes[..4 * word]).reader(), 2, 3).is_err());
    }
    assert!(refused > 0);
}

macro_rules! contract {
    ($($module:ident: $kind:ident),*) => {$(
        mod $module {
            contract!(@tests $kind: learns_and_is_calibrated holds_on_a_tiny_set survives_degenerate_data
                tells_many_classes_apart gives_the_same_bytes_on_any_number_of_threads
                refuses_or_survives_damaged_bytes);
        }
    )*};
    (@tests $kind:ident: $($test:ident)*) => {$(
        #[test]
        fn $test() {
            super::$test(groundsense_learn::Kind::$kind);
        }
    )*};
}

contract!(knn: Knn, pnn: Pnn, mlp: Mlp, svm: Svm, svm_knn: SvmKnn, naive_bayes: NaiveBayes, lda: Lda, qda: Qda,
    logistic: Logistic, boosted: Boosted);

#[test]
fn the_kernel_caches_size_changes_no_result() {
    let examples = clouds(&[300, 200, 150], 5, 1.5, 1);
    let with = |bytes| -> Vec<Vec<u8>> {
        let fitted = fit::svm_with_cache(&examples, 0.2, &[1.0, 4.0], &[Some(0), None], bytes);
        fitted.iter().flatten().map(|words| words.bytes().to_vec()).collect()
    };
    assert!(with(0) == with(usize::MAX) && with(700_000) == with(usize::MAX));
}

#[test]
fn svm_knn_with_every_row_as_a_neighbour_is_the_svm() {
    let (examples, queries) = (clouds(&[40, 50, 30], 4, 2.0, 1), clouds(&[7, 7, 7], 4, 2.0, 2).rows);
    let [local, global] = [Settings::SvmKnn { k: 120, c: 2.0, gamma: 0.2 }, Settings::Svm { c: 2.0, gamma: 0.2 }]
        .map(|settings| posteriors(&fit::fit(settings, &examples, 0), 4, 3, &queries));
    assert!(local.iter().zip(global).all(|(local, global)| (local - global).abs() < 5e-3));
}

#[test]
fn the_pnn_matches_a_hand_calculation() {
    let (rows, labels) = (vec![2.0, 0.0, 3.0, 4.0, 0.0, 5.0], vec![0, 0, 1]);
    let fitted =
        fit::fit(Settings::Pnn { sigma: 0.5 }, &Examples { dims: 2, classes: 2, rows, labels, folds: vec![0; 3] }, 0);
    // The query's cosines with the rows are 0.8, 0.96 and 0.6, and 1/σ² is 4.
    let [first, second] = [(f32::exp(-0.8) + f32::exp(-0.16)) / 2.0, f32::exp(-1.6)];
    assert!((posteriors(&fitted, 2, 2, &[8.0, 6.0])[0] - first / (first + second)).abs() < 1e-5);
}

#[test]
fn a_blend_leaves_out_what_does_not_help() {
    // The classes differ only in their spread, which no linear classifier can see.
    let mut examples = clouds(&[200, 200], 4, 0.0, 1);
    examples.rows[..800].iter_mut().for_each(|value| *value *= 0.3);
    let ensemble = Ensemble::search(&[Kind::Lda, Kind::Qda], Grid::Default, &examples, 0);
    assert!(ensemble.members[0].power == 0.0 && ensemble.members[1].power > 0.0);
}

#[test]
fn search_and_calibration_hold_out_whole_groups() {
    // Each group is a tight cluster with an arbitrary class. Only a leak could predict it.
    let centres = clouds(&[40, 40], 8, 0.0, 1);
    let mut examples = clouds(&[400, 400], 8, 0.0, 2);
    for (index, row) in examples.rows.chunks_mut(8).enumerate() {
        row.iter_mut().zip(centres.row(index / 10)).for_each(|(value, centre)| *value = centre + 0.01 * *value);
        examples.folds[index] = centres.folds[index / 10];
    }
    for kind in [Kind::Knn, Kind::Svm] {
        let ensemble = Ensemble::search(&[kind], Grid::Default, &examples, 0);
        let answers = ask(&ensemble.words(), &examples, &clouds(&[50, 50], 8, 0.0, 3).rows);
        let confidence = answers.chunks(2).map(|row| row[argmax(row)]).sum::<f32>() / 100.0;
        assert!(ensemble.members[0].accuracy < 0.7 && confidence < 0.7, "{kind:?}: {confidence}");
    }
}
