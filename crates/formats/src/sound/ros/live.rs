//! Sound and triggers in the messages of a running ROS 2 graph.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use groundsense_data::{Error, Result, key};

pub use super::bag::format_in;
use super::bag::{KINDS, STAMPED};
use crate::bag::Cursor;
use crate::sound::{Block, Encoding, RawFormat, SoundReader};

/// Whole frames of sound.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Frames {
    pub rate: u32,
    pub channels: usize,
    pub samples: Vec<f32>,
}

/// `None` asks for more bytes.
type Reply = Option<Result<Frames>>;

struct Fed {
    bytes: Mutex<Receiver<Vec<u8>>>,
    unread: io::Cursor<Vec<u8>>,
    replies: Sender<Reply>,
}

impl Read for Fed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.unread.read(into)? {
                0 if !into.is_empty() => {}
                read => return Ok(read),
            }
            let _ = self.replies.send(None);
            let Ok(bytes) = self.bytes.get_mut().unwrap_or_else(PoisonError::into_inner).recv() else { return Ok(0) };
            self.unread = io::Cursor::new(bytes);
        }
    }
}

/// Decodes a stream whose bytes are handed to it. A [`SoundReader`] pulls its own, so it runs on a thread, in turns.
pub struct PushedSound {
    bytes: Sender<Vec<u8>>,
    replies: Receiver<Reply>,
}

impl PushedSound {
    /// Without `raw`, the stream must show its own format.
    pub fn new(name: String, raw: Option<RawFormat>, first: &[u8]) -> (Self, Result<Vec<Frames>>) {
        let ((bytes, waiting), (reply, replies)) = (channel(), channel());
        let fed = Fed { bytes: waiting.into(), unread: io::Cursor::new(first.into()), replies: reply.clone() };
        let raw = raw.filter(|_| !first.starts_with(b"RIFF"));
        std::thread::spawn(move || {
            let decode = || {
                let mut reader = SoundReader::from_reader(name.clone(), fed, raw)?;
                let (rate, channels) = (reader.info().rate, reader.info().channels);
                loop {
                    match reader.next_block()? {
                        Block::Samples(own) => {
                            drop(reply.send(Some(Ok(Frames { rate, channels, samples: own.into() }))))
                        }
                        Block::Skipped(_) => {}
                        Block::End => return Err(Error::in_file(&name, "the sound has ended")),
                    }
                    reader.damage();
                }
            };
            let _ = reply.send(Some(decode()));
        });
        let own = Self { bytes, replies };
        let frames = own.decoded();
        (own, frames)
    }

    fn decoded(&self) -> Result<Vec<Frames>> {
        self.replies.iter().map_while(|reply| reply).collect()
    }

    /// The frames that `bytes` complete. After an error there are no more.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Frames>> {
        let _ = self.bytes.send(bytes.into());
        self.decoded()
    }
}

const ARRAYS: [(&str, Option<Encoding>); 4] = [
    ("std_msgs/UInt8MultiArray", None),
    ("std_msgs/ByteMultiArray", None),
    ("std_msgs/Int16MultiArray", Some(Encoding::S16Le)),
    ("std_msgs/Float32MultiArray", Some(Encoding::F32Le)),
];

/// The types that may carry sound, the best first.
pub fn sound_kinds() -> impl Iterator<Item = &'static str> {
    KINDS.into_iter().rev().chain(ARRAYS.map(|own| own.0))
}

/// The encoding that a type of message has of itself.
pub fn encoding_of(kind: &str) -> Option<Encoding> {
    ARRAYS.iter().find(|own| own.0 == kind)?.1
}

/// Passes a `MultiArrayLayout`, and gives the labels of its dimensions.
fn layout<'a>(message: &mut Cursor<'a>) -> Option<Vec<&'a str>> {
    let dimension = |message: &mut Cursor<'a>| Some((message.string()?, message.array::<u32, 2>()?).0);
    let labels = (0..message.count()?).map(|_| dimension(message)).collect::<Option<_>>()?;
    message.u32().map(|_offset| labels)
}

/// The stamp of a message of one of the [`sound_kinds`], if it has one, and its bytes.
pub fn sound_in(kind: &str, mut message: Cursor) -> Option<(Option<f64>, Vec<u8>)> {
    let stamp = if kind == STAMPED { Some(message.header()?.0) } else { None };
    if !KINDS.contains(&kind) {
        layout(&mut message)?;
    }
    let bytes = match encoding_of(kind) {
        Some(Encoding::S16Le) => message.numbers::<i16>()?.iter().flat_map(i16::to_le_bytes).collect(),
        Some(_) => message.numbers::<f32>()?.iter().flat_map(f32::to_le_bytes).collect(),
        None => message.bytes()?.into(),
    };
    Some((stamp, bytes))
}

/// The types that may carry triggers.
pub const TRIGGER_KINDS: [&str; 5] =
    ["std_msgs/Header", "std_msgs/Empty", "std_msgs/Bool", "std_msgs/Float64MultiArray", "std_msgs/Float32MultiArray"];

/// What a message says of a vehicle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    /// In seconds.
    pub stamp: Option<f64>,
    /// For a `Bool`, of which only a rise is a vehicle.
    pub level: Option<bool>,
    /// Named measures.
    pub values: Vec<(String, f64)>,
}

/// Reads a message of one of the [`TRIGGER_KINDS`]. An array's label names its values, as in `time,length,speed`;
/// without one, they are the `usual`.
pub fn trigger_in(kind: &str, mut message: Cursor, usual: &[&str]) -> Option<Signal> {
    let none = Signal::default();
    let (labels, values): (_, Vec<f64>) = match kind.trim_start_matches("std_msgs/") {
        "Header" => return Some(Signal { stamp: Some(message.time()?), ..none }),
        "Empty" => return Some(none),
        "Bool" => return Some(Signal { level: Some(message.u8()? != 0), ..none }),
        "Float32MultiArray" => (layout(&mut message)?, message.numbers::<f32>()?.iter().map(f64::from).collect()),
        _ => (layout(&mut message)?, message.numbers()?.iter().collect()),
    };
    let named: Vec<&str> =
        labels.iter().flat_map(|own| own.split(',')).map(str::trim).filter(|own| !own.is_empty()).collect();
    let names = if named.len() == values.len() { &named } else { usual };
    (names.len() == values.len() || usual.is_empty()).then_some(())?;
    let mut values: Vec<(String, f64)> = names.iter().map(|&name| name.into()).zip(values).collect();
    let stamp = values.iter().position(|own| key(&own.0) == "time").map(|at| values.remove(at).1);
    Some(Signal { stamp, level: None, values })
}
