//! Maps, trails and sound from the bags that `robot_bags/make.py` describes.

use std::path::PathBuf;

use groundsense::cost::{self, TrainOptions};
use groundsense::map::{self, BuildOptions, Built, Clouds};
use groundsense::plan::{self, ReadOptions};
use groundsense::{Data, Footprint, Grid, Notices, Reading};
use groundsense_formats::sound::{Block, SoundReader};

use crate::support::{Outcome, Site};

fn bag(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/robot_bags", name].iter().collect()
}

fn build(name: &str, topics: &[&str], options: BuildOptions) -> Outcome<Built> {
    let reading = Reading { topics: topics.iter().map(|&topic| topic.into()).collect(), ..Reading::default() };
    Site::new().attempt(|notices| {
        map::build(&Clouds::open(&[bag(name)], notices)?, &BuildOptions { reading, ..options }, notices)
    })
}

/// The root-mean-square distance of the known cells from the ground.
fn error(map: &Grid, ground: impl Fn(f64, f64) -> f64) -> f64 {
    let off = |at: usize| {
        let [x, y] = map.place.centre(at / map.place.cols, at % map.place.cols);
        (f64::from(map.values[at]) - ground(x, y)).powi(2)
    };
    let squares: Vec<f64> = (0..map.values.len()).map(off).filter(|square| square.is_finite()).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[test]
fn sweeps_are_placed_by_tf_and_by_each_points_time() {
    let options = BuildOptions { cell: Some(0.2), keep_drift: true, ..BuildOptions::default() };
    for topics in [&["/ouster"][..], &["velodyne"], &["/hesai"], &["/ouster", "/velodyne", "/hesai"]] {
        let Built { grid, summary } = build("lidar.mcap", topics, options.clone()).done();
        assert_eq!((summary.clouds, summary.points), (4 * topics.len(), 4 * 899 * topics.len() as u64));
        // Turning a fifth of a radian in each sweep would put the plane 3 cm out.
        assert!(
            summary.known_cells > 380 && error(&grid, |x, _| 0.2 * x) < 0.007,
            "{topics:?} {}",
            error(&grid, |x, _| 0.2 * x)
        );
    }
    let unmounted = build("lidar.mcap", &["/ouster"], BuildOptions { mount: Some([0.0; 6]), ..options }).done();
    assert!(error(&unmounted.grid, |x, _| 0.2 * x) > 0.2);
}

#[test]
fn several_fitting_topics_are_listed_with_the_option_that_chooses() {
    let error = build("lidar.mcap", &[], BuildOptions::default()).result.unwrap_err();
    assert!(["/ouster", "/velodyne", "/hesai", "--topic"].iter().all(|word| error.contains(word)), "{error}");
    build("sound.mcap", &[], BuildOptions::default()).fails_with("has no PointCloud2 or GridMap; its topics are /mic/");
    build("lidar.mcap/hesai", &[], BuildOptions::default()).done();
}

#[test]
fn a_moving_ring_buffer_is_unrolled_into_one_map() {
    let Built { grid, summary } = build("grid_map.bag", &[], BuildOptions::default()).done();
    assert_eq!((summary.rows, summary.cols, summary.known_cells), (30, 140, 29 * 140));
    assert!((grid.place.west + 2.0).abs() < 1e-9 && grid.values[..140].iter().all(|height| height.is_nan()));
    assert!(error(&grid, |x, y| 0.2 * (x - 5.0).max(0.0) + y / 64.0) < 1e-6);
    let layer = |name: &str| {
        let options = ReadOptions { layer: Some(name.into()), ..ReadOptions::default() };
        Site::new().attempt(|notices| plan::read_map(&bag("grid_map.bag"), &options, notices))
    };
    assert!(layer("variance").done().values.iter().all(|&value| value == 7.0));
    layer("slope").fails_with("/map has no layer slope; choose with --layer among variance, elevation");
}

#[test]
fn one_bag_is_enough_to_learn_what_its_ground_costs() {
    let notices = Notices::default();
    let map = plan::read_map(&bag("grid_map.bag"), &ReadOptions::default(), &notices).unwrap();
    for (kind, expected) in [("velocity", [1.0, 1.97]), ("vibration", [1.1, 4.0])] {
        let options = TrainOptions::new(kind.parse().unwrap(), Footprint { length: 0.6, width: 0.4 });
        let model = cost::train(&Data::open(&[bag("grid_map.bag")], &notices).unwrap(), &options, &notices).unwrap();
        let costs = cost::predict(&model, &map, &[[2.0, 1.0, 0.0], [8.0, 1.0, 0.0]], &notices).unwrap();
        assert!(
            costs.iter().zip(expected).all(|(own, expected)| (own.unwrap().cost / expected - 1.0).abs() < 0.1),
            "{kind} {costs:?}"
        );
    }
    assert_eq!(notices.take(), []);
}

#[test]
fn sound_keeps_its_time_across_a_gap() {
    let (mut reader, mut heard, mut skipped) =
        (SoundReader::open(&bag("sound.mcap"), None).unwrap(), Vec::new(), Vec::new());
    assert_eq!(
        (reader.info().rate, reader.info().began.as_ref().unwrap().civil.to_string()),
        (8000, "2023-11-14T22:13:20".into())
    );
    loop {
        match reader.next_block().unwrap() {
            Block::Samples(samples) => heard.extend_from_slice(samples),
            Block::Skipped(frames) => skipped.push((heard.len(), frames)),
            Block::End => break,
        }
    }
    assert_eq!((heard.len(), heard[4], heard[8012], skipped), (16_000, 0.5, -0.5, vec![(8000, 40_000)]));
    assert!(reader.damage()[0].cause.contains("at 1.000 s: 5.000 s of sound were not recorded"));
}
