//! The ways of saying which recordings there are, and what they show.

use groundsense::Kind;
use groundsense::simulate::{self, Sample};
use groundsense::terrain::{Status, TrainOptions};

use crate::support::*;

fn rows_of_logs(row: impl Fn(&str, usize) -> String) -> String {
    ["asphalt", "grass", "gravel"]
        .iter()
        .enumerate()
        .flat_map(|(first, class)| [0, 3, 6].map(|later| row(class, first + later)))
        .collect()
}

#[test]
fn folders_manifests_and_label_columns_give_the_same_model() {
    let site = Site::with_logs(|samples, _| simulate::to_csv(&samples, true));
    let shouted = |class: &str, run| if run < 3 { class.to_uppercase() + "." } else { class.to_owned() };
    site.write(
        "labelled.csv",
        "file,label\n".to_owned()
            + &rows_of_logs(|class, run| format!("logs/{class}/imu_{run}.csv,{}\n", shouted(class, run))),
    );
    site.write(
        "lists/bare.csv",
        "file\n".to_owned() + &rows_of_logs(|class, run| format!("../logs/{class}/imu_{run}.csv\n")),
    );
    let [folders, labelled, bare] =
        ["logs", "labelled.csv", "lists/bare.csv"].map(|name| site.train(name, &quick()).done());
    assert_eq!(folders.classes(), ["asphalt", "grass", "gravel"]);
    assert!(folders.bytes() == labelled.bytes() && folders.bytes() == bare.bytes());
}

#[test]
fn stretches_may_be_on_the_clock_from_the_start_or_in_a_label_file() {
    let site = Site::new();
    site.write("tour.csv", csv(&changed(tour(100.0), |_, sample| sample.time += 1_700_000_000.0)));
    let manifest = |time: &dyn Fn(usize) -> String| {
        let rows = ["gravel", "asphalt", "grass"]
            .iter()
            .enumerate()
            .map(|(at, class)| format!("tour.csv,{class},{},{}\n", time(10 * at), time(10 * at + 10)));
        site.write("list.csv", "file,label,start,end\n".to_owned() + &rows.collect::<String>());
        site.train("list.csv", &quick()).noting("only one recording or group holds asphalt, grass, gravel")
    };
    let from_start = manifest(&|seconds| seconds.to_string());
    assert_follows_tour(&classify_text(&from_start, &csv(&tour(100.0))).done());
    assert!(manifest(&|seconds| (1_700_000_000 + seconds).to_string()).bytes() == from_start.bytes());
    assert!(manifest(&|seconds| format!("22:13:{}", 20 + seconds)).bytes() == from_start.bytes());
    assert!(manifest(&|seconds| format!("2023-11-14 22:13:{}", 20 + seconds)).bytes() == from_start.bytes());
    site.write("tour.txt", "0\t10\tgravel\n10\t20\tasphalt\n20\t30\tgrass\n");
    assert!(site.train("tour.csv", &quick()).done().bytes() == from_start.bytes());
}

#[test]
fn classify_answers_only_within_a_manifests_stretches() {
    let site = Site::new();
    site.write("tour.csv", csv(&tour(100.0)));
    site.write("list.csv", "file,start,end\ntour.csv,2,4\ntour.csv,25,\n");
    let all = site.classify(&MODEL, "tour.csv").done();
    assert_eq!(site.classify(&MODEL, "list.csv").done(), [&all[20..28], &all[250..]].concat());
}

/// Wheels at 7 Hz, whose current tells the classes apart.
fn wheels(current: f64, from: f64, seconds: usize) -> String {
    let row = |at: usize| format!("{},0.5,0.5,{},{current}\n", from + at as f64 / 7.0, current + 0.1 * (at % 3) as f64);
    "time,velL,velR,curL,curR\n".to_owned() + &(0..7 * seconds).map(row).collect::<String>()
}

#[test]
fn companions_are_found_by_name_or_in_a_with_column() {
    // The IMU feels the same in both classes.
    let (site, mut list) = (Site::new(), "file,label,with\n".to_owned());
    for (run, class, current) in (0..6).map(|run| if run < 3 { (run, "firm", 2.0) } else { (run, "soft", 6.0) }) {
        site.write(&format!("logs/{class}/imu_0{run}.csv"), csv(&drive(&[GRASS.driven(12.0)], run)));
        site.write(&format!("logs/{class}/pro_0{run}.csv"), wheels(current + 0.2 * run as f64, 0.0, 12));
        list += &format!("logs/{class}/imu_0{run}.csv,{class},logs/{class}/pro_0{run}.csv\n");
    }
    site.write("list.csv", list);
    let model = site.train("logs", &quick()).done();
    assert_eq!(model.channels()[6..], ["curL", "curR", "velL", "velR"]);
    assert!(site.train("list.csv", &quick()).done().bytes() == model.bytes());

    site.write("imu_new.csv", csv(&drive(&[GRASS.driven(12.0)], 9)));
    site.classify(&model, "imu_new.csv").fails_with("no column for curL, curR, velL, velR");
    site.write("pro_new.csv", wheels(6.5, 0.0, 6));
    let rows = site.classify(&model, "imu_new.csv").noting("pro_new.csv: has no values for");
    assert_eq!(share(&rows, |row| row.label == "soft" && (row.end < 7.2 || row.status == Status::Gap)), 1.0);
    site.write("pro_new.csv", wheels(6.5, 1000.0, 12));
    site.classify(&model, "imu_new.csv").fails_with("pro_new.csv: its times never meet those of imu_new.csv");
}

