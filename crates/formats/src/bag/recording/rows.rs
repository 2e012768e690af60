//! A topic's messages as rows of numbers, each with its time.

use groundsense_data::{Error, Notice, Result};

use super::joints;
use super::stream::{FIX, Stream};
use crate::bag::{Bag, Plan, Reader};
use crate::recording::Row;

/// Topics whose lags differ by more than this many seconds are stamped by different clocks.
const MOST_LATENCY: f64 = 0.5;

/// Another topic, onto whose clock the times are put.
struct Reference {
    topic: usize,
    stamp: Option<(Plan, f64)>,
}

pub struct Rows {
    reader: Reader,
    topic: usize,
    /// Of the selected channels, then of their gates, then of the stamp.
    plan: Plan,
    values: Vec<f64>,
    /// For each selected channel, its place in a frame, its factor to SI and its name.
    selected: Vec<(usize, f64, String)>,
    gates: usize,
    /// Whether a message that a gate marks is merely no row.
    may_lack: bool,
    /// The paths of the selected joints and their latest values, if it is a topic of joints.
    joints: Option<(Vec<String>, Vec<f64>)>,
    stamp_unit: Option<f64>,
    reference: Option<Reference>,
    /// Of the log time behind the clock in use, when it was last seen.
    lag: f64,
    /// The last message's log time.
    pub logged: f64,
}

impl Rows {
    /// `selected` are channels with their places. The times are on the clock of `reference`, if there is one.
    pub fn start(bag: &Bag, stream: &Stream, selected: &[(usize, usize)], reference: Option<&Stream>) -> Result<Self> {
        let kind = &bag.topics()[stream.topic].kind;
        let reference = reference.filter(|other| (other.lag - stream.lag).abs() > MOST_LATENCY);
        let stamp = stream.stamp.as_ref().filter(|_| reference.is_none());
        let fields = || selected.iter().map(|&(channel, _)| &stream.fields[channel]);
        let mut paths: Vec<String> = fields().map(|field| field.path.clone()).collect();
        let joints = (kind == joints::KIND).then(|| (std::mem::take(&mut paths), vec![f64::NAN; selected.len()]));
        let mut gates: Vec<&str> = fields().filter_map(|field| field.gate).collect();
        gates.dedup();
        paths.extend(gates.iter().map(|&gate| gate.into()).chain(stamp.map(|stamp| stamp.0.clone())));
        let plan = |stream: &Stream, paths: &[String]| {
            Plan::new(&stream.schema, paths).map_err(|error| Error::in_file(bag.name(), error))
        };
        let clock = |other: &Stream| {
            let stamp = other.stamp.clone().map(|(path, unit)| plan(other, &[path]).map(|plan| (plan, unit)));
            stamp.transpose().map(|stamp| Reference { topic: other.topic, stamp })
        };
        let (lag, reference) = (reference.unwrap_or(stream).lag, reference.map(clock).transpose()?);
        let followed =
            reference.as_ref().filter(|other| other.stamp.is_some()).map_or(stream.topic, |other| other.topic);
        let describe = |&(channel, place): &(usize, usize)| {
            (place, stream.channels[channel].to_si, stream.channels[channel].name.clone())
        };
        Ok(Self {
            reader: bag.read(&[stream.topic, followed]),
            topic: stream.topic,
            plan: plan(stream, &paths)?,
            values: vec![0.0; paths.len()],
            selected: selected.iter().map(describe).collect(),
            gates: gates.len(),
            may_lack: kind == FIX,
            joints,
            stamp_unit: stamp.map(|stamp| stamp.1),
            reference,
            lag,
            logged: f64::NAN,
        })
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.reader.take_notices()
    }

    /// The next row, or why the next message is none.
    #[inline]
    pub fn next(&mut self, frame: &mut [f32], allows_missing: bool) -> std::result::Result<Row, String> {
        let misfit = || "it does not fit its type".to_owned();
        while let Some(message) = self.reader.next_message() {
            if message.topic != self.topic {
                // The clocks may run at different paces, as a simulator's does, so the lag is followed.
                let mut stamp = [0.0];
                if let Some(Reference { stamp: Some((plan, unit)), .. }) = &self.reference
                    && plan.read(message.cursor(), &mut stamp).is_some_and(|()| stamp[0] > 0.0)
                {
                    self.lag = message.time - stamp[0] * unit;
                }
                continue;
            }
            self.logged = message.time;
            self.plan.read(message.cursor(), &mut self.values).ok_or_else(misfit)?;
            let (mut values, rest) = self.values.split_at(if self.joints.is_some() { 0 } else { self.selected.len() });
            if let Some((paths, latest)) = &mut self.joints {
                let has_any = joints::read(message.cursor(), paths, latest).ok_or_else(misfit)?;
                if !has_any || (!allows_missing && latest.iter().any(|value| value.is_nan())) {
                    continue;
                }
                values = latest;
            }
            let mut time = message.time - self.lag;
            // A stamp that was left at 0 is made up from the log time, unless the clock has only just started.
            if let Some(stamp) = self.stamp_unit.map(|unit| rest[self.gates] * unit)
                && (stamp > 0.0 || (stamp == 0.0 && time < MOST_LATENCY))
            {
                (time, self.lag) = (stamp, message.time - stamp);
            }
            match rest[..self.gates].iter().any(|&gate| gate < 0.0) {
                true if self.may_lack => continue,
                true if !allows_missing => return Err("its covariance of -1 marks a channel as absent".into()),
                _ => {}
            }
            for ((place, to_si, name), &value) in self.selected.iter().zip(values) {
                frame[*place] = value as f32 * *to_si as f32;
                if !frame[*place].is_finite() && !allows_missing {
                    return Err(format!("{name} is {value}, not a finite number"));
                }
            }
            return Ok(Row::Sample(time));
        }
        Ok(Row::End)
    }
}
