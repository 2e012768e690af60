//! The plots of the terrain pages.

use serde::Serialize;

use super::tables::named_scores;
use super::tracks;
use crate::report::plot::{Legend, Plot, Style, colour, legend, span};
use crate::terrain::{Comparison, DwellScores, Evaluation, Spectra, Timeline};

#[derive(Serialize)]
pub struct EvaluationFigures {
    classes: Legend,
    reliability: Plot,
    reliability_legend: Legend,
    timelines: Vec<Plot>,
    maps: Vec<Plot>,
    spectra: Vec<Plot>,
}

fn timeline(timeline: &Timeline, classes: &[String]) -> Option<Plot> {
    let Timeline { title, times, truth, single, filtered, beliefs } = timeline;
    let mut plot =
        Plot::new(title, [1000.0, 240.0], 3, ("time (s)", *times.first()?..*times.last()?), ("belief", 0.0..1.0));
    for (name, own) in [("truth", truth), ("filtered", filtered), ("single", single)] {
        plot.band(name, times, own, classes);
    }
    for (class, beliefs) in beliefs.iter().enumerate() {
        plot.line(
            &classes[class],
            colour(class),
            Style::Plain,
            times.iter().zip(beliefs).map(|(&time, &belief)| (time, belief.into())),
        );
    }
    Some(plot)
}

/// A plot for each channel, with a line for each class.
pub fn spectra(spectra: &Spectra, classes: &[String]) -> Vec<Plot> {
    let spectrum = |(channel, by_class): (&String, &Vec<Vec<f64>>)| {
        let x = ("frequency (Hz)", 0.0..spectra.hertz.last().copied().unwrap_or(1.0));
        let mut plot = Plot::new(channel, [330.0, 230.0], 0, x, ("power density (dB)", span(by_class.concat())));
        for (class, levels) in by_class.iter().enumerate() {
            plot.line(
                &classes[class],
                colour(class),
                Style::Plain,
                spectra.hertz.iter().copied().zip(levels.iter().copied()),
            );
        }
        plot
    };
    spectra.channels.iter().zip(&spectra.decibels).map(spectrum).collect()
}

impl EvaluationFigures {
    pub fn of(evaluation: &Evaluation) -> Self {
        let classes = &evaluation.classes;
        let labelled = tracks::plots(&evaluation.labelled_map, ", as labelled", false);
        let answered = tracks::plots(&evaluation.answered_map, ", as answered", false);
        let curves: Vec<_> = named_scores(evaluation).take(3).collect();
        Self {
            classes: legend(classes.iter().map(String::as_str)),
            reliability: Plot::reliability(&curves),
            reliability_legend: legend(curves.iter().map(|(name, _)| name.as_str())),
            timelines: evaluation.timelines.iter().filter_map(|own| timeline(own, classes)).collect(),
            maps: labelled.into_iter().zip(answered).flat_map(<[Plot; 2]>::from).collect(),
            spectra: spectra(&evaluation.spectra, classes),
        }
    }
}

pub fn contender_legend(comparison: &Comparison) -> Legend {
    legend(comparison.contenders.iter().map(|own| own.classifier))
}

/// The paper's Figure 2: the filtered accuracy by dwell, and its gain over single windows.
pub fn comparison_plots(comparison: &Comparison) -> [Plot; 2] {
    let (dwell, all) =
        (format!("dwell ({})", comparison.dwell_unit), comparison.contenders.iter().flat_map(|own| &own.dwells));
    let plot = |title, name, value: fn(&DwellScores) -> f64| {
        let (x, y) = ((&*dwell, span(all.clone().map(|at| at.dwell))), (name, span(all.clone().map(value))));
        let mut plot = Plot::new(title, [495.0, 340.0], 0, x, y);
        let dwells = comparison.contenders.iter().take(1).flat_map(|own| &own.dwells);
        plot.label(dwells.map(|at| (at.dwell, at.dwell.to_string())));
        for (index, own) in comparison.contenders.iter().enumerate() {
            plot.line(own.classifier, colour(index), Style::Dotted, own.dwells.iter().map(|at| (at.dwell, value(at))));
        }
        plot
    };
    [
        plot("Filtered accuracy", "accuracy (%)", |at| 100.0 * at.filtered.mean),
        plot("Gain over single windows", "points", |at| 100.0 * (at.filtered.mean - at.single.mean)),
    ]
}
