//! The default recipe: small networks and trees, fitted to the robot's poses and its teachers' together.

use groundsense_core::ground::network::{Shape, Step};
use groundsense_core::ground::{LARGEST_RISE_AHEAD, SLOPE_AHEAD};
use groundsense_core::model::CostModel;
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::trees::{self, sigmoid};
use super::{Fitted, Lesson, Samples, Watch, predict};
use crate::Random;
use crate::regressor::Regressor;
use crate::scaling::Scaling;
use crate::scores::{Spread, quantile};

const LAYERS: [Step; 3] = [dense(24, true), dense(16, true), dense(1, false)];
const NETWORKS: u64 = 5;
const STEPS: usize = 700;
const BATCH: usize = 128;
const RATE: f32 = 0.005;
const DECAY: f32 = 2.0;
/// The deviation of the noise that is added to the scaled features.
const NOISE: f32 = 0.6;
/// A feature that hardly varies is not stretched beyond this deviation.
const LEAST_DEVIATION: f32 = 0.15;
/// With no data, the log-odds rise by this much with the slope and with the largest rise ahead.
const LEANING: f32 = 3.0;
/// With so many poses that has half faded, and the trees have half of their full share.
const HALF: f32 = 1000.0;
const TREE_SHARE: f32 = 0.5;
/// All of a teacher's poses weigh as much as so many of the student's, for the networks and for the trees.
const TEACHER_WEIGHTS: [f32; 2] = [1000.0, 800.0];
/// The last input while fitting: zero for the student's poses, and this for a teacher's.
const TEACHERS_MARK: f32 = -2.0;

const fn dense(outputs: usize, rectifies: bool) -> Step {
    Step { kernel: 1, outputs, pools: false, rectifies }
}

/// Scaled and marked rows, each with its cost's place in the range and its weights for the networks and the trees.
struct Pool {
    width: usize,
    rows: Vec<f32>,
    targets: Vec<f32>,
    weights: Vec<[f32; 2]>,
}

impl Pool {
    fn add(&mut self, fitted: &Fitted, rows: &[f32], costs: &[f32], mark: f32, weights: impl Fn(usize) -> [f32; 2]) {
        let (Scaling { centres, gains }, [least, most]) = (&fitted.scaling, fitted.range);
        for (at, row) in rows.chunks_exact(rows.len() / (2 * costs.len())).enumerate() {
            // A colour that a teacher never saw counts as the mean.
            self.rows.extend(
                (0..gains.len()).map(|dim| row.get(dim).map_or(0.0, |value| (value - centres[dim]) * gains[dim])),
            );
            self.rows.push(mark);
            self.targets.push(((costs[at / 2] - least) / (most - least)).clamp(0.0, 1.0));
            self.weights.push(weights(at / 2));
        }
    }

    fn row(&self, at: usize) -> &[f32] {
        &self.rows[at * self.width..][..self.width]
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    Spread::of(values.map(f64::from)).unwrap_or_default().mean as f32
}

/// A teacher's kept costs. Where they may be in other units, they are scaled to the student's on the student's ground.
fn translated(teacher: &CostModel<'_>, lesson: &Lesson<'_>, samples: &Samples) -> Vec<f32> {
    let has_same_scale = lesson.ceiling.is_some() || teacher.recipe.footprint == lesson.recipe.footprint;
    let ratio = match teacher.kind == lesson.kind && has_same_scale {
        true => 1.0,
        false => {
            let [theirs, _] = predict(&teacher.regression, samples.plain());
            mean(samples.costs.iter().copied()) / mean(theirs.into_iter())
        }
    };
    teacher.kept_costs.iter().map(|cost| cost * ratio).collect()
}

/// The first teacher's scaling, so that its weights fit, and the student's own for what that lacks.
fn scaling(lesson: &Lesson<'_>, samples: &Samples) -> Scaling {
    let taught = lesson.teachers.first().map(|own| own.model.regression.scaler);
    let of_feature = |dim: usize| {
        taught.and_then(|own| Some((*own.centres.get(dim)?, own.gains[dim]))).unwrap_or_else(|| {
            let own = Spread::of(samples.rows[dim..].iter().step_by(samples.dims).map(|&value| value.into()))
                .unwrap_or_default();
            (own.mean as f32, 1.0 / (own.deviation as f32).hypot(LEAST_DEVIATION))
        })
    };
    let (centres, gains) = (0..samples.dims).map(of_feature).unzip();
    Scaling { centres, gains }
}

struct Student {
    network: Regressor,
    random: Random,
    step: usize,
}

impl Student {
    fn new(lesson: &Lesson<'_>, pool: &Pool, member: u64) -> Self {
        let (mut random, usual) =
            (Random::seed_from_u64(lesson.seed ^ (member + 1) << 48), mean(pool.targets.iter().copied()));
        let taught = lesson
            .teachers
            .first()
            .and_then(|own| own.model.regression.networks.iter().flatten().cycle().nth(member as usize));
        let start = ((usual + 1e-3) / (1.0 - usual + 1e-3)).ln();
        let fresh = || Regressor::new(Shape { channels: pool.width - 1, side: 1 }, &LAYERS, start, &mut random);
        let mut network = taught.map_or_else(fresh, |taught| Regressor::copy_of(taught, 1));
        if lesson.teachers.first().is_some_and(|own| !own.is_alike) {
            network.restart_answer(start);
        }
        // What a 1 x 1 adapter would do, on features: the colours that only one side has, and the mark, start without effect.
        network.keep_inputs(pool.width - 1);
        network.keep_inputs(pool.width);
        network.frozen = 0..if taught.is_some() { lesson.freeze } else { 0 };
        Self { network, random, step: 0 }
    }

