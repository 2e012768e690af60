//! Komma and Zell's comparison of classifiers, on the user's data.

use std::time::Instant;

use groundsense_core::classify::Blend;
use groundsense_core::simd::argmax;
use groundsense_data::{Error, Result};
use groundsense_learn::filter::{self, FittedFilter, Stream, Tuning};
use groundsense_learn::scores::{Confusion, Spread, judged, paired_t_test};
use groundsense_learn::search::{Grid, search};
use groundsense_learn::{Ensemble, Examples, Kind, Random};
use rand::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::{Split, Window};
use crate::terrain::dataset::room::has_room_for;
use crate::terrain::training::design::Design;
use crate::terrain::{TrainOptions, training};
use crate::training::Cost;
use crate::{Data, Observer};

const DWELLS: [f64; 5] = [0.0, 4.0, 8.0, 12.0, 16.0];
const RERUNS: usize = 20;

/// Accuracy where the terrain changes after each `dwell`, over the folds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DwellScores {
    pub dwell: f64,
    pub single: Spread,
    pub filtered: Spread,
}

/// One classifier's figures. Times are wall-clock seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contender {
    #[allow(missing_docs)]
    #[serde(skip_deserializing)]
    pub classifier: &'static str,
    /// The parameters that won the search.
    pub parameters: String,
    /// How many were tried.
    pub candidates: usize,
    #[allow(missing_docs)]
    pub search_seconds: f64,
    /// One fit with the winning parameters, without the first fold.
    pub training_seconds: f64,
    /// One query at a time, without its features.
    pub query_seconds: f64,
    /// The size of that fit in a model file.
    pub bytes: usize,
    /// The single-window accuracy of each fold.
    pub fold_accuracy: Vec<f64>,
    /// Its spread.
    pub accuracy: Spread,
    #[allow(missing_docs)]
    pub macro_f1: f64,
    /// The confidence of right answers.
    pub right_confidence: Option<Spread>,
    /// The confidence of wrong answers.
    pub wrong_confidence: Option<Spread>,
    /// Those of the dwells that the recordings are long enough for.
    pub dwells: Vec<DwellScores>,
    /// Against each contender, the two-tailed p-value of a t-test paired by fold; `None` against itself.
    pub p_values: Vec<Option<f64>>,
}

/// The outcome of [`compare`].
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// What was held out, in words.
    pub method: String,
    /// The number of windows.
    pub windows: usize,
    /// The number of features.
    pub features: usize,
    /// `m` where the speed is known, else `s`.
    pub dwell_unit: &'static str,
    /// The most accurate first.
    pub contenders: Vec<Contender>,
}

impl Comparison {
    /// The paper's level of significance.
    pub const SIGNIFICANCE: f64 = 0.01;
}

/// `[dwell][fold]`: stretches of successive windows of one class, each covering the dwell.
type Stretches = Vec<Vec<Vec<Vec<usize>>>>;

fn stretches(examples: &Examples, advances: &[f64]) -> Stretches {
    let of_fold = |dwell: f64, fold: usize| {
        let (mut whole, mut open) = (Vec::new(), vec![(0.0, Vec::new()); examples.classes]);
        for row in (0..examples.len()).filter(|&row| examples.folds[row] as usize == fold) {
            let (covered, rows) = &mut open[examples.labels[row] as usize];
            rows.push(row);
            *covered += advances[row];
            if *covered >= dwell - 1e-6 {
                *covered = 0.0;
                whole.push(std::mem::take(rows));
            }
        }
        whole
    };
    DWELLS.iter().map(|&dwell| (0..examples.fold_count()).map(|fold| of_fold(dwell, fold)).collect()).collect()
}

/// The data that all contenders meet.
struct Contest {
    examples: Examples,
    stretches: Stretches,
    grid: Grid,
    seed: u64,
}

impl Contest {
    fn shuffled(&self, logs: &[f32], dwell: usize, fold: usize, random: &mut Random) -> Stream {
        let mut order: Vec<_> = self.stretches[dwell][fold].iter().collect();
        order.shuffle(random);
        let (rows, classes) = (order.into_iter().flatten(), self.examples.classes);
        let truth: Vec<u32> = rows.clone().map(|&row| self.examples.labels[row]).collect();
        let logs = rows.flat_map(|&row| &logs[row * classes..][..classes]).copied().collect();
        Stream { logs, quick_logs: None, stopped: vec![false; truth.len()], truth }
    }

    /// The single and filtered accuracy of `fold` at each dwell, with the paper's filter, fitted to the other folds.
    fn score_fold(&self, logs: &[f32], log_priors: &[f32], fold: usize) -> Vec<Option<[f64; 2]>> {
        let (classes, random) = (self.examples.classes, &mut Random::seed_from_u64(self.seed ^ fold as u64));
        let (mut streams, mut confusion) = (Vec::new(), Confusion::new(classes));
        for other in (0..self.examples.fold_count()).filter(|&other| other != fold) {
            // Dwell 0 counts as much as all the others: the filter must not lose where it cannot gain.
            let dwells = (1..DWELLS.len()).flat_map(|dwell| [0, dwell]);
            streams.extend(dwells.map(|dwell| self.shuffled(logs, dwell, other, random)));
        }
        for row in (0..self.examples.len()).filter(|&row| self.examples.folds[row] as usize != fold) {
            confusion.add(self.examples.labels[row] as usize, argmax(&logs[row * classes..][..classes]));
        }
        let tuning = if self.grid == Grid::Paper { Tuning::Paper } else { Tuning::PaperAndPriors };
        let fitted = FittedFilter::fit(&streams, &confusion, log_priors.to_vec(), tuning);
        let score = |dwell| {
            let (mut single, mut filtered) = (0.0, Confusion::new(classes));
            for _ in 0..RERUNS {
                let stream = self.shuffled(logs, dwell, fold, random);
                single = Confusion::of(&stream.truth, &stream.logs, classes).accuracy();
                filter::run(&fitted.filter(), &stream, |truth, belief| filtered.add(truth, belief.class()));
            }
            (filtered.total() > 0).then(|| [single, filtered.accuracy()])
        };
        (0..DWELLS.len()).map(score).collect()
    }

