//! The command line. Doc comments here are its help text.

use std::path::{Path, PathBuf, absolute};

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use groundsense::terrain::{Preset, SegmentOptions, TrainOptions};
use groundsense::{Budget, Error, Kind};

use crate::cost::Cost;
use crate::inspect::Inspect;
use crate::map::Map;
use crate::plan::Plan;
use crate::reading_arguments::ReadingArguments;
use crate::ros::Ros;
use crate::vehicle_arguments::Vehicle;

pub const DATA: &str = "Recordings, folders with a subfolder for each class, or manifests";

/// Tells a ground robot what it is driving on and what the ground ahead will cost, and a roadside microphone what just passed.
#[derive(Parser)]
#[command(name = "groundsense", version)]
#[command(after_help = "Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some input was damaged.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Give results as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate drives, two robots and a roadside, train on them, and write reports
    Demo {
        /// A new or empty folder for its files
        #[arg(short, long, value_name = "DIR", default_value = "groundsense-demo")]
        output: PathBuf,
    },
    /// Say what files hold, and what in them would hurt
    Inspect(Box<Inspect>),
    /// What am I driving on? Terrain from vibration
    #[command(subcommand)]
    Terrain(Box<Terrain>),
    /// What just passed? Vehicles from one microphone
    #[command(subcommand)]
    Vehicle(Box<Vehicle>),
    /// What will the ground ahead cost me? Learned from the robot's own driving
    #[command(subcommand)]
    Cost(Box<Cost>),
    /// Which way? The cheapest route across a map
    Plan(Box<Plan>),
    /// Elevation maps from point clouds
    #[command(subcommand)]
    Map(Box<Map>),
    /// Write a terrain or vehicle model as C and Rust, with a self-test, for a microcontroller
    #[command(after_help = "Example: groundsense export robot.model -o firmware/groundsense")]
    Export {
        /// A model file from `terrain train` or `vehicle train`
        model: PathBuf,
        /// The folder for its files
        #[arg(short = 'o', long = "output", value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run as a ROS 2 node; each also takes --ros-args, and its options as parameters
    #[command(subcommand)]
    Ros(Box<Ros>),
}

#[derive(Subcommand)]
pub enum Terrain {
    /// Group the stretches of unlabelled recordings that feel alike, for you to name
    Segment {
        /// Recordings, folders or manifests
        #[arg(required = true)]
        data: Vec<PathBuf>,
        /// The manifest to write; one that you have edited is never replaced
        #[arg(short, long, value_name = "MANIFEST", required = true)]
        output: Option<PathBuf>,
        /// Also write a page with each recording's timeline, to name the groups by
        #[arg(long, value_name = "FILE.html")]
        report: Option<PathBuf>,
        #[command(flatten)]
        grouping: Grouping,
        #[command(flatten)]
        reading: ReadingArguments,
    },
    /// Train a model on labelled recordings
    Train {
        #[arg(required = true, help = DATA)]
        data: Vec<PathBuf>,
        /// The model file to write
        #[arg(short, long, value_name = "MODEL", required = true)]
        output: Option<PathBuf>,
        #[command(flatten)]
        classifier: Classifier,
        #[command(flatten)]
        recipe: Recipe,
        #[command(flatten)]
        reading: ReadingArguments,
    },
    /// Name the terrain in each window of recordings, or of a live stream
    Classify {
        /// A model file from `terrain train`
        model: PathBuf,
        /// Recordings, folders or manifests; - is standard input, answered as it arrives
        #[arg(required = true)]
        data: Vec<PathBuf>,
        /// Write the rows to a file; FILE.geojson draws the surfaces along the track instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Also write a page with the surfaces along the track
        #[arg(long, value_name = "FILE.html")]
        report: Option<PathBuf>,
        #[command(flatten)]
        reading: ReadingArguments,
    },
    /// Score training, or a given model, on groups that it has not seen
    Evaluate {
        #[arg(required = true, help = DATA)]
        data: Vec<PathBuf>,
        /// Score this model, in place of cross-validating
        #[arg(long, conflicts_with_all = ["Classifier", "Recipe"])]
        model: Option<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
        #[command(flatten)]
        classifier: Classifier,
        #[command(flatten)]
        recipe: Recipe,
        #[command(flatten)]
        reading: ReadingArguments,
    },
    /// Set the ten classifiers side by side: cost, accuracy, and what the filter gains
    Compare {
        #[arg(required = true, help = DATA)]
        data: Vec<PathBuf>,
        /// Compare only these
        #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = Kind::ALL.map(Kind::name))]
        classifiers: Vec<String>,
        #[command(flatten)]
        outputs: Outputs,
        #[command(flatten)]
        recipe: Recipe,
        #[command(flatten)]
        reading: ReadingArguments,
    },
}

