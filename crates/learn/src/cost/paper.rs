//! The recipe of Zelinka and others: two convolutions and dense layers, by Adam on the percentage error.

use groundsense_core::ground::network::Step;
use rand::prelude::*;

use super::{Fitted, Lesson, Samples, Teacher, Watch};
use crate::Random;
use crate::regressor::{Aligned, Regressor, percentage_error};
use crate::scaling::Scaling;

/// The paper does not give the sizes.
pub(crate) const STEPS: [Step; 4] = [
    Step { kernel: 3, outputs: 8, pools: false, rectifies: true },
    Step { kernel: 3, outputs: 16, pools: false, rectifies: true },
    Step { kernel: 1, outputs: 32, pools: true, rectifies: true },
    Step { kernel: 1, outputs: 1, pools: false, rectifies: false },
];
const EPOCHS: usize = 300;
const BATCH: usize = 32;
const RATE: f32 = 1e-3;

/// For each pose, whether it is in the tenth of the runs that validates.
fn validation(samples: &Samples, seed: u64) -> Vec<bool> {
    let mut runs: Vec<u32> = (0..samples.run_count() as u32).collect();
    runs.shuffle(&mut Random::seed_from_u64(seed));
    runs.truncate(((runs.len() + 5) / 10).max(1).min(runs.len() - 1));
    samples.runs.iter().map(|run| runs.contains(run)).collect()
}

fn start(lesson: &Lesson<'_>, mean: f32, random: &mut Random) -> Regressor {
    let shape = lesson.recipe.shape();
    let Some(Teacher { model: teacher, .. }) = lesson.teachers.first() else {
        return Regressor::new(shape, &STEPS, mean, random);
    };
    let mut network = Regressor::copy_of(
        teacher.regression.networks.iter().flatten().next().expect("a model has a network"),
        shape.side,
    );
    if teacher.recipe.has_colour != lesson.recipe.has_colour {
        network.add_adapter(shape.channels);
    }
    let first = usize::from(network.has_adapter());
    network.frozen = first..first + lesson.freeze;
    network
}

/// Keeps the weights of the epoch that validates best.
pub(super) fn fit(lesson: &Lesson<'_>, samples: &Samples, mut watch: Option<Watch<'_>>) -> Fitted {
    let (random, is_held_out, rows) = (
        &mut Random::seed_from_u64(lesson.seed),
        validation(samples, lesson.seed),
        samples.plain().collect::<Vec<_>>(),
    );
    let (held_out, mut order): (Vec<usize>, Vec<usize>) = (0..rows.len()).partition(|&at| is_held_out[at]);
    // A short batch is filled up with flat ground, from which nothing is learned.
    let batch_of = |poses: &[usize]| {
        let mut batch = Aligned::<[f32; BATCH]>::zeros(samples.dims);
        for (column, &at) in poses.iter().enumerate() {
            batch.iter_mut().zip(rows[at]).for_each(|(values, &value)| values[column] = value);
        }
        batch
    };
    let [least, most, sum] = samples
        .costs
        .iter()
        .fold([f32::MAX, 0.0, 0.0], |[least, most, sum], &cost| [cost.min(least), cost.max(most), sum + cost]);
    let unscaled = Scaling { centres: vec![0.0; samples.dims], gains: vec![1.0; samples.dims] };
    let empty = Fitted::new(lesson.recipe, unscaled, [least, lesson.ceiling.unwrap_or(2.0 * most)]);
    let with = |network: &Regressor| {
        let mut fitted = empty.clone();
        fitted.networks.push(network.clone());
        fitted
    };
    let (mut network, epochs) = (start(lesson, sum / rows.len() as f32, random), lesson.epochs.unwrap_or(EPOCHS));
    let (checks, mut best) =
        (held_out.chunks(BATCH).map(|poses| (poses, batch_of(poses))).collect::<Vec<_>>(), (f32::MAX, with(&network)));
    for epoch in 0..=epochs {
        order.shuffle(random);
        for poses in order.chunks(BATCH).filter(|_| epoch > 0) {
            let weight = BATCH as f32 / poses.len() as f32;
            let slope = |column: usize, answer: f32| {
                poses.get(column).map_or(0.0, |&at| weight * percentage_error(answer, samples.costs[at]).1)
            };
            network.learn(batch_of(poses).as_flattened(), slope, RATE, 0.0);
        }
        let mut loss = 0.0;
        for (poses, batch) in &checks {
            loss += network
                .forward(batch.as_flattened())
                .iter()
                .zip(*poses)
                .map(|(&answer, &at)| percentage_error(answer, samples.costs[at]).0)
                .sum::<f32>();
        }
        if loss <= best.0 {
            best = (loss, with(&network));
        }
        if let Some(watch) =
            watch.as_mut().filter(|_| epoch.is_multiple_of(epochs.div_ceil(20).max(1)) || epoch == epochs)
        {
            watch(epoch as f32, &with(&network));
        }
    }
    let mut fitted = best.1;
    let answers = fitted.costs(held_out.iter().map(|&at| rows[at]));
    fitted.held_out = vec![f32::NAN; rows.len()];
    held_out.iter().zip(answers).for_each(|(&at, answer)| fitted.held_out[at] = answer);
    fitted
}
