//! Bags that Python's rosbags, mcap and sqlite3 wrote (see `bags/make_bags.py`).

mod crafted;
mod damage;
mod limits;
mod recordings;

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Notice, Result};
use groundsense_formats::bag::{self, Bag, Plan};

const START: f64 = 1.7e9;
const FILES: [&str; 11] = [
    "none.bag",
    "bz2.bag",
    "lz4.bag",
    "none.mcap",
    "zstd.mcap",
    "lz4.mcap",
    "unchunked.mcap",
    "ros1.mcap",
    "big_endian.mcap",
    "humble.db3",
    "sqlite_none/sqlite_none.db3",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bags").join(name)
}

/// Each sample's `ax`, which counts them, and all that was said.
fn samples(path: &Path) -> Result<(Vec<f64>, Vec<Notice>)> {
    let bag = Bag::open(path)?;
    let (mut reader, mut found) = (bag.read(bag.topic("imu").ok().as_slice()), Vec::new());
    while let Some(message) = reader.next_message() {
        let mut cursor = message.cursor();
        found.extend(cursor.header().and_then(|_| cursor.array::<f64, 37>()).map(|fields| fields[25]));
    }
    Ok((found, [bag.notices(), &reader.take_notices()].concat()))
}

fn of_bytes(name: &str, bytes: &[u8]) -> Result<(Vec<f64>, Vec<Notice>)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(Path::new(name).file_name().unwrap());
    fs::write(&path, bytes).unwrap();
    samples(&path)
}

fn says(notices: &[Notice], what: &str) -> bool {
    notices.iter().any(|notice| matches!(notice, Notice::Damage(error) if error.cause.contains(what)))
}

fn places(bytes: &[u8], of: &[u8]) -> Vec<usize> {
    (0..bytes.len()).filter(|&at| bytes[at..].starts_with(of)).collect()
}

fn counting(count: usize) -> Vec<f64> {
    (0..count).map(|at| at as f64).collect()
}

#[test]
fn every_container_gives_the_same_messages_in_the_order_of_their_log_times() {
    for name in FILES.into_iter().chain(["sqlite_none", "sqlite_file", "sqlite_message"]) {
        assert_eq!(samples(&fixture(name)).unwrap(), (counting(80), vec![]), "{name}");
        let bag = Bag::open(&fixture(name)).unwrap();
        let mut topics: Vec<_> = bag.topics().iter().map(|topic| (&*topic.name, &*topic.kind, topic.count)).collect();
        topics.sort();
        let camera = ("/camera", "sensor_msgs/CompressedImage", 3);
        assert_eq!(topics, [camera, ("/imu", "sensor_msgs/Imu", 80), ("/terrain", "std_msgs/String", 2)], "{name}");
        let (first, last) = bag.span(bag.topic("/terrain").unwrap()).unwrap();
        assert!((first - START - 0.1).abs() < 1e-6 && (last - START - 0.3).abs() < 1e-6, "{name}");

        let (mut reader, mut times, mut frames) = (bag.read(&[0, 1, 2]), Vec::new(), Vec::new());
        while let Some(message) = reader.next_message() {
            times.push(message.time);
            if bag.topics()[message.topic].name == "/camera" {
                let mut cursor = message.cursor();
                frames.extend(cursor.header().and_then(|_| cursor.string()).and_then(|_| cursor.bytes()).unwrap());
            }
        }
        assert!(times.len() == 85 && times.is_sorted(), "{name}");
        assert!(frames.len() == 15_000 && frames.iter().all(|&pixel: &u8| pixel < 4), "{name}");
    }
}

#[test]
fn an_mcap_file_needs_no_summary() {
    let file = crafted::topic("a/B", "", &[vec![1], vec![2]]);
    let bag = crafted::open(&file).unwrap();
    assert_eq!((bag.topics()[0].count, bag.notices()), (2, &[][..]));
}

