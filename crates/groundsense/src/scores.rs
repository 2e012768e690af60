//! Measures of answers against the truth.

pub use groundsense_learn::scores::*;
use serde::Serialize;

/// How a set of answers did. Shares run from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Scores {
    pub accuracy: f64,
    pub macro_f1: f64,
    /// For each class; `None` for one that never occurred.
    pub recall: Vec<Option<f64>>,
    pub confusion: Confusion,
    pub reliability: Reliability,
}

impl Scores {
    /// From each true class, the answer, and its confidence.
    pub(crate) fn new(answers: impl Iterator<Item = (usize, usize, f32)> + Clone, classes: usize) -> Self {
        let mut confusion = Confusion::new(classes);
        answers.clone().for_each(|(truth, answer, _)| confusion.add(truth, answer));
        Self {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.macro_f1(),
            recall: (0..classes).map(|class| confusion.recall(class)).collect(),
            confusion,
            reliability: Reliability::of(answers.map(|(truth, answer, confidence)| (confidence, truth == answer))),
        }
    }
}
