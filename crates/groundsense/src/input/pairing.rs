//! Pairs a gyroscope's samples with those of an accelerometer that has stamps of its own.
//!
//! Interpolating would dull the vibration, and taking the nearest sample would repeat and skip some wherever the
//! stamps lie half a period apart. So once the two go in step they stay so, until they have drifted a period apart.

/// How far a sample may lie from its partner, in periods.
const SLACK: f64 = 0.9;

#[derive(Default)]
pub struct Pairing {
    period: f64,
    /// For how many of the accelerometer's samples the gyroscope has moved on by one.
    in_step: u32,
}

impl Pairing {
    /// Whether to leave the sample stamped `held` for that stamped `ahead`, after so many `steps` toward `time`.
    #[inline]
    pub fn moves_on(&mut self, time: f64, [held, ahead]: [f64; 2], steps: u32) -> bool {
        let is_nearer = ahead - time <= time - held || ahead <= time;
        let moves = match steps {
            0 => is_nearer || (self.in_step >= 2 && ahead - time < SLACK * self.period),
            1 => is_nearer && time - held > SLACK * self.period,
            _ => is_nearer,
        };
        if !moves {
            self.in_step = if steps == 1 { self.in_step.saturating_add(1) } else { 0 };
        } else if self.period > 0.0 {
            self.period += 0.05 * ((ahead - held).clamp(0.0, 10.0 * self.period) - self.period);
        } else {
            self.period = ahead - held;
        }
        moves
    }
}
