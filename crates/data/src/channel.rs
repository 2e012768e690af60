/// One g, in m/s².
pub const GRAVITY: f64 = 9.80665;

/// What a channel measures. Channels of a model are ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sensor {
    /// An accelerometer's axis, named `ax`, `ay` or `az`.
    Accelerometer,
    /// A gyroscope's axis, named `wx`, `wy` or `wz`.
    Gyroscope,
    /// A column whose name says nothing known.
    Unknown,
    /// Wheel speed, motor current and the like.
    Drive,
}

/// A column of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Its name, without a unit.
    pub name: String,
    /// What the file calls it.
    pub header: String,
    #[allow(missing_docs)]
    pub sensor: Sensor,
    /// The factor from the header's unit to SI; 1 if the header gives none.
    pub to_si: f64,
}
