//! One chunk of a LAZ file. Every length in it is checked before laz sees it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor};
use laz::{DecompressionSelection, LazItem, LazItemRecordBuilder, LazItemType, LazVlr};

use super::times::Times;

/// Each byte of a record takes kilobytes of a decoder's tables.
const LONGEST_RECORD: usize = 4096;
const MOST_CHUNKS: u64 = 1 << 22;
/// No encoder begins so, and laz panics on it.
const BAD_BEGINNING: u64 = u32::MAX as u64;
/// The bytes that an encoder may leave after the last that its decoder reads.
const PADDING: u64 = 4;

type Source = BufReader<io::Take<File>>;
type Decoder = Box<dyn RecordDecompressor<Source> + Send + Sync>;

pub fn corrupt() -> io::Error {
    io::Error::other("some of the compressed data is corrupt")
}

fn guarded<T>(call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    crate::guard::guarded(call).ok_or_else(corrupt)?
}

fn number(source: &mut Source, size: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    source.read_exact(&mut bytes[..size]).map(|()| u64::from_le_bytes(bytes))
}

/// Checks the arithmetic code that begins here, and stays there.
fn check_code(source: &mut Source) -> io::Result<()> {
    if number(source, 4)? == BAD_BEGINNING { Err(corrupt()) } else { source.seek_relative(-4) }
}

fn layers(item: &LazItem) -> usize {
    match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::Byte14(count) => count.into(),
        _ => 0,
    }
}

/// What all chunks of a file have in common.
pub struct Coding {
    path: PathBuf,
    length: u64,
    pub settings: LazVlr,
    record: usize,
    /// From point format 6 on, a chunk keeps each field in a layer of its own, and states their sizes.
    pub layers: usize,
}

pub struct Chunk {
    pub start: u64,
    /// `None` if only decoding it will tell.
    pub bytes: Option<u64>,
    /// The points that are not decoded yet.
    pub left: u64,
    pub decoder: Option<Decoder>,
}

impl Coding {
    pub fn new(path: &Path, settings: &[u8], format: u8, extra: u16) -> io::Result<Self> {
        let settings = LazVlr::from_buffer(settings).map_err(io::Error::other)?;
        let items = LazItemRecordBuilder::default_for_point_format_id(format, extra).map_err(io::Error::other)?;
        let shape = |item: &LazItem| (item.item_type(), item.size());
        if !settings.items().iter().map(shape).eq(items.iter().map(shape)) {
            return Err(io::Error::other("the LASzip record does not fit the point format"));
        }
        let (record, layers) = (settings.items_size() as usize, items.iter().map(layers).sum());
        if record > LONGEST_RECORD {
            return Err(io::Error::other(format!("a compressed point has more than {LONGEST_RECORD} bytes")));
        }
        Ok(Self { path: path.into(), length: path.metadata()?.len(), settings, record, layers })
    }

    /// At most so many `bytes` of the file, from `start` on.
    pub fn source(&self, start: u64, bytes: Option<u64>) -> io::Result<Source> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(start))?;
        Ok(BufReader::new(file.take(bytes.unwrap_or(u64::MAX).min(self.length.saturating_sub(start)))))
    }

    /// The table of chunks, if it accounts for every byte between its offset, which is `at`, and itself.
    pub fn table(&self, at: u64) -> io::Result<Vec<ChunkTableEntry>> {
        let place = number(&mut self.source(at, None)?, 8)?;
        let mut source = self.source(place, None)?;
        if number(&mut source, 8)? >> 32 > MOST_CHUNKS.min(self.length) {
            return Err(corrupt());
        }
        check_code(&mut source).and_then(|()| source.rewind())?;
        let table = guarded(|| ChunkTable::read(&mut source, self.settings.uses_variable_size_chunks()))?;
        let end = table.as_ref().iter().map(|chunk| chunk.byte_count).fold(at + 8, u64::saturating_add);
        if end == place { Ok(table.as_ref().to_vec()) } else { Err(corrupt()) }
    }

    /// The points and bytes that a layered chunk states, if all those bytes are in `source`.
    pub fn stated(&self, source: &mut Source) -> io::Result<ChunkTableEntry> {
        let room = source.get_ref().limit();
        source.read_exact(&mut vec![0; self.record])?;
        let point_count = number(source, 4)?;
        let sizes = (0..self.layers).map(|_| number(source, 4)).collect::<io::Result<Vec<_>>>()?;
        let byte_count = source.stream_position()? + sizes.iter().sum::<u64>();
        if byte_count > room {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        for size in sizes {
            (size >= 4).then(|| check_code(source)).transpose()?;
            source.seek_relative(size as i64)?;
        }
        Ok(ChunkTableEntry { point_count, byte_count })
    }

    fn decoder(&self, chunk: &Chunk) -> io::Result<Decoder> {
        let mut source = self.source(chunk.start, chunk.bytes)?;
        let mut decoder: Decoder = if self.layers > 0 {
            self.stated(&mut source).ok().filter(|own| Some(own.byte_count) == chunk.bytes).ok_or_else(corrupt)?;
            source.rewind()?;
            let mut decoder = LayeredPointRecordDecompressor::new(source);
            decoder.set_fields_from(self.settings.items()).map_err(io::Error::other)?;
            Box::new(decoder)
        } else {
            source.read_exact(&mut vec![0; self.record])?;
            check_code(&mut source).and_then(|()| source.rewind())?;
            let mut decoder = SequentialPointRecordDecompressor::new(source);
            for &item in self.settings.items() {
                match (item.item_type(), item.version()) {
                    (LazItemType::GpsTime, 2) => decoder.add_field_decompressor(Times::default()),
                    _ => decoder.set_fields_from(&vec![item]).map_err(io::Error::other)?,
                }
            }
            Box::new(decoder)
        };
        let wanted = DecompressionSelection::base().decompress_z().decompress_classification();
        decoder.set_selection(wanted.decompress_flags().decompress_rgb());
        Ok(decoder)
    }

    /// The chunk's next records, `most` at most. One that ends too soon or too late is corrupt, unless it was cut.
    pub fn decode(&self, chunk: &mut Chunk, most: u64) -> io::Result<Vec<u8>> {
        let mut decoder = chunk.decoder.take().map_or_else(|| self.decoder(chunk), Ok)?;
        let mut records = vec![0; chunk.left.min(most) as usize * self.record];
        let whole = guarded(|| decoder.decompress_until_end_of_file(&mut records))?;
        let (used, is_short) = (decoder.get_mut().stream_position()?, whole < records.len());
        chunk.left -= (whole / self.record) as u64;
        match chunk.bytes {
            Some(bytes) if is_short || (chunk.left == 0 && used + PADDING < bytes) => return Err(corrupt()),
            None if is_short => (chunk.left, chunk.bytes) = (0, Some(self.length)),
            _ if chunk.left > 0 => chunk.decoder = Some(decoder),
            _ => _ = chunk.bytes.get_or_insert(used),
        }
        records.truncate(whole);
        Ok(records)
    }
}
