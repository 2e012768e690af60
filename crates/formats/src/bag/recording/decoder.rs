//! The selected channels of one message after another, from a bag or as they arrive.

use groundsense_data::Result;

use super::joints;
use super::stream::{FIX, Stream};
use crate::bag::{Cursor, Plan};
use crate::recording::Exact;

/// What a message held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decoded {
    /// The channels, with the stamp in seconds if there is one.
    Sample(Option<f64>),
    /// Other joints than those wanted, or no fix.
    Nothing,
}

pub struct Decoder {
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
    pub exact: Exact,
}

impl Decoder {
    /// `selected` are channels with their places.
    pub fn new(kind: &str, stream: &Stream, selected: &[(usize, usize)], reads_stamp: bool) -> Result<Self> {
        let stamp = stream.stamp.as_ref().filter(|_| reads_stamp);
        let fields = || selected.iter().map(|&(channel, _)| &stream.fields[channel]);
        let mut paths: Vec<String> = fields().map(|field| field.path.clone()).collect();
        let joints = (kind == joints::KIND).then(|| (std::mem::take(&mut paths), vec![f64::NAN; selected.len()]));
        let mut gates: Vec<&str> = fields().filter_map(|field| field.gate).collect();
        gates.dedup();
        paths.extend(gates.iter().map(|&gate| gate.into()).chain(stamp.map(|stamp| stamp.0.clone())));
        let describe = |&(channel, place): &(usize, usize)| {
            (place, stream.channels[channel].to_si, stream.channels[channel].name.clone())
        };
        Ok(Self {
            plan: Plan::new(&stream.schema, &paths)?,
            values: vec![0.0; paths.len()],
            selected: selected.iter().map(describe).collect(),
            gates: gates.len(),
            may_lack: kind == FIX,
            joints,
            stamp_unit: stamp.map(|stamp| stamp.1),
            exact: Exact::default(),
        })
    }

    /// Puts a message's channels in `frame`, or says why it cannot.
    #[inline]
    pub fn decode(
        &mut self,
        message: Cursor,
        frame: &mut [f32],
        allows_missing: bool,
    ) -> std::result::Result<Decoded, String> {
        let misfit = || "it does not fit its type".to_owned();
        self.plan.read(message.clone(), &mut self.values).ok_or_else(misfit)?;
        let (mut values, rest) = self.values.split_at(if self.joints.is_some() { 0 } else { self.selected.len() });
        if let Some((paths, latest)) = &mut self.joints {
            let has_any = joints::read(message, paths, latest).ok_or_else(misfit)?;
            if !has_any || (!allows_missing && latest.iter().any(|value| value.is_nan())) {
                return Ok(Decoded::Nothing);
            }
            values = latest;
        }
        match rest[..self.gates].iter().any(|&gate| gate < 0.0) {
            true if self.may_lack => return Ok(Decoded::Nothing),
            true if !allows_missing => return Err("its covariance of -1 marks a channel as absent".into()),
            _ => {}
        }
        for ((place, to_si, name), &value) in self.selected.iter().zip(values) {
            frame[*place] = self.exact.narrow(*place, value) * *to_si as f32;
            if !frame[*place].is_finite() && !allows_missing {
                return Err(format!("{name} is {value}, not a finite number"));
            }
        }
        Ok(Decoded::Sample(self.stamp_unit.map(|unit| rest[self.gates] * unit).filter(|stamp| stamp.is_finite())))
    }
}
