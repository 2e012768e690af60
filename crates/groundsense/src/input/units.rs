//! Finds units that a header leaves out or gets wrong, from what the sensors show.

use groundsense_data::GRAVITY;
use groundsense_learn::scores::quantile;

/// Gravity is judged over this many seconds from the start.
const SETTLING: f64 = 3.0;
/// ln(180 / π)
pub const LOG_DEGREES: f32 = 4.048_227;

/// An accelerometer's unit, and its factor to m/s².
pub type AccelUnit = (&'static str, f32);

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
        let size = self.size();
        let units = [("m/s²", 1.0, 1.8), ("g", GRAVITY, 1.35), ("mg", GRAVITY / 1000.0, 1.35)];
        let fits = |&(_, factor, slack): &(_, f64, f64)| (1.0 / slack..slack).contains(&(size * factor / GRAVITY));
        units.into_iter().find(fits).map(|(name, factor, _)| (name, factor as f32))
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

/// Tells whether a gyroscope's unit is the training data's, by the mean of `Levels::gyro_ratio` so far.
#[derive(Default)]
pub struct GyroGauge {
    sum: f64,
    count: f64,
}

impl GyroGauge {
    /// Takes a moving window's ratio.
    pub fn see(&mut self, ratio: f32) {
        self.sum += f64::from(ratio);
        self.count += 1.0;
    }

    /// The logarithm of the gain that brings the mean into the `usual` range; `None` if no unit does.
    pub fn log_gain(&self, usual: [f32; 2]) -> Option<f32> {
        let mean = (self.sum / self.count) as f32;
        let fits = |&log_gain: &f32| {
            // Changing the unit takes better evidence than keeping it.
            let slack = if log_gain == 0.0 { 1.2 } else { 0.6 };
            self.count == 0.0 || (usual[0] - slack..usual[1] + slack).contains(&(mean + log_gain))
        };
        [0.0, -LOG_DEGREES, LOG_DEGREES].into_iter().find(fits)
    }
}

/// Doubts the unit of an accelerometer that shows no gravity, while many of its recent windows are unfamiliar.
#[derive(Default)]
pub struct UnitDoubt {
    share: f32,
    pub was_raised: bool,
}

impl UnitDoubt {
    pub const NOTE: &str = "much of this is unfamiliar, and without gravity the accelerometer's unit cannot be \
                            checked; if it differs from the training data's, give both in the headers, \
                            as in \"ay (g)\"";

    /// Takes a moving window, which comes `advance` window lengths after the last. `true` while in doubt.
    pub fn see(&mut self, is_unfamiliar: bool, advance: f32) -> bool {
        self.share += (advance / 15.0).min(0.1) * (f32::from(is_unfamiliar) - self.share);
        self.share > 0.15
    }
}

/// Multiplies `channels` of each frame of `width` values by `gain`.
pub fn rescale(frames: &mut [f32], width: usize, channels: std::ops::Range<usize>, gain: f32) {
    if gain != 1.0 {
        frames.chunks_exact_mut(width).flat_map(|frame| &mut frame[channels.clone()]).for_each(|value| *value *= gain);
    }
}
