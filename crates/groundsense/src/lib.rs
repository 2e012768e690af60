//! Tells a ground robot what it is driving on ([`terrain`]) and what the ground ahead will cost ([`cost`], with [`map`]
//! and [`plan`]), and a roadside microphone what just passed ([`vehicle`]), from the user's own recordings.
//!
//! Each job has a module, which begins with an example, and has the command line's verbs as its functions.
//! [`Data`] names the recordings. A job returns an [`Error`] when it cannot be done, and tells an [`Observer`] of
//! whatever it repaired or left out. [`report`] turns results into tables and pages.
//!
//! Jobs run on rayon's current thread pool. Their results do not depend on its size.

mod budget;
mod cluster;
pub mod cost;
mod demo;
pub mod estimators;
pub mod export;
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

pub use budget::{Budget, Candidate, Fitting};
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
pub use model_file::read_model;
pub use observer::{Notices, Observer};
