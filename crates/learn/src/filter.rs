//! Fits the adaptive Bayes filter to streams of held-out posteriors.

use groundsense_core::simd::{ln_in_place, normalise};
use groundsense_core::track::{Belief, Filter, FilterSettings};
use groundsense_data::checkpoint;
use rayon::prelude::*;

use crate::scores::Confusion;
use crate::{Words, calibration};

/// Mistakes come a recording at a time, so a gain below about half a point does not carry over to other drives.
const LEAST_GAIN: f64 = 0.012;

/// Successive windows, as classifiers that never saw them answered.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// Rows of the main head's log-posteriors.
    pub logs: Vec<f32>,
    /// Those of the quick head, if there is one.
    pub quick_logs: Option<Vec<f32>>,
    /// The class that each answer should name.
    pub truth: Vec<u32>,
    /// Whether each window leaves the belief as it is, because the robot has stopped.
    pub stopped: Vec<bool>,
}

/// What is fitted, and to what end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// The factor and the bounds, for accuracy. Posteriors count in full, with the priors divided out.
    Paper,
    /// Those, and how much of the priors is divided out, which matters where classes differ in size.
    PaperAndPriors,
    /// Everything, for accuracy and macro-F1 alike, so that a rare terrain is not given up for a common one.
    Field {
        /// How many windows hold each sample.
        overlap: f32,
    },
}

/// What a [`Filter`] borrows.
#[derive(Clone, Debug)]
pub struct FittedFilter {
    #[allow(missing_docs)]
    pub settings: FilterSettings,
    log_priors: Vec<f32>,
    changes: Vec<f32>,
}

/// The logarithm of each class's share of `counts`.
pub fn log_priors(counts: &[usize]) -> Vec<f32> {
    let (total, classes) = (counts.iter().sum::<usize>() as f32, counts.len() as f32);
    // A class without rows has no posterior to speak of, and dividing by its prior would invent one.
    counts.iter().map(|&count| if count == 0 { 1.0 / classes } else { count as f32 / total }.ln()).collect()
}

/// A change from j leads to i in proportion to how often i is taken for j, times the recall of i.
fn changes(confusion: &Confusion) -> Vec<f32> {
    let classes = confusion.counts.len();
    // Any terrain may follow any other, so the rates are smoothed by a fixed share, not a fixed count.
    let rate = |truth: usize, answer: usize| {
        let counts = &confusion.counts[truth];
        counts[answer] as f32 / counts.iter().sum::<u64>().max(1) as f32 + 0.1
    };
    let share = |from, to| if from == to { 0.0 } else { rate(to, from) * rate(to, to) };
    let mut changes: Vec<f32> = (0..classes * classes).map(|at| share(at / classes, at % classes)).collect();
    changes.chunks_exact_mut(classes).for_each(normalise);
    changes
}

/// One number of the settings, and the values to try for it.
type Axis = (fn(&mut FilterSettings) -> &mut f32, Vec<f32>);

impl FittedFilter {
    /// `confusion` is that of the held-out single windows.
    pub fn fit(streams: &[Stream], confusion: &Confusion, log_priors: Vec<f32>, tuning: Tuning) -> Self {
        let no_memory = 1.0 / log_priors.len() as f32;
        let mut start = FilterSettings {
            least_stay: no_memory,
            most_stay: 0.95,
            factor: 2.0,
            main_power: 1.0,
            quick_power: 0.0,
            prior_power: 1.0,
            report_power: 1.0,
            rewind: 0,
        };
        let mut axes: Vec<Axis> = vec![
            (|own| &mut own.most_stay, vec![0.6, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999]),
            (|own| &mut own.least_stay, vec![no_memory, 0.6, 0.8, 0.95, 0.99, 0.999]),
            (|own| &mut own.factor, vec![1.002, 1.02, 1.1, 1.4, 2.0, 4.0, 64.0]),
        ];
        if tuning != Tuning::Paper {
            axes.insert(0, (|own| &mut own.prior_power, vec![0.0, 0.5, 1.0]));
        }
        if let Tuning::Field { overlap } = tuning {
            // These came within a few tenths of a point of the best on wheeled robots and on walkers alike.
            let power = (8.0 / overlap).min(1.0);
            let (most_stay, factor) = (1.0 - (0.01 / overlap).max(1e-4), 1.0 + 0.25 / overlap);
            start = FilterSettings { least_stay: 0.6, most_stay, factor, main_power: power, prior_power: 0.5, ..start };
            // A stop is noticed once it fills a quarter of a window.
            start.rewind = (overlap / 4.0) as u32;
            let powers = [0.06, 0.15, 0.4, 1.0].map(|share| share * power);
            axes.push((|own| &mut own.main_power, powers.to_vec()));
            if streams.iter().any(|stream| stream.quick_logs.is_some()) {
                // With a long hop, the ends of the windows miss some of the samples.
                let share = if overlap >= 2.0 { 0.7 } else { 0.0 };
                (start.main_power, start.quick_power) = ((1.0 - share) * power, share * power);
                axes.push((|own| &mut own.quick_power, powers.to_vec()));
            }
        }
        let mut fitted = Self { settings: start, log_priors, changes: changes(confusion) };
        let is_for_field = matches!(tuning, Tuning::Field { .. });
        fitted.settings = fitted.climb(&axes, streams, is_for_field);
        if is_for_field {
            fitted.calibrate(streams);
        }
        fitted
    }

