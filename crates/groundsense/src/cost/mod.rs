//! What will the ground ahead cost me? Learned from a robot's own driving, with no labels.
//!
//! [`train`] makes a [`Model`] from trails and the maps that they lie on, perhaps starting from other robots' models.
//! [`predict`] gives the cost of poses, [`map`] that of a whole map, and a [`Robot`] lets
//! [`plan`](crate::plan) find routes with it. [`evaluate`] scores it on runs that it has not seen. [`live`] does all
//! that on a running robot.

pub mod live;
mod mapping;
mod model;
mod prediction;
mod surface;
mod training;

pub use groundsense_formats::raster::{cost_files, write_costs};
pub use groundsense_navigate::experience::CostKind;
pub use mapping::{CostMap, MapOptions, map};
pub use model::{Model, Summary, Taught};
pub use prediction::{Prediction, Robot, predict, read_poses, read_stood_on, write_predictions};
pub use training::evaluate::{Evaluation, Shown, evaluate, evaluate_model};
pub use training::train::{Maps, TrainOptions, train};
pub use training::transfer::{Amount, Epoch, Transfer};

pub use crate::training::Preset;
