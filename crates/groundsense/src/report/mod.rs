//! Results for people: as [`Table`]s, which a terminal can print, and as pages of HTML.
//!
//! The functions here are for terrain, and those in [`vehicle`] and [`cost`] for the other jobs.
//!
//! A page is one file, with no script and nothing fetched. Users' text is escaped by the template engine.

pub mod cost;
mod count_figures;
mod inspection;
mod map_tables;
mod plot;
mod segmentation;
mod tables;
mod terrain_figures;
mod terrain_tables;
mod tracks;
pub mod vehicle;
mod vehicle_tables;

pub use inspection::inspection_tables;
pub use map_tables::map_tables;
pub(crate) use plot::colour;
pub use segmentation::segmentation_tables;
pub use tables::Table;
pub use terrain_tables::{comparison_tables, evaluation_tables, model_tables};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use crate::terrain::{Comparison, Evaluation, Segmentation, SurfaceMap};

fn render(template: &str, context: Value) -> String {
    let mut environment = Environment::new();
    let templates = [
        ("page.html", include_str!("page.html")),
        ("parts.html", include_str!("parts.html")),
        ("evaluation.html", include_str!("evaluation.html")),
        ("comparison.html", include_str!("comparison.html")),
        ("segmentation.html", include_str!("segmentation.html")),
        ("track.html", include_str!("track.html")),
        ("vehicle_evaluation.html", include_str!("vehicle_evaluation.html")),
        ("vehicle_comparison.html", include_str!("vehicle_comparison.html")),
        ("cost.html", include_str!("cost.html")),
        ("count.html", include_str!("count.html")),
    ];
    let page = templates.into_iter().try_for_each(|(name, source)| environment.add_template(name, source));
    page.and_then(|()| environment.get_template(template)?.render(context)).expect("the templates are tested")
}

/// What an exported model needs, and its files.
pub fn export_tables(export: &crate::export::Export) -> Vec<Table> {
    let (needs, files) = (export.needs, export.files.iter().map(|file| format!("\n  {}", file.display())));
    let rows = [("flash", [needs.flash(), needs.model, needs.code]), ("RAM", [needs.ram(), needs.memory, needs.stack])];
    let rows = rows.map(|(name, bytes)| [name.into()].into_iter().chain(bytes.map(|own| own.to_string())).collect());
    let table = Table::new("Bytes on a Cortex-M4F", &["", "in all", "model or memory", "code or stack"], 1, rows);
    vec![table.noting(format!("Wrote{}", files.collect::<String>()))]
}

/// The page of an evaluation, with its plots.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let figures = terrain_figures::EvaluationFigures::of(evaluation);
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
        spectra => Serde(terrain_figures::spectra(&segmentation.spectra, &labels)),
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
    let (tables, plots) = (comparison_tables(comparison), terrain_figures::comparison_plots(comparison));
    let (legend, pairs) = (terrain_figures::contender_legend(comparison), terrain_tables::significance(comparison));
    let context =
        context! { tables => Serde(tables), plots => Serde(plots), contenders => Serde(legend), pairs => Serde(pairs) };
    render("comparison.html", context)
}
