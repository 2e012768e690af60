//! The plain rows among a few hundred lines: those without quotes, and with a cell for each column.
//!
//! Cells are found 64 bytes at a time. Their numbers are then read a column at a time, so that a vector holds several.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::decimal::{WORDS, decimals};
use super::layout::Use;
use super::plain::Batch;
use crate::values;

/// The text and its index fit in the nearest cache. Places are taken modulo this, which needs no check of bounds.
const SIZE: usize = 16 << 10;
/// Where the text begins. A number is read backward from its end.
const START: usize = 64;

/// The cells that are gathered for the vectors at once.
const GROUP: usize = 32;

type Places = [u16; SIZE + 64];

pub struct PlainRow {
    /// How many of the block's lines come before it.
    pub line: u16,
    /// Its first cell's place in `ends`.
    first: u16,
    end: u16,
}

impl PlainRow {
    /// The place of its line's ending in the text that was split.
    pub fn end(&self) -> usize {
        usize::from(self.end) - START
    }
}

pub struct Block {
    pub rows: Vec<PlainRow>,
    text: Box<[u8; SIZE + 64]>,
    /// Where each cell ends, after where the line before the first does.
    ends: Box<Places>,
    /// The line endings and the quotes.
    stops: Box<Places>,
    has_blanks: bool,
    /// For each column that is read as numbers: those, and the length of the longest.
    numbers: Vec<(Vec<f64>, usize)>,
}

/// Appends the places of the `chosen` among the 64 bytes `from` a place on, `N` at a time to spare branches.
#[inline(always)]
fn note<const N: usize>(mut chosen: u64, from: usize, places: &mut Places, count: &mut usize) {
    let mut next = *count;
    *count += chosen.count_ones() as usize;
    loop {
        for place in &mut places[next % SIZE..][..N] {
            (*place, chosen) = ((from + chosen.trailing_zeros() as usize) as u16, chosen & chosen.wrapping_sub(1));
        }
        next += N;
        if chosen == 0 {
            return;
        }
    }
}

impl Block {
    pub fn new() -> Self {
        let (text, ends, stops) = (Box::new([0; _]), Box::new([START as u16 - 1; _]), Box::new([0; _]));
        Self { rows: Vec::new(), text, ends, stops, has_blanks: false, numbers: Vec::new() }
    }

