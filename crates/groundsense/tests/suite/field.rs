//! What sensors, drivers and robots really do.

use groundsense::simulate::{self, Sample, Surface};
use groundsense::terrain::{Status, TrainOptions};
use rand::prelude::*;

use crate::support::*;

#[test]
fn a_clean_drive_is_followed_with_exact_times_and_consistent_rows() {
    let outcome = classify(&changed(tour(100.0), |_, sample| sample.time += 500.0));
    assert_eq!(outcome.notices, "");
    let rows = outcome.done();
    assert_follows_tour(&rows);
    for (index, row) in rows.iter().enumerate() {
        assert!((row.start - 500.0 - 0.1 * index as f64).abs() < 1e-7 && (row.end - row.start - 1.28).abs() < 1e-7);
        let of_label = row.probabilities[MODEL.classes().iter().position(|&class| class == row.label).unwrap()];
        assert!(
            row.probabilities.iter().all(|&p| p <= of_label)
                && (row.probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5
        );
    }
}

#[test]
fn a_raw_label_depends_only_on_its_own_window() {
    let (whole, late) = (classify(&tour(100.0)).done(), classify(&tour(100.0)[900..]).done());
    assert!(whole[90..].iter().zip(&late).all(|(a, b)| a.raw_label == b.raw_label && (a.start - b.start).abs() < 1e-7));
}

#[test]
fn a_faster_log_is_resampled_and_what_would_alias_is_removed() {
    // The model learns from logs that had a proper filter too.
    let site = Site::new();
    for (run, surface) in (0..9).zip([ASPHALT, GRASS, GRAVEL].into_iter().cycle()) {
        site.write(
            &format!("logs/{}/{run}.csv", surface.name),
            csv(&simulate::drive(&[surface.driven(15.0)], 500.0, run)),
        );
    }
    let model =
        site.train("logs", &TrainOptions { model_rate: Some(100.0), ..quick() }).noting("resampled to 100.0 Hz");
    for rate in [250.0, 400.0, 1000.0] {
        let whine =
            |_, sample: &mut Sample| sample.values[2] += 3.0 * (std::f64::consts::TAU * 110.0 * sample.time).sin();
        let rows = classify_text(&model, &csv(&changed(tour(rate), whine))).noting("to the model's 100.0 Hz");
        assert_follows_tour(&rows);
        assert!(rows.iter().all(|row| (row.end - row.start - 1.28).abs() < 1e-6));
    }
}

#[test]
fn a_log_that_lacks_the_bandwidth_is_refused() {
    classify(&tour(50.0)).fails_with("drive.csv: the samples come at 50.0 Hz, too slowly");
    classify(&changed(tour(100.0), |_, sample| sample.time *= 1000.0)).fails_with("if its times are not seconds");
}

#[test]
fn a_log_with_the_newest_row_first_says_so() {
    classify(&tour(100.0).into_iter().rev().collect::<Vec<_>>()).fails_with("drive.csv: the time runs backwards");
}

#[test]
fn a_fast_log_of_a_slow_sensor_counts_at_the_sensors_rate() {
    let logged = |sensor_rate: f64| -> Vec<Sample> {
        let sensed = tour(sensor_rate);
        (0..15_000).map(|row| Sample { time: row as f64 / 500.0, ..sensed[row * sensor_rate as usize / 500] }).collect()
    };
    classify(&logged(50.0)).fails_with("the samples come at 50.0 Hz, too slowly");
    assert_follows_tour(&classify(&logged(100.0)).noting("the values change at only 100.0 Hz"));
}

#[test]
fn stamps_that_jitter_or_repeat_change_no_answer() {
    let clean = classify(&tour(100.0)).done();
    let mut random = groundsense_learn::Random::seed_from_u64(1);
    let jitter: Vec<f64> = (0..3000).map(|_| random.random_range(-1.0..1.0)).collect();
    let stampers: [&dyn Fn(usize, f64) -> f64; 10] = [
        &|index, time| if (40..48).contains(&(index % 100)) { (index / 100) as f64 + 0.48 } else { time },
        &|index, time| if (700..740).contains(&index) { 7.39 } else { time },
        &|index, _| (index / 32) as f64 * 0.32 + 0.155,
        &|index, _| (index / 50) as f64 * 0.5 + 0.245 + (index % 50) as f64 * 2e-5,
        &|index, time| time + 0.0005 * jitter[index],
        &|index, time| time + 0.004 * jitter[index],
        &|index, time| time + 0.012 * jitter[index],
        &|index, _| (index / 5) as f64 * 0.05,
        &|index, _| (index / 8) as f64 * 0.08 + (index % 8) as f64 * 0.0002,
        &|index, time| if index % 97 == 5 { time - 0.01 } else { time },
    ];
    for (case, stamp) in stampers.into_iter().enumerate() {
        let rows = classify(&changed(tour(100.0), |index, sample| sample.time = stamp(index, sample.time))).done();
        assert_eq!(rows.len(), clean.len(), "case {case}");
        for (row, clean) in rows.iter().zip(&clean) {
            assert!(
                row.probabilities == clean.probabilities && (row.end - clean.end).abs() < 0.06,
                "case {case}: {row:?}"
            );
        }
    }
}

#[test]
fn single_lost_or_doubled_samples_are_repaired() {
    let copies = |(index, sample)| vec![sample; if index % 50 == 20 { 0 } else { 1 + usize::from(index % 300 == 7) }];
    let outcome = classify(&tour(100.0).into_iter().enumerate().flat_map(copies).collect::<Vec<_>>());
    assert!(outcome.notices.contains("read once: 10"), "{}", outcome.notices);
    assert_follows_tour(&outcome.noting("filled in from their neighbours: 60"));
}

#[test]
fn no_window_spans_a_gap_or_a_jump() {
    for (at, jump) in [(1500, 0.2), (1500, 1e6), (1500, -12.0), (50, 3.0)] {
        let samples = changed(tour(100.0), |index, sample| sample.time += if index >= at { jump } else { 0.0 });
        let rows = classify(&samples).noting("gaps or jumps in time: 1");
        let windows_in = |samples: usize| samples.checked_sub(128).map_or(0, |spare| spare / 10 + 1);
        assert_eq!(rows.len(), windows_in(at) + windows_in(3000 - at));
        let resumed = &rows[windows_in(at)];
        assert!((resumed.start - at as f64 / 100.0 - jump).abs() < 1e-6);
        assert_eq!(
            rows.iter().filter(|row| row.status == Status::Gap).collect::<Vec<_>>(),
            vec![resumed; usize::from(at > 128)]
        );
    }
}

#[test]
fn a_rate_that_changes_midway_is_followed() {
    let samples = [&tour(100.0)[..1500], &tour(200.0)[3000..]].concat();
    let rows = classify(&samples).noting("resampled from 200.0 Hz");
    assert!(share(&rows, |row| row.end < 22.0 || row.label == "grass") == 1.0 && rows[rows.len() - 1].end > 29.8);
}

#[test]
fn a_tilted_mount_changes_no_answer() {
    let (sin, cos) = 10_f64.to_radians().sin_cos();
    let tilt = |_, sample: &mut Sample| {
        sample.values.chunks_mut(3).for_each(|v| (v[0], v[2]) = (cos * v[0] + sin * v[2], cos * v[2] - sin * v[0]))
    };
    assert_follows_tour(&classify(&changed(tour(100.0), tilt)).done());
}

#[test]
fn a_parked_robot_is_still_and_does_not_move_the_filter() {
    let rows =
        classify(&drive(&[GRAVEL.parked(3.0), GRAVEL.driven(6.0), GRAVEL.parked(30.0), GRAVEL.driven(3.0)], 101))
            .done();
    let between =
        |start, end| rows.iter().filter(|row| row.start >= start && row.end <= end).cloned().collect::<Vec<_>>();
    assert_eq!(
        share(&between(0.0, 3.0), |row| row.status == Status::Still && row.probabilities[0] == row.probabilities[2]),
        1.0
    );
    let parked = between(9.6, 39.0);
    assert_eq!(share(&parked, |row| row.status == Status::Still && row.probabilities == parked[0].probabilities), 1.0);
    assert_eq!(parked[0].label, "gravel", "the moment of stopping changed the belief");
    assert_eq!(share(&between(3.0, 9.0), |row| row.status == Status::Still), 0.0);
}

#[test]
fn ground_unlike_any_trained_on_is_unfamiliar() {
    let cobbles = Surface { name: "cobbles", roughness: 4.0, corner: 12.0, stones: 1.0, evenness: 0.9 };
    assert!(
        share(&classify(&drive(&[cobbles.driven(10.0)], 102)).done(), |row| row.status == Status::Unfamiliar) > 0.95
    );
}

#[test]
fn silence_and_spikes_give_finite_answers_and_the_filter_recovers() {
    let spoil = |index, sample: &mut Sample| match index {
        400..600 => sample.values = [0.0; 6],
        1400 => sample.values = [3e38, -3e38, 3e38, 3e38, 0.0, -3e38],
        _ => {}
    };
    let rows = classify(&changed(tour(100.0), spoil)).done();
    assert!(rows.iter().flat_map(|row| &row.probabilities).all(|p| (0.0..=1.0).contains(p)));
    assert_eq!(share(&rows, |row| !(16.5..20.0).contains(&row.end) || row.label == "asphalt"), 1.0);
    assert_eq!(share(&rows, |row| row.end < 22.0 || row.label == "grass"), 1.0);
}
