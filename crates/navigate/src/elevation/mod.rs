//! Elevation maps from points that arrive in blocks, and are not kept.
//!
//! A first pass gives the points to a [`Survey`], which finds the map's extent and cell. A second gives them to
//! each [`Band`] of the map's rows. A [`Rig`] places scans along a trail, [`Drift`] makes their heights agree,
//! and [`fill_trail`] adds the ground beneath the robot.

mod band;
mod column;
mod drift;
mod fill;
mod overhangs;
mod rig;
mod surface;
mod survey;

pub use band::{Band, Removed};
pub use drift::{Correction, Drift, Sightings};
pub use fill::{fill_pinholes, fill_trail};
pub use rig::Rig;
pub use survey::{DEFAULT_CELL, Layout, Survey};
