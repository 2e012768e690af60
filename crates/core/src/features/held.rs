//! Features of slow channels, such as wheel speed and motor current.
//!
//! They are logarithms of sizes: a ratio such as current over speed becomes a difference, and
//! driving backward looks like driving forward.

use super::{FLOOR, Layout, Row};
use crate::simd::Lanewise;

const OF_CHANNEL: usize = 5;
const OF_PAIR: usize = 6;
/// The rate of turning, in rad/s, below which the robot counts as going straight.
const TURNING_FLOOR: f32 = 0.02;

pub fn count(layout: Layout) -> usize {
    layout.held * OF_CHANNEL + layout.pairs * OF_PAIR
}

/// The mean size, the largest and the smallest, the deviation, and the mean step.
#[inline(always)]
fn summarise<V: Lanewise>(zero: V, values: &[V::Cell]) -> [V; 5] {
    let (mean, each, mut last) = (zero.mean(values), 1.0 / values.len() as f32, zero.get(&values[0]));
    let [mut sizes, mut squares, mut steps, mut largest, mut smallest] = [zero, zero, zero, zero, last.size()];
    for value in values {
        let value = zero.get(value);
        (sizes, squares) = (sizes + value.size(), squares + (value - mean) * (value - mean));
        (largest, smallest) = (largest.at_least(value.size()), smallest.at_most(value.size()));
        (steps, last) = (steps + (value - last).size(), value);
    }
    [sizes * each, largest, smallest, (squares * each).root(), steps * each]
}

/// `channel` gives each slow channel's samples, which fill `spare`. `turning` is the size of the gyroscope's mean.
#[inline(always)]
pub fn measure<'c, V: Lanewise>(
    turning: V,
    channel: impl Fn(usize) -> &'c [V::Cell],
    pairs: usize,
    floors: &[f32],
    spare: &mut [V::Cell],
    row: &mut Row<'_, V>,
) {
    let zero = turning.same(0.0);
    for (index, floor) in floors.iter().enumerate() {
        for (&size, share) in summarise(zero, channel(index)).iter().zip(&[1.0, 1.0, 1.0, 0.25, 0.025]) {
            row.push_log(size + floor * share);
        }
    }
    for left in (0..2 * pairs).step_by(2) {
        let mut both = [[zero; 5]; 2];
        for (summary, sign) in both.iter_mut().zip([1.0, -1.0]) {
            for (joined, (left, right)) in spare.iter_mut().zip(channel(left).iter().zip(channel(left + 1))) {
                *joined = (zero.get(left) + zero.get(right) * sign).cell();
            }
            *summary = summarise(zero, spare);
        }
        let floor = floors[left] + FLOOR;
        let (along, across) = (both[0][0] + floor, both[1][0] + floor);
        for &size in &[along, across, both[0][3] + floor, both[1][3] + floor] {
            row.push_log(size);
        }
        // Of wheel speeds, these are how sharply the robot is steered, and how little the wheels slip at it.
        row.push(across / (along + across));
        row.push_log((turning + TURNING_FLOOR) / across);
    }
}
