//! From rows of features to the bytes of a model.
//!
//! [`Examples`] are rows with classes and folds of whole groups. [`search`] picks the [`Settings`] of
//! one [`Kind`] of classifier on those folds, and [`Ensemble`] fits, blends and calibrates the winners.
//! Whatever is fitted is written as [`Words`], and is scored by reading those back through
//! `groundsense-core`. No result depends on the number of threads.

pub mod balance;
pub mod calibration;
pub mod contrast;
pub mod cost;
pub mod counts;
mod ensemble;
mod examples;
pub mod filter;
pub mod fit;
mod given;
mod gradient;
pub mod likeness;
pub mod novelty;
pub mod path;
mod predict;
mod regressor;
pub mod scaling;
pub mod scores;
pub mod search;
pub mod segment;
pub mod selection;
mod settings;
pub mod splits;
pub mod terrain_model;
pub mod variation;
pub mod vehicle_model;
mod words;

pub use ensemble::{Ensemble, Lesson, Member};
pub use examples::Examples;
pub use given::Given;
pub use predict::posteriors;
pub use settings::{Kind, Pace, Settings};
pub use words::Words;

/// The random numbers of all training. Its stream is fixed by its seed, on every platform.
pub type Random = rand_pcg::Pcg64Mcg;
