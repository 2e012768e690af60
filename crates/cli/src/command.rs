//! The top of the command line. Doc comments here are its help text.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;

use crate::cost::Cost;
use crate::inspect::Inspect;
use crate::map::Map;
use crate::plan::Plan;
use crate::ros::Ros;
use crate::terrain::Terrain;
use crate::vehicle::Vehicle;

/// Tells a ground robot what it is driving on and what the ground ahead will cost, and a roadside microphone what just passed.
#[derive(Parser)]
#[command(name = "groundsense", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Give results as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate drives, two robots and a roadside, train on them, and write reports
    Demo {
        /// A new or empty folder for its files
        #[arg(short, long, value_name = "DIR", default_value = "groundsense-demo")]
        output: PathBuf,
    },
    /// Say what files hold, and what in them would hurt
    Inspect(Box<Inspect>),
    /// What am I driving on? Terrain from vibration
    #[command(subcommand)]
    Terrain(Box<Terrain>),
    /// What just passed? Vehicles from one microphone
    #[command(subcommand)]
    Vehicle(Box<Vehicle>),
    /// What will the ground ahead cost me? Learned from the robot's own driving
    #[command(subcommand)]
    Cost(Box<Cost>),
    /// Which way? The cheapest route across a map
    Plan(Box<Plan>),
    /// Elevation maps from point clouds
    #[command(subcommand)]
    Map(Box<Map>),
    /// Write a terrain or vehicle model as C and Rust, with a self-test, for a microcontroller
    Export {
        /// A model file from `terrain train` or `vehicle train`
        model: PathBuf,
        /// The folder for its files
        #[arg(short = 'o', long = "output", value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run as a ROS 2 node; each also takes --ros-args, and its options as parameters
    #[command(subcommand)]
    Ros(Box<Ros>),
    /// Write the script with which a shell completes these commands
    Completions {
        /// The shell
        shell: Shell,
    },
}
