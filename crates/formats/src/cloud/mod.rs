//! Point clouds in PCD, PLY, LAS and LAZ, read a block at a time in constant memory.
//!
//! Each format's module reads its header, and says where a point's fields lie and how its records are stored.

mod fields;
mod header;
mod las;
mod laz;
mod lzf;
mod pcd;
mod ply;
pub mod scans;
mod text;

use std::io::{self, Read};
use std::path::Path;

use groundsense_data::{Error, Notice, Point, Result};

use crate::held::{self, Held};
use fields::{Colour, Fields};
pub(crate) use fields::{Declared, Field, Number, unpacked};

/// What the names of clouds end in.
pub const EXTENSIONS: [&str; 4] = ["pcd", "ply", "las", "laz"];
const BLOCK_BYTES: usize = 8 << 20;

/// How a file stores its records.
enum Body {
    Plain(Box<dyn Read + Send>),
    Text(text::Text),
    /// A stream for each field.
    Columns(Vec<lzf::Lzf>),
    Laz(Box<laz::Laz>),
}

/// What a header says.
struct Opened {
    fields: Fields,
    body: Body,
    points: u64,
    epsg: Option<u32>,
    /// They name no file yet.
    notices: Vec<Notice>,
}

/// Reads the points of one file.
pub struct CloudReader {
    name: String,
    opened: Opened,
    bytes: Vec<u8>,
    read: u64,
    given: u64,
    had_colour: bool,
    has_ended: bool,
    fault: Option<io::Error>,
}

/// Whether a file begins as a cloud does, whatever its name.
pub fn is_cloud(path: &Path) -> bool {
    matches!(held::get(path), Some(Held::Cloud(..)))
        || (path.is_file() && header::kind(path).is_ok_and(|kind| kind.is_some()))
}

/// Reads `wanted` bytes, or as many as there are.
fn fill(source: &mut impl Read, wanted: usize, bytes: &mut Vec<u8>) -> io::Result<usize> {
    source.take(wanted as u64).read_to_end(bytes)
}

fn open(path: &Path) -> io::Result<Opened> {
    if let Some(Held::Cloud(names, bytes)) = held::get(path) {
        let mut declared = Declared::default();
        names.iter().try_for_each(|name| declared.add(name, Number::Float, 8, 1, false))?;
        let (fields, len) = (declared.fields()?, bytes.len());
        let (points, body) = ((len / fields.record) as u64, Body::Plain(Box::new(io::Cursor::new(bytes))));
        return Ok(Opened { fields, body, points, epsg: None, notices: Vec::new() });
    }
    match header::kind(path)? {
        Some(header::Kind::Pcd) => pcd::open(path),
        Some(header::Kind::Ply) => ply::open(path),
        Some(header::Kind::Las) => las::open(path),
        None => Err(io::Error::other("is no PCD, PLY, LAS or LAZ file")),
    }
}

impl CloudReader {
    /// Reads the header. Coordinates in degrees are refused, and feet become metres.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let opened = open(path).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::in_file(&name, "the file ends within its header"),
            _ => Error::in_file(&name, error),
        })?;
        let had_colour = !matches!(opened.fields.colour, Colour::None);
        Ok(Self { name, opened, bytes: Vec::new(), read: 0, given: 0, had_colour, has_ended: false, fault: None })
    }

    /// How many points the header promises.
    pub fn points(&self) -> u64 {
        self.opened.points
    }

    /// How many have been read, usable or not.
    pub fn points_read(&self) -> u64 {
        self.read
    }

    /// The code of the projection, where the file gives one in metres.
    pub fn epsg(&self) -> Option<u32> {
        self.opened.epsg
    }

    /// Replaces `block` with the next points, all finite. `false` is the end of what is whole.
    pub fn next_block(&mut self, block: &mut Vec<Point>) -> bool {
        groundsense_data::checkpoint();
        block.clear();
        while block.is_empty() && !self.has_ended && self.read < self.opened.points {
            let Opened { fields, body, points, .. } = &mut self.opened;
            let (left, bytes) = (*points - self.read, &mut self.bytes);
            let wanted = left.min((BLOCK_BYTES / fields.record.max(size_of::<Point>())) as u64) as usize;
            bytes.clear();
            let outcome = match body {
                Body::Text(text) => text.read(fields, left, block),
                Body::Columns(columns) => lzf::read(columns, fields, wanted, block),
                Body::Plain(source) => fill(source, wanted * fields.record, bytes).map(|_| fields.decode(bytes, block)),
                Body::Laz(laz) => laz.read(wanted, bytes).map(|()| fields.decode(bytes, block)),
            };
            let count = outcome.map_err(|error| self.fault = Some(error)).unwrap_or(0);
            self.has_ended = count == 0;
            self.read += count as u64;
        }
        self.given += block.len() as u64;
        !block.is_empty()
    }

    /// What was converted, left out or lost. Call it after the last block.
    pub fn finish(self) -> Vec<Notice> {
        let Opened { body, points, notices, mut fields, .. } = self.opened;
        let said = |cause: String| Error::in_file(&self.name, cause);
        let mut notices: Vec<_> = notices.into_iter().map(|notice| notice.map(|what| said(what.cause))).collect();
        let mut left_out = self.read - self.given;
        if let Body::Text(text) = body {
            left_out -= text.bad_rows;
            notices.extend(text.finish(&self.name, &mut fields));
        }
        // NaN is how an organised cloud says that a beam had no return, so it is no news.
        if left_out > 0 && fields.classes.is_some() {
            notices.push(Notice::Note(said(format!("{left_out} points marked as noise or withheld were left out"))));
        }
        if self.read < points {
            let fault = self.fault.filter(|fault| fault.kind() != io::ErrorKind::UnexpectedEof);
            let cause = fault.map_or("the file is cut short".into(), |fault| fault.to_string());
            notices.push(Notice::Damage(said(format!("only {} of {points} points are whole: {cause}", self.read))));
        } else if self.had_colour && matches!(fields.colour, Colour::None) {
            notices.push(Notice::Damage(said("the file is cut short, and points have lost their colours".into())));
        }
        notices
    }
}
