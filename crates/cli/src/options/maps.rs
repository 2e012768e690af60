//! Options of the commands that read maps.

use std::path::PathBuf;

use clap::Args;
use groundsense::Reading;
use groundsense::plan::{LimitOptions, ReadOptions};

use super::ReadingArguments;
use super::values::{point, positive, positive_up_to};

#[derive(Args)]
pub struct MapArguments {
    /// The side of the map's cells in metres [default: the file's]
    #[arg(long, value_name = "M", value_parser = positive)]
    pub cell: Option<f64>,
    /// Metres for each unit of the map's values: 0.01 for centimetres, or the height of one level of grey
    #[arg(long, value_name = "M", value_parser = positive)]
    pub height_scale: Option<f64>,
    /// The map's south-west corner [default: the file's, or 0,0]
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub origin: Option<[f64; 2]>,
    /// The map's colours: a PNG or TIFF of the same extent
    #[arg(long, alias = "color", value_name = "IMAGE")]
    pub colour: Option<PathBuf>,
    /// The layer to read from a bag's GridMap [default: elevation]
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    #[command(flatten)]
    files: ReadingArguments,
}

impl MapArguments {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            cell: self.cell,
            height_scale: self.height_scale,
            origin: self.origin,
            colour: self.colour.clone(),
            topics: self.files().topics,
            layer: self.layer.clone(),
        }
    }

    pub fn files(&self) -> Reading {
        self.files.clone().reading()
    }
}

#[derive(Args)]
pub struct LimitArguments {
    /// The highest step to cross, in metres [default: the model's]
    #[arg(long, value_name = "M", value_parser = positive)]
    pub max_step: Option<f64>,
    /// The steepest slope to cross, in degrees [default: the model's]
    #[arg(long, value_name = "DEGREES", value_parser = positive_up_to(90.0))]
    pub max_slope: Option<f64>,
}

impl LimitArguments {
    pub fn options(&self) -> LimitOptions {
        LimitOptions { max_step: self.max_step, max_slope: self.max_slope }
    }
}
