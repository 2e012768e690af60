//! Sound at [`RATE`]: a [`Detector`] finds pass-bys in it, [`direction`] tells which way one went, and a
//! [`Recipe`] turns one into features.

mod detector;
mod direction;
mod history;
mod impostors;
pub mod paper;
mod peaks;
mod recipe;
pub mod spectral;

pub use detector::{Detector, PassBy};
pub use direction::{Direction, direction};
pub use recipe::{LONGEST_WINDOW, Recipe, SHORTEST_WINDOW};

/// Samples a second of all sound that is looked at.
pub const RATE: u32 = 16_000;
