//! A batch of one Parquet column's cells, as numbers or as text.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::Offset;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::container::spelling::{push_clock, push_number};
use crate::held::Cells;

const NULL: u32 = u32::MAX;

/// What the stored values stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Float,
    Integer,
    Unsigned,
    Decimal { divisor: f64 },
    Instant { per_second: i64, is_utc: bool },
    Date,
    TimeOfDay { per_second: i64 },
    Text,
}

fn per_second(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    }
}

/// `None` for lists and for bytes that are no text. Old writers give only the converted type.
fn meaning(column: &ColumnDescriptor) -> Option<Meaning> {
    use ConvertedType as Old;
    Some(match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
        _ if column.max_rep_level() > 0 => return None,
        (Some(LogicalType::Timestamp(own)), ..) => {
            Meaning::Instant { per_second: per_second(&own.unit), is_utc: own.is_adjusted_to_u_t_c }
        }
        (Some(LogicalType::Time(own)), ..) => Meaning::TimeOfDay { per_second: per_second(&own.unit) },
        (_, Old::TIMESTAMP_MILLIS, _) => Meaning::Instant { per_second: 1_000, is_utc: true },
        (_, Old::TIMESTAMP_MICROS, _) => Meaning::Instant { per_second: 1_000_000, is_utc: true },
        (.., Type::INT96) => Meaning::Instant { per_second: 1_000_000_000, is_utc: true },
        (_, Old::DATE, _) => Meaning::Date,
        (_, Old::DECIMAL, _) => Meaning::Decimal { divisor: 10_f64.powi(column.type_scale()) },
        (_, Old::UINT_32 | Old::UINT_64, _) => Meaning::Unsigned,
        (_, Old::UTF8 | Old::ENUM, _) => Meaning::Text,
        (Some(LogicalType::Float16), ..) | (.., Type::FLOAT | Type::DOUBLE) => Meaning::Float,
        (.., Type::BOOLEAN | Type::INT32 | Type::INT64) => Meaning::Integer,
        _ => return None,
    })
}

pub struct Column {
    /// Its place among the file's columns.
    pub index: usize,
    pub reader: Option<ColumnReader>,
    meaning: Meaning,
    /// The definition level of a cell that is not null.
    filled: i16,
    levels: Vec<i16>,
    /// For each row, the place of its value; empty if no cell is null.
    places: Vec<u32>,
    floats: Vec<f64>,
    integers: Vec<i64>,
    texts: Vec<ByteArray>,
    /// A number for each row, unless `floats` are that.
    numbers: Vec<f64>,
}

fn read<T: DataType>(reader: &mut ColumnReaderImpl<T>, rows: usize, levels: &mut Vec<i16>) -> Result<Vec<T::T>> {
    let mut values = Vec::with_capacity(rows);
    levels.clear();
    let (found, ..) = reader.read_records(rows, Some(levels), None, &mut values)?;
    if found == rows { Ok(values) } else { Err(ParquetError::EOF("a column lacks rows".into())) }
}

/// A big-endian whole number of any length, in two's complement.
fn unscaled(bytes: &[u8]) -> f64 {
    let sign = if bytes.first().is_some_and(|&first| first >= 128) { -1 } else { 0 };
    bytes.iter().fold(sign, |sum: i128, &byte| sum << 8 | i128::from(byte)) as f64
}

impl Column {
    pub fn new(index: usize, column: &ColumnDescriptor) -> Option<Self> {
        Some(Self { index, filled: column.max_def_level(), ..Self::empty(meaning(column)?) })
    }

    fn empty(meaning: Meaning) -> Self {
        let (levels, places, floats, integers, texts, numbers) = Default::default();
        Self { index: 0, reader: None, meaning, filled: 0, levels, places, floats, integers, texts, numbers }
    }

    pub fn of_cells(cells: &Cells) -> Self {
        match *cells {
            Cells::Floats(_) => Self::empty(Meaning::Float),
            Cells::Integers(_) => Self::empty(Meaning::Integer),
            Cells::Instants { is_utc, .. } => Self::empty(Meaning::Instant { per_second: 1_000_000_000, is_utc }),
            Cells::Texts { ref words, .. } => {
                Self { texts: words.iter().map(|word| word.as_str().into()).collect(), ..Self::empty(Meaning::Text) }
            }
        }
    }

    /// Takes these `rows` of the `cells` that it was made of as its batch.
    pub fn copy(&mut self, cells: &Cells, rows: Range<usize>) {
        let place = |(row, is_empty): (usize, bool)| if is_empty { NULL } else { row as u32 };
        let count = rows.len();
        self.places.clear();
        match cells {
            Cells::Floats(own) => {
                own[rows].clone_into(&mut self.floats);
                self.places.extend(self.floats.iter().map(|own| own.is_nan()).enumerate().map(place));
            }
            Cells::Integers(own) | Cells::Instants { nanoseconds: own, .. } => {
                own[rows].clone_into(&mut self.integers);
                self.places.extend(self.integers.iter().map(|&own| own == i64::MIN).enumerate().map(place));
            }
            Cells::Texts { places, .. } => {
                self.places.extend(places[rows].iter().map(|&own| own.try_into().unwrap_or(NULL)))
            }
        }
        self.fill_numbers(count);
    }

