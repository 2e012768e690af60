//! The `ros` commands. Doc comments here are their help text.

mod cost;
mod launch;

use clap::Subcommand;
use groundsense::{Error, Result};
use groundsense_ros2::{Node, RosArguments};

use crate::job::Job;
use crate::terminal;
pub use launch::take_ros_arguments;

/// Each node is named as its command.
#[derive(Subcommand)]
pub enum Ros {
    /// Name the terrain from an IMU, and set Nav2's speed limit by it
    Terrain,
    /// Turn elevation maps or clouds into cost maps and paths, and learn while driving
    Cost(Box<cost::CostNode>),
}

impl Job<'_> {
    pub fn ros(&self, command: Ros, arguments: &RosArguments) -> Result<()> {
        if !self.is_on_terminal() {
            return Err(Error::new("a ROS node needs a process of its own: run the groundsense command"));
        }
        terminal::stop_on_interrupt();
        match command {
            Ros::Terrain => Node::new("terrain", arguments, self.observer).map(drop),
            Ros::Cost(asked) => self.cost_node(*asked, arguments),
        }
    }
}
