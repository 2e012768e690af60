//! Plain decimals, eight digits at a time. Signs and lengths vary from row to row, so nothing branches on them.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

/// The bytes that are looked at, though a number takes at most 26.
pub const WINDOW: usize = 40;
/// All exact.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];
const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value of `count` digits from `start` on, of which the first `whole` come before a point. Both are 0 to 8.
#[inline(always)]
fn digits(text: &[u8; WINDOW], start: usize, whole: usize, count: usize) -> u64 {
    let load = |at: usize| u64::from_le_bytes(*text[at..].first_chunk().expect("the window has room"));
    let after_point = u64::MAX.unbounded_shl((whole as u32).wrapping_mul(8));
    let bytes = (load(start) & !after_point) | (load(start + 1) & after_point);
    let ones = (bytes & 0x0f0f_0f0f_0f0f_0f0f).unbounded_shl(64_u32.wrapping_sub((count as u32).wrapping_mul(8)));
    let pairs = (ones.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// The decimal that `text` begins with, and its length. `None` if it has an exponent or over 19 digits that count.
///
/// Up to 15 digits are rounded as the standard library does. More may differ from that in the last bit.
#[inline(always)]
pub fn leading<S: Simd>(simd: S, text: &[u8; WINDOW], separator: u8) -> Option<(f64, usize)> {
    let bytes = u8x32::from_slice(simd, &text[..32]) - u8x32::splat(simd, b'0');
    let is_negative = text[0] == b'-';
    let stops = !(bytes.simd_lt(u8x32::splat(simd, 10)).to_bitmask() as u32 | u32::from(is_negative));
    let (start, point) = (usize::from(is_negative), stops.trailing_zeros() as usize);
    let has_point = matches!(text[point], b'.' | b',') && text[point] != separator;
    let end = if has_point { (stops & stops.wrapping_sub(1)).trailing_zeros() as usize } else { point };
    let (whole, decimals) = (point.wrapping_sub(start), end.wrapping_sub(point).wrapping_sub(has_point.into()));
    let count = whole.wrapping_add(decimals);
    if count == 0 || count >= POWERS.len() || text[end] | 0x20 == b'e' {
        return None;
    }
    let size = if count <= 8 {
        digits(text, start, whole, count) as u32 as f64
    } else {
        let mut sum = digits(text, start, whole.min(8), 8);
        for skipped in [8, 16] {
            let [whole, count] = [whole, count].map(|all| all.saturating_sub(skipped).min(8));
            sum = sum.checked_mul(TENS[count])?.checked_add(digits(text, start + skipped, whole, count))?;
        }
        sum as f64
    };
    Some((f64::from_bits((size / POWERS.get(decimals)?).to_bits() | u64::from(is_negative) << 63), end))
}