    fn fill_numbers(&mut self, rows: usize) {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.clear();
        if self.meaning != Meaning::Float || self.floats.len() < rows {
            numbers.extend((0..rows).map(|row| self.number(row).unwrap_or(f64::NAN)));
        }
        self.numbers = numbers;
    }

    /// Each cell's [`Self::number`], or else NaN.
    #[inline]
    pub fn numbers(&self) -> &[f64] {
        if self.numbers.is_empty() { &self.floats } else { &self.numbers }
    }

    pub fn is_instant(&self) -> bool {
        matches!(self.meaning, Meaning::Instant { .. })
    }

    /// Reads the next `rows` cells, if the column has a reader.
    pub fn read(&mut self, rows: usize) -> Result<()> {
        let Self { reader: Some(reader), levels, floats, integers, texts, meaning, .. } = self else { return Ok(()) };
        let widened = |own: i32| if *meaning == Meaning::Unsigned { i64::from(own as u32) } else { own.into() };
        let decoded = |bytes: &[u8]| match (*meaning, bytes) {
            (Meaning::Float, &[low, high]) => half::f16::from_le_bytes([low, high]).into(),
            _ => unscaled(bytes),
        };
        match reader {
            ColumnReader::BoolColumnReader(own) => {
                *integers = read(own, rows, levels)?.into_iter().map(i64::from).collect()
            }
            ColumnReader::Int32ColumnReader(own) => {
                *integers = read(own, rows, levels)?.into_iter().map(widened).collect()
            }
            ColumnReader::Int64ColumnReader(own) => *integers = read(own, rows, levels)?,
            ColumnReader::Int96ColumnReader(own) => {
                *integers = read(own, rows, levels)?.iter().map(|time| time.to_nanos()).collect();
            }
            ColumnReader::FloatColumnReader(own) => {
                *floats = read(own, rows, levels)?.into_iter().map(f64::from).collect()
            }
            ColumnReader::DoubleColumnReader(own) => *floats = read(own, rows, levels)?,
            ColumnReader::ByteArrayColumnReader(own) if *meaning == Meaning::Text => *texts = read(own, rows, levels)?,
            ColumnReader::ByteArrayColumnReader(own) => {
                *floats = read(own, rows, levels)?.iter().map(|value| decoded(value.data())).collect();
            }
            ColumnReader::FixedLenByteArrayColumnReader(own) => {
                *floats = read(own, rows, levels)?.iter().map(|value| decoded(value.data())).collect();
            }
        }
        self.places.clear();
        if self.floats.len() + self.integers.len() + self.texts.len() < rows {
            let mut values = 0..NULL;
            let place = |&level: &i16| if level == self.filled { values.next().unwrap_or(NULL) } else { NULL };
            self.places.extend(self.levels.iter().map(place));
        }
        self.fill_numbers(rows);
        Ok(())
    }

    #[inline]
    fn place(&self, row: usize) -> usize {
        self.places.get(row).map_or(row, |&place| place as usize)
    }

    /// A cell that is a number, or an instant as seconds since 1970.
    #[inline(always)]
    fn number(&self, row: usize) -> Option<f64> {
        let place = self.place(row);
        let integer = || self.integers.get(place).copied();
        match self.meaning {
            Meaning::Float => self.floats.get(place).copied(),
            Meaning::Integer => Some(integer()? as f64),
            Meaning::Unsigned => Some(integer()? as u64 as f64),
            Meaning::Decimal { divisor } => {
                Some(self.floats.get(place).copied().or_else(|| Some(integer()? as f64))? / divisor)
            }
            Meaning::Instant { per_second, .. } => {
                Some((integer()? / per_second) as f64 + (integer()? % per_second) as f64 / per_second as f64)
            }
            Meaning::Date | Meaning::TimeOfDay { .. } | Meaning::Text => None,
        }
    }

    /// Adds a cell to `text`, as a text table would have it.
    pub fn spell(&self, row: usize, text: &mut Vec<u8>) {
        let civil = |nanos: i128| {
            let instant = Timestamp::from_nanosecond(nanos);
            instant.map_or("a date out of range".to_owned(), |instant| Offset::UTC.to_datetime(instant).to_string())
        };
        match (self.meaning, self.integers.get(self.place(row)).copied()) {
            (Meaning::Text, _) => text.extend(self.texts.get(self.place(row)).map_or(&[][..], ByteArray::data)),
            (Meaning::Integer, Some(own)) => text.extend(own.to_string().as_bytes()),
            (Meaning::Instant { per_second, is_utc }, Some(own)) => {
                text.extend(civil(i128::from(own) * i128::from(1_000_000_000 / per_second)).as_bytes());
                text.extend(is_utc.then_some(b'Z'));
            }
            (Meaning::Date, Some(days)) => text.extend(civil(i128::from(days) * 86_400_000_000_000).as_bytes()),
            (Meaning::TimeOfDay { per_second }, Some(own)) => push_clock(own as f64 / per_second as f64, text),
            _ => self.number(row).into_iter().for_each(|number| push_number(number, text)),
        }
    }
}
