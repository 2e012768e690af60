//! The default features of a patch. All are slopes, on a raster of an eighth of the footprint, so they mean
//! the same to a large robot as to a small one. Left and right come as the larger and the smaller, so a mirror
//! image has the same features.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Lanes;
use crate::simd::{exp, level, ln, load};

/// The rows of a patch, and how many of them lie behind the pose.
pub const ALONG: usize = 15;
pub const BEHIND: usize = 6;
pub const ACROSS: usize = 13;
pub const OF_HEIGHT: usize = 105;
/// For each of Lab's a and b.
pub const OF_COLOUR: usize = 2;
/// The feature that is the steepness of the ground a quarter of a length ahead.
pub const SLOPE_AHEAD: usize = 8;
/// The one that is the roughness under the belly.
pub const ROUGHNESS: usize = 15;
/// The one that is the largest rise from the pose to three quarters of a length ahead.
pub const LARGEST_RISE_AHEAD: usize = 24;
/// The one that is the rise under the wheel or foot that has the largest.
pub const WORST_RISE: usize = 34;
/// The one that is the mean climb of four wheels.
pub const CLIMB: usize = 51;
/// Features are compressed beyond this slope.
const STEEP: f32 = 0.5;
/// A difference in Lab that counts like a slope of one.
const VIVID: f32 = 60.0;
/// How far a wheel's rim has risen one row from its lowest point, in rows. Its radius is a row and a half.
const RIM: f32 = 0.38;

#[repr(align(64))]
struct Planes([[Lanes; ALONG * ACROSS]; 3]);

/// The first and last row, and the first and last column, counted from the pose.
type Area = [isize; 4];

#[inline(always)]
fn place(row: isize, col: isize) -> usize {
    ((row + BEHIND as isize) * ACROSS as isize + ACROSS as isize / 2 + col) as usize
}

/// The mean over `area`, the mean size, the largest value and the least.
#[inline(always)]
fn summary<S: Simd>(simd: S, plane: &[Lanes], [back, front, right, left]: Area) -> [f32x16<S>; 4] {
    let zero = f32x16::splat(simd, 0.0);
    let start = [zero, zero, zero + f32::MIN, zero + f32::MAX];
    let mut all = start;
    for row in back..front + 1 {
        // Each row is summed apart, so that the rows need not wait for each other.
        let [mut sum, mut sizes, mut top, mut low] = start;
        for values in &plane[place(row, right)..][..(left - right + 1) as usize] {
            let values = load(simd, values);
            (sum, sizes, top, low) = (sum + values, sizes + values.abs(), top.max(values), low.min(values));
        }
        all = [all[0] + sum, all[1] + sizes, all[2].max(top), all[3].min(low)];
    }
    let share = 1.0 / ((front - back + 1) * (left - right + 1)) as f32;
    [all[0] * share, all[1] * share, all[2], all[3]]
}

#[inline(always)]
fn mean<S: Simd>(simd: S, plane: &[Lanes], area: Area) -> f32x16<S> {
    summary(simd, plane, area)[0]
}

#[inline(always)]
fn sorted<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> [f32x16<S>; 2] {
    [a.max(b), a.min(b)]
}

#[inline(always)]
fn asinh<S: Simd>(simd: S, value: f32x16<S>) -> f32x16<S> {
    let size = value.abs().min(1e6);
    ln(simd, size + size.mul_add(size, 1.0).sqrt()).copysign(value)
}

struct Out<'a>(core::slice::IterMut<'a, Lanes>);

impl Out<'_> {
    #[inline(always)]
    fn put<S: Simd>(&mut self, values: &[f32x16<S>]) {
        for (value, out) in values.iter().zip(&mut self.0) {
            value.store_array(out);
        }
    }
}

