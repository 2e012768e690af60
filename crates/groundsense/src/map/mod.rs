//! Elevation maps from point clouds, or from scans along a trail.

mod build;
mod clouds;
mod placing;

pub use build::{BuildOptions, Built, Summary, build};
pub use clouds::Clouds;
