//! What `wide.rs` has, without the standard library: one frame at a time, in little flash and memory.

use core::ops::Range;

use crate::signal::real_fft;

pub const AT_ONCE: usize = 1;

pub fn band_powers<const LEN: usize>(
    [frame]: [&[f32]; AT_ONCE],
    taper: &[f32; LEN],
    work: &mut [f32],
    bands: impl Iterator<Item = Range<usize>>,
    mut put: impl FnMut(usize, [f32; AT_ONCE]),
) {
    let work = &mut work[..LEN];
    for (to, (sample, weight)) in work.iter_mut().zip(frame.iter().zip(taper)) {
        *to = sample * weight;
    }
    real_fft(work);
    for (band, bins) in bands.enumerate() {
        put(band, [work.as_chunks().0[bins].iter().map(|[re, im]| re * re + im * im).sum()]);
    }
}
