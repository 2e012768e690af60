//! The command line of the vehicle jobs. Doc comments here are its help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use groundsense::Kind;
use groundsense::vehicle::when::{self, TimeZone, When};
use groundsense::vehicle::{ClipOptions, Clock, Preset, RawFormat, TrainOptions, TriggerFile};

use crate::options::values::{finite, positive, within};
use crate::options::{Classifier, DATA, Outputs, PresetName};

#[derive(Subcommand)]
pub enum Vehicle {
    /// Find and count pass-bys in recordings or live sound, and name their classes if given a model
    Count(Box<Count>),
    /// Train a model on labelled clips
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
        timing: Timing,
    },
    /// Name the vehicle in each clip
    Classify {
        /// A model file from `vehicle train`
        model: PathBuf,
        /// Sound files, folders or manifests; - is standard input
        #[arg(required = true)]
        data: Vec<PathBuf>,
        /// Write the rows to a file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[arg(long, value_name = "FILE", help = BACKGROUND)]
        background: Option<PathBuf>,
        #[command(flatten)]
        timing: Timing,
    },
    /// Score training, or a given model, on groups that it has not seen
    Evaluate {
        #[arg(required = true, help = DATA)]
        data: Vec<PathBuf>,
        /// Score this model, in place of cross-validating
        #[arg(long, conflicts_with_all = ["Classifier", "Recipe"])]
        model: Option<PathBuf>,
        #[arg(long, value_name = "FILE", requires = "model", help = BACKGROUND)]
        background: Option<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
        #[command(flatten)]
        classifier: Classifier,
        #[command(flatten)]
        recipe: Recipe,
        #[command(flatten)]
        timing: Timing,
    },
    /// Set the classifiers side by side: accuracy, confusion, and time against the deadline
    Compare {
        #[arg(required = true, help = DATA)]
        data: Vec<PathBuf>,
        /// Compare only these [default: all ten, or the paper's six]
        #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = Kind::ALL.map(Kind::name))]
        classifiers: Vec<String>,
        #[command(flatten)]
        outputs: Outputs,
        #[command(flatten)]
        recipe: Recipe,
        #[command(flatten)]
        timing: Timing,
    },
}

pub const BACKGROUND: &str = "Sound of the same site and gain, whose quiet is taken out of each pass-by";

fn interval(text: &str) -> Result<f64, String> {
    Some(when::duration(text)?)
        .filter(|seconds| (1.0..=86_400.0).contains(seconds))
        .ok_or("must be from 1s to 1d".into())
}

fn start(text: &str) -> Result<When, String> {
    match text.parse() {
        _ if text == "now" => Ok(When::now()),
        Ok(dated @ When::Dated(..)) => Ok(dated),
        _ => Err("must be a date and time such as 2026-05-14T08:00:00+02:00, or now".into()),
    }
}

#[derive(Args)]
pub struct Count {
    /// Sound files, folders or manifests; - is standard input, counted as it arrives
    #[arg(required_unless_present = "microphone")]
    pub audio: Vec<PathBuf>,
    /// Name each vehicle's class with this model from `vehicle train`
    #[arg(long)]
    pub model: Option<PathBuf>,
    #[arg(long, value_name = "FILE", requires = "model", help = BACKGROUND)]
    pub background: Option<PathBuf>,
    /// Write the rows to a file. FILE.sqlite keeps vehicles in a database, and goes on where it left off
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a page with plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Give counts for each such interval, such as 15m or 1h, in place of a row for each vehicle
    #[arg(long, value_name = "TIME", value_parser = interval)]
    pub interval: Option<f64>,
    /// Score the count against the vehicles or totals in this file
    #[arg(long, value_name = "FILE")]
    pub truth: Option<PathBuf>,
    /// Write each pass-by as a clip to this new folder, with a manifest and Audacity labels to correct
    #[arg(long, value_name = "DIR")]
    pub clips: Option<PathBuf>,
    /// The share of the clips that is set aside at random, to score a model on
    #[arg(long, value_name = "SHARE", default_value_t = ClipOptions::AUDIT, value_parser = within(0.0..=1.0), requires = "clips")]
    pub audit: f64,
    /// Picks the audit
    #[arg(long, value_name = "N", default_value_t = 0, requires = "clips")]
    pub seed: u64,
    /// The sound has no header, and is of this encoding, rate and number of channels, such as s16le:48000:1
    #[arg(long, value_name = "FORMAT")]
    pub raw: Option<RawFormat>,
    /// Listen to the usual microphone, or the one whose name holds NAME, until Ctrl-C
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["audio", "raw"])]
    pub microphone: Option<String>,
    #[command(flatten)]
    pub timing: Timing,
}

#[derive(Args)]
pub struct Timing {
    /// The topic of a bag that holds the sound [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub topic: Option<String>,
    /// Times from a laser, loop or radar. Its other columns of numbers can join a model's features
    #[arg(long, value_name = "FILE")]
    pub triggers: Option<PathBuf>,
    /// Seconds from a trigger until its vehicle passes the microphone
    #[arg(long, value_name = "S", default_value_t = 0.0, requires = "triggers", allow_negative_numbers = true)]
    #[arg(value_parser = finite)]
    trigger_offset: f64,
    /// The triggers' columns to use [default: all that hold measures]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "triggers")]
    columns: Vec<String>,
    /// When the first recording began, or now [default: from its header or name]
    #[arg(long, value_name = "TIME", value_parser = start)]
    start: Option<When>,
    /// The zone of the results, and of times that state no offset, such as Europe/Helsinki or +02:00
    #[arg(long, visible_alias = "timezone", value_parser = when::zone, allow_hyphen_values = true)]
    zone: Option<TimeZone>,
}

impl Timing {
    pub fn clock(&self) -> Clock {
        let start = if let Some(When::Dated(civil, offset)) = self.start { Some((civil, offset)) } else { None };
        Clock { start, zone: self.zone.clone() }
    }

    pub fn file(&self) -> Option<TriggerFile> {
        let (offset, columns, clock) = (self.trigger_offset, self.columns.clone(), self.clock());
        self.triggers.clone().map(|path| TriggerFile { path, offset, columns, clock })
    }
}

#[derive(Args)]
pub struct Recipe {
    /// Follow a published recipe, in place of the one that measures best
    #[arg(long)]
    preset: Option<PresetName>,
    /// Seconds around the loudest moment, from 0.5 to 3 [default: what the clips of every class have]
    #[arg(long, value_name = "S", value_parser = positive, conflicts_with = "preset")]
    window: Option<f64>,
    /// The slowest sample rate that the model is to meet [default: the slowest clip's]
    #[arg(long, value_name = "HZ", conflicts_with = "preset")]
    model_rate: Option<u32>,
    /// The same data and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Recipe {
    pub fn options(self, classifier: Option<&Classifier>, timing: &Timing) -> TrainOptions {
        let Self { preset, window, model_rate, seed } = self;
        let preset = preset.map_or(Preset::Default, |PresetName::Paper| Preset::Paper);
        let (classifier, budget) = classifier.map(|own| (own.kind(), own.budget())).unwrap_or_default();
        TrainOptions { classifier, preset, window, model_rate, triggers: timing.file(), budget, seed }
    }
}
