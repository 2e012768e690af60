//! A model's answers over one labelled drive, beside the truth.

use std::ops::Range;

use groundsense_learn::path::stretches;

use crate::terrain::dataset::drives::due_class;
use crate::terrain::{Model, Status, Timeline, Tracker};

/// An answer, and how sure it was.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub truth: usize,
    pub answer: usize,
    pub confidence: f32,
}

pub struct Step {
    /// The frame before which the window ends.
    pub end: usize,
    /// The window alone, against the class at its middle.
    pub single: Verdict,
    pub filtered: Verdict,
    pub status: Status,
}

pub struct Trace {
    pub steps: Vec<Step>,
    beliefs: Vec<f32>,
    labels: Vec<u8>,
    rate: f64,
}

impl Trace {
    pub fn run(model: &Model, frames: &[f32], labels: &[u8]) -> Self {
        let chain = model.chain();
        let (window, mut steps, mut beliefs) = (chain.window(), Vec::new(), Vec::new());
        Tracker::new(model).answer_run(frames, |answer| {
            let end = window + steps.len() * chain.hop;
            let (truth, confidence) =
                (labels[end - window.div_ceil(2)].into(), answer.raw_probabilities[answer.raw_label]);
            let single = Verdict { truth, answer: answer.raw_label, confidence };
            let truth = due_class(labels, end, window, chain.hop);
            let filtered = Verdict { truth, answer: answer.label, confidence: answer.confidence() };
            steps.push(Step { end, single, filtered, status: answer.status });
            beliefs.extend_from_slice(answer.probabilities);
        });
        Self { steps, beliefs, labels: labels.to_vec(), rate: chain.rate.into() }
    }

    /// For each change of terrain, the seconds until the filter names the new one; `None` if it never does.
    pub fn delays(&self) -> impl Iterator<Item = Option<f64>> {
        stretches(&self.labels).skip(1).map(|Range { start, end }| {
            let class = usize::from(self.labels[start]);
            let later = &self.steps[self.steps.partition_point(|step| step.end <= start)..];
            let noticed = later.iter().take_while(|step| step.end <= end).find(|step| step.filtered.answer == class)?;
            Some((noticed.end - start) as f64 / self.rate)
        })
    }

    /// The first minutes, for a plot. `start` is the first frame's time.
    pub fn timeline(&self, title: String, start: f64) -> Timeline {
        let shown = &self.steps[..self.steps.len().min(1500)];
        let classes = self.beliefs.len() / self.steps.len().max(1);
        Timeline {
            title,
            times: shown.iter().map(|step| start + step.end as f64 / self.rate).collect(),
            truth: shown.iter().map(|step| self.labels[step.end - 1].into()).collect(),
            single: shown.iter().map(|step| step.single.answer).collect(),
            filtered: shown.iter().map(|step| step.filtered.answer).collect(),
            beliefs: (0..classes)
                .map(|class| self.beliefs[class..].iter().step_by(classes).take(shown.len()).copied().collect())
                .collect(),
        }
    }
}
