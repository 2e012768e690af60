//! Learns the cost of ground from a robot's samples, and from other robots' models.
//!
//! [`train`] fits a [`Lesson`], checks each teacher on held-out runs, and measures the error to expect.

mod blend;
mod fitted;
pub mod paper;
mod trees;

pub use fitted::{CostParts, Fitted, predict};

use groundsense_core::ground::Recipe;
use groundsense_core::model::CostModel;
use rayon::prelude::*;

use crate::scores::Spread;

const FOLDS: u32 = 3;
/// With fewer runs, a teacher is taken on trust.
const RUNS_TO_TELL: usize = 10;
/// A teacher is dropped if it does harm by so many standard errors. If by half that, it counts for this share.
const HARMFUL: f64 = 2.0;
const DOUBTFUL_WEIGHT: f32 = 0.3;

/// Poses' features and costs.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// Features in a row.
    pub dims: usize,
    /// For each pose a row, and then that of its mirror image.
    pub rows: Vec<f32>,
    /// Each pose's cost, in the order of driving.
    pub costs: Vec<f32>,
    /// Each pose's run or group, which is held out whole. They are counted from zero.
    pub runs: Vec<u32>,
}

impl Samples {
    /// A copy of the poses for whose index `keep` holds.
    pub fn subset(&self, keep: impl Fn(usize) -> bool) -> Self {
        let (mut kept, mut numbers) = (Self { dims: self.dims, ..Self::default() }, std::collections::HashMap::new());
        for at in (0..self.costs.len()).filter(|&at| keep(at)) {
            let next = numbers.len() as u32;
            kept.rows.extend(&self.rows[2 * at * self.dims..][..2 * self.dims]);
            kept.costs.push(self.costs[at]);
            kept.runs.push(*numbers.entry(self.runs[at]).or_insert(next));
        }
        kept
    }

    /// Each pose's own row.
    pub fn plain(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.rows.chunks_exact(2 * self.dims).map(|pair| &pair[..self.dims])
    }

    /// The number of runs.
    pub fn run_count(&self) -> usize {
        self.runs.iter().max().map_or(0, |&last| last as usize + 1)
    }
}

/// What is to be learned, and from whom.
#[derive(Clone)]
pub struct Lesson<'a> {
    #[allow(missing_docs)]
    pub recipe: Recipe,
    /// The kind of cost.
    pub kind: &'a str,
    /// The greatest cost of that kind, if it has one.
    pub ceiling: Option<f32>,
    /// Models of the same preset, each with its weight. The weights of the first are copied.
    pub teachers: Vec<(CostModel<'a>, f32)>,
    /// So many of the copied layers stay as they are.
    pub freeze: usize,
    /// Passes over the samples. `None` is the preset's usual training.
    pub epochs: Option<usize>,
    #[allow(missing_docs)]
    pub seed: u64,
}

impl Lesson<'_> {
    /// Fits `samples` as it stands. `watch` sees what has been learned after each of about twenty stages,
    /// with the epochs so far.
    pub fn fit(&self, samples: &Samples, watch: Option<&mut dyn FnMut(f32, &Fitted)>) -> Fitted {
        if self.recipe.is_paper { paper::fit(self, samples, watch) } else { blend::fit(self, samples, watch) }
    }

    /// The same, with no teacher.
    pub fn alone(&self) -> Self {
        Self { teachers: Vec::new(), freeze: 0, ..self.clone() }
    }

    /// Each pose's cost, from a fit that never saw its run.
    fn held_out(&self, samples: &Samples) -> Vec<f32> {
        let folds = FOLDS.min(samples.run_count() as u32);
        let of_fold = |fold: u32| {
            let [rest, own] =
                [false, true].map(|is_out| samples.subset(|at| (samples.runs[at] % folds == fold) == is_out));
            self.fit(&rest, None).costs(own.plain()).into_iter()
        };
        let mut answers: Vec<_> = (0..folds).into_par_iter().map(of_fold).collect();
        samples.runs.iter().filter_map(|run| answers[(run % folds) as usize].next()).collect()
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
    /// Each pose's cost from a fit without its run; NaN where there is none.
    pub held_out: Vec<f32>,
    /// Each teacher's weight, and where there were runs enough, the held-out RMSE with it alone.
    pub teachers: Vec<(f32, Option<f64>)>,
    /// The held-out RMSE with none, where the teachers were checked.
    pub direct_rmse: Option<f64>,
}

