//! The poses that the default networks learn from: the robot's own, its teachers', and imagined ones.

use groundsense_core::ground::{Lanes, exaggerate};
use groundsense_core::simd::{LANES, dot};
use rand::prelude::*;
use rayon::prelude::*;

use super::guess::{Guess, Rule};
use super::{Aligned, Fitted, Lesson, Samples, Teacher, predict};
use crate::Random;
use crate::scores::{Spread, quantile};

/// The poses of teachers that are wholly believed weigh as much as so many seconds of driving.
const TEACHERS_SECONDS: f32 = 100.0;
/// So many poses are imagined, which weigh as much as so many seconds.
const IMAGINED: usize = 512;
const IMAGINED_SECONDS: f32 = 10.0;
/// The driven heights are multiplied by up to this, up to so many times.
const STEEPEST: f32 = 15.0;
const TRIES: usize = 3;
/// Their log-odds exceed those of this share of the driven poses by so much.
const MOST_DRIVEN: f64 = 0.75;
const HARDER: f32 = 3.0;
/// A teacher of the robot's size is its twin if half of its answers lie within this factor of what the robot felt.
const TWIN: f32 = 1.25;
/// A guess is fitted to about so many poses.
const JUDGED: usize = 2000;

/// Sixteen poses, as a batch takes them.
pub struct Block {
    /// Scaled.
    pub features: Aligned<Lanes>,
    /// Each cost's place in the range.
    pub targets: Lanes,
    /// What the leaning adds to each answer.
    pub leans: Lanes,
    /// The seconds of driving that it weighs as much as.
    pub weight: f32,
    /// For the robot's own poses: their fold, and their places among the samples.
    pub own: Option<(u32, [usize; LANES])>,
}

/// A teacher that lends its poses.
pub struct Lender<'a> {
    teacher: Teacher<'a>,
    /// What its costs are multiplied by.
    ratio: f32,
    /// How far it is believed, before any driving.
    pub credence: f32,
}

pub fn mean(values: impl Iterator<Item = f32>) -> f32 {
    Spread::of(values.map(f64::from)).unwrap_or_default().mean as f32
}

/// An even choice among the robot's rows and costs.
pub fn judged(samples: &Samples) -> impl ExactSizeIterator<Item = (&[f32], &f32)> + Clone {
    samples.plain().zip(&samples.costs).step_by(samples.costs.len().div_ceil(JUDGED))
}

impl<'a> Lender<'a> {
    /// Costs that may be in other units are scaled to the student's, on the student's ground.
    pub fn new(teacher: Teacher<'a>, lesson: &Lesson<'_>, samples: &Samples) -> Self {
        let model = teacher.model;
        let (is_same_kind, is_same_size) =
            (model.kind == lesson.kind, model.recipe.footprint == lesson.recipe.footprint);
        let ([theirs, _], felt) =
            (predict(&model.regression, judged(samples).map(|own| own.0)), judged(samples).map(|own| *own.1));
        let misses = theirs.iter().zip(felt.clone()).map(|(theirs, felt)| (theirs / felt).max(felt / theirs));
        let is_twin = is_same_kind && is_same_size && quantile(misses.collect(), 0.5).is_some_and(|own| own < TWIN);
        let has_same_unit = is_same_kind && (lesson.ceiling.is_some() || is_same_size);
        let ratio = if has_same_unit { 1.0 } else { mean(felt) / mean(theirs.into_iter()) };
        Self { teacher, ratio, credence: if is_twin { 1.0 } else { lesson.rule().credence } }
    }

    /// Those of its kept poses, in the student's unit.
    pub fn costs(&self) -> impl Iterator<Item = f32> {
        self.teacher.model.kept_costs.iter().map(|cost| cost * self.ratio)
    }
}

/// Guesses with one teacher's help, or with none.
struct Guide<'a> {
    fitted: &'a Fitted,
    rule: &'a Rule,
    lender: Option<&'a Lender<'a>>,
}

impl Guide<'_> {
    /// For each row, the terms of the rule, and the teacher's place in the range.
    fn terms<'r>(&self, rows: impl Iterator<Item = &'r [f32]> + Clone) -> Vec<([f32; 2], f32)> {
        let answers = self.lender.map(|own| (predict(&own.teacher.model.regression, rows.clone()), own.ratio));
        let taught = |at: usize| answers.as_ref().map(|([costs, _], ratio)| self.fitted.place(costs[at] * ratio));
        rows.enumerate().map(|(at, row)| (self.rule.terms(row, taught(at)), taught(at).unwrap_or(0.0))).collect()
    }

    fn guess(&self, samples: &Samples) -> Guess {
        let terms = self.terms(judged(samples).map(|own| own.0)).into_iter().zip(judged(samples));
        let felt: Vec<_> = terms.map(|((terms, _), (_, &cost))| (terms, self.fitted.place(cost))).collect();
        Guess::fit(
            self.rule,
            self.lender.map_or(0.0, |own| own.credence),
            &felt,
            samples.seconds() as f32 / felt.len() as f32,
        )
    }
}

