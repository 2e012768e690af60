//! The compressed records of a LAZ file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use laz::laszip::ChunkTable;
use laz::{DecompressionSelection, LasZipDecompressor, LazVlr, ParLasZipDecompressor};

const MOST_CHUNKS: u32 = 1 << 22;
/// Larger chunks would be held whole by the parallel reader.
const LARGEST_CHUNK_BYTES: u64 = 64 << 20;

pub enum Laz {
    Parallel(Box<ParLasZipDecompressor<BufReader<File>>>),
    /// For a file that has lost the table of chunks at its end. `None` after the last whole point.
    Serial(Option<Box<LasZipDecompressor<'static, BufReader<File>>>>),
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
        let chunks = chunks(&mut file).ok();
        if chunks > Some(MOST_CHUNKS) {
            return Err(io::Error::other(format!("it claims more than {MOST_CHUNKS} compressed chunks")));
        }
        let mut source = BufReader::new(file);
        source.seek(SeekFrom::Start(start))?;
        let is_sound = |table: ChunkTable| {
            let most_points = LARGEST_CHUNK_BYTES / record as u64;
            table.as_ref().iter().all(|chunk| chunk.byte_count < length && chunk.point_count <= most_points)
        };
        let has_table = chunks > Some(0) && ChunkTable::read_from(&mut source, &settings).is_ok_and(is_sound);
        source.seek(SeekFrom::Start(start))?;
        let wanted = DecompressionSelection::base().decompress_z().decompress_classification();
        let wanted = wanted.decompress_flags().decompress_rgb();
        let opened = match has_table {
            true => ParLasZipDecompressor::selective(source, settings, wanted).map(|own| Self::Parallel(own.into())),
            false => LasZipDecompressor::selective(source, settings, wanted).map(|own| Self::Serial(Some(own.into()))),
        };
        opened.map_err(io::Error::other)
    }

    /// Fills `bytes` with `count` records, or with as many as are whole.
    pub fn read(&mut self, count: usize, record: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.resize(count * record, 0);
        match self {
            Self::Parallel(reader) => return reader.decompress_many(bytes).map_err(io::Error::other),
            Self::Serial(None) => bytes.clear(),
            Self::Serial(Some(reader)) => {
                if let Some(whole) = bytes.chunks_mut(record).position(|point| reader.decompress_one(point).is_err()) {
                    bytes.truncate(whole * record);
                    *self = Self::Serial(None);
                }
            }
        }
        Ok(())
    }
}