    fn learn_until(
        &mut self,
        step: usize,
        steps: usize,
        pool: &Pool,
        leans: &[f32],
        draw: &WeightedIndex<f32>,
        noise: &[f32],
    ) {
        let mut batch = vec![0.0; pool.width * BATCH];
        for step in std::mem::replace(&mut self.step, step)..step {
            let picked: [usize; BATCH] = std::array::from_fn(|_| draw.sample(&mut self.random));
            batch.copy_from_slice(
                &noise[self.random.random_range(0..noise.len() - pool.width * BATCH)..][..pool.width * BATCH],
            );
            for (column, &at) in picked.iter().enumerate() {
                batch[column..].iter_mut().step_by(BATCH).zip(pool.row(at)).for_each(|(noisy, value)| *noisy += value);
            }
            let slope =
                |column: usize, answer: f32| sigmoid(answer + leans[picked[column]]) - pool.targets[picked[column]];
            self.network.learn(&batch, slope, RATE * (1.0 - step as f32 / steps as f32), DECAY);
        }
    }

    /// As it answers for the student's own poses.
    fn unmarked(&self, pool: &Pool) -> Regressor {
        let mut network = self.network.clone();
        network.keep_inputs(pool.width - 1);
        network
    }
}

fn fit_trees(pool: &Pool, seed: u64) -> Vec<groundsense_core::ground::trees::Tree> {
    let used = (0..pool.targets.len()).filter(|&at| pool.weights[at][1] > 0.0);
    let (rows, (targets, weights)): (Vec<_>, (Vec<_>, Vec<_>)) =
        used.map(|at| (pool.row(at), (pool.targets[at], pool.weights[at][1]))).unzip();
    let mut trees = trees::fit(&rows, &targets, &weights, &mut Random::seed_from_u64(seed));
    for (feature, threshold) in trees.iter_mut().flat_map(|tree| tree.features.iter_mut().zip(&mut tree.thresholds)) {
        // The student's mark is zero, so a test of the mark always goes one way.
        if *feature as usize == pool.width - 1 {
            (*feature, *threshold) = (0, if *threshold < 0.0 { f32::MIN } else { f32::MAX });
        }
    }
    trees
}

pub(super) fn fit(lesson: &Lesson<'_>, samples: &Samples, mut watch: Option<Watch<'_>>) -> Fitted {
    let teachers = lesson.teachers.iter().filter(|own| own.is_alike && !own.model.kept_costs.is_empty());
    let taught: Vec<_> =
        teachers.map(|own| (own.model.kept_features, translated(&own.model, lesson, samples), own.weight)).collect();
    let all: Vec<f32> = taught.iter().flat_map(|own| &own.1).chain(&samples.costs).copied().collect();
    let (least, largest) = (quantile(all.clone(), 0.01).unwrap_or(1.0), all.iter().copied().fold(0.0, f32::max));
    let range = [least, lesson.ceiling.unwrap_or(1.5 * largest).max(least * 1.0001)];
    let (mut fitted, doubt) =
        (Fitted::new(lesson.recipe, scaling(lesson, samples), range), HALF / (HALF + all.len() as f32));
    [SLOPE_AHEAD, LARGEST_RISE_AHEAD]
        .into_iter()
        .for_each(|dim| fitted.leaning[dim] = LEANING * doubt / fitted.scaling.gains[dim]);

    let mut pool = Pool { width: samples.dims + 1, rows: Vec::new(), targets: Vec::new(), weights: Vec::new() };
    // Poses a tenth of a second apart tell trees little that is new.
    let every = samples.costs.len().div_ceil(1000).clamp(1, 5).max(samples.costs.len() / 10_000);
    let tree_weight = if taught.is_empty() { 1.0 } else { every as f32 / 5.0 };
    pool.add(&fitted, &samples.rows, &samples.costs, 0.0, |at| {
        [1.0, if at.is_multiple_of(every) { tree_weight } else { 0.0 }]
    });
    for (rows, costs, weight) in &taught {
        pool.add(&fitted, rows, costs, TEACHERS_MARK, |_| {
            TEACHER_WEIGHTS.map(|all| all * weight / (costs.len() * taught.len()) as f32)
        });
    }
    let leans: Vec<f32> = (0..pool.targets.len())
        .map(|at| groundsense_core::simd::dot(&pool.row(at)[..samples.dims], &fitted.leaning))
        .collect();
    let draw = WeightedIndex::new(pool.weights.iter().map(|own| own[0])).expect("the student's poses have weight");
    let noise: Vec<f32> = Random::seed_from_u64(lesson.seed)
        .sample_iter(StandardNormal)
        .map(|unit: f32| NOISE * unit)
        .take(1 << 17)
        .collect();
    let steps = lesson.epochs.map_or(STEPS, |epochs| (epochs * samples.costs.len()).div_ceil(BATCH));

    let mut students: Vec<Student> = (0..NETWORKS).map(|member| Student::new(lesson, &pool, member)).collect();
    let learn_until = |students: &mut [Student], step: usize| -> Vec<Regressor> {
        students.par_iter_mut().for_each(|student| student.learn_until(step, steps, &pool, &leans, &draw, &noise));
        students.iter().map(|student| student.unmarked(&pool)).collect()
    };
    if let Some(watch) = &mut watch {
        for step in (0..=20).map(|stage| steps * stage / 20) {
            fitted.networks = learn_until(&mut students, step);
            watch((step * BATCH) as f32 / samples.costs.len() as f32, &fitted);
        }
    }
    (fitted.networks, fitted.trees) =
        rayon::join(|| learn_until(&mut students, steps), || fit_trees(&pool, lesson.seed));
    fitted.tree_share = TREE_SHARE * (1.0 - doubt);
    fitted
}