    fn run(&self, kind: Kind) -> Contender {
        let Examples { classes, ref labels, ref folds, .. } = self.examples;
        let started = Instant::now();
        let found = search(kind, self.grid, &self.examples, self.seed);
        let search_seconds = started.elapsed().as_secs_f64();
        let Cost { training_seconds, query_seconds, bytes } = Cost::of(found.settings, &self.examples, self.seed);

        let ensemble = Ensemble::fit(&[found.settings], self.grid, &self.examples, self.seed);
        let posteriors = ensemble.held_out();
        let answers = judged(labels, &posteriors, classes);
        let confidence = |right| Spread::of(answers.clone().filter(|own| own.1 == right).map(|own| own.0.into()));
        let of_fold = |fold| {
            Spread::of(answers.clone().zip(folds).filter(|own| *own.1 as usize == fold).map(|(own, _)| own.1.into()))
        };
        let fold_accuracy: Vec<f64> =
            (0..self.examples.fold_count()).filter_map(of_fold).map(|spread| spread.mean).collect();

        let (mut logs, log_priors) = (posteriors.clone(), ensemble.log_priors());
        Blend::to_logs(&mut logs);
        let by_fold: Vec<_> = (0..self.examples.fold_count())
            .into_par_iter()
            .map(|fold| self.score_fold(&logs, &log_priors, fold))
            .collect();
        let of_dwell = |(at, dwell): (usize, f64)| {
            let [single, filtered] =
                [0, 1].map(|which| Spread::of(by_fold.iter().filter_map(|scores| Some(scores[at]?[which]))));
            Some(DwellScores { dwell, single: single?, filtered: filtered? })
        };
        Contender {
            classifier: kind.name(),
            parameters: found.settings.to_string(),
            candidates: found.candidates,
            search_seconds,
            training_seconds,
            query_seconds: query_seconds.mean,
            bytes,
            accuracy: Spread::of(fold_accuracy.iter().copied()).unwrap_or(Spread { mean: 0.0, deviation: 0.0 }),
            fold_accuracy,
            macro_f1: Confusion::of(labels, &posteriors, classes).macro_f1(),
            right_confidence: confidence(true),
            wrong_confidence: confidence(false),
            dwells: DWELLS.into_iter().enumerate().filter_map(of_dwell).collect(),
            p_values: Vec::new(),
        }
    }
}

/// The mean size of the speed channels over `window`.
fn speed(dataset: &Dataset, places: &[usize], window: &Window<'_>) -> f64 {
    let sizes = window
        .frames
        .chunks_exact(dataset.width())
        .flat_map(|frame| places.iter().map(|&at| f64::from(frame[at].abs())));
    sizes.sum::<f64>() / (dataset.window * places.len()) as f64
}

/// Searches, times and scores each of `kinds` on the same windows and folds of whole groups.
///
/// As in the paper, windows come once a second, unless `options` sets a hop, and the folds that choose
/// the parameters also score them. `options.classifier` is not used.
pub fn compare(data: &Data, kinds: &[Kind], options: &TrainOptions, observer: &dyn Observer) -> Result<Comparison> {
    let dataset = Dataset::load(data, options, observer)?;
    let split = Split::fixed_or_by_group(&dataset, observer)?;
    training::note_lone_classes(&dataset, &split, observer);
    let stride = dataset.frames_in(options.hop.unwrap_or(1.0));
    let windows = split.windows(dataset.window, stride);
    let (places, seconds) = (dataset.channels.speed(), stride as f64 / dataset.rate);
    let advance = |window| if places.is_empty() { seconds } else { seconds * speed(&dataset, &places, window) };
    let advances: Vec<f64> = windows.iter().map(advance).collect();
    let design = Design::new(&dataset, &split, dataset.window, options.preset);
    // The folds take copies of the features.
    if !has_room_for((2 * size_of::<f32>() * design.recipe().dims()).saturating_mul(windows.len())) {
        return Err(Error::new(format!("the memory is too small for {} windows; raise --hop", windows.len())));
    }
    let examples = design.course(&windows, dataset.classes.len()).examples;
    let contest = Contest {
        stretches: stretches(&examples, &advances),
        examples,
        grid: options.preset.grid(),
        seed: options.seed,
    };

    let run = |kind| contest.run(kind);
    let found = crate::training::contend(kinds, observer, run)?;
    let mut contenders: Vec<_> = found.map(|(classifier, own)| Contender { classifier, ..own }).collect();
    contenders.sort_by(|a, b| b.accuracy.mean.total_cmp(&a.accuracy.mean));
    let by_fold: Vec<Vec<f64>> = contenders.iter().map(|contender| contender.fold_accuracy.clone()).collect();
    for (own, contender) in contenders.iter_mut().enumerate() {
        let against = |other: usize| paired_t_test(&by_fold[own], &by_fold[other]).filter(|_| other != own);
        contender.p_values = (0..by_fold.len()).map(against).collect();
    }
    Ok(Comparison {
        method: super::describe(&dataset, &split),
        windows: windows.len(),
        features: contest.examples.dims,
        dwell_unit: if places.is_empty() { "s" } else { "m" },
        contenders,
    })
}
