//! What am I driving on? Terrain from vibration.
//!
//! [`train`] makes a [`Model`] from labelled recordings. [`classify`] runs it over files or standard
//! input, and a [`Tracker`] over samples that a program already has. [`evaluate`] says how well it does
//! on groups that it has not seen, and [`compare`] sets all ten classifiers side by side.
//! [`segment`] sorts unlabelled recordings into stretches for a person to name, and
//! [`classify_along_track`] draws the classes where the robot drove. On a robot, a [`LiveTracker`] takes ROS 2
//! messages, and a [`Governor`] turns answers into a speed limit.

mod answers;
mod auto;
mod channels;
mod classify;
mod compare;
mod copies;
mod cutter;
mod dataset;
mod drives;
mod evaluate;
mod folds;
mod head;
mod live;
mod model;
mod options;
mod pieces;
mod recording;
mod segment;
mod spectra;
mod speed;
mod suspects;
mod trace;
mod track;
mod tracker;
mod train;
mod trials;
mod twins;

pub use answers::{AnswerRows, Answers, CsvAnswers, JsonAnswers};
pub(crate) use channels::{Channels, usual_channels};
pub use classify::classify;
pub use compare::{Comparison, Contender, DwellScores, compare};
pub use evaluate::{Delay, Evaluation, RecordingScore, SplicedScores, Timeline, evaluate, evaluate_model};
pub(crate) use head::Design;
pub use live::LiveTracker;
pub use model::{Model, Summary};
pub use options::TrainOptions;
pub use segment::{Group, LeftOut, SegmentOptions, Segmentation, Stretch, Survey, check_manifest, segment};
pub use spectra::Spectra;
pub use speed::{Caution, Governor, Speeds};
pub use suspects::Suspect;
pub use track::{Coordinates, SurfaceMap, TrackLine, classify_along_track};
pub use tracker::{Answer, Status, Tracker};
pub(crate) use train::DWELLS;
pub use train::train;

pub use crate::scores::Scores;
pub use crate::training::{Preset, Tried};
