//! rosbag2's sqlite3 files, read page by page.
//!
//! SQLite itself refuses a file that was cut, cannot reach rows whose parent page is lost, and writes beside a file
//! in order to read its log.

mod pages;
mod tree;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use super::index::{Block, Described, Index};
use super::invalid;
use super::window::Window;
use pages::{Pages, Paging, number};
use tree::{Row, Value};

pub const MAGIC: &[u8] = b"SQLite format 3\0";
/// A block ends once its messages have this many bytes.
const BLOCK_BYTES: usize = 1 << 19;

pub struct Layout {
    paging: Paging,
    /// The pages that hold messages.
    leaves: Vec<u32>,
}

/// Of a row of `messages`, whose columns are `id, topic_id, timestamp, data`: the topic, the time, and where the data begin.
#[inline]
fn message(row: &Row) -> Option<(u32, u64, usize)> {
    let mut values = tree::values(row.local);
    match (values.next()?, values.next()?, values.next()?, values.next()?, values.next()) {
        (Value::Null, Value::Integer(topic), Value::Integer(time), Value::Bytes(_, len), None) => {
            Some((topic.try_into().ok()?, time.max(0) as u64, row.len.checked_sub(len)?))
        }
        _ => None,
    }
}

/// A small table's rows: each one's id, and its values as text. `is_whole` is cleared if some are lost.
fn table(pages: &mut Pages, root: u32, is_whole: &mut bool) -> Vec<(u64, Vec<Vec<u8>>)> {
    let (mut rows, mut scratch) = (Vec::new(), Vec::new());
    let is_tree_whole = tree::walk(pages, root, |pages, page| {
        let leaf = pages.get(page).unwrap_or_default().to_vec();
        for row in tree::rows(&leaf, page, pages.paging.usable) {
            let Some((id, bytes)) = row.as_ref().and_then(|row| Some((row.id, row.whole(pages, &mut scratch).ok()?)))
            else {
                *is_whole = false;
                continue;
            };
            let text = |value| match value {
                Value::Null => Vec::new(),
                Value::Integer(number) => number.to_string().into_bytes(),
                Value::Bytes(bytes, _) => bytes.to_vec(),
            };
            rows.push((id, tree::values(bytes).map(text).chain(std::iter::repeat(Vec::new())).take(4).collect()));
        }
    });
    *is_whole &= is_tree_whole;
    rows
}

/// Counts the messages of leaves into blocks.
#[derive(Default)]
struct Tally {
    leaves: Vec<u32>,
    /// Where the next block begins in `leaves`, and its bytes so far.
    start: u64,
    bytes: usize,
    lost: u64,
    leaf: Vec<u8>,
    scratch: Vec<u8>,
}

impl Tally {
    /// Only in a damaged file are long messages followed to their ends.
    fn add(&mut self, pages: &mut Pages, page: u32, is_damaged: bool, index: &mut Index) {
        pages.get(page).unwrap_or_default().clone_into(&mut self.leaf);
        for row in tree::rows(&self.leaf, page, pages.paging.usable) {
            let whole = row.filter(|row| !is_damaged || row.whole(pages, &mut self.scratch).is_ok());
            match whole.and_then(|row| Some((message(&row)?, row.len))) {
                Some(((topic, time, _), len)) => {
                    index.count(topic, time);
                    self.bytes += len;
                }
                None => self.lost += 1,
            }
        }
        self.leaves.push(page);
        if self.bytes >= BLOCK_BYTES {
            self.end_block(is_damaged, index);
        }
    }

    fn end_block(&mut self, is_damaged: bool, index: &mut Index) {
        let end = self.leaves.len() as u64;
        index.end_block(std::mem::replace(&mut self.start, end)..end, is_damaged);
        self.bytes = 0;
    }
}

