//! The bits of a frame, and the spectral lines that they code.

use std::sync::LazyLock;

use super::LINES;
use super::granule::Granule;
use super::tables::{CODES, ESCAPE_BITS};

/// The bits that one look into a table reads. After the longest pair, as many of a word are left.
const LOOK: u32 = 10;
const FIRST_OF_FOURS: usize = 18;

/// Four lines, by the bits that say which of them are one, and the four bits in which their signs begin.
static FOURS: [[f32; 4]; 256] = {
    let (mut fours, mut at) = ([[0.0; 4]; 256], 0_usize);
    while at < 4 * 256 {
        let (bits, line) = (at / 4, at % 4);
        if bits << line & 0x80 != 0 {
            fours[bits][line] = if bits << (bits >> (8 - line)).count_ones() & 8 == 0 { 1.0 } else { -1.0 };
        }
        at += 1;
    }
    fours
};

/// Past the end of its bytes, it reads zeros.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub bytes: &'a [u8],
    pub place: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits, from the top down.
    #[inline(always)]
    fn word(&self) -> u64 {
        let at = self.place / 8;
        let eight = match self.bytes.get(at..at + 8) {
            Some(eight) => eight.try_into().unwrap_or_default(),
            None => self.last_bytes(),
        };
        u64::from_be_bytes(eight) << (self.place % 8)
    }

    #[cold]
    fn last_bytes(self) -> [u8; 8] {
        std::array::from_fn(|at| self.bytes.get(self.place / 8 + at).copied().unwrap_or(0))
    }

    #[inline(always)]
    pub fn take(&mut self, count: u32) -> usize {
        let value = self.word() >> 1 >> (63 - count);
        self.place += count as usize;
        value as usize
    }

    pub fn flag(&mut self) -> bool {
        self.take(1) == 1
    }
}

#[derive(Clone, Copy, Default)]
struct Leaf {
    len: u8,
    /// The same, with the signs that follow.
    signed_len: u8,
    values: [u8; 2],
}

struct Code {
    /// The leaf that the next bits begin with, or one that is too long to tell.
    table: [Leaf; 1 << LOOK],
    /// Each leaf after its code, which starts at the top of the word.
    leaves: Vec<(u64, Leaf)>,
}

impl Code {
    fn new((number, digits): (usize, &str)) -> Self {
        let (mut code, mut next) = (Self { table: [Leaf::default(); _], leaves: Vec::new() }, 0_u128);
        for leaf in digits.as_bytes().as_chunks::<3>().0 {
            let [len, x, y] = leaf.map(|digit| char::from(digit).to_digit(20).unwrap_or(0) as u8);
            let signs = if number < FIRST_OF_FOURS { x.min(1) + y.min(1) } else { y.count_ones() as u8 };
            let leaf = Leaf { len, signed_len: len + signs, values: [x, y] };
            code.table[(next >> (64 - LOOK)) as usize..][..1 << LOOK.saturating_sub(len.into())].fill(leaf);
            code.leaves.push((next as u64, leaf));
            next += 1 << (64 - len);
        }
        code
    }

    /// The leaf that `word` begins with. `head` begins as it does, and is known sooner.
    #[inline(always)]
    fn leaf(&self, head: u64, word: u64) -> Leaf {
        let leaf = self.table[(head >> (64 - LOOK)) as usize];
        if u32::from(leaf.len) <= LOOK { leaf } else { self.long_leaf(word) }
    }

    #[cold]
    fn long_leaf(&self, word: u64) -> Leaf {
        self.leaves[self.leaves.partition_point(|own| own.0 <= word) - 1].1
    }
}

static BOOK: LazyLock<Vec<Code>> = LazyLock::new(|| CODES.into_iter().enumerate().map(Code::new).collect());
/// Each value to the power of 4/3.
static SIZES: LazyLock<[f32; 16]> = LazyLock::new(|| std::array::from_fn(size));

fn size(value: usize) -> f32 {
    value as f32 * (value as f32).cbrt()
}

/// `size`, with the top bit of `word` as its sign.
#[inline(always)]
fn signed(size: f32, word: u64) -> f32 {
    f32::from_bits(size.to_bits() | (word >> 32) as u32 & 1 << 31)
}

/// A sign is as good as random, so no branch depends on one, nor on whether there is one.
#[inline(always)]
fn read_pairs(bits: &mut Bits<'_>, code: &Code, escape_bits: u32, pairs: &mut [[f32; 2]]) {
    let (sizes, mut head, escape) = (&*SIZES, bits.word(), if escape_bits > 0 { 15 } else { 16 });
    for pair in pairs {
        let word = bits.word();
        let Leaf { len, signed_len, values: [x, y] } = code.leaf(head, word);
        if x.max(y) < escape {
            let [x, y] = [sizes[usize::from(x & 15)], sizes[usize::from(y & 15)]];
            *pair = [signed(x, word << len), signed(y, word.wrapping_shl(u32::from(signed_len).wrapping_sub(1)))];
            (head, bits.place) = (word << signed_len, bits.place + usize::from(signed_len));
            continue;
        }
        bits.place += usize::from(len);
        for (line, value) in pair.iter_mut().zip([x, y].map(usize::from)) {
            let size = if value == 15 { large_size(value + bits.take(escape_bits)) } else { sizes[value] };
            *line = signed(size, (bits.take(u32::from(value > 0)) as u64) << 63);
        }
        head = bits.word();
    }
}

fn large_size(value: usize) -> f32 {
    static USUAL: LazyLock<[f32; 512]> = LazyLock::new(|| std::array::from_fn(size));
    USUAL.get(value).copied().unwrap_or_else(|| size(value))
}

/// Reads the unscaled lines of `granule`, whose bits go up to `end`.
#[inline(always)]
pub fn read_lines(mut bits: Bits<'_>, end: usize, granule: &Granule, lines: &mut [f32; LINES]) {
    let (book, mut done) = (&*BOOK, 0);
    for (region_end, number) in granule.regions {
        let (code, escape_bits) = number.checked_sub(16).map_or((number, 0), |at| (16 + at / 8, ESCAPE_BITS[at]));
        read_pairs(&mut bits, &book[code], escape_bits, lines[done..region_end].as_chunks_mut().0);
        done = region_end;
    }
    let (code, mut head) = (&book[FIRST_OF_FOURS + granule.code_of_fours], bits.word());
    lines[done..].fill(0.0);
    for four in lines[done..].as_chunks_mut::<4>().0 {
        let word = bits.word();
        let Leaf { len, signed_len, values: [_, ones] } = code.leaf(head, word);
        (head, bits.place) = (word << signed_len, bits.place + usize::from(signed_len));
        if bits.place > end {
            break;
        }
        *four = FOURS[usize::from(ones & 15) << 4 | (word << len >> 60) as usize];
    }
}