/// The `chosen` poses, in that order, weighing so many `seconds` in all. The last block is filled up from the first.
fn blocks<'r>(
    fitted: &Fitted,
    chosen: &[usize],
    pose: impl Fn(usize) -> (&'r [f32], f32) + Sync,
    seconds: f32,
    fold: Option<u32>,
) -> Vec<Block> {
    let (count, centres, gains) = (chosen.len().div_ceil(LANES), &fitted.scaling.centres, &fitted.scaling.gains);
    let block = |(scaled, index): (&mut Vec<f32>, usize)| {
        let places: [usize; LANES] = std::array::from_fn(|lane| chosen[(index * LANES + lane) % chosen.len()]);
        let (mut features, mut leans, poses) = (Aligned::<Lanes>::zeros(gains.len()), [0.0; LANES], places.map(&pose));
        for (lane, (row, _)) in poses.iter().enumerate() {
            scaled.clear();
            // A colour that a teacher never saw stays at the mean.
            scaled.extend(row.iter().zip(centres).zip(gains).map(|((value, centre), gain)| (value - centre) * gain));
            features.iter_mut().zip(&*scaled).for_each(|(lanes, &value)| lanes[lane] = value);
            leans[lane] = dot(scaled, &fitted.leaning[..scaled.len()]);
        }
        let (targets, weight) = (poses.map(|own| own.1), seconds / count as f32);
        Block { features, targets, leans, weight, own: fold.map(|fold| (fold, places)) }
    };
    (0..count).into_par_iter().map_init(Vec::new, |scaled, index| block((scaled, index))).collect()
}

/// Rows of the driven ground with its heights multiplied. Only those are kept that the `rule` finds much harder than
/// most of it, since on the rest the robot knows better.
fn imagine(rule: &Rule, samples: &Samples, random: &mut Random) -> Vec<f32> {
    let (hardness, mut rows) = (|row: &[f32]| rule.terms(row, None)[0], Vec::new());
    let least = quantile(judged(samples).map(|own| hardness(own.0)).collect(), MOST_DRIVEN).unwrap_or(0.0) + HARDER;
    for _ in 0..IMAGINED {
        let first = rows.len();
        rows.extend(&samples.rows[random.random_range(0..samples.costs.len()) * samples.dims..][..samples.dims]);
        let is_hard = (0..TRIES).any(|_| {
            exaggerate(&mut rows[first..], STEEPEST.powf(random.random()));
            hardness(&rows[first..]) > least
        });
        rows.truncate(if is_hard { rows.len() } else { first });
    }
    rows
}

/// All the poses. The robot's own lie in so many `folds` of whole runs.
pub fn fill(lesson: &Lesson<'_>, fitted: &Fitted, samples: &Samples, lenders: &[Lender<'_>], folds: u32) -> Vec<Block> {
    let (random, rows, mut pool) =
        (&mut Random::seed_from_u64(lesson.seed), Vec::from_iter(samples.plain()), Vec::new());
    for fold in 0..folds {
        let mut chosen: Vec<usize> = (0..rows.len()).filter(|&at| samples.runs[at] % folds == fold).collect();
        chosen.shuffle(random);
        let seconds = chosen.len() as f32 * samples.seconds_in_sample as f32;
        pool.extend(blocks(fitted, &chosen, |at| (rows[at], fitted.place(samples.costs[at])), seconds, Some(fold)));
    }
    let mut lend = |rows: &[&[f32]], targets: Vec<f32>, seconds: f32| {
        pool.extend(blocks(fitted, &Vec::from_iter(0..rows.len()), |at| (rows[at], targets[at]), seconds, None));
    };
    for lender in lenders {
        let (guide, model) = (Guide { fitted, rule: lesson.rule(), lender: Some(lender) }, lender.teacher.model);
        let (guess, kept) =
            (guide.guess(samples), Vec::from_iter(model.kept_features.chunks_exact(model.recipe.shape().values())));
        // What the teacher felt and its model missed is passed on too.
        let target = |((terms, answer), cost)| guess.place(terms) + guess.credence * (fitted.place(cost) - answer);
        let targets = guide.terms(kept.iter().copied()).into_iter().zip(lender.costs()).map(target);
        let seconds = TEACHERS_SECONDS * lender.teacher.weight * guess.credence.powi(2) / lenders.len() as f32;
        lend(&kept, targets.map(|place: f32| place.clamp(0.0, 1.0)).collect(), seconds);
    }
    if lesson.is_slowness {
        let (imagined, guide) =
            (imagine(lesson.rule(), samples, random), Guide { fitted, rule: lesson.rule(), lender: lenders.first() });
        let (guess, imagined) = (guide.guess(samples), Vec::from_iter(imagined.chunks_exact(samples.dims)));
        let targets = guide.terms(imagined.iter().copied()).into_iter().map(|own| guess.place(own.0));
        lend(&imagined, targets.collect(), IMAGINED_SECONDS * imagined.len() as f32 / IMAGINED as f32);
    }
    pool
}
