//! From unlabelled logs to a manifest, and the labels that training doubts.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use groundsense::simulate::{Leg, Sample, Surface};
use groundsense::terrain::{self, Model, SegmentOptions, Segmentation};
use groundsense::{Data, Notices, report, simulate};

use crate::support::*;

fn segment(site: &Site, name: &str, options: &SegmentOptions) -> Outcome<Segmentation> {
    site.run(name, |data, notices| terrain::segment(data, options, notices))
}

fn legs(surfaces: [Surface; 4]) -> [Leg; 4] {
    surfaces.map(|surface| surface.driven(20.0))
}

/// Three drives at their own speeds and tilts, in `logs`.
fn logs() -> (Site, Vec<Vec<Sample>>) {
    let orders = [[ASPHALT, GRAVEL, GRASS, ASPHALT], [GRASS, ASPHALT, GRAVEL, GRASS], [GRAVEL, GRASS, ASPHALT, GRAVEL]];
    let (site, drives) = (Site::new(), Vec::from_iter((0..).zip(orders).map(|(seed, own)| drive(&legs(own), seed))));
    drives.iter().enumerate().for_each(|(at, samples)| drop(site.write(&format!("logs/day{at}.csv"), csv(samples))));
    (site, drives)
}

/// The surface of each group, which must have only one.
#[track_caller]
fn names(found: &Segmentation, drives: &[Vec<Sample>]) -> HashMap<usize, &'static str> {
    let mut names = HashMap::new();
    for (survey, samples) in found.recordings.iter().zip(drives) {
        for own in &survey.stretches {
            for sample in samples.iter().filter(|sample| (own.start + 0.1..own.end - 0.1).contains(&sample.time)) {
                assert_eq!(*names.entry(own.group).or_insert(sample.label), sample.label, "{own:?} in {}", survey.file);
            }
        }
    }
    names
}

#[test]
fn renamed_groups_train_a_model() {
    let (site, drives) = logs();
    let found = segment(&site, "logs", &SegmentOptions::default()).done();
    let names = names(&found, &drives);
    let seconds: f64 = found.groups.iter().map(|group| group.seconds).sum();
    assert!(found.groups.len() <= 6 && seconds > 220.0 && names[&0] == "asphalt", "{:?}", found.groups);

    site.write("elsewhere/notes.txt", "");
    found.save_manifest(site.path("elsewhere/labels.csv")).unwrap();
    let text = fs::read_to_string(site.path("elsewhere/labels.csv")).unwrap();
    assert!(text.starts_with("file,start,end,label,group,with,checksum\n../logs/day0.csv,0.0,"), "{text}");
    let renamed = names.iter().fold(text, |text, (&group, name)| text.replace(&found.groups[group].label, name));
    site.write("elsewhere/labels.csv", renamed);
    let model = site.train("elsewhere/labels.csv", &quick()).done();
    assert_eq!(model.suspects(), []);
    assert_follows_tour(&classify_text(&model, &csv(&tour(100.0))).done());
}

#[test]
fn a_given_number_of_groups_is_kept_whatever_the_tilt_unit_labels_and_threads() {
    let (site, drives) = logs();
    let tilted = changed(drives[1].clone(), |_, Sample { values, .. }| {
        let ((sin, cos), [ax, ay, az, wx, wy, wz]) = (0.5_f64.sin_cos(), *values);
        let [ax, ay, az] = [cos * ax + sin * az, ay, cos * az - sin * ax].map(|axis| axis / 9.81);
        *values = [ax, ay, az, cos * wx + sin * wz, wy, cos * wz - sin * wx];
    });
    fs::remove_file(site.path("logs/day1.csv")).unwrap();
    site.write("logs/day1/imu.csv", simulate::to_csv(&tilted, true));
    let options = SegmentOptions { groups: Some(3), ..SegmentOptions::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| segment(&site, "logs", &options).done())
    });
    assert_eq!((one.groups.len(), &one.recordings), (3, &three.recordings));
    assert_eq!(names(&one, &drives).into_values().collect::<BTreeSet<_>>().len(), 3);
}

