//! Where a point's values lie in its record.

use std::io;

use groundsense_data::Point;
use rayon::prelude::*;

const LONGEST_RECORD: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub number: Number,
    /// 1, 2, 4 or 8 bytes.
    pub size: usize,
    /// Its first byte in a record.
    pub offset: usize,
    /// Its place in a row of text.
    pub word: usize,
    pub is_big_endian: bool,
}

impl Field {
    #[inline]
    fn bits(self, record: &[u8]) -> u64 {
        let bits = match record[self.offset..self.offset + self.size] {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => u64::from_le_bytes(bytes.try_into().expect("sizes were checked")),
        };
        if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.size) } else { bits }
    }

    #[inline]
    pub fn value(self, record: &[u8]) -> f64 {
        let (bits, spare) = (self.bits(record), 64 - 8 * self.size);
        match self.number {
            Number::Float if self.size == 4 => f32::from_bits(bits as u32).into(),
            Number::Float => f64::from_bits(bits),
            Number::Signed => ((bits << spare) as i64 >> spare) as f64,
            Number::Unsigned => bits as f64,
        }
    }
}

pub enum Colour {
    None,
    /// 0x00RRGGBB, whatever type the header gives it.
    Packed(Field),
    Apart([Field; 3]),
}

/// Where a LAS record keeps its class and flags.
#[derive(Clone, Copy)]
pub enum Classes {
    Legacy,
    Extended,
}

impl Classes {
    /// Low noise, high noise or withheld.
    fn is_unwanted(self, record: &[u8]) -> bool {
        match self {
            Self::Legacy => matches!(record[15] & 0x1f, 7 | 18) || record[15] & 0x80 != 0,
            Self::Extended => matches!(record[16], 7 | 18) || record[15] & 0x04 != 0,
        }
    }
}

/// A header's fields, in their order.
#[derive(Default)]
pub struct Declared {
    named: Vec<(String, Field)>,
    record: usize,
    words: usize,
}

impl Declared {
    pub fn add(&mut self, name: &str, number: Number, size: u64, count: u64, is_big_endian: bool) -> io::Result<()> {
        if !matches!((number, size), (_, 4 | 8) | (Number::Signed | Number::Unsigned, 1 | 2)) {
            return Err(io::Error::other(format!("the field {name:.40} cannot have {size} bytes")));
        }
        if size.saturating_mul(count) > LONGEST_RECORD - self.record as u64 {
            return Err(io::Error::other(format!("a point has more than {LONGEST_RECORD} bytes")));
        }
        if count > 0 {
            let field = Field { number, size: size as usize, offset: self.record, word: self.words, is_big_endian };
            self.named.push((name.to_owned(), field));
        }
        self.record += (size * count) as usize;
        self.words += count as usize;
        Ok(())
    }

    /// Of fields that give their own places, all within a `record` of so many bytes.
    pub fn at_offsets(named: Vec<(String, Field)>, record: usize) -> Self {
        Self { named, record, words: 0 }
    }

    pub fn find(&self, name: &str) -> Option<Field> {
        self.named.iter().find(|own| own.0 == name).map(|own| own.1)
    }

    pub fn record(&self) -> usize {
        self.record
    }

    pub fn fields(&self) -> io::Result<Fields> {
        let find = |name: &str| self.find(name);
        let three = |[a, b, c]: [&str; 3]| Some([find(a)?, find(b)?, find(c)?]);
        let position = three(["x", "y", "z"]).ok_or_else(|| io::Error::other("its points have no x, y and z"))?;
        let spellings = [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let packed = find("rgb").or(find("rgba")).filter(|field| field.size == 4).map(Colour::Packed);
        let colour = spellings.into_iter().find_map(three).map(Colour::Apart).or(packed).unwrap_or(Colour::None);
        let (record, words) = (self.record, self.words);
        Ok(Fields { position, scale: [1.0; 3], shift: [0.0; 3], colour, brightest: 0.0, classes: None, record, words })
    }
}

pub struct Fields {
    pub position: [Field; 3],
    pub scale: [f64; 3],
    pub shift: [f64; 3],
    pub colour: Colour,
    /// The largest colour value so far. Writers put 8-bit values in 16-bit fields, and 0 to 1 or to 255 in floats.
    pub brightest: f64,
    pub classes: Option<Classes>,
    /// A record's bytes.
    pub record: usize,
    /// The values in a row of text.
    pub words: usize,
}

pub fn unpacked(bits: u32) -> [u8; 3] {
    let [_, red, green, blue] = bits.to_be_bytes();
    [red, green, blue]
}

impl Fields {
    /// A colour given apart, in 8 bits.
    #[inline]
    pub fn eight_bit(&self, field: Field, values: [f64; 3]) -> [u8; 3] {
        let factor = match self.brightest {
            256.0.. => 255.0 / 65535.0,
            ..=1.0 if field.number == Number::Float => 255.0,
            _ => 1.0,
        };
        values.map(|value| (value * factor + 0.5) as u8)
    }

    /// The fields that are read.
    pub fn used(&mut self) -> impl Iterator<Item = &mut Field> {
        self.position.iter_mut().chain(match &mut self.colour {
            Colour::None => &mut [],
            Colour::Packed(field) => std::slice::from_mut(field),
            Colour::Apart(fields) => &mut fields[..],
        })
    }

    /// Puts the usable points of whole records in `block`, and returns how many records there were.
    pub fn decode(&mut self, bytes: &[u8], block: &mut Vec<Point>) -> usize {
        self.decode_all(bytes, block);
        block.retain(|point| point.position.iter().all(|value| value.is_finite()));
        bytes.len() / self.record
    }

    /// Puts a point in `block` for each whole record.
    pub fn decode_all(&mut self, bytes: &[u8], block: &mut Vec<Point>) {
        let records = || bytes.par_chunks_exact(self.record).with_min_len(4096);
        if let Colour::Apart(fields) = self.colour
            && fields[0].size > 1
            && self.brightest < 256.0
        {
            let brightest = |record| fields.iter().map(|field| field.value(record)).fold(0.0, f64::max);
            self.brightest = records().map(brightest).reduce(|| self.brightest, f64::max);
        }
        let point = |record: &[u8]| {
            let on = |axis: usize| self.position[axis].value(record) * self.scale[axis] + self.shift[axis];
            let is_unwanted = self.classes.is_some_and(|classes| classes.is_unwanted(record));
            let colour = match &self.colour {
                Colour::None => None,
                // LAS has room for colour whether or not there is any.
                Colour::Apart(_) if self.classes.is_some() && self.brightest == 0.0 => None,
                Colour::Packed(field) => Some(unpacked(field.bits(record) as u32)),
                Colour::Apart([red, green, blue]) => {
                    Some(self.eight_bit(*red, [red.value(record), green.value(record), blue.value(record)]))
                }
            };
            Point { position: [if is_unwanted { f64::NAN } else { on(0) }, on(1), on(2)], colour }
        };
        records().map(point).collect_into_vec(block);
    }
}
