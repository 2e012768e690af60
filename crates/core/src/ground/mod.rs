//! The cost of the ground around a pose, for sixteen poses at once.
//!
//! A [`Recipe`] says where the map is sampled, and turns those samples into features. [`network`]s and
//! [`trees`] turn the features into a cost. `docs/cost-methods.md` gives the reasoning.

mod features;
pub mod network;
mod recipe;
mod sample;
pub mod sweep;
pub mod trees;

pub use features::{LARGEST_RISE_AHEAD, SLOPE_AHEAD};
pub use recipe::Recipe;
pub use sample::{Tap, sample};

/// A value for each of sixteen poses.
pub type Lanes = [f32; crate::simd::LANES];
