//! What `wide.rs` has, without the standard library: one frame at a time, in little flash and memory.

use core::ops::Range;

use crate::signal::power_spectrum;

pub const AT_ONCE: usize = 1;

pub fn band_powers<const LEN: usize>(
    [frame]: [&[f32]; AT_ONCE],
    taper: &[f32; LEN],
    work: &mut [f32],
    bands: impl Iterator<Item = Range<usize>>,
    mut put: impl FnMut(usize, [f32; AT_ONCE]),
) {
    let (work, power) = work.split_at_mut(LEN);
    power_spectrum(frame, taper, work, power);
    bands.enumerate().for_each(|(band, bins)| put(band, [power[bins].iter().sum()]));
}
