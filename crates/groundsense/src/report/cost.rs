//! The tables and the page of the cost jobs.

use base64::prelude::*;
use groundsense_formats::raster::{Picture, picture};
use minijinja::context;
use minijinja::value::Serde;

use super::plot::{Plot, Style, colour, legend};
use super::render;
use super::tables::{Table, or_dash, percent};
use crate::cost::{CostMap, Evaluation, Model, Shown, Transfer};

/// With three digits that mean something, whatever a cost's scale.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize)
}

/// What training saw, and its held-out scores.
pub fn model_tables(model: &Model) -> Vec<Table> {
    let (summary, limits) = (model.summary(), model.limits());
    let row = vec![
        format!("{:.0}", summary.seconds),
        figure(summary.mean),
        or_dash(summary.rmse, figure),
        figure(summary.mean_rmse),
    ];
    let note = format!(
        "{}; held out in {} runs, groups or blocks.\nA route may cross steps of {:.2} m and slopes of {:.0}°.",
        model.describe(),
        summary.runs,
        limits.step,
        limits.slope
    );
    let rows = summary.teachers.iter().map(|own| {
        vec![
            own.teacher.clone(),
            format!("{:.2}", own.weight),
            or_dash(own.agreement, |own| format!("{own:.2}")),
            or_dash(own.rmse, figure),
        ]
    });
    let check = summary
        .direct_rmse
        .map_or("They were taken on trust.".into(), |own| format!("With none, the held-out RMSE is {}.", figure(own)));
    let teachers = Table::new("Teachers", &["teacher", "weight", "agreement", "held-out RMSE"], 1, rows).noting(check);
    let own = Table::new("Cost", &["seconds of driving", "mean cost", "held-out RMSE", "RMSE of the mean"], 0, [row])
        .noting(note);
    [own, teachers].into_iter().filter(|table| !table.rows.is_empty()).collect()
}

/// How much of a map can be driven on.
pub fn map_tables(map: &CostMap) -> Vec<Table> {
    let (values, limits) = (&map.costs.values, map.limits);
    let share = |holds: fn(f32) -> bool| {
        percent(values.iter().filter(|&&value| holds(value)).count() as f64 / values.len() as f64)
    };
    let row = vec![values.len().to_string(), share(f32::is_finite), share(f32::is_infinite), share(f32::is_nan)];
    let note = format!(
        "Impassable: a step over {:.2} m or a slope over {:.0}° under the footprint.",
        limits.step, limits.slope
    );
    vec![Table::new("Cost map", &["cells", "passable %", "impassable %", "unknown %"], 0, [row]).noting(note)]
}

/// The held-out scores, and with teachers, what they gain by amount of driving and by epochs.
pub fn evaluation_tables(evaluation: &Evaluation) -> Vec<Table> {
    let Evaluation { cost, method, seconds, rmse, mean_rmse, relative_error, covered, .. } = evaluation;
    let row =
        vec![format!("{seconds:.0}"), figure(*rmse), figure(*mean_rmse), percent(*relative_error), percent(*covered)];
    let header = ["seconds", "RMSE", "RMSE of the mean", "mean error %", "within twice the uncertainty %"];
    let mut tables = vec![Table::new(&format!("Cost: {cost}"), &header, 0, [row]).noting(format!("Scored: {method}."))];
    if let Some(Transfer { by_amount, epochs_seconds, by_epochs }) = &evaluation.transfer {
        let row = |step: f64, direct: f64, transferred: f64| {
            vec![format!("{step:.0}"), figure(direct), figure(transferred), percent(1.0 - transferred / direct)]
        };
        let amounts = by_amount.iter().map(|own| row(own.seconds, own.direct, own.transferred));
        let epochs = by_epochs.iter().step_by(4).map(|own| row(own.epochs, own.direct, own.transferred));
        tables.extend([
            Table::new("RMSE by amount of driving", &["seconds", "direct", "transferred", "gain %"], 0, amounts)
                .noting("Each fold is scored after training on random whole runs of the others.".to_owned()),
            Table::new("RMSE of the networks by epochs", &["epochs", "direct", "transferred", "gain %"], 0, epochs)
                .noting(format!("Trained on {epochs_seconds:.0} s of driving, with every teacher trusted.")),
        ]);
    }
    tables
}

fn curves(transfer: &Transfer, mean_rmse: f64) -> [Plot; 2] {
    let plot = |title, x: &str, points: &[[f64; 3]], style| {
        let top = points.iter().flat_map(|own| [own[1], own[2]]).fold(mean_rmse, f64::max).min(3.0 * mean_rmse) * 1.05;
        let ends = points[0][0]..points[points.len() - 1][0];
        let mut plot = Plot::new(title, [495.0, 300.0], 0, (x, ends.clone()), ("held-out RMSE", 0.0..top));
        plot.line("the mean", "#999".into(), Style::Dashed, [(ends.start, mean_rmse), (ends.end, mean_rmse)]);
        for (way, name) in ["direct", "transferred"].into_iter().enumerate() {
            plot.line(name, colour(way), style, points.iter().map(|own| (own[0], own[way + 1].min(top))));
        }
        plot
    };
    let amounts: Vec<_> =
        transfer.by_amount.iter().map(|own| [own.seconds.ln(), own.direct, own.transferred]).collect();
    let epochs: Vec<_> = transfer.by_epochs.iter().map(|own| [own.epochs, own.direct, own.transferred]).collect();
    let mut by_amount = plot("By amount of driving", "seconds", &amounts, Style::Dotted);
    by_amount.label(transfer.by_amount.iter().map(|own| (own.seconds.ln(), format!("{:.0}", own.seconds))));
    [by_amount, plot("By epochs", "epochs", &epochs, Style::Plain)]
}

fn along(shown: &Shown) -> Plot {
    let all = || shown.series.iter().flatten();
    let (end, top) =
        (all().map(|own| own[0]).fold(0.0, f64::max), all().map(|own| own[1].max(own[2])).fold(0.0, f64::max) * 1.15);
    let mut plot = Plot::new("", [1000.0, 300.0], 0, ("seconds of driving", 0.0..end), ("cost", 0.0..top));
    for run in &shown.series {
        for pair in run.windows(2) {
            let [time, _, cost, deviation] = pair[0];
            plot.bar(
                String::new(),
                "#fbeccb".into(),
                time..pair[1][0],
                (cost - 2.0 * deviation).max(0.0)..(cost + 2.0 * deviation).min(top),
            );
        }
        for (which, name) in ["felt", "predicted"].into_iter().enumerate() {
            plot.line(name, colour(which), Style::Plain, run.iter().map(|own| (own[0], own[which + 1])));
        }
    }
    plot
}

/// The page of an evaluation, with its plots and maps.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let shown = &evaluation.shown;
    let maps =
        [("Height", &shown.heights, Picture::Heights), ("Cost, over all headings", &shown.costs, Picture::Costs)];
    let context = context! {
        tables => Serde(evaluation_tables(evaluation)),
        curves => Serde(evaluation.transfer.as_ref().map(|transfer| curves(transfer, evaluation.mean_rmse))),
        ways => Serde(legend(["direct", "transferred"])),
        costs => Serde(legend(["felt", "predicted"])),
        along => Serde(along(shown)),
        pictures => Serde(maps.map(|(title, grid, kind)| (title, BASE64_STANDARD.encode(picture(grid, kind, &shown.lines))))),
    };
    render("cost.html", context)
}
