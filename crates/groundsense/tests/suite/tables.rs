//! One recording gives the same answers however it was saved.

use std::path::Path;

use groundsense::simulate::Sample;
use groundsense::terrain;
use groundsense::{Data, Reading};

use crate::support::*;

/// Three axes from `first` on, as Sensor Logger writes them, with each stamp moved by `late` seconds.
fn sensor(samples: &[Sample], first: usize, late: impl Fn(usize) -> f64) -> String {
    let row = |(at, sample): (usize, &Sample)| {
        let (time, [x, y, z]) = (sample.time + late(at), [0, 1, 2].map(|axis| sample.values[first + axis]));
        format!("{},{time},{z},{y},{x}\n", 1_700_000_000_000_000_000 + (time * 1e9) as i64)
    };
    "time,seconds_elapsed,z,y,x\n".to_owned() + &samples.iter().enumerate().map(row).collect::<String>()
}

fn export(site: &Site, folder: &str, samples: &[Sample]) {
    site.write(&format!("{folder}/TotalAcceleration.csv"), sensor(samples, 0, |_| 0.0));
    site.write(&format!("{folder}/Gyroscope.csv"), sensor(samples, 3, |_| 0.0));
    site.write(
        &format!("{folder}/Location.csv"),
        "time,seconds_elapsed,speed,latitude,longitude\n1700000001000000000,1,2,60,24\n",
    );
    site.write(&format!("{folder}/Annotation.csv"), "");
}

#[test]
fn csv_gzip_xlsx_and_parquet_give_the_same_classes() {
    let tables = Path::new(env!("CARGO_MANIFEST_DIR")).join("../formats/tests/tables");
    let classify = |name| Site::new().classify(&MODEL, tables.join(name).to_str().unwrap()).done();
    let expected = classify("drive.csv");
    assert!(expected.len() > 25 && expected.iter().any(|row| row.probabilities != expected[0].probabilities));
    for name in ["drive.csv.gz", "drive.xlsx", "drive.parquet"] {
        assert_eq!(classify(name), expected, "{name}");
    }
}

#[test]
fn a_gyroscope_with_stamps_of_its_own_serves_as_in_one_file() {
    let (site, samples) = (Site::new(), tour(100.0));
    export(&site, "walk", &samples);
    let expected = site.classify(&MODEL, "walk").done();
    assert_follows_tour(&expected);
    for offset in [-0.004, 0.0, 0.004] {
        let jitter = |at: usize| if at < 5 { 0.0 } else { 0.003 * (at as f64 * 2.4).sin() };
        site.write("walk/Gyroscope.csv", sensor(&samples, 3, |at| offset + jitter(at)));
        let outcome = site.classify(&MODEL, "walk");
        assert!(outcome.notices.is_empty() && outcome.done() == expected, "{offset}");
    }
}

#[test]
fn an_export_is_one_recording_in_class_folders_and_manifests() {
    let (site, mut list) = (Site::new(), "file,label\n".to_owned());
    for (run, surface) in (0..6).zip([ASPHALT, GRAVEL].into_iter().cycle()) {
        let folder = format!("logs/{}/walk {run}", surface.name);
        export(&site, &folder, &drive(&[surface.driven(10.0)], run));
        list += &format!("{folder},{}\n", surface.name);
    }
    site.write("list.csv", list);
    let classes = ["logs/asphalt", "logs/gravel"].map(|name| site.path(name));
    let by_class = site.attempt(|notices| terrain::train(&Data::open(&classes, notices)?, &quick(), notices));
    for outcome in [site.train("logs", &quick()), site.train("list.csv", &quick()), by_class] {
        assert_eq!(outcome.notices, "");
        let model = outcome.done();
        assert_eq!(
            (model.classes(), model.channels()),
            (vec!["asphalt", "gravel"], vec!["ax", "ay", "az", "wx", "wy", "wz"])
        );
    }
    let alone = site.run("logs/gravel/walk 1", |data, _| Ok(data.entries().to_vec())).done();
    assert!(matches!(&alone[..], [only] if only.spans[0].label.is_none()), "{alone:?}");
}

#[test]
fn annotations_label_an_export_that_has_no_other_labels() {
    let site = Site::new();
    export(&site, "walk", &tour(100.0));
    let notes = "time,seconds_elapsed,text\n1700000000000000000,0,gravel\n1700000010000000000,10,asphalt\n\
                 1700000020000000000,20,grass\n";
    site.write("walk/Annotation.csv", notes);
    assert_follows_tour(&site.classify(&site.train("walk", &quick()).done(), "walk").done());
    site.write("walk/Annotation.csv", "time,seconds_elapsed,text\n797028797000000,0,gravel\n");
    site.train("walk", &quick()).fails_with("Annotation.csv, line 2: the row selects nothing");
}

#[test]
fn a_rate_stands_in_for_the_time_column() {
    let untimed = |text: String| text.lines().map(|line| line.split_once(',').unwrap().1.to_owned() + "\n").collect();
    let site = Site::with_logs(|samples, _| untimed(csv(&samples)));
    site.write("logs/grass/imu_1.txt", "0\t5\tgrass\n5\t10\tgrass\n10\t15\tgrass\n");
    site.train("logs", &quick()).fails_with("--rate");
    let reading = Reading { rate: Some(100.0), ..Reading::default() };
    let outcome = site.attempt(|notices| {
        terrain::train(&Data::open_with(&[site.path("logs")], reading, notices)?, &quick(), notices)
    });
    assert_eq!(outcome.notices, "");
    assert_follows_tour(&classify_text(&outcome.done(), &csv(&tour(100.0))).done());
}
