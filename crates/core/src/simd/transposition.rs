//! Rows to columns, in squares of sixteen.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, level};

/// The sixteen vectors whose lanes are the given ones' vectors.
#[inline(always)]
pub fn turned<S: Simd>(mut square: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    for _ in 0..LANES.ilog2() {
        let before = square;
        for at in 0..LANES / 2 {
            (square[2 * at], square[2 * at + 1]) = before[at].interleave(before[at + LANES / 2]);
        }
    }
    square
}

/// The starts of blocks of sixteen that cover `len`, which is no less. The last may overlap.
#[inline(always)]
pub(crate) fn blocks(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(LANES)).map(move |block| (block * LANES).min(len - LANES))
}

/// Writes the first `to.len() / rows` columns of `from`, a matrix of so many `rows`, as the rows of `to`.
pub fn transpose(from: &[f32], rows: usize, to: &mut [f32]) {
    #[simd]
    fn run<S: Simd>(simd: S, from: &[f32], rows: usize, to: &mut [f32]) {
        let (stride, columns) = (from.len() / rows, to.len() / rows);
        if rows < LANES || columns < LANES {
            for (column, to) in to.chunks_exact_mut(rows).enumerate() {
                to.iter_mut().zip(from.chunks_exact(stride)).for_each(|(to, row)| *to = row[column]);
            }
            return;
        }
        for column in blocks(columns) {
            for row in blocks(rows) {
                let mut square = [f32x16::splat(simd, 0.0); LANES];
                for (at, vector) in square.iter_mut().enumerate() {
                    *vector = f32x16::from_slice(simd, &from[(row + at) * stride + column..][..LANES]);
                }
                for (at, vector) in turned(square).iter().enumerate() {
                    vector.store_slice(&mut to[(column + at) * rows + row..][..LANES]);
                }
            }
        }
    }
    dispatch!(level(), simd => run(simd, from, rows, to));
}
