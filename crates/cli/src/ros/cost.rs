//! The `ros cost` command. Doc comments here are its help text.

use std::path::PathBuf;

use clap::Args;
use groundsense::cost::live::SceneOptions;
use groundsense::{Observer, Result};
use groundsense_ros2::RosArguments;
use groundsense_ros2::cost::{self, CostOptions};

use crate::options::LimitArguments;
use crate::options::values::positive;

#[derive(Args)]
#[command(after_help = "In: elevation_map or points, /tf, goal_pose, and with --learn odom and cmd_vel.\n\
    Out: ~/grid_map, ~/costmap, ~/path and /diagnostics.")]
pub struct Cost {
    /// A model file from `cost train`. It is never written
    model: PathBuf,
    /// The layer of heights in a GridMap [default: elevation]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The most cost maps a second
    #[arg(long, value_name = "HZ", value_parser = positive, default_value_t = 10.0)]
    rate: f64,
    /// Also publish a layer for each of the eight headings, which doubles the work
    #[arg(long)]
    headings: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// The robot's own frame [default: base_link or the like]
    #[arg(long, value_name = "FRAME")]
    base_frame: Option<String>,
    /// The frame to map clouds in [default: odom, or else map]
    #[arg(long, value_name = "FRAME")]
    frame: Option<String>,
    /// The side of the map that is made of clouds, in metres
    #[arg(long, value_name = "M", value_parser = positive, default_value_t = SceneOptions::default().size)]
    size: f64,
    /// The side of its cells
    #[arg(long, value_name = "M", value_parser = positive, default_value_t = SceneOptions::default().cell)]
    cell: f64,
    /// Points further above the ground are passed under
    #[arg(long, value_name = "M", value_parser = positive, default_value_t = SceneOptions::default().clearance)]
    clearance: f64,
    /// Learn from odometry and commanded speed; go on from what was learned before
    #[arg(long)]
    learn: bool,
    /// The folder for the learned model [default: the model's]
    #[arg(long, value_name = "DIR", requires = "learn")]
    save_in: Option<PathBuf>,
    /// Offer the model to the other robots that share, and take theirs as teachers
    #[arg(long, requires = "learn")]
    share: bool,
}

impl Cost {
    pub fn run(self, arguments: &RosArguments, observer: &dyn Observer) -> Result<()> {
        let Self { model, layer, rate, headings, size, cell, clearance, learn, save_in, share, .. } = self;
        let [frame, base] = [self.frame, self.base_frame].map(|own| Some(own?.trim_start_matches('/').to_owned()));
        let (scene, limits) = (SceneOptions { frame, base, size, cell, clearance }, self.limits.options());
        let options = CostOptions { model, layer, rate, headings, limits, scene, learn, save_in, share };
        cost::run(&options, arguments, observer)
    }
}
