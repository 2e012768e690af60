//! Zelinka and others' comparison of direct and transferred learning, by amount of driving and by epochs.

use std::collections::BTreeSet;

use groundsense_learn::Random;
use groundsense_learn::cost::{self, Lesson, Samples, rmse};
use rand::prelude::*;
use rayon::prelude::*;
use serde::Serialize;

use crate::Observer;

/// Seconds of driving. Each is four times the one before.
const FIRST_AMOUNT: f64 = 30.0;

/// The held-out RMSE after so much driving, drawn as whole runs from the other folds.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Amount {
    pub seconds: f64,
    pub direct: f64,
    pub transferred: f64,
}

/// The held-out RMSE of the networks after so many passes over the samples.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Epoch {
    pub epochs: f64,
    pub direct: f64,
    pub transferred: f64,
}

/// Learning with the teachers, against learning without.
#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    /// The last has all the other folds.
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

/// Samples, and the fold that each is held out in.
pub(crate) struct Folds<'a> {
    pub samples: &'a Samples,
    pub of_sample: &'a [u32],
}

impl Folds<'_> {
    /// For each fold, gives `errors` so many `seconds` of the other folds, and the fold's own samples. Returns the
    /// seconds that were drawn, and each of its errors over all folds.
    fn pooled(
        &self,
        seconds: f64,
        seed: u64,
        errors: impl Fn(&Samples, &Samples) -> Vec<f64> + Sync,
    ) -> (f64, Vec<f64>) {
        let of_fold = |&fold: &u32| {
            let [rest, own] =
                [false, true].map(|is_out| self.samples.subset(|at| (self.of_sample[at] == fold) == is_out));
            let drawn = draw(&rest, (seconds / self.samples.seconds_in_sample).ceil() as usize, seed ^ u64::from(fold));
            (drawn.costs.len(), own.costs.len() as f64 / self.of_sample.len() as f64, errors(&drawn, &own))
        };
        let folds: Vec<_> = self.of_sample.iter().copied().collect::<BTreeSet<_>>().par_iter().map(of_fold).collect();
        let drawn = folds.iter().map(|own| own.0).sum::<usize>() as f64 / folds.len() as f64;
        let pooled = |at: usize| folds.iter().map(|(_, share, errors)| share * errors[at].powi(2)).sum::<f64>().sqrt();
        (drawn * self.samples.seconds_in_sample, (0..folds[0].2.len()).map(pooled).collect())
    }

    /// `taught_rmse` is the cross-validated error of `lesson` itself.
    pub fn compare(&self, lesson: &Lesson<'_>, taught_rmse: f64, observer: &dyn Observer) -> Transfer {
        let lessons = [lesson.alone(), lesson.clone()];
        let score =
            |fitted: &cost::Fitted, test: &Samples| rmse(&fitted.costs(test.plain()), &test.costs).unwrap_or(f64::NAN);
        let scores = |seconds, lessons: &[Lesson<'_>]| {
            self.pooled(seconds, lesson.seed, |drawn, test| {
                lessons.iter().map(|own| score(&cost::train(own, drawn).fitted, test)).collect()
            })
        };
        let (all, direct) = scores(f64::INFINITY, &lessons[..1]);
        let amounts = std::iter::successors(Some(FIRST_AMOUNT), |seconds| Some(4.0 * seconds));
        let amounts: Vec<f64> = amounts.take_while(|&seconds| seconds < 0.7 * all).collect();
        let of_amount = |(done, &seconds): (usize, &f64)| {
            observer.progress("comparing", done, amounts.len() + 1);
            let (seconds, errors) = scores(seconds, &lessons);
            Amount { seconds, direct: errors[0], transferred: errors[1] }
        };
        let whole = Amount { seconds: all, direct: direct[0], transferred: taught_rmse };
        let mut by_amount: Vec<Amount> = amounts.iter().enumerate().map(of_amount).chain([whole]).collect();
        by_amount.dedup_by(|next, own| next.seconds <= own.seconds);
        // A stage's epochs differ a little between folds, and are pooled as its errors are.
        let curves = |drawn: &Samples, test: &Samples| {
            let mut points = Vec::new();
            for own in &lessons {
                own.fit(drawn, Some(&mut |epochs, fitted| points.extend([epochs.into(), score(fitted, test)])));
            }
            points
        };
        let (epochs_seconds, points) = self.pooled(4.0 * FIRST_AMOUNT, lesson.seed, curves);
        let (direct, transferred) = points.as_chunks().0.split_at(points.len() / 4);
        let stage =
            |(&[epochs, direct], &[_, transferred]): (&[f64; 2], &[f64; 2])| Epoch { epochs, direct, transferred };
        Transfer { by_amount, epochs_seconds, by_epochs: direct.iter().zip(transferred).map(stage).collect() }
    }
}
