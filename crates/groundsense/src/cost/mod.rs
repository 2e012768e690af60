//! What will the ground ahead cost me? Learned from a robot's own driving, with no labels.
//!
//! [`train`] makes a [`Model`] from trails and the maps that they lie on, perhaps starting from other robots' models.
//! [`predict`] gives the cost of poses, [`map`] that of a whole map, and a [`Robot`] lets
//! [`plan`](crate::plan) find routes with it. [`evaluate`] scores it on runs that it has not seen. [`live`] does all
//! that on a running robot.
//!
//! ```
//! use groundsense::cost::{self, CostKind, MapOptions, Maps, TrainOptions};
//! use groundsense::robots::{self, ROVER};
//! use groundsense::{Data, Notices};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let [drive, yard] = ["drive.csv", "yard.tif"].map(|name| folder.path().join(name));
//! // Five minutes of a simulated rover's driving, and the map of heights that it lies on.
//! let (mut heights, notices) = (robots::field(12.0, 1), Notices::default());
//! std::fs::write(&drive, ROVER.drive(&heights, 30, 1))?;
//! groundsense::map::write(&yard, &heights)?;
//!
//! let maps = Maps { shared: Some(yard), ..Maps::default() };
//! let options = TrainOptions { maps, ..TrainOptions::new(CostKind::Velocity, ROVER.footprint) };
//! let model = cost::train(&Data::open(&[drive], &notices)?, &options, &notices)?;
//! assert!(model.summary().rmse.is_some_and(|rmse| rmse < model.summary().mean_rmse));
//!
//! // A cost of 1 is full speed. Poses are x, y and yaw, and the second is off the map.
//! let predictions = cost::predict(&model, &heights, &[[6.0, 6.0, 0.0], [99.0, 6.0, 0.0]], &notices)?;
//! assert!(predictions[0].is_some_and(|own| (0.9..=10.0).contains(&own.cost)) && predictions[1].is_none());
//!
//! let costs = cost::map(&model, &mut heights, &MapOptions::default(), &notices)?.costs;
//! cost::write_costs(&folder.path().join("costs.yaml"), &costs, None)?;
//! # Ok(())
//! # }
//! ```

pub mod live;
mod mapping;
mod model;
mod prediction;
mod surface;
mod training;

pub use groundsense_formats::raster::{cost_files, write_cost_maps, write_costs};
pub use groundsense_navigate::experience::CostKind;
pub use mapping::{CostMap, MapOptions, map};
pub use model::{Model, Summary, Taught};
pub use prediction::{Prediction, Robot, predict, read_poses, read_stood_on, write_predictions};
pub use training::evaluate::{Evaluation, Shown, evaluate, evaluate_model};
pub use training::train::{Maps, TrainOptions, train};
pub use training::transfer::{Amount, Epoch, Transfer};

pub use crate::training::Preset;
