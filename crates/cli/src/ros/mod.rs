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
use crate::terminal;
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

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("must be from 0.01 to 3600")
}

impl Job<'_> {
    pub fn ros(&self, command: Ros, arguments: &RosArguments) -> Result<()> {
        if !self.is_on_terminal() {
            return Err(Error::new("a ROS node needs a process of its own: run the groundsense command"));
        }
        terminal::stop_on_signals().map_err(Error::new)?;
        match command {
            Ros::Terrain(node) => node.run(arguments, self.observer),
            Ros::Cost(node) => node.run(arguments, self.observer),
            Ros::Vehicle(node) => node.run(self, arguments),
        }
    }
}
