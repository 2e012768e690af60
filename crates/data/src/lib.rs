//! Plain types that the other crates share.
//!
//! An [`Entry`] names a recording and says what is known of it. A recording has [`Channel`]s. What
//! stops a job is an [`Error`]; what was repaired or skipped travels beside the data as a [`Notice`].
//! A [`Grid`] is a map, and a [`Trail`] says where a robot went on it.

mod channel;
mod cloud;
mod entry;
mod grid;
mod interrupt;
mod names;
mod notice;
mod reading;
mod trail;

pub use channel::{Channel, GRAVITY, Sensor};
pub use cloud::Point;
pub use entry::{Entry, Moment, Span};
pub use grid::{Footprint, Georeference, Grid, Tile};
pub use interrupt::{Interrupt, checkpoint};
pub use names::{key, label_key};
pub use notice::{Error, Notice, Result};
pub use reading::Reading;
pub use trail::{Pose, Run, Trail};
