//! What am I driving on? Terrain from vibration.
//!
//! [`train`] makes a [`Model`] from labelled recordings. [`classify`] runs it over files or standard
//! input, and a [`Tracker`] over samples that a program already has. [`evaluate`] says how well it does
//! on groups that it has not seen, and [`compare`] sets all ten classifiers side by side.
//! [`segment`] sorts unlabelled recordings into stretches for a person to name, and
//! [`classify_along_track`] draws the classes where the robot drove. On a robot, a [`LiveTracker`] takes ROS 2
//! messages, and a [`Governor`] turns answers into a speed limit.
//!
//! ```
//! use groundsense::terrain::{self, Answer, Model, Tracker, TrainOptions};
//! use groundsense::{Data, Kind, Notices, simulate};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // Three simulated runs on each of two surfaces, as `logs/<class>/<run>.csv`.
//! let folder = tempfile::tempdir()?;
//! let [logs, saved, drive] = ["logs", "robot.model", "drive.csv"].map(|name| folder.path().join(name));
//! let [asphalt, _, gravel, _] = simulate::SURFACES;
//! for (run, surface) in (0..6).zip([asphalt, gravel].into_iter().cycle()) {
//!     let samples = simulate::drive(&[surface.driven(10.0)], 100.0, run);
//!     std::fs::create_dir_all(logs.join(surface.name))?;
//!     std::fs::write(logs.join(surface.name).join(format!("{run}.csv")), simulate::to_csv(&samples, false))?;
//! }
//!
//! // Train, save and load. Without a classifier named, training blends several.
//! let notices = Notices::default();
//! let options = TrainOptions { classifier: Some(Kind::Lda), ..TrainOptions::default() };
//! terrain::train(&Data::open(&[logs], &notices)?, &options, &notices)?.save(&saved)?;
//! let model = Model::load(&saved)?;
//! assert_eq!(model.classes(), ["asphalt", "gravel"]);
//!
//! // Classify a file.
//! let samples = simulate::drive(&[asphalt.driven(4.0), gravel.driven(4.0)], 100.0, 7);
//! std::fs::write(&drive, simulate::to_csv(&samples, false))?;
//! let mut ground = Vec::new();
//! let mut keep = |_file: &str, answer: &Answer<'_>| ground.push(model.classes()[answer.label]);
//! terrain::classify(&model, &Data::open(&[drive], &notices)?, &mut keep, &notices)?;
//! ground.dedup();
//! assert_eq!(ground, ["asphalt", "gravel"]);
//!
//! // On the robot, each sample goes in as it arrives, in the order of `model.channels()`.
//! let (mut tracker, mut latest) = (Tracker::new(&model), None);
//! for sample in samples {
//!     tracker.push(sample.time, &sample.values.map(|value| value as f32))?;
//!     tracker.answer(|answer| latest = Some((model.classes()[answer.label], answer.status.name())));
//! }
//! assert_eq!(latest, Some(("gravel", "ok")));
//! # Ok(())
//! # }
//! ```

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
pub(crate) use dataset::drives::DWELLS;
pub use evaluation::compare::{Comparison, Contender, DwellScores, compare};
pub use evaluation::spectra::Spectra;
pub use evaluation::{Delay, Evaluation, RecordingScore, SplicedScores, Timeline, evaluate, evaluate_model};
pub use live::{Answer, Caution, Governor, LiveTracker, Speeds, Status, Tracker};
pub use model::{Model, Summary};
pub use options::TrainOptions;
pub use segment::{Group, LeftOut, SegmentOptions, Segmentation, Stretch, Survey, check_manifest, segment};
pub use track::{Coordinates, SurfaceMap, TrackLine, classify_along_track};
pub(crate) use training::design::Design;
pub use training::suspects::Suspect;
pub use training::train;

pub use crate::scores::Scores;
pub use crate::training::{Preset, Tried};
