//! Finds units that a header leaves out or gets wrong, from what the sensors show.

pub use groundsense_core::track::units::{AccelUnit, GyroGauge, LOG_DEGREES, accel_unit, rescale};
use groundsense_learn::scores::quantile;

/// Samples are averaged over spells of this many seconds, so that no vibration passes for an offset.
const SPELL: f64 = 0.125;
/// Gravity is the median of the latest spells, which a wild sample cannot move.
const SPELLS: usize = 24;
/// Once there are so many spells, it is read after each so many more.
const SPELLS_TO_A_READING: usize = 8;
/// Gravity that is off by this factor is noted. It may be a gain, or only another cheap sensor's offset.
pub const NOTED_GAIN: f32 = 1.04;
/// No offset explains this one, and answers are not trusted.
pub const WRONG_GAIN: f32 = 1.1;

/// The size of gravity over a stream's last three seconds, in the accelerometer's own unit.
#[derive(Default)]
pub struct GravityMeter {
    began: f64,
    sums: [f64; 3],
    count: f64,
    /// A ring of each axis's latest spells.
    means: [[f32; SPELLS]; 3],
    spells: usize,
    is_alive: [bool; 3],
    size: f32,
}

impl GravityMeter {
    /// Takes a sample, with zero for an axis that is not there. About once a second, it tells of a new reading.
    #[inline]
    pub fn see(&mut self, time: f64, axes: [f32; 3]) -> bool {
        // Some sensors send zeros while they start.
        if axes == [0.0; 3] {
            return false;
        }
        let has_read = (self.count == 0.0 || (time - self.began).abs() >= SPELL) && self.begin_spell(time);
        self.sums.iter_mut().zip(axes).for_each(|(sum, value)| *sum += f64::from(value));
        self.count += 1.0;
        has_read
    }

    fn begin_spell(&mut self, time: f64) -> bool {
        let (sums, count) = (std::mem::take(&mut self.sums), std::mem::take(&mut self.count));
        self.began = time;
        if count == 0.0 {
            return false;
        }
        for (axis, sum) in sums.into_iter().enumerate() {
            self.means[axis][self.spells % SPELLS] = (sum / count) as f32;
            self.is_alive[axis] |= sum != 0.0;
        }
        self.spells += 1;
        let (known, is_due) = (self.spells.min(SPELLS), self.spells.is_multiple_of(SPELLS_TO_A_READING));
        if is_due || self.spells < SPELLS_TO_A_READING {
            let median = |mut own: [f32; SPELLS]| *own[..known].select_nth_unstable_by(known / 2, f32::total_cmp).1;
            self.size = length(self.means.map(median));
        }
        is_due
    }

    /// Zero until the sensor has shown anything.
    pub fn size(&self) -> f32 {
        if self.spells > 0 { self.size } else { length(self.sums.map(|sum| (sum / self.count.max(1.0)) as f32)) }
    }

    /// Whether the size is sure enough to show a gain. With an axis missing, a slope changes it too.
    pub fn shows_gain(&self) -> bool {
        self.spells >= SPELLS_TO_A_READING && self.is_alive == [true; 3]
    }
}

fn length([x, y, z]: [f32; 3]) -> f32 {
    x.hypot(y).hypot(z)
}

/// The size of gravity over a whole recording.
#[derive(Default)]
pub struct GravityGauge {
    pub meter: GravityMeter,
    /// About one for each second.
    pub readings: Vec<f32>,
}

impl GravityGauge {
    #[inline]
    pub fn see(&mut self, time: f64, axes: [f32; 3]) {
        if self.meter.see(time, axes) {
            self.readings.push(self.meter.size());
        }
    }

    /// The median reading, in the recording's unit.
    pub fn size(&self) -> f32 {
        quantile(self.readings.clone(), 0.5).unwrap_or_else(|| self.meter.size())
    }

    /// The unit in which that is gravity, if there is one.
    pub fn unit(&self) -> Option<AccelUnit> {
        accel_unit(self.size())
    }
}

/// Whether gravity of this `size` in m/s² lies more than `factor` outside the usual range of sizes.
pub fn is_other_gain(size: f32, [least, most]: [f32; 2], factor: f32) -> bool {
    // On a leg, the steps move the size far more than any offset does.
    let spread = most - least;
    !((least / factor).min(least - spread)..=(most * factor).max(most + spread)).contains(&size)
}

/// What to tell the user of such a `size`.
pub fn gain_note(size: f32, [least, most]: [f32; 2], others: &str) -> String {
    format!(
        "gravity measures {size:.1} m/s², and {:.1} in {others}, so the ground may feel rougher or smoother too; \
         check the accelerometer's range and calibration",
        least.midpoint(most)
    )
}

/// What to tell the user of a conversion from `unit`.
pub fn accel_note((name, _): AccelUnit) -> String {
    format!("gravity shows that the accelerometer reads in {name}; converted to m/s²")
}

/// Why a recording whose accelerometer shows this `size` does not fit the others.
pub fn no_gravity(size: f32, others: &str) -> String {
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
