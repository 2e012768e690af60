//! Tells a sensor's unit from what it shows.

/// Standard gravity, in m/s².
const GRAVITY: f32 = 9.806_65;
/// ln(180 / π)
pub const LOG_DEGREES: f32 = 4.048_227;

/// An accelerometer's unit, and its factor to m/s².
pub type AccelUnit = (&'static str, f32);

/// The unit in which `size` is gravity, if there is one.
pub fn accel_unit(size: f32) -> Option<AccelUnit> {
    let units = [("m/s²", 1.0, 1.8), ("g", GRAVITY, 1.35), ("mg", GRAVITY / 1000.0, 1.35)];
    let fits = |&(_, factor, slack): &(_, f32, f32)| (1.0 / slack..slack).contains(&(size * factor / GRAVITY));
    units.into_iter().find(fits).map(|(name, factor, _)| (name, factor))
}

/// Tells an accelerometer's unit by the vote of the windows whose mean is gravity in any. The first cannot decide
/// alone: a sensor that sends zeros while it starts shows a tenth of gravity on its way up.
#[derive(Default)]
pub(crate) struct AccelGauge {
    /// To m/s².
    pub gain: Option<f32>,
    /// The votes by which that is ahead.
    lead: u16,
}

impl AccelGauge {
    /// Takes the size of a window's mean. Returns whether that changed the gain.
    pub fn see(&mut self, size: f32) -> bool {
        let (Some((_, gain)), before) = (accel_unit(size), self.gain) else { return false };
        match self.lead {
            _ if before == Some(gain) => self.lead = self.lead.saturating_add(1),
            0 => self.gain = Some(gain),
            _ => self.lead -= 1,
        }
        self.gain != before
    }
}

/// Tells whether a gyroscope's unit is the training data's, by the mean of `Levels::gyro_ratio` so far.
#[derive(Default)]
pub struct GyroGauge {
    /// In 65,536ths, which keeps a long sum exact without double precision.
    sum: i64,
    count: u64,
    /// The ratios that were left out of the sum.
    wild: u64,
}

impl GyroGauge {
    /// Takes a moving window's ratio.
    pub fn see(&mut self, ratio: f32) {
        self.sum += i64::from((ratio * 65_536.0) as i32);
        self.count += 1;
    }

    /// As [`Self::see`], but a ratio that is far from the `usual` range in every unit is only counted. A few such
    /// windows would else drag the mean to another unit, long after they have passed.
    pub(crate) fn see_unless_wild(&mut self, ratio: f32, usual: [f32; 2]) {
        const REACH: f32 = LOG_DEGREES + 2.0;
        if (usual[0] - REACH..usual[1] + REACH).contains(&ratio) { self.see(ratio) } else { self.wild += 1 }
    }

    /// The logarithm of the gain that brings the mean into the `usual` range; `None` if no unit does.
    pub fn log_gain(&self, usual: [f32; 2]) -> Option<f32> {
        let mean = self.sum as f32 / 65_536.0 / self.count as f32;
        let fits = |&log_gain: &f32| {
            // Changing the unit takes better evidence than keeping it.
            let slack = if log_gain == 0.0 { 1.2 } else { 0.6 };
            self.count == 0 || (usual[0] - slack..usual[1] + slack).contains(&(mean + log_gain))
        };
        [0.0, -LOG_DEGREES, LOG_DEGREES].into_iter().find(fits).filter(|_| self.wild <= self.count)
    }
}

/// Multiplies `channels` of each frame of `width` values by `gain`.
pub fn rescale(frames: &mut [f32], width: usize, channels: core::ops::Range<usize>, gain: f32) {
    if gain != 1.0 {
        frames.chunks_exact_mut(width).flat_map(|frame| &mut frame[channels.clone()]).for_each(|value| *value *= gain);
    }
}
