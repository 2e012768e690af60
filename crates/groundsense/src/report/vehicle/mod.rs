//! The tables and pages of the vehicle jobs.

mod figures;
mod tables;

use minijinja::context;
use minijinja::value::Serde;

use crate::report::plot::{Plot, Style, colour, legend, span};
use crate::report::render;
use crate::report::tables::percent;
use crate::vehicle::{Comparison, Count, Evaluation};
use figures::CountFigures;
use tables::intervals;
pub use tables::{comparison_tables, count_tables, evaluation_tables, model_tables};

/// The page of an evaluation, with its plots.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let points = || evaluation.spectra.iter().flatten();
    let octaves = 30_f64.log2()..points().map(|point| point.0).fold(100.0, f64::max).log2();
    let y = ("level against its mean (dB)", span(points().map(|point| point.1)));
    let mut spectra = Plot::new("", [1000.0, 300.0], 0, ("frequency (Hz)", octaves), y);
    spectra.label([50, 100, 200, 500, 1000, 2000, 5000].map(|hertz| (f64::from(hertz).log2(), hertz.to_string())));
    for (class, own) in evaluation.spectra.iter().enumerate() {
        spectra.line(
            &evaluation.classes[class],
            colour(class),
            Style::Plain,
            own.iter().map(|&(hertz, level)| (hertz.log2(), level)),
        );
    }
    let context = context! {
        evaluation => Serde(evaluation),
        tables => Serde(evaluation_tables(evaluation)),
        reliability => Serde(Plot::reliability(&[("clips".into(), &evaluation.scores)])),
        classes => Serde(legend(evaluation.classes.iter().map(String::as_str))),
        spectra => Serde(spectra),
    };
    render("vehicle_evaluation.html", context)
}

/// The page of a comparison, with the paper's Figure 3.
pub fn comparison_page(comparison: &Comparison) -> String {
    let (measures, contenders) = (["accuracy", "macro-F1"], &comparison.contenders);
    let mut scores = Plot::new("", [1000.0, 300.0], 0, ("classifier", 0.0..contenders.len() as f64), ("%", 0.0..100.0));
    scores.label(contenders.iter().zip(0..).map(|(own, at)| (f64::from(at) + 0.5, own.classifier.into())));
    for (own, at) in contenders.iter().zip(0..) {
        for (which, share) in [own.accuracy.mean, own.macro_f1].into_iter().enumerate() {
            let (left, name) =
                (f64::from(at) + 0.2 + 0.3 * which as f64, format!("{} {} %", measures[which], percent(share)));
            scores.bar(name, colour(which), left..left + 0.3, 0.0..100.0 * share);
        }
    }
    let context = context! { tables => Serde(comparison_tables(comparison)), scores => Serde(scores), measures => Serde(legend(measures)) };
    render("vehicle_comparison.html", context)
}

/// The page of a count that was made [for a report](crate::vehicle::CountOptions::for_report).
pub fn count_page(count: &Count) -> String {
    let (tables, figures) = (count_tables(count), CountFigures::of(count));
    render(
        "count.html",
        context! { tables => Serde(tables), figures => Serde(figures), intervals => Serde(intervals(count)) },
    )
}
