//! Measures of answers against the truth.

use groundsense_core::simd::argmax;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// How often each class was given each answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Confusion {
    /// `[truth][answer]`
    pub counts: Vec<Vec<u64>>,
}

impl Confusion {
    /// No answers yet.
    pub fn new(classes: usize) -> Self {
        Self { counts: vec![vec![0; classes]; classes] }
    }

    /// The confusion of the largest of each row of `posteriors`.
    pub fn of(labels: &[u32], posteriors: &[f32], classes: usize) -> Self {
        let mut confusion = Self::new(classes);
        labels
            .iter()
            .zip(posteriors.chunks_exact(classes))
            .for_each(|(&label, row)| confusion.add(label as usize, argmax(row)));
        confusion
    }

    /// Counts one answer.
    #[inline]
    pub fn add(&mut self, truth: usize, answer: usize) {
        self.counts[truth][answer] += 1;
    }

    /// The number of answers.
    pub fn total(&self) -> u64 {
        self.counts.iter().flatten().sum()
    }

    /// The share of right answers.
    pub fn accuracy(&self) -> f64 {
        self.counts.iter().enumerate().map(|(class, row)| row[class]).sum::<u64>() as f64 / self.total().max(1) as f64
    }

    /// The share of a class's rows that were answered rightly; `None` if it has none.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows: u64 = self.counts[class].iter().sum();
        (rows > 0).then(|| self.counts[class][class] as f64 / rows as f64)
    }

    /// The share of the answers that named `class` and were right; `None` if none named it.
    pub fn precision(&self, class: usize) -> Option<f64> {
        let answers: u64 = self.counts.iter().map(|row| row[class]).sum();
        (answers > 0).then(|| self.counts[class][class] as f64 / answers as f64)
    }

    /// The mean F1 of the classes that occur as a truth or as an answer.
    pub fn macro_f1(&self) -> f64 {
        let f1 = |class: usize| {
            let mentions =
                self.counts[class].iter().sum::<u64>() + self.counts.iter().map(|row| row[class]).sum::<u64>();
            (mentions > 0).then(|| 2.0 * self.counts[class][class] as f64 / mentions as f64)
        };
        Spread::of((0..self.counts.len()).filter_map(f1)).map_or(0.0, |spread| spread.mean)
    }
}

/// For each row of `posteriors`: its largest value, and whether that is the label's.
pub fn judged(labels: &[u32], posteriors: &[f32], classes: usize) -> impl Iterator<Item = (f32, bool)> + Clone {
    posteriors.chunks_exact(classes).zip(labels).map(|(row, &label)| (row[argmax(row)], argmax(row) == label as usize))
}

/// The answers whose confidence fell in one tenth of the range.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct ReliabilityBin {
    pub answers: u64,
    pub confidence: f64,
    pub accuracy: f64,
}

/// Whether confidences mean what they say.
#[derive(Clone, Debug, Serialize)]
pub struct Reliability {
    /// The bins that hold any answers.
    pub bins: Vec<ReliabilityBin>,
    /// The mean gap between a bin's confidence and its accuracy, weighted by its answers.
    pub expected_error: f64,
}

impl Reliability {
    /// From each answer's confidence and whether it was right.
    pub fn of(answers: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut sums = [(0, 0.0, 0.0); 10];
        for (confidence, is_right) in answers {
            let (count, confidences, right) = &mut sums[((confidence * 10.0) as usize).min(9)];
            *count += 1;
            *confidences += f64::from(confidence);
            *right += f64::from(is_right);
        }
        let bin = |&(answers, confidences, right): &(u64, f64, f64)| {
            (answers > 0).then(|| ReliabilityBin {
                answers,
                confidence: confidences / answers as f64,
                accuracy: right / answers as f64,
            })
        };
        let total = sums.iter().map(|sums| sums.0).sum::<u64>().max(1) as f64;
        let expected_error =
            sums.iter().map(|(_, confidences, right)| (confidences - right).abs()).sum::<f64>() / total;
        Self { bins: sums.iter().filter_map(bin).collect(), expected_error }
    }
}

/// A mean, and the sample standard deviation about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

impl Spread {
    /// `None` without values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (!values.is_empty()).then(|| Self { mean, deviation: (squares / (values.len() - 1).max(1) as f64).sqrt() })
    }
}

/// The value that this `share` of `values` does not exceed; `None` without values.
pub fn quantile(mut values: Vec<f32>, share: f64) -> Option<f32> {
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The two-tailed p-value of Student's t-test on the pairs of `a` and `b`; `None` with fewer than two.
pub fn paired_t_test(a: &[f64], b: &[f64]) -> Option<f64> {
    let Spread { mean, deviation } = Spread::of(a.iter().zip(b).map(|(a, b)| a - b))?;
    let distribution = StudentsT::new(0.0, 1.0, a.len() as f64 - 1.0).ok()?;
    Some(2.0 * distribution.sf(mean.abs() / (deviation.max(1e-12) / (a.len() as f64).sqrt())))
}
