//! The default recipe: small networks. Each leaves out a fold of the runs for most of its steps, so one training gives
//! both the model and its held-out answers.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::ground::Lanes;
use groundsense_core::ground::network::{Shape, Step};
use groundsense_core::simd::{LANES, level, load};
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;
use rayon::prelude::*;

use super::guess::{log_odds, sigmoid};
use super::pool::{self, Block, Lender, judged, mean};
use super::{Aligned, Fitted, Lesson, Samples, Watch};
use crate::Random;
use crate::regressor::Regressor;
use crate::scaling::Scaling;
use crate::scores::quantile;

const LAYERS: [Step; 3] = [dense(16, true), dense(16, true), dense(1, false)];
const NETWORKS: u32 = 6;
/// Each takes so many steps, or more to make so many passes over the samples.
const STEPS: usize = 400;
const LEAST_EPOCHS: usize = 3;
/// The blocks of a batch, and its poses.
const BLOCKS: usize = 8;
const BATCH: usize = BLOCKS * LANES;
const RATE: f32 = 0.012;
/// The weight decay after much driving, and after none.
const DECAY: [f32; 2] = [1.0, 4.0];
/// A feature that hardly varies is not stretched beyond this deviation.
const LEAST_DEVIATION: f32 = 0.1;
/// After so many seconds of driving, that has half changed, and the leaning has half faded.
const HALF: f32 = 100.0;

const fn dense(outputs: usize, rectifies: bool) -> Step {
    Step { kernel: 1, outputs, pools: false, rectifies }
}

/// The first teacher's scaling, so that its weights fit, and the student's own for what that lacks.
fn scaling(lesson: &Lesson<'_>, samples: &Samples) -> Scaling {
    let (mut centres, mut squares) = (vec![0.0_f32; samples.dims], vec![0.0_f32; samples.dims]);
    let share = 1.0 / judged(samples).len() as f32;
    for (row, _) in judged(samples) {
        for ((centre, square), value) in centres.iter_mut().zip(&mut squares).zip(row) {
            (*centre, *square) = (*centre + share * value, *square + share * value * value);
        }
    }
    let gain = |(centre, square): (&f32, f32)| (square - centre * centre + LEAST_DEVIATION.powi(2)).sqrt().recip();
    let mut gains: Vec<f32> = centres.iter().zip(squares).map(gain).collect();
    if let Some(taught) = lesson.teachers.first().map(|own| own.model.regression.scaler) {
        centres.iter_mut().zip(taught.centres).for_each(|(own, &theirs)| *own = theirs);
        gains.iter_mut().zip(taught.gains).for_each(|(own, &theirs)| *own = theirs);
    }
    Scaling { centres, gains }
}

/// Lays `blocks` side by side in `batch`.
#[simd]
fn lay<S: Simd>(simd: S, blocks: [&[Lanes]; BLOCKS], batch: &mut [[Lanes; BLOCKS]]) {
    for (feature, row) in batch.iter_mut().enumerate() {
        for (out, block) in row.iter_mut().zip(blocks) {
            load(simd, &block[feature]).store_array(out);
        }
    }
}

struct Student<'a> {
    network: Regressor,
    random: Random,
    pool: &'a [Block],
    /// The blocks that it does not learn from until it has answered for them.
    held_out: Vec<&'a Block>,
    /// Each of their samples, with its answer as a place in the range.
    answers: Vec<(usize, f32)>,
    draw: WeightedIndex<f32>,
    batch: Aligned<[Lanes; BLOCKS]>,
}

impl<'a> Student<'a> {
    fn new(lesson: &Lesson<'_>, pool: &'a [Block], member: u32, folds: u32) -> Self {
        let (mut random, dims) =
            (Random::seed_from_u64(lesson.seed ^ u64::from(member + 1) << 48), pool[0].features.len());
        let is_held_out = |block: &Block| folds > 1 && block.own.is_some_and(|own| own.0 == member % folds);
        let weights: Vec<f32> = pool.iter().map(|own| if is_held_out(own) { 0.0 } else { own.weight }).collect();
        let weighed = pool.iter().zip(&weights).map(|(own, weight)| weight * own.targets.iter().sum::<f32>());
        let start = log_odds(mean(weighed) / mean(weights.iter().copied()) / LANES as f32);
        let taught = lesson
            .teachers
            .first()
            .and_then(|own| own.model.regression.networks.iter().flatten().cycle().nth(member as usize));
        let fresh = || Regressor::new(Shape { channels: dims, side: 1 }, &LAYERS, start, &mut random);
        let mut network = taught.map_or_else(fresh, |taught| Regressor::copy_of(taught, 1));
        if lesson.teachers.first().is_some_and(|own| !own.is_alike) {
            network.restart_answer(start);
        }
        // What a 1 x 1 adapter would do, on features: the colours that only one side has start without effect.
        network.keep_inputs(dims);
        network.frozen = 0..if taught.is_some() { lesson.freeze } else { 0 };
        let draw = WeightedIndex::new(weights).expect("the student's poses have weight");
        let held_out = pool.iter().filter(|own| is_held_out(own)).collect();
        Self { network, random, pool, held_out, answers: Vec::new(), draw, batch: Aligned::zeros(dims) }
    }