/// Every leaf with messages, whether or not the tree still leads to it, in the order in which they were written.
fn salvage(pages: &mut Pages) -> Vec<u32> {
    let (free, usable, mut found) = (tree::free_pages(pages), pages.paging.usable, Vec::new());
    for page in (2..=pages.paging.count).filter(|page| free.binary_search(page).is_err()) {
        let Some(leaf) = pages.get(page).ok().filter(|leaf| leaf[0] == tree::LEAF) else { continue };
        let mut ids = tree::rows(leaf, page, usable).flatten().filter(|row| message(row).is_some()).map(|row| row.id);
        found.extend(ids.next().map(|first| (first, Reverse(ids.last().unwrap_or(first)), page)));
    }
    found.sort_unstable();
    // A page that was split may have stayed on the disk as it was before.
    found.dedup_by(|later, earlier| later.0 <= earlier.1.0);
    found.into_iter().map(|(.., page)| page).collect()
}

pub fn index(path: &Path, file: &mut Window, index: &mut Index) -> io::Result<Layout> {
    let paging = Paging::read(path, file)?;
    let mut is_whole = paging.is_even(file) && !paging.is_unfinished;
    let mut pages = Pages::new(&paging, file)?;
    // The header's count of pages is written last, and holds only if its two change counters agree.
    let header = pages.get(1)?;
    let promised = Some(number(header, 28, 4)).filter(|_| number(header, 24, 4) == number(header, 92, 4));
    is_whole &= promised.is_none_or(|promised| promised == paging.count);
    let tables = table(&mut pages, 1, &mut is_whole);
    let root = |name: &str| {
        let (_, row) = tables.iter().find(|(_, row)| row[0] == b"table" && row[1] == name.as_bytes())?;
        str::from_utf8(&row[3]).ok()?.parse::<u32>().ok()
    };
    let (topics, messages) = root("topics").zip(root("messages")).ok_or_else(|| {
        invalid(if is_whole {
            "is an SQLite file, but no bag"
        } else {
            "is cut short or damaged before its first message"
        })
    })?;
    let definitions =
        root("message_definitions").map(|root| table(&mut pages, root, &mut is_whole)).unwrap_or_default();
    let described = definitions.iter().rev().map(|(_, row)| Ok((&row[1], Described::new(&row[1], &row[3])?)));
    let described: HashMap<_, _> = described.collect::<io::Result<_>>()?;
    for (id, row) in table(&mut pages, topics, &mut is_whole) {
        let own = described.get(&row[2]).cloned().map_or_else(|| Described::new(&row[2], b""), Ok)?;
        index.define(id as u32, &row[1], &row[3], own)?;
    }
    let mut tally = Tally::default();
    is_whole = is_whole && tree::walk(&mut pages, messages, |pages, page| tally.add(pages, page, false, index));
    tally.end_block(false, index);
    if !is_whole || tally.lost > 0 {
        (tally, index.blocks, index.counts) = Default::default();
        salvage(&mut pages).into_iter().for_each(|page| tally.add(&mut pages, page, true, index));
        tally.end_block(true, index);
        index.report("is cut short or has damaged pages");
    } else if paging.has_log() {
        index.report("was never closed");
    }
    Ok(Layout { paging, leaves: tally.leaves })
}

/// Gives `sink` each whole message of the block that has a `topic`.
pub fn visit(
    layout: &Layout,
    file: &mut Window,
    block: &Block,
    scratch: &mut Vec<u8>,
    topic: impl Fn(u32) -> Option<usize>,
    sink: &mut impl FnMut(usize, u64, &[u8]),
) -> io::Result<()> {
    let (mut pages, mut leaf, mut visited) = (Pages::new(&layout.paging, file)?, Vec::new(), Ok(()));
    for &page in &layout.leaves[block.place.start as usize..block.place.end as usize] {
        pages.get(page)?.clone_into(&mut leaf);
        for row in tree::rows(&leaf, page, layout.paging.usable).flatten() {
            if let Some((channel, time, data)) = message(&row)
                && let Some(topic) = topic(channel)
            {
                match row.whole(&mut pages, scratch) {
                    Ok(bytes) => sink(topic, time, &bytes[data..]),
                    Err(fault) => visited = Err(fault),
                }
            }
        }
    }
    visited
}
