//! Figures as text in rows and columns, the same on a terminal and on a page.

use groundsense_learn::scores::Spread;
use serde::Serialize;

use crate::terrain::Comparison;
use crate::training::Tried;
use crate::{Candidate, Fitting};

/// Text in rows and columns.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    #[allow(missing_docs)]
    pub title: String,
    #[allow(missing_docs)]
    pub header: Vec<String>,
    #[allow(missing_docs)]
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns hold words. The others hold numbers, and align right.
    pub text_columns: usize,
    /// What a reader must know to read it; may be empty.
    pub note: String,
}

impl Table {
    pub(super) fn new(
        title: &str,
        header: &[&str],
        text_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|name| printable(name)).collect();
        let rows = rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        Self { title: printable(title), header, rows, text_columns, note: String::new() }
    }

    pub(super) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: printable_lines(&note.into()), ..self }
    }
}

/// A control character in a user's name would steer a terminal, or begin a row of its own.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// As [`printable`], for text of several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// So many of a `thing`, in words.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

pub fn or_dash<T>(value: Option<T>, show: impl Fn(T) -> String) -> String {
    value.map_or_else(|| "-".into(), show)
}

pub fn percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

pub fn percent_spread(spread: Spread) -> String {
    format!("{} ± {}", percent(spread.mean), percent(spread.deviation))
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.1} s"),
        1e-3.. => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

/// Its star comes first, so that a column's digits line up.
pub fn p_value(p: f64) -> String {
    format!("{}{p:.4}", if p < Comparison::SIGNIFICANCE { "* " } else { "" })
}

/// What a budget cost, in the `score` that its job is trained for.
pub fn fitting(fitting: &Fitting, score: &str) -> Table {
    let row = |(mark, own): (&str, &Candidate)| {
        let [flash, ram] = [own.needs.flash(), own.needs.ram()].map(|bytes| format!("{:.1}", bytes as f64 / 1024.0));
        vec![mark.into(), own.classifiers.clone(), own.features.to_string(), flash, ram, percent(own.score)]
    };
    let marked = ["chosen"].into_iter().chain(std::iter::repeat("")).zip(&fitting.candidates);
    let loss = fitting.unlimited.score - fitting.candidates.first().map_or(0.0, |own| own.score);
    let header = ["", "classifiers", "features", "flash KB", "RAM KB", &format!("{score} %")];
    Table::new("Within the budget", &header, 2, [("no budget", &fitting.unlimited)].into_iter().chain(marked).map(row))
        .noting(format!(
            "The budget cost {} points. Flash and RAM include the library's code and stack.",
            percent(loss)
        ))
}

/// What training tried. The note names the chosen, and goes on with `more`.
pub fn classifiers(tried: &[Tried], more: &str) -> Table {
    let row = |own: &Tried| {
        let power = or_dash((own.power > 0.0).then_some(own.power), |power| format!("{power:.2}"));
        vec![own.classifier.clone(), own.parameters.clone(), percent(own.accuracy), power]
    };
    let chosen: Vec<_> = tried.iter().filter(|own| own.power > 0.0).map(|own| &*own.classifier).collect();
    Table::new("Classifiers", &["classifier", "parameters", "held-out %", "weight"], 2, tried.iter().map(row))
        .noting(format!("Chose {}{more}", chosen.join(" + ")))
}
