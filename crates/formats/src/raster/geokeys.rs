//! The tags that place a TIFF on the ground, as OGC GeoTIFF 1.1 and GDAL define them.

use std::io::{Read, Seek};

use tiff::tags::Tag;

use super::bands::{Bands, explained};
use super::beside::{element, number};
use super::projection::{FOOT, Projection, SURVEY_FOOT, Unit, length_named};
use super::{Outcome, Stored};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEODETIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const METRE: u16 = 9001;
const USER_DEFINED: u16 = 32767;
const GDAL_METADATA: u16 = 42112;

fn length(code: u16) -> Outcome<f64> {
    match code {
        METRE => Ok(1.0),
        9002 => Ok(FOOT),
        9003 => Ok(SURVEY_FOOT),
        9036 => Ok(1000.0),
        1025 => Ok(0.001),
        1033 => Ok(0.01),
        _ => Err(format!("has an unknown unit of length (code {code}): reproject it to metres with gdalwarp").into()),
    }
}

/// The usual vertical systems in feet, for files that give no unit beside the system.
fn vertical_unit(system: u16) -> Option<f64> {
    match system {
        5702 | 6360 => Some(SURVEY_FOOT),
        8228 => Some(FOOT),
        5703 => Some(1.0),
        _ => None,
    }
}

fn value(directory: &[u16], id: u16) -> Option<u16> {
    directory.chunks_exact(4).skip(1).find(|entry| entry[..2] == [id, 0] && entry[3] != 0).map(|entry| entry[3])
}

/// What a key directory says of the coordinate system. LAS files hold one too.
pub fn projection(directory: &[u16]) -> Outcome<Projection> {
    let key = |id| value(directory, id);
    let code = key(PROJECTED_SYSTEM).filter(|&code| code != USER_DEFINED);
    let mut projection = code.map(|code| Projection::of_code(code.into())).unwrap_or_default();
    let only_geodetic = key(MODEL_TYPE).is_none() && key(PROJECTED_SYSTEM).is_none() && key(GEODETIC_SYSTEM).is_some();
    if key(MODEL_TYPE) == Some(GEOGRAPHIC) || only_geodetic {
        projection.unit = Some(Unit::Degrees);
    } else if let (Some(unit), false) = (key(LINEAR_UNITS), projection.unit == Some(Unit::Degrees)) {
        projection.unit = Some(Unit::Length(length(unit)?));
    }
    projection.height_unit =
        key(VERTICAL_UNITS).map(length).transpose()?.or(key(VERTICAL_SYSTEM).and_then(vertical_unit));
    Ok(projection)
}

/// Fills in where the raster lies, and the units of its coordinates and heights.
pub(super) fn read(bands: &mut Bands<impl Read + Seek>, stored: &mut Stored) -> Outcome<()> {
    let (metadata, tiff) = (bands.text(Tag::from_u16_exhaustive(GDAL_METADATA))?, &mut bands.tiff);
    let directory: Vec<u16> =
        tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(explained)?.unwrap_or_default();
    let mut numbers = |tag| {
        let found = tiff.find_tag(tag).and_then(|value| value.map(|value| value.into_f64_vec()).transpose());
        found.map(Option::unwrap_or_default).map_err(explained)
    };
    let (scale, ties) = (numbers(Tag::ModelPixelScaleTag)?, numbers(Tag::ModelTiepointTag)?);
    stored.transform = match (&scale[..], &ties[..], &numbers(Tag::ModelTransformationTag)?[..]) {
        (&[dx, dy, ..], &[col, row, _, x, y, ..], _) => Some([x - col * dx, dx, 0.0, y + row * dy, 0.0, -dy]),
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => Some([x, a, b, y, d, e]),
        _ => None,
    };
    if let (Some([x, a, b, y, d, e]), Some(PIXEL_IS_POINT)) = (&mut stored.transform, value(&directory, RASTER_TYPE)) {
        *x -= (*a + *b) / 2.0;
        *y -= (*d + *e) / 2.0;
    }
    let mut projection = projection(&directory)?;
    let item = |role: &str| element(&metadata, &format!("sample=\"0\" role=\"{role}\""));
    projection.height_unit = projection.height_unit.or(item("unittype").and_then(length_named));
    stored.projection = projection;
    stored.scale = number("scale", item("scale"))?;
    stored.offset = number("offset", item("offset"))?;
    Ok(())
}

/// The key directory of a map in metres.
pub fn directory(epsg: Option<u32>) -> Vec<u16> {
    let code = epsg.and_then(|code| u16::try_from(code).ok());
    let keys = [
        (MODEL_TYPE, Some(code.map_or(USER_DEFINED, |_| PROJECTED))),
        (RASTER_TYPE, Some(PIXEL_IS_AREA)),
        (PROJECTED_SYSTEM, code),
        (LINEAR_UNITS, Some(METRE)),
    ];
    let entries: Vec<_> = keys.iter().filter_map(|&(id, value)| Some([id, 0, 1, value?])).collect();
    [&[1, 1, 0, entries.len() as u16], entries.as_flattened()].concat()
}
