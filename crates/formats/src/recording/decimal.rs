//! Plain decimals, a vector of cells at a time and without a branch. A cell has a lane, and each of its bytes a byte of that.

use fearless_simd::prelude::*;

/// The words of eight bytes that the longest decimal takes.
pub const WORDS: usize = 3;
/// Up to this power of ten, all are exact.
const MOST_DIGITS: u64 = 22;
const LOW_HALF: u64 = 0xffff_ffff;

/// Each lane's lowest byte, in all its bytes.
#[inline(always)]
fn spread<S: Simd>(simd: S, lanes: S::u64s) -> S::u8s {
    lanes.bitcast::<S::u8s>().swizzle_dyn_within_blocks(S::u8s::from_fn(simd, |at| at as u8 & 8))
}

/// Few processors convert vectors of 64-bit integers, so each half becomes the end of a float's fraction.
#[inline(always)]
fn rounded<S: Simd>(lanes: S::u64s) -> S::f64s {
    let (low, high) = ((1_u64 << 52) as f64, (1_u128 << 84) as f64);
    ((lanes >> 32 | high.to_bits()).bitcast::<S::f64s>() - (high + low))
        + (lanes & LOW_HALF | low.to_bits()).bitcast::<S::f64s>()
}

/// The value of each lane's digits, of which the lowest byte is the first.
#[inline(always)]
fn eight_digits<S: Simd>(simd: S, digits: S::u8s) -> S::u64s {
    let pairs: S::i16s = ((digits.bitcast::<S::u16s>() * (1 + (10 << 8))) >> 8).bitcast();
    let fours: S::u64s = pairs.pairwise_dot_product(S::i16s::from_fn(simd, |at| [100, 1][at % 2])).bitcast();
    ((fours & LOW_HALF) * 10_000 + (fours >> 32)) & LOW_HALF
}

/// The value of the last `lengths` bytes of `words`, which run backward from a cell's end.
///
/// NaN for all but digits with at most one decimal point or comma. Up to 15 digits are rounded as the standard library
/// does, and more may differ from that in the last bit.
#[inline(always)]
pub fn decimals<S: Simd, const N: usize>(simd: S, words: [S::u64s; N], lengths: S::u64s) -> S::f64s {
    let (zeros, none) = (S::u8s::splat(simd, 0), S::u64s::splat(simd, 0));
    // Bytes are counted from the cell's end, from 1.
    let counts = S::u8s::from_fn(simd, |at| 8 - at as u8 % 8);
    let (mut digits, mut marks, firsts) = ([none; N], zeros, spread(simd, lengths));
    for at in 0..N {
        let counts = counts + 8 * at as u8;
        let own = counts.simd_le(firsts).select(words[at].bitcast::<S::u8s>() ^ b'0', zeros);
        // A point and a comma differ in one bit.
        marks = (own | 2).simd_eq(b'.' ^ b'0').select(counts, marks);
        digits[at] = own.bitcast();
    }
    let mut point = marks.bitcast::<S::u64s>();
    for bits in [32, 16, 8] {
        point |= point >> bits;
    }
    let (point, kept) = (point & 0xff, spread(simd, point) - 1);
    let (mut sum, mut value, mut greatest) = (none, none, zeros);
    for at in 0..N {
        // The digits before the point move up into its place. A second point stays, and is no digit.
        let moved = if at + 1 < N { digits[at] << 8 | digits[at + 1] >> 56 } else { digits[at] << 8 };
        let is_kept = (counts + 8 * at as u8).simd_le(kept);
        let own = is_kept.select(digits[at].bitcast::<S::u8s>(), moved.bitcast());
        (value, greatest) = (eight_digits(simd, own), greatest.max(own));
        sum += value * 100_000_000_u64.pow(at as u32);
    }
    let (mut divisor, decimals) =
        (S::f64s::splat(simd, 1.0), point.bitcast::<S::u8s>().saturating_sub(1).bitcast::<S::u64s>());
    for (bit, power) in [1e1, 1e2, 1e4, 1e8, 1e16].into_iter().enumerate().take(N + 2) {
        divisor = (decimals & 1 << bit).simd_eq(0).select(divisor, divisor * power);
    }
    let is_plain = greatest.saturating_sub(9).bitcast::<S::u64s>().simd_eq(0)
        & lengths.simd_le(8 * N as u64)
        & (lengths - point.min(1) - 1).simd_lt(MOST_DIGITS)
        & value.simd_lt(u64::MAX / 100_000_000_u64.pow(N as u32 - 1));
    is_plain.select(rounded::<S>(sum) / divisor, S::f64s::splat(simd, f64::NAN))
}
