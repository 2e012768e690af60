//! Points as rows of text, which PCD and PLY share.

use std::io::{self, Read};

use groundsense_data::{Error, Notice, Point};
use rayon::prelude::*;

use super::fields::{Colour, Field, Fields, Number, unpacked};
use super::header::Header;
use crate::table::quote;
use crate::values;

const CHUNK_BYTES: usize = 2 << 20;

pub struct Text {
    source: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    line: u64,
    /// Rows of other things before the points.
    to_skip: u64,
    /// Whether rows after the points are points that the header forgot.
    is_all_points: bool,
    pub bad_rows: u64,
    first_bad: Option<(u64, String)>,
    first_extra: Option<u64>,
}

fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| values::number(word))
}

/// A row's position and its colour as written.
fn parse(row: &[u8], fields: &Fields) -> Option<([f64; 3], [f64; 3])> {
    let (mut position, mut colour, mut count) = ([0.0; 3], [0.0; 3], 0);
    for word in row.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        let among = |own: &[Field; 3]| own.iter().position(|field| field.word == count);
        if let Some(axis) = among(&fields.position) {
            position[axis] = number(word)?;
        }
        match &fields.colour {
            Colour::Apart(own) => {
                if let Some(channel) = among(own) {
                    colour[channel] = number(word)?;
                }
            }
            Colour::Packed(field) if field.word == count => {
                // Some writers print the bits as an integer, though the header says float.
                let is_float = field.number == Number::Float && !word.iter().all(u8::is_ascii_digit);
                let bits = if is_float { (number(word)? as f32).to_bits() } else { number(word)? as i64 as u32 };
                colour = unpacked(bits).map(f64::from);
            }
            _ => {}
        }
        count += 1;
    }
    (count == fields.words).then_some((position, colour))
}

impl Text {
    pub fn new(header: Header, to_skip: u64, is_all_points: bool) -> Self {
        let (source, line) = (Box::new(header.source), header.line);
        Self {
            source,
            bytes: Vec::new(),
            line,
            to_skip,
            is_all_points,
            bad_rows: 0,
            first_bad: None,
            first_extra: None,
        }
    }

    /// Reads at most `left` rows, and returns how many.
    pub fn read(&mut self, fields: &mut Fields, left: u64, block: &mut Vec<Point>) -> io::Result<usize> {
        loop {
            let has_ended = super::fill(&mut self.source, CHUNK_BYTES, &mut self.bytes)? < CHUNK_BYTES;
            let whole = match memchr::memrchr(b'\n', &self.bytes) {
                _ if has_ended => self.bytes.len(),
                Some(last) => last + 1,
                None => return Err(io::Error::other(format!("line {} is longer than 2 MB", self.line + 1))),
            };
            let mut rows = Vec::new();
            for row in self.bytes[..whole].split_inclusive(|&byte| byte == b'\n') {
                self.line += 1;
                if matches!(row.trim_ascii().first(), None | Some(b'#')) {
                } else if self.to_skip > 0 {
                    self.to_skip -= 1;
                } else if rows.len() as u64 == left {
                    self.first_extra.get_or_insert(self.line);
                } else if row.ends_with(b"\n") || (rows.len() as u64 + 1 == left && self.is_all_points) {
                    // Any other row without an ending was cut, perhaps within its last number.
                    rows.push((self.line, row));
                }
            }
            let parsed: Vec<_> = rows.par_iter().with_min_len(1024).map(|row| parse(row.1, fields)).collect();
            fields.brightest = parsed.iter().flatten().flat_map(|row| row.1).fold(fields.brightest, f64::max);
            for (&(line, row), parsed) in rows.iter().zip(parsed) {
                let Some((position, colour)) = parsed else {
                    self.bad_rows += 1;
                    let cause = || format!("{} is not {} numbers", quote(row.trim_ascii()), fields.words);
                    self.first_bad.get_or_insert_with(|| (line, cause()));
                    continue;
                };
                let colour = match fields.colour {
                    Colour::None => None,
                    Colour::Packed(_) => Some(colour.map(|value| value as u8)),
                    Colour::Apart([red, ..]) => Some(fields.eight_bit(red, colour)),
                };
                if position.iter().all(|value| value.is_finite()) {
                    block.push(Point { position, colour });
                }
            }
            let count = rows.len();
            self.bytes.drain(..whole);
            if count > 0 || has_ended || self.first_extra.is_some() {
                return Ok(count);
            }
        }
    }

    pub fn finish(mut self, name: &str, fields: &mut Fields) -> impl Iterator<Item = Notice> {
        // Rows that the header forgot may begin only in the next chunk, or be all that there is.
        if self.is_all_points && self.read(fields, 0, &mut Vec::new()).is_err() {
            self.first_extra.get_or_insert(self.line + 1);
        }
        let bad = |(line, cause)| Error::at(name, line, format!("{cause}; rows left out: {}", self.bad_rows));
        let extra = |line| Error::at(name, line, "rows past the header's count of points were left out");
        let extra = self.first_extra.filter(|_| self.is_all_points).map(extra);
        self.first_bad.map(bad).into_iter().chain(extra).map(Notice::Damage)
    }
}
