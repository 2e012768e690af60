//! The tables and pages of the terrain jobs.

mod figures;
mod segmentation;
mod tables;
mod tracks;

use minijinja::context;
use minijinja::value::Serde;

use super::{plot, render};
use crate::terrain::{Comparison, Evaluation, Segmentation, SurfaceMap};
pub use segmentation::segmentation_tables;
pub use tables::{comparison_tables, evaluation_tables, model_tables};

/// The page of an evaluation, with its plots.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let figures = figures::EvaluationFigures::of(evaluation);
    let tables = evaluation_tables(evaluation);
    render(
        "evaluation.html",
        context! { evaluation => Serde(evaluation), tables => Serde(tables), figures => Serde(figures) },
    )
}

/// The page by which a person names the groups of a segmentation.
pub fn segmentation_page(segmentation: &Segmentation) -> String {
    let labels: Vec<String> = segmentation.groups.iter().map(|group| group.label.clone()).collect();
    let context = context! {
        tables => Serde(segmentation_tables(segmentation)),
        classes => Serde(plot::legend(labels.iter().map(String::as_str))),
        maps => Serde(tracks::plots(&segmentation.map, "", true)),
        timelines => Serde(segmentation::timelines(segmentation)),
        spectra => Serde(figures::spectra(&segmentation.spectra, &labels)),
    };
    render("segmentation.html", context)
}

/// The page of the surfaces along a track.
pub fn track_page(map: &SurfaceMap) -> String {
    let (classes, maps) = (plot::legend(map.classes.iter().map(String::as_str)), tracks::plots(map, "", true));
    render(
        "track.html",
        context! { classes => Serde(classes), maps => Serde(maps), lengths => Serde(tracks::lengths(map)) },
    )
}

/// The page of a comparison, with its plots.
pub fn comparison_page(comparison: &Comparison) -> String {
    let (tables, plots) = (comparison_tables(comparison), figures::comparison_plots(comparison));
    let (legend, pairs) = (figures::contender_legend(comparison), tables::significance(comparison));
    let context =
        context! { tables => Serde(tables), plots => Serde(plots), contenders => Serde(legend), pairs => Serde(pairs) };
    render("comparison.html", context)
}
