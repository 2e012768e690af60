//! What a file holds and where: read from its own index, or gathered by going through it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::{invalid, refusal};
use crate::bag::{Encoding, Topic, plain_kind, seconds};

const MOST_CHANNELS: usize = 1 << 16;
/// The bytes in the name of a topic or a type.
const LONGEST_NAME: usize = 1000;

/// A type as a file describes it. Many channels may share it.
#[derive(Clone, Default)]
pub struct Described {
    kind: String,
    definition: Arc<str>,
}

fn name(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() > LONGEST_NAME {
        return Err(invalid(format!("the name of a topic or type is longer than {LONGEST_NAME} bytes")));
    }
    Ok(String::from_utf8_lossy(bytes).into())
}

impl Described {
    pub fn new(kind: &[u8], definition: &[u8]) -> io::Result<Self> {
        Ok(Self { kind: plain_kind(&name(kind)?), definition: String::from_utf8_lossy(definition).into() })
    }
}

/// The first and last log time.
pub fn span(blocks: &[Block]) -> Option<(u64, u64)> {
    blocks.iter().map(|block| block.first).min().zip(blocks.iter().map(|block| block.last).max())
}

/// Messages that are read together: a chunk, or a run of records or pages.
pub struct Block {
    /// Where its records begin in the file, or which of the leaf pages it has.
    pub(super) place: Range<u64>,
    /// Log times, in nanoseconds.
    pub first: u64,
    pub last: u64,
    /// Empty if they are not known.
    pub(super) channels: Vec<u32>,
    /// Whether opening the bag has already reported what is wrong with it.
    pub(super) is_known_damaged: bool,
}

impl Block {
    /// The chunk at `at`, as an index describes it.
    pub(super) fn chunk(at: u64, first: u64, last: u64, channels: Vec<u32>) -> Self {
        Self { place: at..at.saturating_add(1), first, last, channels, is_known_damaged: false }
    }
}

#[derive(Default)]
pub struct Index {
    pub channels: BTreeMap<u32, Topic>,
    /// MCAP's.
    pub schemas: BTreeMap<u16, Described>,
    pub counts: BTreeMap<u32, u64>,
    pub blocks: Vec<Block>,
    pub losses: Vec<String>,
    /// Of the messages since the last block: their first and last time, and each channel's count.
    pending: Option<(u64, u64)>,
    pending_counts: BTreeMap<u32, u64>,
}

impl Index {
    pub fn define(&mut self, id: u32, topic: &[u8], encoding: &[u8], described: Described) -> io::Result<()> {
        let encoding = match encoding {
            b"ros1" => Encoding::Ros1,
            b"cdr" => Encoding::Cdr,
            _ => Encoding::Other,
        };
        let Described { kind, definition } = described;
        self.channels.entry(id).or_insert(Topic { name: name(topic)?, kind, count: 0, encoding, definition });
        if self.channels.len() > MOST_CHANNELS {
            return Err(refusal(format!("has more than {MOST_CHANNELS} connections")));
        }
        Ok(())
    }

    /// Whether it lists a chunk twice, whose messages would then come twice.
    pub fn repeats_a_chunk(&self) -> bool {
        let mut places = BTreeSet::new();
        !self.blocks.iter().all(|block| places.insert(block.place.start))
    }

    /// Counts a message towards the next block.
    #[inline]
    pub fn count(&mut self, channel: u32, time: u64) {
        let (first, last) = self.pending.unwrap_or((time, time));
        self.pending = Some((first.min(time), last.max(time)));
        *self.pending_counts.entry(channel).or_default() += 1;
    }

    /// Makes a block of the messages that were counted since the last one.
    pub fn end_block(&mut self, place: Range<u64>, is_known_damaged: bool) {
        let Some((first, last)) = self.pending.take() else { return };
        let counts = std::mem::take(&mut self.pending_counts);
        counts.iter().for_each(|(&channel, count)| *self.counts.entry(channel).or_default() += count);
        self.blocks.push(Block { place, first, last, channels: counts.into_keys().collect(), is_known_damaged });
    }

    /// Reports that the file `is` damaged, with what it still gives.
    pub fn report(&mut self, is: &str) {
        let whole: u64 = self.counts.values().sum();
        self.losses.push(match span(&self.blocks) {
            Some((first, last)) => {
                let (length, last) = (seconds(last - first), seconds(last));
                format!("{is}; {whole} whole messages of {length:.1} s were found, and any after {last:.3} s are lost")
            }
            None => format!("{is}, and holds no whole message"),
        });
    }
}
