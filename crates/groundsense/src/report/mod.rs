//! Results for people: as [`Table`]s, which a terminal can print, and as pages of HTML.
//!
//! The functions here are for terrain, and those in [`vehicle`] and [`cost`] for the other jobs.
//!
//! A page is one file, with no script and nothing fetched. Users' text is escaped by the template engine.

pub mod cost;
mod inspection;
mod map_tables;
mod plot;
mod tables;
mod terrain;
pub mod vehicle;

pub use inspection::inspection_tables;
pub use map_tables::map_tables;
pub(crate) use plot::colour;
pub use tables::Table;
pub use terrain::{
    comparison_page, comparison_tables, evaluation_page, evaluation_tables, model_tables, segmentation_page,
    segmentation_tables, track_page,
};

use minijinja::{Environment, Value};

fn render(template: &str, context: Value) -> String {
    let mut environment = Environment::new();
    let templates = [
        ("page.html", include_str!("templates/page.html")),
        ("parts.html", include_str!("templates/parts.html")),
        ("evaluation.html", include_str!("templates/evaluation.html")),
        ("comparison.html", include_str!("templates/comparison.html")),
        ("segmentation.html", include_str!("templates/segmentation.html")),
        ("track.html", include_str!("templates/track.html")),
        ("vehicle_evaluation.html", include_str!("templates/vehicle_evaluation.html")),
        ("vehicle_comparison.html", include_str!("templates/vehicle_comparison.html")),
        ("cost.html", include_str!("templates/cost.html")),
        ("count.html", include_str!("templates/count.html")),
    ];
    let page = templates.into_iter().try_for_each(|(name, source)| environment.add_template(name, source));
    let page = page.and_then(|()| environment.get_template(template)?.render(context));
    tables::printable_lines(&page.expect("the templates are tested")) + "\n"
}

/// What an exported model needs, and its files.
pub fn export_tables(export: &crate::export::Export) -> Vec<Table> {
    let (needs, files) = (export.needs, export.files.iter().map(|file| format!("\n  {}", file.display())));
    let rows = [("flash", [needs.flash(), needs.model, needs.code]), ("RAM", [needs.ram(), needs.memory, needs.stack])];
    let rows = rows.map(|(name, bytes)| [name.into()].into_iter().chain(bytes.map(|own| own.to_string())).collect());
    let table = Table::new("Bytes on a Cortex-M4F", &["", "in all", "model or memory", "code or stack"], 1, rows);
    vec![table.noting(format!("Wrote{}", files.collect::<String>()))]
}
