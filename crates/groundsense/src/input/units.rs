//! Finds units that a header leaves out or gets wrong, from what the sensors show.

pub use groundsense_data::GRAVITY;

/// Gravity is judged over this many seconds from the start.
const SETTLING: f64 = 3.0;
/// ln(180 / π)
pub const LOG_DEGREES: f32 = 4.048_227;

/// An accelerometer's unit, and its factor to m/s².
pub type AccelUnit = (&'static str, f32);

/// Tells an accelerometer's unit by the size of its mean.
#[derive(Default)]
pub struct GravityGauge {
    sums: [f64; 3],
    count: f64,
    first: Option<f64>,
    is_settled: bool,
}

impl GravityGauge {
    #[inline]
    pub fn see(&mut self, time: f64, axes: [f32; 3]) {
        // Some sensors send zeros while they start.
        if !self.is_settled && axes != [0.0; 3] {
            self.sums.iter_mut().zip(axes).for_each(|(sum, axis)| *sum += f64::from(axis));
            self.count += 1.0;
            self.is_settled = (time - *self.first.get_or_insert(time)).abs() > SETTLING;
        }
    }

    /// The size of the mean, in the recording's unit.
    pub fn size(&self) -> f64 {
        self.sums.iter().map(|sum| sum * sum).sum::<f64>().sqrt() / self.count.max(1.0)
    }

    /// The unit in which the mean is gravity, if there is one.
    pub fn unit(&self) -> Option<AccelUnit> {
        let units = [("m/s²", 1.0, 1.8), ("g", GRAVITY, 1.35), ("mg", GRAVITY / 1000.0, 1.35)];
        let fits =
            |&(_, factor, slack): &(_, f64, f64)| (1.0 / slack..slack).contains(&(self.size() * factor / GRAVITY));
        units.into_iter().find(fits).map(|(name, factor, _)| (name, factor as f32))
    }
}

/// What to tell the user of a conversion from `unit`.
pub fn accel_note((name, _): AccelUnit) -> String {
    format!("gravity shows that the accelerometer reads in {name}; converted to m/s²")
}

/// Why a recording in which `gauge` found no gravity does not fit the others.
pub fn no_gravity(gauge: &GravityGauge) -> String {
    let size = gauge.size();
    format!(
        "the accelerometer's mean is {size:.3}, which is not gravity in m/s², g or mg, as it was in the training data"
    )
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
    pub const NOTE: &str = "much of this is unfamiliar, and without gravity the accelerometer's unit cannot be checked; \
                            if it differs from the training data's, give both in the headers, as in \"ay (g)\"";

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
