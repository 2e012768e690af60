//! SQLite's tables: trees of pages whose leaves hold rows, and chains of pages for the ends of long rows.

use std::io;

use super::pages::{Pages, number};
use crate::bag::container::{MOST_BYTES, cut, invalid};

const INTERIOR: u8 = 5;
pub const LEAF: u8 = 13;
/// Page 1 begins with the file's header.
const FILE_HEADER: usize = 100;

#[inline]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7F);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(*bytes.split_off_first()?))
}

/// A page's own header, and its cells, each with all that follows it on the page.
#[inline]
fn cells(page: &[u8], page_number: u32) -> (&[u8], impl Iterator<Item = &[u8]>) {
    let header = page.get(if page_number == 1 { FILE_HEADER } else { 0 }..).unwrap_or_default();
    let pointers = if header.first() == Some(&LEAF) { 8 } else { 12 };
    let cell = move |cell: usize| page.get(number(header, pointers + 2 * cell, 2) as usize..).unwrap_or_default();
    (header, (0..number(header, 3, 2) as usize).map(cell))
}

/// The leaves under `root`, in order, each given to `each`. `false` if some of the tree is lost.
pub fn walk(pages: &mut Pages, root: u32, mut each: impl FnMut(&mut Pages, u32)) -> bool {
    let (mut stack, mut is_whole) = (vec![root], true);
    let mut seen = vec![0_u8; pages.paging.count as usize / 8 + 1];
    while let Some(page_number) = stack.pop() {
        let bit = 1 << (page_number % 8);
        let is_new =
            seen.get_mut(page_number as usize / 8).is_some_and(|bits| std::mem::replace(bits, *bits | bit) & bit == 0);
        let page = if is_new { pages.get(page_number).unwrap_or_default() } else { &[] };
        let (header, cells) = cells(page, page_number);
        match header.first() {
            Some(&INTERIOR) => {
                let from = stack.len();
                stack.extend(cells.take(page.len() / 6).map(|cell| number(cell, 0, 4)).chain([number(header, 8, 4)]));
                stack[from..].reverse();
            }
            Some(&LEAF) => {
                drop(cells);
                each(pages, page_number);
            }
            _ => is_whole = false,
        }
    }
    is_whole
}

/// A row as its leaf holds it.
pub struct Row<'a> {
    pub id: u64,
    pub len: usize,
    /// Its first bytes; all of them, unless it is long.
    pub local: &'a [u8],
    /// The page with its next bytes.
    next: u32,
}

/// The rows of a leaf. Each is `None` if it is malformed or cut.
#[inline]
pub fn rows(leaf: &[u8], page_number: u32, usable: usize) -> impl Iterator<Item = Option<Row<'_>>> {
    // Rows that take more than their page overlap.
    let mut room = usable;
    cells(leaf, page_number).1.take(usable / 2).map(move |mut cell| {
        let len = varint(&mut cell).filter(|&len| len <= MOST_BYTES as u64)? as usize;
        let id = varint(&mut cell)?;
        let (least, most) = ((usable - 12) * 32 / 255 - 23, usable - 35);
        let (local, next) = if len <= most {
            (len, 0)
        } else {
            let local = Some(least + (len - least) % (usable - 4)).filter(|&local| local <= most).unwrap_or(least);
            (local, number(cell, local, 4))
        };
        let row = Row { id, len, local: cell.get(..local)?, next };
        room = room.checked_sub(local)?;
        Some(row)
    })
}

impl Row<'_> {
    /// All of its bytes, gathered in `scratch` if need be.
    #[inline]
    pub fn whole<'a>(&'a self, pages: &mut Pages, scratch: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        if self.local.len() == self.len {
            return Ok(self.local);
        }
        let (mut next, room) = (self.next, pages.paging.usable - 4);
        if self.len / room > pages.paging.count as usize {
            return Err(cut());
        }
        self.local.clone_into(scratch);
        while scratch.len() < self.len {
            let page = pages.overflow(next)?;
            scratch.extend_from_slice(page.get(4..4 + room.min(self.len - scratch.len())).ok_or_else(cut)?);
            next = number(page, 0, 4);
        }
        if next == 0 { Ok(scratch) } else { Err(invalid("a long row does not end")) }
    }
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    /// Text or a blob, as far as it is there, and its length.
    Bytes(&'a [u8], usize),
}

/// The values of a row, as far as `row` holds them.
#[inline]
pub fn values(row: &[u8]) -> impl Iterator<Item = Value<'_>> {
    let mut types = row;
    let header = varint(&mut types).map_or(0, |len| len.min(row.len() as u64) as usize);
    let (mut types, mut body) = (row.get(row.len() - types.len()..header).unwrap_or_default(), &row[header..]);
    std::iter::from_fn(move || {
        Some(match varint(&mut types)? {
            0 => Value::Null,
            kind @ 1..=7 => {
                let bytes = body.split_off(..[1, 2, 3, 4, 6, 8, 8][kind as usize - 1])?;
                let sign = i64::from(bytes[0] as i8) >> 8;
                Value::Integer(bytes.iter().fold(sign, |number, &byte| number << 8 | i64::from(byte)))
            }
            kind @ 8..=9 => Value::Integer(kind as i64 - 8),
            kind => {
                let len = usize::try_from(kind.checked_sub(12)? / 2).ok()?;
                Value::Bytes(body.split_off(..len.min(body.len()))?, len)
            }
        })
    })
}

/// The pages that were given up. They may still hold deleted rows.
pub fn free_pages(pages: &mut Pages) -> Vec<u32> {
    let (mut trunk, mut free) = (pages.get(1).map_or(0, |header| number(header, 32, 4)), Vec::new());
    while free.len() < pages.paging.count as usize
        && let Ok(page) = pages.get(trunk)
    {
        let leaves = (number(page, 4, 4) as usize).min(page.len() / 4);
        free.extend((0..leaves).map(|leaf| number(page, 8 + 4 * leaf, 4)).chain([trunk]));
        trunk = number(page, 0, 4);
    }
    free.sort_unstable();
    free
}
