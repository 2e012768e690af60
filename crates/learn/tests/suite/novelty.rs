//! The values of `novelty`, against hand calculations and the rates of alarm that they promise.

use groundsense_core::classify::Novelty;
use groundsense_core::simd::Points;
use groundsense_core::track::Watch;
use groundsense_learn::novelty::{FittedNovelty, fit_watch};

use crate::clouds;

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn a_score_is_the_squared_distance_over_the_limit_or_over_that_to_a_decoy() {
    let on_a_line = |ends: [f32; 2]| {
        let places: [f32; 16] = std::array::from_fn(|at| ends[at % 2]);
        [places, places.map(|place| place * place)]
    };
    let [own, decoys] = [on_a_line([0.0, 10.0]), on_a_line([14.0, 30.0])];
    let [prototypes, decoys] = [&own, &decoys].map(|[panels, norms]| Points { dims: 1, panels, norms });
    let scores = |decoys| {
        let (novelty, mut out) = (Novelty { prototypes, limit: 16.0, decoys }, [0.0; 4]);
        novelty.scores(&[0.0, -8.0, 13.0, 14.0], &mut out, &mut vec![0.0; novelty.scratch_len(4)]);
        out
    };
    assert_eq!(scores(None), [0.0, 4.0, 9.0 / 16.0, 1.0]);
    assert_eq!(scores(Some((decoys, 2.0))), [0.0, 4.0, 9.0 / 2.0, 16.0 / (2.0 * Novelty::LEAST_DISTANCE)]);
}

#[test]
fn one_new_row_in_a_hundred_is_unfamiliar() {
    let fitted = FittedNovelty::fit(&clouds(&[1500, 1500], 4, 6.0, 1), &[], 1);
    let alarms = |distance| {
        let scores = fitted.scores_without(0, &clouds(&[2500, 2500], 4, distance, 2).rows);
        scores.iter().filter(|&&score| score > 1.0).count() as f32 / scores.len() as f32
    };
    assert_near(alarms(6.0), 0.01, 0.005);
    assert_near(alarms(14.0), 1.0, 0.001);
    // Chi-squared with four degrees of freedom exceeds 13.28 once in a hundred.
    assert_near(fitted.scores_without(0, &[6.0, 0.0, 10.0, 0.0])[0], 100.0 / 13.28, 0.6);
}

#[test]
fn a_watch_averages_distance_and_doubt() {
    let (watch, signs) = (Watch { gains: [0.5, 0.1], offset: 0.3, weight: 0.25 }, Watch::signs(4.0, &[0.1, 0.7, 0.2]));
    assert_near(watch.next(2.0, signs), 0.75 * 2.0 + 0.25 * (0.5 * 4_f32.ln() + 0.1 * 0.3001_f32.ln() + 0.3), 1e-5);
}

#[test]
fn a_fitted_watch_is_at_zero_on_familiar_ground_and_past_one_three_times_in_a_hundred() {
    let drive = |seed| {
        Vec::from_iter(clouds(&[10_000], 2, 0.0, seed).iter().map(|(row, _)| [0.4 * row[0] - 1.0, 2.0 * row[1] - 5.0]))
    };
    let (watch, mut level) = (fit_watch(&[drive(1), drive(2)], 0.5), 0.0);
    let next = |signs| {
        level = watch.next(level, signs);
        level
    };
    let levels: Vec<f32> = drive(3).into_iter().map(next).collect();
    assert_near(levels.iter().sum::<f32>() / 1e4, 0.0, 0.03);
    assert_near(levels.iter().filter(|&&level| level > 1.0).count() as f32 / 1e4, 0.03, 0.008);
}
