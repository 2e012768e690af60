//! Arithmetic on frames, each of which lies in the lanes of one vector.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::features::{Layout, MAX_VIBRATION};
use groundsense_core::simd::LANES;

/// `[from][to]`, by channel.
pub type Mixture = [[f32; LANES]; MAX_VIBRATION];

/// A frame, and in the further lanes whatever follows it.
#[inline(always)]
pub fn frame<S: Simd>(simd: S, frames: &[f32], first: usize) -> f32x16<S> {
    match frames.get(first..first + LANES) {
        Some(values) => f32x16::from_slice(simd, values),
        None => f32x16::from_fn(simd, |lane| frames.get(first + lane).copied().unwrap_or(0.0)),
    }
}

#[inline(always)]
pub fn mean<S: Simd>(simd: S, frames: &[f32], width: usize) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for first in (0..frames.len()).step_by(width) {
        sum += frame(simd, frames, first);
    }
    sum / (frames.len() / width) as f32
}

/// The sum of each of `samples` times its row of `mixture`.
#[inline(always)]
pub fn mixed<S: Simd>(simd: S, samples: &[f32], mixture: &[[f32; LANES]]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (shares, &sample) in mixture.iter().zip(samples) {
        sum += f32x16::load_array_ref(simd, shares) * sample;
    }
    sum
}

/// Mixes the channels' shaking, and keeps their means. `out` has room for a vector past its last frame.
#[simd]
pub fn mix<S: Simd>(simd: S, layout: Layout, frames: &[f32], [mixture, lever]: &[Mixture; 2], out: &mut [f32]) {
    let (width, gyro, means) = (layout.width(), layout.gyro_axes(), mean(simd, frames, layout.width()));
    let (mixture, lever) = (&mixture[..layout.vibration()], &lever[gyro.clone()]);
    let offset = means - mixed(simd, &<[f32; LANES]>::from(means), mixture);
    let mut before = mixed(simd, &frames[gyro.clone()], lever);
    let mut now = before;
    for first in (0..frames.len()).step_by(width) {
        let next = mixed(simd, &frames[(first + width).min(frames.len() - width) + gyro.start..], lever);
        (offset + mixed(simd, &frames[first..], mixture) + (next - before)).store_slice(&mut out[first..][..LANES]);
        (before, now) = (now, next);
    }
}