/// What the four wheels or feet meet, from a row behind to three ahead.
#[inline(always)]
fn wheels<S: Simd>(simd: S, du: f32, heights: &[Lanes], rises: &[Lanes], out: &mut Out<'_>) {
    let zero = f32x16::splat(simd, 0.0);
    for shift in [-1, 0, 1, 2] {
        let mut under = [zero; 4];
        for (under, [row, col]) in under.iter_mut().zip([[-3, -4], [-3, 3], [2, -4], [2, 3]]) {
            *under = mean(simd, rises, [shift + row, shift + row + 1, col, col + 1]);
        }
        let [a, b, c, d] = under;
        out.put(&sorted(a.max(d), b.max(c)));
        out.put(&sorted((a + c) * 0.5, (b + d) * 0.5));
    }
    for shift in [-1, 0, 1, 3] {
        let mut climbs = [zero; 4];
        for (climb, [row, col]) in climbs.iter_mut().zip([[-3, -4], [-3, 3], [2, -4], [2, 3]]) {
            let mut track = [zero; 4];
            for (top, row) in track.iter_mut().zip(shift + row - 1..) {
                *top = load(simd, &heights[place(row, col)]).max(load(simd, &heights[place(row, col + 1)]));
            }
            let [a, b, c, d] = track;
            *climb = (c.max(b.max(d) - RIM * du) - b.max(a.max(c) - RIM * du)) * (1.0 / du);
        }
        let [a, b, c, d] = climbs;
        out.put(&[(a + b + c + d) * 0.25, a.max(b), a.min(b), c.max(d), c.min(d)]);
    }
}

#[simd]
pub fn extract<S: Simd>(simd: S, [du, dv]: [f32; 2], patch: &[Lanes], features: &mut [Lanes]) {
    let ((heights, colours), mut out) = (patch.split_at(ALONG * ACROSS), Out(features.iter_mut()));
    // The rise to the next row, the slope to the left, and the height above the four neighbours.
    let Planes([rises, banks, bumps]) = &mut Planes([[[0.0; _]; _]; _]);
    let bump_gain = 1.0 / libm::sqrtf(du * dv);
    for at in 1..ALONG * ACROSS - 1 {
        let (here, left, right) =
            (load(simd, &heights[at]), load(simd, &heights[at + 1]), load(simd, &heights[at - 1]));
        let (ahead, behind) = (
            load(simd, &heights[(at + ACROSS).min(ALONG * ACROSS - 1)]),
            load(simd, &heights[at.saturating_sub(ACROSS)]),
        );
        ((ahead - here) * (1.0 / du)).store_array(&mut rises[at]);
        ((left - right) * (0.5 / dv)).store_array(&mut banks[at]);
        ((here - (ahead + behind + left + right) * 0.25) * bump_gain).store_array(&mut bumps[at]);
    }
    // The body's pitch and roll, from a quarter of a length behind to half a length ahead.
    let mut own = [f32x16::splat(simd, 0.0); 2];
    for shift in [-2, 0, 2, 4] {
        let (pitch, roll) =
            (mean(simd, rises, [shift - 4, shift + 3, -4, 4]), mean(simd, banks, [shift - 4, shift + 4, -4, 4]));
        out.put(&[pitch, roll.abs(), (pitch * pitch + roll * roll).sqrt()]);
        own = if shift == 0 { [pitch, roll] } else { own };
    }
    // The extremes under the belly, under the body, and ahead.
    for area in [[-2, 2, -2, 2], [-4, 4, -4, 4], [0, 6, -4, 4]] {
        let ([_, _, up, down], [_, _, left, right]) = (summary(simd, rises, area), summary(simd, banks, area));
        let [_, roughness, peak, pit] = summary(simd, bumps, area);
        out.put(&[up, down, left.max(-right), roughness, peak, pit]);
    }
    wheels(simd, du, heights, rises, &mut out);
    // The height over the body's plane.
    let (body, over) = (mean(simd, heights, [-4, 4, -4, 4]), banks);
    for row in -5..8 {
        let middle = own[0].mul_add(du * row as f32, body);
        for col in -5..6 {
            let plane = own[1].mul_add(dv * col as f32, middle);
            ((load(simd, &heights[place(row, col)]) - plane) * (0.5 / du)).store_array(&mut over[place(row, col)]);
        }
    }
    for area in [[-2, 2, -2, 2], [-4, 4, -4, 4], [0, 5, -3, 3]] {
        let [_, size, top, low] = summary(simd, over, area);
        out.put(&[top, low, size * 2.0]);
    }
    // That height and the roughness, in twelve zones.
    for back in [-5, -2, 1, 4] {
        let [right, middle, left] = [[back, back + 3, -5, -2], [back, back + 3, -1, 1], [back, back + 3, 2, 5]];
        out.put(&sorted(mean(simd, over, right), mean(simd, over, left)));
        out.put(&sorted(summary(simd, bumps, right)[1], summary(simd, bumps, left)[1]));
        out.put(&[mean(simd, over, middle), summary(simd, bumps, middle)[1]]);
    }
    // How the corners twist the body, and how near the ground comes to its belly.
    for shift in [0, 1, 2] {
        let mut corners = [body; 4];
        for (corner, [row, col]) in corners.iter_mut().zip([[-3, -4], [-3, 4], [3, -4], [3, 4]]) {
            *corner = mean(simd, heights, [shift + row - 1, shift + row + 1, col - 1, col + 1]);
        }
        let ([a, b, c, d], belly) = (corners, mean(simd, heights, [shift - 2, shift + 2, -2, 2]));
        out.put(&[(a - b - c + d).abs() * (0.125 / du), (belly - (a + b + c + d) * 0.25) * (0.5 / du)]);
    }
    for plane in colours.chunks_exact(ALONG * ACROSS) {
        out.put(&[mean(simd, plane, [-4, 4, -4, 4]) * (1.0 / VIVID), mean(simd, plane, [2, 8, -4, 4]) * (1.0 / VIVID)]);
    }
    for feature in features {
        asinh(simd, load(simd, feature) * (1.0 / STEEP)).store_array(feature);
    }
}

