//! The compressed records of a LAZ file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::ChunkTable;
use laz::{DecompressionSelection, LasZipDecompressor, LazVlr, ParLasZipDecompressor};

const MOST_CHUNKS: u32 = 1 << 22;
/// Larger chunks would be held whole by the parallel reader.
const LARGEST_CHUNK_BYTES: u64 = 64 << 20;

pub enum Laz {
    Parallel(Box<ParLasZipDecompressor<BufReader<File>>>),
    /// For a file that has lost the table of chunks at its end. `None` after the last whole point.
    Serial(Option<Box<LasZipDecompressor<'static, Forward>>>),
}

/// A file that cannot seek. laz loses its place in one that can, when it looks for a table that is not there.
pub struct Forward(BufReader<File>);

impl Read for Forward {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes)
    }
}

impl Seek for Forward {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

/// laz panics on some corrupt input, and one bad file must not end a batch.
fn guarded<T>(call: impl FnOnce() -> laz::Result<T>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(call)).map_err(|_| io::Error::other("the data is corrupt"))?;
    outcome.map_err(|cause| io::Error::other(format!("the data cannot be decompressed ({cause})")))
}

/// How many chunks the table claims, if there is a table.
fn chunks(file: &mut File) -> io::Result<u32> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes)?;
    file.seek(SeekFrom::Start(u64::from_le_bytes(bytes)))?;
    file.read_exact(&mut bytes)?;
    Ok((u64::from_le_bytes(bytes) >> 32) as u32)
}

impl Laz {
    /// `file` is at its first point.
    pub fn open(mut file: File, settings: &[u8], record: usize) -> io::Result<Self> {
        let settings = LazVlr::from_buffer(settings).map_err(io::Error::other)?;
        let (start, length) = (file.stream_position()?, file.metadata()?.len());
        if settings.items_size() != record as u64 || settings.chunk_size() == 0 {
            return Err(io::Error::other("the LASzip record does not fit the point format"));
        }
        let has_table = chunks(&mut file).is_ok_and(|chunks| (1..=MOST_CHUNKS).contains(&chunks));
        let mut source = BufReader::new(file);
        source.seek(SeekFrom::Start(start))?;
        let is_sound = |table: ChunkTable| {
            let most_points = LARGEST_CHUNK_BYTES / record as u64;
            table.as_ref().iter().all(|chunk| chunk.byte_count < length && chunk.point_count <= most_points)
        };
        let has_table = has_table && guarded(|| ChunkTable::read_from(&mut source, &settings)).is_ok_and(is_sound);
        source.seek(SeekFrom::Start(start))?;
        let wanted = DecompressionSelection::base().decompress_z().decompress_classification();
        let wanted = wanted.decompress_flags().decompress_rgb();
        guarded(|| match has_table {
            true => ParLasZipDecompressor::selective(source, settings, wanted).map(|own| Self::Parallel(own.into())),
            false => LasZipDecompressor::selective(Forward(source), settings, wanted)
                .map(|own| Self::Serial(Some(own.into()))),
        })
    }

    /// Fills `bytes` with `count` records, or with as many as are whole.
    pub fn read(&mut self, count: usize, record: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.resize(count * record, 0);
        match self {
            Self::Parallel(reader) => return guarded(|| reader.decompress_many(bytes)),
            Self::Serial(None) => bytes.clear(),
            Self::Serial(Some(reader)) => {
                if let Some(whole) =
                    bytes.chunks_mut(record).position(|point| guarded(|| Ok(reader.decompress_one(point)?)).is_err())
                {
                    bytes.truncate(whole * record);
                    *self = Self::Serial(None);
                }
            }
        }
        Ok(())
    }
}
