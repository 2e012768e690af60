//! `evaluate`, `compare` and their reports.

use groundsense::simulate::{self, Sample};
use groundsense::terrain::{self, Evaluation, TrainOptions};
use groundsense::{Kind, report};
use groundsense_learn::novelty::fit_watch;
use rand::prelude::*;

use crate::support::*;

fn evaluate(site: &Site, name: &str, options: &TrainOptions) -> Outcome<Evaluation> {
    site.run(name, |data, notices| terrain::evaluate(data, options, notices))
}

/// Grass with a hum of its own, by which a classifier can tell the recording.
fn humming(hum: u64, seconds: f64, seed: u64) -> Vec<Sample> {
    let (axis, hertz) = (hum as usize % 3, 8.0 + 5.0 * (hum / 3) as f64);
    changed(drive(&[GRASS.driven(seconds)], seed), |_, sample| {
        sample.values[axis] += 2.0 * (std::f64::consts::TAU * hertz * sample.time).sin()
    })
}

#[test]
fn groups_are_held_out_whole() {
    // The labels mean nothing, but the two files of a day share a hum and a label.
    let (site, mut list) = (Site::new(), "file,label,group\n".to_owned());
    for file in 0..32 {
        site.write(&format!("{file}.csv"), csv(&humming(file / 2, 6.0, file)));
        list += &format!("{file}.csv,{},day{}\n", ["a", "b"][file as usize / 2 % 2], file / 2);
    }
    site.write("grouped.csv", &list);
    site.write("leaky.csv", list.replacen("group", "day", 1));
    let options = TrainOptions { classifier: Some(Kind::Knn), ..quick() };
    let [grouped, leaky] = ["grouped.csv", "leaky.csv"].map(|name| evaluate(&site, name, &options).done());
    assert!(
        grouped.single.accuracy < 0.65 && leaky.single.accuracy > 0.75,
        "{} and {}",
        grouped.single.accuracy,
        leaky.single.accuracy
    );
    assert!(site.train("grouped.csv", &options).done().summary().accuracy < 0.65);
    assert_eq!(grouped.method, "16 groups in 5 folds, each group held out whole");
}

#[test]
fn a_lone_recording_is_split_into_blocks_that_share_no_sample() {
    // Both classes are the same ground, so only overlapping windows could score above chance.
    let site = Site::new();
    let samples =
        changed(drive(&[GRASS.driven(120.0)], 1), |index, sample| sample.label = if index < 6000 { "a" } else { "b" });
    site.write("lone.csv", simulate::to_csv(&samples, true));
    let evaluation = evaluate(&site, "lone.csv", &TrainOptions { classifier: Some(Kind::Knn), ..quick() })
        .noting("held out in blocks");
    assert!(
        evaluation.single.accuracy < 0.65 && evaluation.method.contains("expect less"),
        "{}",
        evaluation.single.accuracy
    );
    // Ten blocks of 12 s, all but the first less half a window, with an answer every 0.1 s.
    assert_eq!(evaluation.single.confusion.total(), 108 + 9 * 101);
}

#[test]
fn a_copy_of_a_recording_stays_with_its_original() {
    let (site, long) = (Site::with_plain_logs(), drive(&[GRAVEL.driven(60.0)], 50));
    site.write("logs/grass/start.csv", csv(&drive(&[GRASS.driven(5.0)], 1)));
    site.write("logs/gravel/long.csv", csv(&long));
    site.write("logs/gravel/middle.csv", csv(&long[1234..5000]));
    let model = site.train("logs", &quick()).noting("start.csv: shares samples with logs/grass/imu_1.csv");
    assert_eq!(model.summary().groups, 10);
}

#[test]
fn fixed_folds_are_followed_but_may_not_part_a_group() {
    let site = Site::with_plain_logs();
    let row = |run: usize| {
        format!("logs/{0}/imu_{run}.csv,{0},{1},{run}\n", ["asphalt", "grass", "gravel"][run % 3], run / 3)
    };
    let list = "file,label,fold,group\n".to_owned() + &(0..9).map(row).collect::<String>();
    site.write("list.csv", &list);
    assert_eq!(evaluate(&site, "list.csv", &quick()).done().fold_accuracy.len(), 3);
    site.write("list.csv", list.replace(",2,8", ",2,0"));
    evaluate(&site, "list.csv", &quick()).fails_with("list.csv, line 10: the row's group lies in folds 0 and 2");
}

