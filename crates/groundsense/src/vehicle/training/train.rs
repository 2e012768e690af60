//! From labelled clips to a model.

use groundsense_core::classify::Activation;
use groundsense_core::sound::{LONGEST_WINDOW, RATE, SHORTEST_WINDOW};
use groundsense_data::{Error, Result};
use groundsense_learn::novelty::FittedNovelty;
use groundsense_learn::scores::{Confusion, Reliability, judged};
use groundsense_learn::search::Grid;
use groundsense_learn::vehicle_model::VehicleParts;
use groundsense_learn::{Ensemble, Examples, Kind, Pace, Settings, balance, contrast};

use super::dataset::Dataset;
use super::folds::Split;
use crate::budget::{self, Candidate, Diet, Job};
use crate::export::Needs;
use crate::training::Tried;
use crate::vehicle::{Counter, Model, Preset, Summary, TriggerFile};
use crate::{Budget, Data, Observer};

/// The rows that the usual network learns from, repeats included. With more, it learns the sites.
const NETWORK_ROWS: usize = 25_600;
/// About this many rows are clustered, to tell unfamiliar sounds.
const NOVELTY_ROWS: usize = 3000;

/// How a model is trained.
#[derive(Clone, Debug, Default)]
pub struct TrainOptions {
    /// `None` is `auto`: LDA and a small network, blended where that helps. The paper's is its network.
    pub classifier: Option<Kind>,
    #[allow(missing_docs)]
    pub preset: Preset,
    /// The seconds around the loudest moment that are read, from 0.5 to 3. `None` is what every class's clips have.
    pub window: Option<f64>,
    /// The slowest rate of the sound that the model is to meet. `None` is that of the slowest clip.
    pub model_rate: Option<u32>,
    /// Each clip's trigger, whose measures join the features.
    pub triggers: Option<TriggerFile>,
    /// The model is the most accurate that fits it.
    pub budget: Budget,
    /// The same data and seed give the same model, byte for byte.
    pub seed: u64,
}

impl TrainOptions {
    pub(crate) fn grid(&self) -> Grid {
        if self.preset == Preset::Paper { Grid::SoundPaper } else { Grid::Default }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let [least, most] = [SHORTEST_WINDOW, LONGEST_WINDOW].map(|samples| samples as f64 / f64::from(RATE));
        if self.window.is_some_and(|window| !(least..=most.ceil()).contains(&window)) {
            return Err(Error::new(format!("the window must be {least} to {most:.0} s")));
        }
        if self.model_rate.is_some_and(|rate| rate < Counter::LEAST_RATE) {
            return Err(Error::new(format!("the model rate must be at least {} Hz", Counter::LEAST_RATE)));
        }
        Ok(())
    }
}

/// Trains a model on `data`, for macro-F1. Parameters and calibration are fitted on folds of whole groups.
pub fn train(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Model> {
    let dataset = Dataset::load(data, options, observer)?;
    let split = Split::of(&dataset, false, observer)?;
    observer.progress("training", 0, 1);
    fit(&split, options)
}

/// The classes' weights, and with them the held-out posteriors of the first `clips` rows. The paper has none.
pub(crate) fn weigh(ensemble: &Ensemble, examples: &Examples, clips: usize, preset: Preset) -> (Vec<f32>, Vec<f32>) {
    let mut held_out = ensemble.held_out();
    let weights = match preset {
        Preset::Paper => vec![1.0; examples.classes],
        Preset::Default => balance::fit(&examples.labels, &held_out, &examples.counts()),
    };
    held_out.truncate(clips * examples.classes);
    balance::apply(&weights, &mut held_out);
    (weights, held_out)
}

pub(crate) fn fit(split: &Split<'_>, options: &TrainOptions) -> Result<Model> {
    if !options.budget.is_set() {
        return fit_on(None, split, options);
    }
    let measure = |model: &Model| Candidate {
        classifiers: budget::in_words(&model.summary().tried),
        features: model.chain().recipe.dims() + model.columns().len(),
        needs: Needs::of_vehicle(model),
        score: model.summary().macro_f1,
    };
    let job = Job {
        classes: split.dataset.classes.len(),
        classifier: options.classifier,
        features: if options.preset == Preset::Paper { &[] } else { &[usize::MAX] },
        has_quick_head: false,
        fit: &|diet| fit_on(diet, split, options),
        measure: &measure,
    };
    let (mut model, fitting) = job.fit_within(options.budget, &|_, _| {})?;
    model.fitting = Some(fitting);
    Ok(model)
}

/// What `auto` blends. A search, a larger network, trees and the SVM add time, and nothing on groups held out.
fn usual_blend(split: &Split<'_>, examples: &Examples, seed: u64) -> Ensemble {
    let shrinkage = (examples.dims as f32 / (3 * examples.len()) as f32).clamp(0.03, 0.5);
    let pace = Pace { epochs: Some(NETWORK_ROWS.div_ceil(examples.len())), rate: None };
    let settings =
        [Settings::Lda { shrinkage }, Settings::Mlp { hidden: 32, activation: Activation::Relu, dropout: 0.3, pace }];
    // The twins learn from the rows as they are, or the fold that each is scored on would have had a say.
    let set_apart = || {
        let groups = split.clips.iter().map(|own| own.0.group as u32).cycle().take(examples.len());
        contrast::set_apart(examples, &groups.collect::<Vec<_>>())
    };
    let (mut ensemble, apart) = rayon::join(|| Ensemble::fit(&settings, Grid::Default, examples, seed), set_apart);
    ensemble.refit(&apart, seed);
    ensemble
}

fn fit_on(diet: Option<&Diet>, split: &Split<'_>, options: &TrainOptions) -> Result<Model> {
    let (dataset, (examples, scaling)) = (split.dataset, split.examples());
    if split.fold_count() < 2 {
        return Err(Error::new("too few clips are left to train on once a fold is held out"));
    }
    let blend = || match (options.classifier, options.preset, diet) {
        (None, Preset::Default, None) => usual_blend(split, &examples, options.seed),
        (kind, ..) => Diet::ensemble(diet, kind.unwrap_or(Kind::Mlp), options.grid(), &examples, options.seed),
    };
    let novelty = || FittedNovelty::fit(&examples.thinned(NOVELTY_ROWS), &[], Diet::clusters(diet, examples.classes));
    let (ensemble, novelty) = rayon::join(blend, novelty);
    let (class_weights, held_out) = weigh(&ensemble, &examples, split.clips.len(), options.preset);
    let confusion = Confusion::of(&examples.labels, &held_out, examples.classes);
    let summary = Summary {
        tried: ensemble.members.iter().map(Tried::of).collect(),
        clips: split.clips.len(),
        groups: split.group_count(),
        lone_classes: split.lone_classes.clone(),
        macro_f1: confusion.macro_f1(),
        accuracy: confusion.accuracy(),
        calibration_error: Reliability::of(judged(&examples.labels, &held_out, examples.classes)).expected_error,
        confusion,
    };
    let mut fingerprints: Vec<u32> = split.clips.iter().map(|own| own.0.fingerprint).collect();
    fingerprints.sort_unstable();
    fingerprints.dedup();
    let parts = VehicleParts {
        recipe: dataset.recipe,
        classes: &dataset.classes,
        columns: &dataset.columns,
        scaling: &scaling,
        ensemble: &ensemble,
        class_weights: &class_weights,
        novelty: &novelty,
        fingerprints: &fingerprints,
        summary: &serde_json::to_string(&summary).map_err(Error::new)?,
    };
    Model::from_bytes(&parts.to_bytes())
}
