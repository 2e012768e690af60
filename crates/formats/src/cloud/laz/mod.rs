//! The compressed records of a LAZ file, which lie in chunks that are decoded apart.
//!
//! laz decodes a chunk's points. The chunks are found here, since its readers trust every length in a file, and lose
//! their place in one that was cut.

mod chunk;
mod times;

use std::io;
use std::path::Path;

use laz::laszip::ChunkTableEntry;
use rayon::prelude::*;

use chunk::{Chunk, Coding};

/// Decodes a file's chunks side by side, and leaves out those that are corrupt.
pub struct Laz {
    coding: Coding,
    /// Empty if the file has lost it.
    table: std::vec::IntoIter<ChunkTableEntry>,
    /// The points in a chunk, unless each has its own number.
    usual: Option<u64>,
    /// Where the next chunk begins, and the points in it and those after it.
    at: u64,
    left: u64,
    /// One that is too large to decode at once.
    begun: Option<Chunk>,
    fault: Option<io::Error>,
}

impl Laz {
    /// The `points` begin at `start`. Their records have a point `format`, and `extra` bytes.
    pub fn open(path: &Path, start: u64, points: u64, settings: &[u8], format: u8, extra: u16) -> io::Result<Self> {
        let is_one_chunk = settings.starts_with(&[1, 0]);
        let coding = Coding::new(path, settings, format, extra)?;
        let fixed = (!coding.settings.uses_variable_size_chunks()).then_some(coding.settings.chunk_size().into());
        let (table, usual, at) = match is_one_chunk {
            true => (Vec::new(), Some(points), start),
            false => (coding.table(start).unwrap_or_default(), fixed, start + 8),
        };
        Ok(Self { coding, table: table.into_iter(), usual, at, left: points, begun: None, fault: None })
    }

    fn next_chunk(&mut self) -> io::Result<Chunk> {
        let (points, bytes) = match self.table.next() {
            Some(entry) => (self.usual.unwrap_or(entry.point_count), Some(entry.byte_count)),
            None if self.coding.layers > 0 => {
                let entry = self.coding.stated(&mut self.coding.source(self.at, None)?)?;
                (entry.point_count, Some(entry.byte_count))
            }
            None => (self.usual.ok_or_else(|| io::Error::other("its table of chunks is lost"))?, None),
        };
        let chunk = Chunk { start: self.at, bytes, left: points.min(self.left), decoder: None };
        (self.at, self.left) = (self.at + bytes.unwrap_or(0), self.left - chunk.left);
        Ok(chunk)
    }

    /// The next chunks, as far as they have `wanted` points and it is known where they begin.
    fn batch(&mut self, wanted: u64) -> Vec<Chunk> {
        let mut batch = Vec::from_iter(self.begun.take());
        let mut points: u64 = batch.iter().map(|chunk| chunk.left).sum();
        while points < wanted && self.left > 0 && batch.last().is_none_or(|last| last.bytes.is_some()) {
            match self.next_chunk() {
                Ok(chunk) => {
                    points += chunk.left;
                    batch.extend((chunk.left > 0).then_some(chunk));
                }
                Err(fault) => (self.left, self.fault) = (0, self.fault.take().or(Some(fault))),
            }
        }
        batch
    }

    /// Puts about `wanted` records in `bytes`. After the last, it tells why any were left out.
    pub fn read(&mut self, wanted: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        while bytes.is_empty() {
            let mut batch = self.batch(wanted as u64);
            let Some(is_measured) = batch.last().map(|last| last.bytes.is_some()) else {
                return self.fault.take().map_or(Ok(()), Err);
            };
            let decode = |chunk: &mut Chunk| self.coding.decode(chunk, wanted as u64);
            for decoded in batch.par_iter_mut().map(decode).collect::<Vec<_>>() {
                match decoded {
                    Ok(records) => bytes.extend(records),
                    Err(fault) => _ = self.fault.get_or_insert(fault),
                }
            }
            match batch.pop() {
                Some(last) if last.decoder.is_some() => self.begun = Some(last),
                _ if is_measured => {}
                Some(Chunk { bytes: Some(used), .. }) => self.at += used,
                _ => self.left = 0,
            }
        }
        Ok(())
    }
}
