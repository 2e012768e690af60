//! Sensors in other units, or with another gain.

use groundsense::simulate::Sample;
use groundsense::terrain::{self, Preset, Status, TrainOptions};

use crate::support::*;

fn in_units(samples: Vec<Sample>, accel: f64, gyro: f64) -> Vec<Sample> {
    changed(samples, |_, sample| {
        sample.values.iter_mut().enumerate().for_each(|(at, value)| *value *= if at < 3 { accel } else { gyro })
    })
}

#[test]
fn g_and_degrees_are_found_and_converted() {
    let (g, degrees, clean) = (1.0 / 9.80665, 1_f64.to_degrees(), classify(&tour(100.0)).done());
    let cases = [
        (g, 1.0, "reads in g;"),
        (1000.0 * g, 1.0, "reads in mg;"),
        (1.0, degrees, "in degrees"),
        (g, degrees, "in degrees"),
    ];
    for (accel, gyro, note) in cases {
        let rows = classify(&in_units(tour(100.0), accel, gyro)).noting(note);
        assert!(rows.iter().zip(&clean).all(|(row, clean)| row.label == clean.label), "{note}");
    }
    // A header that promises m/s² is not believed against gravity.
    let mislabelled = csv(&in_units(tour(100.0), g, 1.0)).replacen("ax,ay,az", "ax (m/s^2),ay (m/s^2),az (m/s^2)", 1);
    assert_follows_tour(&classify_text(&MODEL, &mislabelled).noting("reads in g;"));
}

#[test]
fn a_unit_that_fits_nothing_is_never_ok() {
    for (accel, gyro, note) in
        [(1670.0, 1.0, "damaged: drive.csv: the accelerometer's median is"), (1.0, 7500.0, "check their units")]
    {
        assert_eq!(
            share(&classify(&in_units(tour(100.0), accel, gyro)).noting(note), |row| row.status == Status::Unfamiliar),
            1.0
        );
    }
}

#[test]
fn training_logs_in_mixed_units_give_one_model() {
    let units = |run| [(1.0, 1.0), (1.0 / 9.80665, 1.0), (1.0, 1.0), (1.0, 1_f64.to_degrees())][run as usize % 4];
    let site = Site::with_logs(|samples, run| csv(&in_units(samples, units(run).0, units(run).1)));
    let model =
        site.train("logs", &quick()).noting("imu_3.csv: against the accelerometer, the gyroscope reads in degrees");
    assert_follows_tour(&classify_text(&model, &csv(&tour(100.0))).done());

    let in_degrees =
        Site::with_logs(|samples, _| csv(&in_units(samples, 1.0, 1_f64.to_degrees()))).train("logs", &quick()).done();
    assert_follows_tour(&classify_text(&in_degrees, &csv(&tour(100.0))).noting("reads in radians"));
}

#[test]
fn a_model_of_one_level_axis_finds_its_unit_from_the_others() {
    let options = TrainOptions { preset: Preset::Paper, ..quick() };
    let model = Site::with_plain_logs().train("logs", &options).done();
    let labels =
        |accel| classify_text(&model, &csv(&in_units(tour(100.0), accel, 1.0))).done().into_iter().map(|row| row.label);
    assert_eq!((model.channels(), model.chain().hop, model.chain().main.recipe.dims()), (vec!["ay"], 100, 64));
    assert!(labels(1.0).eq(labels(1.0 / 9.80665)));
}

#[test]
fn without_gravity_a_wrong_unit_is_still_not_ok() {
    let save = |samples: Vec<Sample>, gain: f64| {
        samples
            .iter()
            .fold("time,ay\n".to_owned(), |text, own| text + &format!("{},{}\n", own.time, gain * own.values[1]))
    };
    let of_one_axis = Site::with_logs(|samples, _| save(samples, 1.0)).train("logs", &quick()).done();
    let of_full_logs =
        Site::with_plain_logs().train("logs", &TrainOptions { channels: vec!["ay".into()], ..quick() }).done();
    for model in [of_one_axis, of_full_logs] {
        let trusted =
            |gain| share(&classify_text(&model, &save(tour(100.0), gain)).done(), |row| row.status == Status::Ok);
        assert!(trusted(1.0) > 0.8 && trusted(9.81) < 0.02 && trusted(1.0 / 9.81) < 0.02);
        classify_text(&model, &save(tour(100.0), 9.81)).noting("the accelerometer's unit cannot be checked");
    }
}

