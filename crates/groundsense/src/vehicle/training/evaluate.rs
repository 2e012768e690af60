//! Scores models on groups that they have not seen.

use std::collections::{BTreeMap, HashSet};

use groundsense_core::sound::spectral::{self, FRAME};
use groundsense_core::sound::{RATE, Recipe};
use groundsense_data::{Error, Notice, Result};
use serde::Serialize;

use super::dataset::{Clip, Dataset};
use super::folds::Split;
use super::train;
use crate::scores::{Scores, Spread};
use crate::vehicle::{Answer, Classifier, Status, TrainOptions, TriggerFile};
use crate::{Data, Observer};

const WORST_SHOWN: usize = 8;

/// How one held-out group did.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GroupScore {
    pub group: String,
    pub clips: u64,
    pub accuracy: f64,
}

/// A clip that was confidently taken for another class. Its label may be the mistake.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Mistake {
    pub file: String,
    /// Where in it, if the clip is a part.
    pub time: Option<f64>,
    pub truth: String,
    pub taken_for: String,
    pub confidence: f32,
}

/// The outcome of [`evaluate`] or [`evaluate_model`].
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    #[allow(missing_docs)]
    pub classes: Vec<String>,
    /// What was held out, in words.
    pub method: String,
    /// Of all held-out clips.
    #[serde(flatten)]
    pub scores: Scores,
    /// The macro-F1 of each fold.
    pub fold_macro_f1: Vec<f64>,
    /// Its spread over the folds; `None` for a given model.
    pub fold_spread: Option<Spread>,
    /// The share of clips that were `unfamiliar`.
    pub unfamiliar: f64,
    /// Of the groups with several clips, those with the lowest accuracy.
    pub worst: Vec<GroupScore>,
    /// The most confident first.
    pub mistakes: Vec<Mistake>,
    /// For each class: frequencies, with the mean decibels by which its clips lie there above their own mean.
    #[serde(skip)]
    pub spectra: Vec<Vec<(f64, f64)>>,
}

fn scores<'a>(answers: impl Iterator<Item = &'a (&'a Clip, Answer)> + Clone, classes: usize) -> Scores {
    Scores::new(answers.map(|(clip, answer)| (clip.label as usize, answer.label(), answer.confidence())), classes)
}

fn spectra(dataset: &Dataset) -> Vec<Vec<(f64, f64)>> {
    let bins = Recipe::bins_at(dataset.recipe.least_rate());
    let edges = spectral::band_edges(bins);
    let hertz = |band: usize| (edges[band] + edges[band + 1] - 1) as f64 / 2.0 * f64::from(RATE) / FRAME as f64;
    let of_class = |class: u32| {
        let kept = dataset.clips.iter().filter(|clip| clip.label == class && !clip.sound.is_empty());
        let shapes: Vec<_> =
            kept.map(|clip| crate::vehicle::naming::classifier::spectrum_shape(&clip.sound, bins)).collect();
        let mean = |band: usize| Spread::of(shapes.iter().map(|shape| f64::from(shape[band])));
        (0..spectral::BANDS)
            .filter_map(|band| Some((hertz(band), mean(band)?.mean * 10.0 * std::f64::consts::LOG10_E)))
            .collect()
    };
    (0..dataset.classes.len() as u32).map(of_class).collect()
}

fn answer_all<'a>(classifier: &mut Classifier<'_>, clips: Vec<&'a Clip>, dims: usize) -> Vec<(&'a Clip, Answer)> {
    clips.into_iter().map(|clip| (clip, classifier.answer_row(&clip.rows[..dims]))).collect()
}