#[test]
fn a_given_models_scores_are_those_of_its_answers_on_unseen_recordings() {
    let (site, samples) = (Site::with_plain_logs(), tour(100.0));
    let score = |name| site.run(name, |data, notices| terrain::evaluate_model(&MODEL, data, notices));
    score("logs").fails_with("the model was trained on this and every other group");
    site.write("logs/tour.csv", simulate::to_csv(&samples, true));
    let evaluation = score("logs").noting("imu_0.csv: the model was trained on it");

    let rows = site.classify(&MODEL, "logs/tour.csv").done();
    let right = share(&rows, |row| row.raw_label == samples[((row.start + row.end) * 50.0).round() as usize].label);
    assert!((evaluation.single.accuracy - right).abs() < 1e-12 && evaluation.single.confusion.total() == 288);
    assert_eq!((evaluation.delay.changes, evaluation.delay.missed), (2, 0));
    assert!((0.1..1.3).contains(&evaluation.delay.median.unwrap()));

    site.write("ice.csv", simulate::to_csv(&samples, true).replace("grass", "ice"));
    score("ice.csv").fails_with("ice.csv: the model has no class \"ice\"");
}

#[test]
fn compare_gives_both_tables_for_all_ten() {
    let site = Site::with_plain_logs();
    let compare =
        |kinds: &[Kind]| site.run("logs", |data, notices| terrain::compare(data, kinds, &quick(), notices)).done();
    let comparison = compare(&Kind::ALL);
    assert_eq!((comparison.contenders.len(), comparison.windows, comparison.dwell_unit), (10, 9 * 14, "s"));
    assert!(comparison.contenders.is_sorted_by(|a, b| a.accuracy.mean >= b.accuracy.mean));
    for own in &comparison.contenders {
        assert!(own.accuracy.mean > 0.8 && own.candidates > 1 && own.bytes > 0, "{own:?}");
        assert_eq!(own.p_values.iter().flatten().count(), 9);
        assert_eq!(own.dwells.iter().map(|at| at.dwell).collect::<Vec<_>>()[..4], [0.0, 4.0, 8.0, 12.0]);
    }
    assert_eq!(report::comparison_page(&comparison).matches("<polyline").count(), 20);
}

#[test]
fn compare_counts_dwell_in_metres_where_the_speed_is_known() {
    // At 0.5 m/s, only a fold with two runs of one class would hold 8 m of it.
    let site = Site::with_logs(|samples, _| csv(&samples).replace('\n', ",0.5\n").replacen("wz,0.5", "wz,speed", 1));
    let options = TrainOptions { preset: terrain::Preset::Paper, ..quick() };
    let comparison = site.run("logs", |data, notices| terrain::compare(data, &[Kind::Knn], &options, notices)).done();
    assert_eq!((comparison.dwell_unit, comparison.features), ("m", 64));
    assert_eq!((comparison.contenders[0].candidates, comparison.contenders[0].dwells.len()), (31, 2));
}

#[test]
fn the_papers_five_classifiers_try_as_many_candidates_as_it_did() {
    let (site, options) =
        (Site::with_plain_logs(), TrainOptions { preset: terrain::Preset::Paper, ..Default::default() });
    for (kind, candidates) in [(Kind::Knn, 31), (Kind::Mlp, 8), (Kind::Pnn, 64), (Kind::Svm, 196), (Kind::SvmKnn, 226)]
    {
        let comparison = site.run("logs", |data, notices| terrain::compare(data, &[kind], &options, notices)).done();
        assert_eq!(comparison.contenders[0].candidates, candidates);
        assert!(comparison.contenders[0].accuracy.mean > 0.5, "{kind:?}");
    }
    let model = site.train("logs", &options).done();
    assert_eq!((&*model.summary().tried[0].classifier, model.summary().tried[0].power), ("svm", 1.0));
}

#[test]
fn a_watch_is_zero_on_its_own_drives_and_seldom_over_one() {
    let random = &mut groundsense_learn::Random::seed_from_u64(1);
    let mut signs = |shift: f32| [shift + random.random_range(-2.0..0.0), shift + random.random_range(-9.0..-1.0)];
    let drives: Vec<Vec<_>> = (0..4).map(|_| (0..2000).map(|_| signs(0.0)).collect()).collect();
    let watch = fit_watch(&drives, 0.5);
    let mut levels = |shift| {
        let next = |level: &mut f32, _| {
            *level = watch.next(*level, signs(shift));
            Some(*level)
        };
        (0..8000).scan(0.0, next).collect::<Vec<_>>()
    };
    let alarms = |levels: &[f32]| levels.iter().filter(|&&level| level > 1.0).count() as f32 / 8000.0;
    let (familiar, new) = (levels(0.0), levels(2.0));
    assert!((familiar.iter().sum::<f32>() / 8000.0).abs() < 0.05 && (0.02..0.04).contains(&alarms(&familiar)));
    assert!(alarms(&new) > 0.99);
    // Drives that never varied must not make the least change an alarm.
    let steady = fit_watch(&[vec![[-1.0, -9.0]; 100]], 1.0);
    assert!(steady.next(0.0, [-0.95, -8.5]) < 1.0 && steady.next(0.0, [0.0, -1.0]) > 1.0);
}
