//! A topic's messages as rows of numbers, each with its time.

use groundsense_data::{Channel, Error, Notice, Reading, Result};

use super::decoder::{Decoded, Decoder};
use super::stream::Stream;
use super::{error_at, name_of};
use crate::bag::{Bag, Message, Plan, Reader};
use crate::recording::Row;

/// Topics whose lags differ by more than this many seconds are stamped by different clocks.
const MOST_LATENCY: f64 = 0.5;

type Outcome<T> = std::result::Result<T, String>;

/// Another topic, onto whose clock the times are put.
struct Reference {
    topic: usize,
    stamp: Option<(Plan, f64)>,
}

pub struct Timed {
    pub decoder: Decoder,
    /// Of the log time behind the clock in use, when it was last seen.
    lag: f64,
}

impl Timed {
    /// The time of a message that is a row, or why it is damaged.
    #[inline]
    fn read(&mut self, message: &Message, frame: &mut [f32], allows_missing: bool) -> Outcome<Option<f64>> {
        let Decoded::Sample(stamp) = self.decoder.decode(message.cursor(), frame, allows_missing)? else {
            return Ok(None);
        };
        let mut time = message.time - self.lag;
        // A stamp that was left at 0 is made up from the log time, unless the clock has only just started.
        if let Some(stamp) = stamp
            && (stamp > 0.0 || (stamp == 0.0 && time < MOST_LATENCY))
        {
            (time, self.lag) = (stamp, message.time - stamp);
        }
        Ok(Some(time))
    }
}

/// All channels of a topic, out of messages that the caller reads. One without a number is NaN.
pub struct TopicRows {
    name: String,
    #[allow(missing_docs)]
    pub channels: Vec<Channel>,
    timed: Result<Timed>,
}

impl TopicRows {
    #[allow(missing_docs)]
    pub fn new(bag: &Bag, topic: usize, reading: &Reading) -> Result<Self> {
        let stream = Stream::probe(bag, topic, reading)?;
        let all: Vec<_> = (0..stream.channels.len()).zip(0..).collect();
        let decoder = Decoder::new(&bag.topics()[topic].kind, &stream, &all, true);
        let timed = decoder.map(|decoder| Timed { decoder, lag: stream.lag });
        let timed = timed.map_err(|error| Error::in_file(bag.name(), error));
        Ok(Self { name: name_of(bag, topic), channels: stream.channels, timed })
    }

    /// Puts a message's channels in `frame`. `None` if it holds none.
    #[inline]
    pub fn read(&mut self, message: &Message, frame: &mut [f32]) -> Result<Option<Row>> {
        Ok(match self.timed.as_mut().map_err(|error| error.clone())?.read(message, frame, true) {
            Ok(time) => time.map(Row::Sample),
            Err(cause) => Some(Row::Damaged(error_at(&self.name, message.time, &cause))),
        })
    }
}

pub struct Rows {
    reader: Reader,
    topic: usize,
    pub timed: Timed,
    reference: Option<Reference>,
    /// The last message's log time.
    pub logged: f64,
}

impl Rows {
    /// `selected` are channels with their places. The times are on the clock of `reference`, if there is one.
    pub fn start(bag: &Bag, stream: &Stream, selected: &[(usize, usize)], reference: Option<&Stream>) -> Result<Self> {
        let kind = &bag.topics()[stream.topic].kind;
        let reference = reference.filter(|other| (other.lag - stream.lag).abs() > MOST_LATENCY);
        let decoder = Decoder::new(kind, stream, selected, reference.is_none());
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
        Ok(Self {
            reader: bag.read(&[stream.topic, followed]),
            topic: stream.topic,
            timed: Timed { decoder: decoder.map_err(|error| Error::in_file(bag.name(), error))?, lag },
            reference,
            logged: f64::NAN,
        })
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.reader.take_notices()
    }

    /// The next row, or why the next message is none.
    #[inline]
    pub fn next(&mut self, frame: &mut [f32], allows_missing: bool) -> Outcome<Row> {
        while let Some(message) = self.reader.next_message() {
            if message.topic != self.topic {
                // The clocks may run at different paces, as a simulator's does, so the lag is followed.
                let mut stamp = [0.0];
                if let Some(Reference { stamp: Some((plan, unit)), .. }) = &self.reference
                    && plan.read(message.cursor(), &mut stamp).is_some_and(|()| stamp[0] > 0.0 && stamp[0].is_finite())
                {
                    self.timed.lag = message.time - stamp[0] * unit;
                }
                continue;
            }
            self.logged = message.time;
            if let Some(time) = self.timed.read(&message, frame, allows_missing)? {
                return Ok(Row::Sample(time));
            }
        }
        Ok(Row::End)
    }
}
