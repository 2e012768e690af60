//! The `ros` commands. Doc comments here are their help text.

mod cost;
mod launch;
mod terrain;
mod vehicle;

use std::time::Duration;

use clap::Subcommand;
use groundsense::{Error, Result};
use groundsense_ros2::RosArguments;

use crate::job::Job;
use crate::options::values::within;
use crate::signals;
pub use launch::take_ros_arguments;

/// Each node is named as its command.
#[derive(Subcommand)]
pub enum Ros {
    /// Name the terrain from an IMU, and set Nav2's speed limit by it
    Terrain(terrain::Terrain),
    /// Turn elevation maps or clouds into cost maps and paths, and learn while driving
    Cost(cost::Cost),
    /// Publish an event for each vehicle that a microphone hears
    Vehicle(vehicle::Vehicle),
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    within(0.01..=3600.0)(text).map(Duration::from_secs_f64)
}

impl Job<'_> {
    pub fn ros(&self, command: Ros, arguments: &RosArguments) -> Result<()> {
        if !self.is_on_terminal() {
            return Err(Error::new("a ROS node needs a process of its own: run the groundsense command"));
        }
        signals::catch_for_node();
        match command {
            Ros::Terrain(node) => node.run(arguments, self.observer),
            Ros::Cost(node) => node.run(arguments, self.observer),
            Ros::Vehicle(node) => node.run(self, arguments),
        }
    }
}
