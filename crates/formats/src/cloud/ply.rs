//! The vertices of a Stanford polygon file.

use std::io::{self, Read};
use std::path::Path;

use super::fields::{Declared, Number};
use super::header::Header;
use super::text::Text;
use super::{Body, Opened};

struct Element {
    is_vertex: bool,
    count: u64,
    declared: Declared,
    has_list: bool,
}

fn scalar(name: &str) -> Option<(Number, u64)> {
    Some(match name {
        "char" | "int8" => (Number::Signed, 1),
        "uchar" | "uint8" => (Number::Unsigned, 1),
        "short" | "int16" => (Number::Signed, 2),
        "ushort" | "uint16" => (Number::Unsigned, 2),
        "int" | "int32" => (Number::Signed, 4),
        "uint" | "uint32" => (Number::Unsigned, 4),
        "int64" => (Number::Signed, 8),
        "uint64" => (Number::Unsigned, 8),
        "float" | "float32" => (Number::Float, 4),
        "double" | "float64" => (Number::Float, 8),
        _ => return None,
    })
}

pub(super) fn open(path: &Path) -> io::Result<Opened> {
    let mut header = Header::open(path)?;
    let (mut format, mut elements) = (String::new(), Vec::<Element>::new());
    loop {
        let words = header.words()?;
        match (&words.iter().map(String::as_str).collect::<Vec<_>>()[..], elements.last_mut()) {
            (["end_header"], _) => break,
            (["format", name, ..], _) => format = (*name).to_owned(),
            (["element", name, count], _) => {
                let (is_vertex, count) = (*name == "vertex", header.count(count)?);
                elements.push(Element { is_vertex, count, declared: Declared::default(), has_list: false });
            }
            (["property", "list", ..], Some(element)) => element.has_list = true,
            (["property", kind, name, ..], Some(element)) => {
                let (number, size) = scalar(kind).ok_or_else(|| header.error(format!("{kind:.40} is no PLY type")))?;
                element.declared.add(name, number, size, 1, format == "binary_big_endian")?;
            }
            (["element" | "property", ..], _) => return Err(header.error("the declaration is incomplete")),
            _ => {}
        }
    }
    let at = elements.iter().position(|element| element.is_vertex);
    let at = at.ok_or_else(|| io::Error::other("the header declares no vertex element"))?;
    let (before, vertex) = (&elements[..at], &elements[at]);
    if vertex.has_list || (format != "ascii" && before.iter().any(|own| own.has_list && own.count > 0)) {
        return Err(io::Error::other("lists in or before the vertices cannot be read; save the points alone"));
    }
    let total = |of: fn(&Element) -> u64| before.iter().map(of).fold(0, u64::saturating_add);
    let is_last = elements[at + 1..].iter().all(|own| own.count == 0);
    let body = match format.as_str() {
        "ascii" => Body::Text(Text::new(header, total(|own| own.count), is_last)),
        "binary_little_endian" | "binary_big_endian" => {
            let skipped = total(|own| own.count.saturating_mul(own.declared.record() as u64));
            io::copy(&mut (&mut header.source).take(skipped), &mut io::sink())?;
            Body::Plain(Box::new(header.source))
        }
        other => return Err(io::Error::other(format!("the format {other:.40} is neither ascii nor binary"))),
    };
    Ok(Opened { fields: vertex.declared.fields()?, body, points: vertex.count, epsg: None, notices: Vec::new() })
}
