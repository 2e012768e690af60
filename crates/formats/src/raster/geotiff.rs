//! Heights and costs as a GeoTIFF.

use std::io::{Read, Seek, Write};

use groundsense_data::{Georeference, Grid};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;

use super::bands::Bands;
use super::{Outcome, Stored, geokeys};

const WHITE_IS_ZERO: u16 = 0;

pub fn read(file: impl Read + Seek) -> Outcome<Stored> {
    let mut bands = Bands::open(file)?;
    if bands.is_picture {
        return Err("is a colour picture, and holds no heights: give it with --colour beside a map".into());
    }
    // tiff would turn such heights upside down.
    if bands.tiff.find_tag_unsigned(Tag::PhotometricInterpretation)? == Some(WHITE_IS_ZERO) {
        return Err("has white as zero: rewrite it with gdal_translate -co PHOTOMETRIC=MINISBLACK".into());
    }
    let (rows, cols) = (bands.rows, bands.cols);
    let mut stored = Stored { rows, cols, ..Stored::default() };
    geokeys::read(&mut bands, &mut stored)?;
    let void = bands.text(Tag::GdalNodata)?.replace(',', ".").parse().unwrap_or(f32::NAN);
    let has_alpha = matches!(bands.tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.as_deref(), Some([1 | 2]));
    // One strip becomes the grid as it is, with no second copy.
    if let Some(mut values) = bands.only_strip()? {
        values.iter_mut().filter(|value| **value == void).for_each(|value| *value = f32::NAN);
        return Ok(Stored { values, ..stored });
    }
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
