//! Input that is wrong gets a message with its file, line and cause, or a sound result.

use groundsense::terrain::{Model, TrainOptions};

use crate::support::*;

#[test]
fn a_recording_without_usable_rows_says_why() {
    let cases = [
        ("", "drive.csv: the file is empty"),
        ("time,ax,ay,az,wx,wy,wz\n", "drive.csv, line 1: there are no rows after the header"),
        (
            "time,ax,ay,az,wx,wy,wz\n0,1,2,x,4,5,6\n",
            "drive.csv, line 2: az is \"x\", not a finite number, and no other row",
        ),
        ("time,ax,ay,az,wx\n0,1,2,3,4\n", "drive.csv, line 1: no column for wy, wz"),
        ("ax,ay,az,wx,wy,wz\n1,2,3,4,5,6\n", "drive.csv, line 1: found no header with a time column"),
    ];
    cases.into_iter().for_each(|(text, error)| classify_text(&MODEL, text).fails_with(error));
    classify(&changed(tour(100.0), |_, sample| sample.time = 7.0))
        .fails_with("drive.csv: the time does not advance from 7");
}

#[test]
fn a_short_recording_is_a_note_and_not_an_error() {
    for samples in [1, 2, 127] {
        assert_eq!(classify(&tour(100.0)[..samples]).noting("note: drive.csv: too short for one window"), []);
    }
    assert_eq!(classify(&tour(100.0)[..128]).done().len(), 1);
}

#[test]
fn nan_rows_are_named_and_bridged() {
    let samples = changed(tour(100.0), |index, sample| {
        sample.values[1] = if index % 100 == 50 { f64::NAN } else { sample.values[1] }
    });
    let outcome = classify(&samples);
    assert!(
        outcome
            .notices
            .starts_with("damaged: drive.csv, line 52: ay is \"NaN\", not a finite number; the row was left out")
    );
    assert_follows_tour(&outcome.noting("10 more damaged rows"));
}

#[test]
fn one_bad_file_does_not_lose_a_batch() {
    let site = Site::with_plain_logs();
    let (sound_rows, sound_model) = (site.classify(&MODEL, "logs").done(), site.train("logs", &quick()).done());
    site.write("logs/grass/empty.csv", "");
    assert_eq!(site.classify(&MODEL, "logs").noting("damaged: logs/grass/empty.csv: the file is empty"), sound_rows);
    assert!(site.train("logs", &quick()).noting("damaged: logs/grass/empty.csv").bytes() == sound_model.bytes());
    site.write("logs/ice/empty.csv", "");
    site.train("logs", &quick()).fails_with("class \"ice\" has too little usable data");
}

#[test]
fn training_data_that_cannot_teach_says_why() {
    let site = Site::with_plain_logs();
    site.write("short.csv", csv(&drive(&[GRAVEL.driven(2.0)], 1)));
    site.write("accel.csv", "time,ax,ay,az\n0,0,0,9.8\n");
    let cases = [
        ("logs/grass/imu_4.csv,grass", "list.csv, line 2: every label is \"grass\""),
        ("logs/asphalt/imu_0.csv", "list.csv, line 3: the recording has no label"),
        (
            "logs/asphalt/imu_0.csv,asphalt,20,30",
            "list.csv, line 3: the row selects nothing: logs/asphalt/imu_0.csv runs from 0.000 to 14.990 s",
        ),
        ("logs/asphalt/imu_0.csv,asphalt,9,3", "list.csv, line 3: the row selects nothing"),
        ("logs/grass/imu_1.csv,asphalt,3,9", "list.csv, line 3: overlaps line 2"),
        ("short.csv,gravel", "short.csv: class \"gravel\" has too little usable data; it needs at least 3.8 s"),
        ("accel.csv,gravel", "accel.csv: no column for wx"),
    ];
    for (row, error) in cases {
        site.write("list.csv", format!("file,label,start,end\nlogs/grass/imu_1.csv,grass\n{row}\n"));
        site.train("list.csv", &quick()).fails_with(error);
    }
    site.train("logs", &TrainOptions { window: 0.02, ..quick() }).fails_with("holds under 8 samples");
    site.train("logs", &TrainOptions { window: 20.0, ..quick() }).fails_with("too short for one window");
    site.train("logs", &TrainOptions { hop: Some(f64::NAN), ..quick() }).fails_with("the hop must be above 0");
}

#[test]
fn a_class_with_one_short_recording_still_trains() {
    let site = Site::new();
    site.write("logs/asphalt/a.csv", csv(&drive(&[ASPHALT.driven(4.0)], 1)));
    site.write("logs/gravel/a.csv", csv(&drive(&[GRAVEL.driven(4.0)], 2)));
    let model = site.train("logs", &TrainOptions::default()).noting("held out in blocks");
    assert_eq!(model.summary().lone_classes, ["asphalt", "gravel"]);
    let rows = classify_text(&model, &csv(&tour(100.0)[..2000])).done();
    assert!(share(&rows, |row| row.label == if row.end < 10.6 { "gravel" } else { "asphalt" }) > 0.85);
}

#[test]
fn a_cut_or_damaged_model_is_refused() {
    let (site, bytes) = (Site::new(), MODEL.bytes());
    let complaint = |bytes: &[u8]| Model::load(site.write("model", bytes)).err().expect("the model loaded").to_string();
    for len in (1..80).chain((80..bytes.len()).step_by(bytes.len() / 50)).chain([bytes.len() - 1]) {
        assert!(
            complaint(&bytes[..len]).contains(&format!("model: the model file is cut short: it ends at byte {len}"))
        );
    }
    for at in (20..bytes.len()).step_by(bytes.len() / 50) {
        assert!(complaint(&[&bytes[..at], &[bytes[at] ^ 4], &bytes[at + 1..]].concat()).contains("checksum"));
    }
    assert!(complaint(&[&bytes[..8], &[9], &bytes[9..]].concat()).contains("format version 9"));
    assert!(
        complaint(b"").ends_with("not a groundsense model file")
            && complaint(b"time,ax\n").ends_with("not a groundsense model file")
    );
}

#[test]
fn nothing_is_left_out_of_a_folder_in_silence() {
    let site = Site::with_plain_logs();
    site.write("logs/ice/run.txt", "uhr,ax\n0,1\n");
    site.train("logs", &quick())
        .noting("logs/ice: holds no recordings, so it is no class (logs/ice/run.txt, line 1: found no header");
    site.write("logs/grass/slow.csv", csv(&groundsense::simulate::drive(&[GRASS.driven(6.0)], 10.0, 1)));
    site.train("logs", &quick()).fails_with("slow.csv: the samples come at 10.0 Hz, too slowly");
    site.write("logs/grass/slow.csv", groundsense::simulate::to_csv(&tour(100.0), true));
    site.train("logs", &quick())
        .noting("damaged: logs/grass/slow.csv: its folder says \"grass\", and its label column gravel, asphalt, grass");
}

#[test]
fn stretches_shorter_than_a_window_are_counted() {
    let site = Site::new();
    site.write("tour.csv", csv(&tour(100.0)));
    let rows = ["gravel,0,10", "asphalt,11,20", "grass,21,22", "grass,23,24", "grass,25,30"]
        .map(|row| format!("tour.csv,{row}\n"));
    site.write("list.csv", "file,label,start,end\n".to_owned() + &rows.concat());
    site.train("list.csv", &quick())
        .noting("list.csv, line 4: labelled stretches of tour.csv that are shorter than a window were left out: 2");
    site.classify(&MODEL, "list.csv")
        .noting("list.csv, line 4: stretches of tour.csv that are too short for one window of 1.28 s: 2");
}
