//! The cells of a GeoTIFF, one strip or tile at a time.

use std::io::{Read, Seek, Write};

use groundsense_data::{Georeference, Grid};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::stored::check_size;
use super::{Outcome, Stored, geokeys};

const MOST_CHUNK_BYTES: usize = 1 << 30;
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

fn explained(error: TiffError) -> String {
    match error {
        TiffError::IoError(cause) => format!("is cut short or damaged: {cause}"),
        TiffError::LimitsExceeded => {
            "has a strip, tile or tag that is too large: rewrite it with gdal_translate -co TILED=YES".into()
        }
        other => format!("cannot be read as a TIFF: {other}"),
    }
}

/// An open TIFF, whose size has been checked.
pub struct Bands<R: Read + Seek> {
    tiff: Decoder<R>,
    pub rows: usize,
    pub cols: usize,
    pub count: usize,
    pub bits: u8,
    is_picture: bool,
}

impl<R: Read + Seek> Bands<R> {
    pub fn open(file: R) -> Outcome<Self> {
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
        Ok(Self { tiff, rows, cols, count: kind.num_samples().into(), bits: kind.bit_depth(), is_picture })
    }

    /// Gives `take` each piece of a row of the first `bands` bands: its band, its first cell and its values.
    pub fn read(&mut self, bands: usize, mut take: impl FnMut(usize, usize, &[f32])) -> Outcome<()> {
        let is_planar = self.tiff.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(PLANAR);
        let (planes, stride) = if is_planar { (bands, 1) } else { (1, self.count) };
        let (width, height) = self.tiff.chunk_dimensions();
        let (width, height) = (width.max(1) as usize, height.max(1) as usize);
        let (across, down) = (self.cols.div_ceil(width), self.rows.div_ceil(height));
        let lengths = self.tiff.find_tag_unsigned_vec::<u64>(Tag::TileByteCounts)?;
        let lengths = lengths.or(self.tiff.find_tag_unsigned_vec(Tag::StripByteCounts)?).unwrap_or_default();
        let mut piece = Vec::new();
        for index in 0..planes * down * across {
            let (plane, top, left) = (index / across / down, index / across % down * height, index % across * width);
            let (rows, cols) = (height.min(self.rows - top), width.min(self.cols - left));
            // GDAL leaves out the chunks of a sparse file that hold no data.
            if lengths.get(index) == Some(&0) {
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

pub fn read(file: impl Read + Seek) -> Outcome<Stored> {
    let mut bands = Bands::open(file)?;
    if bands.is_picture {
        return Err("is a colour picture, and holds no heights: give it with --colour beside a map".into());
    }
    let (rows, cols) = (bands.rows, bands.cols);
    let mut stored = Stored { rows, cols, ..Stored::default() };
    geokeys::read(&mut bands.tiff, &mut stored)?;
    let void = bands.tiff.get_tag_ascii_string(Tag::GdalNodata).ok();
    let void = void.and_then(|text| text.trim_matches(['\0', ' ']).replace(',', ".").parse().ok()).unwrap_or(f32::NAN);
    let has_alpha = matches!(bands.tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.as_deref(), Some([1 | 2]));
    // One strip becomes the grid as it is, with no second copy.
    if bands.count == 1 && bands.tiff.strip_count().is_ok_and(|strips| strips == 1) {
        let mut values = floats(bands.tiff.read_chunk(0).map_err(explained)?);
        if values.len() != rows * cols {
            return Err("is damaged: its strip is not of its stated size".into());
        }
        values.iter_mut().filter(|value| **value == void).for_each(|value| *value = f32::NAN);
        return Ok(Stored { values, ..stored });
    }
    // Zeroed memory is not touched until it is used, so a header that lies costs nothing.
    let mut values = vec![0.0; rows * cols];
    // Four bands are height, red, green and blue.
    let mut colours = (bands.count == 4).then(|| vec![[0; 3]; rows * cols]);
    let wanted = if has_alpha || colours.is_some() { bands.count } else { 1 };
    bands.read(wanted, |band, first, piece| match (band, &mut colours) {
        (0, _) => (values[first..].iter_mut().zip(piece))
            .for_each(|(cell, &value)| *cell = if value == void { f32::NAN } else { value }),
        (_, Some(colours)) => {
            colours[first..].iter_mut().zip(piece).for_each(|(cell, &value)| cell[band - 1] = value as u8)
        }
        (_, None) => (values[first..].iter_mut().zip(piece))
            .filter(|(_, alpha)| **alpha == 0.0)
            .for_each(|(cell, _)| *cell = f32::NAN),
    })?;
    Ok(Stored { values, colours, ..stored })
}

pub fn write(out: impl Write + Seek, grid: &Grid) -> Outcome<()> {
    let Georeference { rows, cols, cell, west, north, epsg } = grid.place;
    let mut tiff = TiffEncoder::new(out)?;
    let mut image = tiff.new_image::<Gray32Float>(cols.try_into()?, rows.try_into()?)?;
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[cell, cell, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..])?;
    tags.write_tag(Tag::GeoKeyDirectoryTag, &geokeys::directory(epsg)[..])?;
    tags.write_tag(Tag::GdalNodata, "nan")?;
    Ok(image.write_data(&grid.values)?)
}
