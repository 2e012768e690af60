//! Training, classifying, evaluating and comparing.

use groundsense::report;
use groundsense::vehicle::Preset;

use super::*;

fn quick() -> TrainOptions {
    TrainOptions { classifier: Some(Kind::Lda), ..TrainOptions::default() }
}

/// The share of the clips whose class is their folder's.
fn accuracy(rows: &[Row]) -> f64 {
    rows.iter().filter(|row| row["file"].contains(&format!("/{}/", row["label"]))).count() as f64 / rows.len() as f64
}

#[test]
fn only_trucks_still_read_as_trucks_and_each_answer_stands_alone() {
    let site = Site::new();
    site.write_clips("new", &[(TRUCK, 12)], 1000, |_, sound| wav(&sound));
    let rows = site.name_clips(&MODEL, "new").done();
    assert!(accuracy(&rows) > 0.9, "{rows:?}");
    assert_eq!(site.name_clips(&MODEL, "new/truck/1003.wav").done()[0], rows[3]);
    assert!(
        rows.iter()
            .zip(numbers(&rows, "p_car"))
            .all(|(row, car)| (car + row["p_truck"].parse::<f64>().unwrap() - 1.0).abs() < 1e-4)
    );
}

#[test]
fn loudness_length_rate_and_microphone_are_not_learned() {
    let spoil = |sound: Vec<f32>| {
        let slow: Vec<f32> =
            sound[samples(1.1)..samples(2.9)].chunks(2).map(|pair| 0.1 * (pair[0] + pair[1])).collect();
        let duller: Vec<f32> = slow.windows(2).map(|pair| pair[0] + 0.3 * pair[1]).collect();
        roadside::to_wav(&duller, RATE / 2, 1)
    };
    let (site, kinds) = (Site::new(), [(CAR, 16), (TRUCK, 16)]);
    site.write_clips("train", &kinds, 0, |kind, sound| if kind == CAR { spoil(sound) } else { wav(&sound) });
    site.write_clips("swapped", &kinds, 1000, |kind, sound| if kind == CAR { wav(&sound) } else { spoil(sound) });
    let model = site.train_on("train", &TrainOptions::default()).noting("its rate is 8000 Hz");
    assert!(accuracy(&site.name_clips(&model, "swapped").done()) > 0.85);
    site.name_clips(&MODEL, "train/car/1.wav").fails_with("need 16000 Hz; train with --model-rate 8000");
}

#[test]
fn every_classifier_learns_with_either_recipe() {
    let site = Site::new();
    site.write_clips("clips", &[(CAR, 12), (TRUCK, 12)], 0, |_, sound| wav(&sound));
    for (kind, preset) in Kind::ALL.into_iter().flat_map(|kind| [(kind, Preset::Default), (kind, Preset::Paper)]) {
        let model = site.train_on("clips", &TrainOptions { classifier: Some(kind), preset, ..quick() }).done();
        assert!(
            model.summary().macro_f1 > 0.7 && accuracy(&site.name_clips(&model, "clips").done()) > 0.8,
            "{kind:?} {preset:?}"
        );
    }
}

#[test]
fn the_papers_comparison_has_its_classifiers_settings_and_tables() {
    let site = Site::new();
    site.write_clips("clips", &[(CAR, 20), (TRUCK, 10)], 0, |_, sound| wav(&sound));
    let options = TrainOptions { preset: Preset::Paper, ..quick() };
    let comparison = site.listen("clips", |data, notices| vehicle::compare(data, &[], &options, notices)).done();
    let settings = |name| &*comparison.contenders.iter().find(|own| own.classifier == name).unwrap().parameters;
    assert_eq!((comparison.contenders.len(), comparison.features, settings("knn")), (6, 6, "k=6"));
    assert!(
        ["hidden=4 gaussian", "hidden=5 gaussian"].contains(&settings("mlp")) && settings("svm").starts_with("C=1.00")
    );
    assert!(comparison.contenders.iter().all(|own| own.confusion.total() == 30));
    let page = report::vehicle::comparison_page(&comparison);
    assert!(
        ["Table I:", "Table II:", "Table III:", "Table IV:", "spbw", "flux", "<svg"]
            .iter()
            .all(|part| page.contains(part))
    );
}

