//! Which way a vehicle went, from two channels.
//!
//! Spaced microphones hear it first on one side and later on the other; crossed ones, louder. Only the
//! change from before to after is used, so an uneven pair, or one set at an angle, still serves.

use core::ops::Range;

use super::RATE;
use crate::signal::{fill_hann, real_fft};
use crate::simd::argmax;

const FRAME: usize = 512;
/// From 400 Hz to 5 kHz.
const BINS: Range<usize> = 13..160;
/// The delay of microphones two metres apart, in samples.
const MOST_LAG: usize = 96;
/// The part of the approach, and of the departure, that is heard: samples from the loudest moment.
const FLANK: Range<usize> = RATE as usize / 5..RATE as usize * 9 / 10;
/// Unrelated channels agree up to about 0.05.
const LEAST_AGREEMENT: f32 = 0.09;
/// Samples: a change of path of 6 mm.
const LEAST_SWING: f32 = 0.3;
/// Decibels.
const LEAST_PAN: f32 = 1.5;

/// The way that a vehicle went, where the first channel is the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub enum Direction {
    LeftToRight,
    RightToLeft,
}

impl Direction {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        ["left_to_right", "right_to_left"][self as usize]
    }
}

/// Where a sound lies. Both values are positive on the left.
struct Bearing {
    /// By how many samples the right channel lags, if the channels agree on any.
    lag: Option<f32>,
    /// By how many decibels it is fainter.
    pan: f32,
}

/// The lag is the peak of the cross-correlation with all bins weighted alike (GCC-PHAT).
fn bearing(mid: &[f32], side: &[f32], taper: &[f32; FRAME]) -> Bearing {
    let (mut cross, mut powers) = ([[0.0; 2]; FRAME / 2], [1e-12; 2]);
    let frames = mid.as_chunks::<FRAME>().0.iter().zip(side.as_chunks::<FRAME>().0);
    for (mid, side) in frames.clone() {
        let [left, right] = [1.0, -1.0].map(|sign| {
            let mut channel: [f32; FRAME] = core::array::from_fn(|at| (mid[at] + sign * side[at]) * taper[at]);
            real_fft(&mut channel);
            channel
        });
        for bin in BINS {
            let ([a, b], [c, d]) = (left.as_chunks().0[bin], right.as_chunks().0[bin]);
            let (left_power, right_power) = (a * a + b * b, c * c + d * d);
            let size = libm::sqrtf(left_power * right_power) + 1e-20;
            cross[bin] = [cross[bin][0] + (a * c + b * d) / size, cross[bin][1] + (a * d - b * c) / size];
            powers = [powers[0] + left_power, powers[1] + right_power];
        }
    }
    // The inverse transform of a real signal's spectrum, through the forward one (Hartley).
    let mut folded = [0.0; FRAME];
    BINS.for_each(|bin| {
        (folded[bin], folded[FRAME - bin]) = (cross[bin][0] - cross[bin][1], cross[bin][0] + cross[bin][1])
    });
    real_fft(&mut folded);
    let agreements: [f32; 2 * MOST_LAG + 1] = core::array::from_fn(|at| {
        let [real, imaginary] = folded.as_chunks().0[at.abs_diff(MOST_LAG)];
        (if at < MOST_LAG { real + imaginary } else { real - imaginary }) / (2 * BINS.len() * frames.len()) as f32
    });
    let best = 1 + argmax(&agreements[1..2 * MOST_LAG]);
    let [before, top, after] = [best - 1, best, best + 1].map(|at| agreements[at]);
    let between = (after - before) / (2.0 * (2.0 * top - before - after).max(1e-6));
    Bearing {
        lag: (top > LEAST_AGREEMENT).then_some(best as f32 - MOST_LAG as f32 + between.clamp(-1.0, 1.0)),
        pan: 10.0 * libm::log10f(powers[0] / powers[1]),
    }
}

/// The direction of the vehicle that is loudest at sample `time`; `None` where the channels do not show one.
///
/// `mid` is half the sum of the channels, and `side` half of the left minus the right. A second to
/// either side of `time` is read.
pub fn direction(mid: &[f32], side: &[f32], time: usize) -> Option<Direction> {
    let (mut taper, len) = ([0.0; FRAME], mid.len().min(side.len()));
    fill_hann(&mut taper);
    let flanks =
        [time.saturating_sub(FLANK.end)..time.saturating_sub(FLANK.start), time + FLANK.start..time + FLANK.end];
    let [before, after] = flanks.map(|flank| {
        let flank = flank.start..flank.end.min(len);
        (flank.len() >= 8 * FRAME).then(|| bearing(&mid[flank.clone()], &side[flank], &taper))
    });
    let (before, after) = (before?, after?);
    let swing = before.lag.zip(after.lag).map(|(before, after)| before - after).filter(|own| own.abs() > LEAST_SWING);
    let change = swing.or(Some(before.pan - after.pan).filter(|own| own.abs() > LEAST_PAN))?;
    Some(if change > 0.0 { Direction::LeftToRight } else { Direction::RightToLeft })
}
