//! The table and the timelines by which a person names the groups of `terrain segment`.

use std::ops::Range;

use crate::report::plot::{Plot, Style, colour, span};
use crate::report::tables::{Table, percent};
use crate::terrain::{Group, Segmentation, Survey};

/// A longer recording is drawn in several rows, of which all recordings together get about [`MOST_ROWS`].
const ROW_SECONDS: f64 = 600.0;
const MOST_ROWS: f64 = 60.0;
/// The most points in a row's line.
const MOST_POINTS: usize = 1000;

/// Each group's share and level, and where its longest stretch is.
pub fn segmentation_tables(segmentation: &Segmentation) -> Vec<Table> {
    let Segmentation { groups, recordings, left_out, .. } = segmentation;
    let row = |(index, group): (usize, &Group)| {
        let all = recordings.iter().flat_map(|own| own.stretches.iter().map(move |stretch| (&own.file, stretch)));
        let longest =
            all.filter(|own| own.1.group == index).max_by_key(|(_, own)| ((own.end - own.start) * 1e3) as u64);
        vec![
            group.label.clone(),
            longest.map_or(String::new(), |(file, own)| format!("{file}, {:.0} to {:.0} s", own.start, own.end)),
            percent(group.share),
            format!("{:.0}", group.seconds),
            group.stretches.to_string(),
            group.recordings.to_string(),
            format!("{:.3}", group.level),
        ]
    };
    let header = ["label", "longest stretch", "share %", "seconds", "stretches", "recordings", "level"];
    let unread = (left_out.unread > 0).then(|| format!("\nRecordings that could not be read: {}.", left_out.unread));
    vec![Table::new("Groups, from the smoothest", &header, 2, groups.iter().enumerate().map(row)).noting(format!(
        "Left out: {:.0} s of standing still, and {:.0} s at changes or unlike the rest.{}",
        left_out.still,
        left_out.unsorted,
        unread.unwrap_or_default()
    ))]
}

/// The `times` of one recording, whose axis counts from `zero`.
fn timeline(survey: &Survey, groups: &[Group], times: Range<f64>, zero: f64, width: f64, levels: &Range<f64>) -> Plot {
    let axis = if zero == 0.0 { "time (s)".into() } else { format!("seconds after {zero}") };
    let x = (&*axis, times.start - zero..times.end - zero);
    let mut plot = Plot::new(&survey.file, [width, 150.0], 0, x, ("level (dB)", levels.clone()));
    for own in survey.stretches.iter().filter(|own| own.start < times.end && times.start < own.end) {
        let name = format!("{}: {:.1} to {:.1} s", groups[own.group].label, own.start, own.end);
        let shown = own.start.max(times.start) - zero..own.end.min(times.end) - zero;
        plot.bar(name, colour(own.group), shown, levels.clone());
        plot.mark_bar((own.group + 1).to_string());
    }
    for run in &survey.levels {
        let [first, last] = [times.start, times.end].map(|edge| run.partition_point(|own| own.0 < edge));
        let mean = |own: &[(f64, f32)]| {
            let level = own.iter().map(|own| decibels(own.1)).sum::<f64>() / own.len() as f64;
            (own[own.len() / 2].0 - zero, level.clamp(levels.start, levels.end))
        };
        if first < last {
            let points = run[first..last].chunks((last - first).div_ceil(MOST_POINTS)).map(mean);
            plot.line("level", "#1c2430".into(), Style::Plain, points);
        }
    }
    plot
}

fn decibels(level: f32) -> f64 {
    20.0 * f64::from(level.max(1e-9)).log10()
}

/// Each recording's stretches in colour, under its vibration level.
pub fn timelines(segmentation: &Segmentation) -> Vec<Plot> {
    let Segmentation { groups, recordings, .. } = segmentation;
    let windows = || recordings.iter().flat_map(|own| &own.levels).flatten();
    // A frozen sensor must not flatten the rest.
    let floor = groups.first().map_or(0.0, |smoothest| decibels(smoothest.level)) - 30.0;
    let levels = span(windows().map(|own| decibels(own.1).max(floor)));
    let row_seconds = (groups.iter().map(|group| group.seconds).sum::<f64>() / MOST_ROWS).max(ROW_SECONDS);
    let mut plots = Vec::new();
    for survey in recordings {
        let ends = survey.stretches.iter().flat_map(|own| [own.start, own.end]);
        let mut times: Vec<f64> = survey.levels.iter().flatten().map(|own| own.0).chain(ends).collect();
        times.sort_by(f64::total_cmp);
        // Times since 1970 would not fit on an axis.
        let zero = times.first().filter(|first| first.abs() >= 1e6).map_or(0.0, |first| first.floor());
        for own in times.chunk_by(|a, b| b - a < row_seconds) {
            let (start, seconds) = (own[0], own[own.len() - 1] - own[0]);
            let rows = (seconds / row_seconds).ceil().max(1.0);
            let width = if seconds < 120.0 { 495.0 } else { 1005.0 };
            let edge = |row: usize| start + seconds * row as f64 / rows;
            plots.extend(
                (0..rows as usize).map(|row| timeline(survey, groups, edge(row)..edge(row + 1), zero, width, &levels)),
            );
        }
    }
    plots
}
