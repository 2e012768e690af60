//! Scores models on groups that they have not seen.

use std::collections::{BTreeMap, HashSet};

use groundsense_data::{Error, Notice, Result};
use groundsense_learn::Random;
use groundsense_learn::scores::{Spread, quantile};
use rand::SeedableRng;
use serde::Serialize;

use super::dataset::Dataset;
use super::drives::{self, Drive};
use super::folds::{Slice, Split};
use super::trace::{Trace, Verdict};
use super::track::held_out_maps;
use super::{Model, Scores, Spectra, Status, SurfaceMap, TrainOptions, train};
use crate::{Data, Observer};

const SPLICED_DWELLS: [f64; 2] = [10.0, 30.0];
const WORST_SHOWN: usize = 8;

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

impl Scores {
    fn of(verdicts: impl Iterator<Item = Verdict> + Clone, classes: usize) -> Self {
        Self::new(verdicts.map(|verdict| (verdict.truth, verdict.answer, verdict.confidence)), classes)
    }

    fn single<'a>(traces: impl Iterator<Item = &'a Trace> + Clone, classes: usize) -> Self {
        Self::of(traces.flat_map(|trace| &trace.steps).map(|step| step.single), classes)
    }

    fn filtered<'a>(traces: impl Iterator<Item = &'a Trace> + Clone, classes: usize) -> Self {
        Self::of(traces.flat_map(|trace| &trace.steps).map(|step| step.filtered), classes)
    }
}

/// What models have answered on the slices that were held out from them.
struct Trials<'a> {
    dataset: &'a Dataset,
    recorded: Vec<(Slice<'a>, Trace)>,
    spliced: [Vec<Trace>; 2],
    fold_accuracy: Vec<f64>,
}

impl<'a> Trials<'a> {
    fn new(dataset: &'a Dataset) -> Self {
        Self { dataset, recorded: Vec::new(), spliced: Default::default(), fold_accuracy: Vec::new() }
    }

    fn add(&mut self, model: &Model, slices: Vec<Slice<'a>>) {
        let (classes, before) = (self.dataset.classes.len(), self.recorded.len());
        let random = &mut Random::seed_from_u64(self.fold_accuracy.len() as u64);
        for (dwell, traces) in SPLICED_DWELLS.into_iter().zip(&mut self.spliced) {
            let Drive { frames, labels } =
                Drive::of(drives::splice(&slices, &[self.dataset.frames_in(dwell)], classes, random));
            if labels.len() >= self.dataset.window && labels.iter().any(|&label| label != labels[0]) {
                traces.push(Trace::run(model, &frames, &labels));
            }
        }
        self.recorded
            .extend(slices.into_iter().map(|slice| (slice.clone(), Trace::run(model, slice.frames(), slice.labels()))));
        self.fold_accuracy.push(Scores::single(self.recorded[before..].iter().map(|own| &own.1), classes).accuracy);
    }

    fn worst(&self) -> Vec<RecordingScore> {
        let (names, mut by_file) = (&self.dataset.classes, BTreeMap::<_, Vec<_>>::new());
        self.recorded.iter().for_each(|(slice, trace)| by_file.entry(&slice.piece.name).or_default().push(trace));
        let score = |(file, traces): (&String, Vec<&Trace>)| {
            let Scores { accuracy, confusion, .. } = Scores::single(traces.into_iter(), names.len());
            let mistakes = (0..names.len()).flat_map(|truth| (0..names.len()).map(move |answer| (truth, answer)));
            let (truth, answer) =
                mistakes.filter(|(a, b)| a != b).max_by_key(|&(truth, answer)| confusion.counts[truth][answer])?;
            let (truth, taken_for) = (names[truth].clone(), names[answer].clone());
            (accuracy < 1.0).then(|| RecordingScore {
                file: file.clone(),
                windows: confusion.total(),
                accuracy,
                truth,
                taken_for,
            })
        };
        let mut scores: Vec<_> = by_file.into_iter().filter_map(score).collect();
        scores.sort_by(|a, b| a.accuracy.total_cmp(&b.accuracy));
        scores.truncate(WORST_SHOWN);
        scores
    }

