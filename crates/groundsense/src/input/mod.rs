//! From what a user names to evenly spaced frames in SI units.
//!
//! [`Data`] lists the recordings. A `Source` reads one with its companions, a `Clock` turns its stamps
//! into unbroken runs of samples, and `ToRate` brings those to the model's rate.
//!
//! Between them, a frame is the channels followed by [`MARKS`] values that travel with them.

mod bags;
pub(crate) mod classes;
pub(crate) mod clock;
mod companions;
mod data;
pub(crate) mod fixed_folds;
pub(crate) mod folders;
mod overwriting;
pub(crate) mod pairing;
pub(crate) mod rate;
mod rows;
mod samples;
pub(crate) mod source;
pub(crate) mod spans;
pub(crate) mod units;

pub use data::Data;
pub(crate) use data::{exists, is_stream};
pub(crate) use overwriting::refuse_overwriting;
pub use samples::{Samples, read};

/// The sample's label, as a number or [`UNLABELLED`], and then whether it is [`REAL`].
pub(crate) const MARKS: usize = 2;
pub(crate) const UNLABELLED: f32 = -1.0;
pub(crate) const REAL: f32 = 0.0;
/// Interpolated in place of a lost sample.
pub(crate) const FILLED: f32 = 1.0;
/// A companion stream had no value for this time.
pub(crate) const STALE: f32 = 2.0;
