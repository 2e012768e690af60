//! ESRI ASCII grids.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use groundsense_data::{Error, Georeference, Grid, Result};

use super::files::FileSet;
use super::stored::check_size;
use super::{Outcome, Stored, projection};

const UNKNOWN: &str = "-9999";
/// The format has no infinity, so this stands for an impassable cell.
const IMPASSABLE: f32 = 1e38;
const LONGEST_WORD: u64 = 1024;
const NOT_A_MAP: &str = "is not a map: it must be an ESRI ASCII grid (which begins with ncols), a GeoTIFF or a PNG";
const KEYS: [&str; 12] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
    "byteorder",
];

/// Reads words, however they are spread over lines.
struct Words<R> {
    file: R,
    block: Vec<u8>,
    at: usize,
    line: u64,
}

impl<R: BufRead> Words<R> {
    fn refill(&mut self) -> std::io::Result<bool> {
        self.block.clear();
        self.at = 0;
        (&mut self.file).take(1 << 18).read_to_end(&mut self.block)?;
        // A block ends between words.
        for byte in (&mut self.file).take(LONGEST_WORD).bytes() {
            self.block.push(byte?);
            if self.block.last().is_some_and(u8::is_ascii_whitespace) {
                break;
            }
        }
        Ok(!self.block.is_empty())
    }

    /// What is left of the block, from the next word on.
    fn rest(&mut self) -> std::io::Result<Option<&[u8]>> {
        loop {
            match self.block.get(self.at).copied() {
                Some(byte) if byte.is_ascii_whitespace() || byte == 0x1a => {
                    self.line += u64::from(byte == b'\n');
                    self.at += 1;
                }
                Some(_) => return Ok(Some(&self.block[self.at..])),
                None if self.refill()? => {}
                None => return Ok(None),
            }
        }
    }

    fn peek(&mut self) -> std::io::Result<Option<(String, usize)>> {
        let word = self.rest()?.and_then(|rest| rest.split(u8::is_ascii_whitespace).next());
        let text = |word: &[u8]| String::from_utf8_lossy(&word[..word.len().min(400)]).to_lowercase();
        Ok(word.map(|word| (text(word), word.len())))
    }

    fn number(&mut self, path: &Path) -> Outcome<Option<f32>> {
        let Some(rest) = self.rest()? else { return Ok(None) };
        if let Ok((value, length)) = fast_float2::parse_partial::<f32, _>(rest)
            && rest.get(length).is_none_or(u8::is_ascii_whitespace)
        {
            self.at += length;
            return Ok(Some(value));
        }
        Ok(self.unusual_number(path)?.map(|value| value as f32))
    }

    fn unusual_number(&mut self, path: &Path) -> Outcome<Option<f64>> {
        let Some((word, length)) = self.peek()? else { return Ok(None) };
        self.at += length;
        if matches!(word.as_str(), "*" | "null" | "na" | "none" | "-nan(ind)" | "1.#qnan" | "-1.#qnan" | "-1.#ind") {
            return Ok(Some(f64::NAN));
        }
        let wrong = |_| {
            Error::at(
                path.display(),
                self.line,
                format!("\"{}\" is not a number", word.chars().take(24).collect::<String>().escape_debug()),
            )
        };
        Ok(Some(word.replace(',', ".").parse().map_err(wrong)?))
    }
}

pub fn read(path: &Path, file: BufReader<File>) -> Outcome<Stored> {
    let most_values = super::length(&file).div_ceil(2);
    let file = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
    let mut words = Words { file, block: Vec::new(), at: 0, line: 1 };
    let mut header = HashMap::new();
    while let Some((word, length)) = words.peek()? {
        let word = word.replace("centre", "center");
        let Some(key) = KEYS.into_iter().find(|&key| key == word) else { break };
        words.at += length;
        if key == "byteorder" {
            words.at += words.peek()?.map_or(0, |(_, length)| length);
        } else {
            header.insert(key, words.unusual_number(path)?.ok_or(format!("ends after {key}"))?);
        }
    }
    if header.is_empty() {
        return Err(NOT_A_MAP.into());
    }
    let get = |key: &str| header.get(key).copied();
    let count = |key| match get(key) {
        Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
        _ => Err(format!("its header needs a whole number for {key}")),
    };
    let (rows, cols) = (count("nrows")?, count("ncols")?);
    let cells = check_size(rows, cols)?;
    let edge = |axis: &str, step: f64| {
        let from_centre = get(&format!("{axis}llcenter")).map(|centre| centre - step / 2.0);
        get(&format!("{axis}llcorner")).or(from_centre).ok_or(format!("its header has no {axis}llcorner"))
    };
    let transform = match get("dx").zip(get("dy")).or(get("cellsize").map(|cell| (cell, cell))) {
        Some((dx, dy)) if dx > 0.0 && dy > 0.0 => {
            Some([edge("x", dx)?, dx, 0.0, edge("y", dy)? + dy * rows as f64, 0.0, -dy])
        }
        Some(_) => return Err("its cellsize must be above 0".into()),
        None => None,
    };
    let void = get("nodata_value").or(get("nodata")).unwrap_or(-9999.0) as f32;
    let mut values = Vec::with_capacity(most_values.min(cells as u64) as usize);
    while let Some(value) = words.number(path)? {
        if values.len() == cells {
            let cause = format!("has more values than the {rows} rows of {cols} in its header");
            return Err(Error::at(path.display(), words.line, cause).into());
        }
        values.push(match value {
            _ if value == void => f32::NAN,
            IMPASSABLE => f32::INFINITY,
            _ => value,
        });
    }
    if values.len() < cells {
        return Err(format!(
            "ends in row {} of {rows}, after {} of {cells} values",
            values.len() / cols + 1,
            values.len()
        )
        .into());
    }
    Ok(Stored { rows, cols, values, transform, ..Stored::default() })
}

pub fn write(files: &mut FileSet, path: &Path, grid: &Grid) -> Result<()> {
    let Georeference { rows, cols, cell, west, north, epsg } = grid.place;
    files.add(path, |out| {
        let south = north - cell * rows as f64;
        writeln!(
            out,
            "ncols {cols}\nnrows {rows}\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\nNODATA_value {UNKNOWN}"
        )?;
        for row in grid.values.chunks(cols) {
            for (col, &value) in row.iter().enumerate() {
                match value.is_nan() {
                    true => out.write_all(UNKNOWN.as_bytes())?,
                    // The shortest digits that read back as the same number.
                    false => out.write_all(zmij::Buffer::new().format(value.clamp(f32::MIN, IMPASSABLE)).as_bytes())?,
                }
                out.write_all(if col + 1 == cols { b"\n" } else { b" " })?;
            }
        }
        Ok(())
    })?;
    epsg.and_then(projection::text_of).map_or(Ok(()), |text| files.add_text(&path.with_extension("prj"), text))
}
