//! The map commands. Doc comments here are their help text.

use std::path::PathBuf;

use clap::Subcommand;
use groundsense::map::{self, BuildOptions, Clouds};
use groundsense::{Footprint, Result, report};

use crate::job::Job;
use crate::options::ReadingArguments;
use crate::options::values::{footprint, mount};

#[derive(Subcommand)]
pub enum Map {
    /// Build an elevation map from point clouds, from scans along a trail, or from a bag
    Build {
        /// PCD, PLY, LAS or LAZ files, folders of them, or tables of file and time; or one bag
        #[arg(required = true, value_name = "CLOUD")]
        clouds: Vec<PathBuf>,
        /// The map to write: .tif, .asc or .png
        #[arg(short, long, value_name = "MAP", required = true)]
        output: Option<PathBuf>,
        /// A cell's side [default: 0.075, or coarser for a sparse cloud]
        #[arg(long, value_name = "M")]
        cell: Option<f64>,
        /// What hangs higher above the ground is passed under
        #[arg(long, value_name = "M", default_value_t = BuildOptions::default().clearance)]
        clearance: f64,
        /// Fill single unknown cells amid even ground
        #[arg(long)]
        fill_holes: bool,
        /// The robot's poses; the clouds are then scans in the sensor's axes
        #[arg(long, value_name = "POSES")]
        trail: Option<PathBuf>,
        /// The sensor on the robot, in metres and radians [default: by a bag's TF, or at its pose]
        #[arg(long, value_name = "X,Y,Z,ROLL,PITCH,YAW", allow_hyphen_values = true)]
        #[arg(value_parser = mount)]
        mount: Option<[f64; 6]>,
        /// The robot's size in metres: returns within it are dropped, and ground beneath it is known
        #[arg(long, value_name = "LENGTHxWIDTH", value_parser = footprint)]
        footprint: Option<Footprint>,
        /// Trust the trail's heights, and correct no drift
        #[arg(long)]
        keep_drift: bool,
        /// The layer to read from a bag's GridMap [default: elevation]
        #[arg(long, value_name = "NAME")]
        layer: Option<String>,
        #[command(flatten)]
        reading: ReadingArguments,
    },
}

impl Job<'_> {
    pub fn map(&self, command: Map) -> Result<()> {
        let Map::Build {
            clouds,
            output,
            cell,
            clearance,
            fill_holes,
            trail,
            mount,
            footprint,
            keep_drift,
            layer,
            reading,
        } = command;
        let clouds = Clouds::open(&clouds, self.observer)?;
        output.iter().try_for_each(|output| clouds.check_output(output, trail.as_deref()))?;
        let reading = reading.reading();
        let options = BuildOptions { cell, clearance, trail, mount, footprint, keep_drift, fill_holes, layer, reading };
        let built = map::build(&clouds, &options, self.observer)?;
        output.iter().try_for_each(|output| built.save(output))?;
        self.show(None, &built.summary, &report::map_tables(&built.summary))?;
        self.keep(|outcome| outcome.grids = vec![built.grid]);
        Ok(())
    }
}
