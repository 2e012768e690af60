//! What the vehicle job adds: the linear SVM, class weights, likeness, and the ranges of counts.

use groundsense_learn::counts::{Detection, Ranges};
use groundsense_learn::likeness::group_by_likeness;
use groundsense_learn::scores::Confusion;
use groundsense_learn::{Examples, Random, Settings, balance, fit, posteriors};
use rand::prelude::*;

use crate::clouds;

#[test]
fn the_linear_svm_draws_the_widest_margin() {
    // The nearest points are (0, 0) and (2, 2), so the line is x + y = 2, however far the others lie.
    let rows = vec![0.0, 0.0, -5.0, 1.0, 1.0, -9.0, 2.0, 2.0, 7.0, 1.0];
    let examples = Examples { dims: 2, classes: 2, rows, labels: vec![0, 0, 0, 1, 1], folds: vec![0; 5] };
    let fitted = fit::fit(Settings::Svm { c: 10.0, gamma: 0.0 }, &examples, 0);
    let answers = posteriors(&fitted, 2, 2, &[1.0, 1.0, 12.0, -10.0, 0.0, 0.0, -20.0, 20.0]);
    // With one fold no sigmoid is fitted, and a margin stands for log-odds of 2.
    for (found, expected) in answers.chunks(2).zip([0.5, 0.5, 0.881, 0.881]) {
        assert!((found[0] - expected).abs() < 0.01, "{answers:?}");
    }
}

#[test]
fn class_weights_raise_the_macro_f1_of_a_rare_class() {
    let (train, test) = (clouds(&[1900, 100], 2, 1.0, 1), clouds(&[9500, 500], 2, 1.0, 2));
    let fitted = fit::fit(Settings::Lda { shrinkage: 0.0 }, &train, 0);
    let weights = balance::fit(&train.labels, &posteriors(&fitted, 2, 2, &train.rows), &train.counts());
    let mut answers = posteriors(&fitted, 2, 2, &test.rows);
    let before = Confusion::of(&test.labels, &answers, 2).macro_f1();
    balance::apply(&weights, &mut answers);
    assert!(Confusion::of(&test.labels, &answers, 2).macro_f1() > before + 0.04 && weights[1] > weights[0]);
}

#[test]
fn a_class_is_moved_off_the_site_that_it_was_mostly_heard_at() {
    // The second class lies 1 above the first, and the second site 8 above the first. Each class has a site of its own
    // three times in four, so their means lie 5 apart.
    let (labels, sites) = (vec![0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]);
    let rows = labels.iter().zip(sites).map(|(label, site)| (label + 8 * site) as f32).collect();
    let examples = Examples { dims: 1, classes: 2, rows, labels, folds: vec![0; 8] };
    let moved = groundsense_learn::contrast::set_apart(&examples, &sites).rows;
    let apart = (moved[4..].iter().sum::<f32>() - moved[..4].iter().sum::<f32>()) / 4.0;
    assert!((apart - 1.0).abs() < 0.02 && (moved[3] - moved[0] - 8.0).abs() < 1e-4, "{moved:?}");
    assert_eq!(groundsense_learn::contrast::set_apart(&examples, &[0, 0, 1, 1, 2, 2, 3, 3]).rows, examples.rows);
}

#[test]
fn like_rows_share_a_group_and_the_largest_is_first() {
    let examples = clouds(&[4, 9], 2, 30.0, 1);
    let groups: Vec<usize> =
        group_by_likeness(&examples.rows.chunks(2).collect::<Vec<_>>()).iter().map(|own| own.0).collect();
    assert_eq!(groups, [vec![1; 4], vec![0; 9]].concat());
}

#[test]
fn ranges_hold_the_true_counts_whatever_the_mix() {
    let (random, recalls) = (&mut Random::seed_from_u64(1), [0.94, 0.55]);
    let mut draw = |count: u64, chance: f64| (0..count).filter(|_| random.random_bool(chance)).count() as u64;
    for truths in [[180, 20], [0, 60], [50, 50], [8, 1]] {
        let (mut held, mut widths) = (0, 0);
        for _ in 0..300 {
            let [cars, trucks] = [draw(2000, recalls[0]), draw(300, recalls[1])];
            let hits = draw(200, 0.93) as f64;
            let detection = Detection { hits, missed: 200.0 - hits, false_alarms: 0.0 };
            let ranges = Ranges::new(
                &Confusion { counts: vec![vec![cars, 2000 - cars], vec![300 - trucks, trucks]] },
                Some(detection),
            );
            let found = truths.map(|count| draw(count, 0.93));
            let alone = found.map(|count| draw(count, 0.9));
            let named_car = draw(alone[0], recalls[0]) + draw(alone[1], 1.0 - recalls[1]);
            let (all, named) = (found[0] + found[1], alone[0] + alone[1]);
            let [low, high] = ranges.of_classes(&[named_car, named - named_car], all - named)[1];
            let [least, most] = ranges.of_total(all).unwrap();
            held += u32::from((low..=high).contains(&truths[1]))
                + u32::from((least..=most).contains(&(truths[0] + truths[1])));
            widths += high - low;
        }
        assert!(held >= 550 && widths / 300 < 50, "{truths:?}: {held} of 600 held, {} wide", widths / 300);
    }
}

#[test]
fn a_classifier_that_tells_nothing_leaves_the_whole_range() {
    let ranges = Ranges::new(&Confusion { counts: vec![vec![50, 50], vec![50, 50]] }, None);
    assert_eq!((ranges.of_classes(&[30, 10], 0), ranges.of_total(40)), (vec![[0, 40]; 2], None));
}
