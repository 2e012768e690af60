//! Partial coherence in one band: how two channels move together once the others are accounted for.
//!
//! It is the inverse of the channels' coherency matrix, scaled to a unit diagonal. It describes the
//! body's mode of shaking (pitching, rolling, bouncing) apart from its strength.

use core::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use super::{FLOOR, MAX_VIBRATION};
use crate::simd::{LANES, ln_in_place, load};

/// Added to the diagonal, since a band may hold fewer bins than there are channels.
const RIDGE: f32 = 0.05;

/// A real and an imaginary part for each pair, and how well the others predict each channel.
pub fn count(channels: usize) -> usize {
    if channels > 1 { channels * channels } else { 0 }
}

/// `spectra` has a row of `stride` for each channel: `bins` real parts, then the imaginary ones.
#[inline(always)]
pub fn measure<S: Simd>(simd: S, spectra: &[f32], stride: usize, bins: usize, band: Range<usize>, out: &mut [f32]) {
    let channels = spectra.len() / stride;
    // A row of the matrix fits in one vector.
    let mut real = [[0.0; LANES]; MAX_VIBRATION];
    let mut imaginary = [[0.0; LANES]; MAX_VIBRATION];
    let zero = f32x16::splat(simd, 0.0);
    let lane = f32x16::from_fn(simd, |lane| lane as f32);
    for start in band.clone().step_by(LANES) {
        let inside = lane.simd_lt((band.end - start) as f32);
        for a in 0..channels {
            let a_re = inside.select(f32x16::from_slice(simd, &spectra[a * stride + start..][..LANES]), zero);
            let a_im = inside.select(f32x16::from_slice(simd, &spectra[a * stride + bins + start..][..LANES]), zero);
            for b in a..channels {
                let b_re = f32x16::from_slice(simd, &spectra[b * stride + start..][..LANES]);
                let b_im = f32x16::from_slice(simd, &spectra[b * stride + bins + start..][..LANES]);
                real[a][b] += a_re.mul_add(b_re, a_im * b_im).reduce_sum();
                if b > a {
                    imaginary[a][b] += a_im.mul_sub(b_re, a_re * b_im).reduce_sum();
                }
            }
        }
    }
    let scales = diagonal_scales(simd, &real, channels, FLOOR);
    for a in 0..channels {
        real[a][a] = 1.0 + RIDGE;
        for b in a + 1..channels {
            let (re, im) = (real[a][b] * scales[a] * scales[b], imaginary[a][b] * scales[a] * scales[b]);
            (real[a][b], real[b][a], imaginary[a][b], imaginary[b][a]) = (re, re, im, -im);
        }
    }

    // Gauss-Jordan inversion in place. The matrix is positive definite, so it needs no pivoting.
    for pivot in 0..channels {
        let (is_pivot, scale) = (lane.simd_eq(pivot as f32), 1.0 / real[pivot][pivot]);
        let pivot_re = is_pivot.select(zero + 1.0, load(simd, &real[pivot])) * scale;
        let pivot_im = is_pivot.select(zero, load(simd, &imaginary[pivot])) * scale;
        for row in 0..channels {
            let (re, im) = (real[row][pivot], imaginary[row][pivot]);
            let row_re = is_pivot.select(zero, load(simd, &real[row]));
            let row_im = is_pivot.select(zero, load(simd, &imaginary[row]));
            pivot_im.mul_add(im, pivot_re.mul_add(-re, row_re)).store_array(&mut real[row]);
            pivot_re.mul_add(-im, pivot_im.mul_add(-re, row_im)).store_array(&mut imaginary[row]);
        }
        pivot_re.store_array(&mut real[pivot]);
        pivot_im.store_array(&mut imaginary[pivot]);
    }

    let mut scales = diagonal_scales(simd, &real, channels, 0.0);
    let (diagonal, pairs) = out.split_at_mut(channels);
    let mut pairs = pairs.as_chunks_mut().0.iter_mut();
    for a in 0..channels {
        for (b, pair) in (a + 1..channels).zip(&mut pairs) {
            *pair = [real[a][b] * scales[a] * scales[b], imaginary[a][b] * scales[a] * scales[b]];
        }
    }
    ln_in_place(&mut scales);
    diagonal.copy_from_slice(&scales[..channels]);
}

#[inline(always)]
fn diagonal_scales<S: Simd>(simd: S, matrix: &[[f32; LANES]], size: usize, floor: f32) -> [f32; LANES] {
    let mut diagonal = [1.0; LANES];
    for (i, value) in diagonal[..size].iter_mut().enumerate() {
        *value = matrix[i][i] + floor;
    }
    (f32x16::splat(simd, 1.0) / load(simd, &diagonal).sqrt()).to_array()
}
