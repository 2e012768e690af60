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
mod tables;
mod terrain_figures;
mod terrain_tables;
pub mod vehicle;
mod vehicle_tables;

pub use inspection::inspection_tables;
pub use map_tables::map_tables;
pub use tables::Table;
pub use terrain_tables::{comparison_tables, evaluation_tables, model_tables};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use crate::terrain::{Comparison, Evaluation};

fn render(template: &str, context: Value) -> String {
    let mut environment = Environment::new();
    let templates = [
        ("page.html", include_str!("page.html")),
        ("parts.html", include_str!("parts.html")),
        ("evaluation.html", include_str!("evaluation.html")),
        ("comparison.html", include_str!("comparison.html")),
        ("vehicle_evaluation.html", include_str!("vehicle_evaluation.html")),
        ("vehicle_comparison.html", include_str!("vehicle_comparison.html")),
        ("cost.html", include_str!("cost.html")),
        ("count.html", include_str!("count.html")),
    ];
    let page = templates.into_iter().try_for_each(|(name, source)| environment.add_template(name, source));
    page.and_then(|()| environment.get_template(template)?.render(context)).expect("the templates are tested")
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

/// The page of a comparison, with its plots.
pub fn comparison_page(comparison: &Comparison) -> String {
    let (tables, plots) = (comparison_tables(comparison), terrain_figures::comparison_plots(comparison));
    let (legend, pairs) = (terrain_figures::contender_legend(comparison), terrain_tables::significance(comparison));
    let context =
        context! { tables => Serde(tables), plots => Serde(plots), contenders => Serde(legend), pairs => Serde(pairs) };
    render("comparison.html", context)
}
