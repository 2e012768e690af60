//! Pixels in and out of PNG files, and the colours of a map.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Transformations};

use super::bands::Bands;
use super::files::Format;
use super::stored::{check_size, resample};
use super::{Outcome, length, open};

/// Deflate makes no more bytes of one.
const MOST_EXPANSION: u64 = 1032;

/// A decoded PNG.
pub struct Image {
    pub rows: usize,
    pub cols: usize,
    /// The level of white.
    pub white: u16,
    channels: usize,
    bytes: Vec<u8>,
}

impl Image {
    pub fn read(file: BufReader<File>) -> Outcome<Self> {
        let damaged = |error| format!("cannot be read as a PNG: {error}");
        let (length, mut decoder) = (length(&file), png::Decoder::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        let (cols, rows) = decoder.read_header_info().map_err(damaged)?.size();
        let (rows, cols) = (rows as usize, cols as usize);
        check_size(rows, cols)?;
        let mut reader = decoder.read_info().map_err(damaged)?;
        if reader.info().raw_bytes() as u64 / MOST_EXPANSION > length {
            return Err(format!("is cut short or damaged: {length} bytes cannot hold {cols} by {rows} pixels").into());
        }
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("is too large")?];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        let white = if frame.bit_depth == BitDepth::Sixteen { u16::MAX } else { 255 };
        Ok(Self { rows, cols, white, channels: frame.color_type.samples(), bytes })
    }

    /// Each pixel's red, green, blue and alpha.
    pub fn pixels(&self) -> impl Iterator<Item = [u16; 4]> {
        let width = if self.white > 255 { 2 } else { 1 };
        self.bytes.chunks_exact(self.channels * width).map(move |pixel| {
            let level = |at: usize| {
                if width == 1 { pixel[at].into() } else { u16::from_be_bytes([pixel[2 * at], pixel[2 * at + 1]]) }
            };
            let alpha = if self.channels.is_multiple_of(2) { level(self.channels - 1) } else { self.white };
            if self.channels < 3 {
                [level(0), level(0), level(0), alpha]
            } else {
                [level(0), level(1), level(2), alpha]
            }
        })
    }
}

/// The colour of each cell of a map, from an image of the same extent and any resolution.
pub fn read_colours(path: &Path, rows: usize, cols: usize) -> Outcome<Vec<[u8; 3]>> {
    let (size, colours) = match open(path)? {
        (Format::Png, file) => {
            let image = Image::read(file)?;
            let byte = |level: u16| (level / (image.white / 255)) as u8;
            (
                [image.rows, image.cols],
                image.pixels().map(|[red, green, blue, _]| [red, green, blue].map(byte)).collect(),
            )
        }
        (Format::GeoTiff, file) => {
            let mut bands = Bands::open(file)?;
            if bands.count < 3 {
                return Err("has no red, green and blue bands".into());
            }
            let (mut colours, scale) =
                (vec![[0; 3]; bands.rows * bands.cols], if bands.bits == 16 { 257.0 } else { 1.0 });
            bands.read(3, |band, first, piece| {
                colours[first..].iter_mut().zip(piece).for_each(|(cell, value)| cell[band] = (value / scale) as u8);
            })?;
            ([bands.rows, bands.cols], colours)
        }
        _ => return Err("a map's colours must be a PNG or a TIFF".into()),
    };
    // Either raster may have had its sides rounded to whole cells.
    if (size[0] * cols).abs_diff(size[1] * rows) > (rows + cols).max(size[0] + size[1]) {
        return Err(format!(
            "is {} by {} pixels, so cannot cover the same ground as a map of {cols} by {rows} cells",
            size[1], size[0]
        )
        .into());
    }
    Ok(if size == [rows, cols] { colours } else { resample(&colours, size, [rows, cols]) })
}

pub fn encoder<W: Write>(out: W, [width, height]: [usize; 2], colour: ColorType) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(colour);
    // The usual level takes a quarter of a cost map's time, on one thread.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder
}

pub fn write_rgb(out: impl Write, size: [usize; 2], pixels: &[[u8; 3]]) -> Outcome<()> {
    let mut writer = encoder(out, size, ColorType::Rgb).write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}
