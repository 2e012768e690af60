//! Scores models on runs that they have not seen.

use groundsense_data::{Error, Grid, Notice, Result};
use groundsense_learn::cost::{self, rmse};
use groundsense_learn::splits::FOLDS;
use serde::Serialize;

use super::dataset::Dataset;
use super::experience::Experience;
use super::train;
use super::transfer::Folds;
use crate::cost::surface::crop;
use crate::cost::{MapOptions, Maps, Model, TrainOptions, Transfer};
use crate::input::fixed_folds;
use crate::scores::Spread;
use crate::{Data, Notices, Observer};

/// The seconds of held-out driving that are plotted.
const SHOWN_SECONDS: f64 = 120.0;

/// Some held-out driving on one map, for a report.
#[derive(Clone, Debug)]
pub struct Shown {
    /// For each run, each sample's seconds of driving so far, felt cost, predicted cost and uncertainty.
    pub series: Vec<Vec<[f64; 4]>>,
    /// For each run, where it went.
    pub lines: Vec<Vec<[f64; 2]>>,
    /// The map around them.
    pub heights: Grid,
    /// Its costs, over all headings.
    pub costs: Grid,
}

/// The outcome of [`evaluate`] or [`evaluate_model`].
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The kind of cost.
    pub cost: String,
    /// What was held out, in words.
    pub method: String,
    /// The seconds of driving that were scored.
    pub seconds: f64,
    /// The root-mean-square error.
    pub rmse: f64,
    /// That of always answering the training mean.
    pub mean_rmse: f64,
    /// The mean size of the error, as a share of the felt cost.
    pub relative_error: f64,
    /// The share of felt costs that lay within twice the uncertainty.
    pub covered: f64,
    /// With teachers.
    pub transfer: Option<Transfer>,
    #[allow(missing_docs)]
    #[serde(skip)]
    pub shown: Shown,
}

/// A sample's place, its predicted cost and uncertainty, and the training mean.
type Answer = (usize, [f32; 3]);

fn answer(model: &Model, dataset: &Dataset<'_>, is_asked: impl Fn(usize) -> bool) -> Vec<Answer> {
    let asked = || dataset.samples.plain().enumerate().filter(|own| is_asked(own.0));
    let ([costs, deviations], mean) =
        (cost::predict(&model.chain().regression, asked().map(|own| own.1)), model.summary().mean as f32);
    asked().enumerate().map(|(place, (at, _))| (at, [costs[place], deviations[place], mean])).collect()
}

/// The first of the `answers` of `model` that lie on one map.
fn show(model: &Model, dataset: &Dataset<'_>, answers: &[Answer]) -> Result<Shown> {
    let (Experience { maps, drives }, source) = (dataset.experience, |own: &Answer| &dataset.sources[own.0]);
    let (map, point) =
        (drives[source(&answers[0]).0].map, |own: &Answer| [0, 1].map(|axis| source(own).1.pose.position[axis]));
    let on_map = answers.iter().filter(|own| drives[source(own).0].map == map);
    let shown: Vec<_> =
        on_map.take((SHOWN_SECONDS / dataset.samples.seconds_in_sample) as usize + 1).enumerate().collect();
    let runs = || shown.chunk_by(|a, b| b.1.0 == a.1.0 + 1 && source(a.1).0 == source(b.1).0);
    let values = |&(place, own): &(usize, &Answer)| {
        [place as f64 * dataset.samples.seconds_in_sample, source(own).1.cost, own.1[0].into(), own.1[1].into()]
    };
    let mut heights = crop(&maps[map], point(&answers[0]));
    let costs = crate::cost::map(model, &mut heights, &MapOptions::default(), &Notices::default())?.costs;
    let series = runs().map(|run| run.iter().map(values).collect()).collect();
    Ok(Shown {
        series,
        lines: runs().map(|run| run.iter().map(|own| point(own.1)).collect()).collect(),
        heights,
        costs,
    })
}

