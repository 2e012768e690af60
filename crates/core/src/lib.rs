//! The only inference code of groundsense. It needs no standard library, heap or I/O.
//!
//! A [`model::TerrainModel`] is a checked view of a model file's bytes. Samples pass through
//! [`signal`] (resampling, windows), [`features`], [`classify`] (posteriors) and [`track`] (the
//! Bayes filter). Each step works in memory that its caller owns, and says how much it needs.
//!
//! For vehicles, [`sound`] finds pass-bys and their features, and a [`model::VehicleModel`] names them.
//! For traversal cost, [`ground`] has the features and networks of a [`model::CostModel`].
//!
//! [`stream`] joins the steps into whole jobs, as a microcontroller runs them.
//!
//! Training calls the same functions, so a model meets the features that it was trained on.
#![no_std]

#[cfg(feature = "std")]
extern crate std;

pub mod classify;
pub mod features;
pub mod ground;
pub mod model;
mod scratch;
pub mod signal;
pub mod simd;
pub mod sound;
pub mod stream;
pub mod track;

pub use scratch::Scratch;

/// The most classes that a model may have.
pub const MAX_CLASSES: usize = 64;
