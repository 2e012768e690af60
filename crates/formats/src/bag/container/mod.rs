//! One file of a bag, of any container, as a list of blocks whose times and topics are known.

mod index;
mod mcap;
mod records;
mod ros1;
mod sqlite;
mod unpack;
mod window;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use groundsense_data::Error;

use super::{Encoding, Topic, plain_kind, seconds};
pub use index::Block;
use index::Index;
use records::Format;
use window::Window;

/// Of a chunk or a message, packed or unpacked.
const MOST_BYTES: usize = 1 << 30;

/// Takes a message's topic, log time and bytes.
type Sink<'a> = &'a mut dyn FnMut(usize, u64, &[u8]);

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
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
    losses: Vec<String>,
}

fn beginning(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(16).read_to_end(&mut bytes).map(|_| bytes)
}

/// An SQLite file may be any database, so its first bytes do not count.
pub fn begins_as_a_bag(path: &Path) -> bool {
    beginning(path).is_ok_and(|bytes| Format::of(&bytes).is_some())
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
        let mut places = Vec::new();
        for (id, mut channel) in channels {
            channel.kind = plain_kind(&channel.kind);
            let is_same = |topic: &Topic| {
                topic.is_named(&channel.name) && (&topic.kind, topic.encoding) == (&channel.kind, channel.encoding)
            };
            let place = topics.iter().position(is_same).unwrap_or_else(|| {
                topics.push(channel);
                topics.len() - 1
            });
            topics[place].count = topics[place].count.saturating_add(counts.remove(&id).unwrap_or(0));
            places.push((id, place));
        }
        let nameless = counts.into_values().fold(0, u64::saturating_add);
        if nameless > 0 {
            losses.push(format!("{nameless} messages are lost, since the record that names their topic is"));
        }
        let (name, len) = (path.display().to_string(), window.len);
        Ok(Self { name, path: path.into(), unpacked, len, container, blocks, topics: places, losses })
    }

    pub fn losses(&self) -> impl Iterator<Item = &String> {
        self.losses.iter()
    }

    /// The first and last log time.
    pub fn span(&self) -> Option<(u64, u64)> {
        self.blocks.iter().map(|block| block.first).min().zip(self.blocks.iter().map(|block| block.last).max())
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

    /// Gives `sink` the wanted messages of a block, as far as they are whole.
    pub fn visit(
        &mut self,
        parts: &[Part],
        file: usize,
        place: usize,
        wanted: &[bool],
        sink: Sink,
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
        let mut unpacker = unpack::Messages::default();
        let is_ros1 = matches!(part.container, Container::Records(Format::Ros1));
        let mut give = |topic, time, bytes: &[u8]| {
            sink(topic, time, if is_ros1 { bytes } else { unpacker.plain(bytes) });
        };
        let visited = match &part.container {
            Container::Records(format) => records::visit(*format, window, block, &mut self.chunk, topic, &mut give),
            Container::Sqlite(layout) => sqlite::visit(layout, window, block, &mut self.overflow, topic, &mut give),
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

/// A channel as a file describes it, before its messages are counted.
fn channel(name: &[u8], kind: &[u8], encoding: &[u8], definition: &[u8]) -> Topic {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let encoding = match encoding {
        b"ros1" => Encoding::Ros1,
        b"cdr" => Encoding::Cdr,
        _ => Encoding::Other,
    };
    Topic { name: text(name), kind: text(kind), count: 0, encoding, definition: text(definition) }
}
