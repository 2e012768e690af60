//! The pages of an SQLite file, with those of its write-ahead log laid over them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::bag::container::window::Window;
use crate::bag::container::{cut, invalid};

const LOG_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;

/// The big-endian number in these bytes; 0 if they are not there.
#[inline]
pub fn number(bytes: &[u8], at: usize, len: usize) -> u32 {
    bytes.get(at..at + len).map_or(0, |bytes| bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
}

/// Where each page is.
pub struct Paging {
    size: u64,
    /// A page's bytes, less those that extensions keep at its end.
    pub usable: usize,
    log: PathBuf,
    /// Where the newest copy of a page lies in the log.
    logged: BTreeMap<u32, u64>,
    /// Of the pages that are there, the last perhaps only in part.
    pub count: u32,
    /// Whether the log ends in the middle of a transaction.
    pub is_unfinished: bool,
}

impl Paging {
    pub fn read(path: &Path, file: &mut Window) -> io::Result<Self> {
        let header = file.get(0, 100)?;
        let size = match number(header, 16, 2) {
            1 => 1 << 16,
            size if size >= 512 && size.is_power_of_two() => u64::from(size),
            _ => return Err(invalid("its SQLite header is damaged")),
        };
        let usable = size as usize - usize::from(header[20]);
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let count = u32::try_from(file.len.div_ceil(size)).unwrap_or(u32::MAX);
        let mut paging = Self { size, usable, log: log.into(), logged: BTreeMap::new(), count, is_unfinished: false };
        if paging.log.is_file() {
            paging.read_log(&mut Window::open(&paging.log, None)?)?;
        }
        Ok(paging)
    }

    /// Takes every frame whose checksum holds. Those of an unfinished transaction hold whole messages too.
    fn read_log(&mut self, log: &mut Window) -> io::Result<()> {
        // A header is written only with a frame.
        self.is_unfinished = log.len > 0;
        let Ok(header) = log.get(0, LOG_HEADER).map(<[u8]>::to_vec) else { return Ok(()) };
        let word = if header[3] & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
        let add = |sums: [u32; 2], bytes: &[u8]| {
            bytes.as_chunks::<4>().0.as_chunks::<2>().0.iter().fold(sums, |[first, second], &[a, b]| {
                let first = first.wrapping_add(word(a)).wrapping_add(second);
                [first, second.wrapping_add(word(b)).wrapping_add(first)]
            })
        };
        let (mut sums, mut at) = (add([0, 0], &header[..24]), LOG_HEADER);
        let most = u64::from(self.count) + log.len / self.size;
        while at < log.len {
            let frame = log.get(at, (FRAME_HEADER + self.size).min(log.len - at))?;
            // Frames with another salt are left from before the log was last copied into the file.
            if frame.get(8..16).is_some_and(|salt| *salt != header[16..24]) {
                break;
            }
            let (fields, page) = frame.split_at_checked(FRAME_HEADER as usize).unwrap_or((&[0; 24], &[]));
            sums = add(add(sums, &fields[..8]), page);
            let is_sound = page.len() as u64 == self.size && sums == [number(fields, 16, 4), number(fields, 20, 4)];
            self.is_unfinished = !is_sound || number(fields, 4, 4) == 0;
            if !is_sound {
                break;
            }
            self.logged.insert(number(fields, 0, 4), at + FRAME_HEADER);
            self.count = self.count.max(u64::from(number(fields, 0, 4)).min(most) as u32);
            at += FRAME_HEADER + self.size;
        }
        Ok(())
    }

    pub fn has_log(&self) -> bool {
        !self.logged.is_empty()
    }

    /// Whether the file ends with a whole page.
    pub fn is_even(&self, file: &Window) -> bool {
        file.len.is_multiple_of(self.size)
    }
}

pub struct Pages<'a> {
    pub paging: &'a Paging,
    file: &'a mut Window,
    log: Option<Window>,
    /// How many more may be read as the ends of long rows. Rows that share them could make a small file fill the memory.
    overflows_left: u64,
}

impl<'a> Pages<'a> {
    pub fn new(paging: &'a Paging, file: &'a mut Window) -> io::Result<Self> {
        let log = paging.has_log().then(|| Window::open(&paging.log, None)).transpose()?;
        Ok(Self { paging, file, log, overflows_left: 2 * u64::from(paging.count) })
    }

    /// As [`Self::get`], for a page that continues a long row.
    #[inline]
    pub fn overflow(&mut self, page: u32) -> io::Result<&[u8]> {
        self.overflows_left = self.overflows_left.checked_sub(1).ok_or_else(|| invalid("long rows share pages"))?;
        self.get(page)
    }

    /// The page of this number, from 1, or as much of it as there is.
    #[inline]
    pub fn get(&mut self, page: u32) -> io::Result<&[u8]> {
        let usable = self.paging.usable as u64;
        if let (Some(log), Some(&at)) = (&mut self.log, self.paging.logged.get(&page)) {
            return log.get(at, usable);
        }
        let at = u64::from(page.checked_sub(1).ok_or_else(cut)?) * self.paging.size;
        self.file.get(at, usable.min(self.file.len.saturating_sub(at)).max(1))
    }
}
