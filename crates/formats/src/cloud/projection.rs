//! The units and projection of a LAS file, from GeoTIFF keys or well-known text.

use std::io;

use super::feet::{FOOT, SURVEY_FOOT, unit_of};

pub struct Projection {
    pub epsg: Option<u32>,
    /// Metres in a unit of x and y.
    pub across: f64,
    /// Metres in a unit of z.
    pub up: f64,
}

fn unprojected() -> io::Error {
    io::Error::other("its coordinates are degrees or earth-centred; project it to metres first, such as to UTM")
}

/// The text within the brackets of the first node that has one of `names`.
fn node<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let inside = names.iter().find_map(|name| text.split_once(&format!("{name}[")))?.1;
    let mut depth = 1;
    let end = inside.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    Some(&inside[..end.unwrap_or(inside.len())])
}

/// The factor of a node's last unit, which is that of its axes.
fn last_unit(node: &str) -> Option<f64> {
    node.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()
}

/// The code that ends a node, as against those of its parts.
fn own_code(node: &str) -> Option<u32> {
    node.rsplit_once("[\"EPSG\",")?.1.trim().strip_suffix(']')?.trim_matches('"').parse().ok()
}

impl Projection {
    pub fn from_keys(directory: &[u8]) -> io::Result<Self> {
        let short = |entry: &[u8], at: usize| u16::from_le_bytes([entry[2 * at], entry[2 * at + 1]]);
        let key = |id: u16| {
            let found = directory.chunks_exact(8).skip(1).find(|entry| short(entry, 0) == id && short(entry, 1) == 0);
            found.map(|entry| u32::from(short(entry, 3))).filter(|&value| value != 0)
        };
        let (model, geographic, projected) = (key(1024), key(2048), key(3072));
        if projected.is_none() && (matches!(model, Some(2 | 3)) || (model.is_none() && geographic.is_some())) {
            return Err(unprojected());
        }
        let unit = |id| match key(id) {
            None => Ok(None),
            Some(9001) => Ok(Some(1.0)),
            Some(9002) => Ok(Some(FOOT)),
            Some(9003) => Ok(Some(SURVEY_FOOT)),
            Some(code) => Err(io::Error::other(format!("its unit, EPSG:{code}, is neither metres nor feet"))),
        };
        let epsg = projected.filter(|&code| code < 32767);
        let across = unit(3076)?.or(epsg.and_then(unit_of)).unwrap_or(1.0);
        const NAVD88_IN_METRES: u32 = 5703;
        let of_datum = key(4096).and_then(|code| if code == NAVD88_IN_METRES { Some(1.0) } else { unit_of(code) });
        Ok(Self { epsg, across, up: unit(4099)?.or(of_datum).unwrap_or(across) })
    }

    pub fn from_wkt(text: &str) -> io::Result<Self> {
        let flat = node(text, &["PROJCS", "PROJCRS", "LOCAL_CS", "ENGCRS"]);
        if flat.is_none() && node(text, &["GEOGCS", "GEOGCRS", "GEODCRS", "GEOCCS"]).is_some() {
            return Err(unprojected());
        }
        // Some writers put the vertical system within the projected one.
        let level = flat.map(|flat| flat.split("VERT").next().unwrap_or(flat));
        let across = level.and_then(last_unit).unwrap_or(1.0);
        let up = node(text, &["VERT_CS", "VERTCS", "VERTCRS"]).and_then(last_unit).unwrap_or(across);
        Ok(Self { epsg: flat.and_then(own_code), across, up })
    }
}
