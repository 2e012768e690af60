//! How many vehicles really passed, given what was counted and how the detector and classifier err.
//!
//! The answers are the true counts times the held-out rates of confusion, plus chance. Solving for the
//! true counts assumes no usual mix of classes, so an hour of only trucks is not pulled toward cars.

use nalgebra::{DMatrix, DVector};

use crate::scores::Confusion;

/// Deviations to either side that hold 95 %.
const DEVIATIONS: f64 = 1.96;

/// How the detector did against a count by hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// Vehicles that were found.
    pub hits: f64,
    /// Vehicles that were not.
    pub missed: f64,
    /// Findings that were no vehicle.
    pub false_alarms: f64,
}

#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    variance: f64,
}

impl Detection {
    fn correct(&self, found: Estimate) -> Estimate {
        let (findings, vehicles) = (self.hits + self.false_alarms, self.hits + self.missed);
        // Half an error of each kind keeps a short, flawless check from promising certainty.
        let [precision, recall] = [findings, vehicles].map(|all| (self.hits + 0.5) / (all + 1.0));
        let (gain, mean) = (precision / recall, found.mean * precision / recall);
        let chance = found.mean * precision * (1.0 - precision) + mean.max(1.0) * (1.0 - recall);
        let of_rates = mean * mean * (2.0 - precision - recall) / (self.hits + 1.0);
        Estimate { mean, variance: gain * gain * found.variance + chance + of_rates }
    }
}

/// Ranges that hold the true counts about 95 times in 100. Each also holds the count itself.
pub struct Ranges {
    /// `[(answer, truth)]`
    rates: DMatrix<f64>,
    /// `None` for a classifier that tells too little.
    inverse: Option<DMatrix<f64>>,
    trials: Vec<f64>,
    detection: Option<Detection>,
}

impl Ranges {
    /// Without a `detection`, the detector is taken to be right.
    pub fn new(confusion: &Confusion, detection: Option<Detection>) -> Self {
        let classes = confusion.counts.len();
        let trials: Vec<f64> = confusion.counts.iter().map(|row| row.iter().sum::<u64>() as f64 + 1.0).collect();
        let rate =
            |answer, truth: usize| (confusion.counts[truth][answer] as f64 + 1.0 / classes as f64) / trials[truth];
        let rates = DMatrix::from_fn(classes, classes, rate);
        Self {
            inverse: rates.clone().try_inverse().filter(|inverse| inverse.iter().all(|gain| gain.abs() < 1e3)),
            rates,
            trials,
            detection,
        }
    }

    fn range(&self, found: Estimate, counted: u64, most: f64) -> [u64; 2] {
        let clamped = Estimate { mean: found.mean.clamp(0.0, most), ..found };
        let (Estimate { mean, variance }, most) = match self.detection {
            Some(detection) => {
                let all = detection.correct(Estimate { mean: most, variance: 0.0 });
                (detection.correct(clamped), all.mean + DEVIATIONS * all.variance.sqrt())
            }
            None => (clamped, most),
        };
        let [low, high] = [-1.0, 1.0].map(|side| (mean + side * DEVIATIONS * variance.sqrt()).min(most).round() as u64);
        [low.min(counted), high.max(counted)]
    }

    /// The range of all vehicles, where `total` were counted; `None` without a `detection`.
    pub fn of_total(&self, total: u64) -> Option<[u64; 2]> {
        self.detection.map(|_| self.range(Estimate { mean: total as f64, variance: 0.0 }, total, total as f64))
    }

    /// The range of each class, where these `answers` were given, and `unnamed` more vehicles got none.
    pub fn of_classes(&self, answers: &[u64], unnamed: u64) -> Vec<[u64; 2]> {
        let (named, unnamed) = (answers.iter().sum::<u64>() as f64, unnamed as f64);
        let Some(inverse) = self.inverse.as_ref().filter(|_| named > 0.0) else {
            let all = named + unnamed;
            return answers
                .iter()
                .map(|&own| self.range(Estimate { mean: 0.0, variance: all * all }, own, all))
                .collect();
        };
        let truths = inverse * DVector::from_iterator(answers.len(), answers.iter().map(|&count| count as f64));
        // What one vehicle of each true class adds, in the mean, to the square of each class's estimate.
        let squares = inverse.map(|gain| gain * gain) * &self.rates;
        let of_class = |class: usize| {
            let from = |truth: usize| {
                let count = truths[truth].clamp(0.0, named).max(0.5);
                count * (1.0 + count / self.trials[truth]) * (squares[(class, truth)] - f64::from(class == truth))
            };
            let (growth, share) = (1.0 + unnamed / named, (truths[class].clamp(0.0, named) + 1.0) / (named + 2.0));
            let variance =
                growth * growth * (0..answers.len()).map(from).sum::<f64>() + growth * unnamed * share * (1.0 - share);
            self.range(Estimate { mean: growth * truths[class], variance }, answers[class], named + unnamed)
        };
        (0..answers.len()).map(of_class).collect()
    }
}
