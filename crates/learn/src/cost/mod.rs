//! Learns the cost of ground from a robot's samples, and from other robots' models.
//!
//! [`train`] fits a [`Lesson`], checks each teacher on held-out runs, and measures the error to expect.

mod blend;
mod fitted;
mod guess;
pub(crate) mod paper;
mod pool;
mod vetting;

pub use crate::regressor::Aligned;
pub use fitted::{CostParts, Fitted, predict};
pub use vetting::Verdict;

use groundsense_core::ground::Recipe;
use groundsense_core::model::CostModel;

use crate::scores::Spread;

/// Poses' features and costs.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// Features in a row.
    pub dims: usize,
    /// The seconds of driving that a pose stands for.
    pub seconds_in_sample: f64,
    /// A row for each pose.
    pub rows: Vec<f32>,
    /// Each pose's cost, in the order of driving.
    pub costs: Vec<f32>,
    /// Each pose's run or group, which is held out whole. They are counted from zero.
    pub runs: Vec<u32>,
}

impl Samples {
    /// A copy of the poses for whose index `keep` holds.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self { dims: self.dims, seconds_in_sample: self.seconds_in_sample, ..Self::default() };
        let mut numbers = std::collections::HashMap::new();
        for at in (0..self.costs.len()).filter(|&at| keep(at)) {
            let next = numbers.len() as u32;
            kept.rows.extend(&self.rows[at * self.dims..][..self.dims]);
            kept.costs.push(self.costs[at]);
            kept.runs.push(*numbers.entry(self.runs[at]).or_insert(next));
        }
        kept
    }

    /// Each pose's row.
    pub fn plain(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.rows.chunks_exact(self.dims)
    }

    /// The seconds of driving that they stand for.
    pub fn seconds(&self) -> f64 {
        self.costs.len() as f64 * self.seconds_in_sample
    }

    /// The number of runs.
    pub fn run_count(&self) -> usize {
        self.runs.iter().max().map_or(0, |&last| last as usize + 1)
    }
}

/// Another robot's model, or this robot's last.
#[derive(Clone, Copy)]
pub struct Teacher<'a> {
    /// Of the student's preset.
    pub model: CostModel<'a>,
    /// What its poses count for, from 0 to 1.
    pub weight: f32,
    /// Whether its costs tell of the student's. If not, only its hidden layers are copied.
    pub is_alike: bool,
}

/// What is to be learned, and from whom.
#[derive(Clone)]
pub struct Lesson<'a> {
    #[allow(missing_docs)]
    pub recipe: Recipe,
    /// The kind of cost.
    pub kind: &'a str,
    /// Whether it measures how much the robot is slowed.
    pub is_slowness: bool,
    /// The greatest cost of that kind, if it has one.
    pub ceiling: Option<f32>,
    /// The weights of the first are copied.
    pub teachers: Vec<Teacher<'a>>,
    /// So many of the copied layers stay as they are.
    pub freeze: usize,
    /// Passes over the samples. `None` is the preset's usual training.
    pub epochs: Option<usize>,
    #[allow(missing_docs)]
    pub seed: u64,
}

/// Sees what has been learned after each of about twenty stages, with the epochs so far.
pub type Watch<'a> = &'a mut dyn FnMut(f32, &Fitted);

impl Lesson<'_> {
    /// Fits `samples` as it stands.
    pub fn fit(&self, samples: &Samples, watch: Option<Watch<'_>>) -> Fitted {
        if self.recipe.is_paper { paper::fit(self, samples, watch) } else { blend::fit(self, samples, watch) }
    }

    /// The same, with no teacher.
    pub fn alone(&self) -> Self {
        Self { teachers: Vec::new(), freeze: 0, ..self.clone() }
    }

    fn rule(&self) -> &'static guess::Rule {
        if self.is_slowness { &guess::SLOWING } else { &guess::RISING }
    }
}

/// The root-mean-square error of those `answers` that are numbers.
pub fn rmse(answers: &[f32], costs: &[f32]) -> Option<f64> {
    let squares = answers.iter().zip(costs).map(|(answer, cost)| f64::from(answer - cost).powi(2));
    Spread::of(squares.filter(|square| square.is_finite())).map(|spread| spread.mean.sqrt())
}

/// What came of a [`Lesson`].
pub struct Trained {
    #[allow(missing_docs)]
    pub fitted: Fitted,
    /// One for each teacher.
    pub verdicts: Vec<Verdict>,
    /// The held-out RMSE with none, where the teachers were checked.
    pub direct_rmse: Option<f64>,
}

/// Trains on `samples`, which must lie in two runs or more.
pub fn train(lesson: &Lesson<'_>, samples: &Samples) -> Trained {
    let mut trained = vetting::fit(lesson, samples);
    trained.fitted.calibrate(samples);
    trained
}
