//! Messages in the order of their log times. Chunks may overlap in time, so those that do are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use groundsense_data::{Error, Notice};
use rayon::prelude::*;

use super::container::{Block, Unpacker, Visitor};
use super::{Bag, Cursor, Encoding, seconds};

/// Past this many bytes of overlapping chunks, messages are given out before the next chunk is looked at.
const MOST_HELD: usize = 1 << 30;
/// Chunks are unpacked side by side, as far as they take about this many bytes together.
const MOST_AHEAD: usize = 16 << 20;

/// A message, lent until the next is read.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// Its place in [`Bag::topics`].
    pub topic: usize,
    /// When it was logged, in seconds.
    pub time: f64,
    /// As it was serialised.
    pub bytes: &'a [u8],
    encoding: Encoding,
}

impl<'a> Message<'a> {
    /// One that a ROS 2 node heard at `time`.
    pub fn heard(bytes: &'a [u8], time: f64) -> Self {
        Self { topic: 0, time, bytes, encoding: Encoding::Cdr }
    }

    /// A cursor at its first field. One over an unknown encoding reads nothing.
    #[inline]
    pub fn cursor(&self) -> Cursor<'a> {
        Cursor::new(self.bytes, self.encoding)
    }
}

/// The wanted messages of one block.
#[derive(Default)]
struct Loaded {
    bytes: Vec<u8>,
    /// Each one's time, topic and bytes. The next to be given out is last.
    messages: Vec<(u64, usize, Range<usize>)>,
    fault: Option<Error>,
}

impl Loaded {
    fn fill(&mut self, visitor: &mut Visitor, bag: &Bag, (_, file, place): (u64, usize, usize), wanted: &[bool]) {
        let Self { bytes, messages, fault } = self;
        bytes.clear();
        let visited = visitor.visit(&bag.0.parts, file, place, wanted, &mut |topic, time, message| {
            messages.push((time, topic, bytes.len()..bytes.len() + message.len()));
            bytes.extend_from_slice(message);
        });
        *fault = visited.err();
        messages.sort_by_key(|message| message.0);
        messages.reverse();
    }
}

/// Reads some topics of a bag.
pub struct Reader {
    bag: Bag,
    wanted: Vec<bool>,
    /// Each block's first time, file and place in it. The next to be loaded is last.
    waiting: Vec<(u64, usize, usize)>,
    loaded: Vec<Loaded>,
    /// The places in `loaded` whose messages have all been given out.
    spent: Vec<usize>,
    /// Each loaded block's next time, its file and place in it, and its place in `loaded`.
    queue: BinaryHeap<Reverse<(u64, usize, usize, usize)>>,
    held: usize,
    /// One for each thread. Those that are `ready` hold the next waiting blocks.
    ahead: Vec<(Visitor, Loaded)>,
    ready: Range<usize>,
    /// Messages are unpacked as they are given out, since a block of blank maps may grow a thousandfold.
    unpacker: Unpacker,
    counts: Vec<u64>,
    notices: Vec<Notice>,
}

/// The blocks that may hold a wanted topic, each with its file and its place in it.
fn blocks<'a>(bag: &'a Bag, wanted: &'a [bool]) -> impl Iterator<Item = (usize, usize, &'a Block)> {
    let parts = bag.0.parts.iter().enumerate();
    parts.flat_map(move |(file, part)| part.blocks(wanted).map(move |(place, block)| (file, place, block)))
}

pub(super) fn span(bag: &Bag, topic: usize) -> Option<(u64, u64)> {
    let wanted: Vec<bool> = (0..bag.topics().len()).map(|other| other == topic).collect();
    let mut blocks: Vec<_> = blocks(bag, &wanted).collect();
    let (mut visitor, mut first, mut last) = (Visitor::default(), u64::MAX, 0);
    for from_the_end in [false, true] {
        blocks.sort_by_key(|(_, _, block)| if from_the_end { u64::MAX - block.last } else { block.first });
        for &(file, place, block) in &blocks {
            let is_within = if from_the_end { block.last <= last } else { block.first >= first };
            if is_within {
                break;
            }
            // Reading the topic reports a damaged chunk; here it only has no times to give.
            let _ = visitor.visit(&bag.0.parts, file, place, &wanted, &mut |_, time, _| {
                (first, last) = (first.min(time), last.max(time));
            });
        }
    }
    (first <= last).then_some((first, last))
}

