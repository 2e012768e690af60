use super::{FLOOR, LARGEST, Layout, MAX_VIBRATION, MIN_WINDOW};
use crate::simd::{LANES, Lanewise, ln_in_place};

/// How strongly a window shakes, as natural logarithms of root-mean-square values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// The deviation of the accelerometer's axes; without one, of the other channels but the gyroscope's.
    pub linear: f32,
    /// The deviation of the gyroscope's axes.
    pub angular: f32,
    /// The gyroscope's steps between samples against the accelerometer's. It differs little between
    /// terrains, and degrees for radians add ln 57.3 to it. `None` if either is missing, frozen, spiked or off the scale.
    pub gyro_ratio: Option<f32>,
}

impl Levels {
    /// Measures a window of frames.
    pub fn of(layout: Layout, window: &[f32]) -> Self {
        let (width, count) = (layout.width(), (window.len() / layout.width()) as f32);
        let [mut variances, mut steps, mut largest_steps] = [[0.0; MAX_VIBRATION]; 3];
        for channel in 0..layout.vibration() {
            let (first, mut last) = (window[channel], window[channel]);
            let (mut sum, mut squares, mut step_squares, mut largest) = (0.0, 0.0, 0.0, 0.0);
            for &value in window[channel..].iter().step_by(width) {
                sum += value - first;
                squares += (value - first) * (value - first);
                let step_square = (value - last) * (value - last);
                step_squares += step_square;
                largest = if step_square > largest { step_square } else { largest };
                last = value;
            }
            (variances[channel], steps[channel]) = ((squares - sum * sum / count) / count, step_squares / count);
            largest_steps[channel] = largest / count;
        }
        let (accel, gyro) = (0..layout.accel, layout.gyro_axes());
        let linear = if accel.is_empty() { gyro.end..layout.vibration() } else { accel.clone() };
        // One wild sample makes two steps, which then hold nearly all of the sum.
        let is_spiked = |axes: core::ops::Range<usize>| {
            count >= 32.0 && largest_steps[axes.clone()].iter().sum::<f32>() > 0.3 * steps[axes].iter().sum::<f32>()
        };
        let is_steady = !is_spiked(accel.clone()) && !is_spiked(gyro.clone());
        let parts = [&variances[linear], &variances[gyro.clone()], &steps[accel], &steps[gyro]];
        let mut logs = [1.0; LANES];
        for (log, part) in logs.iter_mut().zip(parts) {
            // A sum that has overflowed is NaN, and must not pass for a robot that stands.
            *log = (part.iter().sum::<f32>() / part.len().max(1) as f32).at_most(LARGEST);
        }
        let both_move = is_steady && logs[2..4].iter().all(|&steps| FLOOR < steps && steps < LARGEST);
        ln_in_place(&mut logs);
        Self { linear: logs[0] / 2.0, angular: logs[1] / 2.0, gyro_ratio: both_move.then(|| (logs[3] - logs[2]) / 2.0) }
    }
}

/// What the sensors showed in training, against which a window's [`Levels`] are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Norms {
    /// The highest [`Levels::linear`] of a robot that is not moving.
    pub still_linear: f32,
    /// Its highest [`Levels::angular`].
    pub still_angular: f32,
    /// The range of [`Levels::gyro_ratio`], by which the gyroscope's unit is checked.
    pub gyro_ratios: Option<[f32; 2]>,
    /// Whether the accelerometer showed gravity, by which its unit is checked.
    pub senses_gravity: bool,
}

impl Norms {
    /// Whether neither sensor shows any movement.
    pub fn is_still(&self, levels: &Levels) -> bool {
        levels.linear <= self.still_linear && levels.angular <= self.still_angular
    }

    /// Whether a window with these `levels` is still, or its last quarter is. Such a window must not
    /// move the filter: as the robot stops, any ground feels like the smoothest.
    pub fn has_stopped(&self, layout: Layout, window: &[f32], levels: &Levels) -> bool {
        let last = (window.len() / layout.width() / 4).max(MIN_WINDOW) * layout.width();
        self.is_still(levels) || self.is_still(&Levels::of(layout, &window[window.len() - last..]))
    }
}
