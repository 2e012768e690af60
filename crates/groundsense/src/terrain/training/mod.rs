//! From labelled recordings to a model.
//!
//! A `Design` turns windows into features, and a `Head` adds the classifiers that read them. Each classifier has a twin
//! for each fold, which never saw it. The twins' answers fit the calibration, the filter and the watch for new ground.

mod auto;
pub(super) mod design;
mod head;
pub(super) mod suspects;
mod trainer;
mod twins;

use groundsense_data::{Error, Notice, Result, checkpoint};

use super::dataset::Dataset;
use super::dataset::folds::Split;
use super::{Model, Preset, TrainOptions};
use crate::budget::{self, Candidate, Job};
use crate::export::Needs;
use crate::{Data, Observer};
use trainer::Trainer;

/// The numbers of features that are tried within a budget.
const FEATURES: [usize; 5] = [usize::MAX, 160, 96, 56, 32];

/// Trains a model on `data`.
///
/// Parameters, calibration and the filter are all fitted on folds of whole groups.
pub fn train(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Model> {
    let dataset = Dataset::load(data, options, observer)?.without_unread_channels(options.preset);
    let split = Split::of(&dataset)?;
    note_lone_classes(&dataset, &split, observer);
    fit(&dataset, &split, options, &|done, total| observer.progress("training", done, total))
}

pub(crate) fn note_lone_classes(dataset: &Dataset, split: &Split<'_>, observer: &dyn Observer) {
    if !split.lone_classes.is_empty() {
        observer.notice(Notice::Note(Error::new(format!(
            "only one recording or group holds {}; it was held out in blocks, \
             which scores higher than another drive will",
            split.lone_class_names(dataset).join(", ")
        ))));
    }
}

/// Trains on the slices of `split`. `step` hears how many steps are done, of how many.
pub(crate) fn fit(
    dataset: &Dataset,
    split: &Split<'_>,
    options: &TrainOptions,
    step: &dyn Fn(usize, usize),
) -> Result<Model> {
    let trainer = Trainer::new(dataset, split, options)?;
    if !options.budget.is_set() {
        return trainer.fit(None, step);
    }
    let measure = |model: &Model| Candidate {
        classifiers: budget::in_words(&model.summary().tried) + model.chain().quick.map_or("", |_| ", half windows"),
        features: model.chain().main.dims(),
        needs: Needs::of_terrain(model),
        score: model.summary().accuracy,
    };
    let job = Job {
        classes: dataset.classes.len(),
        classifier: options.classifier,
        features: if options.preset == Preset::Paper { &[] } else { &FEATURES },
        has_quick_head: trainer.has_halves(),
        fit: &|diet| trainer.fit(diet, &|_, _| checkpoint()),
        measure: &measure,
    };
    let (mut model, fitting) = job.fit_within(options.budget, step)?;
    model.fitting = Some(fitting);
    Ok(model)
}
