//! Lays out a plot, in the pixels that the `plot` macro of `parts.html` draws.

use std::ops::Range;

use serde::Serialize;

use crate::scores::Scores;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and a few more.
const COLOURS: [&str; 10] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f7f7f", "#b8a800", "#6a3d9a", "#8c564b"];
const LEFT: f64 = 62.0;
const BAND_HEIGHT: f64 = 18.0;

pub fn colour(index: usize) -> String {
    // Further hues step round the circle by the golden angle. GeoJSON viewers take only hexadecimal colours.
    let part = |shift: usize| (120.0 + 85.0 * ((index * 137 + shift) as f64).to_radians().cos()) as u8;
    let further = || format!("#{:02x}{:02x}{:02x}", part(0), part(240), part(120));
    COLOURS.get(index).map_or_else(further, |&known| known.into())
}

/// Names with their colours.
pub type Legend = Vec<(String, String)>;

pub fn legend<'a>(names: impl IntoIterator<Item = &'a str>) -> Legend {
    names.into_iter().enumerate().map(|(index, name)| (name.to_owned(), colour(index))).collect()
}

#[derive(Serialize)]
struct Bar {
    /// Its left, top, width and height.
    place: [f64; 4],
    colour: String,
    name: String,
    /// Written in its corner, if it fits.
    mark: String,
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    text: String,
}

#[derive(Serialize)]
struct Line {
    name: String,
    colour: String,
    points: Vec<[f64; 2]>,
    style: Style,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Plain,
    Thick,
    Dotted,
    Dashed,
    /// Dots without a line.
    Marks,
}

#[derive(Serialize)]
struct Block {
    x: f64,
    width: f64,
    colour: String,
    name: String,
}

/// A strip above the plot that shows a class at each time.
#[derive(Serialize)]
struct Band {
    name: String,
    y: f64,
    blocks: Vec<Block>,
}

/// An axis's name and the values that it spans.
pub type Axis<'a> = (&'a str, Range<f64>);

#[derive(Serialize)]
pub struct Plot {
    title: String,
    size: [f64; 2],
    /// The left, top, right and bottom of the plotting area.
    frame: [f64; 4],
    names: [String; 2],
    ticks: [Vec<Tick>; 2],
    lines: Vec<Line>,
    bands: Vec<Band>,
    bars: Vec<Bar>,
    #[serde(skip)]
    ranges: [Range<f64>; 2],
}

/// The range of `values`, with a margin.
pub fn span(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let margin = (0.05 * (high - low)).max(0.5);
    if low <= high { low - margin..high + margin } else { 0.0..1.0 }
}

impl Plot {
    /// Leaves room for this many `bands`.
    pub fn new(title: &str, size: [f64; 2], bands: usize, x: Axis<'_>, y: Axis<'_>) -> Self {
        let widen = |range: Range<f64>| range.start..range.end.max(range.start + 1e-6);
        let mut plot = Self {
            title: title.into(),
            size,
            frame: [LEFT, 10.0 + BAND_HEIGHT * bands as f64, size[0] - 14.0, size[1] - 40.0],
            names: [x.0.into(), y.0.into()],
            ticks: Default::default(),
            lines: Vec::new(),
            bands: Vec::new(),
            bars: Vec::new(),
            ranges: [widen(x.1), widen(y.1)],
        };
        plot.ticks = [plot.ticks_of(0, size[0] / 70.0), plot.ticks_of(1, size[1] / 45.0)];
        plot
    }

    /// A plot whose axes have one scale, and span at least `x` and `y`.
    pub fn to_scale(title: &str, size: [f64; 2], x: Axis<'_>, y: Axis<'_>) -> Self {
        let [left, top, right, bottom] = Self::new(title, size, 0, x.clone(), y.clone()).frame;
        let scale = ((x.1.end - x.1.start) / (right - left)).max((y.1.end - y.1.start) / (bottom - top));
        let [x, y] = [(x, right - left), (y, bottom - top)].map(|((name, range), pixels)| {
            let middle = range.start.midpoint(range.end);
            (name, middle - scale * pixels / 2.0..middle + scale * pixels / 2.0)
        });
        Self::new(title, size, 0, x, y)
    }

