//! The parts of a model, each by itself and on arrays: [`VibrationFeatures`] and [`SoundFeatures`], a [`Classifier`],
//! and the [`BayesFilter`]. They are for pipelines of one's own, and are what Python's estimators call.
//!
//! ```
//! use groundsense::Kind;
//! use groundsense::estimators::{Classifier, ClassifierOptions, Rows, RowWise};
//!
//! # fn main() -> groundsense::Result<()> {
//! let options = ClassifierOptions { kind: Some(Kind::Lda), ..ClassifierOptions::default() };
//! let rows = Rows::doubles(&[0.1, 0.3, 0.2, 5.0, 5.4, 5.1], 1);
//! let classifier = Classifier::fit(rows, &[0, 0, 0, 1, 1, 1], None, &options)?;
//! let mut probabilities = [0.0; 2];
//! classifier.apply(Rows::doubles(&[4.9], 1), &mut probabilities)?;
//! assert!(probabilities[1] > 0.5);
//! # Ok(())
//! # }
//! ```

mod classifier;
mod filter;
mod folds;
mod names;
mod preparation;
mod rows;
mod sealed;
mod sound;
mod vibration;

pub use classifier::{Classifier, ClassifierOptions};
pub use filter::{BayesFilter, FilterOptions, Memory};
pub use folds::folds;
pub use groundsense_learn::Given;
pub use rows::{RowWise, Rows};
pub use sound::SoundFeatures;
pub use vibration::VibrationFeatures;

pub use crate::training::Preset;