#[test]
fn a_wild_first_sample_is_not_taken_for_a_unit() {
    for wild in [[-9999.0; 6], [0.0, 0.0, 150.0, 0.0, 0.0, 0.0], [0.0, 0.0, 9.8, 35.0, 0.0, 0.0]] {
        let outcome = classify(&changed(tour(100.0), |index, sample| {
            sample.values = if index == 3 { wild } else { sample.values }
        }));
        assert_eq!(outcome.notices, "");
        assert_follows_tour(&outcome.done());
    }
}

#[test]
fn another_gain_changes_no_class_and_is_never_ok() {
    let clean = classify(&tour(100.0)).done();
    for gain in [0.6, 0.85, 1.15, 1.5, 1.25 / 9.80665] {
        let rows = classify(&in_units(tour(100.0), gain, 1.0)).noting("and 9.8 in the training data");
        assert_eq!((rows.len(), share(&rows, |row| row.status == Status::Unfamiliar)), (clean.len(), 1.0), "{gain}");
        let changed = rows.iter().zip(&clean).filter(|(own, clean)| own.raw_label != clean.raw_label).count();
        assert!(changed * 50 <= clean.len(), "{gain}: {changed} of {}", clean.len());
    }
    // So little may be a cheap sensor's offset, which does no harm.
    let offset = |offset: f64| classify(&changed(tour(100.0), |_, sample| sample.values[2] += offset));
    assert_follows_tour(&offset(0.8).noting("gravity measures 10.6"));
    assert_eq!(offset(0.2).notices, "");
}

#[test]
fn a_gain_is_judged_by_the_sensor_that_was_trained_on() {
    let site = Site::with_logs(|samples, _| csv(&in_units(samples, 1.3, 1.0)));
    let outcome = site.train("logs", &quick());
    assert_eq!(outcome.notices, "");
    let model = outcome.done();
    assert_follows_tour(&classify_text(&model, &csv(&in_units(tour(100.0), 1.3, 1.0))).done());
    classify_text(&model, &csv(&tour(100.0))).noting("gravity measures 9.8 m/s², and 12.8 in the training data");

    site.write("logs/grass/other.csv", csv(&drive(&[GRASS.driven(15.0)], 20)));
    site.train("logs", &quick()).noting("other.csv: gravity measures 9.8 m/s², and 12.8 in most recordings");
    site.run("logs/", |data, notices| terrain::evaluate_model(&model, data, notices))
        .noting("other.csv: gravity measures 9.8 m/s², and 12.8 in the training data");
}

#[test]
fn a_unit_or_gain_that_changes_midway_is_followed() {
    let from_10_s = |accel, gyro| [&tour(100.0)[..1000], &in_units(tour(100.0), accel, gyro)[1000..]].concat();
    let is_grass = |row: &Row| row.end < 23.0 || (row.label == "grass" && row.status == Status::Ok);
    assert!(share(&classify(&from_10_s(1.0 / 9.80665, 1.0)).noting("reads in g;"), is_grass) > 0.95);
    assert!(share(&classify(&from_10_s(1.0, 1_f64.to_degrees())).noting("in degrees"), is_grass) > 0.95);
    let rows = classify(&from_10_s(0.7, 1.0)).noting("gravity measures");
    assert_eq!(share(&rows, |row| row.end < 12.6 || row.status == Status::Unfamiliar), 1.0);

    let site = Site::with_plain_logs();
    site.write("logs/grass/both.csv", csv(&from_10_s(1.0 / 9.80665, 1.0)));
    site.train("logs", &quick()).fails_with("both.csv: its accelerometer reads partly in g and partly in m/s²");
}
