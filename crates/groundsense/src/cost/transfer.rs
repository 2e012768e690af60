//! Zelinka and others' comparison of direct and transferred learning, by amount of driving and by epochs.

use groundsense_learn::Random;
use groundsense_learn::cost::{self, Lesson, Samples, rmse};
use rand::prelude::*;
use serde::Serialize;

use crate::Observer;
use crate::scores::Spread;

/// Seconds of driving. Each is four times the one before.
const FIRST_AMOUNT: f64 = 30.0;
const DRAWS: u64 = 3;

/// The held-out RMSE after so much driving, over random draws of whole runs.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Amount {
    pub seconds: f64,
    pub direct: Spread,
    pub transferred: Spread,
}

/// The held-out RMSE of the networks after so many passes over the samples.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Epoch {
    pub epochs: f32,
    pub direct: f64,
    pub transferred: f64,
}

/// Learning with the teachers, against learning without.
#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    /// The seconds of the runs that were held out from all of it.
    pub held_out_seconds: f64,
    /// The last has all the other runs.
    pub by_amount: Vec<Amount>,
    /// The seconds of driving that `by_epochs` was trained on.
    pub epochs_seconds: f64,
    #[allow(missing_docs)]
    pub by_epochs: Vec<Epoch>,
}

/// Random whole runs of `pool` that hold at least so many samples, and at least two runs.
fn draw(pool: &Samples, wanted: usize, seed: u64) -> Samples {
    let mut runs: Vec<u32> = (0..pool.run_count() as u32).collect();
    runs.shuffle(&mut Random::seed_from_u64(seed));
    let (mut sizes, mut is_drawn, mut drawn) = (vec![0; runs.len()], vec![false; runs.len()], 0);
    pool.runs.iter().for_each(|&run| sizes[run as usize] += 1);
    for (place, &run) in runs.iter().enumerate() {
        is_drawn[run as usize] = drawn < wanted || place < 2;
        drawn += sizes[run as usize];
    }
    pool.subset(|at| is_drawn[pool.runs[at] as usize])
}

/// Trains on parts of `pool`, and scores on `test`.
pub(super) fn compare(
    lesson: &Lesson<'_>,
    pool: &Samples,
    test: &Samples,
    seconds_in_sample: f64,
    observer: &dyn Observer,
) -> Transfer {
    let (lessons, all) = ([lesson.alone(), lesson.clone()], pool.costs.len() as f64 * seconds_in_sample);
    let score = |fitted: &cost::Fitted| rmse(&fitted.costs(test.plain()), &test.costs).unwrap_or(f64::NAN);
    let partial = std::iter::successors(Some(FIRST_AMOUNT), |seconds| Some(4.0 * seconds))
        .take_while(|&seconds| seconds < 0.7 * all);
    let amounts: Vec<f64> = partial.chain([all]).collect();
    let part = |seconds: f64, seed| draw(pool, (seconds / seconds_in_sample).ceil() as usize, lesson.seed ^ seed);
    let of_amount = |(done, &seconds): (usize, &f64)| {
        observer.progress("comparing", done, amounts.len() + 1);
        let draws: Vec<Samples> = (0..if seconds < all { DRAWS } else { 1 }).map(|seed| part(seconds, seed)).collect();
        let scores =
            |lesson| Spread::of(draws.iter().map(|own| score(&cost::fit_checked(lesson, own)))).unwrap_or_default();
        let (direct, transferred) = rayon::join(|| scores(&lessons[0]), || scores(&lessons[1]));
        let drawn = draws.iter().map(|own| own.costs.len()).sum::<usize>() as f64 / draws.len() as f64;
        Amount { seconds: drawn * seconds_in_sample, direct, transferred }
    };
    let mut by_amount: Vec<Amount> = amounts.iter().enumerate().map(of_amount).collect();
    by_amount.dedup_by(|next, own| next.seconds <= own.seconds);
    let samples = part(amounts[1.min(amounts.len() - 1)], 0);
    let curve = |lesson: &Lesson<'_>| {
        let mut points = Vec::new();
        lesson.fit(&samples, Some(&mut |epochs, fitted| points.push((epochs, score(fitted)))));
        points
    };
    let (direct, transferred) = rayon::join(|| curve(&lessons[0]), || curve(&lessons[1]));
    Transfer {
        held_out_seconds: test.costs.len() as f64 * seconds_in_sample,
        by_amount,
        epochs_seconds: samples.costs.len() as f64 * seconds_in_sample,
        by_epochs: direct
            .into_iter()
            .zip(transferred)
            .map(|((epochs, direct), (_, transferred))| Epoch { epochs, direct, transferred })
            .collect(),
    }
}
