//! Gathers models' answers on held-out slices into an evaluation.

use std::collections::BTreeMap;

use groundsense_learn::Random;
use groundsense_learn::scores::{Spread, quantile};
use rand::SeedableRng;

use super::trace::{Trace, Verdict};
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::drives::{self, Drive};
use crate::terrain::dataset::folds::Slice;
use crate::terrain::track::held_out_maps;
use crate::terrain::{Delay, Evaluation, Model, RecordingScore, Scores, Spectra, SplicedScores, Status};
use crate::{Data, Observer};

const SPLICED_DWELLS: [f64; 2] = [10.0, 30.0];
const WORST_SHOWN: usize = 8;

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
pub struct Trials<'a> {
    dataset: &'a Dataset,
    recorded: Vec<(Slice<'a>, Trace)>,
    spliced: [Vec<Trace>; 2],
    fold_accuracy: Vec<f64>,
}

impl<'a> Trials<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self { dataset, recorded: Vec::new(), spliced: Default::default(), fold_accuracy: Vec::new() }
    }

    pub fn add(&mut self, model: &Model, slices: Vec<Slice<'a>>) {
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

    pub fn finish(self, method: String, data: &Data, observer: &dyn Observer) -> Evaluation {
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