impl Reader {
    pub(super) fn new(bag: Bag, topics: &[usize]) -> Self {
        let wanted: Vec<bool> = (0..bag.topics().len()).map(|topic| topics.contains(&topic)).collect();
        let mut waiting: Vec<_> =
            blocks(&bag, &wanted).map(|(file, place, block)| (block.first, file, place)).collect();
        waiting.sort_unstable_by_key(|&block| Reverse(block));
        let (counts, queue, ahead) = (vec![0; wanted.len()], BinaryHeap::new(), Vec::new());
        Self {
            bag,
            wanted,
            waiting,
            loaded: Vec::new(),
            spent: Vec::new(),
            queue,
            held: 0,
            ahead,
            ready: 0..0,
            unpacker: Unpacker::default(),
            counts,
            notices: Vec::new(),
        }
    }

    /// The next message, or `None` at the end. What cannot be read is passed over, with a notice.
    #[inline]
    pub fn next_message(&mut self) -> Option<Message<'_>> {
        while let Some(&(first, file, place)) = self.waiting.last()
            && self.queue.peek().is_none_or(|next| first <= next.0.0 && self.held < MOST_HELD)
        {
            self.load(file, place);
            self.waiting.pop();
        }
        if self.queue.is_empty() {
            self.account();
        }
        let mut next = self.queue.peek_mut()?;
        let loaded = &mut self.loaded[next.0.3];
        let (time, topic, bytes) = loaded.messages.pop()?;
        if let Some(&(time, ..)) = loaded.messages.last() {
            next.0.0 = time;
        } else {
            self.held -= loaded.bytes.len();
            self.spent.push(PeekMut::pop(next).0.3);
        }
        self.counts[topic] += 1;
        let encoding = self.bag.topics()[topic].encoding;
        let bytes = &loaded.bytes[bytes];
        let bytes = if encoding == Encoding::Cdr { self.unpacker.plain(bytes) } else { bytes };
        Some(Message { topic, time: seconds(time), bytes, encoding })
    }

    /// What reading has shown to be lost since the last call. See also [`Bag::notices`].
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn read_ahead(&mut self) {
        groundsense_data::checkpoint();
        let Self { bag, wanted, waiting, ahead, .. } = self;
        let fitting = ahead.first().and_then(|own| MOST_AHEAD.checked_div(own.0.unpacked_bytes())).unwrap_or(0);
        let count = fitting.min(waiting.len()).clamp(1, rayon::current_num_threads());
        ahead.resize_with(count, Default::default);
        let lanes = ahead.par_iter_mut().zip(waiting.par_iter().rev());
        lanes.for_each(|((visitor, loaded), &block)| loaded.fill(visitor, bag, block, wanted));
        self.ready = 0..count;
    }

    /// Takes in the next waiting block.
    fn load(&mut self, file: usize, place: usize) {
        if self.ready.is_empty() {
            self.read_ahead();
        }
        let slot = self.spent.pop().unwrap_or_else(|| {
            self.loaded.push(Loaded::default());
            self.loaded.len() - 1
        });
        std::mem::swap(&mut self.loaded[slot], &mut self.ahead[self.ready.start].1);
        self.ready.start += 1;
        let Loaded { bytes, messages, fault } = &mut self.loaded[slot];
        self.notices.extend(fault.take().map(Notice::Damage));
        if let Some(&(time, ..)) = messages.last() {
            self.held += bytes.len();
            self.queue.push(Reverse((time, file, place, slot)));
        } else {
            self.spent.push(slot);
        }
    }

    /// Says, once, how many messages the index promised in vain.
    #[cold]
    fn account(&mut self) {
        for ((topic, read), wanted) in self.bag.topics().iter().zip(std::mem::take(&mut self.counts)).zip(&self.wanted)
        {
            if *wanted && read < topic.count {
                let cause =
                    format!("{} of the {} messages of {} are lost", topic.count - read, topic.count, topic.name);
                self.notices.push(Notice::Damage(Error::in_file(self.bag.name(), cause)));
            }
        }
    }
}
