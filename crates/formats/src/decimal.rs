//! The cells of a line, and the plain decimals in them, without a loop over bytes.
//!
//! Separators are found 64 bytes at a time, so no cell waits for the one before it. Signs and lengths vary from row to
//! row, so nothing branches on them.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::values;

/// The bytes that are looked at together: 64, and room to read a number that begins at the last.
pub const WINDOW: usize = 96;
/// All exact.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];
const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// Masks of the first bytes of a word, and the factors that move just those to its end.
const FIRST_BYTES: [u64; 9] =
    [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff, 0xff_ffff_ffff, 0xffff_ffff_ffff, 0xff_ffff_ffff_ffff, u64::MAX];
const TO_THE_END: [u64; 9] = [0, 1 << 56, 1 << 48, 1 << 40, 1 << 32, 1 << 24, 1 << 16, 1 << 8, 1];

/// The value of `count` digits from `start` on, of which the first `whole` come before a point. Both are 0 to 8.
#[inline(always)]
fn digits(text: &[u8; WINDOW], start: usize, whole: usize, count: usize) -> u64 {
    let load = |at: usize| u64::from_le_bytes(*text[at..].first_chunk().expect("the window has room"));
    let bytes = load(start + 1) ^ ((load(start) ^ load(start + 1)) & FIRST_BYTES[whole]);
    let ones = (bytes & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(TO_THE_END[count]);
    let pairs = (ones.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// Gives a line's cells in turn.
pub struct Scanner<'a, S> {
    simd: S,
    separator: u8,
    /// The text from the window's start on, and how much of it is the line's.
    onward: &'a [u8],
    len: usize,
    window: &'a [u8; WINDOW],
    /// Where in the window the next cell begins.
    at: usize,
    /// A bit for each byte that ends a cell still to come, and for each that is no digit.
    ends: u64,
    marks: u64,
}

pub struct Cell<'a> {
    window: &'a [u8; WINDOW],
    start: usize,
    len: usize,
    /// A bit for each of its bytes that is no digit.
    marks: u64,
}

impl<'a, S: Simd> Scanner<'a, S> {
    /// For a line of `len` bytes at the start of `onward`, where a [`WINDOW`] of others follow it.
    #[inline(always)]
    pub fn new(simd: S, onward: &'a [u8], len: usize, separator: u8) -> Option<Self> {
        let window: &[u8; WINDOW] = onward.first_chunk()?;
        let bytes = u8x64::from_slice(simd, &window[..64]);
        let marks = !(bytes - u8x64::splat(simd, b'0')).simd_lt(u8x64::splat(simd, 10)).to_bitmask();
        let end = 1_u64.unbounded_shl(len as u32);
        let ends = (bytes.simd_eq(u8x64::splat(simd, separator)).to_bitmask() & end.wrapping_sub(1)) | end;
        Some(Self { simd, separator, onward, len, window, at: 0, ends, marks })
    }

    /// `None` at the line's end, and for a cell of 64 bytes or more.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Cell<'a>> {
        loop {
            if self.ends == 0 {
                let len = self.len.checked_sub(self.at).filter(|_| self.at > 0)?;
                *self =
                    Self::new(self.simd, &self.onward[self.at..], len, self.separator).filter(|own| own.ends != 0)?;
            }
            let (mut start, end) = (self.at & 63, self.ends.trailing_zeros() as usize & 63);
            (self.at, self.ends) = (end + 1, self.ends & self.ends.wrapping_sub(1));
            if self.window[start] <= b' ' {
                // Spaces that align columns count as one separator.
                if start == end && self.separator == b' ' {
                    continue;
                }
                start = end - self.window[start..end].trim_ascii_start().len();
            }
            let len = end.wrapping_sub(start) & 63;
            return Some(Cell {
                window: self.window,
                start: start & 63,
                len,
                marks: (self.marks >> (start & 63)) & !(u64::MAX << len),
            });
        }
    }

    /// Whether only empty cells are left.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.at >= self.len || self.onward[self.at..self.len].iter().all(|&byte| byte == self.separator || byte == b' ')
    }
}

impl<'a> Cell<'a> {
    /// `None` if it holds a quote.
    #[inline(always)]
    pub fn text(&self) -> Option<&'a [u8]> {
        Some(self.window[self.start..][..self.len].trim_ascii_end())
            .filter(|text| self.marks == 0 || !text.contains(&b'"'))
    }

    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        self.decimal().or_else(|| values::number(self.window[self.start..][..self.len].trim_ascii_end()))
    }

    /// `None` for all but digits with a minus and a decimal point or comma. Up to 15 digits are rounded as the
    /// standard library does, and more may differ from that in the last bit.
    #[inline(always)]
    pub fn decimal(&self) -> Option<f64> {
        let sign = usize::from(self.window[self.start] == b'-');
        let (start, len, marks) = (self.start + sign, self.len.wrapping_sub(sign), self.marks >> sign);
        let (mut whole, mut count) = (len, len);
        if marks != 0 {
            (whole, count) = (marks.trailing_zeros() as usize, len.wrapping_sub(1));
            if marks & marks.wrapping_sub(1) != 0 || !matches!(self.window.get(start + whole)?, b'.' | b',') {
                return None;
            }
        }
        let size = match count {
            1..=8 => f64::from(digits(self.window, start, whole, count) as u32),
            9..=22 => {
                let mut sum = digits(self.window, start, whole.min(8), 8);
                sum = sum.wrapping_mul(TENS[count.min(16) - 8]).wrapping_add(digits(
                    self.window,
                    start + 8,
                    whole.clamp(8, 16) - 8,
                    count.min(16) - 8,
                ));
                let [whole, count] = [whole.max(16) - 16, count.max(16) - 16];
                sum.checked_mul(TENS[count])?.checked_add(digits(self.window, start + 16, whole, count))? as f64
            }
            _ => return None,
        };
        Some(f64::from_bits((size / POWERS.get(count.wrapping_sub(whole))?).to_bits() | (sign as u64) << 63))
    }
}
