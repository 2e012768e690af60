//! The command line of the terrain jobs. Doc comments here are its help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use groundsense::Kind;
use groundsense::terrain::{Preset, SegmentOptions, TrainOptions};

use crate::options::values::{positive, positive_up_to};
use crate::options::{Classifier, DATA, Outputs, PresetName, ReadingArguments};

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

fn seconds(text: &str) -> Result<f64, String> {
    positive_up_to(TrainOptions::MOST_SECONDS)(text)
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
