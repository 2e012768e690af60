//! The bands of a TIFF, one strip or tile at a time.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{Tag, Type, ValueBuffer};
use tiff::{ColorType, TiffError};

use super::Outcome;
use super::stored::check_size;

const MOST_CHUNK_BYTES: usize = 1 << 30;
/// No compression makes more bytes of one. Zstandard comes nearest, at half of this.
const MOST_EXPANSION: u64 = 1 << 16;
const PLANAR: u16 = 2;

fn floats(chunk: DecodingResult) -> Vec<f32> {
    macro_rules! convert {
        ($($kind:ident)*) => {
            match chunk {
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
            }
        };
    }
    convert!(U8 U16 U32 U64 I8 I16 I32 I64 F64)
}

pub fn explained(error: impl Into<TiffError>) -> String {
    match error.into() {
        TiffError::IoError(cause) => format!("is cut short or damaged: {cause}"),
        TiffError::LimitsExceeded => {
            "has a strip, tile or tag of more than 1 GiB: rewrite it with gdal_translate -co TILED=YES".into()
        }
        other => format!("cannot be read as a TIFF: {other}"),
    }
}

/// Whether no tag claims more values than the file has bytes. tiff would reserve room for them, or print to the
/// terminal, before its limits can be set.
fn tags_fit(file: &mut (impl Read + Seek), length: u64) -> io::Result<bool> {
    let mut head = [0; 4];
    file.read_exact(&mut head)?;
    let number = |file: &mut dyn Read, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact(&mut bytes[..size])?;
        io::Result::Ok(if head[0] == b'M' {
            u64::from_be_bytes(bytes) >> (64 - 8 * size)
        } else {
            u64::from_le_bytes(bytes)
        })
    };
    let (wide, narrow) = if head.contains(&43) { (8, 8) } else { (4, 2) };
    let first = file.seek(SeekFrom::Start(wide as u64)).and_then(|_| number(file, wide))?;
    file.seek(SeekFrom::Start(first.min(length)))?;
    for _ in 0..number(file, narrow)? {
        let (_tag_and_type, count, _value) = (number(file, 4)?, number(file, wide)?, number(file, wide)?);
        if count > length {
            return Ok(false);
        }
    }
    Ok(true)
}

/// An open TIFF, whose size has been checked.
pub struct Bands<R: Read + Seek> {
    pub tiff: Decoder<R>,
    pub rows: usize,
    pub cols: usize,
    pub count: usize,
    pub bits: u8,
    pub is_picture: bool,
    is_planar: bool,
    /// The bytes of each strip or tile.
    lengths: Vec<u64>,
}

