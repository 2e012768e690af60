//! MCAP. A record is an opcode, a length and fields; a later version may add fields at its end.

use std::io;

use super::index::{Block, Described, Index};
use super::invalid;
use super::records::{Kind, Packing, Record, checksum};
use super::unpack::Codec;
use super::window::Window;
use crate::bag::Cursor;

pub const MAGIC: &[u8] = b"\x89MCAP0\r\n";
const FOOTER: u8 = 2;
const SCHEMA: u8 = 3;
const CHANNEL: u8 = 4;
const MESSAGE: u8 = 5;
const CHUNK: u8 = 6;
const CHUNK_INDEX: u8 = 8;
const STATISTICS: u8 = 11;
const DATA_END: u8 = 15;
/// The opcode and the length.
const PREFIX: u64 = 9;
const MESSAGE_FIELDS: u64 = 22;
const FOOTER_FIELDS: u64 = 20;

#[cold]
fn malformed() -> io::Error {
    invalid("a record is malformed")
}

/// Parses `len` bytes at `at`.
#[inline]
fn parse<'a, T>(
    window: &'a mut Window,
    at: u64,
    len: u64,
    fields: impl FnOnce(&mut Cursor<'a>) -> Option<T>,
) -> io::Result<T> {
    fields(&mut Cursor::packed(window.get(at, len)?)).ok_or_else(malformed)
}

/// A record's opcode, and where its fields begin and end.
#[inline]
fn prefix(window: &mut Window, at: u64) -> io::Result<(u8, u64, u64)> {
    parse(window, at, PREFIX, |fields| Some((fields.u8()?, at + PREFIX, (at + PREFIX).saturating_add(fields.get()?))))
}

#[inline]
pub fn record(window: &mut Window, at: u64) -> io::Result<Record> {
    let (opcode, start, end) = prefix(window, at)?;
    let (kind, body) = match opcode {
        MESSAGE => {
            let (channel, _sequence, time): (u16, u32, u64) =
                parse(window, start, MESSAGE_FIELDS, |fields| Some((fields.get()?, fields.get()?, fields.get()?)))?;
            (Kind::Message { channel: channel.into(), time }, start + MESSAGE_FIELDS..end)
        }
        CHUNK => {
            let (size, crc, name_len) =
                parse(window, start + 16, 16, |fields| Some((fields.get()?, fields.u32()?, fields.u32()?)))?;
            let codec = Codec::named(window.get(start + 32, name_len.min(32).into())?)?;
            let records = start + 40 + u64::from(name_len);
            let len: u64 = parse(window, records - 8, 8, Cursor::get)?;
            // A writer that seeks back to fill in a chunk's lengths leaves them all ones until then.
            let size = Some(size).filter(|_| end < u64::MAX);
            let records_end = if size.is_some() { records.saturating_add(len) } else { end };
            (Kind::Chunk(Packing { codec, size, crc }), records..records_end)
        }
        SCHEMA | CHANNEL => (Kind::Definition, start..end),
        DATA_END | FOOTER => (Kind::End, start..end),
        0 => return Err(malformed()),
        _ => (Kind::Other, start..end),
    };
    if body.start > body.end || body.end > end { Err(malformed()) } else { Ok(Record { kind, at, body, end }) }
}

pub fn define(window: &mut Window, record: &Record, index: &mut Index) -> io::Result<()> {
    let (opcode, start, end) = prefix(window, record.at)?;
    if opcode == SCHEMA {
        let (id, name, _encoding, text) = parse(window, start, end - start, |fields| {
            Some((fields.get()?, fields.bytes()?, fields.bytes()?, fields.bytes()?))
        })?;
        index.schemas.insert(id, Described::new(name, text)?);
        return Ok(());
    }
    let (id, schema, topic, encoding): (u16, u16, _, _) = parse(window, start, end - start, |fields| {
        Some((fields.get()?, fields.get()?, fields.bytes()?, fields.bytes()?))
    })?;
    index.define(id.into(), topic, encoding, index.schemas.get(&schema).cloned().unwrap_or_default())
}

/// A map from channels to numbers.
fn by_channel(bytes: &[u8]) -> impl Iterator<Item = (u32, u64)> {
    let mut pairs = Cursor::packed(bytes);
    std::iter::from_fn(move || Some((pairs.get::<u16>()?.into(), pairs.get()?)))
}

/// Reads the summary. It and each of its parts are optional, so it may be sound and yet not enough, which gives `false`.
pub fn index(window: &mut Window, index: &mut Index) -> io::Result<bool> {
    let magic = window.len - MAGIC.len() as u64;
    let footer = magic.checked_sub(PREFIX + FOOTER_FIELDS).ok_or_else(malformed)?;
    let ([summary, _offsets], crc): ([u64; 2], u32) =
        parse(window, footer + PREFIX, FOOTER_FIELDS, |fields| Some((fields.array()?, fields.get()?)))?;
    let is_closed = window.get(magic, MAGIC.len() as u64)? == MAGIC && prefix(window, footer)?.0 == FOOTER;
    if is_closed && summary == 0 {
        return Ok(false);
    }
    if !is_closed || summary > footer || (crc != 0 && crc != checksum(window, summary..magic - 4)?) {
        return Err(invalid("it has no sound summary"));
    }
    let (mut at, mut promised, mut channels) = (summary, None, Vec::new());
    while at < footer {
        let (opcode, start, end) = prefix(window, at)?;
        match opcode {
            SCHEMA => record(window, at).and_then(|record| define(window, &record, index))?,
            CHANNEL => channels.push(record(window, at)?),
            CHUNK_INDEX => index.blocks.push(parse(window, start, end - start, |fields| {
                let [first, last, place, _len] = fields.array()?;
                Some(Block::chunk(place, first, last, by_channel(fields.bytes()?).map(|(id, _)| id).collect()))
            })?),
            STATISTICS => parse(window, start, end - start, |fields| {
                let (messages, _schemas): (u64, u16) = (fields.get()?, fields.get()?);
                let ([_channels, _attachments, _metadata, chunks], _times) =
                    (fields.array::<u32, 4>()?, fields.array::<u64, 2>()?);
                promised = Some((messages, chunks as usize));
                index.counts = by_channel(fields.bytes()?).collect();
                Some(())
            })?,
            _ => {}
        }
        at = end;
    }
    channels.iter().try_for_each(|record| define(window, record, index))?;
    let counted = index.counts.values().copied().fold(0, u64::saturating_add);
    let is_described = |id: &u32| index.channels.get(id).is_some_and(|channel| !channel.kind.is_empty());
    Ok(!index.blocks.is_empty()
        && promised == Some((counted, index.blocks.len()))
        && index.counts.keys().all(is_described))
}