#[test]
fn a_plan_reads_any_number_by_its_path() {
    for name in ["robot.bag", "robot.mcap"] {
        let bag = Bag::open(&fixture(name)).unwrap();
        let topic = bag.topic("/lowstate").unwrap();
        let schema = bag.topics()[topic].schema().unwrap();
        let paths = ["tick", "motors[3].q", "imu_state.accelerometer[2]", "motors[1].faults[0]", "tick"];
        let (plan, mut reader, mut values) = (Plan::new(&schema, &paths).unwrap(), bag.read(&[topic]), [0.0; 5]);
        for at in 0..100 {
            plan.read(reader.next_message().unwrap().cursor(), &mut values).unwrap();
            let tick = f64::from(5000 + 20 * at);
            assert_eq!([values[0], values[2], values[3], values[4]], [tick, 9.5, 1.0, tick]);
            assert!(if at % 3 == 2 { values[1] == f64::from(at) + 0.3 } else { values[1].is_nan() });
        }
        for wrong in ["imu_state", "head[3]", "motors[0].name", "tic", "READY"] {
            assert_eq!(Plan::new(&schema, &[wrong]).unwrap_err().cause, format!("there is no number at {wrong}"));
        }
    }
}

#[test]
fn idl_defines_a_type_too() {
    let bag = Bag::open(&fixture("idl.mcap")).unwrap();
    let (schema, mut reader, mut values) = (bag.topics()[0].schema().unwrap(), bag.read(&[0]), [0.0; 3]);
    let message = reader.next_message().unwrap();
    assert_eq!(schema.numbers(message.cursor()).unwrap(), ["level", "acc[0]", "acc[1]", "acc[2]"]);
    Plan::new(&schema, &[schema.stamp().unwrap(), "level", "acc[2]"]).unwrap().read(message.cursor(), &mut values);
    assert_eq!(values, [START + 1.0, 7.0, 3.0]);
}

#[test]
fn one_fitting_topic_is_picked_and_several_are_listed() {
    let bag = Bag::open(&fixture("two_imus.bag")).unwrap();
    let pick = |kind, chosen: &[String]| bag.pick(&[kind], chosen, "an IMU");
    assert_eq!(pick("nav_msgs/Odometry", &[]), Ok(None));
    assert_eq!(pick("sensor_msgs/Imu", &["mast/imu".into(), "/odom".into()]), Ok(Some(1)));
    let cause = pick("sensor_msgs/Imu", &[]).unwrap_err().cause;
    assert!(cause.contains("/imu (sensor_msgs/Imu), /mast/imu") && cause.contains("--topic"), "{cause}");
}

#[test]
fn a_topic_is_a_path_below_its_bag() {
    for name in ["none.bag", "sqlite_none", "logs/gravel/run_*.bag"] {
        assert_eq!(bag::split(&fixture(name)), Some((fixture(name), None)));
        assert_eq!(bag::split(&fixture(name).join("imu/data")), Some((fixture(name), Some("/imu/data".into()))));
    }
    for name in ["make_bags.py", "logs", "logs/road", "absent.bag", "sqlite_none/absent.db3"] {
        assert_eq!(bag::split(&fixture(name)), None, "{name}");
    }
}

#[test]
fn numbered_files_are_one_bag_only_if_each_continues_the_last() {
    let pair = |class: &str| [0, 1].map(|number| fixture(&format!("logs/{class}/run_{number}.bag"))).to_vec();
    assert_eq!(bag::recordings(pair("road")), pair("road"));
    assert_eq!(bag::recordings(pair("gravel")), [fixture("logs/gravel/run_*.bag")]);

    let folder = tempfile::tempdir().unwrap();
    let names = ["2024-05-01-10-00-00_9.bag", "2024-05-01-10-00-04_10.bag.active"];
    pair("gravel").iter().zip(names).for_each(|(from, to)| _ = fs::copy(from, folder.path().join(to)).unwrap());
    let whole = samples(&fixture("logs/gravel/run_*.bag")).unwrap();
    assert_eq!((whole.0.len(), samples(folder.path()).unwrap()), (400, whole.clone()));
}
