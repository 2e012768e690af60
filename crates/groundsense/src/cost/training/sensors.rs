//! The sensors behind the `vibration` and `column` costs, in a trail or in recordings beside it.

use std::ops::Range;

use groundsense_core::features::{Layout, Levels};
use groundsense_data::{Entry, Error, Notice, Reading, Result, Run, Trail};
use groundsense_formats::bag;

use crate::Observer;
use crate::cost::CostKind;
use crate::input::source::{Next, Source};
use crate::input::units::{GravityGauge, accel_note};

const AXES: [&str; 3] = ["ax", "ay", "az"];
/// A second of shaking needs so many samples.
const LEAST_SAMPLES: usize = 5;

/// Frames of one or three channels, in the order of time.
#[derive(Default)]
pub struct Series {
    times: Vec<f64>,
    values: Vec<f32>,
}

impl Series {
    fn width(&self) -> usize {
        self.values.len() / self.times.len().max(1)
    }

    pub fn forget_before(&mut self, time: f64) {
        let (old, width) = (self.times.partition_point(|&own| own < time), self.width());
        self.times.drain(..old);
        self.values.drain(..old * width);
    }

    pub fn push(&mut self, time: f64, frame: &[f32]) {
        if frame.iter().all(|value| value.is_finite()) && self.times.last().is_none_or(|&last| time >= last) {
            self.times.push(time);
            self.values.extend(frame);
        }
    }

    /// Brings an accelerometer to m/s², where gravity shows its unit.
    fn in_si(mut self, name: &str, observer: &dyn Observer) -> Self {
        let mut gauge = GravityGauge::default();
        self.times.iter().zip(self.values.as_chunks().0).for_each(|(&time, &axes)| gauge.see(time, axes));
        if let Some(unit) = gauge.unit().filter(|unit| self.width() == AXES.len() && unit.1 != 1.0) {
            observer.notice(Notice::Note(Error::in_file(name, accel_note(unit))));
            self.values.iter_mut().for_each(|value| *value *= unit.1);
        }
        self
    }

    /// The accelerometer in the trail's own columns, if it has one.
    pub fn of_run(trail: &Trail, run: &Run, observer: &dyn Observer) -> Option<Self> {
        let ([x, y, z], mut series) = (AXES.map(|axis| trail.column(axis)), Self::default());
        let columns = [x?, y?, z?];
        run.poses
            .iter()
            .enumerate()
            .for_each(|(at, pose)| series.push(pose.time, &columns.map(|column| run.values[column][at])));
        Some(series.in_si(&trail.name, observer))
    }

    /// What `kind` needs from the `with` recordings of `entry`, or from its bag; `None` if the trail has it all.
    pub fn beside(
        entry: &Entry,
        reading: &Reading,
        trail: &Trail,
        kind: &CostKind,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        let channels = match kind {
            CostKind::Vibration => AXES.to_vec(),
            CostKind::Column(name) => vec![&**name],
            _ => return Ok(None),
        };
        if channels.iter().all(|name| trail.column(name).is_some()) {
            return Ok(None);
        }
        let in_bag = bag::split(&entry.path).map(|(bag, _)| bag);
        let recordings: Vec<_> = entry.with.iter().cloned().chain(in_bag).collect();
        let Some((first, others)) = recordings.split_first() else {
            let cause =
                format!("the {kind} cost needs {}, in the trail or in a manifest's `with` file", channels.join(", "));
            return Err(Error::in_file(
                &trail.name,
                format!("{cause}; its other columns are: {}", trail.columns.join(", ")),
            ));
        };
        let (mut source, mut series) =
            (Source::open(first, || others.to_vec(), &channels, reading, observer)?, Self::default());
        loop {
            match source.next()? {
                Next::Sample(time) => series.push(time, &source.frame()[..channels.len()]),
                Next::Drained => {}
                Next::End => return Ok(Some(series.in_si(source.name(), observer))),
            }
        }
    }

    /// Over `times`: the mean of one channel, or the level of an accelerometer's shaking, as the terrain job takes it.
    pub fn over(&self, times: Range<f64>) -> Option<f64> {
        let [first, last] = [times.start, times.end].map(|end| self.times.partition_point(|&time| time < end - 1e-6));
        let frames = &self.values[first * self.width()..last * self.width()];
        if self.width() == 1 {
            return (last > first)
                .then(|| frames.iter().map(|&value| f64::from(value)).sum::<f64>() / frames.len() as f64);
        }
        let layout = Layout { accel: AXES.len(), gyro: 0, other: 0, held: 0, pairs: 0 };
        (last - first >= LEAST_SAMPLES).then(|| Levels::of(layout, frames).linear.exp().into())
    }
}
