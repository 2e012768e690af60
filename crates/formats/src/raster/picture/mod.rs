//! A map for people to look at, with a legend and a scale bar.

mod canvas;

use std::ops::Range;

use groundsense_data::Grid;

use super::image;
use canvas::{BLACK, Canvas, Colour, WHITE};

/// What a grid's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Picture {
    Heights,
    Costs,
}

const MARGIN: usize = 16;
const LEGEND: [usize; 2] = [150, 340];
const BAR_HEIGHT: usize = 200;
/// The pixels on the map's longer side.
const SIDE: Range<usize> = 600..1200;
const UNKNOWN: Colour = [200; 3];
const IMPASSABLE: Colour = BLACK;
const LINE: Colour = [0, 90, 255];
// Both grow steadily lighter or darker, so they can be read without telling hues apart.
const HEIGHTS: [Colour; 4] = [[30, 85, 60], [105, 145, 75], [200, 180, 110], [255, 240, 205]];
const COSTS: [Colour; 4] = [[255, 250, 200], [253, 190, 90], [235, 85, 45], [140, 10, 45]];

struct Scale {
    ramp: [Colour; 4],
    low: f64,
    high: f64,
    /// Some values lie above `high`.
    is_cut: bool,
}

impl Scale {
    fn of(values: &[f32], kind: Picture) -> Self {
        let mut known: Vec<f32> = values.iter().copied().filter(|value| value.is_finite()).collect();
        // A few very dear cells would otherwise leave all the rest one colour.
        let (ramp, top) = if kind == Picture::Costs { (COSTS, 0.99) } else { (HEIGHTS, 1.0) };
        let [low, usual, most] = [0.0, top, 1.0].map(|share| match known.len().checked_sub(1) {
            Some(last) => f64::from(*known.select_nth_unstable_by((share * last as f64) as usize, f32::total_cmp).1),
            None => 0.0,
        });
        let high = [usual, most].into_iter().find(|&high| high - low > 1e-3).unwrap_or(low + 1.0);
        Self { ramp, low, high, is_cut: most > high }
    }

    fn at_share(&self, share: f64) -> Colour {
        let place = share.clamp(0.0, 1.0) * 3.0;
        let below = (place as usize).min(2);
        let (from, to, part) = (self.ramp[below], self.ramp[below + 1], place - below as f64);
        [0, 1, 2].map(|band| (f64::from(from[band]) * (1.0 - part) + f64::from(to[band]) * part).round() as u8)
    }

    fn colour(&self, value: f32) -> Colour {
        match value {
            f32::INFINITY => IMPASSABLE,
            _ if value.is_nan() => UNKNOWN,
            _ => self.at_share((f64::from(value) - self.low) / (self.high - self.low)),
        }
    }
}

/// The largest of 1, 2 or 5 times a power of ten within `most`, and the decimals that it needs.
fn round_step(most: f64) -> (f64, usize) {
    let power = most.log10().floor();
    let step = [5.0, 2.0].into_iter().find(|step| step * 10f64.powf(power) <= most).unwrap_or(1.0);
    (step * 10f64.powf(power), (-power).clamp(0.0, 9.0) as usize)
}

/// The value that each pixel shows: the greatest under it, so that a thin wall survives reduction.
fn pixel_values(grid: &Grid, [width, height]: [usize; 2]) -> Vec<f32> {
    let (rows, cols) = (grid.place.rows, grid.place.cols);
    let under = |at: usize, pixels: usize, cells: usize| {
        at * cells / pixels..((at + 1) * cells / pixels).max(at * cells / pixels + 1)
    };
    let value = |pixel: usize| {
        let cells = under(pixel / width, height, rows)
            .filter_map(|row| grid.values.get(row * cols..)?.get(under(pixel % width, width, cols)));
        cells.flatten().copied().fold(f32::NAN, f32::max)
    };
    (0..width * height).map(value).collect()
}