#[test]
fn stops_gaps_and_times_that_come_twice_are_in_no_stretch() {
    let site = Site::new();
    let mut samples = drive(&[GRAVEL.driven(20.0), GRAVEL.parked(200.0), ASPHALT.driven(60.0)], 1);
    samples.retain(|sample| !(235.0..238.0).contains(&sample.time));
    let clock = |time: f64| 1.7e9 + if time < 260.0 { time } else { time - 6.0 };
    site.write("<b>.csv", csv(&changed(samples, |_, sample| sample.time = clock(sample.time))));
    let found = segment(&site, "<b>.csv", &SegmentOptions::default()).noting("clock jumps back");
    let edges: Vec<_> = found.recordings[0].stretches.iter().map(|own| [own.start - 1.7e9, own.end - 1.7e9]).collect();
    for [start, end] in [[20.1, 220.0], [235.01, 237.99], [254.0, 260.0]] {
        assert!(edges.iter().all(|own| own[1] <= start || own[0] >= end), "{edges:?}");
    }
    assert!((found.left_out.still - 200.0).abs() < 3.0 && found.left_out.unsorted < 25.0, "{:?}", found.left_out);
    found.save_manifest(site.path("labels.csv")).unwrap();
    assert_eq!(site.train("labels.csv", &quick()).done().classes().len(), found.groups.len());
    let page = report::segmentation_page(&found);
    assert!(page.contains("&lt;b&gt;.csv") && !page.contains("<b>") && page.contains("seconds after 1700000000"));
}

#[test]
fn too_little_driving_is_an_error() {
    let site = Site::new();
    for legs in [GRAVEL.parked(30.0), GRAVEL.driven(4.0), GRAVEL.driven(1.5)] {
        site.write("log.csv", csv(&drive(&[legs], 1)));
        segment(&site, "log.csv", &SegmentOptions::default()).fails_with("log.csv: too little driving to group");
    }
}

#[test]
fn only_an_untouched_manifest_is_replaced() {
    let ((site, _), notices) = (logs(), Notices::default());
    let (found, path) = (segment(&site, "logs", &SegmentOptions::default()).done(), site.path("labels.csv"));
    found.save_manifest(&path).and_then(|()| found.save_manifest(&path)).unwrap();
    let as_input = terrain::check_manifest(&path, &Data::open(&[&path], &notices).unwrap());
    assert!(as_input.unwrap_err().cause.contains("is an input"));
    let text = fs::read_to_string(&path).unwrap();
    let without_a_row: Vec<_> =
        text.split_inclusive('\n').enumerate().filter(|own| own.0 != 2).map(|own| own.1).collect();
    for edited in [text.replacen("surface_1", "surface_2", 1), without_a_row.concat(), "notes".into()] {
        site.write("labels.csv", &edited);
        assert!(found.save_manifest(&path).unwrap_err().cause.contains("will not be overwritten"));
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
    }
}

#[test]
fn training_lists_a_wrong_row_and_a_change_that_a_row_misses() {
    let (site, _) = logs();
    let mut manifest = "file,start,end,label\n".to_owned();
    for (run, surface) in (10..19).zip([ASPHALT, GRASS, GRAVEL].into_iter().cycle()) {
        site.write(&format!("run{run}.csv"), csv(&drive(&[surface.driven(40.0)], run)));
        manifest += &format!("run{run}.csv,,,{}\n", surface.name);
    }
    site.write("clean.csv", &manifest);
    assert_eq!(site.train("clean.csv", &quick()).done().suspects(), []);
    manifest += "logs/day0.csv,0,20,asphalt\nlogs/day0.csv,20,40,grass\nlogs/day1.csv,0,40,grass\n";
    site.write("wrong.csv", &manifest);
    let model = site.train("wrong.csv", &quick()).done();
    // Wrong labels teach the classifiers too, which may cast a weaker doubt on a sound row.
    assert!(model.suspects().len() <= 3);
    let mut found = model.suspects()[..2].to_vec();
    found.sort_by_key(|own| own.line);
    let said = found.iter().map(|own| (&*own.file, own.line, &*own.label, &*own.feels_like)).collect::<Vec<_>>();
    assert_eq!(said, [("logs/day0.csv", Some(12), "grass", "gravel"), ("logs/day1.csv", Some(13), "grass", "asphalt")]);
    assert!(found.iter().all(|own| (own.start - 20.0).abs() < 1.5 && (own.end - 40.0).abs() < 0.1), "{found:?}");
    assert_eq!(report::model_tables(&model)[2].rows.len(), model.suspects().len());
    assert!(!model.bytes().windows(4).any(|bytes| bytes == b"day0"));
    assert_eq!(Model::from_bytes(model.bytes()).unwrap().suspects(), []);
}
