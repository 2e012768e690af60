//! Tells a ground robot what it is driving on ([`terrain`]) and what the ground ahead will cost ([`cost`], with [`map`]
//! and [`plan`]), and a roadside microphone what just passed ([`vehicle`]), from the user's own recordings.
//!
//! Each job has a module, with the command line's verbs as its functions. [`Data`] names the recordings.
//! A job returns an [`Error`] when it cannot be done, and tells an [`Observer`] of whatever it repaired
//! or left out. [`report`] turns results into tables and pages.
//!
//! Jobs run on rayon's current thread pool. Their results do not depend on its size.
//!
//! ```
//! use groundsense::terrain::{self, Tracker, TrainOptions};
//! use groundsense::{Data, Kind, Notices, simulate};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let logs = folder.path();
//! # let [asphalt, _, gravel, _] = simulate::SURFACES;
//! # for (seed, surface) in (0..6).zip([asphalt, gravel].into_iter().cycle()) {
//! #     std::fs::create_dir_all(logs.join(surface.name))?;
//! #     let text = simulate::to_csv(&simulate::drive(&[surface.driven(10.0)], 100.0, seed), false);
//! #     std::fs::write(logs.join(surface.name).join(format!("{seed}.csv")), text)?;
//! # }
//! // `logs` has a subfolder of recordings for each class.
//! let notices = Notices::default();
//! let options = TrainOptions { classifier: Some(Kind::Svm), ..TrainOptions::default() };
//! let model = terrain::train(&Data::open(&[logs], &notices)?, &options, &notices)?;
//!
//! // On the robot, each sample goes in as it arrives, in the order of `model.channels()`.
//! let (mut tracker, mut ground) = (Tracker::new(&model), None);
//! for sample in simulate::drive(&[gravel.driven(3.0)], 100.0, 7) {
//!     tracker.push(sample.time, &sample.values.map(|value| value as f32))?;
//!     tracker.answer(|answer| ground = Some(answer.label));
//! }
//! assert_eq!(ground.map(|class| model.classes()[class]), Some("gravel"));
//! # Ok(())
//! # }
//! ```

mod cluster;
pub mod cost;
mod demo;
pub mod estimators;
mod input;
pub mod inspect;
pub mod map;
mod model_file;
mod observer;
pub mod plan;
pub mod report;
pub mod roadside;
pub mod robots;
pub mod rows;
pub mod scores;
pub mod simulate;
pub mod terrain;
mod training;
pub mod vehicle;

pub use cluster::Cluster;
pub use demo::{Demo, demo};
pub use groundsense_data::{
    Entry, Error, Footprint, Georeference, Grid, Interrupt, Moment, Notice, Point, Pose, Reading, Result, Span, Tile,
    checkpoint,
};
pub use groundsense_formats::held;
pub use groundsense_formats::output::{OutputFile, write as write_file};
pub use groundsense_learn::Kind;
pub use input::{Data, Samples, read};
pub use observer::{Notices, Observer};
