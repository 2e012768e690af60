//! The default features of a patch. All are slopes, on a raster of an eighth of the footprint, so they mean
//! the same to a large robot as to a small one.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Lanes;
use crate::simd::{ln, load};

/// The rows of a patch, and how many of them lie behind the pose.
pub const ALONG: usize = 17;
pub const BEHIND: usize = 7;
pub const ACROSS: usize = 15;
pub const OF_HEIGHT: usize = 96;
/// For each of Lab's a and b.
pub const OF_COLOUR: usize = 2;
/// The feature that is the steepness of the ground a quarter of a length ahead.
pub const SLOPE_AHEAD: usize = 11;
/// The one that is the largest rise from the pose to three quarters of a length ahead.
pub const LARGEST_RISE_AHEAD: usize = 64;
/// Features are compressed beyond this slope.
const STEEP: f32 = 0.5;
/// A difference in Lab that counts like a slope of one.
const VIVID: f32 = 60.0;

type Plane = [Lanes; ALONG * ACROSS];
/// The first and last row, and the first and last column, counted from the pose.
type Area = [isize; 4];

#[inline(always)]
fn rows_of(plane: &[Lanes], [back, front, right, left]: Area) -> impl Iterator<Item = &[Lanes]> {
    let place = move |row: isize| ((row + BEHIND as isize) * ACROSS as isize + ACROSS as isize / 2 + right) as usize;
    (back..front + 1).map(move |row| &plane[place(row)..][..(left - right + 1) as usize])
}

/// The mean over `area`, the mean size, the largest value and the least.
#[inline(always)]
fn summary<S: Simd>(simd: S, plane: &[Lanes], area: Area) -> [f32x16<S>; 4] {
    let [mut sum, mut sizes, mut top, mut low] = [0.0, 0.0, f32::MIN, f32::MAX].map(
        #[inline(always)]
        |start| f32x16::splat(simd, start),
    );
    for row in rows_of(plane, area) {
        for values in row {
            let values = load(simd, values);
            (sum, sizes, top, low) = (sum + values, sizes + values.abs(), top.max(values), low.min(values));
        }
    }
    let share = 1.0 / ((area[1] - area[0] + 1) * (area[3] - area[2] + 1)) as f32;
    [sum * share, sizes * share, top, low]
}

#[inline(always)]
fn mean<S: Simd>(simd: S, plane: &[Lanes], area: Area) -> f32x16<S> {
    summary(simd, plane, area)[0]
}

struct Out<'a>(core::slice::IterMut<'a, Lanes>);

impl Out<'_> {
    /// Stores asinh(value / STEEP) of each.
    #[inline(always)]
    fn put<S: Simd>(&mut self, simd: S, values: &[f32x16<S>]) {
        for (value, out) in values.iter().zip(&mut self.0) {
            let size = (value.abs() * (1.0 / STEEP)).min(1e6);
            ln(simd, size + size.mul_add(size, 1.0).sqrt()).copysign(*value).store_array(out);
        }
    }
}

#[simd]
pub fn extract<S: Simd>(simd: S, [du, dv]: [f32; 2], patch: &[Lanes], out: &mut [Lanes]) {
    let ((heights, colours), mut out) = (patch.split_at(ALONG * ACROSS), Out(out.iter_mut()));
    // The rise to the next row, the slope to the left, and the height above the four neighbours.
    let [mut rises, mut banks, mut bumps]: [Plane; 3] = [[[0.0; _]; _]; _];
    let bump_gain = 1.0 / libm::sqrtf(du * dv);
    for at in ACROSS..(ALONG - 1) * ACROSS {
        let (here, ahead, behind) =
            (load(simd, &heights[at]), load(simd, &heights[at + ACROSS]), load(simd, &heights[at - ACROSS]));
        let (left, right) = (load(simd, &heights[at + 1]), load(simd, &heights[at - 1]));
        ((ahead - here) * (1.0 / du)).store_array(&mut rises[at]);
        ((left - right) * (0.5 / dv)).store_array(&mut banks[at]);
        ((here - (ahead + behind + left + right) * 0.25) * bump_gain).store_array(&mut bumps[at]);
    }
    // The body's pitch and roll, from a quarter of a length behind to half a length ahead.
    let mut own = [f32x16::splat(simd, 0.0); 2];
    for shift in [-2, 0, 2, 4] {
        let (pitch, roll) =
            (mean(simd, &rises, [shift - 4, shift + 3, -4, 4]), mean(simd, &banks, [shift - 4, shift + 4, -4, 4]));
        out.put(simd, &[pitch, roll, roll.abs(), (pitch * pitch + roll * roll).sqrt()]);
        own = if shift == 0 { [pitch, roll] } else { own };
    }
    // Twelve zones: the largest rise, the height over the body's plane, and the roughness.
    let body = mean(simd, heights, [-4, 4, -4, 4]);
    for back in [-5, -2, 1, 4] {
        for [right, left] in [[-5, -2], [-1, 1], [2, 5]] {
            let (area, middle) = ([back, back + 3, right, left], [back as f32 + 1.5, (right + left) as f32 / 2.0]);
            let over = mean(simd, heights, area) - body - own[0] * (du * middle[0]) - own[1] * (dv * middle[1]);
            out.put(simd, &[summary(simd, &rises, area)[2], over * (0.5 / du), summary(simd, &bumps, area)[1]]);
        }
    }
    // The extremes under the belly, under the body, ahead, and all around.
    for area in [[-2, 2, -2, 2], [-4, 4, -4, 4], [0, 6, -4, 4], [-6, 8, -6, 6]] {
        let ([_, _, up, down], [_, _, left, right]) = (summary(simd, &rises, area), summary(simd, &banks, area));
        let [_, roughness, peak, pit] = summary(simd, &bumps, area);
        out.put(simd, &[up, down, left.max(-right), roughness, peak, pit]);
    }
    // How the corners twist the body, and how near the ground comes to its belly.
    for shift in [0, 1, 2] {
        let mut corners = [body; 4];
        for (corner, [row, col]) in corners.iter_mut().zip([[-3, -4], [-3, 4], [3, -4], [3, 4]]) {
            *corner = mean(simd, heights, [shift + row - 1, shift + row + 1, col - 1, col + 1]);
        }
        let ([a, b, c, d], belly) = (corners, mean(simd, heights, [shift - 2, shift + 2, -2, 2]));
        out.put(simd, &[(a - b - c + d).abs() * (0.125 / du), (belly - (a + b + c + d) * 0.25) * (0.5 / du)]);
    }
    // The rise under each wheel or foot.
    for row in [-4, -3, -2, 2, 3, 4, 5] {
        out.put(simd, &[mean(simd, &rises, [row, row, -5, -3]), mean(simd, &rises, [row, row, 3, 5])]);
    }
    for plane in colours.chunks_exact(ALONG * ACROSS) {
        out.put(
            simd,
            &[mean(simd, plane, [-4, 4, -4, 4]) * (1.0 / VIVID), mean(simd, plane, [2, 8, -4, 4]) * (1.0 / VIVID)],
        );
    }
}
