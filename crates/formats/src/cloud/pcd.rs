//! The Point Cloud Library's format: <https://pointclouds.org/documentation/tutorials/pcd_file_format.html>

use std::io::{self, Read};
use std::path::Path;

use groundsense_data::{Error, Notice};

use super::fields::{Declared, Number};
use super::header::Header;
use super::text::Text;
use super::{Body, Opened, lzf};

const NO_VIEWPOINT: [f64; 7] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];

pub(super) fn open(path: &Path) -> io::Result<Opened> {
    let mut header = Header::open(path)?;
    let (mut names, mut types, mut sizes, mut counts) = (Vec::new(), Vec::new(), Vec::new(), None);
    let (mut width, mut height, mut points, mut notices) = (None, 1, None, Vec::new());
    let storage = loop {
        let words = header.words()?;
        let Some((keyword, rest)) = words.split_first() else { continue };
        let all = || rest.iter().map(|word| header.count(word)).collect::<io::Result<Vec<_>>>();
        let first = rest.first().map_or("", String::as_str);
        match keyword.as_str() {
            "fields" => names = rest.to_vec(),
            "type" => types = rest.to_vec(),
            "size" => sizes = all()?,
            "count" => counts = Some(all()?),
            "width" => width = Some(header.count(first)?),
            "height" => height = header.count(first)?,
            "points" => points = Some(header.count(first)?),
            // It says where the sensor stood. PCL's own reader does not move the points by it.
            "viewpoint" if !rest.iter().map(|word| word.parse().ok()).eq(NO_VIEWPOINT.map(Some)) => {
                let note = "its VIEWPOINT is taken as where the sensor stood, and does not move the points";
                notices.push(Notice::Note(Error::new(note)));
            }
            "data" => break first.to_owned(),
            _ => {}
        }
    };
    let counts = counts.unwrap_or_else(|| vec![1; names.len()]);
    if [types.len(), sizes.len(), counts.len()] != [names.len(); 3] {
        return Err(io::Error::other("FIELDS, SIZE, TYPE and COUNT differ in length"));
    }
    let mut declared = Declared::default();
    for (at, name) in names.iter().enumerate() {
        let number = match types[at].as_str() {
            "i" => Number::Signed,
            "u" => Number::Unsigned,
            "f" => Number::Float,
            other => return Err(io::Error::other(format!("the TYPE of {name:.40} is {other:.40}, not I, U or F"))),
        };
        declared.add(name, number, sizes[at], counts[at], false)?;
    }
    let mut fields = declared.fields()?;
    let points = points.or(width.map(|width| width.saturating_mul(height)));
    let points = points.ok_or_else(|| io::Error::other("the header has neither POINTS nor WIDTH"))?;
    let body = match storage.as_str() {
        "ascii" => Body::Text(Text::new(header, 0, true)),
        "binary" => Body::Plain(Box::new(header.source)),
        "binary_compressed" if points == 0 => Body::Columns(Vec::new()),
        "binary_compressed" => {
            let mut lengths = [[0; 4]; 2];
            header.source.read_exact(lengths.as_flattened_mut())?;
            let [packed, plain] = lengths.map(|bytes| u64::from(u32::from_le_bytes(bytes)));
            if points.checked_mul(fields.record as u64) != Some(plain) {
                return Err(header.error(format!("the data's {plain} bytes are not those of {points} points")));
            }
            Body::Columns(lzf::open(path, header.length + 8, packed, points, &mut fields)?)
        }
        other => return Err(header.error(format!("DATA is {other:.40}, not ascii, binary or binary_compressed"))),
    };
    Ok(Opened { fields, body, points, epsg: None, notices })
}
