//! Elevation maps from point clouds, from scans along a trail, or from a bag.

mod bands;
mod build;
mod clouds;
mod files;
mod input;
mod options;
mod placing;
mod rolling;
mod sweeps;

pub(crate) use build::read;
pub use build::{Built, Summary, build};
pub use clouds::Clouds;
pub use groundsense_formats::raster::write;
pub use options::BuildOptions;
pub(crate) use rolling::Rolling;
