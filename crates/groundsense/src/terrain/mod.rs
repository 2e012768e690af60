//! What am I driving on? Terrain from vibration.
//!
//! [`train`] makes a [`Model`] from labelled recordings. [`classify`] runs it over files or standard
//! input, and a [`Tracker`] over samples that a program already has. [`evaluate`] says how well it does
//! on groups that it has not seen, and [`compare`] sets all ten classifiers side by side.

mod answers;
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
mod model;
mod options;
mod pieces;
mod recording;
mod spectra;
mod trace;
mod tracker;
mod train;

pub use answers::{AnswerRows, Answers, CsvAnswers, JsonAnswers};
pub(crate) use channels::usual_channels;
pub use classify::classify;
pub use compare::{Comparison, Contender, DwellScores, compare};
pub use evaluate::{Delay, Evaluation, RecordingScore, SplicedScores, Timeline, evaluate, evaluate_model};
pub use model::{Model, Summary};
pub use options::TrainOptions;
pub use spectra::Spectra;
pub use tracker::{Answer, Status, Tracker};
pub use train::train;

pub use crate::scores::Scores;
pub use crate::training::{Preset, Tried};