    /// Reads the first lines of `text`, and returns their number.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, simd: S, text: &[u8], separator: u8, uses: &[Use]) -> u16 {
        let counts = self.index(simd, &text[..text.len().min(SIZE - 2 * START)], separator);
        let lines = self.find_rows(counts, separator, uses.len());
        self.numbers.resize(uses.len(), Default::default());
        for (column, what) in uses.iter().enumerate() {
            if matches!(what, Use::Value { .. } | Use::Time | Use::Fraction) {
                self.read_column(simd, column, matches!(what, Use::Value { .. }));
            }
        }
        lines
    }

    /// Returns the numbers of ends and of stops.
    #[inline(always)]
    fn index<S: Simd>(&mut self, simd: S, text: &[u8], separator: u8) -> (usize, usize) {
        self.text[START..][..text.len()].copy_from_slice(text);
        self.text[START + text.len()..][..64].fill(b'0');
        let (mut ends, mut stops, mut blanks, mut follows_end) = (1, 0, 0, 1);
        let aligning = if separator == b' ' { u64::MAX } else { 0 };
        for at in (START..START + text.len()).step_by(64) {
            let bytes = u8x64::from_slice(simd, &self.text[at..][..64]);
            // Seeing through this mask, LLVM takes its AVX2 vector apart byte by byte.
            let endings = black_box(bytes.simd_eq(b'\n').to_bitmask() | bytes.simd_eq(b'\r').to_bitmask());
            let (all, quotes) = (bytes.simd_eq(separator).to_bitmask() | endings, bytes.simd_eq(b'"').to_bitmask());
            // Spaces that align columns count as one separator.
            let own = endings | all & !(aligning & (all << 1 | std::mem::replace(&mut follows_end, all >> 63)));
            blanks |= bytes.simd_le(b' ').to_bitmask() & !own;
            note::<3>(quotes | endings, at, &mut self.stops, &mut stops);
            note::<10>(own, at, &mut self.ends, &mut ends);
        }
        self.has_blanks = blanks != 0;
        (ends, stops)
    }

    /// Returns the number of lines.
    #[inline(always)]
    fn find_rows(&mut self, (ends, stops): (usize, usize), separator: u8, width: usize) -> u16 {
        let (text, ends) = (&*self.text, &self.ends[..ends]);
        let (mut line, mut first, mut start, mut has_quote) = (0, 1, START, false);
        self.rows.clear();
        for &end in &self.stops[..stops] {
            let stop = usize::from(end) % SIZE;
            if text[stop] == b'"' {
                has_quote = true;
                continue;
            }
            let mut last = first;
            if stop > start {
                last += width - 1;
                let fits = ends.get(last) == Some(&end) || {
                    last = first + ends[first..].iter().take_while(|&&own| own < end).count();
                    let is_spare = |&byte: &u8| byte == separator || byte == b' ';
                    first + width <= last && text[ends[first + width - 1].into()..stop].iter().all(is_spare)
                };
                // A comment's words may pass for cells that are skipped.
                if fits && !has_quote && text[start % SIZE] != b'#' {
                    self.rows.push(PlainRow { line, first: first as u16, end });
                }
            }
            line += u16::from(stop > start || text[stop - 1..=stop] != *b"\r\n");
            (first, start, has_quote) = (last + 1, stop + 1, false);
        }
        line
    }

    #[inline(always)]
    fn place(&self, row: &PlainRow, column: usize, has_blanks: bool) -> Range<usize> {
        let before = (usize::from(row.first) + column - 1) % SIZE;
        let (start, end) = (usize::from(self.ends[before]) + 1, usize::from(self.ends[before + 1]));
        if !has_blanks {
            return start..end;
        }
        let cell = self.text[start..end].trim_ascii_start();
        end - cell.len()..end - cell.len() + cell.trim_ascii_end().len()
    }

    /// A cell that is no plain decimal gives NaN, unless it `may_be_any` number.
    #[inline(always)]
    fn read_column<S: Simd>(&mut self, simd: S, column: usize, may_be_any: bool) {
        let (mut numbers, mut longest) = std::mem::take(&mut self.numbers[column]);
        numbers.resize(self.rows.len().next_multiple_of(GROUP), 0.0);
        // Most columns keep their length, so the last block shows how many words to try.
        if longest <= 8 {
            longest = self.decimals::<S, 1>(simd, column, &mut numbers);
        }
        if (9..=16).contains(&longest) {
            longest = self.decimals::<S, 2>(simd, column, &mut numbers);
        }
        if longest > 16 {
            longest = self.decimals::<S, WORDS>(simd, column, &mut numbers);
        }
        numbers.truncate(self.rows.len());
        if may_be_any && numbers.iter().fold(false, |any, number| any | number.is_nan()) {
            for (row, number) in numbers.iter_mut().enumerate().filter(|(_, number)| number.is_nan()) {
                *number = values::number(self.cell(row, column)).unwrap_or(f64::NAN);
            }
        }
        self.numbers[column] = (numbers, longest);
    }

    /// Reads a column's cells as far as they fit in `N` words, and returns the greatest length.
    #[inline(always)]
    fn decimals<S: Simd, const N: usize>(&self, simd: S, column: usize, numbers: &mut [f64]) -> usize {
        let (mut lengths, mut firsts, mut words) = ([0; GROUP], [0; GROUP], [[0; GROUP]; N]);
        let mut longest = S::u64s::splat(simd, 0);
        for (rows, numbers) in self.rows.chunks(GROUP).zip(numbers.as_chunks_mut::<GROUP>().0) {
            let mut gather = |at: usize, Range { start, end }: Range<usize>| {
                // LLVM would vectorise these loads, which slows them.
                black_box(());
                (lengths[at], firsts[at]) = ((end - start) as u64, u64::from(self.text[start % SIZE]));
                let last = self.text[(end - 8 * N) % SIZE..][..8 * N].as_chunks().0;
                (0..N).for_each(|word| words[word][at] = u64::from_le_bytes(last[N - 1 - word]));
            };
            match self.has_blanks {
                true => rows.iter().enumerate().for_each(|(at, row)| gather(at, self.place(row, column, true))),
                false => rows.iter().enumerate().for_each(|(at, row)| gather(at, self.place(row, column, false))),
            }
            for at in (0..GROUP).step_by(S::u64s::LEN) {
                let load = |all: &[u64; GROUP]| S::u64s::from_slice(simd, &all[at..][..S::u64s::LEN]);
                let (has_minus, lengths) = (load(&firsts).simd_eq(u64::from(b'-')), load(&lengths));
                let (lengths, mut own) = (has_minus.select(lengths - 1, lengths), [lengths; N]);
                (0..N).for_each(|word| own[word] = load(&words[word]));
                let sizes = decimals(simd, own, lengths);
                has_minus.select(-sizes, sizes).store_slice(&mut numbers[at..][..S::u64s::LEN]);
                longest = longest.max(lengths);
            }
        }
        longest.reduce_max() as usize
    }

    #[inline]
    fn cell(&self, row: usize, column: usize) -> &[u8] {
        &self.text[self.place(&self.rows[row], column, self.has_blanks)]
    }
}

impl Batch for Block {
    #[inline]
    fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[column].0
    }

    #[inline]
    fn spell(&self, row: usize, column: usize, text: &mut Vec<u8>) {
        text.extend_from_slice(self.cell(row, column));
    }

    #[inline]
    fn text(&self, row: usize, column: usize) -> Option<&[u8]> {
        Some(self.cell(row, column))
    }
}
