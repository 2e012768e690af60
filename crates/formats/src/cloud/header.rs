//! Telling the formats apart, and the lines of a text header.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

const LONGEST_HEADER: u64 = 1 << 20;

pub enum Kind {
    Pcd,
    Ply,
    Las,
}

pub fn kind(path: &Path) -> io::Result<Option<Kind>> {
    let mut start = Vec::new();
    super::fill(&mut Header::open(path)?.source, 4096, &mut start)?;
    if start.is_empty() {
        return Err(io::Error::other("the file is empty"));
    }
    let mut lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    Ok(match lines.find(|line| !line.is_empty() && !line.starts_with(b"#")) {
        _ if start.starts_with(b"LASF") => Some(Kind::Las),
        Some(line) if line.eq_ignore_ascii_case(b"ply") => Some(Kind::Ply),
        Some(line) if line.starts_with(b"VERSION") || line.starts_with(b"FIELDS") => Some(Kind::Pcd),
        _ => None,
    })
}

pub struct Header {
    pub source: BufReader<Box<dyn Read + Send>>,
    /// How many lines have been read.
    pub line: u64,
    /// How many bytes.
    pub length: u64,
}

impl Header {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Without a byte order mark, bytes pass unchanged.
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?);
        Ok(Self { source: BufReader::new(Box::new(source)), line: 0, length: 0 })
    }

    /// The next line's words, in lower case.
    pub fn words(&mut self) -> io::Result<Vec<String>> {
        let mut line = Vec::new();
        self.length += (&mut self.source).take(LONGEST_HEADER - self.length).read_until(b'\n', &mut line)? as u64;
        self.line += 1;
        match line.last() {
            _ if self.length == LONGEST_HEADER => Err(io::Error::other("the header is longer than 1 MB")),
            Some(b'\n') => Ok(String::from_utf8_lossy(&line).split_whitespace().map(str::to_lowercase).collect()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> io::Error {
        io::Error::other(format!("line {}: {cause}", self.line))
    }

    pub fn count(&self, word: &str) -> io::Result<u64> {
        word.parse().map_err(|_| self.error(format!("{word:.40} is not a count")))
    }
}