fn conclude(dataset: &Dataset<'_>, answers: &[Answer], kind: String, method: String, shown: Shown) -> Evaluation {
    let felt: Vec<f32> = answers.iter().map(|own| dataset.samples.costs[own.0]).collect();
    let error = |part: usize| rmse(&answers.iter().map(|own| own.1[part]).collect::<Vec<_>>(), &felt).unwrap_or(0.0);
    let mean = |of: fn([f32; 3], f32) -> f32| {
        Spread::of(answers.iter().zip(&felt).map(|(own, &felt)| of(own.1, felt).into())).unwrap_or_default().mean
    };
    Evaluation {
        cost: kind,
        method,
        seconds: answers.len() as f64 * dataset.samples.seconds_in_sample,
        rmse: error(0),
        mean_rmse: error(2),
        relative_error: mean(|[cost, ..], felt| (cost - felt).abs() / felt),
        covered: mean(|[cost, deviation, _], felt| f32::from((cost - felt).abs() <= 2.0 * deviation)),
        transfer: None,
        shown,
    }
}

/// Cross-validates all of training on whole runs or groups, or on the manifest's folds. With teachers, it also
/// compares learning with and without them.
pub fn evaluate(data: &Data, options: &TrainOptions<'_>, observer: &dyn Observer) -> Result<Evaluation> {
    let (experience, recipe) = options.load(data, observer)?;
    let dataset = Dataset::new(&experience, recipe, observer)?;
    let (samples, kind) = (&dataset.samples, options.kind.to_string());
    let rows = experience.drives.iter().enumerate().map(|(place, drive)| (&drive.span, &*drive.name, place));
    let folds: Vec<u32> = match fixed_folds::number(rows)? {
        Some(by_drive) => dataset.sources.iter().map(|own| by_drive[own.0]).collect(),
        None => samples.runs.iter().map(|run| run % FOLDS as u32).collect(),
    };
    let (count, mut answers, mut shown) = (folds.iter().max().map_or(0, |last| last + 1), Vec::new(), None);
    for fold in (0..count).filter(|fold| folds.contains(fold)) {
        observer.progress("evaluating", fold as usize, count as usize);
        let sources = dataset.sources.iter().zip(&folds).filter(|own| *own.1 != fold).map(|own| *own.0).collect();
        let rest = Dataset { samples: samples.subset(|at| folds[at] != fold), sources, ..dataset };
        if rest.samples.run_count() < 2 {
            return Err(Error::new("fewer than two runs are left to train on once a fold is held out"));
        }
        let model = train::fit(&rest, options)?;
        let own = answer(&model, &dataset, |at| folds[at] == fold);
        shown = shown.map_or_else(|| show(&model, &dataset, &own), Ok).map(Some)?;
        answers.extend(own);
    }
    let method =
        format!("{} runs, groups or blocks of time in {count} folds, each held out whole", samples.run_count());
    let evaluation = conclude(&dataset, &answers, kind.clone(), method, shown.expect("a dataset has samples"));
    let folds = Folds { samples, of_sample: &folds };
    let compare = || folds.compare(&options.lesson(recipe, &kind), evaluation.rmse, observer);
    Ok(Evaluation { transfer: (!options.teachers.is_empty()).then(compare), ..evaluation })
}

/// Scores `model` on `data`. The runs that it was trained on are left out.
pub fn evaluate_model(model: &Model, data: &Data, maps: &Maps, observer: &dyn Observer) -> Result<Evaluation> {
    let mut experience = Experience::load(data, maps, model.kind(), model.footprint(), observer)?;
    let trained_on = model.chain().fingerprints;
    let seen: Vec<_> =
        experience.drives.extract_if(.., |drive| trained_on.binary_search(&drive.fingerprint).is_ok()).collect();
    match (seen.first(), experience.drives.is_empty()) {
        (Some(first), true) => {
            let cause = "the model was trained on this and every other run given; give new ones, or cross-validate without --model";
            return Err(Error::in_file(&first.name, cause));
        }
        (Some(first), false) => {
            let cause = format!("runs that the model was trained on were left out: {}, such as this", seen.len());
            observer.notice(Notice::Note(Error::in_file(&first.name, cause)));
        }
        (None, _) => {}
    }
    let dataset = Dataset::new(&experience, model.chain().recipe, observer)?;
    let (answers, runs) = (answer(model, &dataset, |_| true), experience.drives.len());
    let method =
        format!("the given model, on {runs} run{} that it was not trained on", if runs == 1 { "" } else { "s" });
    Ok(conclude(&dataset, &answers, model.kind().to_string(), method, show(model, &dataset, &answers)?))
}
