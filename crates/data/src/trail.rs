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

/// Seconds by which a stamp may miss a pose's, as it does when it is rounded in a file's name.
const SLACK: f64 = 2e-3;

impl Pose {
    /// At the origin, and not turned.
    pub const ORIGIN: Self = Self { time: 0.0, position: [0.0; 3], attitude: [1.0, 0.0, 0.0, 0.0] };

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

    /// A point of the robot's, in the map.
    #[inline]
    pub fn place(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = self.turn(point);
        [x + self.position[0], y + self.position[1], z + self.position[2]]
    }

    /// A pose in the robot's axes, as one in the map's. It keeps the later time.
    pub fn carry(&self, inner: &Self) -> Self {
        let ([w, x, y, z], [a, b, c, d]) = (self.attitude, inner.attitude);
        let attitude = [
            w * a - x * b - y * c - z * d,
            w * b + x * a + y * d - z * c,
            w * c - x * d + y * a + z * b,
            w * d + x * c - y * b + z * a,
        ];
        Self { time: self.time.max(inner.time), position: self.place(inner.position), attitude }
    }

    /// The map's pose in the robot's axes.
    pub fn inverse(&self) -> Self {
        let [w, x, y, z] = self.attitude;
        let turned = Self { attitude: [w, -x, -y, -z], ..*self };
        Self { position: turned.turn(self.position).map(|value| -value), ..turned }
    }

    /// The pose that is a `share` of the way `to` another, turning the short way round at a steady rate.
    pub fn toward(&self, to: &Self, share: f64) -> Self {
        let cosine: f64 = self.attitude.iter().zip(to.attitude).map(|(from, to)| from * to).sum();
        let angle = cosine.abs().min(1.0).acos().max(1e-6);
        let [first, second] = [1.0 - share, share].map(|share| (share * angle).sin() / angle.sin());
        Self {
            time: self.time + (to.time - self.time) * share,
            position: [0, 1, 2].map(|axis| self.position[axis] + (to.position[axis] - self.position[axis]) * share),
            attitude: [0, 1, 2, 3].map(|at| first * self.attitude[at] + second * cosine.signum() * to.attitude[at]),
        }
    }

    /// The seconds between `poses` past which there is a gap: five usual steps, and at least one.
    pub fn longest_gap(poses: &[Self]) -> f64 {
        let mut steps: Vec<_> = poses.windows(2).map(|pair| pair[1].time - pair[0].time).collect();
        steps.sort_unstable_by(f64::total_cmp);
        steps.get(steps.len().saturating_sub(1) / 2).map_or(0.0, |usual| 5.0 * usual).max(1.0)
    }

    /// The pose at `time`, between two `poses` that are at most `longest_gap` seconds apart.
    pub fn at(poses: &[Self], time: f64, longest_gap: f64) -> Option<Self> {
        let next = poses.partition_point(|pose| pose.time < time);
        let (before, after) = (poses[..next].last(), poses.get(next));
        match before.zip(after).filter(|(before, after)| after.time - before.time <= longest_gap) {
            Some((before, after)) => Some(before.toward(after, (time - before.time) / (after.time - before.time))),
            None => before.into_iter().chain(after).find(|pose| (pose.time - time).abs() <= SLACK).copied(),
        }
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
