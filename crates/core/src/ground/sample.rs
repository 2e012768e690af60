//! Reads patches from a map, for a row of cells at once.

use fearless_simd::{dispatch, f32x16, prelude::*};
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
                sum = (f32x16::from_slice(simd, &cells[corner..][..LANES]) - zero).mul_add(weight, sum);
            }
            sum.store_array(out);
        }
    }
    dispatch!(level(), simd => run(simd, raster, wide, at, taps, zero, patch));
}
