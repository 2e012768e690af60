//! The ASPRS LAS format, versions 1.0 to 1.4, with point formats 0 to 10.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use groundsense_data::{Error, Notice};

use super::fields::{Classes, Colour, Field, Fields, Number};
use super::laz::Laz;
use super::{Body, Opened, fill};
use crate::raster::geokeys;
use crate::raster::projection::{Projection, Unit};

/// For each point format: its least length, and where its colour is.
const FORMATS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];
const LEAST_HEADER: usize = 227;
const MOST_RECORDS: u64 = 10_000;
/// The most that a LAZ file without points has after its header.
const EMPTY_LAZ: u64 = 64;
const GEO_KEYS: u64 = 34735;
const WKT: u64 = 2112;
const LASZIP: u64 = 22204;

fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// Adds those variable length records that are of use. Their length has 2 bytes, or 8 in the extended kind.
fn records(file: &mut File, mut at: u64, count: u64, width: usize, found: &mut Vec<(u64, Vec<u8>)>) -> io::Result<()> {
    if count > MOST_RECORDS {
        return Err(io::Error::other(format!("the header has more than {MOST_RECORDS} variable length records")));
    }
    for _ in 0..count {
        let (mut head, mut content) = (vec![0; 52 + width], Vec::new());
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(&mut head)?;
        let (id, length) = (unsigned(&head[18..20]), unsigned(&head[20..20 + width]));
        let is_ours = head[2..].starts_with(b"LASF_Projection") || head[2..].starts_with(b"laszip encoded");
        if is_ours && found.iter().all(|own| own.0 != id) && [GEO_KEYS, WKT, LASZIP].contains(&id) {
            content.resize(length.min(1 << 20) as usize, 0);
            file.read_exact(&mut content)?;
            found.push((id, content));
        }
        at = at.saturating_add(length).saturating_add(head.len() as u64);
    }
    Ok(())
}

/// The projection's code if it counts in metres, and the metres in a unit of each axis.
fn units(keys: Option<&[u8]>, text: Option<&[u8]>, prefers_text: bool) -> io::Result<(Option<u32>, [f64; 3])> {
    let projection = match keys.filter(|_| text.is_none() || !prefers_text) {
        Some(keys) => {
            let directory: Vec<u16> = keys.chunks_exact(2).map(|pair| unsigned(pair) as u16).collect();
            geokeys::projection(&directory).map_err(|cause| io::Error::other(cause.to_string()))?
        }
        None => Projection::of_text(String::from_utf8_lossy(text.unwrap_or_default()).trim_end_matches('\0')),
    };
    let across = match projection.unit {
        Some(Unit::Degrees) => return Err(io::Error::other("its x and y are degrees; project it to metres first")),
        Some(Unit::Length(metres)) => metres,
        None => 1.0,
    };
    Ok((projection.epsg.filter(|_| across == 1.0), [across, across, projection.height_unit.unwrap_or(across)]))
}

pub(super) fn open(path: &Path) -> io::Result<Opened> {
    let mut file = File::open(path)?;
    let (mut header, length, mut notices) = (Vec::new(), file.metadata()?.len(), Vec::new());
    if fill(&mut file, 375, &mut header)? < LEAST_HEADER || length < unsigned(&header[96..100]) {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    header.resize(375, 0);
    let at = |offset: usize, size: usize| unsigned(&header[offset..offset + size]);
    let (start, format, record, is_compressed) = (at(96, 4), at(104, 1) & 0x3f, at(105, 2) as usize, at(104, 1) > 0x3f);
    let Some(&(least, colour)) = FORMATS.get(format as usize).filter(|known| record >= known.0 && header[24] == 1)
    else {
        let version = format!("{}.{}", header[24], header[25]);
        return Err(io::Error::other(format!("LAS {version} has no point format {format} of {record} bytes")));
    };
    if start < LEAST_HEADER as u64 {
        return Err(io::Error::other("the header puts the points within itself"));
    }
    let (mut found, mut points, mut end) = (Vec::new(), at(107, 4), length);
    records(&mut file, at(94, 2), at(100, 4), 2, &mut found)?;
    if header[25] >= 4 && at(94, 2) >= 375 {
        points = if at(247, 8) > 0 { at(247, 8) } else { points };
        if at(243, 4) > 0 && at(235, 8) >= start {
            end = end.min(at(235, 8));
            if records(&mut file, at(235, 8), at(243, 4), 8, &mut found).is_err() {
                let loss = "the records at its end are lost, and with them any units that they gave";
                notices.push(Notice::Damage(Error::new(loss)));
            }
        }
    }
    if points == 0 && is_compressed && end - start > EMPTY_LAZ {
        return Err(io::Error::other("the header was never finished, and does not say how many points there are"));
    } else if points == 0 && !is_compressed && end - start >= record as u64 {
        points = (end - start) / record as u64;
        let loss = format!("the header was never finished; any points after these {points} are lost");
        notices.push(Notice::Damage(Error::new(loss)));
    }
    let content = |id| found.iter().find(|own| own.0 == id).map(|own| &own.1[..]);
    let prefers_text = at(6, 2) & 0x10 != 0;
    let (epsg, metres) = units(content(GEO_KEYS), content(WKT), prefers_text)?;
    if metres != [1.0; 3] {
        let note = format!("its units of {:.4} m across and {:.4} m up became metres", metres[0], metres[2]);
        notices.push(Notice::Note(Error::new(note)));
    }
    let three = |offset: usize| [0, 1, 2].map(|axis| f64::from_bits(at(offset + 8 * axis, 8)) * metres[axis]);
    let (scale, shift) = (three(131), three(155));
    if !scale.iter().all(|value| value.is_normal()) || !shift.iter().all(|value| value.is_finite()) {
        return Err(io::Error::other("the header's scale is zero, or it or the offset is no number"));
    }
    let triple = |number, size: usize, first: usize| {
        [0, 1, 2].map(|at| Field { number, size, offset: first + at * size, word: 0, is_big_endian: false })
    };
    let fields = Fields {
        position: triple(Number::Signed, 4, 0),
        scale,
        shift,
        colour: colour.map_or(Colour::None, |first| Colour::Apart(triple(Number::Unsigned, 2, first))),
        brightest: 0.0,
        classes: Some(if format < 6 { Classes::Legacy } else { Classes::Extended }),
        record,
        words: 0,
    };
    file.seek(SeekFrom::Start(start))?;
    let body = match content(LASZIP) {
        _ if !is_compressed => Body::Plain(Box::new(file.take(end - start))),
        Some(settings) => {
            Body::Laz(Laz::open(path, start, points, settings, format as u8, (record - least) as u16)?.into())
        }
        None => return Err(io::Error::other("the points are compressed, but it has no LASzip record")),
    };
    Ok(Opened { fields, body, points, epsg, notices })
}
