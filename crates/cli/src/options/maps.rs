//! Options of the commands that read maps. Doc comments here are help text.

use std::path::PathBuf;

use clap::Args;
use groundsense::plan::{LimitOptions, ReadOptions};
use groundsense::{Footprint, Reading};

use crate::reading_arguments::ReadingArguments;

fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[f64; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn mount(text: &str) -> Result<[f64; 6], &'static str> {
    numbers(text, &[',']).ok_or("give six numbers, such as 0.2,0,0.5,0,0.26,0")
}

pub fn footprint(text: &str) -> Result<Footprint, &'static str> {
    let [length, width] = numbers(text, &['x', 'X', '×']).ok_or("give a length and a width, such as 1.0x0.7")?;
    Ok(Footprint { length, width })
}

pub fn point(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let point = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    point.ok_or("give metres east and north, such as 12.5,-3")
}

pub fn above_zero(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("give a number above 0")
}

fn degrees(text: &str) -> Result<f64, &'static str> {
    above_zero(text).ok().filter(|&degrees| degrees <= 90.0).ok_or("give degrees, above 0 and at most 90")
}

#[derive(Args)]
pub struct MapArguments {
    /// The side of the map's cells in metres [default: the file's]
    #[arg(long, value_name = "M", value_parser = above_zero)]
    pub cell: Option<f64>,
    /// Metres for each unit of the map's values: 0.01 for centimetres, or the height of one level of grey
    #[arg(long, value_name = "M", value_parser = above_zero)]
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
    #[arg(long, value_name = "M", value_parser = above_zero)]
    pub max_step: Option<f64>,
    /// The steepest slope to cross, in degrees [default: the model's]
    #[arg(long, value_name = "DEGREES", value_parser = degrees)]
    pub max_slope: Option<f64>,
}

impl LimitArguments {
    pub fn options(&self) -> LimitOptions {
        LimitOptions { max_step: self.max_step, max_slope: self.max_slope }
    }
}
