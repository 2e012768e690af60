use groundsense_core::classify::Blend;
use groundsense_learn::filter::{self, FittedFilter, Stream, Tuning};
use groundsense_learn::scores::{Confusion, Reliability};
use groundsense_learn::{Random, calibration, splits};
use rand::prelude::*;
use rand_distr::StandardNormal;

#[test]
fn scores_match_a_hand_calculation() {
    let confusion = Confusion { counts: vec![vec![8, 2, 0], vec![1, 4, 0], vec![0, 0, 0]] };
    assert_eq!((confusion.accuracy(), confusion.recall(1), confusion.recall(2)), (0.8, Some(0.8), None));
    assert!((confusion.macro_f1() - (16.0 / 19.0 + 8.0 / 11.0) / 2.0).abs() < 1e-12);
    let reliability = Reliability::of([(0.95, true), (0.95, false), (0.55, true), (0.55, true)].into_iter());
    assert!((reliability.expected_error - 0.45).abs() < 1e-6);
}

#[test]
fn each_class_is_dealt_over_the_folds() {
    let amounts: Vec<Vec<f64>> =
        (0..12).map(|group| if group < 10 { vec![1.0 + f64::from(group), 0.0] } else { vec![0.0, 1.0] }).collect();
    let folds = splits::deal(&amounts, 5);
    assert_ne!(folds[10], folds[11]);
    for fold in 0..5 {
        assert_eq!((0..10).filter(|&group| folds[group] == fold).map(|group| amounts[group][0]).sum::<f64>(), 11.0);
    }
}

/// Exact posteriors of four Gaussian classes, which change at random every `dwell` windows.
fn stream(dwell: usize, seed: u64) -> Stream {
    let (random, mut stream, mut class) = (&mut Random::seed_from_u64(seed), Stream::default(), 0);
    for window in 0..4000 {
        class = if window % dwell == 0 { random.random_range(0..4) } else { class };
        stream
            .logs
            .extend((0..4).map(|own| 2.0 * (2.0 * f32::from(own == class) + random.sample::<f32, _>(StandardNormal))));
        stream.truth.push(class);
        stream.stopped.push(false);
    }
    groundsense_core::simd::softmax_rows(&mut stream.logs, 4);
    Blend::to_logs(&mut stream.logs);
    stream
}

#[test]
fn calibration_undoes_a_known_exaggeration() {
    let Stream { logs, truth, .. } = stream(1, 1);
    let exaggerated: Vec<f32> = logs.iter().map(|log| 4.0 * log).collect();
    let powers = calibration::fit(&[&exaggerated, &stream(1, 2).logs], &truth).powers;
    assert!((powers[0] - 0.25).abs() < 0.02 && powers[1] < 0.05, "{powers:?}");
}

#[test]
fn the_fitted_filter_gains_on_steady_ground_and_loses_little_on_any() {
    let streams = [stream(1, 1), stream(1, 2), stream(8, 3), stream(30, 4)];
    let confusion = Confusion::of(&streams[0].truth, &streams[0].logs, 4);
    let fitted = FittedFilter::fit(&streams, &confusion, vec![0.25_f32.ln(); 4], Tuning::Paper);
    let gain = |stream: Stream| {
        let mut filtered = Confusion::new(4);
        filter::run(&fitted.filter(), &stream, |truth, belief| filtered.add(truth, belief.class()));
        filtered.accuracy() - Confusion::of(&stream.truth, &stream.logs, 4).accuracy()
    };
    let (steady, restless) = (gain(stream(20, 5)), gain(stream(1, 6)));
    assert!(steady > 0.03 && restless > -0.01, "{steady} and {restless}");
}
