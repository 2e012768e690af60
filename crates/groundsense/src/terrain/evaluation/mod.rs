//! Scores models on groups that they have not seen.

pub(super) mod compare;
pub(super) mod spectra;
pub(super) mod trace;
mod trials;

use std::collections::HashSet;

use groundsense_data::{Error, Notice, Result};
use groundsense_learn::scores::Spread;
use serde::Serialize;

use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::{Slice, Split};
use crate::terrain::{Model, Scores, Spectra, SurfaceMap, TrainOptions, training};
use crate::{Data, Observer};
use trials::Trials;

/// The filtered answers on held-out signals, spliced so that the terrain changes every `dwell` seconds.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct SplicedScores {
    pub dwell: f64,
    pub scores: Scores,
}

/// The seconds from a change of terrain until the filter names the new one.
#[derive(Clone, Debug, Serialize)]
pub struct Delay {
    /// Whether the changes are splices, for want of enough real ones.
    pub spliced: bool,
    #[allow(missing_docs)]
    pub changes: usize,
    /// The changes that were not noticed before the next.
    pub missed: usize,
    /// The median over the others.
    pub median: Option<f32>,
    /// Their 90th percentile.
    pub slow: Option<f32>,
}

/// How one held-out recording did, window by window.
#[derive(Clone, Debug, Serialize)]
pub struct RecordingScore {
    #[allow(missing_docs)]
    pub file: String,
    #[allow(missing_docs)]
    pub windows: u64,
    #[allow(missing_docs)]
    pub accuracy: f64,
    /// The true class of its commonest mistake.
    pub truth: String,
    /// What that class was taken for.
    pub taken_for: String,
}

/// Belief against truth along one drive. Each list has a value for each answer.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Timeline {
    pub title: String,
    pub times: Vec<f64>,
    pub truth: Vec<usize>,
    pub single: Vec<usize>,
    pub filtered: Vec<usize>,
    /// A list for each class.
    pub beliefs: Vec<Vec<f32>>,
}

/// The outcome of [`evaluate`] or [`evaluate_model`].
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    #[allow(missing_docs)]
    pub classes: Vec<String>,
    /// What was held out, in words.
    pub method: String,
    /// Each window alone, against the class at its middle.
    pub single: Scores,
    /// The filter, on the recordings as they are.
    pub filtered: Scores,
    /// Empty if no fold holds two classes.
    pub spliced: Vec<SplicedScores>,
    /// The single-window accuracy of each fold.
    pub fold_accuracy: Vec<f64>,
    /// Its spread over the folds; `None` for a given model.
    pub fold_spread: Option<Spread>,
    #[allow(missing_docs)]
    pub delay: Delay,
    /// The share of windows that were `still`.
    pub still: f64,
    /// The share that were `unfamiliar`.
    pub unfamiliar: f64,
    /// The recordings with the lowest accuracy, the worst first.
    pub worst: Vec<RecordingScore>,
    #[allow(missing_docs)]
    #[serde(skip)]
    pub timelines: Vec<Timeline>,
    #[allow(missing_docs)]
    #[serde(skip)]
    pub spectra: Spectra,
    /// The labels along the tracks of the recordings that have positions.
    #[serde(skip)]
    pub labelled_map: SurfaceMap,
    /// The filtered answers along them.
    #[serde(skip)]
    pub answered_map: SurfaceMap,
}

/// How `split` holds groups out, in words.
pub(crate) fn describe(dataset: &Dataset, split: &Split<'_>) -> String {
    let (groups, folds) = (split.group_count(), split.fold_count());
    let method = match &split.lone_class_names(dataset)[..] {
        [] => format!("{groups} groups in {folds} folds, each group held out whole"),
        lone => format!(
            "{folds} folds; the only group of {} was held out in blocks, so expect less on another drive",
            lone.join(", ")
        ),
    };
    method + &dataset.unread_in_words()
}

/// Cross-validates all of training: each fold is scored by a model that was trained, search included, without it.
pub fn evaluate(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Evaluation> {
    let dataset = Dataset::load(data, options, observer)?.without_unread_channels(options.preset);
    let split = Split::fixed_or_by_group(&dataset, observer)?;
    training::note_lone_classes(&dataset, &split, observer);
    let mut trials = Trials::new(&dataset);
    for fold in 0..split.fold_count() {
        let (held_out, rest) = split.part(fold);
        let step = |done, total| observer.progress("evaluating", fold * total + done, split.fold_count() * total);
        trials.add(&training::fit(&dataset, &Split::by_group(rest, &dataset), options, &step)?, held_out);
    }
    Ok(trials.finish(describe(&dataset, &split), data, observer))
}

/// Scores `model` on `data`. Groups that hold a recording which it was trained on are left out.
pub fn evaluate_model(model: &Model, data: &Data, observer: &dyn Observer) -> Result<Evaluation> {
    let (dataset, trained_on) = (Dataset::load_for(model, data, observer)?, model.chain().fingerprints);
    let seen = dataset
        .pieces
        .iter()
        .filter(|piece| piece.fingerprints.iter().any(|own| trained_on.binary_search(own).is_ok()));
    let seen_groups: HashSet<usize> = seen.clone().map(|piece| piece.group).collect();
    let slices: Vec<_> =
        dataset.pieces.iter().filter(|piece| !seen_groups.contains(&piece.group)).map(Slice::whole).collect();
    match (seen.clone().next(), slices.is_empty()) {
        (None, true) => return Err(Error::new("no recording holds a labelled window")),
        (Some(piece), true) => {
            let cause = "the model was trained on this and every other group given; \
                         give new recordings, or cross-validate without --model";
            return Err(Error::in_file(&piece.name, cause));
        }
        _ => seen.for_each(|piece| {
            observer.notice(Notice::Note(Error::in_file(
                &piece.name,
                "the model was trained on it, so its group was left out",
            )));
        }),
    }
    let groups = slices.iter().map(|slice| slice.piece.group).collect::<HashSet<_>>().len();
    let mut trials = Trials::new(&dataset);
    trials.add(model, slices);
    let noun = if groups == 1 { "group" } else { "groups" };
    let method = format!("the given model, on {groups} {noun} that it was not trained on");
    Ok(trials.finish(method + &dataset.unread_in_words(), data, observer))
}
