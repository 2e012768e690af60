//! The cost of the ground around a pose, for sixteen poses at once.
//!
//! A [`Recipe`] says where the map is sampled, and turns those samples into features. [`network`]s turn
//! the features into a cost. `docs/methods/cost.md` gives the reasoning.

mod features;
pub mod network;
mod recipe;
mod sample;
pub mod sweep;
mod winograd;

pub use features::{CLIMB, LARGEST_RISE_AHEAD, ROUGHNESS, SLOPE_AHEAD, WORST_RISE, exaggerate};
pub use recipe::Recipe;
pub use sample::{NEARLY, Stance, Tap, gather, sample};

/// A value for each of sixteen poses.
pub type Lanes = [f32; crate::simd::LANES];
