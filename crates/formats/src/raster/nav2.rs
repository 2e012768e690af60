//! Costs as a map for Nav2's map server.
//!
//! In `raw` mode the server takes a grey level of 0 to 100 as it is, and any other as unknown.

use std::io::Write;
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Georeference, Grid, Result};

use super::files::FileSet;

/// Nav2 reads 99 as "an obstacle within the robot's radius".
const DEAREST: f32 = 98.0;
const LETHAL: u8 = 100;
const UNKNOWN: u8 = 255;
/// The cost that is given [`DEAREST`]. It is fixed, so that a level means the same on every map.
const DEAREST_COST: f32 = 10.0;

const PARAMETERS: &str = "\
# Merge into Nav2's parameters. With its defaults, graded and unknown cells load as free.
global_costmap:
  global_costmap:
    ros__parameters:
      trinary_costmap: false
      track_unknown_space: true
      lethal_cost_threshold: 100
# NavFn and the Smac planners cross unknown cells unless told not to.
planner_server:
  ros__parameters:
    GridBased:
      allow_unknown: false
";

/// The image, and the parameters.
pub fn side_files(path: &Path) -> [PathBuf; 2] {
    [path.with_extension("pgm"), path.with_extension("params.yaml")]
}

/// A cost as a cell of an `OccupancyGrid`, where 255 is -1.
pub fn level(cost: f32) -> u8 {
    match cost {
        f32::INFINITY => LETHAL,
        _ if cost.is_nan() => UNKNOWN,
        _ => ((cost - 1.0) / (DEAREST_COST - 1.0) * DEAREST).round().clamp(0.0, DEAREST) as u8,
    }
}

pub fn write(files: &mut FileSet, path: &Path, costs: &Grid) -> Result<()> {
    let Georeference { rows, cols, cell, west, north, .. } = costs.place;
    let [image, parameters] = side_files(path);
    let name = image.file_name().and_then(|name| name.to_str()).filter(|name| !name.contains(char::is_control));
    // In quotes, a name with a colon or a hash in it stays text.
    let name = name.ok_or(Error::in_file(path.display(), "its name must be plain text"))?.replace('\'', "''");
    let south = north - cell * rows as f64;
    let description = format!(
        "# Levels 0 to {DEAREST} are costs of 1 to {DEAREST_COST}; {LETHAL} is impassable and {UNKNOWN} unknown.\n\
         image: '{name}'\nmode: raw\nresolution: {cell}\norigin: [{west:.6}, {south:.6}, 0.0]\n\
         negate: 0\noccupied_thresh: 0.99\nfree_thresh: 0.0\n"
    );
    files.add_text(path, &description)?;
    files.add(&image, |out| {
        write!(out, "P5\n{cols} {rows}\n255\n")?;
        Ok(costs.values.iter().try_for_each(|&cost| out.write_all(&[level(cost)]))?)
    })?;
    files.add_text(&parameters, PARAMETERS)
}
