//! The faults of a stream's values: clipping, frozen channels, repeats and units.

use groundsense_data::{Channel, Sensor};
use serde::Serialize;

use super::Stream;
use super::pace::Stamps;
use crate::input::units::GravityGauge;

/// An IMU's axis is frozen if it holds one value for so many seconds.
const FROZEN: f64 = 2.0;
/// Values have been clipped if so many lie at one extreme, and they are this share of all.
const CLIPPED: (u64, f64) = (5, 1e-4);
/// In rad/s. The widest range of usual gyroscopes, 2000 degrees a second, is less.
const FASTEST_TURN: f32 = 36.0;

/// One channel's values, in SI units as far as its header gives them.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct ChannelSummary {
    pub name: String,
    /// What the file calls it.
    pub header: String,
    /// The unit that the values show.
    pub unit: Option<&'static str>,
    pub min: f32,
    pub max: f32,
    /// Samples without a number.
    pub missing: u64,
    /// Samples at the end of the sensor's range.
    pub clipped: u64,
    /// The longest that it held one value.
    pub frozen_s: f64,
}

struct Watch {
    channel: Channel,
    last: f32,
    /// The least value and the greatest, each with how often it came.
    extremes: [(f32, u64); 2],
    finest_change: f32,
    held_since: f64,
    longest_held: f64,
    missing: u64,
}

impl Watch {
    fn see(&mut self, time: f64, value: f32, is_fresh: bool) {
        if !value.is_finite() {
            return self.missing += 1;
        }
        let change = (value - std::mem::replace(&mut self.last, value)).abs();
        if change == 0.0 {
            self.longest_held = self.longest_held.max(time - self.held_since);
        } else {
            (self.held_since, self.finest_change) = (time, self.finest_change.min(change));
        }
        for (extreme, sign) in self.extremes.iter_mut().zip([-1.0, 1.0]) {
            if sign * value > sign * extreme.0 {
                *extreme = (value, 1);
            } else if value == extreme.0 && is_fresh {
                extreme.1 += 1;
            }
        }
    }

    fn is_imu(&self) -> bool {
        self.channel.sensor < Sensor::Unknown
    }

    /// A coarse sensor at rest meets its extremes often, but they lie only a few of its steps apart.
    fn clipped(&self, samples: u64) -> u64 {
        let has_range = self.is_imu() && self.extremes[1].0 - self.extremes[0].0 > 50.0 * self.finest_change;
        let least = CLIPPED.0.max((CLIPPED.1 * samples as f64) as u64);
        self.extremes.iter().filter(|own| has_range && own.0 != 0.0 && own.1 >= least).map(|own| own.1).sum()
    }
}

pub struct Signal {
    stamps: Stamps,
    watches: Vec<Watch>,
    /// The channels whose changes give the effective rate: the accelerometer's, or else all.
    leading: Vec<usize>,
    axes: [Option<usize>; 3],
    gravity: GravityGauge,
    samples: u64,
    fresh: u64,
}

impl Signal {
    pub fn new(channels: &[Channel]) -> Self {
        let axes = ["ax", "ay", "az"].map(|axis| channels.iter().position(|own| own.name == axis));
        let leading =
            if axes == [None; 3] { (0..channels.len()).collect() } else { axes.into_iter().flatten().collect() };
        let watch = |channel: &Channel| Watch {
            channel: channel.clone(),
            last: f32::NAN,
            extremes: [(f32::INFINITY, 0), (f32::NEG_INFINITY, 0)],
            finest_change: f32::INFINITY,
            held_since: 0.0,
            longest_held: 0.0,
            missing: 0,
        };
        let watches = channels.iter().map(watch).collect();
        Self { stamps: Stamps::new(), watches, leading, axes, gravity: GravityGauge::default(), samples: 0, fresh: 0 }
    }

    pub fn see(&mut self, time: f64, frame: &[f32]) {
        let is_fresh = self.leading.iter().any(|&at| frame[at].is_finite() && frame[at] != self.watches[at].last);
        (self.samples, self.fresh) = (self.samples + 1, self.fresh + u64::from(is_fresh));
        self.stamps.see(time);
        self.watches.iter_mut().zip(frame).for_each(|(watch, &value)| watch.see(time, value, is_fresh));
        let axes = self.axes.map(|axis| axis.map_or(0.0, |at| frame[at]));
        if axes.iter().all(|value| value.is_finite()) {
            self.gravity.see(time, axes);
        }
    }

    fn unit(&self, sensor: Sensor) -> Option<&'static str> {
        let too_fast = |own: &Watch| {
            own.channel.sensor == sensor
                && own.extremes.iter().any(|own| own.0.is_finite() && own.0.abs() > FASTEST_TURN)
        };
        match sensor {
            Sensor::Accelerometer => self.gravity.unit().filter(|_| self.axes[2].is_some()).map(|unit| unit.0),
            Sensor::Gyroscope => self.watches.iter().any(too_fast).then_some("deg/s"),
            _ => None,
        }
    }

    /// `say` hears what would hurt.
    pub fn finish(self, name: String, mut say: impl FnMut(String)) -> Stream {
        let pace = self.stamps.pace(&mut say);
        let effective_rate_hz = pace.rate_hz.map(|rate| rate * self.fresh as f64 / self.samples as f64);
        if let Some((rate, effective)) = pace
            .rate_hz
            .zip(effective_rate_hz)
            .filter(|own| own.1 < 0.85 * own.0 && self.watches.iter().any(Watch::is_imu))
        {
            say(format!("it is logged at {rate:.1} Hz, and its values change at only {effective:.1} Hz"));
        }
        match self.unit(Sensor::Accelerometer) {
            Some("m/s²") => {}
            Some(unit) => say(format!("the accelerometer reads in {unit}, which the jobs convert")),
            None if self.axes == [None; 3] => {}
            None => say(format!(
                "the accelerometer shows no gravity (its median is {:.2}), so its unit and tilt cannot be checked",
                self.gravity.size()
            )),
        }
        if self.unit(Sensor::Gyroscope).is_some() {
            say("the gyroscope reads in degrees or in counts; give its unit in the header, as in \"wx (deg/s)\"".into());
        }
        let mut values = Vec::new();
        for watch in self.watches.iter().filter(|watch| watch.missing < self.samples) {
            let (Channel { name, header, sensor, .. }, [(min, _), (max, _)]) = (watch.channel.clone(), watch.extremes);
            let (clipped, frozen_s, missing) = (watch.clipped(self.samples), watch.longest_held, watch.missing);
            let faults = [
                (clipped > 0).then(|| format!("{name} is clipped in {clipped} samples; it spans {min} to {max}")),
                (min == max && self.samples > 1).then(|| format!("{name} is frozen: it is always {min}")),
                (min < max && frozen_s >= FROZEN).then(|| format!("{name} is frozen for as long as {frozen_s:.1} s")),
                (missing > 0).then(|| format!("{name} has no number in {missing} samples")),
            ];
            faults.into_iter().flatten().filter(|_| watch.is_imu()).for_each(&mut say);
            values.push(ChannelSummary { name, header, unit: self.unit(sensor), min, max, missing, clipped, frozen_s });
        }
        let channels = values.iter().map(|own| own.name.clone()).collect();
        Stream { name, kind: None, samples: self.samples, pace, effective_rate_hz, channels, values }
    }
}