#[test]
fn a_label_file_or_a_manifest_marks_the_vehicles_of_a_long_recording() {
    let (site, passes) =
        (Site::new(), (0..16).map(|at| [CAR, TRUCK][at % 2].at(5.0 + 8.0 * at as f64)).collect::<Vec<_>>());
    site.write("road.wav", wav(&roadside::scene(&passes, 130.0, 1)));
    let lines = |line: fn(&Pass) -> String| passes.iter().map(line).collect::<String>();
    site.write("road.txt", lines(|pass| format!("{0}\t{0}\t{1}\n", pass.time, pass.vehicle.name)) + "1\t2\t? audit\n");
    let model = site.train_on("road.wav", &quick()).noting("clips without a label were left out: 1");
    assert_eq!(
        (model.summary().clips, &model.summary().lone_classes[..]),
        (16, &["car", "truck"].map(String::from)[..])
    );

    site.write(
        "parts.csv",
        "file,start,end\n".to_owned() + &lines(|pass| format!("road.wav,{},{}\n", pass.time - 3.0, pass.time + 2.0)),
    );
    let rows = site.name_clips(&model, "parts.csv").done();
    assert_eq!(column(&rows, "label"), ["car", "truck"].repeat(8));
    assert_eq!((&*rows[1]["start"], &*rows[1]["end"]), ("10.0", "15.0"));
    site.write("past.csv", "file,label,start,end\nroad.wav,car,3,7\nroad.wav,truck,300,305\n");
    site.train_on("past.csv", &quick()).fails_with("past.csv, line 3: the row selects nothing");
}

#[test]
fn evaluation_holds_whole_groups_out() {
    // The labels follow the groups, and each group's clips are all but the same sound.
    let (site, mut manifest) = (Site::new(), "file,label,group\n".to_owned());
    for group in 0..20 {
        for copy in 0..3 {
            site.write(&format!("{group}-{copy}.wav"), wav(&roadside::scene(&cars(&[2.0]), 4.0, group)[copy * 100..]));
            manifest += &format!("{group}-{copy}.wav,<b>{}</b>,g{group}\n", group % 2);
        }
    }
    site.write("all.csv", manifest);
    let evaluation = site.listen("all.csv", |data, notices| vehicle::evaluate(data, &quick(), notices)).done();
    assert!(
        evaluation.scores.accuracy < 0.75 && evaluation.scores.confusion.total() == 60,
        "{}",
        evaluation.scores.accuracy
    );
    assert!(!report::vehicle::evaluation_page(&evaluation).contains("<b>"));
    let model = site.train_on("all.csv", &quick()).done();
    site.listen("all.csv", |data, notices| vehicle::evaluate_model(&Classifier::new(&model), data, None, notices))
        .fails_with("was trained on this");
}

#[test]
fn what_cannot_be_used_is_named() {
    let site = Site::new();
    site.write_clips("clips", &[(CAR, 3), (TRUCK, 3)], 0, |_, sound| wav(&sound));
    site.write("clips/car/broken.wav", "RIFF");
    site.write("clips/car/blip.wav", wav(&[0.1; 900]));
    site.write("clips/car/silence.wav", wav(&vec![0.0; samples(3.0)]));
    let outcome = site.name_clips(&MODEL, "clips");
    assert!(outcome.notices.contains("damaged: clips/car/broken.wav"), "{}", outcome.notices);
    let rows = outcome.noting("blip.wav: too short");
    assert_eq!((rows.len(), &*rows[3]["status"]), (7, "unfamiliar"));
    site.train_on("clips/car", &quick()).fails_with("no clip has a label");
    site.write("clips/bus/1.wav", wav(&roadside::scene(&cars(&[2.0]), 4.0, 77)));
    site.train_on("clips", &quick()).fails_with("class \"bus\" has fewer than two usable clips");
    assert!(groundsense::terrain::Model::from_bytes(MODEL.bytes()).err().unwrap().cause.contains("another job"));
}

#[test]
fn a_background_is_taken_out_of_a_noisy_site() {
    let (site, hum) =
        (Site::new(), |at: usize| (1..9).map(|k| (at as f32 * 0.0196 * k as f32).sin() * 0.012).sum::<f32>());
    let humming =
        |sound: Vec<f32>| wav(&sound.iter().enumerate().map(|(at, sample)| sample + hum(at)).collect::<Vec<_>>());
    site.write_clips("new", &[(CAR, 10)], 1000, |_, sound| humming(sound));
    let quiet = site.write("quiet.wav", humming(roadside::scene(&cars(&[5.0]), 30.0, 5)));
    let rows = site.listen("new", |data, notices| {
        let classifier = Classifier::new(&MODEL).with_background(&quiet, notices)?;
        with_rows(|rows| vehicle::classify(&classifier, data, None, rows, notices))
    });
    let [without, with] =
        [site.name_clips(&MODEL, "new").done(), rows.done().0].map(|rows| numbers(&rows, "p_car").iter().sum::<f64>());
    assert!(with > without + 0.3, "{without} without, {with} with");
}
