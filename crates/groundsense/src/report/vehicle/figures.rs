//! The plots of a count.

use std::ops::Range;

use serde::Serialize;

use super::tables::{elapsed, start_of};
use crate::report::plot::{Legend, Plot, Style, legend, span};
use crate::vehicle::{Count, Found, Interval, Status};

const WIDTH: f64 = 1000.0;
const DOUBT: &str = "#333a45";
const UNRECORDED: &str = "#eceef2";
const LEVEL: &str = "#aab4c2";
/// More marks than this would only hide the level.
const MOST_MARKS: usize = 1500;

#[derive(Serialize)]
pub struct CountFigures {
    kinds: Legend,
    marks: Legend,
    flow: Plot,
    mix: Option<Plot>,
    levels: Vec<Plot>,
}

/// The classes, or plain vehicles, and then those in doubt.
fn kinds(count: &Count) -> Legend {
    let mut kinds =
        legend(count.classes.iter().map(String::as_str).chain(count.classes.is_empty().then_some("vehicle")));
    kinds.push((if count.no_trigger.is_some() { "overlap or no sound" } else { "overlap" }.into(), DOUBT.into()));
    kinds
}

fn by_kind(interval: &Interval) -> Vec<u64> {
    let (tally, doubtful) = (&interval.tally, interval.tally.overlap + interval.tally.no_sound);
    let sure = if tally.by_class.is_empty() { vec![tally.total - doubtful] } else { tally.by_class.clone() };
    [sure, vec![doubtful]].concat()
}

/// A plot over all the intervals, with a tick at about every eighth.
fn over_time(count: &Count, title: &str, height: f64, y: (&str, Range<f64>)) -> Plot {
    let all = &count.intervals;
    let x = all.first().zip(all.last()).map_or(0.0..1.0, |(first, last)| first.moments.start..last.moments.end);
    let (has_days, name) =
        (x.end - x.start > 86_400.0, if count.began.is_some() { "clock" } else { "time from the start" });
    let mut plot = Plot::new(title, [WIDTH, height], 0, (name, x), y);
    let every = [1, 2, 3, 4, 6, 12, 24, 48, 96]
        .into_iter()
        .find(|every| all.len() <= 9 * every)
        .unwrap_or(all.len().div_ceil(864) * 96);
    let text = |own: &Interval| match &own.clock {
        Some([start, _]) if has_days => start.get(5..16).unwrap_or_default().replace('T', " "),
        Some([start, _]) => {
            start.get(11..if own.moments.end - own.moments.start < 60.0 { 19 } else { 16 }).unwrap_or_default().into()
        }
        None => elapsed(own.moments.start),
    };
    plot.label(all.iter().step_by(every).map(|own| (own.moments.start, text(own))));
    plot
}

/// Stacks each interval's `counts`, times its `scale`.
fn stack(plot: &mut Plot, interval: &Interval, counts: &[u64], scale: f64, kinds: &Legend) {
    let (Range { start, end }, mut top) = (interval.moments.clone(), 0.0);
    for (&count, (name, colour)) in counts.iter().zip(kinds).filter(|own| *own.0 > 0) {
        let (bottom, name) = (top, format!("{}: {count} {name}", start_of(interval)));
        top += count as f64 * scale;
        plot.bar(name, colour.clone(), start + 0.04 * (end - start)..end - 0.04 * (end - start), bottom..top);
    }
}

fn flow(count: &Count, kinds: &Legend) -> Plot {
    // A sliver of an interval would scale one vehicle up to a flood.
    let hourly = |own: &Interval| {
        3600.0 / own.tally.recorded.max(0.1 * (own.moments.end - own.moments.start).min(count.tally.recorded))
    };
    let top =
        count.intervals.iter().map(|own| by_kind(own).iter().sum::<u64>() as f64 * hourly(own)).fold(1.0, f64::max)
            * 1.05;
    let mut plot = over_time(count, "", 280.0, ("vehicles an hour", 0.0..top));
    for own in &count.intervals {
        if own.coverage() < 0.99 {
            plot.bar(
                format!("{:.0} % recorded", 100.0 * own.coverage()),
                UNRECORDED.into(),
                own.moments.clone(),
                top * own.coverage()..top,
            );
        }
        stack(&mut plot, own, &by_kind(own), hourly(own), kinds);
    }
    plot
}

fn mix(count: &Count, kinds: &Legend) -> Plot {
    let mut plot = over_time(count, "", 200.0, ("%", 0.0..100.0));
    for own in &count.intervals {
        stack(&mut plot, own, &own.tally.by_class, 100.0 / own.tally.by_class.iter().sum::<u64>() as f64, kinds);
    }
    plot
}

fn mark(plot: &mut Plot, found: &[Found], floor: f64, marks: &Legend, kinds: usize) {
    let kind = |own: &Found| match own.status {
        Status::Ok | Status::Unfamiliar => own.label.unwrap_or(0),
        Status::Overlap | Status::NoSound => kinds - 1,
        Status::NoTrigger => kinds,
    };
    for (index, (name, colour)) in marks.iter().enumerate() {
        let points =
            found.iter().filter(|own| kind(own) == index).map(|own| (own.moment, own.level.map_or(floor, f64::from)));
        plot.line(name, colour.clone(), Style::Marks, points);
    }
}

fn levels(count: &Count, marks: &Legend, kinds: usize) -> Vec<Plot> {
    let (levels, found, mut plots) = (&count.levels, &count.found, Vec::new());
    let y = span(levels.outline().flat_map(|(_, range)| range.map(f64::from)));
    let Some((&(first, _), &(last, _))) = levels.detail.first().zip(levels.detail.last()) else { return plots };
    if levels.outline().any(|(moment, _)| !(first - 5.0..last + 5.0).contains(&moment)) {
        let every = found.len().div_ceil(MOST_MARKS).max(1);
        let title = if every > 1 { format!("All of it, with one detection in {every}") } else { "All of it".into() };
        let mut plot = over_time(count, &title, 260.0, ("level (dB)", y.clone()));
        for (moment, [low, high]) in levels.outline() {
            let reach = levels.step() / 2.0;
            plot.bar(
                String::new(),
                LEVEL.into(),
                moment - reach..moment + reach,
                f64::from(low) - 0.2..f64::from(high) + 0.2,
            );
        }
        mark(&mut plot, &found.iter().step_by(every).copied().collect::<Vec<_>>(), y.start, marks, kinds);
        plots.push(plot);
    }
    let mut plot =
        Plot::new("Close up", [WIDTH, 260.0], 0, ("seconds from the start", first..last), ("level (dB)", y.clone()));
    for own in levels.detail.chunk_by(|a, b| b.0 - a.0 < 1.0) {
        plot.line("level", "#7d8898".into(), Style::Plain, own.iter().map(|&(moment, level)| (moment, level.into())));
    }
    let shown: Vec<_> = found.iter().filter(|own| (first..=last).contains(&own.moment)).copied().collect();
    mark(&mut plot, &shown, y.start, marks, kinds);
    plots.push(plot);
    plots
}

impl CountFigures {
    pub fn of(count: &Count) -> Self {
        let kinds = kinds(count);
        let marks: Legend =
            kinds.iter().cloned().chain(count.no_trigger.map(|_| ("no trigger".into(), "#e4002b".into()))).collect();
        let mix = (!count.classes.is_empty()).then(|| mix(count, &kinds));
        Self { flow: flow(count, &kinds), mix, levels: levels(count, &marks, kinds.len()), kinds, marks }
    }
}