    fn finish(self, method: String, data: &Data, observer: &dyn Observer) -> Evaluation {
        let (classes, worst) = (self.dataset.classes.len(), self.worst());
        let slices: Vec<_> = self.recorded.iter().map(|own| own.0.clone()).collect();
        let recorded = self.recorded.iter().map(|own| &own.1);
        let is_spliced = !drives::has_changes(&slices) && !self.spliced[0].is_empty();
        let changing: Vec<&Trace> =
            if is_spliced { self.spliced[0].iter().collect() } else { recorded.clone().collect() };
        let delays: Vec<Option<f64>> = changing.iter().flat_map(|trace| trace.delays()).collect();
        let noticed: Vec<f32> = delays.iter().flatten().map(|&delay| delay as f32).collect();

        let shown = |(slice, trace): &(Slice<'_>, Trace), remark: &str| {
            let start = slice.piece.times[slice.range.start];
            // Times since 1970 would not fit on an axis.
            trace.timeline(format!("{}{remark}", slice.piece.name), if start < 1e6 { start } else { 0.0 })
        };
        let mut timelines = Vec::new();
        let busiest = self
            .recorded
            .iter()
            .max_by_key(|(slice, _)| slice.stretches().count())
            .filter(|own| own.0.stretches().count() > 1);
        timelines.extend(busiest.map(|own| shown(own, "")));
        let title = format!("Held-out recordings, spliced every {} s", SPLICED_DWELLS[0]);
        timelines.extend(changing.first().filter(|_| is_spliced).map(|trace| trace.timeline(title, 0.0)));
        let is_new = |score: &&RecordingScore| busiest.is_none_or(|(slice, _)| slice.piece.name != score.file);
        let of_worst = worst
            .first()
            .filter(is_new)
            .and_then(|score| self.recorded.iter().find(|own| own.0.piece.name == score.file));
        timelines.extend(of_worst.map(|own| shown(own, ", the recording that went worst")));

        let steps = || recorded.clone().flat_map(|trace| &trace.steps);
        let share =
            |status| steps().filter(|step| step.status == status).count() as f64 / steps().count().max(1) as f64;
        let spliced = SPLICED_DWELLS.into_iter().zip(&self.spliced).filter(|(_, traces)| !traces.is_empty());
        let [labelled_map, answered_map] = held_out_maps(self.dataset, &self.recorded, data, observer);
        Evaluation {
            classes: self.dataset.classes.clone(),
            method,
            single: Scores::single(recorded.clone(), classes),
            filtered: Scores::filtered(recorded.clone(), classes),
            spliced: spliced
                .map(|(dwell, traces)| SplicedScores { dwell, scores: Scores::filtered(traces.iter(), classes) })
                .collect(),
            fold_spread: Spread::of(self.fold_accuracy.iter().copied()).filter(|_| self.fold_accuracy.len() > 1),
            fold_accuracy: self.fold_accuracy.clone(),
            delay: Delay {
                spliced: is_spliced,
                changes: delays.len(),
                missed: delays.len() - noticed.len(),
                median: quantile(noticed.clone(), 0.5),
                slow: quantile(noticed, 0.9),
            },
            still: share(Status::Still),
            unfamiliar: share(Status::Unfamiliar),
            worst,
            timelines,
            spectra: Spectra::of(self.dataset, &slices),
            labelled_map,
            answered_map,
        }
    }
}

/// How `split` holds groups out, in words.
pub(super) fn describe(dataset: &Dataset, split: &Split<'_>) -> String {
    let (groups, folds) = (split.group_count(), split.fold_count());
    match &split.lone_class_names(dataset)[..] {
        [] => format!("{groups} groups in {folds} folds, each group held out whole"),
        lone => format!(
            "{folds} folds; the only group of {} was held out in blocks, so expect less on another drive",
            lone.join(", ")
        ),
    }
}

/// Cross-validates all of training: each fold is scored by a model that was trained, search included, without it.
pub fn evaluate(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Evaluation> {
    let dataset = Dataset::load(data, options, observer)?.without_unread_channels(options.preset);
    let split = Split::fixed_or_by_group(&dataset, observer)?;
    train::note_lone_classes(&dataset, &split, observer);
    let mut trials = Trials::new(&dataset);
    for fold in 0..split.fold_count() {
        let (held_out, rest) = split.part(fold);
        let step = |done, total| observer.progress("evaluating", fold * total + done, split.fold_count() * total);
        trials.add(&train::fit(&dataset, &Split::by_group(rest, &dataset), options, &step)?, held_out);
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
    Ok(trials.finish(format!("the given model, on {groups} {noun} that it was not trained on"), data, observer))
}