    /// Improves one number at a time.
    fn climb(&self, axes: &[Axis], streams: &[Stream], is_for_field: bool) -> FilterSettings {
        let least_gain = if is_for_field { LEAST_GAIN } else { 0.0 };
        let merit = |settings| {
            let confusion = self.confusion(settings, streams);
            confusion.accuracy() + if is_for_field { confusion.macro_f1() } else { 0.0 }
        };
        let (mut best, mut tried) = ((self.settings, merit(self.settings)), vec![self.settings]);
        for (field, values) in axes.iter().cycle().take(3 * axes.len()) {
            let with = |&value: &f32| {
                let mut settings = best.0;
                *field(&mut settings) = value;
                // The bound that was set pushes the other along.
                settings.least_stay = settings.least_stay.min(settings.most_stay);
                *field(&mut settings) = value;
                FilterSettings { most_stay: settings.most_stay.max(settings.least_stay), ..settings }
            };
            let fresh: Vec<_> = values.iter().map(with).filter(|settings| !tried.contains(settings)).collect();
            let merits: Vec<f64> = fresh.par_iter().map(|&settings| merit(settings)).collect();
            let winner = fresh.iter().copied().zip(merits).max_by(|a, b| a.1.total_cmp(&b.1));
            best = winner.filter(|winner| winner.1 > best.1 + least_gain).unwrap_or(best);
            tried.extend(fresh);
        }
        best.0
    }

    fn confusion(&self, settings: FilterSettings, streams: &[Stream]) -> Confusion {
        let (filter, mut confusion) = (Filter { settings, ..self.filter() }, Confusion::new(self.log_priors.len()));
        for stream in streams {
            run(&filter, stream, |truth, belief| confusion.add(truth, belief.class()));
        }
        confusion
    }

    fn calibrate(&mut self, streams: &[Stream]) {
        let (filter, mut beliefs) = (self.filter(), Vec::new());
        for stream in streams {
            run(&filter, stream, |_, belief| {
                let start = beliefs.len();
                beliefs.resize(start + filter.classes(), 0.0);
                filter.report(belief, &mut beliefs[start..]);
            });
        }
        ln_in_place(&mut beliefs);
        let truth: Vec<u32> = streams.iter().flat_map(|stream| &stream.truth).copied().collect();
        if !truth.is_empty() {
            self.settings.report_power = calibration::fit(&[&beliefs], &truth).powers[0].min(2.0);
        }
    }

    /// The filter that applies it.
    pub fn filter(&self) -> Filter<'_> {
        Filter { settings: self.settings, log_priors: &self.log_priors, changes: &self.changes }
    }

    /// Appends what `Filter::read` reads.
    pub fn write(&self, words: &mut Words) {
        words.array(&[self.settings]).array(&self.log_priors).array(&self.changes);
    }
}

/// Filters `stream`, and shows `visit` the truth and the belief at each window.
pub fn run(filter: &Filter<'_>, stream: &Stream, mut visit: impl FnMut(usize, &Belief<Vec<f32>>)) {
    checkpoint();
    let mut evidence = stream.logs.clone();
    filter.weigh(&mut evidence, stream.quick_logs.as_deref());
    let mut belief = filter.start(vec![0.0; filter.storage_len()]);
    for ((evidence, &stopped), &truth) in
        evidence.chunks_exact(filter.classes()).zip(&stream.stopped).zip(&stream.truth)
    {
        if stopped {
            filter.rest(&mut belief);
        } else {
            filter.advance(&mut belief, evidence);
        }
        visit(truth as usize, &belief);
    }
}
