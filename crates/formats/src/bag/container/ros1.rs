//! ROS 1's bag format 2.0. A record is a header of `name=value` fields, then data.

use std::io;

use super::index::{Block, Described, Index};
use super::records::{Kind, Packing, Record};
use super::unpack::Codec;
use super::window::Window;
use super::{invalid, refusal};
use crate::bag::Cursor;

pub const MAGIC: &[u8] = b"#ROSBAG V2.0\n";
const MESSAGE: u8 = 2;
const CHUNK: u8 = 5;
const CHUNK_INFO: u8 = 6;
const CONNECTION: u8 = 7;
const MOST_HEADER_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

#[cold]
fn lacks(name: &str) -> io::Error {
    invalid(format!("a record lacks its {}", name.trim_end_matches('=')))
}

impl<'a> Fields<'a> {
    /// The value of the field that begins with `name`, which includes the `=`.
    #[inline(always)]
    fn get(self, name: &str) -> io::Result<&'a [u8]> {
        let mut fields = Cursor::packed(self.0);
        std::iter::from_fn(|| fields.bytes())
            .find_map(|field| field.strip_prefix(name.as_bytes()))
            .ok_or_else(|| lacks(name))
    }

    #[inline(always)]
    fn number<T: crate::bag::Number>(self, name: &str) -> io::Result<T> {
        Cursor::packed(self.get(name)?).get().ok_or_else(|| lacks(name))
    }

    #[inline(always)]
    fn time(self, name: &str) -> io::Result<u64> {
        let both: u64 = self.number(name)?;
        Ok((both & 0xFFFF_FFFF) * 1_000_000_000 + (both >> 32))
    }
}

/// A record's header, and where its data lie.
#[inline]
fn header(window: &mut Window, at: u64) -> io::Result<(Fields<'_>, std::ops::Range<u64>)> {
    let length = |bytes| u64::from(Cursor::packed(bytes).u32().unwrap_or(0));
    let len = u64::from(Cursor::packed(window.get(at, 4)?).u32().unwrap_or(0));
    if len > MOST_HEADER_BYTES {
        return Err(invalid("a record's header is too long"));
    }
    let (fields, data_len) = window.get(at + 4, len + 4)?.split_at(len as usize);
    let start = at + len + 8;
    Ok((Fields(fields), start..start + length(data_len)))
}

#[inline]
pub fn record(window: &mut Window, at: u64) -> io::Result<Record> {
    let (fields, mut body) = header(window, at)?;
    let kind = match fields.number("op=")? {
        MESSAGE => Kind::Message { channel: fields.number("conn=")?, time: fields.time("time=")? },
        CONNECTION => Kind::Definition,
        CHUNK_INFO => Kind::End,
        CHUNK => match Codec::named(fields.get("compression=")?)? {
            // A chunk's sizes are 0 until it is closed. Its records follow, and without compression need no chunk.
            Codec::None if body.is_empty() => Kind::Other,
            codec if body.is_empty() => {
                body.end = u64::MAX;
                Kind::Chunk(Packing { codec, size: None, crc: 0 })
            }
            codec => Kind::Chunk(Packing { codec, size: Some(fields.number::<u32>("size=")?.into()), crc: 0 }),
        },
        _ => Kind::Other,
    };
    Ok(Record { kind, at, end: body.end, body })
}

pub fn define(window: &mut Window, record: &Record, index: &mut Index) -> io::Result<()> {
    let (fields, body) = header(window, record.at)?;
    let (id, topic) = (fields.number("conn=")?, fields.get("topic=")?.to_vec());
    let data = Fields(window.get(body.start, body.end - body.start)?);
    let described = Described::new(data.get("type=")?, data.get("message_definition=").unwrap_or_default())?;
    index.define(id, &topic, b"ros1", described)
}

/// Reads the connections and the chunks' summaries, which end the file.
pub fn index(window: &mut Window, index: &mut Index) -> io::Result<bool> {
    let (fields, padding) = header(window, MAGIC.len() as u64)?;
    if fields.get("encryptor=").is_ok_and(|name| !name.ends_with(b"NoEncryptor")) {
        return Err(refusal("is encrypted; `rosbag decrypt` makes it readable"));
    }
    let mut at: u64 = fields.number("index_pos=")?;
    let promised: (u32, u32) = (fields.number("conn_count=")?, fields.number("chunk_count=")?);
    if at < padding.end || at > window.len {
        return Err(invalid("it has no index"));
    }
    for _ in 0..promised.0 {
        let record = record(window, at)?;
        define(window, &record, index)?;
        at = record.end;
    }
    for _ in 0..promised.1 {
        let (fields, body) = header(window, at)?;
        let (place, first, last) =
            (fields.number("chunk_pos=")?, fields.time("start_time=")?, fields.time("end_time=")?);
        let (mut counts, mut channels) = (Cursor::packed(window.get(body.start, body.end - body.start)?), Vec::new());
        while let Some([id, count]) = counts.array::<u32, 2>() {
            index.channels.get(&id).ok_or_else(|| lacks("connection"))?;
            *index.counts.entry(id).or_default() += u64::from(count);
            channels.push(id);
        }
        index.blocks.push(Block::chunk(place, first, last, channels));
        at = body.end;
    }
    if at == window.len { Ok(true) } else { Err(invalid("its index does not end it")) }
}