fn draw_legend(canvas: &mut Canvas, left: usize, scale: &Scale, kind: Picture, has_lines: bool) {
    let top = MARGIN + 28;
    canvas.text([left, MARGIN + 6], if kind == Picture::Costs { "cost" } else { "height, m" });
    canvas.fill([left, top], [18, BAR_HEIGHT + 1], |_, y| scale.at_share(1.0 - y as f64 / BAR_HEIGHT as f64));
    let (step, decimals) = round_step((scale.high - scale.low) / 3.0);
    let ticks = (0..9).map(|tick| ((scale.low / step).ceil() + f64::from(tick)) * step);
    for value in ticks.take_while(|&value| value <= scale.high) {
        let y = top + ((scale.high - value) / (scale.high - scale.low) * BAR_HEIGHT as f64) as usize;
        canvas.line([left + 18, y], [left + 22, y], 1, BLACK);
        canvas.text([left + 27, y], &format!("{value:.decimals$}"));
    }
    if scale.is_cut {
        canvas.text([left + 45, MARGIN + 6], &format!("(to {:.decimals$}+)", scale.high));
    }
    let impassable = (kind == Picture::Costs).then_some((IMPASSABLE, "impassable"));
    let keys = [Some((UNKNOWN, "unknown")), impassable].into_iter().flatten();
    let mut y = top + BAR_HEIGHT + 28;
    for (colour, name) in keys {
        canvas.fill([left, y - 7], [18, 15], |_, _| colour);
        canvas.text([left + 27, y], name);
        y += 24;
    }
    if has_lines {
        canvas.line([left + 5, y], [left + 18, y], 2, LINE);
        canvas.disc([left + 4, y], 9, LINE);
        canvas.text([left + 27, y], "start, path");
    }
}

fn draw_lines(canvas: &mut Canvas, grid: &Grid, size: [usize; 2], lines: &[Vec<[f64; 2]>]) {
    let place = grid.place;
    let pixel = |point: [f64; 2]| {
        place.cell_at(point)?;
        let [row, col] = place.place(point);
        let shares = [(col + 0.5) / place.cols as f64, (row + 0.5) / place.rows as f64];
        Some([0, 1].map(|axis| MARGIN + (shares[axis] * size[axis] as f64) as usize))
    };
    // A white edge keeps a line clear of any colour under it.
    for (width, colour) in [(4, WHITE), (2, LINE)] {
        for line in lines {
            for (from, to) in line.windows(2).filter_map(|pair| pixel(pair[0]).zip(pixel(pair[1]))) {
                canvas.line(from, to, width, colour);
            }
            if let Some(start) = line.first().copied().and_then(pixel) {
                canvas.disc(start, width + 7, colour);
            }
        }
    }
}

/// A PNG of a grid, north up, with `lines` of map coordinates on it.
pub fn picture(grid: &Grid, kind: Picture, lines: &[Vec<[f64; 2]>]) -> Vec<u8> {
    let place = grid.place;
    let longer = place.rows.max(place.cols).max(1);
    let zoom = if longer > SIDE.end { SIDE.end as f64 / longer as f64 } else { SIDE.start.div_ceil(longer) as f64 };
    let size = [place.cols, place.rows].map(|cells| ((cells as f64 * zoom).round() as usize).max(1));
    let values = pixel_values(grid, size);
    let scale = Scale::of(&values, kind);
    let (legend_left, bar_top) = (size[0].max(160) + 2 * MARGIN, size[1] + 2 * MARGIN);
    let mut canvas = Canvas::new([legend_left + LEGEND[0], (bar_top + MARGIN + 4).max(LEGEND[1])]);
    canvas.fill([MARGIN; 2], size, |x, y| scale.colour(values[y * size[0] + x]));
    draw_lines(&mut canvas, grid, size, lines);
    draw_legend(&mut canvas, legend_left, &scale, kind, !lines.is_empty());

    let (metres, decimals) = round_step(size[0].max(320) as f64 / 4.0 / zoom * place.cell);
    let length = ((metres / place.cell * zoom).round() as usize).min(SIDE.end);
    canvas.fill([MARGIN, bar_top], [length, 4], |_, _| BLACK);
    canvas.text([MARGIN + length + 8, bar_top + 1], &format!("{metres:.decimals$} m"));

    let mut bytes = Vec::new();
    image::write_rgb(&mut bytes, canvas.size, &canvas.pixels).expect("a canvas has pixels, and memory takes any bytes");
    bytes
}