    /// Confidence against the share that was right, for each named set of answers.
    pub fn reliability(curves: &[(String, &Scores)]) -> Self {
        let mut plot = Self::new("", [400.0, 340.0], 0, ("confidence", 0.0..1.0), ("share that was right", 0.0..1.0));
        plot.line("perfect calibration", "#999".into(), Style::Dashed, [(0.0, 0.0), (1.0, 1.0)]);
        for (index, (name, scores)) in curves.iter().enumerate() {
            // A bin of a few answers shows only chance.
            let bins =
                scores.reliability.bins.iter().filter(|bin| bin.answers >= 20.min(scores.confusion.total() / 10));
            plot.line(name, colour(index), Style::Dotted, bins.map(|bin| (bin.confidence, bin.accuracy)));
        }
        plot
    }

    /// Replaces the ticks along the bottom by those of `ticks` that lie on it.
    pub fn label(&mut self, ticks: impl IntoIterator<Item = (f64, String)>) {
        let on_axis = ticks.into_iter().filter(|tick| (self.ranges[0].start..=self.ranges[0].end).contains(&tick.0));
        self.ticks[0] = on_axis.map(|(value, text)| Tick { at: self.place(0, value), text }).collect();
    }

    pub fn bar(&mut self, name: String, colour: String, x: Range<f64>, y: Range<f64>) {
        let ([left, right], [bottom, top]) =
            ([x.start, x.end].map(|x| self.place(0, x)), [y.start, y.end].map(|y| self.place(1, y)));
        let place = [left, top, (right - left).max(0.3), bottom - top].map(|value| (value * 10.0).round() / 10.0);
        self.bars.push(Bar { place, colour, name, mark: String::new() });
    }

    /// Writes `mark` on the last bar, if that is wide enough.
    pub fn mark_bar(&mut self, mark: String) {
        if let Some(bar) = self.bars.last_mut().filter(|bar| bar.place[2] >= 3.0 + 7.0 * mark.len() as f64) {
            bar.mark = mark;
        }
    }

    fn place(&self, axis: usize, value: f64) -> f64 {
        let (Range { start, end }, [left, top, right, bottom]) = (&self.ranges[axis], self.frame);
        let (from, to) = if axis == 0 { (left, right) } else { (bottom, top) };
        ((from + (to - from) * (value - start) / (end - start)) * 10.0).round() / 10.0
    }

    /// At most about `most` ticks, at multiples of 1, 2 or 5 times a power of ten.
    fn ticks_of(&self, axis: usize, most: f64) -> Vec<Tick> {
        let Range { start, end } = self.ranges[axis];
        let power = 10_f64.powf(((end - start) / most).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|times| times * power * most >= end - start).unwrap_or(10.0) * power;
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let tick = |index: i64| Tick {
            at: self.place(axis, index as f64 * step),
            text: format!("{:.decimals$}", index as f64 * step),
        };
        ((start / step - 1e-9).ceil() as i64..=(end / step + 1e-9).floor() as i64).map(tick).collect()
    }

    pub fn line(&mut self, name: &str, colour: String, style: Style, points: impl IntoIterator<Item = (f64, f64)>) {
        let mut points: Vec<_> = points.into_iter().map(|(x, y)| [self.place(0, x), self.place(1, y)]).collect();
        if let Style::Thick = style {
            points.dedup_by_key(|point| point.map(f64::round));
        }
        self.lines.push(Line { name: name.into(), colour, points, style });
    }

    /// Adds a strip that shows `classes[i]` from `times[i]` until the next.
    pub fn band(&mut self, name: &str, times: &[f64], classes: &[usize], class_names: &[String]) {
        let (mut blocks, mut first) = (Vec::new(), 0);
        for own in classes.chunk_by(|a, b| a == b) {
            let [x, end] = [first, (first + own.len()).min(times.len() - 1)].map(|at| self.place(0, times[at]));
            blocks.push(Block {
                x,
                width: ((end - x) * 10.0).round() / 10.0,
                colour: colour(own[0]),
                name: class_names[own[0]].clone(),
            });
            first += own.len();
        }
        self.bands.push(Band { name: name.into(), y: 2.0 + BAND_HEIGHT * self.bands.len() as f64, blocks });
    }
}
