//! Users' names stay text, wherever they are written. Windows allows no such file names.
#![cfg(unix)]

use groundsense::report::{self, Table};
use groundsense::roadside::{self, CAR, RATE, TRUCK};
use groundsense::rows::CsvRows;
use groundsense::terrain::{self, Answers, CsvAnswers, JsonAnswers, SegmentOptions};
use groundsense::{Data, Kind, vehicle};
use serde_json::Value;

use crate::support::*;

const CLASSES: [&str; 3] = ["</title></svg></script><evil a=\"1\">", "=1+1, '/../\\ {{ 7*7 }}", "\" onclick=\"evil"];
const FILE: &str = "=<evil src='x'>\"a\", b.csv";
const STEERING: &str = "\u{1b}[2J\u{7}<evil>\r\nline";

#[track_caller]
fn assert_is_text(page: &str, tables: &[Table]) {
    assert!(page.contains("&lt;evil") && !page.contains(|own: char| own.is_control() && own != '\n'));
    for banned in ["<evil", "onclick=\"", "<script", "http", "NaN", " src=\"", " src='"] {
        assert!(!page.contains(banned), "{banned}");
    }
    let mut cells = tables.iter().flat_map(|table| table.rows.iter().chain([&table.header])).flatten();
    assert!(cells.all(|cell| !cell.contains(char::is_control)));
}

/// A tour with positions, whose label column holds the [`CLASSES`].
fn labelled_tour(seed: u64) -> String {
    let text = csv(&drive(&[GRAVEL, ASPHALT, GRASS].map(|surface| surface.driven(10.0)), seed));
    let cells =
        (0..3000).map(|row| format!("{},0,\"{}\"", row as f64 / 100.0, CLASSES[row / 1000].replace('"', "\"\"")));
    text.lines()
        .zip(["x,y,label".into()].into_iter().chain(cells))
        .map(|(line, more)| format!("{line},{more}\n"))
        .collect()
}

#[test]
fn in_the_results_of_terrain() {
    let site = Site::new();
    site.write(&format!("logs/{FILE}"), labelled_tour(1));
    site.write(&format!("logs/{STEERING}.csv"), labelled_tour(2));
    let evaluation = site.run("logs", |data, notices| terrain::evaluate(data, &quick(), notices)).done();
    let page = report::evaluation_page(&evaluation);
    assert_is_text(&page, &report::evaluation_tables(&evaluation));
    let parts = ["Confusion", "Reliability", "Belief against truth", "Along the track", "Spectra by class"];
    assert!(parts.iter().all(|title| page.contains(title)) && page.matches("<svg").count() >= 8);

    let model = site.train("logs", &quick()).done();
    site.write("logs/list.csv", format!("file\n\"{}\"\n", FILE.replace('"', "\"\"")));
    let classify = |out: &mut dyn Answers| {
        site.run("logs/list.csv", |data, notices| terrain::classify_along_track(&model, data, out, notices)).done()
    };
    let (mut text, mut json) = (Vec::new(), Vec::new());
    classify(&mut CsvAnswers::new(&model, &mut text));
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("\n\"'=<evil src='x'>\"\"a\"\", b.csv\",0.0,") && text.contains(",\"'=1+1, '/../"), "{text}");
    let map = classify(&mut JsonAnswers::new(&model, &mut json, true));
    assert_is_text(&report::track_page(&map), &report::model_tables(&model));
    let [rows, features] = [json, map.to_geojson().into()].map(|own| serde_json::from_slice::<Value>(&own).unwrap());
    for first in [&rows[0], &features["features"][0]["properties"]] {
        assert_eq!((&first["file"], &first["label"]), (&FILE.into(), &CLASSES[0].into()));
    }
}

#[test]
fn in_a_segmentation_and_its_manifest() {
    let site = Site::new();
    let segment = |name: &str| {
        site.write(name, labelled_tour(1));
        site.run(name, |data, notices| terrain::segment(data, &SegmentOptions::default(), notices)).done()
    };
    for name in [FILE, "#1.csv", "-a;b|c.csv"] {
        segment(name).save_manifest(site.path("labels.csv")).unwrap();
        assert!(!std::fs::read_to_string(site.path("labels.csv")).unwrap().contains("\"="));
        let listed = site.run("labels.csv", |data, _| Ok(data.entries()[0].path.clone())).done();
        assert_eq!(listed, site.path(name));
    }
    // These would come back as the names of other files.
    for name in [STEERING, "<evil>\\b.csv", "<evil>.csv "] {
        let found = segment(name);
        assert_is_text(&report::segmentation_page(&found), &report::segmentation_tables(&found));
        assert!(found.save_manifest(site.path("labels.csv")).unwrap_err().cause.contains("cannot hold a name"));
    }
}

#[test]
fn in_the_pages_of_vehicles() {
    let site = Site::new();
    for (seed, (kind, class)) in (0..12).zip([(CAR, STEERING), (TRUCK, CLASSES[2])].into_iter().cycle()) {
        let sound = roadside::scene(&[kind.at(1.5)], 3.0, seed);
        site.write(&format!("clips/{class}/<evil>{seed}.wav"), roadside::to_wav(&sound, RATE, 1));
    }
    let options = vehicle::TrainOptions { classifier: Some(Kind::Lda), ..Default::default() };
    let job = |notices: &groundsense::Notices| {
        let data = Data::open_sounds(&[site.path("clips")], notices)?;
        let (evaluation, model) =
            (vehicle::evaluate(&data, &options, notices)?, vehicle::train(&data, &options, notices)?);
        assert_is_text(
            &report::vehicle::evaluation_page(&evaluation),
            &report::vehicle::evaluation_tables(&evaluation),
        );
        let classifier = Some(vehicle::Classifier::new(&model));
        let options = vehicle::CountOptions { classifier, for_report: true, ..Default::default() };
        vehicle::count(&data, &options, &mut CsvRows::new(std::io::sink()), notices)
    };
    let count = site.attempt(job).done();
    assert_is_text(&report::vehicle::count_page(&count), &report::vehicle::count_tables(&count));
}
