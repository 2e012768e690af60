//! Plain types that the other crates share.
//!
//! An [`Entry`] names a recording and says what is known of it. A recording has [`Channel`]s. What
//! stops a job is an [`Error`]; what was repaired or skipped travels beside the data as a [`Notice`].

mod channel;
mod entry;
mod names;
mod notice;

pub use channel::{Channel, GRAVITY, Sensor};
pub use entry::{Entry, Moment, Span};
pub use names::{key, label_key};
pub use notice::{Error, Notice, Result};
