//! Tells what sets classes apart from what sets their groups apart.
//!
//! A class that was mostly recorded at one site takes on that site's sound. Groups that hold several classes show
//! how the classes differ at one place, and so how far each class's mean is off.

use crate::Examples;

/// More would trust the few groups that hold several classes too far.
const ROUNDS: usize = 4;

/// The mean for each of `keys` of the rows, each less the row of `known` that `known_keys` gives it.
fn means_less(examples: &Examples, keys: &[u32], known: &[f32], known_keys: &[u32]) -> Vec<f32> {
    let (dims, len) = (examples.dims, keys.iter().max().map_or(0, |&last| last as usize + 1));
    let (mut means, mut counts) = (vec![0.0; len * dims], vec![0_usize; len]);
    keys.iter().for_each(|&key| counts[key as usize] += 1);
    for ((row, _), (&key, &known_key)) in examples.iter().zip(keys.iter().zip(known_keys)) {
        let (share, known) = (1.0 / counts[key as usize] as f32, &known[known_key as usize * dims..]);
        for (mean, (value, known)) in means[key as usize * dims..].iter_mut().zip(row.iter().zip(known)) {
            *mean += share * (value - known);
        }
    }
    means
}

/// `examples`, with each class moved toward where it would lie if all classes had the same `groups`. The rows keep
/// their spread, so a classifier still learns how groups differ. If no group holds two classes, nothing moves.
pub fn set_apart(examples: &Examples, groups: &[u32]) -> Examples {
    let (dims, labels) = (examples.dims, &examples.labels);
    let plain: Vec<f32> = examples.class_means().into_iter().map(|mean| mean as f32).collect();
    let round =
        |means: Vec<f32>, _| means_less(examples, labels, &means_less(examples, groups, &means, labels), groups);
    let means = (0..ROUNDS).fold(plain.clone(), round);
    let mut moved = examples.clone();
    for (row, &label) in moved.rows.chunks_exact_mut(dims).zip(labels) {
        let shifts = means[label as usize * dims..].iter().zip(&plain[label as usize * dims..]);
        row.iter_mut().zip(shifts).for_each(|(value, (mean, plain))| *value += mean - plain);
    }
    moved
}
