//! Partial coherence in each band: how two channels move together once the others are accounted for.
//!
//! It is the inverse of the channels' coherency matrix, scaled to a unit diagonal. It describes the
//! body's mode of shaking (pitching, rolling, bouncing) apart from its strength.

use super::{FLOOR, MAX_VIBRATION, Row};
use crate::simd::Lanewise;

/// Added to the diagonal, since a band may hold fewer bins than there are channels.
const RIDGE: f32 = 0.05;

/// The real and imaginary parts of a Hermitian matrix, on and above the diagonal.
type Matrix<V> = [[[V; 2]; MAX_VIBRATION]; MAX_VIBRATION];

/// A real and an imaginary part for each pair, and how well the others predict each channel.
pub fn count(channels: usize) -> usize {
    if channels > 1 { channels * channels } else { 0 }
}

/// `a` times the conjugate of `b`.
#[inline(always)]
fn against<V: Lanewise>(a: [V; 2], b: [V; 2]) -> [V; 2] {
    [a[0] * b[0] + a[1] * b[1], a[1] * b[0] - a[0] * b[1]]
}

/// Scales the pairs as if the diagonal, times `sign`, were ones. Returns each channel's scale.
#[inline(always)]
fn to_unit_diagonal<V: Lanewise>(zero: V, matrix: &mut Matrix<V>, size: usize, sign: f32) -> [V; MAX_VIBRATION] {
    let mut scales = [zero; MAX_VIBRATION];
    for a in (0..size).rev() {
        scales[a] = (matrix[a][a][0] * sign + FLOOR).root().inverse();
        for b in a + 1..size {
            let scale = scales[a] * scales[b] * sign;
            matrix[a][b] = [matrix[a][b][0] * scale, matrix[a][b][1] * scale];
        }
    }
    scales
}

/// Leaves minus the inverse, by Goodnight's sweeps. The matrix is positive definite, so it needs no pivoting.
#[inline(always)]
fn sweep<V: Lanewise>(zero: V, matrix: &mut Matrix<V>, size: usize) {
    let mut column = [[zero; 2]; MAX_VIBRATION];
    for pivot in 0..size {
        let scale = matrix[pivot][pivot][0].inverse();
        for (a, own) in column[..size].iter_mut().enumerate() {
            *own = if a <= pivot { matrix[a][pivot] } else { [matrix[pivot][a][0], -matrix[pivot][a][1]] };
        }
        for a in (0..size).filter(|&a| a != pivot) {
            let scaled = [column[a][0] * scale, column[a][1] * scale];
            for (entry, &other) in matrix[a][a..size].iter_mut().zip(&column[a..]) {
                let [re, im] = against(scaled, other);
                *entry = [entry[0] - re, entry[1] - im];
            }
            matrix[a.min(pivot)][a.max(pivot)] = if a < pivot { scaled } else { [scaled[0], -scaled[1]] };
        }
        matrix[pivot][pivot] = [-scale, zero];
    }
}

/// `spectra` has a row of `stride` for each channel: a real and an imaginary part for each bin.
#[inline(always)]
pub fn measure<V: Lanewise>(zero: V, spectra: &[V::Cell], stride: usize, edges: &[u32], row: &mut Row<'_, V>) {
    let (size, matrix) = (spectra.len() / stride, &mut [[[zero; 2]; MAX_VIBRATION]; MAX_VIBRATION]);
    for band in edges.windows(2).filter(|_| size > 1) {
        let bins = |channel: usize| &spectra[channel * stride..].as_chunks::<2>().0[band[0] as usize..band[1] as usize];
        for (a, entries) in matrix[..size].iter_mut().enumerate() {
            for (b, entry) in entries[..size].iter_mut().enumerate().skip(a) {
                let mut sum = [zero; 2];
                for (a, b) in bins(a).iter().zip(bins(b)) {
                    let [re, im] = against([zero.get(&a[0]), zero.get(&a[1])], [zero.get(&b[0]), zero.get(&b[1])]);
                    sum = [sum[0] + re, sum[1] + im];
                }
                *entry = sum;
            }
        }
        to_unit_diagonal(zero, matrix, size, 1.0);
        for (a, entries) in matrix[..size].iter_mut().enumerate() {
            entries[a] = [zero + (1.0 + RIDGE), zero];
        }
        sweep(zero, matrix, size);
        for &scale in &to_unit_diagonal(zero, matrix, size, -1.0)[..size] {
            row.push_log(scale);
        }
        for (a, entries) in matrix[..size].iter().enumerate() {
            for &part in entries[a + 1..size].as_flattened() {
                row.push(part);
            }
        }
    }
}
