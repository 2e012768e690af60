//! Finds units that a header leaves out or gets wrong, from what the sensors show.

use groundsense_core::track::units::accel_unit;
pub use groundsense_core::track::units::{AccelUnit, GyroGauge, LOG_DEGREES, rescale};
use groundsense_learn::scores::quantile;

/// Gravity is judged over this many seconds from the start.
const SETTLING: f64 = 3.0;

/// Tells an accelerometer's unit by the size of its median, which a wild sample cannot move.
#[derive(Default)]
pub struct GravityGauge {
    samples: Vec<[f32; 3]>,
    first: Option<f64>,
    settled_size: Option<f64>,
}

impl GravityGauge {
    #[inline]
    pub fn see(&mut self, time: f64, axes: [f32; 3]) {
        // Some sensors send zeros while they start.
        if self.settled_size.is_none() && axes != [0.0; 3] {
            self.samples.push(axes);
            if (time - *self.first.get_or_insert(time)).abs() > SETTLING || self.samples.len() >= 10_000 {
                self.settled_size = Some(self.size());
                self.samples = Vec::new();
            }
        }
    }

    /// The size of the median, in the recording's unit.
    pub fn size(&self) -> f64 {
        let median = |axis: usize| quantile(self.samples.iter().map(|axes| axes[axis]).collect(), 0.5).unwrap_or(0.0);
        self.settled_size.unwrap_or_else(|| (0..3).map(|axis| f64::from(median(axis)).powi(2)).sum::<f64>().sqrt())
    }

    /// The unit in which the median is gravity, if there is one.
    pub fn unit(&self) -> Option<AccelUnit> {
        accel_unit(self.size() as f32)
    }
}

/// What to tell the user of a conversion from `unit`.
pub fn accel_note((name, _): AccelUnit) -> String {
    format!("gravity shows that the accelerometer reads in {name}; converted to m/s²")
}

/// Why a recording in which `gauge` found no gravity does not fit the others.
pub fn no_gravity(gauge: &GravityGauge, others: &str) -> String {
    let size = gauge.size();
    format!("the accelerometer's median is {size:.3}, which is not gravity in m/s², g or mg, as it is in {others}")
}

/// What to tell the user when the gyroscope is multiplied by e^`log_gain`.
pub fn gyro_note(log_gain: f32) -> String {
    let (found, wanted) = if log_gain < 0.0 { ("degrees", "radians") } else { ("radians", "degrees") };
    format!("against the accelerometer, the gyroscope reads in {found} where the training data has {wanted}; converted")
}

/// What to tell the user when the unit of an accelerometer that shows no gravity is in doubt.
pub const UNIT_DOUBT: &str = "much of this is unfamiliar, and without gravity the accelerometer's unit cannot be \
                              checked; if it differs from the training data's, give both in the headers, \
                              as in \"ay (g)\"";
