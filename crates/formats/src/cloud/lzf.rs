//! The body of a compressed PCD: all x, then all y and so on, as one LZF stream.
//!
//! LZF looks back 8 kB at most, so each field gets a decoder of its own and memory stays constant. The LZF
//! crates only decompress whole buffers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use groundsense_data::Point;
use rayon::prelude::*;

use super::fields::{Colour, Fields};

const WINDOW: usize = 8192;
const CHUNK_BYTES: usize = 1 << 16;

pub struct Lzf {
    source: io::Take<File>,
    /// What has been read, but is not yet a whole token.
    packed: Vec<u8>,
    plain: Vec<u8>,
    /// Where in `plain` the next wanted byte is. It is past the end until the field is reached.
    next: u64,
    size: usize,
}

impl Lzf {
    /// Decodes one more chunk. `false` is the end.
    fn advance(&mut self) -> io::Result<bool> {
        let spent = self.next.min(self.plain.len().saturating_sub(WINDOW) as u64);
        if spent > CHUNK_BYTES as u64 {
            self.plain.drain(..spent as usize);
            self.next -= spent;
        }
        let has_more = super::fill(&mut self.source, CHUNK_BYTES, &mut self.packed)? > 0;
        let mut rest = &self.packed[..];
        loop {
            let (length, high, low, after) = match rest {
                [control @ 0..32, after @ ..] => {
                    let Some((literal, after)) = after.split_at_checked(usize::from(*control) + 1) else { break };
                    self.plain.extend_from_slice(literal);
                    rest = after;
                    continue;
                }
                [control @ 224..=255, more, low, after @ ..] => (9 + usize::from(*more), control, low, after),
                [control @ 32..224, low, after @ ..] => (2 + usize::from(control >> 5), control, low, after),
                _ => break,
            };
            let back = (usize::from(high & 31) << 8 | usize::from(*low)) + 1;
            let from = self.plain.len().checked_sub(back).ok_or_else(|| io::Error::other("the data is corrupt"))?;
            if back >= length {
                self.plain.extend_from_within(from..from + length);
            } else {
                (from..from + length).for_each(|at| self.plain.push(self.plain[at]));
            }
            rest = after;
        }
        self.packed.drain(..self.packed.len() - rest.len());
        Ok(has_more)
    }

    /// The field of the next `count` points, or of as many as there are.
    fn take(&mut self, count: usize) -> io::Result<&[u8]> {
        let wanted = (count * self.size) as u64;
        while (self.plain.len() as u64) < self.next + wanted && self.advance()? {}
        let [start, end] = [self.next, self.next + wanted].map(|at| at.min(self.plain.len() as u64) as usize);
        self.next += wanted;
        Ok(&self.plain[start..end])
    }
}

/// Opens a stream for each field that is read, and makes `fields` describe records of those alone.
pub fn open(path: &Path, start: u64, packed: u64, points: u64, fields: &mut Fields) -> io::Result<Vec<Lzf>> {
    let (mut columns, mut record) = (Vec::new(), 0);
    for field in fields.used() {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start))?;
        let (source, next) = (file.take(packed), field.offset as u64 * points);
        columns.push(Lzf { source, packed: Vec::new(), plain: Vec::new(), next, size: field.size });
        field.offset = record;
        record += field.size;
    }
    fields.record = record;
    Ok(columns)
}

/// Reads at most `wanted` points, and returns how many.
pub fn read(columns: &mut [Lzf], fields: &mut Fields, wanted: usize, block: &mut Vec<Point>) -> io::Result<usize> {
    let parts = columns.par_iter_mut().map(|column| Ok((column.size, column.take(wanted)?)));
    let parts: Vec<(usize, &[u8])> = parts.collect::<io::Result<_>>()?;
    let whole = |parts: &[(usize, &[u8])]| parts.iter().map(|(size, bytes)| bytes.len() / size).min().unwrap_or(0);
    // A cut takes the colours first, and the points are of use without them.
    let count = whole(&parts[..3]);
    if whole(&parts) < count {
        fields.colour = Colour::None;
    }
    let (mut records, mut offset) = (vec![0; count * fields.record], 0);
    for (size, bytes) in parts {
        for (record, value) in records.chunks_exact_mut(fields.record).zip(bytes.chunks_exact(size)) {
            record[offset..offset + size].copy_from_slice(value);
        }
        offset += size;
    }
    Ok(fields.decode(&records, block))
}
