//! The groundsense jobs as ROS 2 nodes. They speak DDS themselves, so they need no ROS install.
//!
//! Each of [`terrain`], [`vehicle`] and [`cost`] makes a `Node` from the [`RosArguments`] of a command line. The node
//! hands over each message as bytes, for the same decoders that read bags, and publishes `Draft`s.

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
use diagnostics::{Diagnostics, Level, Status};
use draft::Draft;
use node::{Node, Qos};
use raw::{Publisher, Received, Subscription};
