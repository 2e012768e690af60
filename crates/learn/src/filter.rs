//! Fits the adaptive Bayes filter to streams of held-out posteriors.

use groundsense_core::simd::{ln_in_place, normalise};
use groundsense_core::track::{Belief, Filter, FilterSettings};
use rayon::prelude::*;

use crate::scores::Confusion;
use crate::search::Grid;
use crate::{Words, calibration};

/// Successive windows, as classifiers that never saw them answered.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// Rows of the main head's log-posteriors.
    pub logs: Vec<f32>,
    /// Those of the quick head, if there is one.
    pub quick_logs: Option<Vec<f32>>,
    /// The class that each answer should name.
    pub truth: Vec<u32>,
    /// Whether the robot stood still in each window.
    pub still: Vec<bool>,
}

/// What a [`Filter`] borrows.
#[derive(Clone, Debug)]
pub struct FittedFilter {
    #[allow(missing_docs)]
    pub settings: FilterSettings,
    log_priors: Vec<f32>,
    changes: Vec<f32>,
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
    /// `confusion` is that of the held-out single windows. `overlap` is how many windows hold each sample.
    /// [`Grid::Paper`] takes the posteriors at face value, and fits only the factor and the bounds.
    pub fn fit(streams: &[Stream], confusion: &Confusion, log_priors: Vec<f32>, overlap: f32, grid: Grid) -> Self {
        let no_memory = 1.0 / log_priors.len() as f32;
        let has_quick = streams.iter().any(|stream| stream.quick_logs.is_some());
        let settings = FilterSettings {
            least_stay: 0.8,
            most_stay: 0.99,
            factor: 1.1,
            main_power: 1.0,
            quick_power: 0.0,
            prior_power: 1.0,
            report_power: 1.0,
        };
        let mut axes: Vec<Axis> = vec![
            (|own| &mut own.most_stay, vec![0.8, 0.95, 0.99, 0.999, 0.9999]),
            (|own| &mut own.least_stay, vec![no_memory, 0.6, 0.8, 0.95, 0.99, 0.999, 0.9999]),
            (|own| &mut own.factor, vec![1.001, 1.02, 1.1, 1.4, 2.0, 4.0]),
        ];
        let mut starts = vec![settings, FilterSettings { least_stay: no_memory, factor: 2.0, ..settings }];
        if grid == Grid::Default {
            // Evidence is counted about once when its power is one over the overlap.
            let once = 1.0 / overlap.max(1.0);
            let powers = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0].map(|times| times * once);
            axes.push((|own| &mut own.main_power, powers.into_iter().filter(|&power| power <= 2.0).collect()));
            axes.push((|own| &mut own.prior_power, vec![0.0, 0.5, 1.0]));
            starts[1] =
                FilterSettings { least_stay: 0.999, most_stay: 0.999, main_power: (2.0 * once).min(1.0), ..settings };
            starts[0].main_power = once;
            if has_quick {
                axes.insert(0, (|own| &mut own.quick_power, powers.to_vec()));
                starts
                    .iter_mut()
                    .for_each(|start| (start.quick_power, start.main_power) = (2.0 * start.main_power, once / 2.0));
            }
        }
        let mut fitted = Self { settings, log_priors, changes: changes(confusion) };
        let climbed: Vec<_> = starts.into_par_iter().map(|start| fitted.climb(start, &axes, streams)).collect();
        fitted.settings = climbed.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(settings, |(best, _)| best);
        if grid == Grid::Default {
            fitted.calibrate(streams);
        }
        fitted
    }

    /// Improves one number at a time.
    fn climb(&self, start: FilterSettings, axes: &[Axis], streams: &[Stream]) -> (FilterSettings, f64) {
        let mut tried = vec![start];
        let mut best = (start, self.merit(start, streams));
        for (field, values) in axes.iter().cycle().take(2 * axes.len()) {
            for &value in values {
                let mut settings = best.0;
                *field(&mut settings) = value;
                // The bound that was set pushes the other along.
                settings.least_stay = settings.least_stay.min(settings.most_stay);
                *field(&mut settings) = value;
                settings.most_stay = settings.most_stay.max(settings.least_stay);
                if !tried.contains(&settings) {
                    tried.push(settings);
                    let merit = self.merit(settings, streams);
                    best = if merit > best.1 { (settings, merit) } else { best };
                }
            }
        }
        best
    }

    /// Accuracy and macro-F1 count alike, so that a rare terrain is not given up for a common one.
    fn merit(&self, settings: FilterSettings, streams: &[Stream]) -> f64 {
        let (filter, mut confusion) = (Filter { settings, ..self.filter() }, Confusion::new(self.log_priors.len()));
        for stream in streams {
            run(&filter, stream, |truth, belief| confusion.add(truth, belief.class()));
        }
        confusion.accuracy() + confusion.macro_f1()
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

    pub(crate) fn write(&self, words: &mut Words) {
        words.array(&[self.settings]).array(&self.log_priors).array(&self.changes);
    }
}

/// Filters `stream`, and shows `visit` the truth and the belief at each window.
pub fn run(filter: &Filter<'_>, stream: &Stream, mut visit: impl FnMut(usize, &Belief<Vec<f32>>)) {
    let mut evidence = stream.logs.clone();
    filter.weigh(&mut evidence, stream.quick_logs.as_deref());
    let mut belief = filter.start(vec![0.0; 2 * filter.classes()]);
    for ((evidence, &still), &truth) in evidence.chunks_exact(filter.classes()).zip(&stream.still).zip(&stream.truth) {
        if !still {
            filter.advance(&mut belief, evidence);
        }
        visit(truth as usize, &belief);
    }
}
