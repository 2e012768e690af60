//! Sound at [`RATE`]: a [`Detector`] finds pass-bys in it, [`direction`] tells which way one went, and a
//! [`Recipe`] turns one into features.

mod detector;
mod direction;
#[cfg_attr(feature = "std", path = "frames/wide.rs")]
#[cfg_attr(not(feature = "std"), path = "frames/single.rs")]
mod frames;
mod history;
mod impostors;
pub mod paper;
mod peaks;
mod recipe;
mod samples;
pub mod spectral;
mod spectrogram;
mod status;
mod texture;
mod tracks;

pub use detector::{Detector, PassBy};
pub use direction::{Direction, direction};
pub use recipe::{LONGEST_WINDOW, Recipe, SHORTEST_WINDOW};
pub use samples::{Samples, centred, loudest};
pub use spectrogram::{Alteration, Spectrogram};
pub use status::Status;

/// Samples a second of all sound that is looked at.
pub const RATE: u32 = 16_000;
/// A shorter gap, in seconds, is heard as silence, which the detector passes over.
pub const SHORT_GAP: f64 = 0.1;
