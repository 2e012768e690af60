//! Bytes from a file or a stream, with a look ahead.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use symphonia::core::io::MediaSource;

pub trait Seekable: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Seekable for T {}

enum Origin {
    File { file: Box<dyn Seekable>, len: u64 },
    Stream(Box<dyn Read + Send + Sync>),
}

impl Origin {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match self {
                Self::File { file, .. } => file.read(bytes),
                Self::Stream(stream) => stream.read(bytes),
            };
            if !read.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
                return read;
            }
        }
    }
}

/// Unbuffered, so that samples are copied once.
pub struct Input {
    origin: Origin,
    peeked: Vec<u8>,
    position: u64,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::stream(file));
        }
        Ok(Self::whole(file, metadata.len()))
    }

    pub fn whole(file: impl Seekable + 'static, len: u64) -> Self {
        Self { origin: Origin::File { file: Box::new(file), len }, peeked: Vec::new(), position: 0 }
    }

    pub fn stream(source: impl Read + Send + Sync + 'static) -> Self {
        Self { origin: Origin::Stream(Box::new(source)), peeked: Vec::new(), position: 0 }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The bytes from here to the end. `None` for a stream.
    pub fn remaining(&self) -> Option<u64> {
        self.byte_len().map(|len| len.saturating_sub(self.position))
    }

    /// The next `count` bytes, or fewer at the end, which stay unread.
    pub fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        let mut bytes = [0; 16];
        while self.peeked.len() < count {
            let wanted = bytes.len().min(count - self.peeked.len());
            match self.origin.read(&mut bytes[..wanted])? {
                0 => break,
                read => self.peeked.extend(&bytes[..read]),
            }
        }
        Ok(&self.peeked[..count.min(self.peeked.len())])
    }

    /// The next `count` bytes, or fewer at the end.
    pub fn next_bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count);
        self.take(count as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Moves on by `count` bytes, or to the end.
    pub fn pass(&mut self, count: u64) -> io::Result<()> {
        match self.remaining() {
            _ if count == 0 => 0,
            Some(remaining) => self.seek(SeekFrom::Start(self.position + count.min(remaining)))?,
            None => io::copy(&mut self.take(count), &mut io::sink())?,
        };
        Ok(())
    }
}

impl Read for Input {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = if self.peeked.is_empty() {
            self.origin.read(bytes)?
        } else {
            let read = self.peeked.as_slice().read(bytes)?;
            self.peeked.drain(..read);
            read
        };
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let Origin::File { file, .. } = &mut self.origin else { return Err(ErrorKind::NotSeekable.into()) };
        self.position = file.seek(match to {
            SeekFrom::Current(by) => SeekFrom::Start(self.position.saturating_add_signed(by)),
            absolute => absolute,
        })?;
        self.peeked.clear();
        Ok(self.position)
    }
}

impl MediaSource for Input {
    fn is_seekable(&self) -> bool {
        self.byte_len().is_some()
    }

    fn byte_len(&self) -> Option<u64> {
        match self.origin {
            Origin::File { len, .. } => Some(len),
            Origin::Stream(_) => None,
        }
    }
}
