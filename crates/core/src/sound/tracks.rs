//! Sums over a band's frames, for kernels that have been dispatched already.

use super::spectral::MOST_FRAMES;
use crate::simd::step::{STEP, get, methods::*, put, same};
use crate::simd::{padded, steps};

/// The values of a [`Track`]. At least two are zeros, which part it from the next.
pub const TRACK: usize = padded(MOST_FRAMES + 2);

/// One band over time; zero after the last frame.
pub type Track = [f32; TRACK];

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &Track, b: &Track) -> f32 {
    let mut sum = same(simd, 0.0);
    for (a, b) in steps(a).iter().zip(steps(b)) {
        sum = get(simd, a).mul_add(get(simd, b), sum);
    }
    sum.reduce_sum()
}

#[inline(always)]
pub fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[inline(always)]
pub fn mean_track<S: Simd>(simd: S, tracks: &[Track]) -> Track {
    let mut means = [0.0; TRACK];
    for at in (0..TRACK).step_by(STEP) {
        let mut sum = same(simd, 0.0);
        for track in tracks {
            sum += get(simd, &track[at..]);
        }
        put(sum * (1.0 / tracks.len() as f32), &mut means[at..]);
    }
    means
}

/// Each value's mean with the `reach` values to either side, or as many as there are.
#[inline(always)]
pub fn moving_mean(values: &[f32], reach: usize, out: &mut [f32]) {
    let (len, out) = (values.len(), &mut out[..values.len()]);
    let inner = reach.min(len)..len.saturating_sub(reach).max(reach.min(len));
    out.fill(0.0);
    for shift in (0..=2 * reach).filter(|_| !inner.is_empty()) {
        let share = 1.0 / (2 * reach + 1) as f32;
        out[inner.clone()].iter_mut().zip(&values[shift..]).for_each(|(sum, value)| *sum += share * value);
    }
    for at in (0..inner.start).chain(inner.end..len) {
        out[at] = mean(&values[at.saturating_sub(reach)..len.min(at + reach + 1)]);
    }
}

/// The places within `reach` of `at`, of so many.
#[inline(always)]
pub fn near(at: usize, reach: usize, len: usize) -> core::ops::Range<usize> {
    at.saturating_sub(reach)..len.min(at + reach + 1)
}