fn conclude(dataset: &Dataset, by_fold: &[Vec<(&Clip, Answer)>], method: String) -> Evaluation {
    let (classes, all, mut by_group) = (dataset.classes.len(), by_fold.iter().flatten(), BTreeMap::<_, Vec<_>>::new());
    all.clone().for_each(|own| by_group.entry(own.0.group).or_default().push(own));
    let of_group = |(group, own): (usize, Vec<_>)| {
        let Scores { accuracy, confusion, .. } = scores(own.into_iter(), classes);
        GroupScore { group: dataset.groups[group].clone(), clips: confusion.total(), accuracy }
    };
    let mut worst: Vec<_> =
        by_group.into_iter().map(of_group).filter(|own| own.clips > 1 && own.accuracy < 1.0).collect();
    worst.sort_by(|a, b| a.accuracy.total_cmp(&b.accuracy));
    worst.truncate(WORST_SHOWN);
    let mut wrong: Vec<_> = all.clone().filter(|(clip, answer)| answer.label() != clip.label as usize).collect();
    wrong.sort_by(|a, b| b.1.confidence().total_cmp(&a.1.confidence()));
    let mistake = |(clip, answer): &(&Clip, Answer)| Mistake {
        file: clip.name.clone(),
        time: clip.time,
        truth: dataset.classes[clip.label as usize].clone(),
        taken_for: dataset.classes[answer.label()].clone(),
        confidence: answer.confidence(),
    };
    let fold_macro_f1: Vec<f64> = by_fold.iter().map(|own| scores(own.iter(), classes).macro_f1).collect();
    let is_unfamiliar = all.clone().map(|own| f64::from(own.1.status == Status::Unfamiliar));
    Evaluation {
        classes: dataset.classes.clone(),
        method,
        scores: scores(all, classes),
        fold_spread: Spread::of(fold_macro_f1.iter().copied()).filter(|_| by_fold.len() > 1),
        fold_macro_f1,
        unfamiliar: Spread::of(is_unfamiliar).unwrap_or_default().mean,
        worst,
        mistakes: wrong.into_iter().take(WORST_SHOWN).map(mistake).collect(),
        spectra: spectra(dataset),
    }
}

/// Cross-validates all of training: each fold is scored by a model that was trained, search included, without it.
pub fn evaluate(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Evaluation> {
    let dataset = Dataset::load(data, options, observer)?;
    let split = Split::of(&dataset, true, observer)?;
    let of_fold = |fold: u32| {
        observer.progress("evaluating", fold as usize, split.fold_count() as usize);
        let side =
            |is_held_out| split.clips.iter().filter(|own| (own.1 == fold) == is_held_out).map(|own| own.0).collect();
        let model = train::fit(&Split::by_group(&dataset, side(false)), options)?;
        Ok(answer_all(&mut Classifier::new(&model), side(true), dataset.dims()))
    };
    Ok(conclude(&dataset, &(0..split.fold_count()).map(of_fold).collect::<Result<Vec<_>>>()?, split.describe()))
}

/// Scores a model on `data`. The clips that it was trained on are left out.
pub fn evaluate_model(
    classifier: &Classifier<'_>,
    data: &Data,
    triggers: Option<&TriggerFile>,
    observer: &dyn Observer,
) -> Result<Evaluation> {
    let (dataset, trained_on) =
        (Dataset::load_for(classifier, data, triggers, observer)?, classifier.model().chain().fingerprints);
    let seen: Vec<_> =
        dataset.clips.iter().filter(|clip| trained_on.binary_search(&clip.fingerprint).is_ok()).collect();
    let seen_groups: HashSet<usize> = seen.iter().map(|clip| clip.group).collect();
    let clips: Vec<_> = dataset.clips.iter().filter(|clip| !seen_groups.contains(&clip.group)).collect();
    match (seen.first(), clips.is_empty()) {
        (None, true) => return Err(Error::new("no clip is labelled and long enough")),
        (Some(clip), true) => {
            let cause = "the model was trained on this and every other group given; \
                         give new clips, or cross-validate without --model";
            return Err(Error::in_file(&clip.name, cause));
        }
        (Some(clip), false) => {
            let cause = format!(
                "the model was trained on it; clips in the groups that it knows were left out: {}",
                dataset.clips.len() - clips.len()
            );
            observer.notice(Notice::Note(Error::in_file(&clip.name, cause)));
        }
        (None, false) => {}
    }
    let method = format!("the given model, on {} clips that it was not trained on", clips.len());
    Ok(conclude(&dataset, &[answer_all(&mut classifier.clone(), clips, dataset.dims())], method))
}
