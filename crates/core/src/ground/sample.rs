//! Reads patches from a map, for sixteen poses at once.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Lanes;
use crate::simd::{LANES, level, load};

/// How one point of a patch is read from a raster: the place of the first of four cells against the pose's, and their weights.
pub type Tap = (isize, [f32; 4]);

/// Fills a plane of `patch` for sixteen neighbouring cells of a `raster` that is so `wide`, the first of them `at` this place.
/// `zero` is taken from each value.
pub fn sample(raster: &[f32], wide: usize, at: usize, taps: &[Tap], zero: &Lanes, patch: &mut [Lanes]) {
    #[simd]
    fn run<S: Simd>(simd: S, raster: &[f32], wide: usize, at: usize, taps: &[Tap], zero: &Lanes, patch: &mut [Lanes]) {
        let zero = load(simd, zero);
        for (out, &(offset, weights)) in patch.iter_mut().zip(taps) {
            let (cells, mut sum) =
                (&raster[at.wrapping_add_signed(offset)..][..wide + 1 + LANES], f32x16::splat(simd, 0.0));
            for (corner, weight) in [0, 1, wide, wide + 1].into_iter().zip(weights) {
                // A cell that has no weight may be unknown.
                if weight != 0.0 {
                    sum = (f32x16::from_slice(simd, &cells[corner..][..LANES]) - zero).mul_add(weight, sum);
                }
            }
            sum.store_array(out);
        }
    }
    dispatch!(level(), simd => run(simd, raster, wide, at, taps, zero, patch));
}

/// A place that rounding has moved less than this off a cell's middle, in cells, is still there.
pub const NEARLY: f32 = 1e-4;

/// Where a pose lies on a raster.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    /// The row and column of its cell.
    pub cell: [i32; 2],
    /// The rows and columns from that cell's middle to it.
    pub within: [f32; 2],
    /// The sine and cosine of its heading, over the size of a cell.
    pub turn: [f32; 2],
}

/// The two by two cells from `row` and `col` on, with NaN for those that are off the raster.
#[cold]
fn at_edge(raster: &[f32], wide: usize, row: usize, col: usize) -> [[f32; 2]; 2] {
    let mut rows = raster.chunks_exact(wide).skip(row);
    [rows.next(), rows.next()]
        .map(|row| [col, col + 1].map(|col| *row.and_then(|row| row.get(col)).unwrap_or(&f32::NAN)))
}

/// As [`sample`], for sixteen poses that lie anywhere. The `points` lie so far ahead and to the left. One that draws
/// on a cell which is off the raster, or no number, is NaN.
pub fn gather(
    raster: &[f32],
    wide: usize,
    stances: &[Stance; LANES],
    points: &[[f32; 2]],
    zero: &Lanes,
    out: &mut [Lanes],
) {
    #[simd]
    fn run<S: Simd>(
        simd: S,
        raster: &[f32],
        wide: usize,
        stances: &[Stance; LANES],
        points: &[[f32; 2]],
        zero: &Lanes,
        out: &mut [Lanes],
    ) {
        let (down, right) = (stances.map(|own| own.within[0]), stances.map(|own| own.within[1]));
        let (sine, cosine) = (stances.map(|own| own.turn[0]), stances.map(|own| own.turn[1]));
        let (sine, cosine, zero) = (load(simd, &sine), load(simd, &cosine), load(simd, zero));
        let (top, side) = (stances.map(|own| own.cell[0]), stances.map(|own| own.cell[1]));
        let (top, side) = (i32x16::from_slice(simd, &top), i32x16::from_slice(simd, &side));
        for (out, &[ahead, left]) in out.iter_mut().zip(points) {
            let down = load(simd, &down) - sine.mul_add(ahead, cosine * left);
            let right = load(simd, &right) + cosine.mul_add(ahead, sine * -left);
            let (row, col) = ((down + NEARLY).floor(), (right + NEARLY).floor());
            let rows: [i32; LANES] = (top + row.to_int::<i32x16<S>>()).into();
            let cols: [i32; LANES] = (side + col.to_int::<i32x16<S>>()).into();
            // Two cells side by side are one load.
            let mut pairs = [[[f32::NAN; 2]; LANES]; 2];
            for lane in 0..LANES {
                let (row, col) = (rows[lane] as u32 as u64, cols[lane] as u32 as u64);
                let at = row * wide as u64 + col;
                if col + 1 < wide as u64 && at + wide as u64 + 2 <= raster.len() as u64 {
                    let cells = &raster[at as usize..][..wide + 2];
                    pairs[0][lane].copy_from_slice(&cells[..2]);
                    pairs[1][lane].copy_from_slice(&cells[wide..]);
                } else if col < wide as u64 {
                    [pairs[0][lane], pairs[1][lane]] = at_edge(raster, wide, row as usize, col as usize);
                }
            }
            let mut along = [zero; 2];
            for (along, pairs) in along.iter_mut().zip(&pairs) {
                let (first, last) = pairs.as_flattened().split_at(LANES);
                let (first, last) = (f32x16::from_slice(simd, first), f32x16::from_slice(simd, last));
                let (west, east) = (first.unzip_low(last), first.unzip_high(last));
                let east = (right - col).simd_gt(NEARLY).select(east, west);
                *along = (east - west).mul_add(right - col, west - zero);
            }
            let south = (down - row).simd_gt(NEARLY).select(along[1], along[0]);
            let height = (south - along[0]).mul_add(down - row, along[0]);
            // An infinity becomes NaN.
            height.mul_add(0.0, height).store_array(out);
        }
    }
    dispatch!(level(), simd => run(simd, raster, wide, stances, points, zero, out));
}
