//! How a robot's body rings, and what it would have felt at another speed.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::features::Layout;
use groundsense_core::simd::{LANES, level};
use nalgebra::DMatrix;

use super::mixing::{Mixture, frame, mean, mixed};

/// The terms of the filter that stands for the body's resonances.
const ORDER: usize = 6;
/// Frames in which that filter settles.
const SETTLING: usize = 16;
/// The interpolation between frames has so many taps, at so many places.
const TAPS: usize = 6;
const PHASES: usize = 16;

pub struct Body {
    layout: Layout,
    ringing: [Mixture; ORDER],
    kernels: [[f32; TAPS]; PHASES],
}

impl Body {
    /// The body that felt `windows`.
    pub fn new(layout: Layout, windows: &[&[f32]]) -> Self {
        Self {
            layout,
            ringing: ringing(windows, layout.width(), layout.vibration()),
            kernels: std::array::from_fn(kernel),
        }
    }

    /// The frames to either side of their middle that [`Self::at_pace`] needs.
    pub fn reach(len: usize, pace: f32) -> usize {
        ((len / 2 + SETTLING + 1) as f32 * pace) as usize + ORDER + TAPS
    }

    /// The `len` frames at the middle of `around`, driven `pace` times as fast.
    pub fn at_pace(&self, around: &[f32], len: usize, pace: f32) -> Vec<f32> {
        dispatch!(level(), simd => at_pace(simd, self, around, len, pace))
    }
}

/// `[lag][channel]`: what a sample adds to the prediction of a later frame. The Yule-Walker equations give a
/// filter that is always stable.
fn ringing(windows: &[&[f32]], width: usize, channels: usize) -> [Mixture; ORDER] {
    let mut products = vec![DMatrix::<f64>::zeros(channels, channels); ORDER + 1];
    for window in windows {
        let frames = DMatrix::from_column_slice(width, window.len() / width, window).rows(0, channels).transpose();
        let mut frames = frames.cast::<f64>();
        frames.column_iter_mut().for_each(|mut channel| channel.add_scalar_mut(-channel.mean()));
        // Each window counts alike, however rough its ground.
        frames /= frames.norm() + 1e-30;
        for (lag, sums) in products.iter_mut().enumerate() {
            let len = frames.nrows() - lag;
            sums.gemm_tr(1.0, &frames.rows(lag, len), &frames.rows(0, len), 1.0);
        }
    }
    let among_earlier = DMatrix::from_fn(ORDER * channels, ORDER * channels, |row, column| {
        let (row, column) = (row.min(column), row.max(column));
        let product = products[column / channels - row / channels][(row % channels, column % channels)];
        if row == column { product * 1.001 + 1e-20 } else { product }
    });
    let with_next =
        DMatrix::from_fn(ORDER * channels, channels, |row, to| products[row / channels + 1][(to, row % channels)]);
    let mut ringing = [Mixture::default(); ORDER];
    let terms = among_earlier.cholesky().map(|factor| factor.solve(&with_next));
    for (row, terms) in terms.iter().flat_map(DMatrix::row_iter).enumerate() {
        ringing[row / channels][row % channels].iter_mut().zip(&terms).for_each(|(to, &term)| *to = term as f32);
    }
    ringing
}

/// Lanczos's kernel, for a place that lies `phase` past the middle tap.
fn kernel(phase: usize) -> [f32; TAPS] {
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (std::f32::consts::PI * x).sin() / (std::f32::consts::PI * x) };
    let distance = |tap: usize| tap as f32 - (TAPS / 2 - 1) as f32 - phase as f32 / PHASES as f32;
    std::array::from_fn(|tap| sinc(distance(tap)) * sinc(distance(tap) / (TAPS / 2) as f32))
}

/// The ground's bumps then come sooner, but the body rings as before. So the body's filter is undone, what drove it is
/// played at the new pace, and the filter is applied again.
#[simd]
fn at_pace<S: Simd>(simd: S, own: &Body, around: &[f32], len: usize, pace: f32) -> Vec<f32> {
    let (width, count) = (own.layout.width(), around.len() / own.layout.width());
    let (means, mut felt) = (mean(simd, around, width), vec![[0.0; LANES]; ORDER + count.max(SETTLING + len)]);
    let mut drive = Vec::with_capacity(count);
    for at in 0..count {
        let shaking = frame(simd, around, at * width) - means;
        drive.push(shaking - predicted(simd, own, &felt[at..]));
        felt[ORDER + at] = shaking.into();
    }
    let mut out = vec![0.0; len * width + LANES];
    for at in 0..SETTLING + len {
        let place = (count / 2) as f32 + (at as f32 - (SETTLING + len / 2) as f32) * pace;
        let step = (place * PHASES as f32 + 0.5) as usize;
        let mut shaking = f32x16::splat(simd, 0.0);
        for (&driven, &weight) in drive[step / PHASES + 1 - TAPS / 2..].iter().zip(&own.kernels[step % PHASES]) {
            shaking += driven * weight;
        }
        shaking += predicted(simd, own, &felt[at..]);
        felt[ORDER + at] = shaking.into();
        (shaking + means).store_slice(&mut out[at.saturating_sub(SETTLING) * width..][..LANES]);
    }
    out.truncate(len * width);
    out
}

/// The frame that the body's ringing makes of the first [`ORDER`] of `felt`.
#[inline(always)]
fn predicted<S: Simd>(simd: S, own: &Body, felt: &[[f32; LANES]]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (before, terms) in felt.iter().zip(own.ringing.iter().rev()) {
        sum += mixed(simd, before, &terms[..own.layout.vibration()]);
    }
    sum
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use rand::prelude::*;

    use super::*;
    use crate::Random;

    /// The cycles a frame of the strongest tone within `range`.
    fn strongest(samples: &[f32], range: std::ops::Range<usize>) -> f32 {
        let size = |cycles: &f32| {
            let parts = (0..).zip(samples).map(|(at, sample)| (sample, (TAU * cycles * at as f32).sin_cos()));
            let (re, im) = parts.fold((0.0, 0.0), |sum, (x, (sin, cos))| (sum.0 + x * cos, sum.1 + x * sin));
            f32::hypot(re, im)
        };
        range.map(|step| step as f32 / 100.0).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap()
    }

    #[test]
    fn another_pace_moves_the_treads_tone_and_leaves_the_bodys() {
        let (random, mut recent) = (&mut Random::seed_from_u64(1), [0.0; 2]);
        let mut ring = |drive: f32| {
            recent = [drive + 1.94 * (TAU * 0.3).cos() * recent[0] - 0.94 * recent[1], recent[0]];
            recent[0]
        };
        let noise: Vec<f32> = (0..12_800).map(|_| ring(random.random_range(-1.0..1.0))).collect();
        let own = Body::new(Layout { other: 1, ..Layout::default() }, &Vec::from_iter(noise.chunks(128)));
        let around: Vec<f32> = (0..2000).map(|at| noise[at] + (TAU * 0.06 * at as f32).sin()).collect();
        let paced = own.at_pace(&around, 1000, 1.5);
        assert_eq!(strongest(&paced, 1..20), 0.09);
        assert!((strongest(&paced, 20..50) - 0.3).abs() < 0.015);
    }
}
