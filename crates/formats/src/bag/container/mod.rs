//! One file of a bag, of any container, as a list of blocks whose times and topics are known.

mod index;
mod mcap;
mod records;
mod ros1;
mod sqlite;
mod unpack;
mod window;

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use groundsense_data::Error;

use super::{Topic, seconds};
pub use index::Block;
use index::Index;
use records::Format;
pub use unpack::Unpacker;
use window::Window;

/// Of a chunk or a message, packed or unpacked.
const MOST_BYTES: usize = 1 << 30;
const MOST_TOPICS: usize = 10_000;

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

/// A fault that refuses the whole file, where most only lose a part of it.
fn refusal(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, cause.into())
}

fn cut() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut short")
}

enum Container {
    Records(Format),
    Sqlite(sqlite::Layout),
}

pub struct Part {
    pub name: String,
    path: PathBuf,
    /// A nameless temporary file, if the whole file was compressed.
    unpacked: Option<Arc<Mutex<File>>>,
    len: u64,
    container: Container,
    blocks: Vec<Block>,
    /// Each channel with its topic, in the order of the channels.
    topics: Vec<(u32, usize)>,
    pub losses: Vec<String>,
}

fn beginning(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(16).read_to_end(&mut bytes).map(|_| bytes)
}

/// An SQLite file may be any database, so its first bytes do not count.
pub fn begins_as_a_bag(path: &Path) -> bool {
    beginning(path).is_ok_and(|bytes| Format::of(&bytes).is_some())
}

/// Gives each channel its place in `topics`, where those of one name, type and encoding are one.
fn merge(channels: BTreeMap<u32, Topic>, topics: &mut Vec<Topic>) -> io::Result<Vec<(u32, usize)>> {
    let identity = |topic: &Topic| (topic.name.trim_matches('/').to_owned(), topic.kind.clone(), topic.encoding);
    let (mut known, mut added): (HashMap<_, _>, _) = (topics.iter().map(identity).zip(0..).collect(), Vec::new());
    let place = |(id, channel): (u32, Topic)| {
        let place = known.entry(identity(&channel)).or_insert_with(|| {
            added.push(channel);
            topics.len() + added.len() - 1
        });
        (id, *place)
    };
    let places = channels.into_iter().map(place).collect();
    if known.len() > MOST_TOPICS {
        return Err(refusal(format!("has more than {MOST_TOPICS} topics")));
    }
    topics.append(&mut added);
    Ok(places)
}

impl Part {
    /// Reads or makes the file's index, and adds its messages to `topics`.
    pub fn open(path: &Path, topics: &mut Vec<Topic>) -> io::Result<Self> {
        let (mut index, mut unpacked) = (Index::default(), None);
        if beginning(path)?.starts_with(&unpack::ZSTD) {
            unpacked = Some(Arc::new(Mutex::new(unpack::file(path, &mut index.losses)?)));
        }
        let mut window = Window::open(path, unpacked.clone())?;
        let begins = window.get(0, window.len.min(16))?;
        let container = match Format::of(begins) {
            Some(format) => records::index(format, &mut window, &mut index).map(|()| Container::Records(format))?,
            None if begins == sqlite::MAGIC => Container::Sqlite(sqlite::index(path, &mut window, &mut index)?),
            None if begins.is_empty() => return Err(invalid("is empty")),
            None if begins.starts_with(b"#ROS") => return Err(invalid("is cut short, or older than ROS bag 2.0")),
            None => return Err(invalid("does not begin as a ROS 1, MCAP or sqlite3 bag does")),
        };
        let Index { channels, mut counts, blocks, mut losses, .. } = index;
        let places = merge(channels, topics)?;
        for (id, place) in &places {
            topics[*place].count = topics[*place].count.saturating_add(counts.remove(id).unwrap_or(0));
        }
        let nameless = counts.into_values().fold(0, u64::saturating_add);
        if nameless > 0 {
            losses.push(format!("{nameless} messages are lost, since the record that names their topic is"));
        }
        let (name, len) = (path.display().to_string(), window.len);
        Ok(Self { name, path: path.into(), unpacked, len, container, blocks, topics: places, losses })
    }

    /// The first and last log time.
    pub fn span(&self) -> Option<(u64, u64)> {
        index::span(&self.blocks)
    }

    #[inline]
    fn wanted_topic(&self, channel: u32, wanted: &[bool]) -> Option<usize> {
        let place = self.topics.binary_search_by_key(&channel, |&(channel, _)| channel).ok()?;
        Some(self.topics[place].1).filter(|&topic| wanted[topic])
    }

    /// The blocks that may hold a wanted topic, each with its place.
    pub fn blocks<'a>(&'a self, wanted: &'a [bool]) -> impl Iterator<Item = (usize, &'a Block)> {
        self.blocks.iter().enumerate().filter(|(_, Block { channels, .. })| {
            channels.is_empty() || channels.iter().any(|&channel| self.wanted_topic(channel, wanted).is_some())
        })
    }
}

/// Reads blocks, and keeps its buffers and the last file from one to the next.
#[derive(Default)]
pub struct Visitor {
    open: Option<(usize, Window)>,
    chunk: Vec<u8>,
    overflow: Vec<u8>,
}

impl Visitor {
    /// The size of the last chunk that had to be unpacked.
    pub fn unpacked_bytes(&self) -> usize {
        self.chunk.len()
    }

    /// Gives `sink` the topic, log time and bytes of a block's wanted messages, as far as they are whole.
    pub fn visit(
        &mut self,
        parts: &[Part],
        file: usize,
        place: usize,
        wanted: &[bool],
        sink: &mut impl FnMut(usize, u64, &[u8]),
    ) -> Result<(), Error> {
        let (part, block) = (&parts[file], &parts[file].blocks[place]);
        let window = match &mut self.open {
            Some((open, window)) if *open == file => window,
            other => {
                let opened = Window::open(&part.path, part.unpacked.clone());
                let mut window = opened.map_err(|fault| Error::in_file(&part.name, fault))?;
                window.len = part.len;
                &mut other.insert((file, window)).1
            }
        };
        let topic = |channel| part.wanted_topic(channel, wanted);
        let visited = match &part.container {
            Container::Records(format) => records::visit(*format, window, block, &mut self.chunk, topic, sink),
            Container::Sqlite(layout) => sqlite::visit(layout, window, block, &mut self.overflow, topic, sink),
        };
        match visited {
            Err(fault) if !block.is_known_damaged => {
                let (first, last) = (seconds(block.first), seconds(block.last));
                Err(Error::in_file(
                    &part.name,
                    format!("the chunk from {first:.3} s to {last:.3} s is damaged: {fault}"),
                ))
            }
            _ => Ok(()),
        }
    }
}
