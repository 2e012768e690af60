//! The groundsense jobs as ROS 2 nodes. They speak DDS themselves, so they need no ROS install.
//!
//! A [`Node`] is made from the [`RosArguments`] of a command line. It hands over each message as bytes, for the same
//! decoders that read bags, and publishes [`Draft`]s.

mod arguments;
pub mod cost;
mod diagnostics;
mod draft;
mod names;
mod network;
mod node;
mod raw;
mod sensor;
pub mod terrain;
pub mod vehicle;

pub use arguments::RosArguments;
pub use diagnostics::{Diagnostics, Level, Status};
pub use draft::Draft;
pub use node::{Node, Qos};
pub use raw::{Publisher, Received, Subscription};