    fn lay(&mut self, blocks: [&Block; BLOCKS]) {
        dispatch!(level(), simd => lay(simd, blocks.map(|own| &*own.features), &mut self.batch));
    }

    /// Takes `these` of so many `steps`.
    fn learn(&mut self, these: std::ops::Range<usize>, steps: usize, decay: f32) -> Regressor {
        // With more steps, each is shorter, and the decay forgets no sooner.
        let rate = RATE * (STEPS as f32 / steps as f32).min(1.0).sqrt();
        for step in these {
            let blocks = std::array::from_fn(|_| &self.pool[self.draw.sample(&mut self.random)]);
            self.lay(blocks);
            let slope = |at: usize, answer: f32| {
                let (block, lane) = (blocks[at / LANES], at % LANES);
                sigmoid(answer + block.leans[lane]) - block.targets[lane]
            };
            let rate = rate * (1.0 - step as f32 / steps as f32);
            self.network.learn(self.batch.as_flattened().as_flattened(), slope, rate, decay);
            if step == steps * 3 / 4 {
                self.answer();
            }
        }
        self.network.clone()
    }

    fn answer(&mut self) {
        self.draw = WeightedIndex::new(self.pool.iter().map(|own| own.weight)).expect("some had weight before");
        for blocks in std::mem::take(&mut self.held_out).chunks(BLOCKS) {
            self.lay(std::array::from_fn(|column| blocks[column % blocks.len()]));
            let found = self.network.forward(self.batch.as_flattened().as_flattened());
            let poses = blocks.iter().flat_map(|block| block.own.iter().flat_map(|own| own.1).zip(block.leans));
            self.answers.extend(poses.zip(found).map(|((at, lean), found)| (at, sigmoid(found + lean))));
        }
    }
}

pub(super) fn fit(lesson: &Lesson<'_>, samples: &Samples, mut watch: Option<Watch<'_>>) -> Fitted {
    let teachers = lesson.teachers.iter().filter(|own| own.is_alike && !own.model.kept_costs.is_empty());
    let lenders: Vec<_> = teachers.map(|&own| Lender::new(own, lesson, samples)).collect();
    let believed = lenders.iter().filter(|own| own.credence > 0.5).flat_map(Lender::costs);
    let all: Vec<f32> = believed.chain(samples.costs.iter().copied()).collect();
    let (largest, least) = (all.iter().copied().fold(0.0, f32::max), quantile(all, 0.01).unwrap_or(1.0));
    let range = [least, lesson.ceiling.unwrap_or(1.5 * largest).max(least * 1.0001)];
    let mut fitted = Fitted::new(lesson.recipe, scaling(lesson, samples), range);
    let doubt = HALF / (HALF + samples.seconds() as f32);
    for &(feature, gain) in lesson.rule().leaning {
        fitted.leaning[feature] = gain * doubt / fitted.scaling.gains[feature];
    }
    let folds = NETWORKS.min(samples.run_count() as u32);
    let pool = pool::fill(lesson, &fitted, samples, &lenders, folds);
    let steps_of = |epochs: usize| (epochs * samples.costs.len()).div_ceil(BATCH);
    let steps = lesson.epochs.map_or(STEPS.max(steps_of(LEAST_EPOCHS)), steps_of);

    let mut students: Vec<_> = (0..NETWORKS).map(|member| Student::new(lesson, &pool, member, folds)).collect();
    let (mut done, decay) = (0, DECAY[0] + doubt * (DECAY[1] - DECAY[0]));
    for step in (if watch.is_some() { 0 } else { 20 }..=20).map(|stage| steps * stage / 20) {
        fitted.networks =
            students.par_iter_mut().with_max_len(1).map(|own| own.learn(done..step, steps, decay)).collect();
        watch.iter_mut().for_each(|watch| watch((step * BATCH) as f32 / samples.costs.len() as f32, &fitted));
        done = step;
    }
    fitted.held_out = vec![f32::NAN; samples.costs.len()];
    for (at, place) in students.into_iter().flat_map(|own| own.answers) {
        fitted.held_out[at] = range[0] + place * (range[1] - range[0]);
    }
    fitted
}