/// Turns a row of the default features into nearly those of the same ground, with its heights multiplied by `gain`.
pub fn exaggerate(row: &mut [f32], gain: f32) {
    #[simd]
    fn run<S: Simd>(simd: S, features: &mut [f32], gain: f32) {
        for part in features.chunks_mut(size_of::<Lanes>() / 4) {
            let mut lanes = Lanes::default();
            lanes[..part.len()].copy_from_slice(part);
            let twice_sinh = exp(simd, load(simd, &lanes)) - exp(simd, -load(simd, &lanes));
            part.copy_from_slice(&Lanes::from(asinh(simd, twice_sinh * (0.5 * gain)))[..part.len()]);
        }
    }
    dispatch!(level(), simd => run(simd, &mut row[..OF_HEIGHT], gain));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The features of ground whose height is `of` the metres ahead and to the left, at a tenth of a metre to a point.
    fn features(of: impl Fn(f32, f32) -> f32) -> [f32; OF_HEIGHT] {
        let metres = |at: usize, middle: usize| 0.1 * (at as f32 - middle as f32);
        let patch: [Lanes; ALONG * ACROSS] =
            core::array::from_fn(|at| [of(metres(at / ACROSS, BEHIND), metres(at % ACROSS, ACROSS / 2)); _]);
        let mut out = [Lanes::default(); OF_HEIGHT];
        dispatch!(level(), simd => extract(simd, [0.1; 2], &patch, &mut out));
        out.map(|lanes| lanes[0])
    }

    #[test]
    fn the_named_features_are_what_their_names_say() {
        let is = |feature: f32, slope: f32| (libm::sinhf(feature) * STEEP - slope).abs() < 1e-4;
        let ramp = features(|ahead, left| 0.3 * ahead - 0.4 * left);
        assert!(is(ramp[SLOPE_AHEAD], 0.5) && is(ramp[ROUGHNESS], 0.0) && is(ramp[CLIMB], 0.3));
        // The front left wheel meets it within two rows. It lies beside the belly.
        let stone = features(|ahead, left| 0.08 * f32::from(ahead > 0.25 && left > 0.25));
        assert!(is(stone[WORST_RISE], 0.4) && is(stone[LARGEST_RISE_AHEAD], 0.8));
        let spike = features(|ahead, left| 0.1 * f32::from(ahead == 0.0 && left == 0.0));
        assert!(is(spike[ROUGHNESS], 2.0 / 25.0) && is(spike[WORST_RISE], 0.0));
    }

    #[test]
    fn exaggerated_features_are_those_of_higher_ground() {
        let hills = |gain: f32| features(|ahead, left| gain * libm::sinf(3.0 * ahead + 2.0 * left * left + left));
        let mut low = hills(0.01);
        exaggerate(&mut low, 8.0);
        assert!(low.iter().zip(hills(0.08)).all(|(found, expected)| (found - expected).abs() < 1e-3));
    }
}
