//! `terrain` on bags that Python's rosbags wrote (see `make_bags.py` among the tests of `formats`).

use std::path::Path;

use super::*;

/// The tests' bags, copied into the demo's folder as `bags`.
static BAGS: LazyLock<PathBuf> = LazyLock::new(|| {
    fn copy(from: &Path, to: &Path) {
        if from.is_dir() {
            fs::create_dir_all(to).unwrap();
            fs::read_dir(from).unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
        } else {
            fs::copy(from, to).unwrap();
        }
    }
    let (tests, bags) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../formats/tests"), DEMO.join("bags"));
    copy(&tests.join("bags"), &bags);
    copy(&tests.join("tables/drive.csv"), &bags.join("drive.csv"));
    bags
});

/// The answers from their `label` column on, and the notices.
fn classify(model: &str, recording: &str, status: i32) -> (Vec<String>, String) {
    LazyLock::force(&BAGS);
    let (rows, notices) = run(&format!("terrain classify {model} bags/{recording}"), status);
    (rows.lines().skip(1).map(|row| row.splitn(4, ',').last().unwrap().to_owned()).collect(), notices)
}

#[test]
fn csv_ros1_mcap_and_sqlite3_give_the_same_classes() {
    let (expected, _) = classify("terrain.model", "drive.csv", 0);
    assert!(expected.len() > 25);
    for name in ["drive.bag", "drive.bag/imu", "drive_mcap", "drive_sqlite", "apart.bag"] {
        assert_eq!(classify("terrain.model", name, 0), (expected.clone(), String::new()), "{name}");
    }
}

#[test]
fn a_rosbag2_folder_or_a_split_bag_is_one_recording_of_its_class() {
    LazyLock::force(&BAGS);
    let (_, notices) = run("terrain train bags/logs -o bags.model --classifier lda", 0);
    assert!(!notices.contains("left out") && !notices.contains("not used"), "{notices}");
    let (rows, _) = run("terrain classify bags.model bags/logs", 0);
    let mut found: Vec<_> =
        rows.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>()).map(|row| (row[0], row[3])).collect();
    found.dedup();
    let gravel = [("bags/logs/gravel/run_*.bag", "gravel"), ("bags/logs/gravel/tuesday", "gravel")];
    assert_eq!(found, [gravel, [("bags/logs/road/run_0.bag", "road"), ("bags/logs/road/run_1.bag", "road")]].concat());

    let scores = json("terrain evaluate bags/labelled --model bags.model --json");
    assert!(scores["filtered"]["accuracy"].as_f64().unwrap() > 0.9, "{scores}");
    let manifest =
        "file,label\nlogs/gravel/run_*.bag,gravel\nlogs/gravel/tuesday/imu,gravel\nlogs/road/run_0.bag/imu,road\n";
    fs::write(BAGS.join("list.csv"), manifest).unwrap();
    run("terrain train bags/list.csv -o listed.model --classifier lda", 0);
    run("terrain train bags/labelled -o labelled.model --classifier lda", 0);
}

#[test]
fn two_imus_need_a_topic() {
    let (_, error) = classify("terrain.model", "two_imus.bag", 1);
    assert!(error.contains("/mast/imu") && error.contains("--topic"), "{error}");
    classify("terrain.model", "two_imus.bag --topic /mast/imu", 0);
    assert!(classify("terrain.model", "drive.bag --topic /imo", 1).1.contains("has no topic /imo; it has /imu"));
}

#[test]
fn a_vendors_imu_trains_with_channels_of_other_topics() {
    fs::write(BAGS.join("robot.csv"), "file,label\nrobot.bag,sand\nrobot.mcap,snow\n").unwrap();
    let train =
        "terrain train bags/robot.csv -o robot.model --classifier lda --window 0.2 --channels ax,speed,left.velocity";
    run(train, 0);
    assert!(!classify("robot.model", "robot.mcap", 0).0.is_empty());
    assert!(classify("robot.model", "drive.bag", 1).1.contains("no column for"));
}

#[test]
fn a_power_cut_gives_what_is_whole_and_status_3() {
    let (expected, _) = classify("terrain.model", "drive.csv", 0);
    let bytes = fs::read(BAGS.join("drive.bag")).unwrap();
    fs::write(BAGS.join("cut.bag.active"), &bytes[..bytes.len() - 10]).unwrap();
    fs::create_dir_all(BAGS.join("lost")).unwrap();
    fs::copy(BAGS.join("drive_mcap/drive_mcap.mcap"), BAGS.join("lost/lost_0.mcap")).unwrap();
    for (name, loss) in [("cut.bag.active", "400 whole messages"), ("lost", "metadata.yaml is missing")] {
        let (answers, notices) = classify("terrain.model", name, 3);
        assert!(answers == expected && notices.contains(loss), "{name}: {notices}");
    }
}

#[test]
fn no_output_overwrites_a_bag() {
    for name in ["none.bag", "lz4.mcap", "humble.db3", "logged.db3-wal", "drive_mcap/metadata.yaml"] {
        let before = fs::read(BAGS.join(name)).unwrap();
        let (_, error) = classify("terrain.model", &format!("drive.csv -o bags/{name}"), 1);
        assert!(error.contains("will not be overwritten") && fs::read(BAGS.join(name)).unwrap() == before, "{error}");
    }
}
