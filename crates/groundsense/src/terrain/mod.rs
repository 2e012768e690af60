//! What am I driving on? Terrain from vibration.
//!
//! [`train`] makes a [`Model`] from labelled recordings. [`classify`] runs it over files or standard
//! input, and a [`Tracker`] over samples that a program already has. [`evaluate`] says how well it does
//! on groups that it has not seen, and [`compare`] sets all ten classifiers side by side.
//! [`segment`] sorts unlabelled recordings into stretches for a person to name, and
//! [`classify_along_track`] draws the classes where the robot drove. On a robot, a [`LiveTracker`] takes ROS 2
//! messages, and a [`Governor`] turns answers into a speed limit.

mod classify;
mod dataset;
mod evaluation;
mod live;
mod model;
mod options;
mod segment;
mod track;
mod training;

pub use classify::answers::{AnswerRows, Answers, CsvAnswers, JsonAnswers};
pub use classify::classify;
pub(crate) use dataset::channels::{Channels, usual_channels};
pub use evaluation::compare::{Comparison, Contender, DwellScores, compare};
pub use evaluation::spectra::Spectra;
pub use evaluation::{Delay, Evaluation, RecordingScore, SplicedScores, Timeline, evaluate, evaluate_model};
pub use live::{Answer, Caution, Governor, LiveTracker, Speeds, Status, Tracker};
pub use model::{Model, Summary};
pub use options::TrainOptions;
pub use segment::{Group, LeftOut, SegmentOptions, Segmentation, Stretch, Survey, check_manifest, segment};
pub use track::{Coordinates, SurfaceMap, TrackLine, classify_along_track};
pub(crate) use training::DWELLS;
pub(crate) use training::design::Design;
pub use training::suspects::Suspect;
pub use training::train;

pub use crate::scores::Scores;
pub use crate::training::{Preset, Tried};
