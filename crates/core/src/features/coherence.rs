//! Partial coherence in one band: how two channels move together once the others are accounted for.
//!
//! It is the inverse of the channels' coherency matrix, scaled to a unit diagonal. It describes the
//! body's mode of shaking (pitching, rolling, bouncing) apart from its strength.

use core::ops::Range;

use super::{FLOOR, MAX_VIBRATION};
use crate::simd::step::{STEP, get, methods::*, places, put, same, sqrt};
use crate::simd::{ln_in_place, steps};

/// Added to the diagonal, since a band may hold fewer bins than there are channels.
const RIDGE: f32 = 0.05;
/// A row of the matrix, in whole steps.
type Row = [f32; MAX_VIBRATION.next_multiple_of(STEP)];

/// A real and an imaginary part for each pair, and how well the others predict each channel.
pub fn count(channels: usize) -> usize {
    if channels > 1 { channels * channels } else { 0 }
}

/// `spectra` has a row of `stride` for each channel: `bins` real parts, then the imaginary ones.
#[inline(always)]
pub fn measure<S: Simd>(simd: S, spectra: &[f32], stride: usize, bins: usize, band: Range<usize>, out: &mut [f32]) {
    let channels = spectra.len() / stride;
    let [real, imaginary]: &mut [[Row; MAX_VIBRATION]; 2] = &mut [[[0.0; _]; _]; _];
    let zero = same(simd, 0.0);
    let len = band.len().next_multiple_of(STEP);
    let part = |start: usize| steps(&spectra[start + band.start..][..len]);
    let parts = |channel: usize| [part(channel * stride), part(channel * stride + bins)];
    for a in 0..channels {
        let [a_re, a_im] = parts(a);
        for b in a..channels {
            let ([b_re, b_im], mut re, mut im) = (parts(b), zero, zero);
            for at in 0..len / STEP {
                let (mut a_re, mut a_im) = (get(simd, &a_re[at]), get(simd, &a_im[at]));
                if STEP > 1 {
                    let inside = places(simd, at * STEP).simd_lt(band.len() as f32);
                    (a_re, a_im) = (inside.select(a_re, zero), inside.select(a_im, zero));
                }
                let (b_re, b_im) = (get(simd, &b_re[at]), get(simd, &b_im[at]));
                (re, im) = (re + a_re.mul_add(b_re, a_im * b_im), im + a_im.mul_add(b_re, -(a_re * b_im)));
            }
            real[a][b] = re.reduce_sum();
            if b > a {
                imaginary[a][b] = im.reduce_sum();
            }
        }
    }
    let scales = diagonal_scales(simd, real, channels, FLOOR);
    for a in 0..channels {
        real[a][a] = 1.0 + RIDGE;
        for b in a + 1..channels {
            let (re, im) = (real[a][b] * scales[a] * scales[b], imaginary[a][b] * scales[a] * scales[b]);
            (real[a][b], real[b][a], imaginary[a][b], imaginary[b][a]) = (re, re, im, -im);
        }
    }

    // Gauss-Jordan inversion in place. The matrix is positive definite, so it needs no pivoting.
    for pivot in 0..channels {
        let scale = 1.0 / real[pivot][pivot];
        let factors: [_; MAX_VIBRATION] = core::array::from_fn(|row| (real[row][pivot], imaginary[row][pivot]));
        for at in (0..channels).step_by(STEP) {
            let is_pivot = places(simd, at).simd_eq(pivot as f32);
            let pivot_re = is_pivot.select(same(simd, 1.0), get(simd, &real[pivot][at..])) * scale;
            let pivot_im = is_pivot.select(zero, get(simd, &imaginary[pivot][at..])) * scale;
            for (row, &(re, im)) in factors[..channels].iter().enumerate() {
                let row_re = is_pivot.select(zero, get(simd, &real[row][at..]));
                let row_im = is_pivot.select(zero, get(simd, &imaginary[row][at..]));
                put(pivot_im.mul_add(im, pivot_re.mul_add(-re, row_re)), &mut real[row][at..]);
                put(pivot_re.mul_add(-im, pivot_im.mul_add(-re, row_im)), &mut imaginary[row][at..]);
            }
            put(pivot_re, &mut real[pivot][at..]);
            put(pivot_im, &mut imaginary[pivot][at..]);
        }
    }

    let mut scales = diagonal_scales(simd, real, channels, 0.0);
    let (diagonal, pairs) = out.split_at_mut(channels);
    let mut pairs = pairs.as_chunks_mut().0.iter_mut();
    for a in 0..channels {
        for (b, pair) in (a + 1..channels).zip(&mut pairs) {
            *pair = [real[a][b] * scales[a] * scales[b], imaginary[a][b] * scales[a] * scales[b]];
        }
    }
    ln_in_place(&mut scales[..channels.next_multiple_of(STEP)]);
    diagonal.copy_from_slice(&scales[..channels]);
}

#[inline(always)]
fn diagonal_scales<S: Simd>(simd: S, matrix: &[Row], size: usize, floor: f32) -> Row {
    let mut diagonal: Row = [1.0; _];
    for (i, value) in diagonal[..size].iter_mut().enumerate() {
        *value = matrix[i][i] + floor;
    }
    for at in (0..size).step_by(STEP) {
        put(same(simd, 1.0) / sqrt(simd, get(simd, &diagonal[at..])), &mut diagonal[at..]);
    }
    diagonal
}
