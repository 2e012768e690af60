//! How a map is built.

use std::path::PathBuf;

use groundsense_data::{Error, Footprint, Pose, Reading, Result};
use groundsense_navigate::elevation::{DEFAULT_CELL, Rig};

/// Without a footprint, each guess errs on the safe side: many returns are dropped, and little ground is claimed.
const LARGE_BODY: Footprint = Footprint { length: 1.2, width: 0.9 };
pub const SMALL_BODY: Footprint = Footprint { length: 0.3, width: 0.3 };

/// How to build a map. Lengths are metres.
#[derive(Clone, Debug)]
pub struct BuildOptions {
    /// Without it: 0.075, or coarser where the cloud is too sparse or too wide.
    pub cell: Option<f64>,
    /// What is further above the ground is passed under.
    pub clearance: f64,
    /// With it, the clouds are scans in the sensor's axes. A bag has its own.
    pub trail: Option<PathBuf>,
    /// The sensor on the robot: x, y, z, and roll, pitch, yaw in radians. Without it, TF's or the robot's own pose.
    pub mount: Option<[f64; 6]>,
    /// How the trail and a bag are read.
    pub reading: Reading,
    /// Of a GridMap: the layer to read, in place of `elevation`.
    pub layer: Option<String>,
    /// The robot's.
    pub footprint: Option<Footprint>,
    /// Trusts the trail's heights as they are.
    pub keep_drift: bool,
    /// Fills single unknown cells amid even ground.
    pub fill_holes: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            cell: None,
            clearance: 1.5,
            trail: None,
            mount: None,
            reading: Reading::default(),
            layer: None,
            footprint: None,
            keep_drift: false,
            fill_holes: false,
        }
    }
}

impl BuildOptions {
    pub(super) fn rig(&self) -> Result<Rig> {
        let (body, [x, y, z, roll, pitch, yaw]) =
            (self.footprint.unwrap_or(LARGE_BODY), self.mount.unwrap_or_default());
        let lengths = [
            ("the cell", self.cell.unwrap_or(DEFAULT_CELL), 1e4),
            ("the clearance", self.clearance, 1e4),
            ("the footprint's length", body.length, 30.0),
            ("the footprint's width", body.width, 30.0),
        ];
        if let Some((name, value, most)) =
            lengths.into_iter().find(|&(_, value, most)| !(0.001..=most).contains(&value))
        {
            return Err(Error::new(format!("{name} is {value}, and must be from 0.001 to {most} m")));
        }
        if !([x, y, z].iter().all(|own| own.abs() <= 30.0) && [roll, pitch, yaw].iter().all(|own| own.abs() <= 6.3)) {
            return Err(Error::new("the mount is x, y, z in metres, up to 30, and roll, pitch, yaw in radians"));
        }
        Ok(Rig {
            mount: Pose { time: 0.0, position: [x, y, z], attitude: Pose::attitude_of([roll, pitch, yaw]) },
            body,
        })
    }
}
