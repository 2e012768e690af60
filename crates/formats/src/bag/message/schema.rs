//! A type's fields, down to numbers and strings.

use std::sync::LazyLock;

use super::cursor::{Cursor, Encoding};
use super::definition::{self, Repeat, Types};

/// The layouts of the usual types, for bags from before ROS 2 Iron, which hold none.
static STANDARD: LazyLock<Types> =
    LazyLock::new(|| definition::parse("", include_str!("standard.msg")).expect("the standard types are well formed"));
const MOST_DEPTH: usize = 32;
const MOST_FIELDS: usize = 20_000;
/// A longer array is a scan, an image or the like, rather than channels.
const MOST_LISTED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str, encoding: Encoding) -> Option<Self> {
        Some(match name {
            "byte" if encoding == Encoding::Ros1 => Self::I8,
            "uint8" | "byte" | "char" | "bool" | "boolean" | "octet" => Self::U8,
            "int8" => Self::I8,
            "uint16" | "unsigned short" => Self::U16,
            "int16" | "short" => Self::I16,
            "uint32" | "unsigned long" => Self::U32,
            "int32" | "long" => Self::I32,
            "uint64" | "unsigned long long" => Self::U64,
            "int64" | "long long" => Self::I64,
            "float32" | "float" => Self::F32,
            "float64" | "double" => Self::F64,
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    #[inline]
    pub fn read(self, cursor: &mut Cursor) -> Option<f64> {
        match self {
            Self::U8 => cursor.get::<u8>().map(f64::from),
            Self::I8 => cursor.get::<i8>().map(f64::from),
            Self::U16 => cursor.get::<u16>().map(f64::from),
            Self::I16 => cursor.get::<i16>().map(f64::from),
            Self::U32 => cursor.get::<u32>().map(f64::from),
            Self::I32 => cursor.get::<i32>().map(f64::from),
            Self::U64 => cursor.get::<u64>().map(|number| number as f64),
            Self::I64 => cursor.get::<i64>().map(|number| number as f64),
            Self::F32 => cursor.get::<f32>().map(f64::from),
            Self::F64 => cursor.get(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Number(Scalar),
    /// A string, with the bytes of each character.
    Text(usize),
    /// Seconds and nanoseconds, which read as one number.
    Time,
    Fields(Vec<(String, Shape)>),
    /// With its length, if that is fixed.
    Array(Box<Shape>, Option<usize>),
}

/// The fields of a topic's type.
#[derive(Clone, Debug)]
pub struct Schema(pub(super) Shape);

struct Resolver<'a> {
    types: &'a Types,
    encoding: Encoding,
    fields: usize,
}

impl Resolver<'_> {
    fn shape(&mut self, kind: &str, package: &str, depth: usize) -> Result<Shape, String> {
        self.fields += 1;
        if depth > MOST_DEPTH || self.fields > MOST_FIELDS {
            return Err(format!("its type has more than {MOST_FIELDS} fields or {MOST_DEPTH} levels"));
        }
        let kind = match (kind, Scalar::named(kind, self.encoding)) {
            (_, Some(scalar)) => return Ok(Shape::Number(scalar)),
            ("string", _) => return Ok(Shape::Text(1)),
            ("wstring", _) => return Ok(Shape::Text(4)),
            ("time" | "duration" | "builtin_interfaces/Time" | "builtin_interfaces/Duration", _) => {
                return Ok(Shape::Time);
            }
            ("Header", _) if !self.types.contains_key(&format!("{package}/Header")) => "std_msgs/Header".into(),
            _ if kind.contains('/') || package.is_empty() => kind.to_owned(),
            _ => format!("{package}/{kind}"),
        };
        let standard = || (self.encoding == Encoding::Cdr).then(|| STANDARD.get(&kind))?;
        let declared = self.types.get(&kind).or_else(standard);
        let declared = declared.ok_or_else(|| format!("the bag holds no definition of {kind}"))?;
        let package = kind.split('/').next().unwrap_or_default();
        let mut fields = Vec::new();
        for field in declared {
            let shape = self.shape(&field.kind, package, depth + 1)?;
            let shape = match field.repeat {
                Repeat::Once => shape,
                Repeat::Fixed(length) => Shape::Array(shape.into(), Some(length)),
                Repeat::Sequence => Shape::Array(shape.into(), None),
            };
            // Passing a field that takes no bytes would take time that no message's length limits.
            if !shape.is_empty() {
                fields.push((field.name.clone(), shape));
            }
        }
        // ROS 2 pads a type without fields with one byte.
        let is_padded = declared.is_empty() && self.encoding == Encoding::Cdr;
        Ok(Shape::Fields(if is_padded { vec![(String::new(), Shape::Number(Scalar::U8))] } else { fields }))
    }
}

impl Schema {
    pub(in crate::bag) fn parse(kind: &str, text: &str, encoding: Encoding) -> Result<Self, String> {
        if encoding == Encoding::Other {
            return Err("its messages are serialised neither as in ROS 1 nor as CDR".into());
        }
        Resolver { types: &definition::parse(kind, text)?, encoding, fields: 0 }.shape(kind, "", 0).map(Self)
    }

    /// The paths of the numbers in the message at `cursor`, such as `imu_state.accelerometer[0]`. Times are left out,
    /// and so are arrays of more than 64 elements. `None` if the message does not fit the schema.
    pub fn numbers(&self, mut cursor: Cursor) -> Option<Vec<String>> {
        let mut paths = Vec::new();
        list(&self.0, Some(""), &mut cursor, &mut paths).map(|()| paths)
    }

    /// The path of the time at which a message was measured: `header.stamp`, or a time named `stamp` or `timestamp`.
    pub fn stamp(&self) -> Option<&'static str> {
        let is_time = |path: &&str| matches!(path.split('.').try_fold(&self.0, Shape::field), Some(Shape::Time));
        ["header.stamp", "stamp", "timestamp"].into_iter().find(is_time)
    }
}

/// Passes over a value, and lists its numbers if it has a `path`.
fn list(shape: &Shape, path: Option<&str>, cursor: &mut Cursor, paths: &mut Vec<String>) -> Option<()> {
    let path = path.filter(|_| paths.len() < MOST_FIELDS);
    match shape {
        Shape::Number(scalar) => {
            paths.extend(path.map(str::to_owned));
            scalar.read(cursor).map(drop)
        }
        Shape::Text(size) => cursor.count().and_then(|count| cursor.take(*size, count)).map(drop),
        Shape::Time => cursor.time().map(drop),
        Shape::Fields(fields) => fields.iter().try_for_each(|(name, shape)| {
            let path = path.filter(|_| !name.is_empty()).map(|path| format!("{path}.{name}"));
            list(shape, path.as_ref().map(|path| path.trim_start_matches('.')), cursor, paths)
        }),
        Shape::Array(element, length) => {
            let length = length.or_else(|| cursor.count())?;
            let path = path.filter(|_| length <= MOST_LISTED);
            match (&**element, path) {
                (Shape::Number(scalar), None) => cursor.take(scalar.size(), length).map(drop),
                _ if element.is_empty() => Some(()),
                _ => (0..length).try_for_each(|place| {
                    list(element, path.map(|path| format!("{path}[{place}]")).as_deref(), cursor, paths)
                }),
            }
        }
    }
}

impl Shape {
    fn field(&self, name: &str) -> Option<&Self> {
        let Self::Fields(fields) = self else { return None };
        fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// Whether it takes no bytes, so that no message's length limits how often it may repeat.
    fn is_empty(&self) -> bool {
        match self {
            Self::Fields(fields) => fields.is_empty(),
            Self::Array(element, Some(length)) => *length == 0 || element.is_empty(),
            _ => false,
        }
    }
}
