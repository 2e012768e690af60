//! Bytes at any place in a file, read a little ahead, so that what is skipped is never read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::{MOST_BYTES, cut, invalid};

const AHEAD: u64 = 32 << 10;
/// A file system fills whole sectors.
const SECTOR: u64 = 512;

pub struct Window {
    /// `None` if `buffer` is all that there is.
    file: Option<Arc<Mutex<File>>>,
    pub len: u64,
    start: u64,
    pub buffer: Vec<u8>,
}

impl Window {
    /// Onto the file at `path`, or the one that stands for it.
    pub fn open(path: &Path, instead: Option<Arc<Mutex<File>>>) -> io::Result<Self> {
        let file = instead.map_or_else(|| File::open(path).map(|file| Arc::new(Mutex::new(file))), Ok)?;
        let len = file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?.len();
        Ok(Self { file: Some(file), len, start: 0, buffer: Vec::new() })
    }

    pub fn over(buffer: Vec<u8>) -> Self {
        Self { file: None, len: buffer.len() as u64, start: 0, buffer }
    }

    #[inline]
    pub fn get(&mut self, at: u64, len: u64) -> io::Result<&[u8]> {
        let end = at.checked_add(len).filter(|&end| end <= self.len).ok_or_else(cut)?;
        if at < self.start || end > self.start + self.buffer.len() as u64 {
            self.fill(at, len)?;
        }
        Ok(&self.buffer[(at - self.start) as usize..(end - self.start) as usize])
    }

    fn fill(&mut self, at: u64, len: u64) -> io::Result<()> {
        if len > MOST_BYTES as u64 {
            return Err(invalid("a record is larger than 1 GiB"));
        }
        let mut file = self.file.as_ref().ok_or_else(cut)?.lock().unwrap_or_else(PoisonError::into_inner);
        self.start = at;
        self.buffer.resize(len.max(AHEAD).min(self.len - at) as usize, 0);
        let read = file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut self.buffer));
        read.inspect_err(|_| self.buffer.clear())
    }

    /// Leaves out the zeros that a file ends in when its length reached the disk and its data did not.
    pub fn trim_zeros(&mut self) -> io::Result<()> {
        let mut end = self.len;
        while end > 0 {
            let start = end.saturating_sub(AHEAD);
            let last = self.get(start, end - start)?.iter().rposition(|&byte| byte != 0);
            end = last.map_or(start, |last| start + last as u64 + 1);
            if last.is_some() {
                break;
            }
        }
        if self.len - end >= SECTOR {
            self.len = end;
        }
        Ok(())
    }
}