#[derive(Args)]
pub struct Outputs {
    /// Write the figures to a file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a page with plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl Outputs {
    /// Both paths, which must differ.
    pub fn paths(&self) -> groundsense::Result<[Option<&Path>; 2]> {
        match [self.output.as_deref(), self.report.as_deref()] {
            [Some(a), Some(b)] if absolute(a).ok() == absolute(b).ok() => {
                Err(Error::in_file(a.display(), "cannot hold both the figures and the report"))
            }
            paths => Ok(paths),
        }
    }
}

#[derive(Args)]
pub struct Classifier {
    /// auto blends the classifiers that usually win, as far as each helps
    #[arg(long, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = PossibleValuesParser::new(["auto"].into_iter().chain(Kind::ALL.map(Kind::name))))]
    classifier: String,
    /// Find the most accurate model that fits this much flash with the library's code, such as 128k
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    flash: Option<usize>,
    /// The same for RAM, with the library's stack, such as 16k
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    ram: Option<usize>,
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        _ => None,
    };
    let bytes = positive(number.trim()).ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power));
    bytes.map(|bytes| bytes as usize).ok_or("give bytes, such as 65536, 64k or 1m")
}

impl Classifier {
    pub fn budget(&self) -> Budget {
        Budget { flash: self.flash, ram: self.ram }
    }

    pub fn kind(&self) -> Option<Kind> {
        Kind::named(&self.classifier)
    }
}

/// The kinds that `names` has, in the usual order.
pub fn kinds(names: &[String]) -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|kind| names.iter().any(|name| name == kind.name())).collect()
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PresetName {
    /// The recipe of the job's paper, as written
    Paper,
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value: &f64| value > 0.0 && value.is_finite()).ok_or("must be a number above 0")
}

fn seconds(text: &str) -> Result<f64, String> {
    let most = TrainOptions::MOST_SECONDS;
    Some(positive(text)?).filter(|&seconds| seconds <= most).ok_or(format!("must be at most {most}"))
}

#[derive(Args)]
pub struct Grouping {
    /// The number of groups [default: as many as feel different, up to 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    groups: Option<u8>,
    /// The vibration level, in m/s², up to which the robot stands [default: found from the data]
    #[arg(long, value_name = "LEVEL", value_parser = positive)]
    still: Option<f64>,
    /// Seconds in a window
    #[arg(long, value_name = "S", default_value_t = SegmentOptions::default().window, value_parser = seconds)]
    window: f64,
    /// The columns to read [default: the IMU's axes]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    channels: Vec<String>,
}

impl Grouping {
    pub fn options(self) -> SegmentOptions {
        let Self { groups, still, window, channels } = self;
        SegmentOptions { groups: groups.map(usize::from), still, window, channels }
    }
}

#[derive(Args)]
pub struct Recipe {
    /// Follow a published recipe, in place of the one that measures best
    #[arg(long)]
    preset: Option<PresetName>,
    /// Seconds in a window
    #[arg(long, value_name = "S", default_value_t = TrainOptions::default().window, value_parser = seconds)]
    window: f64,
    /// Seconds between answers [default: 0.1; 0.5 with --flash or --ram; 1 for the paper's recipe and for compare]
    #[arg(long, value_name = "S", value_parser = seconds)]
    hop: Option<f64>,
    /// The columns to read [default: the IMU's axes, wheels and motors, and `with` streams]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    channels: Vec<String>,
    /// The model's sample rate [default: the slowest recording's]
    #[arg(long, value_name = "HZ", value_parser = positive)]
    model_rate: Option<f64>,
    /// The same data and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Recipe {
    pub fn options(self, classifier: Option<&Classifier>) -> TrainOptions {
        let Self { preset, window, hop, channels, model_rate, seed } = self;
        let preset = preset.map_or(Preset::Default, |PresetName::Paper| Preset::Paper);
        let (classifier, budget) = classifier.map(|own| (own.kind(), own.budget())).unwrap_or_default();
        TrainOptions { classifier, preset, window, hop, channels, model_rate, budget, seed }
    }
}
