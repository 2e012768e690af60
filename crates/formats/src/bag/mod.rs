//! ROS bags: ROS 1, MCAP and sqlite3, whole or cut short, in one file or many.
//!
//! A [`Bag`] lists its [`Topic`]s, and a [`Reader`] lends the [`Message`]s of some of them in the order of their log
//! times. A message of a known type is decoded with a [`Cursor`]; any other with a [`Plan`] made from its [`Schema`].

mod container;
mod message;
mod metadata;
mod paths;
mod reader;
pub(crate) mod recording;

use std::path::Path;
use std::sync::Arc;

use groundsense_data::{Error, Notice, Result};

use container::Part;
pub use message::{Cursor, Encoding, Number, Numbers, Plan, Schema};
pub use paths::{files, is_bag, is_part_of_a_bag, is_rosbag2_folder, join, recordings, split};
pub use reader::{Message, Reader};
pub use recording::{Decoded, LiveTopic, TopicRows};

/// The messages of one name and type.
#[derive(Clone, Debug)]
pub struct Topic {
    /// As the bag spells it: `/imu/data`.
    pub name: String,
    /// The type, spelt as in ROS 1: `sensor_msgs/Imu`.
    pub kind: String,
    /// The number of its messages.
    pub count: u64,
    #[allow(missing_docs)]
    pub encoding: Encoding,
    /// The type's definition; empty if the bag holds none.
    definition: Arc<str>,
}

impl Topic {
    /// Its type's fields: by the bag's definition, or else by the standard one. The error names no file.
    pub fn schema(&self) -> Result<Schema> {
        Schema::parse(&self.kind, &self.definition, self.encoding)
            .map_err(|cause| Error::new(format!("{} cannot be decoded: {cause}", self.name)))
    }

    /// Whether `name` is its name, with or without the first `/`.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.trim_matches('/') == name.trim_matches('/')
    }

    pub(crate) fn is_among(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.is_named(name))
    }
}

/// An opened bag. Its clones share what was read of it.
#[derive(Clone)]
pub struct Bag(Arc<Contents>);

struct Contents {
    name: String,
    parts: Vec<Part>,
    topics: Vec<Topic>,
    notices: Vec<Notice>,
}

/// `sensor_msgs/msg/Imu` as `sensor_msgs/Imu`.
fn plain_kind(kind: &str) -> String {
    kind.replace("::", "/").replace("/msg/", "/")
}

fn seconds(nanoseconds: u64) -> f64 {
    (nanoseconds / 1_000_000_000) as f64 + (nanoseconds % 1_000_000_000) as f64 * 1e-9
}

impl Bag {
    /// Opens a file, a folder that holds one bag, or all files of a split bag, named as in `drive_*.bag`.
    /// It reads their indexes, and goes through any file that lacks one.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let metadata::Listing { files, promised, mut notices } = metadata::listing(path)?;
        let (mut parts, mut topics, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for file in &files {
            match Part::open(file, &mut topics) {
                Ok(part) => parts.push(part),
                Err(fault) => faults.push(Error::in_file(file.display(), fault)),
            }
        }
        if parts.is_empty() {
            return Err(faults.into_iter().next().unwrap_or_else(|| Error::in_file(name, "holds no file of a bag")));
        }
        faults.extend(parts.iter().flat_map(|part| part.losses.iter().map(|loss| Error::in_file(&part.name, loss))));
        let found = topics.iter().fold(0, |sum: u64, topic| sum.saturating_add(topic.count));
        if let Some(promised) = promised.filter(|&promised| promised > found) {
            let lost = promised - found;
            faults.push(Error::in_file(&name, format!("{lost} of the {promised} messages in metadata.yaml are lost")));
        }
        notices.extend(faults.into_iter().map(Notice::Damage));
        Ok(Self(Arc::new(Contents { name, parts, topics, notices })))
    }

    /// The bag's name in messages.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Every topic, of any type. Elsewhere a topic is its place in this list.
    pub fn topics(&self) -> &[Topic] {
        &self.0.topics
    }

    /// What opening it showed to be lost. A [`Reader`] has its own notices, of what only reading shows.
    pub fn notices(&self) -> &[Notice] {
        &self.0.notices
    }

    /// Reads these topics.
    pub fn read(&self, topics: &[usize]) -> Reader {
        Reader::new(self.clone(), topics)
    }

    /// The log times of a topic's first and last message, in seconds. It reads only the chunks at the two ends.
    pub fn span(&self, topic: usize) -> Option<(f64, f64)> {
        reader::span(self, topic).map(|(first, last)| (seconds(first), seconds(last)))
    }

    /// The topic of this name. The error lists those that there are.
    pub fn topic(&self, name: &str) -> Result<usize> {
        let all = 0..self.topics().len();
        let named = all.clone().filter(|&topic| self.topics()[topic].is_named(name));
        named
            .max_by_key(|&topic| self.topics()[topic].count)
            .ok_or_else(|| Error::in_file(self.name(), format!("has no topic {name}; it has {}", self.list(all))))
    }

    /// The one topic with messages of one of these `kinds`. Among several, it is the one that `chosen` names;
    /// failing that, the error lists them as topics of `what`, such as "poses".
    pub fn pick(&self, kinds: &[&str], chosen: &[String], what: &str) -> Result<Option<usize>> {
        let fitting = (0..self.topics().len()).filter(|&topic| kinds.contains(&&*self.topics()[topic].kind));
        self.pick_among(fitting, chosen, what)
    }

    /// As [`Bag::pick`], among the topics that the caller found `fitting`.
    pub(crate) fn pick_among(
        &self,
        fitting: impl IntoIterator<Item = usize>,
        chosen: &[String],
        what: &str,
    ) -> Result<Option<usize>> {
        let mut fitting: Vec<usize> = fitting.into_iter().filter(|&topic| self.topics()[topic].count > 0).collect();
        let is_chosen = |topic: &usize| self.topics()[*topic].is_among(chosen);
        if fitting.iter().any(is_chosen) {
            fitting.retain(is_chosen);
        }
        if fitting.len() > 1 {
            let cause = format!("has several topics of {what}: {}; choose one with --topic", self.list(fitting));
            return Err(Error::in_file(self.name(), cause));
        }
        Ok(fitting.pop())
    }

    /// These topics with their types, for a message.
    pub fn list(&self, topics: impl IntoIterator<Item = usize>) -> String {
        let topics = topics.into_iter().map(|topic| &self.topics()[topic]);
        let named: Vec<String> = topics.map(|topic| format!("{} ({})", topic.name, topic.kind)).collect();
        if named.is_empty() { "none".into() } else { named.join(", ") }
    }
}
