//! What a robot's bag says of where it went and what it saw: TF, poses, commands, clouds and grid maps.
//!
//! A [`Log`] gives them all in one frame: its GridMap's if it has one, and else that of its poses. [`live`] decodes
//! the same messages one by one.

mod commands;
mod frames;
mod grid_map;
pub mod live;
mod poses;
mod sweeps;

use std::path::Path;

use groundsense_data::{Error, Notice, Result};

use crate::bag::{self, Bag, Message};
pub use commands::COMMAND_TIMEOUT;
pub use frames::{Frames, RESTART, base_rank, is_fixed};
pub use poses::Drive;
pub use sweeps::Sweep;

const CLOUD: &str = "sensor_msgs/PointCloud2";
const GRID_MAP: &str = "grid_map_msgs/GridMap";

/// The topics that show the ground.
#[derive(Clone, Debug, PartialEq)]
pub enum Ground {
    /// Of one lidar, or of all those that were chosen.
    Clouds(Vec<usize>),
    #[allow(missing_docs)]
    GridMap(usize),
}

/// A bag, and the topics that the user chose in it.
#[derive(Clone)]
pub struct Log {
    #[allow(missing_docs)]
    pub bag: Bag,
    chosen: Vec<String>,
}

impl Log {
    /// `None` if `path` is no bag, nor a topic below one.
    pub fn open(path: &Path, topics: &[String]) -> Result<Option<Self>> {
        let Some((path, below)) = bag::split(path) else { return Ok(None) };
        let bag = Bag::open(&path)?;
        below.as_deref().map(|name| bag.topic(name)).transpose()?;
        Ok(Some(Self { bag, chosen: topics.iter().cloned().chain(below).collect() }))
    }

    /// A fault of this bag.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(self.bag.name(), cause)
    }

    fn of_kinds(&self, kinds: &[&str]) -> Vec<usize> {
        let topics = self.bag.topics().iter().enumerate();
        topics.filter(|(_, own)| own.count > 0 && kinds.contains(&&*own.kind)).map(|own| own.0).collect()
    }

    fn is_chosen(&self, topic: usize) -> bool {
        self.bag.topics()[topic].is_among(&self.chosen)
    }

    /// The one of `fitting` that was chosen, or else the only one that `is_likely`.
    fn pick(&self, mut fitting: Vec<usize>, is_likely: impl Fn(&str) -> bool, what: &str) -> Result<Option<usize>> {
        fitting.retain(|&topic| self.is_chosen(topic) || is_likely(&self.bag.topics()[topic].name));
        self.bag.pick_among(fitting, &self.chosen, what)
    }

    pub(crate) fn lacks(&self, what: &str) -> Error {
        self.error(format!("has no {what}; its topics are {}", self.bag.list(0..self.bag.topics().len())))
    }

    /// What a map can be made of.
    pub fn ground(&self) -> Result<Ground> {
        let lidars: Vec<usize> = self.of_kinds(&[CLOUD]).into_iter().filter(|&topic| self.is_chosen(topic)).collect();
        if !lidars.is_empty() {
            return Ok(Ground::Clouds(lidars));
        }
        match self.bag.pick(&[CLOUD, GRID_MAP], &self.chosen, "clouds or maps")? {
            Some(topic) if self.bag.topics()[topic].kind == CLOUD => Ok(Ground::Clouds(vec![topic])),
            Some(topic) => Ok(Ground::GridMap(topic)),
            None => Err(self.lacks("PointCloud2 or GridMap")),
        }
    }

    /// Gives `take` each message of `topics`. Where it answers `None`, the message is malformed and counts as damage.
    fn each(
        &self,
        topics: &[usize],
        notices: &mut Vec<Notice>,
        mut take: impl FnMut(&Message<'_>) -> Option<Result<()>>,
    ) -> Result<()> {
        let (mut reader, mut first, mut malformed) = (self.bag.read(topics), None, 0);
        while let Some(message) = reader.next_message() {
            if take(&message).transpose()?.is_none() {
                (first, malformed) = (first.or(Some((message.topic, message.time))), malformed + 1);
            }
        }
        notices.extend(reader.take_notices());
        notices.extend(first.map(|(topic, time)| {
            let name = &self.bag.topics()[topic].name;
            Notice::Damage(
                self.error(format!("unusable messages were left out: {malformed}, first {name} at {time:.3} s")),
            )
        }));
        Ok(())
    }
}

/// A header's time and frame. Many nodes leave the stamp at zero, and tf ignores a frame's first slash.
fn header<'a>(cursor: &mut bag::Cursor<'a>, message: &Message<'_>) -> Option<(f64, &'a str)> {
    let (stamp, frame) = cursor.header()?;
    // A simulation's clock does begin at zero.
    Some((if stamp == 0.0 && message.time > 1e9 { message.time } else { stamp }, frame.trim_start_matches('/')))
}
