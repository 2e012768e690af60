//! Features of slow channels, such as wheel speed and motor current.
//!
//! They are logarithms of sizes: a ratio such as current over speed becomes a difference, and
//! driving backward looks like driving forward.

use super::{FLOOR, Layout, bounded};
use crate::simd::ln_in_place;

const OF_CHANNEL: usize = 5;
const OF_PAIR: usize = 6;
/// The rate of turning, in rad/s, below which the robot counts as going straight.
const TURNING_FLOOR: f32 = 0.02;

pub fn count(layout: Layout) -> usize {
    layout.held * OF_CHANNEL + layout.pairs * OF_PAIR
}

struct Summary {
    mean_size: f32,
    deviation: f32,
    largest: f32,
    smallest: f32,
    mean_step: f32,
}

fn summarise(values: impl ExactSizeIterator<Item = f32> + Clone) -> Summary {
    let count = values.len() as f32;
    let mean = values.clone().sum::<f32>() / count;
    let (mut sizes, mut squares, mut steps, mut largest, mut smallest) = (0.0, 0.0, 0.0, 0.0_f32, f32::MAX);
    let mut last = None;
    for value in values {
        sizes += value.abs();
        squares += (value - mean) * (value - mean);
        steps += (value - last.replace(value).unwrap_or(value)).abs();
        (largest, smallest) = (largest.max(value.abs()), smallest.min(value.abs()));
    }
    let deviation = libm::sqrtf(squares / count);
    Summary { mean_size: sizes / count, deviation, largest, smallest, mean_step: steps / count }
}

/// `turning` is the size of the gyroscope's mean.
pub fn measure(layout: Layout, frames: &[f32], floors: &[f32], turning: f32, out: &mut [f32]) {
    let held = frames.chunks_exact(layout.width()).map(|frame| &frame[layout.vibration()..]);
    let (channels, pairs) = out.split_at_mut(layout.held * OF_CHANNEL);
    for (index, out) in channels.as_chunks_mut::<OF_CHANNEL>().0.iter_mut().enumerate() {
        let (own, floor) = (summarise(held.clone().map(|held| bounded(held[index]))), floors[index] + FLOOR);
        let (deviation, step) = (own.deviation + floor / 4.0, own.mean_step + floor / 40.0);
        *out = [own.mean_size + floor, own.largest + floor, own.smallest + floor, deviation, step];
    }
    for (pair, out) in pairs.as_chunks_mut::<OF_PAIR>().0.iter_mut().enumerate() {
        let [sum, difference] = [1.0, -1.0]
            .map(|sign| summarise(held.clone().map(|held| bounded(held[2 * pair] + sign * held[2 * pair + 1]))));
        let floor = floors[2 * pair] + FLOOR;
        let [along, across, along_spread, across_spread] =
            [sum.mean_size, difference.mean_size, sum.deviation, difference.deviation].map(|size| size + floor);
        // Of wheel speeds, these are how sharply the robot is steered, and how little the wheels slip at it.
        let (steering, grip) = (libm::expf(across / (along + across)), (turning + TURNING_FLOOR) / across);
        *out = [along, across, along_spread, across_spread, steering, grip];
    }
    ln_in_place(out);
}
