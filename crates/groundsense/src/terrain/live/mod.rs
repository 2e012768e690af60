//! Runs a model on samples as they come.
//!
//! A `Tracker`'s clock hands even runs of samples to a `Cutter`, whose windows it classifies and filters. A
//! `LiveTracker` feeds one from ROS 2 messages, and a `Governor` turns its answers into a speed limit.

mod cutter;
mod governor;
mod messages;
mod sensors;
mod tracker;

pub use governor::{Caution, Governor, Speeds};
pub use messages::LiveTracker;
pub use tracker::{Answer, Status, Tracker};
