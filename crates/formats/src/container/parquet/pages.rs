//! Checks what a page claims, since the parquet crate allocates that much before it reads a byte of it.

use std::fs::File;
use std::io::{BufRead, BufReader};

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::container::limits::check_growth;

/// In Thrift's compact protocol: the next field is a 32-bit integer.
const NEXT_INTEGER: u8 = 0x15;

/// Checks each page's size. The crate asks for a reader only at a page's header and at the file's last bytes.
pub struct CheckedFile {
    pub file: File,
    pub len: u64,
}

/// A header begins with the page's kind, and its size as a zigzag varint.
fn unpacked_size(header: &[u8]) -> Option<u64> {
    let [NEXT_INTEGER, 0..0x80, NEXT_INTEGER, size @ ..] = header else { return None };
    let last = size.iter().take(5).position(|&byte| byte < 0x80)?;
    Some(size[..=last].iter().rev().fold(0, |sum, &byte| sum << 7 | u64::from(byte & 0x7F)) / 2)
}

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for CheckedFile {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut reader = self.file.get_read(start)?;
        let bytes = reader.fill_buf()?;
        if !matches!(bytes, [_, _, _, _, b'P', b'A', b'R', b'1']) {
            let size = unpacked_size(bytes).ok_or_else(|| ParquetError::General("a page has no header".into()))?;
            check_growth(self.len, size)?;
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.file.get_bytes(start, length)
    }
}

/// Checks each page's number of values.
pub struct CheckedPages {
    pub pages: Box<dyn PageReader>,
    /// Those of the row group.
    pub rows: usize,
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        // A dictionary may hold categories that no row has.
        let most = |page: &Page| if page.is_dictionary_page() { page.buffer().len().max(2) } else { self.rows };
        match self.pages.get_next_page()? {
            Some(page) if page.num_values() as usize > most(&page) => {
                Err(ParquetError::General("a page claims more values than it can hold".into()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}
