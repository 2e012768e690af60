//! What ROS 1 bags and MCAP files share: a run of records, some of them chunks of more records, and an index at the end.

use std::io;
use std::ops::Range;

use super::index::{Block, Index};
use super::unpack::Codec;
use super::window::Window;
use super::{MOST_BYTES, cut, invalid, mcap, ros1};

/// Of a block of records that lie in no chunk.
const RUN_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Format {
    Ros1,
    Mcap,
}

#[derive(Clone, Copy)]
pub struct Packing {
    pub codec: Codec,
    /// When unpacked; `None` if the writer never came back to say.
    pub size: Option<u64>,
    /// 0 if there is none.
    pub crc: u32,
}

pub enum Kind {
    Message {
        channel: u32,
        time: u64,
    },
    Chunk(Packing),
    /// It describes a channel or a type.
    Definition,
    /// No message comes after it.
    End,
    Other,
}

pub struct Record {
    pub kind: Kind,
    pub at: u64,
    /// A message's or a chunk's bytes. They may reach past the end of the file.
    pub body: Range<u64>,
    pub end: u64,
}

impl Format {
    pub fn of(beginning: &[u8]) -> Option<Self> {
        [Self::Ros1, Self::Mcap].into_iter().find(|format| beginning.starts_with(format.magic()))
    }

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Ros1 => ros1::MAGIC,
            Self::Mcap => mcap::MAGIC,
        }
    }

    #[inline]
    fn record(self, window: &mut Window, at: u64) -> io::Result<Record> {
        match self {
            Self::Ros1 => ros1::record(window, at),
            Self::Mcap => mcap::record(window, at),
        }
    }

    /// Gives `each` the record, or the records in it if it is a chunk, as far as they are whole.
    #[inline]
    fn open(
        self,
        window: &mut Window,
        record: &Record,
        scratch: &mut Vec<u8>,
        each: &mut impl FnMut(&mut Window, &Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_cut = record.body.end > window.len;
        let Kind::Chunk(Packing { codec, size, crc }) = record.kind else {
            return if record.end > window.len { Err(cut()) } else { each(window, record) };
        };
        let body = record.body.start..record.body.end.min(window.len);
        let mut walk = |window: &mut Window, Range { start: mut at, end }| {
            if !is_cut && crc != 0 && crc != checksum(window, at..end)? {
                return Err(invalid("its checksum is wrong"));
            }
            while at < end {
                let record = self.record(window, at)?;
                if record.end > end {
                    return Err(cut());
                }
                each(window, &record)?;
                at = record.end;
            }
            if is_cut { Err(cut()) } else { Ok(()) }
        };
        if codec == Codec::None {
            return walk(window, body);
        }
        if size.is_some_and(|size| size > MOST_BYTES as u64) {
            return Err(invalid("it is larger than 1 GiB"));
        }
        let packed = window.get(body.start, body.end.saturating_sub(body.start))?;
        let unpacked = codec.unpack(packed, size.unwrap_or(u64::MAX), is_cut, scratch);
        if !is_cut {
            unpacked.map_err(|fault| invalid(format!("it does not unpack ({fault})")))?;
            if size != Some(scratch.len() as u64) {
                return Err(invalid("it unpacks to the wrong size"));
            }
        }
        let mut plain = Window::over(std::mem::take(scratch));
        let all = 0..plain.len;
        let walked = walk(&mut plain, all);
        *scratch = plain.buffer;
        walked
    }
}

pub fn checksum(window: &mut Window, place: Range<u64>) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for at in place.clone().step_by(RUN_BYTES as usize) {
        hasher.update(window.get(at, RUN_BYTES.min(place.end - at))?);
    }
    Ok(hasher.finalize())
}

/// Reads the file's index, or else makes one.
pub fn index(format: Format, window: &mut Window, index: &mut Index) -> io::Result<()> {
    window.trim_zeros()?;
    let mut stored = Index::default();
    let is_complete = match format {
        Format::Ros1 => ros1::index(window, &mut stored),
        Format::Mcap => mcap::index(window, &mut stored),
    };
    let is_complete =
        is_complete.and_then(|is| if stored.repeats_a_chunk() { Err(invalid("it repeats a chunk")) } else { Ok(is) });
    match is_complete {
        Ok(true) => {
            stored.losses.append(&mut index.losses);
            *index = stored;
        }
        Err(fault) if fault.kind() == io::ErrorKind::Unsupported => return Err(fault),
        _ => match scan(format, window, index)? {
            Some(stop) => index.report(&stop),
            None if is_complete.is_err() => index.report("its index is missing or damaged"),
            None => {}
        },
    }
    Ok(())
}

/// Goes through all records. If it has to stop short, it says where and why.
fn scan(format: Format, window: &mut Window, index: &mut Index) -> io::Result<Option<String>> {
    let (mut at, mut scratch) = (format.magic().len() as u64, Vec::new());
    let (mut run, mut stop) = (at, None);
    while at < window.len && stop.is_none() {
        let record = match format.record(window, at) {
            Ok(Record { kind: Kind::End, .. }) => break,
            Ok(record) => record,
            Err(fault) => {
                stop = Some(fault);
                break;
            }
        };
        let is_chunk = matches!(record.kind, Kind::Chunk(_));
        if is_chunk || at - run >= RUN_BYTES {
            index.end_block(std::mem::replace(&mut run, at)..at, false);
        }
        let opened = format.open(window, &record, &mut scratch, &mut |window, record| {
            match (&record.kind, format) {
                (&Kind::Message { channel, time }, _) => index.count(channel, time),
                (Kind::Definition, Format::Ros1) => ros1::define(window, record, index)?,
                (Kind::Definition, Format::Mcap) => mcap::define(window, record, index)?,
                _ => {}
            }
            Ok(())
        });
        if is_chunk {
            index.end_block(at..at + 1, opened.is_err());
            run = record.end.min(window.len);
        }
        match opened {
            Err(fault) if fault.kind() == io::ErrorKind::Unsupported => return Err(fault),
            Err(fault) if is_chunk && record.end <= window.len => {
                index.losses.push(format!("the chunk at byte {at} is damaged, and messages of it are lost: {fault}"));
                at = record.end;
            }
            Err(fault) => stop = Some(fault),
            Ok(()) => at = record.end,
        }
    }
    index.end_block(run..at, false);
    Ok(stop.map(|fault| match fault.kind() {
        io::ErrorKind::UnexpectedEof => format!("is cut short in the record at byte {at}"),
        _ => format!("cannot be read past byte {at} of {}, since {fault}", window.len),
    }))
}

/// Gives `sink` each message of the block whose channel has a `topic`.
pub fn visit(
    format: Format,
    window: &mut Window,
    block: &Block,
    scratch: &mut Vec<u8>,
    topic: impl Fn(u32) -> Option<usize>,
    sink: &mut impl FnMut(usize, u64, &[u8]),
) -> io::Result<()> {
    let mut each = |window: &mut Window, record: &Record| {
        if let Kind::Message { channel, time } = record.kind
            && let Some(topic) = topic(channel)
        {
            sink(topic, time, window.get(record.body.start, record.body.end - record.body.start)?);
        }
        Ok(())
    };
    let mut at = block.place.start;
    while at < block.place.end {
        let record = format.record(window, at)?;
        format.open(window, &record, scratch, &mut each)?;
        at = record.end;
    }
    Ok(())
}
