//! A topic of a running ROS 2 graph. Its channels have the names that they would have in a bag.

use std::sync::Arc;

use groundsense_data::{Error, Reading, Result, key};

use super::decoder::{Decoded, Decoder};
use super::stream::{IMU, PROBED, Stream};
use super::{choice, joints};
use crate::bag::{Bag, Contents, Cursor, Encoding, Topic};

/// Reads the wanted channels out of a topic's messages.
pub struct LiveTopic {
    /// Has the topic, and no messages.
    bag: Bag,
    reading: Reading,
    wanted: Vec<String>,
    /// The first messages, which show what channels there are.
    probed: Vec<Vec<u8>>,
    decoder: Option<Decoder>,
    found: Vec<(usize, bool)>,
}

impl LiveTopic {
    /// `kind` is spelt as `sensor_msgs/Imu`, and must be a standard type. A channel's place is that in `wanted`.
    pub fn new(name: &str, kind: &str, wanted: &[&str], reading: &Reading) -> Result<Self> {
        let topic = Topic {
            name: name.into(),
            kind: kind.into(),
            count: 1,
            encoding: Encoding::Cdr,
            definition: Arc::default(),
        };
        topic.schema().map_err(|_| Error::in_file(name, format!("carries {kind}, which is not a standard type")))?;
        let (parts, notices) = Default::default();
        let bag = Bag(Arc::new(Contents { name: name.into(), parts, topics: vec![topic], notices }));
        let wanted = wanted.iter().map(|&name| name.into()).collect();
        Ok(Self { bag, reading: reading.clone(), wanted, probed: Vec::new(), decoder: None, found: Vec::new() })
    }

    /// Whether the user's `reading` names it, alone or before a field.
    pub fn is_named(&self) -> bool {
        choice::is_named(&self.bag, &self.reading, 0)
    }

    /// The place of each wanted channel that it has shown, and whether `--column` named it.
    pub fn found(&self) -> &[(usize, bool)] {
        &self.found
    }

    fn probe(&mut self, message: &[u8]) -> Result<()> {
        let kind = &self.bag.topics()[0].kind;
        self.probed.push(message.into());
        let stream = Stream::of(&self.bag, 0, &self.reading, self.probed.iter().map(Vec::as_slice));
        let stream = stream.inspect_err(|_| drop(self.probed.pop()))?;
        let find = |name: &String| stream.channels.iter().position(|own| key(&own.name) == key(name));
        let selected: Vec<_> = self.wanted.iter().zip(0..).filter_map(|(name, at)| Some((find(name)?, at))).collect();
        let is_named = |channel: usize| stream.named.contains(&stream.channels[channel].name);
        let found: Vec<_> = selected.iter().map(|&(channel, place)| (place, is_named(channel))).collect();
        if self.decoder.is_none() || found != self.found {
            (self.decoder, self.found) = (Some(Decoder::new(kind, &stream, &selected, true)?), found);
        }
        Ok(())
    }

    /// Puts the channels of a message, given with its CDR header, in their places in `frame`.
    pub fn decode(&mut self, message: &[u8], frame: &mut [f32]) -> Result<Decoded> {
        // Several publishers share a topic of joints, and an IMU may start one sensor before the other.
        let may_grow = [joints::KIND, IMU].contains(&&*self.bag.topics()[0].kind) && self.probed.len() < PROBED;
        if self.decoder.is_none() || may_grow {
            self.probe(message)?;
        }
        let Some(decoder) = &mut self.decoder else { return Ok(Decoded::Nothing) };
        let decoded = decoder.decode(Cursor::new(message, Encoding::Cdr), frame, false);
        decoded.map_err(|cause| Error::in_file(self.bag.name(), format!("a message was left out: {cause}")))
    }
}
