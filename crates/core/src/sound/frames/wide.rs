//! The spectra of sixteen frames at once, one in each lane, so that no butterfly has to shuffle.
//!
//! A frame's samples are taken in pairs as complex numbers, and the spectra of the even and the odd ones are
//! parted afterward. No lane depends on another. Unlike the transform of vibration, this one keeps a table of
//! twiddles, fuses its products and sorts nothing, since it need not give a microcontroller's very bits. With
//! that one, a pass-by's features take two fifths longer.

use core::ops::Range;
use std::cell::RefCell;
use std::sync::LazyLock;
use std::vec::Vec;

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::spectral::FRAME;
use crate::simd::{LANES, level, load, turned};

/// The frames of one call.
pub const AT_ONCE: usize = LANES;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Point([[f32; LANES]; 2]);

type Complex<S> = [f32x16<S>; 2];

std::thread_local! {
    static POINTS: RefCell<Vec<Point>> = RefCell::new(std::vec![Point([[0.0; _]; _]); FRAME / 2]);
}

/// exp(-2πi k / [`FRAME`]).
static TURNS: LazyLock<[[f32; 2]; FRAME]> = LazyLock::new(|| {
    core::array::from_fn(|k| {
        let (sine, cosine) = libm::sincos(core::f64::consts::TAU * k as f64 / FRAME as f64);
        [cosine as f32, -sine as f32]
    })
});

impl Point {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S) -> Complex<S> {
        [load(simd, &self.0[0]), load(simd, &self.0[1])]
    }

    #[inline(always)]
    fn of<S: Simd>([re, im]: Complex<S>) -> Self {
        Self([re.to_array(), im.to_array()])
    }
}

#[inline(always)]
fn times<S: Simd>([re, im]: Complex<S>, [cosine, sine]: [f32; 2]) -> Complex<S> {
    [re.mul_sub(cosine, im * sine), re.mul_add(sine, im * cosine)]
}

#[inline(always)]
fn sum_and_difference<S: Simd>([a, b]: Complex<S>, [c, d]: Complex<S>) -> [Complex<S>; 2] {
    [[a + c, b + d], [a - c, b - d]]
}

#[inline(always)]
fn reversed(place: usize, len: usize) -> usize {
    place.reverse_bits() >> (usize::BITS - len.ilog2())
}

/// Puts the tapered samples in their lanes.
#[inline(always)]
fn gather<S: Simd, const LEN: usize>(simd: S, frames: [&[f32]; AT_ONCE], taper: &[f32; LEN], points: &mut [Point]) {
    let frames = frames.map(|frame| &frame[..LEN]);
    for (tile, points) in points[..LEN / 2].as_chunks_mut::<{ LANES / 2 }>().0.iter_mut().enumerate() {
        let weights = f32x16::from_slice(simd, &taper[tile * LANES..][..LANES]);
        let mut rows = [weights; LANES];
        for lane in 0..LANES {
            rows[lane] *= f32x16::from_slice(simd, &frames[lane][tile * LANES..][..LANES]);
        }
        let columns = turned(rows);
        for at in 0..LANES / 2 {
            points[at] = Point::of([columns[2 * at], columns[2 * at + 1]]);
        }
    }
}

/// Splits the transform of `points` into those of its quarters.
#[inline(always)]
fn split_in_four<S: Simd>(simd: S, points: &mut [Point], turns: &[[f32; 2]; FRAME]) {
    let (quarter, stride) = (points.len() / 4, FRAME >> points.len().ilog2());
    let (lower, upper) = points.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (lower.split_at_mut(quarter), upper.split_at_mut(quarter));
    for (k, ((a, b), (c, d))) in a.iter_mut().zip(b).zip(c.iter_mut().zip(d)).enumerate() {
        let [even, odd] = sum_and_difference(a.get(simd), c.get(simd));
        let [sum, [re, im]] = sum_and_difference(b.get(simd), d.get(simd));
        let [first, mut twice] = sum_and_difference(even, sum);
        let (mut once, mut thrice) = ([odd[0] + im, odd[1] - re], [odd[0] - im, odd[1] + re]);
        if quarter > 1 {
            once = times(once, turns[k * stride % FRAME]);
            twice = times(twice, turns[2 * k * stride % FRAME]);
            thrice = times(thrice, turns[3 * k * stride % FRAME]);
        }
        (*a, *b, *c, *d) = (Point::of(first), Point::of(twice), Point::of(once), Point::of(thrice));
    }
}

/// Transforms 256 or 512 `points`. The bits of each bin's place come out reversed.
#[inline(always)]
fn transform<S: Simd>(simd: S, points: &mut [Point], turns: &[[f32; 2]; FRAME]) {
    if let [lower, upper] = points.as_chunks_mut::<256>().0 {
        for (k, (lower, upper)) in lower.iter_mut().zip(upper).enumerate() {
            let [sum, difference] = sum_and_difference(lower.get(simd), upper.get(simd));
            (*lower, *upper) = (Point::of(sum), Point::of(times(difference, turns[k * FRAME / 512])));
        }
    }
    // Each part is finished while it is in the nearest cache.
    for points in points.as_chunks_mut::<256>().0 {
        split_in_four(simd, points, turns);
        for points in points.as_chunks_mut::<64>().0 {
            split_in_four(simd, points, turns);
            for points in points.as_chunks_mut::<16>().0 {
                split_in_four(simd, points, turns);
                for points in points.as_chunks_mut::<4>().0 {
                    split_in_four(simd, points, turns);
                }
            }
        }
    }
}

/// Gives `put` the place of each of `bands`, with the summed power of its bins in each of the tapered `frames`.
/// They have 512 or 1024 samples. `_work` is for `single.rs`, and as long.
pub fn band_powers<const LEN: usize>(
    frames: [&[f32]; AT_ONCE],
    taper: &[f32; LEN],
    _work: &mut [f32],
    bands: impl Iterator<Item = Range<usize>>,
    mut put: impl FnMut(usize, [f32; AT_ONCE]),
) {
    const { assert!(LEN == FRAME || LEN == FRAME / 2) };
    POINTS.with_borrow_mut(|points| {
        dispatch!(level(), simd => {
            let (points, turns) = (&mut points[..LEN / 2], &*TURNS);
            gather(simd, frames, taper, points);
            transform(simd, points, turns);
            for (band, bins) in bands.enumerate() {
                let mut sum = f32x16::splat(simd, 0.0);
                for bin in bins {
                    let [re, im] = points[reversed(bin.wrapping_neg(), LEN / 2)].get(simd);
                    let [even, [re, im]] = sum_and_difference(points[reversed(bin, LEN / 2)].get(simd), [re, -im]);
                    let [[re, im], _] = sum_and_difference(even, times([im, -re], turns[bin * (FRAME / LEN)]));
                    sum = re.mul_add(re, im.mul_add(im, sum));
                }
                put(band, (sum * 0.25).to_array());
            }
        });
    });
}