/// By how many standard errors, over runs, `taught` errs more than `direct`.
fn harm(samples: &Samples, taught: &[f32], direct: &[f32]) -> f64 {
    let mut by_run = vec![0.0; samples.run_count()];
    for (at, (&run, cost)) in samples.runs.iter().zip(&samples.costs).enumerate() {
        by_run[run as usize] += f64::from((taught[at] - cost).powi(2) - (direct[at] - cost).powi(2));
    }
    let Spread { mean, deviation } = Spread::of(by_run).unwrap_or_default();
    mean / (deviation / (samples.run_count() as f64).sqrt()).max(1e-12)
}

/// What held-out runs say of a lesson's teachers.
struct Checked<'a> {
    /// With those that are kept, the best first.
    lesson: Lesson<'a>,
    teachers: Vec<(f32, Option<f64>)>,
    direct_rmse: Option<f64>,
    /// That lesson's held-out costs, where the check has worked them out.
    held_out: Option<Vec<f32>>,
}

/// The paper's recipe trusts its teacher.
fn check<'a>(lesson: &Lesson<'a>, samples: &Samples) -> Checked<'a> {
    if lesson.teachers.is_empty() || lesson.recipe.is_paper || samples.run_count() < RUNS_TO_TELL {
        let teachers = lesson.teachers.iter().map(|own| (own.1, None)).collect();
        return Checked { lesson: lesson.clone(), teachers, direct_rmse: None, held_out: None };
    }
    let with = |&teacher: &_| Lesson { teachers: vec![teacher], ..lesson.clone() }.held_out(samples);
    let (direct, taught): (_, Vec<_>) =
        rayon::join(|| lesson.alone().held_out(samples), || lesson.teachers.par_iter().map(with).collect());
    let judge = |answers: &Vec<f32>| {
        let harm = harm(samples, answers, &direct);
        (
            if harm > HARMFUL {
                0.0
            } else if harm > HARMFUL / 2.0 {
                DOUBTFUL_WEIGHT
            } else {
                1.0
            },
            rmse(answers, &samples.costs),
        )
    };
    let (teachers, direct_rmse): (Vec<_>, _) = (taught.iter().map(judge).collect(), rmse(&direct, &samples.costs));
    let mut order: Vec<usize> = (0..teachers.len()).filter(|&at| teachers[at].0 > 0.0).collect();
    order.sort_by(|&a, &b| teachers[a].1.unwrap_or(0.0).total_cmp(&teachers[b].1.unwrap_or(0.0)));
    let held_out = match order[..] {
        [] => Some(direct),
        [only] => taught.into_iter().nth(only),
        _ => None,
    };
    let kept = order.iter().map(|&at| (lesson.teachers[at].0, teachers[at].0)).collect();
    Checked { lesson: Lesson { teachers: kept, ..lesson.clone() }, teachers, direct_rmse, held_out }
}

/// As [`train`], without measuring the error to expect.
pub fn fit_checked(lesson: &Lesson<'_>, samples: &Samples) -> Fitted {
    check(lesson, samples).lesson.fit(samples, None)
}

/// Trains on `samples`, which must lie in two runs or more.
pub fn train(lesson: &Lesson<'_>, samples: &Samples) -> Trained {
    let Checked { lesson, teachers, direct_rmse, held_out } = check(lesson, samples);
    let cross_validate = || held_out.or_else(|| (!lesson.recipe.is_paper).then(|| lesson.held_out(samples)));
    let (mut fitted, held_out) = rayon::join(|| lesson.fit(samples, None), cross_validate);
    let held_out = held_out.unwrap_or_else(|| {
        let answers = fitted.costs(samples.plain()).into_iter().zip(paper::validation(samples, lesson.seed));
        answers.map(|(answer, is_held_out)| if is_held_out { answer } else { f32::NAN }).collect()
    });
    fitted.calibrate(samples, &held_out);
    Trained { fitted, held_out, teachers, direct_rmse }
}
