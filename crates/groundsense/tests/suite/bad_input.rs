//! Input that is wrong gets a message with its file, line and cause, or a sound result.

use groundsense::terrain::{self, Model, SegmentOptions, TrainOptions};
use groundsense::{report, simulate};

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
    site.write("logs/grass/slow.csv", csv(&simulate::drive(&[GRASS.driven(6.0)], 10.0, 1)));
    site.train("logs", &quick()).fails_with("slow.csv: the samples come at 10.0 Hz, too slowly");
    site.write("logs/grass/slow.csv", simulate::to_csv(&tour(100.0), true));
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

#[test]
fn a_folder_gives_the_same_rows_and_notices_on_any_number_of_threads() {
    let site = Site::with_plain_logs();
    site.write("logs/asphalt/torn.csv", csv(&tour(100.0)).replacen("\n5.0000,", "\n5.0000,x", 1));
    site.write("logs/grass/empty.csv", "");
    site.write("logs/grass/short.csv", csv(&tour(100.0)[..50]));
    // More files than are read ahead at once.
    (0..130).for_each(|run| drop(site.write(&format!("logs/grass/{run}.csv"), csv(&drive(&[GRASS.driven(1.4)], run)))));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| site.classify(&MODEL, "logs"))
    });
    assert_eq!((one.notices.lines().count(), &one.notices), (4, &three.notices));
    let rows = one.done();
    assert!(rows.len() == 9 * 138 + 288 + 130 * 2 && rows == three.done());
}

#[test]
fn a_result_that_lacks_a_recording_says_so_itself() {
    let site = Site::with_plain_logs();
    site.write("logs/grass/empty.csv", "");
    let evaluation = site.run("logs", |data, notices| terrain::evaluate(data, &quick(), notices)).done();
    assert!(report::evaluation_page(&evaluation).contains("; 1 of 10 recordings could not be read"));
    let found = site.run("logs", |data, notices| terrain::segment(data, &SegmentOptions::default(), notices)).done();
    assert!(report::segmentation_page(&found).contains("Recordings that could not be read: 1."));
}

#[test]
fn no_output_replaces_labels() {
    let site = Site::new();
    site.write("monday.csv", csv(&tour(100.0)));
    let check =
        |name: &str, text: &str| site.run("monday.csv", |data, _| data.check_output(&site.write(name, text), &[]));
    check("monday.txt", "0\t10\tgravel\n").fails_with("will not be overwritten");
    check("monday.labels.csv", "start,end,label\n0,10,gravel\n").fails_with("will not be overwritten");
    check("list.csv", "file,label,start\nmonday.csv,gravel,noon\n").fails_with("will not be overwritten");
    check("monday.txt", "file,start,end,label,confidence,raw_label\nmonday.csv,0,1.28,gravel,1,gravel\n").done();
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let site = Site::new();
    let rows = |each: usize| (0..3000).map(move |row| format!("{},{},{}\n", row as f64 / 100.0, row % 7, row / each));
    site.write("labels.csv", "time,az,label\n".to_owned() + &rows(1).collect::<String>());
    site.train("labels.csv", &quick()).fails_with("line 258: the label column holds over 256 different labels");
    site.write("labels.csv", "time,az,label\n".to_owned() + &rows(30).collect::<String>());
    site.train("labels.csv", &quick()).fails_with("one class too many: a model has at most 64");
    site.write("wide.csv", (0..13).fold("time".to_owned(), |names, at| format!("{names},c{at}")) + "\n");
    site.train("wide.csv", &quick()).fails_with("found 13 vibration channels");
    // These come before any file is opened.
    site.train("none.csv", &TrainOptions { window: 601.0, ..quick() }).fails_with("at most 600");
    site.train("none.csv", &TrainOptions { model_rate: Some(4000.0), ..quick() }).fails_with("at most 4096 samples");
}