#[test]
fn an_accelerometer_alone_or_one_axis_of_any_name_works() {
    for (header, axes) in [("time,ax,ay,az", 0..3), ("time,az", 2..3), ("time,piezo", 2..3), ("time,wx,wy,wz", 3..6)] {
        let line = |sample: &Sample| {
            sample.values[axes.clone()]
                .iter()
                .fold(format!("\n{}", sample.time), |line, value| format!("{line},{value}"))
        };
        let save = |samples: Vec<Sample>| header.to_owned() + &samples.iter().map(line).collect::<String>();
        let model = Site::with_logs(|samples, _| save(samples)).train("logs", &quick()).done();
        assert_eq!(model.channels().len(), axes.len());
        assert_follows_tour(&classify_text(&model, &save(tour(100.0))).done());
    }
}

#[test]
fn columns_that_could_give_a_recording_away_are_left_out() {
    let site = Site::with_logs(|samples, run| {
        csv(&samples).replace('\n', &format!(",{run}\n")).replacen(&format!("wz,{run}"), "wz,latitude", 1)
    });
    assert_eq!(site.train("logs", &quick()).noting("columns not used: latitude").channels().len(), 6);
    let chosen = TrainOptions { channels: vec!["Gyro X".into(), "az".into()], ..quick() };
    assert_eq!(site.train("logs", &chosen).done().channels(), ["az", "wx"]);
}

#[test]
fn logs_at_mixed_rates_train_at_the_slowest() {
    let site = Site::with_plain_logs();
    site.write("logs/grass/fast.csv", csv(&simulate::drive(&[GRASS.driven(15.0)], 400.0, 50)));
    assert_eq!(
        site.train("logs", &quick()).noting("1 of the recordings were resampled to 100.0 Hz").chain().rate,
        100.0
    );
}

#[test]
fn every_classifier_trains_and_follows_a_drive() {
    for (kind, model) in Kind::ALL.into_iter().zip(&*OF_EACH_KIND) {
        assert_eq!(model.summary().tried[0].classifier, kind.name());
        assert_follows_tour(&classify_text(model, &csv(&tour(100.0))).done());
    }
}

#[test]
fn a_model_is_the_same_bytes_on_any_number_of_threads() {
    let site = Site::with_plain_logs();
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| site.train("logs", &TrainOptions { seed, ..TrainOptions::default() }).done())
    };
    assert!(
        on(1, 0).bytes() == MODEL.bytes() && on(5, 0).bytes() == MODEL.bytes() && on(2, 1).bytes() != MODEL.bytes()
    );
}

#[test]
fn a_position_log_beside_a_recording_is_not_learned_from() {
    let site = Site::with_plain_logs();
    for (run, class) in (0..9).zip(["asphalt", "grass", "gravel"].into_iter().cycle()) {
        site.write(
            &format!("logs/{class}/gps_{run}.csv"),
            format!("time,north,curvature\n0,{0},0\n15,{0},0\n", run % 3),
        );
    }
    assert_eq!(site.train("logs", &quick()).noting("columns not used: north, curvature").channels().len(), 6);
}

#[test]
fn an_accelerometer_and_a_gyroscope_may_each_have_a_file() {
    let (site, whole) = (Site::new(), Site::with_plain_logs().train("logs", &quick()).done());
    for (run, surface) in (0..9).zip([ASPHALT, GRASS, GRAVEL].into_iter().cycle()) {
        let text = csv(&drive(&[surface.driven(15.0)], run));
        for (sensor, first) in [("acc", 1), ("gyro", 4)] {
            let columns = |line: &str| {
                [0, first, first + 1, first + 2].map(|at| line.split(',').nth(at).unwrap()).join(",") + "\n"
            };
            site.write(
                &format!("logs/{}/{sensor}_{run}.csv", surface.name),
                text.lines().map(columns).collect::<String>(),
            );
        }
    }
    assert!(site.train("logs", &quick()).done().bytes() == whole.bytes());
    assert_eq!(share(&site.classify(&whole, "logs/grass/acc_1.csv").done(), |row| row.label == "grass"), 1.0);
}

#[test]
fn no_companion_is_guessed_where_names_do_not_tell_the_runs_apart() {
    let site = Site::new();
    let save = |name: &str, samples: &[Sample], first: usize| {
        let columns =
            |line: &str| [0, first, first + 1, first + 2].map(|at| line.split(',').nth(at).unwrap()).join(",");
        site.write(name, csv(samples).lines().map(columns).collect::<Vec<_>>().join("\n"));
    };
    let (samples, other) = (tour(100.0), drive(&[ASPHALT.driven(30.0)], 1));
    [("acc2.csv", 1), ("gyro2.csv", 4)].into_iter().for_each(|(name, first)| save(name, &samples, first));
    assert_follows_tour(&site.classify(&MODEL, "acc2.csv").done());
    [("acc1.csv", 1), ("gyro1.csv", 4)].into_iter().for_each(|(name, first)| save(name, &other, first));
    site.classify(&MODEL, "acc2.csv").fails_with("no column for wx, wy, wz");

    for (name, first) in [("Accelerometer", 1), ("Linear Acceleration", 1), ("Gyroscope", 4)] {
        save(&format!("phone/{name}.csv"), &samples, first);
    }
    assert_follows_tour(&site.classify(&MODEL, "phone/Accelerometer.csv").done());
}
