//! Where a robot went.

/// A robot's place and attitude at one time: x forward, y left and z up, in a map that has east, north and up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Seconds.
    pub time: f64,
    /// Metres.
    pub position: [f64; 3],
    /// The unit quaternion w, x, y, z that turns the robot's axes into the map's.
    pub attitude: [f64; 4],
}

impl Pose {
    /// The attitude after a roll, a pitch and a yaw about the map's axes, in radians and in that order.
    pub fn attitude_of(angles: [f64; 3]) -> [f64; 4] {
        let [(sr, cr), (sp, cp), (sy, cy)] = angles.map(|angle| (angle / 2.0).sin_cos());
        [
            cr * cp * cy + sr * sp * sy,
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
        ]
    }

    /// A direction of the robot's, in the map's axes.
    pub fn turn(&self, [a, b, c]: [f64; 3]) -> [f64; 3] {
        let [w, x, y, z] = self.attitude;
        let [i, j, k] = [2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)];
        [a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i]
    }

    /// Its heading, in radians from east toward north.
    pub fn yaw(&self) -> f64 {
        let [east, north, _] = self.turn([1.0, 0.0, 0.0]);
        north.atan2(east)
    }
}

/// The poses of one unbroken drive, in the order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// As its `run` column has it; empty without one.
    pub name: String,
    /// The line of its first pose.
    pub line: u64,
    #[allow(missing_docs)]
    pub poses: Vec<Pose>,
    /// For each of the trail's columns, a value for each pose; NaN where there is none.
    pub values: Vec<Vec<f32>>,
}

/// The runs of one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    /// The file's name in messages.
    pub name: String,
    /// Its other columns of numbers, such as `v_cmd`, without their units.
    pub columns: Vec<String>,
    #[allow(missing_docs)]
    pub runs: Vec<Run>,
}

impl Trail {
    /// The place of the column `name`, however that is spelled.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|own| crate::key(own) == crate::key(name))
    }
}