impl<R: Read + Seek> Bands<R> {
    pub fn open(mut file: R) -> Outcome<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        if !file.rewind().and_then(|()| tags_fit(&mut file, length)).map_err(explained)? {
            return Err("is cut short or damaged: a tag is longer than the file".into());
        }
        file.rewind()?;
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_CHUNK_BYTES, MOST_CHUNK_BYTES);
        let mut tiff = Decoder::new(file).map_err(explained)?.with_limits(limits);
        let (cols, rows) = tiff.dimensions().map(|(cols, rows)| (cols as usize, rows as usize))?;
        check_size(rows, cols)?;
        let kind = tiff.colortype().map_err(explained)?;
        let is_picture = !matches!(kind, ColorType::Gray(_) | ColorType::Multiband { .. });
        if !matches!(kind.bit_depth(), 8 | 16 | 32 | 64)
            || (is_picture && !matches!(kind, ColorType::RGB(_) | ColorType::RGBA(_)))
        {
            return Err(format!("has cells of a kind that cannot be read ({kind:?})").into());
        }
        let is_planar = tiff.find_tag_unsigned(Tag::PlanarConfiguration).map_err(explained)? == Some(PLANAR);
        let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
        let lengths = tiff.get_tag_u64_vec(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts });
        let (count, bits, lengths) = (kind.num_samples().into(), kind.bit_depth(), lengths.map_err(explained)?);
        let mut bands = Self { tiff, rows, cols, count, bits, is_picture, is_planar, lengths };
        bands.check_chunks(length).map(|()| bands)
    }

    /// Refuses strips or tiles that cannot hold their cells, before any memory is taken for those.
    fn check_chunks(&mut self, file_length: u64) -> Outcome<()> {
        let samples = self.tiff.find_tag_unsigned(Tag::SamplesPerPixel)?.filter(|_| !self.is_planar).unwrap_or(1_u64);
        let (width, height) = self.tiff.chunk_dimensions();
        let (row_bytes, rows) = (u64::from(width) * samples * u64::from(self.bits / 8), self.rows as u64);
        let (across, down) = ((self.cols as u64).div_ceil(width.into()), rows.div_ceil(height.into()));
        for (&length, index) in self.lengths.iter().zip(0..).filter(|(length, _)| **length > 0) {
            let top = index / across % down * u64::from(height);
            let bytes = row_bytes.saturating_mul((rows - top).min(height.into()));
            if bytes > MOST_CHUNK_BYTES as u64 {
                return Err(explained(TiffError::LimitsExceeded).into());
            } else if bytes / MOST_EXPANSION > length.min(file_length) {
                return Err(format!("is cut short or damaged: strip or tile {index} is too short").into());
            }
        }
        Ok(())
    }

    /// A tag's text; empty if there is no such tag.
    pub fn text(&mut self, tag: Tag) -> Outcome<String> {
        let mut text = ValueBuffer::empty(Type::ASCII);
        self.tiff.image_ifd().find_tag_buf(tag, &mut text).map_err(explained)?;
        Ok(String::from_utf8_lossy(text.as_bytes()).trim_matches(['\0', ' ']).into())
    }

    /// All cells, if they are one band in one strip.
    pub fn only_strip(&mut self) -> Outcome<Option<Vec<f32>>> {
        if self.count > 1 || self.tiff.get_chunk_type() == ChunkType::Tile || !matches!(self.lengths[..], [(1..)]) {
            return Ok(None);
        }
        let values = floats(self.tiff.read_chunk(0).map_err(explained)?);
        if values.len() != self.rows * self.cols {
            return Err("is damaged: its strip is not of its stated size".into());
        }
        Ok(Some(values))
    }

    /// Gives `take` each piece of a row of the first `bands` bands: its band, its first cell and its values.
    pub fn read(&mut self, bands: usize, mut take: impl FnMut(usize, usize, &[f32])) -> Outcome<()> {
        let (planes, stride) = if self.is_planar { (bands, 1) } else { (1, self.count) };
        let (width, height) = self.tiff.chunk_dimensions();
        let (width, height) = (width.max(1) as usize, height.max(1) as usize);
        let (across, down) = (self.cols.div_ceil(width), self.rows.div_ceil(height));
        let mut piece = Vec::new();
        for index in 0..planes * down * across {
            let (plane, top, left) = (index / across / down, index / across % down * height, index % across * width);
            let (rows, cols) = (height.min(self.rows - top), width.min(self.cols - left));
            // GDAL leaves out the chunks of a sparse file that hold no data.
            if self.lengths.get(index) == Some(&0) {
                piece.clear();
                piece.resize(cols, f32::NAN);
                (top..top + rows).for_each(|row| take(plane, row * self.cols + left, &piece));
                continue;
            }
            let chunk = floats(self.tiff.read_chunk(index as u32).map_err(explained)?);
            if chunk.len() < rows * cols * stride {
                return Err(format!("is damaged: strip or tile {index} is too short").into());
            }
            for (row, values) in chunk.chunks_exact(cols * stride).take(rows).enumerate() {
                let first = (top + row) * self.cols + left;
                if stride == 1 {
                    take(plane, first, values);
                    continue;
                }
                for band in 0..bands {
                    piece.clear();
                    piece.extend(values[band..].iter().step_by(stride));
                    take(band, first, &piece);
                }
            }
        }
        Ok(())
    }
}
